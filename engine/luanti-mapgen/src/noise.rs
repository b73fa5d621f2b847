//! Luanti's fractal value noise, with every parameter that a mod can give.

use glam::{IVec3, UVec3, Vec3};
use loam_mapgen::{ease, lattice_value};
use serde::Deserialize;

/// More are taken to be so many.
const OCTAVES_MAX: u32 = 64;

/// A map whose octaves would hold more than this is worked out point by point.
const LATTICE_POINTS_MAX: f32 = 16e6;

/// A noise with its whole seed. Its layout is C's, so that Lua can hold one.
#[derive(Clone, Copy, Debug, Deserialize)]
#[repr(C)]
pub struct Noise {
    pub(crate) offset: f32,
    pub(crate) scale: f32,
    pub(crate) spread: [f32; 3],
    pub(crate) seed: i32,
    pub(crate) octaves: u32,
    pub(crate) persistence: f32,
    pub(crate) lacunarity: f32,
    pub(crate) flags: u32,
}

/// Where samples fall along one axis of one octave's lattice.
struct Axis {
    first: i64,
    /// For each sample, the lattice point before it, counted from the first, and the way to the next.
    samples: Vec<(usize, f32)>,
}

/// One octave over a box: its lattice, with each row already stretched along x.
struct Octave {
    rows: Vec<f32>,
    ys: Axis,
    zs: Axis,
}

fn lerp(from: f32, to: f32, weight: f32) -> f32 {
    from + (to - from) * weight
}

fn split(along: f32, is_eased: bool) -> (i64, f32) {
    let cell = along.floor();
    (i64::from(cell as i32), if is_eased { ease(along - cell) } else { along - cell })
}

impl Axis {
    fn new(start: f32, count: u32, step: f32, is_eased: bool) -> Self {
        let first = split(start * step, false).0;
        let sample = |index| {
            let (cell, weight) = split((start + index as f32) * step, is_eased);
            ((cell - first).max(0) as usize, weight)
        };
        Self { first, samples: (0..count).map(sample).collect() }
    }

    fn points(&self) -> usize {
        self.samples.last().map_or(0, |&(cell, _)| cell + 2)
    }
}

impl Noise {
    /// Two-dimensional noise is eased, and three-dimensional noise is not.
    pub(crate) const DEFAULTS: u32 = 1;
    pub(crate) const EASED: u32 = 2;
    pub(crate) const ABSOLUTE: u32 = 4;

    #[must_use]
    pub(crate) fn seeded(self, seed: i32) -> Self {
        Self { seed: self.seed.wrapping_add(seed), ..self }
    }

    pub fn at_2d(&self, x: f32, y: f32) -> f32 {
        self.sum(Vec3::new(x, y, 0.0), self.is_eased_2d(), self.persistence)
    }

    pub(crate) fn at_2d_with(&self, x: f32, y: f32, persistence: f32) -> f32 {
        self.sum(Vec3::new(x, y, 0.0), self.is_eased_2d(), persistence)
    }

    pub fn at_3d(&self, point: Vec3) -> f32 {
        self.sum(point, self.flags & Self::EASED != 0, self.persistence)
    }

    /// Values by `y * size.x + x`. `persistence` replaces the noise's own, place by place.
    pub fn map_2d(
        &self,
        [x, y]: [f32; 2],
        [width, height]: [u32; 2],
        persistence: Option<&[f32]>,
    ) -> Vec<f32> {
        let (origin, size) = (Vec3::new(x, y, 0.0), UVec3::new(width, height, 1));
        let Some(persistence) = persistence else {
            return self.map(origin, size, self.is_eased_2d());
        };
        let (mut sum, mut gain) = (vec![0.0; persistence.len()], vec![1.0; persistence.len()]);
        let mut single = Self { offset: 0.0, scale: 1.0, octaves: 1, ..*self };
        for _ in 0..self.octave_count() {
            for (index, value) in
                single.map(origin, size, self.is_eased_2d()).into_iter().enumerate()
            {
                sum[index] += value * gain[index];
                gain[index] *= persistence[index];
            }
            single =
                Self { spread: single.spread.map(|it| it / self.lacunarity), ..single.seeded(1) };
        }
        sum.into_iter().map(|sum| self.offset + self.scale * sum).collect()
    }

    /// Values by `(z * size.y + y) * size.x + x`.
    pub fn map_3d(&self, origin: Vec3, size: UVec3) -> Vec<f32> {
        self.map(origin, size, self.flags & Self::EASED != 0)
    }

    /// The ground under a box of nodes, by `z * size.x + x`.
    pub(crate) fn field(&self, min: IVec3, size: IVec3) -> Vec<f32> {
        self.map_2d([min.x as f32, min.z as f32], [size.x as u32, size.z as u32], None)
    }

    pub(crate) fn volume(&self, min: IVec3, size: IVec3) -> Vec<f32> {
        self.map_3d(min.as_vec3(), size.as_uvec3())
    }

    /// A value that the noise never exceeds.
    pub(crate) fn upper_bound(&self) -> f32 {
        let gains = (0..self.octave_count()).fold(0.0, |sum, _| sum * self.persistence.abs() + 1.0);
        self.offset + self.scale.abs() * gains
    }

    /// A distance from 0 that the noise never exceeds.
    pub(crate) fn magnitude_bound(&self) -> f32 {
        Self { offset: self.offset.abs(), ..*self }.upper_bound()
    }

    fn is_eased_2d(&self) -> bool {
        self.flags & (Self::DEFAULTS | Self::EASED) != 0
    }

    fn octave_count(&self) -> u32 {
        self.octaves.min(OCTAVES_MAX)
    }

    /// Each octave's frequency, gain and seed.
    fn octaves(&self, persistence: f32) -> impl Iterator<Item = (f32, f32, u32)> {
        let next = move |&(frequency, gain, seed): &(f32, f32, u32)| {
            Some((frequency * self.lacunarity, gain * persistence, seed.wrapping_add(1)))
        };
        std::iter::successors(Some((1.0, 1.0, self.seed as u32)), next)
            .take(self.octave_count() as usize)
    }

    fn sum(&self, point: Vec3, is_eased: bool, persistence: f32) -> f32 {
        let point = Vec3::select(point.cmpeq(Vec3::ZERO), point, point / Vec3::from(self.spread));
        let octave = |(frequency, gain, seed): (f32, f32, u32)| {
            let [(x, tx), (y, ty), (z, tz)] =
                (point * frequency).to_array().map(|it| split(it, is_eased));
            let row =
                |y, z| lerp(lattice_value(x, y, z, seed), lattice_value(x + 1, y, z, seed), tx);
            let plane = |z| lerp(row(y, z), row(y + 1, z), ty);
            let value = if tz == 0.0 { plane(z) } else { lerp(plane(z), plane(z + 1), tz) };
            gain * if self.flags & Self::ABSOLUTE == 0 { value } else { value.abs() }
        };
        self.offset + self.scale * self.octaves(persistence).map(octave).sum::<f32>()
    }

    fn map(&self, origin: Vec3, size: UVec3, is_eased: bool) -> Vec<f32> {
        let [width, height, depth] = size.to_array().map(|it| it as usize);
        let spread = Vec3::from(self.spread);
        let spread = if depth == 1 && origin.z == 0.0 { spread.with_z(spread.x) } else { spread };
        let is_coarse = |(frequency, ..): (f32, f32, u32)| {
            let step = frequency / spread;
            step.cmpge(Vec3::ZERO).all() && step.cmple(Vec3::splat(2.0)).all()
        };
        let lattice_points = |(frequency, ..): (f32, f32, u32)| {
            (size.as_vec3() * (frequency / spread).with_x(1.0) + 2.0).element_product()
        };
        if width * height * depth == 0
            || self.octaves(1.0).map(lattice_points).sum::<f32>() > LATTICE_POINTS_MAX
            || !origin.abs().cmplt(Vec3::splat(1e6)).all()
            || !self.octaves(1.0).all(is_coarse)
        {
            // Such a lattice has more points than there are samples.
            let point = |index| {
                UVec3::new(
                    (index % width) as u32,
                    (index / width % height) as u32,
                    (index / width / height) as u32,
                )
            };
            let value =
                |index| self.sum(origin + point(index).as_vec3(), is_eased, self.persistence);
            return (0..width * height * depth).map(value).collect();
        }
        let octave = |(frequency, gain, seed)| {
            (Octave::new(origin, size, frequency / spread, seed, is_eased), gain * self.scale)
        };
        let octaves = Vec::from_iter(self.octaves(self.persistence).map(octave));
        let (mut values, mut plane) = (vec![self.offset; width * height * depth], Vec::new());
        for (z, slab) in values.chunks_exact_mut(width * height).enumerate() {
            for (octave, gain) in &octaves {
                octave.plane_at(z, width, &mut plane);
                for (row, &(cell, weight)) in slab.chunks_exact_mut(width).zip(&octave.ys.samples) {
                    let (low, high) = plane[cell * width..][..2 * width].split_at(width);
                    let samples = row.iter_mut().zip(low.iter().zip(high));
                    if self.flags & Self::ABSOLUTE == 0 {
                        let (of_low, of_high) = (gain * (1.0 - weight), gain * weight);
                        samples
                            .for_each(|(sum, (low, high))| *sum += low * of_low + high * of_high);
                    } else {
                        samples.for_each(|(sum, (&low, &high))| {
                            *sum += lerp(low, high, weight).abs() * gain
                        });
                    }
                }
            }
        }
        values
    }
}

impl Octave {
    fn new(origin: Vec3, size: UVec3, step: Vec3, seed: u32, is_eased: bool) -> Self {
        let [xs, ys, zs] =
            [0, 1, 2].map(|axis| Axis::new(origin[axis], size[axis], step[axis], is_eased));
        let mut rows = Vec::with_capacity(zs.points() * ys.points() * xs.samples.len());
        let mut points = Vec::with_capacity(xs.points());
        for z in (zs.first..).take(zs.points()) {
            for y in (ys.first..).take(ys.points()) {
                points.clear();
                points.extend((xs.first..).take(xs.points()).map(|x| lattice_value(x, y, z, seed)));
                rows.extend(
                    xs.samples
                        .iter()
                        .map(|&(cell, weight)| lerp(points[cell], points[cell + 1], weight)),
                );
            }
        }
        Self { rows, ys, zs }
    }

    /// The lattice's rows at the depth of one sample.
    fn plane_at(&self, z: usize, width: usize, plane: &mut Vec<f32>) {
        let ((cell, weight), length) = (self.zs.samples[z], self.ys.points() * width);
        let (near, far) = self.rows[cell * length..][..2 * length].split_at(length);
        plane.clear();
        plane.extend(near.iter().zip(far).map(|(&near, &far)| lerp(near, far, weight)));
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_map_holds_the_values_of_its_points() {
        for (flags, spread) in
            [(Noise::DEFAULTS, 30.0), (Noise::EASED | Noise::ABSOLUTE, 9.5), (0, 0.7)]
        {
            let noise = Noise {
                offset: 1.0,
                scale: 2.0,
                spread: [spread, 20.0, 40.0],
                seed: -77,
                octaves: 3,
                persistence: 0.6,
                lacunarity: 1.7,
                flags,
            };
            let (origin, size) = (Vec3::new(-31.0, 5.0, -2.0), UVec3::new(40, 7, 5));
            for (index, value) in noise.map_3d(origin, size).into_iter().enumerate() {
                let at =
                    Vec3::new((index % 40) as f32, (index / 40 % 7) as f32, (index / 280) as f32);
                assert!((value - noise.at_3d(origin + at)).abs() < 1e-3, "{flags} {index}");
            }
            let varied = noise.map_2d([-31.0, 5.0], [40, 7], Some(&[0.3; 280]));
            for (index, value) in varied.into_iter().enumerate() {
                let wanted =
                    noise.at_2d_with((index % 40) as f32 - 31.0, (index / 40) as f32 + 5.0, 0.3);
                assert!((value - wanted).abs() < 1e-3, "{flags} {index}");
            }
        }
    }
}
