//! What command functions keep in a world. The host reads and runs the functions themselves.

use std::{collections::BTreeMap, sync::Arc};

use loam_protocol::{HudKind, PlayerName, Text};

use super::{Criterion, Objective, Scoreboard, Scores};

#[derive(Default)]
pub struct Scripts {
    pub record: ScriptRecord,
    /// The names that are offered as completions.
    pub function_names: Vec<String>,
    /// How many entities and scores commands have looked at, by which the host weighs their work.
    pub looks: u64,
    is_sidebar_stale: bool,
}

/// The part of [`Scripts`] that is saved with the world.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct ScriptRecord {
    pub(crate) scoreboard: Scoreboard,
    /// The game time at which each function is due.
    pub scheduled: BTreeMap<String, u64>,
}

impl ScriptRecord {
    /// Each objective's scores with its serial, for a store that keeps them apart from the rest.
    pub fn scores_mut(&mut self) -> impl Iterator<Item = (u64, &mut Arc<Scores>)> {
        self.scoreboard
            .objectives
            .values_mut()
            .filter_map(|it| Some((it.serial()?, &mut it.scores)))
    }
}

/// The scoreboard is changed through these methods, which note when the sidebar must be sent again.
impl Scripts {
    pub(crate) fn new(record: ScriptRecord) -> Self {
        Self { is_sidebar_stale: record.scoreboard.sidebar.is_some(), record, ..Self::default() }
    }

    pub(crate) fn scoreboard(&self) -> &Scoreboard {
        &self.record.scoreboard
    }

    /// An objective that exists keeps its scores, so that a function can declare it at every load.
    pub(crate) fn add_objective(
        &mut self,
        name: &str,
        criterion: Criterion,
        title: Text,
    ) -> Result<(), Text> {
        let Some(objective) = self.objective_mut(name) else {
            return self.record.scoreboard.insert(name, criterion, title);
        };
        (objective.criterion, objective.title) = (criterion, title);
        Ok(())
    }

    pub(crate) fn remove_objective(&mut self, name: &str) -> Result<(), Text> {
        self.clear_objective(name)?;
        let board = &mut self.record.scoreboard;
        board.objectives.remove(name);
        board.sidebar.take_if(|shown| shown == name);
        Ok(())
    }

    pub(crate) fn clear_objective(&mut self, name: &str) -> Result<(), Text> {
        self.scoreboard().objective(name)?;
        let field = self.record.scoreboard.new_field();
        if let Some(objective) = self.objective_mut(name) {
            (objective.field, objective.scores) = (field, Arc::default());
        }
        Ok(())
    }

    /// Sets the score of a player's name, or of any other.
    pub(crate) fn set_score(
        &mut self,
        holder: &str,
        objective: &str,
        score: i32,
    ) -> Result<(), Text> {
        match self.scoreboard().objective(objective)?.score(holder) {
            Some(old) if old == score => return Ok(()),
            Some(_) => {}
            None => self.scoreboard().check_room_for_score()?,
        }
        if let Some(objective) = self.objective_mut(objective) {
            objective.set_score(holder, score);
        }
        Ok(())
    }

    pub(crate) fn reset_score(&mut self, holder: &str, objective: &str) {
        if self.scoreboard().objective(objective).is_ok_and(|it| it.score(holder).is_some())
            && let Some(objective) = self.objective_mut(objective)
        {
            objective.reset_score(holder);
        }
    }

    /// Adds one to the player's score in every objective that has this criterion.
    pub(crate) fn tally(&mut self, player: &PlayerName, criterion: Criterion) {
        let objectives =
            self.scoreboard().objectives.iter().filter(|(_, it)| it.criterion == criterion);
        let scores =
            objectives.map(|(name, it)| (name.clone(), it.score(player.as_str()).unwrap_or(0)));
        for (objective, score) in Vec::from_iter(scores) {
            // A full scoreboard takes no newcomer, and there is no caller to tell.
            _ = self.set_score(player.as_str(), &objective, score.saturating_add(1));
        }
    }

    pub(crate) fn forget_player(&mut self, player: &PlayerName) {
        for objective in Vec::from_iter(self.scoreboard().objectives.keys().cloned()) {
            self.reset_score(player.as_str(), &objective);
        }
    }

    /// How many names have a score in the objective, and the best of them.
    pub(crate) fn standings(
        &mut self,
        objective: &str,
    ) -> Result<(usize, Vec<(String, i32)>), Text> {
        let objective = self.record.scoreboard.objective(objective)?;
        self.looks += objective.scores.len() as u64;
        Ok(objective.standings())
    }

    pub(crate) fn set_sidebar(&mut self, objective: Option<String>) -> Result<(), Text> {
        if let Some(name) = &objective {
            self.scoreboard().objective(name)?;
        }
        self.is_sidebar_stale |= self.record.scoreboard.sidebar != objective;
        self.record.scoreboard.sidebar = objective;
        Ok(())
    }

    /// Whether the sidebar has changed since the last call.
    pub(crate) fn take_sidebar_change(&mut self) -> bool {
        std::mem::take(&mut self.is_sidebar_stale)
    }

    pub(crate) fn sidebar(&mut self) -> Option<HudKind> {
        let name = self.scoreboard().sidebar.clone()?;
        let title = self.scoreboard().objectives.get(&name)?.title.clone();
        Some(HudKind::Table { title, rows: self.standings(&name).ok()?.1 })
    }

    fn objective_mut(&mut self, name: &str) -> Option<&mut Objective> {
        let board = &mut self.record.scoreboard;
        self.is_sidebar_stale |= board.sidebar.as_deref() == Some(name);
        board.objectives.get_mut(name)
    }
}
