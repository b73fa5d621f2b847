//! Weather, game rules, difficulty and timed commands: the state of a world that is not in any place.

use std::{collections::BTreeMap, ops::Range};

use crate::{DimensionId, TICKS_PER_DAY, World};

const GAP_TICKS: Range<u32> = 12_000..180_000;
const RAIN_TICKS: Range<u32> = 12_000..24_000;
const THUNDER_TICKS: Range<u32> = 3_600..15_600;
/// More timed commands are refused.
pub(crate) const TIMED_COMMANDS_MAX: usize = 4096;

/// The rules that the engine itself reads.
pub(crate) const ENGINE_RULES: [(&str, Rule); 4] = [
    ("daylight_cycle", Rule::Flag(true)),
    ("weather_cycle", Rule::Flag(true)),
    ("fall_damage", Rule::Flag(true)),
    ("random_ticks", Rule::Number { default: 3, max: 4096 }),
];

/// The kind of a game rule, with its default.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Rule {
    Flag(bool),
    Number { default: u32, max: u32 },
}

/// The engine only keeps it. What it means is up to the game.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub enum Difficulty {
    Peaceful,
    Easy,
    #[default]
    Normal,
    Hard,
}

/// Each includes those before it: a thunderstorm has rain.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Weather {
    Clear,
    Rain,
    Thunder,
}

/// Saved with the world.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Climate {
    pub(crate) rain: Spell,
    /// It counts only while it rains.
    pub(crate) thunder: Spell,
    pub(crate) difficulty: Difficulty,
    /// Those that have been set; a flag is 0 or 1.
    pub(crate) rules: BTreeMap<String, u32>,
    /// Each with the game time at which it is due, in that order.
    pub(crate) timed_commands: Vec<(u64, String)>,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(crate) struct Spell {
    pub(crate) is_on: bool,
    /// In game time; `None` until it has been rolled.
    pub(crate) ends_at: Option<u64>,
}

impl World {
    /// A flag is 0 or 1, and so is a rule that does not exist: 0.
    pub fn rule(&self, name: &str) -> u32 {
        self.climate.rules.get(name).copied().unwrap_or_else(|| {
            match self.registry.rules.get(name) {
                Some(&Rule::Flag(default)) => default.into(),
                Some(&Rule::Number { default, .. }) => default,
                None => 0,
            }
        })
    }

    /// Unlike the command, it checks neither the name nor the range.
    pub fn set_rule(&mut self, name: &str, value: u32) {
        self.climate.rules.insert(name.to_owned(), value);
    }

    /// `false` for a rule that does not exist.
    pub fn is_rule_on(&self, name: &str) -> bool {
        self.rule(name) != 0
    }

    /// As the command `difficulty` has set it.
    pub fn difficulty(&self) -> Difficulty {
        self.climate.difficulty
    }

    /// Always clear outside the overworld.
    pub fn weather(&self) -> Weather {
        match (self.climate.rain.is_on, self.climate.thunder.is_on) {
            _ if self.dimension.id != DimensionId::OVERWORLD => Weather::Clear,
            (false, _) => Weather::Clear,
            (true, false) => Weather::Rain,
            (true, true) => Weather::Thunder,
        }
    }

    /// For `ticks`, or for as long as chance has it.
    pub fn set_weather(&mut self, weather: Weather, ticks: Option<u32>) {
        let ends_at = ticks.map(|ticks| self.game_time + u64::from(ticks));
        self.climate.rain = Spell { is_on: weather >= Weather::Rain, ends_at };
        let is_on = weather == Weather::Thunder;
        self.climate.thunder = Spell { is_on, ends_at: ends_at.filter(|_| is_on) };
    }

    /// From 0 in the dead of night to 1 by day, weather aside.
    pub fn daylight(&self) -> f32 {
        if self.dimension.id != DimensionId::OVERWORLD {
            return 0.0;
        }
        let sun_height =
            -(self.day_time as f32 / TICKS_PER_DAY as f32 * std::f32::consts::TAU).cos();
        (sun_height * 2.0 + 0.75).clamp(0.0, 1.0)
    }

    pub(crate) fn advance_weather(&mut self) {
        let is_cycling = self.is_rule_on("weather_cycle");
        for (spell, lasts) in
            [(&mut self.climate.rain, RAIN_TICKS), (&mut self.climate.thunder, THUNDER_TICKS)]
        {
            let roll = || {
                self.game_time
                    + u64::from(self.rng.u32(if spell.is_on { lasts } else { GAP_TICKS }))
            };
            if is_cycling && *spell.ends_at.get_or_insert_with(roll) <= self.game_time {
                *spell = Spell { is_on: !spell.is_on, ends_at: None };
            }
        }
    }
}
