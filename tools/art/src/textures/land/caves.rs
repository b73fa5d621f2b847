//! What lines caves, and grows in them.

use super::{
    plants::CRYSTAL,
    rock::{PATCHES, STRATA, VEINS, pebbles},
};
use crate::{
    palette::*,
    sprite::Sprite,
    textures::texture::{Texture, named},
};

pub(crate) fn all() -> Vec<Texture> {
    let dripstone = [EARTH[1], EARTH[2], GRANITE[2], GRANITE[3], WOOD[4], SAND[2]];
    let moss = [PINE[1], GREEN[1], GREEN[1], GREEN[2], GREEN[3], GREEN[4]];
    let hung = |sprite: Sprite| sprite.turned().turned();
    let tufts = [(1, 2), (9, 0), (12, 6), (5, 8), (0, 12), (10, 12)];
    let berry = ".54. 5443 4332 .21.";
    named([
        ("moss", Sprite::drawn(&[moss], PATCHES).stamp(&[moss], ".5. 454 1.1", &tufts)),
        ("dripstone", Sprite::drawn(&[dripstone], STRATA).transposed()),
        ("geode", pebbles(&[(2, 2), (10, 3), (6, 8), (14, 10), (2, 13), (9, 14)], &[VIOLET], 0.5)),
        ("packed_ice", Sprite::drawn(&[shades(FROST, [0, 1, 1, 2, 3, 4])], VEINS)),
        ("stalagmite", Sprite::drawn(&[dripstone], SPIKES)),
        ("stalactite", hung(Sprite::drawn(&[dripstone], SPIKES))),
        ("icicle", hung(Sprite::drawn(&[FROST], SPIKES))),
        ("hanging_crystal", hung(Sprite::drawn(&[BLUE], CRYSTAL))),
        ("cave_vine", Sprite::drawn(&[GREEN], &VINE.repeat(2))),
        (
            "glow_berries",
            hung(Sprite::drawn(&[GREEN], VINE)).stamp(&[GREEN], "2 1 2 1", &[(7, 8)]).stamp(
                &[GOLD],
                berry,
                &[(2, 4), (10, 6), (6, 11)],
            ),
        ),
    ])
}

const SPIKES: &str = "
    .......4........
    .......4........
    .......43.......
    ......543.......
    ......432.......
    ......4321......
    .....54321......
    .....44321......
    .....43321...4..
    ..4..443221..4..
    ..4.5433221..42.
    .43.4433221.432.
    .4324332211.4321
    4432433222114321
    4324433222114321
    3223332221113211";

const VINE: &str = "
    .......21.......
    ...443.21.......
    ..443322........
    ...221.21.......
    ........21.443..
    ........2233432.
    .......21..221..
    .......21.......";
