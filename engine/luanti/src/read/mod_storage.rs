//! What mods have put into their storage, from either backend.

use std::{collections::BTreeMap, fmt, fs, path::Path};

use anyhow::{Context, Result};
use serde::{Deserialize, Deserializer, de::Visitor};

use crate::{
    StorageEntry,
    read::{settings::read_file, world::LuantiWorld},
};

pub(crate) const DATABASE: &str = "mod_storage.sqlite";
pub(crate) const FOLDER: &str = "mod_storage";

/// Damage is an error, since mods would take what is missing for a new world's, and save over the rest.
pub(crate) fn read(source: &LuantiWorld) -> Result<Vec<StorageEntry>> {
    let known = ["files", "sqlite3", "dummy"];
    match source.backend("mod_storage_backend", &known, "--migrate-mod-storage")? {
        "files" => from_files(&source.dir.join(FOLDER)),
        "sqlite3" => source
            .sqlite(DATABASE.as_ref())?
            .map_or(Ok(Vec::new()), |db| from_database(&db))
            .with_context(|| advice(&source.dir.join(DATABASE))),
        _ => Ok(Vec::new()),
    }
}

fn advice(path: &Path) -> String {
    format!("{} cannot be read; mend it, or move it away to import without it", path.display())
}

fn from_database(db: &rusqlite::Connection) -> Result<Vec<StorageEntry>> {
    let mut query = db.prepare("SELECT modname, key, value FROM entries")?;
    let entry = |row: &rusqlite::Row| {
        let bytes = |at| row.get_ref(at).map(|it| it.as_bytes().unwrap_or_default().to_vec());
        Ok(StorageEntry { mod_name: row.get(0)?, key: bytes(1)?, value: bytes(2)? })
    };
    Ok(query.query_map([], entry)?.collect::<Result<_, _>>()?)
}

/// Each mod has a file of its name, with one JSON object in it.
fn from_files(dir: &Path) -> Result<Vec<StorageEntry>> {
    let mut entries = Vec::new();
    if !dir.is_dir() {
        return Ok(entries);
    }
    for file in fs::read_dir(dir).with_context(|| dir.display().to_string())? {
        let (path, mod_name) = file.map(|it| (it.path(), it.file_name()))?;
        // No mod's name has a dot, unlike what editors and file managers leave behind.
        let Some(mod_name) = mod_name.to_str().filter(|it| !it.contains('.') && path.is_file())
        else {
            continue;
        };
        let text = read_file(&path)?;
        let values: Option<BTreeMap<ByteString, ByteString>> = match text.trim_ascii() {
            [] => None,
            text => serde_json::from_slice(text).with_context(|| advice(&path))?,
        };
        entries.extend(values.into_iter().flatten().map(|(key, value)| StorageEntry {
            mod_name: mod_name.to_owned(),
            key: key.0,
            value: value.0,
        }));
    }
    Ok(entries)
}

/// A JSON string that need not be UTF-8, since Lua's need not be.
#[derive(PartialEq, Eq, PartialOrd, Ord)]
struct ByteString(Vec<u8>);

impl<'de> Deserialize<'de> for ByteString {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        deserializer.deserialize_bytes(Self(Vec::new()))
    }
}

impl Visitor<'_> for ByteString {
    type Value = Self;

    fn expecting(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.write_str("a string")
    }

    fn visit_bytes<E>(self, bytes: &[u8]) -> Result<Self, E> {
        Ok(Self(bytes.to_vec()))
    }
}
