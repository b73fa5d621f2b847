//! Skins that players bring. A client sends plain pixels, so no player's file is ever decoded by another.

use std::{io::Cursor, sync::Arc};

use bytes::Bytes;
use image::{ImageFormat, RgbaImage};
use loam_protocol::{EntityId, OWN_SKIN_PREFIX, SKIN_PIXELS, Text};
use loam_sim::{Audience, Registry, World};
use rustc_hash::FxHashMap;

/// Each is kept by every client that sees it, so further changes in one visit are refused.
const CHANGES_MAX: u8 = 8;

#[derive(Default)]
pub(crate) struct Skins {
    /// Each player's last skin, and how many they have offered.
    offered: FxHashMap<EntityId, (Option<Skin>, u8)>,
    /// The pixels that all of the game's skins cover. A player's must too, or they could be invisible.
    covered: Option<Vec<bool>>,
}

#[derive(Clone)]
pub(crate) struct Skin {
    pub(crate) name: Arc<str>,
    pub(crate) file: Bytes,
}

impl Skins {
    /// `None` if the pixels are not a skin's. Follow it with [`dress`](Self::dress).
    pub(crate) fn offer(&mut self, registry: &Registry, id: EntityId, pixels: &[u8]) -> Option<()> {
        let mut picture = RgbaImage::from_raw(SKIN_PIXELS, SKIN_PIXELS, pixels.to_vec())
            .filter(|it| it.len() == pixels.len())?;
        let name = format!("{OWN_SKIN_PREFIX}{}.png", &blake3::hash(pixels).to_hex()[..24]);
        let (skin, changes) = self.offered.entry(id).or_default();
        if skin.as_ref().is_some_and(|it| *it.name == name)
            || *changes >= CHANGES_MAX
            || registry.skins.is_empty()
        {
            return Some(());
        }
        let covered = self.covered.get_or_insert_with(|| covered_pixels(registry));
        for (pixel, _) in picture.pixels_mut().zip(covered).filter(|(_, is_covered)| **is_covered) {
            pixel[3] = u8::MAX;
        }
        let mut file = Cursor::new(Vec::new());
        picture.write_to(&mut file, ImageFormat::Png).ok()?;
        (*skin, *changes) =
            (Some(Skin { name: name.into(), file: file.into_inner().into() }), *changes + 1);
        Some(())
    }

    /// The player has chosen one of the game's skins instead.
    pub(crate) fn withdraw(&mut self, id: EntityId) {
        self.offered.entry(id).and_modify(|(skin, _)| *skin = None);
    }

    /// Has the player wear what they have offered, or not, as the settings and their rights now say.
    pub(crate) fn dress(&self, world: &mut World, id: EntityId, are_allowed: bool) {
        let (Some(player), offered) = (world.player_mut(id), self.of(id)) else { return };
        let is_allowed = are_allowed && !player.rights.is_skin_refused;
        player.own_skin = offered.filter(|_| is_allowed).map(|it| it.name.to_string());
        if offered.is_some() && !is_allowed {
            world.tell(Audience::Player(id), Text::key("skin-refused"));
        }
    }

    /// The skin of their own that a player wears now.
    pub(crate) fn worn(&self, world: &World, id: EntityId) -> Option<&Skin> {
        self.of(id).filter(|_| world.player(id).is_some_and(|it| it.own_skin.is_some()))
    }

    pub(super) fn forget(&mut self, id: EntityId) {
        self.offered.remove(&id);
    }

    fn of(&self, id: EntityId) -> Option<&Skin> {
        self.offered.get(&id)?.0.as_ref()
    }
}

fn covered_pixels(registry: &Registry) -> Vec<bool> {
    let files = registry.skins.iter().filter_map(|name| registry.media.get(name));
    let skins = Vec::from_iter(files.filter_map(|file| loam_media::decode_picture(file).ok()));
    let is_covered = |index| {
        let (x, y) = (index % SKIN_PIXELS, index / SKIN_PIXELS);
        skins.iter().all(|it| it.get_pixel_checked(x, y).is_none_or(|pixel| pixel[3] == u8::MAX))
    };
    (0..SKIN_PIXELS * SKIN_PIXELS).map(is_covered).collect()
}
