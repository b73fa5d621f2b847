//! The player's own pictures, in place of the server's.

use std::{collections::BTreeMap, fs, path::Path};

use bytes::Bytes;
use loam_media::PICTURE_EXTENSIONS;
use loam_protocol::MEDIA_FILE_BYTES_MAX;
use walkdir::WalkDir;

/// A picture in `dir` replaces the server's of that name. Of two with one name, the less deep wins.
pub(super) fn apply(dir: &Path, media: &mut BTreeMap<String, Bytes>) {
    let is_used = |entry: &walkdir::DirEntry| {
        entry.depth() == 0
            || !entry.file_type().is_dir()
            || !entry.file_name().to_string_lossy().starts_with(['.', '_'])
    };
    let mut files = Vec::from_iter(
        WalkDir::new(dir).sort_by_file_name().into_iter().filter_entry(is_used).flatten(),
    );
    files.sort_by_key(|entry| std::cmp::Reverse(entry.depth()));
    for entry in files {
        let is_picture = entry
            .path()
            .extension()
            .is_some_and(|it| PICTURE_EXTENSIONS.iter().any(|known| it == *known));
        let fits = entry
            .path()
            .metadata()
            .is_ok_and(|it| it.is_file() && it.len() <= MEDIA_FILE_BYTES_MAX.into());
        let Some(file) =
            media.get_mut(&*entry.file_name().to_string_lossy()).filter(|_| is_picture && fits)
        else {
            continue;
        };
        match fs::read(entry.path()) {
            Ok(own) => *file = own.into(),
            Err(cause) => tracing::warn!("{} is not used: {cause}", entry.path().display()),
        }
    }
}
