//! Trees that a turtle draws from an L-system.

use glam::{DQuat, DVec3, IVec3};
use loam_mapgen::Random;
use loam_voxel::{ContentId, Node, NodePos};
use serde::Deserialize;

use crate::{Volume, volume::is_free};

/// The rules are applied no further once there would be more symbols.
const SYMBOLS_MAX: usize = 1 << 20;

#[derive(Clone, Debug, Deserialize)]
pub struct Tree {
    axiom: String,
    /// For the symbols A to D.
    rules: [String; 4],
    trunk: ContentId,
    leaves: ContentId,
    /// Each with its chance in a hundred.
    other_leaves: Option<(ContentId, i32)>,
    fruit: Option<(ContentId, i32)>,
    degrees: f64,
    iterations: u8,
    random_level: u8,
    /// The x and z of the trunk's nodes, from the turtle.
    girth: Vec<[i32; 2]>,
    has_thin_branches: bool,
    seed: Option<i32>,
}

impl Tree {
    /// The nodes of a tree at the origin, in the order in which [`draw`](Self::draw) takes them.
    pub fn grow(&self, random: &mut Random) -> Vec<(IVec3, ContentId)> {
        let mut own = self.seed.map(|seed| Random::new(seed as u64, "tree"));
        let random = own.as_mut().unwrap_or(random);
        let (mut position, mut heading, mut stack) = (DVec3::ZERO, DQuat::IDENTITY, Vec::new());
        // On a slope, a thick trunk must not float.
        let foot = self.girth.iter().filter(|&&it| it != [0, 0]);
        let mut nodes = Vec::from_iter(foot.map(|&[x, z]| (IVec3::new(x, -1, z), self.trunk)));
        for symbol in self.expand(random) {
            let (at, angle) = (NodePos::containing(position).0, self.degrees.to_radians());
            match symbol {
                b'T' | b'F' => {
                    let is_thin = symbol == b'F' && self.has_thin_branches && !stack.is_empty();
                    let girth = if is_thin { &[[0, 0]] } else { &self.girth[..] };
                    nodes
                        .extend(girth.iter().map(|&[x, z]| (at + IVec3::new(x, 0, z), self.trunk)));
                    if symbol == b'F' && !stack.is_empty() {
                        nodes
                            .extend(foliage().map(|offset| (at + offset, self.leaf(random, true))));
                    }
                }
                b'f' => nodes.push((at, self.leaf(random, false))),
                b'R' => nodes.extend(self.fruit.map(|(fruit, _)| (at, fruit))),
                b'[' => stack.push((position, heading)),
                b']' => (position, heading) = stack.pop().unwrap_or((position, heading)),
                b'+' => heading *= DQuat::from_rotation_z(angle),
                b'-' => heading *= DQuat::from_rotation_z(-angle),
                b'&' => heading *= DQuat::from_rotation_x(-angle),
                b'^' => heading *= DQuat::from_rotation_x(angle),
                b'*' => heading *= DQuat::from_rotation_y(angle),
                b'/' => heading *= DQuat::from_rotation_y(-angle),
                _ => {}
            }
            if b"GTFfR".contains(&symbol) {
                position += heading * DVec3::Y;
            }
        }
        nodes
    }

    /// Wood takes the place of the tree's own leaves and fruit, and nothing else is replaced.
    pub fn draw(&self, nodes: &[(IVec3, ContentId)], foot: IVec3, volume: &mut Volume) {
        let is_crown = |old| {
            old == self.leaves
                || [self.other_leaves, self.fruit].iter().flatten().any(|it| it.0 == old)
        };
        for &(at, content) in nodes {
            volume.replace(foot + at, Node::new(content), |old| {
                is_free(old) || content == self.trunk && is_crown(old)
            });
        }
    }

    fn expand(&self, random: &mut Random) -> Vec<u8> {
        let rounds = (i32::from(self.iterations) - random.int(0, self.random_level.into())).max(2);
        let mut symbols = self.axiom.clone().into_bytes();
        for _ in 0..rounds {
            let mut next = Vec::new();
            for &symbol in &symbols {
                let rule = usize::from(symbol.to_ascii_uppercase().wrapping_sub(b'A'));
                match self.rules.get(rule) {
                    Some(text)
                        if symbol.is_ascii_uppercase() || random.int(0, 9) < 9 - rule as i32 =>
                    {
                        next.extend(text.bytes())
                    }
                    Some(_) => {}
                    None => next.push(symbol),
                }
                if next.len() > SYMBOLS_MAX {
                    return symbols;
                }
            }
            symbols = next;
        }
        symbols
    }

    fn leaf(&self, random: &mut Random, may_bear: bool) -> ContentId {
        let mut kinds = [self.fruit.filter(|_| may_bear), self.other_leaves].into_iter().flatten();
        kinds
            .find(|&(_, chance)| random.int(0, 99) < chance)
            .map_or(self.leaves, |(content, _)| content)
    }
}

/// The leaves around one node of a branch: beside each of its eight corners.
fn foliage() -> impl Iterator<Item = IVec3> {
    let corners = (0..8).map(|bits| IVec3::new(bits & 1, bits >> 1 & 1, bits >> 2) * 2 - 1);
    corners.flat_map(|corner| [IVec3::X, -IVec3::X, IVec3::Z, -IVec3::Z].map(|side| corner + side))
}
