//! A copy of a box of the map, which belongs to no world.

use std::collections::BTreeMap;

use glam::IVec3;
use loam_voxel::{ContentId, Node, Region};
use rustc_hash::FxHashMap;

use super::{
    job::{self, Job, Piece},
    limits::{EDIT_NODES_MAX, check_size},
};
use crate::{
    map::NodeExtras,
    seam::{Ctx, Outcome},
};

/// Nodes with their metadata, timers and scheduled ticks. Entities are no part of it.
#[derive(Debug, PartialEq)]
pub struct Structure {
    pub(crate) size: IVec3,
    pub(crate) names: Vec<String>,
    /// The nodes in order of x, then z, then y. Each content id is an index into `names`.
    pub(crate) nodes: Vec<Node>,
    /// Extras by index into `nodes`.
    pub(crate) extras: BTreeMap<u32, NodeExtras>,
}

impl Structure {
    /// Reads the box, over several ticks if it is large, and goes on with `then`. A refusal names
    /// the `command`.
    pub fn copy(
        ctx: &mut Ctx,
        region: Region,
        command: &str,
        then: impl FnOnce(&mut Ctx, Self) -> Outcome + 'static,
    ) -> Outcome {
        check_size(region, command)?;
        let structure = Self {
            size: region.max().0 - region.min().0 + 1,
            names: Vec::new(),
            nodes: vec![Node::AIR; region.node_count() as usize],
            extras: BTreeMap::new(),
        };
        let (pieces, ids) = (job::pieces(region), FxHashMap::default());
        job::run(ctx, Copying { structure, corner: region.min().0, pieces, ids, then })
    }

    /// The structure's size along x, y and z.
    pub fn size(&self) -> IVec3 {
        self.size
    }

    /// Why a structure that has been decoded cannot be used, if it cannot.
    pub fn error(&self) -> Option<&'static str> {
        let edges = self.size.max(IVec3::ZERO).as_u64vec3().to_array();
        let count = edges.into_iter().fold(1, u64::saturating_mul);
        if !(1..=EDIT_NODES_MAX).contains(&count) || count != self.nodes.len() as u64 {
            Some("its size is impossible, or is not that of its nodes")
        } else if self.nodes.iter().any(|node| usize::from(node.content.0) >= self.names.len()) {
            Some("it has a node without a name")
        } else {
            None
        }
    }

    pub(super) fn at(&self, offset: IVec3) -> (Node, Option<&NodeExtras>) {
        let index = self.index(offset);
        (self.nodes[index as usize], self.extras.get(&index))
    }

    fn index(&self, offset: IVec3) -> u32 {
        ((offset.y * self.size.z + offset.z) * self.size.x + offset.x) as u32
    }
}

struct Copying<F> {
    structure: Structure,
    corner: IVec3,
    pieces: Vec<Piece>,
    /// The structure's for each of the world's.
    ids: FxHashMap<ContentId, ContentId>,
    then: F,
}

impl<F: FnOnce(&mut Ctx, Structure) -> Outcome + 'static> Job for Copying<F> {
    fn step_count(&self) -> usize {
        self.pieces.len()
    }

    fn area(&self, step: usize) -> Region {
        self.pieces[step].area
    }

    fn work(&mut self, ctx: &mut Ctx, step: usize) -> usize {
        let (world, structure, piece) = (&*ctx.world, &mut self.structure, self.pieces[step].nodes);
        for pos in piece.nodes() {
            let (node, index) = (world.node(pos), structure.index(pos.0 - self.corner));
            let content = *self.ids.entry(node.content).or_insert_with(|| {
                structure.names.push(world.registry.nodes.def(node.content).name.clone());
                ContentId((structure.names.len() - 1) as u16)
            });
            structure.nodes[index as usize] = Node { content, ..node };
            if let Some(extras) = world.dimension().node_extras(pos, node, world.game_time()) {
                structure.extras.insert(index, extras);
            }
        }
        piece.node_count() as usize
    }

    fn finish(self, ctx: &mut Ctx) -> Outcome {
        (self.then)(ctx, self.structure)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_structure_that_contradicts_itself_is_found_out() {
        let error = |size: [i32; 3], id| {
            let (names, nodes) = (vec!["air".to_owned()], vec![Node::new(ContentId(id)); 6]);
            Structure { size: size.into(), names, nodes, extras: BTreeMap::new() }.error()
        };
        assert_eq!(error([1, 2, 3], 0), None);
        assert!(error([1, 2, 3], 1).is_some());
        for size in [[1, 2, 4], [-1, -2, 3], [0, 0, 0], [i32::MAX; 3]] {
            assert!(error(size, 0).is_some(), "{size:?}");
        }
    }
}
