//! Masonry, glass and cloth.

use crate::{
    palette::*,
    sprite::Sprite,
    textures::texture::{Texture, named},
};

pub(crate) fn all() -> Vec<Texture> {
    let mut textures = named([
        (
            "bricks",
            Sprite::drawn(
                &[shades(RUST, [0, 1, 2, 2, 3, 4]), shades(SAND, [1, 2, 2, 2, 2, 2])],
                BRICKS,
            ),
        ),
        ("stone_bricks", Sprite::drawn(&[STONE], ASHLAR)),
        ("glass", Sprite::drawn(&[FROST], PANE)),
        ("glass_edge", Sprite::filled(FROST[2])),
    ]);
    for (stone, ramp) in [("granite", GRANITE), ("marble", CHALK), ("slate", SLATE)] {
        textures.push((format!("{stone}_bricks"), Sprite::drawn(&[ramp], ASHLAR)));
    }
    for (dye, ramp) in dyes() {
        textures.push((format!("{dye}_wool"), Sprite::drawn(&[ramp], &KNIT.repeat(4))));
        let glaze =
            Sprite::filled(ramp[2]).stamp(&[ramp], ".333 33..", &[(1, 2), (10, 7), (4, 12)]);
        textures
            .push((format!("{dye}_clay"), glaze.stamp(&[ramp], "11", &[(9, 2), (2, 8), (12, 13)])));
        let frame = Sprite::drawn(&[ramp.map(|colour| with_alpha(colour, 220))], PANE);
        textures
            .push((format!("{dye}_glass"), Sprite::filled(with_alpha(ramp[3], 120)).under(&frame)));
    }
    textures
}

pub(crate) const BRICKS: &str = "
    4444433a3333332a
    4333332a3222221a
    3222221a2221111a
    abbbaaaaabbbbaaa
    332a4454443a3443
    221a4333332a3222
    111a3322221a2221
    baaaabbbaaaaabbb
    3343332a4444443a
    3222221a4333232a
    2212111a3222221a
    abbbbaaaabbbaaaa
    443a3333332a4544
    332a3222221a4333
    221a2211111a3222
    aaaaabbbbaaaabbb";

pub(crate) const ASHLAR: &str = "
    5555544555544440
    5444333344333320
    5433333333332320
    4333322333333320
    4333333333443320
    4323333333333220
    3222221222222210
    0000000000000000
    5544444055555445
    3333332054443333
    3443332054333333
    3333332043333213
    3333232043333343
    2333322043233333
    2221221032222222
    0000000000000000";

const PANE: &str = "
    4555544444444443
    5..............2
    5...5..........2
    5..5..4........2
    4.5..4.........2
    4...4..........2
    4..4...........2
    4..............2
    4..............2
    4..............2
    4..............2
    4...........4..2
    4..........4...1
    4.........4....1
    4..............1
    3222222222221111";

const KNIT: &str = "
    4333433343334333
    3432343334323433
    3323332333233323
    3333233333332333";
