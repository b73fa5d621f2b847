//! Small, versioned TOML files. A file that cannot be read is never written over.

use std::{
    fs,
    io::{self, Write},
    path::{Path, PathBuf},
};

use anyhow::{Context, Result, ensure};
use atomic_write_file::AtomicWriteFile;
use loam_ui::Report;
use serde::{Serialize, de::DeserializeOwned};

const FORMAT: i64 = 1;

pub(crate) struct TomlFile {
    path: PathBuf,
    is_damaged: bool,
    is_private: bool,
}

impl TomlFile {
    pub(crate) fn new(path: PathBuf) -> Self {
        Self { path, is_damaged: false, is_private: false }
    }

    /// A file that only its owner may read.
    pub(crate) fn private(path: PathBuf) -> Self {
        Self { is_private: true, ..Self::new(path) }
    }

    /// `None` if there is no such file.
    pub(crate) fn read<T: DeserializeOwned>(&mut self) -> Result<Option<T>, Report> {
        let value = match fs::read_to_string(&self.path) {
            Ok(text) => parse(&text).map(Some),
            Err(cause) if cause.kind() == io::ErrorKind::NotFound => Ok(None),
            Err(cause) => Err(cause.into()),
        };
        self.is_damaged = value.is_err();
        value.map_err(|cause| Report::FileUnreadable(self.describe(&cause)))
    }

    /// Does nothing if reading has failed, which the player has been told.
    pub(crate) fn write(&self, value: &impl Serialize) -> Result<(), Report> {
        let write = || {
            let text = toml::to_string(value)?;
            self.path.parent().map(fs::create_dir_all).transpose()?;
            let mut file = if self.is_private {
                open_private(&self.path)?
            } else {
                AtomicWriteFile::open(&self.path)?
            };
            write!(file, "format = {FORMAT}\n{text}")?;
            Ok(file.commit()?)
        };
        if self.is_damaged {
            Ok(())
        } else {
            write().map_err(|cause| Report::FileNotSaved(self.describe(&cause)))
        }
    }

    fn describe(&self, cause: &anyhow::Error) -> String {
        format!("{}: {cause}", self.path.display())
    }
}

#[cfg(unix)]
fn open_private(path: &Path) -> io::Result<AtomicWriteFile> {
    use std::os::unix::fs::OpenOptionsExt as _;

    use atomic_write_file::unix::OpenOptionsExt as _;
    AtomicWriteFile::options().preserve_mode(false).mode(0o600).open(path)
}

/// On Windows the user's folders are private already.
#[cfg(not(unix))]
fn open_private(path: &Path) -> io::Result<AtomicWriteFile> {
    AtomicWriteFile::open(path)
}

fn parse<T: DeserializeOwned>(text: &str) -> Result<T> {
    let text = text.trim_start_matches('\u{feff}');
    let mut table: toml::Table = text.parse().map_err(|error: toml::de::Error| {
        let before = &text.as_bytes()[..error.span().map_or(0, |span| span.start.min(text.len()))];
        anyhow::anyhow!("line {}: {}", before.split(|&byte| byte == b'\n').count(), error.message())
    })?;
    let format = table.remove("format").map_or(Some(FORMAT), |format| format.as_integer());
    let format = format.context("`format` must be a number")?;
    ensure!(format <= FORMAT, "format {format} needs a newer Loam; this one reads format {FORMAT}");
    table.try_into().map_err(|error: toml::de::Error| {
        anyhow::anyhow!("{}", error.to_string().trim().replace('\n', " "))
    })
}
