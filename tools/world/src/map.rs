//! A picture of the stored land from above, north up, lit from the north-west.

mod colours;

use std::{collections::BTreeMap, path::Path};

use anyhow::{Context, Result, ensure};
use glam::{IVec2, Vec3, Vec3Swizzles};
use image::{ImageFormat, Rgba, RgbaImage};
use loam_sim::GameFactory;
use loam_store::StoreError;
use loam_voxel::{BLOCK_EDGE, Block, BlockPos, ContentId, LocalPos, NodePos};

use self::colours::Colour;
use crate::{
    progress::progress_bar,
    reader::{DAMAGE_ADVICE, Reader},
};

/// A larger picture is refused.
const PIXELS_MAX: i64 = 1 << 26;
/// Unless a scale is given, the finest one is used that keeps the picture's edge within this.
const EDGE_PIXELS: i32 = 4096;
/// A ray ends once so little light gets through.
const SEEN_MIN: f32 = 0.02;

#[derive(clap::Args)]
pub(crate) struct Args {
    /// One corner of what to draw; its height does not matter [default: all stored land]
    #[arg(long, value_name = "X,Y,Z", allow_hyphen_values = true, requires = "to")]
    from: Option<NodePos>,
    /// The opposite corner
    #[arg(long, value_name = "X,Y,Z", allow_hyphen_values = true, requires = "from")]
    to: Option<NodePos>,
    /// Nodes to a pixel [default: 1, or what fits 4,096 pixels]
    #[arg(long, value_name = "N", value_parser = clap::value_parser!(i32).range(1..=65_536))]
    scale: Option<i32>,
}

/// What one pixel sees.
#[derive(Clone, Copy)]
struct Sample {
    colour: [u8; 3],
    /// Out of 255, how strongly the ground's slope shows: less under water. 0 where there is no land.
    relief: u8,
    height: i16,
}

/// A ray down one line of nodes.
struct Ray {
    pixel: usize,
    at: IVec2,
    colour: Vec3,
    seen: f32,
    under_water: f32,
    height: Option<i32>,
}

pub(crate) fn run(
    games: &dyn GameFactory,
    dir: &Path,
    dimension: Option<&str>,
    out: &Path,
    args: &Args,
) -> Result<String> {
    let is_png = out.extension().is_some_and(|extension| extension.eq_ignore_ascii_case("png"));
    ensure!(is_png, "the picture is a PNG, so its name must end in .png");
    let reader = Reader::open(dir, dimension)?;
    let colours = colours::of_world(games, dir, &reader)?;
    let mut columns = BTreeMap::<[i32; 2], Vec<i16>>::new();
    let listed = reader.store.visit_blocks(reader.dimension, |row| {
        columns.entry(row.pos.0.xz().into()).or_default().push(row.pos.0.y as i16);
    });
    listed.context(DAMAGE_ADVICE)?;
    let corners = || columns.keys().map(|&column| IVec2::from(column) * BLOCK_EDGE);
    let stored = corners().reduce(IVec2::min).zip(corners().reduce(IVec2::max));
    let stored = stored.context("that world has no land yet")?;
    let (min, max) = match args.from.zip(args.to).map(|(a, b)| (a.0.xz(), b.0.xz())) {
        Some((a, b)) => (a.min(b), a.max(b)),
        None => (stored.0, stored.1 + (BLOCK_EDGE - 1)),
    };
    let scale = args.scale.unwrap_or((max - min).max_element() / EDGE_PIXELS + 1);
    let size = (max - min) / scale + 1;
    ensure!(
        i64::from(size.x) * i64::from(size.y) <= PIXELS_MAX,
        "that would be {} by {} pixels, and the limit is {PIXELS_MAX} in all; raise --scale",
        size.x,
        size.y
    );
    let mut samples =
        vec![Sample { colour: [0; 3], relief: 0, height: 0 }; size.element_product() as usize];
    let bar = progress_bar(columns.len() as u64, "columns")?;
    for (&place, heights) in bar.wrap_iter(columns.iter()) {
        let ray = |at: IVec2| {
            let from_corner = IVec2::from(place) * BLOCK_EDGE + at - min;
            let is_inside =
                from_corner.cmpge(IVec2::ZERO).all() && from_corner.cmple(max - min).all();
            (is_inside && from_corner % scale == IVec2::ZERO).then(|| {
                let IVec2 { x, y } = from_corner / scale;
                let pixel = ((size.y - 1 - y) * size.x + x) as usize;
                Ray { pixel, at, colour: Vec3::ZERO, seen: 1.0, under_water: 1.0, height: None }
            })
        };
        let across = (0..BLOCK_EDGE * BLOCK_EDGE)
            .map(|index| IVec2::new(index % BLOCK_EDGE, index / BLOCK_EDGE));
        let mut rays: Vec<_> = across.filter_map(ray).collect();
        look_down(&reader, &colours, place, heights, &mut rays)?;
        for ray in rays.iter() {
            samples[ray.pixel] = ray.sample();
        }
    }
    let picture = shade(&samples, size, scale);
    picture.save_with_format(out, ImageFormat::Png).with_context(|| out.display().to_string())?;
    Ok(format!(
        "drew x {}..{}, z {}..{} at 1:{scale} as {} by {} pixels in {}{}",
        min.x,
        max.x,
        min.y,
        max.y,
        size.x,
        size.y,
        out.display(),
        if scale > 1 && args.scale.is_none() {
            "; --from and --to draw a part of it finer"
        } else {
            ""
        }
    ))
}

fn look_down(
    reader: &Reader,
    colours: &[Colour],
    [x, z]: [i32; 2],
    heights: &[i16],
    rays: &mut [Ray],
) -> Result<()> {
    let colour_of = |id: ContentId| colours.get(usize::from(id.0)).copied().unwrap_or_default();
    for pos in heights.iter().rev().map(|&y| BlockPos::new(x, y.into(), z)) {
        if rays.iter().all(|ray| ray.seen < SEEN_MIN) {
            break;
        }
        let block = match reader.store.read_block(reader.dimension.site(pos)) {
            Err(cause @ StoreError::Damaged { .. }) => {
                eprintln!("{cause}; it is left out");
                continue;
            }
            stored => stored?.map(|stored| stored.block),
        };
        let is_air =
            |block: &Block| block.content.as_uniform().is_some_and(|id| colour_of(id).cover == 0.0);
        let Some(block) = block.filter(|block| !is_air(block)) else { continue };
        for ray in &mut *rays {
            for y in (0..BLOCK_EDGE as usize).rev() {
                let at = LocalPos::new(ray.at.x as usize, y, ray.at.y as usize);
                let colour = colour_of(block.content.get(at));
                if ray.seen >= SEEN_MIN && colour.cover > 0.0 {
                    ray.meet(colour, colour.at(at, block.tint), pos.node(at).0.y);
                }
            }
        }
    }
    Ok(())
}

impl Ray {
    fn meet(&mut self, kind: Colour, colour: Vec3, height: i32) {
        let (mut cover, mut colour) = (kind.cover, colour);
        if kind.is_liquid && cover < 1.0 {
            // Even a puddle shows, and what is deep is dark.
            cover = if self.under_water == 1.0 { 0.45 } else { cover };
            colour *= 0.45 + 0.55 * self.under_water;
            self.under_water *= 0.8;
        }
        self.colour += colour * cover * self.seen;
        self.seen *= 1.0 - cover;
        self.height = Some(height);
    }

    fn sample(&self) -> Sample {
        let colour = (self.colour / (1.0 - self.seen).max(SEEN_MIN) * 255.0)
            .to_array()
            .map(|channel| channel as u8);
        let relief = if self.under_water == 1.0 { 255.0 } else { 1.0 + 100.0 * self.under_water };
        let (relief, height) = self.height.map_or((0, 0), |height| (relief as u8, height as i16));
        Sample { colour, relief, height }
    }
}

fn shade(samples: &[Sample], size: IVec2, scale: i32) -> RgbaImage {
    RgbaImage::from_fn(size.x as u32, size.y as u32, |x, y| {
        let at = IVec2::new(x as i32, y as i32);
        let sample = |at: IVec2| {
            let at = at.clamp(IVec2::ZERO, size - 1);
            Some(samples[(at.y * size.x + at.x) as usize]).filter(|sample| sample.relief > 0)
        };
        let Some(own) = sample(at) else { return Rgba([0; 4]) };
        let rise = |way: IVec2| {
            let nodes = sample(at + way)
                .map_or(0.0, |other| f32::from(own.height) - f32::from(other.height));
            nodes / (way.as_vec2().length() * scale as f32)
        };
        // Near neighbours give edges, and far ones the lie of the land.
        let edge = (rise(IVec2::NEG_X) + rise(IVec2::NEG_Y)) / 2.0;
        let slope =
            (2..=6).map(|far| rise(IVec2::splat(-far)) - rise(IVec2::splat(far))).sum::<f32>()
                / 10.0;
        let light = 1.0 + (0.14 * edge.tanh() + 0.3 * slope.tanh()) * f32::from(own.relief) / 255.0;
        let [red, green, blue] = own.colour.map(|channel| (f32::from(channel) * light) as u8);
        Rgba([red, green, blue, 255])
    })
}
