//! The doors of each wood.

use super::{
    fittings::{DOOR, DOOR_TOP},
    furniture::{DOOR_ITEM, TRAPDOOR},
};
use crate::{palette::*, sprite::Sprite, textures::texture::Texture};

/// `tree` ends in an underscore.
pub(crate) fn of(tree: &str, timber: Ramp) -> [Texture; 4] {
    [
        ("door", Sprite::drawn(&[timber, GOLD], DOOR)),
        ("door_top", Sprite::drawn(&[timber], DOOR_TOP)),
        ("door_item", Sprite::icon(&[timber, GOLD, FROST], DOOR_ITEM)),
        ("trapdoor", Sprite::drawn(&[timber, IRON], TRAPDOOR)),
    ]
    .map(|(part, sprite)| (format!("{tree}{part}"), sprite))
}
