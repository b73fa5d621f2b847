//! What players have built, as it shows from above. It is read from the stored blocks, and held only in memory.

use std::{collections::BTreeMap, ops::ControlFlow};

use glam::{IVec2, Vec3Swizzles};
use loam_sim::DimensionId;
use loam_store::{Store, StoreError, StoredBlock};
use loam_voxel::{
    BLOCK_EDGE, BlockPos, ContentId, FAR_EDGE, FarPos, FarSpan, FarTile, LocalPos, NodeFlags,
    NodeRegistry, Shape,
};

/// The cells of the finest tiles along a block's edge.
const CELLS: usize = BLOCK_EDGE as usize / 2;
/// A roof with less sky light than this on it is under something, and stays secret.
const SKY_MIN: u8 = 12;
/// Less lamp light than this does not show.
const LAMP_MIN: u8 = 6;

/// By the x and z of a column of blocks: the roofs in it that lie in a block which a player has changed.
#[derive(Default)]
pub(super) struct Works(BTreeMap<[i32; 2], Box<[Roof]>>);

#[derive(Clone, Copy, PartialEq)]
pub(super) struct Roof {
    /// Its cell in the column, as `z * 8 + x`.
    cell: u8,
    lamp: u8,
    /// The solid nodes that end with it.
    low: i16,
    high: i16,
    content: ContentId,
}

/// Some columns of blocks, and the one at which to go on.
pub(super) struct Survey {
    pub(super) columns: Vec<(IVec2, Box<[Roof]>)>,
    pub(super) next: Option<BlockPos>,
}

impl Survey {
    /// Reads whole columns, until it has had `blocks_max` blocks. A damaged block counts as missing.
    pub(super) fn read(
        store: &Store,
        dimension: DimensionId,
        first: Option<BlockPos>,
        blocks_max: usize,
        nodes: &NodeRegistry,
    ) -> Result<Self, StoreError> {
        let mut survey = Self { columns: Vec::new(), next: None };
        let (mut column, mut count) = (Vec::<(BlockPos, StoredBlock)>::new(), 0);
        store.visit_blocks_from(dimension, first, |row| {
            if column.first().is_some_and(|(pos, _)| pos.0.xz() != row.pos.0.xz()) {
                survey.add(&std::mem::take(&mut column), nodes);
                if count >= blocks_max {
                    survey.next = Some(row.pos);
                    return ControlFlow::Break(());
                }
            }
            count += 1;
            column.extend(row.decode().ok().map(|block| (row.pos, block)));
            ControlFlow::Continue(())
        })?;
        survey.add(&column, nodes);
        Ok(survey)
    }

    fn add(&mut self, column: &[(BlockPos, StoredBlock)], nodes: &NodeRegistry) {
        if let Some((pos, _)) = column.iter().find(|(_, it)| it.extras.is_worked) {
            let tallest = |cell: usize| {
                let roof = |n: usize| {
                    roof_of(column, [cell % CELLS * 2 + n % 2, cell / CELLS * 2 + n / 2], nodes)
                };
                (0..4).filter_map(roof).max_by_key(|it| (it.high, it.lamp))
            };
            self.columns.push((pos.0.xz(), (0..CELLS * CELLS).filter_map(tallest).collect()));
        }
    }
}

/// `column` runs upwards.
fn roof_of(
    column: &[(BlockPos, StoredBlock)],
    [x, z]: [usize; 2],
    nodes: &NodeRegistry,
) -> Option<Roof> {
    let shows = |content: ContentId| {
        let def = nodes.def(content);
        content != ContentId::IGNORE
            && (def.liquid.is_some() || def.solid && def.shape != Shape::Empty)
    };
    let downwards = column.iter().rev().flat_map(|(pos, stored)| {
        (0..BLOCK_EDGE)
            .rev()
            .map(move |y| (pos.origin().0.y + y, LocalPos::new(x, y as usize, z), stored))
    });
    let mut downwards = downwards.peekable();
    let mut above = None;
    while let Some((_, at, stored)) =
        downwards.next_if(|(_, at, it)| !shows(it.block.content.get(*at)))
    {
        above = Some((stored.block.light.get(at), stored.extras.is_worked));
    }
    let ((top, at, stored), (light, is_worked_above)) = downwards.next().zip(above)?;
    let content = stored.block.content.get(at);
    let is_natural = nodes.def(content).shape == Shape::Leaves
        || nodes.flags(content).contains(NodeFlags::LIQUID);
    if light.sky() < SKY_MIN || is_natural || !(stored.extras.is_worked || is_worked_above) {
        return None;
    }
    let solid = downwards.take_while(|(_, at, it)| shows(it.block.content.get(*at)));
    let [low, high] = [solid.last().map_or(top, |it| it.0), top + 1].map(i16::try_from);
    let lamp = Some(light.lamp()).filter(|&it| it >= LAMP_MIN).unwrap_or(0);
    Some(Roof {
        cell: (z / 2 * CELLS + x / 2) as u8,
        lamp,
        low: low.ok()?,
        high: high.ok()?,
        content,
    })
}

impl Works {
    /// Returns whether that is a change.
    pub(super) fn set(&mut self, column: IVec2, roofs: Box<[Roof]>) -> bool {
        let old = if roofs.is_empty() {
            self.0.remove(&column.to_array())
        } else {
            self.0.insert(column.to_array(), roofs.clone())
        };
        old.unwrap_or_default() != roofs
    }

    /// Only what stands out from the generated land is added, and its sides look like its top. So a mine shows
    /// neither itself nor its ores.
    pub(super) fn add_to(&self, tile: &mut FarTile, pos: FarPos) {
        let (first, count) = (pos.origin() / BLOCK_EDGE, pos.edge() / BLOCK_EDGE);
        let columns = (first.x..first.x + count)
            .flat_map(|x| self.0.range([x, first.y]..[x, first.y + count]));
        for (&column, roofs) in columns {
            for roof in roofs {
                let inside = IVec2::new(
                    (usize::from(roof.cell) % CELLS) as i32,
                    (usize::from(roof.cell) / CELLS) as i32,
                ) * 2;
                let at = (IVec2::from(column) * BLOCK_EDGE + inside - pos.origin()) / pos.step();
                let cell = &mut tile.cells[at.y as usize * FAR_EDGE + at.x as usize];
                let rise = cell.surface().map_or(i32::MAX, |it| i32::from(roof.high) - it);
                cell.lamp = cell.lamp.max(roof.lamp);
                if rise > pos.step() / 2 {
                    let low = if cell.ground.is_empty() {
                        roof.low
                    } else {
                        roof.low.max(cell.ground.high)
                    };
                    cell.overhang =
                        FarSpan::new(low.into(), roof.high.into(), roof.content, roof.content);
                    cell.canopy = FarSpan::EMPTY;
                } else if pos.level == FarPos::FINEST && rise < -1 && cell.liquid.is_empty() {
                    cell.ground = FarSpan::new(
                        cell.ground.low.into(),
                        roof.high.into(),
                        cell.ground.side,
                        cell.ground.side,
                    );
                    (cell.overhang, cell.canopy) = (FarSpan::EMPTY, FarSpan::EMPTY);
                }
            }
        }
    }
}
