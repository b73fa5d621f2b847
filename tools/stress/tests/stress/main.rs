//! The real program, with the `loam-server` that a test of the workspace builds beside it.

#![cfg(target_os = "linux")]

use std::process::Command;

use serde_json::Value;

/// Returns the workload's figures. It must succeed.
fn run(arguments: &[&str]) -> Value {
    let mut command = Command::new(env!("CARGO_BIN_EXE_loam-stress"));
    let output = command.args(arguments).arg("--json").output().expect("the program starts");
    assert!(output.status.success(), "{}", String::from_utf8_lossy(&output.stderr));
    serde_json::from_slice(&output.stdout).expect("it prints JSON")
}

#[test]
fn a_killed_server_loses_nothing() {
    for game in [&[][..], &["--game", "minetest_game"]] {
        let metrics = run(&[&["crash", "--kills", "6"], game].concat());
        for key in ["saves_reported", "chest_moves_stored", "travels"] {
            assert!(metrics[key].as_u64() > Some(0), "{metrics}");
        }
    }
}

#[test]
fn damage_to_any_file_is_never_silent() {
    let metrics = run(&["damage", "--trials", "400"]);
    assert!(metrics["cases"].as_u64() <= Some(400), "not every file was tried: {metrics}");
    for key in ["whole", "refused", "repaired"] {
        assert!(metrics[key].as_u64() > Some(20), "{metrics}");
    }
}

/// Against the real etcd and store. `tools/run test cluster` runs the slow ones too.
#[cfg(test)]
mod cluster {
    use super::*;

    macro_rules! failures {
        ($($test:ident: $name:literal,)*) => {$(
            #[test]
            #[ignore = "needs etcd, SeaweedFS and namespaces"]
            fn $test() {
                run(&["cluster", "--failure", $name, "--world-mb", "2"]);
            }
        )*};
    }

    failures! {
        a_paused_owner_cannot_commit_after_a_takeover: "owner-paused",
        packs_and_mods_files_come_along: "world-files",
        a_world_with_a_damaged_or_missing_object_does_not_open: "object-damaged",
        one_of_each_race_succeeds: "races",
        chat_rights_and_bans_hold_everywhere: "ban",
        a_drain_sends_nobody_away_and_a_backup_has_everything: "upgrade",
        slow_a_killed_owners_worlds_and_players_come_back: "owner-killed",
        slow_a_partitioned_owner_freezes_before_another_starts: "owner-partitioned",
        slow_with_no_quorum_worlds_freeze_and_lose_nothing: "quorum-lost",
        slow_with_no_store_play_goes_on_and_then_freezes: "store-down",
    }

    #[test]
    #[ignore = "needs etcd, SeaweedFS and namespaces"]
    fn slow_random_faults_lose_nothing() {
        let metrics = run(&["cluster", "--faults", "6"]);
        assert!(metrics["saves_reported"].as_u64() >= Some(12), "{metrics}");
    }
}
