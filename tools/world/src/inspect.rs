//! What a box holds, as JSON.

use std::collections::BTreeMap;

use anyhow::Result;
use loam_items::{Inventory, Stack};
use loam_sim::{Entity, Fields, PlayerRecord};
use loam_voxel::{NodePos, Region};
use serde_json::{Value, json};

use crate::reader::Reader;

pub(crate) fn report(reader: &Reader, region: Region) -> Result<Value> {
    let (names, unplaced_entities) =
        (&reader.state.names, reader.state.dimensions.get(reader.dimension.index()));
    let (mut by_id, mut entities) = (
        vec![0_u64; loam_voxel::NODE_TYPES_MAX],
        unplaced_entities.map(|dimension| dimension.unplaced_entities.clone()).unwrap_or_default(),
    );
    // Keyed by position, which sorts them.
    let (mut metadata, mut timers) = (BTreeMap::new(), BTreeMap::new());
    reader.scan(region, |inside, block, extras| {
        match block.content.as_uniform() {
            Some(id) => by_id[usize::from(id.0)] += inside.node_count(),
            None => inside
                .nodes()
                .for_each(|pos| by_id[usize::from(block.content.get(pos.local()).0)] += 1),
        }
        let locate = |at| {
            let pos = Some(inside.min().block().node(at)).filter(|&pos| inside.contains(pos))?;
            Some((pos.0.to_array(), names.name(block.content.get(at))))
        };
        for ((pos, name), it) in
            extras.metadata.iter().filter_map(|(&at, it)| Some((locate(at)?, it)))
        {
            let (fields, inventories) = (fields(&it.fields), inventories(&it.inventory));
            metadata.insert(
                pos,
                json!({ "pos": pos, "name": name, "fields": fields, "inventories": inventories }),
            );
        }
        for ((pos, name), timer) in
            extras.timers.iter().filter_map(|(&at, it)| Some((locate(at)?, it)))
        {
            let [timeout, elapsed] =
                [timer.timeout_ms, timer.elapsed_ms].map(|ms| f64::from(ms) / 1e3);
            timers.insert(
                pos,
                json!({ "pos": pos, "name": name, "timeout": timeout, "elapsed": elapsed }),
            );
        }
        entities.extend(extras.entities);
    })?;
    let mut counts = BTreeMap::<_, u64>::new();
    for (id, count) in (0..=u16::MAX).zip(by_id).filter(|&(_, count)| count > 0) {
        *counts.entry(names.name(loam_voxel::ContentId(id))).or_default() += count;
    }
    entities.retain(|entity| region.contains(NodePos::containing(entity.body.position)));
    Ok(json!({
        "counts": counts,
        "metadata": Vec::from_iter(metadata.into_values()),
        "timers": Vec::from_iter(timers.into_values()),
        "entities": Vec::from_iter(entities.iter().map(entity)),
        "players": Vec::from_iter(reader.store.read_players()?.iter().filter(|record| record.dimension == reader.dimension).map(player)),
    }))
}

fn entity(entity: &Entity) -> Value {
    let itemstring = entity.stack.as_ref().map(loam_luanti::item_string);
    let fields = fields(&entity.fields);
    json!({
        "pos": entity.body.position,
        "name": entity.kind,
        "itemstring": itemstring,
        "staticdata": fields["staticdata"],
        "fields": fields,
    })
}

fn player(player: &PlayerRecord) -> Value {
    json!({
        "name": player.name,
        "pos": player.position,
        "yaw": player.look.yaw(),
        // Luanti's grows downwards.
        "pitch": 0.0 - player.look.pitch(),
        "hp": player.vitals.health,
        "breath": player.vitals.breath,
        "fields": fields(&player.fields),
        "inventories": inventories(&player.inventory),
    })
}

fn fields(fields: &Fields) -> Value {
    fields.iter().map(|(key, value)| (key.as_str(), String::from_utf8_lossy(value))).collect()
}

/// An empty slot is an empty string.
fn inventories(inventory: &Inventory) -> Value {
    let itemstring =
        |slot: &Option<Stack>| slot.as_ref().map(loam_luanti::item_string).unwrap_or_default();
    inventory
        .lists()
        .map(|(name, slots)| (name, Vec::from_iter(slots.iter().map(itemstring))))
        .collect()
}
