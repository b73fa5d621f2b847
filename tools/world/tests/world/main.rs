//! The real program, on real worlds.

mod content;
mod importing;
mod maintenance;

use std::{
    io::Write,
    path::Path,
    process::{Command, Output, Stdio},
};

use loam_store::Store;
use loam_voxel::{ChunkPos, Map, NodePos, Region};
use serde_json::{Value, json};
use tempfile::TempDir;

/// 2x3x2 chunks with a coast and caves.
const BOX: [&str; 4] = ["--from", "128,-112,128", "--to", "287,127,287"];

fn command(verb: &str, dir: &Path, args: &[&str]) -> Command {
    let mut command = Command::new(env!("CARGO_BIN_EXE_loam-world"));
    command.arg(verb).arg(dir).args(args).env_remove("LOAM_SIMD");
    command
}

fn output(command: &mut Command, input: &str) -> Output {
    let mut child = command
        .stdin(Stdio::piped())
        .stdout(Stdio::piped())
        .stderr(Stdio::piped())
        .spawn()
        .expect("it starts");
    // It may have ended without reading.
    _ = child.stdin.take().expect("it is piped").write_all(input.as_bytes());
    child.wait_with_output().expect("it ends")
}

#[track_caller]
fn succeed(command: &mut Command, input: &str) -> String {
    let output = output(command, input);
    assert!(output.status.success(), "{}", String::from_utf8_lossy(&output.stderr));
    String::from_utf8_lossy(&output.stdout).into_owned()
}

#[track_caller]
fn fail(command: &mut Command, input: &str, code: i32, cause: &str) {
    let output = output(command, input);
    let message = String::from_utf8_lossy(&output.stderr);
    assert!(
        output.status.code() == Some(code) && message.contains(cause),
        "{}: {message}",
        output.status
    );
}

fn pregen(dir: &Path, args: &[&str]) -> Command {
    command("pregen", dir, &[args, &["--seed", "42"]].concat())
}

/// Makes an empty world of generator version 1, which a `world.toml` has unless it says otherwise.
fn create_hills(dir: &Path) {
    std::fs::create_dir_all(dir).expect("it can be made");
    let config = "seed = 42\nmode = \"survival\"\nbackend = \"rocksdb\"";
    std::fs::write(dir.join("world.toml"), config).expect("it can be written");
}

fn whole_box() -> Region {
    Region::between(BOX[1].parse().expect("a position"), BOX[3].parse().expect("a position"))
}

#[test]
fn the_hash_depends_on_neither_threads_nor_order_nor_simd() {
    let root = TempDir::new().unwrap();
    let [one, eight, scalar, shuffled, other] =
        ["one", "eight", "scalar", "shuffled", "other"].map(|name| root.path().join(name));
    succeed(pregen(&one, &BOX).args(["--threads", "1"]), "");
    succeed(pregen(&eight, &BOX).args(["--threads", "8"]), "");
    succeed(pregen(&scalar, &BOX).env("LOAM_SIMD", "scalar"), "");
    let chunks: Vec<ChunkPos> = whole_box().chunks().collect();
    for index in 0..chunks.len() {
        let at = chunks[index * 5 % chunks.len()].origin().to_string();
        succeed(&mut pregen(&shuffled, &["--from", &at, "--to", &at]), "");
    }
    succeed(command("pregen", &other, &BOX).args(["--seed", "43"]), "");

    let hash = |dir| succeed(&mut command("hash", dir, &BOX), "");
    assert_eq!([&eight, &scalar, &shuffled].map(|dir| hash(dir)), [(); 3].map(|()| hash(&one)));
    assert_ne!(hash(&other), hash(&one));
}

#[test]
fn chunks_made_in_separate_runs_meet_in_a_full_relight() {
    let dir = TempDir::new().unwrap();
    for (from, to) in [
        ("128,-112,128", "287,47,207"),
        ("128,48,128", "287,127,287"),
        ("128,-112,208", "287,47,287"),
    ] {
        succeed(&mut pregen(dir.path(), &["--from", from, "--to", to]), "");
    }
    assert_fully_lit(dir.path(), whole_box());
}

fn assert_fully_lit(dir: &Path, region: Region) {
    let (store, mut map) = (Store::open_to_read(dir).expect("it opens"), Map::default());
    for pos in region.blocks() {
        map.insert(pos, store.read_block(pos).expect("it is sound").expect("it is there").block);
    }
    let names = store.read_state().expect("it is sound").names;
    let nodes =
        loam_voxel::NodeRegistry::for_world(&names, loam_survival::content::nodes(), |_| None)
            .expect("the names fit");
    let is_sunlit =
        |above: NodePos| map.light(above.offset(0, -1, 0)).is_some_and(|light| light.sky() == 15);
    for (pos, light) in loam_light::full_relight(&map, &nodes, is_sunlit) {
        assert!(map.block(pos).is_some_and(|it| it.light == light), "block {pos}");
    }
}

#[test]
fn reading_prints_what_is_stored_and_never_generates() {
    let dir = TempDir::new().unwrap();
    succeed(pregen(dir.path(), &["--from", "0,0,0", "--to", "0,0,0"]).arg("--terrain-only"), "");
    let lines = succeed(
        &mut command("nodes", dir.path(), &[]),
        "\u{feff}0 -32 0\r\n\r\n 0\t47  0\r\n-33,0,0",
    );
    let lines: Vec<Value> = lines.lines().map(|line| line.parse().unwrap()).collect();
    let node =
        |pos, name, sky| json!({ "pos": pos, "name": name, "param2": 0, "sky": sky, "lamp": 0 });
    assert_eq!(
        lines,
        [
            node([0, -32, 0], "loam:stone", 0),
            node([0, 47, 0], "air", 15),
            node([-33, 0, 0], "ignore", 0)
        ]
    );

    let report = succeed(
        &mut command("inspect", dir.path(), &["--from", "47,47,47", "--to", "-33,-32,-32"]),
        "",
    );
    let report: Value = report.parse().unwrap();
    let counts = report["counts"].as_object().unwrap();
    assert!(counts.keys().eq(["air", "ignore", "loam:stone"]));
    assert_eq!(
        (counts["ignore"].as_u64(), counts.values().filter_map(Value::as_u64).sum()),
        (Some(6400), 81 * 6400)
    );
    assert_eq!(report["players"], json!([]));
}

#[test]
fn faults_are_named_and_change_nothing() {
    let dir = TempDir::new().unwrap();
    let (world, point) = (dir.path().join("world"), ["--from", "0,0,0", "--to", "0,0,0"]);
    fail(&mut command("hash", &world, &point), "", 1, "is not a world");
    fail(&mut pregen(&world, &["--from", "0,0", "--to", "0,0,0"]), "", 2, "three whole numbers");
    fail(
        &mut pregen(&world, &["--from", "0,0,0", "--to", "30000000,0,30000000"]),
        "",
        1,
        "one run takes up to",
    );
    assert!(!world.exists());

    succeed(&mut pregen(&world, &point), "");
    fail(command("pregen", &world, &point).args(["--seed", "7"]), "", 1, "has the seed 42, not 7");
    fail(pregen(&world, &point).arg("--terrain-only"), "", 1, "another kind of terrain");
    fail(&mut command("nodes", &world, &[]), "0 0 0\n1 2 three\n", 1, "line 2");
    fail(
        &mut command("hash", &world, &["--from", "0,0,0", "--to", "30000000,0,30000000"]),
        "",
        1,
        "the limit is",
    );
}

/// That release made the fixture, and what is in `expected/`.
#[test]
fn the_worlds_of_loam_0_1_hold_what_that_release_found_in_them() {
    let fixture =
        Path::new(env!("CARGO_MANIFEST_DIR")).join("../../game/survival/tests/fixtures/loam-0.1");
    let expected =
        |name: &str| std::fs::read_to_string(fixture.join("expected").join(name)).unwrap();
    let dir = TempDir::new().unwrap();
    assert!(
        Command::new("cp")
            .arg("-R")
            .arg(fixture.join("home"))
            .arg(dir.path())
            .status()
            .unwrap()
            .success()
    );
    for line in expected("boxes.txt").lines() {
        let [name, folder, from, to, dimension, hash] = Vec::from_iter(line.split(' '))[..] else {
            panic!("{line}")
        };
        let world = dir.path().join(format!("home{folder}"));
        let run = |verb| {
            succeed(
                &mut command(verb, &world, &["--from", from, "--to", to, "--dimension", dimension]),
                "",
            )
        };
        assert_eq!(run("hash").trim(), hash, "{name}");
        let parse = |text: String| serde_json::from_str::<Value>(&text).unwrap();
        assert_eq!(parse(run("inspect")), parse(expected(&format!("{name}.json"))), "{name}");
        succeed(&mut command("check", &world, &[]), "");
    }
}

#[test]
fn land_that_mods_have_a_hand_in_is_neither_made_nor_dropped() {
    let dir = TempDir::new().unwrap();
    let mut config = loam_store::WorldConfig::new(loam_store::Seed(1), "survival");
    config.game = Some("minetest_game".to_owned());
    Store::create(dir.path(), &config).unwrap();
    fail(&mut command("pregen", dir.path(), &BOX), "", 1, "emergeblocks");
    fail(&mut command("prune", dir.path(), &["--apply"]), "", 1, "mods build");
}
