//! Servers in a network, on a real etcd and a mock store. What a network of each format has stored must still open whole.
//!
//! A change that breaks one needs a new format version and a way to read the old. The new fixture is
//! then written by `cargo test --workspace --test server network::write_fixture -- --ignored`.

use std::{
    fs,
    io::{self, BufRead, BufReader, Read, Write},
    net::{SocketAddr, TcpListener, TcpStream},
    path::{Path, PathBuf},
    process::{Child, Command, Stdio},
};

use loam_protocol::Password;
use loam_store::{AccountStore, Deletion, Letter, StoredRoom, Table};
use rustix::process::Signal;
use serde_json::{Value, json};
use tempfile::TempDir;

use crate::{
    Player, Running,
    control::{answers, caller},
    eventually, refused,
    released::{copy, with_data, with_password},
    wait_until,
};

const FORMAT: u32 = 1;
const EMPTY_LISTING: &str =
    r#"<ListBucketResult xmlns="http://s3.amazonaws.com/doc/2006-03-01/"/>"#;

/// One etcd and a store, on loopback. The folder has the store's objects in `store/`, and each server's data.
struct Network {
    etcd: Child,
    etcd_address: SocketAddr,
    store_address: SocketAddr,
    dir: TempDir,
}

impl Network {
    fn start() -> Self {
        let dir = TempDir::new().expect("there is a folder for temporary files");
        let ports = [(); 3].map(|()| TcpListener::bind("127.0.0.1:0").expect("a port is free"));
        let [etcd_address, peer_address, store_address] =
            ports.each_ref().map(|it| it.local_addr().expect("it is bound"));
        let [for_etcd, for_peers, store] = ports;
        drop((for_etcd, for_peers));
        let (client, peer) = (format!("http://{etcd_address}"), format!("http://{peer_address}"));
        let etcd = Command::new("etcd")
            .arg("--data-dir")
            .arg(dir.path().join("etcd"))
            .args(["--listen-client-urls", &client, "--advertise-client-urls", &client])
            .args(["--listen-peer-urls", &peer, "--initial-advertise-peer-urls", &peer])
            .args(["--initial-cluster", &format!("default={peer}")])
            .stderr(Stdio::null())
            .spawn()
            .expect("etcd is installed");
        let objects = dir.path().join("store");
        std::thread::spawn(move || {
            store.incoming().flatten().for_each(|it| _ = serve_object(&it, &objects));
        });
        let network = Self { etcd, etcd_address, store_address, dir };
        network.keys();
        network
    }

    /// etcd's answer to a request for all keys that begin with `/`. Its bytes are in Base64.
    fn keys(&self) -> Value {
        eventually(|| self.post("kv/range", &json!({ "key": "Lw==", "range_end": "MA==" })))
    }

    /// Returns etcd's revision afterwards.
    fn put(&self, entry: &Value) -> u64 {
        revision(&self.post("kv/put", entry).expect("etcd takes it"))
    }

    fn post(&self, path: &str, body: &Value) -> Option<Value> {
        let (mut stream, body) = (TcpStream::connect(self.etcd_address).ok()?, body.to_string());
        let request =
            format!("POST /v3/{path} HTTP/1.0\r\nContent-Length: {}\r\n\r\n{body}", body.len());
        stream.write_all(request.as_bytes()).ok()?;
        let answer = io::read_to_string(stream).ok()?;
        let (_, body) = answer.split_once("\r\n\r\n").filter(|(head, _)| head.contains(" 200 "))?;
        serde_json::from_str(body).ok()
    }

    fn data(&self, server: &str) -> PathBuf {
        self.dir.path().join(server)
    }

    fn server(&self, name: &str) -> Command {
        let mut command = with_data(&self.data(name));
        for setting in [
            format!("cluster.name={name}"),
            format!("cluster.etcd=http://{}", self.etcd_address),
            format!("cluster.store_url=http://{}", self.store_address),
            "cluster.store=s3://loam".to_owned(),
            "backup.every_minutes=0".to_owned(),
        ] {
            command.args(["--set", &setting]);
        }
        command
    }

    /// `flag` is `--to-network` or `--from-network`.
    fn convert(&self, server: &str, flag: &str) {
        let output = self.server(server).arg(flag).output().expect("it starts");
        assert!(output.status.success(), "{}", String::from_utf8_lossy(&output.stderr));
    }

    /// Founds the network with flat worlds, each with its seed, and starts the server `one`.
    fn found(&self, worlds: &[(&str, u64)]) -> Running {
        for (world, seed) in worlds {
            let config = format!(
                "seed = \"{seed}\"\nmode = \"survival\"\nbackend = \"rocksdb\"\n[generator.params]\nterrain = \"flat\"\n"
            );
            let path = self.data("one").join("worlds").join(world).join("world.toml");
            write_file(&path, config.as_bytes()).expect("it can be written");
        }
        self.convert("one", "--to-network");
        Running::start(&mut self.server("one"))
    }
}

impl Drop for Network {
    fn drop(&mut self) {
        _ = self.etcd.kill();
        _ = self.etcd.wait();
    }
}

/// Answers one request of S3's. The bucket's listing is always empty, so nothing is ever deleted.
fn serve_object(mut stream: &TcpStream, objects: &Path) -> io::Result<()> {
    let mut request = BufReader::new(stream);
    let lines = request.by_ref().lines().map_while(Result::ok);
    let head = Vec::from_iter(lines.take_while(|it| !it.is_empty()));
    let length =
        head.iter().find_map(|it| it.to_lowercase().strip_prefix("content-length: ")?.parse().ok());
    let mut body = vec![0; length.unwrap_or(0)];
    request.read_exact(&mut body)?;
    let mut words = head.iter().flat_map(|it| it.split([' ', '?']));
    let (method, name) = (words.next(), words.next().and_then(|it| it.strip_prefix("/loam/")));
    let found = match (method, name) {
        (Some("HEAD"), Some("")) => Some(Vec::new()),
        (Some("GET"), Some("")) => Some(EMPTY_LISTING.as_bytes().to_vec()),
        (Some("GET"), Some(name)) => fs::read(objects.join(name)).ok(),
        (Some("PUT"), Some(name)) => {
            write_file(&objects.join(name), &body)?;
            Some(Vec::new())
        }
        _ => None,
    };
    let (status, body) = found.map_or(("404 Not Found", Vec::new()), |it| ("200 OK", it));
    let head =
        format!("HTTP/1.1 {status}\r\nConnection: close\r\nContent-Length: {}\r\n\r\n", body.len());
    stream.write_all(&[head.as_bytes(), &body[..]].concat())
}

fn write_file(path: &Path, bytes: &[u8]) -> io::Result<()> {
    path.parent().map(fs::create_dir_all).transpose()?;
    fs::write(path, bytes)
}

fn revision(answer: &Value) -> u64 {
    answer["header"]["revision"].as_str().and_then(|it| it.parse().ok()).expect("it has one")
}

fn fixture(format: u32) -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join(format!("tests/fixtures/network-{format}"))
}

#[test]
#[ignore = "needs etcd"]
fn a_network_of_format_1_goes_on_at_a_new_server() {
    let network = Network::start();
    copy(&fixture(1).join("store"), &network.dir.path().join("store"));
    let stored: Value =
        serde_json::from_slice(&fs::read(fixture(1).join("etcd.json")).unwrap()).unwrap();
    for entry in stored["kvs"].as_array().unwrap() {
        network.put(&json!({ "key": entry["key"], "value": entry["value"] }));
    }
    // Fences are revisions, so those to come must be above the stored ones.
    while network.put(&json!({ "key": "eA==" })) < revision(&stored) {}

    network.convert("single", "--from-network");
    let records = AccountStore::open(&network.data("single").join("accounts")).unwrap();
    assert_eq!(records.read::<Vec<Letter>>(Table::Mail).unwrap()["ann"][0].text, "hello");
    assert!(records.read::<Deletion>(Table::Deletions).unwrap().contains_key("role/steward"));
    assert_eq!(records.read::<StoredRoom>(Table::Rooms).unwrap()["annex"].rotation, ["main"]);

    // Without the keys from `/loam/loam/live/records/r` on to `…/s`, rooms come back from their plans alone.
    let rooms = json!({ "key": "L2xvYW0vbG9hbS9saXZlL3JlY29yZHMvcg==", "range_end": "L2xvYW0vbG9hbS9saXZlL3JlY29yZHMvcw==" });
    assert_eq!(network.post("kv/deleterange", &rooms).unwrap()["deleted"], "2");
    let (running, data) = (Running::start(&mut network.server("two")), network.data("two"));
    wait_until(|| answers(&data, &["cluster status"]).matches(", on two").count() == 3);
    for (room, command, expected) in [
        ("main", "account list", "1 account: ann"),
        ("main", "privileges ann", "Roles of ann: mayor"),
        ("main", "role show mayor", "Inherits: chat. Commands: -. Limits: -. Prefix: Mayor."),
        ("main", "bans", "mallory is banned until that is lifted. griefing"),
        ("main", "world list", "worlds: annex, main;"),
        ("main", "room list", "annex: survival on annex, players 0/5"),
        ("main", "room list", "match: ctf on match"),
        ("main", "seed", "the seed is 7"),
        ("main", "getnode 0 30 0", "loam:bricks"),
        ("main", "warp", "mine"),
        ("main", "function lay", "ran lay"),
        ("main", "getnode 0 31 0", "loam:planks"),
        ("annex", "seed", "the seed is 8"),
        ("annex", "getnode 0 30 0", "loam:stone"),
        ("annex", "rotation list", "next: main"),
    ] {
        let said = answers(&data, &[&format!("room join {room}"), command]);
        assert!(said.contains(expected), "{command} in {room}: {said}");
    }
    let mut ann = with_password("ann", "correct horse");
    ann.entrance.room = Some("annex".to_owned());
    ann.entrance.password = Password("sesame".to_owned());
    let ann = Player::join(&running, ann);
    assert!(ann.client.lobby().unwrap().room.as_ref().unwrap().has_password);
}

#[test]
#[ignore = "needs etcd"]
fn a_role_that_one_server_deletes_leaves_the_accounts_and_the_worlds_of_another() {
    let network = Network::start();
    let _running = [network.found(&[("main", 7)]), Running::start(&mut network.server("two"))];
    let [one, two] = ["one", "two"].map(|it| network.data(it));
    let setting_up = [
        "account password ann correct horse",
        "role create mayor",
        "role create clerk mayor",
        "grant ann mayor",
        "region add hall 100 0 100 110 20 110",
        "region role hall add mayor",
    ];
    answers(&one, &setting_up);
    let questions = ["privileges ann", "role show clerk", "region info hall"];
    assert_eq!(answers(&one, &questions).matches("mayor").count(), 3);
    wait_until(|| {
        let said = caller(&two, &["privileges ann"]).output().unwrap().stdout;
        String::from_utf8_lossy(&said).contains("mayor")
    });

    // A later role of the name gets nothing of this one's.
    answers(&two, &["role delete mayor", "role create mayor", "role prefix mayor Anew"]);
    wait_until(|| {
        let said = caller(&one, &["role show mayor"]).output().unwrap().stdout;
        String::from_utf8_lossy(&said).contains("Anew")
    });
    wait_until(|| !answers(&one, &questions).contains("mayor"));
}

#[test]
#[ignore = "needs etcd"]
fn the_folder_that_a_world_has_left_for_a_network_is_never_served() {
    let network = Network::start();
    let (town, data) = (network.data("town"), network.data("town.data"));
    let member = || {
        let mut command = network.server("town.data");
        command.args(["--set", "cluster.name=one"]);
        command
    };
    let run = |mut running: Running, line: &str| {
        let answer = running.ask(line);
        assert_eq!(running.ask("stop"), "stopping");
        assert!(running.child.wait().unwrap().success());
        answer
    };
    write_file(&data.join("worldmods/dropped/init.lua"), b"").unwrap();
    run(Running::start(&mut crate::server(&town)), "setnode 0 500 0 glass");
    fs::remove_dir_all(data.join("worldmods")).unwrap();
    assert!(member().arg("--world").arg(&town).arg("--to-network").status().unwrap().success());
    refused(crate::server(&town).arg("--data").arg(network.data("other")), 1, "out of date");
    let mut running = Running::start(&mut member());
    running.ask("seed");
    wait_until(|| answers(&data, &["cluster status"]).contains(", on one"));
    assert!(!answers(&data, &["cluster status"]).contains("dropped"));
    run(running, "setnode 0 500 0 bricks");
    refused(&mut crate::server(&data.join("worlds/main")), 1, "belongs to a network");

    assert!(member().arg("--from-network").status().unwrap().success());
    refused(&mut member(), 1, "remove the settings of [cluster]");
    refused(&mut crate::server(&town), 1, "out of date");
    let node = run(Running::start(&mut with_data(&data)), "getnode 0 500 0");
    assert!(node.starts_with("loam:bricks"), "{node}");

    fs::rename(town.join("world.toml.before-network"), town.join("world.toml")).unwrap();
    let node = run(Running::start(&mut crate::server(&town)), "getnode 0 500 0");
    assert!(node.starts_with("loam:glass"), "{node}");
}

#[test]
#[ignore = "needs etcd"]
fn a_room_keeps_to_servers_with_its_mods_and_says_when_it_cannot() {
    let network = Network::start();
    let install = |server| {
        write_file(&network.data(server).join("worldmods/quiet/init.lua"), b"").unwrap();
    };
    ["one", "zed"].into_iter().for_each(install);
    let mut one = network.found(&[("main", 7)]);
    let (log, data) = (network.data("two.log"), network.data("two"));
    let _two = Running::logging(&mut network.server("two"), fs::File::create(&log).unwrap());
    // By name and load alone, `two` would be chosen before it.
    let mut zed = Running::start(&mut network.server("zed"));
    let status_has = |text: &str| wait_until(|| answers(&data, &["cluster status"]).contains(text));
    status_has("3 servers, 1 room, 0 players");
    refused(
        &mut caller(&data, &["cluster move main two"]),
        1,
        "lacks mods of the room main: quiet",
    );

    assert!(one.signal(Signal::TERM));
    status_has(", on zed");
    assert!(zed.signal(Signal::TERM));
    status_has("is on two, with these mods off: quiet");
    refused(&mut caller(&data, &["cluster move main two"]), 1, "with these mods off");
    let log = fs::read_to_string(log).unwrap();
    for line in ["the server zed is in the network", "the server one has left", "is kept: quiet"] {
        assert!(log.contains(line), "{log}");
    }
}

#[test]
#[ignore = "it writes into the source tree"]
fn write_fixture() {
    let to = fixture(FORMAT);
    assert!(!to.exists(), "a fixture is never replaced; add a format");
    let network = Network::start();
    let (mut running, data) = (network.found(&[("main", 7), ("annex", 8)]), network.data("one"));
    write_file(&data.join("worlds/main/functions/lay.loamfn"), b"setnode 0 31 0 planks\n").unwrap();
    // Each save ends a segment.
    let lines = [
        "account password ann correct horse",
        "role create mayor chat",
        "role prefix mayor Mayor",
        "grant ann mayor",
        "role create steward",
        "role delete steward",
        "ban mallory griefing",
        "mail send ann hello",
        "setnode 0 30 0 bricks",
        "save",
        "setwarp mine 1 80 1",
        "save",
        "room create match ?mode=ctf",
        "room create annex",
        "room join annex",
        "room password sesame",
        "room limit 5",
        "rotation add main",
        "setnode 0 30 0 stone",
        "save",
    ];
    answers(&data, &lines);
    wait_until(|| answers(&data, &["cluster status"]).contains("players 0/5"));
    assert_eq!(running.ask("stop"), "stopping");
    assert!(running.child.wait().unwrap().success());
    copy(&network.dir.path().join("store"), &to.join("store"));
    fs::write(to.join("etcd.json"), format!("{:#}\n", network.keys())).unwrap();
}
