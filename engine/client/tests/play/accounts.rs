use loam_client::{ClientState, Options};
use loam_host::{Guests, Settings};
use loam_protocol::{Credential, LobbyRequest, LoginRefusal, Privileges};

use crate::rig::{Rig, options, with_password};

const AFAR: &str = "203.0.113.7";
const PASSWORD: &str = "correct horse 电池";

fn need(rig: &Rig, seat: usize) -> Option<LoginRefusal> {
    if let ClientState::Ended(ending) = rig.seats[seat].client.state() {
        ending.login_need()
    } else {
        None
    }
}

fn is_in(rig: &Rig, seat: usize) -> bool {
    rig.seats[seat].client.state() == ClientState::Ready
}

fn open_to_all() -> Settings {
    let mut settings = crate::rig::settings();
    settings.accounts.guests = Guests::All;
    settings
}

#[test]
fn a_name_is_one_identity_in_any_case_for_login_bans_and_data_and_never_a_path() {
    let mut rig = Rig::new();
    for (name, other_case) in [("Test", "TeSt"), ("NUL", "nul")] {
        let first = rig.log_in_from(AFAR, with_password(name, PASSWORD));
        rig.order(&format!("give {name} lamp 7"));
        let guest = rig.log_in(options(other_case));
        assert_eq!(need(&rig, guest), Some(LoginRefusal::Password));
        let rival = rig.log_in_from(AFAR, with_password(other_case, "another password"));
        assert_eq!((need(&rig, rival), is_in(&rig, first)), (Some(LoginRefusal::AnotherTry), true));

        let again = rig.log_in_from(AFAR, with_password(other_case, PASSWORD));
        assert_eq!(rig.ending(first), "You have logged in from somewhere else.");
        assert_eq!(rig.lobby(again).name.as_str(), name);
        let slots = rig.play(again).inventory(loam_items::Holder::Player).unwrap().list("main");
        assert_eq!(
            slots
                .iter()
                .flatten()
                .filter(|it| it.name == "test:lamp")
                .map(|it| it.count)
                .sum::<u16>(),
            7
        );

        rig.order(&format!("ban {}", other_case.to_uppercase()));
        let banned = rig.log_in(with_password(name, PASSWORD));
        assert!([again, banned].iter().all(|&seat| rig.ending(seat).starts_with("You are banned")));
    }
    let mut folders = vec![rig.dir.path().to_owned()];
    while let Some(folder) = folders.pop() {
        for entry in folder.read_dir().unwrap().map(Result::unwrap) {
            let name = entry.file_name().to_string_lossy().to_lowercase();
            assert!(!name.contains("nul") && !name.contains("test"), "{name}");
            if entry.path().is_dir() {
                folders.push(entry.path());
            } else {
                assert!(
                    !String::from_utf8_lossy(&std::fs::read(entry.path()).unwrap())
                        .contains(PASSWORD)
                );
            }
        }
    }
}

#[test]
fn a_token_stands_for_the_password_across_a_restart_until_it_is_revoked() {
    let mut rig = Rig::new();
    let revocations = ["account logout ann", "account password ANN correct horse 电池", ""];
    for revocation in revocations {
        let seat = rig.log_in_from(AFAR, with_password("ann", PASSWORD));
        let credential = Credential::Token(rig.lobby(seat).take_token().unwrap());
        let remembered = |name| Options { credential: credential.clone(), ..options(name) };
        rig = rig.restart();
        let (seat, thief) =
            (rig.log_in_from(AFAR, remembered("Ann")), rig.log_in_from(AFAR, remembered("bob")));
        assert_eq!(
            (is_in(&rig, seat), need(&rig, thief)),
            (true, Some(LoginRefusal::Registration))
        );
        match revocation {
            "" => _ = rig.ask(seat, LobbyRequest::LogOut),
            command => rig.order(command),
        }
        assert_eq!(rig.ending(seat), "You have been logged out.");
        let seat = rig.log_in_from(AFAR, remembered("ann"));
        assert_eq!(need(&rig, seat), Some(LoginRefusal::Password), "{revocation}");
    }
}

#[test]
fn guests_come_from_where_the_operator_allows() {
    for (guests, expected) in [
        (Guests::Loopback, [true, true, false]),
        (Guests::All, [true; 3]),
        (Guests::None, [false; 3]),
    ] {
        let mut settings = crate::rig::settings();
        settings.accounts.guests = guests;
        let mut rig = Rig::with(settings);
        let places = [("a", "127.0.0.1"), ("b", "::ffff:127.0.0.1"), ("c", AFAR)];
        let seats = places.map(|(name, address)| rig.log_in_from(address, options(name)));
        assert_eq!(seats.map(|seat| is_in(&rig, seat)), expected, "{guests:?}");
    }
    let mut rig = Rig::new();
    let (guest, computer) = (rig.join("guest"), rig.log_in(options("cpu-1")));
    assert!(rig.ending(computer).contains("is reserved"));
    let squatter = rig.log_in(with_password("GUEST", PASSWORD));
    assert_eq!(rig.ending(squatter), "GUEST is already playing here.");
    assert_eq!(rig.say(guest, "/password short"), "A password has 8 to 128 characters.");
    rig.say(guest, &format!("/password {PASSWORD}"));
    assert_eq!(rig.command("account list"), "1 account: guest");
}

#[test]
fn guesses_are_limited_by_address_and_by_name_and_recover() {
    let mut rig = Rig::new();
    let seat = rig.log_in(with_password("ann", PASSWORD));
    let token = rig.lobby(seat).take_token().unwrap();
    let guess = |rig: &mut Rig, address: String, password| {
        let seat = rig.log_in_from(&address, with_password("ann", password));
        is_in(rig, seat) || need(rig, seat).is_some()
    };
    // These are all in one /64.
    let answered = (1..=7).map(|n| guess(&mut rig, format!("2001:db8::{n}"), "a wrong guess"));
    assert_eq!(answered.filter(|&it| it).count(), 5);
    let answered = (1..=7).map(|n| guess(&mut rig, format!("198.51.100.{n}"), "a wrong guess"));
    assert_eq!(answered.filter(|&it| it).count(), 5);
    // Those who guess cannot keep the name's owner out.
    let seat =
        rig.log_in_from(AFAR, Options { credential: Credential::Token(token), ..options("ann") });
    assert!(is_in(&rig, seat));
    rig.run(31 * 20);
    assert!(guess(&mut rig, "2001:db8::1".to_owned(), PASSWORD));
}

#[test]
fn bans_and_mutes_last_their_time_and_outlive_a_restart() {
    let mut rig = Rig::with(open_to_all());
    rig.log_in_from(AFAR, options("vandal"));
    for line in ["ban-address vandal 1M too many holes", "ban troll", "mute loud 40s"] {
        rig.order(line);
    }
    assert!(rig.command("ban someone 5x").contains("not a length of time"));
    let mut rig = rig.restart_with(open_to_all());
    let (alias, loud) = (rig.log_in_from("::ffff:203.0.113.7", options("alias")), rig.join("Loud"));
    assert!(rig.ending(alias).ends_with("too many holes"));
    for line in ["hello", "/tell loud hello"] {
        assert!(rig.say(loud, line).starts_with("You are muted for another"));
    }
    rig.run(80 * 20);
    let (alias, troll) = (rig.log_in_from(AFAR, options("alias")), rig.log_in(options("troll")));
    assert_eq!((is_in(&rig, alias), is_in(&rig, troll)), (true, false));
    assert_eq!(rig.say(loud, "hello"), "<Loud> hello");
    let bans = rig.command("bans");
    assert!(
        bans.starts_with("troll is banned until that is lifted.")
            && bans.contains("(by [server], 1m")
    );
}

#[test]
fn privileges_are_kept_with_the_account_and_rank_is_respected() {
    let mut rig = Rig::new();
    for name in ["boss", "mod"] {
        rig.order(&format!("account password {name} {PASSWORD}"));
    }
    rig.order("op boss");
    rig.order("grant mod moderate");
    let mut settings =
        Settings { motd: "Be kind.\r\nHave fun.".to_owned(), ..crate::rig::settings() };
    settings.accounts.allow_list = true;
    let mut rig = rig.restart_with(settings);
    let (boss, outsider) =
        (rig.log_in(with_password("boss", PASSWORD)), rig.log_in(with_password("mod", PASSWORD)));
    assert_eq!(rig.lobby(boss).privileges, Privileges::all());
    assert_eq!(rig.chat(boss), ["Be kind.", "Have fun."]);
    assert_eq!(rig.ending(outsider), "mod is not on this server's allow-list.");
    rig.say(boss, "/allow add MOD");
    let moderator = rig.log_in(with_password("mod", PASSWORD));
    for line in ["/kick boss", "/ban boss", "/mute boss", "/room kick boss"] {
        assert_eq!(rig.say(moderator, line), "boss has more privileges than you.");
    }
    rig.order("grant mod world");
    for line in [
        "/op mod",
        "/stop",
        "/schedule 1 op mod",
        "/travel mine?seed=1",
        "/room password mine",
        "/room close",
        "/account password boss 12345678",
    ] {
        assert!(rig.say(moderator, line).contains("needs the privilege"), "{line}");
    }
    rig.order("revoke mod play");
    rig.arrive(moderator);
    assert!(rig.play(moderator).is_observer());
}

#[test]
fn only_a_silent_client_is_pinged_and_one_that_stays_so_is_dropped() {
    let mut rig = Rig::new();
    let (busy, idle, gone) = (rig.join("busy"), rig.join("idle"), rig.join("gone"));
    rig.ask(idle, LobbyRequest::Leave);
    rig.lose_link(gone);
    let pings = |seat: usize| {
        rig.seats[seat].client.traffic().received.get("Ping").map_or(0, |it| it.messages)
    };
    assert_eq!((pings(busy), pings(idle)), (0, 6));
    assert_eq!(rig.command("who"), "2 players: busy (main, 0 ms), idle (0 ms)");
}

#[test]
fn a_reserved_player_is_refused_in_any_case_until_an_operator_sets_a_password() {
    let rig = Rig::new();
    let path = rig.dir.path().join("world.toml");
    let plain = std::fs::read_to_string(&path).unwrap();
    std::fs::write(&path, format!("reserved_players = ['Ann']\n{plain}")).unwrap();
    let mut rig = rig.restart();
    let seat = rig.connect(options("aNN"), Default::default());
    assert!(rig.ending(seat).contains("password"));
    let seat = rig.log_in(with_password("ann", "any password"));
    assert!(rig.ending(seat).contains("password"));
    rig.join("bob");

    rig.order("account password ann her own words");
    std::fs::write(&path, plain).unwrap();
    let mut rig = rig.restart();
    let seat = rig.log_in(with_password("ann", "her own words"));
    rig.play(seat);
}

#[test]
fn newcomers_begin_at_a_moved_spawn_point_after_a_restart() {
    let mut rig = Rig::new();
    rig.order("setspawn 200 8.5 -40");
    let mut rig = rig.restart();
    let seat = rig.join("ann");
    assert!(rig.player(seat).body.position.distance([200.0, 8.5, -40.0].into()) < 3.0);
}
