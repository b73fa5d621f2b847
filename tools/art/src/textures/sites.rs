//! What is found in the sea, in mines and in temples.

use crate::{
    palette::*,
    sprite::Sprite,
    textures::{
        land::rock::PATCHES,
        texture::{Texture, named},
    },
};

pub(crate) fn all() -> Vec<Texture> {
    let ochre = [WOOD[1], WOOD[3], SAND[0], SAND[1], SAND[2], SAND[4]];
    let bricks = Sprite::drawn(&[ochre], &COURSES.repeat(2));
    let clear = || Sprite::filled(CLEAR);
    named([
        ("carved_temple_bricks", Sprite::filled(ochre[3]).stamp(&[ochre, PINE], SUN, &[(0, 0)])),
        ("temple_bricks", bricks),
        ("spikes", clear().stamp(&[IRON, RED], SPIKE, &[(1, 6), (6, 6), (11, 6)])),
        ("cobweb", Sprite::drawn(&[CHALK], WEB)),
        (
            "forge_heart",
            Sprite::drawn(&[shades(FIRE, [2, 3, 4, 5, 5, 5])], PATCHES).stamp(
                &[SLATE],
                "2 1",
                &[(3, 3), (12, 3), (3, 11), (12, 11)],
            ),
        ),
        (
            "star_glass",
            Sprite::drawn(&[shades(VIOLET, [3, 4, 4, 5, 5, 5])], PATCHES).stamp(
                &[CHALK],
                ".5. 555 .5.",
                &[(3, 2), (10, 9)],
            ),
        ),
        ("kelp_frond", Sprite::drawn(&[OLIVE], &FROND.repeat(2))),
        ("seagrass", clear().stamp(&[PINE], BLADE, &[(0, 4), (4, 4), (8, 4), (12, 4)])),
        ("pink_coral_fan", Sprite::drawn(&[MAGENTA], FAN)),
        ("gold_coral_fan", Sprite::drawn(&[FIRE], FAN)),
        ("kelp", Sprite::icon(&[OLIVE], WEED)),
        ("dried_kelp", Sprite::icon(&[shades(PINE, [0, 0, 0, 1, 1, 2])], WEED)),
        (
            "lead",
            Sprite::icon(
                &[SAND, RUST],
                "...44444 ..4.....3 .4.......3 .4.......2 ..3.....2 ...3edc2 .....c3 ......3 .....3 ..333 .3",
            ),
        ),
        (
            "name_tag",
            Sprite::icon(
                &[SAND, COPPER, CHALK],
                "..........EE .........E..E ..4444444dE 455555555de 45105015543 45555555543 .333333333",
            ),
        ),
        (
            "sun_amulet",
            Sprite::icon(
                &[GOLD, TEAL],
                "2.........2 .2.......2 ..2.....2 ...2.4.2 ..4.444.3 ...45e43 .444efd332 ...44d32 ..3.332.2 .....2",
            ),
        ),
        ("treasure_map", Sprite::icon(&[SAND, RED, BLUE], MAP)),
        ("diving_helmet", Sprite::icon(&[COPPER, SKY], DIVER)),
        ("forge_hammer", Sprite::icon(&[IRON, FIRE, EARTH], HAMMER)),
        (
            "mark_done",
            Sprite::icon(
                &[LIME],
                "..........55 .........554 ........554 55.....554 455...554 .455.554 ..45554 ...444",
            ),
        ),
        (
            "mark_open",
            Sprite::icon(
                &[EARTH],
                ".444444. 4......4 4......4 4......4 4......4 4......4 4......4 .444444.",
            ),
        ),
    ])
}

const COURSES: &str = "
    5444444144444441
    4333333143323331
    4332333143333321
    1111111111111111
    4441544444414444
    3331433333314332
    2321433233214333
    1111111111111111 ";

const SUN: &str = "
    5555555555555554
    5..............1
    5......11......1
    5..1...55...1..1
    5..51......15..1
    5.....1111.....1
    5....1ddcc5....1
    5.11.1deec5.11.1
    5.55.1ceeb5.55.1
    5....1ccbb5....1
    5.....5555.....1
    5..11......11..1
    5..5...11...5..1
    5......55......1
    5..............1
    4111111111111111";

const SPIKE: &str = ".c. .c. .4. .4. .42 .42 432 432 321 210";

const WEB: &str = "
    4......4.......4
    .4...33433....4.
    ..433..4..33.4..
    ..34...4....43..
    ..3.4.3433.4.3..
    .3...4.4..4...3.
    .3..3.4.44.3..3.
    4444444554444444
    .3..3..554.3..3.
    .3..3.44.4.3..3.
    .3...434334...3.
    ..3.4..4...4.3..
    ..34...4....43..
    ..433..4..33.4..
    .4...33433....4.
    4......4.......4";

const FROND: &str = "
    ...44..21.......
    ..4443.21.......
    ...333221...44..
    .....2221..4443.
    .......21.3332..
    ......21222.....
    ......21........
    .......21....... ";

const BLADE: &str = "..5 ..4 .4. .4. 4.. 3.. 3.. .3. .3. .22 .21 .11";

const FAN: &str = "
    .....5..5..5....
    ..5..4.45.44..5.
    ..44.44.444..44.
    5..44.4.4.4.44..
    44..343.343.4..5
    .443.33.3.333.44
    ..333.333.3.333.
    ....33.3233332..
    .....222222.....
    .......21.......
    .......11.......";

const WEED: &str = "........44 ......4443 .....44332 ....4432 ..44433 .44332.44 .4332.4432 ..3224332 ..21222 .21 11";

const MAP: &str = "
    55545555455554
    4EE44444444443
    4DEE4444c4c443
    4EDE44444c4443
    .4E44404c4c443
    44E4404444443
    4E440444444443
    44044444EE4443
    3333323DDDD333";

const DIVER: &str = "
    ...444443
    ..45544332
    .4455555332
    .45feeddc22
    445eeddcc521
    435edddcb521
    .335dccb521
    ..33555521
    .4444333221
    44535353.521";

const HAMMER: &str = "
    .....11
    ....1221
    ...12ee11
    ...1effe11
    ....1effe11
    .....1dee110
    .....DB1d110
    ....DB.1110
    ...DB...00
    ..DB
    .ed
    dc";
