//! Objectives, the scores in them, and the sidebar that shows one.
//!
//! Players' scores are kept by name, so that they can be shown and changed while the player is away.
//! Any other entity has no lasting id, and carries its scores in its fields.

use std::{cmp::Reverse, collections::BTreeMap, sync::Arc};

use loam_protocol::Text;

/// More objectives are refused.
const OBJECTIVES_MAX: usize = 256;
/// The scores of players and other names, in all objectives together. More are refused.
const SCORES_MAX: usize = 65_536;
/// The sidebar shows the best so many.
const STANDINGS_MAX: usize = 15;
const FIELD_PREFIX: &str = "#score:";

/// What adds one to a player's score by itself.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub enum Criterion {
    /// Nothing does.
    #[default]
    Dummy,
    Deaths,
    /// The game counts this and the next, since it decides what a blow does.
    PlayerKills,
    CreatureKills,
    Dug,
    Placed,
    Joins,
}

impl Criterion {
    pub(crate) const ALL: [(&str, Self); 7] = [
        ("dummy", Self::Dummy),
        ("deaths", Self::Deaths),
        ("player_kills", Self::PlayerKills),
        ("creature_kills", Self::CreatureKills),
        ("dug", Self::Dug),
        ("placed", Self::Placed),
        ("joins", Self::Joins),
    ];

    pub(crate) fn named(name: &str) -> Option<Self> {
        Self::ALL.iter().find(|(known, _)| *known == name).map(|&(_, criterion)| criterion)
    }
}

#[derive(Clone, Debug, Default, PartialEq)]
pub(crate) struct Scoreboard {
    pub(crate) objectives: BTreeMap<String, Objective>,
    pub(crate) sidebar: Option<String>,
    pub(crate) last_serial: u64,
}

#[derive(Clone, Debug, PartialEq)]
pub(crate) struct Objective {
    /// The field in which entities keep their score. Clearing the objective picks a new field, and so
    /// also reaches entities that are not loaded.
    pub(crate) field: String,
    pub(crate) criterion: Criterion,
    pub(crate) title: Text,
    /// The scores are shared with the save point in flight.
    pub(crate) scores: Arc<Scores>,
}

/// Scores by name in lower case, with the name as it was spelled.
pub type Scores = BTreeMap<Arc<str>, (Arc<str>, i32)>;

impl Scoreboard {
    pub(crate) fn objective(&self, name: &str) -> Result<&Objective, Text> {
        self.objectives.get(name).ok_or_else(|| Text::key("objective-unknown").with("word", name))
    }

    pub(crate) fn objective_names(&self) -> impl Iterator<Item = &str> {
        self.objectives.keys().map(String::as_str)
    }

    /// Whether an entity's field is a score in an objective that has since been cleared or removed.
    pub(crate) fn is_stale_field(&self, field: &str) -> bool {
        field.starts_with(FIELD_PREFIX) && self.objectives.values().all(|it| it.field != field)
    }

    pub(super) fn insert(
        &mut self,
        name: &str,
        criterion: Criterion,
        title: Text,
    ) -> Result<(), Text> {
        if self.objectives.len() >= OBJECTIVES_MAX {
            return Err(Text::key("scoreboard-full").with("max", OBJECTIVES_MAX));
        }
        let objective =
            Objective { field: self.new_field(), criterion, title, scores: Arc::default() };
        self.objectives.insert(name.to_owned(), objective);
        Ok(())
    }

    pub(super) fn check_room_for_score(&self) -> Result<(), Text> {
        if self.objectives.values().map(|it| it.scores.len()).sum::<usize>() >= SCORES_MAX {
            return Err(Text::key("score-full").with("max", SCORES_MAX));
        }
        Ok(())
    }

    pub(super) fn new_field(&mut self) -> String {
        self.last_serial += 1;
        format!("{FIELD_PREFIX}{}", self.last_serial)
    }
}

impl Objective {
    /// The number in its field's name, which no other objective of the world has ever had.
    pub(super) fn serial(&self) -> Option<u64> {
        self.field.strip_prefix(FIELD_PREFIX)?.parse().ok()
    }

    /// The score of a name, in any letter case.
    pub(crate) fn score(&self, holder: &str) -> Option<i32> {
        self.scores.get(&*holder.to_lowercase()).map(|&(_, score)| score)
    }

    pub(super) fn set_score(&mut self, holder: &str, score: i32) {
        Arc::make_mut(&mut self.scores)
            .insert(holder.to_lowercase().into(), (holder.into(), score));
    }

    pub(super) fn reset_score(&mut self, holder: &str) {
        Arc::make_mut(&mut self.scores).remove(&*holder.to_lowercase());
    }

    /// How many names have a score, and the best of them. Names that begin with `#` are left out.
    pub(super) fn standings(&self) -> (usize, Vec<(String, i32)>) {
        let shown = self.scores.iter().filter(|(key, _)| !key.starts_with('#'));
        let mut rows =
            Vec::from_iter(shown.map(|(key, (name, score))| (Reverse(*score), key, name)));
        let count = rows.len();
        if count > STANDINGS_MAX {
            rows.select_nth_unstable(STANDINGS_MAX);
            rows.truncate(STANDINGS_MAX);
        }
        rows.sort_unstable();
        (count, rows.into_iter().map(|(score, _, name)| (name.to_string(), score.0)).collect())
    }
}
