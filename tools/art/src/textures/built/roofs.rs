//! Shingles and glazed tiles in each colour, and beams and pillars.

use crate::{palette::*, sprite::Sprite, textures::texture::Texture};

const SHINGLES: &str = "
    2221222122212221
    4431443133314431
    4321433143314321
    1100111011001110
    2122212221222122
    3144313331443144
    2143314321433143
    1011001110111011 ";
/// A quarter of a tile. The others are its mirror images.
const GLAZE: &str = "11111111 1f433334 14ee3443 13e3344f 133344fe 13444fe2 1344fe25 143fe255";
const FLUTES: &str = "5432143214321431 ";
const GRAIN: &str = "2433343333433321 2433343332433321 2433333332433431 2432333333333431 2432334333333421 2433334333323321 2433334334323321 2434333334333321 ";

pub(crate) fn all() -> Vec<Texture> {
    let mut textures = Vec::new();
    for (dye, ramp) in dyes() {
        let quarter = Sprite::filled(CLEAR).stamp(
            &[ramp, if dye == "white" { BLUE } else { CHALK }],
            GLAZE,
            &[(0, 0)],
        );
        textures.push((
            format!("{dye}_tiles"),
            Sprite::from_fn(|x, y| quarter.get(x.min(15 - x), y.min(15 - y))),
        ));
        textures.push((format!("{dye}_shingles"), Sprite::drawn(&[ramp], &SHINGLES.repeat(2))));
    }
    let stones = [
        ("stone", STONE),
        ("granite", GRANITE),
        ("marble", CHALK),
        ("slate", SLATE),
        ("sandstone", SAND),
        ("basalt", RAVEN),
        ("moonstone", MOON),
    ];
    textures.extend(stones.map(|(stone, ramp)| {
        (format!("{stone}_pillar"), Sprite::drawn(&[ramp], &FLUTES.repeat(16)))
    }));
    textures
}

pub(crate) fn beam(prefix: &str, wood: Ramp) -> Texture {
    (format!("{prefix}beam"), Sprite::drawn(&[wood], &GRAIN.repeat(2)))
}
