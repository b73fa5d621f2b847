//! Finding players by where they are, at a cost that does not grow with those who are elsewhere.

use glam::{DVec3, IVec2, Vec3Swizzles};
use loam_protocol::EntityId;
use loam_voxel::NodePos;
use rustc_hash::FxHashMap;
use smallvec::SmallVec;

/// Squares are 64 nodes across.
const SQUARE_LOG2: i32 = 6;
/// How far a player can get between two rebuilds, other than by a teleport.
const DRIFT_NODES: f64 = 8.0;
/// For a search that is more squares across, looking at all players is quicker.
const SEARCH_SQUARES_MAX: i64 = 8;

/// Where each player was at the last rebuild, and wherever they have been teleported since.
#[derive(Default)]
pub(crate) struct PlayerGrid(FxHashMap<IVec2, Square>);

/// Where players are spread out, a square needs no allocation of its own.
type Square = SmallVec<[(EntityId, DVec3); 2]>;

impl PlayerGrid {
    pub(crate) fn insert(&mut self, id: EntityId, position: DVec3) {
        self.0.entry(square(position)).or_default().push((id, position));
    }

    pub(crate) fn rebuild(&mut self, players: impl Iterator<Item = (EntityId, DVec3)>) {
        // A square that was in use keeps its memory.
        self.0.retain(|_, players| players.drain(..).len() > 0);
        for (id, position) in players {
            self.insert(id, position);
        }
    }

    /// The players who may be within `radius` of `point`, in the order of their ids.
    pub(crate) fn candidates(&self, point: DVec3, radius: f64) -> SmallVec<[EntityId; 8]> {
        let reach = radius + DRIFT_NODES;
        let (low, high, mut found) =
            (square(point - reach), square(point + reach), SmallVec::new());
        let mut gather = |players: &Square| {
            let near = players.iter().filter(|(_, at)| at.distance_squared(point) <= reach * reach);
            found.extend(near.map(|&(id, _)| id));
        };
        if (high.as_i64vec2() - low.as_i64vec2()).max_element() > SEARCH_SQUARES_MAX {
            self.0.values().for_each(gather);
        } else {
            let squares =
                (low.x..=high.x).flat_map(|x| (low.y..=high.y).map(move |z| IVec2::new(x, z)));
            squares.filter_map(|square| self.0.get(&square)).for_each(&mut gather);
        }
        found.sort_unstable();
        found.dedup();
        found
    }
}

fn square(point: DVec3) -> IVec2 {
    NodePos::containing(point).0.xz() >> SQUARE_LOG2
}
