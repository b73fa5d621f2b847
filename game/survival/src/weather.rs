//! How the weather shows: an overcast sky, rain or snow around each player, and lightning.

use std::{cell::Cell, rc::Rc};

use glam::{DVec3, Vec3};
use loam_protocol::{
    EntityId, Particle, ParticleSpawner, ParticleTexture, Sky, SkyColours, Sound, SoundPlace, Text,
};
use loam_sim::{Ctx, Entity, Weather, World};
use loam_voxel::{Face, Light, Node, NodePos};

use crate::{
    combat::hits::{Combat, Hit},
    nodes::{fire, kinds::NodeKinds},
    util::{SECOND, WorldExt, figure_of, full_name, set_named},
};

pub(crate) const BOLT_KIND: &str = "lightning";
/// Above this height it snows, whatever the land.
const SNOW_LINE: f64 = 110.0;
/// Near each player in a storm, lightning strikes once in about so many seconds.
const BOLT_SECONDS: u32 = 25;
const BOLT_TICKS: u32 = 8;
const BOLT_RANGE: i32 = 44;
/// How far above and below a player the ground is looked for.
const GROUND_RANGE: i32 = 28;

#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Fall {
    Rain,
    Snow,
}

/// The topmost solid or liquid node of the column through `near`.
fn ground(world: &World, near: NodePos) -> Option<NodePos> {
    let mut column = (-GROUND_RANGE..=GROUND_RANGE).rev().map(|up| near.offset(0, up, 0));
    column.find(|&pos| {
        world.terrain().def_at(pos).solid || world.terrain().def_at(pos).liquid.is_some()
    })
}

/// It snows over land that its biome has covered in snow or ice.
pub(crate) fn falling_at(world: &World, point: DVec3) -> Option<Fall> {
    if world.weather() == Weather::Clear {
        return None;
    }
    let is_frozen = |pos| world.name_at(pos).starts_with("snow") || world.name_at(pos) == "ice";
    let columns = [(0, 0), (6, 2), (-2, 6), (-6, -2), (2, -6)]
        .map(|(x, z)| NodePos::containing(point).offset(x, 0, z));
    let frozen =
        columns.into_iter().filter(|&column| ground(world, column).is_some_and(is_frozen)).count();
    Some(if frozen >= 2 || point.y > SNOW_LINE { Fall::Snow } else { Fall::Rain })
}

pub(crate) struct WeatherEffects {
    nodes: Rc<NodeKinds>,
    combat: Rc<Combat>,
    /// How overcast the sky has been drawn, in tenths.
    gloom: Cell<u8>,
}

impl WeatherEffects {
    pub(crate) fn new(nodes: Rc<NodeKinds>, combat: Rc<Combat>) -> Self {
        Self { nodes, combat, gloom: Cell::new(0) }
    }

    pub(crate) fn tick(&self, ctx: &mut Ctx) {
        let shown = self.gloom.get();
        let due = [0, 7, 10][ctx.world.weather() as usize];
        if shown != due && ctx.world.game_time().is_multiple_of(SECOND / 2) {
            self.gloom.set(if shown < due { shown + 1 } else { shown - 1 });
            ctx.world.set_sky(overcast(f32::from(self.gloom.get()) / 10.0));
        }
        for id in ctx.world.player_ids() {
            if ctx.world.weather() != Weather::Clear && ctx.world.is_turn_of(id) {
                self.storm_around(ctx, id);
            }
        }
    }

    fn storm_around(&self, ctx: &mut Ctx, id: EntityId) {
        let world = &mut *ctx.world;
        let Some(player) = world.player(id) else { return };
        let (point, only_watches) = (player.body.position, player.abilities.only_watches);
        let Some(fall) = falling_at(world, point) else { return };
        world.add_spawner(Some(id), shower(fall, id));
        // Snow and lightning change the land, which nobody who only watches may do.
        if only_watches {
            return;
        }
        let mut across = || world.rng.i32(-BOLT_RANGE..=BOLT_RANGE);
        let column = NodePos::containing(point).offset(across(), 0, across());
        let Some(top) = ground(world, column) else { return };
        let above = top.neighbour(Face::Up);
        if !world.is_active(above)
            || world.light(above).is_none_or(|light| light.sky() != Light::SUN_LEVEL)
        {
            return;
        }
        if world.weather() == Weather::Thunder && world.one_in(BOLT_SECONDS) {
            self.strike_lightning(ctx, above);
        } else if fall == Fall::Snow
            && world.node(above) == Node::AIR
            && world.terrain().def_at(top).shape == loam_voxel::Shape::Cube
        {
            set_named(ctx, above, "snow_layer", 0);
        }
    }

    fn strike_lightning(&self, ctx: &mut Ctx, pos: NodePos) {
        let figure = figure_of(BOLT_KIND);
        let bolt = Entity {
            think_period: 1,
            ..Entity::new(full_name(BOLT_KIND), figure, pos.centre() - DVec3::Y * 0.5)
        };
        // Where there is no room for its picture, it strikes unseen.
        _ = ctx.world.entities_mut().spawn(bolt);
        for id in ctx.world.player_ids() {
            let distance =
                ctx.world.position_of(id).map_or(f64::MAX, |it| it.distance(pos.centre())) as f32;
            if distance < 128.0 {
                ctx.world.play_sound(
                    Some(id),
                    Sound {
                        gain: 1.0 - distance / 160.0,
                        ..Sound::new("thunder", SoundPlace::Local)
                    },
                );
            }
        }
        for (id, _) in ctx.world.targets_near(pos.centre(), 2.5) {
            self.combat.hit(
                ctx,
                id,
                Hit {
                    damage: 5.0,
                    from: pos.centre(),
                    force: 5.0,
                    cause: Text::key("death-lightning"),
                    by: None,
                },
            );
        }
        fire::ignite(&self.nodes, ctx, pos, 8);
    }
}

pub(crate) fn fade_bolt(world: &mut World, id: EntityId) {
    if world.entities().get(id).is_some_and(|bolt| bolt.age >= BOLT_TICKS) {
        world.entities_mut().remove(id);
    }
}

/// One second of rain or snow.
fn shower(fall: Fall, player: EntityId) -> ParticleSpawner {
    let (texture, speed, size, seconds, per_second) = match fall {
        Fall::Rain => ("rain.png", 18.0, 0.55, 0.8, 700.0),
        Fall::Snow => ("snowflake.png", 2.2, 0.16, 4.0, 220.0),
    };
    let start = Particle::new(ParticleTexture::Picture(texture.to_owned()), DVec3::Y * 7.0);
    ParticleSpawner {
        particle: Particle {
            velocity: Vec3::NEG_Y * speed,
            size,
            seconds,
            needs_sky: true,
            ..start
        },
        position_spread: Vec3::new(11.0, 4.0, 11.0),
        velocity_spread: Vec3::splat(0.6),
        per_second,
        seconds: Some(1.0),
        attached: Some(player),
    }
}

fn overcast(gloom: f32) -> Sky {
    let grey = |colour: [u8; 3]| {
        let luma = colour.iter().map(|&it| f32::from(it)).sum::<f32>() / 3.0 * 0.6;
        colour.map(|it| (f32::from(it) + (luma - f32::from(it)) * gloom * 0.9).round() as u8)
    };
    let dull = |it: SkyColours| SkyColours { zenith: grey(it.zenith), horizon: grey(it.horizon) };
    let clear = Sky::default();
    let cloud_cover = clear.cloud_cover + (1.0 - clear.cloud_cover) * gloom;
    Sky {
        noon: dull(clear.noon),
        sunset: dull(clear.sunset),
        night: dull(clear.night),
        heavens: gloom < 0.5,
        cloud_cover,
        ..clear
    }
}
