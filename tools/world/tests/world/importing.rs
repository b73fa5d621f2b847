//! The command `import`. Worlds that Minetest wrote are checked against what it read back from them. They are
//! not part of the project: `LOAM_LUANTI_DATA` names their folder, as `docs/contributing.md` describes.

use std::{
    env, fs,
    path::{Path, PathBuf},
    process::Command,
};

use serde_json::Value;
use tempfile::TempDir;

use crate::{command, fail, succeed};

fn reference(name: &str) -> PathBuf {
    let folder = env::var_os("LOAM_LUANTI_DATA").expect("LOAM_LUANTI_DATA must name a folder");
    let path = Path::new(&folder).join(name);
    assert!(path.exists(), "LOAM_LUANTI_DATA lacks {}", path.display());
    path
}

fn import(src: &Path, dest: &Path) -> String {
    succeed(command("import", src, &[]).arg(dest), "")
}

/// Numbers may differ as Minetest's `f32` rounds them, and Loam may have more keys and more empty slots.
fn holds(found: &Value, expected: &Value) -> bool {
    match (found, expected) {
        (Value::Number(a), Value::Number(b)) => {
            a.as_f64().zip(b.as_f64()).is_some_and(|(a, b)| (a - b).abs() < 1e-3 + b.abs() * 2e-7)
        }
        (Value::Object(_), Value::Object(all)) => {
            all.iter().all(|(key, it)| holds(&found[key], it))
        }
        (Value::Array(a), Value::Array(b)) => {
            a.get(b.len()..).is_some_and(|rest| rest.iter().all(|it| it == ""))
                && a.iter().zip(b).all(|(a, b)| holds(a, b))
        }
        _ => found == expected,
    }
}

#[test]
#[ignore = "needs the worlds in LOAM_LUANTI_DATA"]
fn luanti_data_village_is_as_minetest_reads_it() {
    let archive = reference("village.tar.gz");
    let dir = TempDir::new().unwrap();
    assert!(
        Command::new("tar").arg("-xzf").arg(archive).current_dir(&dir).status().unwrap().success()
    );
    let (src, dest) = (dir.path().join("village"), dir.path().join("new"));
    let mut expected: Value =
        serde_json::from_slice(&fs::read(src.join("expected.json")).unwrap()).unwrap();
    assert!(!import(&src, &dest).contains("no stand-in"));

    let spawn =
        loam_store::Store::open_to_read(&dest).unwrap().read_state().unwrap().spawn.unwrap();
    assert!(spawn.position.length() < 10.0 && spawn.position.y == 3.5, "{spawn:?}");

    let inspect = |region: &Value| {
        let [from, to] = ["min", "max"].map(|key| region[key].to_string().replace(['[', ']'], ""));
        let text = succeed(&mut command("inspect", &dest, &["--from", &from, "--to", &to]), "");
        let found: Value = serde_json::from_str(&text).unwrap();
        assert_eq!(found["counts"], region["counts"]);
        found
    };
    let regions = Vec::from_iter(expected["regions"].as_array().unwrap().iter().map(inspect));
    let of_the_account = ["password", "password_entry", "privileges"];
    expected["players"][0]
        .as_object_mut()
        .unwrap()
        .retain(|key, _| !of_the_account.contains(&&**key));
    for part in ["metadata", "timers", "entities", "players"] {
        let found = Vec::from_iter(regions.iter().flat_map(|it| it[part].as_array().unwrap()));
        for wanted in expected[part].as_array().unwrap() {
            assert!(found.iter().any(|it| holds(it, wanted)), "{part}: {wanted}");
        }
    }

    let samples = expected["samples"].as_array().unwrap();
    let places =
        samples.iter().map(|it| format!("{} {} {}\n", it["pos"][0], it["pos"][1], it["pos"][2]));
    let nodes = succeed(&mut command("nodes", &dest, &[]), &String::from_iter(places));
    assert_eq!(nodes.lines().count(), samples.len());
    for (line, wanted) in nodes.lines().zip(samples) {
        let found: Value = serde_json::from_str(line).unwrap();
        assert_eq!([&found["name"], &found["param2"]], [&wanted["name"], &wanted["param2"]]);
    }
}

#[test]
#[ignore = "needs the worlds in LOAM_LUANTI_DATA"]
fn luanti_data_public_maps_are_imported_with_all_their_blocks() {
    for (map, blocks) in [
        ("mtdb/map_legacy_column", 343),
        ("mtdb/map_multi_pos_column", 343),
        ("mapserver/map1", 16_111),
        ("mapserver/map_ng", 1428),
    ] {
        let file = reference(&format!("public/{map}.sqlite"));
        let (src, dest) = (TempDir::new().unwrap(), TempDir::new().unwrap());
        fs::copy(file, src.path().join("map.sqlite")).unwrap();
        let report = import(src.path(), &dest.path().join("new"));
        assert!(
            report.contains(&format!("Blocks: {blocks},")) && !report.contains("Damaged"),
            "{report}"
        );
    }
}

#[test]
fn a_missing_mod_is_named_and_stand_ins_are_offered() {
    let dir = TempDir::new().unwrap();
    let [src, plain, own] = ["old", "plain", "own"].map(|it| dir.path().join(it));
    fs::create_dir_all(src.join("game")).unwrap();
    fs::write(src.join("world.mt"), "load_mod_no_such_mod = true").unwrap();
    let map = rusqlite::Connection::open(src.join("map.sqlite")).unwrap();
    map.execute("CREATE TABLE blocks (pos, data)", []).unwrap();
    let under_game = || command("import", &src, &[own.to_str().unwrap(), "--game"]);
    fail(&mut under_game(), "", 1, "no_such_mod");
    fail(&mut under_game(), "", 1, "Without --game, the world is imported with stand-ins");
    assert!(import(&src, &plain).contains("no_such_mod"));
    fs::write(src.join("world.mt"), "load_mod_no_such_mod = false").unwrap();
    succeed(&mut under_game(), "");
    let game_of = |dir| loam_store::WorldConfig::read(dir).unwrap().unwrap().game;
    assert_eq!([game_of(&plain), game_of(&own)], [None, Some("luanti/game".to_owned())]);
}
