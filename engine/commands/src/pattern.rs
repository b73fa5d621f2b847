//! One form of a command, such as `give <item:item> [count:1..2304]`, and matching words against it.

use std::sync::Arc;

use loam_protocol::Text;

use crate::{
    Draft,
    kind::{Kind, ParseContext},
    words::WordError,
};

/// The argument that holds the next clause of `execute`, or after `run` its command.
pub const THEN: &str = "then";

#[derive(Debug, PartialEq, Eq, thiserror::Error)]
#[error("no such kind as {kind:?} in {pattern:?}")]
pub struct PatternError {
    pattern: String,
    kind: String,
}

#[derive(Clone)]
pub(crate) struct Pattern {
    params: Vec<Param>,
    /// The names of those parameters that are not fixed words.
    argument_names: Arc<[Box<str>]>,
}

#[derive(Clone)]
pub(crate) struct Param {
    /// Empty for a fixed word.
    pub(crate) name: Box<str>,
    pub(crate) kind: Kind,
    is_optional: bool,
}

impl Pattern {
    pub(crate) fn new(pattern: &str) -> Result<Self, PatternError> {
        let mut params = Vec::new();
        for token in pattern.split(' ') {
            params.push(match token.trim_matches(['<', '>', '[', ']']).split_once(':') {
                Some((name, kind)) => Param {
                    name: name.into(),
                    kind: Kind::from_pattern(kind).ok_or_else(|| PatternError {
                        pattern: pattern.to_owned(),
                        kind: kind.to_owned(),
                    })?,
                    is_optional: token.starts_with('['),
                },
                None => Param {
                    name: Box::default(),
                    kind: Kind::Choice(vec![token.to_owned()]),
                    is_optional: false,
                },
            });
        }
        let names = params.iter().map(|param| &param.name).filter(|name| !name.is_empty());
        Ok(Self { argument_names: names.cloned().collect(), params })
    }

    /// The command's first word.
    pub(crate) fn name(&self) -> &str {
        match &self.params[0].kind {
            Kind::Choice(words) => &words[0],
            _ => "",
        }
    }

    /// The words with which every line of this pattern begins.
    pub(crate) fn fixed_words(&self) -> impl Iterator<Item = &str> + Clone {
        self.params.iter().map_while(|param| match &param.kind {
            Kind::Choice(words) if param.name.is_empty() => Some(words[0].as_str()),
            _ => None,
        })
    }

    pub(crate) fn read(&self, words: &[&str], context: ParseContext) -> Result<Draft, WordError> {
        let (mut terms, mut at) = (Vec::new(), 0);
        for param in &self.params {
            if param.is_optional && at == words.len() {
                break;
            }
            let count = param.kind.word_count(words.len() - at);
            let missing =
                || (words.len(), Text::key("command-missing").with("argument", param.usage()));
            let taken = words.get(at..at + count).ok_or_else(missing)?;
            let term =
                param.kind.read(taken, context).map_err(|(word, reason)| (at + word, reason))?;
            if !param.name.is_empty() {
                terms.push(term);
            }
            at += count;
        }
        match words.get(at) {
            Some(word) => Err((at, Text::key("command-unexpected").with("word", word))),
            None => Ok(Draft::new(Arc::clone(&self.argument_names), terms)),
        }
    }

    /// The parameter that the next word would belong to, and its first word, if `words` fit so far.
    pub(crate) fn param_after(
        &self,
        words: &[&str],
        context: ParseContext,
    ) -> Option<(&Param, usize)> {
        if matches!(self.read(words, context), Err((word, _)) if word < words.len()) {
            return None;
        }
        let mut taken = 0;
        self.params.iter().find_map(|param| {
            let start = taken;
            taken += param.kind.word_count(words.len() + 1);
            (taken > words.len()).then_some((param, start))
        })
    }

    pub(crate) fn usage(&self) -> String {
        self.params.iter().map(Param::usage).collect::<Vec<_>>().join(" ")
    }
}

impl Param {
    fn usage(&self) -> String {
        let usage = match &self.kind {
            Kind::Choice(words) => words.join("|"),
            Kind::Point { .. } => "X Y Z".to_owned(),
            _ if *self.name == *THEN => "...".to_owned(),
            _ => self.name.to_uppercase(),
        };
        if self.is_optional { format!("[{usage}]") } else { usage }
    }
}
