//! The map in bulk, timers, searches, and the work that is due in it. Positions come back as flat arrays.

use glam::IVec3;
use loam_protocol::EntityId;
use loam_sim::{Flag, NodeTimer, World};
use loam_voxel::{BlockPos, ChunkPos, ContentId, LocalPos, Node, NodePos, Region};
use mlua::{AnyUserData, Error, LuaString, Result, UserDataRef, Value};

use super::{Api, direct::with_volume, node_pos, region};
use crate::{
    land::{NodeSet, find_in, find_near, is_barred},
    play::locate,
};

/// Luanti's own limit.
const SEARCHED_NODES_MAX: u64 = 150_000_000;
const FOUND_NODES_MAX: u64 = 1 << 24;
/// The tick waits for each block that is read.
const LOADED_BLOCKS_MAX: u64 = 1 << 18;
/// Each chunk is generated while the tick waits.
const REGENERATED_CHUNKS_MAX: u64 = 512;

pub(super) fn add(api: &Api) -> Result<()> {
    add_blocks(api)?;
    add_searches(api)?;
    add_due_work(api)?;
    api.add_for_world("get_timer", |_, world, _, (x, y, z): (i32, i32, i32)| {
        let timer = world
            .load_block(node_pos(x, y, z).block())
            .then(|| world.timer(node_pos(x, y, z)))
            .flatten();
        Ok(timer.map_or((0.0, 0.0), |it| {
            (f64::from(it.timeout_ms) / 1e3, f64::from(it.elapsed_ms) / 1e3)
        }))
    })?;
    api.add_for_world(
        "set_timer",
        |_, world, state, (x, y, z, timeout_s, elapsed_s): (i32, i32, i32, f64, f64)| {
            let [timeout_ms, elapsed_ms] =
                [timeout_s, elapsed_s].map(|seconds| (seconds * 1e3).round() as u32);
            state.land.set_timer(
                world,
                node_pos(x, y, z),
                (timeout_s != 0.0)
                    .then_some(NodeTimer { timeout_ms: timeout_ms.max(1), elapsed_ms }),
            );
            Ok(())
        },
    )?;
    api.add_for_world("admits_use", |_, world, _, (id, x, y, z): (u32, i32, i32, i32)| {
        let pos = node_pos(x, y, z);
        let holds_items =
            world.metadata(pos).is_some_and(|it| it.inventory.lists().next().is_some());
        Ok(world.admits_for(EntityId(id), pos, if holds_items { Flag::Chests } else { Flag::Use }))
    })?;
    api.add_for_world("is_claimed", |_, world, _, (x, y, z, name): (i32, i32, i32, LuaString)| {
        let name = name.to_string_lossy().parse().ok();
        let (dimension, place) = locate(world, IVec3::new(x, y, z).as_dvec3());
        let pos = NodePos::containing(place);
        Ok(world.within(dimension, |it| it.is_protected_from(name.as_ref(), pos)) == Some(true))
    })?;
    api.add_for_state("is_barred", |_, world, state, (x, y, z): (i32, i32, i32)| {
        let (Some(world), pos) = (world.as_deref_mut(), node_pos(x, y, z)) else {
            return Ok(false);
        };
        // A lock is in the metadata, which this loads.
        _ = state.land.metadata(world, pos);
        Ok(is_barred(world, pos))
    })
}

fn limited(
    corners: [i32; 6],
    what: &str,
    count: fn(Region) -> u64,
    count_max: u64,
) -> Result<Region> {
    let area = region(corners);
    if count(area) > count_max {
        return Err(Error::runtime(format!("the area has more than {count_max} {what}")));
    }
    Ok(area)
}

fn add_blocks(api: &Api) -> Result<()> {
    api.add_for_world("read_volume", |_, world, state, (volume, corners): (Value, [i32; 6])| {
        with_volume(&volume, |volume| {
            region(corners)
                .intersection(volume.region())
                .into_iter()
                .for_each(|part| state.land.read(world, part, volume))
        })
    })?;
    api.add_for_world("write_volume", |_, world, state, volume: Value| {
        with_volume(&volume, |volume| state.land.write(world, volume))
    })?;
    // Returns whether all of it is there.
    api.add_for_world("load_area", |_, world, state, corners: [i32; 6]| {
        let blocks = limited(corners, "blocks", Region::block_count, LOADED_BLOCKS_MAX)?.blocks();
        Ok(blocks.filter(|&pos| !state.land.shell.load(world, pos)).count() == 0)
    })?;
    api.add_for_world("block_status", |_, world, state, (x, y, z): (i32, i32, i32)| {
        let pos = node_pos(x, y, z).block();
        Ok(match world.map().contains(pos) {
            true => 2 + u8::from(state.land.activation.active().contains(&pos)),
            false => u8::from(state.land.emerging.awaits(pos)),
        })
    })?;
    api.add_for_world("list_blocks", |_, world, state, is_active: bool| {
        let blocks = world
            .map()
            .blocks()
            .map(|(pos, _)| pos)
            .filter(|pos| !is_active || state.land.activation.active().contains(pos));
        Ok(Vec::from_iter(blocks.flat_map(|pos| pos.0.to_array())))
    })?;
    api.add_for_world("set_active_blocks", |_, world, _, blocks: Vec<[i32; 3]>| {
        let blocks =
            blocks.into_iter().map(|[x, y, z]| node_pos(x, y, z)).filter(|pos| pos.is_in_world());
        world.set_active_areas(blocks.map(Region::at).collect());
        Ok(())
    })?;
    api.add_for_world("regenerate", |_, world, _, corners: [i32; 6]| {
        let area = limited(corners, "chunks", Region::chunk_count, REGENERATED_CHUNKS_MAX)?;
        let chunks = area.chunks().filter(|&chunk| regenerate(world, chunk, area));
        Ok(Vec::from_iter(chunks.map(|chunk| chunk.origin().0.to_array())))
    })
}

/// Makes the stored blocks of the chunk that `area` touches anew, and returns whether there were any.
fn regenerate(world: &mut World, chunk: ChunkPos, area: Region) -> bool {
    let is_wanted = |pos: BlockPos| pos.region().intersection(area).is_some();
    let stored =
        Vec::from_iter(chunk.blocks().filter(|&pos| is_wanted(pos) && world.load_block(pos)));
    // Mods then work on the whole chunk again.
    let is_protected =
        || chunk.blocks().any(|it| it.region().nodes().any(|pos| is_barred(world, pos)));
    if stored.is_empty() || is_protected() {
        return false;
    }
    let blocks = world.registry.chunk_generator(0).generate(chunk).blocks;
    for pos in stored {
        for at in LocalPos::all() {
            world.set_node(pos.node(at), blocks[pos.index_in_chunk()].node(at));
        }
        let extras = world.block_extras(pos).cloned().unwrap_or_default();
        extras.metadata.keys().for_each(|&at| world.remove_metadata(pos.node(at)));
        extras.timers.keys().for_each(|&at| world.set_timer(pos.node(at), None));
        for id in Vec::from_iter(world.entities().in_block(pos).map(|(id, _)| id)) {
            world.entities_mut().remove(id);
        }
    }
    true
}

fn add_searches(api: &Api) -> Result<()> {
    api.add("new_node_set", |lua, _, ids: Vec<u16>| -> Result<AnyUserData> {
        lua.create_any_userdata(NodeSet::from(Vec::from_iter(ids.into_iter().map(ContentId))))
    })?;
    // Returns each node as four 32-bit numbers: its position and its content id.
    api.add_for_world(
        "find_in",
        |lua,
         world,
         _,
         (corners, wanted, needs_air_above): ([i32; 6], UserDataRef<NodeSet>, bool)| {
            let nodes_max = if wanted.contains(ContentId::IGNORE) {
                FOUND_NODES_MAX
            } else {
                SEARCHED_NODES_MAX
            };
            let mut found = find_in(
                world.map(),
                limited(corners, "nodes", Region::node_count, nodes_max)?,
                &wanted,
                needs_air_above,
            );
            found.sort_unstable_by_key(|(pos, _)| {
                if needs_air_above {
                    [pos.0.x, pos.0.z, pos.0.y]
                } else {
                    [pos.0.z, pos.0.y, pos.0.x]
                }
            });
            let numbers = found.into_iter().flat_map(|(pos, id)| {
                pos.0.extend(world.registry.nodes.acting(id).0.into()).to_array()
            });
            lua.create_string(Vec::from_iter(numbers.flat_map(i32::to_ne_bytes)))
        },
    )?;
    api.add_for_world(
        "find_near",
        |_,
         world,
         _,
         (x, y, z, radius, wanted, includes_centre): (
            i32,
            i32,
            i32,
            i32,
            UserDataRef<NodeSet>,
            bool,
        )| {
            // A larger cube has more nodes than any search may have.
            let (centre, radius) = (node_pos(x, y, z), radius.min(265));
            let found = centre
                .is_in_world()
                .then(|| find_near(world.map(), centre, radius, &wanted, includes_centre))
                .flatten();
            Ok((found.map(|it| it.0.x), found.map(|it| it.0.y), found.map(|it| it.0.z)))
        },
    )?;
    api.add_for_world("find_metadata", |_, world, _, corners: [i32; 6]| {
        let (area, mut found) =
            (limited(corners, "blocks", Region::block_count, LOADED_BLOCKS_MAX)?, Vec::new());
        for pos in area.blocks() {
            let places = world
                .load_block(pos)
                .then(|| world.block_extras(pos))
                .flatten()
                .into_iter()
                .flat_map(|it| it.metadata.keys());
            found.extend(
                places
                    .map(|&at| pos.node(at))
                    .filter(|&at| area.contains(at))
                    .flat_map(|at| at.0.to_array()),
            );
        }
        Ok(found)
    })
}

fn flat_nodes(nodes: Vec<(NodePos, Node)>) -> Vec<i32> {
    nodes
        .into_iter()
        .flat_map(|(NodePos(at), node)| {
            [at.x, at.y, at.z, node.content.0.into(), node.param2.into()]
        })
        .collect()
}

fn add_due_work(api: &Api) -> Result<()> {
    api.add_for_world("emerge", |_, _, state, (number, corners): (u32, [i32; 6])| {
        state.land.emerging.request(number, region(corners));
        Ok(region(corners).block_count() as f64)
    })?;
    api.add_for_world("take_emerged", |_, world, state, ()| {
        let done = state.land.emerging.poll(world).into_iter();
        Ok(Vec::from_iter(done.flat_map(|(number, pos, outcome)| {
            [number as i32, pos.0.x, pos.0.y, pos.0.z, outcome as i32]
        })))
    })?;
    api.add_for_world("wake_liquid", |_, _, state, (x, y, z): (i32, i32, i32)| {
        state.land.liquids.push(node_pos(x, y, z));
        Ok(())
    })?;
    api.add_for_world("wake_liquids", |_, world, state, corners: [i32; 6]| {
        region(corners).blocks().for_each(|pos| state.land.liquids.wake_block(world, pos));
        Ok(())
    })?;
    api.add_for_world("flow", |_, world, state, (begins_round, wants_changes): (bool, bool)| {
        let flowed = state.land.liquids.flow(world, begins_round);
        state
            .land
            .changed
            .iter_mut()
            .for_each(|changed| changed.extend(flowed.changed.iter().map(|(pos, _)| pos.block())));
        Ok((flat_nodes(flowed.floods), wants_changes.then(|| flat_nodes(flowed.changed))))
    })?;
    // Returns the seconds that the block has missed, each LBM's index and places, and the entities that lie in it.
    api.add_for_world("wake_block", |lua, world, state, ()| {
        let Some(woken) = state.land.wake_next(world) else { return Ok((None, None, None)) };
        let entities = Vec::from_iter(world.entities().in_block(woken.pos).map(|(id, _)| id.0));
        let flat = |(index, places): (usize, Vec<NodePos>)| {
            Vec::from_iter(
                [index as i32].into_iter().chain(places.iter().flat_map(|it| it.0.to_array())),
            )
        };
        let lbms = (!woken.lbms.is_empty())
            .then(|| lua.create_sequence_from(woken.lbms.into_iter().map(flat)))
            .transpose()?;
        Ok((Some(woken.missed_s), lbms, Some(entities).filter(|it| !it.is_empty())))
    })?;
    // Returns each ABM's index and place in one block, and how many entities are in that block and around it.
    api.add_for_world("next_abms", |_, world, state, ()| {
        let Some((pos, picked)) = state.land.abms.next_block(world) else {
            return Ok((None, 0, 0));
        };
        let count = |pos| world.entities().in_block(pos).count();
        let picked = Vec::from_iter(
            picked.into_iter().flat_map(|(index, NodePos(at))| [index as i32, at.x, at.y, at.z]),
        );
        Ok((Some(picked), count(pos), pos.region().grown(1).blocks().map(count).sum()))
    })?;
    api.add_for_world("take_changed_blocks", |_, _, state, ()| {
        Ok(Vec::from_iter(
            state.land.changed.get_or_insert_default().drain().flat_map(|pos| pos.0.to_array()),
        ))
    })
}
