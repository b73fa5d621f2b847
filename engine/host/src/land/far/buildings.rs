//! What players have built, as it shows from above. It is read from the stored blocks, and held only in memory.
//!
//! Only what differs from the generated land under the open sky counts, so a mine or a base under the ground does
//! not show. But work is noted by block: digging just under a village, a mod's structure or lava makes that appear.

use std::{collections::BTreeMap, ops::ControlFlow};

use glam::{IVec2, Vec3Swizzles};
use loam_sim::DimensionId;
use loam_store::{Store, StoreError, StoredBlock};
use loam_voxel::{
    BLOCK_EDGE, BlockPos, ContentId, FAR_EDGE, FarCell, FarPos, FarSpan, FarTile, LocalPos,
    NodeFlags, NodeRegistry, Shape,
};

use super::nature::{Nature, shows};

/// The cells of the finest tiles along a block's edge.
const CELLS: usize = BLOCK_EDGE as usize / 2;
/// A roof with less sky light than this on it is under something, and stays secret.
const SKY_MIN: u8 = 12;
/// Less lamp light than this does not show.
const LAMP_MIN: u8 = 6;
/// About 48 MiB, or 16 km² of roofs. Those of further columns are left out.
const ROOFS_MAX: usize = 4 << 20;
/// Generating a chunk costs about as much as reading so many blocks.
const BLOCKS_PER_CHUNK: usize = 512;

#[derive(Default)]
pub(super) struct Buildings {
    /// By the x and z of a column of blocks.
    roofs: BTreeMap<[i32; 2], Box<[Roof]>>,
    count: usize,
}

#[derive(Clone, Copy, PartialEq)]
pub(super) struct Roof {
    /// Its cell in the column, as `z * 8 + x`.
    cell: u8,
    lamp: u8,
    /// The y just above it.
    high: i16,
    kind: Kind,
}

#[derive(Clone, Copy, PartialEq)]
enum Kind {
    /// Nodes from `low` up, where there were none. `side` is the one half-way up.
    Built { low: i16, top: ContentId, side: ContentId },
    /// The floor of a pit. What it is made of stays secret, since that may be ore.
    Dug,
    /// Ground as it was generated, in a lamp's light.
    Lit,
}

/// Some columns of blocks, and the one at which to go on.
pub(super) struct Survey {
    pub(super) columns: Vec<(IVec2, Box<[Roof]>)>,
    pub(super) next: Option<BlockPos>,
}

/// From the bottom up.
type Column = [(BlockPos, StoredBlock)];

impl Survey {
    /// Reads whole columns, until it has done the work of `blocks_max` blocks. A damaged block counts as missing.
    pub(super) fn read(
        store: &Store,
        dimension: DimensionId,
        first: Option<BlockPos>,
        blocks_max: usize,
        nature: &mut Nature,
    ) -> Result<Self, StoreError> {
        let mut survey = Self { columns: Vec::new(), next: None };
        let (mut column, mut count) = (Vec::<(BlockPos, StoredBlock)>::new(), 0);
        let chunks_before = nature.chunks_made;
        store.visit_blocks_from(dimension, first, |row| {
            if column.first().is_some_and(|(pos, _)| pos.0.xz() != row.pos.0.xz()) {
                survey.add(&std::mem::take(&mut column), nature);
                if count + (nature.chunks_made - chunks_before) * BLOCKS_PER_CHUNK >= blocks_max {
                    survey.next = Some(row.pos);
                    return ControlFlow::Break(());
                }
            }
            count += 1;
            column.extend(row.decode().ok().map(|block| (row.pos, block)));
            ControlFlow::Continue(())
        })?;
        survey.add(&column, nature);
        Ok(survey)
    }

    fn add(&mut self, column: &Column, nature: &mut Nature) {
        if let Some((pos, _)) = column.iter().find(|(_, it)| it.extras.is_worked) {
            let nodes = nature.nodes();
            let tallest = |cell: usize| {
                let place = |n: usize| [cell % CELLS * 2 + n % 2, cell / CELLS * 2 + n / 2];
                let roofs = (0..4).filter_map(|n| roof_of(column, place(n), &nodes, nature));
                roofs.max_by_key(|it| (it.kind != Kind::Lit, it.high, it.lamp))
            };
            self.columns.push((pos.0.xz(), (0..CELLS * CELLS).filter_map(tallest).collect()));
        }
    }
}

fn roof_of(
    column: &Column,
    [x, z]: [usize; 2],
    nodes: &NodeRegistry,
    nature: &mut Nature,
) -> Option<Roof> {
    let downwards = column.iter().rev().flat_map(|(pos, stored)| {
        (0..BLOCK_EDGE as usize).rev().map(move |y| (*pos, LocalPos::new(x, y, z), stored))
    });
    let is_filled =
        |&(_, at, it): &(BlockPos, LocalPos, &StoredBlock)| shows(nodes, it.block.content.get(at));
    let y_of = |pos: BlockPos, at: LocalPos| i16::try_from(pos.origin().0.y + at.to_ivec3().y).ok();
    let mut downwards = downwards.peekable();
    let above = std::iter::from_fn(|| downwards.next_if(|it| !is_filled(it))).last();
    let ((pos, at, stored), (pos_above, at_above, above)) = downwards.next().zip(above)?;
    let (content, light) = (stored.block.content.get(at), above.block.light.get(at_above));
    let grows_or_flows = nodes.def(content).shape == Shape::Leaves
        || nodes.flags(content).contains(NodeFlags::LIQUID);
    let is_worked = stored.extras.is_worked || above.extras.is_worked;
    if light.sky() < SKY_MIN || grows_or_flows || !is_worked {
        return None;
    }
    let lamp = Some(light.lamp()).filter(|&it| it >= LAMP_MIN).unwrap_or(0);
    let kind = if !nature.is_filled(pos, at) {
        let built = downwards.take_while(|it| is_filled(it) && !nature.is_filled(it.0, it.1));
        let built = Vec::from_iter(built);
        let side = built.get(built.len() / 2).map_or(content, |it| it.2.block.content.get(it.1));
        let (pos, at) = built.last().map_or((pos, at), |it| (it.0, it.1));
        Kind::Built { low: y_of(pos, at)?, top: content, side }
    } else if nature.is_filled(pos_above, at_above) {
        Kind::Dug
    } else {
        (lamp > 0).then_some(Kind::Lit)?
    };
    Some(Roof {
        cell: (z / 2 * CELLS + x / 2) as u8,
        lamp,
        high: y_of(pos, at)?.checked_add(1)?,
        kind,
    })
}

impl Buildings {
    pub(super) fn has(&self, column: IVec2) -> bool {
        self.roofs.contains_key(&column.to_array())
    }

    pub(super) fn columns(&self) -> impl Iterator<Item = IVec2> {
        self.roofs.keys().map(|&it| it.into())
    }

    /// Returns whether that is a change.
    pub(super) fn set(&mut self, column: IVec2, roofs: Box<[Roof]>) -> bool {
        let old = self.roofs.remove(&column.to_array()).unwrap_or_default();
        self.count -= old.len();
        let roofs = if self.count + roofs.len() <= ROOFS_MAX { roofs } else { Box::default() };
        let is_changed = old != roofs;
        if !roofs.is_empty() {
            self.count += roofs.len();
            self.roofs.insert(column.to_array(), roofs);
        }
        is_changed
    }

    pub(super) fn add_to(&self, tile: &mut FarTile, pos: FarPos) {
        let (first, count) = (pos.origin() / BLOCK_EDGE, pos.edge() / BLOCK_EDGE);
        let columns = (first.x..first.x + count)
            .flat_map(|x| self.roofs.range([x, first.y]..[x, first.y + count]));
        for (&column, roofs) in columns {
            for roof in roofs {
                let [x, z] = [usize::from(roof.cell) % CELLS, usize::from(roof.cell) / CELLS];
                let inside = IVec2::new(x as i32, z as i32) * 2;
                let at = (IVec2::from(column) * BLOCK_EDGE + inside - pos.origin()) / pos.step();
                roof.add_to(&mut tile.cells[at.y as usize * FAR_EDGE + at.x as usize], pos);
            }
        }
    }
}

impl Roof {
    /// What is built shows if it stands out by half a cell.
    fn add_to(self, cell: &mut FarCell, pos: FarPos) {
        let high = i32::from(self.high);
        let rise = cell.surface().map_or(i32::MAX, |it| high - it);
        cell.lamp = cell.lamp.max(self.lamp);
        match self.kind {
            Kind::Built { low, top, side } if rise > pos.step() / 2 => {
                // The cell's ground was sampled elsewhere, and what stands on the ground must not float over that.
                let gap = i32::from(low) - i32::from(cell.ground.high);
                let is_grounded = !cell.ground.is_empty() && gap <= pos.step();
                let low = if is_grounded { cell.ground.high } else { low };
                cell.overhang = FarSpan::new(low.into(), high, top, side);
                cell.canopy = FarSpan::EMPTY;
            }
            Kind::Dug if pos.level == FarPos::FINEST && rise < -1 && cell.liquid.is_empty() => {
                let FarSpan { low, side, .. } = cell.ground;
                cell.ground =
                    FarSpan::new(low.into(), high.min(cell.ground.high.into()), side, side);
                (cell.overhang, cell.canopy) = (FarSpan::EMPTY, FarSpan::EMPTY);
            }
            Kind::Built { .. } | Kind::Dug | Kind::Lit => {}
        }
    }
}
