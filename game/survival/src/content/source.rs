//! One TOML file, and errors that point into it.

use std::{
    collections::BTreeMap,
    fmt::Display,
    path::{Path, PathBuf},
};

use serde::de::DeserializeOwned;
use toml::Spanned;

use crate::util::bare_name;

/// A longer name of a node, item or recipe is refused.
const NAME_BYTES_MAX: usize = 64;
/// The prefix of a name that gives none.
const NAMESPACE: &str = "loam";

pub(super) type Name = Spanned<String>;

pub(super) struct Source {
    pub(super) path: PathBuf,
    pub(super) text: String,
}

/// An error in the content. It reads `FILE:LINE: what is wrong`, or has no line if it is not in a text.
#[derive(Debug, thiserror::Error)]
#[error("{}{}: {message}", path.display(), line.map(|line| format!(":{line}")).unwrap_or_default())]
pub struct ContentError {
    path: PathBuf,
    line: Option<usize>,
    message: String,
}

impl ContentError {
    pub(super) fn in_file(path: &Path, message: impl Display) -> Self {
        Self { path: path.to_owned(), line: None, message: message.to_string() }
    }

    fn after(path: &Path, before: &[u8], message: impl Display) -> Self {
        let line = 1 + before.iter().filter(|&&byte| byte == b'\n').count();
        Self { line: Some(line), ..Self::in_file(path, message) }
    }
}

impl Source {
    pub(super) fn new(path: PathBuf, bytes: &[u8]) -> Result<Self, ContentError> {
        let text = str::from_utf8(bytes).map_err(|error| {
            ContentError::after(&path, &bytes[..error.valid_up_to()], "the file must be UTF-8")
        })?;
        Ok(Self { text: text.trim_start_matches('\u{feff}').to_owned(), path })
    }

    pub(super) fn parse<T: DeserializeOwned>(&self) -> Result<T, ContentError> {
        toml::from_str(&self.text).map_err(|error| {
            self.error_at(error.span().map_or(0, |span| span.start), error.message())
        })
    }

    /// The top-level keys and their values, in the order of the file.
    pub(super) fn entries<T: DeserializeOwned>(&self) -> Result<Vec<(Name, T)>, ContentError> {
        let mut entries = Vec::from_iter(self.parse::<BTreeMap<Name, T>>()?);
        entries.sort_by_key(|(name, _)| name.span().start);
        Ok(entries)
    }

    /// The full form of a name that is being defined.
    pub(super) fn new_name(&self, name: &Name) -> Result<String, ContentError> {
        let full = full_name(name.get_ref());
        let is_word = |word: &str| {
            !word.is_empty()
                && word.bytes().all(|it| matches!(it, b'a'..=b'z' | b'0'..=b'9' | b'_'))
        };
        let is_valid = full.len() <= NAME_BYTES_MAX
            && full.split_once(':').is_some_and(|(space, rest)| is_word(space) && is_word(rest));
        self.require(is_valid, name, || {
            format!(
                "`{name}` must be NAME or PACK:NAME, in up to {NAME_BYTES_MAX} of a-z, 0-9 and _"
            )
        })?;
        Ok(full)
    }

    pub(super) fn require<T>(
        &self,
        holds: bool,
        at: &Spanned<T>,
        message: impl FnOnce() -> String,
    ) -> Result<(), ContentError> {
        if holds { Ok(()) } else { Err(self.error(at, message())) }
    }

    pub(super) fn error<T>(&self, at: &Spanned<T>, message: impl Display) -> ContentError {
        self.error_at(at.span().start, message)
    }

    /// Points at the first quoted `word` from byte `start` on, or else at `start`.
    pub(super) fn error_near(
        &self,
        start: usize,
        word: &str,
        message: impl Display,
    ) -> ContentError {
        let rest = self.text.get(start..).unwrap_or_default();
        let found = ['"', '\''].into_iter().filter_map(|q| rest.find(&format!("{q}{word}{q}")));
        self.error_at(start + found.min().unwrap_or(0), message)
    }

    pub(super) fn error_at(&self, byte: usize, message: impl Display) -> ContentError {
        let text = self.text.as_bytes();
        ContentError::after(&self.path, text.get(..byte).unwrap_or(text), message)
    }
}

/// `stone` is short for `loam:stone`.
pub(super) fn full_name(name: &str) -> String {
    if name.contains(':') { name.to_owned() } else { format!("{NAMESPACE}:{name}") }
}

/// `stone.png` for `loam:stone`.
pub(super) fn default_texture(name: &str) -> String {
    format!("{}.png", bare_name(name))
}
