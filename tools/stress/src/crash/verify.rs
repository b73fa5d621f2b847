//! Verifying what a kill has left of a world.
//!
//! The world is of one tick if its state, its audit log, its chests and the four marked blocks all
//! tell the same story, and its players hold exactly the items that are nowhere else.

use std::{collections::BTreeMap, path::Path, time::UNIX_EPOCH};

use anyhow::{Context, Result, ensure};
use loam_items::Stack;
use loam_sim::{Alteration, AuditEntry, BlockSite, Cause};
use loam_store::Store;

use super::{BOTS, KIT_COUNT, Kit, SITES, UNDERWORLD, bot_name, chest, mark, underworld_chest};

/// Audit entries are read from so long before the last check, and then picked by their serials.
const OVERLAP_S: u64 = 5;

#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Counts {
    pub(super) marks: u64,
    /// For each bot, the moves that changed a chest.
    pub(crate) moves: [u64; BOTS],
}

/// What one world must hold: all that was reported saved, and no more than was sent.
#[derive(Default)]
pub(crate) struct WorldModel {
    pub(super) sent: Counts,
    pub(crate) acknowledged: Counts,
    pub(super) saved: Counts,
    /// The fields from here on are as of the last check.
    found: Counts,
    slots: Slots,
    audit_entries: u64,
    game_time: u64,
    verified_at_s: u64,
}

/// By the chest's position and the slot's index.
type Slots = BTreeMap<([i32; 3], usize), Stack>;

impl WorldModel {
    /// Checks that the world is of one tick, and no older than at the last check.
    pub(crate) fn verify_whole(&mut self, dir: &Path, kit: &Kit) -> Result<()> {
        let findings = loam_store::Check::default().run(dir, |_| {})?;
        ensure!(findings.error_count == 0, "there is damage: {}", findings.errors.join("; "));
        let store = Store::open_to_read(dir)?;
        let state = store.read_state()?;
        let time = state.game_time;
        let then = std::mem::replace(&mut self.game_time, state.game_time);
        ensure!(time >= then, "it has gone back from tick {then} to tick {time}");

        let audit_entries = self.new_entries(&store, kit)?;
        ensure!(
            audit_entries
                .iter()
                .map(|entry| entry.serial)
                .eq(self.audit_entries..state.audit_entries),
            "its state counts {} new lines of the audit log, which has {}",
            state.audit_entries as i64 - self.audit_entries as i64,
            audit_entries.len()
        );
        self.audit_entries = state.audit_entries;
        audit_entries.iter().try_for_each(|entry| self.replay(entry))?;
        self.check_map_and_players(&store, kit)
    }

    pub(super) fn verify(&mut self, dir: &Path, kit: &Kit) -> Result<()> {
        self.verify_whole(dir, kit)?;
        let Self { saved, found, sent, .. } = *self;
        let all = |counts: Counts| counts.moves.into_iter().chain([counts.marks]);
        let is_below = |low, high| all(low).zip(all(high)).all(|(low, high)| low <= high);
        ensure!(is_below(saved, found), "{saved:?} was reported saved, but it has only {found:?}");
        ensure!(is_below(found, sent), "it has {found:?}, but only {sent:?} was ever sent");
        self.sent = found;
        self.acknowledged = found;
        self.saved = found;
        Ok(())
    }

    /// The new audit entries, oldest first.
    fn new_entries(&mut self, store: &Store, kit: &Kit) -> Result<Vec<AuditEntry>> {
        let since_s = std::mem::replace(&mut self.verified_at_s, UNIX_EPOCH.elapsed()?.as_secs());
        let mut audit_entries = Vec::new();
        for pos in blocks(kit) {
            audit_entries.extend(
                store
                    .audit_entries_in(pos, since_s.saturating_sub(OVERLAP_S), usize::MAX)?
                    .into_iter()
                    .flatten(),
            );
        }
        audit_entries.retain(|entry| entry.serial >= self.audit_entries);
        audit_entries.sort_by_key(|entry| entry.serial);
        Ok(audit_entries)
    }

    fn replay(&mut self, entry: &AuditEntry) -> Result<()> {
        match (&entry.alteration, &entry.cause) {
            (Alteration::Slot(change), Cause::Player(name)) => {
                let bot = (0..BOTS).find(|&bot| bot_name(bot) == name.as_str());
                self.found.moves[bot.context("a stranger has been at a chest")?] += 1;
                let key = (entry.pos.0.into(), change.index);
                ensure!(
                    self.slots.remove(&key) == change.old,
                    "the audit log has a gap before {entry:?}"
                );
                self.slots.extend(change.new.clone().map(|stack| (key, stack)));
            }
            _ => self.found.marks += u64::from(entry.pos == mark().min()),
        }
        Ok(())
    }

    fn check_map_and_players(&self, store: &Store, kit: &Kit) -> Result<()> {
        let strays = store
            .read_state()?
            .dimensions
            .into_iter()
            .flat_map(|dimension| dimension.unplaced_entities);
        let (mut slots, mut loose) = (Slots::new(), Vec::from_iter(strays));
        for site @ BlockSite { pos, .. } in blocks(kit) {
            let stored =
                store.read_block(site)?.with_context(|| format!("block {pos} is missing"))?;
            for marked in mark().nodes().filter(|node| node.block() == pos) {
                let count = stored.block.node(marked.local()).param2;
                let logged = self.found.marks % 256;
                ensure!(
                    u64::from(count) == logged,
                    "the mark at {marked} is {count}, and in the log {logged}"
                );
            }
            for (&at, metadata) in &stored.extras.metadata {
                let held = metadata.inventory.lists().flat_map(|(_, slots)| slots).enumerate();
                slots.extend(
                    held.filter_map(|(index, it)| {
                        Some(((pos.node(at).0.into(), index), it.clone()?))
                    }),
                );
            }
            loose.extend(stored.extras.entities);
        }
        ensure!(slots == self.slots, "the chests hold {slots:?}, and in the log {:?}", self.slots);

        let (players, mut totals) = (store.read_players()?, BTreeMap::<_, u64>::new());
        let carried =
            players.iter().flat_map(|player| player.inventory.lists()).flat_map(|(_, slots)| slots);
        for stack in
            carried.chain(loose.iter().map(|entity| &entity.stack)).flatten().chain(slots.values())
        {
            *totals.entry(stack.name.as_str()).or_default() += u64::from(stack.count);
        }
        let given = BTreeMap::from(kit.items.map(|item| (item, KIT_COUNT * BOTS as u64)));
        ensure!(totals == given, "there are {totals:?} in all, and {given:?} were given");
        Ok(())
    }
}

/// Every block in which anything is done.
fn blocks(kit: &Kit) -> Vec<BlockSite> {
    let chests = SITES.into_iter().flat_map(|site| (0..BOTS).map(move |bot| chest(site, bot)));
    let mut blocks: Vec<_> = chests.chain(mark().nodes()).map(|pos| pos.block().into()).collect();
    blocks.extend((!kit.is_luanti).then(|| UNDERWORLD.site(underworld_chest(0).block())));
    blocks.dedup();
    blocks
}
