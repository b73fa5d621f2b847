//! Text for players, with placeholders for names and scores: `{name @s} has {score @s laps} laps`.
//!
//! Placeholders are found once, when the command is read, so what fills one is never read as a
//! placeholder itself.

use loam_protocol::{Arg, CHAT_CHARS_MAX, Text, clean_line};

use crate::{
    Resolver, ScoreHolder, Target, Vocabulary,
    resolver::find_one,
    words::{is_selector, read_holder_name, read_label, split_words},
};

/// A placeholder names the first so many targets.
const NAMES_MAX: usize = 16;

#[derive(Clone, Debug, PartialEq)]
pub(crate) struct Message {
    /// From a leading `{key KEY}`: a translation, whose arguments `$a`, `$b` and on are the placeholders.
    key: Option<String>,
    pieces: Vec<Piece>,
}

#[derive(Clone, Debug, PartialEq)]
enum Piece {
    Words(String),
    Names(Target),
    ScoreOfEntity(Target, String),
    ScoreOfName(String, String),
}

impl Message {
    /// Braces that begin no placeholder stay as they are.
    pub(crate) fn read(mut text: &str, vocabulary: &dyn Vocabulary) -> Result<Self, Text> {
        let mut message = Self { key: None, pieces: Vec::new() };
        let first_placeholder =
            |text: &str| ["{name ", "{score ", "{key "].iter().filter_map(|it| text.find(it)).min();
        while let Some(start) = first_placeholder(text) {
            let (words, rest) = text.split_at(start);
            let mut depth = 0;
            let end = rest.find(|c| {
                depth += i32::from(c == '{') - i32::from(c == '}');
                depth == 0
            });
            let bad = |placeholder: &str| Text::key("message-bad-gap").with("word", placeholder);
            let (placeholder, rest) = rest.split_at(end.ok_or_else(|| bad(rest))? + 1);
            message.pieces.extend((start > 0).then(|| Piece::Words(words.to_owned())));
            let selected = |word| Target::read_selector(word, vocabulary);
            match split_words(&placeholder[1..placeholder.len() - 1])[..] {
                ["key", key] if message.key.is_none() && message.pieces.is_empty() => {
                    message.key = Some(key.to_owned())
                }
                ["name", who] => message.pieces.push(Piece::Names(selected(who)?)),
                ["score", who, objective] => message.pieces.push(if is_selector(who) {
                    Piece::ScoreOfEntity(selected(who)?, read_label(objective)?)
                } else {
                    Piece::ScoreOfName(read_holder_name(who)?, read_label(objective)?)
                }),
                _ => return Err(bad(placeholder)),
            }
            text = rest;
        }
        message.pieces.push(Piece::Words(text.to_owned()));
        Ok(message)
    }

    pub(crate) fn fill<R: Resolver>(&self, scope: R::Scope, world: &mut R) -> Result<Text, Text> {
        let mut filled = |piece: &Piece| {
            Ok::<_, Text>(match piece {
                Piece::Words(words) => Arg::Plain(words.clone()),
                Piece::Names(target) => {
                    let ids = world.find_targets(target, scope, false).into_iter().take(NAMES_MAX);
                    let names =
                        Vec::from_iter(ids.map(|id| world.target_name(id, scope))).join(", ");
                    Arg::Plain(clean_line(&names, CHAT_CHARS_MAX))
                }
                Piece::ScoreOfEntity(target, objective) => {
                    let holder = ScoreHolder::Entity(find_one(world, target, scope)?);
                    Arg::Number(world.holder_score(holder, objective, scope)?.into())
                }
                Piece::ScoreOfName(name, objective) => Arg::Number(
                    world.holder_score(ScoreHolder::Name(name), objective, scope)?.into(),
                ),
            })
        };
        if let Some(key) = &self.key {
            let mut placeholders =
                ('a'..='z').zip(self.pieces.iter().filter(|it| !matches!(it, Piece::Words(_))));
            return placeholders.try_fold(Text::key(key), |text, (name, placeholder)| {
                Ok(text.with_arg(&name.to_string(), filled(placeholder)?))
            });
        }
        let mut words = String::new();
        for piece in &self.pieces {
            words += &match filled(piece)? {
                Arg::Number(number) => number.to_string(),
                Arg::Plain(text) | Arg::Key(text) => text,
            };
        }
        Ok(Text::Plain(words.chars().take(CHAT_CHARS_MAX).collect()))
    }
}
