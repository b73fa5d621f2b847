//! Draws textured quads on the processor, for the interface.

use glam::{Vec2, Vec3, Vec4};
use image::{Rgba, RgbaImage};
use loam_voxel::Blend;

/// Samples along each edge of a pixel.
const SAMPLES: u32 = 2;
/// Once the quads' bounds have covered so many samples, the rest are left out.
const WORK_MAX: i64 = 1 << 25;

pub(crate) struct RasterQuad<'a> {
    /// x and y run from 0 to 1 over the picture, and z away from the viewer.
    pub(crate) corners: [Vec3; 4],
    pub(crate) uv: [Vec2; 4],
    pub(crate) texture: &'a RgbaImage,
    pub(crate) shade: f32,
    pub(crate) is_two_sided: bool,
}

struct Samples {
    size: Vec2,
    /// The depth and the premultiplied colour.
    all: Vec<(f32, Vec4)>,
    work_left: i64,
}

/// The ground is clear, and the alpha straight.
pub(crate) fn rasterise(
    mut quads: Vec<RasterQuad<'_>>,
    [width, height]: [u32; 2],
    blend: Blend,
) -> RgbaImage {
    let (across, down) = (width * SAMPLES, height * SAMPLES);
    let all = vec![(f32::INFINITY, Vec4::ZERO); (across * down) as usize];
    let mut samples =
        Samples { size: Vec2::new(across as f32, down as f32), all, work_left: WORK_MAX };
    let depth = |quad: &RasterQuad| quad.corners.iter().map(|it| it.z).sum::<f32>();
    quads.sort_by(|a, b| depth(b).total_cmp(&depth(a)));
    for quad in &quads {
        [[0, 1, 2], [0, 2, 3]]
            .into_iter()
            .for_each(|corners| samples.add_triangle(quad, corners, blend));
    }
    RgbaImage::from_fn(width, height, |x, y| {
        let sample = |n| {
            samples.all[((y * SAMPLES + n / SAMPLES) * across + x * SAMPLES + n % SAMPLES) as usize]
                .1
        };
        let sum: Vec4 = (0..SAMPLES * SAMPLES).map(sample).sum();
        let straight =
            (sum.truncate() / sum.w.max(1e-6)).extend(sum.w / (SAMPLES * SAMPLES) as f32);
        Rgba(straight.to_array().map(|value| (value * 255.0 + 0.5) as u8))
    })
}

impl Samples {
    fn add_triangle(&mut self, quad: &RasterQuad<'_>, numbers: [usize; 3], blend: Blend) {
        let [a, b, c] = numbers.map(|n| quad.corners[n].truncate() * self.size);
        let (depths, uv) =
            (Vec3::from(numbers.map(|n| quad.corners[n].z)), numbers.map(|n| quad.uv[n]));
        let area = (b - a).perp_dot(c - a);
        let (low, high) = (
            a.min(b).min(c).max(Vec2::ZERO).as_uvec2(),
            a.max(b).max(c).min(self.size).ceil().as_uvec2(),
        );
        let is_seen = area > 1e-4 || quad.is_two_sided && area < -1e-4;
        self.work_left -=
            i64::from(is_seen) * i64::from(high.saturating_sub(low).element_product());
        if !is_seen || self.work_left < 0 {
            return;
        }
        let (texels, row) = (glam::UVec2::from(quad.texture.dimensions()), self.size.x as u32);
        for (x, y) in (low.y..high.y).flat_map(|y| (low.x..high.x).map(move |x| (x, y))) {
            // Slightly off the middle, so that no sample lies on an edge that two triangles share.
            let at = Vec2::new(x as f32 + 0.503, y as f32 + 0.511);
            let weights = Vec3::new(
                (b - at).perp_dot(c - at),
                (c - at).perp_dot(a - at),
                (a - at).perp_dot(b - at),
            ) / area;
            let (depth, sample) = (weights.dot(depths), &mut self.all[(y * row + x) as usize]);
            if weights.min_element() < 0.0 || depth > sample.0 + 1e-5 {
                continue;
            }
            let place = uv[0] * weights.x + uv[1] * weights.y + uv[2] * weights.z;
            let texel = ((place - place.floor()) * texels.as_vec2()).as_uvec2().min(texels - 1);
            let colour = Vec4::from(quad.texture[(texel.x, texel.y)].0.map(f32::from)) / 255.0;
            let alpha = match blend {
                Blend::Opaque => 1.0,
                Blend::Cutout => f32::from(colour.w >= 0.5),
                Blend::Translucent => colour.w,
            };
            sample.1 =
                sample.1 * (1.0 - alpha) + (colour.truncate() * quad.shade).extend(1.0) * alpha;
            sample.0 = if alpha == 1.0 { depth } else { sample.0 };
        }
    }
}
