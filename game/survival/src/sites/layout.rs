//! Lays one site out: a tree of rooms that grows on a grid, and a piece for each room and each link.

use glam::{IVec3, Vec3Swizzles};
use loam_voxel::{CHUNK_EDGE, Face, NodePos};

use crate::content::{Piece, Role, Site};

/// How many times a new room is tried for, for each that is wanted.
const TRIES_PER_ROOM: u32 = 20;

/// A piece in its place. Its north is turned to `ahead`.
pub(super) struct Placed<'a> {
    pub(super) piece: &'a Piece,
    pub(super) origin: NodePos,
    pub(super) ahead: Face,
}

struct Room {
    cell: IVec3,
    parent: usize,
    /// Away from the room that it is entered from.
    ahead: Face,
    depth: u32,
    has_stairs: bool,
}

/// The pieces in the order in which they are drawn. `ground` is in the middle of a chunk column, which they stay in.
pub(super) fn lay_out(site: &Site, ground: NodePos, seed: u64) -> Vec<Placed<'_>> {
    let mut rng = fastrand::Rng::with_seed(seed);
    let floor = ground.offset(0, rng.i16(site.y[0]..=site.y[1]).into(), 0);
    let rooms = grow(site, &mut rng);
    let [across, down] = site.pitch.map(i32::from);
    let origin = |room: &Room| NodePos(floor.0 + room.cell * IVec3::new(across, down, across));
    let goal = rooms
        .iter()
        .skip(1)
        .filter(|it| !it.has_stairs)
        .max_by_key(|it| it.depth)
        .map(|it| it.cell);

    let mut wanted = Vec::from_iter(rooms.iter().map(|it| (Role::Shell, origin(it), it.ahead)));
    for room in rooms.iter().filter(|it| !it.has_stairs) {
        let role = match room.cell {
            IVec3::ZERO => Role::Start,
            cell if Some(cell) == goal => Role::Goal,
            _ => Role::Room,
        };
        wanted.push((role, origin(room), room.ahead));
    }
    for room in &rooms[1..] {
        let (from, to) = (origin(&rooms[room.parent]), origin(room));
        wanted.push(match from.0.y == to.0.y {
            true => (Role::Passage, NodePos(from.0 + (to.0 - from.0) / 2), room.ahead),
            false => (Role::Stairs, to, room.ahead),
        });
    }
    wanted.push((Role::Top, ground, rooms[0].ahead));
    let shaft = (floor.0.y + 1..=ground.0.y).map(|y| NodePos(ground.0.with_y(y)));
    wanted.extend(shaft.map(|pos| (Role::Shaft, pos, rooms[0].ahead)));

    // The goal may be larger than its cell, so it has its own door.
    wanted.sort_by_key(|&(role, ..)| role == Role::Goal);
    let place = |(role, origin, ahead): (Role, NodePos, Face)| {
        let piece = rng.choice(Vec::from_iter(site.pieces.iter().filter(|it| it.role == role)))?;
        Some(Placed { piece, origin, ahead })
    };
    wanted.into_iter().filter_map(place).collect()
}

fn grow(site: &Site, rng: &mut fastrand::Rng) -> Vec<Room> {
    let in_rooms = site.pieces.iter().filter(|it| it.role != Role::Top).flat_map(|it| &it.symbols);
    let widest = in_rooms.map(|(at, _)| at.xz().abs().max_element()).max().unwrap_or(0);
    let reach = (CHUNK_EDGE / 2 - 1 - widest) / i32::from(site.pitch[0]);
    let (count, ahead) = (rng.u8(site.rooms[0]..=site.rooms[1]), Face::SIDES[rng.usize(0..4)]);
    let mut rooms = vec![Room { cell: IVec3::ZERO, parent: 0, ahead, depth: 0, has_stairs: false }];
    for _ in 0..u32::from(count) * TRIES_PER_ROOM {
        if rooms.len() == usize::from(count) {
            break;
        }
        // Mostly on from the newest room, which makes long ways with a few branches.
        let parent = if site.is_straight || rng.u8(0..4) > 0 {
            rooms.len() - 1
        } else {
            rng.usize(0..rooms.len())
        };
        let from = &rooms[parent];
        // Stairs need a room on each side of them.
        let may_descend = parent > 0 && !from.has_stairs && rooms.len() + 2 < usize::from(count);
        let descends =
            may_descend && -from.cell.y + 1 < i32::from(site.storeys) && rng.u8(0..5) == 0;
        let way = if site.is_straight { ahead } else { Face::SIDES[rng.usize(0..4)] };
        let cell = from.cell + if descends { IVec3::NEG_Y } else { way.normal() };
        if cell.xz().abs().max_element() <= reach && rooms.iter().all(|it| it.cell != cell) {
            rooms.push(Room {
                cell,
                parent,
                ahead: way,
                depth: from.depth + 1,
                has_stairs: descends,
            });
            rooms[parent].has_stairs |= descends;
        }
    }
    rooms
}

impl Placed<'_> {
    pub(super) fn turned(&self, offset: IVec3) -> IVec3 {
        let ahead = self.ahead.normal();
        IVec3::new(ahead.z, 0, -ahead.x) * offset.x + IVec3::Y * offset.y + ahead * offset.z
    }
}
