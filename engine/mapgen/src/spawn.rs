//! Finds a good place for a new player to start.

use std::f32::consts::FRAC_PI_4;

use glam::{IVec2, IVec3, Vec3Swizzles};
use loam_voxel::{CHUNK_EDGE, ChunkPos, NodePos};

use crate::{
    Form, Generator, column::ChunkColumn, features::forms::FORM_REACH_MAX, noise::fractal::Area,
    terrain::surface::Surface, underground::caves::MouthFinder,
};

/// Chunk columns get a quick check out to this many from the origin.
const SPAWN_RINGS_MAX: i32 = 16;
/// The most columns that are then searched in full. Past either limit, the best place so far is
/// taken.
const SPAWN_SEARCHES_MAX: usize = 24;

const TREE_DISTANCE_MAX: i32 = 30;
/// The view must be clear of obstacles and rising ground for this many nodes.
const VIEW_LENGTH: i32 = 14;
/// What stands further above or below the player is out of sight.
const VIEW_RISE_MAX: i32 = 8;
/// A steeper drop makes a view no better.
const VIEW_FALL_MAX: i32 = 4;
/// Lower ground is too near the shore to be pleasant.
const HEIGHT_OVER_SEA_MIN: i32 = 4;
/// The view directions of yaw 0, an eighth of a turn, and so on.
const VIEWS: [[i32; 2]; 8] = [[0, 1], [-1, 1], [-1, 0], [-1, -1], [0, -1], [1, -1], [1, 0], [1, 1]];

/// Where a new player starts.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Spawn {
    /// The free node above the ground.
    pub feet: NodePos,
    /// In radians. 0 faces +z, and the view direction is (-sin, 0, cos).
    pub yaw: f32,
}

/// How good a place is. Scores are ordered by the first field that differs.
#[derive(Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord)]
struct Score {
    is_dry: bool,
    is_open: bool,
    is_level: bool,
    is_pleasant: bool,
    faces_trees: bool,
    fall: i32,
}

#[derive(Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord)]
struct View {
    /// Whether several trees are in view, with nothing so near as to hide them.
    has_trees: bool,
    /// How much the ground drops away, since a view downhill shows the most.
    fall: i32,
}

impl Generator {
    /// Finds a place for new players: open, dry, level land in a biome marked for it, facing trees,
    /// or the nearest to that.
    pub fn spawn(&self) -> Spawn {
        let promising = rings().filter(|&chunk| self.looks_habitable(chunk));
        let mut best = self.best_place(ChunkPos::default());
        for chunk in promising.take(SPAWN_SEARCHES_MAX) {
            let Score { is_dry, is_open, is_level, is_pleasant, faces_trees, .. } = best.0;
            if is_dry && is_open && is_level && is_pleasant && faces_trees {
                break;
            }
            best = std::cmp::max_by_key(self.best_place(chunk), best, |place| place.0);
        }
        best.1
    }

    fn looks_habitable(&self, chunk: ChunkPos) -> bool {
        let middle = chunk.origin().0 + CHUNK_EDGE / 2;
        let area = Area { x: middle.x, z: middle.z, edge: 8, step: 1 };
        let top = self.shaper.relief(area).top(0);
        self.is_pleasant(self.biomes.choose(&self.biomes.climate(area), 0, top), top)
    }

    fn is_pleasant(&self, biome: u8, top: i32) -> bool {
        top >= self.ground.sea_level + HEIGHT_OVER_SEA_MIN
            && (self.biomes.cover(biome).is_for_spawn || !self.biomes.any_is_for_spawn())
    }

    fn best_place(&self, chunk: ChunkPos) -> (Score, Spawn) {
        let column = self.column(chunk);
        let ChunkColumn { surface, cave_bounds, features, ruin, clearing } = &*column;
        let mut mouths = MouthFinder::new(self.carver.as_ref(), cave_bounds.as_ref(), surface);
        let is_built_on = |index| {
            let ground = surface.ground(index);
            ruin.as_ref().is_some_and(|ruin| ruin.displaces(ground, true))
                || clearing.as_ref().is_some_and(|clearing| clearing.contains(ground))
        };
        let mut is_taken: Vec<_> = (0..surface.area.len()).map(is_built_on).collect();
        let (mut trees, mut obstacles) = (Vec::new(), Vec::new());
        for feature in features {
            let at = (feature.pos.0 - chunk.origin().0).xz();
            let form = self.decorator.form(feature);
            let reach = match form {
                Form::Plant => 0,
                Form::Boulder | Form::Bush => 3,
                _ => FORM_REACH_MAX,
            };
            for index in square(at, reach) {
                is_taken[index] = true;
            }
            trees.extend(form.is_tree().then_some(at));
            obstacles.extend((form != Form::Plant).then_some(at));
        }

        let spots = (2..CHUNK_EDGE - 2).step_by(2);
        let spots = spots.clone().flat_map(|z| spots.clone().map(move |x| IVec2::new(x, z)));
        let places = spots.map(|at| {
            let index = Surface::index(at.x, at.y);
            let ground = surface.ground(index);
            let mut score = Score { is_dry: ground.y > self.ground.sea_level, ..Score::default() };
            score.is_open = !is_taken[index]
                && surface.relief.edges(index).len() == 1
                && !square(at, 2).any(|near| mouths.is_mouth(near));
            score.is_level = square(at, 2).all(|near| (surface.tops[near] - ground.y).abs() <= 1);
            score.is_pleasant = self.is_pleasant(surface.biomes[index], ground.y);
            let (view, direction) = if score.is_open {
                best_view(surface, at, &trees, &obstacles)
            } else {
                Default::default()
            };
            (score.faces_trees, score.fall) =
                (view.has_trees || !self.decorator.has_trees(), view.fall);
            let feet = ground.with_y(ground.y.max(self.ground.sea_level)) + IVec3::Y;
            (score, Spawn { feet: NodePos(feet), yaw: direction as f32 * FRAC_PI_4 })
        });
        let nearness = |spawn: &Spawn| -spawn.feet.0.xz().length_squared();
        let best = places.max_by_key(|(score, spawn)| (*score, nearness(spawn)));
        best.expect("a chunk has spots")
    }
}

/// The best of the views from a place, and its index in [`VIEWS`].
fn best_view(surface: &Surface, at: IVec2, trees: &[IVec2], obstacles: &[IVec2]) -> (View, usize) {
    let top = |at: IVec2| surface.tops[Surface::index(at.x, at.y)];
    let judge = |direction: IVec2| {
        let mut fall = 0;
        for ahead in (1..=VIEW_LENGTH).map(|step| at + direction * step) {
            if !is_in_chunk(ahead) || top(ahead) > top(at) {
                return View::default();
            }
            fall += (top(at) - top(ahead)).min(VIEW_FALL_MAX);
        }
        let ahead = |things: &[IVec2], nodes: i32| {
            let is_in_view = |to: &IVec2| 3 * to.perp_dot(direction).abs() < 2 * to.dot(direction);
            let level =
                things.iter().filter(|&&thing| (top(thing) - top(at)).abs() <= VIEW_RISE_MAX);
            let offsets = level.map(|&thing| thing - at);
            offsets.filter(|to| to.length_squared() <= nodes * nodes).filter(is_in_view).count()
        };
        let has_trees = ahead(obstacles, VIEW_LENGTH) == 0 && ahead(trees, TREE_DISTANCE_MAX) >= 3;
        View { has_trees, fall }
    };
    let views = VIEWS.map(|direction| judge(direction.into())).into_iter().zip(0..VIEWS.len());
    views.rev().max_by_key(|&(view, _)| view).unwrap_or_default()
}

fn is_in_chunk(at: IVec2) -> bool {
    at.as_uvec2().max_element() < CHUNK_EDGE as u32
}

/// The [`Surface`] indices of the chunk's node columns within `reach` of a place.
fn square(middle: IVec2, reach: i32) -> impl Iterator<Item = usize> {
    let offsets =
        (-reach..=reach).flat_map(move |z| (-reach..=reach).map(move |x| IVec2::new(x, z)));
    let places = offsets.map(move |offset| middle + offset);
    places.filter(|&at| is_in_chunk(at)).map(|at| Surface::index(at.x, at.y))
}

/// Chunk columns around the origin, the nearest ring first.
fn rings() -> impl Iterator<Item = ChunkPos> {
    (1..=SPAWN_RINGS_MAX).flat_map(|ring| {
        let sides = move |step| [(step, -ring), (ring, step), (-step, ring), (-ring, -step)];
        (-ring..ring).flat_map(sides).map(|(x, z)| ChunkPos::new(x, 0, z))
    })
}
