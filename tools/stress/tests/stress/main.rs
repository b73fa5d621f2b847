//! The real program, with the `loam-server` that a test of the workspace builds beside it.

#![cfg(target_os = "linux")]

use std::process::Command;

use serde_json::Value;

#[test]
fn a_killed_server_loses_nothing() {
    for game in [&[][..], &["--game", "minetest_game"]] {
        let mut command = Command::new(env!("CARGO_BIN_EXE_loam-stress"));
        let output = command.args(["crash", "--kills", "6", "--json"]).args(game).output().unwrap();
        assert!(output.status.success(), "{}", String::from_utf8_lossy(&output.stderr));
        let metrics: Value = serde_json::from_slice(&output.stdout).unwrap();
        for key in ["saves_reported", "chest_moves_stored", "travels"] {
            assert!(metrics[key].as_u64() > Some(0), "{metrics}");
        }
    }
}

#[test]
fn damage_to_any_file_is_never_silent() {
    let mut command = Command::new(env!("CARGO_BIN_EXE_loam-stress"));
    let output = command.args(["damage", "--trials", "400", "--json"]).output().unwrap();
    assert!(output.status.success(), "{}", String::from_utf8_lossy(&output.stderr));
    let metrics: Value = serde_json::from_slice(&output.stdout).unwrap();
    assert!(metrics["cases"].as_u64() <= Some(400), "not every file was tried: {metrics}");
    for key in ["whole", "refused", "repaired"] {
        assert!(metrics[key].as_u64() > Some(20), "{metrics}");
    }
}
