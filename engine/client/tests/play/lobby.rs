use loam_client::{ClientState, Options};
use loam_protocol::{Entrance, LobbyRequest, Password, PlayerName, RoomSettings};

use crate::{
    game::FLAW,
    rig::{BAD_LINK, Rig, options},
};

pub(crate) fn draft(name: &str) -> RoomSettings {
    RoomSettings { name: name.to_owned(), allows_observers: true, ..RoomSettings::default() }
}

pub(crate) fn entrance(room: &str) -> Entrance {
    Entrance { room: Some(room.to_owned()), ..Entrance::default() }
}

pub(crate) fn name(name: &str) -> PlayerName {
    name.parse().expect("the name is valid")
}

impl Rig {
    /// Logs in and, if that leads into a room, leaves it.
    pub(crate) fn enter_lobby(&mut self, name: &str) -> usize {
        let seat = self.log_in(options(name));
        self.ask(seat, LobbyRequest::Leave);
        assert_eq!(self.seats[seat].client.state(), ClientState::Lobby);
        seat
    }

    pub(crate) fn room_name(&mut self, seat: usize) -> Option<String> {
        self.lobby(seat).room.as_ref().map(|room| room.name.clone())
    }
}

#[test]
fn the_lists_come_whole_once_and_then_as_changes() {
    let mut rig = Rig::new();
    let watcher = rig.enter_lobby("watcher");
    let far = rig.join_with(options("far"), BAD_LINK);
    let maker = rig.enter_lobby("maker");
    assert_eq!(
        rig.ask(
            maker,
            LobbyRequest::Create(RoomSettings { players_max: Some(3), ..draft("../My\nroom") })
        ),
        None
    );
    rig.order("room create second");
    rig.order("kick far");
    rig.order("room close SECOND");
    let late = rig.log_in(options("late"));
    assert_eq!(rig.seats[late].client.state(), ClientState::Lobby);
    let (seen, whole) = (rig.lobby(watcher).clone(), rig.lobby(late).clone());
    assert_eq!((&seen.players, &seen.rooms), (&whole.players, &whole.rooms));
    assert_eq!(Vec::from_iter(seen.players.keys()), ["late", "maker", "watcher"]);
    let room = seen.rooms.values().last().unwrap();
    assert_eq!(
        (&*room.name, room.players, room.players_max, room.owner.clone()),
        ("../My room", 1, 3, Some(name("maker")))
    );
    assert_eq!(rig.seats[watcher].client.traffic().received["Lobby"].messages, 1);
    assert!(rig.ending(far).contains("removed"));
    let folders =
        std::fs::read_dir(rig.dir.path().join("worlds")).unwrap().map(|it| it.unwrap().file_name());
    let mut folders: Vec<_> = folders.map(|it| it.to_string_lossy()[..6].to_owned()).collect();
    folders.sort();
    assert_eq!(folders, ["player", "second"]);
}

#[test]
fn a_room_keeps_to_its_password_its_limit_and_its_owner() {
    let mut rig = Rig::new();
    let [ann, bob, cat] = ["ann", "bob", "cat"].map(|name| rig.enter_lobby(name));
    let password = Password("sesame".to_owned());
    let closed = RoomSettings {
        players_max: Some(2),
        password: password.clone(),
        allows_observers: false,
        ..draft("Den")
    };
    rig.ask(ann, LobbyRequest::Create(closed));
    let knock = |word: &str, observes| {
        LobbyRequest::Join(Entrance {
            password: Password(word.to_owned()),
            observes,
            ..entrance("den")
        })
    };
    assert_eq!(rig.ask(bob, knock("", false)).unwrap(), "\"Den\" needs a password.");
    assert!(rig.ask(bob, knock("Sesame", false)).unwrap().starts_with("That is not the password"));
    assert!(rig.ask(bob, knock("sesame", true)).unwrap().ends_with("does not allow observers."));
    assert_eq!(rig.ask(bob, knock("sesame", false)), None);
    assert_eq!(rig.ask(cat, knock("sesame", false)).unwrap(), "\"Den\" is full.");

    assert_eq!(rig.ask(ann, LobbyRequest::HandOver(name("BOB"))), None);
    assert_eq!(rig.ask(bob, LobbyRequest::Kick(name("ann"))), None);
    assert_eq!(
        rig.lobby(ann).take_refusal().map(|_| rig.seats[ann].client.state()),
        Some(ClientState::Lobby)
    );
    rig.ask(cat, knock("sesame", false));
    rig.ask(bob, LobbyRequest::Kick(name("cat")));
    rig.lobby(cat).take_refusal();
    assert!(rig.ask(cat, knock("sesame", false)).unwrap().contains("cannot go back just yet"));
    assert_eq!(rig.ask(ann, knock("", false)), None, "its maker is never locked out");
    let owner = |rig: &mut Rig, seat| rig.lobby(seat).room.as_ref().unwrap().owner.clone();
    rig.lose_link(bob);
    assert_eq!(owner(&mut rig, ann), Some(name("ann")));
    rig.ask(ann, LobbyRequest::Leave);
    let dan = rig.enter_lobby("dan");
    rig.ask(dan, knock("sesame", false));
    assert_eq!(owner(&mut rig, dan), Some(name("dan")));
    assert_eq!(rig.say(ann, "/room close den"), "The room \"Den\" has closed.");
    // Its world is still its maker's, and nobody else's.
    let reopen =
        || LobbyRequest::Create(RoomSettings { map: Some("Den".to_owned()), ..draft("again") });
    assert!(rig.ask(cat, reopen()).unwrap().starts_with("There is no world"));
    assert_eq!(rig.ask(ann, reopen()), None);
}

#[test]
fn rooms_and_worlds_are_limited_and_an_empty_room_closes() {
    let mut settings = crate::rig::settings();
    (settings.rooms.max, settings.rooms.per_player_max) = (3, 1);
    (settings.rooms.worlds_per_player_max, settings.rooms.close_empty_after_s) = (1, 20);
    let mut rig = Rig::with(settings);
    let [ann, bob, cat] = ["ann", "bob", "cat"].map(|name| rig.enter_lobby(name));
    let create = |name| LobbyRequest::Create(draft(name));
    rig.ask(ann, create("one"));
    rig.ask(ann, LobbyRequest::Leave);
    assert!(rig.ask(ann, create("two")).unwrap().starts_with("You can have 1 rooms"));
    assert!(rig.ask(bob, create("ONE")).unwrap().contains("already"));
    rig.ask(bob, create("two"));
    assert!(rig.ask(cat, create("three")).unwrap().contains("all the 3 rooms"));
    assert!(rig.say(ann, "/world delete one").starts_with("A room has"));
    rig.until("the empty room closes", |rig| rig.lobby(cat).rooms.len() == 2);
    assert!(rig.ask(ann, create("three")).unwrap().starts_with("You can have 1 worlds"));
    assert!(rig.say(bob, "/world delete one").starts_with("You have no world"));
    assert_eq!(rig.say(ann, "/world delete one"), "done");
    assert_eq!(rig.ask(ann, create("three")), None);
}

#[test]
fn an_empty_room_is_suspended_unless_something_is_force_loaded() {
    let mut rig = Rig::new();
    rig.order("fill 900 20 0 1000 20 100 stone");
    let ticks_in = |rig: &mut Rig, ticks| {
        let before = rig.stats().ticks.ticks_measured;
        rig.run(ticks);
        rig.stats().ticks.ticks_measured - before
    };
    assert!(rig.stats().blocks_loaded > 0);
    rig.run(450);
    assert_eq!(ticks_in(&mut rig, 100), 0);
    assert!(rig.stats().blocks_loaded == 0 && rig.command("room list").ends_with("suspended"));
    assert!(rig.command("getnode 950 20 50").starts_with("test:stone"));
    rig.order("forceload add 0 0 0 0 0 0");
    rig.run(450);
    assert_eq!(ticks_in(&mut rig, 100), 100);
}

#[test]
fn the_servers_own_rooms_come_back_after_a_restart() {
    let mut rig = Rig::new();
    for line in [
        "room create build ?mode=rich&max_players=9",
        "room create duels ?mode=duel",
        "room create gone",
        "room close gone",
        "room join build",
        "setnode 0 900 0 gold",
        "room password sesame",
    ] {
        rig.order(line);
    }
    let mut rig = rig.restart();
    rig.run(40);
    let list = rig.command("room list");
    assert!(
        list.contains("build: rich on build, players 0/9")
            && list.contains("duels: duel on duels")
            && !list.contains("gone"),
        "{list}"
    );
    rig.order("room join build");
    assert!(rig.command("getnode 0 900 0").starts_with("test:gold"));
    let seat = rig.log_in(Options { entrance: entrance("build"), ..options("ann") });
    assert_eq!(
        (rig.lobby(seat).take_refusal().is_some(), rig.seats[seat].client.state()),
        (true, ClientState::Lobby)
    );
}

#[test]
fn chat_stays_in_its_place_and_a_late_joiner_reads_the_log() {
    let mut rig = Rig::new();
    let (ann, bob, idler) = (rig.join("ann"), rig.join("bob"), rig.enter_lobby("idler"));
    rig.order("room observers on");
    let observer = rig.log_in(Options {
        entrance: Entrance { observes: true, ..entrance("main") },
        ..options("eye")
    });
    rig.say(bob, "/ignore IDLER");
    for seat in [ann, bob, idler, observer] {
        rig.chat(seat);
    }
    for (seat, line) in [
        (ann, "in the room"),
        (idler, "in the lobby"),
        (observer, "aside"),
        (idler, "/tell ANN psst"),
        (idler, "/tell bob psst"),
    ] {
        rig.lobby(seat).ask(LobbyRequest::Say(line.to_owned()));
        rig.run(4);
    }
    assert_eq!(rig.chat(ann), ["<ann> in the room", "idler whispers: psst"]);
    assert_eq!(rig.chat(bob), ["<ann> in the room"]);
    assert_eq!(rig.chat(idler), ["<idler> in the lobby", "to ann: psst", "to bob: psst"]);
    assert_eq!(rig.chat(observer), ["<ann> in the room", "[observers] <eye> aside"]);
    rig.order("kill bob");
    let late = rig.join("late");
    assert_eq!(
        rig.chat(late),
        [
            "ann joined.",
            "bob joined.",
            "idler left.",
            "eye joined.",
            "<ann> in the room",
            "bob died."
        ]
    );
}

#[test]
fn a_rooms_command_does_not_overtake_an_earlier_one_of_the_lobby() {
    let mut rig = Rig::new();
    let ann = rig.join("ann");
    rig.order("op ann");
    for line in ["/who", "/setnode 0 900 0 lamp"] {
        rig.play(ann).say(line);
    }
    rig.run(40);
    for line in ["/room leave", "/setnode 0 901 0 lamp"] {
        rig.play(ann).say(line);
    }
    rig.run(40);
    assert!(rig.command("getnode 0 900 0").starts_with("test:lamp"));
    assert!(rig.command("getnode 0 901 0").starts_with("air"));
    assert!(rig.chat(ann).iter().any(|line| line.contains("no command \"setnode\"")));
}

#[test]
fn chat_and_a_rooms_commands_share_one_rate_limit() {
    let mut rig = Rig::new();
    let ann = rig.join("ann");
    rig.chat(ann);
    for line in ["hello", "/players"] {
        for _ in 0..6 {
            rig.play(ann).say(line);
        }
        rig.run(5);
    }
    let heard = rig.chat(ann);
    let count = |start: &str| heard.iter().filter(|line| line.starts_with(start)).count();
    assert_eq!([count("<ann> hello"), count("1 player"), heard.len()], [6, 4, 12], "{heard:?}");
}

#[test]
fn a_crash_in_one_rooms_rules_closes_that_room_only() {
    let mut rig = Rig::new();
    let bystander = rig.join("bystander");
    rig.order("room create brittle");
    let victim = rig.log_in(Options { entrance: entrance("brittle"), ..options("victim") });
    for line in ["room join brittle", "setnode 0 900 0 lamp", "save", "setnode 0 901 0 lamp"] {
        rig.order(line);
    }
    rig.world().storage.insert(FLAW.to_owned(), Vec::new());
    assert!(rig.command("save").ends_with("because the room has left its world."));
    rig.arrive(victim);
    assert!(rig.ask(victim, LobbyRequest::Say(String::new())).unwrap().contains("has crashed"));
    assert_eq!((rig.room_name(victim), rig.room_name(bystander).as_deref()), (None, Some("main")));
    assert_eq!(rig.say(bystander, "/players"), "1 player: bystander");
    rig.order("room create brittle");
    rig.order("room join brittle");
    assert!(rig.command("getnode 0 900 0").starts_with("test:lamp"));
    assert_eq!(rig.ask(victim, LobbyRequest::Join(entrance("brittle"))), None);
}

#[test]
fn the_console_is_answered_when_its_room_is_closed_under_it() {
    let mut rig = Rig::new();
    for line in ["room create two", "room join two", "schedule 2 room close"] {
        rig.host.submit(line);
    }
    for delay in 0..6 {
        rig.host.submit(&format!("preload far{delay}?seed=3"));
    }
    assert!(rig.command("room list").ends_with("running"));
}

#[test]
fn a_rotation_keeps_a_map_that_was_missing_for_one_start() {
    let mut rig = Rig::new();
    for line in [
        "room create far",
        "room close far",
        "room create two",
        "room join two",
        "rotation add far",
    ] {
        rig.order(line);
    }
    let (home, away) = (rig.dir.path().join("worlds/far"), rig.dir.path().join("far"));
    for (from, to, expected) in
        [(&home, &away, "there is no rotation"), (&away, &home, "next: far")]
    {
        std::fs::rename(from, to).unwrap();
        rig = rig.restart();
        rig.order("room join two");
        assert_eq!(rig.command("rotation list"), expected);
    }
}

#[test]
fn the_log_leaves_out_an_ignored_player_who_has_a_title() {
    let mut rig = Rig::new();
    let (ann, bob) = (rig.join("ann"), rig.enter_lobby("bob"));
    for line in ["role create mayor", "role prefix mayor Mayor", "grant ann mayor"] {
        rig.order(line);
    }
    rig.say(bob, "/ignore ann");
    rig.say(ann, "hear ye");
    rig.ask(bob, LobbyRequest::Join(entrance("main")));
    rig.settle(bob);
    let late = rig.join("late");
    let has_heard = |seat| rig.chat(seat).iter().any(|it| it.contains("hear ye"));
    assert_eq!([bob, late].map(has_heard), [false, true]);
}

#[test]
fn a_room_that_could_not_open_says_so_until_it_is_closed() {
    let mut rig = Rig::new();
    let template = rig.dir.path().join("templates/isle");
    std::fs::create_dir_all(&template).unwrap();
    std::fs::copy(rig.dir.path().join("world.toml"), template.join("world.toml")).unwrap();
    rig.order("room create far isle");
    std::fs::remove_dir_all(template).unwrap();
    let mut rig = rig.restart();
    let (ann, reason) = (rig.join("ann"), "its world could not be opened");
    assert!(rig.command("room join far").contains(reason));
    assert!(rig.say(ann, "/room join FAR").contains(reason));
    rig.order("room close far");
    assert!(rig.command("room join far").contains("There is no room"));
}

#[test]
fn the_main_room_keeps_its_password_however_often_it_is_closed() {
    let mut rig = Rig::new();
    rig.order("room password sesame");
    rig.order("room close main");
    assert!(rig.command("room close main").contains("There is no room"));
    let mut rig = rig.restart();
    let ann = rig.log_in(options("ann"));
    let refusal = rig.ask(ann, LobbyRequest::Join(entrance("main")));
    assert_eq!(refusal.unwrap(), "\"main\" needs a password.");
}
