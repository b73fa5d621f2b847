//! What players see: pictures, texts, media, and each player's own screen.

use loam_protocol::{EntityId, Event, ToClient, Wire};
use loam_sim::Audience;
use mlua::{BString, Error, LuaSerdeExt, LuaString, Result, Value};

use super::Api;
use crate::{
    look::{TileLook, coloured_text, picture_name},
    package::prepare_media,
};

/// Longer texts are cut.
const TEXT_CHARS_MAX: usize = 2000;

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
    api.add_for_world("media_received", |_, world, _, id: u32| {
        Ok(world.player(EntityId(id)).map_or(0, |it| it.client.media_received))
    })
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
