//! Makes LuaJIT's calls of Rust functions sound.
//!
//! On x86-64 LuaJIT reads all 64 bits of the register in which a C function returns its `int`, although the ABI
//! leaves the upper half undefined. C compilers happen to clear it. Rust's does not always, and LuaJIT then crashes.
#![expect(unsafe_code, reason = "mlua does not offer `luaJIT_setmode`")]

use std::ffi::c_int;

use mlua::{Lua, ffi};

/// `LUAJIT_MODE_WRAPCFUNC | LUAJIT_MODE_ON`
const WRAP_C_FUNCTIONS: c_int = 0x10 | 0x100;

unsafe extern "C-unwind" {
    fn luaJIT_setmode(state: *mut ffi::lua_State, index: c_int, mode: c_int) -> c_int;
}

pub(super) fn widen_results(lua: &Lua) -> mlua::Result<()> {
    // SAFETY: this mode takes the wrapper as a light userdata at the index, and the stack is left as it was.
    unsafe {
        lua.exec_raw((), |state| {
            ffi::lua_pushlightuserdata(state, call as *mut _);
            luaJIT_setmode(state, -1, WRAP_C_FUNCTIONS);
            ffi::lua_pop(state, 1);
        })
    }
}

unsafe extern "C-unwind" fn call(
    state: *mut ffi::lua_State,
    function: ffi::lua_CFunction,
) -> usize {
    // SAFETY: LuaJIT passes the function that it would have called with this state.
    unsafe { function(state) as u32 as usize }
}
