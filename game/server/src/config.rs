//! `server.toml`, and `--set` over it.

use std::{io, path::Path, str::FromStr};

use anyhow::{Context, Result};
use loam_host::Settings;
use toml::{Table, Value};

/// One `KEY=VALUE`, known to be a valid setting.
#[derive(Clone)]
pub(crate) struct Override(Table);

impl FromStr for Override {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        let (key, typed) =
            text.split_once('=').ok_or("expected KEY=VALUE, such as tick.frozen=true")?;
        let nest = |value: Value| {
            let nested = key
                .trim()
                .rsplit('.')
                .fold(value, |value, key| Table::from_iter([(key.to_owned(), value)]).into());
            let settings: Settings =
                nested.clone().try_into().map_err(|error| error.message().to_owned())?;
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

/// Only a file that was named has to exist.
pub(crate) fn load(named: Option<&Path>, data: &Path, overrides: &[Override]) -> Result<Settings> {
    let path = named.map_or_else(|| data.join("server.toml"), Path::to_owned);
    let read = || {
        let text = match std::fs::read_to_string(&path) {
            Err(error) if named.is_none() && error.kind() == io::ErrorKind::NotFound => {
                String::new()
            }
            text => text?,
        };
        // Read by itself first, so that a fault is shown with its line.
        toml::from_str::<Settings>(&text)?.check()?;
        anyhow::Ok(text.parse::<Table>()?)
    };
    let mut table = read().with_context(|| path.display().to_string())?;
    for Override(overriding) in overrides {
        merge(&mut table, overriding);
    }
    Ok(table.try_into()?)
}

fn merge(table: &mut Table, overriding: &Table) {
    for (key, value) in overriding {
        match (table.get_mut(key), value) {
            (Some(Value::Table(inner)), Value::Table(overriding)) => merge(inner, overriding),
            _ => _ = table.insert(key.clone(), value.clone()),
        }
    }
}
