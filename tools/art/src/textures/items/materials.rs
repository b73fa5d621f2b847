//! What things are made from, and the blocks in which it is stored.

use crate::{
    palette::*,
    sprite::Sprite,
    textures::texture::{Texture, named},
};

pub(crate) fn all() -> Vec<Texture> {
    let mut textures = named([
        ("stick", Sprite::icon(&[WOOD], STICK)),
        ("coal", Sprite::icon(&[SLATE], LUMP)),
        ("charcoal", Sprite::icon(&[RAVEN, EARTH], CHARCOAL)),
        ("diamond", Sprite::icon(&[TEAL], GEM)),
        ("flint", Sprite::icon(&[SLATE, STONE], FLINT)),
        ("clay_lump", Sprite::icon(&[shades(IRON, [0, 1, 1, 2, 2, 3])], CLAY)),
        ("brick", Sprite::icon(&[RUST], BRICK)),
        ("string", Sprite::icon(&[CHALK, WOOD], SPOOL)),
        ("feather", Sprite::icon(&[CHALK, GOLD], FEATHER)),
        ("leather", Sprite::icon(&[BROWN], HIDE)),
        ("bone", Sprite::icon(&[CHALK], BONE)),
        ("bone_meal", Sprite::icon(&[CHALK], HEAP)),
        ("blast_powder", Sprite::icon(&[SLATE, FIRE], SPARKING_HEAP)),
        ("spark_dust", Sprite::icon(&[shades(SPARK, [0, 0, 1, 2, 3, 4]), FROST], SPARKING_HEAP)),
        ("resin", Sprite::icon(&[GOLD], CLAY)),
        ("paper", Sprite::icon(&[CHALK], SHEET)),
        ("book", Sprite::icon(&[RUST, CHALK], BOOK)),
        ("snowball", Sprite::icon(&[FROST], BALL)),
        ("coal_block", Sprite::drawn(&[SLATE], &FACETS.repeat(2))),
        ("diamond_block", Sprite::drawn(&[TEAL], CUT_FACE)),
    ]);
    for (metal, ramp, raw, block) in [
        ("copper", COPPER, Sprite::icon(&[COPPER, TEAL], VEINED_NUGGET), SHINGLES.repeat(2)),
        ("iron", IRON, Sprite::icon(&[GRANITE, IRON], VEINED_NUGGET), PLATE.to_owned()),
        ("gold", GOLD, Sprite::icon(&[GOLD], NUGGETS), BARS.repeat(2)),
    ] {
        textures.push((format!("raw_{metal}"), raw));
        textures.push((format!("{metal}_ingot"), Sprite::icon(&[ramp], INGOT)));
        textures.push((format!("{metal}_block"), Sprite::drawn(&[ramp], &block)));
    }
    for (dye, ramp) in dyes() {
        textures.push((format!("{dye}_dye"), Sprite::icon(&[ramp, FROST, WOOD], JAR)));
    }
    textures
}

const SHEET: &str = "
    5555554
    55555534
    555555334
    533333554
    555555554
    533333354
    555555554
    533335554
    555555554
    533333354
    555555554
    444444443";

const BOOK: &str = "
    .244444443
    2244444443
    224eeeee43
    224dddde43
    2244444443
    2244444443
    2244444443
    2244444443
    2233333332
    2ffffffee
    2edddddd
    .122222221";

const STICK: &str = "
    ..........43
    .........431
    ......4.431
    ......4431
    ......431
    .....431
    ....421
    ...431
    ..431
    .321
    321";

pub(crate) const LUMP: &str = "
    ....4554
    ..4455433
    .455443332
    4554433543
    4443325432
    43332243321
    .4322333221
    .332232221
    ..2211111";

const CHARCOAL: &str = "
    ........554
    ......554443
    ....554434432
    ..5544344322
    .cdc44433221
    cbabc332211
    dabad2211
    cbabc11
    .bcb";

pub(crate) const GEM: &str = "
    ...455543
    ..45554432
    .4555444332
    555544443322
    344333322211
    .3443332211
    ..34433211
    ...343321
    ....3321
    .....31";

const FLINT: &str = "
    .....f
    ....fe4
    ...fe543
    ...e5543
    ..fe54432
    ..e544332
    .fe5443432
    .e54434432
    e544334321
    .43322221
    ..2211";

const CLAY: &str = "
    ....4554
    ..44555443
    .4554444432
    454442244332
    444424443322
    344443333221
    .2333333221
    ...222111";

const BRICK: &str = "
    .......4554
    ....45544444
    .455444444432
    5444444433221
    3354433222211
    3333422222111
    233332221111
    .22321111
    ...21";

pub(crate) const SPOOL: &str = "
    feeeedddc
    .bbbbbbb
    .4554432
    .3443321
    .4554432
    .3443321
    .4554432
    .3443321.4
    .4554432..4
    feeeedddc.3
    .bbbbbbb...33";

const FEATHER: &str = "
    .........dee
    .......55ded
    ......555d4c
    .....555344
    ....555344
    ....5534432
    ...553443
    ...534432
    ...3432
    ..32
    .32
    21";

const HIDE: &str = "
    .44......33
    .4544..4332
    ..45444332
    ..44543332
    .4454433332
    .4444333322
    .3443334322
    ..43333322
    ..33333222
    .3332222221
    .32..11..21";

const BONE: &str = "
    ........54
    ........554
    ........5443
    .......54332
    ......543
    .....543
    ....543
    ...543
    55543
    4443
    .432
    ..32";

const HEAP: &str = "
    .....55
    ....5544
    ...554543
    ..55444433
    .5545444332
    554444343322
    .3433332221";

const SPARKING_HEAP: &str = "
    ........f
    ...e
    .....55
    ....55e4...e
    ...554443
    ..5f444d33
    .5544443332
    55d44e3332d2
    .3433332221";

pub(crate) const BALL: &str = "
    ...4554
    .45555443
    .55554443
    4555444332
    4554443432
    4444434322
    3443333321
    .33333221
    .22222211
    ...1111";

pub(crate) const INGOT: &str = "
    ........554
    .....5554444
    ..555444444443
    55444444443322
    43554443322221
    43335322222211
    3333422221111
    .223321111
    ...221";

const VEINED_NUGGET: &str = "
    .....454
    ..44455e3
    .455e4fe32
    4554fd43332
    444333343e32
    43e32454fd21
    .fed2443321
    .322233d21
    ..11.2211";

pub(crate) const NUGGETS: &str = "
    .....454
    ....45543
    ....44332
    .45423321
    4554321454
    44433245543
    34332144332
    .2211.33221
    .......211";

const JAR: &str = "
    ...FEED
    ...EDDC
    ..effedc
    ...e..c
    ..e4443c
    .e455433c
    e4f544332b
    e4f443332b
    d44433322b
    d33333221b
    .c222211b
    ..cbbbbb";

const FACETS: &str = "
    4443211344432112
    4332210433322103
    3322110332221102
    1110004211100011
    2134443211244431
    1043332210433321
    1032221103322211
    0011100000111000";

const CUT_FACE: &str = "
    5555555555555553
    5444444444444432
    5444444444444322
    5445555555553222
    5445444444432222
    5445455443332222
    5445454433332222
    5445444333332222
    5445443333342222
    5445433333442222
    5445333334432222
    5443222222221222
    5432222222222122
    5322222222222212
    3222222222222221
    2111111111111111";

const SHINGLES: &str = "
    5444444154444441
    4433333144333331
    4343333143333431
    4333333143334331
    4333323143333331
    4333332143233321
    3222222132222221
    1111111011111110";

const PLATE: &str = "
    5555555555555553
    5444444444444432
    5452444444445232
    5421444544442132
    5444445444444332
    5444454444443332
    5444544444433332
    5444444444333332
    5444444443333332
    5444444433334332
    5444444333343332
    5444443333333332
    5452433333335232
    5421333333332132
    4333333333333322
    3222222222222221";

const BARS: &str = "
    5555555555555542
    5444444444444432
    5445543333333322
    5454333333333322
    4433333333344322
    4333333333333322
    3222222222222221
    1111111111111111";
