//! One TOML file, and errors that point into it.

use std::path::{Path, PathBuf};

use serde::de::DeserializeOwned;

pub(super) struct Source<'a> {
    pub(super) path: &'a Path,
    pub(super) text: &'a str,
}

#[derive(Debug, thiserror::Error)]
#[error("{}:{line}: {message}", path.display())]
pub(super) struct ContentError {
    path: PathBuf,
    line: usize,
    message: String,
}

impl Source<'_> {
    pub(super) fn parse<T: DeserializeOwned>(&self) -> Result<T, ContentError> {
        toml::from_str(self.text).map_err(|error| {
            self.error_at(error.span().map_or(0, |span| span.start), error.message().to_owned())
        })
    }

    pub(super) fn error_at(&self, byte: usize, message: String) -> ContentError {
        let line = 1 + self.text.bytes().take(byte).filter(|&byte| byte == b'\n').count();
        ContentError { path: self.path.to_owned(), line, message }
    }
}
