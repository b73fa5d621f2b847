//! Asks an installed Minetest, or Luanti, what land it generates.

use std::{
    env, fs,
    net::UdpSocket,
    process::{Command, Stdio},
};

use tempfile::TempDir;

const SETTINGS: &str = "
bind_address = 127.0.0.1
ipv6_server = false
server_announce = false
server_unload_unused_data_timeout = 3600
mg_name = v7
mg_flags = nocaves, nodungeons, nolight, nodecorations, nobiomes, noores
mgv7_spflags = mountains, ridges, nofloatlands, nocaverns
";

/// Returns a line for each column, in the format that `minetest.lua` describes.
pub(crate) fn generate_columns(seed: u64, columns: &[(i32, i32)]) -> String {
    let home = TempDir::new().expect("a temporary folder");
    let port = UdpSocket::bind("127.0.0.1:0").and_then(|probe| probe.local_addr());
    let port = port.expect("a free port").port();
    let settings = format!("{SETTINGS}port = {port}\nfixed_map_seed = {seed}\n");
    let asked = String::from_iter(columns.iter().map(|(x, z)| format!("{x} {z}\n")));
    fs::create_dir_all(home.path().join("world/game/mods/columns")).expect("a writable folder");
    for (path, text) in [
        ("minetest.conf", &*settings),
        ("world/world.mt", "gameid = columns\nbackend = dummy\n"),
        ("world/asked.txt", &asked),
        ("world/game/game.conf", "title = Columns\n"),
        ("world/game/mods/columns/mod.conf", "name = columns\n"),
        ("world/game/mods/columns/init.lua", include_str!("minetest.lua")),
    ] {
        fs::write(home.path().join(path), text).expect("a writable folder");
    }

    let mut server = server();
    server.arg("--config").arg(home.path().join("minetest.conf"));
    server.arg("--world").arg(home.path().join("world")).args(["--logfile", ""]);
    let output = server.env_clear().env("HOME", home.path()).stdin(Stdio::null()).output();
    let log = output.expect("Minetest starts").stderr;
    fs::read_to_string(home.path().join("world/columns.tsv"))
        .unwrap_or_else(|_| panic!("Minetest wrote no columns:\n{}", String::from_utf8_lossy(&log)))
}

fn server() -> Command {
    let path = env::var_os("PATH").unwrap_or_default();
    let program = env::split_paths(&path)
        .chain(["/usr/games".into()])
        .flat_map(|folder| ["luanti", "minetest"].map(|name| folder.join(name)))
        .find(|program| program.is_file())
        .expect("neither luanti nor minetest is installed; `tools/run test` installs one");
    let mut command = Command::new(program);
    command.arg("--server");
    command
}
