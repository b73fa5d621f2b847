//! The pictures, sounds and meshes that clients are sent.

use std::{borrow::Cow, collections::BTreeMap, path::PathBuf};

use loam_media::{MODEL_EXTENSIONS, PICTURE_EXTENSIONS, read_model};
use loam_protocol::MEDIA_FILE_BYTES_MAX;
use walkdir::{DirEntry, WalkDir};

use super::{Access, Package};
use crate::look::own_pictures;

const FOLDERS: [&str; 4] = ["textures", "sounds", "media", "models"];

/// Adds to the `media` of the game underneath. Of files with one name, the game's own `textures` win, and then the mod that loads last. A file that cannot be
/// sent is named in `warnings`.
pub(crate) fn read_media(
    package: &Package,
    access: &Access,
    mut media: BTreeMap<String, Cow<'static, [u8]>>,
    warnings: &mut Vec<String>,
) -> BTreeMap<String, Cow<'static, [u8]>> {
    let of_mods = package.mods.iter().flat_map(|it| FOLDERS.map(|folder| it.dir.join(folder)));
    let is_used = |entry: &DirEntry| {
        !entry.file_type().is_dir()
            || !entry.file_name().as_encoded_bytes().starts_with(b"_")
                && !entry.file_name().as_encoded_bytes().starts_with(b".")
    };
    let mut paths = BTreeMap::<String, (PathBuf, bool)>::new();
    for folder in of_mods
        .chain(package.dir.iter().map(|it| it.join("textures")))
        .filter(|it| it.is_dir() && access.check(it, false).is_ok())
    {
        // A file takes the place of those in its folder's subfolders.
        let files = WalkDir::new(folder)
            .sort_by_key(|it| (!it.file_type().is_dir(), it.file_name().to_owned()));
        for entry in
            files.into_iter().filter_entry(is_used).flatten().filter(|it| !it.file_type().is_dir())
        {
            if let Some(name) = entry.file_name().to_str().filter(|name| is_media(name)) {
                paths.insert(name.to_owned(), (entry.path().to_owned(), entry.path_is_symlink()));
            }
        }
    }
    let read = |(path, is_link): &(PathBuf, bool)| {
        let real = if *is_link { access.check(path, false)? } else { path.clone() };
        match real.metadata().map_err(|cause| cause.to_string())? {
            about if !about.is_file() => Err("it is no file".to_owned()),
            about if about.len() > MEDIA_FILE_BYTES_MAX.into() => {
                Err(format!("it is larger than {MEDIA_FILE_BYTES_MAX} bytes"))
            }
            _ => std::fs::read(real).map_err(|cause| cause.to_string()),
        }
    };
    for (name, file) in own_pictures() {
        media.entry(name).or_insert(Cow::Owned(file));
    }
    for (name, source) in paths {
        match read(&source).and_then(|file| prepare_media(&name, file)) {
            Ok(bytes) if bytes.is_empty() => {
                warnings.push(format!("{} is empty", source.0.display()))
            }
            Ok(bytes) => _ = media.insert(name, Cow::Owned(bytes)),
            Err(cause) => {
                warnings.push(format!("{} is not sent to players: {cause}", source.0.display()))
            }
        }
    }
    media
}

fn is_media(name: &str) -> bool {
    let is_plain = name.bytes().all(|it| it.is_ascii_alphanumeric() || b"_.-".contains(&it));
    // A model in the old format `x` is taken too, so that it is named as one that cannot be read.
    let mut known = PICTURE_EXTENSIONS.iter().chain(&MODEL_EXTENSIONS).chain(&["ogg", "x"]);
    is_plain && known.any(|&known| extension(name) == known)
}

fn extension(name: &str) -> &str {
    name.rsplit_once('.').map_or("", |(_, extension)| extension)
}

/// A model becomes a mesh, under the same name.
pub(crate) fn prepare_media(name: &str, file: Vec<u8>) -> Result<Vec<u8>, String> {
    let file = match extension(name) {
        _ if !is_media(name) => {
            return Err("its name is not that of a picture, a sound or a model".to_owned());
        }
        kind if kind == "ogg" || PICTURE_EXTENSIONS.contains(&kind) => file,
        _ => read_model(name, &file).map_err(|cause| format!("{cause:#}"))?.encode(),
    };
    // The name and more must fit the same message.
    if file.len() + name.len() + 64 > MEDIA_FILE_BYTES_MAX as usize {
        Err(format!("it is larger than {MEDIA_FILE_BYTES_MAX} bytes"))
    } else {
        Ok(file)
    }
}
