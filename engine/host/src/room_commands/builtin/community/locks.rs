//! `lock` and `unlock`, for the chest or door that a player points at.

use loam_commands::Tree;
use loam_protocol::{PlayerName, Privileges, Text};
use loam_sim::{Cause, Lock, commands::Call};

use super::player;
use crate::{
    level::Level,
    room_commands::{
        builtin::history::pointed_at,
        continuation::{CommandResult, Continuation},
        handler::Handler,
    },
};

/// Beside the owner.
const SHARERS_MAX: usize = 16;

pub(super) fn add_to(tree: &mut Tree<Handler>) {
    tree.add(Privileges::PLAY, "lock public", |level, call| {
        player(level, call, "lock", |it| it.locks)?;
        set(level, call, Lock::Public, Text::key("lock-public"))
    });
    tree.add(Privileges::PLAY, "lock [players:text]", |level, call| {
        let (_, owner) = player(level, call, "lock", |it| it.locks)?;
        let typed = call.optional::<String>("players").unwrap_or_default();
        let mut names = vec![owner.name.clone()];
        for word in typed.split([' ', ',']).filter(|it| !it.is_empty()) {
            let name =
                word.parse().map_err(|_| Text::key("command-bad-name").with("word", word))?;
            names.push(level.sim.world.stored_name(name));
        }
        if names.len() > SHARERS_MAX + 1 {
            return Err(Text::key("claim-too-many-friends").with("max", SHARERS_MAX));
        }
        let reply = super::list("lock-set", names.iter().map(PlayerName::to_string));
        set(level, call, Lock::For(names), reply)
    });
    tree.add(Privileges::PLAY, "unlock", |level, call| {
        set(level, call, Lock::None, Text::key("lock-removed"))
    });
}

fn set(level: &mut Level, call: &Call, lock: Lock, reply: Text) -> CommandResult {
    let (id, cause) = player(level, call, "lock", |_| true)
        .map(|(id, it)| (id, Cause::Player(it.name.clone())))?;
    let pointed = level.sim.world.within(call.dimension, |world| pointed_at(world, call)).flatten();
    let places = pointed.map(|pos| level.sim.lock_places(call.dimension, pos)).unwrap_or_default();
    if places.is_empty() {
        return Err(Text::key("lock-nothing"));
    }
    let is_set = level.sim.ctx(cause).within(call.dimension, |ctx| {
        places.iter().all(|&pos| ctx.world.admits_lock(id, pos))
            && places.iter().all(|&pos| ctx.world.set_lock(pos, &lock).is_some())
    });
    if is_set == Some(true) { Continuation::reply(reply) } else { Err(Text::key("lock-not-yours")) }
}
