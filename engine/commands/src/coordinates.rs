//! Absolute, relative (`~`) and local (`^`) coordinates.

use glam::DVec3;
use loam_physics::Look;
use loam_protocol::Text;
use loam_voxel::NodePos;

use crate::words::{WordError, read_number};

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Coordinate {
    Absolute(f64),
    /// `~2`, from the origin.
    Relative(f64),
}

impl Coordinate {
    pub(crate) fn read(word: &str, is_whole: bool) -> Option<Self> {
        match word.strip_prefix('~') {
            Some(offset) => read_offset(offset, is_whole).map(Self::Relative),
            None => read_number(word, is_whole).map(Self::Absolute),
        }
    }

    pub fn resolve(self, origin: f64) -> f64 {
        match self {
            Self::Absolute(value) => value,
            Self::Relative(offset) => origin + offset,
        }
    }
}

/// `X Y Z`, as it was written.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Coordinates {
    Axes([Coordinate; 3]),
    /// `^1 ^0 ^5`: to the right, up and ahead, as the scope looks.
    Local(DVec3),
}

impl Coordinates {
    pub(crate) fn read(words: &[&str], is_whole: bool) -> Result<Self, WordError> {
        let (mut axes, mut offset) = ([Coordinate::Relative(0.0); 3], DVec3::ZERO);
        let is_local = words[0].starts_with('^');
        for (axis, &word) in words.iter().enumerate() {
            let error = |key: &str| (axis, Text::key(key).with("word", word));
            if word.starts_with('^') != is_local {
                return Err(error("command-mixed-coordinates"));
            }
            let bad = || error("command-bad-coordinate");
            if is_local {
                offset[axis] = read_offset(&word[1..], false).ok_or_else(bad)?;
                continue;
            }
            axes[axis] = Coordinate::read(word, is_whole).ok_or_else(bad)?;
            if let Coordinate::Absolute(value) = axes[axis]
                && !NodePos::containing(DVec3::AXES[axis] * value).is_in_world()
            {
                return Err(error("command-outside-world"));
            }
        }
        Ok(if is_local { Self::Local(offset) } else { Self::Axes(axes) })
    }

    pub(crate) fn resolve(self, origin: DVec3, look: Look) -> Result<DVec3, Text> {
        let point = match self {
            Self::Axes(axes) => [0, 1, 2].map(|axis| axes[axis].resolve(origin[axis])).into(),
            Self::Local(offset) => {
                let (ahead, (sin, cos)) = (look.direction().as_dvec3(), look.yaw().sin_cos());
                let right = DVec3::new(cos.into(), 0.0, sin.into());
                origin + right * offset.x + ahead.cross(right) * offset.y + ahead * offset.z
            }
        };
        if point.is_finite() && NodePos::containing(point).is_in_world() {
            return Ok(point);
        }
        Err(Text::key("command-outside-world").with("word", NodePos::containing(point)))
    }
}

fn read_offset(word: &str, is_whole: bool) -> Option<f64> {
    if word.is_empty() { Some(0.0) } else { read_number(word, is_whole) }
}
