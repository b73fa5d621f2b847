//! Hoppers. All work on the same tick of the world's clock, and each decides from what was there before it,
//! so an item moves one step at a time. A hopper with nothing to do sleeps until something near it changes.

use loam_items::Stack;
use loam_sim::World;
use loam_voxel::{Face, NodePos};
use rustc_hash::FxHashMap;

use super::{
    mount,
    parts::{Circuits, Part},
};
use crate::{
    items::drops,
    nodes::{chests::CHEST_LIST, containers::Container},
};

const PERIOD_TICKS: u64 = 8;
/// In units of [`World::afford`].
const MOVE_WORK: u32 = 12;
const LOOK_WORK: u32 = 3;
/// So many entities can be looked at for one unit.
const ENTITIES_PER_WORK: usize = 16;
const SWALLOW_RADIUS: f64 = 1.8;

/// One item, going from a slot to the neighbour on that side.
struct Transfer {
    from: NodePos,
    slot: usize,
    way: Face,
    item: Stack,
}

pub(super) fn wake(world: &mut World, pos: NodePos) {
    world.schedule(pos, (PERIOD_TICKS - world.game_time() % PERIOD_TICKS) as u32, 0);
}

impl Circuits {
    pub(super) fn work_hoppers(&self, world: &mut World, places: &[NodePos]) {
        let is_working = |&pos: &_| {
            self.part(world.node(pos)) == Part::Hopper && self.power(world, pos, None) == 0
        };
        let hoppers: Vec<_> = places.iter().copied().filter(is_working).collect();
        // Pulls come first, so that a hopper under a line of others has the first choice.
        let pulls = hoppers.iter().map(|pos| (pos.neighbour(Face::Up), Face::Down, true));
        let spout = |pos| {
            Some(mount(world, world.node(pos))).filter(|&it| it != Face::Up).unwrap_or(Face::Down)
        };
        let mut claimed = FxHashMap::default();
        let mut plan = |(from, way, is_pull): (NodePos, Face, bool)| {
            let to = from.neighbour(way);
            let (hopper, other) = if is_pull { (to, from) } else { (from, to) };
            // A lock lets nothing out but into another lock of its owner's.
            let leaks = !is_pull && world.is_locked(hopper) && world.bars_items(other, hopper);
            if leaks || world.bars_items(hopper, other) {
                return None;
            }
            let source = Container::at(self.nodes(), world, from)?;
            let target = Container::at(self.nodes(), world, to)?;
            let (slot, item) = source.offers(world).find(|&(slot, item)| {
                claimed
                    .get(&(from, slot))
                    .is_none_or(|&(count, other)| count < item.count || other == way)
                    && target.room_for(world, way.opposite(), item).is_some()
            })?;
            // A hopper that pushes into the one that pulls from it moves one item, not two.
            let (count, other) = claimed.entry((from, slot)).or_insert((0, Face::Up));
            if std::mem::replace(other, way) == way {
                return None;
            }
            *count += 1;
            Some(Transfer { from, slot, way, item: item.clone() })
        };
        let mut transfers: Vec<_> = pulls
            .chain(hoppers.iter().map(|&pos| (pos, spout(pos), false)))
            .filter_map(&mut plan)
            .collect();
        // Where several want the last room, what comes from above wins, and then the first name.
        transfers.sort_by(|a, b| {
            (a.way != Face::Down, &a.item.name).cmp(&(b.way != Face::Down, &b.item.name))
        });
        for transfer in &transfers {
            self.carry(world, transfer);
        }
        for pos in hoppers {
            world.charge(pos, LOOK_WORK);
            self.swallow(world, pos);
            // A container of a missing pack comes back without a change that would wake the hopper.
            let is_missing =
                |side| world.registry.is_missing(world.node(pos.neighbour(side)).content);
            if !world.registry.undefined.missing.is_empty() && Face::ALL.into_iter().any(is_missing)
            {
                wake(world, pos);
            }
        }
    }

    fn carry(&self, world: &mut World, &Transfer { from, slot, way, ref item }: &Transfer) {
        let to = from.neighbour(way);
        let [Some(source), Some(target)] =
            [from, to].map(|pos| Container::at(self.nodes(), world, pos))
        else {
            return;
        };
        let Some(list) = target.room_for(world, way.opposite(), item) else { return };
        let Some(taken) = source.take_one(world, slot) else { return };
        let rest = target.put(world, list, taken);
        drops::scatter(world, to.centre(), rest);
        world.charge(to, MOVE_WORK);
        self.on_contents_changed(world, from);
        self.on_contents_changed(world, to);
    }

    /// Takes in the oldest dropped stack in or over the hopper that fits, or as much of it as does.
    fn swallow(&self, world: &mut World, pos: NodePos) {
        let Some(hopper) = Container::at(self.nodes(), world, pos) else { return };
        let work = world.entities().crowd_near(pos.centre(), SWALLOW_RADIUS) / ENTITIES_PER_WORK;
        if work > 0 && !world.afford(pos, work as u32) {
            return wake(world, pos);
        }
        let near = world.entities().near(pos.centre(), SWALLOW_RADIUS);
        let over = near.filter(|(_, entity)| {
            [pos, pos.neighbour(Face::Up)].contains(&NodePos::containing(entity.body.position))
        });
        let fitting = over.filter_map(|(id, entity)| {
            let stack = entity.stack.as_ref()?;
            hopper.room_for(world, Face::Up, stack).map(|_| (entity.age, id, stack))
        });
        let Some((_, id, stack)) = fitting.max_by_key(|&(age, id, _)| (age, id)) else { return };
        match hopper.put(world, CHEST_LIST, stack.clone()) {
            Some(rest) => _ = world.entities_mut().update(id, |entity| entity.stack = Some(rest)),
            None => _ = world.entities_mut().remove(id),
        }
        self.on_contents_changed(world, pos);
    }
}
