//! The manifest, which lists what one backup consists of.

use std::{
    fs,
    path::{Component, Path, PathBuf},
    time::{SystemTime, UNIX_EPOCH},
};

use serde::{Deserialize, Serialize};

use super::backup_error;
use crate::{
    StoreError,
    files::{
        folder::{self, io_error},
        format,
    },
};

const FORMAT: u32 = 2;
/// The path of the source itself.
pub(super) const ROOT: &str = ".";
/// From format 2, the first line is this prefix and the BLAKE3 hash of the rest.
const CHECKSUM_PREFIX: &str = "# blake3 ";

/// The manifest of one backup. Paths are relative to the source, with `/` between their parts.
#[derive(Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub(super) struct Manifest {
    format: u32,
    /// Seconds since 1970.
    pub(super) made_at_s: u32,
    pub(super) source: String,
    pub(super) new_bytes: u64,
    /// What could not be copied, or was damaged at the source: each path with its error.
    #[serde(default, rename = "flaws")]
    pub(super) errors: Vec<(String, String)>,
    /// If the source is a world: the top-level names that are really in the data folder beside it.
    #[serde(default)]
    pub(super) beside: Vec<String>,
    /// The worlds and accounts whose copies were opened, and read to their end.
    #[serde(default)]
    pub(super) parts: Vec<Part>,
    /// The folders, each listed before those inside it.
    pub(super) folders: Vec<Folder>,
    /// Only in format 1, which left databases to RocksDB's backup engine.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub(super) databases: Vec<EngineCopy>,
    pub(super) files: Vec<FileCopy>,
}

#[derive(Clone, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub(super) struct Part {
    /// The path of the folder that holds `db/`.
    pub(super) path: String,
    /// Identifies the database: it stays the same when the folder is moved, and differs for a
    /// database that has replaced it.
    pub(super) identity: String,
}

#[derive(Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub(super) struct Folder {
    pub(super) path: String,
    pub(super) mode: u32,
}

#[derive(Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub(super) struct EngineCopy {
    /// The path of the folder that holds `db/`.
    pub(super) path: String,
    /// The id that RocksDB's backup engine gave the copy.
    pub(super) id: u32,
    pub(super) bytes: u64,
}

#[derive(Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub(super) struct FileCopy {
    pub(super) path: String,
    pub(super) mode: u32,
    /// The file's BLAKE3 hash, in hexadecimal.
    pub(super) hash: String,
    pub(super) bytes: u64,
}

/// The path of `name` in the folder at `path`.
pub(super) fn join(path: &str, name: &str) -> String {
    if path == ROOT { name.to_owned() } else { format!("{path}/{name}") }
}

impl Manifest {
    pub(super) fn new(source: &Path, now: SystemTime) -> Self {
        let since_1970 = now.duration_since(UNIX_EPOCH).unwrap_or_default();
        Self {
            format: FORMAT,
            made_at_s: since_1970.as_secs().try_into().unwrap_or(u32::MAX),
            source: source.display().to_string(),
            new_bytes: 0,
            errors: Vec::new(),
            beside: Vec::new(),
            parts: Vec::new(),
            folders: Vec::new(),
            databases: Vec::new(),
            files: Vec::new(),
        }
    }

    pub(super) fn read(path: &Path) -> Result<Self, StoreError> {
        let text = fs::read_to_string(path).map_err(io_error(path))?;
        let stated = text.strip_prefix(CHECKSUM_PREFIX).and_then(|rest| rest.split_once('\n'));
        let checksum_matches =
            stated.map(|(hash, rest)| hash == blake3::hash(rest.as_bytes()).to_hex().as_str());
        let damaged = || backup_error(path, "it is damaged: its checksum does not match");
        if checksum_matches == Some(false) {
            return Err(damaged());
        }
        format::check(&text, FORMAT)
            .map_err(|cause| StoreError::Config { path: path.to_owned(), cause })?;
        let invalid = |cause: toml::de::Error| backup_error(path, cause.to_string().trim_end());
        let manifest: Self = toml::from_str(&text).map_err(invalid)?;
        if manifest.format != 1 && checksum_matches.is_none() {
            return Err(damaged());
        }
        let leads_out = |it: &&String| {
            Path::new(it)
                .components()
                .any(|it| !matches!(it, Component::Normal(_) | Component::CurDir))
        };
        let paths = (manifest.folders.iter().map(|it| &it.path))
            .chain(manifest.databases.iter().map(|it| &it.path))
            .chain(&manifest.beside)
            .chain(manifest.files.iter().flat_map(|it| [&it.path, &it.hash]));
        let escaping = paths.into_iter().find(leads_out).cloned();
        match escaping {
            Some(it) => Err(backup_error(path, format!("the path {it:?} leads out of the backup"))),
            None => Ok(manifest),
        }
    }

    pub(super) fn write(&self, path: &Path) -> Result<(), StoreError> {
        let text = toml::to_string(self).map_err(|cause| backup_error(path, cause))?;
        folder::replace(path, format!("{CHECKSUM_PREFIX}{}\n{text}", blake3::hash(text.as_bytes())))
    }

    /// Where the backup has the world that is now in `dir`, a canonical path. The source itself has
    /// the empty path.
    pub(super) fn path_of_world(&self, dir: &Path, identity: &str) -> PathBuf {
        let same = Vec::from_iter(self.parts.iter().filter(|it| it.identity == identity));
        match same[..] {
            [only] if only.path == ROOT => PathBuf::new(),
            [only] => PathBuf::from(&only.path),
            // Copies of a world share its identity, and a backup from before a world's upgrade has another, or none.
            _ => dir.strip_prefix(&self.source).map_or_else(
                |_| Path::new("elsewhere").join(dir.file_name().unwrap_or_default()),
                Path::to_owned,
            ),
        }
    }

    /// The paths of the worlds and accounts of which the backup has a complete copy.
    pub(super) fn part_paths(&self) -> impl Iterator<Item = &String> {
        self.parts.iter().map(|it| &it.path).chain(self.databases.iter().map(|it| &it.path))
    }
}
