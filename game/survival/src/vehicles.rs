//! Boats and minecarts: putting them down, getting in, and breaking them up again.

use glam::{DVec3, Vec3};
use loam_items::Stack;
use loam_physics::{Gear, Look, Ride};
use loam_protocol::{EntityId, Sound, SoundPlace, Text};
use loam_sim::{Entity, Player, TypedState, World};
use loam_voxel::NodePos;
use serde::{Deserialize, Serialize};

use crate::{
    creatures::species::Bestiary,
    items::drops,
    util::{FieldsExt, WorldExt, figure_of, floor_of, full_name, short_name},
};

pub(crate) const BOAT: &str = "boat";
pub(crate) const CART: &str = "minecart";
const THINK_PERIOD: u8 = 4;
/// A creature so near gets in, and a player so near shoves a cart at this speed.
const TOUCH_NODES: f64 = 0.9;
/// The field that names who rode it last. They may ride it off anybody's land.
const RIDER: &str = "rider";
const SHOVE_SPEED: f32 = 3.0;
/// For so many ticks after a vehicle has let a creature out, it takes in no other.
const UNLOADED_TICKS: u32 = 100;

#[derive(Clone, Copy, Debug, Default, Serialize, Deserialize)]
struct VehicleState {
    /// The age until which it takes in no creature.
    empty_until: u32,
}

impl TypedState for VehicleState {
    fn from_memory([empty_until, ..]: [i32; 8]) -> Self {
        Self { empty_until: empty_until.cast_unsigned() }
    }
}

pub(crate) fn make(kind: &str, position: DVec3, look: Look) -> Entity {
    let (ride, size) = match kind {
        BOAT => (Ride { gear: Gear::Hull, speed: 9.0, seat: 0.3 }, [1.3, 0.6]),
        _ => (Ride { gear: Gear::Wheels, speed: 12.0, seat: 0.4 }, [0.95, 0.8]),
    };
    let figure = figure_of(kind);
    let mut vehicle = Entity {
        ride: Some(ride),
        look,
        think_period: THINK_PERIOD,
        ..Entity::new(full_name(kind), figure, position)
    };
    vehicle.body.width = size[0];
    vehicle.body.height = size[1];
    vehicle.restyle().size = Some(size);
    vehicle
}

/// A cart goes on the rail that the player looks at, and a boat on the water or the ground.
pub(crate) fn put_down(world: &mut World, id: EntityId) {
    let (Some(player), terrain) = (world.player(id), world.terrain()) else { return };
    let (eye, reach) = (player.body.eye(), player.abilities.reach.into());
    let Some(hit) = terrain.first_wet_or_pointable(eye, player.look.direction(), reach) else {
        return;
    };
    let ends = terrain.def_at(hit.pos).rail_ends(world.node(hit.pos).param2);
    let above = hit.pos.offset(0, 1, 0);
    let vehicle = match (short_name(world.held_name(id)), ends) {
        (BOAT, _) if !terrain.has_room(above, 2) => return,
        (BOAT, _) => make(BOAT, floor_of(above), Look::new(player.look.yaw(), 0.0)),
        (_, Some([(side, _), _])) => {
            make(CART, floor_of(hit.pos), Look::towards(side.normal().as_vec3()))
        }
        _ => return world.hint(id, Text::key("cart-needs-rail")),
    };
    if world.admits(id, hit.pos) && world.entities_mut().spawn(vehicle).is_ok() {
        world.sound_at("place_wood", hit.point);
        drops::use_up_held(world, id);
    }
}

/// Seats the player on a vehicle or a saddled mount. A creature that sits there is let out instead.
pub(crate) fn get_on(world: &mut World, player: EntityId, id: EntityId) {
    let Some(mount) = world.entities().get(id).filter(|entity| entity.ride.is_some()) else {
        return;
    };
    let Some(name) = world.player(player).map(|it| world.holder_of(&it.name)) else { return };
    let place = mount.body.position;
    let is_theirs = mount.fields.text(RIDER) == Some(&name);
    let is_vehicle = mount.ride.is_some_and(|ride| ride.gear != Gear::Legs);
    if !is_theirs && !world.admits(player, NodePos::containing(place)) {
        return;
    }
    if let Some(passenger) = world.passenger_of(id) {
        if is_vehicle {
            world.entities_mut().update(id, |vehicle| {
                vehicle.state.get_mut::<VehicleState>().empty_until = vehicle.age + UNLOADED_TICKS;
            });
        }
        world.dismount(passenger);
        return;
    }
    world.entities_mut().update(id, |mount| mount.fields.set(RIDER, name));
    let has_mounted = world.mount(player, id).is_some();
    world.hint(player, Text::key(if has_mounted { "ride-how-to-leave" } else { "no-room" }));
    if has_mounted {
        world.sound_at("mount", place);
    }
}

pub(crate) fn think(bestiary: &Bestiary, world: &mut World, id: EntityId) {
    let Some(&Entity { body, ride, ref state, age, .. }) = world.entities().get(id) else { return };
    let takes_creatures = age >= state.get::<VehicleState>().empty_until;
    let can_be_shoved =
        ride.is_some_and(|ride| ride.gear == Gear::Wheels) && body.velocity == Vec3::ZERO;
    let near =
        world.players_near(body.position, TOUCH_NODES).find(|(_, player)| player.is_present());
    let away = near.map(|(_, player)| (body.position - player.body.position).with_y(0.0).as_vec3());
    if let Some(away) = away.filter(|_| can_be_shoved) {
        world
            .entities_mut()
            .update(id, |cart| cart.body.velocity = away.normalize_or_zero() * SHOVE_SPEED);
    }
    if !takes_creatures {
        return;
    }
    let touching = world
        .entities()
        .near(body.position, TOUCH_NODES)
        .find(|(_, entity)| bestiary.fits_a_vehicle(entity));
    if let Some((creature, _)) = touching {
        world.mount(creature, id);
    }
}

pub(crate) fn break_up(world: &mut World, id: EntityId) {
    let Some(place) = world.position_of(id) else { return };
    if world.may_harm(NodePos::containing(place))
        && let Some(vehicle) = world.entities_mut().remove(id)
    {
        world.sound_at("dig_wood", place);
        drops::scatter(world, place + DVec3::Y * 0.3, [Stack::new(&*vehicle.kind, 1)]);
    }
}

/// Once a second, plays the sound of oars or wheels under a player.
pub(crate) fn play_sound(world: &mut World, id: EntityId) {
    let Some(Player { body, .. }) = world.player(id) else {
        return;
    };
    let name = match body.ride.filter(|_| body.velocity.length() > 1.5).map(|ride| ride.gear) {
        Some(Gear::Hull) => "oars",
        Some(Gear::Wheels) => "cart_roll",
        Some(Gear::Legs) | None => return,
    };
    world.play_sound(None, Sound::new(name, SoundPlace::On(id)));
}
