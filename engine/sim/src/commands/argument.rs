//! The kinds of argument: how each is read, and how it is completed.

use std::ops::RangeInclusive;

use glam::DVec3;
use loam_protocol::{EntityId, Text};
use loam_voxel::{ContentId, NodePos};

use super::{
    message::Message,
    scope::Place,
    selector::{BASES, Selector, Subject, is_selector},
};
use crate::{Criterion, World, scoreboard::Holder};

/// A longer name of an objective, a tag or a holder of scores is refused.
const LABEL_CHARS_MAX: usize = 40;

/// One argument, read and checked.
#[derive(Clone, Debug, PartialEq)]
pub enum Value {
    Number(f64),
    Range(RangeInclusive<f64>),
    Point(DVec3),
    Node(ContentId),
    /// A player, or another.
    Entity(EntityId),
    Colour([u8; 3]),
    Text(String),
    Message(Text),
}

/// One argument as it was written. All but the fixed ones depend on where and when they are used.
#[derive(Clone, Debug)]
pub(super) enum Term {
    Fixed(Value),
    Place(Place),
    Who(Who, Subject),
    Message(Message),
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

impl FromValue for Holder {
    fn from_value(value: &Value) -> Option<Self> {
        let entity = EntityId::from_value(value).map(Self::Entity);
        entity.or_else(|| String::from_value(value).map(Self::Name))
    }
}

/// What a kind of argument takes that can be a selector.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) struct Who {
    pub(super) count: Count,
    pub(super) only_players: bool,
    names: Names,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) enum Count {
    /// The command runs once for each.
    Each,
    One,
    /// The argument is how many there are.
    Tally,
}

/// What may stand in place of a selector.
#[derive(Clone, Copy, Debug, PartialEq)]
enum Names {
    None,
    OfPlayers,
    Any,
}

/// What a line is read against.
#[derive(Clone, Copy)]
pub(super) struct Reading<'a> {
    /// Without one, the kinds that name something in a world match nothing.
    pub(super) world: Option<&'a World>,
    /// Whether a player can be named who is not here now.
    pub(super) takes_absent: bool,
}

#[derive(Clone, Debug, PartialEq)]
pub(super) enum Kind {
    /// A fixed word, or one of several.
    Choice(Vec<&'static str>),
    Number {
        range: RangeInclusive<f64>,
        is_whole: bool,
    },
    /// Such as `3`, `1..` or `-5..5`.
    Range,
    /// Three words, each a coordinate, or `~` or `^` and an offset from the caller.
    Point {
        is_whole: bool,
    },
    Node,
    Item,
    Who(Who),
    Texture,
    Sound,
    Rule,
    Creature,
    Colour,
    Criterion,
    /// Any label. Those that exist are offered as completions.
    Objective,
    Label,
    /// Any word, with the same help.
    Function,
    Word,
    /// The rest of the line.
    Text,
    /// The same, with gaps.
    Message,
}

/// The index of the word at fault, and why.
pub(super) type Fault = (usize, Text);

impl Kind {
    /// `None` if the pattern names no kind.
    pub(super) fn from_pattern(pattern: &'static str) -> Option<Self> {
        let who = |count, only_players, names| Self::Who(Who { count, only_players, names });
        Some(match pattern {
            "position" => Self::Point { is_whole: true },
            "point" => Self::Point { is_whole: false },
            "node" => Self::Node,
            "item" => Self::Item,
            "player" => who(Count::Each, true, Names::OfPlayers),
            "audience" => who(Count::Each, true, Names::None),
            "targets" => who(Count::Each, false, Names::OfPlayers),
            "target" => who(Count::One, false, Names::OfPlayers),
            "tally" => who(Count::Tally, false, Names::OfPlayers),
            "holders" => who(Count::Each, false, Names::Any),
            "holder" => who(Count::One, false, Names::Any),
            "range" => Self::Range,
            "criterion" => Self::Criterion,
            "objective" => Self::Objective,
            "label" => Self::Label,
            "function" => Self::Function,
            "message" => Self::Message,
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
            Self::Text | Self::Message => left.max(1),
            _ => 1,
        }
    }

    pub(super) fn read(&self, words: &[&str], reading: Reading) -> Result<Term, Fault> {
        let at_first = |why| (0, why);
        match *self {
            Self::Point { is_whole } => Place::read(words, is_whole).map(Term::Place),
            Self::Who(who) => who.read(words[0], reading).map_err(at_first),
            // Or a faulty selector would be shown to everyone.
            Self::Message if is_selector(words[0]) => {
                Err(at_first(Text::key("command-unexpected").with("word", words[0])))
            }
            Self::Message => Message::read(&words.join(" ")).map(Term::Message).map_err(at_first),
            _ => self.read_value(words, reading.world).map(Term::Fixed),
        }
    }

    fn read_value(&self, words: &[&str], world: Option<&World>) -> Result<Value, Fault> {
        let word = words[0];
        let fault = |key: &str| (0, Text::key(key).with("word", word));
        let named = |key: &str| {
            let names = world.map(|world| self.names(world)).unwrap_or_default();
            let unknown =
                || with_suggestion(fault(key).1, short(word), names.iter().map(|name| short(name)));
            find_name(word, &names).ok_or_else(|| (0, unknown()))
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
            Self::Range => {
                read_range(word, true).map(Value::Range).ok_or_else(|| fault("command-bad-range"))
            }
            Self::Node => {
                let id_of = |name| world?.content_id(name).filter(|&id| id != ContentId::IGNORE);
                let id = id_of(word)
                    .map_or_else(|| named("command-bad-node").map(id_of), |id| Ok(Some(id)))?;
                id.map(Value::Node)
                    .ok_or_else(|| (0, with_suggestion(fault("command-bad-node").1, word, [])))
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
            Self::Criterion => {
                Self::Choice(Criterion::ALL.map(|(name, _)| name).into()).read_value(words, world)
            }
            Self::Objective | Self::Label => {
                read_label(word).map(Value::Text).map_err(|why| (0, why))
            }
            _ => Ok(Value::Text(words.join(" "))),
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

    fn names<'a>(&self, world: &'a World) -> Vec<&'a str> {
        let registry = &world.registry;
        let files = |endings: &'static [&str]| {
            let names = registry.media.keys().map(String::as_str);
            names.filter(move |name| endings.iter().any(|ending| name.ends_with(ending)))
        };
        match self {
            Self::Choice(choices) => choices.clone(),
            Self::Point { .. } => vec!["~"],
            // One that only acts as another must be named in full, or `stone` might mean it.
            Self::Node => (0..=u16::MAX)
                .map(ContentId)
                .zip(registry.nodes.defs())
                .filter(|&(id, _)| registry.nodes.acting(id) == id)
                .map(|(_, def)| def.name.as_str())
                .filter(|&it| it != "ignore")
                .collect(),
            Self::Item => registry
                .items
                .defs()
                .iter()
                .map(|def| def.name.as_str())
                .filter(|it| !it.is_empty())
                .collect(),
            Self::Who(who) => {
                let players = world.all_players().filter(|_| who.names != Names::None);
                players.map(|(_, player)| player.name.as_str()).chain(BASES).collect()
            }
            Self::Criterion => Criterion::ALL.map(|(name, _)| name).into(),
            Self::Objective => world.objective_names().collect(),
            Self::Function => world.scripts.function_names.iter().map(String::as_str).collect(),
            Self::Rule => registry.rules.keys().map(String::as_str).collect(),
            Self::Creature => registry.creatures.iter().map(String::as_str).collect(),
            Self::Texture => files(&[".png"]).collect(),
            Self::Sound => {
                files(&[".wav", ".ogg"]).filter_map(|name| name.split('.').next()).collect()
            }
            _ => Vec::new(),
        }
    }
}

impl Who {
    fn read(self, word: &str, reading: Reading) -> Result<Term, Text> {
        if word.starts_with('@') {
            return Ok(Term::Who(self, Subject::Selected(Box::new(Selector::read(word)?))));
        }
        let is_known = |name: &_| {
            reading.takes_absent
                || reading.world.is_some_and(|it| it.all_players().any(|(_, it)| it.name == *name))
        };
        match self.names {
            Names::None => Err(Text::key("selector-unknown").with("word", word)),
            Names::Any => read_holder_name(word).map(|name| Term::Fixed(Value::Text(name))),
            Names::OfPlayers => {
                let named = word.parse().ok().filter(is_known).map(Subject::Named);
                let unknown = || Text::key("command-bad-player").with("word", word);
                Ok(Term::Who(self, named.ok_or_else(unknown)?))
            }
        }
    }
}

/// Splits at spaces, except those within a selector's brackets.
pub(super) fn split_words(mut line: &str) -> Vec<&str> {
    let mut words = Vec::new();
    while let Some(word) = line.split_whitespace().next() {
        line = line.trim_start();
        let closing =
            line.find(']').filter(|_| is_selector(word) && word.contains('[')).unwrap_or(0);
        let end = line[closing..].find(char::is_whitespace).map_or(line.len(), |at| closing + at);
        words.push(&line[..end]);
        line = &line[end..];
    }
    words
}

pub(super) fn short(name: &str) -> &str {
    name.split_once(':').map_or(name, |(_, short)| short)
}

/// Letter case does not matter, and `game:` or `.png` may be left out.
fn find_name<'a>(word: &str, names: &[&'a str]) -> Option<&'a str> {
    let forms: [fn(&str) -> &str; 3] = [|name| name, short, |name| name.trim_end_matches(".png")];
    forms.iter().find_map(|form| {
        names.iter().copied().filter(|name| form(name).eq_ignore_ascii_case(word)).min()
    })
}

/// Gives a message the arguments `suggested`, which is 0 or 1, and `suggestion`: the known name that is most like the word.
pub fn with_suggestion<'a>(
    text: Text,
    word: &str,
    known: impl IntoIterator<Item = &'a str>,
) -> Text {
    let word = word.to_lowercase();
    let likeness = |name: &'a str| (strsim::normalized_damerau_levenshtein(&word, name), name);
    let best =
        known.into_iter().map(likeness).max_by(|a, b| a.0.total_cmp(&b.0).then(b.1.cmp(a.1)));
    let best =
        best.filter(|&(likeness, _)| likeness >= SUGGESTED_LIKENESS_MIN).map(|(_, name)| name);
    text.with_count("suggested", u8::from(best.is_some()))
        .with("suggestion", best.unwrap_or_default())
}

/// From 0 to 1.
const SUGGESTED_LIKENESS_MIN: f64 = 0.6;

pub(super) fn read_number(word: &str, is_whole: bool) -> Option<f64> {
    word.parse()
        .ok()
        .filter(|number: &f64| number.is_finite() && (!is_whole || number.fract() == 0.0))
}

/// Both ends are included, and one may be left out.
pub(super) fn read_range(word: &str, is_whole: bool) -> Option<RangeInclusive<f64>> {
    let (low, high) = word.split_once("..").unwrap_or((word, word));
    let end =
        |word: &str, open| if word.is_empty() { Some(open) } else { read_number(word, is_whole) };
    let range = end(low, f64::NEG_INFINITY)?..=end(high, f64::INFINITY)?;
    (!(range.is_empty() || low.is_empty() && high.is_empty())).then_some(range)
}

/// The name of an objective or a tag, in lower case.
pub(super) fn read_label(word: &str) -> Result<String, Text> {
    let is_valid = (1..=LABEL_CHARS_MAX).contains(&word.chars().count())
        && word.chars().all(|c| c.is_alphanumeric() || "_-.".contains(c));
    let fault = || Text::key("command-bad-label").with("word", word).with("max", LABEL_CHARS_MAX);
    is_valid.then(|| word.to_lowercase()).ok_or_else(fault)
}

/// A label as it was spelled, perhaps after a `#`.
pub(super) fn read_holder_name(word: &str) -> Result<String, Text> {
    read_label(word.strip_prefix('#').unwrap_or(word)).map(|_| word.to_owned())
}
