//! Looking down on the blocks that the client holds, a few columns in each frame.

use glam::{IVec2, Vec3, Vec3Swizzles};
use loam_client::Play;
use loam_physics::Terrain;
use loam_render::Media;
use loam_voxel::{BLOCK_EDGE, Block, BlockPos, ContentId, NodePos, Shape};

use super::{
    atlas::{Atlas, Patch},
    colours::NodeColours,
};

/// Deeper water looks no different.
const DEPTH_MAX: i32 = 10;
/// Under a roof, the map looks through no more rock than this, or it would show sealed rooms.
const ROCK_NODES_MAX: i32 = 4;

#[derive(Default)]
pub(super) struct Survey {
    colours: NodeColours,
    /// The x and z of the columns that this round has left, the nearest last.
    left: Vec<IVec2>,
}

/// What a column of nodes has on top.
#[derive(Clone, Copy)]
struct Top {
    y: i32,
    content: ContentId,
    /// Under a liquid: how deep that is, and what its bed is made of.
    bed: Option<(i32, ContentId)>,
}

impl Survey {
    pub(super) fn advance(
        &mut self,
        atlas: &mut Atlas,
        play: &Play,
        media: &Media,
        is_roofed: bool,
        count: usize,
    ) {
        let eye = NodePos::containing(play.eye());
        let (home, radius) = (eye.block().0, i32::from(play.view_range()) / BLOCK_EDGE + 1);
        if self.left.is_empty() {
            let square =
                (-radius..=radius).flat_map(|z| (-radius..=radius).map(move |x| IVec2::new(x, z)));
            self.left.extend(
                square.filter(|it| it.length_squared() <= radius * radius).map(|it| it + home.xz()),
            );
            self.left.sort_unstable_by_key(|it| -it.distance_squared(home.xz()));
        }
        let terrain = play.terrain();
        let ceiling = if is_roofed { eye.0.y + 1 } else { (home.y + radius + 1) * BLOCK_EDGE - 1 };
        for column in self.left.split_off(self.left.len().saturating_sub(count)) {
            let levels = home.y - radius..=ceiling.div_euclid(BLOCK_EDGE);
            let tops = tops(&terrain, column, levels, ceiling, is_roofed);
            let patch: Patch = std::array::from_fn(|n| {
                let edge = BLOCK_EDGE as usize;
                // The last row has no northern neighbour at hand, and takes the slope of the row before it.
                let south = if n + edge < tops.len() { n } else { n - edge };
                let rise = tops[south]
                    .zip(tops[south + edge])
                    .map_or(0, |(south, north)| south.y - north.y);
                tops[n].map_or([0; 4], |top| self.colour(top, rise, &terrain, media))
            });
            atlas.draw(column * BLOCK_EDGE, &patch);
        }
    }

    /// Slopes that face north, towards the top of the map, are brighter.
    fn colour(&mut self, top: Top, rise: i32, terrain: &Terrain<'_>, media: &Media) -> [u8; 4] {
        let own = self.colours.get(top.content, terrain.nodes, media);
        let colour = match top.bed {
            Some((depth, bed)) => {
                let deep = depth as f32 / DEPTH_MAX as f32;
                self.colours
                    .get(bed, terrain.nodes, media)
                    .lerp(own * (1.1 - 0.4 * deep), (0.6 + deep).min(1.0))
            }
            None => own * (1.0 + 0.09 * rise.clamp(-3, 2) as f32),
        };
        let [red, green, blue] = colour.min(Vec3::splat(255.0)).to_array().map(|it| it as u8);
        [red, green, blue, u8::MAX]
    }
}

/// By `z * 16 + x`. Under the sky, only what has sky light on it counts, so a cave never takes the place of the land over
/// it. Under a roof, it is the first floor below `ceiling`.
fn tops(
    terrain: &Terrain<'_>,
    column: IVec2,
    levels: std::ops::RangeInclusive<i32>,
    ceiling: i32,
    is_roofed: bool,
) -> [Option<Top>; 256] {
    let held = |y| Some((y, terrain.map.block(BlockPos::new(column.x, y, column.y))?));
    let blocks: Vec<(i32, &Block)> =
        levels.rev().map(held).skip_while(Option::is_none).map_while(|it| it).collect();
    let is_air = |block: &Block| block.content.as_uniform() == Some(ContentId::AIR);
    // Of the empty blocks on top, only the last node matters.
    let empty = blocks.iter().take_while(|(_, it)| is_air(it)).count();
    let ceiling =
        empty.checked_sub(1).map_or(ceiling, |last| ceiling.min(blocks[last].0 * BLOCK_EDGE));
    let is_open = |content: ContentId| {
        let def = terrain.nodes.def(content);
        def.shape == Shape::Empty || !def.solid && def.liquid.is_none()
    };
    std::array::from_fn(|n| {
        let nodes = blocks[empty.saturating_sub(1)..].iter().flat_map(|&(level, block)| {
            let heights = (level * BLOCK_EDGE..=ceiling.min((level + 1) * BLOCK_EDGE - 1)).rev();
            heights.map(move |y| {
                (y, NodePos::new(n as i32 % BLOCK_EDGE, y, n as i32 / BLOCK_EDGE).local(), block)
            })
        });
        let mut nodes = nodes
            .skip_while(|(y, at, it)| {
                is_roofed && ceiling - y < ROCK_NODES_MAX && !is_open(it.content.get(*at))
            })
            .peekable();
        let above =
            std::iter::from_fn(|| nodes.next_if(|(_, at, it)| is_open(it.content.get(*at)))).last();
        above.filter(|(_, at, it)| is_roofed || it.light.get(*at).sky() > 0)?;
        let mut contents = nodes.map(|(y, at, it)| (y, it.content.get(at)));
        let (y, content) = contents.next()?;
        let is_liquid = |content| terrain.nodes.def(content).liquid.is_some();
        let mut bed = None;
        if is_liquid(content) {
            // Where the blocks below have not come, the depth is not known.
            let (low, under) =
                contents.find(|&(low, it)| !is_liquid(it) || y - low >= DEPTH_MAX)?;
            bed = Some((y - low, under));
        }
        Some(Top { y, content, bed })
    })
}
