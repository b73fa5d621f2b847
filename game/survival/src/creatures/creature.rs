//! One creature: what it remembers, and the moves that all kinds have.

use glam::{DVec3, Vec2};
use loam_protocol::{EntityId, Figure, Sound, SoundPlace};
use loam_sim::{Entity, TypedState, World};
use loam_voxel::NodePos;
use serde::{Deserialize, Serialize};

use crate::{content::Species, util::WorldExt};

/// Ticks from one `on_think` to the next.
pub(super) const THINK_PERIOD: u8 = 5;
/// How far a creature with a post strays from it.
const POST_NODES: f64 = 6.0;

/// Times are the creature's age, in ticks. This is saved: add new fields at the end.
#[derive(Clone, Copy, Debug, Default, Serialize, Deserialize)]
pub(super) struct CreatureState {
    pub(super) health: i32,
    pub(super) afraid_until: i32,
    pub(super) in_love_until: i32,
    /// Until then it neither breeds nor attacks, and a villager waits on its customer.
    pub(super) resting_until: i32,
    pub(super) young_until: i32,
    /// How many times in a row an exploder has swollen, or a colossus has reared.
    pub(super) swelling: i32,
    /// The treats that a mount or a pet has taken.
    pub(super) treats: i32,
    /// How often a raider has struck the door before it.
    pub(super) door_hits: i32,
    /// When a villager was last at home or at ease.
    pub(super) settled_at: i32,
    /// Whether a villager has yet to shut its door.
    pub(super) has_opened_door: bool,
    /// Whether a player was near at its last look.
    pub(super) is_seen: bool,
    /// Whether a colossus has called up its minions.
    pub(super) has_called: bool,
    /// The id that the rope of its lead had.
    pub(super) rope: u32,
}

impl TypedState for CreatureState {
    /// Two of the numbers meant different things for different kinds. Each kind reads only its own.
    fn from_memory(memory: [i32; 8]) -> Self {
        let [health, afraid_until, in_love_until, resting_until, young_until, count, treats, _] =
            memory;
        Self {
            health,
            afraid_until,
            in_love_until,
            resting_until,
            young_until,
            treats,
            swelling: count,
            door_hits: count,
            settled_at: resting_until,
            has_opened_door: count != 0,
            ..Self::default()
        }
    }
}

/// A creature, as it was when it began to think.
#[derive(Clone, Copy)]
pub(super) struct Creature<'a> {
    pub(super) id: EntityId,
    pub(super) species: &'a Species,
    pub(super) place: DVec3,
    pub(super) age: i32,
    pub(super) state: CreatureState,
    pub(super) is_walking: bool,
    pub(super) on_ground: bool,
}

impl<'a> Creature<'a> {
    pub(super) fn new(id: EntityId, entity: &Entity, species: &'a Species) -> Self {
        Self {
            id,
            species,
            place: entity.body.position,
            age: entity.age.min(i32::MAX as u32 / 2) as i32,
            state: *entity.state.get::<CreatureState>(),
            is_walking: !entity.path.is_empty(),
            on_ground: entity.body.on_ground,
        }
    }

    pub(super) fn middle(&self) -> DVec3 {
        self.place + DVec3::Y * f64::from(self.species.size[1]) / 2.0
    }

    /// Where the nearest player within so many nodes stands.
    pub(super) fn nearest_player(&self, world: &World, nodes: f64) -> Option<DVec3> {
        let near = world.players_near(self.place, nodes).filter(|(_, it)| it.is_present());
        let places =
            near.map(|(_, it)| it.body.position).filter(|it| it.distance(self.place) < nodes);
        places.min_by(|a, b| a.distance(self.place).total_cmp(&b.distance(self.place)))
    }

    pub(super) fn is_afraid(&self) -> bool {
        self.state.afraid_until > self.age
    }

    pub(super) fn is_in_love(&self) -> bool {
        self.state.in_love_until > self.age
    }

    pub(super) fn is_resting(&self) -> bool {
        self.state.resting_until > self.age
    }

    pub(super) fn is_young(&self) -> bool {
        self.state.young_until > self.age
    }

    /// True for one think in each second.
    pub(super) fn is_new_second(&self) -> bool {
        self.age / i32::from(THINK_PERIOD) % 4 == 0
    }

    /// Changes the entity's state, and not this copy of it.
    pub(super) fn update(&self, world: &mut World, change: impl FnOnce(&mut CreatureState)) {
        world.entities_mut().update(self.id, |entity| change(entity.state.get_mut()));
    }

    /// Gives up its path, faces `point`, and walks straight at it; a negative speed backs away.
    pub(super) fn face(&self, world: &mut World, point: DVec3, speed: f32) {
        let way = (point - self.place).as_vec3().with_y(0.0);
        world.cancel_walk(self.id);
        world.entities_mut().update(self.id, |entity| {
            entity.path.clear();
            entity.look = loam_physics::Look::towards(way);
            entity.body.drive = Vec2::new(way.x, way.z).normalize_or_zero() * speed;
        });
    }

    pub(super) fn walk_to(&self, world: &mut World, point: DVec3, speed: f32) {
        world.entities_mut().update(self.id, |entity| entity.body.drive = Vec2::ZERO);
        world.queue_walk(self.id, NodePos::containing(point + DVec3::Y * 0.4), speed);
    }

    pub(super) fn roam(&self, world: &mut World, nodes: f64, speed: f32) {
        let way = DVec3::new(world.rng.f64() - 0.5, 0.0, world.rng.f64() - 0.5) * 2.0 * nodes;
        self.walk_to(world, self.place + way, speed);
    }

    pub(super) fn wander(&self, world: &mut World) {
        // A new walk also frees a creature that has got stuck.
        if world.one_in(if self.is_walking { 40 } else { 24 }) {
            self.roam(world, 7.0, self.species.speed * 0.4);
        } else if !self.is_walking
            && world.entities().get(self.id).is_some_and(|it| it.body.drive != Vec2::ZERO)
        {
            world.entities_mut().update(self.id, |entity| entity.body.drive = Vec2::ZERO);
        }
    }

    /// Wanders, but goes back when it has strayed.
    pub(super) fn keep_near(&self, world: &mut World, post: DVec3) {
        if post.distance(self.place) < POST_NODES {
            self.wander(world);
        } else if self.is_new_second() && !self.is_walking {
            self.walk_to(world, post, self.species.speed * 0.6);
        }
    }

    pub(super) fn hold_clip(&self, world: &mut World, clip: Option<&str>) {
        let own = &self.species.model;
        world.entities_mut().update(self.id, |entity| {
            if let Figure::Model { model, .. } = &mut entity.restyle().figure {
                *model = clip.map_or_else(|| own.clone(), |clip| format!("{own}#{clip}"));
            }
        });
    }

    /// Plays the sound of its kind for that mood.
    pub(super) fn call(&self, world: &mut World, mood: &str) {
        let sound =
            Sound::new(format!("{}_{mood}", self.species.voice), SoundPlace::At(self.place));
        world.play_sound(None, Sound { pitch: if self.is_young() { 1.4 } else { 1.0 }, ..sound });
    }
}
