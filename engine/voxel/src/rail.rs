//! Track for things on wheels.

use serde::{Deserialize, Serialize};

use crate::{Face, NodeDef};

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Rail {
    pub course: Course,
    pub drive: Drive,
}

/// Before the node is turned, a rail comes from the south.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Course {
    #[default]
    Straight,
    /// To the east.
    Curve,
    /// Up by one node.
    Slope,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Drive {
    #[default]
    None,
    Boost,
    Brake,
}

/// How a cart moves on a rail. Speeds are in nodes a second, and all else in nodes a second squared.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Rolling {
    pub friction: f32,
    pub slope_pull: f32,
    /// The force of [`Drive::Boost`].
    pub boost: f32,
    /// The force of [`Drive::Brake`].
    pub brake: f32,
    /// What a rider gains by leaning, up to `lean_speed`, or `braked_speed` on a brake.
    pub lean: f32,
    pub lean_speed: f32,
    pub braked_speed: f32,
}

impl Rolling {
    /// No number may be higher than this, or negative.
    pub const MAX: f32 = 1000.0;

    pub fn is_valid(self) -> bool {
        let Self { friction, slope_pull, boost, brake, lean, lean_speed, braked_speed } = self;
        let numbers = [friction, slope_pull, boost, brake, lean, lean_speed, braked_speed];
        numbers.iter().all(|number| (0.0..=Self::MAX).contains(number))
    }
}

impl Default for Rolling {
    fn default() -> Self {
        Self {
            friction: 0.35,
            slope_pull: 7.0,
            boost: 40.0,
            brake: 60.0,
            lean: 9.0,
            lean_speed: 3.5,
            braked_speed: 1.5,
        }
    }
}

impl NodeDef {
    /// The sides through which a rail leaves the node, each with how many nodes it has risen there.
    pub fn rail_ends(&self, param2: u8) -> Option<[(Face, i32); 2]> {
        let far = match self.rail?.course {
            Course::Straight => (Face::North, 0),
            Course::Curve => (Face::East, 0),
            Course::Slope => (Face::North, 1),
        };
        Some(
            [(Face::South, 0), far]
                .map(|(side, rise)| (self.rotation(param2 & 3).face(side), rise)),
        )
    }
}
