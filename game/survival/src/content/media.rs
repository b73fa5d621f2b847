//! The textures, meshes, sounds and translations of all packs together.

use std::collections::BTreeSet;

use loam_media::MODEL_EXTENSIONS;

use super::{
    pack::{Media, Pack},
    source::{ContentError, Name, Source},
};

/// A later file replaces an earlier one of its name, and a later sound all earlier variants of it.
pub(super) fn merge(packs: &mut [Pack]) -> Media {
    let mut all = Media::new();
    for pack in packs {
        let sounds = BTreeSet::from_iter(pack.media.keys().filter_map(|it| sound_of(it)));
        all.retain(|file, _| sound_of(file).is_none_or(|sound| !sounds.contains(sound)));
        all.append(&mut pack.media);
    }
    all
}

/// `splash` for `splash.2.wav`.
fn sound_of(file: &str) -> Option<&str> {
    file.strip_suffix(".wav").or(file.strip_suffix(".ogg"))?.split('.').next()
}

pub(super) fn has_sound(media: &Media, name: &str) -> bool {
    media.keys().any(|file| sound_of(file) == Some(name))
}

/// Returns the name by which clients know the file.
pub(super) fn resolve_mesh(
    media: &Media,
    source: &Source,
    name: &Name,
) -> Result<String, ContentError> {
    let (stem, extension) = name.get_ref().rsplit_once('.').unwrap_or_default();
    let extension = extension.to_ascii_lowercase();
    let file = format!("{stem}.{extension}");
    let exists = MODEL_EXTENSIONS.contains(&&*extension) && media.contains_key(&file);
    source.require(exists, name, || format!("no pack has the mesh `{name}`"))?;
    Ok(file)
}

/// Gives `texture` its extension in lower case, as its file's has. It is named after byte `start`.
pub(super) fn resolve_texture(
    media: &Media,
    source: &Source,
    start: usize,
    texture: &mut String,
) -> Result<(), ContentError> {
    let stem = texture.rsplit_once('.').filter(|(_, it)| it.eq_ignore_ascii_case("png"));
    let file = stem.map(|(stem, _)| format!("{stem}.png")).filter(|it| media.contains_key(it));
    *texture = file.ok_or_else(|| {
        source.error_near(start, texture, format!("no pack has the texture `{texture}`"))
    })?;
    Ok(())
}
