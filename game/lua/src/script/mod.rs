//! One Lua state, with bounds on its time and its memory.

mod calls;
mod memory;
mod sources;
mod watchdog;

use std::cell::Cell;

use mlua::{FromLuaMulti, Function, IntoLuaMulti, LightUserData, Lua, LuaOptions, StdLib, Table};

use self::{memory::Share, watchdog::Watchdog};

/// Loading a mod may take so many times as long as a callback.
const LOADING_FACTOR: u32 = 3;

/// What a full state is given so that the game can go on, and then once more so that it can be saved.
const RESERVE_BYTES: usize = 64 << 20;

pub(crate) enum Memory {
    Enough,
    /// It has just been found full for the first time.
    OnReserve,
    Exhausted,
}

#[derive(Clone, Copy)]
pub(crate) struct Limits {
    /// For one callback.
    pub(crate) seconds: u32,
    /// For all Lua states of the process together.
    pub(crate) memory_bytes: usize,
}

/// What a state is for, which decides the part of the API that it has.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Role {
    Game,
    Async,
    Mapgen,
}

pub(crate) struct Script {
    lua: Lua,
    /// The functions of `lua/` that the engine calls.
    entries: Table,
    watchdog: Watchdog,
    memory: Share,
    /// How often the state has been found full, and been given a reserve.
    reserves: Cell<usize>,
    limits: Limits,
}

impl Script {
    /// `add_primitives` fills the table that `lua/` knows as `host`.
    pub(crate) fn new(
        role: Role,
        limits: Limits,
        add_primitives: impl FnOnce(&Lua, &Table) -> mlua::Result<()>,
    ) -> Result<Self, String> {
        let start = || {
            #[expect(
                unsafe_code,
                reason = "only mlua's unsafe constructor loads `ffi` and `debug`"
            )]
            // SAFETY: `lua/boot.lua` takes both out of reach before any mod runs, and loads no mod's bytecode.
            let lua = unsafe { Lua::unsafe_new_with(StdLib::ALL, LuaOptions::new()) };
            calls::widen_results(&lua)?;
            let (host, watchdog) = (lua.create_table()?, Watchdog::new(&lua));
            add_primitives(&lua, &host)?;
            host.set("source", lua.create_function(|_, name: String| Ok(sources::find(&name)))?)?;
            host.set("beats", LightUserData(watchdog.beats().cast()))?;
            host.set("can_interrupt_compiled_code", watchdog::CAN_INTERRUPT_COMPILED_CODE)?;
            let role = match role {
                Role::Game => "game",
                Role::Async => "async",
                Role::Mapgen => "mapgen",
            };
            let entries = lua
                .load(sources::BOOT)
                .set_name(format!("{}boot", watchdog::OWN_SOURCE))
                .call((host, role))?;
            Ok(Self {
                lua,
                entries,
                watchdog,
                memory: Share::default(),
                reserves: Cell::new(0),
                limits,
            })
        };
        start().map_err(describe)
    }

    pub(crate) fn lua(&self) -> &Lua {
        &self.lua
    }

    pub(crate) fn call<R: FromLuaMulti>(
        &self,
        entry: &str,
        arguments: impl IntoLuaMulti,
    ) -> Result<R, String> {
        self.call_within(self.limits.seconds, entry, arguments)
    }

    /// As [`call`](Self::call), for an entry that loads mods.
    pub(crate) fn load<R: FromLuaMulti>(
        &self,
        entry: &str,
        arguments: impl IntoLuaMulti,
    ) -> Result<R, String> {
        self.share_memory();
        self.call_within(self.limits.seconds.saturating_mul(LOADING_FACTOR), entry, arguments)
    }

    /// Tells the other states how much this one uses, and takes what they leave as its limit.
    pub(crate) fn share_memory(&self) -> usize {
        let room = self.memory.update(self.lua.used_memory(), self.limits.memory_bytes);
        let limit = room.saturating_add(self.reserves.get() * RESERVE_BYTES);
        self.lua.set_memory_limit(limit).expect("the state has mlua's allocator");
        limit
    }

    /// As [`share_memory`](Self::share_memory). LuaJIT does not collect garbage when it runs out, so that is done here.
    pub(crate) fn check_memory(&self) -> Memory {
        let limit = self.share_memory();
        let has_left = |share: usize| self.lua.used_memory() < limit - limit / share;
        if has_left(8) || self.lua.gc_collect().is_ok() && has_left(6) {
            return Memory::Enough;
        }
        self.reserves.update(|count| (count + 1).min(2));
        self.share_memory();
        if self.reserves.get() == 1 { Memory::OnReserve } else { Memory::Exhausted }
    }

    fn call_within<R: FromLuaMulti>(
        &self,
        seconds: u32,
        entry: &str,
        arguments: impl IntoLuaMulti,
    ) -> Result<R, String> {
        let function: Function = self.entries.raw_get(entry).map_err(describe)?;
        self.watchdog.watch(seconds, || function.call(arguments)).map_err(describe)
    }
}

/// The message alone: `lua/` adds the stack where it is a mod's.
pub(crate) fn describe(error: mlua::Error) -> String {
    match error {
        mlua::Error::RuntimeError(message) | mlua::Error::MemoryError(message) => message,
        mlua::Error::CallbackError { cause, .. } => describe((*cause).clone()),
        other => other.to_string(),
    }
}
