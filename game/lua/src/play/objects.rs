//! How active Lua entities move. Each has an engine's entity, which is saved and shown for it, and which the
//! engine itself leaves where it is put.

use glam::DVec3;
use indexmap::IndexMap;
use loam_physics::{Aabb, Contact, Flight};
use loam_protocol::{EntityId, Figure};
use loam_sim::{Entity, TypedState, World};
use loam_voxel::NodePos;
use rustc_hash::FxBuildHasher;
use serde::{Deserialize, Serialize};

/// No box reaches further from its object, and nothing moves further along an axis in one tick.
const REACH_MAX: f64 = 8.0;
const STRIDE_MAX: f64 = 16.0;
/// Objects are looked for so much further than asked, since the engine knows where their feet are.
const FEET_SLACK: f64 = REACH_MAX;
/// A wider search goes through all objects.
const INDEXED_RADIUS_MAX: f64 = 48.0;

/// What the engine saves with a Lua entity.
///
/// This is a stored format, under the rule of [`TypedState`]: fields are only ever added at the end,
/// where an older entity reads as 0. They are of plain types, which no other crate can change.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub(crate) struct Saved {
    /// Tells it from an entity of the engine's own.
    pub(crate) is_lua: bool,
    /// It is removed when it is next found.
    pub(crate) is_transient: bool,
    /// From the object's position up to its feet.
    pub(crate) feet_height: f64,
    pub(crate) velocity: [f64; 3],
    pub(crate) rotation: [f64; 3],
    pub(crate) health: u16,
    pub(crate) guid: String,
    pub(crate) saved_at: u64,
    pub(crate) staticdata: Vec<u8>,
}

impl TypedState for Saved {}

/// The properties that decide how an object collides. The boxes are relative to its position.
#[derive(Clone, Copy, Default)]
pub(crate) struct Shape {
    pub(crate) collision: [DVec3; 2],
    pub(crate) selection: [DVec3; 2],
    pub(crate) is_physical: bool,
    pub(crate) meets_objects: bool,
    pub(crate) step_height: f64,
}

#[derive(Default)]
pub(crate) struct Object {
    position: DVec3,
    pub(crate) velocity: DVec3,
    pub(crate) acceleration: DVec3,
    shape: Shape,
    pub(crate) parent: Option<EntityId>,
    /// What stopped it in the last step on each axis, and its velocity before that.
    pub(crate) collisions: [Option<Collision>; 3],
    pub(crate) velocity_before: DVec3,
}

#[derive(Clone, Copy)]
pub(crate) enum Collision {
    Node(NodePos),
    Object(EntityId),
}

#[derive(Default)]
pub(crate) struct Objects {
    active: IndexMap<EntityId, Object, FxBuildHasher>,
}

impl Object {
    pub(crate) fn feet_height(&self) -> f64 {
        self.shape.selection[0].y
    }

    fn feet(&self) -> DVec3 {
        self.position + DVec3::Y * self.feet_height()
    }

    fn aabb(&self) -> Aabb {
        Aabb {
            min: self.position + self.shape.collision[0],
            max: self.position + self.shape.collision[1],
        }
    }
}

impl Objects {
    /// `None` if the place is outside the world, or too crowded.
    pub(crate) fn spawn(
        &mut self,
        world: &mut World,
        kind: &str,
        position: DVec3,
    ) -> Option<EntityId> {
        let saved = Saved { is_lua: true, is_transient: true, ..Saved::default() };
        let id = world.entities_mut().spawn(unseen_entity(kind, position, saved)).ok()?;
        self.active.insert(id, Object { position, ..Object::default() });
        Some(id)
    }

    /// Returns the kind and the state of a saved Lua entity that was not active.
    pub(crate) fn activate(&mut self, world: &World, id: EntityId) -> Option<(String, Saved)> {
        let entity = world.entities().get(id).filter(|_| !self.active.contains_key(&id))?;
        let saved = Some(entity.state.get::<Saved>()).filter(|it| it.is_lua)?.into_owned();
        let feet = DVec3::Y * saved.feet_height;
        let shape = Shape { selection: [feet; 2], ..Shape::default() };
        self.active.insert(
            id,
            Object {
                position: entity.body.position - feet,
                velocity: saved.velocity.into(),
                shape,
                ..Object::default()
            },
        );
        Some((entity.kind.to_string(), saved))
    }

    pub(crate) fn deactivate(&mut self, id: EntityId) {
        self.active.swap_remove(&id);
    }

    pub(crate) fn get_mut(&mut self, id: EntityId) -> Option<&mut Object> {
        self.active.get_mut(&id)
    }

    /// Of an object or a player. What is attached is where its parent is.
    pub(crate) fn position(&self, world: &World, id: EntityId) -> Option<DVec3> {
        match self.active.get(&id) {
            Some(object) => object
                .parent
                .and_then(|parent| self.position(world, parent))
                .or(Some(object.position)),
            None => world.player(id).map(super::shown_position),
        }
    }

    pub(crate) fn set_position(&mut self, world: &mut World, id: EntityId, position: DVec3) {
        if let Some(object) = self
            .active
            .get_mut(&id)
            .filter(|_| position.is_finite() && NodePos::containing(position).is_in_world())
        {
            object.position = position;
            world.entities_mut().update(id, |entity| entity.body.position = object.feet());
        }
    }

    pub(crate) fn set_shape(&mut self, world: &mut World, id: EntityId, mut shape: Shape) {
        let Some(object) = self.active.get_mut(&id) else { return };
        for corners in [&mut shape.collision, &mut shape.selection] {
            let [a, b] = corners.map(|it| {
                if it.is_nan() {
                    DVec3::ZERO
                } else {
                    it.clamp(DVec3::splat(-REACH_MAX), DVec3::splat(REACH_MAX))
                }
            });
            *corners = [a.min(b), a.max(b)];
        }
        object.shape = Shape { step_height: shape.step_height.clamp(0.0, REACH_MAX), ..shape };
        let size = (shape.selection[1] - shape.selection[0]).as_vec3();
        world.entities_mut().update(id, |entity| {
            (entity.body.position, entity.body.width, entity.body.height) =
                (object.feet(), size.x.max(size.z), size.y);
            if entity.state.get::<Saved>().feet_height != object.feet_height() {
                entity.state.get_mut::<Saved>().feet_height = object.feet_height();
            }
        });
    }

    /// The objects and the players whose position is in the box.
    pub(crate) fn within(&self, world: &World, space: Aabb) -> Vec<(EntityId, DVec3)> {
        let (middle, radius) = ((space.min + space.max) / 2.0, space.min.distance(space.max) / 2.0);
        let mut ids = if radius <= INDEXED_RADIUS_MAX {
            let players = world.players().map(|(id, _)| id);
            Vec::from_iter(
                world.entities().near(middle, radius + FEET_SLACK).map(|(id, _)| id).chain(players),
            )
        } else {
            Vec::from_iter(self.active.keys().copied().chain(world.player_ids()))
        };
        ids.sort_unstable();
        let places = ids.into_iter().filter_map(|id| Some((id, self.position(world, id)?)));
        places.filter(|(_, at)| at.cmpge(space.min).all() && at.cmple(space.max).all()).collect()
    }

    /// The objects that are no longer in an active block, and whether the engine still has each.
    pub(crate) fn strays(&self, world: &World) -> Vec<(EntityId, bool)> {
        let stray = |(&id, object): (&EntityId, &Object)| match world.entities().get(id) {
            None => Some((id, false)),
            Some(_) => (object.parent.is_none()
                && !world.is_active(NodePos::containing(object.feet()))
                && !world.is_active(NodePos::containing(object.position)))
            .then_some((id, true)),
        };
        self.active.iter().filter_map(stray).collect()
    }

    /// Moves every object. Returns those that the engine has removed, as a command may.
    pub(crate) fn step(&mut self, world: &mut World, seconds: f64) -> Vec<EntityId> {
        let mut gone = Vec::new();
        for index in 0..self.active.len() {
            let Some((&id, object)) = self.active.get_index_mut(index) else { break };
            let Some(entity) = world.entities().get(id) else {
                gone.push(id);
                continue;
            };
            // A command may have moved it.
            if !entity.body.position.abs_diff_eq(object.feet(), 1e-3) {
                object.position = entity.body.position - DVec3::Y * object.feet_height();
            }
            object.collisions = [None; 3];
            let (before, parent) = (object.position, object.parent);
            let position = match parent {
                Some(parent) => self.position(world, parent).unwrap_or(before),
                None => self.advance(world, id, index, seconds),
            };
            if position != before {
                self.set_position(world, id, position);
            }
        }
        gone
    }

    /// Returns where the object gets to.
    fn advance(&mut self, world: &World, id: EntityId, index: usize, seconds: f64) -> DVec3 {
        let object = &self.active[index];
        let (position, shape) = (object.position, object.shape);
        let mut velocity = object.velocity + object.acceleration * seconds;
        let wanted = ((object.velocity + velocity) / 2.0 * seconds)
            .clamp(DVec3::splat(-STRIDE_MAX), DVec3::splat(STRIDE_MAX));
        if !shape.is_physical || wanted == DVec3::ZERO {
            self.active[index].velocity = velocity;
            return position + wanted;
        }
        let (others, boxes): (Vec<_>, Vec<_>) = if shape.meets_objects {
            self.obstacles(world, id, object, wanted.length()).unzip()
        } else {
            Default::default()
        };
        // It waits for land that is not loaded.
        let Some(sweep) = world.terrain().sweep(&object.aabb(), wanted, shape.step_height, &boxes)
        else {
            return position;
        };
        let object = &mut self.active[index];
        object.velocity_before = velocity;
        for (axis, contact) in sweep.contacts.into_iter().enumerate() {
            object.collisions[axis] = contact.map(|contact| match contact {
                Contact::Node(pos) => Collision::Node(pos),
                Contact::Other(other) => Collision::Object(others[other]),
            });
            if contact.is_some() {
                velocity[axis] = 0.0;
            }
        }
        object.velocity = velocity;
        position + sweep.moved
    }

    fn obstacles<'a>(
        &'a self,
        world: &'a World,
        id: EntityId,
        object: &Object,
        stride: f64,
    ) -> impl Iterator<Item = (EntityId, Aabb)> + 'a {
        let reach = (object.shape.collision[1] - object.shape.collision[0]).length() + stride + 2.0;
        let is_in_way = move |other: &&Object| {
            other.shape.is_physical && other.shape.meets_objects && other.parent.is_none()
        };
        let entities =
            world.entities().near(object.position, reach).filter(move |&(other, _)| other != id);
        let objects = entities.filter_map(move |(other, _)| {
            Some((other, self.active.get(&other).filter(is_in_way)?.aabb()))
        });
        // A rider is where their mount is, and nothing is stopped by what it is already inside.
        let players = world.players_near(object.position, reach).filter(|(_, it)| it.is_present());
        objects.chain(players.map(|(other, it)| (other, it.body.aabb())))
    }
}

/// The engine's entity for a Lua entity that has no looks yet.
pub(crate) fn unseen_entity(kind: &str, position: DVec3, saved: Saved) -> Entity {
    let mut entity = Entity::new(kind, Figure::Hidden, position);
    entity.body.flight = Flight::ThroughNodes;
    // Only the mod knows what it is worth.
    entity.keep();
    *entity.state.get_mut() = saved;
    entity
}

/// Mods may compute anything.
pub(crate) fn finite(vector: DVec3) -> DVec3 {
    if vector.is_nan() { DVec3::ZERO } else { vector.clamp(DVec3::splat(-1e6), DVec3::splat(1e6)) }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn an_entitys_state_keeps_its_stored_form() {
        let saved = Saved {
            is_lua: true,
            is_transient: false,
            feet_height: 0.5,
            velocity: [1.0, 2.0, 3.0],
            rotation: [4.0, 5.0, 6.0],
            health: 7,
            guid: "g".to_owned(),
            saved_at: 8,
            staticdata: vec![9],
        };
        let floats = [0.5, 1.0, 2.0, 3.0, 4.0, 5.0, 6.0].map(f64::to_le_bytes).concat();
        let bytes = [&[1_u8, 0][..], &floats[..], &[7, 1, b'g', 8, 1, 9][..]].concat();
        assert_eq!(postcard::to_stdvec(&saved).unwrap(), bytes);
    }
}
