//! Time, weather, game rules, scores and the end of a match.

use loam_protocol::{EntityId, Text};

use super::World;
use crate::{
    map::DimensionId,
    state::{Criterion, Difficulty, Weather},
};

impl World {
    /// Ticks since the world began.
    #[inline]
    pub fn game_time(&self) -> u64 {
        self.clock.game_time()
    }

    /// Ticks since midnight.
    pub fn day_time(&self) -> u32 {
        self.clock.day_time()
    }

    /// Sets the ticks since midnight. Clients are told at the end of the tick.
    pub fn set_day_time(&mut self, ticks: u32) {
        self.clock.set_day_time(ticks);
    }

    /// From 0 in the dead of night to 1 by day, weather aside. Only the overworld has daylight.
    pub fn daylight(&self) -> f32 {
        if self.is_overworld() { self.clock.daylight() } else { 0.0 }
    }

    /// The weather is always clear outside the overworld.
    pub fn weather(&self) -> Weather {
        if self.is_overworld() { self.weather.weather() } else { Weather::Clear }
    }

    /// The weather lasts for `ticks`, or else for a random time.
    pub fn set_weather(&mut self, weather: Weather, ticks: Option<u32>) {
        self.weather.set(weather, ticks.map(|ticks| self.game_time() + u64::from(ticks)));
    }

    /// A game rule's value. A flag is 0 or 1, and a rule that does not exist is 0.
    pub fn rule(&self, name: &str) -> u32 {
        self.rules.get(name, &self.registry.rules)
    }

    /// Unlike the command, this checks neither the name nor the range.
    pub fn set_rule(&mut self, name: &str, value: u32) {
        self.rules.values.insert(name.to_owned(), value);
    }

    /// `false` for a rule that does not exist.
    pub fn is_rule_on(&self, name: &str) -> bool {
        self.rule(name) != 0
    }

    /// Sets the difficulty, as the command `difficulty` does.
    pub fn set_difficulty(&mut self, difficulty: Difficulty) {
        self.rules.difficulty = difficulty;
    }

    /// The difficulty, as the command of that name has set it.
    pub fn difficulty(&self) -> Difficulty {
        self.rules.difficulty
    }

    /// Adds one to the player's score in every objective that has this criterion.
    pub fn tally(&mut self, player: EntityId, criterion: Criterion) {
        if let Some(player) = self.players.get(player) {
            self.scripts.tally(&player.name, criterion);
        }
    }

    /// Ends the match with these words. The room then goes on to its next map.
    pub fn end_match(&mut self, result: Text) {
        self.tick.match_result = Some(result);
    }

    fn is_overworld(&self) -> bool {
        self.view.dimension == DimensionId::OVERWORLD
    }
}
