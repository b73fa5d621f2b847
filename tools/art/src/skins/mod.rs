//! The players' looks, each put together from a body, hair and clothes.

mod armour;
mod clothes;
mod heads;
mod parts;

use image::RgbaImage;

use self::{clothes::*, heads::*, parts::MODEL};
use crate::{figure::Figure, palette::*};

/// File names without their extension, and the pictures.
pub(crate) fn all() -> Vec<(String, RgbaImage)> {
    let body = |skin, eyes, hair| {
        Figure::blank(MODEL).with(BODY, &[skin, eyes, CHALK]).with(BROWS, &[hair])
    };
    let blush = [BLUSH];
    let skins = [
        (
            "rowan",
            body(FAIR, GREEN, GINGER)
                .with(CHEEKS, &blush)
                .with(SWEPT_BACK, &[GINGER])
                .with(TIED, &[GINGER, GREEN])
                .with(LEGS, &[SAND, EARTH])
                .with(TUNIC, &[GREEN, EARTH, GOLD])
                .with(RUCKSACK, &[WOOD, RED, GOLD]),
        ),
        (
            "amara",
            body(DEEP, EARTH, RAVEN)
                .with(SWEPT_BACK, &[RAVEN])
                .with(TOPKNOT, &[RAVEN, TEAL])
                .with(LEGS, &[TEAL, RUST])
                .with(JACKET, &[GOLD, CHALK, EARTH]),
        ),
        (
            "kai",
            body(TAN, EARTH, RAVEN)
                .with(TOUSLED, &[RAVEN])
                .with(LEGS, &[DENIM, WOOD])
                .with(STRIPES, &[BLUE, CHALK])
                .with(NECKERCHIEF, &[RED]),
        ),
        (
            "barley",
            body(FAIR, BLUE, EARTH)
                .with(TOUSLED, &[EARTH])
                .with(BEARD, &[EARTH])
                .with(STRAW_HAT, &[shades(GOLD, [1, 2, 2, 3, 4, 5]), RED])
                .with(LEGS, &[DENIM, EARTH])
                .with(CHECKS, &[RED])
                .with(DUNGAREES, &[DENIM, GOLD]),
        ),
        (
            "mei",
            body(GOLDEN, EARTH, RAVEN)
                .with(CHEEKS, &blush)
                .with(BOB, &[RAVEN])
                .with(LEGS, &[SLATE, RED])
                .with(JACKET, &[VIOLET, CHALK, GOLD])
                .with(NECKERCHIEF, &[PINK]),
        ),
        (
            "flint",
            body(BROWN, EARTH, CHALK)
                .with(TOUSLED, &[CHALK])
                .with(BEARD, &[CHALK])
                .with(HELMET, &[FIRE, FROST])
                .with(LEGS, &[STONE, SLATE])
                .with(JACKET, &[DENIM, SAND, GOLD])
                .with(RUCKSACK, &[RUST, OLIVE, CHALK]),
        ),
        (
            "juniper",
            body(FAIR, BLUE, FLAXEN)
                .with(CHEEKS, &blush)
                .with(LONG, &[FLAXEN])
                .with(BOBBLE_HAT, &[BLUE, CHALK])
                .with(LEGS, &[PINE, WOOD])
                .with(SWEATER, &[RED, CHALK]),
        ),
        (
            "wren",
            body(BROWN, OLIVE, RAVEN)
                .with(TOUSLED, &[RAVEN])
                .with(HOOD, &[shades(TEAL, [0, 0, 1, 2, 3, 4]), GOLD])
                .with(LEGS, &[SLATE, RUST])
                .with(TUNIC, &[SAND, RUST, GOLD])
                .with(NECKERCHIEF, &[shades(TEAL, [0, 0, 0, 1, 2, 3])])
                .with(RUCKSACK, &[EARTH, VIOLET, GOLD]),
        ),
    ];
    skins.map(|(name, figure)| (format!("skin_{name}"), figure.image)).into()
}

/// One for each team and faction. They are textures and not skins, so that nobody can choose one.
pub(crate) fn uniforms() -> Vec<(String, RgbaImage)> {
    let of_team = |(team, cloth): (&'static str, Ramp)| {
        let body = |skin, hair| {
            let head = Figure::blank(MODEL).with(BODY, &[skin, EARTH, CHALK]).with(BROWS, &[hair]);
            head.with(TOUSLED, &[hair]).with(LEGS, &[cloth, SLATE])
        };
        let figures = [
            (
                "knight",
                body(FAIR, EARTH)
                    .with(HOOD, &[IRON, cloth])
                    .with(TOPKNOT, &[cloth, GOLD])
                    .with(TUNIC, &[cloth, IRON, GOLD])
                    .with(NECKERCHIEF, &[IRON]),
            ),
            (
                "ranger",
                body(TAN, RAVEN).with(HOOD, &[cloth, GOLD]).with(TUNIC, &[cloth, EARTH, GOLD]),
            ),
            (
                "sapper",
                body(BROWN, CHALK)
                    .with(BEARD, &[CHALK])
                    .with(HELMET, &[cloth, GOLD])
                    .with(JACKET, &[cloth, SAND, GOLD])
                    .with(RUCKSACK, &[EARTH, cloth, GOLD]),
            ),
            (
                "scout",
                body(GOLDEN, GINGER)
                    .with(BOBBLE_HAT, &[cloth, CHALK])
                    .with(SWEATER, &[cloth, CHALK])
                    .with(NECKERCHIEF, &[CHALK]),
            ),
        ];
        figures.map(|(faction, figure)| (format!("uniform_{team}_{faction}"), figure.image))
    };
    [("red", RED), ("blue", BLUE)].into_iter().flat_map(of_team).chain(armour::all()).collect()
}

#[cfg(test)]
mod tests {
    use std::path::Path;

    #[test]
    fn the_committed_files_are_what_is_drawn() {
        let folder = Path::new(env!("CARGO_MANIFEST_DIR")).join("../../game/survival/skins");
        let skins = super::all();
        for (name, image) in &skins {
            let file = image::open(folder.join(format!("{name}.png"))).expect(name);
            assert!(&file.into_rgba8() == image, "{name}.png is stale: run loam-art");
        }
        assert_eq!(folder.read_dir().unwrap().count(), skins.len(), "a file is not drawn");
    }
}
