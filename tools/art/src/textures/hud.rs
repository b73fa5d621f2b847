//! Pictures for the HUD and for particles.

use super::texture::{Texture, named};
use crate::{palette::*, sprite::Sprite};

/// The inside of an empty icon. It is grey, so as to show against the night as well as against
/// snow.
const HOLLOW: Colour = image::Rgba([132, 130, 146, 170]);

pub(super) fn all() -> Vec<Texture> {
    let hollow = |ramp: Ramp| {
        let mut hollow = [HOLLOW; 6];
        hollow[0] = ramp[0];
        hollow
    };
    let heart = [SLATE[0], RED[1], RED[2], RED[4], RED[5], CHALK[5]];
    let bubble = [BLUE[0], BLUE[3], BLUE[4], BLUE[5], FROST[3], FROST[5]];
    let emptied = |full: &Sprite| {
        Sprite::from_fn(|x, y| match full.get(x, y) {
            colour if colour == CLEAR || colour == SLATE[0] => colour,
            _ => HOLLOW,
        })
    };
    let food = Sprite::icon(&[COPPER, CHALK], DRUMSTICK);
    let armour = Sprite::icon(&[IRON], SHIELD);
    let streak = "1 2 2 3 3 3 4 4 4 5 5 4";
    let rain = FROST.map(|colour| with_alpha(colour, 190));
    named([
        ("food_empty", emptied(&food)),
        ("food", food),
        ("armour_empty", emptied(&armour)),
        ("armour", armour),
        ("flame", Sprite::icon(&[FIRE, GOLD], FLAME)),
        ("progress_arrow", Sprite::icon(&[CHALK], ARROW)),
        ("rain", Sprite::filled(CLEAR).stamp(&[rain], streak, &[(7, 2)])),
        ("snowflake", Sprite::filled(CLEAR).stamp(&[FROST], SNOWFLAKE, &[(2, 2)])),
        ("love", Sprite::drawn(&[[RED[2], PINK[1], PINK[2], PINK[3], PINK[5], CHALK[5]]], HEART)),
        ("blast", Sprite::drawn(&[FIRE, GOLD], BLAST)),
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

const DRUMSTICK: &str = "
    ......3443
    ....34554432
    ...3455443332
    ...3444333322
    ..23443333321
    ..23333333221
    ..2333333221
    ..122332221
    ...e122211
    ..efd.11
    ffed
    fed
    .dc";

const SHIELD: &str = "
    455555444443
    544444333332
    545544333322
    545444333322
    544444333322
    444444333322
    333333222211
    433333222211
    .3333322221
    .3333322211
    ..33332221
    ...333221
    .....21";

const FLAME: &str = "
    ......3
    .....33
    .....343
    ....3443..3
    .3..34543.3
    .33345e5433
    23445ee54432
    2345eefe5432
    2345effee432
    234eefffe532
    1245efffe421
    .1245efe421
    ..12344321";

const ARROW: &str = "
    ........5
    ........55
    ........545
    5555555554445
    54444444444443
    43333333334432
    2222222223332
    ........332
    ........22
    ........2";

const SNOWFLAKE: &str = "
    .....4
    ...4.5.4
    ..3.454.3
    .4.4.5.4.4
    ..4.555.4
    45555555554
    ..4.555.4
    .4.4.5.4.4
    ..3.454.3
    ...4.5.4
    .....4";

const BLAST: &str = "
    .......2........
    ..2....33....2..
    ..33..3443..33..
    ...3434554343...
    ...455eeee554...
    ..345eeffee543..
    .345eeffffee532.
    2345efffffffe432
    .234effffffe543.
    ..34eeffffee43..
    ...45eeffee54...
    ...3455ee5543...
    ..33.345543.33..
    ..2...3443...2..
    .......33.......
    ........2.......";
