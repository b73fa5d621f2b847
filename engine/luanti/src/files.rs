//! Copying and writing plain files, durably.

use std::{
    fs::{self, File},
    io::{self, Write},
    path::{Path, PathBuf},
};

use anyhow::{Context, Result};

/// Copies a file or a folder, making the copies writable. A symbolic link may lead anywhere, so it is left
/// out, unless it is `from` itself. Returns what was left out.
pub fn copy_tree(from: &Path, to: &Path) -> Result<Vec<PathBuf>> {
    let context = || from.display().to_string();
    if from.is_file() {
        to.parent().map(fs::create_dir_all).transpose()?;
        let (mut file, mut copy) = (File::open(from).with_context(context)?, File::create(to)?);
        io::copy(&mut file, &mut copy).with_context(context)?;
        copy.sync_all()?;
        return Ok(Vec::new());
    } else if !from.is_dir() {
        return Ok(vec![from.to_owned()]);
    }
    fs::create_dir_all(to)?;
    let mut left_out = Vec::new();
    for entry in fs::read_dir(from).with_context(context)? {
        let entry = entry?;
        match entry.file_type()?.is_symlink() {
            true => left_out.push(entry.path()),
            false => left_out.extend(copy_tree(&entry.path(), &to.join(entry.file_name()))?),
        }
    }
    Ok(left_out)
}

pub(crate) fn write_durably(path: &Path, text: &str) -> Result<()> {
    let write = |mut file: File| file.write_all(text.as_bytes()).and_then(|()| file.sync_all());
    File::create(path).and_then(write).with_context(|| path.display().to_string())
}
