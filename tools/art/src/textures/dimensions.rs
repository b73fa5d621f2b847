//! The underworld, the end, the ways to them, and what is brought back.

use super::{
    built::building::{ASHLAR, BRICKS},
    items::{
        gear::BOOTS,
        materials::{BALL, GEM, INGOT, LUMP, NUGGETS, SPOOL},
    },
    land::{
        liquids::{CRUST, swaying},
        rock::{CLEAVAGE, PATCHES, pebbles},
        soil::{GRAINS, TURF},
        wood::FURROWS,
    },
    texture::{Texture, named},
};
use crate::{
    palette::*,
    sprite::{EDGE, Sprite},
};

const CLINKERS: [(i32, i32); 7] = [(1, 2), (7, 1), (12, 5), (4, 7), (9, 10), (1, 12), (13, 13)];

pub(super) fn all() -> Vec<Texture> {
    [underworld(), end(), ways(), finds()].concat()
}

fn underworld() -> Vec<Texture> {
    let cinder = pebbles(
        &CLINKERS,
        &[shades(CINDER, [1, 2, 2, 3, 4, 4]), shades(CINDER, [1, 1, 2, 2, 3, 4])],
        0.5,
    );
    let moss = shades(RED, [0, 0, 1, 2, 3, 5]);
    let basalt = shades(SLATE, [1, 2, 3, 4, 5, 5]);
    let cap = Sprite::drawn(&[FIRE], PATCHES).stamp(
        &[GOLD],
        ".44. 4554 .43.",
        &[(1, 2), (9, 5), (4, 11), (12, 13)],
    );
    named([
        (
            "cinder_bricks",
            Sprite::drawn(&[CINDER, SLATE, CINDER], &BRICKS.replace(char::is_alphabetic, "a")),
        ),
        ("basalt", Sprite::drawn(&[basalt], CLEAVAGE).transposed()),
        ("basalt_top", pebbles(&[(3, 3), (11, 3), (7, 11), (15, 11)], &[basalt], 0.7)),
        ("ash", Sprite::drawn(&[STONE], GRAINS).stamp(&[FIRE], "2", &[(3, 4), (12, 9), (7, 14)])),
        ("ember_moss", Sprite::drawn(&[moss], TURF)),
        ("ember_moss_side", cinder.clone().stamp(&[moss], HEM, &[(0, 0)])),
        ("ember_weed", Sprite::drawn(&[RED, GOLD], EMBER_WEED)),
        ("fungus_stem", Sprite::drawn(&[shades(PINK, [0, 0, 1, 1, 2, 3])], FURROWS)),
        ("fungus_planks", Sprite::drawn(&[shades(PINK, [0, 0, 1, 1, 2, 3])], &BOARDS.repeat(4))),
        ("fungus_cap", cap),
        (
            "amberlight",
            pebbles(
                &CLINKERS,
                &[shades(GOLD, [1, 2, 3, 4, 5, 5]), shades(GOLD, [1, 2, 2, 3, 4, 5])],
                0.6,
            ),
        ),
        (
            "ember_ore",
            cinder.clone().stamp(&[FIRE], ".34 453 32.", &[(2, 2), (10, 4), (5, 10), (12, 12)]),
        ),
        (
            "sunsteel_ore",
            cinder.clone().stamp(&[GOLD, CHALK], "..4f 45f4 343. 21..", &[(1, 1), (9, 6), (3, 11)]),
        ),
        ("cinder", cinder),
    ])
}

fn end() -> Vec<Texture> {
    let moonstone =
        Sprite::drawn(&[MOON], PATCHES).stamp(&[MOON], ".11. 1225 .55.", &[(2, 3), (10, 10)]);
    let turf = shades(VIOLET, [1, 2, 2, 3, 3, 4]);
    let bloom = Sprite::from_fn(|x, y| match (x * 5 + y * y * 3 + x * y) % 9 {
        0 | 1 => CLEAR,
        shade => TEAL[1 + shade as usize % 3],
    });
    let shell =
        pebbles(&CLINKERS, &[[VIOLET[3], RAVEN[0], RAVEN[1], RAVEN[2], RAVEN[4], RAVEN[5]]], 0.4);
    named([
        ("moonstone_bricks", Sprite::drawn(&[MOON], ASHLAR)),
        (
            "void_bricks",
            Sprite::drawn(
                &[[VIOLET[5], VIOLET[4], VIOLET[0], VIOLET[1], VIOLET[1], VIOLET[2]]],
                ASHLAR,
            ),
        ),
        ("dusk_turf", Sprite::drawn(&[turf], TURF)),
        ("dusk_turf_side", moonstone.clone().stamp(&[turf], HEM, &[(0, 0)])),
        ("star_flower", Sprite::drawn(&[VIOLET, TEAL], STAR_FLOWER)),
        ("star_stem", Sprite::drawn(&[DENIM], FURROWS)),
        ("star_bloom", bloom.stamp(&[TEAL], ".4. 454 .4.", &[(2, 2), (11, 6), (5, 11)])),
        (
            "void_ore",
            moonstone.clone().stamp(
                &[VIOLET],
                "..4 .53 432 21.",
                &[(1, 8), (7, 1), (12, 5), (6, 11)],
            ),
        ),
        ("dragon_egg", shell),
        ("moonstone", moonstone),
    ])
}

fn ways() -> Vec<Texture> {
    let haze = shades(VIOLET, [1, 1, 2, 3, 4, 5]).map(|colour| with_alpha(colour, 205));
    let stars = |frame: i32| {
        let star = |sprite: Sprite, (x, y): (i32, i32)| {
            let pattern = ["1", "3", "5", ".2. 252 .2.", "4", "2", "1", "0"]
                [((frame + x + 3 * y) % 8) as usize];
            sprite.stamp(
                &[TEAL],
                pattern,
                &[(x - pattern.len() as i32 / 8, y - pattern.len() as i32 / 8)],
            )
        };
        CLINKERS.into_iter().fold(Sprite::drawn(&[shades(VIOLET, [0, 0, 0, 0, 1, 1])], CRUST), star)
    };
    let stone = Sprite::drawn(&[DENIM], ASHLAR);
    named([
        ("portal", swaying(&Sprite::drawn(&[haze], CRUST))),
        ("portal_edge", Sprite::filled(CLEAR)),
        ("end_portal", Sprite::animated(EDGE / 2, stars)),
        ("gate_lamp", Sprite::drawn(&[shades(TEAL, [1, 2, 4, 4, 5, 5])], ASHLAR)),
        ("gate_socket", stone.clone().stamp(&[GOLD, SLATE, SLATE], SOCKET, &[(3, 3)])),
        (
            "gate_socket_lit",
            stone.clone().stamp(
                &[GOLD, shades(TEAL, [2, 3, 4, 4, 5, 5]), RAVEN],
                SOCKET,
                &[(3, 3)],
            ),
        ),
        ("gate_stone", stone),
        ("mote", Sprite::filled(CLEAR).stamp(&[VIOLET], MOTE, &[(4, 4)])),
    ])
}

fn finds() -> Vec<Texture> {
    named([
        ("raw_sunsteel", Sprite::icon(&[FIRE], NUGGETS)),
        ("sunsteel_ingot", Sprite::icon(&[FIRE], INGOT)),
        ("ember", Sprite::icon(&[shades(FIRE, [0, 1, 2, 3, 4, 5])], LUMP)),
        ("void_shard", Sprite::icon(&[VIOLET], GEM)),
        ("drift_silk", Sprite::icon(&[PINK, DENIM], SPOOL)),
        ("blink_pearl", Sprite::icon(&[VIOLET], BALL)),
        ("drift_boots", Sprite::icon(&[PINK, VIOLET], BOOTS)),
        ("wisp_heart", Sprite::icon(&[FIRE, GOLD], WISP_HEART)),
        ("seeker_eye", Sprite::icon(&[GOLD, TEAL, RAVEN], EYE)),
        ("star_fruit", Sprite::icon(&[TEAL, GOLD], STAR_FRUIT)),
        ("dragon_scale", Sprite::icon(&[RAVEN, VIOLET], SCALE)),
        ("dragon_wings", Sprite::icon(&[RAVEN, VIOLET], WINGS)),
        ("dragon_egg_item", Sprite::icon(&[RAVEN, VIOLET], EGG)),
    ])
}

const HEM: &str = "4334434334443343 3233323233323232 2.2212.22.122.21 ...1....1...1...";
const BOARDS: &str = " 4444454444344444 3333333233333433 3223333233332333 0000000000000000";
const MOTE: &str = "...44... ...55... ..4554.. 45555554 45555554 ..4554.. ...55... ...44...";

const EMBER_WEED: &str = "
    .......f........
    ..e....e........
    ..d....d....f...
    ..3...33....e...
    ..33..3.....d...
    ...3..3..e.33...
    f..32.3..d.3....
    d...2.32.3.3..e.
    33..2..2.332..3.
    .32.22.2.22..32.
    ..22.1.1.21.22..
    ...1.11111.11...";

const STAR_FLOWER: &str = "
    ....e...........
    ...efe..........
    ....e......e....
    ....3.....efe...
    ....3......e....
    .e..33.....3....
    efe..3....33....
    .e...3....3..4..
    .33..3.4..3.43..
    ..33.243.22.2...
    ...2.22..2.22...
    ....1.1..111....";

const SOCKET: &str = "
    ..444433..
    .43bbbb32.
    43bccccb21
    4bcdAAdcb1
    4bcdAAdcb1
    3bcdAAdcb1
    3bcdAAdcb1
    32bccccb11
    .22bbbb11.
    ..111111..";

const WISP_HEART: &str = "
    .....4
    ....44
    ..4.443..3
    ..44443.33
    .344e44333
    .34efe4432
    334fffe432
    234effe432
    2344ee4321
    .23444321
    ..222221";

const EYE: &str = "
    ....4444
    ..44dddd33
    .4ddfeAedd3
    4ddefAAeedc2
    4dceeAAeecc2
    3ccdeAAedcc1
    .3ccddAdcc1
    ..22cccc11
    ....1111";

const STAR_FRUIT: &str = "
    .....5
    ....554
    ....544
    55554444332
    .5444f4332
    ..44fef32
    ..443e332
    .4433.3321
    .432...221
    .2.......1";

const SCALE: &str = "
    .dddddddc
    de5544443c
    d54444333b
    d444e4333b
    d444d3332b
    .d44d332b
    .d43c322b
    ..c3c22b
    ...c21b
    ....bb";

const WINGS: &str = "
    ..55......55
    .5e45....54e4
    5eed45..54dee3
    5edd3455434dd3
    4ed4dc44cd4dd3
    4dd4dc33cd4dc2
    4d3ddc..cdd3c2
    3d3dc....cd3c2
    3c3c......c3b2
    3.2........2.2
    2............1";

const EGG: &str = "
    ...554
    ..55e43
    .5544432
    .54e4332
    5444333d1
    544333221
    4e433d221
    443332211
    .332d211
    ..21111";
