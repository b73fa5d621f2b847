//! The kinds of argument: how each is written in a pattern, parsed, and completed.

use std::ops::RangeInclusive;

use loam_protocol::Text;
use loam_voxel::ContentId;

use crate::{
    NameKind, Target, Value, Vocabulary,
    coordinates::Coordinates,
    draft::{Arity, Term},
    message::Message,
    selector::BASES,
    words::{
        WordError, find_name, is_selector, read_holder_name, read_label, read_number, read_range,
        with_suggestion, without_namespace,
    },
};

#[derive(Clone, Debug, PartialEq)]
pub(crate) enum Kind {
    /// A fixed word, or one of several.
    Choice(Vec<String>),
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
    /// A name that must exist, and the key of the error if it does not.
    Name(NameKind, &'static str),
    Target(Arity, PlainName),
    Colour,
    Criterion,
    /// Any label. Existing objectives are offered as completions.
    Objective,
    Label,
    /// Any word. Existing functions are offered as completions.
    Function,
    Word,
    /// The rest of the line.
    Text,
    /// The rest of the line, with placeholders.
    Message,
}

/// Which names may stand in place of a selector.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum PlainName {
    None,
    Player,
    Any,
}

/// What a line is parsed against.
#[derive(Clone, Copy)]
pub(crate) struct ParseContext<'a> {
    pub(crate) vocabulary: &'a dyn Vocabulary,
    /// Whether a player can be named who is not online now.
    pub(crate) allows_absent: bool,
}

impl Kind {
    /// `None` if the pattern names no kind.
    pub(crate) fn from_pattern(pattern: &str) -> Option<Self> {
        let each = |only_players| Arity::Each { only_players };
        Some(match pattern {
            "position" => Self::Point { is_whole: true },
            "point" => Self::Point { is_whole: false },
            "node" => Self::Node,
            "item" => Self::Name(NameKind::Item, "command-bad-item"),
            "texture" => Self::Name(NameKind::Texture, "command-bad-texture"),
            "sound" => Self::Name(NameKind::Sound, "command-bad-sound"),
            "rule" => Self::Name(NameKind::Rule, "command-bad-rule"),
            "creature" => Self::Name(NameKind::Creature, "command-bad-creature"),
            "player" => Self::Target(each(true), PlainName::Player),
            "audience" => Self::Target(each(true), PlainName::None),
            "targets" => Self::Target(each(false), PlainName::Player),
            "target" => Self::Target(Arity::One, PlainName::Player),
            "tally" => Self::Target(Arity::Count, PlainName::Player),
            "holders" => Self::Target(each(false), PlainName::Any),
            "holder" => Self::Target(Arity::One, PlainName::Any),
            "range" => Self::Range,
            "criterion" => Self::Criterion,
            "objective" => Self::Objective,
            "label" => Self::Label,
            "function" => Self::Function,
            "message" => Self::Message,
            "colour" => Self::Colour,
            "word" => Self::Word,
            "text" => Self::Text,
            _ if pattern.contains('|') => {
                Self::Choice(pattern.split('|').map(str::to_owned).collect())
            }
            _ => {
                let (low, high) = pattern.split_once("..")?;
                Self::Number {
                    range: low.parse().ok()?..=high.parse().ok()?,
                    is_whole: !high.contains('.'),
                }
            }
        })
    }

    /// How many of the `left` words an argument of this kind takes.
    pub(crate) fn word_count(&self, left: usize) -> usize {
        match self {
            Self::Point { .. } => 3,
            Self::Text | Self::Message => left.max(1),
            _ => 1,
        }
    }

    pub(crate) fn read(&self, words: &[&str], context: ParseContext) -> Result<Term, WordError> {
        let term = match *self {
            Self::Point { is_whole } => return Coordinates::read(words, is_whole).map(Term::Point),
            Self::Target(arity, plain) => read_target(words[0], arity, plain, context),
            // Otherwise a malformed selector would be shown to everyone.
            Self::Message if is_selector(words[0]) => {
                Err(Text::key("command-unexpected").with("word", words[0]))
            }
            Self::Message => Message::read(&words.join(" "), context.vocabulary).map(Term::Message),
            _ => self.read_value(words, context.vocabulary).map(Term::Fixed),
        };
        term.map_err(|reason| (0, reason))
    }

    fn read_value(&self, words: &[&str], vocabulary: &dyn Vocabulary) -> Result<Value, Text> {
        let word = words[0];
        let error = |key: &str| Text::key(key).with("word", word);
        let existing = |kind, key: &str| {
            let names = vocabulary.names(kind);
            find_name(word, &names).ok_or_else(|| {
                let known = names.iter().map(|name| without_namespace(name));
                with_suggestion(error(key), without_namespace(word), known)
            })
        };
        match self {
            Self::Choice(choices) => read_choice(word, choices),
            Self::Criterion => read_choice(word, &vocabulary.names(NameKind::Criterion)),
            Self::Number { range, is_whole } => {
                let number = read_number(word, *is_whole).filter(|number| range.contains(number));
                let key = if *is_whole { "command-bad-integer" } else { "command-bad-number" };
                number
                    .map(Value::Number)
                    .ok_or_else(|| error(key).with("low", range.start()).with("high", range.end()))
            }
            Self::Range => {
                read_range(word, true).map(Value::Range).ok_or_else(|| error("command-bad-range"))
            }
            Self::Node => {
                let id_of =
                    |name| vocabulary.node_named(name).filter(|&id| id != ContentId::IGNORE);
                let id = match id_of(word) {
                    None => id_of(existing(NameKind::Node, "command-bad-node")?),
                    exact => exact,
                };
                id.map(Value::Node)
                    .ok_or_else(|| with_suggestion(error("command-bad-node"), word, []))
            }
            Self::Name(kind, key) => existing(*kind, key).map(|name| Value::Text(name.to_owned())),
            Self::Colour => {
                let digits = Some(word.trim_start_matches('#')).filter(|digits| digits.len() == 6);
                let colour = digits.and_then(|digits| u32::from_str_radix(digits, 16).ok());
                let [_, red, green, blue] =
                    colour.ok_or_else(|| error("command-bad-colour"))?.to_be_bytes();
                Ok(Value::Colour([red, green, blue]))
            }
            Self::Objective | Self::Label => read_label(word).map(Value::Text),
            _ => Ok(Value::Text(words.join(" "))),
        }
    }

    /// The words that could stand here and begin with `typed`, with or without their `game:`.
    pub(crate) fn completions(&self, typed: &str, vocabulary: &dyn Vocabulary) -> Vec<String> {
        let names = match self {
            Self::Choice(choices) => choices.iter().map(String::as_str).collect(),
            Self::Point { .. } => vec!["~"],
            Self::Node => vocabulary.names(NameKind::Node),
            Self::Name(kind, _) => vocabulary.names(*kind),
            Self::Target(_, PlainName::None) => BASES.into(),
            Self::Target(..) => {
                vocabulary.names(NameKind::Player).into_iter().chain(BASES).collect()
            }
            Self::Criterion => vocabulary.names(NameKind::Criterion),
            Self::Objective => vocabulary.names(NameKind::Objective),
            Self::Function => vocabulary.names(NameKind::Function),
            _ => Vec::new(),
        };
        let typed = typed.to_lowercase();
        let fits = |name: &&str| {
            [name, without_namespace(name)]
                .iter()
                .any(|form| form.to_lowercase().starts_with(&typed))
        };
        names.into_iter().filter(fits).map(str::to_owned).collect()
    }
}

fn read_choice<S: std::borrow::Borrow<str>>(word: &str, choices: &[S]) -> Result<Value, Text> {
    match choices.iter().map(S::borrow).find(|choice| choice.eq_ignore_ascii_case(word)) {
        Some(choice) => Ok(Value::Text(choice.to_owned())),
        None => Err(Text::key("command-bad-choice")
            .with("word", word)
            .with("choices", choices.join(", "))),
    }
}

fn read_target(
    word: &str,
    arity: Arity,
    plain: PlainName,
    context: ParseContext,
) -> Result<Term, Text> {
    if word.starts_with('@') {
        return Ok(Term::Target(Target::read_selector(word, context.vocabulary)?, arity));
    }
    match plain {
        PlainName::None => Err(Text::key("selector-unknown").with("word", word)),
        PlainName::Any => read_holder_name(word).map(|name| Term::Fixed(Value::Text(name))),
        PlainName::Player => match word.parse() {
            Ok(name) if context.allows_absent || context.vocabulary.has_player(&name) => {
                Ok(Term::Target(Target::Named(name), arity))
            }
            _ => Err(Text::key("command-bad-player").with("word", word)),
        },
    }
}
