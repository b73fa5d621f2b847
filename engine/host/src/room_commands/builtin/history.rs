//! `history`: who changed this node, took from this chest, or did what lately.

use loam_commands::{MODERATE, Tree};
use loam_protocol::{Text, clean_line};
use loam_sim::{Alteration, AuditEntry, Cause, FieldChange, SlotChange, World, commands::Call};
use loam_store::{AuditFilter, AuditScope};
use loam_voxel::{Node, NodePos, Region};

use super::audit::{area_of, query_log, unreadable};
use crate::{
    durations::roughly,
    level::Level,
    room_commands::{
        continuation::{CommandResult, Continuation},
        handler::Handler,
    },
};

const LINES_PER_PAGE: usize = 10;
/// How far off a player can point at a node, in nodes.
const POINTING_RANGE: f64 = 32.0;
/// The rest of a field's value is left out.
const VALUE_CHARS_MAX: usize = 60;

pub(super) fn add_to(tree: &mut Tree<Handler>) {
    tree.add(MODERATE, "history [page:1..100]", of_node);
    tree.add(MODERATE, "history <pos:position> [page:1..100]", of_node);
    tree.add(MODERATE, "history player <player:word> [page:1..100]", of_player);
    tree.add(MODERATE, "history near <radius:1..256> [page:1..100]", of_area);
    tree.add(MODERATE, "history area <from:position> <to:position> [page:1..100]", of_area);
}

fn of_node(level: &mut Level, call: &Call) -> CommandResult {
    let pos = call
        .optional("pos")
        .or_else(|| level.sim.world.within(call.dimension, |world| pointed_at(world, call))?);
    let pos = pos.ok_or_else(|| Text::key("history-needs-node"))?;
    tell(level, call, AuditScope::Area(call.dimension, Region::at(pos), None))
}

fn of_player(level: &mut Level, call: &Call) -> CommandResult {
    let name = call.stored_name(&level.sim.world)?;
    tell(level, call, AuditScope::Player(name))
}

fn of_area(level: &mut Level, call: &Call) -> CommandResult {
    tell(level, call, AuditScope::Area(call.dimension, area_of(call)?, None))
}

pub(super) fn pointed_at(world: &World, call: &Call) -> Option<NodePos> {
    let player = world.player(call.caller.player?)?;
    Some(world.terrain().aim(player.body.eye(), player.look.direction(), POINTING_RANGE)?.pos)
}

fn tell(level: &mut Level, call: &Call, scope: AuditScope) -> CommandResult {
    let page = usize::from(call.optional::<u16>("page").unwrap_or(1));
    let (filter, end) =
        (AuditFilter { scope, since_s: 0, before: u64::MAX }, page * LINES_PER_PAGE);
    query_log(
        level,
        move |store| store.history(&filter, end + 1).map_err(unreadable),
        move |level, audit_entries| {
            let now_s = level.land.wall_s();
            let shown = audit_entries.iter().take(end).skip(end - LINES_PER_PAGE);
            let mut lines: Vec<_> = shown.map(|it| describe(it, &level.sim.world, now_s)).collect();
            if lines.is_empty() {
                lines.push(Text::key("history-none"));
            } else if audit_entries.len() > end {
                lines.push(Text::key("history-more").with("page", page + 1));
            }
            Continuation::reply_lines(lines)
        },
    )
}

fn describe(entry: &AuditEntry, world: &World, now_s: u64) -> Text {
    let name = |node: &Node| &world.registry.nodes.def(node.content).name;
    let line = match &entry.alteration {
        Alteration::Node { old, new, .. } if old.content == new.content => {
            Text::key("history-turned").with("old", name(old))
        }
        Alteration::Node { old, new, lost } => {
            let stacks = lost.iter().flat_map(|it| it.inventory.lists()).flat_map(|(_, it)| it);
            let key = match (*old, *new) {
                (Node::AIR, _) => "history-placed",
                (_, Node::AIR) => "history-removed",
                _ => "history-replaced",
            };
            let held: u64 = stacks.flatten().map(|it| u64::from(it.count)).sum();
            Text::key(key).with("old", name(old)).with("new", name(new)).with_count("held", held)
        }
        Alteration::Slot(change) => describe_slot(change),
        Alteration::Field(change) => {
            let FieldChange { key, old, new } = &**change;
            let clean = |bytes: &[u8]| clean_line(&String::from_utf8_lossy(bytes), VALUE_CHARS_MAX);
            let [old, new] = [old, new].map(|it| clean(it.as_deref().unwrap_or_default()));
            Text::key("history-wrote")
                .with("key", clean(key.as_bytes()))
                .with("old", old)
                .with("new", new)
        }
        Alteration::Undid(_) => Text::key("history-none"),
    };
    // No player's name has brackets.
    let who = match &entry.cause {
        Cause::Player(name) => name.to_string(),
        Cause::Rollback(number) => format!("(rollback {number})"),
        Cause::Entity(kind) => format!("({kind})"),
        _ => "(console)".to_owned(),
    };
    line.with("who", who)
        .with("pos", world.in_dimension(entry.dimension, entry.pos))
        .with("age", roughly(now_s.saturating_sub(entry.time_s)))
}

fn describe_slot(SlotChange { list, index, old, new }: &SlotChange) -> Text {
    let moved =
        |key, count: u16, name: &str| Text::key(key).with("count", count).with("item", name);
    let line = match (old, new) {
        (Some(old), Some(new)) if !old.stacks_with(new) => {
            Text::key("history-swapped").with("old", old).with("new", new)
        }
        (Some(old), Some(new)) if old.count > new.count => {
            moved("history-took", old.count - new.count, &old.name)
        }
        (old, Some(new)) => {
            moved("history-put", new.count - old.as_ref().map_or(0, |it| it.count), &new.name)
        }
        (Some(old), None) => moved("history-took", old.count, &old.name),
        (None, None) => Text::key("history-none"),
    };
    line.with("slot", format!("{list} {}", index + 1))
}
