//! Root often works on a service's folders. What it makes there must stay open to the service.

use std::path::Path;

use anyhow::Result;

/// Runs `work`, which writes to `dirs`. Under root, all in each of them then belongs to whoever owned
/// it, or else its nearest parent, before.
#[cfg(unix)]
pub(crate) fn keep_owner<T>(dirs: &[&Path], work: impl FnOnce() -> Result<T>) -> Result<T> {
    use std::os::unix::fs::MetadataExt;

    let mut owned = Vec::new();
    for dir in dirs.iter().filter(|_| rustix::process::geteuid().is_root()) {
        let (dir, mut top) = (std::path::absolute(dir)?, None);
        let existing = dir
            .ancestors()
            .find_map(|ancestor| ancestor.metadata().inspect_err(|_| top = Some(ancestor)).ok());
        if let Some(metadata) = existing.filter(|metadata| metadata.uid() != 0) {
            owned.push((top.unwrap_or(&dir).to_owned(), metadata.uid(), metadata.gid()));
        }
    }
    let outcome = work();
    for (dir, user, group) in owned.into_iter().filter(|(dir, ..)| dir.exists()) {
        // Links are not followed, and a file with a second name may be anybody's.
        for entry in walkdir::WalkDir::new(&dir) {
            let (path, metadata) =
                entry.and_then(|entry| Ok((entry.path().to_owned(), entry.metadata()?)))?;
            if metadata.uid() == 0 && (metadata.is_dir() || metadata.nlink() == 1) {
                std::os::unix::fs::lchown(path, Some(user), Some(group))?;
            }
        }
    }
    outcome
}

#[cfg(not(unix))]
pub(crate) fn keep_owner<T>(_: &[&Path], work: impl FnOnce() -> Result<T>) -> Result<T> {
    work()
}
