//! The long shadows of mountains: for each cell of a coarse grid around the eye, the height below which it is in shade.

use glam::{IVec2, Vec2, Vec3, Vec3Swizzles};
use loam_voxel::FarPos;

use super::far::FarTiles;
use crate::{Gpu, camera::View};

/// The cells along the grid's edge, and the nodes along a cell's. `light.wgsl` has the same.
pub(crate) const EDGE: usize = 256;
const CELL_NODES: i32 = 32;
/// The nodes for each step of a texel's value.
const UNIT_NODES: f32 = 4.0;
/// The grid follows the eye in steps of so many nodes.
const MOVE_NODES: i32 = 256;
/// While tiles arrive, the heights are read again at most every so many frames.
const READ_FRAMES: u64 = 16;
/// The height of a place that has no land.
const NO_LAND: f32 = -1e6;

#[derive(Default)]
pub(crate) struct LandShadows {
    /// The x and z of the grid's first node.
    origin: IVec2,
    /// By `z * 256 + x`.
    heights: Vec<f32>,
    /// The height that a texel's 0 stands for.
    base: f32,
    /// The revision of the tiles that were read, and the frame in which they were.
    read: (u64, u64),
    /// Towards the light, as the texture has it.
    light: Option<Vec3>,
}

impl LandShadows {
    /// `land_shadows` in `frame.wgsl`, for a frame that has none.
    pub(crate) const NONE: [f32; 4] = [0.0, 0.0, NO_LAND, 0.0];

    /// Reads the land, if that has changed or the eye has moved far.
    pub(crate) fn follow(&mut self, far: &FarTiles, shown: &[FarPos], view: &View, frame: u64) {
        let centre = view.eye_node.0.xz().div_euclid(IVec2::splat(MOVE_NODES)) * MOVE_NODES;
        let origin = centre - EDGE as i32 / 2 * CELL_NODES;
        let is_outdated = self.read.0 != far.revision() && frame >= self.read.1 + READ_FRAMES;
        if origin == self.origin && !is_outdated && !self.heights.is_empty() {
            return;
        }
        (self.origin, self.read, self.light) = (origin, (far.revision(), frame), None);
        self.heights.clear();
        self.heights.resize(EDGE * EDGE, NO_LAND);
        for (pos, surface) in shown.iter().filter_map(|&it| Some((it, far.surface(it)?))) {
            let [low, high] = [pos.origin(), pos.origin() + pos.edge()].map(|it| {
                ((it - origin) / CELL_NODES).clamp(IVec2::ZERO, IVec2::splat(EDGE as i32))
            });
            for (x, z) in (low.y..high.y).flat_map(|z| (low.x..high.x).map(move |x| (x, z))) {
                let middle = origin + IVec2::new(x, z) * CELL_NODES + CELL_NODES / 2 - pos.origin();
                // The lower of two places, so that a tower does not throw the shadow of a whole cell.
                let [a, b] = [-4, 4].map(|it| surface.height((middle + it) / pos.step()));
                self.heights[z as usize * EDGE + x as usize] = a.min(b).map_or(NO_LAND, f32::from);
            }
        }
        let lowest = self.heights.iter().copied().filter(|&it| it > NO_LAND).reduce(f32::min);
        self.base = lowest.unwrap_or(NO_LAND);
    }

    /// Writes the texture if it is out of date, and returns `land_shadows` of `frame.wgsl`.
    pub(crate) fn cast(
        &mut self,
        gpu: &Gpu,
        texture: &wgpu::Texture,
        view: &View,
        light: Vec3,
    ) -> [f32; 4] {
        if self.light.replace(light) != Some(light) {
            let texel = |height: f32| [((height - self.base) / UNIT_NODES) as u8, 0, 0, 0];
            let texels = Vec::from_iter(shade_heights(&self.heights, light).into_iter().map(texel));
            gpu.write_pixels(
                texture,
                0,
                [0, 0],
                [EDGE as u32, EDGE as u32, 1],
                texels.as_flattened(),
            );
        }
        let corner = (self.origin - view.eye_node.0.xz()).as_vec2() - view.eye_offset.xz();
        [corner.x, corner.y, self.base - view.eye_node.0.y as f32 - view.eye_offset.y, 0.0]
    }
}

/// Goes through the rows from the light's side. Each cell takes the shade of the place one row before it.
fn shade_heights(heights: &[f32], light: Vec3) -> Vec<f32> {
    let mut shade = vec![NO_LAND; EDGE * EDGE];
    let is_along_x = light.x.abs() > light.z.abs();
    let way = if is_along_x { light.xz() } else { Vec2::new(light.z, light.x) };
    if way.x.abs() < 1e-3 {
        return shade;
    }
    let (aside, fall) = (way.y / way.x.abs(), light.y.max(0.0) / way.x.abs() * CELL_NODES as f32);
    let index = |row: usize, along: usize| {
        let row = if way.x > 0.0 { EDGE - 1 - row } else { row };
        if is_along_x { along * EDGE + row } else { row * EDGE + along }
    };
    for row in 1..EDGE {
        for along in 0..EDGE {
            let from = (along as f32 + aside).clamp(0.0, (EDGE - 1) as f32);
            let [a, b] = [from as usize, (from as usize + 1).min(EDGE - 1)]
                .map(|along| index(row - 1, along))
                .map(|at| heights[at].max(shade[at]));
            shade[index(row, along)] = a + (b - a) * from.fract() - fall;
        }
    }
    shade
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_peak_shades_the_side_away_from_the_light() {
        let mut heights = vec![0.0; EDGE * EDGE];
        heights[100 * EDGE + 100] = 320.0;
        for way in [IVec2::X, IVec2::NEG_X, IVec2::Y, IVec2::NEG_Y, IVec2::new(1, -1)] {
            let shade = shade_heights(&heights, Vec3::new(way.x as f32, 0.25, way.y as f32));
            let at = |cells: i32| {
                let at = IVec2::splat(100) - way * cells;
                shade[at.y as usize * EDGE + at.x as usize]
            };
            assert_eq!([-3, 0, 10, 39, 41].map(at), [-8.0, -8.0, 240.0, 8.0, -8.0], "{way}");
        }
    }
}
