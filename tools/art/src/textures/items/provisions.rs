//! Potions, shields, tackle, fish, vegetables and meals.

use crate::{
    palette::*,
    sprite::Sprite,
    textures::texture::{Texture, named},
};

pub(crate) fn all() -> Vec<Texture> {
    let flask = |liquid, stopper, pattern| Sprite::icon(&[liquid, FROST, stopper], pattern);
    let bowl = |soup, bits| Sprite::icon(&[soup, WOOD, bits], BOWL);
    let bar = |ramp| {
        Sprite::filled(CLEAR).stamp(
            &[ramp],
            "0000000000000000 5555555555555555 3333333333333333 0000000000000000",
            &[(0, 6)],
        )
    };
    let mut textures = named([
        ("bottle", flask(shades(FROST, [2, 2, 2, 3, 3, 4]), WOOD, ROUND)),
        ("water_bottle", flask(BLUE, WOOD, ROUND)),
        ("healing_potion", flask(RED, WOOD, ROUND)),
        ("thrown_healing_potion", flask(RED, SLATE, THROWN)),
        ("poison_potion", flask(LIME, WOOD, ROUND)),
        ("thrown_poison_potion", flask(LIME, SLATE, THROWN)),
        ("shield", Sprite::icon(&[WOOD, BROWN, IRON], SHIELD)),
        ("iron_shield", Sprite::icon(&[DENIM, IRON, GOLD], SHIELD)),
        ("warden_shield", Sprite::icon(&[VIOLET, SLATE, TEAL], SHIELD)),
        ("life_charm", Sprite::icon(&[GOLD, FIRE, CHALK], CHARM)),
        ("shears", Sprite::icon(&[IRON, RED], SHEARS)),
        ("fishing_rod", Sprite::icon(&[WOOD, CHALK, RED], ROD)),
        ("float", Sprite::icon(&[RED, CHALK], "..3. ..3. .443 4332 feed .dc.")),
        ("pearl", Sprite::icon(&[CHALK, PINK], ".4444. 455443 4544e3 444ee2 3eed22 .3222.")),
        ("potato", Sprite::icon(&[WOOD, EARTH], TUBER)),
        ("baked_potato", Sprite::icon(&[GOLD, RUST], TUBER)),
        ("beet", Sprite::icon(&[MAGENTA, GREEN], BULB)),
        ("onion", Sprite::icon(&[SAND, LIME], BULB)),
        ("cabbage", Sprite::icon(&[LIME, GREEN], HEAD)),
        ("beet_soup", bowl(MAGENTA, CHALK)),
        ("hotpot", bowl(RUST, FIRE)),
        ("fish_stew", bowl(SAND, PINK)),
        ("salad", bowl(LIME, RED)),
        (
            "pasty",
            Sprite::icon(
                &[GOLD, WOOD],
                "...dfdfd.. .df44443d. d45444332d f44143132c d33333222b .cccccbbb.",
            ),
        ),
        ("experience", bar(TEAL)),
        ("experience_empty", bar(shades(SLATE, [0, 0, 0, 1, 1, 2]))),
        (
            "experience_spark",
            Sprite::filled(CLEAR).stamp(
                &[TEAL],
                "...44... ...44... ..4554.. 44555544 44555544 ..4554.. ...44... ...44...",
                &[(4, 4)],
            ),
        ),
    ]);
    for (effect, liquid) in [
        ("swiftness", SKY),
        ("strength", FIRE),
        ("regeneration", PINK),
        ("ironskin", STONE),
        ("fire_ward", GOLD),
        ("breath", TEAL),
        ("featherfall", VIOLET),
    ] {
        textures.push((format!("{effect}_potion"), flask(liquid, WOOD, ROUND)));
        textures.push((format!("lasting_{effect}_potion"), flask(liquid, GOLD, TALL)));
    }
    for (fish, scales, fins) in
        [("perch", OLIVE, FIRE), ("pike", PINE, SAND), ("bream", IRON, PINK)]
    {
        textures.push((format!("raw_{fish}"), Sprite::icon(&[scales, fins, SLATE], FISH)));
        textures.push((format!("cooked_{fish}"), Sprite::icon(&[WOOD, fins, EARTH], FISH)));
    }
    textures
}

const ROUND: &str = "
    ...DDC
    ...CCB
    ...e.d
    ...e.d
    ..e...d
    .e44433d
    e4543332d
    e4433322d
    e4333221d
    .d32211d
    ..ddddd";

const TALL: &str = "
    .DDDC
    .CCCB
    ..ed
    .e..d
    e4443d
    e5433d
    e4332d
    EDDDDC
    e4332d
    e3322d
    e3221d
    .dddd";

const THROWN: &str = "
    ......F
    .....D
    ...CDC
    ...e.d
    ..e443d
    .e45332d
    e4433322d
    e3332211d
    ddddddddd";

const SHIELD: &str = "
    eeeeeeeeeed
    e443443443c
    e443443443c
    e4434ED443c
    e443EFDC43c
    e443DDCB43c
    e4434CB443c
    .d43443432c
    .d32332332b
    ..d233232b
    ...d2322b
    ....cccb";

const CHARM: &str = "
    .DDDDDD
    D......D
    D......D
    .D....D
    ..D44D
    ..4553
    .45fe32
    .4fed21
    .43dc21
    ..3221";

const SHEARS: &str = "
    ........54
    .......543..5
    ......543..54
    .....543.5543
    ....54355433
    .dd.4335433
    d..d3133
    d..c.dd
    .cc.d..d
    ....d..c
    .....cc";

const ROD: &str = "
    ............4
    ...........4e
    ..........42e
    .........42.e
    ........42..e
    .......42...e
    ......42....e
    .....42.....e
    ....42......D
    ..e42.......f
    .d42........e
    .42........de
    21";

const TUBER: &str = "
    ...44443
    .44544c332
    4544333332
    44c3333221
    433332c211
    .33222211
    ..11111";

const BULB: &str = "
    ..e..e
    ..de.d.e
    ...ddcd
    ....cc
    ..44433
    .4544332
    44443332
    44333221
    .333221
    ..2211
    ...1";

const HEAD: &str = "
    ...4444
    .d455443c
    de4544c32c
    d44c4c332b
    d443c3322b
    dc33c3221b
    .dc3c221b
    ..ccbbbb";

const BOWL: &str = "
    ..dddddddd
    .d44E433D3c
    d43334E3332c
    dd33D33322cb
    eeddddddccb
    .eddddcccb
    ..dcccbbb
    ....bbb";

const FISH: &str = "
    .....ddc
    ...44444433..d
    .4454343332.dc
    44A4343433322c
    34444343332.cb
    .33333322...b
    ....dc.cb";
