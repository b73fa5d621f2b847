//! Luanti's files of `key = value` lines.

use std::{collections::BTreeMap, fs, io, path::Path, str::FromStr};

use anyhow::{Context, Result};

/// The settings of one file. A key inside a `{ }` group is named `group.key`.
#[derive(Default)]
pub struct Settings(BTreeMap<String, String>);

/// Reads a file without its byte order mark. A missing file reads as empty.
pub(crate) fn read_file(path: &Path) -> Result<Vec<u8>> {
    match fs::read(path) {
        Err(cause) if cause.kind() == io::ErrorKind::NotFound => Ok(Vec::new()),
        bytes => {
            let bytes = bytes.with_context(|| path.display().to_string())?;
            Ok(bytes.strip_prefix("\u{feff}".as_bytes()).unwrap_or(&bytes).to_vec())
        }
    }
}

impl Settings {
    /// A value of several lines stands between two of these.
    pub const FENCE: &str = "\"\"\"";

    pub fn read(path: &Path) -> Result<Self> {
        Ok(Self::parse(&String::from_utf8_lossy(&read_file(path)?)))
    }

    pub fn parse(text: &str) -> Self {
        let (mut values, mut groups) = (BTreeMap::new(), Vec::new());
        let mut lines = text.trim_start_matches('\u{feff}').lines();
        while let Some(line) = lines.next().map(str::trim) {
            match line.split_once('=').map(|(key, value)| (key.trim(), value.trim())) {
                _ if line.starts_with('#') => {}
                Some((key, "{")) => groups.push(key),
                Some((key, value)) => {
                    let value = match value {
                        Self::FENCE => {
                            Vec::from_iter(lines.by_ref().take_while(|&line| line != Self::FENCE))
                                .join("\n")
                        }
                        _ => value.to_owned(),
                    };
                    values.insert([&groups[..], &[key]].concat().join("."), value);
                }
                None if line == "}" => _ = groups.pop(),
                None if line.ends_with("ArgsEnd") => break,
                None => {}
            }
        }
        Self(values)
    }

    pub fn text(&self, key: &str) -> Option<&str> {
        self.0.get(key).map(String::as_str)
    }

    pub fn into_values(self) -> BTreeMap<String, String> {
        self.0
    }

    pub(crate) fn number<T: FromStr>(&self, key: &str) -> Option<T> {
        self.text(key)?.parse().ok()
    }

    /// Reads a vector such as `(1, 2.5, 3)`.
    pub(crate) fn vector(&self, key: &str) -> Option<[f64; 3]> {
        let parts = self.text(key)?.trim_matches(['(', ')']).split(',');
        parts.map(|it| it.trim().parse().ok()).collect::<Option<Vec<_>>>()?.try_into().ok()
    }
}
