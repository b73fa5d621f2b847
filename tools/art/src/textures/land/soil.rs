//! Loose ground. It covers most of any view, so it stays calm.

use crate::{
    palette::*,
    sprite::Sprite,
    textures::{
        land::rock::pebbles,
        texture::{Texture, named},
    },
};

pub(crate) fn all() -> Vec<Texture> {
    let dirt = clods(EARTH).stamp(&[EARTH, STONE], "ed 11", &[(3, 4), (12, 9)]).stamp(
        &[EARTH],
        "55 41",
        &[(7, 13)],
    );
    let fringed = |ramp| dirt.clone().stamp(&[ramp, EARTH], FRINGE, &[(0, 0)]);
    named([
        ("grass_top", Sprite::drawn(&[GREEN], TURF)),
        ("grass_side", fringed(GREEN)),
        ("forest_floor_top", forest_floor()),
        ("forest_floor_side", fringed(PINE)),
        ("snow", drifts(shades(FROST, [2, 3, 3, 4, 5, 5]))),
        ("snowy_dirt_side", dirt.clone().stamp(&[FROST, EARTH], SNOW_CAP, &[(0, 0)])),
        ("dirt", dirt),
        ("mud", mud()),
        ("clay", drifts([STONE[4], STONE[5], STONE[5], CHALK[0], CHALK[1], CHALK[1]])),
        ("sand", Sprite::drawn(&[SAND], GRAINS)),
        ("gravel", gravel()),
        ("ice", Sprite::drawn(&[FROST], ICE)),
    ])
}

fn clods(ramp: Ramp) -> Sprite {
    Sprite::filled(ramp[3])
        .stamp(&[ramp], ".44. 4433 .222", &[(0, 0), (9, 2), (5, 8), (13, 12)])
        .stamp(&[ramp], "44. 332 .22", &[(5, 1), (14, 5), (1, 10), (9, 11)])
        .stamp(&[ramp], "22 .2", &[(13, 1), (7, 5), (1, 7), (4, 13)])
        .stamp(&[ramp], "44", &[(10, 7), (2, 14), (10, 15)])
        .stamp(&[ramp], "1", &[(11, 4), (7, 10), (0, 14)])
}

fn mud() -> Sprite {
    let wet = shades(EARTH, [0, 0, 0, 1, 2, 3]);
    clods(wet).stamp(&[wet], ".55 544", &[(2, 4), (11, 8)])
}

fn forest_floor() -> Sprite {
    Sprite::drawn(&[PINE], TURF).stamp(&[PINE, EARTH], "e.. .dd", &[(1, 2), (10, 12)]).stamp(
        &[PINE, EARTH],
        ".e d.",
        &[(11, 4), (4, 10)],
    )
}

/// Low, soft mounds.
fn drifts(ramp: Ramp) -> Sprite {
    Sprite::filled(ramp[3])
        .stamp(&[ramp], ".444. 44433 ..222", &[(1, 1), (9, 6), (3, 11)])
        .stamp(&[ramp], "44. .22", &[(10, 1), (3, 6), (12, 12), (14, 9)])
        .stamp(&[ramp], "4", &[(14, 3), (7, 4), (9, 14), (0, 14)])
}

fn gravel() -> Sprite {
    let warm = [STONE[1], EARTH[4], EARTH[5], SAND[0], SAND[0], SAND[1]];
    let pale = [STONE[1], STONE[2], STONE[4], STONE[5], CHALK[0], CHALK[1]];
    let grey = shades(STONE, [1, 1, 2, 3, 4, 5]);
    #[rustfmt::skip]
    let centres = [
        (1, 1), (5, 0), (9, 2), (13, 1), (3, 4), (7, 5), (12, 5), (0, 6), (4, 8), (9, 8), (14, 9),
        (1, 11), (6, 11), (11, 12), (3, 14), (8, 14), (14, 13),
    ];
    pebbles(&centres, &[grey, pale, grey, grey, warm, grey, pale], 0.35)
}

pub(crate) const TURF: &str = "
    3343333223334333
    3443233333344323
    3332233433333223
    2333334433233333
    2334333332233443
    3344323333333433
    3333223345333332
    4333333344323332
    4332334333223333
    3322344333333434
    3333333233433333
    3453332234432333
    3443333333322333
    3332334333333343
    2322344323343443
    2333333223333332";

pub(crate) const FRINGE: &str = "
    3443334333443343
    3334333343333433
    2332233232332332
    1221b22b12b1221b
    b1bb.b1.b1.bb1b.
    .b....b..b...b..";

const SNOW_CAP: &str = "
    4554445544455544
    4444444444444444
    4433444434444334
    3322333323443223
    22bb2332b2332bb2
    bb..b22b.b22b..b
    .....bb...bb....";

pub(crate) const GRAINS: &str = "
    3333443333333233
    3233333332333333
    3333333333334433
    3443323333333333
    3333333443332333
    3333333333333334
    4332233333433333
    3333333233333333
    3333433333332233
    3233333353333333
    3333333333334333
    3344333223333333
    3333333333333323
    2333323333443333
    3333333333333333
    3353333432333343";

const ICE: &str = "
    2222232222222112
    2222322222221122
    2223222222222222
    2242222211222222
    2322222112222232
    2222221122222342
    2222222222223422
    2112222222234222
    1122222222232222
    2222223222222222
    2222232222222221
    2222222222112222
    2222222221122222
    2232211222222222
    2322112222223222
    2222222222232222";
