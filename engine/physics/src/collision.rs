//! Sliding a box along obstacles, one axis at a time.

use std::cell::RefCell;

use glam::DVec3;
use loam_voxel::NodePos;

use crate::{Aabb, Terrain, aabb::snap};

/// The highest ledge that a body walks straight onto, in nodes.
pub(crate) const STEP_HEIGHT: f64 = 0.625;

/// A body touches what is nearer than this.
const CONTACT_NODES: f64 = 0.001;

thread_local! {
    static SCRATCH: RefCell<Vec<Aabb>> = const { RefCell::new(Vec::new()) };
}

impl Terrain<'_> {
    /// How far `body` gets along `wanted`. `None` if the land there is not loaded.
    pub fn slide(&self, body: &Aabb, wanted: DVec3) -> Option<DVec3> {
        let wanted = snap(wanted);
        Obstacles::within(self, &body.swept(wanted), |obstacles| obstacles.slide(body, wanted))
    }

    /// As [`slide`](Self::slide), but `others` are in the way too, the body climbs ledges up to `ledge`, and
    /// what stops it is named.
    pub fn sweep(&self, body: &Aabb, wanted: DVec3, ledge: f64, others: &[Aabb]) -> Option<Sweep> {
        let exact = |space: &Aabb| Aabb { min: snap(space.min), max: snap(space.max) };
        let (body, wanted, ledge) = (exact(body), snap(wanted), snap(DVec3::splat(ledge)).y);
        SCRATCH.with_borrow_mut(|boxes| {
            if !self.obstacles(&body.swept(wanted).swept(DVec3::Y * ledge), boxes) {
                return None;
            }
            let of_nodes = boxes.len();
            boxes.extend(others.iter().map(exact));
            let obstacles = Obstacles(boxes);
            let moved = match ledge > 0.0 {
                true => obstacles.slide_or_climb(&body, wanted, ledge),
                false => obstacles.slide(&body, wanted),
            };
            let contact = |axis: usize| {
                if moved[axis] == wanted[axis] {
                    return None;
                }
                // The body may have slid past its obstacle along a later axis.
                let path = body
                    .swept(moved * (DVec3::ONE - DVec3::AXES[axis]))
                    .moved(moved * DVec3::AXES[axis]);
                let ahead = path.swept(DVec3::AXES[axis] * CONTACT_NODES.copysign(wanted[axis]));
                let middle = |space: &Aabb| (space.min + space.max) / 2.0;
                let touching = boxes
                    .iter()
                    .enumerate()
                    .filter(|(_, it)| it.overlaps(&ahead) && !it.overlaps(&path));
                let distance = |space: &Aabb| middle(space).distance_squared(middle(&path));
                let (index, space) =
                    touching.min_by(|a, b| distance(a.1).total_cmp(&distance(b.1)))?;
                Some(match index.checked_sub(of_nodes) {
                    Some(other) => Contact::Other(other),
                    None => Contact::Node(NodePos::containing(middle(space))),
                })
            };
            Some(Sweep { moved, contacts: [0, 1, 2].map(contact) })
        })
    }
}

/// The outcome of [`Terrain::sweep`].
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Sweep {
    pub moved: DVec3,
    /// What stopped the body, on each axis.
    pub contacts: [Option<Contact>; 3],
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Contact {
    Node(NodePos),
    /// An index into the other bodies.
    Other(usize),
}

/// The collision boxes in and around the path of one body during one step.
pub(crate) struct Obstacles<'a>(&'a [Aabb]);

impl Obstacles<'_> {
    /// Runs `work` on the obstacles in `space`, unless some of that land is not loaded.
    pub(crate) fn within<R>(
        terrain: &Terrain,
        space: &Aabb,
        work: impl FnOnce(&Obstacles) -> R,
    ) -> Option<R> {
        SCRATCH.with_borrow_mut(|boxes| {
            let is_loaded = terrain.obstacles(space, boxes);
            is_loaded.then(|| work(&Obstacles(boxes)))
        })
    }

    pub(crate) fn overlap(&self, space: &Aabb) -> bool {
        self.0.iter().any(|obstacle| obstacle.overlaps(space))
    }

    /// How far `body` gets along `wanted`. An obstacle that the body is already inside does not
    /// stop it.
    pub(crate) fn slide(&self, body: &Aabb, wanted: DVec3) -> DVec3 {
        let mut moved = DVec3::ZERO;
        let across = if wanted.x.abs() >= wanted.z.abs() { [0, 2] } else { [2, 0] };
        for axis in [1, across[0], across[1]] {
            moved[axis] = self.clip(&body.moved(moved), axis, wanted[axis]);
        }
        moved
    }

    /// Like [`slide`](Self::slide), but climbs a low ledge if that gets further.
    pub(crate) fn slide_or_step(&self, body: &Aabb, wanted: DVec3) -> DVec3 {
        self.slide_or_climb(body, wanted, STEP_HEIGHT)
    }

    pub(crate) fn slide_or_climb(&self, body: &Aabb, wanted: DVec3, ledge: f64) -> DVec3 {
        let flat = self.slide(body, wanted);
        let is_supported = wanted.y < 0.0 && flat.y > wanted.y;
        if !is_supported || flat.with_y(0.0) == wanted.with_y(0.0) {
            return flat;
        }
        let ahead = body.swept(wanted.with_y(0.0));
        let headroom = [body, &ahead].map(|space| self.clip(space, 1, ledge));
        let across = |moved: DVec3| moved.with_y(0.0).length_squared();
        headroom.into_iter().fold(flat, |best, rise| {
            let mut stepped = self.slide(body, wanted.with_y(rise));
            stepped.y += self.clip(&body.moved(stepped), 1, flat.y - stepped.y);
            if across(stepped) > across(best) { stepped } else { best }
        })
    }

    /// Shortens `wanted` so that `body` keeps something to stand on.
    pub(crate) fn keep_on_edge(&self, body: &Aabb, mut wanted: DVec3) -> DVec3 {
        let has_ground = |x: f64, z: f64| {
            let feet = Aabb { min: body.min, max: body.max.with_y(body.min.y) };
            self.overlap(&feet.moved(DVec3::new(x, 0.0, z)).swept(DVec3::NEG_Y * STEP_HEIGHT))
        };
        // Halving the distance closes in on the edge, so that a player leans out far enough to
        // build a bridge.
        let shorten = |distance: f64, is_safe: &dyn Fn(f64) -> bool| {
            let tries = [1.0, 0.5, 0.25].map(|share| snap(DVec3::splat(distance * share)).x);
            tries.into_iter().find(|&distance| is_safe(distance)).unwrap_or(0.0)
        };
        if has_ground(0.0, 0.0) {
            wanted.x = shorten(wanted.x, &|x| has_ground(x, 0.0));
            wanted.z = shorten(wanted.z, &|z| has_ground(wanted.x, z));
        }
        wanted
    }

    fn clip(&self, body: &Aabb, axis: usize, mut distance: f64) -> f64 {
        if distance == 0.0 {
            return 0.0;
        }
        let (u, v) = ((axis + 1) % 3, (axis + 2) % 3);
        for obstacle in self.0 {
            let is_in_line =
                |a: usize| obstacle.min[a] < body.max[a] && obstacle.max[a] > body.min[a];
            if !(is_in_line(u) && is_in_line(v)) {
                continue;
            }
            if distance > 0.0 && obstacle.min[axis] >= body.max[axis] {
                distance = distance.min(obstacle.min[axis] - body.max[axis]);
            } else if distance < 0.0 && obstacle.max[axis] <= body.min[axis] {
                distance = distance.max(obstacle.max[axis] - body.min[axis]);
            }
        }
        distance
    }
}
