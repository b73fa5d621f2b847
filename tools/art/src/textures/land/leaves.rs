//! Foliage, built from overlapping clumps with gaps between.

use crate::{
    palette::*,
    sprite::Sprite,
    textures::texture::{Texture, named},
};

const CLUMPS: [(i32, i32); 8] =
    [(0, 0), (8, 1), (13, 4), (4, 4), (9, 7), (1, 9), (12, 11), (5, 12)];
const SPRIGS: [(i32, i32); 13] = [
    (0, 0),
    (5, 1),
    (10, 0),
    (13, 3),
    (2, 4),
    (7, 5),
    (11, 7),
    (15, 8),
    (4, 8),
    (8, 10),
    (1, 12),
    (12, 12),
    (6, 13),
];

const CLUMP: &str = ".443.. 453321 332211 .22110 ..10..";
const SMALL_LEAVES: &str = ".54.. 44322 32211 .11..";
const NEEDLES: &str = "..4... .4321. 432211 2.21.0 1.10..";
const BROAD_LEAF: &str = "443... 35332. 234321 .22321 .11121 ...10.";

pub(crate) fn all() -> Vec<Texture> {
    let grown = |ramp, pattern, places: &[_]| Sprite::filled(CLEAR).stamp(&[ramp], pattern, places);
    let amber = [RUST[0], RUST[1], FIRE[1], FIRE[2], FIRE[3], FIRE[4]];
    let needles = grown(PINE, NEEDLES, &SPRIGS);
    let snow = Sprite::filled(FROST[4]).stamp(&[FROST, PINE], ".55. 5433 .cd.", &CLUMPS[1..6]);
    named([
        (
            "leaves",
            grown(GREEN, CLUMP, &CLUMPS).stamp(
                &[GREEN],
                "32 21",
                &[(5, 1), (14, 9), (1, 6), (10, 14)],
            ),
        ),
        ("birch_leaves", grown(OLIVE, SMALL_LEAVES, &SPRIGS)),
        (
            "acacia_leaves",
            grown(shades(OLIVE, [0, 0, 1, 2, 3, 4]), ".5443. 433322 .2121.", &SPRIGS),
        ),
        ("jungle_leaves", grown(GREEN, BROAD_LEAF, &CLUMPS)),
        ("palm_leaves", Sprite::drawn(&[GREEN], FRONDS)),
        (
            "cherry_leaves",
            grown(PINK, ".54.. 54433 43322 .22..", &SPRIGS).stamp(&[GOLD], "5", &CLUMPS[2..6]),
        ),
        ("amber_leaves", grown(amber, SMALL_LEAVES, &SPRIGS)),
        ("golden_leaves", grown(shades(GOLD, [0, 1, 2, 2, 3, 4]), SMALL_LEAVES, &SPRIGS)),
        ("snowy_pine_leaves", needles.clone().stamp(&[FROST], SNOW_LOAD, &[(0, 0)])),
        ("snowy_pine_leaves_top", snow),
        ("pine_leaves", needles),
    ])
}

const FRONDS: &str = "
    .42351.4.42351.4
    4213421342134213
    21.4432.21.4432.
    1.423.311.423.31
    .42152.4.42152.4
    4213431342134313
    21.4422.21.4422.
    1.423.311.423.31
    42.4.423.2.4.423
    5213421341134213
    432.21.4432.21.4
    3.311.423.311.42
    42.4.42152.4.421
    4313421343134213
    422.21.4422.21.4
    3.311.423.311.42";

const SNOW_LOAD: &str = "
    5554555545555455
    4444444444444444
    3443334443344433
    .33..2343..332..
    ......32........
    ................
    ................
    ............45..
    ...........3332.
    ...54...........
    ..3332..........";
