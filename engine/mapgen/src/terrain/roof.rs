//! The roof of [`Terrain::Cavern`](crate::Terrain::Cavern), and what hangs from it.

use glam::IVec3;
use loam_voxel::{BLOCK_EDGE, CHUNK_EDGE, ContentId};

use crate::{Kernels, Noise, NoiseParams, canvas::Canvas, noise::fractal::Area};

/// The roof's mean height.
const ROOF_Y: f32 = 48.0;
/// From this y up there is only stone.
const SOLID_Y: i32 = 80;
/// No spike reaches below this y.
const SPIKE_Y_MIN: i32 = -32;

pub(crate) struct Roof {
    noises: [Noise; 3],
    stone: ContentId,
    hanging: Option<ContentId>,
}

impl Roof {
    pub(crate) fn new(
        seed: u64,
        stone: ContentId,
        hanging: Option<ContentId>,
        kernels: Kernels,
    ) -> Self {
        let noise = |spread, key, octaves| {
            Noise::new_unchecked(
                seed,
                NoiseParams::new(0.0, 1.0, spread, key, octaves, 0.5),
                kernels,
            )
        };
        Self { noises: [noise(80, 6089, 3), noise(22, 353, 2), noise(7, 8269, 1)], stone, hanging }
    }

    pub(crate) fn paint(&self, canvas: &mut Canvas) {
        let origin = canvas.origin;
        if origin.y >= SOLID_Y {
            let starts = || (0..CHUNK_EDGE).step_by(BLOCK_EDGE as usize);
            for (x, z) in starts().flat_map(|z| starts().map(move |x| (x, z))) {
                for y in starts() {
                    canvas.fill_block(IVec3::new(x, y, z), self.stone);
                }
            }
        } else if origin.y + CHUNK_EDGE > SPIKE_Y_MIN {
            let area = Area { x: origin.x, z: origin.z, edge: CHUNK_EDGE as usize, step: 1 };
            let [vault, spikes, clusters] = self.noises.map(|noise| noise.field(area));
            for at in 0..area.len() {
                let (x, z) = (at as i32 % CHUNK_EDGE, at as i32 / CHUNK_EDGE);
                let spike = (spikes[at] - 0.45).max(0.0);
                let height = (ROOF_Y + 10.0 * vault[at] - 190.0 * spike * spike) as i32;
                let lowest = height.clamp(SPIKE_Y_MIN, SOLID_Y) - origin.y;
                for y in lowest.max(0)..CHUNK_EDGE {
                    canvas.set(IVec3::new(x, y, z), self.stone);
                }
                let Some(node) = self.hanging.filter(|_| spike < 0.25) else { continue };
                for y in lowest - ((clusters[at] - 0.76) * 24.0) as i32..lowest {
                    canvas.replace(IVec3::new(x, y, z), node, |old| old == ContentId::AIR);
                }
            }
        }
    }
}
