//! Where the continents lie, and where their land is pushed up.
//!
//! The map is cut into squares, laid like bricks. Each has deep ocean all round its edge, so its rivers can be worked
//! out with no regard to the next.

use glam::IVec2;

use crate::{Kernels, Noise, NoiseParams, noise::fractal::Area};

/// The edge of a continent's square, in nodes.
pub(super) const SQUARE_EDGE: i32 = 12_288;
/// The open ocean has this value of [`Outline::inland`].
const OCEAN: f32 = -0.45;

pub(super) struct Outline {
    coast: Noise,
    spines: Noise,
    ranges: Noise,
    hills: Noise,
}

/// The lowest corner of the square that holds a place.
pub(super) fn square_at(place: IVec2) -> IVec2 {
    let row = place.y.div_euclid(SQUARE_EDGE);
    let shift = (row & 1) * (SQUARE_EDGE / 2);
    IVec2::new(place.x - (place.x - shift).rem_euclid(SQUARE_EDGE), row * SQUARE_EDGE)
}

impl Outline {
    pub(super) fn new(seed: u64, kernels: Kernels) -> Self {
        let noise = |offset, spread, key, octaves, persistence| {
            let params = NoiseParams::new(offset, 1.0, spread, key, octaves, persistence);
            Noise::new_unchecked(seed, params, kernels)
        };
        Self {
            coast: noise(0.45, 2700, 1_000_003, 8, 0.56),
            spines: noise(0.0, 3300, 2_000_029, 4, 0.42),
            ranges: noise(0.0, 2300, 3_000_017, 2, 0.5),
            hills: noise(0.0, 900, 4_000_037, 3, 0.5),
        }
    }

    /// Positive on land and negative at sea. It changes by about 1 in 1,500 nodes.
    pub(super) fn inland(&self, area: Area) -> Vec<f32> {
        let mut values = self.coast.field(area);
        let outwards = |along: i32| {
            let half = (SQUARE_EDGE / 2) as f32;
            let squared = (along as f32 - half) * (along as f32 - half) / (half * half);
            squared * squared
        };
        let (mut across, mut square_before) = (Vec::new(), None);
        for (row, values) in (0..).zip(values.chunks_exact_mut(area.edge)) {
            let first = IVec2::new(area.x, area.z + row * area.step);
            let square = square_at(first);
            if square_before.replace(square) != Some(square) {
                let x = |column| (first.x - square.x + column * area.step) % SQUARE_EDGE;
                across = Vec::from_iter((0..area.edge as i32).map(|column| outwards(x(column))));
            }
            let along = outwards(first.y - square.y);
            for (value, across) in values.iter_mut().zip(&across) {
                let out = across + along;
                // High values are flattened, or the square's edge would often be the coast.
                *value =
                    (value.min(0.3 + 0.3 * *value) - 1.15 * out).min(3.0 * (0.8 - out)).max(OCEAN);
            }
        }
        values
    }

    /// From 0 on a plain to 1 along the spine of a range.
    pub(super) fn uplift(&self, area: Area) -> Vec<f32> {
        let [spines, ranges, hills] =
            [self.spines, self.ranges, self.hills].map(|it| it.field(area));
        let uplift = |index: usize| {
            let nearness = (1.0 - spines[index].abs() / 0.42).max(0.0);
            let range = (0.55 + 1.3 * ranges[index]).clamp(0.0, 1.0);
            let hill = (hills[index] + 0.4).clamp(0.0, 1.0);
            (nearness * (0.25 + 0.95 * nearness) * range + 0.24 * hill * hill).min(1.0)
        };
        (0..area.len()).map(uplift).collect()
    }
}
