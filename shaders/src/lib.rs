//! The renderer's WGSL. It is a crate so that an installed program carries it.
//!
//! Internal to Loam: any release may change it.

/// How far the sun's path leans towards the south, in radians.
pub const ORBIT_TILT: f32 = 0.45;

/// How many texture arrays can hold tiles.
pub const BANKS: usize = 8;

/// What is fixed when the shaders are compiled, so that unused work costs nothing.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Options {
    pub shadows: bool,
    pub land_shadows: bool,
    pub smooth_filtering: bool,
    /// The edge of the tiles in each texture array. Those that are not in use have 0.
    pub bank_pixels: [u32; BANKS],
}

const FILES: [&str; 11] = [
    include_str!("frame.wgsl"),
    include_str!("light.wgsl"),
    include_str!("tile.wgsl"),
    include_str!("quad.wgsl"),
    include_str!("terrain.wgsl"),
    include_str!("water.wgsl"),
    include_str!("far.wgsl"),
    include_str!("sky.wgsl"),
    include_str!("object.wgsl"),
    include_str!("outline.wgsl"),
    include_str!("pane.wgsl"),
];

/// One module with every entry point.
pub fn source(options: Options) -> String {
    let Options { shadows, land_shadows, smooth_filtering, bank_pixels } = options;
    let banks: String = (0..)
        .zip(bank_pixels)
        .map(|(n, pixels)| format!("const BANK_{n}: f32 = {pixels}.0;\n"))
        .collect();
    format!(
        "const SHADOWS: bool = {shadows};\n\
         const LAND_SHADOWS: bool = {land_shadows};\n\
         const SMOOTH_FILTERING: bool = {smooth_filtering};\n\
         {banks}\
         const ORBIT_TILT: f32 = {ORBIT_TILT};\n{}",
        FILES.join("\n")
    )
}
