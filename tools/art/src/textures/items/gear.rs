//! Tools, weapons and armour.

use crate::{
    palette::*,
    sprite::Sprite,
    textures::texture::{Texture, named},
};

/// Each with the colours of its plates and of its trim.
pub(crate) const ARMOUR_SETS: [(&str, Ramp, Ramp); 6] = [
    ("leather", BROWN, SAND),
    ("copper", COPPER, TEAL),
    ("iron", IRON, DENIM),
    ("gold", GOLD, RED),
    ("diamond", TEAL, GOLD),
    ("sunsteel", FIRE, SLATE),
];

pub(crate) fn all() -> Vec<Texture> {
    let bucket = |inside: Ramp| Sprite::icon(&[IRON, inside], BUCKET);
    let mut textures = named([
        ("bucket", bucket(shades(SLATE, [1, 1, 1, 2, 2, 3]))),
        ("water_bucket", bucket(BLUE)),
        ("milk_bucket", bucket(shades(CHALK, [3, 4, 4, 5, 5, 5]))),
        ("lava_bucket", bucket(FIRE)),
        ("fire_striker", Sprite::icon(&[IRON, SLATE, GOLD], FIRE_STRIKER)),
        ("wand", Sprite::icon(&[SPARK, EARTH, GOLD], WAND)),
        ("bow", Sprite::icon(&[WOOD, CHALK, RED], BOW)),
        ("delver_pickaxe", Sprite::icon(&[VIOLET, COPPER, GOLD], PICKAXE)),
        ("arrow_item", Sprite::icon(&[IRON, WOOD, RED], ARROW)),
        (
            "compass",
            Sprite::icon(
                &[COPPER, CHALK, [BLUE[1], BLUE[2], SLATE[1], RED[2], RED[3], RED[4]]],
                COMPASS,
            ),
        ),
    ]);
    textures.extend((1..=3).map(|stage| (format!("bow_drawn_{stage}"), drawn_bow(stage))));
    let tools =
        [("pickaxe", PICKAXE), ("axe", AXE), ("shovel", SHOVEL), ("sword", SWORD), ("hoe", HOE)];
    for (tier, head) in [
        ("wood", WOOD),
        ("stone", STONE),
        ("iron", IRON),
        ("diamond", TEAL),
        ("sunsteel", FIRE),
        ("copper", COPPER),
        ("gold", GOLD),
    ] {
        for (tool, pattern) in tools {
            textures.push((format!("{tier}_{tool}"), Sprite::icon(&[head, EARTH, GOLD], pattern)));
        }
    }
    let pieces =
        [("helmet", HELMET), ("chestplate", CHESTPLATE), ("leggings", LEGGINGS), ("boots", BOOTS)];
    for (set, plate, trim) in ARMOUR_SETS {
        for (piece, pattern) in pieces {
            textures.push((format!("{set}_{piece}"), Sprite::icon(&[plate, trim], pattern)));
        }
    }
    textures
}

const WAND: &str = "
    .........554
    ........54432
    ........54332
    .......E43321
    .......ED221
    .......fDCB
    ......fd
    .....fd
    ....EC
    ...fd
    ..fd
    .ED
    DB";

const PICKAXE: &str = "
    ....45554
    ..45444443.f
    ..21....344d
    .........f432
    ........fd232
    .......fd..332
    ......fd...332
    .....fd.....32
    ....fd......32
    ...fd.......21
    ..fd........1
    .fd
    ec";

const AXE: &str = "
    ......55
    .....5443
    ....54433..f
    ...5443332fd
    ...5433222d
    ...43321fd21
    ....32.fd.1
    ......fd
    .....fd
    ....fd
    ...fd
    ..fd
    .ec";

const SHOVEL: &str = "
    ..........4554
    .........45443
    ........454432
    ........444332
    .........f332
    ........fd.2
    .......fd
    ......fd
    .....fd
    ....fd
    .f.fd
    .efd
    ..dc";

const SWORD: &str = "
    ...........554
    ..........5443
    .........54432
    ........54432
    .......54432
    ......54432
    ..2..54432
    ..3254432
    ...34432
    ....332
    ...fc232
    ..fc..21
    43c
    21";

const HOE: &str = "
    .....45554
    ....4433344.f
    ....32...343d
    ....1.....f2
    .........fd
    ........fd
    .......fd
    ......fd
    .....fd
    ....fd
    ...fd
    ..fd
    .ec";

const HELMET: &str = "
    .....ed
    ...44ed33
    ..454ed333
    .4544dc3332
    .5443dc3322
    44433dc33221
    eeddddccccbb
    431..32..321
    431..21..321
    321......221
    .21......21";

const CHESTPLATE: &str = "
    .454e....d432
    45544e..d33332
    444344edc33221
    321454433332.1
    ...454433322
    ...444333322
    ...443333322
    ...433332222
    ...343333221
    ...edddeeccb
    ...433333221
    ...322222211";

const LEGGINGS: &str = "
    eddddeeccb
    4544333332
    4543333322
    4443213322
    4432..4322
    4432..4322
    5543..5432
    3321..3221
    4432..4322
    4332..3321
    4332..3321
    2211..2111";

pub(crate) const BOOTS: &str = "
    ..eddc..eddc
    ..4432..4432
    ..4532..4532
    ..4432..4432
    ..4332..4332
    .44332..43332
    454332..435432
    443322..333322
    211111..211111";

const BUCKET: &str = "
    ...233332
    ..2......2
    .2........1
    .4555544443
    4bbccccccbb2
    4cdeffeeddc2
    .4555444332
    .3454433321
    .3454433321
    .3444333221
    ..34433321
    ..34433221
    ...222111";

const FIRE_STRIKER: &str = "
    ..45543
    .443.332..E
    453...21
    443.....F..E
    432......E
    432....ff
    332...feed
    .321.feeddc
    ..21.eeddccb
    ....fedddcb
    ....edccbb
    .....cbb";

/// The string is pulled back towards the bottom right, with an arrow on it.
fn drawn_bow(stage: i32) -> Sprite {
    let rows =
        BOW.split_whitespace().map(|row| format!("{:.<14}", row.replace('e', ".")).into_bytes());
    let mut rows = Vec::from_iter(rows.chain([vec![b'.'; 14]]));
    let nock = 7 + stage + stage / 2;
    let mut line = |[x, y]: [i32; 2], code: u8| {
        let steps = (x - nock).abs().max((y - nock).abs());
        for step in 0..=steps {
            let [x, y] = [x, y].map(|end| {
                nock + ((end - nock) as f32 * step as f32 / steps as f32).round() as i32
            });
            rows[y as usize][x as usize] = code;
        }
    };
    line([12, 1], b'e');
    line([1, 12], b'e');
    line([nock - 8; 2], b'f');
    line([nock - 7; 2], b'2');
    line([nock - 1; 2], b'E');
    Sprite::icon(&[WOOD, CHALK, RED], &String::from_utf8_lossy(&rows.join(&b' ')))
}

const BOW: &str = "
    .......345543
    .....344211.e
    ....441....e
    ...DC.....e
    ..4DC....e
    .341....e
    .41....e
    341...e
    42...e
    51..e
    41.e
    31e
    2e";

const ARROW: &str = "
    ...........454
    .........45543
    ..........4432
    .........fc32
    ........fc..1
    .......fc
    ......fc
    .....fc
    ..E.fc
    .EFfc
    EFfcDC
    .fcDC
    .c.C";

const COMPASS: &str = "
    .....44
    ...455443
    ..44ffee32
    .44ffffeE32
    .5ffffFEed2
    44fffFEDed21
    43ffeCDeed21
    .3feBAeeed1
    .32Beeedd21
    ..22dddc21
    ...222111";
