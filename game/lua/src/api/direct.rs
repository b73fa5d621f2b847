//! The primitives that Lua calls through LuaJIT's FFI, which costs nanoseconds and keeps a compiled loop whole.
//! `lua/base/native.lua` declares them to match. None of them may panic.
#![expect(unsafe_code, reason = "Lua's arrays come as pointers")]

use std::slice;

use glam::{DVec3, IVec3, UVec3, Vec3};
use loam_luanti_mapgen::{Noise, Volume};
use loam_physics::Look;
use loam_protocol::EntityId;
use loam_voxel::{ContentId, Node, NodeFlags, NodePos, Region};
use mlua::{Error, LightUserData, Result, Value};

use super::{Api, holdings, in_world};
use crate::{
    land::{parts, rows},
    play::{Collision, finite},
};

/// A VoxelManip's arrays, which `lua/map/volume.lua` owns and keeps at that size.
#[repr(C)]
struct RawVolume {
    min: [i32; 3],
    max: [i32; 3],
    content: *mut ContentId,
    param2: *mut u8,
}

/// Which of an object's vectors is meant.
const POSITION: i32 = 0;
const VELOCITY: i32 = 1;
const ACCELERATION: i32 = 2;
/// Of a player: the yaw and the pitch. An entity's can only be set.
const LOOK: i32 = 3;
/// Of a player: how far forward and to the right they steer, and their buttons.
const CONTROLS: i32 = 4;

pub(super) fn add(api: &Api) -> Result<()> {
    let functions = [
        ("get_node", get_node as *mut _),
        ("get_content", get_content as *mut _),
        ("get_light", get_light as *mut _),
        ("set_node", set_node as *mut _),
        ("get_field", get_field as *mut _),
        ("set_field", set_field as *mut _),
        ("abm_holds", abm_holds as *mut _),
        ("read_light", read_light as *mut _),
        ("get_vector", get_vector as *mut _),
        ("set_vector", set_vector as *mut _),
        ("get_collisions", get_collisions as *mut _),
        ("noise_2d", noise_2d as *mut _),
        ("noise_3d", noise_3d as *mut _),
        ("noise_map", noise_map as *mut _),
        ("seconds", seconds as *mut _),
    ];
    api.table.raw_set(
        "direct",
        api.lua
            .create_table_from(functions.map(|(name, function)| (name, LightUserData(function))))?,
    )
}

/// Runs `work` on the arrays of a `loam_volume`.
pub(super) fn with_volume<R>(raw: &Value, work: impl FnOnce(&mut Volume) -> R) -> Result<R> {
    if !matches!(raw, Value::Other(_)) {
        return Err(Error::runtime("this takes a VoxelManip"));
    }
    // SAFETY: only `lua/` can call a primitive, and the only cdata that it passes is a `loam_volume` whose arrays have
    // one element for each node, and which it holds for the length of the call. No Lua runs meanwhile.
    let mut volume = unsafe {
        let raw = &*raw.to_pointer().cast::<RawVolume>();
        let region = Region::between(NodePos(raw.min.into()), NodePos(raw.max.into()));
        let count = region.node_count() as usize;
        Volume::new(
            region,
            slice::from_raw_parts_mut(raw.content, count),
            slice::from_raw_parts_mut(raw.param2, count),
        )
    };
    Ok(work(&mut volume))
}

fn packed(node: Node) -> i32 {
    i32::from(node.content.0) | i32::from(node.param2) << 16
}

/// The content id, `param2 << 16`, and Luanti's `param1 << 24`, or -1 where nothing is loaded.
extern "C" fn get_node(x: i32, y: i32, z: i32) -> f64 {
    let pos = NodePos::new(x, y, z);
    let found = in_world(|world, state| {
        let node = state.land.node(world, pos)?;
        let is_lit = world.registry.nodes.flags(node.content).contains(NodeFlags::PASSES_LIGHT);
        let light = is_lit.then(|| world.light(pos)).flatten().map_or(0, param1);
        Some(packed(node) as u32 | u32::from(light) << 24)
    });
    found.flatten().map_or(-1.0, f64::from)
}

/// Luanti keeps the light by day, which is the brighter of sun and lamp, and the light by night.
fn param1(light: loam_voxel::Light) -> u8 {
    light.sky().max(light.lamp()) | light.lamp() << 4
}

/// As [`get_node`], without the light.
extern "C" fn get_content(x: i32, y: i32, z: i32) -> i32 {
    in_world(|world, state| state.land.node(world, NodePos::new(x, y, z)))
        .flatten()
        .map_or(-1, packed)
}

/// Sunlight, and `lamp light << 4`, or -1.
extern "C" fn get_light(x: i32, y: i32, z: i32) -> i32 {
    in_world(|world, _| world.light(NodePos::new(x, y, z)))
        .flatten()
        .map_or(-1, |light| light.0.into())
}

extern "C" fn set_node(
    x: i32,
    y: i32,
    z: i32,
    content: u16,
    param2: u8,
    keeps_metadata: bool,
) -> bool {
    let (pos, node) = (NodePos::new(x, y, z), Node { content: ContentId(content), param2 });
    in_world(|world, state| {
        pos.is_in_world() && state.land.set_node(world, pos, node, keeps_metadata)
    }) == Some(true)
}

/// Returns a field of a node's or a player's metadata, which lasts until the next primitive, or null.
///
/// # Safety
/// `key` has that length.
unsafe extern "C" fn get_field(
    kind: u8,
    a: i32,
    b: i32,
    c: i32,
    key: *const u8,
    key_length: usize,
    length: &mut u32,
) -> *const u8 {
    // SAFETY: the caller's promise.
    let key = holdings::stored_key(unsafe { slice::from_raw_parts(key, key_length) });
    let found = in_world(|world, state| {
        let (fields, _) =
            state.holdings.read(Some(world), &mut state.land, holdings::owner(kind, a, b, c))?;
        let value = fields.get(&*key)?;
        *length = value.len() as u32;
        Some(value.as_ptr())
    });
    found.flatten().unwrap_or_default()
}

/// # Safety
/// `key` and `value` have those lengths.
unsafe extern "C" fn set_field(
    kind: u8,
    a: i32,
    b: i32,
    c: i32,
    key: *const u8,
    key_length: usize,
    value: *const u8,
    length: usize,
) {
    // SAFETY: the caller's promise.
    let (key, value) =
        unsafe { (slice::from_raw_parts(key, key_length), slice::from_raw_parts(value, length)) };
    let (owner, key) = (holdings::owner(kind, a, b, c), holdings::stored_key(key));
    in_world(|world, state| holdings::set_field(&mut Some(world), state, owner, &key, value));
}

extern "C" fn abm_holds(index: u32, x: i32, y: i32, z: i32) -> bool {
    in_world(|world, state| {
        state.land.abms.holds(world.map(), index as usize, NodePos::new(x, y, z))
    }) == Some(true)
}

/// # Safety
/// `light` has one element for each node of the volume.
unsafe extern "C" fn read_light(volume: &RawVolume, light: *mut u8) {
    let region = Region::between(NodePos(volume.min.into()), NodePos(volume.max.into()));
    // SAFETY: the caller's promise.
    let light = unsafe { slice::from_raw_parts_mut(light, region.node_count() as usize) };
    let size = (region.max().0 - region.min().0 + IVec3::ONE).as_usizevec3();
    in_world(|world, _| {
        let map = world.lit_map();
        for (block, part) in parts(region).filter_map(|(pos, part)| Some((map.block(pos)?, part))) {
            for (start, length) in rows(part) {
                let at = (start.0 - region.min().0).as_usizevec3();
                for (x, value) in
                    (0..).zip(&mut light[(at.z * size.y + at.y) * size.x + at.x..][..length])
                {
                    *value = param1(block.light.get(start.offset(x, 0, 0).local()));
                }
            }
        }
    });
}

/// Returns whether there is such an object.
extern "C" fn get_vector(id: u32, which: i32, out: &mut [f64; 3]) -> bool {
    let id = EntityId(id);
    let found = in_world(|world, state| match (which, world.player(id)) {
        (POSITION, _) => state.objects.position(world, id),
        (VELOCITY, Some(player)) => Some(player.body.velocity.as_dvec3()),
        (VELOCITY, None) => state.objects.get_mut(id).map(|it| it.velocity),
        (ACCELERATION, None) => state.objects.get_mut(id).map(|it| it.acceleration),
        (LOOK, Some(player)) => {
            Some(Vec3::new(player.look.yaw(), player.look.pitch(), 0.0).as_dvec3())
        }
        (CONTROLS, Some(player)) => {
            let input = player.input();
            Some(DVec3::new(input.forward.into(), input.right.into(), input.buttons.bits().into()))
        }
        _ => None,
    });
    found.flatten().inspect(|vector| *out = vector.to_array()).is_some()
}

/// For entities.
extern "C" fn set_vector(id: u32, which: i32, x: f64, y: f64, z: f64) {
    let (id, vector) = (EntityId(id), DVec3::new(x, y, z));
    in_world(|world, state| match (which, state.objects.get_mut(id)) {
        (POSITION, _) => state.objects.set_position(world, id, vector),
        (VELOCITY, Some(object)) => object.velocity = finite(vector),
        (ACCELERATION, Some(object)) => object.acceleration = finite(vector),
        (LOOK, Some(_)) => {
            _ = world.entities_mut().update(id, |it| it.look = Look::new(x as f32, y as f32))
        }
        _ => {}
    });
}

/// For each axis: 0 for no collision, 1 and a node's position, or 2 and an object's id. Then the velocity before.
extern "C" fn get_collisions(id: u32, out: &mut [[f64; 4]; 4]) {
    *out = [[0.0; 4]; 4];
    in_world(|_, state| {
        let Some(object) = state.objects.get_mut(EntityId(id)) else { return };
        for (row, collision) in out.iter_mut().zip(object.collisions) {
            match collision {
                Some(Collision::Node(NodePos(at))) => *row = [1, at.x, at.y, at.z].map(f64::from),
                Some(Collision::Object(other)) => *row = [2.0, other.0.into(), 0.0, 0.0],
                None => {}
            }
        }
        out[3] = object.velocity_before.extend(0.0).to_array();
    });
}

extern "C" fn noise_2d(noise: &Noise, x: f32, y: f32) -> f32 {
    noise.at_2d(x, y)
}

extern "C" fn noise_3d(noise: &Noise, x: f32, y: f32, z: f32) -> f32 {
    noise.at_3d(Vec3::new(x, y, z))
}

/// A depth of 0 asks for two-dimensional noise.
///
/// # Safety
/// `out` has one element for each sample.
unsafe extern "C" fn noise_map(
    noise: &Noise,
    x: f32,
    y: f32,
    z: f32,
    width: u32,
    height: u32,
    depth: u32,
    out: *mut f32,
) {
    let values = match depth {
        0 => noise.map_2d([x, y], [width, height], None),
        _ => noise.map_3d(Vec3::new(x, y, z), UVec3::new(width, height, depth)),
    };
    // SAFETY: the caller's promise.
    unsafe { slice::from_raw_parts_mut(out, values.len()) }.copy_from_slice(&values);
}

/// Since the first call in this process.
extern "C" fn seconds() -> f64 {
    static START: std::sync::LazyLock<std::time::Instant> =
        std::sync::LazyLock::new(std::time::Instant::now);
    START.elapsed().as_secs_f64()
}
