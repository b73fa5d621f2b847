//! Files that commands write.

use std::{
    fs::{self, File},
    io,
    path::Path,
};

/// Makes its folder if need be, and never replaces a file.
pub(crate) fn create_new(path: &Path) -> io::Result<File> {
    path.parent().map(fs::create_dir_all).transpose()?;
    File::create_new(path)
}
