//! Files and folders: locks, and writing that survives a power cut.

use std::{
    fs::{self, File, TryLockError},
    io::{self, Write},
    path::Path,
};

use atomic_write_file::AtomicWriteFile;

use crate::StoreError;

/// A file lock: exclusive for a writer, or shared among those who need there to be no writer.
#[derive(Clone, Copy)]
pub(crate) enum Lock {
    Exclusive,
    Shared,
}

impl Lock {
    /// Locks the file at `path`, creating it if need be. Returns `None` if somebody else holds the
    /// lock. Closing the file releases it.
    pub(crate) fn take(self, path: &Path) -> Result<Option<File>, StoreError> {
        let create = || File::options().read(true).create(true).append(true).open(path);
        let file = match self {
            Self::Exclusive => create(),
            // This also works on a disk that cannot be written to.
            Self::Shared => File::open(path).or_else(|_| create()),
        };
        let file = file.map_err(io_error(path))?;
        let locked = match self {
            Self::Exclusive => file.try_lock(),
            Self::Shared => file.try_lock_shared(),
        };
        match locked {
            Ok(()) => Ok(Some(file)),
            Err(TryLockError::WouldBlock) => Ok(None),
            Err(TryLockError::Error(cause)) => Err(io_error(path)(cause)),
        }
    }
}

/// Records in the lock file at `path` that the database beside it exists. A folder that then loses
/// its database must not start afresh.
pub(crate) fn mark(lock: &mut File, path: &Path) -> Result<(), StoreError> {
    match is_marked(path) {
        true => Ok(()),
        false => lock.write_all(b"This folder has a database in db/.\n").map_err(io_error(path)),
    }
}

pub(crate) fn is_marked(lock_path: &Path) -> bool {
    fs::metadata(lock_path).is_ok_and(|lock| lock.len() > 0)
}

/// Whether a writer holds the lock.
pub(crate) fn is_locked(lock_path: &Path) -> bool {
    lock_path.exists() && matches!(Lock::Shared.take(lock_path), Ok(None))
}

/// The wanted names in a folder, shortest first, so that numbered files of one kind are oldest first.
/// A folder that does not exist has none. Any other error is returned, since a folder that cannot be
/// read must not pass for an empty one.
pub(crate) fn list(
    dir: &Path,
    is_wanted: impl Fn(&str) -> bool,
) -> Result<Vec<String>, StoreError> {
    let entries = match fs::read_dir(dir) {
        Err(cause)
            if matches!(cause.kind(), io::ErrorKind::NotFound | io::ErrorKind::NotADirectory) =>
        {
            return Ok(Vec::new());
        }
        entries => entries.map_err(io_error(dir))?,
    };
    let mut names = Vec::new();
    for entry in entries {
        // Loam makes no name that is not Unicode.
        if let Ok(name) = entry.map_err(io_error(dir))?.file_name().into_string()
            && is_wanted(&name)
        {
            names.push(name);
        }
    }
    names.sort_by(|a, b| (a.len(), a).cmp(&(b.len(), b)));
    Ok(names)
}

/// Renames a file or folder, and returns once the new name would survive a power cut.
pub fn rename(from: &Path, to: &Path) -> Result<(), StoreError> {
    fs::rename(from, to).map_err(io_error(to))?;
    let to = std::path::absolute(to).map_err(io_error(to))?;
    to.parent().map_or(Ok(()), sync)
}

/// Removes a folder with all its contents, if it exists.
pub(crate) fn remove(dir: &Path) -> Result<(), StoreError> {
    match fs::remove_dir_all(dir) {
        Err(cause) if cause.kind() != io::ErrorKind::NotFound => Err(io_error(dir)(cause)),
        _ => Ok(()),
    }
}

/// Creates a folder and its ancestors, durably.
pub(crate) fn create(dir: &Path) -> Result<(), StoreError> {
    let dir = std::path::absolute(dir).map_err(io_error(dir))?;
    let missing: Vec<_> = dir.ancestors().take_while(|it| !it.exists()).collect();
    fs::create_dir_all(&dir).map_err(io_error(&dir))?;
    missing.into_iter().filter_map(Path::parent).try_for_each(sync)
}

/// Like [`create`], but only the folder's owner can look inside.
pub(crate) fn create_private(dir: &Path) -> Result<(), StoreError> {
    create(dir)?;
    set_mode(dir, 0o700)
}

/// Makes the names in a folder durable, which syncing the files does not.
pub(crate) fn sync(dir: &Path) -> Result<(), StoreError> {
    match cfg!(unix) {
        true => File::open(dir).and_then(|it| it.sync_all()).map_err(io_error(dir)),
        false => Ok(()),
    }
}

/// Replaces a file atomically: whatever happens, it has either all of `bytes` or its old contents.
pub(crate) fn replace(path: &Path, bytes: impl AsRef<[u8]>) -> Result<(), StoreError> {
    let write = |mut file: AtomicWriteFile| {
        file.write_all(bytes.as_ref())?;
        file.commit()
    };
    AtomicWriteFile::open(path).and_then(write).map_err(io_error(path))
}

/// Replaces a file atomically, and first makes its folder if that is missing.
pub fn write_durably(path: &Path, bytes: impl AsRef<[u8]>) -> Result<(), StoreError> {
    path.parent().map(create).transpose()?;
    replace(path, bytes)
}

/// Unix's permission bits, where there are any.
#[cfg(unix)]
pub(crate) fn mode(metadata: &fs::Metadata) -> u32 {
    std::os::unix::fs::PermissionsExt::mode(&metadata.permissions()) & 0o777
}

#[cfg(not(unix))]
pub(crate) fn mode(_: &fs::Metadata) -> u32 {
    0o700
}

#[cfg(unix)]
pub(crate) fn set_mode(path: &Path, mode: u32) -> Result<(), StoreError> {
    let permissions = std::os::unix::fs::PermissionsExt::from_mode(mode & 0o777);
    fs::set_permissions(path, permissions).map_err(io_error(path))
}

#[cfg(not(unix))]
pub(crate) fn set_mode(_: &Path, _: u32) -> Result<(), StoreError> {
    Ok(())
}

pub(crate) fn io_error(path: &Path) -> impl Fn(io::Error) -> StoreError {
    move |cause| StoreError::Io { path: path.to_owned(), cause }
}
