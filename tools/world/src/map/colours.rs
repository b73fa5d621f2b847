//! What each kind of node looks like from above, from the game's own textures.

use std::path::Path;

use anyhow::{Context, Result};
use glam::{Vec3, Vec4, Vec4Swizzles};
use loam_media::{Painter, Recipe, Step, decode_picture};
use loam_sim::{Content, Game, GameFactory, GamePlaces, Opening};
use loam_voxel::{Blend, Colouring, Face, LocalPos, NodeDef, NodeRegistry, Shape, Tint};

use crate::reader::Reader;

/// The colour of a node that has no texture, such as one that the game does not define.
const PLAIN: Vec4 = Vec4::new(0.55, 0.5, 0.55, 1.0);

#[derive(Clone, Copy, Default)]
pub(super) struct Colour {
    /// Display values, from 0 to 1: the part that takes no tint, and the part that does.
    fixed: Vec3,
    tinted: Vec3,
    /// How much the node hides of what is below it.
    pub(super) cover: f32,
    pub(super) is_liquid: bool,
}

/// Indexed by content id. A world in a mode that the game lacks is drawn with the default mode's content.
pub(super) fn of_world(
    games: &dyn GameFactory,
    dir: &Path,
    reader: &Reader,
) -> Result<Vec<Colour>> {
    let modes = games.modes();
    let own = modes.iter().find(|mode| mode.eq_ignore_ascii_case(&reader.store.config().mode));
    let mode = own.or(modes.first()).context("the game has no modes")?;
    let config = reader.store.config();
    let mut opening = Opening::new(mode, config.seed.0, &reader.state);
    opening.is_read_only = true;
    let data = loam_store::DataFolder::of_world(dir);
    let places = GamePlaces::new(dir, Some(data.path()));
    let load = || -> Result<(Box<dyn Game>, Content), String> {
        let (game, mods): (Box<dyn Game>, _) = match &config.game {
            Some(name) => (games.find_game(name, places)?.load(&opening)?, None),
            None => (games.make_in(mode, places)?, games.find_mods(places)?),
        };
        let mut content = game.content();
        mods.map(|it| it.load(&opening, &mut content)).transpose()?;
        Ok((game, content))
    };
    let (game, content) = load().map_err(anyhow::Error::msg)?;
    let nodes = NodeRegistry::for_world(&reader.state.names, content.nodes.clone(), |name| {
        game.stand_in(name)
    })?;
    Ok(nodes.defs().iter().map(|def| Colour::of(def, &content)).collect())
}

impl Colour {
    fn of(def: &NodeDef, content: &Content) -> Self {
        let tile = def.tile(Face::Up);
        let file = |name: &str| decode_picture(content.media.get(name).map_or(&[], |it| it));
        let picture = tile.and_then(|tile| {
            let mut recipe = Recipe::from_name(&tile.texture).ok()?;
            if let Some(palette) =
                def.palette.as_ref().filter(|_| tile.colouring != Colouring::None)
            {
                recipe = recipe.then(Step::Multiply(palette.item_colour));
            }
            Painter::new(file).paint(&recipe).ok().map(image::DynamicImage::from)
        });
        let pixels = picture.map_or(vec![PLAIN], |picture| {
            picture.to_rgba32f().pixels().map(|pixel| Vec4::from(pixel.0)).collect()
        });
        let (mut fixed, mut tinted, mut weight) = (Vec3::ZERO, Vec3::ZERO, f32::EPSILON);
        for pixel in &pixels {
            // As in the shader: only green pixels take the climate's colour.
            let greenness = ((pixel.y - pixel.x.max(pixel.z)) * 24.0).clamp(0.0, 1.0);
            let share = if tile.is_some_and(|tile| tile.tinted) { greenness } else { 0.0 };
            fixed += pixel.xyz() * pixel.w * (1.0 - share);
            tinted += pixel.xyz() * pixel.w * share;
            weight += pixel.w;
        }
        let opacity = weight / pixels.len() as f32;
        let cover = match def.shape {
            Shape::Empty => 0.0,
            Shape::Liquid if def.blend != Blend::Opaque => 0.16,
            Shape::Plant | Shape::Torch => 0.3,
            Shape::Cube if def.blend != Blend::Opaque => opacity,
            _ => 1.0,
        };
        Self {
            fixed: fixed / weight,
            tinted: tinted / weight,
            cover,
            is_liquid: def.liquid.is_some(),
        }
    }

    pub(super) fn at(self, at: LocalPos, Tint(corners): Tint) -> Vec3 {
        let [a, b, c, d] = corners.map(|corner| Vec3::from(corner.map(f32::from)) / 128.0);
        let across = at.to_ivec3().as_vec3() / 16.0;
        self.fixed + self.tinted * a.lerp(b, across.x).lerp(c.lerp(d, across.x), across.z)
    }
}
