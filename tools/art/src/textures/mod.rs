//! The faces of nodes, and other tiles. Light falls from the top left, and every pattern wraps.

mod built;
mod dimensions;
mod hud;
mod items;
mod land;
mod sites;
mod texture;

pub(crate) use self::{items::gear::ARMOUR_SETS, texture::Texture};

pub(crate) fn all() -> Vec<Texture> {
    [
        land::soil::all(),
        land::rock::all(),
        land::wood::all(),
        land::leaves::all(),
        land::plants::all(),
        built::building::all(),
        built::fittings::all(),
        land::liquids::all(),
        hud::all(),
        built::furniture::all(),
        land::caves::all(),
        land::crops::all(),
        items::gear::all(),
        items::materials::all(),
        items::food::all(),
        built::furnishings::all(),
        items::provisions::all(),
        built::teams::all(),
        built::circuits::all(),
        built::machines::all(),
        dimensions::all(),
        sites::all(),
        built::riding::all(),
        built::roofs::all(),
        built::villages::all(),
    ]
    .concat()
}

#[cfg(test)]
mod tests {
    use std::{fs, path::Path};

    use super::*;

    #[test]
    fn the_committed_files_are_what_is_drawn() {
        let folder = Path::new(env!("CARGO_MANIFEST_DIR")).join("../../game/survival/textures");
        let tiles = all().into_iter().map(|(name, sprite)| (name, sprite.image().clone()));
        let textures =
            Vec::from_iter(tiles.chain(crate::creatures::all()).chain(crate::skins::uniforms()));
        for (name, image) in &textures {
            let file = image::open(folder.join(format!("{name}.png"))).expect(name);
            assert!(&file.into_rgba8() == image, "{name}.png is stale: run loam-art");
        }
        assert_eq!(fs::read_dir(folder).unwrap().count(), textures.len(), "a file is not drawn");
    }

    #[test]
    fn the_landscape_keeps_its_brightness_and_calm() {
        let textures = all();
        for (name, target, spread_max) in [
            ("leaves", 100.0, 30.0),
            ("log", 85.0, 24.0),
            ("dirt", 95.0, 13.0),
            ("grass_top", 120.0, 13.0),
            ("stone", 125.0, 13.0),
            ("planks", 135.0, 26.0),
            ("sand", 200.0, 13.0),
        ] {
            let (_, sprite) = textures.iter().find(|(known, _)| known == name).unwrap();
            let lumas: Vec<f64> = (sprite.image().pixels().filter(|pixel| pixel[3] > 0))
                .map(|pixel| pixel.0.map(f64::from))
                .map(|[r, g, b, _]| 0.299 * r + 0.587 * g + 0.114 * b)
                .collect();
            let count = lumas.len() as f64;
            let mean = lumas.iter().sum::<f64>() / count;
            let spread = (lumas.iter().map(|it| (it - mean).powi(2)).sum::<f64>() / count).sqrt();
            assert!((mean - target).abs() < 10.0 && spread < spread_max, "{name}: {mean} {spread}");
        }
    }
}
