//! Save points: everything that changed up to one tick, in one write, off the tick.

use std::{collections::BTreeMap, sync::Arc, time::Duration};

use bytes::Bytes;
use loam_jobs::{Mailbox, Pool, Priority};
use loam_protocol::PlayerName;
use loam_sim::{PlayerRecord, Sim, WorldState};
use loam_store::{SavePoint, Store, StoreError};

use super::{
    dimension::DimensionBlocks,
    loaded::{Reasons, SavedBlock},
    unsaved::{RecordBatch, UnsavedRecords},
};
use crate::{SaveSettings, durations::DAY_S};

/// What may wait for unloading is saved at least this often.
const AUTOSAVE_PERIOD: Duration = Duration::from_secs(300);
/// The audit log is trimmed with a save point, and at most this often.
const TRIM_PERIOD: Duration = Duration::from_secs(10);
const PLAYERS_PER_JOB: usize = 64;

/// One save point is in flight at a time, and later changes gather for the next.
pub(crate) struct Saver {
    store: Arc<Store>,
    pub(crate) settings: SaveSettings,
    pub(super) records: UnsavedRecords,
    in_flight: Option<InFlight>,
    result: Mailbox<Result<Written, StoreError>>,
    /// The world's state as it was last made durable.
    saved_state: WorldState,
    /// The latest record of each player who is here or whose record is not durable yet, by identity.
    players: BTreeMap<String, KnownPlayer>,
    begun_at: Duration,
    autosaved_at: Duration,
    trimmed_at: Duration,
    wants_everything: bool,
    /// How many save points have begun, and how many of those have ended.
    begun: u64,
    ended: u64,
    /// Why the last save point failed, if it did.
    pub(crate) failure: Option<String>,
    /// Why the last save point that was asked for has not reached the world's replica, if it has not.
    unreplicated: Option<String>,
    /// Blocks written for each reason. One write may have several.
    pub(crate) by_reason: BTreeMap<String, u64>,
    pub(crate) save_points: u64,
    writer: Pool,
}

struct InFlight {
    blocks: Vec<SavedBlock>,
    players: Vec<Arc<PlayerRecord>>,
    state: WorldState,
    batch: RecordBatch,
}

struct Written {
    /// The blocks that the writer had to encode, by their place in the save point.
    encodings: Vec<(usize, Bytes)>,
    /// `Some` for a save point that was asked for.
    replicated: Option<Result<(), StoreError>>,
}

struct KnownPlayer {
    record: Arc<PlayerRecord>,
    is_durable: bool,
    has_left: bool,
}

impl Saver {
    pub(super) fn new(store: Arc<Store>, saved_state: WorldState, settings: SaveSettings) -> Self {
        Self {
            store,
            settings,
            records: UnsavedRecords::default(),
            in_flight: None,
            result: Mailbox::new(1),
            saved_state,
            players: BTreeMap::new(),
            begun_at: Duration::ZERO,
            autosaved_at: Duration::ZERO,
            trimmed_at: Duration::ZERO,
            wants_everything: false,
            begun: 0,
            ended: 0,
            failure: None,
            unreplicated: None,
            by_reason: Reasons::all()
                .iter_names()
                .map(|(name, _)| (name.to_lowercase(), 0))
                .collect(),
            save_points: 0,
            writer: Pool::for_bulk_io("save"),
        }
    }

    pub(crate) fn store(&self) -> &Arc<Store> {
        &self.store
    }

    /// Runs other writing. The job has the writer's thread whenever no save point wants that.
    pub(crate) fn run_aside<T: Send + 'static>(
        &self,
        job: impl FnOnce() -> T + Send + 'static,
    ) -> Mailbox<T> {
        let mut result = Mailbox::new(1);
        if let Some(ticket) = result.submit(&self.writer, Priority::Background, job) {
            ticket.detach();
        }
        result
    }

    /// Asks for a save point of everything as soon as possible, and returns its number.
    pub(crate) fn request(&mut self) -> u64 {
        self.wants_everything = true;
        self.begun + 1
    }

    /// How the save point of that number went, once it has ended.
    pub(crate) fn outcome(&self, number: u64) -> Option<Result<(), String>> {
        (self.ended >= number)
            .then(|| self.failure.clone().or(self.unreplicated.clone()).map_or(Ok(()), Err))
    }

    pub(crate) fn note_departure(&mut self, record: PlayerRecord) {
        self.players.insert(
            record.name.identity(),
            KnownPlayer { record: Arc::new(record), is_durable: false, has_left: true },
        );
    }

    /// The record of a player who has only just left, which the disk may not have yet.
    pub(crate) fn recent_record(&self, name: &PlayerName) -> Option<PlayerRecord> {
        self.players.get(&name.identity()).map(|known| PlayerRecord::clone(&known.record))
    }

    /// With `is_pressed`, the save point does not wait for the interval, unless the last one failed.
    pub(super) fn begin_if_due(
        &mut self,
        sim: &mut Sim,
        dimensions: &mut [DimensionBlocks],
        now: Duration,
        is_pressed: bool,
    ) {
        let is_autosave_due = now.saturating_sub(self.autosaved_at) >= AUTOSAVE_PERIOD;
        let everything = self.wants_everything || is_autosave_due;
        let is_due = everything
            || is_pressed && self.failure.is_none()
            || now.saturating_sub(self.begun_at)
                >= Duration::from_millis(self.settings.interval_ms.into());
        if self.in_flight.is_some() || !is_due {
            return;
        }
        let is_requested = std::mem::take(&mut self.wants_everything);
        self.begun_at = now;
        if is_autosave_due {
            self.autosaved_at = now;
        }
        let (state, players) = (sim.state(), self.changed_players(sim));
        let (mut blocks, fork) = (Vec::new(), sim.fork().clone());
        for (own, id) in dimensions.iter_mut().zip(sim.world.dimension_ids()) {
            blocks.extend(own.loaded.begin_saving(sim.dimension_mut(id), everything, &fork));
        }
        // The clock alone is no reason to wake the disk.
        let (game_time, day_time) = (self.saved_state.game_time, self.saved_state.day_time);
        let same_state = self.saved_state == WorldState { game_time, day_time, ..state.clone() };
        if !everything
            && same_state
            && blocks.is_empty()
            && players.is_empty()
            && self.records.is_empty()
        {
            return;
        }
        let (mut blocks, booked): (Vec<_>, _) =
            blocks.into_iter().map(|(saved, block)| ((saved.site, block), saved)).unzip();
        let (store, saved, changed_players) =
            (Arc::clone(&self.store), state.clone(), players.clone());
        let batch = self.records.batch();
        let RecordBatch { audit_entries, estates } = batch.clone();
        let retention = self.retention_if_due(now);
        let write = move || {
            let mut encodings = Vec::new();
            for (index, (_, stored)) in
                blocks.iter_mut().enumerate().filter(|(_, it)| it.1.encoded.is_none())
            {
                encodings
                    .push((index, stored.encoded.insert(stored.block.encode().into()).clone()));
            }
            let players = changed_players.into_iter().map(Arc::unwrap_or_clone).collect();
            store.write(SavePoint { state: saved, players, blocks, estates, audit_entries })?;
            if let Some((before_s, bytes_max)) = retention
                && let Err(cause) = store.trim_audit(before_s, bytes_max)
            {
                tracing::warn!("the audit log could not be trimmed: {cause}");
            }
            if is_autosave_due {
                store.flush();
            }
            Ok(Written { encodings, replicated: is_requested.then(|| store.replicate()) })
        };
        let ticket = self.result.submit(&self.writer, Priority::Normal, write);
        ticket.expect("the writer is idle while nothing is in flight").detach();
        self.in_flight = Some(InFlight { blocks: booked, players, state, batch });
        self.begun += 1;
    }

    /// The oldest time and the most bytes that the audit log is to keep.
    fn retention_if_due(&mut self, now: Duration) -> Option<(u64, u64)> {
        if now.saturating_sub(self.trimmed_at) < TRIM_PERIOD {
            return None;
        }
        self.trimmed_at = now;
        let SaveSettings { audit_days, audit_mib, .. } = self.settings;
        let before_s = self.records.wall_s(now).saturating_sub(u64::from(audit_days) * DAY_S);
        Some((before_s, u64::from(audit_mib) << 20))
    }

    pub(super) fn collect(&mut self, sim: &Sim, dimensions: &mut [DimensionBlocks]) {
        let Some(result) = self.result.take() else { return };
        let Some(InFlight { blocks, players, state, batch }) = self.in_flight.take() else {
            return;
        };
        self.ended += 1;
        for &SavedBlock { site, reasons, .. } in &blocks {
            let own = &mut dimensions[site.dimension.index()];
            own.loaded.end_saving(site.pos, reasons, result.is_ok());
            if result.is_ok() {
                own.far.note_saved(site.pos, reasons);
            }
        }
        if let Ok(Written { replicated: Some(replicated), .. }) = &result {
            self.unreplicated = replicated.as_ref().err().map(ToString::to_string);
        }
        for (index, bytes) in result.iter().flat_map(|it| &it.encodings) {
            let SavedBlock { site, revision, .. } = blocks[*index];
            if sim.dimension(site.dimension).map().revision(site.pos) == Some(revision) {
                dimensions[site.dimension.index()].loaded.keep_encoding(site.pos, bytes.clone());
            }
        }
        match (result.err().map(|cause| cause.to_string()), self.failure.take()) {
            (Some(cause), before) => {
                if before.is_none() {
                    tracing::error!("saving failed, and is tried again until it works: {cause}");
                }
                self.failure = Some(cause);
                return;
            }
            (None, Some(_)) => tracing::info!("saving works again"),
            (None, None) => {}
        }
        self.saved_state = state;
        self.records.forget(&batch);
        self.save_points += 1;
        for (name, reason) in Reasons::all().iter_names() {
            let count = blocks.iter().filter(|block| block.reasons.contains(reason)).count();
            *self.by_reason.entry(name.to_lowercase()).or_default() += count as u64;
        }
        for record in players {
            self.players
                .entry(record.name.identity())
                .and_modify(|known| known.is_durable = Arc::ptr_eq(&known.record, &record));
        }
        self.players.retain(|_, known| !(known.has_left && known.is_durable));
    }

    pub(super) fn is_writing(&self) -> bool {
        self.in_flight.is_some()
    }

    pub(super) fn has_begun_at(&self, now: Duration) -> bool {
        self.in_flight.is_some() && self.begun_at == now
    }

    pub(super) fn wait(&mut self) {
        self.result.wait_for_all();
    }

    pub(super) fn save_and_wait(
        &mut self,
        sim: &mut Sim,
        dimensions: &mut [DimensionBlocks],
        now: Duration,
    ) -> Result<(), String> {
        let number = self.request();
        loop {
            self.wait();
            self.collect(sim, dimensions);
            match self.outcome(number) {
                Some(outcome) => return outcome,
                None => self.begin_if_due(sim, dimensions, now, true),
            }
        }
    }

    fn changed_players(&mut self, sim: &Sim) -> Vec<Arc<PlayerRecord>> {
        let mut present =
            Vec::from_iter(sim.world.all_players().filter(|(_, it)| it.role().is_saved()));
        let changed =
            sim.fork().filter_map("save", &mut present, PLAYERS_PER_JOB, |(_, player)| {
                let (identity, record) = (player.name.identity(), player.record());
                let known = self.players.get(&identity);
                let is_same =
                    known.is_some_and(|it| it.is_durable && !it.has_left && *it.record == record);
                (!is_same).then(|| (identity, Arc::new(record)))
            });
        for (identity, record) in changed {
            self.players
                .insert(identity, KnownPlayer { record, is_durable: false, has_left: false });
        }
        self.players
            .values()
            .filter(|known| !known.is_durable)
            .map(|known| known.record.clone())
            .collect()
    }
}
