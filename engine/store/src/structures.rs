//! A folder of saved structures.
//!
//! A file is [`MAGIC`], a version byte, the name's length in a byte, the name, a CRC-32 of all that
//! follows, and the structure. Since the name is inside, no name ever becomes a path.

use std::{
    fmt, fs,
    io::{self, Read, Write},
    path::{Path, PathBuf},
    str::FromStr,
};

use loam_formats::Frozen;
use loam_protocol::Wire;
use loam_sim::{building::Structure, stored::v1};
use tempfile::NamedTempFile;

use crate::{
    Damage, StoreError,
    files::folder::{self, io_error},
};

const MAGIC: &[u8] = b"LOAMSTRUCTURE";
const VERSION: u8 = 1;
const EXTENSION: &str = "loamstructure";

/// The most structures in a folder. Further ones are not saved, and further files are ignored.
pub const STRUCTURES_MAX: usize = 1024;

/// A structure's name: letters of any script, digits, `_` and `-`, in lower case.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct StructureName(String);

impl StructureName {
    pub const CHARS_MAX: usize = 32;
}

impl FromStr for StructureName {
    type Err = ();

    fn from_str(text: &str) -> Result<Self, ()> {
        let name = text.to_lowercase();
        let is_valid = (1..=Self::CHARS_MAX).contains(&name.chars().count())
            && name.chars().all(|c| c.is_alphanumeric() || matches!(c, '_' | '-'));
        is_valid.then_some(Self(name)).ok_or(())
    }
}

impl fmt::Display for StructureName {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.0.fmt(f)
    }
}

#[derive(Debug, thiserror::Error)]
pub enum StructureError {
    #[error("there is no structure {0}")]
    Unknown(StructureName),
    #[error("there is a structure {0} already")]
    Exists(StructureName),
    #[error("there are {STRUCTURES_MAX} structures already")]
    Full,
    #[error("the structure is too large to be read again: {0}")]
    TooLarge(String),
    #[error(transparent)]
    Store(#[from] StoreError),
}

/// A folder of saved structures, which need not exist yet.
pub struct Structures(pub PathBuf);

impl Structures {
    /// For each file, its structure's name or else why that cannot be read.
    pub fn list(&self) -> Result<Vec<Result<StructureName, StoreError>>, StoreError> {
        Ok(self.files()?.iter().map(|path| open(path).map(|it| it.name)).collect())
    }

    /// Saves a structure, but never replaces one of the same name. Returns the new file's path.
    pub fn save(
        &self,
        name: &StructureName,
        structure: &Structure,
    ) -> Result<PathBuf, StructureError> {
        if self.find(name)?.is_some() {
            return Err(StructureError::Exists(name.clone()));
        } else if self.files()?.len() >= STRUCTURES_MAX {
            return Err(StructureError::Full);
        }
        let body = v1::Structure::freeze(structure).encode();
        v1::Structure::decode(&body)
            .map_err(|cause| StructureError::TooLarge(cause.to_string()))?;
        let (checksum, name_bytes) = (crc32fast::hash(&body).to_be_bytes(), name.0.as_bytes());
        let bytes =
            [MAGIC, &[VERSION, name_bytes.len() as u8], name_bytes, &checksum, &body].concat();
        let path = self.0.join(&blake3::hash(name_bytes).to_hex()[..16]).with_extension(EXTENSION);
        folder::create(&self.0)?;
        let write = || {
            let mut file = NamedTempFile::new_in(&self.0)?;
            file.write_all(&bytes)?;
            file.as_file().sync_all()?;
            Ok(file.persist_noclobber(&path)?)
        };
        write().map_err(io_error(&path))?;
        folder::sync(&self.0)?;
        Ok(path)
    }

    pub fn read(&self, name: &StructureName) -> Result<Structure, StructureError> {
        let (path, header) =
            self.find(name)?.ok_or_else(|| StructureError::Unknown(name.clone()))?;
        if header.version != VERSION {
            return Err(damaged(&path, Damage::Newer(header.version)).into());
        }
        let mut rest = Vec::new();
        // Read a little past the limit, so that a longer file is refused.
        let mut file = header.file.take(v1::Structure::BYTES_MAX as u64 + 8);
        file.read_to_end(&mut rest).map_err(io_error(&path))?;
        Ok(decode(&rest).map_err(|damage| damaged(&path, damage))?)
    }

    pub fn delete(&self, name: &StructureName) -> Result<(), StructureError> {
        let (path, _) = self.find(name)?.ok_or_else(|| StructureError::Unknown(name.clone()))?;
        fs::remove_file(&path).map_err(io_error(&path))?;
        Ok(folder::sync(&self.0)?)
    }

    fn find(&self, name: &StructureName) -> Result<Option<(PathBuf, Header)>, StoreError> {
        let opened = |path: PathBuf| open(&path).ok().map(|header| (path, header));
        Ok(self.files()?.into_iter().filter_map(opened).find(|(_, header)| header.name == *name))
    }

    fn files(&self) -> Result<Vec<PathBuf>, StoreError> {
        let entries = match fs::read_dir(&self.0) {
            Err(cause) if cause.kind() == io::ErrorKind::NotFound => return Ok(Vec::new()),
            entries => entries.map_err(io_error(&self.0))?,
        };
        let is_ours =
            |path: &PathBuf| path.extension().is_some_and(|it| it == EXTENSION) && path.is_file();
        let paths = entries.flatten().map(|entry| entry.path()).filter(is_ours);
        let mut paths: Vec<_> = paths.take(STRUCTURES_MAX).collect();
        paths.sort();
        Ok(paths)
    }
}

/// The header that every version of the file begins with.
struct Header {
    version: u8,
    name: StructureName,
    /// The open file, positioned at the checksum.
    file: fs::File,
}

fn open(path: &Path) -> Result<Header, StoreError> {
    let mut file = fs::File::open(path).map_err(io_error(path))?;
    let mut read = || {
        let mut start = [0; MAGIC.len() + 2];
        file.read_exact(&mut start).ok()?;
        let &[version @ 1..=u8::MAX, length] = start.strip_prefix(MAGIC)? else { return None };
        let mut name = vec![0; length.into()];
        file.read_exact(&mut name).ok()?;
        Some((version, str::from_utf8(&name).ok()?.parse().ok()?))
    };
    let foreign = || damaged(path, Damage::unreadable("it is not a Loam structure"));
    let (version, name) = read().ok_or_else(foreign)?;
    Ok(Header { version, name, file })
}

fn decode(bytes: &[u8]) -> Result<Structure, Damage> {
    let (checksum, body) = bytes.split_first_chunk().ok_or(Damage::Checksum)?;
    if body.len() <= v1::Structure::BYTES_MAX && crc32fast::hash(body).to_be_bytes() != *checksum {
        return Err(Damage::Checksum);
    }
    let structure: Structure = v1::Structure::decode(body).map_err(Damage::unreadable)?.thaw();
    structure.error().map_or(Ok(structure), |error| Err(Damage::unreadable(error)))
}

fn damaged(path: &Path, damage: Damage) -> StoreError {
    StoreError::Damaged { path: path.to_owned(), what: "the structure".to_owned(), damage }
}
