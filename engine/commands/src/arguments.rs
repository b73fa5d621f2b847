//! What a handler is given: who has called it, and the value of each argument.

use std::{ops::RangeInclusive, sync::Arc};

use glam::DVec3;
use loam_protocol::{EntityId, PlayerName, Privileges, Text};
use loam_voxel::{ContentId, NodePos};

/// What a command needs that anyone may give.
pub const ANYONE: Privileges = Privileges::empty();

/// What a command needs that changes a world.
pub const WORLD: Privileges = Privileges::WORLD;
/// What a command needs that looks into or restrains what other players do.
pub const MODERATE: Privileges = Privileges::MODERATE;
/// What a command needs that concerns the whole server.
pub const SERVER: Privileges = Privileges::SERVER;

/// Who gives a command.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Caller {
    /// `None` for the console, and for a player who is in no world.
    pub player: Option<EntityId>,
    pub privileges: Privileges,
}

impl Caller {
    /// The console has every privilege.
    pub const CONSOLE: Self = Self { player: None, privileges: Privileges::all() };
}

/// The arguments of one call, by the names in its pattern.
#[derive(Clone, Debug)]
pub struct Arguments {
    /// Shared with the pattern. Optional arguments come last, so the values may end early.
    names: Arc<[Box<str>]>,
    values: Vec<Value>,
}

impl Arguments {
    pub(crate) fn new(names: Arc<[Box<str>]>, values: Vec<Value>) -> Self {
        Self { names, values }
    }

    /// An argument that the pattern demands.
    pub fn get<T: FromValue>(&self, name: &str) -> Result<T, Text> {
        self.optional(name).ok_or_else(|| Text::key("command-missing").with("argument", name))
    }

    /// `None` if the argument was left out, or is of another kind.
    pub fn optional<T: FromValue>(&self, name: &str) -> Option<T> {
        let index = self.names.iter().position(|known| **known == *name)?;
        T::from_value(self.values.get(index)?)
    }

    /// The word given as `player`, who need not be online.
    pub fn player_name(&self) -> Result<PlayerName, Text> {
        let typed: String = self.get("player")?;
        typed.parse().map_err(|_| Text::key("command-bad-name").with("word", typed))
    }

    pub(crate) fn set(&mut self, index: usize, value: Value) {
        self.values[index] = value;
    }
}

/// One argument, read and checked.
#[derive(Clone, Debug, PartialEq)]
pub enum Value {
    Number(f64),
    Range(RangeInclusive<f64>),
    Point(DVec3),
    Node(ContentId),
    /// A player or another entity.
    Entity(EntityId),
    Colour([u8; 3]),
    Text(String),
    Message(Text),
}

/// What a handler can ask an argument for.
pub trait FromValue: Sized {
    fn from_value(value: &Value) -> Option<Self>;
}

macro_rules! from_value {
    ($($target:ty: $variant:ident($inner:ident) => $result:expr;)*) => {$(
        impl FromValue for $target {
            fn from_value(value: &Value) -> Option<Self> {
                if let Value::$variant($inner) = value { Some($result) } else { None }
            }
        }
    )*};
}

from_value! {
    f64: Number(number) => *number;
    f32: Number(number) => *number as f32;
    u8: Number(number) => *number as u8;
    u16: Number(number) => *number as u16;
    u32: Number(number) => *number as u32;
    i32: Number(number) => *number as i32;
    RangeInclusive<f64>: Range(range) => range.clone();
    DVec3: Point(point) => *point;
    NodePos: Point(point) => NodePos::containing(*point);
    ContentId: Node(id) => *id;
    EntityId: Entity(id) => *id;
    [u8; 3]: Colour(colour) => *colour;
    String: Text(text) => text.clone();
    Text: Message(text) => text.clone();
}
