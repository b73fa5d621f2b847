//! Fractal value noise, evaluated over whole areas from the few lattice points under them.
//!
//! A coordinate is split into cell and fraction in integers, so the far edge of the world is as
//! exact as its middle.

use serde::{Deserialize, Serialize};

use crate::{
    Kernels, MapgenError,
    noise::kernels::{Axis, LANES, lerp},
};

/// More octaves than this are refused.
const OCTAVES_MAX: u8 = 12;
const SPREAD_MAX: u32 = 1_000_000;
const MAGNITUDE_MAX: f32 = 100_000.0;

/// The parameters of a noise: `offset + scale * sum of persistence^k * octave(2^k * position /
/// spread)`.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct NoiseParams {
    pub offset: f32,
    pub scale: f32,
    /// Nodes between the lattice points of the first octave, along x, y and z.
    pub spread: [u32; 3],
    /// An offset that is added to the world's seed.
    pub seed: i32,
    pub octaves: u8,
    pub persistence: f32,
}

impl NoiseParams {
    pub(crate) const fn new(
        offset: f32,
        scale: f32,
        spread: u32,
        seed: i32,
        octaves: u8,
        persistence: f32,
    ) -> Self {
        Self { offset, scale, spread: [spread; 3], seed, octaves, persistence }
    }

    /// Checks the parameters. The last octave's lattice points must be at least `cell_min` nodes
    /// apart.
    pub(crate) fn check(&self, name: &str, cell_min: u32) -> Result<(), MapgenError> {
        let key = |key: &str| format!("{name}.{key}");
        MapgenError::check_range(key("octaves"), self.octaves, 1..=OCTAVES_MAX)?;
        MapgenError::check_range(key("offset"), self.offset, -MAGNITUDE_MAX..=MAGNITUDE_MAX)?;
        MapgenError::check_range(key("scale"), self.scale, -MAGNITUDE_MAX..=MAGNITUDE_MAX)?;
        MapgenError::check_range(key("persistence"), self.persistence, 0.0..=2.0)?;
        let spreads = cell_min << (self.octaves - 1)..=SPREAD_MAX;
        let check = |&spread| MapgenError::check_range(key("spread"), spread, spreads.clone());
        self.spread.iter().try_for_each(check)
    }
}

/// A square of node columns. Values over it are indexed by `z * edge + x`.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Area {
    pub(crate) x: i32,
    pub(crate) z: i32,
    /// The length of a side, which is a multiple of [`LANES`].
    pub(crate) edge: usize,
    /// The nodes from one sampled column to the next.
    pub(crate) step: i32,
}

impl Area {
    pub(crate) fn len(self) -> usize {
        self.edge * self.edge
    }
}

/// A noise, seeded for one world.
#[derive(Clone, Copy, Debug)]
pub struct Noise {
    params: NoiseParams,
    seed: u32,
    kernels: Kernels,
}

impl Noise {
    pub fn new(
        world_seed: u64,
        params: NoiseParams,
        kernels: Kernels,
    ) -> Result<Self, MapgenError> {
        params.check("noise", 1)?;
        Ok(Self::new_unchecked(world_seed, params, kernels))
    }

    pub(crate) fn new_unchecked(world_seed: u64, params: NoiseParams, kernels: Kernels) -> Self {
        Self { params, seed: (world_seed as u32).wrapping_add_signed(params.seed), kernels }
    }

    /// Two-dimensional noise over a square from `x`, `z`, row by row. `edge` is rounded up to a
    /// multiple of 8.
    pub fn square(&self, x: i32, z: i32, edge: u8) -> Vec<f32> {
        self.field(Area { x, z, edge: usize::from(edge.max(1)).next_multiple_of(LANES), step: 1 })
    }

    pub(crate) fn field(&self, area: Area) -> Vec<f32> {
        self.field_with(area, &vec![self.params.persistence; area.len()])
    }

    /// Two-dimensional noise whose persistence varies from place to place.
    pub(crate) fn field_with(&self, area: Area, persistence: &[f32]) -> Vec<f32> {
        let (mut sum, mut gain) = (vec![0.0; area.len()], vec![1.0; area.len()]);
        for octave in 0..self.params.octaves {
            let seed = self.seed.wrapping_add(octave.into());
            let grid = self.grid(area, octave, ease, false);
            let lattice = grid.lattice(|x, z| lattice_value(x, z, 0, seed));
            grid.add(self.kernels, &lattice, &gain, &mut sum);
            for (gain, factor) in gain.iter_mut().zip(persistence) {
                *gain *= factor;
            }
        }
        for sum in &mut sum {
            *sum = self.params.offset + self.params.scale * *sum;
        }
        sum
    }

    /// Three-dimensional noise at `out.len()` lattice points of its last octave, along x from `first`.
    ///
    /// The noise is not eased and the octaves' lattices nest, so between these points the whole sum
    /// is trilinear.
    pub(crate) fn along_lattice_row(&self, first: [i64; 3], out: &mut [f32]) {
        let mut gain = 1.0;
        out.fill(0.0);
        for octave in 0..self.params.octaves {
            let shift = self.params.octaves - 1 - octave;
            let (seed, step) = (self.seed.wrapping_add(octave.into()), 1.0 / (1 << shift) as f32);
            let weight = |along: i64| (along as i32 & ((1 << shift) - 1)) as f32 * step;
            let ([_, y, z], [_, ty, tz]) = (first.map(|along| along >> shift), first.map(weight));
            // Points of no weight are not hashed.
            let corners = |x: i64| {
                let value = |dy: i64, dz: i64| {
                    let is_weighed = (dy == 0 || ty != 0.0) && (dz == 0 || tz != 0.0);
                    if is_weighed { lattice_value(x, y + dy, z + dz, seed) } else { 0.0 }
                };
                [value(0, 0), value(1, 0), value(0, 1), value(1, 1)]
            };
            let mut cell = first[0] >> shift;
            let (mut west, mut east) = (corners(cell), corners(cell + 1));
            for (x, sum) in (first[0]..).zip(&mut *out) {
                if x >> shift != cell {
                    cell += 1;
                    (west, east) = (east, corners(cell + 1));
                }
                let [a, b, c, d] = std::array::from_fn(|it| lerp(west[it], east[it], weight(x)));
                *sum += lerp(lerp(a, b, ty), lerp(c, d, ty), tz) * gain;
            }
            gain *= self.params.persistence;
        }
        for sum in out {
            *sum = self.params.offset + self.params.scale * *sum;
        }
    }

    /// Three-dimensional noise over an area, as level planes between which it is linear. Samples that are further apart
    /// than the lattice's points take the nearest point's value, which is a quarter of the work.
    pub(crate) fn volume(&self, area: Area) -> Volume<'_> {
        let grid = self.grid(area, self.params.octaves - 1, |weight| weight, true);
        Volume { noise: self, grid, unit_gain: vec![1.0; area.len()] }
    }

    /// A value that the noise never exceeds.
    pub(crate) fn upper_bound(&self) -> f32 {
        let NoiseParams { offset, scale, octaves, persistence, .. } = self.params;
        offset + scale.abs() * (0..octaves).fold(0.0, |sum, _| sum * persistence + 1.0)
    }

    fn grid(&self, area: Area, octave: u8, shape: impl Fn(f32) -> f32, may_snap: bool) -> Grid {
        let axis = |start: i32, spread: u32| {
            let (spread, stride) = (i64::from(spread), i64::from(area.step) << octave);
            let snaps = may_snap && stride > spread;
            let start = (i64::from(start) << octave) + if snaps { spread / 2 } else { 0 };
            let (mut cell, mut rest) = (start.div_euclid(spread), start.rem_euclid(spread));
            let (whole, part) = (stride / spread, stride % spread);
            let mut axis = Axis { cells: vec![0; area.edge], weights: vec![0.0; area.edge] };
            let mut points = vec![cell];
            for sample in 0..area.edge {
                // The point after a snapped sample has no weight, so any will do.
                for point in cell..=cell + i64::from(!snaps) {
                    points.extend(points.last().is_some_and(|&last| last < point).then_some(point));
                }
                axis.cells[sample] = points.len() - 1 - usize::from(!snaps);
                axis.weights[sample] = if snaps { 0.0 } else { rest as f32 };
                (cell, rest) = (cell + whole, rest + part);
                if rest >= spread {
                    (cell, rest) = (cell + 1, rest - spread);
                }
            }
            points.extend(snaps.then_some(cell));
            for weight in &mut axis.weights {
                *weight = shape(*weight / spread as f32);
            }
            (points, axis)
        };
        let ((x, xs), (z, zs)) =
            (axis(area.x, self.params.spread[0]), axis(area.z, self.params.spread[2]));
        Grid { points: [x, z], axes: [xs, zs] }
    }
}

/// Where an area lies on one octave's lattice.
struct Grid {
    /// The coordinates of the lattice points that are beside a sample, along x and z.
    points: [Vec<i64>; 2],
    axes: [Axis; 2],
}

impl Grid {
    fn lattice(&self, value: impl Fn(i64, i64) -> f32) -> Vec<f32> {
        let [xs, zs] = &self.points;
        let mut lattice = Vec::with_capacity(xs.len() * zs.len());
        for &z in zs {
            lattice.extend(xs.iter().map(|&x| value(x, z)));
        }
        lattice
    }

    fn add(&self, kernels: Kernels, lattice: &[f32], gain: &[f32], sum: &mut [f32]) {
        kernels.add_lattice(lattice, self.points[0].len(), self.axes.each_ref(), gain, sum);
    }
}

/// See [`Noise::volume`]. Planes are numbered upwards from 0 at y = 0.
pub(crate) struct Volume<'a> {
    noise: &'a Noise,
    grid: Grid,
    unit_gain: Vec<f32>,
}

impl Volume<'_> {
    /// The plane at or below `y`, and how far `y` is towards the next.
    pub(crate) fn plane_below(&self, y: i32) -> (i64, f32) {
        let NoiseParams { spread: [_, spread, _], octaves, .. } = self.noise.params;
        let y = i64::from(y) << (octaves - 1);
        (y.div_euclid(spread.into()), y.rem_euclid(spread.into()) as f32 / spread as f32)
    }

    pub(crate) fn height_of(&self, plane: i64) -> f64 {
        let NoiseParams { spread: [_, spread, _], octaves, .. } = self.noise.params;
        plane as f64 * f64::from(spread) / f64::from(1 << (octaves - 1))
    }

    /// The lattice points of a plane, which bound its values.
    pub(crate) fn corners(&self, plane: i64) -> Vec<f32> {
        let [xs, zs] = &self.grid.points;
        let mut corners = vec![0.0; xs.len() * zs.len()];
        for (&z, mut row) in zs.iter().zip(corners.chunks_mut(xs.len())) {
            for run in xs.chunk_by(|a, b| a + 1 == *b) {
                let out = row.split_off_mut(..run.len()).expect("a row has a value for each x");
                self.noise.along_lattice_row([run[0], plane, z], out);
            }
        }
        corners
    }

    pub(crate) fn values(&self, corners: &[f32]) -> Vec<f32> {
        let mut values = vec![0.0; self.unit_gain.len()];
        self.grid.add(self.noise.kernels, corners, &self.unit_gain, &mut values);
        values
    }
}

/// One smooth octave at one place, from -1 to 1.
pub(crate) fn single_octave(x: i32, z: i32, spread: i32, seed: u32) -> f32 {
    let [tx, tz] = [x, z].map(|along| ease(along.rem_euclid(spread) as f32 / spread as f32));
    let [x, z] = [x, z].map(|along| i64::from(along.div_euclid(spread)));
    plane_value([x, z, 0], [tx, tz], seed)
}

/// Interpolates between four lattice points of one z. Points of no weight are not hashed.
#[inline(always)]
fn plane_value([x, y, z]: [i64; 3], [tx, ty]: [f32; 2], seed: u32) -> f32 {
    let low = row_value([x, y, z], tx, seed);
    if ty == 0.0 { low } else { lerp(low, row_value([x, y + 1, z], tx, seed), ty) }
}

#[inline(always)]
fn row_value([x, y, z]: [i64; 3], tx: f32, seed: u32) -> f32 {
    let west = lattice_value(x, y, z, seed);
    if tx == 0.0 { west } else { lerp(west, lattice_value(x + 1, y, z, seed), tx) }
}

/// The curve that makes noise smooth across its lattice.
#[inline]
pub fn ease(t: f32) -> f32 {
    t * t * t * (t * (t * 6.0 - 15.0) + 10.0)
}

/// The value of a lattice point, from -1 to 1.
#[inline]
pub fn lattice_value(x: i64, y: i64, z: i64, seed: u32) -> f32 {
    const LOW_31: u32 = 0x7fff_ffff;
    let a = (1619 * x + 31337 * y + 52591 * z + 1013 * i64::from(seed)) as u32 & LOW_31;
    let b = a ^ (a >> 13);
    let square = b.wrapping_mul(b).wrapping_mul(60493).wrapping_add(19_990_303);
    let c = square.wrapping_mul(b).wrapping_add(1_376_312_589) & LOW_31;
    1.0 - c as i32 as f32 / (1 << 30) as f32
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::Params;

    /// The noise by its definition, a point at a time in `f64`. Two dimensions are eased and use x
    /// and y.
    fn defined(noise: &Noise, point: [i32; 3], is_flat: bool) -> f64 {
        let NoiseParams { offset, scale, spread, octaves, persistence, .. } = noise.params;
        let octave = |k: u8| {
            let scaled =
                |axis: usize| f64::from(point[axis]) * f64::from(1 << k) / f64::from(spread[axis]);
            let corner = |bits: usize| {
                let (mut at, mut weight) = ([0; 3], 1.0);
                for axis in 0..3 {
                    let t = scaled(axis) - scaled(axis).floor();
                    let t = if is_flat { t.powi(3) * (t * (6.0 * t - 15.0) + 10.0) } else { t };
                    let far = bits >> axis & 1;
                    at[axis] = scaled(axis).floor() as i64 + far as i64;
                    weight *= [1.0 - t, t][far];
                }
                weight * f64::from(lattice_value(at[0], at[1], at[2], noise.seed + u32::from(k)))
            };
            f64::from(persistence).powi(k.into()) * (0..8).map(corner).sum::<f64>()
        };
        f64::from(offset) + f64::from(scale) * (0..octaves).map(octave).sum::<f64>()
    }

    fn at_lattice_point(noise: &Noise, point: [i64; 3]) -> f32 {
        let (mut sum, mut gain) = (0.0, 1.0);
        for octave in 0..noise.params.octaves {
            let shift = noise.params.octaves - 1 - octave;
            let seed = noise.seed.wrapping_add(octave.into());
            let [x, y, z] = point.map(|along| along >> shift);
            let step = 1.0 / (1 << shift) as f32;
            let [tx, ty, tz] = point.map(|along| (along as i32 & ((1 << shift) - 1)) as f32 * step);
            let near = plane_value([x, y, z], [tx, ty], seed);
            let value = if tz == 0.0 {
                near
            } else {
                lerp(near, plane_value([x, y, z + 1], [tx, ty], seed), tz)
            };
            sum += value * gain;
            gain *= noise.params.persistence;
        }
        noise.params.offset + noise.params.scale * sum
    }

    #[test]
    fn a_row_has_the_very_values_of_its_points() {
        let mut rng = fastrand::Rng::with_seed(1);
        for seed in 0..500 {
            let params = NoiseParams::new(0.5, 2.0, 64, 7, rng.u8(1..6), 0.42);
            let noise = Noise::new_unchecked(seed, params, Kernels::simd());
            let ([x, y, z], mut row) =
                ([(); 3].map(|()| rng.i64(-4_000_000..4_000_000)), [1.0; 11]);
            noise.along_lattice_row([x, y, z], &mut row);
            assert!(
                (x..x + 11).map(|x| at_lattice_point(&noise, [x, y, z])).eq(row),
                "seed {seed}"
            );
        }
    }

    #[test]
    fn areas_follow_the_definition_out_to_the_edge_of_the_world() {
        let params = Params::default();
        let [river, mountain] = [params.river, params.mountain]
            .map(|params| Noise::new_unchecked(42, params, Kernels::simd()));
        for (x, y, z) in [(-9, 3, -20), (29_999_000, 150, -29_999_000), (-29_999_000, -41, 7)] {
            let area = Area { x, z, edge: 24, step: 1 };
            let (field, volume) = (river.field(area), mountain.volume(area));
            let (plane, weight) = volume.plane_below(y);
            let [below, above] = [plane, plane + 1].map(|at| volume.values(&volume.corners(at)));
            for index in 0..area.len() {
                let (x, z) = (x + index as i32 % 24, z + index as i32 / 24);
                let flat = f64::from(field[index]) - defined(&river, [x, z, 0], true);
                let solid = f64::from(lerp(below[index], above[index], weight))
                    - defined(&mountain, [x, y, z], false);
                assert!(flat.abs() < 1e-5 && solid.abs() < 1e-5, "{x},{y},{z}: {flat} {solid}");
            }
        }
    }
}
