//! What stands where in a village, and how it is set on the ground.

use glam::{IVec2, IVec3, Vec3Swizzles};
use loam_mapgen::Clearing;
use loam_voxel::{NodePos, Region};

use super::{
    buildings::{self, Building, Piece, Style},
    plots::Plot,
};
use crate::{
    content::trades::{PROFESSIONS, Profession},
    creatures::house::{House, WALL},
};

const ROAD_NODES: i32 = 26;
const PLAZA_NODES: i32 = 3;
/// The middle of each lot in one quarter of the village, and whether it faces the road along x.
const LOTS: [([i32; 2], bool); 3] = [([8, 8], true), ([19, 7], true), ([7, 19], false)];
/// A lot reaches so far from its middle, with its eaves.
const LOT: i32 = WALL + 1;
/// A lot stays empty if its ground is further than this from the level of its porch.
const SLOPE_MAX: u32 = 3;
const FOOTING_NODES: i32 = 8;
const HEIGHT_NODES: i32 = 11;

pub(super) struct Village {
    clearing: Clearing,
    sea_level: i32,
    lots: Vec<(House, Building)>,
}

impl Village {
    pub(super) fn new(clearing: Clearing, sea_level: i32, chance: u64) -> Self {
        let quarters = [[1, 1], [-1, -1], [1, -1], [-1, 1]].map(IVec2::from);
        let lots = LOTS
            .iter()
            .flat_map(|&(at, faces_x)| quarters.map(|it| (it * IVec2::from(at), faces_x)));
        let mut lots =
            Vec::from_iter(lots.filter_map(|(at, faces_x)| lot(&clearing, sea_level, at, faces_x)));
        // Every profession comes before any comes twice, so that a small village is still of use.
        let home = |nth: u64| {
            Building::Home(
                &PROFESSIONS[((chance % 1024 + nth) % PROFESSIONS.len() as u64) as usize],
            )
        };
        let wheat = Building::Field("wheat");
        let carrots = Building::Field("carrot");
        let kinds = [
            home(0),
            home(1),
            home(2),
            Building::Stall,
            home(3),
            wheat,
            home(4),
            Building::Tower,
            carrots,
            home(5),
            wheat,
            home(6),
        ];
        let (inner, turn) = (lots.len().min(4), (chance >> 16) as usize);
        let outer = lots.len() - inner;
        lots[..inner].rotate_left(turn % inner.max(1));
        lots[inner..].rotate_left(turn / 4 % outer.max(1));
        Self { clearing, sea_level, lots: lots.into_iter().zip(kinds).collect() }
    }

    fn plaza(&self) -> House {
        House { middle: self.clearing.middle.offset(0, 1, 0), turns: 0 }
    }

    pub(super) fn bell(&self) -> NodePos {
        self.plaza().at(buildings::BELL)
    }

    pub(super) fn homes(&self) -> impl Iterator<Item = (House, &'static Profession)> {
        self.lots.iter().filter_map(|&(house, building)| match building {
            Building::Home(profession) => Some((house, profession)),
            _ => None,
        })
    }

    pub(super) fn draw(&self, plot: &mut dyn Plot) {
        let style = Style::of(&self.clearing.biome);
        let mut site = Site { plot, footing: style.footing };
        for along in -ROAD_NODES..=ROAD_NODES {
            for across in -1..=1 {
                self.pave(&mut site, style, IVec2::new(along, across));
                self.pave(&mut site, style, IVec2::new(across, along));
            }
        }
        for (house, _) in &self.lots {
            for step in LOT + 1..LOT + 3 {
                let at = house.at(IVec3::NEG_Z * step).0 - self.clearing.middle.0;
                self.pave(&mut site, style, at.xz());
            }
        }
        for at in [[13, 2], [-13, -2], [2, -13], [-2, 13], [25, -2], [-25, 2], [2, 25], [-2, -25]] {
            self.light_road(&mut site, at.into());
        }
        site.raise(self.plaza(), PLAZA_NODES, |at| buildings::plaza(style, at));
        for &(house, building) in &self.lots {
            site.raise(house, LOT, |at| building.piece(style, at));
        }
    }

    /// Where a road lies. Over water it is a boardwalk.
    fn surface(&self, offset: IVec2) -> Option<NodePos> {
        let column = self.clearing.middle.0.xz() + offset;
        Some(NodePos::new(column.x, self.clearing.ground(offset)?.max(self.sea_level), column.y))
    }

    fn pave(&self, site: &mut Site, style: &Style, offset: IVec2) {
        let Some(pos) = self.surface(offset) else { return };
        let is_worn = (offset.x * 7 + offset.y * 13 + offset.x * offset.y).rem_euclid(5) == 0;
        let name = match self.clearing.ground(offset).is_some_and(|y| y < self.sea_level) {
            true => style.boards,
            false => style.road[usize::from(is_worn)],
        };
        site.set(pos, name, 0);
        for up in 1..4 {
            site.set(pos.offset(0, up, 0), "air", 0);
        }
    }

    fn light_road(&self, site: &mut Site, offset: IVec2) {
        let Some(foot) = self.surface(offset) else { return };
        for (up, name) in (0..).zip([site.footing, "fence", "fence", "lamp"]) {
            site.set(foot.offset(0, up, 0), name, 0);
        }
    }
}

fn lot(clearing: &Clearing, sea_level: i32, at: IVec2, faces_x: bool) -> Option<House> {
    let turns = if faces_x { 2 * u8::from(at.y < 0) } else { 1 + 2 * u8::from(at.x < 0) };
    let unset = House { middle: NodePos::new(at.x, 0, at.y), turns };
    let ground = |x, z| clearing.ground(unset.at(IVec3::new(x, 0, z)).0.xz());
    let level = ground(0, -LOT - 1).filter(|&it| it >= sea_level)?;
    let mut columns = (-LOT..=LOT).flat_map(|x| (-LOT..=LOT).map(move |z| (x, z)));
    let fits = columns.all(|(x, z)| ground(x, z).is_some_and(|it| it.abs_diff(level) <= SLOPE_MAX));
    let middle = NodePos((clearing.middle.0 + unset.middle.0).with_y(level + 1));
    fits.then_some(House { middle, turns })
}

struct Site<'a> {
    plot: &'a mut dyn Plot,
    footing: &'static str,
}

impl Site<'_> {
    fn set(&mut self, pos: NodePos, name: &str, param2: u8) {
        self.plot.set(pos, name, param2);
    }

    /// Cuts away what is higher than the floor, and builds up to it wherever there is a piece of floor.
    fn raise(&mut self, lot: House, reach: i32, piece: impl Fn(IVec3) -> Option<Piece>) {
        let space = Region::between(
            NodePos::new(-reach, -1, -reach),
            NodePos::new(reach, HEIGHT_NODES, reach),
        );
        for NodePos(at) in space.nodes() {
            let pos = lot.at(at);
            match piece(at) {
                Some(Piece::Plain(name)) => self.set(pos, name, 0),
                Some(Piece::Turned(name, turns)) => self.set(pos, name, (lot.turns + turns) % 4),
                Some(Piece::Mounted(name, turns)) => self.set(pos, name, lot.side(turns) as u8),
                Some(Piece::Crop(name, stage)) => self.set(pos, &format!("{name}_{stage}"), 0),
                None if at.y >= 0 => self.set(pos, "air", 0),
                None => continue,
            }
            if at.y < 0 {
                self.underpin(pos);
            }
        }
    }

    fn underpin(&mut self, floor: NodePos) {
        for pos in (1..=FOOTING_NODES).map(|down| floor.offset(0, -down, 0)) {
            if self.plot.is_firm(pos) {
                return;
            }
            self.set(pos, self.footing, 0);
        }
    }
}
