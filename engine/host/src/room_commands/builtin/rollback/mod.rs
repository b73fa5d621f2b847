//! `rollback`: undoing a player's audit entries, an area's, or an earlier rollback's.
//!
//! A rollback is planned on a worker from what is stored: once for the preview, and again when that is
//! confirmed. The plan is then carried out a block at a time, like a `fill`.

mod debts;
mod plan;
mod run;

use std::{cell::RefCell, collections::BTreeMap, rc::Rc, time::Duration};

use loam_commands::{Tree, WORLD};
use loam_items::ItemRegistry;
use loam_protocol::{EntityId, Text};
use loam_sim::commands::Call;
use loam_store::{AuditFilter, AuditScope};

use self::{debts::Debts, plan::Plan, run::Rollback};
use super::audit::{area_of, query_log};
use crate::{
    level::Level,
    room_commands::{
        continuation::{CommandResult, Continuation},
        handler::Handler,
    },
};

/// An older preview cannot be confirmed.
const PREVIEW_AGE_MAX: Duration = Duration::from_secs(300);

/// The last preview of each player, and of the console, and when it was made.
type Previews = Rc<RefCell<BTreeMap<Option<EntityId>, (AuditFilter, Duration)>>>;
type Command = fn(&Previews, &mut Level, &Call) -> CommandResult;

pub(super) fn add_to(tree: &mut Tree<Handler>) {
    let commands: [(&str, Command); 5] = [
        ("rollback player <player:word> <time:word>", of_player),
        ("rollback near <radius:1..256> <time:word> [player:word]", of_area),
        ("rollback area <from:position> <to:position> <time:word> [player:word]", of_area),
        ("rollback undo [number:1..4000000000]", of_rollback),
        ("rollback confirm", confirm),
    ];
    let previews = Previews::default();
    for (pattern, run) in commands {
        let previews = Rc::clone(&previews);
        tree.add(WORLD, pattern, move |level, call| run(&previews, level, call));
    }
}

fn of_player(previews: &Previews, level: &mut Level, call: &Call) -> CommandResult {
    let since_s = since_s(level, call)?;
    let name = call.stored_name(&level.sim.world)?;
    preview(previews, level, call, AuditScope::Player(name), since_s)
}

fn of_area(previews: &Previews, level: &mut Level, call: &Call) -> CommandResult {
    let player = call
        .optional::<String>("player")
        .map(|_| call.stored_name(&level.sim.world))
        .transpose()?;
    let since_s = since_s(level, call)?;
    preview(
        previews,
        level,
        call,
        AuditScope::Area(call.dimension, area_of(call)?, player),
        since_s,
    )
}

fn of_rollback(previews: &Previews, level: &mut Level, call: &Call) -> CommandResult {
    let last = level.sim.world.rollbacks;
    match call.optional("number").unwrap_or(last) {
        number if (1..=last).contains(&number) => {
            preview(previews, level, call, AuditScope::Rollback(number), 0)
        }
        _ => Err(Text::key("rollback-unknown").with_count("count", last)),
    }
}

fn confirm(previews: &Previews, level: &mut Level, call: &Call) -> CommandResult {
    let fresh =
        previews.borrow_mut().remove(&call.caller.player).filter(|it| is_fresh(level.now(), it.1));
    let (filter, _) = fresh.ok_or_else(|| Text::key("rollback-no-preview"))?;
    let items = level.sim.world.registry.items.defs().to_vec();
    let debts = Debts::new(&level.sim.world);
    let caller = call.caller.player.and_then(|id| level.sim.world.player(id));
    let caller = caller.map_or("the console".to_owned(), |it| it.name.to_string());
    query_log(
        level,
        move |store| Plan::make(store, &filter, &ItemRegistry::new(items), debts),
        move |level, plan| {
            if plan.blocks.is_empty() {
                return Continuation::reply(
                    Text::key("rollback-nothing").with_count("left", plan.left),
                );
            }
            level.sim.world.rollbacks += 1;
            let number = level.sim.world.rollbacks;
            tracing::info!("{}: {caller} has begun rollback {number}", level.name());
            Ok(Rollback::new(plan, number, &level.sim.world).next_step())
        },
    )
}

fn preview(
    previews: &Previews,
    level: &mut Level,
    call: &Call,
    scope: AuditScope,
    since_s: u64,
) -> CommandResult {
    // What is done after the preview is no part of it.
    let filter = AuditFilter { scope, since_s, before: level.sim.audit_entry_count() };
    let (asked, source, now) = (filter.clone(), call.caller.player, level.now());
    previews.borrow_mut().retain(|&other, it| other != source && is_fresh(now, it.1));
    let items = level.sim.world.registry.items.defs().to_vec();
    let previews = Rc::clone(previews);
    query_log(
        level,
        move |store| {
            Ok(Plan::make(store, &asked, &ItemRegistry::new(items), Debts::default())?.describe())
        },
        move |level, (lines, has_work)| {
            if has_work {
                previews.borrow_mut().insert(source, (filter, level.now()));
            }
            Continuation::reply_lines(lines)
        },
    )
}

fn is_fresh(now: Duration, made_at: Duration) -> bool {
    now.saturating_sub(made_at) <= PREVIEW_AGE_MAX
}

fn since_s(level: &mut Level, call: &Call) -> Result<u64, Text> {
    let word: String = call.get("time")?;
    let span = humantime::parse_duration(&word.to_lowercase());
    let span = span.map_err(|_| Text::key("rollback-bad-time").with("word", word))?;
    Ok(level.land.wall_s().saturating_sub(span.as_secs()))
}
