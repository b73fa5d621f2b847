//! A dispenser uses the first item that it holds: it shoots, pours or lights what it can, hands on to
//! a container in front, and throws the rest.

use loam_items::Stack;
use loam_sim::Ctx;
use loam_voxel::{Face, Node, NodePos};

use super::{
    containers,
    devices::NOISY_WORK,
    facing,
    parts::{Circuits, Part},
};
use crate::{
    combat::{hits, projectiles},
    dimensions::UNDERWORLD,
    items::drops,
    nodes::{chests::CHEST_LIST, fire, growth},
    util::{WorldExt, full_name, is_vacant, set_named, short_name},
};

/// In nodes a second.
const SHOT_SPEED: f32 = 30.0;
const THROW_SPEED: f32 = 5.0;
const ARROW_DAMAGE: f32 = 5.0;

impl Circuits {
    pub(super) fn dispense(&self, ctx: &mut Ctx, pos: NodePos) -> Option<()> {
        let node = Some(ctx.world.node(pos)).filter(|&it| self.part(it) == Part::Dispenser)?;
        let way = facing(ctx.world, node);
        ctx.world.charge(pos, NOISY_WORK);
        let first = containers::offers(ctx.world, pos).next().map(|(slot, _)| slot);
        let first = first.filter(|_| !ctx.world.bars_flow(pos, pos.neighbour(way)));
        let Some(item) = first.and_then(|slot| containers::take_one(ctx.world, pos, slot)) else {
            ctx.world.sound_at("switch_off", pos.centre());
            return None;
        };
        ctx.world.sound_at("dispense", pos.centre());
        let cause = loam_sim::Cause::Entity(full_name("dispenser").into());
        let left = ctx.because_of(cause, |ctx| self.use_item(ctx, pos.neighbour(way), way, item));
        let rest = left.and_then(|stack| containers::put(ctx.world, pos, CHEST_LIST, stack));
        drops::scatter(ctx.world, pos.neighbour(way).centre(), rest);
        self.on_contents_changed(ctx.world, pos);
        Some(())
    }

    /// Returns what goes back into the dispenser: the item itself if it could not be used.
    fn use_item(&self, ctx: &mut Ctx, front: NodePos, way: Face, item: Stack) -> Option<Stack> {
        if containers::is_container(ctx.world, front) {
            let Some(list) = containers::room_for(ctx.world, front, way.opposite(), &item) else {
                return Some(item);
            };
            let rest = containers::put(ctx.world, front, list, item);
            self.on_contents_changed(ctx.world, front);
            return rest;
        }
        let direction = way.normal().as_vec3();
        let is_free = ctx.world.terrain().def_at(front).replaceable;
        let mouth = front.centre() - direction.as_dvec3() * 0.25;
        let used_up = |outcome: Option<()>| outcome.map(|()| None);
        let outcome = match short_name(item.kind()) {
            "arrow" => used_up(projectiles::shoot_arrow(
                ctx.world,
                None,
                mouth,
                direction * SHOT_SPEED,
                ARROW_DAMAGE,
            )),
            "snowball" => {
                used_up(projectiles::throw(ctx.world, None, item.kind(), mouth, direction))
            }
            "bone_meal" => used_up(growth::grow(ctx, front)),
            "powder_keg" => {
                let placed = is_vacant(ctx.world, front)
                    .then(|| set_named(ctx, front, "powder_keg", 0))
                    .flatten();
                used_up(placed.map(|_| _ = hits::light_keg(ctx, front, hits::FUSE_TICKS)))
            }
            "fire_striker" => {
                let lit = hits::light_keg(ctx, front, hits::FUSE_TICKS)
                    .or_else(|| fire::ignite(ctx, front, 0).map(drop));
                lit.map(|()| drops::worn(&item, &ctx.world.registry.items))
            }
            "bucket" => {
                let full = ctx
                    .world
                    .name_at(front)
                    .strip_suffix("_source")
                    .map(|it| full_name(&format!("{it}_bucket")));
                let full = full.filter(|it| ctx.world.registry.items.def(it).is_some());
                full.and_then(|full| {
                    ctx.set_node(front, Node::AIR).map(|_| Some(Stack::new(full, 1)))
                })
            }
            "water_bucket" if ctx.world.dimension_id() == UNDERWORLD => None,
            name @ ("water_bucket" | "lava_bucket") => {
                let poured =
                    is_free.then(|| set_named(ctx, front, &name.replace("bucket", "source"), 0));
                poured.flatten().map(|_| Some(Stack::new(full_name("bucket"), 1)))
            }
            _ => {
                let id = ctx.world.drop_item(mouth - glam::DVec3::Y * 0.125, item.clone()).ok();
                used_up(id.and_then(|id| {
                    ctx.world
                        .entities_mut()
                        .update(id, |it| it.body.velocity = direction * THROW_SPEED)
                }))
            }
        };
        outcome.unwrap_or(Some(item))
    }
}
