//! Fields, what grows in them, and saplings.

use crate::{
    palette::*,
    sprite::Sprite,
    textures::texture::{Texture, named},
};

pub(crate) fn all() -> Vec<Texture> {
    let field = |ramp| Sprite::drawn(&[ramp], &FURROWS.repeat(2));
    let mut textures = named([
        ("farmland", field(EARTH)),
        ("farmland_wet", field([SLATE[0], DEEP[0], EARTH[0], EARTH[0], EARTH[1], EARTH[2]])),
    ]);
    let ripening = [OLIVE[1], OLIVE[2], OLIVE[3], OLIVE[4], OLIVE[5], FLAXEN[3]];
    let wheat = [(GREEN, SPROUT), (GREEN, BLADES), (ripening, YOUNG_EAR), (FLAXEN, EAR)];
    for (stage, (ramp, pattern)) in wheat.into_iter().enumerate() {
        textures.push((
            format!("wheat_{stage}"),
            row(&[ramp], pattern, &[(0, 1), (4, 0), (8, 2), (12, 0)]),
        ));
    }
    for (crop, ramps, ripe) in [
        ("carrot", [GREEN, FIRE], ROOT),
        ("potato", [PINE, WOOD], "..4.. .343. 43234 .323. 32123 .212. .ed.. edcdc"),
        ("beet", [GREEN, MAGENTA], ".4.4. 43.34 3c3c3 .cbc. ..c.. .edc. edccb"),
        ("onion", [LIME, SAND], "4.4.. 3.3.4 3.3.3 .23.2 .222. ..2.. .fed. feddc"),
        ("cabbage", [GREEN, LIME], ".fee. 4fed3 3edc2 .221."),
    ] {
        for (stage, pattern) in [SEED_LEAVES, TUFT, FRONDS, ripe].into_iter().enumerate() {
            textures.push((
                format!("{crop}_{stage}"),
                row(&ramps, pattern, &[(0, 0), (5, 1), (11, 0)]),
            ));
        }
    }
    for (tree, pattern, leaves, bark) in [
        ("", BROAD, GREEN, WOOD),
        ("birch_", SLIM, OLIVE, CHALK),
        ("pine_", CONE, PINE, EARTH),
        ("acacia_", FLAT, OLIVE, GRANITE),
        ("jungle_", LUSH, GREEN, EARTH),
        ("palm_", FAN, GREEN, WOOD),
        ("cherry_", BROAD, PINK, RUST),
        ("amber_", BROAD, FIRE, WOOD),
        ("golden_", SLIM, GOLD, CHALK),
    ] {
        textures.push((format!("{tree}sapling"), row(&[leaves, bark], pattern, &[(2, 0)])));
    }
    textures
}

/// Plants on the bottom edge, each at its x and sunk by some pixels.
fn row(ramps: &[Ramp], pattern: &str, places: &[(i32, usize)]) -> Sprite {
    let rows: Vec<_> = pattern.split_whitespace().collect();
    places.iter().fold(Sprite::filled(CLEAR), |sprite, &(x, sunk)| {
        let shown = &rows[..rows.len() - sunk];
        sprite.stamp(ramps, &shown.join(" "), &[(x, -(shown.len() as i32))])
    })
}

const FURROWS: &str = "
    4454444544445444
    3343333333433333
    2222322222222322
    1111110111101111
    4444544444544454
    3333333433333333
    2232222222322222
    1101111101111110";

const SPROUT: &str = "
    5
    .4.5
    .34
    .2";

const BLADES: &str = "
    ..5
    5.4
    4.4.5
    .43.4
    .334
    ..3
    .32
    .2";

const YOUNG_EAR: &str = "
    ..5
    .54
    .45
    .43
    ..3
    4.3
    .32.4
    .3.3
    .22
    .2
    .1";

const EAR: &str = "
    ..5
    .5.5
    .54
    .454
    .543
    .453
    .432
    ..3
    ..3
    4.3
    .32.3
    .3.2
    .22
    .2
    .1";

const SEED_LEAVES: &str = "
    .5.4
    ..3
    ..2";

const TUFT: &str = "
    ..5
    5.4.4
    .434
    ..3
    ..2";

const FRONDS: &str = "
    ..5
    5.45
    44.4.5
    .4344
    4.33
    .332
    ..2
    ..2";

const ROOT: &str = "
    ..5
    5.45
    4544.5
    .4344
    54334
    .332.3
    ..22
    .efd
    .edc
    .dcb";

const BROAD: &str = "
    ....554
    ...55443
    .5.44432.4
    5543.32.543
    4432.d.4432
    .32d.c..32
    ....dc.d
    .54..dc
    4432.c
    .32ddb
    .....cb
    ....dcb";

const SLIM: &str = "
    .....5
    ....543
    ....432
    ..54.e
    ..43.d.54
    ...2de.43
    .54..ad2
    .432.e
    ...dde.54
    .....a.32
    .....ed
    .....d";

const CONE: &str = "
    .....5
    .....4
    ....543
    ...54322
    ....432
    ..5443221
    ...43321
    .544333221
    543.3c2.221
    .....d
    .....c
    ....dcb";

const FLAT: &str = "
    .455443
    54443332
    ..d.c...554
    ...dc..44332
    ....d...c
    ....dc.d
    .....dc
    .....d
    .....c
    ....dcb";

const LUSH: &str = "
    ...55..44
    ..5543.433
    .5443.d.332
    .43..d4..21
    54..5d43
    3.544c332
    .5432d.321
    .32..c..21
    .....d3
    ....2c
    .....d
    ....dcb";

const FAN: &str = "
    ...54.54
    .5443543.4
    54..4433433
    4..543.32.2
    ..43.e..2
    ..3..d..1
    .....e
    .....c
    ....ed
    ....dc
    ...edcb";
