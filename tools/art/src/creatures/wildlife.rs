//! Fish, birds, hounds, hares, and what hunts in the sea and the deep.

use crate::{
    figure::{Figure, Part, Wrap},
    palette::*,
};

const FUR: &str = "3343 3333 4332 3233";

/// The ramps are those of its back, its belly and its fins.
pub(super) fn fish(figure: Figure, ramps: [Ramp; 3], flank: &'static str) -> Figure {
    let body = Wrap { side: flank, bottom: "e", ..Wrap::front("2 3 3 e e") };
    let fins = [Part("body", 2), Part("tail", 1), Part("right_fin", 0)];
    let figure = figure
        .coated(Part("body", 0), &ramps, "2", body)
        .coated(
            Part("body", 1),
            &[ramps[0], ramps[1], RAVEN],
            "3",
            Wrap { side: "A3 33 ed", ..Wrap::front("3 3 c") },
        )
        .coated(Part("tail", 0), &ramps, "3 d", Wrap::NONE);
    fins.into_iter().fold(figure, |figure, fin| figure.coated(fin, &ramps, "DE ED", Wrap::NONE))
}

pub(super) fn snapjaw(figure: Figure) -> Figure {
    let (hide, mouth) = ([DENIM, TEAL, CHALK], [DENIM, RED, CHALK]);
    let flank = Wrap { side: "1 2 2 3 3e3 3 4 4 C D", bottom: "D", ..Wrap::NONE };
    let skull = Wrap { side: "2 2222ff2 3333fa3 3 F3F3F3F", ..Wrap::front("2 f22222f 3 3 F3") };
    figure
        .coated(Part("body", 0), &hide, "2212 2222", flank)
        .coated(Part("body", 1), &hide, "cb", Wrap::NONE)
        .coated(Part("head", 0), &hide, "2", skull)
        .coated(Part("head", 1), &hide, "3", Wrap::NONE)
        .coated(Part("head", 2), &hide, "3", Wrap::NONE)
        .coated(Part("head", 3), &hide, "f", Wrap::NONE)
        .coated(Part("jaw", 0), &mouth, "4", Wrap::around("Fb 4 C", "b", "C"))
        .coated(Part("tail", 0), &hide, "2 2 3e3 3 4 C", Wrap::NONE)
        .coated(Part("tail", 1), &hide, "c b", Wrap::NONE)
        .coated(Part("right_fin", 0), &hide, "c b", Wrap::NONE)
}

/// The ramps are those of its wings, its breast and its beak.
pub(super) fn bird(figure: Figure, ramps: [Ramp; 3]) -> Figure {
    figure
        .coated(Part("body", 0), &ramps, "e", Wrap::around("3 e d d", "34 43", "d"))
        .coated(Part("body", 1), &ramps, "2 1 2 3", Wrap::NONE)
        .coated(Part("head", 0), &[ramps[1], RAVEN], "4", Wrap { side: "4 4a4 3", ..Wrap::NONE })
        .coated(Part("head", 1), &ramps, "D", Wrap::NONE)
        .coated(
            Part("right_wing", 0),
            &ramps,
            "3",
            Wrap { side: "0233444 0123f33 .012222", ..Wrap::NONE },
        )
        .coated(Part("right_leg", 0), &ramps, "C", Wrap::NONE)
}

pub(super) fn gloomwing(figure: Figure) -> Figure {
    const SAIL: &str = "b..c..b..c.. bc.cc.bc.cb. ccbccdbccdb. cdbcddbcdbc. ddbddbddbddb dbddbddbdddb 444444444444";
    let hide = [GRANITE, VIOLET, FIRE];
    figure
        .coated(Part("body", 0), &hide, "2212 1222", Wrap::NONE)
        .coated(Part("head", 0), &[GRANITE, CHALK, FIRE], "2", Wrap::front("2 FF2FF 23432 1f1f1"))
        .coated(Part("head", 1), &hide, "2 e d", Wrap::NONE)
        .coated(Part("head", 2), &hide, "2 e d", Wrap::NONE)
        .coated(
            Part("right_wing", 0),
            &hide,
            ".",
            Wrap { front: "4", ..Wrap::around("", SAIL, SAIL) },
        )
}

pub(super) fn hound(figure: Figure, fur: Ramp, eyes: Ramp, collar: Option<Ramp>) -> Figure {
    let (coat, face) = ([fur, CHALK, collar.unwrap_or(fur)], [fur, CHALK, eyes]);
    let ruff = Wrap {
        side: "...DD ...DD ...DD ...DD ...CC ...ff ...ee",
        top: ". . . D D",
        ..Wrap::front("D . . . .eeeee. .efffe. ddeeedd")
    };
    let paw = Wrap::around(". . . . e d", "", "c");
    figure
        .coated(Part("body", 0), &coat, FUR, Wrap::around("2 . . . d", "21212 22122", "d"))
        .coated(Part("body", 1), &coat, FUR, ruff)
        .coated(Part("head", 0), &face, FUR, Wrap::front("3 DA33AD 3 e e"))
        .coated(
            Part("head", 1),
            &[fur, CHALK, RAVEN],
            "e",
            Wrap { top: "3", ..Wrap::front("3A3 e cBc") },
        )
        .coated(Part("head", 2), &coat, "1 2", Wrap::NONE)
        .coated(Part("head", 3), &coat, "1 2", Wrap::NONE)
        .coated(
            Part("tail", 0),
            &coat,
            "3 2",
            Wrap { side: "fe.... ed....", back: "f f", ..Wrap::NONE },
        )
        .coated(Part("right_foreleg", 0), &coat, FUR, paw)
        .coated(Part("right_hindleg", 0), &coat, FUR, paw)
}

pub(super) fn hare(figure: Figure) -> Figure {
    let fur = [WOOD, CHALK, PINK];
    figure
        .coated(Part("body", 0), &fur, FUR, Wrap::around(". . . . d", "23 32", "d"))
        .coated(Part("body", 1), &fur, "fe ef", Wrap::NONE)
        .coated(
            Part("head", 0),
            &[WOOD, RAVEN, PINK],
            FUR,
            Wrap { side: "3 33a3", ..Wrap::front("3 3 4CC4 5") },
        )
        .coated(Part("right_ear", 0), &fur, "0 2 3 3", Wrap::front(". 3D 3D 3C"))
        .coated(Part("right_foreleg", 0), &fur, "3 e", Wrap::NONE)
        .coated(Part("right_hindleg", 0), &fur, "34", Wrap::NONE)
}

/// The ramps are those of its stone, its trim and its fire.
pub(super) fn golem(figure: Figure, ramps: [Ramp; 3]) -> Figure {
    const STONE_WORK: &str = "33343 32333 33323 43333 11211";
    let chest =
        "d ed..........  . ....dddd.... ...dDEEDd... ...dEFFEd... ...dDEEDd... ....dddd.... . 1";
    figure
        .coated(Part("body", 0), &ramps, STONE_WORK, Wrap { front: chest, ..Wrap::sides("d") })
        .coated(Part("body", 1), &ramps, "1", Wrap::sides("1D1 d c 1"))
        .coated(Part("head", 0), &ramps, "3", Wrap::front("4 1 FE00EF 330033 330033 2"))
        .coated(Part("head", 1), &ramps, "ed dc", Wrap::NONE)
        .coated(Part("right_arm", 0), &ramps, "21 2D 12 22", Wrap::NONE)
        .coated(Part("right_arm", 1), &ramps, "434 343", Wrap::sides(". . . d c"))
        .coated(Part("right_arm", 2), &ramps, STONE_WORK, Wrap::sides("d . . . 41 31"))
        .coated(Part("right_leg", 0), &ramps, STONE_WORK, Wrap::sides("1 . . . d c . . . 1"))
}
