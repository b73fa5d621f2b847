//! Worn armour, as layers for any skin.

use image::RgbaImage;

use super::parts::*;
use crate::{
    figure::{Figure, Piece, Wrap},
    palette::{COPPER, SKY},
    textures::ARMOUR_SETS,
};

const HELMET: Piece = &[(
    HAIR,
    Wrap {
        front: "4 4443ee3444 dddddddddd 32......23 3........2 3........2 2........1",
        side: "4 4 d 3 333333332 3333333.. 222222...",
        back: "4 4 d 3 3 3 2 1",
        top: "4445ed5444",
        bottom: "",
    },
)];
const CHESTPLATE: Piece = &[
    (
        TORSO,
        Wrap {
            front: "d 4 45444443 445ee443 443dd332 34333322 3 c 2",
            ..Wrap::around("d 4 4 4 3 3 3 c 2", "4", "")
        },
    ),
    (ARM, Wrap::around("5 4 3 d . . 3 c", "5", "")),
];
const LEGGINGS: Piece = &[(THIGH, Wrap::sides("d 4443 4332 3 2")), (SHIN, Wrap::sides("4ed3 3"))];
const BOOTS: Piece =
    &[(SHIN, Wrap::around(". . d 3 2", "", "1")), (TOE, Wrap::around("3 2", "4", "1"))];

pub(super) fn all() -> Vec<(String, RgbaImage)> {
    let pieces =
        [("helmet", HELMET), ("chestplate", CHESTPLATE), ("leggings", LEGGINGS), ("boots", BOOTS)];
    let of_set = |(set, plate, trim)| {
        pieces.map(|(name, piece)| {
            (format!("worn_{set}_{name}"), Figure::blank(MODEL).with(piece, &[plate, trim]).image)
        })
    };
    let diver = Figure::blank(MODEL).with(HELMET, &[COPPER, SKY]).image;
    ARMOUR_SETS
        .into_iter()
        .flat_map(of_set)
        .chain([("worn_diving_helmet".to_owned(), diver)])
        .collect()
}
