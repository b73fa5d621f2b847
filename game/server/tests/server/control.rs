use std::{
    fs,
    io::{Read, Write},
    net::Shutdown,
    os::unix::{fs::PermissionsExt, net::UnixStream},
    path::Path,
    process::Command,
};

use rustix::process::Signal;

use crate::{Running, refused, server};

pub(crate) fn caller(data: &Path, commands: &[&str]) -> Command {
    let mut caller = Command::new(env!("CARGO_BIN_EXE_loam-server"));
    caller.arg("--data").arg(data).args(commands.iter().flat_map(|it| ["--command", it]));
    caller
}

#[track_caller]
pub(crate) fn answers(data: &Path, commands: &[&str]) -> String {
    let output = caller(data, commands).output().expect("it starts");
    assert!(output.status.success(), "{}", String::from_utf8_lossy(&output.stderr));
    String::from_utf8_lossy(&output.stdout).into_owned()
}

#[test]
fn commands_reach_a_running_server_and_leave_its_console_alone() {
    let dir = crate::Scratch::new();
    // Far longer than the address of a socket.
    let data = &dir.path().join("世界".repeat(if cfg!(target_os = "linux") { 30 } else { 1 }));
    refused(&mut caller(data, &["seed"]), 1, "no server is running");
    let mut running = Running::start(server(data).args(["--seed", "5"]));
    let mode =
        |name| fs::metadata(crate::data_of(data).join(name)).unwrap().permissions().mode() & 0o777;
    assert_eq!([mode("control"), mode("control/socket")], [0o700, 0o600]);

    assert_eq!(answers(data, &["seed", "/players"]), "the seed is 5\n0 players\n");
    let failing = ["setnode 0 500 0 glass", "nonsense", "setnode 0 500 0 stone"];
    refused(&mut caller(data, &failing), 1, "nonsense");
    assert!(running.ask("getnode 0 500 0").starts_with("loam:glass"));

    let elsewhere = answers(data, &["room create other", "room join other", "seed"]);
    assert!(elsewhere.contains("the seed is") && !elsewhere.ends_with("is 5\n"), "{elsewhere}");
    assert_eq!(running.ask("seed"), "the seed is 5");
    running.ask("room join other");
    assert_eq!(answers(data, &["seed"]), "the seed is 5\n");
    assert_ne!(running.ask("seed"), "the seed is 5");

    refused(
        server(&dir.path().join("second")).arg("--data").arg(data),
        1,
        "in use by another server",
    );
    refused(&mut caller(data, &["a\nb"]), 2, "give one at a time");
    assert_eq!(answers(data, &["stop"]), "stopping\n");
    assert!(!crate::data_of(data).join("control/socket").exists());
    assert!(!loam_store::Store::is_in_use(data));
    assert!(running.child.wait().unwrap().success());
}

#[test]
fn stop_fails_if_the_last_save_does() {
    let dir = crate::Scratch::new();
    let mut running = Running::start(&mut server(dir.path()));
    fs::remove_dir_all(dir.path().join("db")).unwrap();
    running.ask("setnode 0 500 0 glass");
    refused(&mut caller(&crate::data_of(dir.path()), &["stop"]), 1, "deleted");
    assert!(!running.child.wait().unwrap().success());
}

#[test]
fn a_rooms_world_outside_the_data_folder_is_known_to_backups_while_it_is_closed() {
    let dir = crate::Scratch::new();
    let (town, outside) = (dir.path().join("town"), dir.path().join("outside"));
    let _running = Running::start(&mut server(&town));
    answers(&town, &[&format!("room create far {}?seed=3", outside.display()), "stop"]);
    let data = loam_store::DataFolder::named(&town);
    assert_eq!(loam_host::worlds_of_rooms(&data), [outside.as_path()]);

    // While another program has that world, the rest is still backed up.
    let config = loam_store::WorldConfig::read(&outside).unwrap().unwrap();
    let _taken = loam_store::Store::open(&outside, config).unwrap();
    let _running = Running::start(&mut server(&town));
    refused(&mut caller(&town, &["backup"]), 1, "elsewhere/outside");
    let backups = loam_store::Backups::open_to_read(&data.path().join("backups")).unwrap().list();
    assert!(backups.last().unwrap().parts.contains(&"accounts".to_owned()));
}

#[test]
fn a_dead_servers_socket_is_replaced_and_a_cut_command_is_not_run() {
    let dir = crate::Scratch::new();
    Running::start(&mut server(dir.path())).signal(Signal::KILL);
    refused(&mut caller(dir.path(), &["players"]), 1, "no server is running");
    let _running = Running::start(&mut server(dir.path()));

    let (mut stream, mut answer) = (
        UnixStream::connect(crate::data_of(dir.path()).join("control/socket")).unwrap(),
        String::new(),
    );
    stream.write_all(b"stop").unwrap();
    stream.shutdown(Shutdown::Write).unwrap();
    stream.read_to_string(&mut answer).unwrap();
    assert!(answer.starts_with("-the commands were cut short"));
    assert_eq!(answers(dir.path(), &["players"]), "0 players\n");
}

#[test]
fn under_nohup_it_outlives_its_terminal_and_stop_overtakes_a_long_edit() {
    let dir = crate::Scratch::new();
    let (program, mut nohup) = (server(dir.path()), Command::new("nohup"));
    let mut running = Running::start(nohup.arg(program.get_program()).args(program.get_args()));
    rustix::process::kill_process(rustix::process::Pid::from_child(&running.child), Signal::HUP)
        .unwrap();
    assert_eq!(answers(dir.path(), &["players"]), "0 players\n");
    writeln!(running.child.stdin.as_ref().unwrap(), "players\nfill 0 900 0 999999 900 0 glass")
        .unwrap();
    running.next_reply();
    assert_eq!(answers(dir.path(), &["stop"]), "stopping\n");
    assert!(running.next_reply().starts_with("error") && running.child.wait().unwrap().success());
}

#[test]
fn a_lost_key_is_refused_until_the_operator_accepts_that() {
    let dir = crate::Scratch::new();
    Running::start(&mut server(dir.path())).ask("account password ann a long password");
    fs::remove_file(crate::data_of(dir.path()).join("server.key")).unwrap();
    refused(&mut server(dir.path()), 1, "--accept-loss");
    assert_eq!(
        Running::start(server(dir.path()).arg("--accept-loss")).ask("account list"),
        "1 account: ann"
    );
}
