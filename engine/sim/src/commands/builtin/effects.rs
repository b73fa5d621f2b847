//! Commands for sounds, particles, the sky and figures: the same calls that a game's hooks make.

use glam::{DVec3, Vec3};
use loam_commands::{Tree, WORLD};
use loam_physics::Look;
use loam_protocol::{
    Figure, Particle, ParticleSpawner, ParticleTexture, Sky, Sound, SoundId, SoundPlace, SpawnerId,
    Text,
};

use crate::{
    commands::replies::{acknowledge, done},
    entities::Entity,
    players::PLAYER_MODEL,
    seam::{Call, Ctx, Handler, Outcome},
};

/// The kind of what the `figure` command puts up.
const FIGURE_KIND: &str = "figure";

pub(super) fn add_to(tree: &mut Tree<Handler>) {
    tree.add(
        WORLD,
        "playsound <sound:sound> [gain:0..4.0] [pitch:0.25..4.0] [repeat:once|loop]",
        play_sound,
    );
    tree.add(
        WORLD,
        "playsound <sound:sound> at <at:point> [gain:0..4.0] [pitch:0.25..4.0] [repeat:once|loop]",
        play_sound,
    );
    tree.add(
        WORLD,
        "playsound <sound:sound> on <on:targets> [gain:0..4.0] [pitch:0.25..4.0] [repeat:once|loop]",
        play_sound,
    );
    tree.add(
        WORLD,
        "playsound <sound:sound> to <player:player> [gain:0..4.0] [pitch:0.25..4.0] [repeat:once|loop]",
        play_sound,
    );
    tree.add(WORLD, "stopsound [id:1..4294967295] [fade_seconds:0..60.0]", stop_sound);
    tree.add(
        WORLD,
        "particle <texture:texture> <at:point> [size:0.01..16.0] [seconds:0.1..60.0]",
        particle,
    );
    tree.add(
        WORLD,
        "spawner add <texture:texture> <at:point> [rate:1..1000] [seconds:0.1..3600.0]",
        add_spawner,
    );
    tree.add(WORLD, "spawner remove <id:1..4294967295>", remove_spawner);
    tree.add(WORLD, "sky reset", reset_sky);
    tree.add(WORLD, "sky plain <colour:colour>", change_sky);
    tree.add(WORLD, "sky clouds <cover:0..1.0>", change_sky);
    tree.add(WORLD, "sky fog <range:4..512>", change_sky);
    tree.add(WORLD, "sky daylight <ratio:0..1.0>", override_daylight);
    tree.add(WORLD, "figure add <skin:texture> <at:point> [name:text]", add_figure);
    tree.add(WORLD, "figure clear", clear_figures);
}

fn play_sound(ctx: &mut Ctx, call: &Call) -> Outcome {
    let place = call.optional("at").map(SoundPlace::At).or(call.optional("on").map(SoundPlace::On));
    let sound = Sound {
        gain: call.optional("gain").unwrap_or(1.0),
        pitch: call.optional("pitch").unwrap_or(1.0),
        looped: call.optional::<String>("repeat").is_some_and(|repeat| repeat == "loop"),
        ..Sound::new(call.get::<String>("sound")?, place.unwrap_or(SoundPlace::Local))
    };
    done(
        Text::key("playsound-done")
            .with("id", ctx.world.play_sound(call.optional("player"), sound).0),
    )
}

fn stop_sound(ctx: &mut Ctx, call: &Call) -> Outcome {
    let only = call.optional("id").map(SoundId);
    let ids: Vec<_> = ctx
        .world
        .playing_sounds()
        .into_iter()
        .filter(|&id| only.is_none_or(|only| only == id))
        .collect();
    for &id in &ids {
        ctx.world.fade_sound(None, id, 0.0, call.optional("fade_seconds").unwrap_or(0.0));
    }
    done(Text::key("stopsound-done").with_count("count", ids.len()))
}

fn rising_particle(call: &Call) -> Result<Particle, Text> {
    let texture = ParticleTexture::Picture(call.get("texture")?);
    Ok(Particle { velocity: Vec3::Y * 0.6, ..Particle::new(texture, call.get("at")?) })
}

fn particle(ctx: &mut Ctx, call: &Call) -> Outcome {
    let (size, seconds) =
        (call.optional("size").unwrap_or(0.5), call.optional("seconds").unwrap_or(3.0));
    ctx.world.add_particle(Particle { size, seconds, ..rising_particle(call)? });
    acknowledge()
}

fn add_spawner(ctx: &mut Ctx, call: &Call) -> Outcome {
    let id = ctx.world.add_spawner(
        None,
        ParticleSpawner {
            particle: rising_particle(call)?,
            position_spread: Vec3::splat(0.3),
            velocity_spread: Vec3::splat(0.5),
            per_second: call.optional("rate").unwrap_or(20.0),
            seconds: call.optional("seconds"),
            attached: None,
        },
    );
    done(Text::key("spawner-added").with("id", id.0))
}

fn remove_spawner(ctx: &mut Ctx, call: &Call) -> Outcome {
    ctx.world.remove_spawner(SpawnerId(call.get("id")?));
    acknowledge()
}

fn reset_sky(ctx: &mut Ctx, _: &Call) -> Outcome {
    ctx.world.set_sky(Sky::default());
    ctx.world.set_day_night_ratio(None);
    acknowledge()
}

fn change_sky(ctx: &mut Ctx, call: &Call) -> Outcome {
    let mut sky = call.optional("colour").map_or(ctx.world.sky(), Sky::plain);
    sky.cloud_cover = call.optional("cover").unwrap_or(sky.cloud_cover);
    sky.fog_range = call.optional("range").or(sky.fog_range);
    ctx.world.set_sky(sky);
    acknowledge()
}

fn override_daylight(ctx: &mut Ctx, call: &Call) -> Outcome {
    ctx.world.set_day_night_ratio(Some(call.get("ratio")?));
    acknowledge()
}

fn add_figure(ctx: &mut Ctx, call: &Call) -> Outcome {
    let at: DVec3 = call.get("at")?;
    let figure = Figure::Model { model: PLAYER_MODEL.to_owned(), texture: call.get("skin")? };
    let mut entity = Entity::new(FIGURE_KIND, figure, at);
    entity.look = Look::towards((call.origin - at).with_y(0.0).as_vec3());
    entity.restyle().name_tag = call.optional("name");
    ctx.world.entities_mut().spawn(entity).map_err(|_| Text::key("figure-crowded"))?;
    acknowledge()
}

fn clear_figures(ctx: &mut Ctx, _: &Call) -> Outcome {
    let figures = ctx.world.entities().iter().filter(|(_, entity)| *entity.kind == *FIGURE_KIND);
    let ids: Vec<_> = figures.map(|(id, _)| id).collect();
    for &id in &ids {
        ctx.world.entities_mut().remove(id);
    }
    done(Text::key("figure-cleared").with_count("count", ids.len()))
}
