//! Pictures for the HUD and for particles.

use super::{Texture, named};
use crate::{palette::*, sprite::Sprite};

pub(super) fn all() -> Vec<Texture> {
    let hollow = |ramp: Ramp| {
        let mut hollow = [with_alpha(SLATE[1], 150); 6];
        hollow[0] = ramp[0];
        hollow
    };
    let heart = [SLATE[0], RED[1], RED[2], RED[4], RED[5], CHALK[5]];
    let bubble = [BLUE[0], BLUE[3], BLUE[4], BLUE[5], FROST[3], FROST[5]];
    named([
        ("heart", Sprite::drawn(&[heart], HEART)),
        ("heart_empty", Sprite::drawn(&[hollow(heart)], HEART)),
        ("bubble", Sprite::drawn(&[bubble], BUBBLE)),
        ("bubble_empty", Sprite::drawn(&[hollow(bubble)], BUBBLE)),
        ("smoke", Sprite::drawn(&[CHALK.map(|colour| with_alpha(colour, 200))], SMOKE)),
        ("spark", Sprite::drawn(&[GOLD], SPARK)),
    ])
}

const HEART: &str = "
    ...000....000...
    ..03330..03330..
    .03554300333320.
    .03543333333320.
    .03433333333320.
    .03333333333220.
    .02333333333210.
    ..023333333210..
    ...0233333210...
    ....02333210....
    .....023210.....
    ......0210......
    .......00.......
    ................";

const BUBBLE: &str = "
    .....000000.....
    ...0033333300...
    ..034553333320..
    ..035533333320..
    .03353333333220.
    .03333333333220.
    .03333333333210.
    .03333333334210.
    .02333333344210.
    ..022333444210..
    ..012222222110..
    ...0011111100...
    .....000000.....
    ................";

const SMOKE: &str = "
    .....3443.......
    ...33455433.....
    ..3445554433.33.
    ..34454443334433
    .334444433345432
    3443333333344332
    3454333333333322
    3443333443333221
    2333334543332221
    .22333443332221.
    ..122333322211..
    ...1122222110...
    .....011110.....
    ................";

const SPARK: &str = "
    .......33.......
    .......44.......
    ......3443......
    ......4554......
    ....34555543....
    ..344555555443..
    ..344555555443..
    ....34555543....
    ......4554......
    ......3443......
    .......44.......
    .......33.......
    ................
    ................";
