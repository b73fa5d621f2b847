//! The kinds of argument: how each is read, and how it is completed.

use std::{collections::BTreeSet, ops::RangeInclusive};

use glam::DVec3;
use loam_protocol::{EntityId, Text};
use loam_voxel::{ContentId, NodePos};

use crate::World;

/// One argument, read and checked.
#[derive(Clone, Debug, PartialEq)]
pub enum Value {
    Number(f64),
    Point(DVec3),
    Node(ContentId),
    Player(EntityId),
    Colour([u8; 3]),
    Text(String),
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
    f32: Number(number) => *number as f32;
    u8: Number(number) => *number as u8;
    u16: Number(number) => *number as u16;
    u32: Number(number) => *number as u32;
    DVec3: Point(point) => *point;
    NodePos: Point(point) => NodePos::containing(*point);
    ContentId: Node(id) => *id;
    EntityId: Player(id) => *id;
    [u8; 3]: Colour(colour) => *colour;
    String: Text(text) => text.clone();
}

#[derive(Clone, Debug, PartialEq)]
pub(super) enum Kind {
    /// A fixed word, or one of several.
    Choice(Vec<&'static str>),
    Number {
        range: RangeInclusive<f64>,
        is_whole: bool,
    },
    /// Three words, each a coordinate or `~` and an offset from the caller.
    Point {
        is_whole: bool,
    },
    Node,
    Item,
    Player,
    Texture,
    Sound,
    Rule,
    Creature,
    Colour,
    Word,
    /// The rest of the line.
    Text,
}

/// The index of the word at fault, and why.
pub(super) type Fault = (usize, Text);

impl Kind {
    /// `None` if the pattern names no kind.
    pub(super) fn from_pattern(pattern: &'static str) -> Option<Self> {
        Some(match pattern {
            "position" => Self::Point { is_whole: true },
            "point" => Self::Point { is_whole: false },
            "node" => Self::Node,
            "item" => Self::Item,
            "player" => Self::Player,
            "texture" => Self::Texture,
            "sound" => Self::Sound,
            "colour" => Self::Colour,
            "rule" => Self::Rule,
            "creature" => Self::Creature,
            "word" => Self::Word,
            "text" => Self::Text,
            _ if pattern.contains('|') => Self::Choice(pattern.split('|').collect()),
            _ => {
                let (low, high) = pattern.split_once("..")?;
                Self::Number {
                    range: low.parse().ok()?..=high.parse().ok()?,
                    is_whole: !high.contains('.'),
                }
            }
        })
    }

    /// How many of the `left` words it takes.
    pub(super) fn word_count(&self, left: usize) -> usize {
        match self {
            Self::Point { .. } => 3,
            Self::Text => left.max(1),
            _ => 1,
        }
    }

    pub(super) fn read(
        &self,
        words: &[&str],
        origin: DVec3,
        world: Option<&World>,
    ) -> Result<Value, Fault> {
        let word = words[0];
        let fault = |key: &str| (0, Text::key(key).with("word", word));
        let named = |key: &str| {
            world.and_then(|world| find_name(word, self.names(world))).ok_or_else(|| fault(key))
        };
        match self {
            Self::Choice(choices) => match choices
                .iter()
                .find(|choice| choice.eq_ignore_ascii_case(word))
            {
                Some(&choice) => Ok(Value::Text(choice.to_owned())),
                None => Err((0, fault("command-bad-choice").1.with("choices", choices.join(", ")))),
            },
            Self::Number { range, is_whole } => {
                let number = read_number(word, *is_whole).filter(|number| range.contains(number));
                let key = if *is_whole { "command-bad-integer" } else { "command-bad-number" };
                let fault =
                    || (0, fault(key).1.with("low", range.start()).with("high", range.end()));
                number.map(Value::Number).ok_or_else(fault)
            }
            Self::Point { is_whole } => read_point(words, origin, *is_whole).map(Value::Point),
            Self::Node => {
                let world = world.ok_or_else(|| fault("command-bad-node"))?;
                let id = world.content_id(word).filter(|&id| id != ContentId::IGNORE);
                let id = id.map_or_else(
                    || named("command-bad-node").map(|name| world.content_id(name)),
                    |id| Ok(Some(id)),
                );
                id?.map(Value::Node).ok_or_else(|| fault("command-bad-node"))
            }
            Self::Player => {
                let found = world
                    .into_iter()
                    .flat_map(World::players)
                    .find(|(_, player)| player.name.as_str().eq_ignore_ascii_case(word));
                found.map(|(id, _)| Value::Player(id)).ok_or_else(|| fault("command-bad-player"))
            }
            Self::Item => named("command-bad-item").map(|name| Value::Text(name.to_owned())),
            Self::Texture => named("command-bad-texture").map(|name| Value::Text(name.to_owned())),
            Self::Sound => named("command-bad-sound").map(|name| Value::Text(name.to_owned())),
            Self::Rule => named("command-bad-rule").map(|name| Value::Text(name.to_owned())),
            Self::Creature => {
                named("command-bad-creature").map(|name| Value::Text(name.to_owned()))
            }
            Self::Colour => {
                let digits = Some(word.trim_start_matches('#')).filter(|digits| digits.len() == 6);
                let colour = digits.and_then(|digits| u32::from_str_radix(digits, 16).ok());
                let [_, red, green, blue] =
                    colour.ok_or_else(|| fault("command-bad-colour"))?.to_be_bytes();
                Ok(Value::Colour([red, green, blue]))
            }
            Self::Word | Self::Text => Ok(Value::Text(words.join(" "))),
        }
    }

    /// The words that could stand here and begin with `typed`, with or without their `game:`.
    pub(super) fn completions(&self, typed: &str, world: &World) -> Vec<String> {
        let typed = typed.to_lowercase();
        let fits = |name: &&str| {
            [name, short(name)].iter().any(|it| it.to_lowercase().starts_with(&typed))
        };
        self.names(world).into_iter().filter(fits).map(str::to_owned).collect()
    }

    fn names<'a>(&self, world: &'a World) -> BTreeSet<&'a str> {
        let registry = &world.registry;
        let files = |endings: &'static [&str]| {
            let names = registry.media.keys().map(String::as_str);
            names.filter(move |name| endings.iter().any(|ending| name.ends_with(ending)))
        };
        match self {
            Self::Choice(choices) => choices.iter().copied().collect(),
            Self::Point { .. } => BTreeSet::from(["~"]),
            Self::Node => registry
                .nodes
                .defs()
                .iter()
                .map(|def| def.name.as_str())
                .filter(|&it| it != "ignore")
                .collect(),
            Self::Item => registry
                .items
                .defs()
                .iter()
                .map(|def| def.name.as_str())
                .filter(|it| !it.is_empty())
                .collect(),
            Self::Player => world.players().map(|(_, player)| player.name.as_str()).collect(),
            Self::Rule => registry.rules.keys().map(String::as_str).collect(),
            Self::Creature => registry.creatures.iter().map(String::as_str).collect(),
            Self::Texture => files(&[".png"]).collect(),
            Self::Sound => {
                files(&[".wav", ".ogg"]).filter_map(|name| name.split('.').next()).collect()
            }
            Self::Number { .. } | Self::Colour | Self::Word | Self::Text => BTreeSet::new(),
        }
    }
}

fn short(name: &str) -> &str {
    name.split_once(':').map_or(name, |(_, short)| short)
}

/// Letter case does not matter, and `game:` or `.png` may be left out.
fn find_name<'a>(word: &str, names: BTreeSet<&'a str>) -> Option<&'a str> {
    let forms: [fn(&str) -> &str; 3] = [|name| name, short, |name| name.trim_end_matches(".png")];
    forms
        .iter()
        .find_map(|form| names.iter().copied().find(|name| form(name).eq_ignore_ascii_case(word)))
}

fn read_number(word: &str, is_whole: bool) -> Option<f64> {
    word.parse()
        .ok()
        .filter(|number: &f64| number.is_finite() && (!is_whole || number.fract() == 0.0))
}

fn read_point(words: &[&str], origin: DVec3, is_whole: bool) -> Result<DVec3, Fault> {
    let mut point = DVec3::ZERO;
    for (axis, &word) in words.iter().enumerate() {
        let coordinate = match word.strip_prefix('~') {
            Some("") => Some(origin[axis]),
            Some(offset) => read_number(offset, is_whole).map(|offset| origin[axis] + offset),
            None => read_number(word, is_whole),
        };
        let fault = |key: &str| (axis, Text::key(key).with("word", word));
        point[axis] = coordinate.ok_or_else(|| fault("command-bad-coordinate"))?;
        if !NodePos::containing(point).is_in_world() {
            return Err(fault("command-outside-world"));
        }
    }
    Ok(point)
}
