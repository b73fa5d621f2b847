//! A sprite with the name of its file.

use crate::sprite::Sprite;

/// A file name without its extension, and the picture.
pub(crate) type Texture = (String, Sprite);

pub(super) fn named<const N: usize>(sprites: [(&str, Sprite); N]) -> Vec<Texture> {
    sprites.map(|(name, sprite)| (name.to_owned(), sprite)).into()
}
