//! A game's media and item icons, as textures of the interface.

use std::sync::Arc;

use egui::{
    Color32, ColorImage, Painter, Pos2, Rect, TextureHandle, TextureId, TextureOptions, Vec2, pos2,
    vec2,
};
use loam_client::{Content, Play};
use loam_items::{ItemLook, Stack};
use loam_protocol::Figure;
use loam_render::{Media, first_frame, node_icon};
use loam_voxel::ContentId;
use rustc_hash::FxHashMap;

use crate::{map::nearby::Minimap, widgets::picture};

/// Past this, the textures that the last frame did not show are dropped.
const KEPT_BYTES_MAX: usize = 128 << 20;
/// Past this, further pictures show a stand-in.
const TEXTURE_BYTES_MAX: usize = 256 << 20;
/// Points to a sixteenth of a node, in the picture of the player.
const PLAYER_SCALE: f32 = 4.0;

#[derive(PartialEq, Eq, Hash)]
enum Key {
    File(String),
    /// The first frame of an item's picture.
    Flat(String),
    /// With its `param2`, and its size in pixels.
    Node(ContentId, Option<u8>, u32),
}

pub(crate) struct Pictures {
    content: Arc<Content>,
    media: Media,
    media_revision: u64,
    /// Each with whether it has been shown in this frame.
    textures: FxHashMap<Key, (TextureHandle, bool)>,
    minimap: Minimap,
    bytes: usize,
    own_model: Option<Figure>,
}

impl Pictures {
    pub(crate) fn new(content: &Arc<Content>) -> Self {
        let files = Arc::clone(content);
        let media = Media::new(move |name| files.file(name));
        Self {
            content: Arc::clone(content),
            media,
            media_revision: content.media_revision(),
            textures: FxHashMap::default(),
            minimap: Minimap::default(),
            bytes: 0,
            own_model: None,
        }
    }

    pub(crate) fn sync(&mut self, play: &Play) {
        if !Arc::ptr_eq(&self.content, play.content())
            || self.media_revision != play.content().media_revision()
        {
            *self = Self::new(play.content());
        }
        let is_crowded = self.bytes > KEPT_BYTES_MAX;
        self.textures.retain(|_, (texture, was_shown)| {
            let is_kept = std::mem::take(was_shown) || !is_crowded;
            self.bytes -= if is_kept { 0 } else { texture.byte_size() };
            is_kept
        });
        self.own_model = play.appearance().map(|own| own.figure.clone());
    }

    pub(crate) fn skins(&self) -> &[String] {
        &self.content.skins
    }

    pub(crate) fn worn_skin(&self) -> Option<&str> {
        match &self.own_model {
            Some(Figure::Model { texture, .. }) => Some(texture),
            _ => None,
        }
    }

    pub(crate) fn media(&self) -> &Media {
        &self.media
    }

    pub(crate) fn file(&mut self, painter: &Painter, name: &str) -> TextureId {
        self.sized_file(painter, name).0
    }

    pub(crate) fn sized_file(&mut self, painter: &Painter, name: &str) -> (TextureId, Vec2) {
        let texture = self.texture(painter, Key::File(name.to_owned()));
        (texture.id(), texture.resolution_vec2())
    }

    pub(crate) fn paint_item(&mut self, painter: &Painter, item: &str, rect: Rect, tint: Color32) {
        self.paint_stack(painter, &Stack::new(item, 1), rect, tint);
    }

    /// A node is drawn at exactly the size at which it shows.
    pub(crate) fn paint_stack(
        &mut self,
        painter: &Painter,
        stack: &Stack,
        rect: Rect,
        tint: Color32,
    ) {
        let def = self.content.items.def(stack.kind());
        let node = def.and_then(|def| self.content.nodes.id(def.places.as_ref()?));
        let key = match (stack.text(Stack::PICTURE_FIELD), def.map(|def| &def.look), node) {
            (Some(name), ..) => Key::Flat(name.to_owned()),
            (_, Some(ItemLook::Picture(name)), _) => Key::Flat(name.clone()),
            (.., Some(node)) => Key::Node(
                node,
                stack.param2(),
                (rect.width() * painter.pixels_per_point()).round() as u32,
            ),
            _ => Key::Flat(String::new()),
        };
        picture(painter, self.texture(painter, key).id(), rect, tint);
    }

    pub(crate) fn paint_map(&mut self, painter: &Painter, play: &Play, rect: Rect) {
        self.minimap.paint(painter, play, &self.media, rect);
    }

    /// The player's own model from the front, standing on `feet`.
    pub(crate) fn paint_player(&mut self, painter: &Painter, feet: Pos2) {
        let Some(Figure::Model { model, texture }) = self.own_model.clone() else { return };
        let texture = self.file(painter, &texture);
        let Some(model) =
            self.content.models.iter().find(|known| known.name == Figure::split_model(&model).0)
        else {
            return;
        };
        let sheet = Vec2::from(model.texture_size.map(|edge| f32::from(edge.max(1))));
        let mut boxes: Vec<_> = model.bones.iter().flat_map(|bone| &bone.boxes).collect();
        boxes.sort_by(|a, b| {
            (a.from.z + a.size.z + a.inflate).total_cmp(&(b.from.z + b.size.z + b.inflate))
        });
        for part in boxes {
            let far = part.from + part.size;
            let size = vec2(part.size.x, part.size.y);
            let front =
                Rect::from_min_size(feet - vec2(far.x, far.y) * PLAYER_SCALE, size * PLAYER_SCALE);
            let corner = (Vec2::from(part.uv.map(f32::from)) + Vec2::splat(part.size.z)) / sheet;
            if front.is_finite() && corner.is_finite() {
                painter.image(
                    texture,
                    front,
                    Rect::from_min_size(pos2(corner.x, corner.y), size / sheet),
                    Color32::WHITE,
                );
            }
        }
    }

    fn texture(&mut self, painter: &Painter, key: Key) -> &TextureHandle {
        let is_refused = self.bytes > TEXTURE_BYTES_MAX && !self.textures.contains_key(&key);
        let key = if is_refused { Key::Flat(String::new()) } else { key };
        let load = |key: &Key| {
            let mut image = match *key {
                Key::File(ref name) => self.media.picture(name),
                Key::Flat(ref name) => first_frame(&self.media.picture(name), u32::MAX),
                Key::Node(node, param2, pixels) => {
                    node_icon(self.content.nodes.def(node), param2, &self.media, pixels)
                }
            };
            let edge_max = painter.ctx().input(|input| input.max_texture_side) as u32;
            if image.width().max(image.height()) > edge_max {
                image = image::imageops::thumbnail(
                    &image,
                    image.width().min(edge_max),
                    image.height().min(edge_max),
                );
            }
            self.bytes += image.as_raw().len();
            let image = ColorImage::from_rgba_unmultiplied(
                [image.width() as usize, image.height() as usize],
                &image,
            );
            (painter.ctx().load_texture("media", image, TextureOptions::NEAREST), true)
        };
        let (texture, is_shown) = self.textures.entry(key).or_insert_with_key(load);
        *is_shown = true;
        texture
    }
}
