//! Prospector's world tool, for `pregen`, `map`, backups and the rest.

fn main() -> std::process::ExitCode {
    loam_world::main(loam_example::Prospector)
}
