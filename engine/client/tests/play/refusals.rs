//! Every message, in every state and role in which it does not belong.

use loam_net::{Channel, Conditions, Link};
use loam_protocol::{
    Action, Checksum, Credential, Definitions, Entrance, Epoch, Follow, FormId, InputBatch,
    Loading, LobbyRequest, PROTOCOL_VERSION, Request, SeatChange, ToServer, Wire,
};
use loam_voxel::NodePos;

use crate::{
    lobby::{draft, entrance, name},
    network::{raw_player, raw_visitor, reason},
    rig::Rig,
};

#[derive(Clone, Copy, Debug, PartialEq)]
enum State {
    Connected,
    Versioned,
    InLobby,
    Offered,
    Playing,
}

/// One of each kind, with the states in which it belongs. A new kind does not compile until it is here.
fn messages(epoch: Epoch, checksum: Checksum) -> Vec<(ToServer, &'static [State])> {
    use State::{Connected, InLobby, Offered, Playing, Versioned};
    let requests = [
        Request::ViewRange(32),
        Request::Got(Vec::new()),
        Request::Dropped(Vec::new()),
        Request::Act { serial: 1, input: 0, action: Action::Respawn },
        Request::Say("hello".to_owned()),
        Request::Complete(String::new()),
        Request::AskRoster,
        Request::Skin(String::new()),
        Request::OwnSkin(vec![255; loam_protocol::SKIN_PIXELS.pow(2) as usize * 4].into()),
        Request::SoundsEnded(Vec::new()),
        Request::GotMedia,
        Request::FarRange(0),
        Request::AskFar(Vec::new()),
        Request::Follow(Follow::Next),
    ];
    let steps = [Loading::AskDefinitions, Loading::AskMedia(Vec::new()), Loading::Ready(checksum)];
    let hello = ToServer::Hello {
        name: name("raw"),
        credential: Credential::Guest,
        entrance: Entrance::default(),
    };
    let others = [
        ToServer::Version(PROTOCOL_VERSION),
        ToServer::AskStatus,
        hello,
        ToServer::Lobby(LobbyRequest::Start),
        ToServer::Pong,
    ];
    let all = others
        .into_iter()
        .chain(steps.map(|it| ToServer::Load(epoch, it)))
        .chain(requests.map(|it| ToServer::Play(epoch, it)));
    let home = |message: &ToServer| -> &'static [State] {
        match message {
            ToServer::Version(_) => &[Connected],
            ToServer::AskStatus | ToServer::Hello { .. } | ToServer::Resume { .. } => &[Versioned],
            ToServer::Lobby(_) | ToServer::Pong => &[InLobby, Offered, Playing],
            ToServer::Load(
                _,
                Loading::AskDefinitions | Loading::Language(_) | Loading::Ready(_),
            ) => &[Offered],
            // The one is for after the definitions, and the other for observers.
            ToServer::Load(_, Loading::AskMedia(_)) | ToServer::Play(_, Request::Follow(_)) => &[],
            ToServer::Play(
                _,
                Request::ViewRange(_)
                | Request::Got(_)
                | Request::Dropped(_)
                | Request::Act { .. }
                | Request::Say(_)
                | Request::Complete(_)
                | Request::AskRoster
                | Request::Skin(_)
                | Request::OwnSkin(_)
                | Request::SoundsEnded(_)
                | Request::GotMedia
                | Request::FarRange(_)
                | Request::AskFar(_),
            ) => &[Playing],
        }
    };
    all.map(|message| (message.clone(), home(&message))).collect()
}

fn connection_in(rig: &mut Rig, state: State) -> (Box<dyn Link>, Epoch) {
    match state {
        State::Connected | State::Versioned => {
            let mut link = rig.network.connect(Conditions::default());
            if state == State::Versioned {
                link.send(Channel::Control, ToServer::Version(PROTOCOL_VERSION).encode());
            }
            (link, Epoch(0))
        }
        State::InLobby | State::Offered => {
            let (mut link, mut epoch, _) = raw_visitor(rig, Entrance::default());
            if state == State::InLobby {
                link.send(Channel::Control, ToServer::Lobby(LobbyRequest::Leave).encode());
                rig.run(2);
                // What bears the epoch of the world that was left is merely late.
                epoch.0 += 1;
            }
            (link, epoch)
        }
        State::Playing => raw_player(rig),
    }
}

#[test]
fn a_message_out_of_its_state_ends_the_connection_and_no_other_does() {
    let mut rig = Rig::new();
    let checksum = raw_visitor(&mut rig, Entrance::default()).2;
    for state in
        [State::Connected, State::Versioned, State::InLobby, State::Offered, State::Playing]
    {
        for at in 0..=messages(Epoch(0), checksum).len() {
            rig.run(2);
            let (mut link, epoch) = connection_in(&mut rig, state);
            let inputs = InputBatch { epoch, last_number: 0, inputs: Vec::new() };
            let (kind, channel, bytes, home) = match messages(epoch, checksum).get(at) {
                Some((message, home)) => {
                    (message.kind(), Channel::Control, message.encode(), *home)
                }
                None => ("Inputs", Channel::Datagram, inputs.encode(), &[State::Playing][..]),
            };
            link.send(channel, bytes);
            rig.run(2);
            // This ends any connection that is still open, with another cause.
            link.send(Channel::Control, bytes::Bytes::new());
            let reason = reason(&mut rig, &mut *link);
            assert_eq!(
                reason.contains("no known form"),
                home.contains(&state),
                "{kind} when {state:?}: {reason}"
            );
        }
    }
}

#[test]
fn content_that_differs_is_named_in_the_refusal() {
    let mut rig = Rig::new();
    let (mut link, epoch, _) = raw_visitor(&mut rig, Entrance::default());
    let own =
        Definitions { skins: Vec::new(), media: Vec::new(), ..rig.world().registry.definitions() };
    link.send(Channel::Control, ToServer::Load(epoch, Loading::Ready(Checksum::of(&own))).encode());
    assert!(reason(&mut rig, &mut *link).ends_with("in: media, skins."));
}

#[test]
fn a_request_out_of_its_place_or_beyond_ones_rights_is_refused_and_changes_nothing() {
    let (mut rig, ann, bob) = Rig::duel(draft("arena"));
    let (eye, idler) = (rig.observe("eye", "arena"), rig.enter_lobby("idler"));
    let of_owner = [
        LobbyRequest::Kick(name("ann")),
        LobbyRequest::HandOver(name("bob")),
        LobbyRequest::Close,
        LobbyRequest::Travel("other?mode=duel".to_owned()),
        LobbyRequest::FillSeats,
        LobbyRequest::Start,
        LobbyRequest::Seat(1, SeatChange::Computer),
    ];
    let changes = [
        SeatChange::Take,
        SeatChange::Empty,
        SeatChange::Give(name("eye")),
        SeatChange::Team(1),
        SeatChange::Colour(1),
        SeatChange::Faction(None),
    ];
    let of_others_seat = changes.map(|change| LobbyRequest::Seat(0, change));
    let of_lobby = [LobbyRequest::Create(draft("more")), LobbyRequest::Join(entrance("main"))];
    let of_room = [LobbyRequest::Leave, LobbyRequest::Ready(true), LobbyRequest::AskReplay];
    let senseless = [
        (9, SeatChange::Empty),
        (0, SeatChange::Team(2)),
        (0, SeatChange::Colour(4)),
        (0, SeatChange::Faction(Some(2))),
        (0, SeatChange::Give(name("idler"))),
        (0, SeatChange::Give(name("bob"))),
    ];
    let refuse = |rig: &mut Rig, seats: &[usize], requests: &[LobbyRequest]| {
        let before = (rig.lobby(ann).table.clone(), rig.lobby(idler).rooms.clone());
        for (&seat, request) in
            seats.iter().flat_map(|seat| requests.iter().map(move |it| (seat, it)))
        {
            assert!(
                rig.ask(seat, request.clone()).is_some_and(|it| !it.contains("too fast")),
                "seat {seat}: {request:?}"
            );
        }
        assert_eq!(before, (rig.lobby(ann).table.clone(), rig.lobby(idler).rooms.clone()));
    };
    refuse(&mut rig, &[bob, eye, idler], &[&of_owner[..], &of_others_seat].concat());
    refuse(&mut rig, &[ann, bob, eye], &of_lobby);
    refuse(&mut rig, &[idler], &of_room);
    refuse(&mut rig, &[eye], &[LobbyRequest::Ready(true)]);
    refuse(&mut rig, &[ann], &senseless.map(|(at, change)| LobbyRequest::Seat(at, change)));
    rig.start_match(ann);
    let too_late = [
        LobbyRequest::Start,
        LobbyRequest::Ready(true),
        LobbyRequest::Seat(0, SeatChange::Team(1)),
        LobbyRequest::Seat(2, SeatChange::Take),
        LobbyRequest::AskReplay,
    ];
    refuse(&mut rig, &[ann], &too_late);
    rig.order("revoke idler rooms");
    refuse(&mut rig, &[idler], &of_lobby[..1]);
}

#[test]
fn an_observer_changes_nothing_whatever_their_client_sends() {
    let mut rig = Rig::new();
    rig.order("setnode 1 9 0 chest");
    rig.order("room observers on");
    let (mut link, epoch, checksum) =
        raw_visitor(&mut rig, Entrance { observes: true, ..entrance("main") });
    link.send(Channel::Control, ToServer::Load(epoch, Loading::Ready(checksum)).encode());
    rig.run(3);
    rig.order("op raw");
    let (ground, chest) = (NodePos::new(0, 8, 0), NodePos::new(1, 9, 0));
    let submit = Action::Submit { form: FormId(1), button: "ok".to_owned(), fields: Vec::new() };
    let actions = [Action::StartDigging(ground), Action::Dig(ground), Action::Use(chest), submit];
    let acts = (1..).zip(actions).map(|(serial, action)| Request::Act { serial, input: 0, action });
    for request in acts.chain([Request::Say("/setnode 0 8 0 air".to_owned())]) {
        link.send(Channel::Control, ToServer::Play(epoch, request).encode());
    }
    rig.run(60);
    assert!(rig.command("getnode 0 8 0").starts_with("test:stone"));
    assert_eq!(rig.world().players().map(|(_, it)| it.opened_node()).collect::<Vec<_>>(), [None]);
    rig.order("save");
    assert_eq!(
        loam_store::Store::open_to_read(rig.dir.path()).unwrap().read_players().unwrap(),
        []
    );
}
