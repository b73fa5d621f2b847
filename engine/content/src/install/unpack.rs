//! Copying a zip's or a folder's files into a new folder, and nowhere else, within limits.

use std::{
    fs::{self, File},
    io::{BufReader, Read},
    path::{Path, PathBuf},
};

use anyhow::{Context, Result, anyhow, ensure};
use walkdir::WalkDir;
use zip::{ZipArchive, result::ZipError};

use crate::{
    Progress, Step,
    installed::ORIGIN_FILE,
    progress::{copy, report},
};

const BYTES_MAX: u64 = 2 << 30;
/// Files and folders together.
const ENTRIES_MAX: usize = 100_000;
const DEPTH_MAX: usize = 32;
/// No part of any package. An origin is Loam's to write.
const SKIPPED: [&str; 3] = [".git", "__MACOSX", ORIGIN_FILE];

/// As in Luanti, a link in a zip becomes a plain file that holds its target's name.
pub(super) fn zip(archive: File, to: &Path, title: &str, progress: Progress<'_>) -> Result<()> {
    let mut archive = ZipArchive::new(BufReader::new(archive)).map_err(|cause| match cause {
        ZipError::InvalidArchive(_) => anyhow!("it is no zip, or not all of one"),
        cause => unreadable(cause),
    })?;
    check_entries(archive.len())?;
    let total = archive.decompressed_size().unwrap_or(0).try_into().unwrap_or(u64::MAX);
    let mut writer = Writer::new(to, total, title, progress)?;
    for index in 0..archive.len() {
        let entry = archive.by_index(index).map_err(unreadable)?;
        let name = String::from_utf8_lossy(entry.name_raw()).into_owned();
        let is_folder = name.ends_with(['/', '\\']);
        let written = inner_path(&name).and_then(|path| match is_folder {
            true => writer.make_folder(&path),
            false => writer.write(&path, entry),
        });
        written.with_context(|| format!("{name:?}"))?;
    }
    Ok(())
}

fn unreadable(cause: ZipError) -> anyhow::Error {
    anyhow!("the zip cannot be read ({cause})")
}

/// `from` has no link in it. Links inside it are followed, as long as they stay inside.
pub(super) fn folder(from: &Path, to: &Path, title: &str, progress: Progress<'_>) -> Result<()> {
    let (mut entries, mut total) = (Vec::new(), 0_u64);
    let walk = WalkDir::new(from).follow_links(true).min_depth(1).into_iter();
    for entry in walk.filter_entry(|it| !is_skipped(it.file_name().as_ref())) {
        let entry = entry.map_err(|cause| anyhow!("{cause}"))?;
        let (path, metadata) = (entry.path().strip_prefix(from)?, entry.metadata()?);
        ensure!(
            !entry.path_is_symlink() || entry.path().canonicalize()?.starts_with(from),
            "{path:?} is a link that leads out of the package"
        );
        ensure!(metadata.is_file() || metadata.is_dir(), "{path:?} is neither a file nor a folder");
        total = total.saturating_add(if metadata.is_file() { metadata.len() } else { 0 });
        entries.push((path.to_owned(), metadata.is_dir()));
        check_entries(entries.len())?;
    }
    let mut writer = Writer::new(to, total, title, progress)?;
    for (path, is_folder) in entries {
        let written = match is_folder {
            true => writer.make_folder(&path),
            false => File::open(from.join(&path))
                .map_err(Into::into)
                .and_then(|file| writer.write(&path, file)),
        };
        written.with_context(|| format!("{path:?}"))?;
    }
    Ok(())
}

/// Counts what it really writes, since a zip can understate its sizes.
struct Writer<'a> {
    root: &'a Path,
    entries: usize,
    done: u64,
    total: u64,
    title: &'a str,
    progress: Progress<'a>,
}

impl<'a> Writer<'a> {
    fn new(root: &'a Path, total: u64, title: &'a str, progress: Progress<'a>) -> Result<Self> {
        check_bytes(total)?;
        fs::create_dir(root).with_context(|| root.display().to_string())?;
        Ok(Self { root, entries: 0, done: 0, total, title, progress })
    }

    fn make_folder(&mut self, path: &Path) -> Result<()> {
        let dir = self.root.join(path);
        if is_skipped(path) || dir.is_dir() {
            return Ok(());
        }
        ensure!(path.iter().count() <= DEPTH_MAX, "folders are nested more than {DEPTH_MAX} deep");
        self.admit(dir.ancestors().take_while(|it| !it.is_dir()).count(), 0)?;
        Ok(fs::create_dir_all(dir)?)
    }

    fn write(&mut self, path: &Path, content: impl Read) -> Result<()> {
        if is_skipped(path) {
            return Ok(());
        }
        self.make_folder(path.parent().context("a file has no name")?)?;
        self.admit(1, 0)?;
        copy(content, File::create(self.root.join(path))?, |length| self.admit(0, length))
    }

    fn admit(&mut self, entries: usize, bytes: u64) -> Result<()> {
        (self.entries, self.done) = (self.entries + entries, self.done + bytes);
        check_entries(self.entries)?;
        check_bytes(self.done)?;
        let Self { title, done, total, .. } = *self;
        report(self.progress, Step::Unpacking { title, done, total })
    }
}

/// Refuses a name that would mean a place outside the folder on any system.
fn inner_path(name: &str) -> Result<PathBuf> {
    let parts = Vec::from_iter(name.split(['/', '\\']).filter(|it| !["", "."].contains(it)));
    // Windows ignores dots and spaces at the end, and a colon there names a drive.
    let leads_out =
        |part: &&str| part.trim_end_matches(['.', ' ']).is_empty() || part.contains(':');
    ensure!(
        !name.starts_with(['/', '\\']) && !parts.iter().any(leads_out),
        "this name leads out of the package's folder"
    );
    let is_reserved = cfg!(windows) && parts.iter().any(|it| is_device(it));
    ensure!(!is_reserved && !name.contains(char::is_control), "no file can have this name");
    Ok(parts.into_iter().collect())
}

/// On Windows, these names are devices in every folder.
fn is_device(name: &str) -> bool {
    let stem = name.split('.').next().unwrap_or_default().trim_end().to_uppercase();
    let port = stem.strip_prefix("COM").or(stem.strip_prefix("LPT"));
    ["CON", "PRN", "AUX", "NUL", "CONIN$", "CONOUT$"].contains(&&*stem)
        || port
            .is_some_and(|number| number.chars().count() == 1 && number.contains(char::is_numeric))
}

fn is_skipped(path: &Path) -> bool {
    path.iter().any(|part| SKIPPED.iter().any(|it| part.eq_ignore_ascii_case(it)))
}

fn check_entries(count: usize) -> Result<()> {
    ensure!(count <= ENTRIES_MAX, "it has more than {ENTRIES_MAX} files and folders");
    Ok(())
}

fn check_bytes(count: u64) -> Result<()> {
    ensure!(count <= BYTES_MAX, "it unpacks to more than {} MiB", BYTES_MAX >> 20);
    Ok(())
}
