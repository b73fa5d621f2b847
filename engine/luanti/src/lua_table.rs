//! Mods' files of data, which are JSON or what `core.serialize` writes.

use std::{collections::BTreeMap, path::Path};

use anyhow::{Context, Result, bail, ensure};
use serde_json::{Map, Value};

use crate::settings::read_file;

const DEPTH_MAX: usize = 32;

/// A Lua table becomes an object, with its numbered entries under their numbers. A missing file is null.
pub(crate) fn read(path: &Path) -> Result<Value> {
    let bytes = read_file(path)?;
    let parsed = match bytes.trim_ascii() {
        [] => Ok(Value::Null),
        text if text.starts_with(b"return") || text.starts_with(b"local") => {
            Parser { rest: text, shared: BTreeMap::new() }.chunk()
        }
        text => serde_json::from_str(&String::from_utf8_lossy(text)).map_err(Into::into),
    };
    parsed.with_context(|| {
        format!("{} cannot be read; mend it, or move it away to import without it", path.display())
    })
}

/// Those of a list or of a table.
pub(crate) fn values(table: &Value) -> impl Iterator<Item = &Value> {
    table
        .as_array()
        .into_iter()
        .flatten()
        .chain(table.as_object().into_iter().flat_map(Map::values))
}

struct Parser<'a> {
    rest: &'a [u8],
    /// What occurs more than once is first assigned to `_[N]`.
    shared: BTreeMap<String, Value>,
}

impl Parser<'_> {
    fn chunk(&mut self) -> Result<Value> {
        if self.skip("local") {
            ["_", "=", "{", "}"].into_iter().try_for_each(|it| self.expect(it))?;
        }
        while (self.skip(";"), self.skip("_")).1 {
            let key = self.index(0)?;
            let field = self.rest.starts_with(b"[").then(|| self.index(0)).transpose()?;
            let field = field.or_else(|| self.skip(".").then(|| self.word()));
            self.expect("=")?;
            match (self.value(0)?, field, self.shared.entry(key).or_default()) {
                (value, Some(field), Value::Object(table)) => _ = table.insert(field, value),
                (value, _, whole) => *whole = value,
            }
        }
        self.expect("return")?;
        self.value(0)
    }

    fn value(&mut self, depth: usize) -> Result<Value> {
        ensure!(depth < DEPTH_MAX, "its tables are nested too deeply");
        if self.skip("{") {
            return self.table(depth + 1).map(Value::Object);
        } else if self.skip("\"") {
            return self.string().map(Value::String);
        } else if self.skip("_") {
            let key = self.index(depth + 1)?;
            return Ok(self.shared.get(&key).cloned().unwrap_or_default());
        }
        match &*self.word() {
            "nil" => Ok(Value::Null),
            word => serde_json::from_str(word).with_context(|| format!("{word:?} is no value")),
        }
    }

    fn table(&mut self, depth: usize) -> Result<Map<String, Value>> {
        let (mut table, mut count) = (Map::new(), 0);
        while !self.skip("}") {
            let start = self.rest;
            let key = if start.starts_with(b"[") { self.index(depth)? } else { self.word() };
            let key = if self.skip("=") {
                key
            } else {
                (self.rest, count) = (start, count + 1);
                count.to_string()
            };
            table.insert(key, self.value(depth)?);
            self.skip(",");
        }
        Ok(table)
    }

    fn index(&mut self, depth: usize) -> Result<String> {
        self.expect("[")?;
        let key = self.value(depth)?;
        self.expect("]")?;
        Ok(key.as_str().map_or_else(|| key.to_string(), str::to_owned))
    }

    /// After its opening quote. Only names are needed of it, so an escaped character stands for itself.
    fn string(&mut self) -> Result<String> {
        let mut text = Vec::new();
        loop {
            match self.rest.split_off_first() {
                Some(b'"') => return Ok(String::from_utf8_lossy(&text).into_owned()),
                Some(b'\\') => text.extend(self.rest.split_off_first()),
                Some(&byte) => text.push(byte),
                None => bail!("a string has no end"),
            }
        }
    }

    fn word(&mut self) -> String {
        let length = self
            .rest
            .iter()
            .take_while(|it| it.is_ascii_alphanumeric() || b"_+-.".contains(it))
            .count();
        String::from_utf8_lossy(self.rest.split_off(..length).unwrap_or_default()).into_owned()
    }

    fn skip(&mut self, token: &str) -> bool {
        self.rest = self.rest.trim_ascii_start();
        self.rest.strip_prefix(token.as_bytes()).map(|rest| self.rest = rest).is_some()
    }

    fn expect(&mut self, token: &str) -> Result<()> {
        ensure!(self.skip(token), "{token:?} is missing, {} bytes before its end", self.rest.len());
        Ok(())
    }
}
