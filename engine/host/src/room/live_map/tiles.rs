//! Painting a tile: from far land, and at the finest level from the stored blocks where there are any.

use std::{
    io::Cursor,
    ops::ControlFlow,
    sync::{Arc, OnceLock},
};

use anyhow::Context;
use glam::{IVec2, Vec3, Vec3Swizzles, Vec4};
use image::{ImageFormat, RgbImage};
use loam_media::{Painter, Recipe, decode_picture};
use loam_sim::DimensionId;
use loam_store::Store;
use loam_voxel::{
    BLOCK_EDGE, Block, BlockPos, ContentId, FAR_EDGE, FarCell, FarPos, FarTile, LocalPos, NodeDef,
    Shape,
};

use super::covering;
use crate::room::offer::Offer;

/// Water hides its bed from this depth on.
const DEPTH_MAX: f32 = 12.0;
const UNKNOWN: Vec3 = Vec3::splat(110.0);
const VOID: [u8; 3] = [16, 20, 28];

/// The mean colour of each node's top, worked out when it is first wanted.
pub(super) struct Colours {
    offer: Arc<Offer>,
    by_content: Vec<OnceLock<Vec3>>,
}

/// What one pixel shows.
#[derive(Clone, Copy)]
struct Top {
    y: i32,
    content: ContentId,
    /// The depth and the bed of a liquid.
    bed: Option<(i32, ContentId)>,
    tint: [u8; 3],
}

impl Colours {
    pub(super) fn new(offer: Arc<Offer>) -> Self {
        Self { by_content: vec![OnceLock::new(); offer.nodes.defs().len()], offer }
    }

    fn def(&self, content: ContentId) -> Option<&NodeDef> {
        self.offer.nodes.defs().get(usize::from(content.0))
    }

    fn of(&self, content: ContentId, tint: [u8; 3]) -> Vec3 {
        let Some(tile) = self.def(content).and_then(|it| it.tiles.first()) else { return UNKNOWN };
        let own = *self.by_content[usize::from(content.0)]
            .get_or_init(|| self.mean(&tile.texture).unwrap_or(UNKNOWN));
        if tile.tinted { own * Vec3::from(tint.map(f32::from)) / 128.0 } else { own }
    }

    fn mean(&self, texture: &str) -> Option<Vec3> {
        let Offer { media_list, media, .. } = &*self.offer;
        let file = |name: &str| {
            let index =
                media_list.iter().position(|it| it.name == name).context("it is missing")?;
            decode_picture(&media[index])
        };
        let picture = Painter::new(file).paint(&Recipe::from_name(texture).ok()?).ok()?;
        let pixels = picture.pixels().map(|it| Vec4::from(it.0.map(f32::from)));
        let sum: Vec4 = pixels.map(|it| (it.truncate() * it.w).extend(it.w)).sum();
        (sum.w > 0.0).then(|| sum.truncate() / sum.w)
    }
}

pub(super) fn paint(
    pos: FarPos,
    shown: loam_voxel::Region,
    far: &[u8],
    store: Option<&Store>,
    colours: &Colours,
) -> Option<Vec<u8>> {
    let (far, source) = (FarTile::decode(far)?, covering(pos));
    let cell = |index| {
        let at = (pos.column(index) - source.origin()) / source.step();
        &far.cells[at.y as usize * FAR_EDGE + at.x as usize]
    };
    let mut tops = Vec::from_iter((0..FAR_EDGE * FAR_EDGE).map(|index| top_of_cell(cell(index))));
    if let Some(store) = store.filter(|_| pos.level == 0) {
        lay_stored_land(store, pos.origin(), colours, &mut tops);
    }
    for (index, top) in tops.iter_mut().enumerate() {
        let at = pos.column(index);
        top.take_if(|_| at.cmplt(shown.min().0.xz()).any() || at.cmpgt(shown.max().0.xz()).any());
    }
    let edge = FAR_EDGE as u32;
    let picture = RgbImage::from_fn(edge, edge, |x, y| {
        let index = ((edge - 1 - y) * edge + x) as usize;
        // The last row has no northern neighbour at hand, and takes the slope of the row before it.
        let south = if index + FAR_EDGE < tops.len() { index } else { index - FAR_EDGE };
        let rise =
            tops[south].zip(tops[south + FAR_EDGE]).map_or(0, |(south, north)| north.y - south.y);
        tops[index].map_or(VOID, |top| shade(top, rise as f32 / pos.step() as f32, colours)).into()
    });
    let mut file = Cursor::new(Vec::new());
    picture.write_to(&mut file, ImageFormat::Png).ok()?;
    Some(file.into_inner())
}

/// Slopes that face north are brighter, as on the players' own map.
fn shade(top: Top, slope: f32, colours: &Colours) -> [u8; 3] {
    let own = colours.of(top.content, top.tint);
    let colour = match top.bed {
        Some((depth, bed)) => {
            let deep = (depth as f32 / DEPTH_MAX).min(1.0);
            colours.of(bed, top.tint).lerp(own * (1.1 - 0.4 * deep), (0.6 + deep).min(1.0))
        }
        None => own * (1.0 - 0.14 * slope.clamp(-1.6, 2.0)),
    };
    colour.min(Vec3::splat(255.0)).to_array().map(|it| it as u8)
}

fn top_of_cell(cell: &FarCell) -> Option<Top> {
    let span = cell.spans().into_iter().filter(|it| !it.is_empty()).max_by_key(|it| it.high)?;
    let depth = i32::from(span.high) - i32::from(cell.ground.high);
    let bed = (span == cell.liquid).then_some((depth, cell.ground.top));
    Some(Top { y: i32::from(span.high) - 1, content: span.top, bed, tint: cell.tint })
}

fn lay_stored_land(store: &Store, origin: IVec2, colours: &Colours, tops: &mut [Option<Top>]) {
    let (edge, columns) = (BLOCK_EDGE as usize, FAR_EDGE / BLOCK_EDGE as usize);
    for (across, along) in (0..columns * columns).map(|it| (it % columns, it / columns)) {
        let (place, mut column) =
            (origin / BLOCK_EDGE + IVec2::new(across as i32, along as i32), Vec::new());
        // Land that cannot be read is shown as it was generated.
        _ = store.visit_blocks_from(
            DimensionId::OVERWORLD,
            Some(BlockPos::new(place.x, 0, place.y)),
            |row| {
                if row.pos.0.xz() != place {
                    return ControlFlow::Break(());
                }
                column.extend(row.decode().ok().map(|it| (row.pos.0.y, it.block)));
                ControlFlow::Continue(())
            },
        );
        for (x, z) in (0..edge * edge).map(|it| (it % edge, it / edge)) {
            let pixel = &mut tops[(along * edge + z) * FAR_EDGE + across * edge + x];
            let tint = pixel.map_or([128; 3], |it| it.tint);
            *pixel =
                top_of_column(&column, [x, z], colours).map(|it| Top { tint, ..it }).or(*pixel);
        }
    }
}

/// Only what lies under the open sky counts, so a cave never takes the place of the land over it.
fn top_of_column(column: &[(i32, Block)], [x, z]: [usize; 2], colours: &Colours) -> Option<Top> {
    let is_empty = |block: &Block| block.content.as_uniform() == Some(ContentId::AIR);
    let downwards = column.iter().rev().flat_map(|(level, block)| {
        let count = if is_empty(block) { 1 } else { BLOCK_EDGE };
        (0..count)
            .rev()
            .map(move |y| (level * BLOCK_EDGE + y, block, LocalPos::new(x, y as usize, z)))
    });
    let mut nodes = downwards
        .map(|(y, block, at)| (y, block.content.get(at), block.light.get(at).sky()))
        .peekable();
    let is_ground =
        |content| colours.def(content).is_some_and(|it| it.solid && it.shape != Shape::Empty);
    let is_liquid = |content| colours.def(content).is_some_and(|it| it.liquid.is_some());
    let (_, _, sky) =
        std::iter::from_fn(|| nodes.next_if(|it| !is_ground(it.1) && !is_liquid(it.1))).last()?;
    let (y, content, _) = nodes.next().filter(|_| sky > 0)?;
    let bed = is_liquid(content).then(|| {
        let bed = nodes.take(DEPTH_MAX as usize).find(|it| is_ground(it.1));
        bed.map_or((DEPTH_MAX as i32, content), |(floor, bed, _)| (y - floor, bed))
    });
    Some(Top { y, content, bed, tint: [128; 3] })
}
