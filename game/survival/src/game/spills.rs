//! Stacks that Loam 0.1 kept in the world's storage while there was no room among the entities.

use loam_items::Stack;
use loam_sim::{Fields, World};
use serde::Deserialize;

const PREFIX: &str = "spill_";

/// One stack, which is stored as TOML.
#[derive(Deserialize)]
struct Spill {
    dimension: usize,
    point: [f64; 3],
    stack: StoredStack,
}

#[derive(Deserialize)]
struct StoredStack {
    name: String,
    count: u16,
    wear: u16,
    fields: Fields,
}

pub(super) fn release(world: &mut World) {
    let waiting = world.storage.iter().filter(|(key, _)| key.starts_with(PREFIX));
    let read = waiting
        .filter_map(|(key, text)| Some((key.clone(), toml::from_slice::<Spill>(text).ok()?)));
    for (key, Spill { dimension, point, stack }) in Vec::from_iter(read) {
        if let Some(id) = world.dimension_ids().nth(dimension) {
            let stack = Stack {
                wear: stack.wear,
                fields: stack.fields,
                ..Stack::new(stack.name, stack.count)
            };
            world.within(id, |world| world.spill(point.into(), stack));
            world.storage.remove(&key);
        }
    }
}
