//! Lights, doors and ladders.

use crate::{
    palette::*,
    sprite::Sprite,
    textures::texture::{Texture, named},
};

pub(crate) fn all() -> Vec<Texture> {
    let gives_light = |(dye, _): &(&str, Ramp)| !["silver", "grey", "black", "brown"].contains(dye);
    let lamp = |(dye, ramp)| (format!("{dye}_lamp"), Sprite::drawn(&[ramp, EARTH], LAMP));
    let mut textures = Vec::from_iter(dyes().into_iter().filter(gives_light).map(lamp));
    textures.extend(named([
        ("torch", torch()),
        ("lamp", Sprite::drawn(&[GOLD, EARTH], LAMP)),
        ("ladder", Sprite::drawn(&[WOOD], &RUNG.repeat(4))),
        ("door", Sprite::drawn(&[WOOD, GOLD], DOOR)),
        ("door_top", Sprite::drawn(&[WOOD], DOOR_TOP)),
        ("door_edge", Sprite::drawn(&[WOOD], &"2322322322232232 ".repeat(16))),
    ]));
    textures
}

fn torch() -> Sprite {
    const FLAMES: [&str; 4] = [
        ".3.. .43. 3e4. 4fe3 3ff4 .ff.",
        ".... ..3. .4e3 3ef4 4ff3 .ff.",
        "..3. .34. .ee3 3ff4 4ff3 .ff.",
        ".... .3.. 34e. 4fe3 3ff4 .ff.",
    ];
    let stick =
        Sprite::filled(CLEAR).stamp(&[WOOD, FIRE], "fe db 10 42 42 32 42 31 31 21", &[(7, 6)]);
    Sprite::animated(4, |frame| {
        stick.clone().stamp(&[FIRE, GOLD], FLAMES[frame as usize], &[(6, 1)])
    })
}

const LAMP: &str = "
    deeeeeeeeeeeeeec
    ec233333333332cb
    e23444444444432b
    e34444455444443b
    e34445555554443b
    e34455533555443b
    e34455355355443b
    e34553555535543b
    e34553555535543b
    e34455355355443b
    e34455533555443b
    e34445555554443b
    e34444455444443b
    e23444444444432b
    ec233333333332cb
    cbbbbbbbbbbbbbba";

const RUNG: &str = "
    ..31........31..
    .45455444454543.
    .12222222222211.
    ..20........20..";

pub(super) const DOOR: &str = "
    4333333333333ed1
    4323333333323cb1
    4311111111111231
    4312323323324431
    4312423423424431
    4312423423424431
    4312423323424431
    4312323423424431
    4312423423324431
    4312423423424431
    4312423423424431
    4312323323324431
    4344444444444431
    4333333333333331
    3233322333332321
    1111111111111110";

pub(super) const DOOR_TOP: &str = "
    4554444455444443
    4333333333333331
    4311111311111131
    431....41....431
    431....41....431
    431....41....431
    4314444414444431
    4311111311111131
    431....41....431
    431....41....431
    431....41....431
    4344444434444431
    4333333333333331
    4332233333223331
    4333333333333331
    4333333223333331";
