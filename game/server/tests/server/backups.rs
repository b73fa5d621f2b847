use std::{fs, io::Write, path::Path, process::Command};

use loam_client::{ClientState, Intent, Options};
use loam_protocol::{Credential, Password};
use loam_store::Backups;
use tempfile::TempDir;

use crate::{Player, Running, wait_until};

fn start(data: &Path) -> Running {
    let mut command = Command::new(env!("CARGO_BIN_EXE_loam-server"));
    command.arg("--data").arg(data).args(["--listen", "127.0.0.1:0"]);
    // Only the backup itself makes the rooms save.
    Running::start(command.args(["--set", "save.interval_ms=3600000"]))
}

#[test]
fn a_backup_made_during_play_restores_every_world_and_the_accounts() {
    let dir = TempDir::new().unwrap();
    let [data, dest, restored] = ["data", "备份 folder", "restored"].map(|it| dir.path().join(it));
    let mut running = start(&data);
    for line in ["travel closed?seed=2", "setnode 0 500 0 stone", "travel main"] {
        assert!(!running.ask(line).starts_with("error"), "{line}");
    }
    let credential = Credential::Password(Password("correct horse".to_owned()));
    let options = Options { credential, ..Options::headless("ann".parse().unwrap(), 48) };
    let mut ann = Player::join(&running, options.clone());
    running.ask("op ann");
    running.ask("setnode 0 500 0 glass");

    writeln!(running.child.stdin.as_ref().unwrap(), "backup {}", dest.display()).unwrap();
    let reply = std::thread::scope(|scope| {
        let reply = scope.spawn(|| running.next_reply());
        wait_until(|| {
            ann.step(&Intent { walk: [0.0, 1.0].into(), jump: true, ..Intent::default() });
            reply.is_finished()
        });
        reply.join().unwrap()
    });
    assert!(reply.starts_with(&format!("backup 1 is in {}", dest.display())), "{reply}");
    assert_eq!(ann.client.state(), ClientState::Ready);
    running.ask("setnode 0 500 0 sand");
    let blocked = running.ask(&format!("backup {}", data.join("server.key").display()));
    assert!(
        blocked.starts_with("error: The backup failed: ") && blocked.contains("server.key"),
        "{blocked}"
    );
    let key = fs::read(data.join("server.key")).unwrap();
    drop(running);
    fs::remove_dir_all(&data).unwrap();

    Backups::open_to_read(&dest).unwrap().restore(None, None, &restored).unwrap();
    assert_eq!(fs::read(restored.join("server.key")).unwrap(), key);
    let mut running = start(&restored);
    assert!(running.ask("getnode 0 500 0").starts_with("loam:glass"));
    running.ask("travel closed");
    assert!(running.ask("getnode 0 500 0").starts_with("loam:stone"));
    let ann = Player::join(&running, options);
    assert!(ann.client.lobby().unwrap().privileges.is_all());
}

#[test]
fn a_backup_that_no_server_could_start_from_or_that_would_leak_is_no_success() {
    let dir = TempDir::new().unwrap();
    let mut running = start(dir.path());
    running.ask("account password ann a long password");
    assert!(
        running
            .ask(&format!("backup {}", dir.path().join("worlds/main/b").display()))
            .contains("into the world's folder")
    );
    fs::write(dir.path().join("server.key"), "rot").unwrap();
    assert!(running.ask("backup").contains("is not whole"));
    fs::remove_file(dir.path().join("server.key")).unwrap();
    assert!(running.ask("backup").contains("is not whole"));
}

#[test]
fn a_world_that_ran_alone_can_be_shared_and_is_restored_with_what_its_data_folder_lacks() {
    let (world, copy) = (crate::Scratch::new(), crate::Scratch::new());
    let (mut running, data) =
        (Running::start(&mut crate::server(world.path())), crate::data_of(world.path()));
    running.ask("account password ann a long password");
    assert!(running.ask("backup").starts_with("backup"));
    drop(running);
    fs::rename(world.path(), copy.path()).unwrap();
    assert_eq!(Running::start(&mut crate::server(copy.path())).ask("account list"), "0 accounts");

    fs::remove_dir_all(data.join("accounts")).unwrap();
    let restored = Backups::open_to_read(&data.join("backups"))
        .unwrap()
        .restore(None, None, world.path())
        .unwrap();
    assert!(restored.left_alone.contains(&data.join("server.key")));
    assert_eq!(
        Running::start(&mut crate::server(world.path())).ask("account list"),
        "1 account: ann"
    );
}
