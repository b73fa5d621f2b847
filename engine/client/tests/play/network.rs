use bytes::Bytes;
use loam_client::{ClientState, MediaPolicy, Options, StatusQuery};
use loam_host::Settings;
use loam_items::Stack;
use loam_net::{Channel, CloseReason, Conditions, Link, Received};
use loam_protocol::{
    Checksum, Credential, Entrance, Epoch, Loading, PROTOCOL_VERSION, Request, Text, ToClient,
    ToServer, Translator, Wire,
};
use loam_voxel::BlockPos;

use crate::{
    game::BIG_FILE_BYTES,
    rig::{BAD_LINK, Rig, options},
};

/// A connection that sends whatever the test likes, once it has been offered a world.
pub(crate) fn raw_visitor(rig: &mut Rig, entrance: Entrance) -> (Box<dyn Link>, Epoch, Checksum) {
    let mut link = rig.network.connect(Conditions::default());
    let hello = ToServer::Hello {
        name: "raw".parse().expect("the name is valid"),
        credential: Credential::Guest,
        entrance,
    };
    for message in [ToServer::Version(PROTOCOL_VERSION), hello] {
        link.send(Channel::Control, message.encode());
    }
    rig.run(4);
    let offer = std::iter::from_fn(|| link.receive()).find_map(|received| match received {
        Received::Message(_, bytes) => match ToClient::decode(&bytes) {
            Ok(ToClient::Offer { epoch, checksum, .. }) => Some((epoch, checksum)),
            _ => None,
        },
        Received::Closed(_) => None,
    });
    let (epoch, checksum) = offer.expect("the login works");
    (link, epoch, checksum)
}

/// The same, once it is in that world.
pub(crate) fn raw_player(rig: &mut Rig) -> (Box<dyn Link>, Epoch) {
    let (mut link, epoch, checksum) = raw_visitor(rig, Entrance::default());
    link.send(Channel::Control, ToServer::Load(epoch, Loading::Ready(checksum)).encode());
    rig.run(4);
    (link, epoch)
}

pub(crate) fn reason(rig: &mut Rig, link: &mut dyn Link) -> String {
    rig.run(3);
    let Some(Received::Closed(CloseReason::ByPeer(reason))) =
        std::iter::from_fn(|| link.receive()).last()
    else {
        panic!("the connection is still open");
    };
    Translator::new("en").translate(&Text::decode(&reason).expect("the reason is a text"))
}

#[test]
fn a_malformed_or_cut_message_ends_that_connection_only_with_a_reason() {
    let mut rig = Rig::new();
    let bystander = rig.join("bystander");
    let whole = ToServer::Play(Epoch(0), Request::Say("hello".to_owned())).encode();
    let cases = [
        (Channel::Control, Bytes::new(), "no known form"),
        (Channel::Control, whole.slice(..whole.len() - 1), "malformed"),
        (Channel::Control, [&whole[..], &[0]].concat().into(), "bytes left over"),
        (Channel::Control, Bytes::from_static(&[0, 99]), "malformed"),
        (Channel::Control, Bytes::from_static(&[1, 2, 3]), "no known form"),
        (Channel::Control, vec![0; 70_000].into(), "longer than 65536 bytes"),
        (
            Channel::Control,
            ToServer::Play(Epoch(99), Request::AskRoster).encode(),
            "AskRoster came out of turn",
        ),
        (Channel::Datagram, Bytes::from_static(&[0, 1, 1, 200]), "malformed"),
    ];
    for (channel, bytes, cause) in cases {
        let (mut link, _) = raw_player(&mut rig);
        link.send(channel, bytes.clone());
        let after_login = reason(&mut rig, &mut *link);
        assert!(after_login.contains(cause), "{after_login}");

        let mut link = rig.network.connect(Conditions::default());
        link.send(channel, bytes);
        assert!(reason(&mut rig, &mut *link).starts_with("The server could not accept a message"));
        assert_eq!(rig.command("players"), "1 player: bystander");
    }
    assert_eq!(rig.seats[bystander].client.state(), ClientState::Ready);
}

#[test]
fn refusals_name_their_cause() {
    let mut rig = Rig::with(Settings { players_max: 2, ..crate::rig::settings() });
    let mut link = rig.network.connect(Conditions::default());
    link.send(Channel::Control, ToServer::Version(99).encode());
    assert_eq!(
        reason(&mut rig, &mut *link),
        format!(
            "This client speaks protocol 99, and the server speaks protocol {}.",
            PROTOCOL_VERSION
        )
    );

    let seats = ["Test", "TeSt", "NUL", "third"]
        .map(|name| rig.connect(options(name), Conditions::default()));
    assert_eq!(rig.ending(seats[1]), "TeSt is already playing here.");
    assert_eq!(rig.ending(seats[3]), "The server is full: it takes 2 players.");

    let mut silent = rig.network.connect(Conditions::default());
    rig.run(30 * 20);
    assert_eq!(reason(&mut rig, &mut *silent), "The login made no progress.");

    let Rig { host, mut seats, now, .. } = rig;
    host.close().unwrap();
    seats[0].client.step(&|| now, &Default::default());
    assert!(
        matches!(seats[0].client.state(), ClientState::Ended(it) if it.reason == Text::key("end-shutdown"))
    );
}

#[test]
fn the_status_needs_no_login() {
    let mut rig =
        Rig::with(Settings { message: "Welcome\u{1b}".to_owned(), ..crate::rig::settings() });
    rig.join("someone");
    let mut query = StatusQuery::new(rig.network.connect(BAD_LINK));
    rig.run(5);
    let (status, latency) = query.poll().unwrap().unwrap();
    assert_eq!((status.message.as_str(), status.players, latency.as_millis()), ("Welcome", 1, 150));
}

#[test]
fn chat_is_shortened_cleaned_and_limited() {
    let mut rig = Rig::new();
    let (talker, listener) = (rig.join("talker"), rig.join("listener"));
    rig.play(talker).say(&"x".repeat(70_000));
    let (mut link, epoch) = raw_player(&mut rig);
    link.send(
        Channel::Control,
        ToServer::Play(epoch, Request::Say(format!("a\n<b> {{ $c }}\u{1b}{}", "!".repeat(60_000))))
            .encode(),
    );
    rig.run(2);
    let heard = rig.chat(listener);
    assert!(heard.contains(&format!("<talker> {}", "x".repeat(500))));
    assert!(heard.contains(&format!("<raw> a <b> {{ $c }}{}", "!".repeat(488))));

    rig.run(20);
    (0..30).for_each(|_| rig.play(talker).say("spam"));
    rig.run(2);
    assert_eq!(rig.chat(listener).len(), 10);
}

#[test]
fn a_block_full_of_loaded_chests_is_saved_and_sent() {
    let mut rig = Rig::new();
    rig.order("fill 16 16 0 31 31 15 chest");
    let mut book = Stack::new("test:stone", 1);
    book.fields.insert("text".to_owned(), vec![b'x'; 200]);
    for pos in BlockPos::new(1, 1, 0).region().nodes() {
        rig.world().metadata_mut(pos).unwrap().inventory.list_mut("box").fill(Some(book.clone()));
    }
    let mut rig = rig.restart();
    let seat = rig.join("visitor");
    rig.order("setnode 14 15 3 stone");
    rig.order("tp visitor 14 15.5 3");
    rig.settle(seat);
    rig.place(seat, [15.5, 17.0, 3.0]);
    rig.settle(seat);
    let opened = rig.play(seat).inventory(loam_items::Holder::Opened).unwrap();
    assert_eq!(opened.list("box"), vec![Some(book); 27]);
}

#[test]
fn a_slow_lossy_login_fetches_media_once_and_never_times_out() {
    let (mut rig, cache) = (Rig::new(), tempfile::tempdir().unwrap());
    let options =
        |name| Options { media: MediaPolicy::Cache(cache.path().join("缓存")), ..options(name) };
    let seat =
        rig.connect(options("slow"), Conditions { bytes_per_second: Some(6000), ..BAD_LINK });
    let mut progress = Vec::new();
    rig.until("it has loaded", |rig| {
        if let ClientState::Loading { done_bytes, .. } = rig.seats[seat].client.state() {
            progress.push(done_bytes);
        }
        !matches!(
            rig.seats[seat].client.state(),
            ClientState::Connecting | ClientState::Travelling(_) | ClientState::Loading { .. }
        )
    });
    progress.dedup();
    assert!(rig.now.as_secs() > 100 && progress.len() > 40);
    assert_eq!(rig.play(seat).content().media["big.wav"].len(), BIG_FILE_BYTES);

    // Only a file that has been spoiled in the cache is fetched again.
    let files = std::fs::read_dir(cache.path().join("缓存")).unwrap().flatten();
    let small =
        files.map(|file| file.path()).find(|path| path.metadata().unwrap().len() == 9).unwrap();
    std::fs::write(small, "spoiled!!").unwrap();
    let again = rig.join_with(options("again"), Conditions::default());
    assert_eq!(rig.seats[again].client.traffic().received["MediaPiece"].messages, 1);
    assert_eq!(rig.play(again).content().media.clone(), rig.play(seat).content().media);
}

#[test]
fn in_a_full_room_an_edit_is_answered_at_most_one_tick_later() {
    let mut rig = Rig::new();
    let seat = rig.join("ann");
    let worst_wait = |rig: &mut Rig| {
        let wait = |rig: &mut Rig, pause| {
            rig.order("setnode 0 9 2 stone");
            rig.run(pause);
            rig.dig(seat, [0.0, 9.0, 2.0]);
            assert_eq!(rig.play(seat).unanswered_actions(), 1);
            let began_at = rig.now;
            rig.until("it is answered", |rig| rig.play(seat).unanswered_actions() == 0);
            rig.now - began_at
        };
        (10..18).map(|pause| wait(rig, pause)).max().unwrap()
    };
    let id = rig.world().player_ids()[0];
    rig.world().player_mut(id).unwrap().abilities.instant_dig = true;
    let alone = worst_wait(&mut rig);
    for number in 0..100 {
        rig.connect(options(&format!("guest{number}")), Conditions::default());
    }
    rig.until("the room is full", |rig| rig.world().players().count() == 101);
    rig.order("tp @a[name=!ann] 20 9 20");
    assert_eq!(worst_wait(&mut rig), alone + crate::rig::TICK);
}
