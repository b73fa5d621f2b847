//! What players expect of a community's server. A game's command of the same name goes first, and ours is then `loam:NAME`.

mod kits;
mod locks;
mod roles;
mod teleports;

use loam_commands::{ANYONE, Tree};
use loam_protocol::{EntityId, Text};
use loam_sim::{Player, Role, commands::Call};

pub(crate) use self::roles::learn_roles;
use crate::{
    CommunitySettings,
    level::{Level, community::SHOWN_ON_MAP_FIELD},
    room_commands::{continuation::Continuation, handler::Handler},
};

pub(in crate::room_commands) fn tree() -> Tree<Handler> {
    let mut tree = Tree::default();
    teleports::add_to(&mut tree);
    kits::add_to(&mut tree);
    locks::add_to(&mut tree);
    tree.add(ANYONE, "livemap <state:show|hide>", |level, call| {
        let (id, _) =
            player(level, call, "livemap", |_| level.settings().live_map.listen.is_some())?;
        let is_shown = call.get::<String>("state")? == "show";
        if let Some(Player { fields, .. }) = level.sim.world.player_mut(id) {
            fields.remove(SHOWN_ON_MAP_FIELD);
            fields.extend(is_shown.then(|| (SHOWN_ON_MAP_FIELD.to_owned(), Vec::new())));
        }
        Continuation::reply(Text::key(if is_shown { "livemap-shown" } else { "livemap-hidden" }))
    });
    tree
}

/// The caller, if the command `word` is switched on, and they are neither in a match nor only watching.
fn player<'a>(
    level: &'a Level,
    call: &Call,
    word: &str,
    is_on: impl FnOnce(&CommunitySettings) -> bool,
) -> Result<(EntityId, &'a Player), Text> {
    let found = call.caller.player.and_then(|id| Some((id, level.sim.world.player(id)?)));
    match found {
        _ if !is_on(&level.settings().community) => {
            Err(Text::key("community-off").with("word", word))
        }
        Some((id, player)) if player.role() == Role::Player && player.is_alive() => {
            Ok((id, player))
        }
        Some((_, player)) if player.role().seating().is_some() => {
            Err(Text::key("community-off").with("word", word))
        }
        _ => Err(Text::key("claim-needs-player")),
    }
}

/// Whether something that is kept for a role, or for none, is for the caller.
fn is_for_caller(level: &Level, call: &Call, role: Option<&String>) -> bool {
    let player = call.caller.player.and_then(|id| level.sim.world.player(id));
    role.zip(player).is_none_or(|(role, it)| it.is_warden || it.rights.roles.contains(role))
}

/// The role that the command names, if any.
fn role_of(level: &Level, call: &Call) -> Result<Option<String>, Text> {
    let role = call.optional::<String>("role");
    role.as_deref().map(|it| level.sim.world.claims.check_role(it)).transpose()?;
    Ok(role)
}

fn list(key: &str, names: impl Iterator<Item = String>) -> Text {
    let names = Vec::from_iter(names);
    Text::key(key).with_count("count", names.len()).with("names", names.join(", "))
}
