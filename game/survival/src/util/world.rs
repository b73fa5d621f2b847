//! Short ways for rules to ask about the world, and to show effects in it.

use glam::DVec3;
use loam_protocol::{
    EntityId, Figure, Particle, ParticleSpawner, ParticleTexture, Sound, SoundPlace,
};
use loam_sim::{Ctx, TICKS_PER_DAY, TICKS_PER_SECOND, World};
use loam_voxel::{Node, NodeDef, NodePos};

use super::{
    fields::FieldsExt,
    names::{full_name, short_name},
};

pub(crate) const SECOND: u64 = TICKS_PER_SECOND as u64;
/// The key in the world's storage for how much of the calendar has been skipped in bed.
pub(crate) const TICKS_SLEPT: &str = "ticks_slept";

pub(crate) trait WorldExt {
    /// The node's name without `loam:`, or its stand-in's. This is for materials such as dirt or
    /// obsidian: what a node does is in `NodeKinds`.
    fn name_at(&self, pos: NodePos) -> &str;
    fn name_of(&self, node: Node) -> &str;
    /// The node's value in a group; 0 if it is not in it.
    fn rating_at(&self, pos: NodePos, group: &str) -> i32;
    fn is_in(&self, pos: NodePos, group: &str) -> bool {
        self.rating_at(pos, group) > 0
    }
    /// Takes a name without `loam:`.
    fn node_named(&self, name: &str) -> Option<Node>;
    fn held_name(&self, player: EntityId) -> &str;
    fn held_rating(&self, player: EntityId, group: &str) -> i32;
    /// True for each player once a second, and for few players in any one tick.
    fn is_turn_of(&self, player: EntityId) -> bool;
    /// Whole days since the world was made.
    fn today(&self) -> u32;
    fn one_in(&mut self, chances: u32) -> bool;
    fn sound_at(&mut self, name: &str, point: DVec3);
    fn burst_particles(&mut self, texture: &str, point: DVec3, spread: f32, count: u16);
    /// One glowing speck of that size, which takes so many seconds from one point to the other.
    fn send_particle(&mut self, texture: &str, from: DVec3, to: DVec3, size: f32, seconds: f32);
}

impl WorldExt for World {
    fn name_at(&self, pos: NodePos) -> &str {
        self.name_of(self.node(pos))
    }

    fn name_of(&self, node: Node) -> &str {
        let nodes = &self.registry.nodes;
        short_name(&nodes.def(nodes.acting(node.content)).name)
    }

    fn rating_at(&self, pos: NodePos, group: &str) -> i32 {
        self.terrain().def_at(pos).groups.get(group).copied().unwrap_or(0)
    }

    fn node_named(&self, name: &str) -> Option<Node> {
        if name == "air" {
            Some(Node::AIR)
        } else {
            self.content_id(&full_name(name)).map(Node::new)
        }
    }

    fn held_name(&self, player: EntityId) -> &str {
        self.player(player).and_then(|player| player.held()).map_or("", |stack| stack.kind())
    }

    fn held_rating(&self, player: EntityId, group: &str) -> i32 {
        let items = &self.registry.items;
        let held = self.player(player).and_then(|it| it.held());
        held.map_or_else(|| items.rating("", group), |stack| items.rating_of(stack, group))
    }

    fn is_turn_of(&self, player: EntityId) -> bool {
        (self.game_time() + u64::from(player.0)).is_multiple_of(SECOND)
    }

    fn today(&self) -> u32 {
        let slept = self.storage.number(TICKS_SLEPT).unwrap_or(0);
        // A world begins in the morning, and a day in the night before.
        let ticks = self.game_time() + u64::from(slept) + u64::from(TICKS_PER_DAY / 4);
        (ticks / u64::from(TICKS_PER_DAY)) as u32
    }

    fn one_in(&mut self, chances: u32) -> bool {
        self.rng.u32(0..chances.max(1)) == 0
    }

    fn sound_at(&mut self, name: &str, point: DVec3) {
        self.play_sound(None, Sound::new(name, SoundPlace::At(point)));
    }

    fn send_particle(&mut self, texture: &str, from: DVec3, to: DVec3, size: f32, seconds: f32) {
        let speck = Particle::new(ParticleTexture::Picture(format!("{texture}.png")), from);
        let velocity = (to - from).as_vec3() / seconds;
        self.add_particle(Particle { velocity, size, seconds, glows: true, ..speck });
    }

    fn burst_particles(&mut self, texture: &str, point: DVec3, spread: f32, count: u16) {
        const SECONDS: f32 = 0.2;
        let glows = texture == "mote";
        let texture = ParticleTexture::Picture(format!("{texture}.png"));
        let size = 0.25 + spread * 0.3;
        self.add_spawner(
            None,
            ParticleSpawner {
                particle: Particle {
                    velocity: glam::Vec3::Y,
                    size,
                    seconds: 0.8,
                    glows,
                    ..Particle::new(texture, point)
                },
                position_spread: glam::Vec3::splat(spread),
                velocity_spread: glam::Vec3::splat(spread),
                per_second: f32::from(count) / SECONDS,
                seconds: Some(SECONDS),
                attached: None,
            },
        );
    }
}

/// Sets a node of the bundled game, by its name without `loam:`, and runs its hooks.
pub(crate) fn set_named(ctx: &mut Ctx, pos: NodePos, name: &str, param2: u8) -> Option<Node> {
    ctx.set_node(pos, Node { param2, ..ctx.world.node_named(name)? })
}

/// Whether something solid could be put there, and would trap nobody and cross no claim.
pub(crate) fn is_vacant(world: &World, pos: NodePos) -> bool {
    let space = loam_physics::Aabb::standing(floor_of(pos), 0.98, 0.98);
    world.terrain().def_at(pos).replaceable
        && world.may_harm(pos)
        && !world.targets_near(pos.centre(), 1.0).iter().any(|(_, body)| body.overlaps(&space))
}

/// Where the feet of a body that stands in the node are.
pub(crate) fn floor_of(pos: NodePos) -> DVec3 {
    pos.centre() - DVec3::Y * 0.5
}

/// The node that a body stands in. On a slab, that is the one above it.
pub(crate) fn feet_of(position: DVec3) -> NodePos {
    NodePos::containing(position + DVec3::Y * 0.6)
}

pub(crate) fn is_in_group(def: &NodeDef, group: &str) -> bool {
    def.groups.get(group).is_some_and(|&rating| rating > 0)
}

/// A model of the bundled game, with the texture of the same name.
pub(crate) fn figure_of(name: &str) -> Figure {
    Figure::Model { model: full_name(name), texture: format!("{name}.png") }
}
