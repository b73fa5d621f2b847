//! The four monsters. Each has bright eyes or a pale body, so that it can be seen at night.

use crate::{
    figure::{Figure, Part, Wrap},
    palette::*,
};

const ROCK: &str = "3343322 3333233 2233334 3320333 4333233 3332233";
const MOSS: &str = "deddc ddced cdddd edcdd";
const CLOTH: &str = "2232 2222 2122 2222";

pub(super) fn mossling(figure: Figure) -> Figure {
    let stone = [STONE, OLIVE, GOLD];
    let overgrown = Wrap::around(MOSS_DRAPE, MOSS, "1");
    let face = Wrap::front("1 1 0004000 0FE4EF0 3334333 3010103 2102012");
    let fist =
        Wrap { front: "4 3 3 41414 31313 2", ..Wrap::around("cd.c. .c... . . . 1", MOSS, "1") };
    figure
        .coated(Part("body", 0), &stone, ROCK, Wrap::sides("1 . . . .c...c.. cdc.cddc bcbcbccb"))
        .coated(Part("body", 1), &stone, ROCK, overgrown)
        .coated(Part("body", 2), &stone, MOSS, Wrap::NONE)
        .coated(Part("body", 3), &[SAND], "4", Wrap::NONE)
        .coated(Part("body", 4), &[RED, CHALK], "3", Wrap { top: "f43 443 43f", ..Wrap::NONE })
        .coated(Part("head", 0), &stone, ROCK, face)
        .coated(
            Part("head", 1),
            &stone,
            MOSS,
            Wrap::around(". . cbccb", ". . ..F..... . . ......E. . .", "a"),
        )
        .coated(Part("right_arm", 0), &[EARTH, OLIVE], "231 132 2c1 321", Wrap::NONE)
        .coated(Part("right_arm", 1), &stone, ROCK, fist)
        .coated(Part("right_arm", 2), &stone, MOSS, Wrap::sides(". . . bcb"))
        .coated(Part("right_leg", 0), &stone, ROCK, Wrap::sides("1 . . . . . ..c. c.dc bccb"))
}

const MOSS_DRAPE: &str = "deddcdd dcddedc cdb.cdb bc..bc. .b...b.";

pub(super) fn rattler(figure: Figure) -> Figure {
    let (bone, cloth) = ([SAND, SLATE, TEAL], [VIOLET, GOLD]);
    let skull = Wrap::front("4555554 aa555aa aEa5aEa 4aa5aa4 3455543 2333332");
    let hood = Wrap {
        front: "334444433 3.......3 3.......3 2.......2 2.......2 2.......2 1.......1",
        side: "22322223 22222223 21222233 22222223 22212223 12222222 11111112",
        back: "2 22223 2 21222 2 2 1",
        top: "3323 3333",
        bottom: "",
    };
    let hem = Wrap::sides("3 232 232 232 221 231 221 221 221 c 121 1.1.11.1.");
    let limb = |joints| Wrap::around(joints, "4", "3");
    figure
        .coated(Part("body", 0), &bone, "4", Wrap::front("5 3a44a3"))
        .coated(Part("body", 1), &bone, "4 2", Wrap::NONE)
        .coated(
            Part("body", 2),
            &bone,
            "5 b 4 b",
            Wrap::front("5 5 5445445 bbb5bbb 4445444 bb343bb"),
        )
        .coated(Part("body", 3), &cloth, CLOTH, Wrap::front("3 22222e22222 1111cdc1111"))
        .coated(Part("body", 4), &[BROWN], "5 2 3 3 1 3 3 2", Wrap::NONE)
        .coated(Part("body", 5), &[RED, WOOD], "43 32 ed", Wrap::NONE)
        .coated(Part("cape", 0), &cloth, ".", hem)
        .coated(Part("head", 0), &bone, "4", skull)
        .coated(Part("head", 1), &cloth, ".", hood)
        .coated(Part("head", 2), &bone, "5", Wrap::sides("5 3"))
        .coated(Part("head", 3), &bone, "4", Wrap::sides("4 1"))
        .coated(Part("head", 4), &cloth, CLOTH, Wrap::NONE)
        .coated(Part("jaw", 0), &bone, "2", Wrap::NONE)
        .coated(Part("right_arm", 0), &bone, "4", limb("4 43 43 43 5 1 5 43 43 21"))
        .coated(Part("right_leg", 0), &bone, "4", limb("3 43 43 43 43 5 1 5 43 43 43 2"))
        .coated(Part("right_leg", 1), &bone, "313", Wrap::NONE)
}

pub(super) fn skitter(figure: Figure) -> Figure {
    let shell = [DENIM, TEAL, VIOLET];
    let plates = Wrap {
        side: "14414414451 03303303340 0e30e30e330 02202202220 01101101110 C",
        top: "34455443 23344332 01111110",
        bottom: "B C",
        ..Wrap::sides("4 3 3 2 1 C")
    };
    let mut figure = figure
        .coated(Part("body", 0), &shell, "2", plates)
        .coated(Part("body", 1), &shell, "3", Wrap { top: "45dd54 34cc43 111111", ..Wrap::NONE })
        .coated(Part("body", 2), &shell, "D", Wrap { back: "DED EFE CDC", ..Wrap::NONE })
        .coated(Part("head", 0), &shell, "3", Wrap::front("4 3 3 2100012 1"))
        .coated(Part("head", 1), &[FIRE, SLATE, GOLD], "4", Wrap::front("F55 5a4 4a3"))
        .coated(Part("head", 3), &[CHALK], "5 3", Wrap::NONE)
        .coated(Part("right_feeler", 1), &shell, "d", Wrap::NONE)
        .coated(Part("right_haunch", 0), &shell, "D", Wrap::sides("E DED CDC DED CDC C B"))
        .coated(Part("right_haunch", 1), &shell, "E D", Wrap::NONE);
    for stick in [
        Part("right_feeler", 0),
        Part("right_foreleg", 0),
        Part("right_foreleg", 1),
        Part("right_haunch", 2),
    ] {
        figure = figure.coated(stick, &shell, "C C D", Wrap::NONE);
    }
    figure
}

pub(super) fn puffcap(figure: Figure) -> Figure {
    let (flesh, cap) = ([SAND, SLATE, PINK], [FIRE, SAND]);
    let face = Wrap {
        front: "1 44155144 41455414 4ba55ab4 4aa55aa4 DD4554DD 444bb444 44455444",
        ..Wrap::sides("1 3")
    };
    let brim = Wrap {
        top: "33333333ff3333 3 f2222222222223 f2222222222223 3 3 3222222222222f 3222222222222f 3 3 3 3 3 333ff333333333",
        bottom: "bacb cbab",
        ..Wrap::sides("333ff333333333 22fffe2222ff22 222ee22222ee22 1")
    };
    let dome = Wrap {
        top: "44444444ff4 4ff44444ff4 4ff44444444 4 4 4 4 4 444444444ff 44ff44444ff 44ff4444444",
        ..Wrap::sides("4444444ff44 3ff333fffe3 3ee3333ee33")
    };
    figure
        .coated(Part("body", 0), &flesh, "4544 4543 4443", face)
        .coated(Part("body", 1), &flesh, "3", Wrap::around("4 323 121", "4", "1"))
        .coated(Part("cap", 0), &cap, "3", brim)
        .coated(Part("cap", 1), &cap, "4", dome)
        .coated(
            Part("cap", 2),
            &cap,
            "4",
            Wrap { top: "4 45ff54 4ffff4 4fffe4 45ee54 4", ..Wrap::NONE },
        )
        .coated(Part("right_arm", 0), &flesh, "4 4 3 2", Wrap::NONE)
        .coated(Part("right_leg", 0), &[EARTH], "4 3 2", Wrap::NONE)
}

/// The same hide in the colours of sand, but for its brightest marks.
pub(super) fn bleached(mut figure: Figure) -> Figure {
    for pixel in figure.image.pixels_mut().filter(|it| it[3] > 0) {
        let brightness = usize::from(pixel.0[..3].iter().copied().max().unwrap_or(0));
        *pixel = *GOLDEN.get(brightness / 36).unwrap_or(&RED[2]);
    }
    figure
}
