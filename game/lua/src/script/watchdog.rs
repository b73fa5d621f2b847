//! Stops Lua code that runs for too long.
//!
//! `lua/` counts a beat as each callback begins. A thread looks at the count ten times a second, and when it has
//! stood still for too long, sets a hook that raises an error. It counts its own rounds rather than reads a clock, so
//! that a machine which was asleep blames no mod.
#![expect(unsafe_code, reason = "mlua cannot set a hook from another thread")]

use std::{
    ffi::CStr,
    sync::{
        Arc, Mutex, MutexGuard, PoisonError, Weak,
        atomic::{AtomicU32, Ordering::Relaxed},
    },
    thread,
    time::Duration,
};

use mlua::{Lua, ffi};
use scoped_tls_hkt::scoped_thread_local;

/// How the chunks of `lua/` are named.
pub(super) const OWN_SOURCE: &str = "=loam:";
/// `.cargo/config.toml` gives LuaJIT this flag. Without it a compiled loop never looks at the hook.
pub(super) const CAN_INTERRUPT_COMPILED_CODE: bool = cfg!(unix)
    && matches!(option_env!("TARGET_CFLAGS"), Some(flags) if matches!(flags.as_bytes(), b"-DLUAJIT_ENABLE_CHECKHOOK"));

const ROUNDS_PER_SECOND: u32 = 10;

/// The thread runs for as long as this holds any.
static WATCHED: Mutex<Vec<Weak<Watch>>> = Mutex::new(Vec::new());

scoped_thread_local!(static RUNNING: Watch);

pub(super) struct Watchdog(Arc<Watch>);

struct Watch {
    /// The address of the `lua_State`.
    state: usize,
    beats: AtomicU32,
    /// `Some` while the state runs.
    call: Mutex<Option<Call>>,
}

#[derive(Clone, Copy)]
struct Call {
    beats_seen: u32,
    stalled_rounds: u32,
    rounds_max: u32,
}

fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}

impl Watchdog {
    pub(super) fn new(lua: &Lua) -> Self {
        let state = lua.current_thread().state().expose_provenance();
        let watch = Arc::new(Watch { state, beats: AtomicU32::new(0), call: Mutex::new(None) });
        let mut watched = lock(&WATCHED);
        if watched.is_empty() {
            thread::Builder::new()
                .name("lua-watchdog".to_owned())
                .spawn(patrol)
                .expect("the system can start a thread");
        }
        watched.push(Arc::downgrade(&watch));
        Self(watch)
    }

    pub(super) fn beats(&self) -> *mut u32 {
        self.0.beats.as_ptr()
    }

    /// `run` must call into the state that this was made for, which is therefore alive until it returns.
    pub(super) fn watch<R>(&self, seconds: u32, run: impl FnOnce() -> R) -> R {
        struct Disarm<'a>(&'a Watch);
        impl Drop for Disarm<'_> {
            fn drop(&mut self) {
                *lock(&self.0.call) = None;
            }
        }
        let beats_seen = self.0.beats.load(Relaxed);
        *lock(&self.0.call) = Some(Call {
            beats_seen,
            stalled_rounds: 0,
            rounds_max: seconds.saturating_mul(ROUNDS_PER_SECOND),
        });
        let _disarm = Disarm(&self.0);
        RUNNING.set(&self.0, run)
    }
}

fn patrol() {
    loop {
        thread::sleep(Duration::from_secs(1) / ROUNDS_PER_SECOND);
        let mut watched = lock(&WATCHED);
        watched.retain(|watch| watch.upgrade().inspect(|it| it.look()).is_some());
        if watched.is_empty() {
            return;
        }
    }
}

impl Watch {
    fn look(&self) {
        let mut guard = lock(&self.call);
        let Some(call) = &mut *guard else { return };
        let beats = self.beats.load(Relaxed);
        let has_stalled = std::mem::replace(&mut call.beats_seen, beats) == beats;
        call.stalled_rounds = if has_stalled { call.stalled_rounds.saturating_add(1) } else { 0 };
        if call.stalled_rounds >= call.rounds_max {
            // It is set in every round, since a mod or the JIT may have cleared it.
            // SAFETY: the state is alive while `call` is `Some`, which cannot change under the lock. LuaJIT allows
            // this one function to be called while the state runs on another thread.
            unsafe {
                ffi::lua_sethook(
                    std::ptr::with_exposed_provenance_mut(self.state),
                    Some(interrupt),
                    ffi::LUA_MASKCOUNT,
                    1,
                )
            };
        }
    }

    /// How many times its limit the running callback has taken.
    fn overrun(&self) -> u32 {
        let call = lock(&self.call).filter(|it| it.beats_seen == self.beats.load(Relaxed));
        call.map_or(0, |it| it.stalled_rounds / it.rounds_max.max(1))
    }
}

/// Raises an error at each instruction of a mod, so that no `pcall` holds it for long. Our own code goes on, to
/// catch the error and count the next beat, unless the loop turns out to be in there.
unsafe extern "C-unwind" fn interrupt(state: *mut ffi::lua_State, about: *mut ffi::lua_Debug) {
    let overrun = if RUNNING.is_set() { RUNNING.with(Watch::overrun) } else { 0 };
    // SAFETY: Lua calls a hook with its running state, a record of the running function and room on the stack. Nothing
    // here has a destructor that the error could skip.
    unsafe {
        if overrun == 0 {
            ffi::lua_sethook(state, None, 0, 0);
            return;
        }
        ffi::lua_getinfo(state, c"S".as_ptr(), about);
        if overrun > 1
            || !CStr::from_ptr((*about).source).to_bytes().starts_with(OWN_SOURCE.as_bytes())
        {
            ffi::luaL_where(state, 0);
            ffi::lua_pushstring(state, c"ran for too long, and was stopped".as_ptr());
            ffi::lua_concat(state, 2);
            ffi::lua_error(state);
        }
    }
}
