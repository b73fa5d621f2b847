//! The scores and tags that commands hang on players, other entities and mere names.
//!
//! A name's scores are in the scoreboard. An entity that is no player has no lasting id, so it carries
//! its scores in its fields. Tags are always fields, and so are saved with their bearer.

use loam_commands::{FromValue, Value};
use loam_protocol::{EntityId, PlayerName, Text};

use crate::{metadata::Fields, world::World};

/// Further tags on one entity are refused.
const TAGS_MAX: usize = 64;
const TAG_PREFIX: &str = "#tag:";

/// Who has a score.
pub(super) enum Holder {
    Entity(EntityId),
    /// A player's name, or any other. Letter case does not matter.
    Name(String),
}

impl FromValue for Holder {
    fn from_value(value: &Value) -> Option<Self> {
        let entity = EntityId::from_value(value).map(Self::Entity);
        entity.or_else(|| String::from_value(value).map(Self::Name))
    }
}

/// Where a holder's scores are kept.
enum Place<'a> {
    Scoreboard(&'a str),
    Fields(EntityId),
}

impl Holder {
    /// An error if there is no such objective, and `None` if the holder has no score in it.
    pub(super) fn score(&self, world: &World, objective: &str) -> Result<Option<i32>, Text> {
        let objective = world.scripts.scoreboard().objective(objective)?;
        Ok(match self.place(world) {
            Place::Scoreboard(name) => objective.score(name),
            Place::Fields(id) => {
                let bytes = fields_of(world, id).and_then(|fields| fields.get(&objective.field));
                bytes.and_then(|bytes| bytes[..].try_into().ok()).map(i32::from_le_bytes)
            }
        })
    }

    pub(super) fn score_or_zero(&self, world: &World, objective: &str) -> Result<i32, Text> {
        Ok(self.score(world, objective)?.unwrap_or(0))
    }

    pub(super) fn set_score(
        &self,
        world: &mut World,
        objective: &str,
        score: i32,
    ) -> Result<(), Text> {
        let old = self.score(world, objective)?;
        match self.place(world) {
            _ if old == Some(score) => {}
            Place::Scoreboard(name) => {
                let name = name.to_owned();
                world.scripts.set_score(&name, objective, score)?;
            }
            Place::Fields(id) => {
                let field = world.scripts.scoreboard().objective(objective)?.field.clone();
                if old.is_none() {
                    drop_stale_scores(world, id);
                }
                edit_fields(world, id, |fields| {
                    _ = fields.insert(field, score.to_le_bytes().into())
                });
            }
        }
        Ok(())
    }

    /// Removes the holder's score in one objective, or in all.
    pub(super) fn reset_scores(&self, world: &mut World, only: Option<&str>) -> Result<(), Text> {
        let all = || world.scripts.scoreboard().objective_names().map(str::to_owned).collect();
        for objective in only.map_or_else(all, |name| vec![name.to_owned()]) {
            if self.score(world, &objective)?.is_none() {
                continue;
            }
            match self.place(world) {
                Place::Scoreboard(name) => {
                    let name = name.to_owned();
                    world.scripts.reset_score(&name, &objective);
                }
                Place::Fields(id) => {
                    let field = world.scripts.scoreboard().objective(&objective)?.field.clone();
                    edit_fields(world, id, |fields| _ = fields.remove(&field));
                }
            }
        }
        Ok(())
    }

    fn place<'a>(&'a self, world: &'a World) -> Place<'a> {
        match *self {
            Self::Name(ref name) => {
                Place::Scoreboard(world.name_behind(name).map_or(name, PlayerName::as_str))
            }
            Self::Entity(id) => match world.player(id) {
                Some(player) => Place::Scoreboard(player.name.as_str()),
                None => Place::Fields(id),
            },
        }
    }
}

/// Removes an entity's scores in objectives that have been cleared or removed.
fn drop_stale_scores(world: &mut World, id: EntityId) {
    let board = world.scripts.scoreboard();
    let fields = fields_of(world, id).into_iter().flat_map(Fields::keys);
    let stale = Vec::from_iter(fields.filter(|field| board.is_stale_field(field)).cloned());
    world.scripts.looks += board.objectives.len() as u64;
    edit_fields(world, id, |fields| fields.retain(|field, _| !stale.contains(field)));
}

/// The field that stands for a tag.
pub(super) fn tag_field(tag: &str) -> String {
    format!("{TAG_PREFIX}{tag}")
}

pub(super) fn tags_of(world: &World, id: EntityId) -> impl Iterator<Item = &str> {
    let fields = fields_of(world, id).into_iter().flat_map(Fields::keys);
    fields.filter_map(|field| field.strip_prefix(TAG_PREFIX))
}

pub(super) fn set_tag(world: &mut World, id: EntityId, tag: &str, is_on: bool) -> Result<(), Text> {
    let field = tag_field(tag);
    if fields_of(world, id).is_none_or(|fields| fields.contains_key(&field) == is_on) {
        return Ok(());
    }
    if is_on && tags_of(world, id).count() >= TAGS_MAX {
        return Err(Text::key("tag-full").with("max", TAGS_MAX));
    }
    edit_fields(world, id, |fields| {
        _ = if is_on { fields.insert(field, Vec::new()) } else { fields.remove(&field) }
    });
    Ok(())
}

/// A player's name, or another entity's name tag or else its kind.
pub(super) fn name_of(world: &World, id: EntityId) -> &str {
    let of_entity =
        world.entities().get(id).map(|it| it.appearance.name_tag.as_deref().unwrap_or(&it.kind));
    world.player(id).map(|player| player.shown_name().as_str()).or(of_entity).unwrap_or_default()
}

fn fields_of(world: &World, id: EntityId) -> Option<&Fields> {
    world
        .player(id)
        .map(|player| &player.fields)
        .or_else(|| Some(&world.entities().get(id)?.fields))
}

fn edit_fields(world: &mut World, id: EntityId, edit: impl FnOnce(&mut Fields)) {
    match world.player_mut(id) {
        Some(player) => edit(&mut player.fields),
        None => _ = world.entities_mut().update(id, |entity| edit(&mut entity.fields)),
    }
}
