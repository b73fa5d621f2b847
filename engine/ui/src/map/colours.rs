//! The colour of each kind of node, as seen from above.

use glam::{Vec3, Vec4};
use loam_render::{Media, node_icon};
use loam_voxel::{ContentId, NodeRegistry};
use rustc_hash::FxHashMap;

#[derive(Default)]
pub(super) struct NodeColours(FxHashMap<ContentId, Vec3>);

impl NodeColours {
    /// Red, green and blue, up to 255: the mean of the upper part of the node's icon.
    pub(super) fn get(&mut self, content: ContentId, nodes: &NodeRegistry, media: &Media) -> Vec3 {
        *self.0.entry(content).or_insert_with(|| {
            let icon = node_icon(nodes.def(content), None, media, 8);
            let upper = icon.pixels().take(24).map(|it| Vec4::from(it.0.map(f32::from)));
            let sum: Vec4 = upper.map(|it| (it.truncate() * it.w).extend(it.w)).sum();
            if sum.w > 0.0 { sum.truncate() / sum.w } else { Vec3::splat(110.0) }
        })
    }
}
