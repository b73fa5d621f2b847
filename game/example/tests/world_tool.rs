//! The example's own world tool, as a program.

use std::{
    path::Path,
    process::{Command, Output},
};

use loam_store::{Seed, Store, WorldConfig};

const BOX: [&str; 4] = ["--from", "0,-32,0", "--to", "15,47,15"];

fn run(command: &str, dir: &Path, args: &[&str]) -> Output {
    let mut tool = Command::new(env!("CARGO_BIN_EXE_loam-example-world"));
    tool.arg(command).arg(dir).args(args).output().expect("the tool starts")
}

#[track_caller]
fn succeed(output: Output) -> String {
    assert!(output.status.success(), "{}", String::from_utf8_lossy(&output.stderr));
    String::from_utf8_lossy(&output.stdout).into_owned()
}

#[track_caller]
fn fail(output: Output, cause: &str) {
    let message = String::from_utf8_lossy(&output.stderr);
    assert!(output.status.code() == Some(1) && message.contains(cause), "{message}");
}

#[test]
fn pregen_and_map_use_the_content_of_the_game() {
    let home = tempfile::tempdir().unwrap();
    let (dir, map) = (home.path().join("quarry"), home.path().join("map.png"));
    succeed(run("pregen", &dir, &[&BOX[..], &["--seed", "1"]].concat()));
    assert_eq!(WorldConfig::read(&dir).unwrap().unwrap().mode, "prospecting");
    let report = succeed(run("inspect", &dir, &BOX));
    assert!(report.contains("prospector:rock") && !report.contains("loam:"), "{report}");
    succeed(run("check", &dir, &[]));
    succeed(run("map", &dir, &[map.to_str().unwrap()]));
    // A node with no texture would be drawn with as much blue as red.
    let is_rock = |pixel: &image::Rgb<u8>| pixel[0] > pixel[1] && pixel[1] > pixel[2];
    assert!(image::open(map).unwrap().into_rgb8().pixels().any(is_rock));
}

#[test]
fn the_world_of_another_game_is_not_generated() {
    let dir = tempfile::tempdir().unwrap();
    Store::open(dir.path(), WorldConfig::new(Seed(1), "survival")).unwrap();
    fail(run("pregen", dir.path(), &BOX), "prospecting");
    assert!(!succeed(run("inspect", dir.path(), &BOX)).contains("prospector:"));
}

#[test]
fn a_game_without_import_rules_imports_nothing() {
    let home = tempfile::tempdir().unwrap();
    let dest = home.path().join("new");
    fail(run("import", home.path(), &[dest.to_str().unwrap()]), "cannot import");
    assert!(!dest.exists());
}
