//! What is eaten, raw and cooked.

use crate::{
    palette::*,
    sprite::Sprite,
    textures::texture::{Texture, named},
};

pub(crate) fn all() -> Vec<Texture> {
    let mut textures = named([
        ("apple", Sprite::icon(&[RED, GREEN, WOOD], APPLE)),
        ("golden_apple", Sprite::icon(&[GOLD, GREEN, WOOD], APPLE)),
        ("carrot", Sprite::icon(&[FIRE, GREEN], CARROT)),
        ("bread", Sprite::icon(&[COPPER, SAND], LOAF)),
        ("mushroom_stew", Sprite::icon(&[WOOD, SAND, RED], STEW)),
        ("egg", Sprite::icon(&[SAND, RUST], EGG)),
        ("fried_egg", Sprite::icon(&[CHALK, GOLD], FRIED_EGG)),
        ("wheat", Sprite::icon(&[FLAXEN, RED], SHEAF)),
        ("wheat_seeds", Sprite::icon(&[OLIVE], SEEDS)),
    ]);
    for (meat, pattern, raw, cooked) in [
        ("pork", CHOP, PINK, TAN),
        ("beef", STEAK, RED, DEEP),
        ("mutton", RIBS, RED, BROWN),
        ("fowl", BIRD, FAIR, COPPER),
    ] {
        textures.push((format!("raw_{meat}"), Sprite::icon(&[raw, CHALK, raw], pattern)));
        let seared = shades(cooked, [0; 6]);
        textures.push((format!("cooked_{meat}"), Sprite::icon(&[cooked, SAND, seared], pattern)));
    }
    textures
}

const APPLE: &str = "
    ......C.fe
    .....CBedc
    ..344B.33
    .4554333332
    455443333322
    454433333322
    444333333322
    343333333221
    .3333333221
    .2333332221
    ..22221211
    ...11..11";

const CARROT: &str = "
    .........f..e
    .........ee.d
    ......44.dded
    .....4543dc
    ....454332.ed
    ....443132
    ...4433321
    ...431321
    ..443221
    ..4321
    .331
    .2";

const LOAF: &str = "
    .......44543
    .....445f4332
    ...44f443e332
    ..4544e333d22
    .45f443d33221
    4544e3333221
    44333d32221
    333333221
    .2222111";

const STEW: &str = "
    ...455554
    .45ddefdd443
    5dEDdddEDdc3
    5ddefDdddcc2
    455ccddccc332
    3445554443321
    .34443333221
    ..233332221
    ....11111";

const EGG: &str = "
    ...554
    ..55544
    .555f443
    .5554443
    55544f432
    5f5444332
    444443f32
    344333321
    .3333221
    ..22211";

const FRIED_EGG: &str = "
    ....55554
    ..55555544
    .5555ed54443
    5555efdd4443
    5555eddc3443
    .555dccb3432
    .445533344
    ..44444432
    ...33..22";

const SHEAF: &str = "
    ...5..5..4
    .5.45.54.43
    .45344534.3
    ..44354343
    5.3443432.3
    .43343323.2
    ...343322
    ....edcb
    ....dcba
    ....4332
    ...43.321
    ..43.3.221";

const SEEDS: &str = "
    .....54
    .....43...5
    .54......43
    .432.....32
    .....5
    ....543
    5...32...54
    43.......432
    32...54
    .....32";

const CHOP: &str = "
    ......effe
    ....ef4444ed
    ...f44C44433d
    ..f4444C4333d
    ..e4C444C332c
    .f444C43332c
    .e4444C332c
    fe33333321
    ffd22221
    .dc";

const STEAK: &str = "
    ...effffe
    .ef4444433e
    e44C444C333d
    f444C4fe3332
    e4C443ed3C32
    d34C333333C1
    .233C333C221
    ..12233221
    ....11111";

const RIBS: &str = "
    ..effe
    .e44444e
    e444C4443
    f44C444C33
    e4C444C332
    .3333C33C32
    ..233333332
    ...1223332d
    .....1122fe
    ..........fef
    ..........edc";

const BIRD: &str = "
    ..........ff
    ...44543..fed
    .44555443.e
    .4554443454
    45544C345432
    4444C334C332.f
    3443332333213e
    2333332122133d
    .223333211221
    ...1222111";
