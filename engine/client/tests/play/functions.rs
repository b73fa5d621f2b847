//! Command functions: their files, their place in the tick, their errors and their budget.

use std::fs;

use crate::rig::Rig;

const SETUP: (&str, &str) = ("setup", "@load\nscoreboard add n\nscore add #loads n 1");
const COUNT: (&str, &str) = ("count", "@tick\nscore add #ticks n 1");

/// A name may be `PACK:NAME`.
fn write(rig: &Rig, functions: &[(&str, &str)]) {
    for (name, text) in functions {
        let path = match name.split_once(':') {
            Some((pack, name)) => format!("packs/{pack}/functions/{name}.loamfn"),
            None => format!("functions/{name}.loamfn"),
        };
        let path = rig.dir.path().join(path);
        fs::create_dir_all(path.parent().expect("a parent")).expect("the folder is made");
        fs::write(path, text).expect("the file is written");
    }
}

/// Frozen, and loaded by one step.
fn with(functions: &[(&str, &str)]) -> Rig {
    let mut rig = Rig::new();
    write(&rig, &[SETUP]);
    write(&rig, functions);
    ["tick freeze", "reload", "tick step"].into_iter().for_each(|line| rig.order(line));
    rig
}

fn score(rig: &mut Rig, holder: &str) -> i32 {
    let reply = rig.command(&format!("score get {holder} n"));
    reply.split(' ').nth(2).and_then(|it| it.parse().ok()).unwrap_or(0)
}

#[test]
fn tagged_functions_run_at_load_and_in_each_tick_that_is_not_frozen() {
    let mut rig = with(&[COUNT]);
    rig.order("tick step 7");
    rig.run(10);
    assert_eq!([score(&mut rig, "#loads"), score(&mut rig, "#ticks")], [1, 7]);
    assert_eq!(rig.command("reload"), "reloaded; no setting has changed\nloaded 2 functions");
    rig.order("tick step");
    let mut rig = rig.restart();
    assert_eq!(score(&mut rig, "#loads"), 3);
}

#[test]
fn the_example_of_the_manual_counts_laps() {
    let blocks =
        include_str!("../../../../docs/functions.md").split("```text\n# functions/").skip(1);
    let files =
        Vec::from_iter(blocks.filter_map(|it| it.split_once("```")?.0.split_once(".loamfn")));
    let mut rig = Rig::new();
    for (name, text) in files {
        write(&rig, &[(name, &text.replace("gold_block", "lamp"))]);
    }
    let ann = rig.join("ann");
    rig.order("reload");
    rig.order("setnode 5 8 0 lamp");
    rig.chat(ann);
    for x in [5, 0, 5] {
        rig.order(&format!("tp ann {x} 8.5 0"));
        rig.run(5);
    }
    assert_eq!(rig.chat(ann), ["ann has begun lap 1.", "ann has begun lap 2."]);
}

#[test]
fn an_untidy_file_works_like_a_clean_one() {
    let text = "\u{feff}@LOAD\r\n\r\n  # A remark.\r\n\t/SCOREBOARD  Add N\r\nFunction Sub/Add\r\nheal nobody_yet";
    let mut rig =
        with(&[("Gems:Sub/ADD", "score add #a n 2\r\n"), ("Gems:first", text), (".draft", "oops")]);
    assert_eq!(rig.command("function"), "3 functions: gems:first, gems:sub/add, setup");
    assert_eq!(rig.command("function GEMS:sub/add"), "ran gems:sub/add, with the result 1");
    assert_eq!(score(&mut rig, "#a"), 4);
}

#[test]
fn a_broken_reload_names_each_line_and_keeps_what_works() {
    let mut rig = with(&[COUNT]);
    write(
        &rig,
        &[
            ("count", "@tick\nscore add #ticks n 100"),
            ("p:bad", "# One.\nsetnode 0 0 0 cheese\n\nfunction gone\n@tik"),
        ],
    );
    fs::write(rig.dir.path().join("functions/latin.loamfn"), b"\nsay caf\xe9").unwrap();
    let reply = rig.command("reload");
    let parts = [
        "error: reloaded; no setting has changed | The functions stay as they were, because of 4 faults:",
        "functions/latin.loamfn:2: The file must be UTF-8.",
        "packs/p/functions/bad.loamfn:2: There is no node \"cheese\". Did you mean chest?",
        "packs/p/functions/bad.loamfn:4: There is no function \"gone\".",
        "packs/p/functions/bad.loamfn:5: \"@tik\" is not a function's tag",
    ];
    assert!(reply.starts_with(&parts.join(" | ")), "{reply}");
    rig.order("tick step 3");
    assert_eq!(score(&mut rig, "#ticks"), 3);

    let mut rig = rig.restart();
    assert_eq!(rig.command("function p:bad"), format!("error: {}", parts[2]));
    assert!(score(&mut rig, "#ticks") > 100);
}

#[test]
fn a_line_that_fails_is_reported_once_and_the_next_still_runs() {
    let mut rig = Rig::new();
    let (ann, bob) = (rig.join("ann"), rig.join("bob"));
    rig.order("op ann");
    write(
        &rig,
        &[SETUP, ("slip", "@tick\nkill @e[tag=none]\nscore add @a typo 1\nscore add #ticks n 1")],
    );
    rig.chat(ann);
    rig.chat(bob);
    rig.order("reload");
    rig.run(20);
    let error = [
        "functions/slip.loamfn:3:",
        "There is no objective \"typo\". Make it with \"scoreboard add\".",
    ];
    assert_eq!(rig.chat(ann), error);
    assert_eq!(rig.chat(bob), [""; 0]);
    assert!(score(&mut rig, "#ticks") >= 20);
    assert_eq!(rig.command("function slip"), format!("error: {}", error.join(" ")));
}

#[test]
fn functions_loop_return_and_wait_for_land() {
    let mut rig = with(&[
        (
            "tower",
            "execute if node ~ ~ ~ air run return 0\nscore add #high n 1\nexecute positioned ~ ~1 ~ run function tower\nreturn 7",
        ),
        (
            "far",
            "fill 9000 9 0 9000 13 0 stone\nexecute store result #a n positioned 9000 9 0 run function tower",
        ),
    ]);
    rig.order("function far");
    assert_eq!([score(&mut rig, "#high"), score(&mut rig, "#a")], [5, 7]);
}

#[test]
fn a_scheduled_function_keeps_its_one_time_across_a_restart() {
    let mut rig = with(&[(
        "beat",
        "score add #beats n 1\nschedule 3 function beat\nschedule 10 function beat",
    )]);
    rig.order("function beat");
    rig.order("tick step 25");
    assert_eq!(score(&mut rig, "#beats"), 3);
    let mut settings = crate::rig::settings();
    settings.tick.frozen = true;
    let mut rig = rig.restart_with(settings);
    for (ticks, beats) in [(5, 3), (1, 4)] {
        rig.order(&format!("tick step {ticks}"));
        assert_eq!(score(&mut rig, "#beats"), beats);
    }
    assert_eq!(rig.command("schedule clear beat"), "it is no longer scheduled");
    rig.order("tick step 30");
    assert_eq!(score(&mut rig, "#beats"), 4);
}

#[test]
fn a_runaway_slows_only_itself() {
    let mut rig = Rig::new();
    let ann = rig.join("ann");
    rig.order("op ann");
    (0..40).for_each(|x| rig.order(&format!("figure add red {x} 8.5 5")));
    write(
        &rig,
        &[
            SETUP,
            ("z_count", COUNT.1),
            ("a:deep", "@tick\nfunction deep\nfunction deep"),
            ("a:wide", "@tick\nexecute as @e as @e as @e as @e as @e run score add #wide n 1"),
            ("a:loud", "@tick\nexecute as @e as @e as @e as @e run title @a again"),
            ("b:huge", "@load\nexecute as @e as @e as @e run fill 0 20 0 31 51 31 stone"),
        ],
    );
    rig.order("tick freeze");
    rig.order("reload");
    rig.chat(ann);
    rig.order("tick step 21");
    assert_eq!(score(&mut rig, "#ticks"), 20);
    assert!((1000..20 * 16_384).contains(&score(&mut rig, "#wide")));
    let heard = rig.chat(ann).join(" ");
    assert!(heard.contains("deep.loamfn:2: Functions have called each other 256 deep"), "{heard}");

    rig.order("tick unfreeze");
    rig.host.submit("execute as @e as @e as @e as @e as @e if entity @e run random 1 2");
    assert_eq!(rig.say(ann, "/setnode 0 9 3 lamp"), "set 0,9,3 to test:lamp");
    assert_eq!(rig.host.pending_commands(), 1);
    assert!(
        rig.command("seed").starts_with("error: This has run for 2000000 steps, and was stopped.")
    );
}

#[test]
fn nobody_gains_a_privilege() {
    let mut rig = with(&[("gift", "give @s lamp"), ("mute", "")]);
    let (ann, boss) = (rig.join("ann"), rig.join("boss"));
    rig.order("op boss");
    for line in ["/function gift", "/execute run give lamp", "/schedule 1 function gift"] {
        assert!(rig.say(ann, line).contains("needs the privilege"), "{line}");
    }
    rig.order("grant ann world");
    assert_eq!(rig.say(ann, "/function gift"), "ran gift, with the result 1");
    for command in ["op ann", "tick rate 5", "schedule 1 op ann"] {
        let reply = rig.say(ann, &format!("/execute as boss run {command}"));
        assert!(reply.contains("needs the privilege"), "{command}: {reply}");
    }
    for command in [
        "op ann",
        "stop",
        "tick rate 5",
        "schedule 1 op ann",
        "room close main",
        "execute as boss run op ann",
    ] {
        write(&rig, &[("mute", command)]);
        let reply = rig.say(boss, "/reload");
        assert!(
            reply.contains("mute.loamfn:1:") && reply.contains("cannot be used in a function"),
            "{command}: {reply}"
        );
    }
    assert!(!rig.command("privileges ann").contains("server"));
}

#[test]
fn a_save_point_writes_only_the_scores_that_have_changed() {
    let lines = Vec::from_iter((0..1000).map(|it| format!("score set #holder{it} n {it}")));
    let mut rig = with(&[("many", &lines.join("\n"))]);
    ["function many", "scoreboard add gone", "score set #holder1 gone 1", "save"]
        .into_iter()
        .for_each(|line| rig.order(line));
    let logged_bytes = |rig: &Rig| -> u64 {
        let files = rig.dir.path().join("db").read_dir().unwrap().map(|it| it.unwrap().path());
        let logs = files.filter(|it| it.extension().is_some_and(|it| it == "log"));
        logs.map(|it| it.metadata().unwrap().len()).sum()
    };
    let before = logged_bytes(&rig);
    ["score add #holder7 n 1", "score reset #holder8 n", "scoreboard remove gone", "save"]
        .into_iter()
        .for_each(|line| rig.order(line));
    assert!((1..before / 8).contains(&(logged_bytes(&rig) - before)), "{before}");

    let mut rig = rig.crash();
    rig.order("scoreboard add gone");
    let mut score = |words: &str| rig.command(&format!("score get {words}"));
    assert!(score("#holder7 n").contains("has 8 ") && score("#holder999 n").contains("has 999 "));
    assert!(["#holder8 n", "#holder1 gone"].into_iter().all(|it| score(it).contains("no score")));
}
