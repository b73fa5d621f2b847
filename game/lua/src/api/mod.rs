//! The primitives that `lua/` knows as `host`. Mods never see them.
//!
//! They reach the world through thread-local borrows, which last for one call from the engine into Lua.

mod areas;
mod codecs;
mod direct;
mod effects;
mod figures;
mod files;
mod forms;
mod generation;
mod holdings;
mod jobs;
mod looks;
mod map;
mod objects;
mod overlay;
mod players;
mod server;

use std::sync::{Arc, OnceLock};

use glam::DVec3;
use loam_luanti_mapgen::Mapgen;
use loam_protocol::Text;
use loam_sim::{Rows, World};
use loam_voxel::{NodePos, Region};
use mlua::{Error, FromLuaMulti, IntoLuaMulti, Lua, LuaString, Result, Table};
use scoped_tls_hkt::scoped_thread_local;

use crate::look::coloured_text;

pub(crate) use self::{
    generation::{mapgen_hook, with_notes},
    holdings::{stored_key, width_key},
    jobs::Jobs,
    overlay::Harm,
};
use crate::{
    land::Land,
    package::{Access, Package},
    play::{Holdings, Objects, Slots},
    script::{Limits, Role, Script},
};

/// A longer line of a mod's is cut.
const LINE_CHARS_MAX: usize = 2000;

scoped_thread_local!(static mut WORLD: World);
scoped_thread_local!(static mut STATE: State);

/// What all Lua states of one game share.
pub(crate) struct Shared {
    pub(crate) access: Access,
    pub(crate) limits: Limits,
    ipc: jobs::Ipc,
    /// These two are set once the mods have loaded. The second is what the other states know of the game's.
    pub(crate) mapgen: OnceLock<Arc<Mapgen>>,
    snapshot: OnceLock<Vec<u8>>,
}

/// What the game's own Lua state keeps in Rust.
#[derive(Default)]
pub(crate) struct State {
    pub(crate) land: Land,
    pub(crate) objects: Objects,
    pub(crate) holdings: Holdings,
    pub(crate) slots: Slots,
    pub(crate) jobs: Jobs,
    pub(crate) harms: Vec<Harm>,
    /// The world's rows while mods load, when there is no world yet.
    pub(crate) rows: Rows,
    /// How much mods have added to the rows since the world was opened.
    row_bytes: usize,
}

impl Shared {
    pub(crate) fn new(package: &Package, limits: Limits) -> std::result::Result<Self, String> {
        let (ipc, mapgen, snapshot) = Default::default();
        Ok(Self { access: Access::new(package)?, limits, ipc, mapgen, snapshot })
    }

    pub(crate) fn start(self: &Arc<Self>, role: Role) -> std::result::Result<Script, String> {
        Script::new(role, self.limits, |lua, table| {
            let api = Api { lua, table, shared: self };
            [areas::add, codecs::add, direct::add, files::add, generation::add, jobs::add]
                .iter()
                .try_for_each(|add| add(&api))?;
            let of_game = [
                effects::add,
                forms::add,
                looks::add,
                figures::add,
                holdings::add,
                map::add,
                objects::add,
                overlay::add,
                players::add,
                server::add,
            ];
            of_game.iter().filter(|_| role == Role::Game).try_for_each(|add| add(&api))
        })
    }
}

/// Lends the primitives the state, and the world if there is one, for as long as `run` takes.
pub(crate) fn lend<R>(world: Option<&mut World>, state: &mut State, run: impl FnOnce() -> R) -> R {
    STATE.set(state, || match world {
        Some(world) => WORLD.set(world, run),
        None => run(),
    })
}

/// `None` while mods load.
#[inline]
fn in_world<R>(work: impl FnOnce(&mut World, &mut State) -> R) -> Option<R> {
    (WORLD.is_set() && STATE.is_set())
        .then(|| WORLD.with(|world| STATE.with(|state| work(world, state))))
}

struct Api<'a> {
    lua: &'a Lua,
    table: &'a Table,
    shared: &'a Arc<Shared>,
}

impl Api<'_> {
    fn add<A: FromLuaMulti + 'static, R: IntoLuaMulti + 'static>(
        &self,
        name: &str,
        run: fn(&Lua, &Arc<Shared>, A) -> Result<R>,
    ) -> Result<()> {
        let shared = Arc::clone(self.shared);
        self.table.raw_set(
            name,
            self.lua.create_function(move |lua, arguments| run(lua, &shared, arguments))?,
        )
    }

    /// Adds one that needs the world.
    fn add_for_world<A: FromLuaMulti + 'static, R: IntoLuaMulti + 'static>(
        &self,
        name: &str,
        run: fn(&Lua, &mut World, &mut State, A) -> Result<R>,
    ) -> Result<()> {
        let function = self.lua.create_function(move |lua, arguments| {
            let result = in_world(|world, state| run(lua, world, state, arguments));
            result.unwrap_or_else(|| Err(Error::runtime("there is no world yet while mods load")))
        })?;
        self.table.raw_set(name, function)
    }

    /// Adds one that also works while mods load, and there is no world.
    fn add_for_state<A: FromLuaMulti + 'static, R: IntoLuaMulti + 'static>(
        &self,
        name: &str,
        run: fn(&Lua, &mut Option<&mut World>, &mut State, A) -> Result<R>,
    ) -> Result<()> {
        let function = self.lua.create_function(move |lua, arguments| {
            STATE.with(|state| match WORLD.is_set() {
                true => WORLD.with(|world| run(lua, &mut Some(world), state, arguments)),
                false => run(lua, &mut None, state, arguments),
            })
        })?;
        self.table.raw_set(name, function)
    }
}

/// A position as three arguments.
type Xyz = [i32; 3];

fn node_pos(x: i32, y: i32, z: i32) -> NodePos {
    NodePos::new(x, y, z)
}

/// From the array of its two corners' coordinates.
fn region(corners: [i32; 6]) -> Region {
    let [x, y, z, x2, y2, z2] = corners.map(|it| it.clamp(-COORDINATE_MAX, COORDINATE_MAX));
    Region::between(node_pos(x, y, z), node_pos(x2, y2, z2))
}

/// Far enough beyond the world that nothing is cut, and near enough that no sum overflows.
const COORDINATE_MAX: i32 = 1 << 26;

fn point(coordinates: [f64; 3]) -> DVec3 {
    coordinates.into()
}

/// A mod's text, as lines that are safe to show.
pub(crate) fn lines(text: &LuaString) -> Vec<Text> {
    text.to_string_lossy().lines().map(|line| coloured_text(line, LINE_CHARS_MAX)).collect()
}
