//! Lets a world that Luanti has made go on under its game: the game's side of [`loam_luanti::Import`].

mod rows;
mod setup;

use std::path::Path;

use anyhow::Result;
use base64ct::{Base64Unpadded, Encoding};
use loam_luanti::{Folders, LuaEntity, LuaGame, Records, Setup};
use loam_sim::{Entity, Rows};

use crate::{
    api::{stored_key, width_key},
    play::{Saved, unseen_entity},
};

/// Internal to Loam: any release may change it.
pub struct ImportedGame<'a> {
    /// A name or a folder, in place of the game that the world names.
    pub name: Option<&'a str>,
}

impl ImportedGame<'_> {
    /// For a world that was imported with stand-ins into `dest`: whether it could have gone on under the game,
    /// and if not, why.
    pub fn check(&self, src: &Path, dest: &Path, data: Option<&Path>) -> Result<()> {
        setup::find(self.name, Folders { src: &src.canonicalize()?, draft: dest, dest, data })
            .map(drop)
    }
}

impl LuaGame for ImportedGame<'_> {
    fn set_up(&self, folders: Folders) -> Result<Setup> {
        setup::run(self.name, folders)
    }

    fn field_key(&self, key: &[u8]) -> String {
        stored_key(key).into_owned()
    }

    fn width_key(&self, list: &str) -> String {
        width_key(list)
    }

    fn entity(&self, old: LuaEntity, saved_at: u64) -> Entity {
        let guid = old.guid.unwrap_or_else(|| fastrand::u128(..).to_be_bytes());
        let saved = Saved {
            is_lua: true,
            velocity: old.velocity,
            rotation: old.rotation,
            health: old.health,
            guid: format!("@{}", Base64Unpadded::encode_string(&guid)),
            saved_at,
            staticdata: old.staticdata,
            ..Saved::default()
        };
        unseen_entity(&old.name, old.position, saved)
    }

    fn rows(&self, records: &Records) -> Rows {
        rows::of_records(records)
    }
}
