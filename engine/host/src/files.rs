//! Files that commands name and write.

use std::{
    fs::{self, File},
    io,
    path::{Path, PathBuf},
};

use loam_protocol::Text;

/// A path as it was typed, with or without quotes. No shell has seen it, so `~` is expanded here.
pub(crate) fn typed_path(text: &str) -> Result<PathBuf, Text> {
    let path = Path::new(text.trim_matches(['"', '\'']));
    match (path.strip_prefix("~"), std::env::home_dir()) {
        (Ok(rest), Some(home)) => Ok(home.join(rest)),
        _ if path.as_os_str().as_encoded_bytes().starts_with(b"~") => {
            Err(Text::key("path-no-home").with("path", path.display()))
        }
        _ => Ok(path.to_owned()),
    }
}

/// Makes its folder if need be, and never replaces a file.
pub(crate) fn create_new(path: &Path) -> io::Result<File> {
    path.parent().map(fs::create_dir_all).transpose()?;
    File::create_new(path)
}
