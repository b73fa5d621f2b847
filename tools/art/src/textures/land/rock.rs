//! Stone of each kind, and the ores in it.

use crate::{
    palette::*,
    sprite::{EDGE, Sprite},
    textures::texture::{Texture, named},
};

const COBBLES: [(i32, i32); 8] =
    [(2, 1), (8, 2), (13, 4), (4, 6), (9, 8), (0, 10), (6, 12), (12, 13)];

pub(crate) fn all() -> Vec<Texture> {
    let stone = Sprite::drawn(&[STONE], PATCHES);
    let cobbles = pebbles(&COBBLES, &[STONE, STONE, shades(STONE, [0, 1, 3, 4, 5, 5])], 0.8);
    let mossy = (cobbles.clone())
        .stamp(&[GREEN], ".44.. 43332 .221. ..1..", &[(0, 3), (9, 10)])
        .stamp(&[GREEN], "43. 321", &[(10, 0), (3, 13), (7, 5)]);
    let glassy = [SLATE[0], SLATE[0], VIOLET[0], SLATE[1], VIOLET[1], VIOLET[2]];
    let ore = |ramp, large, large_at: &[_], small, small_at: &[_]| {
        stone.clone().stamp(&[ramp, STONE], large, large_at).stamp(&[ramp, STONE], small, small_at)
    };
    let iron = [RUST[1], RUST[3], RUST[4], RUST[5], SAND[3], SAND[5]];
    let copper = (stone.clone())
        .stamp(&[FIRE, STONE, TEAL], "..43 432a D1a. Ca..", &[(2, 2), (10, 6), (4, 10)])
        .stamp(&[FIRE, STONE, TEAL], "3D 1a", &[(10, 1), (12, 12)]);
    named([
        ("cobblestone", cobbles),
        ("mossy_cobblestone", mossy),
        ("granite", granite()),
        ("marble", Sprite::drawn(&[CHALK], VEINS)),
        ("slate", Sprite::drawn(&[SLATE], CLEAVAGE)),
        ("obsidian", pebbles(&[(3, 2), (11, 5), (5, 10), (13, 13)], &[glassy], 0.4)),
        ("sandstone", Sprite::drawn(&[SAND], STRATA)),
        ("sandstone_top", Sprite::drawn(&[SAND], PATCHES)),
        ("red_sandstone", Sprite::drawn(&[RUST], STRATA)),
        ("red_sandstone_top", Sprite::drawn(&[RUST], PATCHES)),
        ("pink_coral", coral(shades(PINK, [0, 0, 1, 2, 3, 4]))),
        ("gold_coral", coral(GOLD)),
        (
            "coal_ore",
            ore(
                SLATE,
                ".21. 2510 1100 .ff.",
                &[(2, 2), (10, 5), (4, 10)],
                "31 10 ff",
                &[(9, 1), (12, 12)],
            ),
        ),
        ("copper_ore", copper),
        (
            "spark_ore",
            ore(
                SPARK,
                "..4 .53 43a 2a. a..",
                &[(2, 1), (11, 4), (6, 9)],
                "42 2a",
                &[(8, 2), (1, 11), (12, 12)],
            ),
        ),
        (
            "iron_ore",
            ore(iron, ".543 4332 a11a", &[(1, 3), (9, 7), (3, 11)], "43 2a", &[(9, 2), (12, 12)]),
        ),
        (
            "gold_ore",
            ore(GOLD, "54. 432 a21 .aa", &[(3, 2), (11, 4), (7, 10)], "43 a1", &[(2, 9), (12, 12)]),
        ),
        (
            "diamond_ore",
            ore(
                TEAL,
                ".5. 543 432 a1a .a.",
                &[(2, 2), (11, 3), (6, 9)],
                "53 2a",
                &[(12, 11), (1, 12)],
            ),
        ),
        ("stone", stone.clone()),
    ])
}

/// A rounded stone about each centre, taking the ramps in turn, in joints `joint` pixels wide.
pub(crate) fn pebbles(centres: &[(i32, i32)], ramps: &[Ramp], joint: f32) -> Sprite {
    let pebble_at = |x: i32, y: i32| {
        let wrapped = |delta: i32| (delta + EDGE / 2).rem_euclid(EDGE) - EDGE / 2;
        let distance = |&(cx, cy): &(i32, i32)| wrapped(x - cx).pow(2) + wrapped(y - cy).pow(2);
        let mut nearest: Vec<_> = centres.iter().map(distance).zip(0_usize..).collect();
        nearest.sort_unstable();
        let margin = (nearest[1].0 as f32).sqrt() - (nearest[0].0 as f32).sqrt();
        (margin >= joint).then_some(nearest[0].1)
    };
    Sprite::from_fn(|x, y| {
        let Some(pebble) = pebble_at(x, y) else { return ramps[0][0] };
        let [up, left, down, right] = [(0, -1), (-1, 0), (0, 1), (1, 0)]
            .map(|(dx, dy)| usize::from(pebble_at(x + dx, y + dy) != Some(pebble)));
        ramps[pebble % ramps.len()][(3 + up + left).saturating_sub(down.max(right)).min(5)]
    })
}

fn granite() -> Sprite {
    let ramps = [GRANITE, STONE];
    Sprite::filled(GRANITE[3])
        .stamp(&ramps, "54. 442", &[(1, 1), (9, 3), (5, 8), (12, 11), (2, 13)])
        .stamp(&ramps, ".2 21", &[(5, 2), (13, 5), (1, 8), (8, 12), (13, 15)])
        .stamp(&ramps, "44 .4", &[(10, 0), (2, 5), (9, 7), (5, 11), (14, 8)])
        .stamp(&ramps, "b", &[(7, 5), (14, 2), (11, 9), (0, 12), (7, 15)])
}

fn coral(ramp: Ramp) -> Sprite {
    let polyps = [(0, 0), (6, 1), (11, 3), (2, 5), (7, 7), (13, 8), (3, 11), (9, 12), (13, 14)];
    Sprite::filled(ramp[2]).stamp(&[ramp], ".54. 5133 4332 .21.", &polyps)
}

pub(crate) const PATCHES: &str = "
    3333444333322333
    3334444433333334
    2333333333443333
    2223333334444332
    3333211333333322
    4433334223333333
    4443333333322233
    3333333443333223
    3222334444333333
    3322333333333443
    3333333332112444
    3344433333443333
    3444333223333333
    3333332222333223
    2133333333333322
    3433333333443333";

pub(super) const VEINS: &str = "
    3344443323334443
    3444433213344433
    3344332333333333
    3333223334433322
    3322133344443213
    2233333444333233
    3333443333332333
    3334444333333334
    4333443332333344
    4433333321233333
    3333332233323333
    3223323334432233
    2333333344443122
    3334433334433333
    3344443333333333
    3334433332333443";

pub(crate) const CLEAVAGE: &str = "
    4444333344444433
    3333332233333333
    3222333333322223
    4455443344444444
    3333333333334433
    3333222223333332
    2344444554333344
    3333344333333333
    2223333333222233
    4444433344455444
    3443333333333333
    3333322233333222
    3344455444334444
    3333333333333333
    3222233332222333
    4444443444444344";

pub(super) const STRATA: &str = "
    4444444444444444
    3334443333334433
    3333333333333333
    2233333222333332
    1122222111222221
    4444554444445444
    3344444333444433
    3333333333333333
    3333223333332233
    2222222222222222
    3444333444433344
    3333333333333333
    3322333333223333
    2222223322222222
    2111222221112222
    4455444444554444";
