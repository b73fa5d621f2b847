//! How objects look, and how they are posed.

use std::sync::Arc;

use glam::{EulerRot, Quat, Vec3};
use loam_protocol::{
    Appearance, Attachment, BoneOverride, EntityId, Event, Figure, Playing, Posture, Visual,
    VisualModel,
};
use loam_sim::World;
use mlua::{Lua, LuaSerdeExt, Result, Value};
use serde::Deserialize;

use super::{Api, State, looks::checked};

#[derive(Deserialize)]
struct GivenLook {
    model: VisualModel,
    name_tag: Option<String>,
    is_pointable: bool,
    viewers: Option<Vec<EntityId>>,
}

/// A [`Posture`] with Luanti's angles, in radians.
#[derive(Deserialize)]
struct GivenPosture {
    pitch: f32,
    roll: f32,
    playing: Playing,
    cell: [u16; 2],
    turns_with_eye: bool,
    bones: Vec<GivenBone>,
    attachment: Option<GivenAttachment>,
}

#[derive(Deserialize)]
struct GivenBone {
    bone: String,
    translation: Vec3,
    angles: Vec3,
    scale: Vec3,
    replaces: [bool; 3],
    ease_s: f32,
}

#[derive(Deserialize)]
struct GivenAttachment {
    parent: u32,
    bone: String,
    offset: Vec3,
    angles: Vec3,
    shows_in_first_person: bool,
}

impl From<GivenPosture> for Posture {
    fn from(given: GivenPosture) -> Self {
        let GivenPosture { pitch, roll, playing, cell, turns_with_eye, bones, attachment } = given;
        let bone = |GivenBone { bone, translation, angles, scale, replaces, ease_s }| {
            let rotation = Quat::from_euler(EulerRot::ZYX, angles.z, angles.y, angles.x);
            BoneOverride { bone, translation, rotation, scale, replaces, ease_s }
        };
        let attach = |GivenAttachment { parent, bone, offset, angles, shows_in_first_person }| {
            let rotation = Quat::from_euler(EulerRot::YXZ, angles.y, angles.x, angles.z);
            Attachment { parent: EntityId(parent), bone, offset, rotation, shows_in_first_person }
        };
        Self {
            tilt: Quat::from_rotation_x(-pitch) * Quat::from_rotation_z(-roll),
            playing,
            cell,
            turns_with_eye,
            bones: bones.into_iter().map(bone).collect(),
            attachment: attachment.map(attach),
        }
    }
}

pub(super) fn add(api: &Api) -> Result<()> {
    api.add_for_world("set_look", set_look)?;
    api.add_for_world("set_posture", set_posture)
}

fn set_look(lua: &Lua, world: &mut World, _: &mut State, (id, given): (u32, Value)) -> Result<()> {
    let GivenLook { model, name_tag, is_pointable, viewers } = lua.from_value(given)?;
    let id = EntityId(id);
    let visual = Visual {
        model: Arc::new(model),
        viewers,
        ..world.visual_of(id).cloned().unwrap_or_default()
    };
    let figure = Figure::Visual(Arc::new(visual));
    let appearance =
        Appearance { figure, name_tag, held: None, scale: 1.0, size: None, mount: None };
    checked(Event::ShowEntity { id, appearance: appearance.clone(), pose: Default::default() })?;
    match world.player_mut(id) {
        Some(player) => player.costume = Some((appearance.figure, appearance.name_tag)),
        None => {
            _ = world.entities_mut().update(id, |entity| {
                let size = is_pointable.then_some([entity.body.width, entity.body.height]);
                entity.appearance = Arc::new(Appearance { size, ..appearance });
            })
        }
    }
    Ok(())
}

fn set_posture(
    lua: &Lua,
    world: &mut World,
    _: &mut State,
    (id, given): (u32, Value),
) -> Result<()> {
    let id = EntityId(id);
    let posture = Arc::new(Posture::from(lua.from_value::<GivenPosture>(given)?));
    let old = world.visual_of(id).cloned().unwrap_or_default();
    if old.posture == posture {
        return Ok(());
    }
    checked(Event::Posture(id, Arc::clone(&posture)))?;
    let figure = Figure::Visual(Arc::new(Visual { posture, ..old }));
    match world.player_mut(id) {
        Some(player) => player.costume.get_or_insert((Figure::Hidden, None)).0 = figure,
        None => _ = world.entities_mut().update(id, |entity| entity.restyle().figure = figure),
    }
    Ok(())
}
