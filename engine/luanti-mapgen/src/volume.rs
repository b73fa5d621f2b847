//! A box of nodes in flat arrays, in the order of a VoxelManip: x varies fastest, then y, then z.

use glam::IVec3;
use loam_voxel::{ContentId, Node, NodePos, Region};

/// The arrays may be anybody's, such as Lua's.
pub struct Volume<'a> {
    min: IVec3,
    size: IVec3,
    pub content: &'a mut [ContentId],
    pub param2: &'a mut [u8],
}

/// Arrays to use for one [`Volume`] after another.
#[derive(Default)]
pub struct Buffers {
    content: Vec<ContentId>,
    param2: Vec<u8>,
}

impl Buffers {
    /// A volume that is all `ignore`.
    pub fn volume(&mut self, region: Region) -> Volume<'_> {
        let count = region.node_count() as usize;
        self.content.clear();
        self.content.resize(count, ContentId::IGNORE);
        self.param2.clear();
        self.param2.resize(count, 0);
        Volume::new(region, &mut self.content, &mut self.param2)
    }
}

impl<'a> Volume<'a> {
    /// # Panics
    /// If the arrays are not of the region's size.
    pub fn new(region: Region, content: &'a mut [ContentId], param2: &'a mut [u8]) -> Self {
        assert!(content.len() as u64 == region.node_count() && content.len() == param2.len());
        Self { min: region.min().0, size: region.max().0 - region.min().0 + 1, content, param2 }
    }

    pub fn region(&self) -> Region {
        Region::between(NodePos(self.min), NodePos(self.min + self.size - 1))
    }

    /// How far the index moves with each step up.
    #[inline]
    pub(crate) fn y_stride(&self) -> usize {
        self.size.x as usize
    }

    /// For a place that the volume contains.
    #[inline]
    pub fn index(&self, at: IVec3) -> usize {
        let (at, size) = ((at - self.min).as_usizevec3(), self.size.as_usizevec3());
        (at.z * size.y + at.y) * size.x + at.x
    }

    #[inline]
    pub(crate) fn find(&self, at: IVec3) -> Option<usize> {
        at.wrapping_sub(self.min)
            .as_uvec3()
            .cmplt(self.size.as_uvec3())
            .all()
            .then(|| self.index(at))
    }

    /// `ignore` outside the volume.
    #[inline]
    pub(crate) fn get(&self, at: IVec3) -> ContentId {
        self.find(at).map_or(ContentId::IGNORE, |index| self.content[index])
    }

    /// Sets a node, if it lies in the volume and what is there `yields`. Returns whether it did.
    #[inline]
    pub fn replace(
        &mut self,
        at: IVec3,
        node: Node,
        yields: impl FnOnce(ContentId) -> bool,
    ) -> bool {
        let index = self.find(at).filter(|&index| yields(self.content[index]));
        index
            .inspect(|&index| {
                (self.content[index], self.param2[index]) = (node.content, node.param2)
            })
            .is_some()
    }

    /// The nodes from `start` along x.
    #[inline]
    pub(crate) fn row_mut(&mut self, start: IVec3, length: i32) -> &mut [ContentId] {
        let start = self.index(start);
        &mut self.content[start..][..length as usize]
    }
}

/// Whether nothing has been put there.
#[inline]
pub(crate) fn is_free(content: ContentId) -> bool {
    content == ContentId::AIR || content == ContentId::IGNORE
}

/// Each x and z of a box, with its index in an array over the ground.
pub(crate) fn columns(region: Region) -> impl Iterator<Item = (usize, i32, i32)> {
    let (min, max) = (region.min().0, region.max().0);
    let places = (min.z..=max.z).flat_map(move |z| (min.x..=max.x).map(move |x| (x, z)));
    places.enumerate().map(|(index, (x, z))| (index, x, z))
}

pub(crate) fn size_of_region(region: Region) -> IVec3 {
    region.max().0 - region.min().0 + 1
}
