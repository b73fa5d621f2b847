//! What is built on the island: bases, bridges, towers, ruins and the posts that mark the bounds.

use glam::{IVec3, Vec3Swizzles};
use loam_voxel::{Face, Node, NodePos, Region};

use super::{
    ArenaBuilder, REACH,
    canvas::{opposite, square},
    heightmap::{GORGE_RADIUS, Middle, SEA_FLOOR, SEA_LEVEL},
};
use crate::ctf::field::{APRON_RADIUS, Base, KEEP_RADIUS, STAND_RADIUS};

/// To either side of a bridge's middle.
const SPAN_NODES_MAX: i32 = 14;
const RUINED_WALLS: u32 = 4;
const POSTS_APART: usize = 6;

impl ArenaBuilder<'_> {
    /// Returns the crossings.
    pub(super) fn build_middle(&mut self) -> Vec<NodePos> {
        let flank = self.rng.i32(12..=15);
        let centre = self.heightmap.ground(NodePos::default());
        let on_course = |z: i32| NodePos::new(self.heightmap.course(z as f32).round() as i32, 0, z);
        let side = on_course(flank);
        let by_land = self.heightmap.ground(NodePos::new(0, 0, 19));
        let [middle, side] = match self.heightmap.middle {
            Middle::River => [self.ford(), self.bridge(side.offset(0, SEA_LEVEL + 2, 0))],
            Middle::Gorge => [NodePos::default(), side].map(|at| {
                let rims = [-1, 1].map(|way| at.offset(way * (GORGE_RADIUS as i32 + 2), 0, 0));
                let [near, far] = rims.map(|rim| self.heightmap.ground(rim).0.y);
                self.bridge(at.offset(0, near.min(far), 0))
            }),
            Middle::Lake => {
                self.bridge(NodePos::new(-10, SEA_LEVEL + 1, 0));
                self.shrine(centre);
                [centre, by_land]
            }
            Middle::Hill => {
                self.shrine(centre);
                self.tunnel();
                [centre, by_land]
            }
        };
        [middle, side, opposite(side)].map(|floor| floor.neighbour(Face::Up)).into()
    }

    /// Along x, until it meets the ground at both ends.
    fn bridge(&mut self, middle: NodePos) -> NodePos {
        let [planks, log, fence] =
            [self.theme.planks, self.theme.log, "fence"].map(|it| self.node(it));
        for way in [-1, 1] {
            for along in 0..=SPAN_NODES_MAX {
                let row = [-2, -1, 0, 1, 2].map(|z| (z, middle.offset(way * along, 0, z)));
                let gap = |pos: NodePos| pos.0.y - self.heightmap.ground(pos).0.y;
                let is_over = row[1..4].iter().all(|it| gap(it.1) <= 0);
                let is_high = gap(row[2].1) > 1;
                if is_over {
                    break;
                }
                for (z, pos) in row {
                    let has_pier = z.abs() == 2 && along % 4 == 2;
                    self.canvas.fill(pos, pos.offset(0, 3, 0), Node::AIR);
                    self.canvas.set(pos, planks);
                    self.canvas.claim(pos, 0);
                    if has_pier {
                        self.canvas.fill(self.heightmap.ground(pos), pos.neighbour(Face::Up), log);
                    } else if z.abs() == 2 && is_high && along > 2 {
                        self.canvas.set(pos.neighbour(Face::Up), fence);
                    }
                }
            }
        }
        middle
    }

    /// A causeway with no cover, level with the water.
    fn ford(&mut self) -> NodePos {
        let stones = [self.theme.rock[0], self.theme.masonry[1]].map(|name| self.node(name));
        for top in
            Region::between(NodePos::new(-9, SEA_LEVEL, -2), NodePos::new(0, SEA_LEVEL, 2)).nodes()
        {
            let bed = self.heightmap.ground(top);
            if bed.0.y < SEA_LEVEL && (top.0.z.abs() < 2 || self.rng.bool()) {
                self.canvas.fill(bed, top, stones[usize::from(self.rng.bool())]);
            }
        }
        NodePos::new(0, SEA_LEVEL, 0)
    }

    /// Right through the hill, at the height of its foot.
    fn tunnel(&mut self) {
        let [floor, log, lamp] = [self.theme.trail, self.theme.log, "lamp"].map(|it| self.node(it));
        let y = self.heightmap.ground(NodePos::new(-21, 0, 0)).0.y.min(13);
        for x in -21..=0 {
            let at = NodePos::new(x, y, 0);
            let top = self.heightmap.ground(NodePos::new(x, 0, 0)).0.y;
            let roof = if top > y + 3 { 3 } else { 6 };
            self.canvas.fill(at.offset(0, 1, -1), at.offset(0, roof, 1), Node::AIR);
            self.canvas.fill(at.offset(0, -1, -1), at.offset(0, 0, 1), floor);
            self.canvas.claim(at, 2);
            if top > y + 3 && x % 4 == 0 {
                for z in [-2, 2] {
                    self.canvas.fill(at.offset(0, 1, z), at.offset(0, 3, z), log);
                    self.canvas.set(at.offset(0, 2, z), lamp);
                }
            }
        }
    }

    /// Four arches around an open floor.
    fn shrine(&mut self, floor: NodePos) {
        let [stone, worn] = self.theme.masonry.map(|name| self.node(name));
        for pos in square(floor, 3) {
            let apart = (pos.0 - floor.0).xz().abs();
            self.canvas.fill(
                pos.offset(0, -2, 0),
                pos,
                if apart.element_sum() % 2 == 0 { stone } else { worn },
            );
            self.canvas.fill(pos.offset(0, 1, 0), pos.offset(0, 4, 0), Node::AIR);
            if apart.max_element() == 3 {
                let lowest = [5, 4, 1, 1][apart.min_element() as usize];
                let highest = 5 + i32::from(apart.min_element() == 3);
                self.canvas.fill(pos.offset(0, lowest, 0), pos.offset(0, highest, 0), stone);
            }
        }
        self.canvas.set(floor, self.node("lamp"));
        self.canvas.claim(floor, 5);
    }

    fn team_cloth(&self) -> [Node; 2] {
        ["red_wool", "blue_wool"].map(|name| self.node(name))
    }

    pub(super) fn build_base(&mut self) {
        let (Base { flag, keep }, cloth) = (self.heightmap.base, self.team_cloth());
        let [stone, lamp] = [self.theme.masonry[0], "lamp"].map(|name| self.node(name));
        for pos in square(flag, STAND_RADIUS) {
            let apart = (pos.0 - flag.0).xz().abs();
            let floor = pos.neighbour(Face::Down);
            self.canvas.set_pair(
                floor,
                [[lamp; 2], [stone; 2], cloth, [stone; 2]][apart.max_element() as usize],
            );
            if apart.min_element() == STAND_RADIUS {
                self.canvas.set(pos, stone);
                self.canvas.set(pos.offset(0, 1, 0), self.node("fence"));
                self.canvas.set(pos.offset(0, 2, 0), lamp);
            }
        }
        self.canvas.claim(flag, STAND_RADIUS + 4);
        self.build_keep(keep);
        self.canvas.claim(keep, APRON_RADIUS + 1);
    }

    /// A gate in each wall, so that no one enemy can hold a team in.
    fn build_keep(&mut self, keep: NodePos) {
        const WALL: i32 = KEEP_RADIUS + 1;
        let [stone, planks, lamp] =
            [self.theme.masonry[0], self.theme.planks, "lamp"].map(|name| [self.node(name); 2]);
        let cloth = self.team_cloth();
        for pos in
            Region::between(keep.offset(-WALL, -1, -WALL), keep.offset(WALL, 8, WALL)).nodes()
        {
            let (apart, up) = ((pos.0 - keep.0).xz().abs(), pos.0.y - keep.0.y);
            let (ring, along) = (apart.max_element(), apart.min_element());
            let is_turret = along >= WALL - 1;
            let nodes = match (up, ring == WALL) {
                (-1, false) if along <= 1 => cloth,
                (-1, false) => planks,
                (0..=2, true) if along <= 1 => [Node::AIR; 2],
                (3, true) if !is_turret => cloth,
                (-1..=4, true) => stone,
                (4, false) if apart.to_array() == [2, 2] || ring == 0 => lamp,
                (4, false) => planks,
                (5 | 6, _) if is_turret => stone,
                (7, _) if is_turret => cloth,
                (8, true) if along == WALL => lamp,
                (5, true) if along % 2 == 1 => stone,
                _ => [Node::AIR; 2],
            };
            self.canvas.set_pair(pos, nodes);
        }
    }

    pub(super) fn build_cover(&mut self) {
        self.build_tower();
        for _ in 0..RUINED_WALLS {
            self.build_ruined_wall();
        }
    }

    /// A lookout for archers, with its ladder on the home side.
    fn build_tower(&mut self) {
        let Some(site) = self.find_site(-30..-14, 2) else { return };
        let cloth = self.team_cloth();
        let [log, planks, fence, ladder] =
            [self.theme.log, self.theme.planks, "fence", "ladder"].map(|name| self.node(name));
        let deck = site.offset(0, 6, 0);
        for pos in square(deck, 2) {
            let (way, rail) = ((pos.0 - deck.0).xz(), pos.neighbour(Face::Up));
            self.canvas.set(pos, planks);
            if way.abs().min_element() == 2 {
                self.canvas.fill(self.heightmap.ground(pos), rail, log);
                self.canvas.set_pair(rail.neighbour(Face::Up), cloth);
            } else if way.to_array() == [-2, 0] {
                self.canvas.fill(self.heightmap.ground(pos), pos, log);
                let foot = self.heightmap.ground(pos.offset(-1, 0, 0)).neighbour(Face::Up);
                let walls = [true, false].map(|is_east| Face::on_axis(0, is_east) as u8);
                for rung in Region::between(foot, pos.offset(-1, 0, 0)).nodes() {
                    self.canvas.set_pair(rung, walls.map(|param2| Node { param2, ..ladder }));
                }
            } else if way.abs().max_element() == 2 {
                self.canvas.set(rail, fence);
            }
        }
        self.canvas.claim(site, 4);
    }

    /// A corner whose arms crumble away from it.
    fn build_ruined_wall(&mut self) {
        let Some(site) = self.find_site(-34..-7, 2) else { return };
        let stones = self.theme.masonry.map(|it| self.node(it));
        let side = if self.rng.bool() { 1 } else { -1 };
        for (way, length) in [(IVec3::Z * -side, 5), (IVec3::NEG_X, 4)] {
            for along in 0..length {
                let foot =
                    self.heightmap.ground(NodePos(site.offset(2, 0, 2 * side).0 + way * along));
                for up in 1..=(3 - along / 2 - i32::from(self.rng.u8(..4) == 0)).max(1) {
                    self.canvas.set(foot.offset(0, up, 0), stones[usize::from(self.rng.bool())]);
                }
            }
        }
    }

    pub(super) fn mark_bounds(&mut self) {
        let x_edge = REACH.0.x + 1;
        let z_edge = REACH.0.z + 1;
        let cloth = self.team_cloth();
        let sides = (-x_edge..0).step_by(POSTS_APART).flat_map(|x| [(x, z_edge), (x, -z_edge)]);
        let end = (1 - z_edge..z_edge).step_by(POSTS_APART).skip(1).map(|z| (-x_edge, z));
        for (x, z) in sides.chain(end) {
            let top = NodePos::new(x, SEA_LEVEL + 2, z);
            self.canvas.fill(
                NodePos::new(x, SEA_FLOOR, z),
                top.offset(0, -2, 0),
                self.node(self.theme.log),
            );
            self.canvas.set(top.neighbour(Face::Down), self.node("fence"));
            self.canvas.set_pair(top, cloth);
        }
    }
}
