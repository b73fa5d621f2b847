//! Finds the blocks that the eye may see, by walking outwards from it through open space.
//!
//! The walk stays within the frustum and never turns back towards the eye, so it also puts the
//! blocks in order from near to far.

use glam::{IVec3, Vec3};
use loam_mesh::Sight;
use loam_voxel::{BLOCK_EDGE, BlockPos, Face, Faces};

use super::{blocks::Blocks, occlusion::Occlusion, visibility::BlockVisibility};
use crate::camera::View;

/// Half a block, and as much again as a shape may stick out of it.
pub(crate) const BLOCK_HALF_EDGE: f32 = 9.0;

#[derive(Default)]
pub(crate) struct Culler {
    /// The blocks with quads, nearest first.
    pub(crate) visible: Vec<BlockPos>,
    /// For each block within range, the faces through which the walk came in. Empty between walks.
    entries: Vec<Faces>,
    queue: Vec<IVec3>,
    occlusion: Occlusion,
    /// What the last walk depended on: the view, the range, and the revision of the blocks.
    walked: Option<(View, f32, u64)>,
}

impl Culler {
    pub(crate) fn run(&mut self, blocks: &Blocks, view: &View, range: f32) {
        let now = (view.clone(), range, blocks.visibility.revision());
        if self.walked.as_ref() != Some(&now) {
            self.walk(blocks, view, range);
            self.walked = Some(now);
        }
    }

    /// A block that is not loaded hides nothing.
    fn walk(&mut self, blocks: &Blocks, view: &View, range: f32) {
        let home = view.eye_node.block();
        let home_centre = view.block_centre(home.origin().0 - view.eye_node.0);
        let centre = |offset: IVec3| home_centre + (offset * BLOCK_EDGE).as_vec3();
        let radius = range as i32 / BLOCK_EDGE + 3;
        let edge = radius * 2 + 1;
        let slot = |offset: IVec3| (offset + radius).dot(IVec3::new(1, edge * edge, edge)) as usize;
        let levels = blocks.levels[0].min(home.0.y)..=blocks.levels[1].max(home.0.y);
        self.entries.resize(edge.pow(3) as usize, Faces::NONE);
        self.visible.clear();
        self.occlusion.clear();
        self.queue.clear();
        self.queue.push(IVec3::ZERO);

        // Every way into a block comes from one a step nearer, so all are known by its turn.
        let mut next = 0;
        while let Some(&offset) = self.queue.get(next) {
            next += 1;
            let pos = BlockPos(home.0 + offset);
            let entries = std::mem::take(&mut self.entries[slot(offset)]);
            let is_home = offset == IVec3::ZERO;
            let is_wanted = levels.contains(&pos.0.y)
                && (centre(offset).abs() - 8.0).max(Vec3::ZERO).length_squared() < range * range
                && view.sees(centre(offset), BLOCK_HALF_EDGE)
                && !self.occlusion.hides(centre(offset));
            if !is_wanted && !is_home {
                continue;
            }
            let BlockVisibility { sight, has_quads } = blocks.visibility.get(pos);
            self.visible.extend(has_quads.then_some(pos));
            if sight == Sight::BLOCKED && !is_home {
                self.occlusion.cover(centre(offset));
                continue;
            }
            let exits =
                if is_home || sight == Sight::OPEN { Faces::ALL } else { sight.exits(entries) };
            for face in Face::ALL {
                if exits.contains(face) && offset.dot(face.normal()) >= 0 {
                    let entries = &mut self.entries[slot(offset + face.normal())];
                    if *entries == Faces::NONE {
                        self.queue.push(offset + face.normal());
                    }
                    *entries = entries.with(face.opposite());
                }
            }
        }
    }
}

/// The distance from the eye to the nearest point of the block with this centre.
#[inline]
pub(crate) fn distance_to_block(centre: Vec3) -> f32 {
    (centre.abs() - 8.0).max(Vec3::ZERO).length()
}
