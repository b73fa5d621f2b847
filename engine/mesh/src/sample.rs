//! One node's share in the light and shade of a corner.

use loam_voxel::Light;

use crate::{quad::Corner, table::kind};

/// What one node gives to a corner, in fields that four samples can be added in at once: sky 8
/// bits, lamp 8, nodes with light 4, occluders 4, walls 4. An unknown node gives nothing.
#[derive(Clone, Copy, Default)]
pub(crate) struct Sample(pub(crate) u32);

impl Sample {
    const LIT: u32 = 1 << 16;
    pub(crate) const OCCLUDER: u32 = 1 << 20;
    pub(crate) const WALL: u32 = 1 << 24;

    #[inline]
    pub(crate) fn new(kinds: u8, light: Light) -> Self {
        let when = |kind: u8, value: u32| if kinds & kind != 0 { value } else { 0 };
        let light = u32::from(light.sky()) | u32::from(light.lamp()) << 8;
        Self(
            when(kind::LIT, light | Self::LIT)
                | when(kind::OPAQUE | kind::LEAVES, Self::OCCLUDER)
                | when(kind::OPAQUE, Self::WALL),
        )
    }

    /// Averages `sum`, which holds up to four samples.
    #[inline(always)]
    pub(crate) fn corner(sum: u32) -> Corner {
        // 4 / count, in 1024ths and rounded up, turns a sum of levels into quarter levels.
        const SCALE: [u32; 8] = [0, 4096, 2048, 1366, 1024, 0, 0, 0];
        let scale = SCALE[(sum >> 16 & 7) as usize];
        let (sky, lamp) = (((sum & 255) * scale) >> 10, ((sum >> 8 & 255) * scale) >> 10);
        (sky | lamp << 6 | (sum >> 20 & 7) << 12) as Corner
    }
}
