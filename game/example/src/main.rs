//! Prospector's dedicated server. The game itself is in `lib.rs`.

fn main() -> std::process::ExitCode {
    loam_server::main(loam_example::Prospector)
}
