//! Ruins on the surface and rooms in the rock.
//!
//! A ruin lies well inside one chunk column and a room inside one chunk, so no neighbour has to
//! know of either.

use glam::{IVec2, IVec3, Vec3Swizzles};
use loam_voxel::{CHUNK_EDGE, ContentId, NodeFlags, NodePos, NodeRegistry, Region};

use crate::{
    Dressing, MapgenError, Seeds,
    canvas::Canvas,
    features::{
        forms::FORM_REACH_MAX,
        schematic::{STRUCTURE_EDGE_MAX, Schematic},
    },
    noise::random::Random,
    terrain::surface::Surface,
    underground::caves::MouthFinder,
};

/// More structures than this are refused.
const STRUCTURES_MAX: usize = 256;

/// The most places that are tried for one structure. If none suits, it is not placed.
const TRIES_MAX: usize = 12;
/// No tree stands this near a ruin.
const CLEARING: i32 = 4;
/// The least distance from a ruin to its column's edge. It keeps the trees that a ruin removes
/// outside the margins of neighbouring columns.
const INSET: i32 = CLEARING + FORM_REACH_MAX + 1;
/// The most that the height of the ground under a ruin may vary.
const SLOPE_MAX: i32 = 2;
/// A room lies at least this far under the lowest floor that sees the sky.
const DEPTH_MIN: i32 = 8;
const _: () = assert!(2 * INSET + STRUCTURE_EDGE_MAX as i32 <= CHUNK_EDGE);

pub(crate) struct StructurePlacer {
    ruins: Vec<StructureKind>,
    rooms: Vec<StructureKind>,
    sea_level: i32,
    /// Whether each content id is a liquid.
    is_liquid: Vec<bool>,
    ruin_random: Random,
    room_random: Random,
}

struct StructureKind {
    schematic: Schematic,
    chance: f32,
    y: [i32; 2],
    biomes: Vec<usize>,
}

/// A ruin that was placed.
pub(crate) struct Ruin {
    /// The corners of the ruin's footprint, inclusive.
    low: IVec2,
    high: IVec2,
    nodes: Vec<(IVec3, ContentId)>,
}

impl StructurePlacer {
    pub(crate) fn new(
        seeds: Seeds,
        dressing: &Dressing,
        sea_level: i32,
        nodes: &NodeRegistry,
    ) -> Result<Self, MapgenError> {
        let count = dressing.structures.len();
        MapgenError::check_range("structures (their number)", count, 0..=STRUCTURES_MAX)?;
        let (mut ruins, mut rooms) = (Vec::new(), Vec::new());
        for structure in &dressing.structures {
            let user = format!("structure {}", structure.name);
            MapgenError::check_range(format!("chance of {user}"), structure.chance, 0.0..=1.0)?;
            let biomes = structure.biomes.iter().map(|name| dressing.biome(&user, name));
            let kind = StructureKind {
                schematic: Schematic::new(structure, &user, nodes)?,
                chance: structure.chance,
                y: structure.y,
                biomes: biomes.collect::<Result<_, _>>()?,
            };
            if kind.biomes.is_empty() { &mut rooms } else { &mut ruins }.push(kind);
        }
        let is_liquid = |id| nodes.flags(ContentId(id as u16)).contains(NodeFlags::LIQUID);
        let is_liquid = (0..nodes.defs().len()).map(is_liquid).collect();
        Ok(Self {
            ruins,
            rooms,
            sea_level,
            is_liquid,
            ruin_random: Random::new(seeds.land(), "structures").branch(0),
            room_random: seeds.hidden("structures", 1),
        })
    }

    /// The one ruin of a chunk column, if it has any.
    pub(crate) fn ruin(&self, surface: &Surface, mouths: &mut MouthFinder) -> Option<Ruin> {
        let corner = surface.ground(Surface::index(0, 0));
        let mut random = self.ruin_random.at(corner.with_y(0));
        let biome_at = |at: IVec2| usize::from(surface.biomes[Surface::index(at.x, at.y)]);
        let biome = biome_at(IVec2::splat(CHUNK_EDGE / 2));
        let kind = choose(self.ruins.iter().filter(|it| it.biomes.contains(&biome)), &mut random)?;
        let (size, mut nodes) = kind.schematic.build(&mut random);
        let (start, level) = (0..TRIES_MAX).find_map(|_| {
            let start = size.xz().map(|edge| random.int(INSET, CHUNK_EDGE - INSET - edge));
            let tops = || columns(start, size).map(|index| surface.tops[index]);
            let (lowest, highest) = (tops().min()?, tops().max()?);
            (highest - lowest <= SLOPE_MAX
                && lowest > self.sea_level
                && (kind.y[0]..=kind.y[1]).contains(&highest)
                && kind.biomes.contains(&biome_at(start + size.xz() / 2))
                && !columns(start, size).any(|index| mouths.is_mouth(index)))
            .then_some((start, highest))
        })?;
        let mut footings = Vec::new();
        for &(at, node) in nodes.iter().filter(|(at, node)| at.y == 0 && *node != ContentId::AIR) {
            let gap = level - surface.tops[Surface::index(start.x + at.x, start.y + at.z)];
            footings.extend((1..gap).map(|depth| (at.with_y(-depth), node)));
        }
        nodes.append(&mut footings);
        let low = corner.xz() + start;
        for (at, _) in &mut nodes {
            *at += IVec3::new(low.x, level, low.y);
        }
        Some(Ruin { low, high: low + size.xz() - 1, nodes })
    }

    /// Draws the one room of a chunk, if it has any: where a cave opens into it, or else sealed.
    pub(crate) fn dig_room(&self, surface: &Surface, canvas: &mut Canvas) {
        let (mut random, bottom) = (self.room_random.at(canvas.origin), canvas.origin.y);
        let reaches =
            |kind: &&StructureKind| kind.y[0] < bottom + CHUNK_EDGE && kind.y[1] >= bottom;
        let Some(kind) = choose(self.rooms.iter().filter(reaches), &mut random) else { return };
        let (size, nodes) = kind.schematic.build(&mut random);
        let is_wall = |at: IVec3| {
            (1..size.y - 1).contains(&at.y)
                && (at.xz().min_element() == 0 || (size - at).xz().min_element() == 1)
        };
        let is_gap = |start: IVec3, at| is_wall(at) && canvas.get(start + at) == ContentId::AIR;
        let gaps = |start| nodes.iter().filter(|&&(at, _)| is_gap(start, at)).count();
        let gaps_max = (size.x * size.y) as usize / 2;
        let sites = (0..TRIES_MAX).map(|_| size.map(|edge| random.int(1, CHUNK_EDGE - 1 - edge)));
        let site = sites
            .filter(|start| (kind.y[0]..=kind.y[1]).contains(&(bottom + start.y)))
            .filter(|&start| self.is_dry_and_deep(start, size, surface, canvas))
            .map(|start| (gaps(start), start))
            .filter(|&(gaps, _)| gaps <= gaps_max)
            .max_by_key(|&(gaps, _)| gaps);
        let Some((_, start)) = site else { return };
        let walls_kept: Vec<_> = nodes.iter().filter(|&&(at, _)| !is_gap(start, at)).collect();
        for &(at, node) in walls_kept {
            canvas.set(start + at, node);
        }
    }

    fn is_dry_and_deep(
        &self,
        start: IVec3,
        size: IVec3,
        surface: &Surface,
        canvas: &Canvas,
    ) -> bool {
        let roof = canvas.origin.y + start.y + size.y;
        let mut around = Region::between(NodePos(start - 1), NodePos(start + size)).nodes();
        columns(start.xz(), size).all(|index| roof + DEPTH_MIN <= surface.relief.edges(index)[0])
            && !around.any(|at| self.is_liquid[usize::from(canvas.get(at.0).0)])
    }
}

impl Ruin {
    /// Whether the ruin leaves no room at `pos` for a plant, or for something larger.
    pub(crate) fn displaces(&self, pos: IVec3, is_large: bool) -> bool {
        let margin = if is_large { CLEARING } else { 0 };
        pos.xz().clamp(self.low - margin, self.high + margin) == pos.xz()
    }

    pub(crate) fn draw(&self, canvas: &mut Canvas) {
        for &(at, node) in &self.nodes {
            canvas.replace(at - canvas.origin, node, |old| old != node);
        }
    }
}

fn choose<'a>(
    mut kinds: impl Iterator<Item = &'a StructureKind>,
    random: &mut Random,
) -> Option<&'a StructureKind> {
    let mut roll = random.fraction();
    kinds.find(|kind| {
        roll -= kind.chance;
        roll < 0.0
    })
}

/// The indices in a [`Surface`] of a footprint.
fn columns(start: IVec2, size: IVec3) -> impl Iterator<Item = usize> {
    (0..size.x * size.z).map(move |at| Surface::index(start.x + at % size.x, start.y + at / size.x))
}
