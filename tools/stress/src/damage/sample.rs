//! The undamaged data, which has some of each kind of thing that a server stores.

use std::path::Path;

use anyhow::{Context, Result, ensure};
use loam_mapgen::Terrain;
use loam_protocol::PlayerName;
use loam_sim::{Estate, PlayerRecord};
use loam_store::{SavePoint, Seed, Store, WorldConfig};
use tempfile::TempDir;

use super::{
    Original, read,
    verify::{Part, read_world},
    write,
};
use crate::server::ServerProcess;

/// How the keys begin of: the blocks of two dimensions, claims, the audit log and its index, players,
/// regions, mods' rows, scores and the state.
const WORLD_KEYS: [&str; 10] =
    ["b\0\0", "b\0\x01", "c", "h", "t", "p", "r#region/", "rmod/", "s", "w"];
/// The same for accounts, bans, mail, the allow-list, mutes and roles.
const ACCOUNT_KEYS: [&str; 6] = ["a", "b", "i", "l", "m", "o"];

/// Makes the data over several runs, so that there are several tables, and at last with work that
/// is only in the logs.
pub(super) fn make_originals() -> Result<Vec<Original>> {
    let (dir, mut originals, mut earlier) = (TempDir::new()?, Vec::new(), Vec::new());
    let world = dir.path().join(Part::World.folder());
    let mut config = WorldConfig::new(Seed(42), "survival");
    config.generator.params.terrain = Terrain::Flat;
    Store::create(&world, &config)?;
    for run in 0..4 {
        let mut server = ServerProcess::start(dir.path(), &[])?;
        for step in 0..3 {
            server.ask(&format!("{}\nsave", commands(run, step)), "saved")?;
        }
        if run == 1 || run == 2 {
            server.ask("backup\nsave", "saved")?;
        }
        if run == 3 {
            server.kill()?;
        } else {
            server.stop()?;
        }
        let parts = match run {
            2 => &[Part::World, Part::Accounts, Part::Backups][..],
            3 => &[Part::World, Part::Accounts],
            _ => &[],
        };
        for &part in parts {
            let (files, copy) = (read(&dir.path().join(part.folder()))?, TempDir::new()?);
            write(&files, copy.path())?;
            let contents = part.contents(copy.path())?;
            let prefixes = match part {
                Part::World => &WORLD_KEYS[..],
                Part::Accounts => &ACCOUNT_KEYS,
                Part::Backups => &[],
            };
            for prefix in prefixes {
                let has_one = contents.keys().any(|key| key.starts_with(prefix.as_bytes()));
                ensure!(has_one, "the sample of {part:?} has no key that begins with {prefix:?}");
            }
            let (is_killed, earlier) = (run == 3, earlier.clone());
            originals.push(Original { part, is_killed, files, contents, earlier });
        }
        if run < 3 {
            earlier.push(read_world(&Store::open_to_read(&world)?)?);
        }
        if run == 0 {
            add_players_and_rows(&world)?;
            earlier.push(read_world(&Store::open_to_read(&world)?)?);
        }
    }
    Ok(originals)
}

fn commands(run: u32, step: u32) -> String {
    let (name, y) = (format!("player{run}{step}"), 20 + run);
    let mut lines = vec![
        format!("setnode {step} {y} 0 chest"),
        format!("execute in underworld run setnode {step} {y} 0 chest"),
        format!("region add area{run}{step} {step} {y} 0 {step} {y} 0"),
        format!("scoreboard add points\nscore set {name} points {step}"),
        format!("account password {name} a long password\nmail send {name} hello"),
        format!("role create role{run}{step}\nallow add {name}\nmute {name}\nban {name}"),
    ];
    // What is deleted must stay so, although an older table still has it.
    if run > 0 && step == 0 {
        lines.push(format!("region remove area{0}0\nunban player{0}0", run - 1));
    }
    lines.join("\n")
}

/// Adds what the console cannot make.
fn add_players_and_rows(world: &Path) -> Result<()> {
    let store = Store::open(world, WorldConfig::read(world)?.context("there is no world")?)?;
    let mut point = SavePoint { state: store.read_state()?, ..SavePoint::default() };
    let (owner, spawn) = ("ann".parse::<PlayerName>()?, point.state.spawn.unwrap_or_default());
    point.players.push(PlayerRecord::newcomer(owner.clone(), spawn));
    point.estates.push(Estate { friends: vec!["bob".parse()?], ..Estate::new(owner) });
    for length in [1, 300] {
        let key = format!("mod/notes/{}", "x".repeat(length));
        point.state.rows.set(key.as_bytes(), Some(b"a note".as_slice()));
    }
    Ok(store.write(point)?)
}
