//! What villages are built of, and what is traded there.

use crate::{
    palette::*,
    sprite::Sprite,
    textures::texture::{Texture, named},
};

pub(crate) fn all() -> Vec<Texture> {
    let speck = |x: i32, y: i32| (x * 7 + y * 13 + x * y * 5) % 17;
    let plaster = Sprite::from_fn(|x, y| match speck(x, y) {
        0 => SAND[5],
        1..=3 => CHALK[3],
        _ => CHALK[4],
    });
    // Bundles in rows, each shading the one below.
    let thatch = Sprite::from_fn(|x, y| {
        let (down, straw) = ((y + speck(x, 0) % 2) % 8, speck(x, y / 8 + 1) % 2);
        FLAXEN[(if down == 0 { 0 } else { 1 + (down + 1) / 3 } + straw) as usize]
    });
    let bell = Sprite::from_fn(|x, y| match (x, y) {
        (_, 5 | 11 | 14 | 15) => GOLD[1],
        (5 | 6, _) => GOLD[5],
        (10.., _) => GOLD[2],
        _ => GOLD[3 + usize::from(y < 5)],
    });
    named([
        ("plaster", plaster),
        ("thatch", thatch),
        ("bell", bell),
        ("coin", Sprite::icon(&[GOLD], COIN)),
        ("war_horn", Sprite::icon(&[CHALK, COPPER], HORN)),
    ])
}

const COIN: &str = "
    ...5554
    .55433343
    .54355332
    5433243332
    5335442332
    5332443332
    4333243321
    .43322321
    .33222211
    ...2111";

const HORN: &str = "
    .........feed
    ........feaadc
    ........eaaadc
    ........5eddc
    .......55432
    ed.....54432
    dc4...fe432
    .3445554dc1
    ..3344432b
    ...222221";
