//! The hides of creatures and other models, painted where each model's file puts its boxes.

mod animals;
mod monsters;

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
        ("arrow", arrow(blank!("arrow"))),
        ("lightning", lightning(blank!("lightning"))),
    ]
    .map(|(name, figure)| (name.to_owned(), figure.image))
    .into()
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
