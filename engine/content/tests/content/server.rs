//! The parts of ContentDB's API that a client reads, with the ways in which a server fails.

use std::{
    io::{self, BufRead, BufReader, Write},
    net::{Ipv4Addr, TcpListener, TcpStream},
    sync::{Arc, Mutex, MutexGuard},
    thread,
};

use loam_content::ContentDb;
use percent_encoding::percent_decode_str;
use serde_json::{Value, json};

use crate::rig::zip_of;

pub(crate) struct Server {
    pub(crate) client: ContentDb,
    state: Arc<Mutex<State>>,
}

#[derive(Default)]
pub(crate) struct State {
    pub(crate) packages: Vec<Hosted>,
    /// Paths that have the text in them fail in that way.
    pub(crate) fault: Option<(&'static str, Fault)>,
    pub(crate) requests: Vec<String>,
}

#[derive(Clone)]
pub(crate) struct Hosted {
    pub(crate) kind: &'static str,
    pub(crate) author: &'static str,
    pub(crate) name: &'static str,
    pub(crate) title: &'static str,
    pub(crate) release: u64,
    pub(crate) aliases: Vec<&'static str>,
    pub(crate) provides: Vec<&'static str>,
    pub(crate) depends: Vec<&'static str>,
    pub(crate) zip: Vec<u8>,
}

#[derive(Clone, Copy)]
pub(crate) enum Fault {
    Status(u16, &'static str),
    /// Half of the body comes, and then the connection ends.
    Cut,
    /// The same, with no length given.
    CutQuietly,
    RedirectLoop,
}

impl Hosted {
    pub(crate) fn a_mod(name: &'static str, depends: &[&'static str]) -> Self {
        let conf = format!("name = {name}\ndepends = {}", depends.join(","));
        Self {
            kind: "mod",
            author: "Ann Lee",
            name,
            title: name,
            release: 1,
            aliases: Vec::new(),
            provides: vec![name],
            depends: depends.to_vec(),
            zip: zip_of(&[("repo/init.lua", "first"), ("repo/mod.conf", &conf)]),
        }
    }

    fn key(&self) -> String {
        format!("{}/{}", self.author, self.name)
    }
}

impl Server {
    pub(crate) fn start(packages: Vec<Hosted>) -> Self {
        let listener = TcpListener::bind((Ipv4Addr::LOCALHOST, 0)).expect("a port is free");
        let url = format!("http://{}/", listener.local_addr().expect("it is bound"));
        let state = Arc::new(Mutex::new(State { packages, ..State::default() }));
        let shared = Arc::clone(&state);
        thread::spawn(move || listener.incoming().flatten().for_each(|it| _ = serve(&it, &shared)));
        Self { client: ContentDb::new(&url).expect("it is an address"), state }
    }

    pub(crate) fn state(&self) -> MutexGuard<'_, State> {
        self.state.lock().expect("the server has not panicked")
    }
}

fn serve(mut stream: &TcpStream, state: &Mutex<State>) -> io::Result<()> {
    let lines = BufReader::new(stream).lines().map_while(Result::ok);
    let head = Vec::from_iter(lines.take_while(|line| !line.is_empty()));
    let target = head.first().and_then(|line| line.split(' ').nth(1)).unwrap_or_default();
    let mut state = state.lock().expect("the test has not panicked");
    state.requests.push(target.to_owned());
    let fault = state.fault.filter(|(part, _)| target.contains(part)).map(|(_, fault)| fault);
    let (status, mut body) = match fault {
        Some(Fault::Status(status, body)) => (status, body.into()),
        Some(Fault::RedirectLoop) => (302, target.into()),
        _ => answer(&state.packages, target),
    };
    let mut head = format!("HTTP/1.1 {status} Status\r\nConnection: close\r\n");
    if status == 302 {
        head += &format!("Location: {}\r\n", String::from_utf8_lossy(&body));
    }
    if !matches!(fault, Some(Fault::CutQuietly)) {
        head += &format!("Content-Length: {}\r\n", body.len());
    }
    if matches!(fault, Some(Fault::Cut | Fault::CutQuietly)) {
        body.truncate(body.len() / 2);
    }
    stream.write_all(&[head.as_bytes(), b"\r\n", &body].concat())
}

/// The body of a redirect is its target.
fn answer(packages: &[Hosted], target: &str) -> (u16, Vec<u8>) {
    let decoded = |text| percent_decode_str(text).decode_utf8_lossy().into_owned();
    let (path, query) = target.split_once('?').unwrap_or((target, ""));
    let argument =
        |name| query.split('&').find_map(|it| it.strip_prefix(name)).map_or(String::new(), decoded);
    let path = decoded(path);
    let parts = Vec::from_iter(path.split('/').skip(1));
    let index = packages.iter().position(|it| path.contains(&format!("/packages/{}/", it.key())));
    let value = match (&parts[..], index.map(|index| (index, &packages[index]))) {
        (["api", "packages", ""], _) => {
            let found = packages.iter().filter(|it| it.title.contains(&argument("q=")));
            Value::from_iter(found.filter(|it| it.kind.contains(&argument("type="))).map(|it| {
                json!({"type": it.kind, "author": it.author, "name": it.name, "title": it.title,
                    "short_description": "Two\nlines", "release": it.release, "aliases": it.aliases,
                    "thumbnail": null})
            }))
        }
        (["api", "packages", _, _, ""], Some((_, it))) => {
            json!({"license": "MIT", "media_license": "CC0-1.0", "provides": it.provides})
        }
        (["api", "packages", _, _, "dependencies", ""], Some((_, it))) => {
            let dependency = |name: &&str| {
                let keys = packages.iter().filter(|it| it.provides.contains(name)).map(Hosted::key);
                json!({"name": name, "is_optional": false, "packages": Vec::from_iter(keys)})
            };
            json!({it.key(): Value::from_iter(it.depends.iter().map(dependency))})
        }
        (["packages", _, _, "releases", id, "download", ""], Some((index, it)))
            if *id == it.release.to_string() =>
        {
            return (302, format!("/uploads/{index}/{}.zip", it.name).into());
        }
        (["uploads", index, _], _) => {
            return (200, packages[index.parse::<usize>().expect("it was given")].zip.clone());
        }
        _ => return (404, br#"{"success": false, "error": "Package not found"}"#.into()),
    };
    (200, value.to_string().into())
}
