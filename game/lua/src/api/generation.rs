//! Biomes, mapgen objects, and putting ores, decorations, schematics and trees into a VoxelManip.

use std::sync::Arc;

use glam::IVec3;
use loam_luanti_mapgen::{Mapgen, Notes, Schematic, Tree};
use loam_mapgen::Random;
use loam_voxel::NodePos;
use mlua::{BString, Error, IntoLua, LightUserData, Lua, LuaSerdeExt, Result, Value};
use scoped_tls_hkt::scoped_thread_local;

use super::{Api, Shared, Xyz, direct::with_volume, jobs::Spares, region};
use crate::{land::MapgenHook, script::Role};

scoped_thread_local!(static NOTES: Notes);

/// Makes these the notes of the chunk that mods are working on, for as long as `run` takes.
pub(crate) fn with_notes<R>(notes: &Notes, run: impl FnOnce() -> R) -> R {
    NOTES.set(notes, run)
}

/// Loads the mapgen environment's scripts once now, so that a fault in them keeps the world from opening.
pub(crate) fn mapgen_hook(shared: &Arc<Shared>) -> std::result::Result<MapgenHook, String> {
    let (shared, spares) = (Arc::clone(shared), Spares::new(Role::Mapgen));
    spares.with(&shared, |_| Ok(()))?;
    Ok(Box::new(move |chunk, notes, volume| {
        let arrays = (
            LightUserData(volume.content.as_mut_ptr().cast()),
            LightUserData(volume.param2.as_mut_ptr().cast()),
        );
        let corner = chunk.origin().0.to_array();
        let saved = spares.with(&shared, |script| {
            with_notes(notes, || {
                script.call::<Option<BString>>("generate", (corner, arrays.0, arrays.1))
            })
        });
        saved
            .inspect_err(|cause| tracing::error!("{cause}"))
            .ok()
            .flatten()
            .map(Vec::from)
            .unwrap_or_default()
    }))
}

fn mapgen(shared: &Shared) -> Result<&Mapgen> {
    shared
        .mapgen
        .get()
        .map(|it| &**it)
        .ok_or_else(|| Error::runtime("the generator is not there yet while mods load"))
}

fn random() -> Random {
    Random::new(fastrand::u64(..), "mods")
}

pub(super) fn add(api: &Api) -> Result<()> {
    api.add("biome_at", |_, shared, (x, y, z): (i32, i32, i32)| {
        let found = shared.mapgen.get().map(|it| it.biome_at(IVec3::new(x, y, z)));
        Ok((found.map(|it| it.0), found.map(|it| it.1.heat), found.map(|it| it.1.humidity)))
    })?;
    api.add("spawn_level", |_, shared, (x, z): (i32, i32)| {
        Ok(shared.mapgen.get().and_then(|it| it.spawn_level(x, z)))
    })?;
    api.add("chunk_notes", |lua, _, name: String| {
        if NOTES.is_set() { NOTES.with(|notes| note(lua, notes, &name)) } else { Ok(Value::Nil) }
    })?;
    api.add_for_world("open_to_sky", |_, world, _, (x, y, z): (i32, i32, i32)| {
        world.open_to_sky(NodePos::new(x, y, z).block().chunk());
        Ok(())
    })?;
    api.add("place_ores", |_, shared, (volume, corners): (Value, [i32; 6])| {
        let mapgen = mapgen(shared)?;
        with_volume(&volume, |volume| mapgen.place_ores(region(corners), volume))
    })?;
    api.add("decorate", |_, shared, (volume, corners, uses_biomes): (Value, [i32; 6], bool)| {
        let (mapgen, biomes) = (
            mapgen(shared)?,
            if uses_biomes && NOTES.is_set() {
                NOTES.with(|it| it.biomes.clone())
            } else {
                Vec::new()
            },
        );
        with_volume(&volume, |volume| mapgen.decorate(region(corners), &biomes, volume))
    })?;
    api.add(
        "place_schematic",
        |lua, shared, (volume, at, schematic, how): (Value, Xyz, Value, Value)| {
            let (nodes, schematic, how) = (
                mapgen(shared)?.nodes(),
                lua.from_value::<Schematic>(schematic)?,
                lua.from_value(how)?,
            );
            with_volume(&volume, |volume| {
                schematic.place(bounded(at), how, nodes, &mut random(), volume)
            })
        },
    )?;
    // Returns the tree, and the box around it.
    api.add("grow_tree", |lua, _, def: Value| {
        let tree: Tree = lua.from_value(def)?;
        let nodes = tree.grow(&mut random());
        let [min, max] = [IVec3::min, IVec3::max]
            .map(|pick| nodes.iter().map(|&(at, _)| at).fold(IVec3::ZERO, pick).to_array());
        Ok((lua.create_any_userdata(Grown { tree, nodes })?, min, max))
    })?;
    api.add("draw_tree", |_, _, (volume, at, grown): (Value, Xyz, mlua::UserDataRef<Grown>)| {
        with_volume(&volume, |volume| grown.tree.draw(&grown.nodes, bounded(at), volume))
    })
}

struct Grown {
    tree: Tree,
    nodes: Vec<(IVec3, loam_voxel::ContentId)>,
}

fn bounded(at: Xyz) -> IVec3 {
    IVec3::from(at).clamp(IVec3::splat(-super::COORDINATE_MAX), IVec3::splat(super::COORDINATE_MAX))
}

fn note(lua: &Lua, notes: &Notes, name: &str) -> Result<Value> {
    let places = |places: &Vec<IVec3>| Vec::from_iter(places.iter().flat_map(IVec3::to_array));
    match name {
        "features" => lua
            .create_table_from(notes.features.iter().map(|(&name, it)| (name, places(it))))?
            .into_lua(lua),
        _ if notes.heights.is_empty() => Ok(Value::Nil),
        "heightmap" => notes.heights.as_slice().into_lua(lua),
        "biomemap" => notes.biomes.as_slice().into_lua(lua),
        "heatmap" => {
            lua.create_sequence_from(notes.climates.iter().map(|it| it.heat))?.into_lua(lua)
        }
        "humiditymap" => {
            lua.create_sequence_from(notes.climates.iter().map(|it| it.humidity))?.into_lua(lua)
        }
        decoration => decoration
            .parse()
            .ok()
            .and_then(|index| notes.decorations.get(&index))
            .map(places)
            .into_lua(lua),
    }
}
