//! What a level keeps for its community: teleports under way, players' own skins, and who is shown the regions.

mod places;
mod skins;
mod teleports;

use std::{collections::BTreeSet, time::Duration};

use loam_protocol::{EntityId, Event};
use loam_sim::{Audience, World};

pub(crate) use self::{
    places::{BACK_FIELD, Place, WARP_PREFIX, decode, encode, warps},
    skins::Skins,
    teleports::Teleports,
};
use crate::land::Land;

/// In a player's fields, if they have agreed to be shown on the live map.
pub(crate) const SHOWN_ON_MAP_FIELD: &str = "#livemap";
/// Regions are drawn afresh once in so many ticks.
const OUTLINE_TICKS: u64 = 20;

#[derive(Default)]
pub(crate) struct Community {
    pub(crate) teleports: Teleports,
    pub(super) skins: Skins,
    sees_regions: BTreeSet<EntityId>,
}

impl Community {
    /// Returns whether the player is now shown the regions.
    pub(crate) fn toggle_regions(&mut self, world: &mut World, id: EntityId) -> bool {
        let was_on = self.sees_regions.remove(&id);
        if was_on {
            world.send(Audience::Player(id), Event::Outlines(Vec::new()));
        } else {
            self.sees_regions.insert(id);
            send_outlines(world, id);
        }
        !was_on
    }

    pub(super) fn forget(&mut self, id: EntityId) {
        self.teleports.forget(id);
        self.skins.forget(id);
        self.sees_regions.remove(&id);
    }

    pub(super) fn tend(&mut self, world: &mut World, land: &mut Land, now: Duration, tick: u64) {
        let wall_s = land.wall_s();
        self.teleports.advance(world, land, now, wall_s);
        for &id in &self.sees_regions {
            if (tick + u64::from(id.0)).is_multiple_of(OUTLINE_TICKS) {
                send_outlines(world, id);
            }
        }
    }
}

fn send_outlines(world: &mut World, id: EntityId) {
    let dimension = world.player(id).map(|it| it.dimension()).unwrap_or_default();
    let outlines = world.within(dimension, |world| Some(world.outlines_around(world.player(id)?)));
    world.send(Audience::Player(id), Event::Outlines(outlines.flatten().unwrap_or_default()));
}
