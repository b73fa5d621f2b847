//! Undoing some of the audit entries at one place, and leaving what others have done there since.

use std::{collections::BTreeSet, sync::Arc};

use loam_items::{ItemCounts, ItemRegistry, Stack};
use loam_voxel::{Node, NodePos, Region};

use super::{settling, spills};
use crate::{
    map::Cause,
    metadata::Metadata,
    protection::{Alteration, AuditEntry, FieldChange, SlotChange},
    seam::Ctx,
    state::Unsettled,
    world::World,
};

/// A node with what it remembers.
#[derive(Clone, Debug, PartialEq)]
pub struct NodeState {
    pub node: Node,
    pub metadata: Option<Arc<Metadata>>,
}

/// What a rollback does at one place.
#[derive(Debug)]
pub struct NodeRollback {
    pub pos: NodePos,
    pub from: NodeState,
    pub to: NodeState,
    /// The serials of the audit entries that it undoes.
    pub undone: Vec<u64>,
    /// Chosen audit entries that it leaves, because somebody else has built on them.
    pub left: usize,
}

/// Items that are owed to a list, or with a negative count by it, for slots that others have moved.
type Balance = Vec<(String, Stack, i64)>;

impl NodeState {
    pub fn stacks(&self) -> impl Iterator<Item = &Stack> {
        self.metadata.iter().flat_map(|it| it.stacks())
    }
}

impl NodeRollback {
    /// `audit_entries` are all that were done at `pos` since the oldest chosen one, newest first.
    pub fn plan(
        pos: NodePos,
        now: NodeState,
        audit_entries: &[AuditEntry],
        is_chosen: impl Fn(&AuditEntry) -> bool,
        items: &ItemRegistry,
    ) -> Self {
        let mut plan = Self { pos, from: now.clone(), to: now, undone: Vec::new(), left: 0 };
        let (mut void, mut balance, mut markers) = (BTreeSet::new(), Balance::new(), Vec::new());
        // What somebody else has made of the node. Without it, any difference is the world's own doing.
        let mut theirs = None;
        for entry in audit_entries {
            if void.contains(&entry.serial) {
                continue;
            }
            let is_undone = match (&entry.alteration, is_chosen(entry)) {
                (Alteration::Undid(_), true) => {
                    markers.push(entry.serial);
                    continue;
                }
                (Alteration::Undid(serials), false) => {
                    void.extend(serials.iter().copied());
                    continue;
                }
                (Alteration::Node { old, new, .. }, false)
                    if old.content != new.content && !matches!(entry.cause, Cause::Rollback(_)) =>
                {
                    theirs.get_or_insert(new.content);
                    continue;
                }
                (_, false) => continue,
                (&Alteration::Node { old, new, .. }, true) if old.content == new.content => {
                    let is_same = theirs.is_none() && plan.to.node.content == new.content;
                    if is_same {
                        plan.to.node = old;
                    }
                    is_same
                }
                (Alteration::Node { old, new, lost }, true) => {
                    plan.settle(&mut balance, items);
                    let is_free = theirs.is_none_or(|content| content == new.content)
                        && plan.to.stacks().next().is_none();
                    theirs = (!is_free).then(|| theirs.unwrap_or(plan.to.node.content));
                    if is_free {
                        plan.to = NodeState { node: *old, metadata: lost.clone() };
                    }
                    is_free
                }
                (_, true) if theirs.is_some() => false,
                (Alteration::Slot(change), true) => plan.undo_slot(change, &mut balance),
                (Alteration::Field(change), true) => plan.undo_field(change),
            };
            if is_undone {
                plan.undone.push(entry.serial);
            } else {
                plan.left += 1;
            }
        }
        plan.settle(&mut balance, items);
        // What a rollback undid counts again only if all of that rollback is undone here.
        if plan.left == 0 {
            plan.undone.append(&mut markers);
        }
        plan
    }

    /// Returns whether the change could be undone.
    fn undo_slot(&mut self, change: &SlotChange, balance: &mut Balance) -> bool {
        let Some(metadata) = self.to.metadata.as_mut().map(Arc::make_mut) else { return false };
        let Some(slot) = metadata.inventory.list_mut(&change.list).get_mut(change.index) else {
            return false;
        };
        if *slot == change.new {
            slot.clone_from(&change.old);
            return true;
        }
        let sides = [(&change.old, 1), (&change.new, -1)];
        for (stack, sign) in sides.into_iter().filter_map(|(it, sign)| Some((it.as_ref()?, sign))) {
            let count = sign * i64::from(stack.count);
            match balance.iter_mut().find(|it| it.0 == change.list && it.1.stacks_with(stack)) {
                Some((.., owed)) => *owed += count,
                None => balance.push((change.list.clone(), stack.clone(), count)),
            }
        }
        true
    }

    /// Returns whether the change could be undone.
    fn undo_field(&mut self, FieldChange { key, old, new }: &FieldChange) -> bool {
        let metadata = self.to.metadata.as_mut().filter(|it| it.fields.get(key) == new.as_ref());
        let Some(metadata) = metadata else { return false };
        let fields = &mut Arc::make_mut(metadata).fields;
        match old {
            Some(old) => fields.insert(key.clone(), old.clone()),
            None => fields.remove(key),
        };
        true
    }

    /// Pays the balance, as far as there are items to take and there is room to put them.
    fn settle(&mut self, balance: &mut Balance, items: &ItemRegistry) {
        let mut balance = std::mem::take(balance);
        let Some(metadata) = self.to.metadata.as_mut().filter(|_| !balance.is_empty()) else {
            return;
        };
        let inventory = &mut Arc::make_mut(metadata).inventory;
        balance.sort_by_key(|&(.., owed)| owed);
        for (list, kind, owed) in balance {
            let mut count = u16::try_from(owed.unsigned_abs()).unwrap_or(u16::MAX);
            if owed > 0 {
                inventory.add(&list, Stack { count, ..kind }, items);
                continue;
            }
            for index in 0..inventory.list(&list).len() {
                if inventory.stack(&list, index).is_some_and(|it| it.stacks_with(&kind)) {
                    count -= inventory.take(&list, index, count).map_or(0, |it| it.count);
                }
            }
        }
    }
}

/// A rollback under way.
pub struct RollbackWriter {
    /// How many more items there are than before it.
    pub items: ItemCounts,
    unsettled: Unsettled,
}

impl RollbackWriter {
    pub fn new(world: &World) -> Self {
        Self { items: ItemCounts::default(), unsettled: world.builders().new_unsettled() }
    }

    /// Runs no hook. Returns how many places were written; the others have changed since the plan was made.
    pub fn write(&mut self, world: &mut World, rollbacks: Vec<NodeRollback>) -> usize {
        self.unsettled.places.begin_batch(world.dimension_id());
        rollbacks.into_iter().map(|rollback| usize::from(self.write_one(world, rollback))).sum()
    }

    fn write_one(
        &mut self,
        world: &mut World,
        NodeRollback { pos, from, to, undone, .. }: NodeRollback,
    ) -> bool {
        let now = world.node(pos);
        let is_fleeting = |node: Node| world.registry.nodes.def(node.content).replaceable;
        let is_as_planned = (now.content == from.node.content
            || is_fleeting(now) && is_fleeting(from.node))
            && world.metadata(pos).into_iter().flat_map(Metadata::stacks).eq(from.stacks());
        if !is_as_planned || world.set_node(pos, to.node).is_none() {
            return false;
        }
        self.items.add_stacks(to.stacks(), 1);
        self.items.add_stacks(from.stacks(), -1);
        let has_metadata = to.metadata.is_some() || world.metadata(pos).is_some();
        let metadata = to.metadata.unwrap_or_default();
        if has_metadata
            && world.metadata(pos) != Some(&metadata)
            && let Some(place) = world.metadata_mut(pos)
        {
            *place = Arc::unwrap_or_clone(metadata);
        }
        world.log(pos, Alteration::Undid(undone.into()));
        self.unsettled.places.add(pos, now);
        true
    }

    /// Takes back the items on the ground, where a container that had spilled has come back.
    pub fn gather_spills(&mut self, world: &mut World, area: Region) {
        spills::take_from_area(world, area, &mut self.items);
    }

    /// Runs the hooks for the next call of [`write`](Self::write). Call this once all places are written.
    pub fn settle_next(&mut self, ctx: &mut Ctx) {
        settling::settle_next(ctx, &mut self.unsettled.places);
    }
}
