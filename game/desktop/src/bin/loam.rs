//! `loam`: the bundled game in a window.

#[global_allocator]
static ALLOCATOR: mimalloc::MiMalloc = mimalloc::MiMalloc;

fn main() -> std::process::ExitCode {
    loam::main(loam_lua::WithLuaGames(loam_survival::Survival))
}
