//! Scores are stored one to a key, so that a save point writes only those that have changed.

use std::{
    collections::{BTreeMap, BTreeSet},
    sync::Arc,
};

use loam_sim::{Scores, WorldState};
use rocksdb::WriteBatch;

use crate::{
    Damage, StoreError,
    database::Database,
    encoding::{
        key,
        value::{decode_value, encode_value, first_version},
    },
};

/// The holder's name as it was spelled, and their score.
pub(crate) type ScoreRow = (String, i32);

first_version!(ScoreRow as (String, i32));

/// Each objective's scores, by its serial.
#[derive(Default)]
pub(super) struct ScoreTables(BTreeMap<u64, Arc<Scores>>);

/// What a writer knows of the scores in its database.
pub(super) struct StoredScores {
    tables: ScoreTables,
    /// Rows of writes that failed, which may be stored all the same.
    doubtful: BTreeSet<(u64, Arc<str>)>,
}

impl ScoreTables {
    pub(super) fn read(database: &Database) -> Result<Self, StoreError> {
        let mut tables = BTreeMap::<_, Scores>::new();
        for (key, value) in database.read_tagged(key::SCORE_TAG)? {
            let damaged = |damage| database.damaged(&key, damage);
            let (name, score): ScoreRow = decode_value(&key, &value).map_err(damaged)?;
            let (serial, holder) = key::score_in(&key).ok_or_else(|| damaged(Damage::Checksum))?;
            tables.entry(serial).or_default().insert(holder.into(), (name.into(), score));
        }
        Ok(Self(tables.into_iter().map(|(serial, scores)| (serial, Arc::new(scores))).collect()))
    }

    pub(super) fn take_from(state: &mut WorldState) -> Self {
        Self(
            state
                .scripts
                .scores_mut()
                .map(|(serial, scores)| (serial, std::mem::take(scores)))
                .collect(),
        )
    }

    /// Loam 0.1 kept scores in the state. A world that it wrote last has no rows, and keeps those.
    pub(super) fn put_into(mut self, state: &mut WorldState) {
        for (serial, scores) in state.scripts.scores_mut() {
            if let Some(stored) = self.0.remove(&serial) {
                *scores = stored;
            }
        }
    }

    fn get(&self, serial: u64, holder: &str) -> Option<&(Arc<str>, i32)> {
        self.0.get(&serial)?.get(holder)
    }

    /// The rows that `other` lacks, or has with another value.
    fn beyond<'a>(&'a self, other: &'a Self) -> impl Iterator<Item = (u64, Arc<str>)> {
        let changed = self.0.iter().filter(|&(serial, scores)| {
            !other.0.get(serial).is_some_and(|theirs| Arc::ptr_eq(theirs, scores))
        });
        changed.flat_map(move |(&serial, scores)| {
            let rows =
                scores.iter().filter(move |&(holder, row)| other.get(serial, holder) != Some(row));
            rows.map(move |(holder, _)| (serial, Arc::clone(holder)))
        })
    }
}

impl StoredScores {
    pub(super) fn new(tables: ScoreTables) -> Self {
        Self { tables, doubtful: BTreeSet::new() }
    }

    /// Adds to the batch what makes the stored scores `new`. Call [`confirm`](Self::confirm) once it is written.
    pub(super) fn add_changes(&mut self, new: &ScoreTables, batch: &mut WriteBatch) {
        self.doubtful.extend(new.beyond(&self.tables).chain(self.tables.beyond(new)));
        for (serial, holder) in &self.doubtful {
            let key = key::score(*serial, holder);
            match new.get(*serial, holder) {
                Some((name, score)) => {
                    batch.put(&key, encode_value(&key, &(name.to_string(), *score)))
                }
                None => batch.delete(key),
            }
        }
    }

    pub(super) fn confirm(&mut self, new: ScoreTables) {
        *self = Self::new(new);
    }
}
