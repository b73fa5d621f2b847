//! Keeping the player's maps within a size on disk. Waypoints are never deleted.

use std::{
    fs,
    path::{Path, PathBuf},
    sync::{Mutex, PoisonError},
    thread::{self, JoinHandle},
    time::SystemTime,
};

use loam_ui::Marks;

use super::toml_file::TomlFile;

pub(super) const MARKS_FILE: &str = "marks.toml";
/// A file takes at least this much of the disk.
const FILE_BYTES_MIN: u64 = 4096;

#[derive(Clone, Copy)]
pub(super) struct Limits {
    pub(super) bytes_max: u64,
    /// So that one server cannot push out the maps of all others.
    pub(super) server_bytes_max: u64,
    /// The folder is measured at the first write, and again after so much more.
    pub(super) unchecked_bytes_max: u64,
}

pub(super) const LIMITS: Limits =
    Limits { bytes_max: 2 << 30, server_bytes_max: 1 << 30, unchecked_bytes_max: 16 << 20 };

pub(super) struct MapQuota {
    root: PathBuf,
    limits: Limits,
    /// What has been written since the last trimming began, and its thread.
    progress: Mutex<(u64, Option<JoinHandle<()>>)>,
}

/// The order is that of deleting: by when the file's map was last written, and then by when the file was.
#[derive(PartialEq, Eq, PartialOrd, Ord)]
struct MapFile {
    map_written_at: SystemTime,
    written_at: SystemTime,
    path: PathBuf,
    bytes: u64,
}

impl MapQuota {
    pub(super) fn new(root: PathBuf, limits: Limits) -> Self {
        Self { root, limits, progress: Mutex::new((limits.unchecked_bytes_max, None)) }
    }

    /// The trimming has a thread, since a frame must not wait for the disk.
    pub(super) fn note_written(&self, bytes: u64) {
        let (unchecked_bytes, trimming) =
            &mut *self.progress.lock().unwrap_or_else(PoisonError::into_inner);
        *unchecked_bytes += bytes.max(FILE_BYTES_MIN);
        if *unchecked_bytes > self.limits.unchecked_bytes_max
            && trimming.as_ref().is_none_or(JoinHandle::is_finished)
        {
            let (root, limits) = (self.root.clone(), self.limits);
            let thread = thread::Builder::new().name("maps".to_owned());
            (*unchecked_bytes, *trimming) = (0, thread.spawn(move || trim(&root, limits)).ok());
        }
    }

    #[cfg(test)]
    pub(super) fn wait(&self) {
        _ = self.progress.lock().unwrap().1.take().map(JoinHandle::join);
    }
}

fn trim(root: &Path, limits: Limits) {
    let of_server = |server: fs::DirEntry| {
        let files = entries(&server.path()).flat_map(|map| files_of(&map.path()));
        trim_to(files.collect(), limits.server_bytes_max)
    };
    trim_to(entries(root).flat_map(of_server).collect(), limits.bytes_max);
}

/// Returns the files that are left.
fn trim_to(mut files: Vec<MapFile>, bytes_max: u64) -> Vec<MapFile> {
    let mut bytes: u64 = files.iter().map(|it| it.bytes).sum();
    files.sort();
    files.retain(|file| {
        if bytes <= bytes_max || !may_go(&file.path) || fs::remove_file(&file.path).is_err() {
            return true;
        }
        bytes -= file.bytes;
        // This fails while the map has other files.
        _ = file.path.parent().map(fs::remove_dir);
        false
    });
    files
}

fn may_go(path: &Path) -> bool {
    if path.ends_with(MARKS_FILE) {
        let marks = TomlFile::new(path.to_owned()).read::<Marks>();
        return matches!(marks, Ok(Some(it)) if it.waypoints.is_empty());
    }
    path.extension().is_some_and(|it| it == "png" || it == "new")
}

fn files_of(map: &Path) -> Vec<MapFile> {
    let describe = |entry: fs::DirEntry| {
        let about = entry.metadata().ok()?;
        let (written_at, bytes) = (about.modified().ok()?, about.len().max(FILE_BYTES_MIN));
        Some(MapFile { map_written_at: written_at, written_at, path: entry.path(), bytes })
    };
    let mut files = Vec::from_iter(entries(map).filter_map(describe));
    if let Some(latest) = files.iter().map(|it| it.written_at).max() {
        files.iter_mut().for_each(|it| it.map_written_at = latest);
    }
    files
}

/// A link is not followed, since what it leads to is not ours to delete.
fn entries(dir: &Path) -> impl Iterator<Item = fs::DirEntry> + use<> {
    let all = fs::read_dir(dir).into_iter().flatten().flatten();
    all.filter(|it| it.file_type().is_ok_and(|it| !it.is_symlink()))
}
