//! What is worn below the neck. A torso is eight pixels wide, nine tall and five deep.

use super::parts::*;
use crate::figure::{Piece, Wrap};

/// Cloth, leather, buckle.
pub(super) const TUNIC: Piece = &[
    (
        TORSO,
        Wrap {
            front: "34411443 33414333 33333333 23333332 23323332 22333322 bbbEDbbb 33322333 23222232",
            ..Wrap::around("4 3 3 23332 23332 2 b 3 232", "4", "1")
        },
    ),
    (ARM, Wrap::around("4 3 3 2 . . c b", "4", "")),
    (THIGH, Wrap::around("3323 2", "2", "")),
];
/// Cloth, shirt, buttons.
pub(super) const JACKET: Piece = &[
    (
        TORSO,
        Wrap {
            front: "345ee543 334ee433 332ed233 33Ede233 332ed233 33Ede233 112dd211 332dd233 221cc122",
            ..Wrap::around("4 3 3 3 23332 23332 2 3 2", "4", "1")
        },
    ),
    (ARM, Wrap::around("4 3 3 3 232 3 2 e", "4", "")),
];
/// Stripe, ground.
pub(super) const STRIPES: Piece = &[
    (TORSO, Wrap::around("f 2 f 2 f 2 e 1 d", "f", "1")),
    (ARM, Wrap::around("f 2 f 2 e", "f", "")),
];
/// Wool, pattern.
pub(super) const SWEATER: Piece = &[
    (TORSO, Wrap::around("4 3 f3ff 3f33 f3ff 3 3 2 12", "4", "1")),
    (ARM, Wrap::around("4 3 f3f 3f3 3 3 2 e", "4", "")),
];
pub(super) const CHECKS: Piece = &[
    (TORSO, Wrap::around("43 32 43 32 43 32 43 32 2", "43 32", "1")),
    (ARM, Wrap::around("434 323 434 323 5", "434 323", "")),
];
/// Cloth, buttons.
pub(super) const DUNGAREES: Piece = &[(
    TORSO,
    Wrap {
        front: ".3....3. .3....3. .e3333e. .344443. .322223. .332233. 3 3 2",
        side: ". . . . . . 33e33 3 2",
        back: ".3....3. ..3..3.. ...33... ..2332.. .233332. .333333. 3 3 2",
        top: ".3....3.",
        bottom: "1",
    },
)];
/// Cloth, boots.
pub(super) const LEGS: Piece = &[
    (THIGH, Wrap::around("1 2 2332 2332 2", "1", "1")),
    (SHIN, Wrap { front: "2 d bccb bddb a", ..Wrap::around("2 d c b a", "2", "a") }),
    (TOE, Wrap::around("c a", "cddc", "a")),
];
pub(super) const NECKERCHIEF: Piece = &[
    (SCARF, Wrap::around("4434 3233", "3", "1")),
    (TORSO, Wrap { front: ". . ....232. .....33. .....42.", ..Wrap::NONE }),
];
/// Leather, blanket, buckle.
pub(super) const RUCKSACK: Piece = &[
    (
        PACK,
        Wrap {
            back: "344443 333333 11EE11 23DD32 233332 122221",
            ..Wrap::around("3 3 1 2 2 1", "4", "1")
        },
    ),
    (BEDROLL, Wrap { side: "eb bc", ..Wrap::around("d1dddd1d c0cccc0c", "e2eeee2e", "b") }),
    (TORSO, Wrap { front: "2......2 2......2 2......2 D......D 1......1", ..Wrap::NONE }),
];
