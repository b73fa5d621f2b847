//! Nobody sees or gets what is not theirs.

use std::{fs, sync::Arc};

use loam_client::{ClientState, Options};
use loam_host::{Guests, Host, Owner, Settings, WorldSpec};
use loam_net::PretendNetwork;
use loam_protocol::{Credential, Privileges};

use crate::{
    game::Sandbox,
    lobby::name,
    rig::{Rig, options, settings, with_password},
};

const PASSWORD: &str = "correct horse";

fn is_in(rig: &Rig, seat: usize) -> bool {
    rig.seats[seat].client.state() == ClientState::Ready
}

fn lamps(rig: &mut Rig, seat: usize) -> usize {
    rig.player(seat)
        .inventory()
        .list("main")
        .iter()
        .flatten()
        .filter(|it| it.name == "test:lamp")
        .count()
}

#[test]
fn a_lasting_world_is_watched_only_by_moderators_or_by_leave() {
    let mut rig = Rig::new();
    let (ann, eve) = (rig.join("ann"), rig.observe("eve", "main"));
    assert!(!is_in(&rig, eve));
    for line in ["/replay save", "/seed", "/room observers on"] {
        let heard = rig.say(ann, line);
        assert!(
            !["saved", "seed is", "done"].iter().any(|it| heard.contains(it)),
            "{line}: {heard}"
        );
    }

    rig.order("room observers on");
    let eye = rig.observe("eye", "main");
    assert!(is_in(&rig, eye) && rig.say(ann, "/who").contains("eye (main, observing"));
    rig.order("room observers off");
    rig.run(5);
    assert!(!is_in(&rig, eye));

    rig.order(&format!("account password mod {PASSWORD}"));
    rig.order("grant mod moderate");
    let moderator = rig.log_in(Options {
        credential: with_password("mod", PASSWORD).credential,
        ..watching("mod")
    });
    assert!(is_in(&rig, moderator));
    rig.order("revoke mod moderate");
    rig.run(5);
    assert!(!is_in(&rig, moderator));
}

fn watching(name: &str) -> Options {
    let mut options = options(name);
    options.entrance.observes = true;
    options
}

#[test]
fn the_main_room_keeps_its_settings() {
    let mut rig = Rig::new();
    for line in [
        "room password open sesame",
        "room limit 7",
        "room observers on",
        "rotation add other?seed=1",
    ] {
        rig.order(line);
    }
    let said = |rig: &mut Rig| ["room list", "rotation list"].map(|line| rig.command(line));
    let before = said(&mut rig);
    let mut rig = rig.restart();
    assert_eq!(said(&mut rig), before);
    assert!(before[1].contains("other"), "{before:?}");
    let stranger = rig.log_in(options("eve"));
    assert!(!is_in(&rig, stranger));
}

#[test]
fn a_players_map_in_a_rotation_is_not_another_world_after_a_restart() {
    let mut rig = Rig::new();
    let ann = rig.log_in(with_password("ann", PASSWORD));
    rig.order("op ann");
    for line in ["/rotation add ./elsewhere?seed=2", "/rotation add secret?seed=1"] {
        rig.say(ann, line);
        rig.run(200);
    }
    let mut rig = rig.restart();
    assert_eq!(rig.command("rotation list"), "next: secret");
    rig.order("rotation next");
    assert_eq!(rig.command("seed"), "the seed is 1");
    assert!(!rig.dir.path().join("worlds/secret").exists());
}

#[test]
fn coming_from_this_machine_gains_nothing_by_default() {
    assert_eq!(Settings::default().accounts.guests, Guests::None);
    let mut rig = Rig::with(Settings { accounts: Default::default(), ..settings() });
    let guest = rig.log_in(options("ann"));
    assert!(rig.ending(guest).contains("password"));
}

#[test]
fn a_password_changes_only_with_the_old_one() {
    let mut rig = Rig::new();
    let ann = rig.log_in(with_password("ann", PASSWORD));
    rig.order("op ann");
    for line in
        ["/password a new password", "/account password ann a new password", "/account reset ann"]
    {
        rig.say(ann, line);
    }
    let ann = rig.log_in(with_password("ann", PASSWORD));
    rig.say(ann, &format!("/password {PASSWORD} a new password"));
    let [old, new] = [PASSWORD, "a new password"].map(|it| rig.log_in(with_password("ann", it)));
    assert_eq!([is_in(&rig, old), is_in(&rig, new)], [false, true]);
}

#[test]
fn whoever_registers_a_deleted_name_starts_afresh() {
    let mut rig = Rig::new();
    let ann = rig.log_in(with_password("ann", PASSWORD));
    ["give ann lamp", "tp ann 40 8.5 8"].into_iter().for_each(|line| rig.order(line));
    rig.settle(ann);
    rig.say(ann, "/claim");
    assert!(rig.command("claim list ann").contains("1 plot"));
    rig.order("account delete ann");

    let mut rig = rig.restart();
    let other = rig.log_in(with_password("ann", "another person"));
    assert_eq!(lamps(&mut rig, other), 0);
    assert!(!rig.command("claim list ann").contains("1 plot"));
    rig.order("give ann lamp");
    let mut rig = rig.restart();
    let other = rig.log_in(with_password("ann", "another person"));
    assert_eq!(lamps(&mut rig, other), 1);
}

#[test]
fn in_ones_own_game_nobody_joins_without_a_yes() {
    let owner = Owner::new(name("Player"));
    let mut rig = Rig::with(Settings {
        owner: Some(owner.clone()),
        accounts: Default::default(),
        ..settings()
    });
    let host =
        rig.log_in(Options { credential: Credential::Token(owner.token), ..options("Player") });
    assert_eq!(rig.lobby(host).privileges, Privileges::all());
    let pretender = rig.log_in(options("Player"));
    assert!(!is_in(&rig, pretender) && is_in(&rig, host));

    for (answer, gets_in) in [("/refuse bob", false), ("/admit bob", true)] {
        let bob = rig.connect(options("bob"), Default::default());
        rig.run(40);
        assert_eq!(rig.seats[bob].client.state(), ClientState::AwaitingHost);
        rig.say(host, answer);
        rig.arrive(bob);
        assert_eq!(is_in(&rig, bob), gets_in);
    }
    let double = rig.connect(options("bob"), Default::default());
    rig.run(40);
    assert!(!is_in(&rig, double));
}

#[test]
fn an_invitation_admits_a_new_name_and_the_host_goes_by_their_own() {
    let owner = Owner { alias: Some(name("Ada")), ..Owner::new(name("Player")) };
    let mut rig = Rig::with(Settings {
        owner: Some(owner.clone()),
        accounts: Default::default(),
        ..settings()
    });
    let host =
        rig.log_in(Options { credential: Credential::Token(owner.token), ..options("Player") });
    let invited = |player: &str, code| Options {
        entrance: loam_protocol::Entrance { code: Some(code), ..Default::default() },
        ..options(player)
    };
    let bob = rig.log_in(invited("bob", owner.code));
    assert!(is_in(&rig, bob));
    let pretender = rig.log_in(invited("ada", owner.code));
    assert!(!is_in(&rig, pretender));
    for stranger in
        [invited("cy", loam_protocol::InvitationCode([0; 12])), invited("bob", owner.code)]
    {
        let stranger = rig.connect(stranger, Default::default());
        rig.run(40);
        assert_eq!(rig.seats[stranger].client.state(), ClientState::AwaitingHost);
    }
    rig.say(host, "welcome");
    assert!(rig.chat(bob).iter().any(|line| line == "<Ada> welcome"));
    rig.say(bob, "/tell ada thanks");
    assert!(rig.chat(host).iter().any(|line| line.contains("thanks")));

    let sleeper = rig.seats.remove(host);
    rig.run(1200);
    rig.seats.insert(host, sleeper);
    rig.run(10);
    assert!(is_in(&rig, host), "a minute of silence does not end the owner's game");
    rig.say(host, "/ban bob");
    let renamed = rig.connect(invited("bobby", owner.code), Default::default());
    rig.run(40);
    assert_eq!(rig.seats[renamed].client.state(), ClientState::AwaitingHost);
}

#[test]
fn an_invitation_does_not_hand_over_the_belongings_of_an_old_friend_without_an_account() {
    let mut rig = Rig::new();
    rig.join("bob");
    rig.order("give bob lamp");
    let owner = Owner::new(name("Player"));
    let own_game =
        Settings { owner: Some(owner.clone()), accounts: Default::default(), ..settings() };
    let mut rig = rig.restart_with(own_game);
    let host =
        rig.log_in(Options { credential: Credential::Token(owner.token), ..options("Player") });
    let invited = |player: &str| Options {
        entrance: loam_protocol::Entrance { code: Some(owner.code), ..Default::default() },
        ..options(player)
    };
    let (bob, newcomer) =
        (rig.connect(invited("BOB"), Default::default()), rig.log_in(invited("cy")));
    rig.run(40);
    assert!(is_in(&rig, newcomer));
    assert_eq!(rig.seats[bob].client.state(), ClientState::AwaitingHost);
    assert!(rig.lobby(host).join_requests[0].is_known);
    rig.say(host, "/admit bob");
    rig.arrive(bob);
    rig.settle(bob);
    assert_eq!(lamps(&mut rig, bob), 1);
}

#[test]
fn a_reserved_name_needs_the_owners_yes_and_nothing_more() {
    let rig = Rig::new();
    let path = rig.dir.path().join("world.toml");
    let plain = fs::read_to_string(&path).unwrap();
    fs::write(&path, format!("reserved_players = ['anna', 'bob']\n{plain}")).unwrap();
    let owner = Owner::new(name("anna"));
    let own_game =
        Settings { owner: Some(owner.clone()), accounts: Default::default(), ..settings() };
    let mut rig = rig.restart_with(own_game);
    let host =
        rig.log_in(Options { credential: Credential::Token(owner.token), ..options("anna") });
    let entrance = loam_protocol::Entrance { code: Some(owner.code), ..Default::default() };
    let bob = rig.connect(Options { entrance, ..options("bob") }, Default::default());
    rig.run(40);
    assert_eq!(rig.seats[bob].client.state(), ClientState::AwaitingHost);
    rig.say(host, "/admit bob");
    rig.arrive(bob);
    rig.settle(bob);
    assert!(is_in(&rig, bob));
}

#[test]
fn no_secret_is_ever_in_a_worlds_folder() {
    let dir = tempfile::tempdir().unwrap();
    let (world, network) = (dir.path().join("world"), Box::new(PretendNetwork::new(1)));
    let mut host =
        Host::open(Arc::new(Sandbox), &WorldSpec::new(&world), settings(), network).unwrap();
    for line in [
        "account password ann first-secret",
        "schedule 9999 account password bob second-secret",
        "schedule 9999 room password third-secret",
        "save",
    ] {
        host.submit(line);
    }
    for tick in 0..3000 {
        host.wait_for_workers();
        host.tick(&|| crate::rig::TICK * tick);
        if host.is_ready() && host.pending_commands() == 0 {
            break;
        }
    }
    assert_eq!(host.take_replies().last().unwrap(), "saved");
    let has_secret = || {
        let folders = [world.clone(), world.join("db")];
        let files = folders
            .iter()
            .flat_map(|it| fs::read_dir(it).unwrap())
            .filter_map(|it| fs::read(it.unwrap().path()).ok());
        files
            .map(|it| String::from_utf8_lossy(&it).into_owned())
            .any(|it| it.contains("-secret") || it.contains("argon2"))
    };
    assert!(!has_secret());
    host.close().unwrap();
    assert!(
        !has_secret()
            && !world.join("accounts").exists()
            && dir.path().join("world.data/accounts").exists()
    );
}
