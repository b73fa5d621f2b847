//! Mods' files of data, which are JSON or what `core.serialize` writes.

use std::{collections::BTreeMap, path::Path};

use anyhow::{Context, Result, bail, ensure};
use serde_json::{Map, Value};

use crate::read::settings::read_file;

const DEPTH_MAX: usize = 32;
/// Shared values are copied, so a small file could expand without end. This bounds the copies by
/// the file's size.
const COPIES_PER_BYTE: usize = 32;

/// Reads a file. A Lua table becomes an object, with its numbered entries under their numbers. A
/// missing file is null.
pub(crate) fn read(path: &Path) -> Result<Value> {
    parse(&read_file(path)?).with_context(|| {
        format!("{} cannot be read; mend it, or move it away to import without it", path.display())
    })
}

pub(crate) fn parse(bytes: &[u8]) -> Result<Value> {
    match bytes.trim_ascii() {
        [] => Ok(Value::Null),
        text if text.starts_with(b"return") || text.starts_with(b"local") => Parser {
            rest: text,
            shared: BTreeMap::new(),
            copies_left: text.len() * COPIES_PER_BYTE,
        }
        .chunk(),
        text => Ok(serde_json::from_str(&String::from_utf8_lossy(text))?),
    }
}

/// The values of a list or of a table.
pub(crate) fn values(table: &Value) -> impl Iterator<Item = &Value> {
    table
        .as_array()
        .into_iter()
        .flatten()
        .chain(table.as_object().into_iter().flat_map(Map::values))
}

struct Parser<'a> {
    rest: &'a [u8],
    /// The values that occur more than once, which the file first assigns to `_[N]`.
    shared: BTreeMap<String, Value>,
    /// How much may still be copied, in bytes of JSON.
    copies_left: usize,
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
            return string(&mut self.rest).map(|it| String::from_utf8_lossy(&it).into());
        } else if self.skip("_") {
            let key = self.index(depth + 1)?;
            let value = self.shared.get(&key).cloned().unwrap_or_default();
            let text = value.to_string();
            ensure!(
                text.matches('{').count() < DEPTH_MAX * DEPTH_MAX,
                "its tables are nested too deeply"
            );
            self.copies_left =
                self.copies_left.checked_sub(text.len()).context("it repeats itself too often")?;
            return Ok(value);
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
        let Some(rest) = self.rest.strip_prefix(token.as_bytes()) else { return false };
        self.rest = rest;
        true
    }

    fn expect(&mut self, token: &str) -> Result<()> {
        ensure!(self.skip(token), "{token:?} is missing, {} bytes before its end", self.rest.len());
        Ok(())
    }
}

/// Reads a string whose opening quote has been consumed.
pub(super) fn string(rest: &mut &[u8]) -> Result<Vec<u8>> {
    let mut text = Vec::new();
    loop {
        match rest.split_off_first() {
            Some(b'"') => return Ok(text),
            Some(b'\\') => {
                let digits = rest.iter().take(3).take_while(|it| it.is_ascii_digit()).count();
                text.push(match rest.split_off(..digits.max(1)).unwrap_or_default() {
                    b"n" => b'\n',
                    b"r" => b'\r',
                    &[other] if digits == 0 => other,
                    number => str::from_utf8(number)?.parse()?,
                });
            }
            Some(&byte) => text.push(byte),
            None => bail!("a string has no end"),
        }
    }
}
