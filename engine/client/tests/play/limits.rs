//! What one client or one address may have of a server, just under each limit and just over it.

use loam_client::{ClientState, MediaPolicy, Options};
use loam_host::Settings;
use loam_net::{Channel, Conditions, Link, Received};
use loam_protocol::{
    Action, Credential, Entrance, FormId, INPUTS_PER_BATCH_MAX, InputBatch, PROTOCOL_VERSION,
    Request, TO_SERVER_BYTES_MAX, ToServer, Wire,
};

use crate::{
    game::BIG_FILE_BYTES,
    network::{raw_player, reason},
    rig::{Rig, options},
};

fn watched() -> Settings {
    let mut settings =
        Settings { metrics: Some(([127, 0, 0, 1], 0).into()), ..crate::rig::settings() };
    settings.accounts.guests = loam_host::Guests::All;
    settings
}

fn connect(rig: &Rig, address: &str) -> Box<dyn Link> {
    rig.network.connect_from(address.parse().expect("it is an address"), Conditions::default())
}

fn log_in(rig: &Rig, address: &str, name: &str) -> Box<dyn Link> {
    let (mut link, name) = (connect(rig, address), name.parse().expect("the name is valid"));
    let hello =
        ToServer::Hello { name, credential: Credential::Guest, entrance: Entrance::default() };
    for message in [ToServer::Version(PROTOCOL_VERSION), hello] {
        link.send(Channel::Control, message.encode());
    }
    link
}

fn is_open(link: &mut Box<dyn Link>) -> bool {
    !std::iter::from_fn(|| link.receive()).any(|it| matches!(it, Received::Closed(_)))
}

/// Sends each link's message so many times a second.
fn send_steadily(
    rig: &mut Rig,
    links: &mut [Box<dyn Link>],
    message: &ToServer,
    rate: usize,
    seconds: usize,
) {
    let bytes = message.encode();
    for tick in 0..seconds * 20 {
        for link in &mut *links {
            (rate * tick / 20..rate * (tick + 1) / 20)
                .for_each(|_| link.send(Channel::Control, bytes.clone()));
        }
        rig.tick();
    }
}

fn messages_heard(rig: &Rig) -> u64 {
    rig.host.monitor().metrics().expect("metrics are on").traffic.received_messages
}

#[test]
fn an_address_has_so_many_connections_and_loopback_any_number() {
    let mut rig = Rig::with(watched());
    for (address, open) in [("192.0.2.1", 32), ("127.0.0.1", 33)] {
        let mut links: Vec<_> = (0..33).map(|_| connect(&rig, address)).collect();
        rig.run(2);
        assert_eq!(links.iter_mut().map(is_open).filter(|&it| it).count(), open);
    }
}

#[test]
fn silent_addresses_cannot_use_up_the_logins() {
    for (silent, evicted) in [(255, 0), (256, 1)] {
        let mut rig = Rig::with(watched());
        let mut links: Vec<_> =
            (0..silent).map(|at| connect(&rig, &format!("192.0.2.{}", at % 8))).collect();
        rig.run(2);
        let seat = rig.log_in_from("198.51.100.1", options("ann"));
        assert!(rig.seats[seat].client.state() == ClientState::Ready && rig.now.as_secs() < 20);
        assert_eq!(links.iter_mut().map(is_open).filter(|&it| !it).count(), evicted);
    }
}

#[test]
fn with_no_address_to_blame_a_further_login_waits_for_one_to_time_out() {
    let mut rig = Rig::with(watched());
    let mut links: Vec<_> =
        (0..256).map(|at| connect(&rig, &format!("192.0.2.{}", at / 2))).collect();
    let seat = rig.connect(options("ann"), Conditions::default());
    rig.run(29 * 20);
    assert!(
        links.iter_mut().all(is_open) && rig.seats[seat].client.state() == ClientState::Connecting
    );
    rig.run(2 * 20);
    assert!(!links.iter_mut().any(is_open) && rig.seats[seat].client.state() == ClientState::Ready);
}

#[test]
fn a_client_is_heard_500_times_a_second_and_one_that_floods_is_sent_away() {
    let mut rig = Rig::with(watched());
    let (bystander, mut links) = (rig.join("bystander"), [raw_player(&mut rig).0]);
    send_steadily(&mut rig, &mut links, &ToServer::Pong, 495, 90);
    assert!(is_open(&mut links[0]) && messages_heard(&rig) > 495 * 89);

    // Its saved-up 2,000 last 20 s.
    let before = messages_heard(&rig);
    send_steadily(&mut rig, &mut links, &ToServer::Pong, 600, 45);
    assert!(is_open(&mut links[0]) && messages_heard(&rig) - before < 2000 + (500 + 20) * 46);
    send_steadily(&mut rig, &mut links, &ToServer::Pong, 600, 10);
    assert!(reason(&mut rig, &mut *links[0]).starts_with("Your client sent far more"));
    assert_eq!(rig.seats[bystander].client.state(), ClientState::Ready);
}

#[test]
fn a_client_may_send_128_kib_a_second() {
    for (rate, stays) in [(126, true), (140, false)] {
        let mut rig = Rig::new();
        let (link, epoch) = raw_player(&mut rig);
        let (mut links, kib) = ([link], ToServer::Play(epoch, Request::Skin("x".repeat(1018))));
        assert_eq!(kib.encode().len(), 1024);
        send_steadily(&mut rig, &mut links, &kib, rate, 90);
        assert_eq!(is_open(&mut links[0]), stays);
    }
}

#[test]
fn an_address_is_heard_as_much_as_a_quarter_of_its_connections() {
    for (address, clients, stays) in
        [("192.0.2.1", 2, true), ("192.0.2.1", 3, false), ("127.0.0.1", 3, true)]
    {
        let mut settings = watched();
        settings.accounts.per_address_max = 8;
        let mut rig = Rig::with(settings);
        let mut links: Vec<_> =
            (0..clients).map(|at| log_in(&rig, address, &format!("n{at}"))).collect();
        rig.run(4);
        send_steadily(&mut rig, &mut links, &ToServer::Pong, 480, 45);
        assert_eq!(links.iter_mut().all(is_open), stays, "{clients} from {address}");
    }
}

#[test]
fn downloads_keep_to_their_rate_except_on_loopback() {
    // Of four clients at an address that may have four, each gets a quarter.
    let mut settings = Settings { download_kib_per_s: 256, ..watched() };
    settings.accounts.per_address_max = 4;
    let mut rig = Rig::with(settings);
    let _others = ["a", "b", "c"].map(|name| log_in(&rig, "192.0.2.1", name));
    let [near, far] = [("127.0.0.1", "near"), ("192.0.2.1", "far")].map(|(address, name)| {
        let began = rig.now;
        rig.log_in_from(address, Options { media: MediaPolicy::Fetch, ..options(name) });
        (rig.now - began).as_secs_f64()
    });
    // A new client has 512 KiB in hand.
    let least = (BIG_FILE_BYTES - (512 << 10)) as f64 / f64::from(64 << 10);
    assert!(near < 1.5 && (least - 0.5..least + 2.0).contains(&far), "{near} s and {far} s");
}

#[test]
fn messages_batches_and_actions_have_their_sizes() {
    let mut rig = Rig::new();
    for extra in [0, 1] {
        for case in 0..4 {
            let (mut link, epoch) = raw_player(&mut rig);
            let act = |action| {
                ToServer::Play(epoch, Request::Act { serial: 1, input: u32::MAX, action }).encode()
            };
            let fields = vec![Default::default(); 256 + extra];
            let inputs = vec![Default::default(); INPUTS_PER_BATCH_MAX + extra];
            let longest =
                ToServer::Play(epoch, Request::Skin("x".repeat(TO_SERVER_BYTES_MAX - 7 + extra)));
            match case {
                0 => link.send(Channel::Control, longest.encode()),
                1 => link.send(
                    Channel::Datagram,
                    InputBatch { epoch, last_number: 20, inputs }.encode(),
                ),
                2 => link.send(
                    Channel::Control,
                    act(Action::Submit { form: FormId(1), button: String::new(), fields }),
                ),
                _ => {
                    (0..256 + extra).for_each(|_| link.send(Channel::Control, act(Action::Respawn)))
                }
            }
            rig.run(8);
            assert_eq!(is_open(&mut link), extra == 0, "case {case}");
            drop(link);
            rig.run(2);
        }
    }
}
