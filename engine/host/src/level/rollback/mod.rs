//! `rollback`: undoing a player's deeds, an area's, or an earlier rollback's.
//!
//! It is planned on a worker from what is stored: once for the preview, and again when that is
//! confirmed. The plan is then carried out a block at a time, like a `fill`.

mod debts;
mod run;

use std::{collections::BTreeMap, time::Duration};

use loam_items::ItemRegistry;
use loam_protocol::Text;
use loam_sim::{BlockSite, Cause, Deed, Reversal, Spot, commands::Call};
use loam_store::{DeedFilter, Scope, Store};
use loam_voxel::{NodePos, Region};

use self::{debts::Debts, run::Rollback};
use super::{
    Level, Source,
    audit::{area_of, unreadable},
    runner::{Flow, Run},
};

/// A rollback that would have to read more is refused.
const DEEDS_MAX: usize = 4_000_000;
/// An older preview cannot be confirmed.
const PREVIEW_AGE_MAX: Duration = Duration::from_secs(300);
/// An answer names so many kinds of item each way, the most numerous first.
const LISTED_ITEMS_MAX: usize = 12;

#[derive(Default)]
struct Plan {
    blocks: Vec<(BlockSite, Vec<Reversal>)>,
    undone: usize,
    left: usize,
    /// By name, how many more there would be in all containers together.
    items: BTreeMap<String, i64>,
    debts: Debts,
}

pub(super) fn of_player(level: &mut Level, call: &Call) -> Run {
    let since_s = since_s(level, call)?;
    preview(level, call, Scope::Player(call.player_name()?), since_s)
}

pub(super) fn of_area(level: &mut Level, call: &Call) -> Run {
    let player = call.optional::<String>("player").map(|_| call.player_name()).transpose()?;
    let since_s = since_s(level, call)?;
    preview(level, call, Scope::Area(call.dimension, area_of(call)?, player), since_s)
}

pub(super) fn of_rollback(level: &mut Level, call: &Call) -> Run {
    let last = level.sim.world.rollbacks;
    match call.optional("number").unwrap_or(last) {
        number if (1..=last).contains(&number) => preview(level, call, Scope::Rollback(number), 0),
        _ => Err(Text::key("rollback-unknown").with_count("count", last)),
    }
}

pub(super) fn confirm(level: &mut Level, call: &Call) -> Run {
    let fresh = level.auditor.previews.remove(&source(call)).filter(|it| is_fresh(level.now, it.1));
    let (filter, _) = fresh.ok_or_else(|| Text::key("rollback-no-preview"))?;
    let items = level.sim.world.registry.items.defs().to_vec();
    let caller = call.caller.player.and_then(|id| level.sim.world.player(id));
    let caller = caller.map_or("the console".to_owned(), |it| it.name.to_string());
    level.consult_log(
        move |store| Plan::make(store, &filter, &ItemRegistry::new(items)),
        move |level, plan| {
            if plan.blocks.is_empty() {
                return Flow::reply(Text::key("rollback-nothing").with_count("left", plan.left));
            }
            level.sim.world.rollbacks += 1;
            let number = level.sim.world.rollbacks;
            tracing::info!("{}: {caller} has begun rollback {number}", level.name);
            Ok(Rollback::new(plan, number, &level.sim.world).go_on())
        },
    )
}

fn preview(level: &mut Level, call: &Call, scope: Scope, since_s: u64) -> Run {
    // What is done after the preview is no part of it.
    let filter = DeedFilter { scope, since_s, before: level.sim.dimension().deed_count() };
    let (asked, source, now) = (filter.clone(), source(call), level.now);
    level.auditor.previews.retain(|&other, it| other != source && is_fresh(now, it.1));
    let items = level.sim.world.registry.items.defs().to_vec();
    level.consult_log(
        move |store| Ok(Plan::make(store, &asked, &ItemRegistry::new(items))?.describe()),
        move |level, (lines, has_work)| {
            level.auditor.previews.extend(has_work.then_some((source, (filter, level.now))));
            Ok(Flow::Done(Ok(lines)))
        },
    )
}

fn is_fresh(now: Duration, made_at: Duration) -> bool {
    now.saturating_sub(made_at) <= PREVIEW_AGE_MAX
}

fn source(call: &Call) -> Source {
    call.caller.player.map_or(Source::Console, Source::Player)
}

fn since_s(level: &mut Level, call: &Call) -> Result<u64, Text> {
    let word: String = call.get("time")?;
    let span = humantime::parse_duration(&word.to_lowercase());
    let span = span.map_err(|_| Text::key("rollback-bad-time").with("word", word))?;
    Ok(level.land.wall_s().saturating_sub(span.as_secs()))
}

impl Plan {
    fn make(store: &Store, filter: &DeedFilter, items: &ItemRegistry) -> Result<Self, Text> {
        // Only its own number undoes a rollback: an area's must not bring back what one has mended.
        let is_chosen = |deed: &Deed| {
            filter.matches(deed)
                && matches!(deed.cause, Cause::Rollback(_))
                    == matches!(filter.scope, Scope::Rollback(_))
        };
        let (mut plan, mut room) = (Self::default(), DEEDS_MAX);
        for pos in store.audited_blocks(filter).map_err(unreadable)? {
            let deeds = store.deeds_in(pos, filter.since_s, room).map_err(unreadable)?;
            let mut deeds =
                deeds.ok_or_else(|| Text::key("rollback-too-many").with("max", DEEDS_MAX))?;
            room -= deeds.len();
            if !deeds.iter().any(is_chosen) {
                continue;
            }
            // It has been pruned, or set aside as damaged.
            let Some(stored) = store.read_block(pos).map_err(unreadable)? else { continue };
            deeds.sort_by_key(|deed| deed.pos.local());
            let mut reversals = Vec::new();
            for deeds in deeds.chunk_by(|a, b| a.pos == b.pos) {
                let at = deeds[0].pos.local();
                let metadata = stored.extras.metadata.get(&at).cloned();
                let now = Spot { node: stored.block.node(at), metadata };
                let reversal = Reversal::plan(deeds[0].pos, now, deeds, is_chosen, items);
                plan.count(&reversal);
                plan.debts.note(deeds, &reversal.undone);
                reversals.extend(Some(reversal).filter(|it| !it.undone.is_empty()));
            }
            plan.blocks.extend((!reversals.is_empty()).then_some((pos, reversals)));
        }
        Ok(plan)
    }

    fn count(&mut self, reversal: &Reversal) {
        self.undone += usize::from(!reversal.undone.is_empty());
        self.left += reversal.left;
        for (spot, sign) in [(&reversal.to, 1), (&reversal.from, -1)] {
            for stack in spot.stacks() {
                *self.items.entry(stack.name.clone()).or_default() += sign * i64::from(stack.count);
            }
        }
    }

    /// With whether there is anything to confirm.
    fn describe(&self) -> (Vec<Text>, bool) {
        let places = self.blocks.iter().flat_map(|(_, it)| it).map(|it| it.pos.0);
        let (Some(min), Some(max)) =
            (places.clone().reduce(|a, b| a.min(b)), places.reduce(|a, b| a.max(b)))
        else {
            return (vec![Text::key("rollback-nothing").with_count("left", self.left)], false);
        };
        let area = Region::between(NodePos(min), NodePos(max));
        let reversals = self.blocks.iter().flat_map(|(_, it)| it);
        let nodes = reversals.filter(|it| it.from.node.content != it.to.node.content).count();
        let first = Text::key("rollback-preview").with_count("count", self.undone);
        let mut lines = vec![first.with("area", area).with_count("nodes", nodes)];
        lines.extend(
            (self.left > 0).then(|| Text::key("rollback-left").with_count("left", self.left)),
        );
        for (key, sign) in [("rollback-makes", 1), ("rollback-destroys", -1)] {
            lines.extend(listing(
                key,
                self.items.iter().map(|(name, count)| (name.clone(), count * sign)),
            ));
        }
        lines.push(Text::key("rollback-ask"));
        (lines, true)
    }
}

/// The kinds of item whose count is above 0, if there are any.
fn listing(key: &str, counts: impl Iterator<Item = (String, i64)>) -> Option<Text> {
    let mut kinds = Vec::from_iter(counts.filter(|&(_, count)| count > 0));
    kinds.sort_by_key(|&(_, count)| -count);
    let named = kinds.iter().take(LISTED_ITEMS_MAX).map(|(name, count)| format!("{count} {name}"));
    let more = (kinds.len() > LISTED_ITEMS_MAX).then(|| "…".to_owned());
    let line = Text::key(key).with("count", kinds.iter().map(|it| it.1).sum::<i64>());
    (!kinds.is_empty()).then(|| line.with("items", Vec::from_iter(named.chain(more)).join(", ")))
}
