//! What an import asks of the crate that runs Lua games, when the world is to go on under its own.

use std::{fmt, path::Path};

use anyhow::Result;
use glam::DVec3;
use loam_protocol::PlayerName;
use loam_sim::{Entity, Rows};
use loam_voxel::BlockPos;

/// Finds a world's game, and knows how that keeps what Luanti kept.
pub trait LuaGame: Sync {
    /// Called before the map is read, once the old world's other files are in the draft. Fails with
    /// [`MissingGame`] if the game or a mod cannot be found.
    fn set_up(&self, folders: Folders) -> Result<Setup>;

    /// The name of the field that holds a mod's key.
    fn field_key(&self, key: &[u8]) -> String;

    /// The name of the field that holds a list's width.
    fn width_key(&self, list: &str) -> String;

    /// `saved_at` is the game time in ticks.
    fn entity(&self, entity: LuaEntity, saved_at: u64) -> Entity;

    fn rows(&self, records: &Records) -> Rows;
}

#[derive(Clone, Copy)]
pub struct Folders<'a> {
    pub src: &'a Path,
    /// The new world while it is made, and where it will be.
    pub draft: &'a Path,
    pub dest: &'a Path,
    pub data: Option<&'a Path>,
}

pub struct Setup {
    /// What `world.toml` is to name.
    pub game: String,
    /// For the report: which game it is, and where.
    pub description: String,
    /// Whether the game can find a spawn point on the old land.
    pub finds_spawn: bool,
    /// The name that Luanti's settings make the admin.
    pub admin: Option<String>,
    pub notes: Vec<String>,
}

/// The world cannot go on under its game, but can be imported with stand-ins.
#[derive(Debug)]
pub struct MissingGame(pub String);

impl fmt::Display for MissingGame {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.write_str(&self.0)
    }
}

impl std::error::Error for MissingGame {}

#[derive(Default)]
pub struct LuaEntity {
    pub name: String,
    pub staticdata: Vec<u8>,
    pub position: DVec3,
    pub health: u16,
    /// In nodes a second.
    pub velocity: [f64; 3],
    /// Pitch, yaw and roll, in radians.
    pub rotation: [f64; 3],
    /// Older versions of Luanti have none.
    pub guid: Option<[u8; 16]>,
}

/// What Luanti keeps for a game, beside the map and the players.
#[derive(Default)]
pub struct Records {
    pub storage: Vec<StorageEntry>,
    pub logins: Vec<Login>,
    /// Each LBM's name, and the game time in ticks from which the world has had it.
    pub lbms: Vec<(String, u64)>,
    /// Each block, and how often mods have asked for it.
    pub force_loaded: Vec<(BlockPos, u64)>,
    /// The bans that the server takes over, each with its address.
    pub bans: Vec<(PlayerName, String)>,
    pub day_count: u32,
}

pub struct StorageEntry {
    pub mod_name: String,
    pub key: Vec<u8>,
    pub value: Vec<u8>,
}

pub struct Login {
    pub name: PlayerName,
    /// By Luanti's names.
    pub privileges: Vec<String>,
    /// Seconds since 1970. `None` for somebody whom the game has yet to meet.
    pub last_s: Option<i64>,
}
