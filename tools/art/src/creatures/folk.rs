//! Villagers and raiders.

use crate::{
    figure::{Figure, Part, Wrap},
    palette::*,
};

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Hat {
    None,
    Cap,
    Brimmed,
    Horned,
}

#[derive(Clone, Copy)]
pub(super) struct Looks {
    skin: Ramp,
    hair: Ramp,
    cloth: Ramp,
    trim: Ramp,
    hat: Hat,
    has_beard: bool,
    is_fierce: bool,
}

const fn villager(skin: Ramp, hair: Ramp, cloth: Ramp, trim: Ramp, hat: Hat) -> Looks {
    Looks { skin, hair, cloth, trim, hat, has_beard: false, is_fierce: false }
}

const fn raider(cloth: Ramp, trim: Ramp, hat: Hat, has_beard: bool) -> Looks {
    Looks { has_beard, is_fierce: true, ..villager(STONE, RAVEN, cloth, trim, hat) }
}

pub(super) const ALL: [(&str, Looks); 10] = [
    ("villager", villager(GOLDEN, BROWN, SAND, EARTH, Hat::None)),
    ("farmer", villager(TAN, BROWN, GREEN, FLAXEN, Hat::Brimmed)),
    ("smith", Looks { has_beard: true, ..villager(DEEP, RAVEN, SLATE, RUST, Hat::None) }),
    ("hunter", villager(FAIR, GINGER, EARTH, PINE, Hat::Cap)),
    ("weaver", villager(GOLDEN, RAVEN, BLUE, CHALK, Hat::Cap)),
    ("sage", Looks { has_beard: true, ..villager(FAIR, CHALK, VIOLET, GOLD, Hat::Brimmed) }),
    ("guard", villager(TAN, EARTH, BLUE, IRON, Hat::Cap)),
    ("marauder", raider(RAVEN, RED, Hat::Horned, false)),
    ("sharpshooter", raider(RED, RAVEN, Hat::Cap, false)),
    ("brute", raider(EARTH, IRON, Hat::Horned, true)),
];

pub(super) fn person(figure: Figure, looks: Looks) -> Figure {
    let Looks { skin, hair, cloth, trim, hat, has_beard, is_fierce } = looks;
    let clothes = [cloth, trim, skin];
    let face = [skin, hair, if is_fierce { RED } else { CHALK }];
    let head = Wrap {
        front: if is_fierce {
            "c 3 bb333bb CEB3BEC 3C333C3 3311133 2"
        } else {
            "c c33333c 3cc3cc3 3Fa3aF3 3 3322233 2"
        },
        side: "c c ccc3333 cc32333 cc33333 c333333 2",
        back: "c c cd c c b 2",
        top: "cdc ccd dcc",
        bottom: "2",
    };
    let coat = Wrap {
        front: "3 3 3 332ee233 332dd233 332ee233 332dd233 3 bbbffbbb 2",
        ..Wrap::sides(". . . . . . . . b 2")
    };
    let mut figure = figure
        .coated(Part("root", 0), &clothes, "3323 3233", Wrap::sides(". . . . dc"))
        .coated(Part("body", 0), &clothes, "3343 3333 4333", coat)
        .coated(Part("body", 1), &clothes, "ded edd", Wrap::sides(". . cd"))
        .coated(Part("head", 0), &face, "3", head)
        .coated(Part("head", 1), &face, "3 2", Wrap::NONE)
        .coated(
            Part("right_arm", 0),
            &clothes,
            "343 333",
            Wrap::around(". . . . . . . d D C", "", "C"),
        )
        .coated(
            Part("right_leg", 0),
            &[cloth, EARTH],
            "212 222",
            Wrap::around(". . . . . . . c b a", "", "a"),
        );
    for (is_worn, part, ramp, coat) in [
        (hat == Hat::Brimmed, 2, trim, "343 434"),
        (hat != Hat::None, 3, trim, "434 343 111"),
        (has_beard, 4, hair, "32 23"),
        (hat == Hat::Horned, 5, CHALK, "5 4 3 2"),
        (hat == Hat::Horned, 6, CHALK, "5 4 3 2"),
    ] {
        if is_worn {
            figure = figure.coated(Part("head", part), &[ramp], coat, Wrap::NONE);
        }
    }
    figure
}
