//! Where backups may go.

use std::path::{Path, PathBuf};

use loam_protocol::Text;

use crate::{files::typed_path, lobby::env::Env};

/// The folder that is `named`, or else that of `backup.dir`, if backups would be safe there.
pub(super) fn backup_folder(env: &Env, named: Option<PathBuf>) -> Result<PathBuf, Text> {
    let data = env.data();
    let dir = match named {
        Some(dir) => dir,
        None => data.path().join(typed_path(&env.settings().backup.dir.to_string_lossy())?),
    };
    let dir = std::path::absolute(&dir).unwrap_or(dir);
    if is_in_services_tmp(&dir) && !is_in_services_tmp(data.path()) {
        return Err(Text::key("backup-vanishes").with("folder", dir.display()));
    }
    if data.world_around(&dir).is_some() {
        return Err(Text::key("backup-in-world").with("folder", dir.display()));
    }
    Ok(dir)
}

/// As much of the path as exists, with its links followed.
fn real_start(path: &Path) -> PathBuf {
    path.ancestors().find_map(|it| it.canonicalize().ok()).unwrap_or_default()
}

/// Under systemd a service has temporary folders of its own, which are deleted when it stops.
fn is_in_services_tmp(dir: &Path) -> bool {
    let is_service =
        ["INVOCATION_ID", "NOTIFY_SOCKET"].iter().any(|name| std::env::var_os(name).is_some());
    let real = real_start(&std::path::absolute(dir).unwrap_or_default());
    is_service && ["/tmp", "/var/tmp"].iter().any(|tmp| real.starts_with(tmp))
}

#[cfg(unix)]
pub(super) fn is_on_one_disk(one: &Path, other: &Path) -> bool {
    let disk =
        |path: &Path| path.metadata().map(|it| std::os::unix::fs::MetadataExt::dev(&it)).ok();
    disk(one) == disk(other)
}

#[cfg(not(unix))]
pub(super) fn is_on_one_disk(one: &Path, other: &Path) -> bool {
    real_start(one).components().next() == real_start(other).components().next()
}
