//! Objectives, the scores in them, and the sidebar that shows one.
//!
//! Players' scores are kept by name, so that they can be shown and changed while the player is away.
//! Any other entity has no lasting id, and carries its scores in its fields.

use std::{cmp::Reverse, collections::BTreeMap, sync::Arc};

use loam_protocol::{EntityId, HudElement, HudKind, Text};

use crate::{Audience, World};

/// More are refused.
const OBJECTIVES_MAX: usize = 256;
/// Of players and other names, in all objectives together. More are refused.
const SCORES_MAX: usize = 65_536;
/// The sidebar shows the best so many.
const STANDINGS_MAX: usize = 15;
const SIDEBAR_HUD_NAME: &str = "sidebar";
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

pub(crate) enum Holder {
    Entity(EntityId),
    /// A player's, or any other. Letter case does not matter.
    Name(String),
}

#[derive(Clone, Debug, Default, PartialEq)]
pub(crate) struct Scoreboard {
    pub(crate) objectives: BTreeMap<String, Objective>,
    pub(crate) sidebar: Option<String>,
    pub(crate) last_serial: u64,
}

#[derive(Clone, Debug, PartialEq)]
pub(crate) struct Objective {
    /// Where entities keep it. It is new after a clearing, which so reaches those that are not loaded.
    pub(crate) field: String,
    pub(crate) criterion: Criterion,
    pub(crate) title: Text,
    /// Shared with the save point.
    pub(crate) scores: Arc<Scores>,
}

/// By name in lower case, with the name as it was spelled.
type Scores = BTreeMap<Arc<str>, (Arc<str>, i32)>;

impl Scoreboard {
    /// `holder` is a name in lower case.
    pub(crate) fn forget(&mut self, holder: &str) {
        for objective in self.objectives.values_mut().filter(|it| it.scores.contains_key(holder)) {
            Arc::make_mut(&mut objective.scores).remove(holder);
        }
    }

    fn new_field(&mut self) -> String {
        self.last_serial += 1;
        format!("{FIELD_PREFIX}{}", self.last_serial)
    }

    fn objective(&self, name: &str) -> Result<&Objective, Text> {
        self.objectives.get(name).ok_or_else(|| Text::key("objective-unknown").with("word", name))
    }
}

impl World {
    /// Adds one to the player's score in every objective that has this criterion.
    pub fn tally(&mut self, player: EntityId, criterion: Criterion) {
        let objectives =
            self.scoreboard().objectives.iter().filter(|(_, it)| it.criterion == criterion);
        let holder = Holder::Entity(player);
        for name in Vec::from_iter(objectives.map(|(name, _)| name.clone())) {
            let score = self.score(&holder, &name).unwrap_or(0).saturating_add(1);
            // A full scoreboard takes no newcomer, and there is no caller to tell.
            _ = self.set_score(&holder, &name, score);
        }
    }

    pub(crate) fn objective_names(&self) -> impl Iterator<Item = &str> {
        self.scoreboard().objectives.keys().map(String::as_str)
    }

    pub(crate) fn require_objective(&self, name: &str) -> Result<(), Text> {
        self.scoreboard().objective(name).map(drop)
    }

    /// One that exists keeps its scores, so that a function can declare it at every load.
    pub(crate) fn add_objective(
        &mut self,
        name: &str,
        criterion: Criterion,
        title: Text,
    ) -> Result<(), Text> {
        if let Some(objective) = self.objective_mut(name) {
            (objective.criterion, objective.title) = (criterion, title);
            return Ok(());
        }
        let board = &mut self.scripts.record.scoreboard;
        if board.objectives.len() >= OBJECTIVES_MAX {
            return Err(Text::key("scoreboard-full").with("max", OBJECTIVES_MAX));
        }
        let objective =
            Objective { field: board.new_field(), criterion, title, scores: Arc::default() };
        board.objectives.insert(name.to_owned(), objective);
        Ok(())
    }

    pub(crate) fn remove_objective(&mut self, name: &str) -> Result<(), Text> {
        self.clear_objective(name)?;
        let board = &mut self.scripts.record.scoreboard;
        board.objectives.remove(name);
        board.sidebar.take_if(|shown| shown == name);
        Ok(())
    }

    pub(crate) fn clear_objective(&mut self, name: &str) -> Result<(), Text> {
        self.require_objective(name)?;
        let field = self.scripts.record.scoreboard.new_field();
        if let Some(objective) = self.objective_mut(name) {
            (objective.field, objective.scores) = (field, Arc::default());
        }
        Ok(())
    }

    pub(crate) fn score(&self, holder: &Holder, objective: &str) -> Option<i32> {
        let objective = self.scoreboard().objectives.get(objective)?;
        match self.holder_name(holder) {
            Ok(name) => objective.scores.get(&*name.to_lowercase()).map(|&(_, score)| score),
            Err(id) => {
                let bytes = self.fields_of(id)?.get(&objective.field)?;
                Some(i32::from_le_bytes(bytes[..].try_into().ok()?))
            }
        }
    }

    pub(crate) fn score_or_zero(&self, holder: &Holder, objective: &str) -> Result<i32, Text> {
        self.require_objective(objective).map(|()| self.score(holder, objective).unwrap_or(0))
    }

    pub(crate) fn set_score(
        &mut self,
        holder: &Holder,
        objective: &str,
        score: i32,
    ) -> Result<(), Text> {
        let (board, old) = (self.scoreboard(), self.score(holder, objective));
        let field = &board.objective(objective)?.field;
        match self.holder_name(holder) {
            _ if old == Some(score) => {}
            Ok(name) => {
                let counts = board.objectives.values().map(|it| it.scores.len());
                if old.is_none() && counts.sum::<usize>() >= SCORES_MAX {
                    return Err(Text::key("score-full").with("max", SCORES_MAX));
                }
                let (key, entry) = (name.to_lowercase().into(), (name.into(), score));
                if let Some(objective) = self.objective_mut(objective) {
                    Arc::make_mut(&mut objective.scores).insert(key, entry);
                }
            }
            Err(id) => {
                let field = field.clone();
                if old.is_none() {
                    self.drop_stale_scores(id);
                }
                self.edit_fields(id, |fields| _ = fields.insert(field, score.to_le_bytes().into()));
            }
        }
        Ok(())
    }

    /// In one objective, or in all.
    pub(crate) fn reset_scores(&mut self, holder: &Holder, only: Option<&str>) -> Result<(), Text> {
        only.map(|name| self.require_objective(name)).transpose()?;
        let is_held =
            |name: &&str| only.is_none_or(|it| it == *name) && self.score(holder, name).is_some();
        for name in Vec::from_iter(self.objective_names().filter(is_held).map(str::to_owned)) {
            let key = self.holder_name(holder).map(str::to_lowercase);
            match (key, self.objective_mut(&name)) {
                (Ok(key), Some(objective)) => {
                    _ = Arc::make_mut(&mut objective.scores).remove(&*key)
                }
                (Err(id), Some(objective)) => {
                    let field = objective.field.clone();
                    self.edit_fields(id, |fields| _ = fields.remove(&field));
                }
                (_, None) => {}
            }
        }
        Ok(())
    }

    /// How many names have a score, and the best of them. Names that begin with `#` are left out.
    pub(crate) fn standings(
        &mut self,
        objective: &str,
    ) -> Result<(usize, Vec<(String, i32)>), Text> {
        let scores = Arc::clone(&self.scoreboard().objective(objective)?.scores);
        self.scripts.looks += scores.len() as u64;
        let shown = scores.iter().filter(|(key, _)| !key.starts_with('#'));
        let mut rows =
            Vec::from_iter(shown.map(|(key, (name, score))| (Reverse(*score), key, name)));
        let count = rows.len();
        if count > STANDINGS_MAX {
            rows.select_nth_unstable(STANDINGS_MAX);
            rows.truncate(STANDINGS_MAX);
        }
        rows.sort_unstable();
        Ok((count, rows.into_iter().map(|(score, _, name)| (name.to_string(), score.0)).collect()))
    }

    pub(crate) fn set_sidebar(&mut self, objective: Option<String>) -> Result<(), Text> {
        objective.as_deref().map(|name| self.require_objective(name)).transpose()?;
        let sidebar = &mut self.scripts.record.scoreboard.sidebar;
        self.scripts.is_sidebar_told &= *sidebar == objective;
        *sidebar = objective;
        Ok(())
    }

    /// Once a tick, however often its scores have changed.
    pub(crate) fn tell_sidebar(&mut self) {
        if std::mem::replace(&mut self.scripts.is_sidebar_told, true) {
            return;
        }
        let table = self.scoreboard().sidebar.clone().and_then(|name| {
            let title = self.scoreboard().objectives.get(&name)?.title.clone();
            Some(HudKind::Table { title, rows: self.standings(&name).ok()?.1 })
        });
        match table.map(|table| HudElement::new([1.0, 0.4], [0.0; 2], table)) {
            Some(element) => self.set_hud(Audience::Everyone, SIDEBAR_HUD_NAME, element),
            None => self.remove_hud(Audience::Everyone, SIDEBAR_HUD_NAME),
        }
    }

    fn scoreboard(&self) -> &Scoreboard {
        &self.scripts.record.scoreboard
    }

    fn objective_mut(&mut self, name: &str) -> Option<&mut Objective> {
        let board = &mut self.scripts.record.scoreboard;
        self.scripts.is_sidebar_told &= board.sidebar.as_deref() != Some(name);
        board.objectives.get_mut(name)
    }

    /// An error is the entity, which is no player.
    fn holder_name<'a>(&'a self, holder: &'a Holder) -> Result<&'a str, EntityId> {
        match *holder {
            Holder::Name(ref name) => Ok(name),
            Holder::Entity(id) => self.player(id).map(|player| player.name.as_str()).ok_or(id),
        }
    }

    /// Those of objectives that have been cleared or removed.
    fn drop_stale_scores(&mut self, id: EntityId) {
        let live = Vec::from_iter(self.scoreboard().objectives.values().map(|it| it.field.clone()));
        self.scripts.looks += live.len() as u64;
        self.edit_fields(id, |fields| {
            fields.retain(|field, _| !field.starts_with(FIELD_PREFIX) || live.contains(field))
        });
    }
}
