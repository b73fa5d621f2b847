//! Prospector in a window, with single player. It is a crate of its own, so that Prospector's server
//! builds without wgpu, winit or ALSA.

fn main() -> std::process::ExitCode {
    loam::main(loam_example::Prospector)
}
