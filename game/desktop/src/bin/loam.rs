//! `loam`: the bundled game in a window.

#![windows_subsystem = "windows"]

#[global_allocator]
static ALLOCATOR: mimalloc::MiMalloc = mimalloc::MiMalloc;

fn main() -> std::process::ExitCode {
    loam::main(loam_lua::WithLuaGames(loam_survival::Survival))
}
