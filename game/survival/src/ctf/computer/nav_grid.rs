//! The field as a flat array of what matters to a walker, kept up to date block by block.

use glam::{DVec3, IVec3};
use loam_sim::World;
use loam_voxel::{BlockPos, NodeDef, NodePos, Revision};

use crate::{
    ctf::field::Field,
    util::{feet_of, full_name},
};

/// What takes longer to dig is walked around.
const DIG_SECONDS_MAX: f32 = 20.0;
/// How far below a body in the air its footing is looked for.
const FALL_NODES_MAX: i32 = 12;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Cell {
    Open,
    /// Open, but nothing can be built in it.
    Reserved,
    Water,
    Ladder,
    /// `Solid`, `Slab` and `Fence` have the tenths of a second that a stone pickaxe takes.
    Solid(u8),
    /// Too low to jump from onto the next whole node up.
    Slab(u8),
    /// Too high to jump onto.
    Fence(u8),
    /// Solid for good.
    Fixed,
    /// Harmful, or out of bounds.
    Barred,
}

impl Cell {
    pub(super) fn is_clear(self) -> bool {
        matches!(self, Self::Open | Self::Reserved | Self::Water | Self::Ladder)
    }

    pub(super) fn is_floor(self) -> bool {
        matches!(self, Self::Solid(_) | Self::Slab(_) | Self::Fixed)
    }

    /// `None` if it cannot be made clear.
    pub(super) fn tenths_to_clear(self) -> Option<u8> {
        match self {
            Self::Solid(tenths) | Self::Slab(tenths) | Self::Fence(tenths) => Some(tenths),
            _ => self.is_clear().then_some(0),
        }
    }
}

pub(super) struct NavGrid {
    origin: IVec3,
    size: IVec3,
    cells: Vec<Cell>,
    /// By content id.
    kinds: Vec<Cell>,
    blocks: Vec<(BlockPos, Option<Revision>)>,
}

impl NavGrid {
    pub(super) fn new(world: &World, field: &Field) -> Self {
        let (bounds, pickaxe) = (field.bounds, full_name("stone_pickaxe"));
        let kind = |def: &NodeDef| {
            let seconds = world.registry.items.dig_seconds(Some(&pickaxe), &def.groups);
            let seconds = seconds.filter(|&it| def.pointable && it <= DIG_SECONDS_MAX);
            match seconds.map(|seconds| (seconds * 10.0) as u8 + 1) {
                _ if def.damage_per_s > 0 || def.name == "ignore" => Cell::Barred,
                _ if def.liquid.is_some() => Cell::Water,
                _ if !def.solid && def.climbable => Cell::Ladder,
                _ if !def.solid && def.replaceable => Cell::Open,
                _ if !def.solid => Cell::Reserved,
                Some(tenths) if def.collision.is_some() => Cell::Fence(tenths),
                Some(tenths) if def.groups.contains_key("slab") => Cell::Slab(tenths),
                Some(tenths) => Cell::Solid(tenths),
                None => Cell::Fixed,
            }
        };
        let mut grid = Self {
            origin: bounds.min().0,
            size: bounds.max().0 - bounds.min().0 + 1,
            cells: vec![Cell::Barred; bounds.node_count() as usize],
            kinds: world.registry.nodes.defs().iter().map(kind).collect(),
            blocks: bounds.blocks().map(|pos| (pos, None)).collect(),
        };
        grid.refresh(world, field);
        grid
    }

    pub(super) fn refresh(&mut self, world: &World, field: &Field) {
        let map = world.terrain().map;
        for index in 0..self.blocks.len() {
            let (pos, known) = self.blocks[index];
            let Some(block) = map.block(pos).filter(|_| map.revision(pos) != known) else {
                continue;
            };
            self.blocks[index].1 = map.revision(pos);
            for at in pos.region().intersection(field.bounds).into_iter().flat_map(|it| it.nodes())
            {
                let kind = self.kinds.get(usize::from(block.content.get(at.local()).0));
                let cell = match (*kind.unwrap_or(&Cell::Fixed), field.is_protected(at)) {
                    (Cell::Open, true) => Cell::Reserved,
                    (Cell::Solid(_) | Cell::Slab(_), true) => Cell::Fixed,
                    (Cell::Fence(_), true) => Cell::Barred,
                    (cell, _) => cell,
                };
                if let Some(index) = self.index(at) {
                    self.cells[index] = cell;
                }
            }
        }
    }

    fn index(&self, pos: NodePos) -> Option<usize> {
        let at = pos.0 - self.origin;
        (at.as_uvec3().cmplt(self.size.as_uvec3()).all())
            .then(|| ((at.z * self.size.x + at.x) * self.size.y + at.y) as usize)
    }

    pub(super) fn at(&self, pos: NodePos) -> Cell {
        self.index(pos).map_or(Cell::Barred, |index| self.cells[index])
    }

    /// Whether feet stay there: on something, afloat, or on a ladder.
    pub(super) fn bears(&self, feet: NodePos) -> bool {
        matches!(self.at(feet), Cell::Water | Cell::Ladder)
            || self.at(feet.offset(0, -1, 0)).is_floor()
    }

    /// Where feet that are let go here come to rest, if that is within `depth` nodes and safe.
    pub(super) fn landing(&self, feet: NodePos, depth: i32) -> Option<NodePos> {
        let fall = (0..=depth).map(|down| feet.offset(0, -down, 0));
        fall.take_while(|&pos| self.at(pos).is_clear()).find(|&pos| self.bears(pos))
    }

    /// The place of a body that may hang over an edge, be in the air or be under water.
    pub(super) fn footing(&self, position: DVec3) -> NodePos {
        const CORNERS: [[f64; 2]; 5] =
            [[0.0; 2], [0.3, 0.3], [0.3, -0.3], [-0.3, 0.3], [-0.3, -0.3]];
        let mut under = CORNERS.map(|[x, z]| feet_of(position + DVec3::new(x, 0.0, z))).into_iter();
        let feet = under.find_map(|feet| self.landing(feet, 0));
        let mut feet = feet
            .or_else(|| self.landing(feet_of(position), FALL_NODES_MAX))
            .unwrap_or(feet_of(position));
        while self.at(feet.offset(0, 1, 0)) == Cell::Water {
            feet.0.y += 1;
        }
        feet
    }

    /// The highest place to stand in the column, up to `above` nodes over `near`.
    pub(super) fn ground(&self, near: NodePos, above: i32) -> Option<NodePos> {
        let mut column = (-above..=above).rev().map(|up| near.offset(0, up, 0));
        column.find(|&feet| self.at(feet).is_clear() && self.at(feet.offset(0, -1, 0)).is_floor())
    }
}
