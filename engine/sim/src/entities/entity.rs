//! One thing that moves and is not a player.

use std::sync::Arc;

use glam::{DVec3, Vec2, Vec3};
use loam_items::Stack;
use loam_physics::{Flight, Look, LooseBody, Ride, Stance};
use loam_protocol::{Appearance, EntityId, Figure, Pose};
use loam_voxel::{BlockPos, NodePos};

use super::state::EntityState;
use crate::metadata::Fields;

const KEPT_FIELD: &str = "#kept";

/// An entity is saved with the block that it is in.
#[derive(Clone, Debug, PartialEq)]
pub struct Entity {
    /// The game's name for what it is.
    pub kind: Arc<str>,
    pub body: LooseBody,
    pub look: Look,
    /// Shared among entities that look alike: see [`restyle`](Self::restyle).
    pub appearance: Arc<Appearance>,
    /// Makes it a dropped item, which players pick up.
    pub stack: Option<Stack>,
    /// Ticks until the item can be picked up.
    pub pickup_delay: u16,
    /// Ticks that it has spent in active blocks.
    pub age: u32,
    /// [`Game::on_think`](crate::Game::on_think) is called once in so many ticks; never for 0.
    pub think_period: u8,
    /// Ticks for which its arm still swings.
    pub swing_ticks: u8,
    /// Where it is walking, last first, and at how many nodes a second.
    pub path: Vec<NodePos>,
    pub pace: f32,
    /// The game's own state, in a type of its choice. It is quicker to read than `fields`.
    pub state: EntityState,
    /// The game's own values, by name. Names that start with `#` are the engine's.
    pub fields: Fields,
    /// Makes it something that can be [mounted](crate::World::mount).
    pub ride: Option<Ride>,
    /// `is_passenger` and `mount` are set by [`World::mount`](crate::World::mount).
    pub is_passenger: bool,
    /// Ids are not saved, so after loading it is found again by its position.
    pub mount: Option<EntityId>,
}

impl Entity {
    /// Something of a player's size, at rest.
    pub fn new(kind: impl Into<Arc<str>>, figure: Figure, position: DVec3) -> Self {
        Self {
            kind: kind.into(),
            body: LooseBody {
                position,
                velocity: Vec3::ZERO,
                width: 0.6,
                height: 1.8,
                drive: Vec2::ZERO,
                friction: 12.0,
                floats: true,
                on_ground: false,
                flight: Flight::None,
            },
            look: Look::default(),
            appearance: Arc::new(Appearance {
                figure,
                name_tag: None,
                held: None,
                scale: 1.0,
                size: None,
                mount: None,
            }),
            stack: None,
            pickup_delay: 0,
            age: 0,
            think_period: 0,
            swing_ticks: 0,
            path: Vec::new(),
            pace: 0.0,
            state: EntityState::default(),
            fields: Fields::new(),
            ride: None,
            is_passenger: false,
            mount: None,
        }
    }

    /// Its appearance, to be changed for it alone.
    pub fn restyle(&mut self) -> &mut Appearance {
        Arc::make_mut(&mut self.appearance)
    }

    /// Notes that it is not one that the land would bring forth again, so that pruning spares it.
    pub fn keep(&mut self) {
        self.fields.insert(KEPT_FIELD.to_owned(), Vec::new());
    }

    pub fn is_kept(&self) -> bool {
        self.fields.contains_key(KEPT_FIELD)
    }

    /// What clients are sent every tick.
    pub fn pose(&self) -> Pose {
        let mut stance = if self.body.on_ground { Stance::ON_GROUND } else { Stance::empty() };
        stance.set(Stance::FLYING, self.body.flight != Flight::None || self.is_passenger);
        Pose {
            position: self.body.position,
            look: self.look,
            stance,
            swinging: self.swing_ticks > 0,
        }
    }

    pub(crate) fn block(&self) -> BlockPos {
        NodePos::containing(self.body.position).block()
    }
}
