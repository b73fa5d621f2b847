//! What the server has put on the player's screen.

use std::{collections::BTreeMap, sync::Arc, time::Duration};

use loam_items::ItemRegistry;
use loam_physics::INPUT_SECONDS;
use loam_protocol::{
    Abilities, BorderSight, Clock, Completions, Form, Heavens, HudElement, Outlook, RosterEntry,
    Selection, Sky, Text, Vitals,
};
use rustc_hash::FxHashMap;

const TITLE_BYTES_MAX: usize = 8 << 10;

#[derive(Clone, Debug, PartialEq)]
pub struct Screen {
    /// HUD elements by name, each with the time at which it was set.
    pub hud: BTreeMap<String, (HudElement, Duration)>,
    /// The form that is open, whether the server showed it or the player opened their inventory.
    pub form: Option<Form>,
    /// The cause of death, while the player is dead.
    pub death: Option<Text>,
    pub vitals: Vitals,
    pub abilities: Abilities,
    pub sky: Sky,
    pub heavens: Heavens,
    pub outlook: Outlook,
    /// What items are called, where the server has said so itself.
    pub titles: Arc<FxHashMap<String, Text>>,
    pub day_night_ratio: Option<f32>,
    /// The time of day runs on between the server's messages.
    pub clock: Clock,
    /// The player list, as of the last [`Play::ask_roster`](crate::Play::ask_roster).
    pub roster: Vec<RosterEntry>,
    pub completions: Completions,
    pub selection: Selection,
    /// The claims and regions that the player has asked to see.
    pub outlines: Vec<loam_protocol::Outline>,
    /// The border's walls move on between the server's messages.
    pub(crate) border: Option<BorderSight>,
}

impl Default for Screen {
    fn default() -> Self {
        Self {
            hud: BTreeMap::new(),
            form: None,
            death: None,
            vitals: Vitals::FULL,
            abilities: Abilities::default(),
            sky: Sky::default(),
            heavens: Heavens::USUAL,
            outlook: Outlook::default(),
            titles: Arc::default(),
            day_night_ratio: None,
            clock: Clock::default(),
            roster: Vec::new(),
            completions: Completions::default(),
            selection: Selection::default(),
            outlines: Vec::new(),
            border: None,
        }
    }
}

impl Screen {
    /// A new element is ignored if the HUD is full.
    pub(crate) fn set_hud(&mut self, name: String, element: HudElement, now: Duration) {
        if self.hud.len() < HudElement::SHOWN_MAX || self.hud.contains_key(&name) {
            self.hud.insert(name, (element, now));
        }
    }

    /// A title that is too long, or of an item that is not defined, is ignored.
    pub(crate) fn add_titles(&mut self, titles: Vec<(String, Text)>, items: &ItemRegistry) {
        let is_kept = |(item, title): &(String, Text)| {
            items.def(item).is_some() && title.to_field().len() <= TITLE_BYTES_MAX
        };
        Arc::make_mut(&mut self.titles).extend(titles.into_iter().filter(is_kept));
    }

    pub(crate) fn advance(&mut self, now: Duration, seconds: f32) {
        self.clock.time_of_day =
            (self.clock.time_of_day + self.clock.days_per_second * seconds).rem_euclid(1.0);
        if let Some(border) = &mut self.border {
            border.walls.advance((seconds / INPUT_SECONDS).into());
        }
        self.hud.retain(|_, (element, since)| {
            element.seconds.is_none_or(|seconds| now.saturating_sub(*since).as_secs_f32() < seconds)
        });
    }
}
