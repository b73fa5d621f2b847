//! The course of a match: building, play, overtime, the pause between rounds, and the winner.

use std::collections::BTreeMap;

use glam::{DVec3, IVec3, Vec3};
use loam_protocol::{
    EntityId, Particle, ParticleSpawner, ParticleTexture, PlayerName, Sound, SoundPlace, SpawnerId,
    Text,
};
use loam_sim::{Audience, World};

use super::{
    announcements::{BANNER, announce, signal},
    field::Field,
    flags::{self, Flag, FlagState},
    snapshot::Snapshot,
    teams::Team,
};
use crate::util::{SECOND, short_name};

/// The last seconds of a stage are counted aloud.
const COUNTDOWN_SECONDS: u64 = 5;

/// A match's world is thrown away after it, so none of this is saved. Its methods run no hooks.
#[derive(Default)]
pub(super) struct Match {
    pub(super) stage: Stage,
    /// The game time at which the stage began.
    since: u64,
    /// The number of the round, from 1.
    pub(super) round: u32,
    pub(super) wins: [u32; 2],
    /// Captures and kills count within a round.
    pub(super) captures: [u32; 2],
    pub(super) kills: [u32; 2],
    pub(super) flags: [Flag; 2],
    pub(super) fighters: BTreeMap<EntityId, Fighter>,
    /// Each seat's score.
    pub(super) scores: BTreeMap<u8, Score>,
    snapshot: Snapshot,
    curtain: Option<SpawnerId>,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(super) enum Stage {
    #[default]
    Seating,
    Building,
    Playing,
    /// The next capture wins, wherever the captor's own flag is.
    Overtime,
    /// `Pause` and `Over` have the winner, if there is one.
    Pause(Option<Team>),
    Over(Option<Team>),
}

/// A seated player.
pub(super) struct Fighter {
    /// The game time until which they are out of play.
    pub(super) returns_at: Option<u64>,
    /// Where they last were within the bounds.
    pub(super) last_inside: DVec3,
}

/// What one player has done in the whole match.
pub(super) struct Score {
    pub(super) name: PlayerName,
    pub(super) team: Team,
    pub(super) captures: u32,
    pub(super) returns: u32,
    pub(super) kills: u32,
    pub(super) deaths: u32,
}

impl Stage {
    /// Whether flags can be taken and players hurt.
    pub(super) fn is_open(self) -> bool {
        matches!(self, Self::Playing | Self::Overtime)
    }

    fn rule(self) -> Option<&'static str> {
        match self {
            Self::Building => Some("ctf_build_seconds"),
            Self::Playing => Some("ctf_round_seconds"),
            Self::Overtime => Some("ctf_overtime_seconds"),
            Self::Pause(_) => Some("ctf_pause_seconds"),
            Self::Seating | Self::Over(_) => None,
        }
    }
}

pub(super) fn wins_needed(world: &World) -> u32 {
    world.rule("ctf_rounds").max(1)
}

pub(super) fn captures_needed(world: &World) -> u32 {
    world.rule("ctf_captures").max(1)
}

impl Match {
    pub(super) fn start(&mut self, world: &mut World, field: &Field) {
        self.snapshot = Snapshot::of(world, field.bounds);
        self.begin_round(world, field);
    }

    /// Rules are read afresh, so a change to one holds at once.
    pub(super) fn ticks_left(&self, world: &World) -> Option<u64> {
        let end = self.since + u64::from(world.rule(self.stage.rule()?)) * SECOND;
        Some(end.saturating_sub(world.game_time()))
    }

    pub(super) fn advance(&mut self, world: &mut World, field: &Field) {
        let Some(left) = self.ticks_left(world) else { return };
        let (leader, is_up) = (Team::ahead(self.captures), left == 0);
        let is_won = leader.is_some_and(|team| self.captures[team] >= captures_needed(world));
        match self.stage {
            Stage::Building if is_up => {
                self.enter(world, Stage::Playing);
                announce(world, Text::key("ctf-go"), None, ["horn"; 2]);
            }
            Stage::Playing if is_won || is_up && leader.is_some() => self.end_round(world, leader),
            Stage::Playing if is_up => {
                self.enter(world, Stage::Overtime);
                announce(world, Text::key("ctf-overtime"), None, ["horn"; 2]);
            }
            Stage::Overtime if is_up || leader.is_some() => {
                self.end_round(world, leader.or(Team::ahead(self.kills)));
            }
            Stage::Pause(_) if is_up => self.begin_round(world, field),
            Stage::Pause(_) => {}
            _ if left <= COUNTDOWN_SECONDS * SECOND && left.is_multiple_of(SECOND) => {
                world.play_sound(None, Sound::new("countdown", SoundPlace::Local));
            }
            _ => {}
        }
    }

    pub(super) fn credit(&mut self, world: &World, id: EntityId, change: impl FnOnce(&mut Score)) {
        let seating = world.player(id).and_then(|player| player.role().seating());
        if let Some(score) = seating.and_then(|seating| self.scores.get_mut(&seating.seat)) {
            change(score);
        }
    }

    fn enter(&mut self, world: &mut World, stage: Stage) {
        (self.stage, self.since) = (stage, world.game_time());
        if let Some(curtain) = self.curtain.take() {
            world.remove_spawner(curtain);
        }
    }

    fn begin_round(&mut self, world: &mut World, field: &Field) {
        self.snapshot.restore(world);
        let litter = world.entities().iter().filter(|(_, it)| short_name(&it.kind) != flags::KIND);
        for id in litter.map(|(id, _)| id).collect::<Vec<_>>() {
            world.entities_mut().remove(id);
        }
        self.round += 1;
        self.captures = [0; 2];
        self.kills = [0; 2];
        for fighter in self.fighters.values_mut() {
            fighter.returns_at = Some(world.game_time());
        }
        self.enter(world, Stage::Building);
        self.curtain = Some(world.add_spawner(None, curtain(field)));
        announce(world, Text::key("ctf-build").with("round", self.round), None, ["flag_home"; 2]);
    }

    fn end_round(&mut self, world: &mut World, winner: Option<Team>) {
        for flag in &mut self.flags {
            flag.state = FlagState::Home;
        }
        for due in self.fighters.values_mut().filter_map(|fighter| fighter.returns_at.as_mut()) {
            *due = world.game_time();
        }
        if let Some(team) = winner {
            self.wins[team] += 1;
        }
        world.remove_hud(Audience::Everyone, BANNER);
        // Drawn rounds must not make a match endless.
        let needed = wins_needed(world);
        if self.wins.iter().any(|&wins| wins >= needed) || self.round >= 2 * needed {
            let champion = Team::ahead(self.wins);
            self.enter(world, Stage::Over(champion));
            // The host puts the result in the chat.
            world.end_match(self.verdict());
            signal(world, champion, ["victory", "lament"]);
        } else {
            self.enter(world, Stage::Pause(winner));
            world.tell(Audience::Everyone, self.verdict());
            signal(world, winner, ["victory", "lament"]);
        }
    }

    /// The result of the round that has just ended, or of the match.
    pub(super) fn verdict(&self) -> Text {
        let of = |key, team: Team, counts: [u32; 2]| {
            let text = Text::key(key).with_arg("team", team.word());
            text.with("won", counts[team]).with("lost", counts[team.other()])
        };
        match self.stage {
            Stage::Over(Some(team)) => of("ctf-match-won", team, self.wins),
            Stage::Over(None) => Text::key("ctf-match-drawn"),
            Stage::Pause(Some(team)) if Team::ahead(self.captures).is_none() => {
                of("ctf-round-won-on-kills", team, self.kills)
            }
            Stage::Pause(Some(team)) => of("ctf-round-won", team, self.captures),
            _ => Text::key("ctf-round-drawn"),
        }
    }
}

/// Sparks that rise along the line which nobody may cross yet.
fn curtain(field: &Field) -> ParticleSpawner {
    let low = field.bounds.min();
    let high = field.bounds.max();
    let along = field.forward(Team::Red).abs();
    let across = (IVec3::new(1, 0, 1) - along).as_dvec3();
    let centre =
        field.middle().centre() * (1.0 - across) + low.centre().midpoint(high.centre()) * across;
    let spark = Particle::new(ParticleTexture::Picture("spark.png".to_owned()), centre);
    ParticleSpawner {
        particle: Particle {
            velocity: Vec3::Y * 1.5,
            size: 0.45,
            seconds: 3.0,
            glows: true,
            ..spark
        },
        position_spread: ((high.centre() - low.centre()) * across / 2.0).as_vec3() + Vec3::Y * 4.0,
        velocity_spread: Vec3::Y * 0.5,
        per_second: 160.0,
        seconds: None,
        attached: None,
    }
}
