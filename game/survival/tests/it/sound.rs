//! What players hear, through a real simulation.

use std::collections::BTreeMap;

use glam::DVec3;
use loam_protocol::{EntityId, Event, Sound, SoundId};
use loam_sim::{Audience, Cause, DimensionId, GameFactory, Pace, Registry, Sim, WorldState};
use loam_survival::Survival;
use loam_voxel::{Block, Layer, Light, Node, NodePos, Region};

use crate::content::assert_sound_exists;

/// A lone player on a stone plain whose top is at y = -1.
struct Stage {
    sim: Sim,
    player: EntityId,
    loops: BTreeMap<SoundId, Sound>,
    once: Vec<Sound>,
    messages: usize,
}

impl Stage {
    fn new() -> Self {
        let (game, state) = (
            Survival.make("creative", "".as_ref()).expect("the content loads"),
            WorldState::default(),
        );
        let registry = Registry::new(&*game, &state.names).expect("the content is valid");
        let mut sim = Sim::new(game, registry, state);
        let stone = Node::new(sim.world.content_id("loam:stone").expect("there is stone"));
        for pos in Region::between(NodePos::new(-16, -32, -16), NodePos::new(15, 159, 15)).blocks()
        {
            let sunlit = Block { light: Layer::uniform(Light::SUN), ..Block::filled(Node::AIR) };
            let block = if pos.0.y < 0 { Block::filled(stone) } else { sunlit };
            sim.dimension_mut(DimensionId::OVERWORLD).publish(pos, block, Default::default());
        }
        let player = sim.join("ada".parse().expect("it is a name"), None, loam_sim::Role::Player);
        Self { sim, player, loops: BTreeMap::new(), once: Vec::new(), messages: 0 }
    }

    fn fill(&mut self, [x, y, z]: [i32; 3], to: [i32; 3], name: &str) {
        let node = Node::new(self.sim.world.content_id(name).expect("the node is defined"));
        for pos in Region::between(NodePos::new(x, y, z), NodePos(to.into())).nodes() {
            self.sim.ctx(Cause::Rule).set_node(pos, node);
        }
        self.sim.dimension_mut(DimensionId::OVERWORLD).relight();
    }

    /// Returns the loops that are playing after that time.
    fn stay(&mut self, at: [f64; 3], ticks: u32) -> Vec<(&str, f32)> {
        self.sim.world.teleport(self.player, DVec3::from(at), None);
        for _ in 0..ticks {
            self.sim.tick(Pace::default());
            self.listen();
        }
        self.loops.values().map(|sound| (sound.name.as_str(), sound.gain)).collect()
    }

    fn listen(&mut self) {
        let events = self.sim.take_events().into_iter();
        for (.., event) in events.filter(|(_, to, _)| *to == Audience::Player(self.player)) {
            match event {
                Event::PlaySound(Some(id), sound) => {
                    assert_sound_exists(&sound.name);
                    if sound.looped {
                        self.loops.insert(id, sound);
                    } else {
                        self.once.push(sound);
                    }
                }
                Event::FadeSound { id, gain, .. } => {
                    self.loops.get_mut(&id).expect("only a playing loop is faded").gain = gain;
                    self.loops.retain(|_, sound| sound.gain > 0.0);
                }
                _ => continue,
            }
            self.messages += 1;
        }
    }

    fn heard(&self) -> Vec<&str> {
        self.once.iter().map(|sound| sound.name.as_str()).collect()
    }
}

#[test]
fn wind_grows_with_height_and_standing_still_sends_nothing() {
    let mut stage = Stage::new();
    assert_eq!(stage.stay([0.0, -0.5, 0.0], 200), [("wind", 0.25)]);
    assert_eq!(stage.messages, 1);
    assert_eq!(stage.stay([0.0, 150.0, 0.0], 20), [("wind", 1.0)]);
}

#[test]
fn a_cave_hums_and_a_dark_hut_does_not() {
    let mut stage = Stage::new();
    stage.fill([-1, -20, -1], [1, -17, 1], "air");
    stage.fill([5, 0, 5], [9, 4, 9], "loam:planks");
    stage.fill([6, 0, 6], [8, 3, 8], "air");
    stage.stay([0.0, -0.5, 0.0], 20);
    assert_eq!(stage.stay([0.0, -20.5, 0.0], 20), [("cave", 1.0)]);
    assert_eq!(stage.stay([7.0, -0.5, 7.0], 20), []);
}

#[test]
fn water_laps_splashes_once_and_closes_over_the_head() {
    let mut stage = Stage::new();
    stage.fill([2, -5, -9], [12, -1, 9], "loam:water_source");
    assert_eq!(stage.stay([0.0, -0.5, 0.0], 40), [("wind", 0.25), ("shore", 0.625)]);
    assert_eq!(stage.stay([6.0, -5.0, 0.0], 2), [("underwater", 1.0)]);
    assert_eq!(stage.stay([6.0, -0.5, 0.0], 5).len(), 2);
    stage.stay([6.0, -1.5, 0.0], 5);
    assert_eq!(stage.heard(), ["splash"]);
}

#[test]
fn music_is_rare() {
    let mut stage = Stage::new();
    stage.stay([0.0, -0.5, 0.0], 20 * 39);
    assert!(stage.once.is_empty());
    stage.stay([0.0, -0.5, 0.0], 20 * 200);
    assert_eq!(stage.heard(), ["music"]);
    assert!(stage.once[0].is_music);
}

#[test]
fn a_door_is_heard_to_open_and_close() {
    let mut stage = Stage::new();
    stage.fill([2, 0, 0], [2, 0, 0], "loam:door");
    let game = Survival.make("creative", "".as_ref()).expect("the content loads");
    for y in [0, 1] {
        game.on_used(&mut stage.sim.ctx(Cause::Rule), stage.player, NodePos::new(2, y, 0));
    }
    stage.listen();
    assert_eq!(stage.heard(), ["door_open", "door_close"]);
}
