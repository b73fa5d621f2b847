//! The hides of creatures and other models, painted where each model's file puts its boxes.

mod animals;
mod folk;
mod monsters;
mod mounts;
mod spirits;
mod wildlife;

use image::RgbaImage;

use crate::{
    figure::{Figure, Part, Wrap},
    palette::*,
};

macro_rules! blank {
    ($name:literal) => {
        Figure::blank(include_str!(concat!(
            "../../../../game/survival/content/models/",
            $name,
            ".toml"
        )))
    };
}

/// File names without their extension, and the pictures.
pub(crate) fn all() -> Vec<(String, RgbaImage)> {
    [
        ("woolback", animals::woolback(blank!("woolback"))),
        ("tusker", animals::tusker(blank!("tusker"))),
        ("longhorn", animals::longhorn(blank!("longhorn"))),
        ("puffhen", animals::puffhen(blank!("puffhen"))),
        ("mossling", monsters::mossling(blank!("mossling"))),
        ("rattler", monsters::rattler(blank!("rattler"))),
        ("skitter", monsters::skitter(blank!("skitter"))),
        ("puffcap", monsters::puffcap(blank!("puffcap"))),
        ("dunestinger", monsters::bleached(monsters::skitter(blank!("skitter")))),
        ("perch", wildlife::fish(blank!("fish"), [OLIVE, SAND, FIRE], "2 3131 4141 4 e")),
        ("pike", wildlife::fish(blank!("fish"), [PINE, SAND, OLIVE], "1 2e22 33e3 4 e")),
        ("bream", wildlife::fish(blank!("fish"), [IRON, PINK, DENIM], "1 23 43 e4 f")),
        ("glimmerfin", wildlife::fish(blank!("fish"), [TEAL, GOLD, MAGENTA], "2 3f33 3f33 4f44 e")),
        ("snapjaw", wildlife::snapjaw(blank!("snapjaw"))),
        ("finch", wildlife::bird(blank!("bird"), [DENIM, FIRE, SLATE])),
        ("gull", wildlife::bird(blank!("bird"), [IRON, CHALK, GOLD])),
        ("gloomwing", wildlife::gloomwing(blank!("gloomwing"))),
        ("hound", wildlife::hound(blank!("hound"), GINGER, EARTH, None)),
        ("hound_tame", wildlife::hound(blank!("hound"), GINGER, EARTH, Some(BLUE))),
        (
            "rimeclaw",
            wildlife::hound(blank!("hound"), shades(DENIM, [1, 2, 4, 5, 5, 5]), SPARK, None),
        ),
        ("hare", wildlife::hare(blank!("hare"))),
        ("sentinel", wildlife::golem(blank!("golem"), [SAND, PINE, TEAL])),
        ("forgemaster", wildlife::golem(blank!("golem"), [SLATE, GOLD, FIRE])),
        ("cinderling", spirits::cinderling(blank!("cinderling"))),
        ("wisp", spirits::wisp(blank!("wisp"))),
        ("shade", spirits::shade(blank!("shade"))),
        ("drifter", spirits::drifter(blank!("drifter"))),
        ("dragon", spirits::dragon(blank!("dragon"))),
        ("healing_crystal", spirits::healing_crystal(blank!("healing_crystal"))),
        ("fireball", spirits::fireball(blank!("fireball"))),
        ("dunhoof", mounts::dunhoof(blank!("dunhoof"))),
        ("boat", mounts::boat(blank!("boat"))),
        ("minecart", mounts::minecart(blank!("minecart"))),
        ("dunhoof_saddled", mounts::saddled(mounts::dunhoof(blank!("dunhoof")))),
        ("arrow", arrow(blank!("arrow"))),
        ("lightning", lightning(blank!("lightning"))),
        ("flag_red", flag(blank!("flag"), RED)),
        ("flag_blue", flag(blank!("flag"), BLUE)),
    ]
    .into_iter()
    .chain(folk::ALL.map(|(name, looks)| (name, folk::person(blank!("folk"), looks))))
    .map(|(name, figure)| (name.to_owned(), figure.image))
    .collect()
}

fn arrow(figure: Figure) -> Figure {
    figure
        .coated(Part("arrow", 0), &[WOOD], "3", Wrap::NONE)
        .coated(Part("arrow", 1), &[IRON], "2", Wrap::NONE)
        .coated(Part("arrow", 2), &[IRON], "4", Wrap::NONE)
        .coated(Part("arrow", 3), &[RED, CHALK], "34f3", Wrap::NONE)
        .coated(Part("arrow", 4), &[RED, CHALK], "3 4 f 3", Wrap::NONE)
}

fn lightning(figure: Figure) -> Figure {
    figure.coated(Part("bolt", 0), &[FROST], "3455543", Wrap::NONE).coated(
        Part("forks", 0),
        &[FROST],
        "53",
        Wrap::NONE,
    )
}

/// A golden diamond on the team's colour, with a swallow's tail.
fn flag(figure: Figure, cloth: Ramp) -> Figure {
    const PANELS: [(&str, &str); 3] = [
        (
            "hoist",
            "d 444444d 444444d 444444d 444444d 444444d 444444d 444444d 444444d 333333c 333333c 333333c 333333c 333333c c",
        ),
        ("middle", "d 4 4 4 444e444 44efe44 4effFe4 efF4Ffe 4eFffe4 33dfd33 333d333 3 3 3 c"),
        (
            "fly",
            "d 4 .444444 ..44444 ...4444 ....444 .....44 ......4 .....44 ....333 ...3333 ..33333 .333333 3 c",
        ),
    ];
    let pole = figure.coated(Part("pole", 0), &[WOOD], "32", Wrap::NONE);
    let pole = pole.coated(Part("pole", 1), &[GOLD], "454 343 232", Wrap::NONE);
    PANELS.into_iter().fold(pole, |figure, (bone, side)| {
        let coat = if bone == "fly" { "." } else { "3" };
        let wrap = Wrap { side, front: "", back: "", top: "d", bottom: "c" };
        figure.coated(Part(bone, 0), &[cloth, GOLD, CHALK], coat, wrap)
    })
}
