//! The liquids that flow in a dimension, and the places at which they may have to.

use loam_voxel::{ContentId, Face, Map, Node, NodePos, NodeRegistry};

use crate::{content::Fluid, map::TickQueue};

pub(crate) struct Fluids {
    kinds: Vec<Fluid>,
    pub(crate) queue: TickQueue,
}

impl Fluids {
    pub(super) fn new(kinds: Vec<Fluid>) -> Self {
        Self { kinds, queue: TickQueue::default() }
    }

    /// The fluid whose source or flowing node has that id.
    #[inline]
    pub(crate) fn find(&self, id: ContentId) -> Option<Fluid> {
        self.kinds.iter().copied().find(|fluid| fluid.source == id || fluid.flowing == id)
    }

    /// `Some` if the edit from `old` to `new` is a liquid running into air.
    #[inline]
    pub(crate) fn spread_of(&self, defs: &NodeRegistry, old: Node, new: Node) -> Option<Spread> {
        if old.content != ContentId::AIR {
            return None;
        }
        let fluid = self.find(defs.acting(new.content)).filter(|it| it.flowing == new.content)?;
        Some(Spread { fluid, offer: fluid.beyond(fluid.level(new)?).map_or(0, |it| it.param2) })
    }

    #[inline]
    pub(super) fn wake(&mut self, pos: NodePos, id: ContentId, game_time: u64) {
        if let Some(fluid) = self.find(id) {
            self.queue.schedule(pos, ContentId::AIR, game_time + u64::from(fluid.period), 0);
        }
    }
}

/// A liquid has run into air.
#[derive(Clone, Copy)]
pub(crate) struct Spread {
    fluid: Fluid,
    /// The level that it offers to its sides.
    offer: u8,
}

impl Spread {
    /// Whether the neighbour on that side is of the same liquid, and can get nothing from it. Looking at
    /// those again would be most of a flood's work.
    #[inline]
    pub(crate) fn leaves_unchanged(
        self,
        map: &Map,
        pos: NodePos,
        content: ContentId,
        side: Face,
    ) -> bool {
        content == self.fluid.source
            || content == self.fluid.flowing
                && match side {
                    Face::Up => true,
                    Face::Down => false,
                    _ => self.fluid.level(map.node(pos)) >= Some(self.offer),
                }
    }
}
