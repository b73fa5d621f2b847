//! Springs in the walls of caves, and growth on their floors.

use glam::IVec3;
use loam_voxel::{CHUNK_EDGE, ContentId, Face, NodeFlags, NodePos, NodeRegistry};

use crate::{
    Fixture, MapgenError, canvas::Canvas, error::node_id, noise::random::Random,
    terrain::surface::Surface,
};

/// Fixtures lie at least this far under the lowest floor that sees the sky.
const DEPTH_MIN: i32 = 8;

pub(crate) struct FixturePlacer {
    node: ContentId,
    is_liquid: bool,
    y: [i32; 2],
    tries: u16,
    random: Random,
}

impl FixturePlacer {
    pub(crate) fn new(
        seed: u64,
        index: usize,
        fixture: &Fixture,
        nodes: &NodeRegistry,
    ) -> Result<Self, MapgenError> {
        let node = node_id(nodes, "a cave fixture", &fixture.node)?;
        Ok(Self {
            node,
            is_liquid: nodes.flags(node).contains(NodeFlags::LIQUID),
            y: fixture.y,
            tries: fixture.tries,
            random: Random::new(seed, "fixtures").branch(index as u64),
        })
    }

    /// Places this fixture in a chunk, without looking at any node outside it. Springs are added to
    /// `unsettled`.
    pub(crate) fn place(
        &self,
        surface: &Surface,
        is_rock: impl Fn(ContentId) -> bool,
        canvas: &mut Canvas,
        unsettled: &mut Vec<NodePos>,
    ) {
        let mut random = self.random.at(canvas.origin);
        for _ in 0..self.tries {
            let start = random.in_cube(CHUNK_EDGE);
            let y = canvas.origin.y + start.y;
            if canvas.get(start) != ContentId::AIR
                || !(self.y[0]..=self.y[1]).contains(&y)
                || y + DEPTH_MIN > surface.relief.edges(Surface::index(start.x, start.z))[0]
            {
                continue;
            }
            let direction =
                if self.is_liquid { Face::SIDES[random.int(0, 3) as usize] } else { Face::Down };
            let mut path = (1..).map(|step| start + direction.normal() * step);
            let is_open = |at: IVec3| Canvas::contains(at) && canvas.get(at) == ContentId::AIR;
            let is_wall = |at: IVec3| Canvas::contains(at) && is_rock(canvas.get(at));
            let Some(hit) = path.find(|&at| !is_open(at)).filter(|&at| is_wall(at)) else {
                continue;
            };
            if !self.is_liquid {
                canvas.set(hit + IVec3::Y, self.node);
            } else if Face::ALL.iter().filter(|face| is_wall(hit + face.normal())).count() == 5 {
                canvas.set(hit, self.node);
                unsettled.push(NodePos(canvas.origin + hit));
            }
        }
    }
}
