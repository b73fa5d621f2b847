//! Stacks that found no room among the entities. They wait in the world's storage until there is some.

use glam::DVec3;
use loam_items::Stack;
use loam_sim::World;
use loam_voxel::NodePos;
use serde::{Deserialize, Serialize};

use crate::shorthand::{FieldsExt, SECOND};

const PREFIX: &str = "spill_";
/// Any more are lost, and logged.
const WAITING_MAX: usize = 4096;
/// In each second. They take turns, so that some which never find room hold up no others.
const RETRIES_MAX: usize = 64;

#[derive(Serialize, Deserialize)]
struct Spill {
    dimension: usize,
    point: [f64; 3],
    stack: Stack,
}

fn keys(world: &World) -> impl Iterator<Item = &String> {
    let from_first = world.storage.range(PREFIX.to_owned()..).map(|(key, _)| key);
    from_first.take_while(|key| key.starts_with(PREFIX))
}

pub(crate) fn keep(world: &mut World, point: DVec3, stack: Stack) {
    let waiting = keys(world).count();
    let spill = Spill { dimension: world.dimension_id().index(), point: point.into(), stack };
    match toml::to_string(&spill) {
        Ok(text) if waiting < WAITING_MAX => {
            let mut names =
                (waiting..).map(|serial| format!("{PREFIX}{:012}_{serial}", world.game_time()));
            if let Some(free) = names.find(|key| !world.storage.contains_key(key)) {
                world.storage.keep(&free, text);
            }
        }
        _ => {
            tracing::warn!("{} could not be dropped at {}", spill.stack, NodePos::containing(point))
        }
    }
}

pub(crate) fn retry(world: &mut World) {
    if !world.game_time().is_multiple_of(SECOND) {
        return;
    }
    let turns = keys(world).count().div_ceil(RETRIES_MAX).max(1);
    let turn = (world.game_time() / SECOND % turns as u64) as usize;
    for key in Vec::from_iter(keys(world).skip(turn * RETRIES_MAX).take(RETRIES_MAX).cloned()) {
        let spill = world.storage.text(&key).and_then(|text| toml::from_str::<Spill>(text).ok());
        let here = world.dimension_id().index();
        if spill.is_none_or(|it| {
            it.dimension == here && world.drop_item(it.point.into(), it.stack).is_ok()
        }) {
            world.storage.remove(&key);
        }
    }
}
