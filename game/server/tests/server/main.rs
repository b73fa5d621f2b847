//! The real program, with its console, its signals and QUIC on loopback.

// They stop the server with signals.
#![cfg(unix)]

mod api;
mod backups;
mod control;
mod mods;
mod monitoring;
mod network;
mod released;
mod settings;

use std::{
    fs,
    io::{BufRead, BufReader, Lines, Write},
    path::Path,
    process::{Child, ChildStdout, Command, Stdio},
    time::{Duration, Instant},
};

use loam_client::{Button, Client, ClientState, Intent, Options};
use loam_net::{Address, Dialer, KnownServers, Trust};
use loam_protocol::{TO_CLIENT_BYTES_MAX, Text};
use rustix::process::{Pid, Signal, kill_process};
use tempfile::TempDir;

struct Running {
    child: Child,
    replies: Lines<BufReader<ChildStdout>>,
    address: Address,
}

/// An empty folder. What a server puts beside it is deleted with it.
struct Scratch {
    path: std::path::PathBuf,
    _parent: TempDir,
}

impl Scratch {
    fn new() -> Self {
        let parent = TempDir::new().expect("there is a folder for temporary files");
        let path = parent.path().join("here");
        fs::create_dir(&path).expect("it can be made");
        Self { path, _parent: parent }
    }

    fn path(&self) -> &Path {
        &self.path
    }
}

fn data_of(world: &Path) -> std::path::PathBuf {
    world.with_added_extension("data")
}

fn server(world: &Path) -> Command {
    let mut command = Command::new(env!("CARGO_BIN_EXE_loam-server"));
    command.arg("--world").arg(world).args(["--listen", "127.0.0.1:0"]).stdin(Stdio::null());
    command.args(["--set", "accounts.guests=loopback"]);
    command
}

impl Running {
    fn start(command: &mut Command) -> Self {
        Self::logging(command, Stdio::null())
    }

    fn logging(command: &mut Command, log: impl Into<Stdio>) -> Self {
        let mut child = command
            .stdin(Stdio::piped())
            .stdout(Stdio::piped())
            .stderr(log)
            .spawn()
            .expect("it starts");
        let mut replies = BufReader::new(child.stdout.take().expect("it is piped")).lines();
        let first = replies.next().and_then(Result::ok).expect("it gets ready");
        let address =
            Address::parse(first.strip_prefix("listening on ").expect("it says where"), 0)
                .expect("an address");
        Self { child, replies, address }
    }

    fn ask(&mut self, line: &str) -> String {
        writeln!(self.child.stdin.as_ref().expect("it is open"), "{line}").expect("it reads");
        self.next_reply()
    }

    fn next_reply(&mut self) -> String {
        self.replies.next().and_then(Result::ok).expect("it answers")
    }

    /// Returns whether it then exits with success.
    fn signal(&mut self, signal: Signal) -> bool {
        kill_process(Pid::from_child(&self.child), signal).expect("it is running");
        self.child.wait().expect("it ends").success()
    }
}

impl Drop for Running {
    fn drop(&mut self) {
        _ = self.child.kill();
        _ = self.child.wait();
    }
}

/// The server keeps real time, so these tests must too. The deadline only ends one that would hang.
#[track_caller]
fn eventually<T>(mut poll: impl FnMut() -> Option<T>) -> T {
    let start = Instant::now();
    loop {
        if let Some(found) = poll() {
            return found;
        }
        assert!(start.elapsed() < Duration::from_secs(120), "it never came about");
        std::thread::sleep(Duration::from_millis(5));
    }
}

#[track_caller]
fn wait_until(mut holds: impl FnMut() -> bool) {
    eventually(|| Some(holds()).filter(|&holds| holds));
}

struct Player {
    client: Client,
    start: Instant,
    _dialer: Dialer,
}

impl Player {
    /// Returns once they have ground under their feet.
    fn join(running: &Running, options: Options) -> Self {
        let (dialer, dir) = (
            Dialer::new(TO_CLIENT_BYTES_MAX).expect("it starts"),
            TempDir::new().expect("it is made"),
        );
        let link = dialer
            .connect(&running.address, &Trust::FirstUse(KnownServers(dir.path().join("known"))));
        let mut player =
            Self { client: Client::new(link, options), start: Instant::now(), _dialer: dialer };
        eventually(|| {
            player.step(&Intent::default());
            assert!(
                !matches!(player.client.state(), ClientState::Ended(_)),
                "{:?}",
                player.client.state()
            );
            player.client.play().filter(|it| it.has_ground() || it.body().ride.is_some()).map(drop)
        });
        player
    }

    fn step(&mut self, intent: &Intent) {
        self.client.step(&|| self.start.elapsed(), intent);
    }
}

#[track_caller]
fn refused(command: &mut Command, code: i32, cause: &str) {
    let output = command.output().expect("it starts");
    let message = String::from_utf8_lossy(&output.stderr);
    assert!(
        output.status.code() == Some(code) && message.contains(cause),
        "{}: {message}",
        output.status
    );
}

#[test]
fn signals_save_and_what_was_reported_saved_survives_a_kill() {
    let dir = Scratch::new();
    let signals = [Signal::INT, Signal::TERM, Signal::KILL];
    for (x, signal) in signals.into_iter().enumerate() {
        let mut running =
            Running::start(server(dir.path()).args(["--set", "save.interval_ms=3600000"]));
        running.ask(&format!("setnode {x} 500 0 loam:glass {x}"));
        if signal == Signal::KILL {
            assert_eq!(running.ask("save"), "saved");
        }
        drop(running.child.stdin.take());
        assert_eq!(running.signal(signal), signal != Signal::KILL);
    }
    let mut running = Running::start(&mut server(dir.path()));
    for x in 0..signals.len() {
        assert_eq!(
            running.ask(&format!("getnode {x} 500 0")),
            format!("loam:glass param2={x} sky=15 lamp=0")
        );
    }
    assert_eq!(running.ask("stop"), "stopping");
    assert!(running.child.wait().unwrap().success());
}

#[test]
fn a_second_server_and_bad_files_are_refused_and_change_nothing() {
    let dir = Scratch::new();
    let (world, other) = (dir.path().join("世界"), dir.path().join("other"));
    let running = Running::start(&mut server(&world));
    refused(&mut server(&world), 1, "is in use by another server");
    let port = running.address.to_string().rsplit(':').next().unwrap().to_owned();
    refused(server(&other).args(["--port", &port]), 1, &format!("UDP port {port} is in use"));
    assert!(!other.join("world.toml").exists());

    let good = fs::read_to_string(world.join("world.toml")).unwrap();
    let cases = [
        (
            "world.toml",
            good.replace("backend = \"rocksdb\"", "backend = \"redis\""),
            "unknown backend \"redis\"",
        ),
        ("world.toml", good.replace("survival", "chess"), "unknown mode \"chess\""),
        ("world.toml", good.replace("octaves = 3", "octaves = 99"), "world.toml"),
        ("world.toml", good[..good.len() / 2].to_owned() + "\0[", "world.toml"),
        ("server.toml", "[tick]\r\nrat = 20".to_owned(), "line 2"),
    ];
    for (file, text, cause) in cases {
        let dir = Scratch::new();
        fs::write(dir.path().join(file), &text).unwrap();
        refused(&mut server(dir.path()), 1, cause);
        let home = if file == "server.toml" { data_of(dir.path()) } else { dir.path().to_owned() };
        assert_eq!(
            (fs::read_dir(&home).unwrap().count(), fs::read_to_string(home.join(file)).unwrap()),
            (1, text)
        );
    }
    refused(server(&other).args(["--set", "tick.rate=0"]), 2, "tick.rate must be from 1 to 10000");
    refused(
        server(&other).args(["--set", "tick.froze=true"]),
        2,
        "did you mean `frozen`, under [tick]?",
    );
}

#[test]
fn settings_come_from_the_file_and_then_the_flags() {
    let dir = Scratch::new();
    fs::write(dir.path().join("server.toml"), "\u{feff}[tick]\r\nrate = 40\r\nfrozen = false\r\n")
        .unwrap();
    let mut running = Running::start(server(dir.path()).args([
        "--set",
        "tick.frozen=true",
        "--set",
        "message=12",
        "--seed",
        "-1",
    ]));
    assert!(running.ask("tick query").starts_with("rate 40 ticks a second, frozen"));
    assert_eq!(running.ask("seed"), "the seed is 18446744073709551615");
}

#[test]
fn a_client_plays_over_quic_and_is_told_of_the_shutdown() {
    let dir = Scratch::new();
    let mut running = Running::start(server(dir.path()).args([
        "--seed",
        "42",
        "--mode",
        "creative",
        "--set",
        "save.spawn_protection=0",
    ]));
    let (dialer, trust) = (
        Dialer::new(TO_CLIENT_BYTES_MAX).unwrap(),
        Trust::FirstUse(KnownServers(dir.path().join("known"))),
    );
    let mut client = Client::new(
        dialer.connect(&running.address, &trust),
        Options::headless("ann".parse().unwrap(), 48),
    );
    // The server keeps real time, so this test must too. The deadline only ends one that would hang.
    let start = Instant::now();
    let until = |client: &mut Client, intent: Intent, holds: &dyn Fn(&Client) -> bool| {
        while !holds(client) {
            assert!(start.elapsed() < Duration::from_secs(120), "{:?}", client.state());
            std::thread::sleep(Duration::from_millis(5));
            client.step(&|| start.elapsed(), &intent);
        }
    };
    until(&mut client, Intent::default(), &|client| {
        client.play().is_some_and(|play| play.is_view_complete())
    });
    client.play_mut().unwrap().set_angles(0.0, -0.8);
    let pos = client.play().unwrap().aim().unwrap().pos;
    until(&mut client, Intent { dig: Button::HELD, ..Intent::default() }, &|client| {
        client.play().unwrap().unanswered_actions() > 0
    });
    until(&mut client, Intent::default(), &|client| {
        client.play().unwrap().unanswered_actions() == 0
    });
    assert!(
        running.ask(&format!("getnode {} {} {}", pos.0.x, pos.0.y, pos.0.z)).starts_with("air ")
    );
    assert_eq!(running.ask("players"), "1 player: ann");

    assert!(running.signal(Signal::TERM));
    until(&mut client, Intent::default(), &|client| client.play().is_none());
    assert!(
        matches!(client.state(), ClientState::Ended(ending) if ending.reason == Text::key("end-shutdown"))
    );
}

#[cfg(target_os = "linux")]
#[test]
fn saving_resumes_after_writes_have_failed() {
    use rustix::process::{Resource, Rlimit, prlimit};

    let dir = Scratch::new();
    // A write past the limit on file sizes fails, once the signal that comes with it is ignored.
    let (program, mut shell) = (server(dir.path()), Command::new("sh"));
    shell
        .args(["-c", "trap '' XFSZ; exec \"$@\"", "sh"])
        .arg(program.get_program())
        .args(program.get_args());
    let mut running = Running::start(&mut shell);
    let pid = Some(Pid::from_child(&running.child));
    for (x, limit, answer) in [
        (0, None, "saved"),
        (1, Some(100), "error: Saving failed"),
        (2, Some(100), "error: Saving failed"),
        (3, None, "saved"),
    ] {
        prlimit(pid, Resource::Fsize, Rlimit { current: limit, maximum: None }).unwrap();
        running.ask(&format!("setnode {} 500 0 loam:glass", x * 200));
        let reply = running.ask("save");
        assert!(reply.starts_with(answer), "{reply}");
    }
    running.signal(Signal::KILL);
    let mut running = Running::start(&mut server(dir.path()));
    for x in 0..4 {
        assert!(running.ask(&format!("getnode {} 500 0", x * 200)).starts_with("loam:glass"));
    }
}

/// Threads, open files and resident memory in KiB.
#[cfg(target_os = "linux")]
fn footprint(running: &Running) -> [usize; 3] {
    let process = format!("/proc/{}", running.child.id());
    let count = |folder| fs::read_dir(format!("{process}/{folder}")).expect("it runs").count();
    let status = fs::read_to_string(format!("{process}/status")).expect("it runs");
    let resident = status
        .lines()
        .find_map(|line| line.strip_prefix("RssAnon:")?.trim_end_matches("kB").trim().parse().ok());
    [count("task"), count("fd"), resident.expect("it is reported")]
}

#[cfg(target_os = "linux")]
#[test]
fn a_hundred_travels_with_bots_connected_leak_no_memory_thread_or_file() {
    let dir = Scratch::new();
    // Both allocators then give back at once what has been freed: mimalloc, and glibc's under RocksDB.
    let thrift = [
        ("MIMALLOC_PURGE_DELAY", "0"),
        ("MIMALLOC_ALLOW_THP", "0"),
        ("MALLOC_ARENA_MAX", "1"),
        ("MALLOC_MMAP_THRESHOLD_", "65536"),
    ];
    let mut running = Running::start(server(dir.path()).args(["--seed", "1"]).envs(thrift));
    let (dialer, trust) = (
        Dialer::new(TO_CLIENT_BYTES_MAX).unwrap(),
        Trust::FirstUse(KnownServers(dir.path().join("known"))),
    );
    let connect = |name: &str| {
        Client::new(
            dialer.connect(&running.address, &trust),
            Options::headless(name.parse().unwrap(), 32),
        )
    };
    let mut bots = ["one", "two", "three"].map(connect);
    let (start, mut footprints) = (Instant::now(), Vec::new());
    let maps = [
        ("hills", "?seed=2"),
        ("arena", "?mode=ctf"),
        ("hills", "?mode=ctf"),
        ("plains", "?seed=3"),
        ("plains", "?mode=creative"),
    ];
    for (world, options) in maps.into_iter().cycle().take(100) {
        let left = bots.each_ref().map(|bot| bot.play().map(|play| play.epoch()));
        writeln!(running.child.stdin.as_ref().unwrap(), "travel {world}{options}").unwrap();
        let has_landed = |(bot, left): (&Client, _)| {
            bot.play().is_some_and(|it| {
                Some(it.epoch()) != left && it.world_name() == world && it.has_ground()
            })
        };
        while !bots.iter().zip(left).all(has_landed) {
            assert!(start.elapsed() < Duration::from_secs(900), "{:?}", bots[0].state());
            std::thread::sleep(Duration::from_millis(5));
            bots.iter_mut().for_each(|bot| bot.step(&|| start.elapsed(), &Intent::default()));
        }
        let reply = running.replies.next().unwrap().unwrap();
        assert!(reply.starts_with("arrived in"), "{reply}");
        footprints.push(footprint(&running));
    }
    // The least of each, since RocksDB's tables come and go. These rounds are 60 travels apart.
    let least =
        |rounds: &[[usize; 3]]| [0, 1, 2].map(|at| rounds.iter().map(|it| it[at]).min().unwrap());
    let ([threads, files, kib], last) = (least(&footprints[20..40]), least(&footprints[80..]));
    eprintln!("threads, files and KiB: {:?}, then {last:?}", [threads, files, kib]);
    assert!(
        last[0] <= threads && last[1] <= files + 5 && last[2] < kib + (6 << 10),
        "{footprints:?}"
    );
}
