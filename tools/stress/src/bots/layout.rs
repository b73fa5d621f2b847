//! Where bots start, and making the land under them.

use std::path::Path;

use anyhow::{Context, Result};
use glam::{DVec3, IVec2, Vec2};
use loam_host::OfflineWorld;
use loam_sim::DimensionId;
use loam_voxel::{NodeFlags, NodePos, Region};

use crate::land;

const SPREAD_NODES: i32 = 64;
const CROWD_RADIUS: f32 = 32.0;
/// The turn from one bot to the next that spreads any number evenly round a circle, in radians.
const GOLDEN_ANGLE: f32 = 2.399_963;
/// Generated around the places: the view range, and room to wander.
const MARGIN_NODES: i32 = 160;
const HEIGHTS: [i32; 2] = [-112, 207];

#[derive(Clone, Copy, PartialEq, clap::ValueEnum)]
pub(crate) enum Layout {
    /// On dry land, 64 nodes apart
    Spread,
    /// Within 32 nodes of one spot
    Crowd,
    /// From one spot, sprinting outwards over new land with a view range of 160
    Explore,
}

impl Layout {
    pub(crate) fn view_range(self) -> u16 {
        if self == Self::Explore { 160 } else { 96 }
    }

    /// The yaw that the bot keeps to; `None` if it wanders around its place.
    pub(crate) fn heading(self, index: usize) -> Option<f32> {
        (self == Self::Explore).then_some(index as f32 * GOLDEN_ANGLE)
    }

    /// Makes the world, and returns where each bot's feet go.
    pub(crate) fn prepare_land(
        self,
        dir: &Path,
        game: Option<&str>,
        bots: usize,
    ) -> Result<Vec<DVec3>> {
        let mut world = land::open_game(dir, game, 0)?;
        let columns = self.columns(&mut world, bots);
        let [low, high] = [IVec2::min, IVec2::max]
            .map(|pick| columns.iter().copied().reduce(pick).unwrap_or_default());
        let corner = |column: IVec2, y| NodePos::new(column.x, y, column.y);
        let region = Region::between(
            corner(low - MARGIN_NODES, HEIGHTS[0]),
            corner(high + MARGIN_NODES, HEIGHTS[1]),
        );
        eprintln!("generating {} chunks", region.chunk_count());
        world.pregenerate(DimensionId::OVERWORLD, region, |_| {})?;
        let places = columns.into_iter().map(|column| top_of(&mut world, column)).collect();
        world.save()?;
        places
    }

    fn columns(self, world: &mut OfflineWorld, bots: usize) -> Vec<IVec2> {
        let spawn = NodePos::containing(world.sim().world.spawn.position).0;
        let centre = IVec2::new(spawn.x, spawn.z);
        if self != Self::Spread {
            let radius = |index: usize| CROWD_RADIUS * (index as f32 / bots as f32).sqrt();
            let offset = |index| Vec2::from_angle(index as f32 * GOLDEN_ANGLE) * radius(index);
            return (0..bots).map(|index| centre + offset(index).as_ivec2()).collect();
        }
        // Ring by ring. A bot on the open sea would have nothing to dig.
        let ring = |radius: i32| {
            let square = (-radius..=radius)
                .flat_map(move |x| (-radius..=radius).map(move |z| IVec2::new(x, z)));
            square.filter(move |at| at.abs().max_element() == radius)
        };
        let grid = (0..).flat_map(ring).map(|at| centre + at * SPREAD_NODES);
        grid.filter(|&at| ground_range(world, at).0 > 1).take(bots).collect()
    }
}

/// A named game's generator does not tell, so its ground is taken to be dry, and anywhere in the land that is made.
fn ground_range(world: &mut OfflineWorld, column: IVec2) -> (i32, i32) {
    if world.sim().world.registry.generator.is_some() {
        return (2, HEIGHTS[1] - 48);
    }
    world.generator().ground_range(column.x, column.y)
}

fn top_of(world: &mut OfflineWorld, column: IVec2) -> Result<DVec3> {
    let (low, high) = ground_range(world, column);
    let at = |y| NodePos::new(column.x, y, column.y);
    // Trees stand above the ground, and a cave may open below it.
    let heights = low - 48..=high.max(0) + 48;
    world.load(Region::between(at(*heights.start()), at(*heights.end())), |_| {});
    let terrain = world.sim().world.terrain();
    let bears = |&pos: &NodePos| {
        terrain
            .nodes
            .flags(terrain.map.node(pos).content)
            .intersects(NodeFlags::SOLID | NodeFlags::LIQUID)
    };
    let top = heights
        .rev()
        .map(at)
        .find(bears)
        .with_context(|| format!("there is no ground at {column}"))?;
    Ok(top.centre() + DVec3::Y * 0.5)
}
