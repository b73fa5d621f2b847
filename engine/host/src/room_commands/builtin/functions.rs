//! The commands that call, schedule and leave functions.

use loam_protocol::Text;
use loam_sim::{
    Audience, Ctx,
    commands::{self, Call, Outcome, Progress, Tree, WORLD},
};

use crate::{
    level::Level,
    room_commands::{
        continuation::{CommandResult, Continuation},
        handler::{CALLEE, Handler},
    },
};

/// `function` lists this many.
const LISTED_MAX: usize = 100;

pub(super) fn tree() -> Tree<Handler> {
    let mut tree = commands::clauses().map(Handler::Clause);
    tree.add(WORLD, "function", list);
    tree.add_handler(WORLD, "function <function:function>", Handler::Function);
    tree.add_handler(WORLD, "return [result:-2147483648..2147483647]", Handler::Return);
    tree.add(WORLD, "schedule <ticks:1..4294967295> function <function:function>", schedule);
    tree.add(WORLD, "schedule clear <function:function>", unschedule);
    tree
}

/// The commands that mean something else in a function or after `execute`.
pub(in crate::room_commands) fn script_tree() -> Tree<Handler> {
    let mut tree = Tree::default();
    tree.add_handler(WORLD, "say <text:message>", Handler::World(commands::Handler::new(say)));
    tree
}

/// Speaks to this room alone, and not in the server's name.
fn say(ctx: &mut Ctx, call: &Call) -> Outcome {
    ctx.world.tell(Audience::Everyone, call.get("text")?);
    Ok(Progress::Done(Text::key("command-done")))
}

fn list(level: &mut Level, _: &Call) -> CommandResult {
    let names = &level.sim.world.scripts.function_names;
    let shown = names[..names.len().min(LISTED_MAX)].join(", ");
    Continuation::reply(
        Text::key("function-list").with_count("count", names.len()).with("names", shown),
    )
}

/// A function has one time, which a later `schedule` replaces, so that none can multiply itself.
fn schedule(level: &mut Level, call: &Call) -> CommandResult {
    let world = &mut level.sim.world;
    let due = world.game_time() + u64::from(call.get::<u32>("ticks")?);
    world.scripts.record.scheduled.insert(call.get(CALLEE)?, due);
    Continuation::reply(Text::key("schedule-done").with("time", due))
}

fn unschedule(level: &mut Level, call: &Call) -> CommandResult {
    let due = level.sim.world.scripts.record.scheduled.remove(&call.get::<String>(CALLEE)?);
    Continuation::reply(
        Text::key("schedule-cleared").with_count("count", usize::from(due.is_some())),
    )
}
