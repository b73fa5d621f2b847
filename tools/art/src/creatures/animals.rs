//! The four animals.

use crate::{
    figure::{Figure, Part, Wrap},
    palette::*,
};

const FLEECE: &str = "4554434 5544345 4433455 3455444 4554334 4443445";
const BRISTLE: &str = "33233 33332 23333 33323";
const SHAG: &str = "34323 34333 33243 23343 33433 32433";
const DOWN: &str = "44454 4c444 44444 444d4 54444";

pub(super) fn woolback(figure: Figure) -> Figure {
    let (wool, skin) = ([CHALK], [SLATE, CHALK, PINK]);
    let belly = Wrap::around(". . . . . . . ..3.... 3323332 2212221", "", "12 21");
    let face = Wrap::front("3344433 3344433 ff444ff f04440f 3344433 C33333C 2222222");
    let curl = Wrap { side: "4554 4113 4343 .322", ..Wrap::front("54 33 43 22") };
    figure
        .coated(Part("body", 0), &wool, FLEECE, belly)
        .coated(Part("body", 1), &wool, FLEECE, Wrap::NONE)
        .coated(Part("body", 2), &wool, FLEECE, Wrap::sides(". . . . . . 3323"))
        .coated(Part("tail", 0), &wool, FLEECE, Wrap::NONE)
        .coated(Part("head", 0), &skin, "3", face)
        .coated(Part("head", 1), &wool, FLEECE, Wrap::NONE)
        .coated(Part("head", 2), &[FLAXEN], "32", curl)
        .coated(Part("head", 4), &skin, "4", Wrap::front("5DDD5 55C55 41414"))
        .coated(Part("right_ear", 0), &skin, "3", Wrap::front("3 3CC3"))
        .coated(Part("right_foreleg", 0), &skin, "3", Wrap::around("d ed 3 4 3 3 0", "", "0"))
}

pub(super) fn tusker(figure: Figure) -> Figure {
    let (hide, snout) = ([BROWN, SAND, SLATE], [PINK]);
    let flank = Wrap {
        side: ". .cddeeddddc.. . . cddddc.cdddc. . . 2 1",
        top: "..d.2222.d.. ..e.2222.e..",
        bottom: "4",
        ..Wrap::sides(". . . . . . . 2 1")
    };
    let face = Wrap {
        top: "....11....",
        ..Wrap::front(
            "3332112333 3333223333 3fA4334Af3 3AA4444AA3 4444444444 c4......4c cc......cc b",
        )
    };
    figure
        .coated(Part("body", 0), &hide, BRISTLE, flank)
        .coated(Part("body", 1), &hide, "101 011", Wrap::NONE)
        .coated(Part("head", 0), &hide, BRISTLE, face)
        .coated(Part("head", 1), &snout, "2", Wrap::front("34443 40304 41314 23332"))
        .coated(Part("head", 2), &[CHALK], "3", Wrap::NONE)
        .coated(Part("head", 4), &[CHALK], "5", Wrap::sides("5 5 4 3"))
        .coated(Part("right_ear", 0), &[BROWN, PINK], "2", Wrap::front("212 2c2 2d2"))
        .coated(Part("tail", 0), &hide, "2", Wrap::sides(". . . 0 0"))
        .coated(Part("right_foreleg", 0), &hide, "2", Wrap::around("1 2 2 BAB", "", "A"))
}

pub(super) fn longhorn(figure: Figure) -> Figure {
    let hair = [GINGER, SAND, SLATE];
    let hem = Wrap::around(". . . . . . . . 2..2. 22.23 12212 01101", "", "1");
    let face = Wrap::front("2 2 212222212 3fA343Af3 3AA444AA3 334444433 3 2");
    let muzzle = Wrap::front("deeeeed dBdddBd cdddddc bbaaabb");
    let leg = Wrap::around("1 2 32 23 32 21 C BAAB", "", "A");
    figure
        .coated(Part("body", 0), &hair, SHAG, hem)
        .coated(Part("body", 1), &hair, "454 443 344", Wrap::NONE)
        .coated(Part("head", 0), &hair, SHAG, face)
        .coated(Part("head", 1), &hair, "d", muzzle)
        .coated(Part("head", 2), &hair, "454 544 445", Wrap::sides("5 4545 34434"))
        .coated(Part("head", 3), &hair, "f e", Wrap::NONE)
        .coated(Part("head", 5), &hair, "D", Wrap::sides("D c e f"))
        .coated(Part("right_ear", 0), &hair, "3", Wrap::front("4 2b2"))
        .coated(Part("tail", 0), &hair, "32", Wrap::sides(". . . . . . 5 54 45 4"))
        .coated(Part("right_foreleg", 0), &hair, "2", leg)
}

pub(super) fn puffhen(figure: Figure) -> Figure {
    let (down, bright) = ([CHALK, BLUE], [GOLD, RED]);
    let face = Wrap { side: ". . ...D. .", ..Wrap::front("5 4a55a4 Da44aD 4") };
    figure
        .coated(Part("body", 0), &down, DOWN, Wrap::around(". . . . 34 23", "", "2"))
        .coated(Part("body", 1), &[SAND], "5", Wrap::front("5 545 454 4"))
        .coated(Part("head", 0), &[CHALK, SLATE, PINK], "5", face)
        .coated(Part("head", 1), &bright, "3", Wrap::NONE)
        .coated(Part("head", 2), &bright, "d", Wrap::NONE)
        .coated(
            Part("plume", 0),
            &bright,
            ".",
            Wrap { side: "ef.. .dee ..dd", ..Wrap::front(". e d") },
        )
        .coated(Part("right_wing", 0), &down, "d", Wrap::sides("deeff cddee bcdde 5bccd"))
        .coated(Part("tail", 0), &down, "c", Wrap::sides("f5ff5f edeede dcddcd cbccbc b"))
        .coated(Part("right_leg", 0), &bright, "2", Wrap::NONE)
        .coated(Part("right_leg", 1), &bright, "3", Wrap::NONE)
}
