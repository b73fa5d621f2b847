//! Faces, hair and hats. A head is ten pixels wide, nine tall and nine deep.

use super::parts::*;
use crate::figure::{Part, Piece, Wrap};

/// Skin, eyes, white.
pub(super) const BODY: Piece = &[
    (
        HEAD,
        Wrap {
            front: "3 3 3 33Fa33aF33 33Fc33cF33 3433333343 3331331333 3333113333 2333333332",
            side: "3 3 3 3 333342333 333322333 3 223333333 222223333",
            ..Wrap::around("3 3 3 3 3 3 3 2 2", "3", "2")
        },
    ),
    (NOSE, Wrap { front: "4", ..Wrap::around("3", "4", "2") }),
    (ARM, Wrap::around("3 3 3 3 3 3 3 3 343 3", "3", "323")),
];
pub(super) const BROWS: Piece = &[(HEAD, Wrap { front: ". . ..11..11..", ..Wrap::NONE })];
pub(super) const CHEEKS: Piece = &[(HEAD, Wrap { front: ". . . . . .33....33.", ..Wrap::NONE })];
pub(super) const BEARD: Piece = &both(Wrap {
    front: ". . . . . 2........2 2334334332 2343..3432 1233443321",
    side: ". . . . ......22. ......232 ......233 .....2233 .....1222",
    bottom: ". . . . . . 1 1 2",
    ..Wrap::NONE
});

const CROWN: &str = "2333333332 3343334333 3443344433 3434443343 3334433443";

/// On the scalp and on the shell around it, so that no skin shows between the two.
const fn both(wrap: Wrap) -> [(Part, Wrap); 2] {
    [(HEAD, wrap), (HAIR, wrap)]
}

pub(super) const TOUSLED: Piece = &both(Wrap {
    front: "3443344433 232.2332.2 2........2",
    side: "334433443 233323332 232222.22 2221..... 221...... 11....... 1........",
    back: "34433 33323 23322 22322 12221 21122 .11.1",
    top: CROWN,
    bottom: "",
});
pub(super) const SWEPT_BACK: Piece = &both(Wrap {
    front: "3443223443 332....233 2........2 1........1",
    side: "333444433 344333333 333322222 23221...1 2221..... 121...... 11.......",
    back: "3 3443 3 2332 2 1221 1",
    top: "3343223433",
    bottom: "",
});
pub(super) const BOB: Piece = &both(Wrap {
    front: "3454334543 3 22.2222.22 2........2 2........2 2........2 2........2 1........1",
    side: "3 445 3 323 323 232 2 1",
    back: "3 445 3 323 323 232 2 1",
    top: CROWN,
    bottom: "",
});
pub(super) const LONG: Piece = &both(Wrap {
    front: "3444334443 3332..2333 32......23 3........3 3........3 2........2 3........3 2........2 2........2",
    side: "3 434 343 323 323 332 232 232 121",
    back: "3 434 343 323 323 332 232 232 121",
    top: CROWN,
    bottom: "",
});
/// Hair, ribbon.
pub(super) const TIED: Piece =
    &[(PONYTAIL, Wrap::around("d 3443 3433 3343 2332 2322 1221", "c", "1"))];
/// Hair, ribbon.
pub(super) const TOPKNOT: Piece = &[(BUN, Wrap::around("3443 2332 d", "2332 3453 3443 2332", "1"))];

/// Straw, band.
pub(super) const STRAW_HAT: Piece = &[
    (HAIR, Wrap::around("43 c", "4434 4344", "")),
    (BRIM, Wrap::around("32", "4434 3444 4443 4344", "2")),
];
/// Metal, lamp.
pub(super) const HELMET: Piece = &[(
    HAIR,
    Wrap {
        front: "3441ff1443 2221ee1222",
        side: "344444443 2 11111....",
        back: "3334444333 2 1",
        top: "3334554333",
        bottom: "",
    },
)];
/// Wool, trim.
pub(super) const BOBBLE_HAT: Piece = &[
    (HAIR, Wrap { front: "32 fe", ..Wrap::around("32 32 fe", "3334 3433", "") }),
    (BUN, Wrap::around("effe fefe d", "effe ffff", "d")),
];
/// Cloth, trim.
pub(super) const HOOD: Piece = &[(
    HAIR,
    Wrap {
        front: "3dddeeddd3 d........d d........d d........d d........d d........d c........c c........c c........c",
        side: "233333333 233333333 223333333 232333333 223233333 222323332 122222222 112222222 1",
        back: "3333223333 3333223333 2333223332 2233223322 2223223222 2222112222 2 1222222221 1",
        top: "2333443332",
        bottom: "",
    },
)];
