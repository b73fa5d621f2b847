//! What the server says of mods.

use std::fs;

use crate::{Running, Scratch, data_of, server};

/// Starts a server with these files in its `worldmods`, and returns it with a way to read its log.
fn start(dir: &Scratch, files: &[(&str, &str)]) -> (Running, impl Fn() -> String + use<>) {
    for (path, text) in files {
        let path = data_of(dir.path()).join("worldmods").join(path);
        fs::create_dir_all(path.parent().expect("it is in a folder")).expect("that can be made");
        fs::write(path, text).expect("it can be written");
    }
    let log = dir.path().with_extension("log");
    let file = fs::File::create(&log).expect("it can be made");
    let running = Running::logging(&mut server(dir.path()), file);
    (running, move || fs::read_to_string(&log).expect("it can be read"))
}

fn stop(mut running: Running) {
    assert_eq!(running.ask("stop"), "stopping");
    assert!(running.child.wait().expect("it ends").success());
}

#[test]
fn misplaced_mods_are_named_whether_or_not_any_mod_loads() {
    let misplaced = [
        ("bare/mod.conf", "bare is not loaded as a mod: it has a mod.conf, but no init.lua"),
        (
            "text/init.lua.txt",
            "text is not loaded as a mod: it has no init.lua; rename init.lua.txt",
        ),
        ("outer/shop/init.lua", "one folder too deep; move up shop"),
        ("pack/part/mod.conf", "part is not loaded as a mod"),
        ("shop.zip", "shop.zip is not loaded as a mod: it is an archive"),
        ("loose.lua", "loose.lua is not loaded as a mod: a mod is a folder"),
    ];
    let harmless = ["pack/modpack.conf", "pack/doc/index.md", "README.txt", ".git/HEAD"];
    for sound in [None, Some("sound/init.lua")] {
        let paths = misplaced.iter().map(|it| it.0).chain(harmless).chain(sound);
        let dir = Scratch::new();
        let (running, log) = start(&dir, &Vec::from_iter(paths.map(|path| (path, ""))));
        stop(running);
        let log = log();
        assert!(misplaced.iter().all(|(_, warning)| log.contains(warning)), "{log}");
        assert_eq!(log.matches("is not loaded as a mod").count(), misplaced.len(), "{log}");
    }
}

#[test]
fn the_time_of_mods_has_its_own_phase() {
    let code = "core.register_globalstep(function()
        local began = core.get_us_time()
        while core.get_us_time() < began + 20000 do end
    end)";
    let dir = Scratch::new();
    let (mut running, _) = start(&dir, &[("slow/init.lua", code)]);
    crate::wait_until(|| {
        let phases = running.ask("tick phases");
        let ms = |name: &str| {
            let mut found = phases.split(", ").filter_map(|it| it.strip_prefix(name));
            found.next().and_then(|it| it.trim_end_matches(" ms").parse::<f64>().ok())
        };
        ms("mods ") > Some(15.0) && ms("raids ") < Some(5.0)
    });
}

#[test]
fn a_mods_recipe_with_an_unknown_item_is_named() {
    let code = r#"core.register_craft({output = "loam:stone", recipe = {{"loam:dirt", "loam:drit"}}})
        core.register_craft({output = "cook:pie 2", recipe = {{"loam:dirt"}}})
        core.register_craft({output = "loam:stone", recipe = {{"loam:dirt", "group:wood"}}})
        core.register_craft({type = "fuel", recipe = "loam:dirt"})
        core.register_craft({type = "toolrepair"})"#;
    let dir = Scratch::new();
    let (running, log) = start(&dir, &[("cook/init.lua", code)]);
    stop(running);
    let log = log();
    for warning in [
        "a recipe for loam:stone is left out: there is no item loam:drit",
        "a recipe for cook:pie 2 is left out: there is no item cook:pie",
    ] {
        assert!(log.contains(warning), "{log}");
    }
    assert_eq!(log.matches("is left out").count(), 2, "{log}");
}

/// Has a node, and counts its loads.
const TALLY: &str = r#"core.register_node("tally:post", {})
    local storage = core.get_mod_storage()
    storage:set_int("loads", storage:get_int("loads") + 1)
    core.register_chatcommand("loads", {func = function() return true, "loads " .. storage:get_int("loads") end})"#;

#[test]
fn mods_that_have_gone_are_named_once_and_lose_nothing() {
    let (dir, files) = (Scratch::new(), [("tally/init.lua", TALLY), ("quiet/init.lua", "")]);
    let (mut running, _) = start(&dir, &files);
    running.ask("setnode 0 500 0 tally:post");
    stop(running);
    fs::remove_dir_all(data_of(dir.path()).join("worldmods")).unwrap();
    for is_named in [true, false] {
        let (mut running, log) = start(&dir, &[]);
        running.ask("setnode 1 500 0 glass");
        stop(running);
        assert_eq!(log().contains("is kept: quiet, tally"), is_named, "{}", log());
    }
    let (mut running, _) = start(&dir, &files);
    assert!(running.ask("getnode 0 500 0").starts_with("tally:post"));
    assert_eq!(running.ask("loads"), "loads 2");
}
