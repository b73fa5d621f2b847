//! What players see: pictures, texts, the figures of objects, and each player's own screen.

use std::sync::Arc;

use glam::{EulerRot, Quat, Vec3};
use loam_protocol::{
    Attachment, BoneOverride, EntityId, Event, Figure, Playing, Posture, ToClient, Visual,
    VisualModel, Wire,
};
use loam_sim::{Audience, World};
use mlua::{BString, Error, Lua, LuaSerdeExt, LuaString, Result, Value};
use serde::Deserialize;

use super::Api;
use crate::{
    look::{TileLook, coloured_text, picture_name},
    package::prepare_media,
};

/// Longer texts are cut.
const TEXT_CHARS_MAX: usize = 2000;

/// A [`Posture`] with Luanti's angles, in radians.
#[derive(Deserialize)]
struct GivenPosture {
    pitch: f32,
    roll: f32,
    playing: Playing,
    cell: [u16; 2],
    turns_with_eye: bool,
    /// Each has its name, translation, rotation, scale, which of those replace the animation's, and its time.
    bones: Vec<(String, Vec3, Vec3, Vec3, [bool; 3], f32)>,
    /// The parent, the bone, the offset, the rotation, and whether the parent sees it.
    attachment: Option<(u32, String, Vec3, Vec3, bool)>,
}

pub(super) fn add(api: &Api) -> Result<()> {
    // Takes a texture, or a `TileLook`.
    api.add("picture", |lua, _, given: Value| match given.as_string() {
        Some(text) => Ok(picture_name(&text.to_string_lossy())),
        None => Ok(lua.from_value::<TileLook>(given)?.picture_name()),
    })?;
    api.add("text", |lua, _, text: LuaString| {
        lua.to_value(&coloured_text(&text.to_string_lossy(), TEXT_CHARS_MAX))
    })?;
    api.add("title_field", |_, _, text: LuaString| {
        Ok(BString::from(coloured_text(&text.to_string_lossy(), TEXT_CHARS_MAX).to_field()))
    })?;
    api.add("bytes", |_, _, text: BString| Ok(Vec::from(text)))?;
    api.add("valid_text", |_, _, text: LuaString| Ok(text.to_string_lossy()))?;
    // Returns the file as clients take it, or nil and why they cannot.
    api.add("prepare_media", |_, _, (name, file): (String, BString)| {
        Ok(prepare_media(&name, file.into())
            .map_or_else(|cause| (None, Some(cause)), |it| (Some(BString::from(it)), None)))
    })?;
    api.add_for_world("send_media", |_, world, _, (id, name, file): (u32, String, BString)| {
        world.send(
            Audience::Player(EntityId(id)),
            Event::AddMedia { name, bytes: Vec::from(file).into() },
        );
        Ok(())
    })?;
    api.add_for_world("set_daylight", |_, world, _, (id, ratio): (u32, Option<f32>)| {
        world.send(Audience::Player(EntityId(id)), Event::DayNightRatio(ratio));
        Ok(())
    })?;
    // Takes an `Event`.
    api.add_for_world("show", |lua, world, _, (id, event): (u32, Value)| {
        match checked(lua.from_value(event)?)? {
            Event::Outlook(outlook) => world.set_outlook(EntityId(id), outlook),
            event => world.send(Audience::Player(EntityId(id)), event),
        }
        Ok(())
    })?;
    api.add_for_world(
        "set_model",
        |lua,
         world,
         _,
         (id, model, name_tag, is_pointable, viewers): (
            u32,
            Value,
            Option<String>,
            bool,
            Option<Vec<u32>>,
        )| {
            let (id, model) = (EntityId(id), Arc::new(lua.from_value::<VisualModel>(model)?));
            let viewers = viewers.map(|ids| ids.into_iter().map(EntityId).collect());
            let figure =
                Figure::Visual(Arc::new(Visual { model, viewers, ..visual_of(world, id) }));
            let appearance = loam_protocol::Appearance {
                figure,
                name_tag,
                held: None,
                scale: 1.0,
                size: None,
                mount: None,
            };
            let Event::ShowEntity { appearance, .. } =
                checked(Event::ShowEntity { id, appearance, pose: Default::default() })?
            else {
                return Ok(());
            };
            match world.player_mut(id) {
                Some(player) => player.costume = Some((appearance.figure, appearance.name_tag)),
                None => {
                    _ = world.entities_mut().update(id, |entity| {
                        let size = is_pointable.then_some([entity.body.width, entity.body.height]);
                        entity.appearance =
                            Arc::new(loam_protocol::Appearance { size, ..appearance });
                    })
                }
            }
            Ok(())
        },
    )?;
    api.add_for_world("set_posture", set_posture)
}

fn set_posture(
    lua: &Lua,
    world: &mut World,
    _: &mut super::State,
    (id, given): (u32, Value),
) -> Result<()> {
    let GivenPosture { pitch, roll, playing, cell, turns_with_eye, bones, attachment } =
        lua.from_value(given)?;
    let bone =
        |(bone, translation, turn, scale, replaces, ease_s): (_, _, Vec3, _, _, _)| BoneOverride {
            bone,
            translation,
            rotation: Quat::from_euler(EulerRot::ZYX, turn.z, turn.y, turn.x),
            scale,
            replaces,
            ease_s,
        };
    let attachment = attachment.map(|(parent, bone, offset, turn, shows_in_first_person)| {
        let rotation = Quat::from_euler(EulerRot::YXZ, turn.y, turn.x, turn.z);
        Attachment { parent: EntityId(parent), bone, offset, rotation, shows_in_first_person }
    });
    let (id, tilt) = (EntityId(id), Quat::from_rotation_x(-pitch) * Quat::from_rotation_z(-roll));
    let posture = Arc::new(Posture {
        tilt,
        playing,
        cell,
        turns_with_eye,
        bones: bones.into_iter().map(bone).collect(),
        attachment,
    });
    let old = visual_of(world, id);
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

fn visual_of(world: &World, id: EntityId) -> Visual {
    let costume = world.player(id).and_then(|it| Some(&it.costume.as_ref()?.0));
    let figure = costume.or_else(|| Some(&world.entities().get(id)?.appearance.figure));
    figure.and_then(Figure::visual).cloned().unwrap_or_default()
}

/// A client hangs up on a message that is too large or holds an absurd number, so a mod's are tried first.
pub(super) fn checked(event: Event) -> Result<Event> {
    let message = ToClient::Event(event);
    match (ToClient::decode(&message.encode()), message) {
        (Ok(_), ToClient::Event(event)) => Ok(event),
        (result, _) => Err(Error::runtime(format!(
            "players cannot be shown that: {}",
            result.err().map(|it| it.to_string()).unwrap_or_default()
        ))),
    }
}
