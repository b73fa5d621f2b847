//! The inner loops, each in a SIMD version and a plain one that gives the same bits.

use std::sync::LazyLock;

use fearless_simd::{Level, dispatch, f32x8, prelude::*};
use fearless_simd_macros::simd;

/// Rows handed to a kernel are a multiple of this long.
pub(crate) const LANES: usize = 8;

/// Which version of the inner loops runs. The results are identical.
#[derive(Clone, Copy, Debug)]
pub struct Kernels(Option<Level>);

/// Where samples fall along one axis of a lattice.
pub(crate) struct Axis {
    /// For each sample, the lattice point before it, counted from the first.
    pub(crate) cells: Vec<usize>,
    /// For each sample, how far it is towards the next lattice point.
    pub(crate) weights: Vec<f32>,
}

/// Values at the corners of a cube: x varies fastest, then z, then y.
pub(crate) type Corners = [f32; 8];
/// One bit for each node of a cube of 8: a byte along x, indexed by `y * 8 + z`.
pub(crate) type CubeMask = [u8; 64];

/// The noise at the corners of one cell. A node is hollow where `a² + b² < width²`, or where
/// `cavern` is positive.
#[derive(Debug)]
pub(crate) struct CaveCell {
    pub(crate) a: Corners,
    pub(crate) b: Corners,
    pub(crate) cavern: Corners,
    pub(crate) width: f32,
}

impl Kernels {
    pub const PLAIN: Self = Self(None);

    /// The widest SIMD that this CPU has.
    pub fn simd() -> Self {
        Self(Some(Level::new()))
    }

    /// The default kernels: SIMD, unless `LOAM_SIMD=scalar` was set at the first call.
    pub fn chosen() -> Self {
        static CHOSEN: LazyLock<Kernels> = LazyLock::new(|| match std::env::var("LOAM_SIMD") {
            Ok(choice) if choice == "scalar" => Kernels::PLAIN,
            _ => Kernels::simd(),
        });
        *CHOSEN
    }

    /// Interpolates `lattice`, whose rows are `stride` long, and adds it times `gain` to `sum`.
    pub(crate) fn add_lattice(
        self,
        lattice: &[f32],
        stride: usize,
        axes: [&Axis; 2],
        gain: &[f32],
        sum: &mut [f32],
    ) {
        match self.0 {
            Some(level) => dispatch!(level, s => add_lattice(s, lattice, stride, axes, gain, sum)),
            None => add_lattice_plain(lattice, stride, axes, gain, sum),
        }
    }

    pub(crate) fn hollow(self, cell: &CaveCell) -> CubeMask {
        match self.0 {
            Some(level) => dispatch!(level, s => hollow(s, cell)),
            None => std::array::from_fn(|row| {
                (0..8).fold(0, |bits, x| bits | u8::from(cell.is_hollow(x, row / 8, row % 8)) << x)
            }),
        }
    }
}

#[inline(always)]
pub(crate) fn lerp(from: f32, to: f32, weight: f32) -> f32 {
    from + (to - from) * weight
}

fn add_lattice_plain(
    lattice: &[f32],
    stride: usize,
    [xs, zs]: [&Axis; 2],
    gain: &[f32],
    sum: &mut [f32],
) {
    for (index, (sum, gain)) in sum.iter_mut().zip(gain).enumerate() {
        let (x, z) = (index % xs.cells.len(), index / xs.cells.len());
        let at = zs.cells[z] * stride + xs.cells[x];
        let along = |at: usize| lerp(lattice[at], lattice[at + 1], xs.weights[x]);
        *sum += lerp(along(at), along(at + stride), zs.weights[z]) * gain;
    }
}

#[simd]
fn add_lattice<S: Simd>(
    simd: S,
    lattice: &[f32],
    stride: usize,
    axes: [&Axis; 2],
    gain: &[f32],
    sum: &mut [f32],
) {
    let [xs, zs] = axes;
    let width = xs.cells.len();
    // Lattice rows are few, so they are stretched along x once and shared by every z.
    let mut stretched = Vec::with_capacity(lattice.len() / stride * width);
    for row in lattice.chunks_exact(stride) {
        let samples = xs.cells.iter().zip(&xs.weights);
        stretched.extend(samples.map(|(&cell, &weight)| lerp(row[cell], row[cell + 1], weight)));
    }
    let rows = sum.chunks_exact_mut(width).zip(gain.chunks_exact(width));
    for ((sum, gain), (&cell, &weight)) in rows.zip(zs.cells.iter().zip(&zs.weights)) {
        let (near, far) = stretched[cell * width..][..2 * width].split_at(width);
        let ends = near.as_chunks::<LANES>().0.iter().zip(far.as_chunks::<LANES>().0);
        let outs = sum.as_chunks_mut::<LANES>().0.iter_mut().zip(gain.as_chunks::<LANES>().0);
        for ((near, far), (sum, gain)) in ends.zip(outs) {
            let (near, far) = (f32x8::from_slice(simd, near), f32x8::from_slice(simd, far));
            let value = (near + (far - near) * weight) * f32x8::from_slice(simd, gain);
            (f32x8::from_slice(simd, sum) + value).store_slice(sum);
        }
    }
}

impl CaveCell {
    pub(crate) fn is_hollow(&self, x: usize, y: usize, z: usize) -> bool {
        let [x, y, z] = [x, y, z].map(|node| node as f32 / 8.0);
        let at = |c: &Corners| {
            let edge = |first: usize| lerp(c[first], c[first + 1], x);
            lerp(lerp(edge(0), edge(4), y), lerp(edge(2), edge(6), y), z)
        };
        let (a, b) = (at(&self.a), at(&self.b));
        a * a + b * b < self.width * self.width || at(&self.cavern) > 0.0
    }
}

#[simd]
fn hollow<S: Simd>(simd: S, cell: &CaveCell) -> CubeMask {
    let xs = f32x8::from_slice(simd, &[0.0, 0.125, 0.25, 0.375, 0.5, 0.625, 0.75, 0.875]);
    let mut edges = [[xs; 4]; 3];
    for (edges, corners) in edges.iter_mut().zip([&cell.a, &cell.b, &cell.cavern]) {
        for (edge, &[from, to]) in edges.iter_mut().zip(corners.as_chunks::<2>().0) {
            *edge = xs * (to - from) + from;
        }
    }
    let mut mask = [0; 64];
    for (row, bits) in mask.iter_mut().enumerate() {
        let (y, z) = ((row / 8) as f32 / 8.0, (row % 8) as f32 / 8.0);
        let mut values = [xs; 3];
        for (value, edge) in values.iter_mut().zip(&edges) {
            let near = edge[0] + (edge[2] - edge[0]) * y;
            let far = edge[1] + (edge[3] - edge[1]) * y;
            *value = near + (far - near) * z;
        }
        let [a, b, cavern] = values;
        let hollow = (a * a + b * b).simd_lt(cell.width * cell.width) | cavern.simd_gt(0.0);
        *bits = hollow.to_bitmask() as u8;
    }
    mask
}

#[cfg(test)]
mod tests {
    use super::*;

    fn every_level() -> [Kernels; 3] {
        [Level::new(), Level::baseline(), Level::fallback()].map(|level| Kernels(Some(level)))
    }

    #[test]
    fn lattice_kernel_equals_its_plain_twin() {
        for seed in 0..32 {
            let mut rng = fastrand::Rng::with_seed(seed);
            let (width, depth) = (rng.usize(1..5) * LANES, rng.usize(1..20));
            let [xs, zs] = [width, depth].map(|samples| Axis {
                cells: (0..samples).map(|_| rng.usize(0..4)).collect(),
                weights: (0..samples).map(|_| rng.f32()).collect(),
            });
            let [lattice, gain, start] = [25, width * depth, width * depth]
                .map(|count| (0..count).map(|_| rng.f32() * 2.0 - 1.0).collect::<Vec<_>>());
            let run = |kernels: Kernels| {
                let mut sum = start.clone();
                kernels.add_lattice(&lattice, 5, [&xs, &zs], &gain, &mut sum);
                sum.into_iter().map(f32::to_bits).collect::<Vec<_>>()
            };
            for kernels in every_level() {
                assert_eq!(run(kernels), run(Kernels::PLAIN), "seed {seed}, {kernels:?}");
            }
        }
    }

    #[test]
    fn cave_kernel_equals_its_plain_twin() {
        let mut rng = fastrand::Rng::with_seed(1);
        for _ in 0..200 {
            let [a, b, cavern] = [0.5, 0.5, 0.7].map(|mean| [(); 8].map(|()| rng.f32() - mean));
            let cell = CaveCell { a, b, cavern, width: 0.15 };
            for kernels in every_level() {
                assert_eq!(kernels.hollow(&cell), Kernels::PLAIN.hollow(&cell), "{cell:?}");
            }
        }
    }
}
