//! Bark, log ends and planks of each tree.

use crate::{palette::*, sprite::Sprite, textures::texture::Texture};

pub(crate) fn all() -> Vec<Texture> {
    let dark = [SLATE[1], EARTH[0], EARTH[1], EARTH[2], EARTH[3], EARTH[4]];
    let ash = [EARTH[0], GRANITE[0], GRANITE[0], GRANITE[1], GRANITE[2], GRANITE[3]];
    let plum = [EARTH[0], EARTH[0], RUST[0], EARTH[1], RUST[1], RUST[2]];
    let pale = [WOOD[3], SAND[0], SAND[1], SAND[2], SAND[3], SAND[4]];
    let ruddy = [EARTH[1], RUST[1], WOOD[1], EARTH[5], WOOD[3], RUST[4]];
    let honey = [WOOD[1], WOOD[2], WOOD[3], WOOD[4], WOOD[5], SAND[2]];
    let rose = [GRANITE[1], GRANITE[3], GRANITE[5], PINK[3], PINK[4], PINK[4]];
    let vine = "3. 24 .2 .3 42 2. 3.";
    [
        ("", Sprite::drawn(&[EARTH], FURROWS), WOOD),
        ("birch_", Sprite::drawn(&[CHALK, SLATE], PAPERY), pale),
        (
            "pine_",
            Sprite::drawn(&[shades(EARTH, [0, 0, 1, 2, 3, 4])], PLATES),
            shades(EARTH, [0, 1, 3, 4, 5, 5]),
        ),
        ("acacia_", Sprite::drawn(&[ash], FURROWS), RUST),
        (
            "jungle_",
            Sprite::drawn(&[dark], PLATES).stamp(&[GREEN], vine, &[(3, 1), (11, 8)]),
            ruddy,
        ),
        ("palm_", Sprite::drawn(&[WOOD], SHEATHS), honey),
        ("cherry_", Sprite::drawn(&[plum, WOOD], PAPERY), rose),
    ]
    .into_iter()
    .flat_map(|(tree, bark, timber)| {
        let joinery = (!tree.is_empty()).then(|| crate::textures::built::joinery::of(tree, timber));
        [
            (format!("{tree}log_end"), bark.under(&Sprite::drawn(&[timber], RINGS))),
            (format!("{tree}log"), bark),
            crate::textures::built::roofs::beam(tree, timber),
            (format!("{tree}planks"), Sprite::drawn(&[timber], PLANKS)),
        ]
        .into_iter()
        .chain(joinery.into_iter().flatten())
    })
    .collect()
}

pub(crate) const FURROWS: &str = "
    1432143321432243
    1432143321332143
    1332243214321143
    2332133214321433
    2431133214321432
    1431432224321432
    1421432143322332
    1321432143213321
    2321332143214321
    3321432133214321
    4321432233114322
    4322332432143332
    3214321432143232
    3214321432143143
    2214321332133143
    1333212332232143";

const PLATES: &str = "
    4321433214321432
    4321433214331432
    3321333213331332
    3221433214321431
    4211432114321321
    4321432143221132
    4321322143214332
    3321121133214332
    3214332132214321
    4214332143114321
    4314321143214321
    4313321433213321
    3213321433212211
    2114322432214321
    4214332332114332
    4321433213214332";

const PAPERY: &str = "
    3443344333443344
    3443344333ddc344
    3dcc344333443344
    3422344233443234
    3443344233443234
    3443322333443344
    344334ddcc443344
    2443344222443344
    2443344333443ee4
    3443244333443344
    3443244333423344
    c44334433342334d
    2443ee4333443342
    3443344333443344
    3443344332eed344
    3423344332443344";

const SHEATHS: &str = "
    4443344444433444
    3332233333322333
    2321123223211232
    1110011111100111
    3444444334444443
    2333333223333332
    1232232112322321
    0111111001111110
    4443344444433444
    3332233333322333
    3221122332211223
    1110011111100111
    3444444334444443
    2333333223333332
    1223322112233221
    0111111001111110";

const RINGS: &str = "
    ................
    .24444444444442.
    .44333333333343.
    .43322222222333.
    .43244444444233.
    .43243333334233.
    .43243222234233.
    .43243214234233.
    .43243244234233.
    .43243222234233.
    .43243333334233.
    .43244444444233.
    .43322222222333.
    .44333333333332.
    .23333333333322.
    ................";

pub(crate) const PLANKS: &str = "
    4444454444444444
    3333333344433333
    3222333333332223
    1111112111111111
    4444444444455424
    3334443333333323
    3333333222233323
    1121111111111111
    4455444444444444
    3333333333444333
    2233332223333332
    1111111111121111
    4442444444544444
    3332333443333333
    3332333333322233
    1111111121111111";
