//! The renderer's WGSL. It is a crate so that an installed program carries it.
//!
//! Internal to Loam: any release may change it.

/// How far the sun's path leans towards the south, in radians.
pub const ORBIT_TILT: f32 = 0.45;

/// The distance of the near plane, in nodes. There is no far one.
pub const NEAR: f32 = 0.05;

/// How many texture arrays can hold tiles.
pub const BANKS: usize = 8;

/// What is fixed when the shaders are compiled, so that unused work costs nothing.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Options {
    pub shadows: bool,
    pub land_shadows: bool,
    pub smooth_filtering: bool,
    pub anti_aliasing: bool,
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
    let Options { shadows, land_shadows, smooth_filtering, anti_aliasing, bank_pixels } = options;
    let banks: String = (0..)
        .zip(bank_pixels)
        .map(|(n, pixels)| format!("const BANK_{n}: f32 = {pixels}.0;\n"))
        .collect();
    format!(
        "const SHADOWS: bool = {shadows};\n\
         const LAND_SHADOWS: bool = {land_shadows};\n\
         const SMOOTH_FILTERING: bool = {smooth_filtering};\n\
         const ANTI_ALIASING: bool = {anti_aliasing};\n\
         {banks}\
         const NEAR: f32 = {NEAR};\n\
         const ORBIT_TILT: f32 = {ORBIT_TILT};\n{}",
        FILES.join("\n")
    )
}

#[cfg(test)]
mod tests {
    use naga::{
        back::{hlsl, msl},
        valid::{Capabilities, ValidationFlags, Validator},
    };

    use super::*;

    #[test]
    fn every_entry_point_translates_for_directx_and_metal() {
        for is_on in [false, true] {
            let text = source(Options {
                shadows: is_on,
                land_shadows: is_on,
                smooth_filtering: is_on,
                anti_aliasing: is_on,
                bank_pixels: [16, 32, 0, 0, 0, 0, 0, u32::from(is_on) * 512],
            });
            let module = naga::front::wgsl::parse_str(&text)
                .unwrap_or_else(|error| panic!("{}", error.emit_to_string(&text)));
            let mut validator = Validator::new(ValidationFlags::all(), Capabilities::default());
            let info = validator.validate(&module).unwrap();

            let (options, pipeline) = Default::default();
            let direct =
                hlsl::Writer::new(String::new(), &options, &pipeline).write(&module, &info, None);
            let options = msl::Options { lang_version: (2, 1), ..Default::default() };
            let metal = msl::write_string(&module, &info, &options, &Default::default());
            let direct = direct.unwrap().entry_point_names.into_iter().map(Result::unwrap);
            let metal = metal.unwrap().1.entry_point_names.into_iter().map(Result::unwrap);
            let count = text.matches("@vertex").count() + text.matches("@fragment").count();
            assert_eq!([direct.count(), metal.count()], [count; 2]);
        }
    }
}
