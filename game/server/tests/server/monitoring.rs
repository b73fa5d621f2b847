use std::{
    fs::{self, File},
    io::{Read, Write},
    net::TcpStream,
    path::PathBuf,
    process::Command,
};

use loam_client::{Intent, Options};
use serde_json::Value;

use crate::{Player, Running, eventually, refused, server, wait_until};

pub(crate) struct Watched {
    pub(crate) running: Running,
    log: PathBuf,
    pub(crate) metrics: String,
}

impl Watched {
    pub(crate) fn start(command: &mut Command, dir: &crate::Scratch) -> Self {
        let log = dir.path().join("log");
        command.args(["--metrics", "127.0.0.1:0", "--set", "log.format=json"]);
        let running = Running::logging(command, File::create(&log).expect("it is made"));
        let mut watched = Self { running, log, metrics: String::new() };
        watched.metrics =
            watched.logged("/metrics")["address"].as_str().expect("it says where").to_owned();
        watched
    }

    /// Waits for an entry whose message holds `words`.
    pub(crate) fn logged(&self, words: &str) -> Value {
        eventually(|| {
            let log = fs::read_to_string(&self.log).ok()?;
            let lines = log.split_inclusive('\n').filter(|line| line.ends_with('\n'));
            let mut entries =
                lines.map(|line| serde_json::from_str::<Value>(line).expect("it is JSON"));
            entries.find(|entry| entry["message"].as_str().is_some_and(|it| it.contains(words)))
        })
    }

    pub(crate) fn request(&self, request: &str) -> String {
        let (mut stream, mut answer) =
            (TcpStream::connect(&self.metrics).expect("it listens"), String::new());
        _ = stream.write_all(request.as_bytes());
        _ = stream.read_to_string(&mut answer);
        answer
    }

    fn get(&self, path: &str) -> String {
        self.request(&format!("GET {path} HTTP/1.1\r\nHost: loam\r\n\r\n"))
    }

    fn metric(&self, series: &str) -> Option<f64> {
        self.get("/metrics")
            .lines()
            .find_map(|line| line.strip_prefix(series)?.strip_prefix(' ')?.parse().ok())
    }
}

#[test]
fn metrics_and_the_log_follow_a_visit() {
    let dir = crate::Scratch::new();
    let mut watched = Watched::start(&mut server(&dir.path().join("world")), &dir);
    let mut ann = Player::join(&watched.running, Options::headless("ann".parse().unwrap(), 32));
    let entry = watched.logged("logged in");
    assert_eq!(
        [&entry["player"], &entry["address"], &entry["level"]],
        ["ann", "127.0.0.1", "INFO"]
    );

    ann.client.play_mut().unwrap().say(r#"/room create a"}{"#);
    watched.running.ask("setnode 0 500 0 glass");
    for series in [
        "loam_players",
        "loam_healthy",
        "loam_received_bytes_total",
        "loam_sent_messages_total",
        r#"loam_tick_seconds_count{room="main"}"#,
        r#"loam_tick_phase_seconds_total{room="main",phase="stream"}"#,
        r#"loam_blocks_saved_total{room="main",reason="generated"}"#,
        r##"loam_blocks_loaded{room="#player-1"}"##,
    ] {
        eprintln!("waiting for {series}");
        eventually(|| {
            ann.step(&Intent::default());
            watched.metric(series).filter(|&value| value > 0.0)
        });
    }
    assert!(watched.metric(r#"loam_room_queue_length{room="main",queue="chunks"}"#).is_some());
    drop(ann);
    eventually(|| watched.metric(r#"loam_disconnections_total{reason="closed"}"#));
    assert_eq!(watched.metric("loam_players"), Some(0.0));

    let taken = ["--metrics", &watched.metrics];
    refused(server(&dir.path().join("other")).args(taken), 1, "is in use; stop the other program");
}

#[test]
fn requests_are_bounded_in_size_and_number() {
    let dir = crate::Scratch::new();
    let watched = Watched::start(&mut server(&dir.path().join("world")), &dir);
    let of_length = |bytes: usize| format!("GET /{} HTTP/1.1\r\n\r\n", "x".repeat(bytes - 18));
    for (request, status) in [
        ("POST /metrics HTTP/1.1\r\n\r\n".to_owned(), "405"),
        ("\0\0\r\n\r\n".to_owned(), "400"),
        (of_length(8192), "404"),
        (of_length(20_000)[..16 << 10].to_owned(), "431"),
    ] {
        assert!(watched.request(&request).starts_with(&format!("HTTP/1.1 {status}")), "{status}");
    }
    // Those that say nothing take every place, and lose it.
    let mut silent: Vec<_> =
        (0..128).map(|_| TcpStream::connect(&watched.metrics).unwrap()).collect();
    assert!(watched.get("/").contains("404"));
    assert!(silent[0].read_to_end(&mut Vec::new()).is_ok());
    drop(silent);
    wait_until(|| watched.get("/health").ends_with("\r\n\r\nok\n"));
}

#[cfg(target_os = "linux")]
#[test]
fn a_stuck_tick_is_logged_fails_the_health_check_and_starves_systemds_watchdog() {
    use std::os::unix::net::UnixDatagram;

    let dir = crate::Scratch::new();
    let (world, socket) = (dir.path().join("world"), dir.path().join("notify"));
    let manager = UnixDatagram::bind(&socket).unwrap();
    manager.set_nonblocking(true).unwrap();
    let notices = || {
        let mut bytes = [0; 256];
        let receive = || {
            manager
                .recv(&mut bytes)
                .ok()
                .map(|it| String::from_utf8_lossy(&bytes[..it]).into_owned())
        };
        std::iter::from_fn(receive).collect::<String>()
    };
    let notified = |word: &str| wait_until(|| notices().contains(word));
    let (program, mut shell) = (server(&world), Command::new("sh"));
    shell.args(["-c", "WATCHDOG_PID=$$ exec \"$@\"", "sh"]).arg(program.get_program());
    shell.args(program.get_args()).args(["--set", "tick.stuck_after_s=1"]);
    let mut watched =
        Watched::start(shell.env("NOTIFY_SOCKET", &socket).env("WATCHDOG_USEC", "60000000"), &dir);
    notified("READY=1");
    notified("WATCHDOG=1");

    // Reading a pipe waits until somebody writes to it, as reading from a dead disk might.
    let file = crate::data_of(&world).join("server.toml");
    fs::remove_file(&file).unwrap();
    assert!(Command::new("mkfifo").arg(&file).status().unwrap().success());
    writeln!(watched.running.child.stdin.as_ref().unwrap(), "reload").unwrap();
    assert_eq!(watched.logged("in the phase console")["place"], "the lobby");
    notices();
    let health = eventually(|| {
        Some(watched.get("/health")).filter(|it| it.contains("lobby has been stuck for 3"))
    });
    assert!(health.starts_with("HTTP/1.1 503"));
    assert_eq!(notices(), "");

    fs::write(&file, "").unwrap();
    watched.logged("the lobby is no longer stuck");
    notified("WATCHDOG=1");
    watched.running.ask("stop");
    notified("STOPPING=1");
}

#[test]
fn a_log_that_nobody_reads_holds_nothing_up() {
    let dir = crate::Scratch::new();
    let mut running = Running::logging(&mut server(dir.path()), std::process::Stdio::piped());
    // Several times what a pipe holds.
    let line = format!("say {}\n", "x".repeat(400));
    running.child.stdin.as_ref().unwrap().write_all(line.repeat(800).as_bytes()).unwrap();
    assert!((0..800).all(|_| running.next_reply() == "done"));
    assert_eq!(running.ask("stop"), "stopping");
    assert!(running.child.wait().unwrap().success());
}

#[test]
fn the_json_log_has_chat_refusals_and_deaths_as_fields() {
    let dir = crate::Scratch::new();
    let mut watched = Watched::start(&mut server(&dir.path().join("world")), &dir);
    let mut ann = Player::join(&watched.running, Options::headless("ann".parse().unwrap(), 32));
    for line in ["hello \"there\"", "/seed"] {
        ann.client.play_mut().unwrap().say(line);
    }
    watched.running.ask("ban eve");
    let dialer = loam_net::Dialer::new(1 << 20).unwrap();
    let trust = loam_net::Trust::FirstUse(loam_net::KnownServers(dir.path().join("known")));
    let link = dialer.connect(&watched.running.address, &trust);
    let mut eve = loam_client::Client::new(link, Options::headless("eve".parse().unwrap(), 32));
    watched.running.ask("kill ann");
    let mut event = |name: &str| {
        eventually(|| {
            ann.step(&Default::default());
            eve.step(&|| Default::default(), &Default::default());
            let log = fs::read_to_string(&watched.log).ok()?;
            log.lines()
                .filter_map(|line| serde_json::from_str::<Value>(line).ok())
                .find(|it| it["event"] == name)
        })
    };
    let chat = event("chat");
    assert_eq!([&chat["player"], &chat["room"], &chat["text"]], ["ann", "main", "hello \"there\""]);
    assert_eq!(
        [event("command_refused"), event("death"), event("login_refused")]
            .map(|it| it["player"].clone()),
        ["ann", "ann", "eve"]
    );
}

#[test]
fn deleting_the_world_fails_the_save_and_the_health_check() {
    let dir = crate::Scratch::new();
    let mut watched = Watched::start(&mut server(&dir.path().join("world")), &dir);
    fs::remove_dir_all(dir.path().join("world")).unwrap();
    assert!(watched.running.ask("save").starts_with("error"));
    wait_until(|| watched.get("/health").starts_with("HTTP/1.1 503"));
}
