use std::sync::Arc;

use loam_client::{MediaPolicy, Options};
use loam_protocol::LobbyRequest;
use loam_store::{Store, WorldConfig};

use crate::{
    game::JOURNAL,
    lobby::draft,
    rig::{Rig, options},
};

#[test]
fn travel_keeps_its_order_and_the_first_world_takes_the_same_path() {
    let mut rig = Rig::new();
    assert_eq!(JOURNAL.take(), ["made sandbox", "navigation, spawn loaded: true", "begin play"]);
    let steps = |rig: &mut Rig| {
        let reply = rig.command("travel");
        Vec::from_iter(
            reply
                .split(": ")
                .nth(1)
                .unwrap()
                .split(", ")
                .map(|it| it.rsplitn(3, ' ').last().unwrap().to_owned()),
        )
    };
    let order = [
        "parse",
        "pre-load",
        "open",
        "end play",
        "save",
        "release",
        "game mode",
        "load areas",
        "navigation",
        "begin play",
        "bring players",
        "post-load",
    ];
    let seat = rig.join("ann");
    assert_eq!(steps(&mut rig), order);
    JOURNAL.take();
    assert!(
        rig.command("travel Hills?MODE=Rich&seed=5&max_players=7").starts_with("arrived in Hills")
    );
    assert_eq!(
        JOURNAL.take(),
        [
            "end play: Travel",
            "left",
            "released",
            "made rich",
            "navigation, spawn loaded: true",
            "begin play",
            "joined"
        ]
    );
    assert_eq!(steps(&mut rig), order);
    assert_eq!(rig.chat(seat), ["The room is going to Hills.", "The room has arrived in Hills."]);
    assert_eq!(
        (rig.play(seat).world_name().to_owned(), rig.command("seed")),
        ("Hills".to_owned(), "the seed is 5".to_owned())
    );
    assert_eq!(rig.lobby(seat).room.as_ref().unwrap().players_max, 7);
    assert!(!Store::is_in_use(rig.dir.path()));
}

#[test]
fn each_world_keeps_its_own_and_only_content_that_differs_is_fetched() {
    let mut rig = Rig::new();
    let seat =
        rig.join_with(Options { media: MediaPolicy::Fetch, ..options("ann") }, Default::default());
    let (home, content) = (rig.dir.path().display().to_string(), rig.play(seat).content().clone());
    let pieces = rig.seats[seat].client.traffic().received["MediaPiece"];
    for line in ["tp ann 9 9 9", "setnode 9 12 9 lamp", "travel away?seed=1"] {
        rig.order(line);
    }
    assert!(Arc::ptr_eq(&content, rig.play(seat).content()));
    // The second of these goes to the world that the room is in.
    for line in [format!("travel {home}"), format!("travel {home}?mode=rich")] {
        rig.order(&line);
        rig.settle(seat);
        assert_eq!(rig.play(seat).body().position.x, 9.0);
        assert!(rig.shown(seat, [9, 12, 9]).starts_with("test:lamp"));
    }
    assert!(rig.play(seat).content().nodes.id("test:gold").is_some());
    let received = &rig.seats[seat].client.traffic().received;
    assert_eq!((received["MediaPiece"], received["Definitions"].messages), (pieces, 2));
}

#[test]
fn a_bad_destination_leaves_everyone_where_they_were() {
    let mut rig = Rig::new();
    let seat = rig.join("ann");
    rig.order("room create busy ?seed=3");
    let broken = rig.dir.path().join("worlds/broken");
    std::fs::create_dir_all(&broken).unwrap();
    std::fs::write(broken.join("world.toml"), "seed = [").unwrap();
    let epoch = rig.play(seat).epoch();
    JOURNAL.take();
    for (destination, cause, is_announced) in [
        ("nowhere", "There is no world", false),
        ("new?mode=chess", "is not one of: sandbox", false),
        ("new?seed=1&seed=2", "does not fit", false),
        ("new?max_players=0", "does not fit", false),
        ("..?seed=1", "cannot name a world", false),
        ("?seed=1", "WORLD is missing", false),
        ("broken", "world.toml", true),
        ("busy", "is in use", true),
        ("new?mode=unmakeable", "crashed", true),
        ("busy?seed=4", "has the seed 3", true),
    ] {
        let reply = rig.command(&format!("travel {destination}"));
        assert!(
            reply.starts_with("error") && reply.contains(cause) && !reply.contains('\n'),
            "{destination}: {reply}"
        );
        assert_eq!(
            rig.chat(seat).last().is_some_and(|it| it.ends_with("stays where it is.")),
            is_announced
        );
    }
    assert_eq!((rig.play(seat).epoch(), JOURNAL.take()), (epoch, Vec::new()));
    assert_eq!(rig.command("world list"), "worlds: broken, busy; templates: -");
}

#[test]
fn a_player_reaches_no_path_and_none_of_the_servers_worlds() {
    let mut rig = Rig::new();
    rig.order("room create vault");
    rig.order("room close vault");
    let seat = rig.enter_lobby("ann");
    rig.ask(seat, LobbyRequest::Create(draft("mine")));
    let vault = rig.dir.path().join("worlds/vault").display().to_string();
    for place in ["vault", "../worlds/vault", &vault] {
        assert!(
            rig.ask(seat, LobbyRequest::Travel(place.to_owned()))
                .unwrap()
                .starts_with("There is no world")
        );
    }
    rig.order("op ann");
    assert!(rig.say(seat, &format!("/travel {vault}")).starts_with("There is no world"));
    assert_eq!(rig.ask(seat, LobbyRequest::Travel("../../out?seed=1".to_owned())), None);
    assert_eq!(rig.command("world list").matches("player-").count(), 2);
}

#[test]
fn each_match_gets_a_fresh_copy_of_its_template() {
    let mut rig = Rig::new();
    let template = rig.dir.path().join("templates/castle");
    let (build, play) =
        (format!("travel {}?seed=9", template.display()), "travel CASTLE?mode=duel");
    for block in ["lamp", "chest"] {
        for line in [&build, &format!("setnode 0 900 0 {block}"), play] {
            rig.order(line);
        }
        for _ in 0..2 {
            assert!(rig.command("getnode 0 900 0").starts_with(&format!("test:{block}")));
            for line in [
                "setnode 0 900 0 air",
                "save",
                "preload castle?mode=duel",
                "travel castle?mode=duel",
            ] {
                rig.order(line);
            }
        }
    }
    for line in ["room create castle", "room join castle"] {
        rig.order(line);
    }
    assert_eq!(rig.command("save"), "saved", "a room is on a throwaway only if that is asked for");
    assert_eq!(WorldConfig::read(&template).unwrap().unwrap().mode, "sandbox");
}

#[test]
fn a_rotation_goes_round_by_the_clock_and_on_command() {
    let mut settings = crate::rig::settings();
    settings.rooms.rotation = vec!["one?seed=1".to_owned(), "two?seed=2".to_owned()];
    settings.rooms.rotation_minutes = 1;
    let mut rig = Rig::with(settings);
    let seat = rig.join("ann");
    rig.until("its time is up", |rig| {
        rig.seats[seat].client.play().is_some_and(|it| it.world_name() == "one")
    });
    assert!(rig.now.as_secs() >= 60);
    rig.run(2);
    for expected in ["two", "one"] {
        rig.order("rotation next");
        assert_eq!(rig.play(seat).world_name(), expected);
    }
}
