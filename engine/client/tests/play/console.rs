use crate::rig::Rig;

#[test]
fn commands_finish_in_order_and_read_their_own_results() {
    let mut rig = Rig::new();
    let lines = [
        "/fill 5000 20 0 5010 24 10 TEST:STONE\r",
        "",
        "  fill 5001 21 1  5009 23 9 air",
        "getnode 5005 22 5",
        "\u{feff}SetNode 5005 21 5 torch 1",
        "getnode 5005 22 5",
        "getnode 5005 19 5",
        "getnode 0 -5000 0",
    ];
    lines.iter().for_each(|line| rig.host.submit(line));
    let replies = [
        "filled 605 nodes",
        "filled 243 nodes",
        "air param2=0 sky=0 lamp=0",
        "set 5005,21,5 to test:torch",
        "air param2=0 sky=0 lamp=13",
        "air param2=0 sky=9 lamp=0",
        "test:stone param2=0 sky=0 lamp=0",
        "saved",
    ];
    assert_eq!(rig.command("save"), replies.join("\n"));
}

#[test]
fn a_hollow_far_under_the_surface_is_dark() {
    let mut rig = Rig::new();
    rig.order("fill 0 -560 0 0 -433 0 air");
    assert_eq!(rig.command("getnode 0 -433 0"), "air param2=0 sky=0 lamp=0");
}

#[test]
fn a_million_nodes_are_filled_over_many_ticks_and_one_more_is_refused() {
    let mut rig = Rig::new();
    assert_eq!(
        rig.command("fill 0 20 0 100 20 9900 stone"),
        "error: That is 1000001 nodes, and fill takes up to 1000000."
    );
    let started = rig.now;
    assert_eq!(rig.command("fill 0 20 0 99 119 99 stone"), "filled 1000000 nodes");
    assert!(rig.now - started > 25 * crate::rig::TICK);
    assert_eq!(rig.command("getnode 50 19 50"), "air param2=0 sky=0 lamp=0");
}

#[test]
fn an_error_points_at_the_bad_word() {
    let mut rig = Rig::new();
    let cases = [
        ("frobnicate 1", "There is no command \"frobnicate\". Try help."),
        (
            "setnode 0 up 0 air",
            "\"up\" is not a coordinate, such as 12, -3 or ~2. | Usage: setnode X Y Z NAME [PARAM2]",
        ),
        ("setnode 0 32001 0 air", "\"32001\" is outside the world"),
        ("setnode 0 0 0 cheese", "There is no node \"cheese\"."),
        ("setnode 0 0 0 ignore", "There is no node \"ignore\"."),
        ("setnode 0 0 0 air 256", "\"256\" is not a whole number from 0 to 255."),
        ("getnode 0 0", "X Y Z is missing."),
        ("getnode 0 0 0 0", "\"0\" does not fit there."),
        ("tick rate NaN", "\"NaN\" is not a number from 1 to 10000."),
        ("tp nobody 0 0 0", "Nobody here is called \"nobody\"."),
        ("give nobody lamp", "Nobody here is called \"nobody\". | Usage: give"),
        ("give cheese 5", "There is no item \"cheese\"."),
        ("heal", "Name the player."),
        ("forceload add 0 0 0 29999999 0 29999999", "At most 65536 blocks"),
    ];
    for (line, expected) in cases {
        let reply = rig.command(line);
        assert!(reply.starts_with(&format!("error: {expected}")), "{line}: {reply}");
    }
}

#[test]
fn every_command_has_its_help() {
    let mut rig = Rig::new();
    let list = rig.command("help");
    let names: Vec<_> = list.split([':', '.']).nth(1).unwrap().split(',').collect();
    assert!(names.len() > 25);
    for name in names.into_iter().filter(|name| name.trim() != "win") {
        let help = rig.command(&format!("help {name}"));
        assert!(!help.contains("help-") && help.lines().count() >= 2, "{help}");
    }
}

#[test]
fn a_frozen_world_moves_only_when_stepped() {
    let mut settings = crate::rig::settings();
    settings.tick.frozen = true;
    let mut rig = Rig::with(settings);
    rig.run(10);
    assert_eq!(rig.command("tick step 7"), "stepped 7 ticks");
    assert!(rig.command("tick sprint 5").starts_with("ran 5 ticks"));
    rig.run(10);
    assert_eq!(rig.world().game_time(), 12);
    assert!(
        rig.command("tick query").starts_with("rate 20 ticks a second, frozen; tick time mean")
    );
}

#[test]
fn players_complete_and_run_only_what_they_may() {
    let mut rig = Rig::new();
    let owner = rig.log_in(crate::rig::with_password("Owner", "correct horse"));
    rig.order("op Owner");
    let guest = rig.join("guest");
    assert_eq!(rig.command("players"), "2 players: Owner, guest");
    rig.chat(owner);
    assert_eq!(rig.chat(guest), ["Owner joined."]);
    let mut ask = |seat, line: &str| {
        rig.play(seat).complete(line);
        rig.run(2);
        let completions = rig.play(seat).screen().completions.clone();
        (completions.start, completions.options.join(" "))
    };
    assert_eq!(
        ask(owner, "/se"),
        (1, "seat seed seen select sethome setkit setnode setspawn setwarp".to_owned())
    );
    assert_eq!(ask(guest, "/se"), (1, "seat seen select sethome".to_owned()));
    assert_eq!(ask(owner, "/setnode ~ ~1 ~ la"), (16, "test:lamp test:lava".to_owned()));
    assert_eq!(ask(owner, "/give g"), (6, "guest".to_owned()));

    for seat in [owner, guest] {
        rig.play(seat).say("/setnode ~2 ~ ~ lamp");
    }
    rig.run(5);
    assert_eq!(rig.chat(owner), ["set 2,9,0 to test:lamp"]);
    assert!(rig.chat(guest)[0].contains("needs the privilege \"world\""));
    rig.order("op guest");
    rig.play(guest).say("/kick owner for fun");
    assert_eq!(rig.ending(owner), "An operator has removed you from the server: for fun");
}
