//! Water and lava, as animations that loop.

use crate::{
    palette::*,
    sprite::{EDGE, Sprite},
    textures::texture::{Texture, named},
};

/// One period of a gentle sideways swing, in pixels.
const SWAY: [i32; 16] = [0, 0, 1, 1, 1, 1, 1, 0, 0, 0, -1, -1, -1, -1, -1, 0];

pub(crate) fn all() -> Vec<Texture> {
    let water = BLUE.map(|colour| with_alpha(colour, 190));
    let ripples = Sprite::drawn(&[water], RIPPLES);
    let crust = Sprite::drawn(&[FIRE], CRUST);
    named([
        ("water", swaying(&ripples)),
        ("water_flowing", falling(&ripples.transposed())),
        ("lava", swaying(&crust)),
        ("lava_flowing", falling(&crust)),
    ])
}

pub(crate) fn swaying(still: &Sprite) -> Sprite {
    Sprite::animated(EDGE, |frame| {
        Sprite::from_fn(|x, y| still.get(x + SWAY[((y + frame) % EDGE) as usize], y))
    })
}

fn falling(still: &Sprite) -> Sprite {
    Sprite::animated(EDGE, |frame| Sprite::from_fn(|x, y| still.get(x, y - frame)))
}

const RIPPLES: &str = "
    3333333333322233
    3344433333333333
    3433344333333333
    3222333333444333
    3333333334333443
    3333322333222333
    4333333333333334
    3443333333333343
    2333334443333322
    3333343334433333
    3333332223333333
    3333333333333333
    3444333333334433
    4333443333343344
    3222333222333223
    3333333333333333";

pub(crate) const CRUST: &str = "
    3344332223344433
    3454322122334543
    4443221112233444
    3343322122334333
    2234433223443322
    1223444334432221
    1122345444322111
    2223344554332212
    3334433344433223
    4444322233444334
    4543221122345444
    3443211122344333
    2334322223443222
    2233433334432212
    2334444444332222
    3344543333433323";
