//! Who has the items that a rollback puts back, and whose are those that it takes out.

use std::collections::{BTreeMap, BTreeSet};

use loam_items::{Inventory, ItemCounts, ItemRegistry, MAIN_LIST, Stack};
use loam_protocol::PlayerName;
use loam_sim::{Alteration, AuditEntry, Cause, World};

use crate::level::Level;

#[derive(Default)]
pub(super) struct Debts {
    /// By identity: what each player took out of containers, less what they put in.
    by_player: BTreeMap<String, (Debtor, ItemCounts)>,
    /// By identity, for names that have changed hands: [`World::first_audit_serial`].
    first_serials: BTreeMap<String, u64>,
}

/// One holder of a name.
struct Debtor {
    name: PlayerName,
    first_serial: u64,
}

impl Debts {
    pub(super) fn new(world: &World) -> Self {
        let names = world.deleted_accounts().into_iter();
        let first_serials = names.map(|(it, _)| (it.identity(), world.first_audit_serial(&it)));
        Self { by_player: BTreeMap::new(), first_serials: first_serials.collect() }
    }

    /// `audit_entries` are those of one place, of which the rollback undoes some.
    pub(super) fn note(&mut self, audit_entries: &[AuditEntry], undone: &[u64]) {
        let (undone, mut redone) = (BTreeSet::from_iter(undone), BTreeSet::new());
        for entry in audit_entries {
            let sign = i64::from(undone.contains(&entry.serial))
                - i64::from(redone.contains(&entry.serial));
            match (&entry.alteration, &entry.cause) {
                _ if sign == 0 => {}
                // Undoing a rollback gives back what that took.
                (Alteration::Undid(serials), _) => redone.extend(serials.iter().copied()),
                // Whoever has the name now neither owes nor is owed that.
                (_, Cause::Player(name)) if entry.serial < self.first_serial(name) => {}
                (Alteration::Slot(change), Cause::Player(name)) => {
                    self.of(name).add_stacks(&change.old, sign);
                    self.of(name).add_stacks(&change.new, -sign);
                }
                (Alteration::Node { lost: Some(lost), .. }, Cause::Player(name)) => {
                    self.of(name).add_stacks(lost.stacks(), sign)
                }
                _ => {}
            }
        }
    }

    fn first_serial(&self, name: &PlayerName) -> u64 {
        self.first_serials.get(&name.identity()).copied().unwrap_or(0)
    }

    fn of(&mut self, name: &PlayerName) -> &mut ItemCounts {
        let debtor = Debtor { name: name.clone(), first_serial: self.first_serial(name) };
        &mut self.by_player.entry(name.identity()).or_insert((debtor, ItemCounts::default())).1
    }

    /// Takes the `surplus` from those who owe it, as far as they have it. Returns how many items that was.
    pub(super) fn collect(&mut self, level: &mut Level, surplus: &mut ItemCounts) -> u64 {
        let mut count = 0;
        for (debtor, debt) in self.by_player.values_mut() {
            let due = |(kind, owed): (Stack, i64)| (owed.min(surplus.count(&kind)), kind);
            for (owed, kind) in Vec::from_iter(debt.kinds().map(due).filter(|it| it.0 > 0)) {
                let taken =
                    edit_inventory(level, debtor, |inventory, _| take(inventory, &kind, owed))
                        .unwrap_or(0);
                [&mut *debt, surplus].into_iter().for_each(|it| it.add(&kind, -taken));
                count += taken.unsigned_abs();
            }
        }
        count
    }

    /// Gives what is missing from the `surplus` to those who are owed it, as far as they have room.
    pub(super) fn repay(&mut self, level: &mut Level, surplus: &mut ItemCounts) -> u64 {
        let mut count = 0;
        for (debtor, debt) in self.by_player.values_mut() {
            for (kind, owed) in Vec::from_iter(debt.kinds()) {
                let Some(due) = Some(-owed.max(surplus.count(&kind))).filter(|&it| it > 0) else {
                    continue;
                };
                let given = edit_inventory(level, debtor, |it, items| give(it, &kind, due, items))
                    .unwrap_or(0);
                [&mut *debt, surplus].into_iter().for_each(|it| it.add(&kind, given));
                count += given.unsigned_abs();
            }
        }
        count
    }
}

/// Returns how many items were taken. A tool that has been worn further since will do, if there is no other.
fn take(inventory: &mut Inventory, kind: &Stack, wanted: i64) -> i64 {
    let mut found = Vec::new();
    for (list, slots) in inventory.lists() {
        for (at, stack) in slots.iter().enumerate().filter_map(|(at, it)| Some((at, it.as_ref()?)))
        {
            let is_it = stack.name == kind.name
                && stack.own_fields().eq(kind.own_fields())
                && stack.wear >= kind.wear;
            found.extend(is_it.then(|| (stack.wear, list.to_owned(), at)));
        }
    }
    found.sort();
    found.into_iter().fold(0, |taken, (_, list, at)| {
        let count = u16::try_from(wanted - taken).unwrap_or(u16::MAX);
        taken + inventory.take(&list, at, count).map_or(0, |it| i64::from(it.count))
    })
}

/// Returns how many have found room.
fn give(inventory: &mut Inventory, kind: &Stack, due: i64, items: &ItemRegistry) -> i64 {
    let count = u16::try_from(due).unwrap_or(u16::MAX);
    let rest = inventory.add(MAIN_LIST, Stack { count, ..kind.clone() }, items);
    i64::from(count - rest.map_or(0, |it| it.count))
}

/// Edits the inventory of a player, online or not. `None` if the world has no record of them that can be read.
fn edit_inventory<R>(
    level: &mut Level,
    Debtor { name, first_serial }: &Debtor,
    edit: impl FnOnce(&mut Inventory, &ItemRegistry) -> R,
) -> Option<R> {
    // The name may have changed hands while the rollback ran.
    (level.sim.world.first_audit_serial(name) == *first_serial).then_some(())?;
    level.edit_player(name, |record, items| edit(&mut record.inventory, items))
}
