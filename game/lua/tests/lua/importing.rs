//! Worlds that the installed Minetest makes, going on under their game.

use std::{
    fs,
    net::UdpSocket,
    ops::ControlFlow,
    path::{Path, PathBuf},
    process::{Command, Stdio},
    sync::Arc,
};

use loam_host::{Host, Settings, WorldSpec};
use loam_lua::{ImportedGame, WithLuaGames};
use loam_luanti::{Import, MissingGame, Report};
use loam_net::PretendNetwork;
use loam_store::WorldConfig;
use loam_survival::Survival;
use tempfile::TempDir;

use crate::rig::{PROBE, Rig, write};

/// The ground's top is the first layer of a chunk that Minetest does not get to.
const SETTINGS: &str = "bind_address = 127.0.0.1\nipv6_server = false\nserver_announce = false\n\
    mg_name = flat\nmgflat_ground_level = 48\nmg_flags = nocaves, nodungeons, nodecorations, noores\n\
    fixed_map_seed = 42\ntime_speed = 0\nfarm_size = 7\ncreative_mode = true\n";
const PLAYER: &str = "name = Ada\nposition = (-15,85,20)\nyaw = 90\npitch = 30\nhp = 13\nbreath = 10\n\
    extended_attributes = {\"mood\":\"glad\"}\nversion = 1\nPlayerArgsEnd\n\
    List main 3\nWidth 0\nEmpty\nItem default:cobble 99\nEmpty\nEndInventoryList\n\
    List bag 2\nWidth 2\nItem default:mese\nEmpty\nEndInventoryList\nEndInventory\n";

/// Returns the world's folder. `home` is Minetest's.
fn make_world(home: &Path, backend: &str) -> PathBuf {
    let (luanti, world) = (home.join(".minetest"), home.join(".minetest/worlds/farm"));
    let port = UdpSocket::bind("127.0.0.1:0").and_then(|it| it.local_addr()).expect("a free port");
    write(&luanti.join("minetest.conf"), &format!("{SETTINGS}port = {}\n", port.port()));
    write(&luanti.join("mods/farm/init.lua"), include_str!("importing.lua"));
    write(&luanti.join("mods/farm/mod.conf"), "name = farm\ndepends = default");
    let choices = format!(
        "gameid = minetest\nbackend = sqlite3\nplayer_backend = files\nauth_backend = {backend}\n\
        mod_storage_backend = {backend}\nload_mod_farm = true\ncreative_mode = false\nenable_damage = false\n"
    );
    write(&world.join("world.mt"), &choices);
    write(&world.join("players/Ada"), PLAYER);
    let run = |flags: &[&str]| {
        let mut minetest = Command::new("/usr/games/minetest");
        minetest.args(["--server", "--logfile", "", "--world"]).arg(&world).args(flags);
        let output = minetest.env_clear().env("HOME", home).stdin(Stdio::null()).output();
        let output = output.expect("Debian's minetest is installed");
        assert!(output.status.success(), "{}", String::from_utf8_lossy(&output.stderr));
    };
    run(&[]);
    if backend != "files" {
        run(&["--migrate-players", backend]);
    }
    write(&world.join("worldmods/probe/init.lua"), PROBE);
    world
}

fn import(src: &Path, dest: &Path, name: Option<&str>) -> anyhow::Result<Report> {
    let import = Import {
        src,
        dest,
        data: None,
        game: Some(&ImportedGame { name }),
        node_stand_in: |_, _| None,
        item_stand_in: |_, _| None,
        progress: &|_, _| ControlFlow::Continue(()),
    };
    import.run()
}

fn contents(dir: &Path) -> Vec<(PathBuf, Option<Vec<u8>>)> {
    let entries = walkdir::WalkDir::new(dir).sort_by_file_name().into_iter().flatten();
    entries.map(|it| (it.path().to_owned(), fs::read(it.path()).ok())).collect()
}

/// An empty map, with this `world.mt`.
fn empty_world(dir: &Path, choices: &str) -> PathBuf {
    let world = dir.join("old");
    write(&world.join("world.mt"), choices);
    let map = rusqlite::Connection::open(world.join("map.sqlite")).expect("the map is made");
    map.execute("CREATE TABLE blocks (pos, data)", []).expect("the map is made");
    world
}

#[track_caller]
fn expect(rig: &mut Rig, cases: &[(&str, &str)]) {
    for (expression, value) in cases {
        assert_eq!(rig.eval(expression), *value, "{expression}");
    }
}

fn farm_is_as_it_was(backend: &str) {
    let (home, dir) = (TempDir::new().expect("a folder"), TempDir::new().expect("a folder"));
    let (src, dest) = (make_world(home.path(), backend), dir.path().join("world"));
    let before = contents(home.path());
    let report = import(&src, &dest, None).expect("it is imported");
    assert!(contents(home.path()) == before);
    assert!(
        report.to_string().contains("under Minetest Game") && report.nodes.is_empty(),
        "{report}"
    );
    // Nothing may depend on the old folder, and the name is Ada's own.
    drop(home);
    let mut config = WorldConfig::read(&dest).ok().flatten().expect("it has a world.toml");
    assert_eq!(std::mem::take(&mut config.reserved_players).len(), 1);
    config.write(&dest).expect("it is written");

    let mut rig = Rig::open(dir);
    rig.wait_for("seen.goat and seen['farm:new']");
    rig.lua("chest = core.get_meta(V(2, 9, 2)) goat = seen.goat.object");
    expect(
        &mut rig,
        &[
            ("seen['farm:old']", "nil"),
            ("core.get_node(V(2, 9, 2)).param2 .. chest:get('owner')", "3Ada"),
            (r"chest:get('\255key') == '\0\200'", "true"),
            ("chest:get_inventory():get_stack('main', 1):to_string()", "default:pick_steel 1 777"),
            ("chest:get_inventory():get_stack('main', 32):get_meta():get('#title')", "Café"),
            ("chest:get_inventory():get_width('main')", "8"),
            ("core.is_protected(V(2, 9, 2), 'Bo')", "false"),
            (r"seen.goat.data == 'Heidi\0\255' and goat:get_hp()", "27"),
            ("core.pos_to_string(goat:get_pos(), 2)", "(1.50,10.00,3.25)"),
            ("core.pos_to_string(goat:get_rotation(), 2)", "(0.25,2.00,0.50)"),
            (
                "core.get_objects_inside_radius(V(3, 9, 0), 1)[1]:get_luaentity().itemstring",
                "default:apple 5",
            ),
            ("seen.storage:get('built')", "sí"),
            ("io.open(core.get_worldpath() .. '/farm.txt'):read('*a')", "kept"),
            (
                "core.settings:get('farm_size') .. core.settings:get('creative_mode') .. core.settings:get('enable_damage')",
                "7falsefalse",
            ),
            ("core.get_timeofday() .. ' ' .. core.get_day_count()", "0.25 1"),
            ("core.get_player_privs('Ada').fly and not core.get_player_privs('Ada').shout", "true"),
        ],
    );
    rig.wait_for("core.compare_block_status(V(-20, 20, 40), 'active') and seen.timer_ended");

    rig.join("Ada");
    expect(
        &mut rig,
        &[
            ("core.pos_to_string(Ada:get_pos(), 1) .. Ada:get_hp()", "(-1.5,8.5,2.0)13"),
            (
                "('%.0f %.0f'):format(math.deg(Ada:get_look_horizontal()), math.deg(Ada:get_look_vertical()))",
                "90 30",
            ),
            ("Ada:get_inventory():get_stack('main', 2):to_string()", "default:cobble 99"),
            (
                "Ada:get_inventory():get_stack('bag', 1):get_name() .. Ada:get_inventory():get_width('bag')",
                "default:mese2",
            ),
            ("Ada:get_meta():get('mood') .. seen.newcomers", "glad0"),
            ("core.check_player_privs(Ada, 'fly')", "true"),
        ],
    );

    // The first column is over old land, and the second over new.
    for top in ["V(47, 48, 0)", "V(48, 48, 0)"] {
        rig.lua(&format!("top = {top} core.emerge_area(top, top)"));
        rig.wait_for("core.get_node_or_nil(top)");
        let biome = "core.registered_biomes[core.get_biome_name(core.get_biome_data(top).biome)]";
        assert_eq!(rig.eval("core.get_node(top).name"), rig.eval(&format!("{biome}.node_top")));
    }
}

#[test]
fn a_world_kept_in_sqlite_goes_on_as_it_was() {
    farm_is_as_it_was("sqlite3");
}

#[test]
fn a_world_kept_in_files_goes_on_as_it_was() {
    farm_is_as_it_was("files");
}

#[test]
fn what_is_missing_is_named_and_leaves_nothing_behind() {
    for (choices, cause) in [
        ("", "names no game"),
        ("gameid = no_such_game", "no game \"no_such_game\" in Loam's or"),
        (
            "gameid = minetest\nload_mod_yak = true\nload_mod_elk = mods/elk\nload_mod_gnu = false",
            "elk, yak; install them, or turn them off in Luanti's menu",
        ),
    ] {
        let dir = TempDir::new().unwrap();
        let src = empty_world(dir.path(), choices);
        let error = import(&src, &dir.path().join("new"), None).unwrap_err();
        let text = error.to_string();
        assert!(
            error.is::<MissingGame>() && text.contains(cause) && !text.contains(".importing"),
            "{text}"
        );
        assert_eq!(fs::read_dir(dir.path()).unwrap().count(), 1);
    }
}

#[test]
fn storage_that_cannot_be_read_stops_the_import() {
    for (backend, file, cause) in [
        ("files", "mod_storage/farm", "farm cannot be read"),
        ("sqlite3", "mod_storage.sqlite", "mod_storage.sqlite cannot be read"),
        ("postgresql", "unused", "--migrate-mod-storage"),
    ] {
        let dir = TempDir::new().unwrap();
        let src =
            empty_world(dir.path(), &format!("gameid = other\nmod_storage_backend = {backend}"));
        write(&src.join(file), "{\"cut\": \"sho");
        let error = import(&src, &dir.path().join("new"), Some("minetest_game")).unwrap_err();
        assert!(format!("{error:#}").contains(cause), "{error:#}");
    }
}

#[test]
fn a_game_inside_the_world_moves_with_it() {
    let dir = TempDir::new().unwrap();
    let src = empty_world(dir.path(), "gameid = minetest");
    write(&src.join("map_meta.txt"), "mg_name = v6\nseed = 3\n[end_of_params]\n");
    write(&src.join("game/game.conf"), "title = Riddle");
    write(&src.join("game/mods/probe/init.lua"), PROBE);
    let report = import(&src, &dir.path().join("new"), None).unwrap().to_string();
    assert!(report.contains("under Riddle") && report.contains("cliffs"), "{report}");
    fs::remove_dir_all(src).unwrap();
    fs::rename(dir.path().join("new"), dir.path().join("moved")).unwrap();
    let (games, world) =
        (Arc::new(WithLuaGames(Survival)), WorldSpec::new(dir.path().join("moved")));
    let host = Host::open(games, &world, Settings::default(), Box::new(PretendNetwork::new(1)));
    host.unwrap().close().unwrap();
}

#[cfg(unix)]
#[test]
fn a_linked_mod_comes_along_and_other_links_are_reported() {
    let dir = TempDir::new().unwrap();
    let (src, dest) = (empty_world(dir.path(), "gameid = minetest"), dir.path().join("new"));
    write(&dir.path().join("probe/init.lua"), PROBE);
    write(&dir.path().join("private/diary"), "mine");
    fs::create_dir(src.join("worldmods")).unwrap();
    let links = [("probe", "worldmods/probe"), ("private", "worldmods/more"), ("private", "notes")];
    for (target, link) in links {
        std::os::unix::fs::symlink(dir.path().join(target), src.join(link)).unwrap();
    }
    let report = import(&src, &dest, None).unwrap();
    assert_eq!(links.map(|(_, it)| dest.join("luanti").join(it).exists()), [true, false, false]);
    assert_eq!(report.notes.iter().filter(|it| it.contains("was not copied")).count(), 2);
}
