//! What furnishes a house and a workshop.

use crate::{
    palette::*,
    sprite::Sprite,
    textures::{
        land::{rock::PATCHES, wood::PLANKS},
        texture::{Texture, named},
    },
};

pub(crate) fn all() -> Vec<Texture> {
    let dark_iron = [SLATE[0], SLATE[1], SLATE[2], SLATE[3], IRON[0], IRON[1]];
    let slate = || Sprite::drawn(&[SLATE], PATCHES);
    let copper = Sprite::drawn(&[COPPER], PATCHES);
    let shelf = Sprite::drawn(&[WOOD], PLANKS).stamp(&[RED, GREEN, BLUE], BOOKS, &[(1, 1)]);
    let strongbox = || {
        let bands = Sprite::drawn(&[RUST], PATCHES).stamp(
            &[IRON],
            "3333333333333333 1111111111111111",
            &[(0, 0), (0, 5), (0, 14)],
        );
        bands.stamp(&[IRON], &"31 21 41 21 ".repeat(4), &[(0, 0), (14, 0)])
    };
    let fire = |frame: i32| {
        let flames = Sprite::filled(CLEAR).stamp(&[FIRE, GOLD], FLAMES[frame as usize], &[(3, 2)]);
        flames.under(&Sprite::drawn(&[EARTH, WOOD], LOGS))
    };
    let mut textures = named([
        ("anvil", Sprite::drawn(&[dark_iron], PATCHES)),
        (
            "lantern",
            Sprite::filled(dark_iron[3]).stamp(&[GOLD, dark_iron], LANTERN_PANE, &[(5, 8)]),
        ),
        ("lantern_item", Sprite::icon(&[GOLD, dark_iron], LANTERN)),
        ("iron_bars", Sprite::drawn(&[IRON], &BARS.repeat(2))),
        ("bookshelf", shelf.stamp(&[VIOLET, GOLD, TEAL], BOOKS, &[(1, 9)])),
        ("campfire", Sprite::animated(3, fire)),
        ("campfire_item", fire(0)),
        (
            "flower_pot",
            Sprite::drawn(&[RUST], PATCHES).stamp(
                &[RUST],
                "5555555555555555 4444444444444444 1111111111111111",
                &[(0, 10)],
            ),
        ),
        (
            "flower_pot_top",
            Sprite::filled(RUST[4]).stamp(&[EARTH], "0100 1010 0101 1001", &[(6, 6)]),
        ),
        (
            "item_frame",
            Sprite::filled(CLEAR).stamp(
                &[WOOD, RUST],
                &format!(
                    "55555555555554 4aaaaaaaaaaaa2 {} 32222222222221",
                    "4abbcbbbbcbbb2 4abbbbbcbbbbb2 4abcbbbbbbbcb2 ".repeat(4).split_at(11 * 15).0
                ),
                &[(1, 1)],
            ),
        ),
        ("strongbox", strongbox().stamp(&[GOLD, SLATE], "5443 4aa2 4aa2 4332", &[(6, 4)])),
        ("strongbox_side", strongbox()),
        ("rune_table", slate().stamp(&[VIOLET], "4.5.44.5 .45.4.54", &[(0, 4), (8, 4)])),
        ("rune_table_top", slate().stamp(&[VIOLET, COPPER], SIGIL, &[(1, 1)])),
        ("kettle", copper.clone().stamp(&[COPPER], "1111111111111111 0505050505050505", &[(0, 4)])),
        (
            "kettle_top",
            copper.stamp(&[TEAL], &"122232212221 222222322222 223222222242 ".repeat(4), &[(2, 2)]),
        ),
        ("cutter", Sprite::drawn(&[STONE], PATCHES).stamp(&[IRON, WOOD], BLADE, &[(0, 0)])),
    ]);
    for (name, ramps, scene) in [
        ("hills", [SKY, GREEN, CHALK], HILLS),
        ("sea", [SKY, BLUE, CHALK], SAIL),
        ("dusk", [FIRE, VIOLET, GOLD], SAIL),
        ("night", [DENIM, SLATE, GOLD], HILLS),
    ] {
        let frame =
            Sprite::filled(WOOD[1]).stamp(&[GOLD], &"22222222222222 ".repeat(14), &[(1, 1)]);
        textures.push((format!("painting_{name}"), frame.stamp(&ramps, scene, &[(2, 2)])));
    }
    for (dye, ramp) in dyes() {
        let trim = if dye == "yellow" { RED } else { GOLD };
        textures.push((format!("{dye}_banner"), Sprite::drawn(&[ramp, trim, WOOD], BANNER)));
    }
    textures.extend(super::joinery::of("fungus_", shades(PINK, [0, 0, 1, 1, 2, 3])));
    textures
}

const FLAMES: [&str; 3] = [
    "....3..... ....33.... ...343..3. ...3443.3. .3.34d433. .334ded43. .34deed43. 334deeed43 34deffed43 34deffed43",
    ".....3.... .3...33... .3..343... ..33443... ..34d443.3 .334ded433 .34deed43. 334deeed43 34deffed43 34deffed43",
    ".......... ...3..3... ...33.33.. ..343343.. ..344d43.. 3.34ded43. 334deed433 334deeed43 34deffed43 34deffed43",
];
const LANTERN_PANE: &str = "bbbbbb c3443b c4554b c4554b c4554b c3443b c2332b bbbbbb";

const LANTERN: &str = "
    ..dd
    ..cc
    .dddc
    dddddc
    c3443b
    c4554b
    c4554b
    c3443b
    c2332b
    cccccb";

const BARS: &str = "
    .42..42..42..42.
    .42..42..42..42.
    .31..31..31..31.
    3443344334433443
    1321132113211321
    .42..42..42..42.
    .42..42..42..42.
    .31..31..31..31.";

const BOOKS: &str = "
    00000000000000
    32a0DC00cb320D
    32dcDC32cb32CD
    55dcFF32fe32CF
    32ffDC55cb55CD
    21cbCB21ba21BC";

const LOGS: &str = "
    ..ee........ee..
    .e3332....2333e.
    .2111333333111e.
    e3332111111233de
    211..22..22..112";

const SIGIL: &str = "
    dd..........dd
    d....4444....d
    ...44....44...
    ..4...55...4..
    ..4..5..5..4..
    .4..5....5..4.
    .4.5..55..5.4.
    .4.5..55..5.4.
    .4..5....5..4.
    ..4..5..5..4..
    ..4...55...4..
    ...44....44...
    d....4444....d
    dd..........dd";

const BLADE: &str = "
    4545454545454545
    5454545454545454
    4444444444444444
    3333443333443333
    3333333003333333
    2222222002222222
    2222222222222222
    dddddddddddddddd
    bbbbbbbbbbbbbbbb";

const HILLS: &str = "
    222222222222
    22222222EF22
    33333333EE33
    333F33333333
    33EFE3333333
    44bEbb444444
    4bbcbbb44cc4
    bbccbbbbccdc
    ccccbbccdddd
    dcccccdddedd
    ddddddeeedde
    eeddeeeeeeee";

const SAIL: &str = "
    111111111111
    222222222222
    22222F222222
    33333FF33333
    33333FFE3333
    44444FFEE444
    55555a555555
    ccaaaaaaaccc
    cddaaaaacddc
    ccccddcccccc
    bbddbbbbccbb
    bbbbbbccbbbb";

const BANNER: &str = "
    DDDDDDDDDDDDDDDD
    .BB3333333332BB.
    ...4333333332...
    ...4dddddddd2...
    ...4333333332...
    ...4333ee3332...
    ...433edde332...
    ...43ed33dd32...
    ...433edde332...
    ...4333dd3332...
    ...4333333332...
    ...4dddddddd2...
    ...4333333332...
    ...4333..3332...
    ...433....332...
    ...43......32...";
