//! Telling whether a package is still as it was installed.

use std::path::Path;

use walkdir::WalkDir;

/// Every file's name, size and time. `None` if one cannot be read.
pub(super) fn of(dir: &Path) -> Option<String> {
    let line = |entry: walkdir::Result<walkdir::DirEntry>| {
        let entry = entry.ok()?;
        let found = entry.metadata().ok()?;
        let state = if found.is_dir() { None } else { Some((found.len(), found.modified().ok()?)) };
        Some(format!("{:?} {state:?}\n", entry.path().strip_prefix(dir).ok()?))
    };
    WalkDir::new(dir).sort_by_file_name().into_iter().map(line).collect()
}
