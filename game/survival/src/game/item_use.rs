//! Items that the place key uses.

use loam_items::{ItemDef, Stack};
use loam_physics::Aim;
use loam_protocol::{Corner, EntityId, Sound, SoundPlace, Text};
use loam_sim::{Ctx, World};
use loam_voxel::{Face, Node, NodeDef, NodePos};

use super::systems::Systems;
use crate::{
    combat::projectiles,
    content::{Behaviour, Catalog},
    creatures::leads,
    dimensions::portals,
    items::{armour, books, drops},
    nodes::{fire, growth, kegs, kinds::NodeKinds},
    players::life,
    util::{UNDERWORLD, WorldExt, full_name, set_named, short_name},
    vehicles,
    villages::raids,
};

/// Adds to a definition what follows from the rules here.
pub(super) fn complete(item: &mut ItemDef, catalog: &Catalog) {
    item.use_on_release = short_name(&item.name) == "bow";
    if armour::ARMOUR_PARTS.iter().chain(&["second_hand"]).any(|&it| item.groups.contains_key(it)) {
        item.use_seconds.get_or_insert(0.0);
    }
    let is_planted = |node: &NodeDef| {
        Some(&node.name) == item.places.as_ref() && node.groups.contains_key("crop")
    };
    if catalog.nodes.iter().any(is_planted) {
        let farmland =
            catalog.behaviours.iter().filter(|(_, node)| node.behaviour == Behaviour::Farmland);
        item.places_on = farmland.map(|(name, _)| name.clone()).collect();
    }
}

pub(super) fn use_held(
    systems: &Systems,
    ctx: &mut Ctx,
    id: EntityId,
    aim: Option<Aim>,
    charge: f32,
) {
    let Systems { nodes, combat, fishing, tables, sites, .. } = systems;
    match (short_name(ctx.world.held_name(id)), aim) {
        ("bow", _) => projectiles::shoot_bow(ctx.world, id, charge),
        (vehicles::BOAT | vehicles::CART, _) => vehicles::put_down(ctx.world, id),
        ("snowball" | "blink_pearl", _) => projectiles::throw_held(ctx.world, id),
        ("book", _) => books::open(ctx.world, id),
        ("war_horn", _) => raids::blow_horn(ctx.world, id),
        ("bucket", _) => fill_bucket(ctx, id),
        ("bottle", _) => fill_bottle(ctx.world, id),
        ("water_bucket", Some(aim)) if ctx.world.dimension_id() == UNDERWORLD => {
            boil_away(ctx, id, aim)
        }
        ("water_bucket", Some(aim)) => pour(ctx, id, aim, "water_source"),
        ("lava_bucket", Some(aim)) => pour(ctx, id, aim, "lava_source"),
        ("bone_meal", Some(aim)) => fertilise(nodes, ctx, id, aim.pos),
        ("fire_striker", Some(aim)) => strike_fire(nodes, ctx, id, aim),
        (_, Some(aim)) if ctx.world.held_rating(id, "hoe") > 0 => till(nodes, ctx, id, aim.pos),
        _ if ctx.world.held_rating(id, "food") > 0 => {
            if let Some(meal) = life::eat(ctx.world, id) {
                combat.effects.take(ctx, id, &meal);
            }
        }
        _ if ctx.world.held_rating(id, "drink") > 0 => combat.effects.drink(ctx, id),
        _ if ctx.world.held_rating(id, "splash") > 0 => projectiles::throw_held(ctx.world, id),
        _ if ctx.world.held_rating(id, "rod") > 0 => fishing.use_rod(tables, ctx.world, id),
        (_, Some(aim))
            if ctx.world.held_rating(id, "lead") > 0 && leads::is_post(ctx.world, aim.pos) =>
        {
            leads::tie(ctx.world, id, aim.pos)
        }
        _ => _ = sites.read_map(ctx.world, id) || armour::put_on_held(ctx.world, id),
    }
}

/// A wand has marked a corner. The second rings a fifth above the first.
pub(super) fn chime(world: &mut World, id: EntityId, corner: Corner, pos: NodePos) {
    let pitch = if corner == Corner::First { 1.0 } else { 1.5 };
    world.play_sound(Some(id), Sound { pitch, ..Sound::new("wand", SoundPlace::Local) });
    world.burst_particles("spark", pos.centre(), 0.6, 8);
}

fn strike_fire(nodes: &NodeKinds, ctx: &mut Ctx, id: EntityId, Aim { pos, face, .. }: Aim) {
    let flame = pos.neighbour(face);
    let is_lit = ctx.world.name_at(pos) == "obsidian"
        && portals::light_portal(ctx.world, flame).is_some()
        || kegs::light(nodes, ctx, pos, kegs::FUSE_TICKS)
        || ctx.admits(id, flame) && fire::ignite(nodes, ctx, flame, 0);
    if is_lit {
        drops::wear_held(ctx.world, id);
    }
}

fn aimed_liquid(world: &World, id: EntityId) -> Option<loam_physics::Hit> {
    let player = world.player(id)?;
    let (eye, reach) = (player.body.eye(), player.abilities.reach.into());
    world.terrain().first_wet_or_pointable(eye, player.look.direction(), reach)
}

fn fill_bottle(world: &mut World, id: EntityId) {
    if let Some(hit) =
        aimed_liquid(world, id).filter(|it| world.name_at(it.pos).starts_with("water_"))
    {
        exchange_bucket(world, id, "water_bottle", hit.pos);
    }
}

fn fill_bucket(ctx: &mut Ctx, id: EntityId) {
    let Some(hit) = aimed_liquid(ctx.world, id) else { return };
    let Some(liquid) = ctx.world.name_at(hit.pos).strip_suffix("_source") else { return };
    let full = format!("{liquid}_bucket");
    if ctx.world.registry.items.def(&full_name(&full)).is_some()
        && ctx.admits(id, hit.pos)
        && ctx.set_node(hit.pos, Node::AIR).is_some()
    {
        exchange_bucket(ctx.world, id, &full, hit.pos);
    }
}

fn pour(ctx: &mut Ctx, id: EntityId, aim: Aim, source: &str) {
    let is_free = |&pos: &NodePos| ctx.world.terrain().def_at(pos).replaceable;
    if let Some(pos) = [aim.pos, aim.pos.neighbour(aim.face)].into_iter().find(is_free)
        && ctx.admits(id, pos)
        && set_named(ctx, pos, source, 0).is_some()
    {
        exchange_bucket(ctx.world, id, "bucket", pos);
    }
}

fn boil_away(ctx: &mut Ctx, id: EntityId, aim: Aim) {
    let place = aim.pos.neighbour(aim.face);
    ctx.world.burst_particles("smoke", place.centre(), 0.4, 12);
    ctx.world.sound_at("fizz", place.centre());
    ctx.world.hint(id, Text::key("water-boils-away"));
    exchange_bucket(ctx.world, id, "bucket", place);
}

fn exchange_bucket(world: &mut World, id: EntityId, other: &str, at: NodePos) {
    world.sound_at("bucket", at.centre());
    drops::exchange_held(world, id, Stack::new(full_name(other), 1));
}

fn fertilise(nodes: &NodeKinds, ctx: &mut Ctx, id: EntityId, pos: NodePos) {
    if ctx.admits(id, pos) && growth::grow(nodes, ctx, pos) {
        drops::use_up_held(ctx.world, id);
        ctx.world.burst_particles("spark", pos.centre(), 0.3, 6);
    }
}

fn till(nodes: &NodeKinds, ctx: &mut Ctx, id: EntityId, pos: NodePos) {
    let is_soil = ctx.world.is_in(pos, "soil") && !nodes.is(ctx.world, pos, Behaviour::Farmland);
    if is_soil
        && ctx.world.node(pos.neighbour(Face::Up)) == Node::AIR
        && ctx.admits(id, pos)
        && let Some(farmland) = ctx.world.node_named("farmland")
    {
        growth::till(nodes, ctx, pos, farmland);
        ctx.world.sound_at("dig_dirt", pos.centre());
        drops::wear_held(ctx.world, id);
    }
}
