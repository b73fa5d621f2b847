//! The API and the live map.

use std::{
    fs,
    io::{BufRead, BufReader, Write},
    os::unix::fs::PermissionsExt,
    path::Path,
    process::{Command, Stdio},
};

use loam_client::{Intent, Notice, Options};
use serde_json::{Value, json};

use crate::{Player, Scratch, data_of, eventually, monitoring::Watched, server, wait_until};

/// The API, the map and the metrics on one port.
fn start(dir: &Scratch) -> (Watched, String) {
    let free = std::net::TcpListener::bind("127.0.0.1:0").and_then(|it| it.local_addr());
    let (address, world) = (free.expect("a port is free").to_string(), dir.path().join("world"));
    let mut command = server(&world);
    command.args(["--api", &address, "--set", &format!("live_map.listen={address}")]);
    let mut watched = Watched::start(&mut command, dir);
    watched.logged("live map");
    watched.metrics = address;
    (watched, fs::read_to_string(data_of(&world).join("api.token")).expect("it was made"))
}

fn call(watched: &Watched, token: &str, what: &str, body: &str) -> (u16, Value) {
    let answer = watched.request(&format!(
        "{what} HTTP/1.1\r\nConnection: close\r\nAuthorization: Bearer {}\r\nContent-Length: {}\r\n\r\n{body}",
        token.trim(),
        body.len()
    ));
    let (head, body) = answer.split_once("\r\n\r\n").expect("it is HTTP");
    (head[9..12].parse().expect("it has a status"), serde_json::from_str(body).unwrap_or_default())
}

#[test]
fn the_api_takes_only_its_token_and_answers_as_it_is_described() {
    let dir = Scratch::new();
    let (watched, token) = start(&dir);
    let file = data_of(&dir.path().join("world")).join("api.token");
    assert_eq!(file.metadata().unwrap().permissions().mode() & 0o077, 0);
    let (_, description) = call(&watched, &token, "GET /v1/openapi.json", "");
    for path in description["paths"].as_object().unwrap().keys() {
        assert_eq!(call(&watched, "wrong", &format!("GET {path}"), "").0, 401, "{path}");
    }
    let run = |body: &str| call(&watched, &token, "POST /v1/commands", body);
    let (status, answer) = run(r#"{"command": "setwarp mine 1 80 1"}"#);
    assert_eq!(
        (status, &answer["ok"], &answer["lines"]),
        (200, &json!(true), &json!(["The warp \"mine\" is set."]))
    );
    assert_eq!(answer["messages"][0], json!({"key": "warp-set", "values": {"name": "mine"}}));
    assert_eq!(run(r#"{"command": "nonsense"}"#).1["ok"], false);
    assert_eq!([run("seed").0, run(r#"{"command": "seed\nstop"}"#).0], [400, 400]);

    let mut ann = Player::join(&watched.running, Options::headless("ann".parse().unwrap(), 32));
    assert_eq!(call(&watched, &token, "GET /v1/players", "").1["players"][0]["name"], "ann");

    // The map needs no token, and shows only those who have allowed it.
    let marks = || call(&watched, "", "GET /marks.json", "").1.to_string();
    assert!(
        marks().contains("mine") && marks().contains("spawn") && !marks().contains("ann"),
        "{}",
        marks()
    );
    ann.client.play_mut().unwrap().say("/livemap show");
    wait_until(|| {
        ann.step(&Intent::default());
        marks().contains("ann")
    });
    assert!(!fs::read_to_string(dir.path().join("log")).unwrap().contains(token.trim()));
}

#[test]
fn each_event_names_the_room_that_it_came_from() {
    let dir = Scratch::new();
    let (watched, token) = start(&dir);
    let mut stream = std::net::TcpStream::connect(&watched.metrics).unwrap();
    stream.set_read_timeout(Some(std::time::Duration::from_secs(60))).unwrap();
    write!(stream, "GET /v1/events HTTP/1.1\r\nAuthorization: Bearer {}\r\n\r\n", token.trim())
        .unwrap();
    let mut lines = BufReader::new(stream).lines().map(Result::unwrap);
    lines.find(|it| it.contains("events follow"));

    for order in [
        json!({"command": "room create annex"}),
        json!({"command": "ban mallory", "room": "ANNEX"}),
        json!({"command": "seed"}),
    ] {
        assert_eq!(call(&watched, &token, "POST /v1/commands", &order.to_string()).1["ok"], true);
    }
    let mut shell = Command::new(env!("CARGO_BIN_EXE_loam-server"));
    shell.arg("--data").arg(data_of(&dir.path().join("world")));
    shell.args(["--command", "room join annex", "--command", "time"]);
    assert!(shell.output().unwrap().status.success());

    let events =
        lines.filter_map(|it| serde_json::from_str::<Value>(it.strip_prefix("data:")?).ok());
    let found = Vec::from_iter(events.take(6).map(|it| json!([it["message"], it["room"]])));
    let expected = json!([
        ["the API ran room", "main"],
        ["the API ran ban mallory", "annex"],
        ["[server] banned mallory", "annex"],
        ["the API ran seed", "main"],
        ["--command room", "main"],
        ["--command time", "annex"],
    ]);
    assert_eq!(json!(found), expected);
}

#[test]
fn the_manuals_chat_bridge_carries_chat_both_ways() {
    let dir = Scratch::new();
    let (watched, _) = start(&dir);
    let mut ann = Player::join(&watched.running, Options::headless("ann".parse().unwrap(), 32));
    let mut bridge = Command::new("python3")
        .arg(Path::new(env!("CARGO_MANIFEST_DIR")).join("../../docs/examples/chat_bridge.py"))
        .arg(format!("http://{}", watched.metrics))
        .arg(data_of(&dir.path().join("world")).join("api.token"))
        .env("no_proxy", "*")
        .stdin(Stdio::piped())
        .stdout(Stdio::piped())
        .spawn()
        .unwrap();
    writeln!(bridge.stdin.as_ref().unwrap(), "hello from outside").unwrap();
    eventually(|| {
        ann.step(&Intent::default());
        let heard = Vec::from_iter(
            ann.client.lobby_mut().into_iter().flat_map(|it| it.take_chat()).map(|it| it.1),
        );
        let notices = ann.client.play_mut()?.take_notices();
        let in_room =
            notices.filter_map(|it| if let Notice::Chat(_, text) = it { Some(text) } else { None });
        heard.into_iter().chain(in_room).find(|it| format!("{it:?}").contains("hello from outside"))
    });
    ann.client.play_mut().unwrap().say("hello, \"data: {}\"");
    let reader = std::thread::scope(|scope| {
        let reader = scope.spawn(|| BufReader::new(bridge.stdout.as_mut().unwrap()).lines().next());
        wait_until(|| {
            ann.step(&Intent::default());
            reader.is_finished()
        });
        reader.join().unwrap()
    });
    bridge.kill().unwrap();
    bridge.wait().unwrap();
    assert_eq!(reader.unwrap().unwrap(), "[main] <ann> hello, \"data: {}\"");
}

#[test]
fn a_rooms_name_may_have_spaces() {
    let dir = Scratch::new();
    let (watched, token) = start(&dir);
    let run = |order: Value| call(&watched, &token, "POST /v1/commands", &order.to_string()).1;
    assert_eq!(run(json!({"command": "room create main_street ?seed=5"}))["ok"], true);
    let answer = run(json!({"command": "seed", "room": "Main Street"}));
    assert_eq!(answer["lines"], json!(["the seed is 5"]));
}
