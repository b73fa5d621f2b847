//! The `format` key of a TOML file. A newer file may have keys that this version lacks, so `format`
//! is read before the rest.

use std::{fs, path::Path};

use serde::Deserialize;

use crate::{
    StoreError,
    error::NEEDS_NEWER_LOAM,
    files::folder::{self, io_error},
};

#[derive(Deserialize)]
struct Versioned {
    format: Option<toml::Spanned<u32>>,
}

/// The format of `text`, or `None` if the key is left out. Fails if the text is not TOML, or has a
/// format above `newest`.
pub(crate) fn check(text: &str, newest: u32) -> Result<Option<u32>, String> {
    match read(text)?.map(toml::Spanned::into_inner) {
        Some(format) if format > newest => {
            Err(format!("format {format} {NEEDS_NEWER_LOAM}; this one reads format {newest}"))
        }
        format => Ok(format),
    }
}

/// Raises a file's format, which makes older releases refuse the folder before anything is written
/// that they would misread. The rest of the file stays as its owner wrote it.
pub(crate) fn raise(path: &Path, newest: u32) -> Result<(), StoreError> {
    let mut text = fs::read_to_string(path).map_err(io_error(path))?;
    match read(&text).map_err(|cause| StoreError::Config { path: path.to_owned(), cause })? {
        Some(format) if *format.get_ref() >= newest => return Ok(()),
        Some(format) => text.replace_range(format.span(), &newest.to_string()),
        None => text = format!("format = {newest}\n{}", text.trim_start_matches('\u{feff}')),
    }
    folder::replace(path, text)
}

fn read(text: &str) -> Result<Option<toml::Spanned<u32>>, String> {
    let versioned = toml::from_str::<Versioned>(text);
    versioned.map(|it| it.format).map_err(|cause| cause.to_string().trim_end().to_owned())
}
