//! `loam`: the bundled game in a window.

#[global_allocator]
static ALLOCATOR: mimalloc::MiMalloc = mimalloc::MiMalloc;

fn main() -> std::process::ExitCode {
    loam::main(loam_survival::Survival)
}
