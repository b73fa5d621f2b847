//! For matches: each seat's building stone, the bomb, and the signs of the score.

use crate::{
    palette::*,
    sprite::Sprite,
    textures::{
        built::building::ASHLAR,
        texture::{Texture, named},
    },
};

pub(crate) fn all() -> Vec<Texture> {
    let unlit = [with_alpha(STONE[3], 170); 6];
    let mut textures = named([
        ("bomb", Sprite::icon(&[shades(SLATE, [1, 2, 3, 4, 5, 5]), SAND, FIRE], BOMB)),
        ("panel", Sprite::filled(with_alpha(SLATE[0], 225))),
        ("star_empty", Sprite::icon(&[unlit], STAR)),
    ]);
    let calm = |ramp| shades(ramp, [0, 1, 2, 2, 3, 4]);
    for (colour, ramp) in [
        ("red", RED),
        ("blue", BLUE),
        ("orange", FIRE),
        ("teal", TEAL),
        ("yellow", GOLD),
        ("green", GREEN),
        ("pink", PINK),
        ("purple", VIOLET),
    ] {
        textures.push((format!("{colour}_rampart"), Sprite::drawn(&[calm(ramp)], ASHLAR)));
    }
    for (team, cloth) in [("red", RED), ("blue", BLUE)] {
        for (sign, pattern) in [("home", HOME), ("taken", TAKEN), ("lying", LYING), ("star", STAR)]
        {
            textures.push((format!("{team}_{sign}"), Sprite::icon(&[cloth, WOOD, GOLD], pattern)));
        }
    }
    textures
}

const HOME: &str = "
    .E
    .e5554..4555
    .e4444554444
    .e444444444
    .e44444444
    .e344444443
    .e3333443333
    .e2223..3222
    .e
    .e
    .e
    .d
    ccdcc";

const TAKEN: &str = "
    E..........FF
    e5554..45..EE
    e44445544..EE
    e4444444...EE
    e444444....EE
    e3444443...EE
    e33334433..DD
    e2223..32..DD
    e
    e..........EE
    e..........DD
    d";

const LYING: &str = "
    .........FF
    .........EE
    .......EEEEEE
    ........DDDD
    .........DD
    .
    ..55..554
    .54455444
    .444444433
    .3334433322
    Eeeeeeeeeeeedd";

const STAR: &str = "
    .....55
    .....55
    ....5554
    555555444443
    .5554444433
    ..54444433
    ...444433
    ..44443333
    ..4433.3332
    .443.....322
    .3.........2";

const BOMB: &str = "
    .........F.E
    ........dEF
    .......d..E
    .....22c
    ...223322
    ..23443221
    .2345432211
    .2344322211
    .2233222110
    .1222221110
    .1122211100
    ..11111100
    ...000000";
