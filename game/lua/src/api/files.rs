//! Files, within what [`Access`](crate::package::Access) allows.

use std::{
    fs,
    io::{self, Write},
    path::{Path, PathBuf},
};

use atomic_write_file::AtomicWriteFile;
use mlua::{Error, LuaString, Result};
use walkdir::WalkDir;

use super::{Api, Shared};

fn check(shared: &Shared, path: &Path, is_written: bool) -> Result<PathBuf> {
    shared.access.check(path, is_written).map_err(Error::runtime)
}

pub(super) fn add(api: &Api) -> Result<()> {
    api.add("check_path", |_, shared, (path, is_written): (PathBuf, bool)| {
        check(shared, &path, is_written)
    })?;
    api.add("path_exists", |_, shared, path: PathBuf| Ok(check(shared, &path, false)?.exists()))?;
    api.add("make_dir", |_, shared, path: PathBuf| {
        Ok(shared.access.is_world(&path) || fs::create_dir_all(check(shared, &path, true)?).is_ok())
    })?;
    api.add("remove_dir", |_, shared, (path, is_recursive): (PathBuf, bool)| {
        let path = check(shared, &path, true)?;
        Ok(if is_recursive { fs::remove_dir_all(path) } else { fs::remove_dir(path) }.is_ok())
    })?;
    api.add("copy_dir", |_, shared, (from, to): (PathBuf, PathBuf)| {
        let (from, to) = (check(shared, &from, false)?, check(shared, &to, true)?);
        Ok(!to.starts_with(&from) && copy_dir(shared, &from, &to).is_ok())
    })?;
    api.add("move_dir", |_, shared, (from, to): (PathBuf, PathBuf)| {
        Ok(fs::rename(check(shared, &from, true)?, check(shared, &to, true)?).is_ok())
    })?;
    api.add("list_dir", |_, shared, (path, wants_dirs): (PathBuf, Option<bool>)| {
        let entries = fs::read_dir(check(shared, &path, false)?).into_iter().flatten().flatten();
        let wanted = entries
            .filter(|it| wants_dirs.is_none_or(|wants_dirs| it.path().is_dir() == wants_dirs));
        let mut names = Vec::from_iter(wanted.map(|it| it.file_name()));
        names.sort();
        Ok(names)
    })?;
    api.add("replace_file", |_, shared, (path, content): (PathBuf, LuaString)| {
        let write = |mut file: AtomicWriteFile| {
            file.write_all(&content.as_bytes()).and_then(|()| file.commit())
        };
        Ok(AtomicWriteFile::open(check(shared, &path, true)?).and_then(write).is_ok())
    })
}

/// Each file is checked by itself, since either folder may hold links.
fn copy_dir(shared: &Shared, from: &Path, to: &Path) -> io::Result<()> {
    for entry in WalkDir::new(from) {
        let entry = entry?;
        let target = to.join(entry.path().strip_prefix(from).map_err(io::Error::other)?);
        let target = shared.access.check(&target, true).map_err(io::Error::other)?;
        match entry.file_type().is_dir() {
            true => fs::create_dir_all(target)?,
            false => {
                _ = fs::copy(
                    shared.access.check(entry.path(), false).map_err(io::Error::other)?,
                    target,
                )?
            }
        }
    }
    Ok(())
}
