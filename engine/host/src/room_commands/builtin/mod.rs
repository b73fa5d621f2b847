//! The built-in commands that need more than the world: the tick, the store, files, and who is here. Each file adds those of one subject.

mod absent;
mod audit;
pub(super) mod community;
mod functions;
mod history;
mod pregen;
mod profile;
mod rollback;
mod structures;
mod tick;

use loam_commands::{ANYONE, Grammar, SERVER, Tree, WORLD};
use loam_protocol::{Follow, Text};
use loam_sim::{Sim, commands::Call};

pub(super) use self::functions::script_tree;
use super::{
    continuation::{CommandResult, Continuation},
    handler::Handler,
};
use crate::level::Level;

const HELP: &str = "help [command:word]";

/// Every command that can be typed in a room. Of several patterns that fit a line, the first wins.
pub(super) fn tree(sim: &Sim, lobby_commands: &Grammar) -> Tree<Handler> {
    // `schedule TICKS function NAME` must come before the world's `schedule`, which takes any command.
    let mut tree = functions::tree();
    history::add_to(&mut tree);
    rollback::add_to(&mut tree);
    absent::add_to(&mut tree);
    tree.append(sim.commands().map(Handler::World));
    let mut community = community::tree();
    community.retain(|name| !tree.knows(name));
    tree.append(community);
    tree.add(ANYONE, "region show", |level, call| {
        let id = call.caller.player.ok_or_else(|| Text::key("command-needs-player"))?;
        let is_on = level.community.toggle_regions(&mut level.sim.world, id);
        Continuation::reply(Text::key(if is_on { "region-shown" } else { "region-hidden" }))
    });
    tree.add(ANYONE, "players", players);
    tree.add(WORLD, "seed", seed);
    // A typed `cancel` is run as it comes, by `Queues::submit`. These are for help and completion, and refuse it in a function.
    for (needs, pattern) in [(ANYONE, "cancel"), (WORLD, "cancel all")] {
        tree.add(needs, pattern, |_, _| Err(Text::key("function-barred").with("word", "cancel")));
    }
    tree.add(ANYONE, "follow <player:player>", follow);
    tree.add(ANYONE, "follow <whom:next|previous|nobody>", follow);
    tree.add(SERVER, "save", save);
    tick::add_to(&mut tree);
    pregen::add_to(&mut tree);
    structures::add_to(&mut tree);
    profile::add_to(&mut tree);
    tree.append(lobby_commands.clone().map(Handler::Lobby));
    add_help(&mut tree);
    tree
}

/// Call last, since `help` lists the commands that the tree has by then.
fn add_help(tree: &mut Tree<Handler>) {
    let mut listed = tree.grammar().map(drop);
    listed.add_handler(ANYONE, HELP, ());
    tree.add(ANYONE, HELP, move |level, call| {
        let command = call.optional::<String>("command");
        Continuation::reply_lines(
            listed.help(command.as_deref(), &*level.rights(call.caller.player))?,
        )
    });
}

fn players(level: &mut Level, _: &Call) -> CommandResult {
    let names: Vec<_> =
        level.sim.world.all_players().map(|(_, player)| player.name.as_str()).collect();
    Continuation::reply(
        Text::key("players-list").with_count("count", names.len()).with("names", names.join(", ")),
    )
}

fn seed(level: &mut Level, _: &Call) -> CommandResult {
    Continuation::reply(Text::key("seed-is").with("seed", level.saver().store().config().seed))
}

fn follow(level: &mut Level, call: &Call) -> CommandResult {
    let named = call.optional("player").and_then(|id| level.sim.world.player(id));
    let whom = match call.optional::<String>("whom").as_deref() {
        Some("next") => Follow::Next,
        Some("previous") => Follow::Previous,
        _ => named.map_or(Follow::Nobody, |player| Follow::Player(player.name.clone())),
    };
    if !call.caller.player.is_some_and(|id| level.sim.follow(id, &whom)) {
        return Err(Text::key("follow-not-observer"));
    }
    Continuation::reply(Text::key("command-done"))
}

fn save(level: &mut Level, _: &Call) -> CommandResult {
    let store = level.saver().store();
    if store.is_throwaway() && store.config().backend != loam_store::Backend::Memory {
        return Continuation::reply(Text::key("save-throwaway"));
    }
    Ok(Continuation::after_save(level, |_| Continuation::reply(Text::key("save-done"))))
}
