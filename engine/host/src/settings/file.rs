//! Reading `server.toml`, with `--set` over it.

use std::{
    io::{self, Write},
    path::PathBuf,
    str::FromStr,
};

use toml::{
    Table, Value,
    de::{DeTable, DeValue},
};

use super::{
    Settings,
    keys::{check_known, dotted},
};
use crate::HostError;

/// Where a server's settings come from.
#[derive(Clone, Debug, PartialEq)]
pub struct SettingsFile {
    pub path: PathBuf,
    /// Whether the file has to exist.
    pub is_required: bool,
    pub overrides: Vec<Override>,
    /// Replaces both `port` and the port of `listen`.
    pub port: Option<u16>,
}

/// One `KEY=VALUE`, known to be a valid setting.
#[derive(Clone, Debug, PartialEq)]
pub struct Override(Table);

#[derive(Debug, thiserror::Error)]
#[error("{}{}: {cause}", .path.display(), .line.map(|it| format!(", line {it}")).unwrap_or_default())]
pub struct SettingsError {
    path: PathBuf,
    line: Option<usize>,
    cause: String,
}

/// The offset in the file of an error, and its cause.
type ParseError = (Option<usize>, String);

/// A key or a section, as it stands in the file.
struct KeySpan {
    key: String,
    name: std::ops::Range<usize>,
    end: usize,
}

impl SettingsFile {
    pub fn load(&self) -> Result<Settings, SettingsError> {
        let error = |line, cause| SettingsError { path: self.path.clone(), line, cause };
        let text = match std::fs::read_to_string(&self.path) {
            Ok(text) => text,
            Err(cause) => match cause.kind() {
                io::ErrorKind::NotFound if !self.is_required => String::new(),
                io::ErrorKind::InvalidData => {
                    return Err(error(None, "it is not UTF-8; save it as that".to_owned()));
                }
                _ => return Err(error(None, cause.to_string())),
            },
        };
        let line_of = |at| 1 + text.bytes().take(at).filter(|&byte| byte == b'\n').count();
        let mut table = parse(&text).map_err(|(at, cause)| error(at.map(line_of), cause))?;
        for Override(overriding) in &self.overrides {
            merge(&mut table, overriding);
        }
        let mut settings: Settings =
            table.try_into().map_err(|cause| error(None, cause.message().to_owned()))?;
        if let Some(port) = self.port {
            settings.port = port;
            if let Some(address) = &mut settings.listen {
                address.set_port(port);
            }
        }
        Ok(Settings { file: Some(self.clone()), ..settings })
    }

    /// Writes a file that explains every key, unless there is one. Returns whether it did.
    pub fn create_if_missing(&self) -> io::Result<bool> {
        if self.path.symlink_metadata().is_ok() {
            return Ok(false);
        }
        let mut file = atomic_write_file::AtomicWriteFile::open(&self.path)?;
        file.write_all(Settings::commented_file().as_bytes())?;
        file.commit().map(|()| true)
    }
}

fn parse(text: &str) -> Result<Table, ParseError> {
    let located =
        |error: toml::de::Error| (error.span().map(|it| it.start), error.message().into());
    let mut entries = entries("", DeTable::parse(text).map_err(located)?.get_ref());
    entries.sort_by_key(|entry| entry.name.start);
    let mut text = text.to_owned();
    for KeySpan { key, name, .. } in &entries {
        check_known(key).map_err(|cause| (Some(name.start), cause))?;
        text.get_mut(name.clone()).into_iter().for_each(str::make_ascii_lowercase);
    }
    let settings: Settings = toml::from_str(&text).map_err(|error| {
        let (at, cause): ParseError = located(error);
        let holds = |it: &&KeySpan| at.is_some_and(|at| (it.name.start..it.end).contains(&at));
        let key = entries.iter().rfind(holds).map(|it| format!("{}: ", it.key));
        (at, key.unwrap_or_default() + &in_plain_words(&cause))
    })?;
    settings.check().map_err(|cause| {
        let is_blamed =
            |it: &&KeySpan| matches!(cause, HostError::Setting { key, .. } if key == it.key);
        (entries.iter().find(is_blamed).map(|it| it.name.start), cause.to_string())
    })?;
    text.parse().map_err(located)
}

fn entries(section: &str, table: &DeTable) -> Vec<KeySpan> {
    let mut found = Vec::new();
    for (name, value) in table {
        let key = dotted(section, &name.get_ref().to_ascii_lowercase());
        if let DeValue::Table(inner) = value.get_ref() {
            found.extend(entries(&key, inner));
        }
        found.push(KeySpan { key, name: name.span(), end: value.span().end });
    }
    found
}

/// Serde speaks of Rust's types.
fn in_plain_words(cause: &str) -> String {
    let words = [
        ("expected u16", "expected a whole number from 0 to 65535"),
        ("expected u32", "expected a whole number from 0 to 4294967295"),
        ("expected usize", "expected a whole number from 0"),
        ("expected f32", "expected a number"),
        ("expected a boolean", "expected true or false"),
        ("expected a sequence", "expected a list in [ ]"),
        (
            "invalid socket address syntax",
            "expected an address and a port, such as \"127.0.0.1:30100\"",
        ),
    ];
    words.iter().fold(cause.to_owned(), |cause, (serdes, ours)| cause.replace(serdes, ours))
}

fn merge(table: &mut Table, overriding: &Table) {
    for (key, value) in overriding {
        match (table.get_mut(key), value) {
            (Some(Value::Table(inner)), Value::Table(overriding)) => merge(inner, overriding),
            _ => _ = table.insert(key.clone(), value.clone()),
        }
    }
}

impl FromStr for Override {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        let (key, typed) =
            text.split_once('=').ok_or("expected KEY=VALUE, such as tick.frozen=true")?;
        let key = key.trim().to_ascii_lowercase();
        check_known(&key)?;
        let nest = |value: Value| {
            let nested = key
                .rsplit('.')
                .fold(value, |value, key| Table::from_iter([(key.to_owned(), value)]).into());
            let settings: Settings =
                nested.clone().try_into().map_err(|error| in_plain_words(error.message()))?;
            settings.check().map_err(|error| error.to_string())?;
            nested.try_into().map(Self).map_err(|error| error.to_string())
        };
        // Text needs no quotes, even if it looks like a number.
        let as_text = || nest(typed.into());
        typed.trim().parse().map_or_else(
            |_| as_text(),
            |value| nest(value).or_else(|error| as_text().map_err(|_| error)),
        )
    }
}
