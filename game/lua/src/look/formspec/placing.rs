//! Where elements go. In the old coordinates, each kind of element has its own rule.

use glam::{Vec2, vec2};
use loam_protocol::Area;

use super::pair;

/// From one slot to the next, and from the edge to the first, in the old coordinates.
pub(super) const SPACING: Vec2 = vec2(1.25, 15.0 / 13.0);
const PADDING: f32 = 0.375;
/// Of a button, a field or a tab that is given none.
pub(super) const ROW_HEIGHT: f32 = 2.0 * 15.0 / 13.0 * 0.35;
const DEPTH_MAX: usize = 256;

#[derive(Default)]
pub(super) struct Placing {
    pub(super) is_real: bool,
    /// The origin of each open container, and the viewport that it is in.
    containers: Vec<(Vec2, Option<u16>)>,
}

/// How the old coordinates take an element's position and size.
#[derive(Clone, Copy)]
pub(super) enum Rule {
    /// The size is in slots.
    Picture,
    /// The size is in steps from slot to slot.
    Box,
    /// It covers slots, and the gaps between them.
    Slots,
    Background,
    Button,
    Field,
    TextArea,
}

impl Placing {
    pub(super) fn whole(&self, size: Vec2) -> Vec2 {
        if self.is_real {
            size
        } else {
            (size - 1.0) * SPACING + 1.0 + 2.0 * PADDING + Vec2::Y * ROW_HEIGHT / 3.0
        }
    }

    pub(super) fn enter(&mut self, offset: Vec2, viewport: Option<u16>) {
        if self.containers.len() < DEPTH_MAX {
            self.containers.push((self.origin() + offset, viewport.or(self.viewport())));
        }
    }

    pub(super) fn leave(&mut self) {
        self.containers.pop();
    }

    pub(super) fn viewport(&self) -> Option<u16> {
        self.containers.last()?.1
    }

    fn origin(&self) -> Vec2 {
        self.containers.last().map_or(Vec2::ZERO, |it| it.0)
    }

    pub(super) fn point(&self, at: &str) -> Vec2 {
        let at = self.origin() + pair(at);
        if self.is_real { at } else { at * SPACING + PADDING }
    }

    /// For the few elements that ignore the padding.
    pub(super) fn unpadded(&self, at: &str) -> Vec2 {
        self.point(at) - if self.is_real { 0.0 } else { PADDING }
    }

    pub(super) fn area(&self, rule: Rule, at: &str, size: &str) -> Area {
        let (corner, size) = (self.point(at), pair(size));
        let (covered, middle) =
            (size * SPACING - (SPACING - 1.0), Vec2::Y * (size.y - ROW_HEIGHT) / 2.0);
        match rule {
            _ if self.is_real => Area(corner, size),
            Rule::Picture => Area(corner, size),
            Rule::Box => Area(corner, size * SPACING),
            Rule::Slots => Area(corner, covered),
            Rule::Background => Area(corner - (SPACING - 1.0) / 2.0, size * SPACING),
            Rule::Button => Area(corner + middle, covered.with_y(ROW_HEIGHT)),
            Rule::Field => Area(corner - PADDING + middle, covered.with_y(ROW_HEIGHT)),
            Rule::TextArea => Area(
                corner - PADDING + Vec2::Y * ROW_HEIGHT / 2.0,
                covered.with_y(size.y - (SPACING.y - 1.0)),
            ),
        }
    }
}
