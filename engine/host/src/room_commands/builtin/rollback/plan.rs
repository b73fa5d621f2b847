//! Working out from the stored audit log what a rollback would change.

use std::collections::BTreeMap;

use loam_items::ItemRegistry;
use loam_protocol::Text;
use loam_sim::{AuditEntry, BlockSite, Cause, NodeRollback, NodeState};
use loam_store::{AuditFilter, AuditScope, Store};
use loam_voxel::{NodePos, Region};

use super::debts::Debts;
use crate::room_commands::builtin::audit::unreadable;

/// A rollback that would have to read more is refused.
const ENTRIES_MAX: usize = 4_000_000;
/// An answer names so many kinds of item each way, the most numerous first.
const LISTED_ITEMS_MAX: usize = 12;

#[derive(Default)]
pub(super) struct Plan {
    pub(super) blocks: Vec<(BlockSite, Vec<NodeRollback>)>,
    undone: usize,
    pub(super) left: usize,
    /// By name, how many more there would be in all containers together.
    items: BTreeMap<String, i64>,
    pub(super) debts: Debts,
}

impl Plan {
    pub(super) fn make(
        store: &Store,
        filter: &AuditFilter,
        items: &ItemRegistry,
        debts: Debts,
    ) -> Result<Self, Text> {
        // Only its own number undoes a rollback: an area's must not bring back what one has mended.
        let is_chosen = |entry: &AuditEntry| {
            filter.matches(entry)
                && matches!(entry.cause, Cause::Rollback(_))
                    == matches!(filter.scope, AuditScope::Rollback(_))
        };
        let (mut plan, mut room) = (Self { debts, ..Self::default() }, ENTRIES_MAX);
        for pos in store.audited_blocks(filter).map_err(unreadable)? {
            let audit_entries =
                store.audit_entries_in(pos, filter.since_s, room).map_err(unreadable)?;
            let mut audit_entries = audit_entries
                .ok_or_else(|| Text::key("rollback-too-many").with("max", ENTRIES_MAX))?;
            room -= audit_entries.len();
            if !audit_entries.iter().any(is_chosen) {
                continue;
            }
            // It has been pruned, or set aside as damaged.
            let Some(stored) = store.read_block(pos).map_err(unreadable)? else { continue };
            audit_entries.sort_by_key(|entry| entry.pos.local());
            let mut rollbacks = Vec::new();
            for audit_entries in audit_entries.chunk_by(|a, b| a.pos == b.pos) {
                let at = audit_entries[0].pos.local();
                let metadata = stored.extras.metadata.get(&at).cloned();
                let now = NodeState { node: stored.block.node(at), metadata };
                let rollback =
                    NodeRollback::plan(audit_entries[0].pos, now, audit_entries, is_chosen, items);
                plan.count(&rollback);
                plan.debts.note(audit_entries, &rollback.undone);
                rollbacks.extend(Some(rollback).filter(|it| !it.undone.is_empty()));
            }
            plan.blocks.extend((!rollbacks.is_empty()).then_some((pos, rollbacks)));
        }
        Ok(plan)
    }

    fn count(&mut self, rollback: &NodeRollback) {
        self.undone += usize::from(!rollback.undone.is_empty());
        self.left += rollback.left;
        for (state, sign) in [(&rollback.to, 1), (&rollback.from, -1)] {
            for stack in state.stacks() {
                *self.items.entry(stack.name.clone()).or_default() += sign * i64::from(stack.count);
            }
        }
    }

    /// The lines of a preview, and whether there is anything to confirm.
    pub(super) fn describe(&self) -> (Vec<Text>, bool) {
        let places = self.blocks.iter().flat_map(|(_, it)| it).map(|it| it.pos.0);
        let (Some(min), Some(max)) =
            (places.clone().reduce(|a, b| a.min(b)), places.reduce(|a, b| a.max(b)))
        else {
            return (vec![Text::key("rollback-nothing").with_count("left", self.left)], false);
        };
        let area = Region::between(NodePos(min), NodePos(max));
        let rollbacks = self.blocks.iter().flat_map(|(_, it)| it);
        let nodes = rollbacks.filter(|it| it.from.node.content != it.to.node.content).count();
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
