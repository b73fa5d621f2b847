//! Items that the place key uses.

use loam_items::{ItemDef, Stack};
use loam_physics::Aim;
use loam_protocol::{Corner, EntityId, Sound, SoundPlace, Text};
use loam_sim::{Ctx, World};
use loam_voxel::{Face, Node, NodeDef, NodePos};

use crate::{
    combat::{hits, projectiles},
    dimensions,
    items::{books, drops},
    nodes::{fire, growth},
    players::life,
    util::{WorldExt, full_name, set_named, short_name},
    vehicles,
    villages::raids,
};

/// Adds to a definition what follows from the rules here.
pub(crate) fn complete(item: &mut ItemDef, nodes: &[NodeDef]) {
    item.use_on_release = short_name(&item.name) == "bow";
    if nodes
        .iter()
        .any(|node| Some(&node.name) == item.places.as_ref() && node.groups.contains_key("crop"))
    {
        item.places_on = ["farmland", "farmland_wet"].map(full_name).into();
    }
}

pub(crate) fn use_held(ctx: &mut Ctx, id: EntityId, aim: Option<Aim>, charge: f32) -> Option<()> {
    match short_name(ctx.world.held_name(id)) {
        "bow" => projectiles::shoot_bow(ctx.world, id, charge),
        vehicles::BOAT | vehicles::CART => vehicles::put_down(ctx.world, id),
        "snowball" | "blink_pearl" => projectiles::throw_held(ctx.world, id),
        "book" => books::open(ctx.world, id),
        "war_horn" => raids::blow_horn(ctx.world, id),
        "bucket" => fill_bucket(ctx, id),
        "water_bucket" if ctx.world.dimension_id() == dimensions::UNDERWORLD => {
            let place = aim?.pos.neighbour(aim?.face);
            ctx.world.burst_particles("smoke", place.centre(), 0.4, 12);
            ctx.world.sound_at("fizz", place.centre());
            ctx.world.hint(id, Text::key("water-boils-away"));
            exchange_bucket(ctx, id, "bucket", place)
        }
        "water_bucket" => pour(ctx, id, aim?, "water_source"),
        "lava_bucket" => pour(ctx, id, aim?, "lava_source"),
        "bone_meal" => fertilise(ctx, id, aim?.pos),
        "fire_striker" => {
            let Aim { pos, face, .. } = aim?;
            let flame = pos.neighbour(face);
            let opens = ctx.world.name_at(pos) == "obsidian"
                && dimensions::light_portal(ctx.world, flame).is_some();
            if !opens && hits::light_keg(ctx, pos, hits::FUSE_TICKS).is_none() {
                ctx.world.admits(id, flame).then(|| fire::ignite(ctx, flame, 0))??;
            }
            drops::wear_held(ctx.world, id)
        }
        _ if ctx.world.held_rating(id, "hoe") > 0 => till(ctx, id, aim?.pos),
        _ if ctx.world.held_rating(id, "food") > 0 => life::eat(ctx.world, id),
        _ => None,
    }
}

/// A wand has marked a corner. The second rings a fifth above the first.
pub(crate) fn chime(world: &mut World, id: EntityId, corner: Corner, pos: NodePos) {
    let pitch = if corner == Corner::First { 1.0 } else { 1.5 };
    world.play_sound(Some(id), Sound { pitch, ..Sound::new("wand", SoundPlace::Local) });
    world.burst_particles("spark", pos.centre(), 0.6, 8);
}

fn fill_bucket(ctx: &mut Ctx, id: EntityId) -> Option<()> {
    let player = ctx.world.player(id)?;
    let hit = ctx.world.terrain().first_wet_or_pointable(
        player.body.eye(),
        player.look.direction(),
        player.abilities.reach.into(),
    )?;
    let full = format!("{}_bucket", ctx.world.name_at(hit.pos).strip_suffix("_source")?);
    ctx.world.registry.items.def(&full_name(&full))?;
    ctx.world.admits(id, hit.pos).then(|| ctx.set_node(hit.pos, Node::AIR))??;
    exchange_bucket(ctx, id, &full, hit.pos)
}

fn pour(ctx: &mut Ctx, id: EntityId, aim: Aim, source: &str) -> Option<()> {
    let is_free = |&pos: &NodePos| ctx.world.terrain().def_at(pos).replaceable;
    let pos = [aim.pos, aim.pos.neighbour(aim.face)].into_iter().find(is_free)?;
    ctx.world.admits(id, pos).then(|| set_named(ctx, pos, source, 0))??;
    exchange_bucket(ctx, id, "bucket", pos)
}

fn exchange_bucket(ctx: &mut Ctx, id: EntityId, other: &str, at: NodePos) -> Option<()> {
    ctx.world.sound_at("bucket", at.centre());
    ctx.world.player(id).filter(|player| !player.abilities.endless_items)?;
    drops::use_up_held(ctx.world, id);
    match ctx.world.player_mut(id)?.held_slot() {
        slot @ None => *slot = Some(Stack::new(full_name(other), 1)),
        Some(_) => drops::hand_to(ctx.world, id, Stack::new(full_name(other), 1)),
    }
    Some(())
}

fn fertilise(ctx: &mut Ctx, id: EntityId, pos: NodePos) -> Option<()> {
    ctx.world.admits(id, pos).then(|| growth::grow(ctx, pos))??;
    drops::use_up_held(ctx.world, id);
    ctx.world.burst_particles("spark", pos.centre(), 0.3, 6);
    Some(())
}

fn till(ctx: &mut Ctx, id: EntityId, pos: NodePos) -> Option<()> {
    let is_soil = ctx.world.is_in(pos, "soil") && !ctx.world.name_at(pos).starts_with("farmland");
    if !is_soil || ctx.world.node(pos.neighbour(Face::Up)) != Node::AIR {
        return None;
    }
    ctx.world.admits(id, pos).then(|| growth::till(ctx, pos))?;
    ctx.world.sound_at("dig_dirt", pos.centre());
    drops::wear_held(ctx.world, id)
}
