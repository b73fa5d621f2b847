//! A dispenser uses the first item that it holds: it shoots, pours or lights what it can, hands on to
//! a container in front, and throws the rest.

use glam::{DVec3, Vec3};
use loam_items::Stack;
use loam_sim::{Cause, Ctx, World};
use loam_voxel::{Face, Node, NodePos};

use super::{
    devices::NOISY_WORK,
    facing,
    parts::{Circuits, Part},
};
use crate::{
    combat::projectiles,
    content::Behaviour,
    items::drops,
    nodes::{chests::CHEST_LIST, containers::Container, fire, growth, kegs},
    util::{UNDERWORLD, WorldExt, full_name, is_vacant, set_named, short_name},
};

/// In nodes a second.
const SHOT_SPEED: f32 = 30.0;
const THROW_SPEED: f32 = 5.0;
const ARROW_DAMAGE: f32 = 5.0;

impl Circuits {
    pub(super) fn dispense(&self, ctx: &mut Ctx, pos: NodePos) {
        let node = ctx.world.node(pos);
        let dispenser = Container::at(self.nodes(), ctx.world, pos);
        let Some(dispenser) = dispenser.filter(|_| self.part(node) == Part::Dispenser) else {
            return;
        };
        let way = facing(ctx.world, node);
        ctx.world.charge(pos, NOISY_WORK);
        let first = dispenser.offers(ctx.world).next().map(|(slot, _)| slot);
        let first = first.filter(|_| !ctx.world.bars_flow(pos, pos.neighbour(way)));
        let Some(item) = first.and_then(|slot| dispenser.take_one(ctx.world, slot)) else {
            return ctx.world.sound_at("switch_off", pos.centre());
        };
        ctx.world.sound_at("dispense", pos.centre());
        let cause = Cause::Entity(full_name("dispenser").into());
        let left = ctx.because_of(cause, |ctx| self.use_item(ctx, pos.neighbour(way), way, item));
        // The item's hooks may have taken the dispenser away.
        let rest = match (left, Container::at(self.nodes(), ctx.world, pos)) {
            (Some(stack), Some(dispenser)) => dispenser.put(ctx.world, CHEST_LIST, stack),
            (left, _) => left,
        };
        drops::scatter(ctx.world, pos.neighbour(way).centre(), rest);
        self.on_contents_changed(ctx.world, pos);
    }

    /// Returns what goes back into the dispenser: the item itself if it could not be used.
    fn use_item(&self, ctx: &mut Ctx, front: NodePos, way: Face, item: Stack) -> Option<Stack> {
        let nodes = self.nodes();
        if let Some(container) = Container::at(nodes, ctx.world, front) {
            let Some(list) = container.room_for(ctx.world, way.opposite(), &item) else {
                return Some(item);
            };
            let rest = container.put(ctx.world, list, item);
            self.on_contents_changed(ctx.world, front);
            return rest;
        }
        let direction = way.normal().as_vec3();
        let mouth = front.centre() - direction.as_dvec3() * 0.25;
        let placed = ctx.world.content_id(item.kind()).map(Node::new);
        if let Some(keg) = placed.filter(|&node| nodes.of(node).behaviour == Behaviour::Keg) {
            if !is_vacant(ctx.world, front) || ctx.set_node(front, keg).is_none() {
                return Some(item);
            }
            kegs::light(nodes, ctx, front, kegs::FUSE_TICKS);
            return None;
        }
        let is_used_up = match short_name(item.kind()) {
            "arrow" => projectiles::shoot_arrow(
                ctx.world,
                None,
                mouth,
                direction * SHOT_SPEED,
                ARROW_DAMAGE,
            ),
            "snowball" => projectiles::throw(ctx.world, None, item.kind(), mouth, direction),
            "bone_meal" => growth::grow(nodes, ctx, front),
            "fire_striker" => {
                let is_lit = kegs::light(nodes, ctx, front, kegs::FUSE_TICKS)
                    || fire::ignite(nodes, ctx, front, 0);
                return if is_lit {
                    drops::worn(&item, &ctx.world.registry.items)
                } else {
                    Some(item)
                };
            }
            "bucket" => return fill_bucket(ctx, front).or(Some(item)),
            "water_bucket" if ctx.world.dimension_id() == UNDERWORLD => false,
            "water_bucket" => return empty_bucket(ctx, front, "water_source").or(Some(item)),
            "lava_bucket" => return empty_bucket(ctx, front, "lava_source").or(Some(item)),
            _ => throw_out(ctx.world, mouth, direction, item.clone()),
        };
        (!is_used_up).then_some(item)
    }
}

/// Returns the full bucket.
fn fill_bucket(ctx: &mut Ctx, pos: NodePos) -> Option<Stack> {
    let liquid = ctx.world.name_at(pos).strip_suffix("_source")?;
    let bucket =
        ctx.world.registry.items.def(&full_name(&format!("{liquid}_bucket")))?.name.clone();
    ctx.set_node(pos, Node::AIR).map(|_| Stack::new(bucket, 1))
}

/// Returns the empty bucket.
fn empty_bucket(ctx: &mut Ctx, pos: NodePos, source: &str) -> Option<Stack> {
    if !ctx.world.terrain().def_at(pos).replaceable {
        return None;
    }
    set_named(ctx, pos, source, 0).map(|_| Stack::new(full_name("bucket"), 1))
}

/// Returns whether there was room for another entity.
fn throw_out(world: &mut World, mouth: DVec3, direction: Vec3, item: Stack) -> bool {
    let Ok(id) = world.drop_item(mouth - DVec3::Y * 0.125, item) else { return false };
    world.entities_mut().update(id, |entity| entity.body.velocity = direction * THROW_SPEED);
    true
}
