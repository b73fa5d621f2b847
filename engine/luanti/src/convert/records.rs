//! Gathers what a Lua game needs beside the map and the players.

use anyhow::Result;
use glam::IVec3;
use loam_host::ImportedBan;
use loam_sim::TICKS_PER_SECOND;
use loam_voxel::BlockPos;

use crate::{
    Login, Records,
    read::{lua_table, mod_storage, settings::Settings, world::LuantiWorld},
};

pub(crate) const FORCE_LOADED_FILE: &str = "force_loaded.txt";

pub(crate) fn read(
    source: &LuantiWorld,
    environment: &Settings,
    logins: Vec<Login>,
    bans: &[ImportedBan],
) -> Result<Records> {
    let introductions = environment.text("lbm_introduction_times").unwrap_or_default();
    let lbm = |entry: &str| {
        let (name, seconds) = entry.rsplit_once('~')?;
        Some((name.to_owned(), ticks(seconds.parse().ok()?)))
    };
    let forced = lua_table::read(&source.dir.join(FORCE_LOADED_FILE))?;
    let forced = forced.as_object().into_iter().flatten();
    let ban = |it: &ImportedBan| Some((it.name.clone()?, it.address?.to_string()));
    Ok(Records {
        storage: mod_storage::read(source)?,
        logins,
        lbms: introductions.split(';').filter_map(lbm).collect(),
        force_loaded: forced
            .filter_map(|(hash, count)| Some((unhash(hash.parse().ok()?), count.as_u64()?)))
            .collect(),
        bans: bans.iter().filter_map(ban).collect(),
        day_count: environment.number("day_count").unwrap_or(0),
    })
}

pub(crate) fn ticks(seconds: u32) -> u64 {
    u64::from(seconds) * u64::from(TICKS_PER_SECOND)
}

/// Undoes `core.hash_node_position`.
fn unhash(hash: f64) -> BlockPos {
    BlockPos(IVec3::from(
        [0, 16, 32].map(|shift| i32::from((hash as u64 >> shift) as u16) - 0x8000),
    ))
}
