//! The bundled game: content as TOML, textures and sounds, and rules in Rust.
//!
//! `content` reads the TOML and the packs. `game` answers the engine's hooks, and hands each to the
//! folder for its subject. `ctf` is a second game around the first. The manual's page on the architecture
//! gives the order in which the folders may use each other.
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
mod gear;
mod imported;
mod items;
mod nodes;
mod players;
mod progress;
mod sites;
mod util;
mod vehicles;
mod villages;
mod weather;

use std::path::Path;

use loam_protocol::Lineup;
use loam_sim::{Game, GameFactory, GamePlaces, ImportRules};

pub use crate::imported::StandIns;
use crate::{content::Catalog, ctf::CaptureTheFlag, game::SurvivalGame, players::mode::Mode};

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
        self.make_in(mode, GamePlaces::new(world, None))
    }

    fn make_in(&self, mode: &str, places: GamePlaces) -> Result<Box<dyn Game>, String> {
        let world = places.world;
        let folders =
            Vec::from_iter(places.data.into_iter().chain([world]).map(|it| it.join("packs")));
        let catalog = Catalog::load_shared(&folders).map_err(|error| error.to_string())?;
        let stand_ins = StandIns::read(world, &catalog)?;
        if mode == ctf::MODE {
            return Ok(Box::new(CaptureTheFlag::new(SurvivalGame::new(
                catalog,
                stand_ins,
                Mode::Spectator,
            ))));
        }
        let mode = Mode::named(mode).ok_or_else(|| format!("unknown mode {mode:?}"))?;
        Ok(Box::new(SurvivalGame::new(catalog, stand_ins, mode)))
    }

    fn import_rules(&self) -> Option<ImportRules> {
        Some(ImportRules {
            node_stand_in: StandIns::usual_node,
            item_stand_in: StandIns::usual_item,
        })
    }
}
