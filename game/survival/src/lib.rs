//! The bundled game: content as TOML, textures and sounds, and rules in Rust.
//!
//! Internal to Loam: any release may change it.

mod circuits;
mod combat;
pub mod content;
mod creatures;
mod ctf;
mod dimensions;
mod dragon;
mod feedback;
mod game;
mod imported;
mod items;
mod nodes;
mod players;
mod util;
mod vehicles;
mod villages;
mod weather;

use std::path::Path;

use loam_protocol::Lineup;
use loam_sim::{Game, GameFactory, ImportRules};

pub use crate::imported::StandIns;
use crate::{content::Catalog, ctf::CaptureTheFlag, game::Rules, players::mode::Mode};

/// Makes the game for a room.
pub struct Survival;

impl GameFactory for Survival {
    fn modes(&self) -> &[&str] {
        const MODES: [&str; 4] = [Mode::NAMES[0], Mode::NAMES[1], Mode::NAMES[2], ctf::MODE];
        &MODES
    }

    fn lineup(&self, mode: &str) -> Option<Lineup> {
        (mode == ctf::MODE).then(ctf::lineup)
    }

    fn make(&self, mode: &str, world: &Path) -> Result<Box<dyn Game>, String> {
        let catalog =
            Catalog::load(Some(&world.join("packs"))).map_err(|error| error.to_string())?;
        if mode == ctf::MODE {
            return Ok(Box::new(CaptureTheFlag::new(catalog)));
        }
        let mut rules =
            Rules::new(catalog, Mode::named(mode).ok_or_else(|| format!("unknown mode {mode:?}"))?);
        rules.stand_ins = StandIns::read(world, &rules.catalog)?;
        Ok(Box::new(rules))
    }

    fn import_rules(&self) -> Option<ImportRules> {
        Some(ImportRules {
            node_stand_in: StandIns::usual_node,
            item_stand_in: StandIns::usual_item,
        })
    }
}
