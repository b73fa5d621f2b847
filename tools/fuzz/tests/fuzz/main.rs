//! A few seeded cases of every target.

use std::process::Command;

fn fuzz(targets: &[&str], cases: u32) {
    let mut command = Command::new(env!("CARGO_BIN_EXE_loam-fuzz"));
    let output =
        command.args(targets).args(["--cases", &cases.to_string()]).output().expect("it starts");
    assert!(output.status.success(), "{}", String::from_utf8_lossy(&output.stderr));
    let report = String::from_utf8_lossy(&output.stdout);
    let taken = |line: &str| line.split(' ').nth(3)?.parse::<u32>().ok();
    // Input that is all refused at once would pass, and show nothing.
    let deep = report.lines().filter_map(taken).filter(|&taken| taken > cases / 20);
    assert_eq!(deep.count(), targets.len(), "{report}");
}

#[test]
fn decoders_survive_garbled_bytes() {
    fuzz(&["messages", "blocks"], 5000);
    fuzz(&["far-tiles"], 100);
}

#[test]
fn the_parsers_of_luantis_looks_survive_garbled_input() {
    fuzz(&["models", "textures", "formspecs"], 1500);
    fuzz(&["packages"], 300);
}

#[test]
fn a_server_survives_garbled_commands() {
    fuzz(&["commands"], 300);
}

#[test]
fn a_server_a_client_and_a_replay_survive_a_hostile_other_side() {
    fuzz(&["server", "client", "replays"], 30);
}
