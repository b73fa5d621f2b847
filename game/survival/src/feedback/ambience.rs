//! What each player hears of the place that they are in: loops, splashes and now and then music.

use std::{cell::RefCell, ops::Range};

use glam::DVec3;
use loam_physics::{Body, Terrain};
use loam_protocol::{EntityId, Sound, SoundId, SoundPlace};
use loam_sim::{DimensionId, Player, World};
use loam_voxel::{Light, NodeDef, NodePos};
use rustc_hash::FxHashMap;

use crate::{
    util::{END, OVERWORLD, SECOND, UNDERWORLD, WorldExt},
    weather::{self, Fall},
};

const LOOPS: usize = 8;
/// Gains are whole steps, so that a small change sends nothing.
const GAIN_STEPS: f32 = 8.0;
const FADE_SECONDS: f32 = 2.5;
/// Going under water, or coming up, is heard at once.
const PLUNGE_FADE_SECONDS: f32 = 0.25;
const FIRST_MUSIC_SECONDS: Range<u64> = 40..100;
const NEXT_MUSIC_SECONDS: Range<u64> = 240..480;
/// The wind is at its strongest from this height up.
const GALE_Y: f32 = 140.0;
/// How far up the roof of a cave is looked for.
const ROOF_NODES_MAX: i32 = 24;
/// Where water is looked for, as x and z from the player.
const SHORE_SOUNDINGS: [(i32, i32); 8] =
    [(3, 3), (3, -3), (-3, 3), (-3, -3), (8, 0), (-8, 0), (0, 8), (0, -8)];

/// Sounds end with a player's stay, so none of this belongs in the saved world.
#[derive(Default)]
pub(crate) struct Ambience(RefCell<FxHashMap<EntityId, Listener>>);

struct Listener {
    /// Each loop that is playing, with its gain, in the order of [`Gains::by_name`].
    loops: [Option<(SoundId, f32)>; LOOPS],
    dimension: DimensionId,
    is_submerged: bool,
    /// The game time at which the player was last in water.
    last_wet: u64,
    music_due: u64,
    /// The speed in the tick before, since water has already slowed whoever is in it.
    sinking_speed: f32,
    random: fastrand::Rng,
}

/// What the place is like for one player.
struct Senses {
    /// A computer player does not.
    hears: bool,
    sinking_speed: f32,
    /// Where their feet are, if that is in water.
    wet_at: Option<DVec3>,
    is_submerged: bool,
    /// `Some` in the player's turn, and on going under or coming up.
    gains: Option<Box<Gains>>,
}

/// How loud each loop should be, from 0 to 1.
#[derive(Default)]
struct Gains {
    wind: f32,
    cave: f32,
    shore: f32,
    underwater: f32,
    rain: f32,
    underworld: f32,
    void: f32,
    border: f32,
}

impl Senses {
    fn of(world: &World, id: EntityId, player: &Player, was_submerged: bool) -> Self {
        let (body, terrain, hears) = (&player.body, world.terrain(), !player.role().is_computer());
        let is_wet = player.is_present() && terrain.liquid_at(body.position).is_some_and(is_water);
        let is_submerged = hears && terrain.liquid_at(body.eye()).is_some();
        let mixes = hears && (is_submerged != was_submerged || world.is_turn_of(id));
        Self {
            hears,
            sinking_speed: if player.is_present() { -body.velocity.y } else { 0.0 },
            wet_at: is_wet.then_some(body.position),
            is_submerged,
            gains: mixes.then(|| Gains::at(world, body, is_submerged)).flatten().map(Box::new),
        }
    }
}

impl Gains {
    /// `None` where the land is not loaded.
    fn at(world: &World, body: &Body, is_submerged: bool) -> Option<Self> {
        let gains = if is_submerged {
            Self { underwater: 1.0, ..Self::default() }
        } else if world.dimension_id() != OVERWORLD {
            let [underworld, void] =
                [UNDERWORLD, END].map(|it| f32::from(world.dimension_id() == it));
            Self { underworld, void, ..Self::default() }
        } else {
            let is_raining = weather::falling_at(world, body.position) == Some(Fall::Rain);
            gains_in_air(&world.terrain(), body, is_raining)?
        };
        let border = world.border().filter(|_| !body.mobility.is_ghost);
        Some(Self { border: border.map_or(0.0, |it| it.alarm(body.position)), ..gains })
    }

    fn by_name(self) -> [(&'static str, f32); LOOPS] {
        [
            ("wind", self.wind),
            ("cave", self.cave),
            ("shore", self.shore),
            ("underwater", self.underwater),
            ("rain", self.rain),
            ("underworld", self.underworld),
            ("void", self.void),
            ("border", self.border),
        ]
    }
}

impl Ambience {
    /// Two node reads for each player, and for one player in twenty a look around.
    pub(crate) fn tick(&self, world: &mut World) {
        let (listeners, now) = (&mut *self.0.borrow_mut(), world.game_time());
        let senses = world.filter_map_players(|id, player| {
            // Each player's own turn is among these.
            let is_due = (now + u64::from(id.0)).is_multiple_of(2);
            let was_submerged = || listeners.get(&id).is_some_and(|it| it.is_submerged);
            is_due.then(|| (id, Senses::of(world, id, player, was_submerged())))
        });
        for (id, senses) in senses {
            let listener = listeners.entry(id).or_insert_with(|| Listener::new(id, now));
            // Crossing over ends every sound.
            if std::mem::replace(&mut listener.dimension, world.dimension_id())
                != listener.dimension
            {
                listener.loops = Default::default();
            }
            listener.splash(world, &senses);
            let has_plunged = std::mem::replace(&mut listener.is_submerged, senses.is_submerged)
                != senses.is_submerged;
            if let Some(gains) = senses.gains {
                let seconds = if has_plunged { PLUNGE_FADE_SECONDS } else { FADE_SECONDS };
                listener.mix_loops(world, id, *gains, seconds);
            }
            if senses.hears && !has_plunged && world.is_turn_of(id) {
                listener.play_music(world, id);
            }
        }
    }

    pub(crate) fn forget(&self, player: EntityId) {
        self.0.borrow_mut().remove(&player);
    }
}

impl Listener {
    fn new(id: EntityId, now: u64) -> Self {
        let mut random = fastrand::Rng::with_seed(now << 32 | u64::from(id.0));
        Self {
            loops: Default::default(),
            dimension: OVERWORLD,
            is_submerged: false,
            last_wet: now,
            music_due: now + random.u64(FIRST_MUSIC_SECONDS) * SECOND,
            sinking_speed: 0.0,
            random,
        }
    }

    fn splash(&mut self, world: &mut World, senses: &Senses) {
        let speed = std::mem::replace(&mut self.sinking_speed, senses.sinking_speed);
        let Some(place) = senses.wet_at else { return };
        // Bobbing at the surface is not a new splash each time.
        let now = world.game_time();
        if now - std::mem::replace(&mut self.last_wet, now) > SECOND {
            let gain = (0.35 + speed / 20.0).clamp(0.35, 1.0);
            world.play_sound(None, Sound { gain, ..Sound::new("splash", SoundPlace::At(place)) });
        }
    }

    fn mix_loops(&mut self, world: &mut World, id: EntityId, gains: Gains, seconds: f32) {
        for ((name, gain), playing) in gains.by_name().into_iter().zip(&mut self.loops) {
            let gain = (gain * GAIN_STEPS).round() / GAIN_STEPS;
            match *playing {
                None if gain > 0.0 => {
                    let sound = Sound {
                        gain,
                        looped: true,
                        fade_in_s: seconds,
                        ..Sound::new(name, SoundPlace::Local)
                    };
                    *playing = Some((world.play_sound(Some(id), sound), gain));
                }
                Some((sound, old)) if old != gain => {
                    world.fade_sound(Some(id), sound, gain, seconds);
                    *playing = (gain > 0.0).then_some((sound, gain));
                }
                _ => {}
            }
        }
    }

    fn play_music(&mut self, world: &mut World, id: EntityId) {
        if world.game_time() >= self.music_due {
            self.music_due = world.game_time() + self.random.u64(NEXT_MUSIC_SECONDS) * SECOND;
            world.play_sound(
                Some(id),
                Sound { is_music: true, ..Sound::new("music", SoundPlace::Local) },
            );
        }
    }
}

/// `None` where the land is not loaded.
fn gains_in_air(terrain: &Terrain, body: &Body, is_raining: bool) -> Option<Gains> {
    let eye = NodePos::containing(body.eye());
    let sky = terrain.map.light(eye)?.sky();
    let openness = (f32::from(sky) / f32::from(Light::SUN_LEVEL)).powi(2);
    let height = (body.position.y as f32 / GALE_Y).clamp(0.0, 1.0);
    let is_cave = sky == 0 && is_under_rock(terrain, eye);
    let has_water = |&&(x, z): &&(i32, i32)| {
        (2..=5).any(|down| is_water(terrain.def_at(eye.offset(x, -down, z))))
    };
    let water =
        SHORE_SOUNDINGS.iter().filter(has_water).count() as f32 / SHORE_SOUNDINGS.len() as f32;
    Some(Gains {
        wind: openness * (0.3 + 0.7 * height),
        cave: f32::from(is_cave),
        shore: water.sqrt() * (0.3 + 0.7 * openness),
        rain: if is_raining && !is_cave { 0.25 + 0.75 * openness } else { 0.0 },
        ..Gains::default()
    })
}

/// Tells a cave from a shuttered hut.
fn is_under_rock(terrain: &Terrain, eye: NodePos) -> bool {
    let mut above = (1..=ROOF_NODES_MAX).map(|up| terrain.def_at(eye.offset(0, up, 0)));
    above.find(|def| def.solid).is_none_or(|roof| roof.groups.contains_key("cracky"))
}

fn is_water(def: &NodeDef) -> bool {
    def.liquid.is_some() && def.groups.contains_key("water")
}
