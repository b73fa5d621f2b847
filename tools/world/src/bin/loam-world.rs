//! `loam-world`: works on worlds of the bundled game.

#[global_allocator]
static ALLOCATOR: mimalloc::MiMalloc = mimalloc::MiMalloc;

fn main() -> std::process::ExitCode {
    loam_world::main(loam_lua::WithLuaGames(loam_survival::Survival))
}
