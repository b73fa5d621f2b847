//! Boats and minecarts: putting them down, getting in, and breaking them up again.

use glam::{DVec3, Vec3};
use loam_items::Stack;
use loam_physics::{Gear, Look, Ride};
use loam_protocol::{EntityId, Text};
use loam_sim::{Entity, World};
use loam_voxel::NodePos;

use crate::{
    creatures,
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
/// For so many ticks after it has let a creature out, it takes in no other.
const UNLOADED_TICKS: u32 = 100;
/// The place in its memory of the age at which that is over.
const EMPTY_UNTIL: usize = 0;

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
pub(crate) fn put_down(world: &mut World, id: EntityId) -> Option<()> {
    let (player, terrain) = (world.player(id)?, world.terrain());
    let hit = terrain.first_wet_or_pointable(
        player.body.eye(),
        player.look.direction(),
        player.abilities.reach.into(),
    )?;
    let ends = terrain.def_at(hit.pos).rail_ends(world.node(hit.pos).param2);
    let vehicle = match (short_name(world.held_name(id)), ends) {
        (BOAT, _) => {
            let above = hit.pos.offset(0, 1, 0);
            terrain
                .has_room(above, 2)
                .then(|| make(BOAT, floor_of(above), Look::new(player.look.yaw(), 0.0)))?
        }
        (_, Some([(side, _), _])) => {
            make(CART, floor_of(hit.pos), Look::towards(side.normal().as_vec3()))
        }
        _ => {
            world.hint(id, Text::key("cart-needs-rail"));
            return None;
        }
    };
    world.admits(id, hit.pos).then(|| world.entities_mut().spawn(vehicle).ok())??;
    world.sound_at("place_wood", hit.point);
    drops::use_up_held(world, id);
    Some(())
}

/// A creature that sits there is let out instead.
pub(crate) fn get_on(world: &mut World, player: EntityId, id: EntityId) -> Option<()> {
    let mount = world.entities().get(id).filter(|it| it.ride.is_some())?;
    let name = world.player(player)?.name.to_string();
    let place = mount.body.position;
    let is_theirs = mount.fields.text(RIDER) == Some(&name);
    if !is_theirs && !world.admits(player, NodePos::containing(place)) {
        return None;
    }
    if let Some(passenger) = world.passenger_of(id) {
        world
            .entities_mut()
            .update(id, |it| it.memory[EMPTY_UNTIL] = (it.age + UNLOADED_TICKS) as i32);
        return world.dismount(passenger);
    }
    world.entities_mut().update(id, |it| it.fields.set(RIDER, name));
    let has_mounted = world.mount(player, id).is_some();
    world.hint(player, Text::key(if has_mounted { "ride-how-to-leave" } else { "no-room" }));
    has_mounted.then(|| world.sound_at("mount", place))
}

pub(crate) fn think(world: &mut World, id: EntityId) -> Option<()> {
    let Entity { body, ride, memory, age, .. } = *world.entities().get(id)?;
    let near = world.players_near(body.position, TOUCH_NODES).find(|(_, it)| it.is_present());
    let away = near.map(|(_, it)| (body.position - it.body.position).with_y(0.0).as_vec3());
    if let Some(away) = away
        .filter(|_| ride.is_some_and(|it| it.gear == Gear::Wheels) && body.velocity == Vec3::ZERO)
    {
        world
            .entities_mut()
            .update(id, |it| it.body.velocity = away.normalize_or_zero() * SHOVE_SPEED);
    }
    if (age as i32) < memory[EMPTY_UNTIL] {
        return None;
    }
    let mut touching = world.entities().near(body.position, TOUCH_NODES);
    let (creature, _) = touching.find(|(_, it)| creatures::fits_a_vehicle(it))?;
    drop(touching);
    world.mount(creature, id)
}

pub(crate) fn break_up(world: &mut World, id: EntityId) -> Option<()> {
    let place = world.position_of(id).filter(|&it| world.may_harm(NodePos::containing(it)))?;
    let vehicle = world.entities_mut().remove(id)?;
    world.sound_at("dig_wood", place);
    drops::scatter(world, place + DVec3::Y * 0.3, [Stack::new(&*vehicle.kind, 1)]);
    Some(())
}

/// Once a second, the sound of oars or wheels under a player.
pub(crate) fn accompany(world: &mut World, id: EntityId) -> Option<()> {
    let body = world.player(id).filter(|_| world.is_turn_of(id))?.body;
    let name = match body.ride.filter(|_| body.velocity.length() > 1.5)?.gear {
        Gear::Hull => "oars",
        Gear::Wheels => "cart_roll",
        Gear::Legs => return None,
    };
    world.play_sound(None, loam_protocol::Sound::new(name, loam_protocol::SoundPlace::On(id)));
    Some(())
}
