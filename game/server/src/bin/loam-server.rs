//! `loam-server`: runs worlds of the bundled game, and of Luanti's games, for others.

#[global_allocator]
static ALLOCATOR: mimalloc::MiMalloc = mimalloc::MiMalloc;

fn main() -> std::process::ExitCode {
    loam_server::main(loam_lua::WithLuaGames(loam_survival::Survival))
}
