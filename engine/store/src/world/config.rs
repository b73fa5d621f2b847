//! `world.toml`: what a world is made from.

use std::{convert::Infallible, fmt, io, path::Path, str::FromStr};

use loam_mapgen::{GENERATOR_VERSION, Params, Seeds, Terrain};
use loam_protocol::PlayerName;
use serde::{Deserialize, Serialize};

use crate::{
    StoreError,
    files::{folder, format},
};

pub(crate) const FILE_NAME: &str = "world.toml";
/// What that file is called in the copy that stays behind when a world goes to a network.
pub(crate) const RETIRED_FILE_NAME: &str = "world.toml.before-network";
const FORMAT: u32 = 2;
const HEADER: &str = "\
# A Loam world. Land that exists is not made again, so changing the seed or the generator leaves a
# seam, and needs `loam-world accept`. `backend` is \"rocksdb\", or \"memory\" to keep nothing.
";

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct WorldConfig {
    #[serde(default = "current_format")]
    format: u32,
    pub seed: Seed,
    /// The game to look for, if it is not the program's own.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub game: Option<String>,
    pub mode: String,
    pub backend: Backend,
    /// Imported players whose names no account protects. Only a world's owner may enter as one of
    /// them.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub reserved_players: Vec<PlayerName>,
    #[serde(default)]
    pub generator: GeneratorConfig,
}

fn current_format() -> u32 {
    FORMAT
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct GeneratorConfig {
    version: u32,
    /// Whether to generate only stone, water and air, with no caves, biomes, ores or decorations.
    pub terrain_only: bool,
    pub params: Params,
}

/// What a `world.toml` means if it leaves these keys out, which can never change.
impl Default for GeneratorConfig {
    fn default() -> Self {
        Self { version: 1, terrain_only: false, params: Params::default() }
    }
}

impl WorldConfig {
    pub fn new(seed: Seed, mode: &str) -> Self {
        let params = Params::of(Terrain::Continents);
        let generator = GeneratorConfig { version: GENERATOR_VERSION, terrain_only: false, params };
        Self {
            format: FORMAT,
            seed,
            game: None,
            mode: mode.to_owned(),
            backend: Backend::RocksDb,
            reserved_players: Vec::new(),
            generator,
        }
    }

    pub fn seeds(&self) -> Seeds {
        Seeds { seed: self.seed.0, version: self.generator.version }
    }

    /// Reads a world's `world.toml`. Returns `None` if the folder has no such file.
    pub fn read(dir: &Path) -> Result<Option<Self>, StoreError> {
        let path = dir.join(FILE_NAME);
        match std::fs::read_to_string(&path) {
            Ok(text) => {
                Self::parse(&text).map(Some).map_err(|cause| StoreError::Config { path, cause })
            }
            Err(cause) if cause.kind() != io::ErrorKind::NotFound => {
                Err(StoreError::Io { path, cause })
            }
            Err(_) if dir.join(RETIRED_FILE_NAME).exists() => {
                Err(StoreError::Retired(dir.to_owned()))
            }
            Err(_) => Ok(None),
        }
    }

    /// Keeps the folder from being opened, since a network now has its world. Nothing is deleted.
    pub fn retire(dir: &Path) -> Result<(), StoreError> {
        folder::rename(&dir.join(FILE_NAME), &dir.join(RETIRED_FILE_NAME))
    }

    /// An error about a world's `world.toml`, for mistakes that only the caller can detect.
    pub fn error(dir: &Path, cause: impl ToString) -> StoreError {
        StoreError::Config { path: dir.join(FILE_NAME), cause: cause.to_string() }
    }

    pub fn write(&self, dir: &Path) -> Result<(), StoreError> {
        folder::replace(&dir.join(FILE_NAME), format!("{HEADER}{}", self.to_text()))
    }

    pub(crate) fn to_text(&self) -> String {
        toml::to_string(self).expect("it holds only what TOML can write")
    }

    pub(crate) fn raise_format(dir: &Path) -> Result<(), StoreError> {
        format::raise(&dir.join(FILE_NAME), FORMAT)
    }

    /// Fails if this config would generate different land from `known`, as it may after a single
    /// flipped bit.
    pub(crate) fn check_against(&self, known: &Self, dir: &Path) -> Result<(), StoreError> {
        let land = |config: &Self| {
            let generator = toml::Value::try_from(&config.generator)
                .expect("it holds only what TOML can write");
            toml::Table::from_iter([
                ("seed".to_owned(), config.seed.to_string().into()),
                ("generator".to_owned(), generator),
            ])
        };
        let Some((key, was, is)) = first_difference(&land(known), &land(self)) else {
            return Ok(());
        };
        let cause = format!(
            "`{key}` is {is}, but the land was made with {was}; put that back, or if the change is \
             meant, run `loam-world accept {}`",
            dir.display()
        );
        Err(Self::error(dir, cause))
    }

    pub(crate) fn is_at(dir: &Path) -> bool {
        dir.join(FILE_NAME).exists()
    }

    pub(crate) fn parse(text: &str) -> Result<Self, String> {
        format::check(text, FORMAT)?;
        let explain = |error: toml::de::Error| error.to_string().trim_end().to_owned();
        let mut config = Self { format: FORMAT, ..toml::from_str(text).map_err(explain)? };
        config.mode = config.mode.trim().to_lowercase();
        match config.generator.version {
            1..=GENERATOR_VERSION => Ok(config),
            other => Err(format!(
                "generator version {other} is unknown; this Loam has 1 to {GENERATOR_VERSION}"
            )),
        }
    }
}

/// The first dotted key whose value differs, with its old and its new value.
fn first_difference(old: &toml::Table, new: &toml::Table) -> Option<(String, String, String)> {
    let key = old.keys().chain(new.keys()).find(|&key| old.get(key) != new.get(key))?;
    if let (Some(toml::Value::Table(old)), Some(toml::Value::Table(new))) =
        (old.get(key), new.get(key))
    {
        let (inner, was, is) = first_difference(old, new)?;
        return Some((format!("{key}.{inner}"), was, is));
    }
    let [was, is] =
        [old, new].map(|it| it.get(key).map_or("not set".to_owned(), ToString::to_string));
    Some((key.clone(), was, is))
}

/// Where a world's blocks are kept.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase", try_from = "String")]
pub enum Backend {
    RocksDb,
    /// For a throwaway world: nothing outlives the process.
    Memory,
}

impl TryFrom<String> for Backend {
    type Error = String;

    fn try_from(name: String) -> Result<Self, String> {
        match name.trim().to_lowercase().as_str() {
            "rocksdb" => Ok(Self::RocksDb),
            "memory" => Ok(Self::Memory),
            _ => Err(format!("unknown backend {name:?}; use \"rocksdb\" or \"memory\"")),
        }
    }
}

/// A world's seed. It is written as a string, since TOML's integers are too small for it.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(into = "String", try_from = "toml::Value")]
pub struct Seed(pub u64);

impl Seed {
    pub fn random() -> Self {
        Self(std::hash::BuildHasher::hash_one(&std::hash::RandomState::new(), 0))
    }
}

impl FromStr for Seed {
    type Err = Infallible;

    /// A whole number stands for itself, a negative one wrapping round; any other text is hashed.
    fn from_str(text: &str) -> Result<Self, Infallible> {
        let text = text.trim();
        let hashed = || {
            blake3::hash(text.as_bytes())
                .as_bytes()
                .first_chunk()
                .map_or(0, |it| u64::from_le_bytes(*it))
        };
        Ok(Self(
            text.parse()
                .or_else(|_| text.parse().map(i64::cast_unsigned))
                .unwrap_or_else(|_| hashed()),
        ))
    }
}

impl TryFrom<toml::Value> for Seed {
    type Error = &'static str;

    /// Accepts only a number: hashing a damaged one would silently change the land.
    fn try_from(value: toml::Value) -> Result<Self, &'static str> {
        let number = match value {
            toml::Value::Integer(number) => u64::try_from(number).ok(),
            toml::Value::String(text) => text.trim().parse().ok(),
            _ => None,
        };
        number
            .map(Self)
            .ok_or("the seed must be a whole number from 0 to 18446744073709551615, in quotes")
    }
}

impl From<Seed> for String {
    fn from(seed: Seed) -> Self {
        seed.to_string()
    }
}

impl fmt::Display for Seed {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.0.fmt(f)
    }
}
