//! The shapes of trees, bushes and boulders.
//!
//! No shape looks at the canvas before drawing a random number, so every chunk that a tree reaches
//! draws the same tree.

use glam::{IVec3, ivec3};
use loam_voxel::ContentId;

use crate::{Form, canvas::Canvas, noise::random::Random};

/// No form reaches further sideways from its foot, below it, or above its height.
pub(crate) const FORM_REACH_MAX: i32 = 7;

/// The eight directions across the ground, in order round the compass.
const DIRECTIONS: [IVec3; 8] = [
    ivec3(1, 0, 0),
    ivec3(1, 0, 1),
    ivec3(0, 0, 1),
    ivec3(-1, 0, 1),
    ivec3(-1, 0, 0),
    ivec3(-1, 0, -1),
    ivec3(0, 0, -1),
    ivec3(1, 0, -1),
];

impl Form {
    pub(crate) fn is_tree(self) -> bool {
        !matches!(self, Self::Plant | Self::Boulder | Self::Bush)
    }
}

pub(crate) fn draw(form: Form, height: i32, brush: &mut Brush) {
    let shape = match form {
        Form::Plant => plant,
        Form::Boulder => boulder,
        Form::Bush => bush,
        Form::Round => round,
        Form::Slender => slender,
        Form::Conifer => conifer,
        Form::Umbrella => umbrella,
        Form::Giant => giant,
        Form::Palm => palm,
        Form::Weeping => weeping,
    };
    shape(brush, height);
}

/// Roughly how far a tree's leaves reach sideways, and the heights over its foot between which they are.
pub(crate) fn crown_of(form: Form, height: i32) -> (f32, [i32; 2]) {
    match form {
        Form::Round | Form::Weeping => {
            (if height > 6 { 4.6 } else { 3.8 }, [height - 3, height + 3])
        }
        Form::Slender => (2.5, [height - 4, height + 3]),
        Form::Conifer => ((1.2 + height as f32 * 0.22).min(4.2), [3, height + 3]),
        Form::Umbrella => (4.3, [height, height + 3]),
        Form::Giant => (6.0, [height - 3, height + 4]),
        Form::Palm => (3.0, [height - 1, height + 2]),
        Form::Plant | Form::Boulder | Form::Bush => (0.0, [0, 0]),
    }
}

fn plant(brush: &mut Brush, height: i32) {
    for y in 0..height {
        brush.wood(up(y));
    }
}

fn boulder(brush: &mut Brush, height: i32) {
    for _ in 0..2 {
        let middle = brush.direction() * brush.random.int(0, 1) - up(1);
        let radius = brush.random.between(1.4, 2.4);
        ellipsoid(radius, height.min(4) as f32 + 0.4, |at, _| brush.wood(middle + at));
    }
}

fn bush(brush: &mut Brush, _: i32) {
    brush.wood(IVec3::ZERO);
    let radius = brush.random.between(1.6, 2.5);
    brush.crown(IVec3::ZERO, radius, 1.9);
}

fn round(brush: &mut Brush, height: i32) {
    brush.limb(IVec3::ZERO, up(height));
    let size = (2.0 + height as f32 * 0.17).min(3.6);
    brush.crown(up(height), size, size * 0.8);
    let (first, lobes) = (brush.random.int(0, 7), if height > 6 { 4 } else { 3 });
    for lobe in 0..lobes {
        let direction = DIRECTIONS[((first + lobe * 8 / lobes) % 8) as usize];
        let reach = if height > 6 && direction.length_squared() == 1 { 3 } else { 2 };
        let end = direction * reach + up(height - brush.random.int(1, 2));
        if height > 6 {
            brush.limb(up(end.y - 2), end);
        }
        let radius = size - brush.random.between(0.3, 0.9);
        brush.crown(end, radius, radius * 0.75);
    }
}

fn slender(brush: &mut Brush, height: i32) {
    brush.limb(IVec3::ZERO, up(height));
    let radius = brush.random.between(2.2, 2.8);
    brush.crown(up(height - 2), radius, 2.6);
    brush.crown(up(height), radius - 0.6, 3.2);
}

fn conifer(brush: &mut Brush, height: i32) {
    brush.limb(IVec3::ZERO, up(height - 2));
    let lowest = brush.random.int(2, 3) + height / 12;
    let taper = brush.random.between(0.24, 0.3);
    for y in lowest..=height {
        let from_tip = height - y;
        let tier = (1.2 + from_tip as f32 * taper).min(4.4);
        // Every other level is narrower, which leaves a shadow under each tier.
        brush.crown(up(y), if from_tip % 2 == 0 { tier } else { (tier * 0.55).max(1.1) }, 0.5);
    }
    brush.leaf(up(height + 1));
    brush.leaf(up(height + 2));
}

fn umbrella(brush: &mut Brush, height: i32) {
    let fork = up(height / 2);
    brush.limb(IVec3::ZERO, fork);
    let direction = brush.direction();
    let boughs = [(direction * 2 + up(height), 4.3), (direction * -3 + up(height - 2), 3.1)];
    for (end, radius) in boughs {
        brush.limb(fork, end);
        brush.crown(end + up(1), radius, 0.5);
        brush.crown(end + up(2), radius - 1.6, 0.5);
    }
}

fn giant(brush: &mut Brush, height: i32) {
    for corner in [IVec3::ZERO, IVec3::X, IVec3::Z, ivec3(1, 0, 1)] {
        brush.limb(corner - up(3), corner + up(height));
    }
    for root in [ivec3(-1, 0, 0), ivec3(2, 0, 1), ivec3(1, 0, -1), ivec3(0, 0, 2)] {
        let rise = brush.random.int(0, 2);
        brush.limb(root - up(3), root + up(rise));
    }
    brush.crown(up(height + 1), 5.4, 2.4);
    let first = brush.random.int(0, 7);
    for bough in 0..3 {
        let direction = DIRECTIONS[((first + bough * 3) % 8) as usize];
        let end = direction * 4 + up(height - 2 - bough * brush.random.int(1, 3));
        brush.limb(up(end.y - 3), end);
        brush.crown(end + up(1), 3.3, 1.7);
    }
}

fn palm(brush: &mut Brush, height: i32) {
    let direction = DIRECTIONS[brush.random.int(0, 3) as usize * 2];
    let (bend, head) = (direction + up(height * 2 / 3), direction * 2 + up(height));
    brush.limb(IVec3::ZERO, bend);
    brush.limb(bend, head);
    brush.leaf(head + up(1));
    brush.leaf(head + up(2));
    for direction in DIRECTIONS {
        let arc: &[_] = match direction.length_squared() {
            1 => &[(1, 1), (2, 1), (3, 1), (3, 0), (4, 0), (4, -1)],
            _ => &[(1, 1), (1, 0), (2, 0), (2, -1)],
        };
        for &(out, rise) in arc {
            brush.leaf(head + direction * out + up(rise));
        }
    }
}

fn weeping(brush: &mut Brush, height: i32) {
    brush.limb(IVec3::ZERO, up(height));
    let radius = brush.random.between(3.8, 4.8);
    for direction in DIRECTIONS.into_iter().step_by(2) {
        brush.limb(up(height - 2), direction * 2 + up(height));
    }
    ellipsoid(radius, 2.7, |at, depth| {
        if at.y >= 0 {
            brush.leaf(at + up(height));
        }
        if at.y == 0 && depth > 0.55 && (at.x + at.z) % 2 == 0 {
            let length = brush.random.int(1, (height - 2).clamp(1, 4));
            for drop in 1..=length {
                brush.leaf(at + up(height - drop));
            }
        }
    });
}

/// Draws one feature. Positions are relative to its foot.
pub(crate) struct Brush<'a> {
    pub(crate) canvas: &'a mut Canvas,
    pub(crate) foot: IVec3,
    pub(crate) wood: ContentId,
    pub(crate) leaves: ContentId,
    /// Whether a node is rock, which wood does not replace.
    pub(crate) is_rock: &'a dyn Fn(ContentId) -> bool,
    pub(crate) random: Random,
}

impl Brush<'_> {
    fn wood(&mut self, at: IVec3) {
        debug_assert!(at.x.abs().max(at.z.abs()) <= FORM_REACH_MAX);
        self.canvas.replace(self.foot + at, self.wood, |old| !(self.is_rock)(old));
    }

    #[inline]
    fn leaf(&mut self, at: IVec3) {
        debug_assert!(at.x.abs().max(at.z.abs()) <= FORM_REACH_MAX);
        self.canvas.replace(self.foot + at, self.leaves, |old| old == ContentId::AIR);
    }

    fn direction(&mut self) -> IVec3 {
        DIRECTIONS[self.random.int(0, 7) as usize]
    }

    fn limb(&mut self, from: IVec3, to: IVec3) {
        let steps = (to - from).abs().max_element().max(1);
        for step in 0..=steps {
            let rounded = ((to - from) * 2 * step + steps).div_euclid(IVec3::splat(2 * steps));
            self.wood(from + rounded);
        }
    }

    /// A ball of leaves with a ragged rim.
    fn crown(&mut self, middle: IVec3, radius: f32, half_height: f32) {
        ellipsoid(radius, half_height, |at, depth| {
            if depth < 0.84 || self.random.fraction() < 0.65 {
                self.leaf(middle + at);
            }
        });
    }
}

fn up(nodes: i32) -> IVec3 {
    IVec3::Y * nodes
}

/// Visits each node with the square of its distance from the middle, which is 1 at the rim.
fn ellipsoid(radius: f32, half_height: f32, mut visit: impl FnMut(IVec3, f32)) {
    let (across, tall) = (radius as i32, half_height as i32);
    let (per_across, per_tall) = (1.0 / (radius * radius), 1.0 / (half_height * half_height));
    for y in -tall..=tall {
        for z in -across..=across {
            for x in -across..=across {
                let depth = (x * x + z * z) as f32 * per_across + (y * y) as f32 * per_tall;
                if depth <= 1.0 {
                    visit(ivec3(x, y, z), depth);
                }
            }
        }
    }
}
