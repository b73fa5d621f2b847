//! The parts of a world that belong to no one dimension.

mod builders;
mod clock;
mod hud;
mod outbox;
mod profile;
mod record;
mod rows;
mod rules;
mod scoreboard;
mod scripts;
mod timed_commands;
mod undo_history;
mod weather;

pub(crate) use self::{
    builders::{Builders, Unsettled, UnsettledPlaces},
    clock::Clock,
    hud::SharedHud,
    outbox::Outbox,
    scoreboard::{Objective, Scoreboard},
    undo_history::{Builder, Direction},
    weather::Spell,
};
pub use self::{
    clock::TICKS_PER_DAY,
    outbox::Audience,
    profile::{Cost, Profile},
    record::WorldState,
    rows::Rows,
    rules::{Difficulty, GameRules},
    scoreboard::{Criterion, Scores},
    scripts::{ScriptRecord, Scripts},
    timed_commands::TimedCommands,
    weather::{Weather, WeatherCycle},
};
