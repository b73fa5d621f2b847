//! A box of nodes, each of which appears by chance.

use std::collections::BTreeMap;

use bytes::Bytes;
use glam::{BVec3, IVec3, U16Vec3};
use loam_mapgen::{Crown, Random};
use loam_voxel::{ContentId, Node};
use serde::Deserialize;

use crate::{NodeTable, Volume, volume::is_free};

/// The low bits of a node's chance, and all of them set for one that always appears.
const ALWAYS: u8 = 0x7f;
const FORCED: u8 = 0x80;

const TREE_HEIGHT_MIN: i32 = 5;

#[derive(Clone, Debug, Deserialize)]
#[serde(try_from = "Encoded")]
pub struct Schematic {
    size: IVec3,
    /// The chance of each layer, from the bottom.
    slices: Vec<u8>,
    /// For each layer, the nodes that can appear, with their x and z and their chance.
    layers: Vec<Vec<([i32; 2], Node, u8)>>,
}

/// As in an MTS file: for all nodes a big-endian index into `palette`, then their chances, then their `param2`.
#[derive(Deserialize)]
struct Encoded {
    size: U16Vec3,
    slices: Bytes,
    palette: Vec<ContentId>,
    body: Bytes,
}

/// How a schematic is put down.
#[derive(Clone, Copy, Debug, Deserialize)]
pub struct Placing {
    /// Quarter turns, or `None` for any.
    turns: Option<u8>,
    /// On which axes the position is the middle, and not the lowest corner.
    pub(crate) centred: [bool; 3],
    /// Whether it replaces more than air.
    is_forced: bool,
}

impl TryFrom<Encoded> for Schematic {
    type Error = &'static str;

    fn try_from(Encoded { size, slices, palette, body }: Encoded) -> Result<Self, Self::Error> {
        let [width, height, depth] = size.to_array().map(usize::from);
        let count = width * height * depth;
        if body.len() < 4 * count || slices.len() != height {
            return Err("the schematic has fewer nodes than its size says");
        }
        let mut layers = vec![Vec::new(); height];
        for index in 0..count {
            let name = usize::from(u16::from_be_bytes([body[2 * index], body[2 * index + 1]]));
            let content =
                *palette.get(name).ok_or("the schematic has a node that it does not name")?;
            let (chance, param2) = (body[2 * count + index], body[3 * count + index]);
            if chance & ALWAYS != 0 && content != ContentId::IGNORE {
                let place = [(index % width) as i32, (index / width / height) as i32];
                layers[index / width % height].push((place, Node { content, param2 }, chance));
            }
        }
        Ok(Self { size: size.as_ivec3(), slices: slices.to_vec(), layers })
    }
}

impl Schematic {
    /// What it looks like from afar, if it is as large as a tree: the commonest node of its upper half, on that of its foot.
    pub(crate) fn crown(&self) -> Option<Crown> {
        let commonest = |layers: &[Vec<([i32; 2], Node, u8)>]| {
            let mut counts = BTreeMap::<u16, u32>::new();
            for (_, node, _) in layers.iter().flatten().filter(|it| it.1.content != ContentId::AIR)
            {
                *counts.entry(node.content.0).or_default() += 1;
            }
            counts.into_iter().max_by_key(|&(_, count)| count).map(|(id, _)| ContentId(id))
        };
        if self.size.y < TREE_HEIGHT_MIN || self.breadth() < 3 {
            return None;
        }
        let leaves = commonest(&self.layers[self.layers.len() / 2..])?;
        let has_leaves = |layer: &Vec<(_, Node, _)>| layer.iter().any(|it| it.1.content == leaves);
        let heights = [
            self.layers.iter().position(has_leaves)? as i32,
            self.layers.iter().rposition(has_leaves)? as i32 + 1,
        ];
        let wood = commonest(&self.layers[1..3]).unwrap_or(leaves);
        let radius = (self.breadth() as f32 / 2.0).min(8.0);
        Some(Crown { leaves, wood, radius, heights, is_pointed: self.size.y > 2 * self.breadth() })
    }

    /// The longer of its sides.
    pub(crate) fn breadth(&self) -> i32 {
        self.size.x.max(self.size.z)
    }

    pub(crate) fn height(&self) -> i32 {
        self.size.y
    }

    /// Returns whether all of it lies in the volume.
    pub fn place(
        &self,
        at: IVec3,
        how: Placing,
        nodes: &NodeTable,
        random: &mut Random,
        volume: &mut Volume,
    ) -> bool {
        let turns = how.turns.map_or_else(|| random.int(0, 3) as u8, |turns| turns % 4);
        let last = self.size - 1;
        let turned_last = if turns % 2 == 1 { IVec3::new(last.z, last.y, last.x) } else { last };
        let corner = at - IVec3::select(BVec3::from(how.centred), turned_last / 2, IVec3::ZERO);
        let appears = |random: &mut Random, chance: u8| {
            chance & ALWAYS == ALWAYS || random.int(0, 127) < i32::from(chance & ALWAYS)
        };
        // The layers above one that is left out move down.
        let mut y = 0;
        for (layer, &chance) in self.layers.iter().zip(&self.slices) {
            if !appears(random, chance) {
                continue;
            }
            for &([x, z], node, chance) in layer {
                let (x, z) = match turns {
                    0 => (x, z),
                    1 => (z, last.x - x),
                    2 => (last.x - x, last.z - z),
                    _ => (last.z - z, x),
                };
                let yields = |old| {
                    (how.is_forced || chance & FORCED != 0 || is_free(old))
                        && appears(random, chance)
                };
                volume.replace(corner + IVec3::new(x, y, z), nodes.turned(node, turns), yields);
            }
            y += 1;
        }
        volume.find(corner).and(volume.find(corner + turned_last)).is_some()
    }
}
