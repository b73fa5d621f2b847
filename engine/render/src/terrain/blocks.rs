//! The blocks that the renderer holds.

use std::{borrow::Cow, cmp::Reverse, ops::Range};

use glam::{IVec3, Vec3};
use loam_mesh::{BlockMesh, Group, Quad};
use loam_voxel::BlockPos;
use offset_allocator::Allocation;
use rustc_hash::FxHashMap;

use super::{
    arena::Arena,
    near_mask::NearMask,
    visibility::{BlockVisibility, VisibilityMap},
};
use crate::Gpu;

/// One write to the arena takes about as long as sorting this many quads.
const UPLOAD_COST_QUADS: usize = 64;
const FADE_SECONDS: f64 = 0.7;
/// Ends a fade even while the scene's clock stands still.
const FADE_FRAMES_MAX: u64 = 120;

#[derive(Clone, Copy, Default)]
pub(crate) struct FrameTime {
    pub(crate) seconds: f64,
    pub(crate) frame: u64,
}

pub(crate) struct Blocks {
    pub(crate) arena: Arena,
    pub(crate) loaded: FxHashMap<BlockPos, LoadedBlock>,
    pub(crate) visibility: VisibilityMap,
    pub(crate) mask: NearMask,
    /// The lowest and the highest level that a block with quads has ever been on.
    pub(crate) levels: [i32; 2],
    /// How many meshes the arena had no room for.
    pub(crate) dropped: u32,
}

pub(crate) struct LoadedBlock {
    pub(crate) mesh: Option<GpuMesh>,
    arrived: FrameTime,
}

pub(crate) struct GpuMesh {
    allocation: Allocation,
    group_starts: [u32; Group::COUNT + 1],
    pub(crate) tint: [[u8; 4]; 4],
    /// Where the mesh's hues begin in the arena, just after its quads. 0 if it has none.
    pub(crate) hues: u32,
    /// A copy of the see-through quads to sort, and where the eye was when that was last done.
    translucent: Vec<Quad>,
    sorted_from: Option<IVec3>,
}

impl Blocks {
    pub(crate) fn new(gpu: &Gpu) -> Self {
        let levels = [i32::MAX, i32::MIN];
        Self {
            arena: Arena::new(gpu),
            loaded: FxHashMap::default(),
            visibility: VisibilityMap::default(),
            mask: NearMask::new(gpu),
            levels,
            dropped: 0,
        }
    }

    pub(crate) fn set(&mut self, gpu: &Gpu, pos: BlockPos, mesh: &BlockMesh, now: FrameTime) {
        let arrived = self.remove(pos).unwrap_or(now);
        let has_quads = mesh.quad_count() > 0;
        let allocation = has_quads.then(|| self.arena.add(gpu, &records(mesh))).flatten();
        self.dropped += u32::from(has_quads && allocation.is_none());
        let uploaded = allocation.map(|allocation| GpuMesh {
            allocation,
            group_starts: mesh.group_starts(),
            tint: mesh.tint.0.map(|[red, green, blue]| [red, green, blue, 0]),
            hues: if mesh.hues.is_empty() {
                0
            } else {
                allocation.offset + mesh.quad_count() as u32
            },
            translucent: mesh.group(Group::Translucent).to_vec(),
            sorted_from: None,
        });
        if has_quads {
            self.levels = [self.levels[0].min(pos.0.y), self.levels[1].max(pos.0.y)];
        }
        self.visibility
            .set(pos, BlockVisibility { sight: mesh.sight, has_quads: uploaded.is_some() });
        self.mask.add(pos);
        self.loaded.insert(pos, LoadedBlock { mesh: uploaded, arrived });
    }

    /// Returns when the block had arrived.
    pub(crate) fn remove(&mut self, pos: BlockPos) -> Option<FrameTime> {
        let block = self.loaded.remove(&pos)?;
        self.visibility.set(pos, BlockVisibility::NOTHING);
        self.mask.remove(pos);
        if let Some(mesh) = block.mesh {
            self.arena.remove(mesh.allocation);
        }
        Some(block.arrived)
    }
}

/// A mesh's quads, and then its hues, eight to a record.
fn records(mesh: &BlockMesh) -> Cow<'_, [Quad]> {
    let mut records = Cow::from(mesh.quads());
    for hues in mesh.hues.chunks(8) {
        let hues: [u16; 8] = std::array::from_fn(|n| hues.get(n).copied().unwrap_or(0));
        records.to_mut().push(bytemuck::cast(hues));
    }
    records
}

impl LoadedBlock {
    /// How much of the block the fog still hides: 1 when it arrives, falling to 0.
    pub(crate) fn hidden(&self, now: FrameTime) -> f32 {
        let by_clock = (now.seconds - self.arrived.seconds).abs() / FADE_SECONDS;
        let by_frames = (now.frame - self.arrived.frame) as f64 / FADE_FRAMES_MAX as f64;
        (1.0 - by_clock.max(by_frames)).max(0.0).powi(2) as f32
    }
}

impl GpuMesh {
    /// Where a group's quads lie in the arena.
    #[inline]
    pub(crate) fn range(&self, group: Group) -> Range<u32> {
        let start = |index: usize| self.allocation.offset + self.group_starts[index];
        start(group.index())..start(group.index() + 1)
    }

    /// Puts the see-through quads in order from far to near, and returns what that cost, in quads.
    /// `eye` is relative to the block's first node.
    pub(crate) fn sort(&mut self, gpu: &Gpu, arena: &mut Arena, eye: Vec3) -> usize {
        // From afar the order changes only when the eye passes the block altogether.
        let near = (eye - 7.5).abs().max_element() < 24.0;
        let from = if near {
            eye.round()
        } else {
            (eye / 16.0).floor().clamp(Vec3::NEG_ONE, Vec3::ONE) * 99.0
        };
        if self.translucent.len() < 2
            || self.sorted_from.replace(from.as_ivec3()) == Some(from.as_ivec3())
        {
            return 0;
        }
        let distance = |quad: &Quad| quad.nearest_to(eye).distance_squared(eye);
        self.translucent.sort_by_cached_key(|quad| Reverse(distance(quad).to_bits()));
        arena.write(gpu, self.range(Group::Translucent).start, &self.translucent);
        self.translucent.len() + UPLOAD_COST_QUADS
    }
}
