//! What hills hide: a coarse picture of the blocks that nothing can be seen through, on four walls around the eye.
//!
//! The face of a block that is parallel to a wall shows on it as an upright rectangle, and those of neighbours meet with
//! no gap.

use std::ops::Range;

use glam::{Vec2, Vec3};

use super::cull::BLOCK_HALF_EDGE;

/// A wall is at a distance of 1. It is wider than its quarter of the view, so that a block near a corner fits on one.
const HALF_SIZE: Vec2 = Vec2::new(1.25, 1.0);
/// At 512 nodes, samples are 4 nodes apart across and 8 upwards, so none of the blocks falls between them.
const COLUMNS: usize = 320;
const SAMPLES: Vec2 = Vec2::new(COLUMNS as f32, u128::BITS as f32);
/// Nearer blocks are neither hidden nor hide.
const DEPTH_MIN: f32 = 12.0;

/// By wall and column, a bit for each sample that is covered, from the bottom up.
pub(super) struct Occlusion(Vec<[u128; COLUMNS]>);

impl Default for Occlusion {
    fn default() -> Self {
        Self(vec![[0; COLUMNS]; 4])
    }
}

impl Occlusion {
    pub(super) fn clear(&mut self) {
        self.0.fill([0; COLUMNS]);
    }

    /// Adds the block whose centre is so far from the eye. Blocks must come from near to far.
    pub(super) fn cover(&mut self, centre: Vec3) {
        for (wall, depth, middle) in walls(centre) {
            if depth < DEPTH_MIN || middle.x.abs() - 8.0 > (depth + 8.0) * HALF_SIZE.x {
                continue;
            }
            for depth in [depth - 8.0, depth + 8.0] {
                // The samples from one edge up to, but without, the other.
                let [low, high] = [-8.0, 8.0].map(|it| on_wall(middle + it, depth) + 1.0);
                let (columns, rows) = samples(low, high);
                self.0[wall][columns].iter_mut().for_each(|column| *column |= rows);
            }
        }
    }

    /// Whether the block, and the nearest samples all round it, are covered.
    #[inline]
    pub(super) fn hides(&self, centre: Vec3) -> bool {
        let (wall, depth, middle) = walls(centre)[usize::from(centre.z.abs() > centre.x.abs())];
        if depth < DEPTH_MIN {
            return false;
        }
        let [near, far] = [depth - BLOCK_HALF_EDGE, depth + BLOCK_HALF_EDGE];
        let (low, high) = (middle - BLOCK_HALF_EDGE, middle + BLOCK_HALF_EDGE);
        let low = on_wall(low, near).min(on_wall(low, far));
        let high = on_wall(high, near).max(on_wall(high, far)) + 2.0;
        if low.min_element() < 0.0 || high.cmpgt(SAMPLES).any() {
            return false;
        }
        let (columns, rows) = samples(low, high);
        self.0[wall][columns].iter().all(|column| column & rows == rows)
    }
}

/// The two walls that a point is in front of: each with the point's depth, and its place across and upwards.
#[inline]
fn walls(point: Vec3) -> [(usize, f32, Vec2); 2] {
    [
        (usize::from(point.x < 0.0), point.x.abs(), Vec2::new(point.z, point.y)),
        (2 + usize::from(point.z < 0.0), point.z.abs(), Vec2::new(point.x, point.y)),
    ]
}

/// In samples, from the wall's first.
#[inline]
fn on_wall(place: Vec2, depth: f32) -> Vec2 {
    place * (SAMPLES / HALF_SIZE / 2.0 * depth.recip()) + SAMPLES / 2.0
}

/// The columns and the rows from `low` to before `high`, each rounded down.
#[inline]
fn samples(low: Vec2, high: Vec2) -> (Range<usize>, u128) {
    let [low, high] = [low, high].map(|it| it.min(SAMPLES).as_uvec2());
    let below = |row: u32| !u128::MAX.unbounded_shl(row);
    (low.x as usize..high.x as usize, below(high.y) & !below(low.y))
}

#[cfg(test)]
mod tests {
    use glam::IVec3;

    use super::*;

    /// Whether the line from the eye to `point` passes through the block.
    fn is_behind(point: Vec3, block: Vec3) -> bool {
        let [a, b] = [-8.0, 8.0].map(|it| (block + it) / point);
        a.min(b).max_element().max(0.0) <= a.max(b).min_element().min(1.0)
    }

    #[test]
    fn a_ridge_hides_much_of_what_is_behind_it_and_nothing_else() {
        let mut rng = fastrand::Rng::with_seed(1);
        for way in [IVec3::X, IVec3::NEG_X, IVec3::Z, IVec3::NEG_Z] {
            let eye = Vec3::from([(); 3].map(|()| rng.f32() * 16.0 - 8.0));
            let centre = |ahead: i32, aside: i32, up: i32| {
                ((way * ahead + way.cross(IVec3::Y) * aside + IVec3::Y * up) * 16).as_vec3() - eye
            };
            let (mut occlusion, mut ridge) = (Occlusion::default(), Vec::new());
            for aside in -9..=9 {
                ridge.extend((-4..rng.i32(0..4)).map(|up| centre(6, aside, up)));
            }
            ridge.iter().for_each(|&it| occlusion.cover(it));
            let behind =
                (0..2000).map(|_| centre(rng.i32(12..32), rng.i32(-20..20), rng.i32(-8..12)));
            let hidden = Vec::from_iter(behind.filter(|&it| occlusion.hides(it)));
            assert!(hidden.len() > 400, "{way}: {}", hidden.len());
            for block in hidden {
                for corner in 0..8 {
                    let point = block
                        + Vec3::from([1, 2, 4].map(|bit| f32::from(corner & bit != 0))) * 16.0
                        - 8.0;
                    assert!(ridge.iter().any(|&it| is_behind(point, it)), "{way}: {point}");
                }
            }
        }
    }
}
