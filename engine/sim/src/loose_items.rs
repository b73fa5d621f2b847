//! Dropped items: they merge, age, and are picked up.

use glam::{DVec3, Vec3};
use loam_items::{ItemCounts, Stack};
use loam_protocol::{EntityId, Figure, Text};
use loam_voxel::{NodePos, Region};

use crate::{Entity, Metadata, SpawnError, TICKS_PER_SECOND, World};

/// The kind of a dropped item.
const ITEM_KIND: &str = "item";
const ITEM_SIZE: f32 = 0.25;
const ITEM_AGE_MAX: u32 = 20 * 60 * TICKS_PER_SECOND;
/// So many edits take as long as an item does to make and to save.
const SPILL_TOIL: usize = 8;
/// A spilled item is looked for so far from where it began, and so much further down.
const SCATTER_NODES: i32 = 8;
const FALL_NODES: i32 = 32;
const MERGE_RADIUS: f64 = 1.0;
/// In a heap, an item looks at only so many others.
const MERGE_LOOKS_MAX: usize = 64;
const DROP_DELAY: u16 = 6;
const THROW_DELAY: u16 = 40;
const THROW_SPEED: f32 = 6.0;
/// From the player's middle. An item inside the first flies to them, and inside the second is taken.
const PULL_RADIUS: f64 = 1.8;
const PICKUP_RADIUS: f64 = 1.0;
const PULL_SPEED: f32 = 8.0;

impl World {
    /// Leaves a stack lying at `position`, if there is room.
    pub fn drop_item(&mut self, position: DVec3, stack: Stack) -> Result<EntityId, SpawnError> {
        let item = self.tossed(position, stack);
        self.entities_mut().spawn(item)
    }

    /// Leaves a stack lying however crowded the place is, for items that have nowhere else to be.
    pub fn spill(&mut self, position: DVec3, stack: Stack) {
        let (min, max) = (Region::WORLD.min().centre(), Region::WORLD.max().centre());
        let item = self.tossed(position.max(min).min(max), stack);
        self.entities_mut().put_back(item);
        self.count_toil(SPILL_TOIL);
    }

    pub(crate) fn spill_contents(&mut self, pos: NodePos, metadata: &Metadata) {
        metadata.stacks().for_each(|stack| self.spill(pos.centre(), stack.clone()));
    }

    fn tossed(&mut self, position: DVec3, stack: Stack) -> Entity {
        let velocity = Vec3::new(self.rng.f32() * 2.0 - 1.0, 3.0, self.rng.f32() * 2.0 - 1.0);
        item(position, velocity, DROP_DELAY, stack)
    }

    /// Takes what is `owed` from the items that lie in or near `area`, and deducts it.
    pub(crate) fn gather_items(&mut self, area: Region, owed: &mut ItemCounts) {
        let area = Region::between(area.min().offset(0, -FALL_NODES, 0), area.max());
        let blocks = area.grown(SCATTER_NODES).blocks().filter(|_| !owed.is_empty());
        let lying = blocks.flat_map(|pos| self.entities().in_block(pos)).map(|(id, _)| id);
        let lying = Vec::from_iter(lying);
        self.count_toil(lying.len());
        lying.into_iter().for_each(|id| _ = self.gather_item(id, owed));
    }

    /// The same from one of them, if it is still there.
    pub(crate) fn gather_item(&mut self, id: EntityId, owed: &mut ItemCounts) -> Option<()> {
        let stack = self.entities().get(id)?.stack.as_ref()?;
        let count = Some(stack.count - owed.deduct(stack)).filter(|&left| left < stack.count)?;
        if count == 0 {
            return self.entities_mut().remove(id).map(drop);
        }
        self.entities_mut().update(id, |item| item.stack.iter_mut().for_each(|it| it.count = count))
    }

    /// Throws a stack from a player's hand. `None` if the world has no room for it.
    pub(crate) fn throw(&mut self, player: EntityId, stack: Stack) -> Option<EntityId> {
        let player = self.player(player)?;
        let velocity = player.look.direction() * THROW_SPEED + Vec3::Y * 2.0;
        let thrown = item(player.body.eye() - DVec3::Y * 0.3, velocity, THROW_DELAY, stack);
        self.entities_mut().spawn(thrown).ok()
    }

    /// An item that is too old vanishes, and any other takes in its like from nearby.
    pub(crate) fn tend_item(&mut self, id: EntityId) {
        let is_spent = |item: &Entity| {
            item.age > ITEM_AGE_MAX || self.terrain().harm_in(&item.body.aabb()).is_some()
        };
        if self.entities().get(id).is_some_and(is_spent) {
            self.entities_mut().remove(id);
        }
        while self.merge_into(id).is_some() {}
    }

    fn merge_into(&mut self, id: EntityId) -> Option<()> {
        let (item, stack) =
            self.entities().get(id).and_then(|item| Some((item, item.stack.as_ref()?)))?;
        let room = self
            .registry
            .items
            .stack_max(stack.kind())
            .checked_sub(stack.count)
            .filter(|&room| room > 0)?;
        let fits = |other: &Entity| {
            other.stack.as_ref().is_some_and(|it| it.stacks_with(stack) && it.count <= room)
        };
        let mut near = self.entities().near(item.body.position, MERGE_RADIUS).take(MERGE_LOOKS_MAX);
        let (other, _) = near.find(|&(other, entity)| other != id && fits(entity))?;
        drop(near);
        let other = self.entities_mut().remove(other)?;
        self.entities_mut().update(id, |item| {
            (item.age, item.pickup_delay) =
                (item.age.min(other.age), item.pickup_delay.max(other.pickup_delay));
            item.stack.as_mut().zip(other.stack).map(|(stack, other)| stack.count += other.count)
        })?
    }

    pub(crate) fn pick_up_items(&mut self) {
        for player in self.player_ids() {
            let Some(picker) = self.player(player).filter(|player| player.is_present()) else {
                continue;
            };
            let middle = picker.body.position + DVec3::Y * 0.8;
            let offered =
                self.entities().near(middle, PULL_RADIUS).filter(|(_, it)| it.pickup_delay == 0);
            let offered: Vec<_> = offered
                .filter_map(|(id, it)| Some((id, middle - it.body.position, it.stack.clone()?)))
                .collect();
            for (id, way, stack) in offered {
                if self.has_room(player, &stack) {
                    self.draw_in(player, id, way, stack);
                } else if self.game_time.is_multiple_of(TICKS_PER_SECOND.into()) {
                    self.hint(player, Text::key("inventory-full"));
                }
            }
        }
    }

    fn draw_in(&mut self, player: EntityId, item: EntityId, way: DVec3, stack: Stack) {
        if way.length() > PICKUP_RADIUS {
            let velocity = way.normalize().as_vec3() * PULL_SPEED;
            self.entities_mut().update(item, |entity| entity.body.velocity = velocity);
        } else if let Some(rest) = self.give(player, stack) {
            self.entities_mut().update(item, |entity| entity.stack = Some(rest));
        } else {
            self.entities_mut().remove(item);
        }
    }
}

impl Entity {
    /// A dropped item, at rest.
    pub fn of_stack(stack: Stack, position: DVec3) -> Self {
        item(position, Vec3::ZERO, 0, stack)
    }
}

fn item(position: DVec3, velocity: Vec3, pickup_delay: u16, stack: Stack) -> Entity {
    let mut entity = Entity::new(ITEM_KIND, Figure::Item(stack.kind().to_owned()), position);
    (entity.body.width, entity.body.height, entity.body.velocity) =
        (ITEM_SIZE, ITEM_SIZE, velocity);
    Entity { stack: Some(stack), pickup_delay, ..entity }
}
