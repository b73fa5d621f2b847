//! Spells of rain and thunder.

use std::ops::Range;

const GAP_TICKS: Range<u32> = 12_000..180_000;
const RAIN_TICKS: Range<u32> = 12_000..24_000;
const THUNDER_TICKS: Range<u32> = 3_600..15_600;

/// Each kind of weather includes those before it: a thunderstorm has rain.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Weather {
    Clear,
    Rain,
    Thunder,
}

/// The overworld's weather, which is saved with the world.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct WeatherCycle {
    pub(crate) rain: Spell,
    /// Thunder counts only while it rains.
    pub(crate) thunder: Spell,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(crate) struct Spell {
    pub(crate) is_on: bool,
    /// The game time at which the spell ends; `None` until that has been rolled.
    pub(crate) ends_at: Option<u64>,
}

impl WeatherCycle {
    pub(crate) fn weather(&self) -> Weather {
        match (self.rain.is_on, self.thunder.is_on) {
            (false, _) => Weather::Clear,
            (true, false) => Weather::Rain,
            (true, true) => Weather::Thunder,
        }
    }

    pub(crate) fn set(&mut self, weather: Weather, ends_at: Option<u64>) {
        self.rain = Spell { is_on: weather >= Weather::Rain, ends_at };
        let is_on = weather == Weather::Thunder;
        self.thunder = Spell { is_on, ends_at: ends_at.filter(|_| is_on) };
    }

    pub(crate) fn advance(&mut self, game_time: u64, rng: &mut fastrand::Rng) {
        for (spell, lasts) in [(&mut self.rain, RAIN_TICKS), (&mut self.thunder, THUNDER_TICKS)] {
            let roll =
                || game_time + u64::from(rng.u32(if spell.is_on { lasts } else { GAP_TICKS }));
            if *spell.ends_at.get_or_insert_with(roll) <= game_time {
                *spell = Spell { is_on: !spell.is_on, ends_at: None };
            }
        }
    }
}
