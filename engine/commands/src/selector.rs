//! Target selectors, such as `@e[type=!player,distance=..8,sort=nearest,limit=1]`.

use std::ops::RangeInclusive;

use loam_protocol::{PlayerName, Text};

use crate::{
    Coordinate, Vocabulary,
    words::{read_label, read_number, read_range},
};

/// The key of the error for a selector that has found nobody.
pub const NOBODY_KEY: &str = "selector-none";
pub(crate) const BASES: [&str; 5] = ["@s", "@p", "@a", "@r", "@e"];
const SORTS: [(&str, Sort); 4] = [
    ("nearest", Sort::Nearest),
    ("furthest", Sort::Furthest),
    ("random", Sort::Random),
    ("oldest", Sort::Oldest),
];

/// An argument that stands for players or other entities.
#[derive(Clone, Debug, PartialEq)]
pub enum Target {
    Named(PlayerName),
    Selected(Box<Selector>),
}

/// A parsed selector. It is plain data, which a [`Resolver`](crate::Resolver) evaluates.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Selector {
    pub among: Among,
    pub includes_dead: bool,
    /// Each filter, with the result that it must have.
    pub filters: Vec<(Filter, bool)>,
    pub centre: [Coordinate; 3],
    pub distance: Option<RangeInclusive<f64>>,
    /// From the centre's node to the opposite corner of a box. An axis with none is not bounded.
    pub extent: [Option<f64>; 3],
    pub sort: Sort,
    pub limit: usize,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Among {
    Executor,
    Players,
    All,
}

#[derive(Clone, Debug, PartialEq)]
pub enum Filter {
    Kind(String),
    Name(String),
    /// Holds the tag's [key](Vocabulary::tag_key).
    Tag(String),
    Score(String, RangeInclusive<f64>),
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Sort {
    Nearest,
    Furthest,
    Random,
    Oldest,
}

impl Target {
    pub(crate) fn read_selector(word: &str, vocabulary: &dyn Vocabulary) -> Result<Self, Text> {
        Ok(Self::Selected(Box::new(Selector::read(word, vocabulary)?)))
    }

    /// The error for when the target is nobody.
    pub(crate) fn not_found(&self) -> Text {
        match self {
            Self::Named(name) => Text::key("command-bad-player").with("word", name),
            Self::Selected(_) => Text::key(NOBODY_KEY),
        }
    }
}

impl Selector {
    fn new(among: Among) -> Self {
        Self {
            among,
            includes_dead: true,
            filters: Vec::new(),
            centre: [Coordinate::Relative(0.0); 3],
            distance: None,
            extent: [None; 3],
            sort: Sort::Oldest,
            limit: usize::MAX,
        }
    }

    fn read(word: &str, vocabulary: &dyn Vocabulary) -> Result<Self, Text> {
        let (base, options) = word.split_once('[').unwrap_or((word, "]"));
        let living = |among| Self { includes_dead: false, ..Self::new(among) };
        let mut selector = match base.to_ascii_lowercase().as_str() {
            "@s" => Self { limit: 1, ..Self::new(Among::Executor) },
            "@p" => Self { limit: 1, sort: Sort::Nearest, ..living(Among::Players) },
            "@r" => Self { limit: 1, sort: Sort::Random, ..living(Among::Players) },
            "@a" => Self::new(Among::Players),
            "@e" => living(Among::All),
            _ => return Err(Text::key("selector-unknown").with("word", base)),
        };
        let unclosed = || Text::key("selector-unclosed").with("word", word);
        for option in split_options(options.strip_suffix(']').ok_or_else(unclosed)?) {
            let (key, value) = option.split_once('=').unwrap_or((option, ""));
            selector.set(&key.trim().to_ascii_lowercase(), value.trim(), vocabulary)?;
        }
        Ok(selector)
    }

    fn set(&mut self, key: &str, value: &str, vocabulary: &dyn Vocabulary) -> Result<(), Text> {
        let bad = |example: &str| {
            Text::key("selector-bad-value")
                .with("key", key)
                .with("word", value)
                .with("like", example)
        };
        let (name, is_wanted) =
            value.strip_prefix('!').map_or((value, true), |it| (it.trim(), false));
        let named = |example| {
            Some(name.trim_matches('"').to_owned())
                .filter(|it| !it.is_empty())
                .ok_or_else(|| bad(example))
        };
        let axis = || usize::from(key.as_bytes()[key.len() - 1] - b'x');
        match key {
            "type" => self.filters.push((Filter::Kind(named("!player")?), is_wanted)),
            "name" => self.filters.push((Filter::Name(named("ann")?), is_wanted)),
            "tag" => {
                let tag = read_label(name).map_err(|_| bad("!red"))?;
                self.filters.push((Filter::Tag(vocabulary.tag_key(&tag)), is_wanted));
            }
            "scores" => {
                let bad = || bad("{lives=1..,laps=3}");
                let list = value.strip_prefix('{').and_then(|it| it.strip_suffix('}'));
                for score in split_options(list.ok_or_else(bad)?) {
                    let (objective, range) = score.split_once('=').ok_or_else(bad)?;
                    let (objective, range) = (read_label(objective.trim()), range.trim());
                    let numbers =
                        read_range(range.trim_start_matches('!'), true).ok_or_else(bad)?;
                    let filter = Filter::Score(objective.map_err(|_| bad())?, numbers);
                    self.filters.push((filter, !range.starts_with('!')));
                }
            }
            "distance" => {
                let range = read_range(value, false).filter(|range| *range.end() >= 0.0);
                self.distance = Some(range.ok_or_else(|| bad("..8"))?);
            }
            "x" | "y" | "z" => {
                self.centre[axis()] = Coordinate::read(value, false).ok_or_else(|| bad("~2"))?
            }
            "dx" | "dy" | "dz" => {
                self.extent[axis()] = Some(read_number(value, true).ok_or_else(|| bad("4"))?)
            }
            "limit" => {
                self.limit = value.parse().ok().filter(|&it| it > 0).ok_or_else(|| bad("1"))?
            }
            "sort" => {
                let sort = SORTS.iter().find(|(name, _)| name.eq_ignore_ascii_case(value));
                self.sort = sort.ok_or_else(|| bad("nearest|furthest|random|oldest"))?.1;
            }
            _ => return Err(Text::key("selector-bad-option").with("word", key)),
        }
        Ok(())
    }
}

/// Splits at the commas that are outside braces.
fn split_options(list: &str) -> impl Iterator<Item = &str> {
    let mut depth = 0;
    let is_between = move |c| {
        depth += i32::from(c == '{') - i32::from(c == '}');
        c == ',' && depth == 0
    };
    list.split(is_between).map(str::trim).filter(|option| !option.is_empty())
}
