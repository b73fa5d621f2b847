//! How one continent drains: a tree of valleys, whose root is the ocean.
//!
//! A valley's floor climbs more steeply the more its land is pushed up, and less steeply the more land it drains, as in
//! eroded land at rest. Valleys that drain enough are rivers, and lie at sea level.

use std::{cmp::Reverse, collections::BinaryHeap};

use glam::{IVec2, IVec3, Vec2};

use super::outline::{Outline, SQUARE_EDGE};
use crate::{Random, noise::fractal::Area};

/// The nodes between two points of the grid.
pub(super) const SPACING: i32 = 64;
const EDGE: i32 = SQUARE_EDGE / SPACING;
const POINTS: usize = (EDGE * EDGE) as usize;
/// A point lies up to so many nodes off its place in the grid.
const JITTER: i32 = 22;
/// The same for a river's. Any more, and two points could meet.
const ROUNDED_JITTER: i32 = SPACING / 2 - 1;
/// A valley is within so many nodes of its upper point's place in the grid, along each axis.
pub(super) const VALLEY_REACH: i32 = SPACING + ROUNDED_JITTER;
/// Below this value of [`Outline::inland`], water is too deep for a valley to show.
const DEEP: f32 = -0.08;
/// A river begins where the rain of so many points has gathered.
const RIVER_FLOW: f32 = 44.0;
/// How often each point is turned to its steepest way down. It makes valleys branch.
const REROUTINGS: usize = 3;
const NEIGHBOURS: [i32; 8] = [-EDGE - 1, -EDGE, -EDGE + 1, -1, 1, EDGE - 1, EDGE, EDGE + 1];

/// The valleys of one square: about 440 kB.
pub(super) struct Drainage {
    points: Vec<Point>,
}

#[derive(Clone, Copy, Default)]
struct Point {
    /// Over the sea.
    height: f32,
    /// The rain that passes through it, counted in points.
    flow: f32,
    /// The step in the list of points to the one that it drains into, or 0 in the ocean.
    down: i16,
    jitter: [i8; 2],
}

/// The stretch of a valley from one point to the next, in nodes from the square's corner.
pub(super) struct Valley {
    pub(super) ends: [Vec2; 2],
    pub(super) heights: [f32; 2],
    /// The rise of its sides for each node across.
    pub(super) slope: f32,
    /// Half the width of its river, if it has one.
    pub(super) river: Option<f32>,
}

/// What the valleys are made from, for each point.
struct Land {
    inland: Vec<f32>,
    uplift: Vec<f32>,
}

impl Drainage {
    pub(super) fn new(square: IVec2, outline: &Outline, random: Random) -> Self {
        let area = Area { x: square.x, z: square.y, edge: EDGE as usize, step: SPACING };
        let land = Land { inland: outline.inland(area), uplift: outline.uplift(area) };
        let mut random = random.at(IVec3::new(square.x, 0, square.y));
        let point = |_| Point {
            jitter: [(); 2].map(|()| random.int(-JITTER, JITTER) as i8),
            ..Point::default()
        };
        let mut drainage = Self { points: (0..POINTS).map(point).collect() };
        drainage.flood(&land, random);
        drainage.erode(&land);
        for _ in 0..REROUTINGS {
            drainage.reroute();
            drainage.erode(&land);
        }
        drainage.round_rivers();
        drainage
    }

    /// Gives every point a way to the ocean, by flooding the land from there, the lowest first.
    fn flood(&mut self, land: &Land, mut random: Random) {
        let mut is_reached = vec![false; POINTS];
        is_reached[0] = true;
        let (mut ocean, mut shore) = (vec![0], BinaryHeap::new());
        loop {
            let is_ocean = !ocean.is_empty();
            let Some(at) = ocean.pop().or_else(|| shore.pop().map(|Reverse((_, at))| at)) else {
                return;
            };
            for step in NEIGHBOURS {
                // A step off the end of a row only ever joins ocean to ocean.
                let next = at + step;
                if is_reached.get_mut(next as usize).is_none_or(|it| std::mem::replace(it, true)) {
                    continue;
                }
                let inland = land.inland[next as usize];
                if is_ocean && inland < DEEP {
                    ocean.push(next);
                    continue;
                }
                self.points[next as usize].down = -step as i16;
                let level = inland + 1.5 * land.uplift[next as usize] + 0.07 * random.fraction();
                shore.push(Reverse(((level * 65_536.0) as i32, next)));
            }
        }
    }

    /// Works out the flows down the tree, and then the heights up it.
    fn erode(&mut self, land: &Land) {
        let mut feeders = vec![0_u8; POINTS];
        for (at, point) in self.points.iter_mut().enumerate().filter(|(_, it)| it.down != 0) {
            feeders[point.below(at)] += 1;
            // Every lake has a river to the ocean. Ranges have few, so that they can be wide.
            point.flow =
                if land.inland[at] < DEEP { RIVER_FLOW / 4.0 } else { 1.0 - 0.8 * land.uplift[at] };
        }
        let is_source = |&at: &usize| feeders[at] == 0 && self.points[at].down != 0;
        let mut downwards = Vec::from_iter((0..POINTS).filter(is_source));
        let mut done = 0;
        while let Some(&at) = downwards.get(done) {
            let (below, flow) = (self.points[at].below(at), self.points[at].flow);
            done += 1;
            feeders[below] -= 1;
            if self.points[below].down != 0 {
                self.points[below].flow += flow;
                downwards.extend((feeders[below] == 0).then_some(below));
            }
        }
        for &at in downwards.iter().rev() {
            let (below, flow) = (self.points[at].below(at), self.points[at].flow);
            let uplift = land.uplift[at] * (land.inland[at] * 7.0 + 0.2).clamp(0.0, 1.0);
            // Even a river falls a little, so that each point has a lower one to drain into.
            let grade = if flow >= RIVER_FLOW {
                2e-5
            } else {
                (0.02 + (0.8 + 0.35 * uplift) * uplift) / (flow + 0.6).sqrt()
            };
            self.points[at].height =
                self.points[below].height + grade * self.place(at).distance(self.place(below));
        }
    }

    fn reroute(&mut self) {
        for at in 0..POINTS {
            let Point { height, down, flow, .. } = self.points[at];
            if down == 0 || flow >= RIVER_FLOW {
                continue;
            }
            let (place, mut steepest) = (self.place(at), 0.0);
            for step in NEIGHBOURS {
                let next = at.wrapping_add_signed(step as isize);
                let fall = (height - self.points[next].height) / place.distance(self.place(next));
                if fall > steepest {
                    (steepest, self.points[at].down) = (fall, step as i16);
                }
            }
        }
    }

    /// Draws each point of a river towards the middle of those before and after it.
    fn round_rivers(&mut self) {
        let rivers = (0..POINTS).filter(|&at| self.points[at].flow >= RIVER_FLOW);
        let rounded = |at: usize| {
            let around = NEIGHBOURS.map(|step| at.wrapping_add_signed(step as isize));
            let feeders = around.into_iter().filter(|&it| self.points[it].below(it) == at);
            let above = feeders.max_by_key(|&it| self.points[it].flow.to_bits())?;
            let middle = self.place(above).midpoint(self.place(self.points[at].below(at)));
            let shift = ((middle - self.place(at)) * 0.6).as_ivec2();
            let jitter = IVec2::from(self.points[at].jitter.map(i32::from)) + shift;
            Some((at, jitter.to_array().map(|it| it.clamp(-ROUNDED_JITTER, ROUNDED_JITTER) as i8)))
        };
        for (at, jitter) in Vec::from_iter(rivers.filter_map(rounded)) {
            self.points[at].jitter = jitter;
        }
    }

    fn place(&self, at: usize) -> Vec2 {
        let grid = IVec2::new(at as i32 % EDGE, at as i32 / EDGE);
        (grid * SPACING + IVec2::from(self.points[at].jitter.map(i32::from))).as_vec2()
    }

    /// The valleys whose upper points have their places in the grid within a box.
    pub(super) fn valleys(&self, low: IVec2, high: IVec2) -> impl Iterator<Item = Valley> {
        let first = (low + (SPACING - 1)).max(IVec2::ZERO) / SPACING;
        let last = high.div_euclid(IVec2::splat(SPACING)).min(IVec2::splat(EDGE - 1));
        let rows = (first.y..=last.y).map(move |z| z * EDGE + first.x..=z * EDGE + last.x);
        rows.flatten().filter_map(|at| self.valley(at as usize))
    }

    fn valley(&self, at: usize) -> Option<Valley> {
        let point = Some(self.points[at]).filter(|it| it.down != 0)?;
        let below = point.below(at);
        let (ends, heights) =
            ([self.place(at), self.place(below)], [point.height, self.points[below].height]);
        // The sides are as steep as the steepest valley that starts on them would be.
        let around =
            NEIGHBOURS.map(|step| self.points[at.wrapping_add_signed(step as isize)].height);
        let rise = around.into_iter().fold(0.0_f32, |most, it| most.max((it - point.height).abs()));
        Some(Valley {
            ends,
            heights,
            slope: (0.05 + 1.25 * rise / SPACING as f32).min(1.3),
            river: (point.flow >= RIVER_FLOW).then(|| (0.62 * point.flow.sqrt()).min(24.0)),
        })
    }

    /// The best place to begin: on gentle land near a river, with both the sea and high mountains a walk away.
    pub(super) fn home(&self) -> IVec2 {
        const WAYS: [[i32; 2]; 8] =
            [[3, 0], [2, 2], [0, 3], [-2, 2], [-3, 0], [-2, -2], [0, -3], [2, -2]];
        let ring = |at: i32, scale: i32| {
            WAYS.map(|[x, z]| self.points[(at + (z * EDGE + x) * scale) as usize]).into_iter()
        };
        let score = |&at: &i32| {
            let near = NEIGHBOURS.map(|step| self.points[(at + step) as usize]);
            let is_pleasant = |it: &Point| (3.0..40.0).contains(&it.height);
            let has_sea = ring(at, 4).chain(ring(at, 2)).any(|it| it.down == 0);
            let summit = ring(at, 4).chain(ring(at, 6)).map(|it| it.height as i32).max();
            (
                near.iter().filter(|it| is_pleasant(it)).count().min(7),
                ring(at, 1).any(|it| it.flow >= RIVER_FLOW),
                summit.unwrap_or(0).min(280) + 120 * i32::from(has_sea),
            )
        };
        let middle = || (24..EDGE - 24).step_by(2);
        let places = middle().flat_map(|z| middle().map(move |x| z * EDGE + x));
        let best = places.filter(|&at| self.points[at as usize].height > 3.0).max_by_key(score);
        best.map_or(IVec2::splat(SQUARE_EDGE / 2), |at| self.place(at as usize).as_ivec2())
    }
}

impl Point {
    fn below(self, at: usize) -> usize {
        at.wrapping_add_signed(self.down.into())
    }
}
