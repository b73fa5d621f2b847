//! Wire, switches and gates. What is dead is copper, and what is live glows like a spark.

use crate::{
    palette::*,
    sprite::Sprite,
    textures::texture::{Texture, named},
};

pub(crate) fn all() -> Vec<Texture> {
    let twisted = |ramp: Ramp, picks: [usize; 2]| {
        Sprite::from_fn(|x, y| ramp[picks[usize::from((x + y) % 4 == 0)]])
    };
    let mut textures = named([
        ("wire", twisted(COPPER, [1, 2])),
        ("wire_weak", twisted(SPARK, [1, 0])),
        ("wire_fair", twisted(SPARK, [2, 3])),
        ("wire_strong", twisted(SPARK, [4, 5])),
        ("wire_item", Sprite::icon(&[COPPER, SPARK], COIL)),
        ("lever_item", Sprite::icon(&[STONE, COPPER], LEVER)),
        ("button_item", Sprite::icon(&[STONE, COPPER], BUTTON)),
        ("repeater_item", Sprite::icon(&[CHALK, COPPER, SPARK], REPEATER)),
        ("comparator_item", Sprite::icon(&[CHALK, COPPER, SPARK], COMPARATOR)),
    ]);
    for (ending, live) in [("", COPPER), ("_on", shades(SPARK, [1, 2, 3, 3, 4, 5]))] {
        let slab = plate(CHALK);
        let track = slab.clone().stamp(&[live], &"21 ".repeat(14), &[(7, 1)]);
        let track = track.stamp(&[live], "..43.. .4332. 43..21", &[(5, 1)]);
        let fork = slab.stamp(&[live], FORK, &[(3, 1)]);
        let parts = [
            (
                "lever",
                twisted(live, [3, 4]).stamp(&[STONE], &"3333333333333333 ".repeat(2), &[(0, 14)]),
            ),
            ("button", plate(STONE).stamp(&[live], "4443 4332 4332 3221", &[(6, 6)])),
            ("pressure_plate", plate(STONE).stamp(&[live], TREAD, &[(3, 3)])),
            ("inverter", Sprite::filled(CLEAR).stamp(&[live, STONE], ROD, &[(6, 2)])),
            (
                "diode_side",
                twisted(live, [3, 3]).stamp(
                    &[CHALK],
                    "3333333333333333 1111111111111111",
                    &[(0, 14)],
                ),
            ),
            ("subtractor", fork.clone().stamp(&[live], "4333 2221", &[(6, 12)])),
            ("comparator", fork),
        ];
        textures.extend(parts.map(|(name, sprite)| (format!("{name}{ending}"), sprite)));
        for (name, beats) in
            [("repeater", 1), ("repeater_2", 2), ("repeater_3", 3), ("repeater_4", 4)]
        {
            let notches = Vec::from_iter(
                (1..=beats).flat_map(|beat| [(2, 4 + 2 * beat), (12, 4 + 2 * beat)]),
            );
            let top = track.clone().stamp(&[SLATE], "33", &notches);
            textures.push((
                format!("{name}{ending}"),
                top.stamp(&[live], "444443 322221", &[(5, 4 + 2 * beats)]),
            ));
        }
    }
    textures
}

/// Smooth, with a bevelled edge.
pub(crate) fn plate(ramp: Ramp) -> Sprite {
    Sprite::from_fn(|x, y| match (x.min(y), x.max(y)) {
        (_, 15) => ramp[0],
        (0, _) => ramp[4],
        _ => ramp[2 + usize::from((x * 5 + y * 3) % 11 > 2)],
    })
}

const FORK: &str = "
    ....43....
    ....43....
    ...4332...
    ....21....
    ....21....
    ...2..1...
    ..2....1..
    .2......1.
    21......21
    21......21
    21......21
    43......43
    32......32";

const TREAD: &str = "
    4333333332
    3........1
    3.43..43.1
    3.21..21.1
    3........1
    3........1
    3.43..43.1
    3.21..21.1
    3........1
    2111111110";

const ROD: &str = "
    .44.
    4553
    4532
    .32.
    .43.
    .21.
    .ec.
    .21.
    .ec.
    .dc.
    .dc.
    .db.
    .db.
    .ca.";

const COIL: &str = "
    ..........ef
    ...44443..de
    ..4322213.3
    .43.444.313
    43.43213.31
    42.42..3.21
    42.32.31.21
    32..3321.21
    .32.....31
    ..3222221
    ...11111";

const LEVER: &str = "
    ........fe
    .......fedc
    .......edcb
    ......edcb
    .....ec
    ....ec
    ....ec
    .444cb443
    4333333321
    2111111110";

const BUTTON: &str = "
    4444444443
    4333333331
    433feeed31
    433edddb31
    433edddb31
    433dbbba31
    4333333331
    3111111110";

const REPEATER: &str = "
    .........FE
    ...ed....ED
    ...dc....dc
    ...dc....dc
    .55cb5555cb5
    544444444443
    433333333331
    211111111110";

const COMPARATOR: &str = "
    .FE......FE
    .ED......ED
    .dc..ed..dc
    .dc..dc..dc
    5cb55cb55cb5
    544444444443
    433333333331
    211111111110";
