//! Wheels on rails. In each node, a cart follows the straight line between the rail's two ends.

use glam::{DVec3, Vec3, Vec3Swizzles};
use loam_voxel::{Drive, Face, Node, NodePos, Rolling};

use crate::{Body, INPUT_SECONDS, Input, Ride, Stance, Step, Terrain, aabb::snap};

/// A cart moves at least this far into the next node, so that the next step finds that node's rail.
const OVERLAP: f64 = 1.0 / 512.0;

impl Terrain<'_> {
    /// The node of the rail on which something at `point` stands.
    fn rail_under(&self, point: DVec3) -> Option<NodePos> {
        let feet = NodePos::containing(point + DVec3::Y * 0.1);
        let is_slope = |pos| {
            let ends = self.def_at(pos).rail_ends(0);
            ends.is_some_and(|[_, (_, rise)]| rise > 0) && point.y < feet.centre().y - 0.3
        };
        let below = Some(feet.neighbour(Face::Down)).filter(|&pos| is_slope(pos));
        self.def_at(feet).rail.map(|_| feet).or(below)
    }
}

impl Body {
    /// Moves a cart along its rail. Returns `None` if it is not on one.
    pub(crate) fn roll(&mut self, ride: Ride, input: Input, terrain: &Terrain) -> Option<Step> {
        let pos = terrain.rail_under(self.position)?;
        let def = terrain.def_at(pos);
        let (rail, ends) = (def.rail?, def.rail_ends(terrain.map.node(pos).param2)?);
        let beyond = ends.map(|(side, rise)| pos.neighbour(side).offset(0, rise, 0));
        if beyond.iter().any(|&next| next.is_in_world() && terrain.map.node(next) == Node::IGNORE) {
            return Some(Step::Held);
        }
        let is_blocked = beyond.map(|next| {
            terrain.def_at(next).solid
                || !next.is_in_world()
                || self.walls.is_some_and(|it| !it.contains(next))
        });
        let [from, to] = ends.map(|(side, rise)| {
            pos.centre() + side.normal().as_dvec3() * 0.5 + DVec3::Y * (f64::from(rise) - 0.5)
        });
        let (direction, length) = (to - from).xz().as_vec2().normalize_and_length();

        let Rolling { friction, slope_pull, boost, brake, lean_speed, braked_speed, .. } =
            def.rolling;

        // A curve keeps all of the speed; only movement at right angles to the rail is lost.
        let (was, lean) = (self.velocity.xz(), input.heading().dot(direction));
        let mut speed =
            was.length() * (was.normalize_or_zero().dot(direction) * 2.0).clamp(-1.0, 1.0);
        let towards = |speed: f32, target: f32, rate: f32| {
            speed + (target - speed).clamp(-rate * INPUT_SECONDS, rate * INPUT_SECONDS)
        };
        speed = towards(speed - slope_pull * INPUT_SECONDS * ends[1].1 as f32, 0.0, friction);
        if lean != 0.0 && speed * lean.signum() < lean_speed {
            speed += lean * def.rolling.lean * INPUT_SECONDS;
        }
        speed = match rail.drive {
            Drive::None => speed,
            Drive::Brake => towards(speed, lean * braked_speed, brake),
            Drive::Boost if speed != 0.0 => towards(speed, ride.speed.copysign(speed), boost),
            Drive::Boost => f32::from(is_blocked[0]) - f32::from(is_blocked[1]),
        }
        .clamp(-ride.speed, ride.speed);

        let start = (self.position - from).xz().as_vec2().dot(direction).clamp(0.0, length);
        let (mut along, end) = (start + speed * INPUT_SECONDS, usize::from(speed > 0.0));
        if is_blocked[end] && (along - length / 2.0) * speed > 0.0 {
            (along, speed) = (length / 2.0, 0.0);
        }
        let (position, velocity) = if (0.0..=length).contains(&along) {
            (
                from.lerp(to, f64::from(along / length)),
                Vec3::new(direction.x, 0.0, direction.y) * speed,
            )
        } else {
            let (out, rest) = (ends[end].0.normal(), f64::from((along - length).max(-along)));
            ([from, to][end] + out.as_dvec3() * rest.max(OVERLAP), out.as_vec3() * speed.abs())
        };
        (self.position, self.velocity, self.fallen) = (snap(position), velocity, 0.0);
        self.stance.set(Stance::ON_GROUND, velocity == Vec3::ZERO);
        Some(Step::Moved)
    }
}
