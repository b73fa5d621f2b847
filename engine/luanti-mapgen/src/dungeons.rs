//! Dungeons: rooms that corridors and stairs join, within one chunk.

use glam::IVec3;
use loam_mapgen::Random;
use loam_voxel::{ContentId, Face, Node, NodePos, Region};
use serde::Deserialize;

use crate::{Noise, Volume, caves::Rock};

/// Places at which a first room is tried.
const TRIES: usize = 100;
const DUNGEONS_MAX: i32 = 16;
/// The share of a wall that is of the biome's other node.
const ALT_SHARE: f32 = 0.45;

#[derive(Clone, Debug, Deserialize)]
pub(crate) struct Dungeons {
    /// Its whole part is the number in a chunk.
    count: Noise,
    heights: [i32; 2],
}

struct Builder<'a, 'b> {
    rock: Rock<'a>,
    wall: ContentId,
    alt: Option<ContentId>,
    random: &'a mut Random,
    volume: &'a mut Volume<'b>,
}

impl Dungeons {
    /// `note` is told the middle of each room's floor.
    pub(crate) fn dig(
        &self,
        rock: Rock,
        mut random: Random,
        volume: &mut Volume,
        mut note: impl FnMut(IVec3),
    ) {
        let (min, max) = (rock.map.region.min().0, rock.map.region.max().0);
        if min.y < self.heights[0]
            || max.y > self.heights[1]
            || rock.heights.iter().all(|&top| top < min.y)
        {
            return;
        }
        let biome = rock.biome_at((min + max) / 2);
        let mut builder = Builder {
            rock,
            wall: biome.dungeon,
            alt: biome.dungeon_alt,
            random: &mut random,
            volume,
        };
        for _ in 0..(self.count.at_3d(min.as_vec3()) as i32).min(DUNGEONS_MAX) {
            builder.build(biome.dungeon_stair, &mut note);
        }
    }
}

impl Builder<'_, '_> {
    fn build(&mut self, stair: ContentId, note: &mut impl FnMut(IVec3)) {
        let chunk = self.rock.map.region;
        let first = (0..TRIES).find_map(|_| {
            let floor = chunk.min().0 + self.random.in_cube(loam_voxel::CHUNK_EDGE);
            let room = self.room_around(floor);
            let is_buried =
                room.grown(1).nodes().all(|pos| self.rock.yields(self.volume.get(pos.0)));
            (self.fits(room) && is_buried).then_some((floor, room))
        });
        let Some((floor, room)) = first else { return };
        self.hollow(room);
        note(floor);
        let (mut floors, mut stairs) = (vec![floor], Vec::new());
        for _ in 1..self.random.int(2, 16) {
            let from = floors[self.random.int(0, floors.len() as i32 - 1) as usize];
            let (side, slope, length) =
                (self.random.int(0, 3) as usize, self.random.int(-1, 1), self.random.int(18, 26));
            // The slope keeps clear of both rooms.
            let step = |count: i32| {
                from + Face::SIDES[side].normal() * count
                    + IVec3::Y * slope * (count.clamp(8, length - 8) - 8)
            };
            let room = self.room_around(step(length));
            if !self.fits(room) || !self.rock.yields(self.volume.get(step(length))) {
                continue;
            }
            for count in 0..length {
                let (here, next) = (step(count), step(count + 1));
                let headroom = if slope == 0 { 1 } else { 2 };
                self.hollow(Region::between(NodePos(here), NodePos(here + IVec3::Y * headroom)));
                match next.y - here.y {
                    1 => stairs.push((next - IVec3::Y, side)),
                    -1 => stairs.push((here - IVec3::Y, (side + 2) % 4)),
                    _ => {}
                }
            }
            self.hollow(room);
            note(step(length));
            floors.push(step(length));
        }
        for (at, side) in stairs {
            self.volume.replace(at, Node { content: stair, param2: side as u8 }, |old| {
                old != ContentId::AIR
            });
        }
    }

    /// The inside of a room whose lowest layer has that middle.
    fn room_around(&mut self, floor: IVec3) -> Region {
        let (reach, height) = if self.random.int(0, 7) == 0 { (7, 8) } else { (3, 4) };
        let reach = IVec3::new(self.random.int(2, reach), 0, self.random.int(2, reach));
        Region::between(
            NodePos(floor - reach),
            NodePos(floor + reach + IVec3::Y * self.random.int(2, height)),
        )
    }

    fn fits(&self, room: Region) -> bool {
        room.grown(2).intersection(self.rock.map.region) == Some(room.grown(2))
    }

    /// Walls take the place of rock alone, so caves and other rooms stay open.
    fn hollow(&mut self, inside: Region) {
        for pos in inside.grown(1).nodes() {
            let wall = self.alt.filter(|_| self.random.fraction() < ALT_SHARE).unwrap_or(self.wall);
            let is_inside = inside.contains(pos);
            let yields = |old| {
                self.rock.yields(old) || is_inside && (old == self.wall || Some(old) == self.alt)
            };
            self.volume.replace(
                pos.0,
                Node::new(if is_inside { ContentId::AIR } else { wall }),
                yields,
            );
        }
    }
}
