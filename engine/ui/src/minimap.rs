//! The land around the player, from above.

use egui::{
    Color32, ColorImage, Painter, Rect, Shape, Stroke, TextureHandle, TextureOptions, Vec2,
};
use glam::Vec4;
use loam_client::Play;
use loam_render::{Media, node_icon};
use loam_voxel::{ContentId, NodePos, Shape as NodeShape};
use rustc_hash::FxHashMap;

use crate::widgets::{CREAM, INK, picture};

const EDGE_NODES: i32 = 64;
/// How far up and down from the player the land is looked for.
const HEIGHT_NODES: i32 = 24;
const REFRESH_SECONDS: f64 = 0.5;

#[derive(Default)]
pub(crate) struct Minimap {
    colours: FxHashMap<ContentId, Vec4>,
    drawn: Option<(f64, TextureHandle)>,
}

impl Minimap {
    /// North is up.
    pub(crate) fn paint(&mut self, painter: &Painter, play: &Play, media: &Media, rect: Rect) {
        let now = painter.ctx().time();
        if self.drawn.as_ref().is_none_or(|(at, _)| now - at > REFRESH_SECONDS) {
            self.drawn = Some((
                now,
                painter.ctx().load_texture(
                    "minimap",
                    self.draw(play, media),
                    TextureOptions::NEAREST,
                ),
            ));
        }
        self.drawn
            .iter()
            .for_each(|(_, texture)| picture(painter, texture.id(), rect, Color32::WHITE));
        painter.rect_stroke(rect, 0.0, (2.0, INK), egui::StrokeKind::Outside);
        let ahead = -Vec2::new(play.angles().0.sin(), play.angles().0.cos());
        let corners =
            [ahead * 7.0, ahead.rot90() * -4.0 - ahead * 4.0, ahead.rot90() * 4.0 - ahead * 4.0];
        painter.add(Shape::convex_polygon(
            corners.map(|it| rect.center() + it).to_vec(),
            CREAM,
            Stroke::new(1.0, INK),
        ));
    }

    fn draw(&mut self, play: &Play, media: &Media) -> ColorImage {
        let (terrain, middle) = (play.terrain(), NodePos::containing(play.eye()));
        let pixel = |n: i32| {
            let at = |up| {
                middle.offset(n % EDGE_NODES - EDGE_NODES / 2, up, EDGE_NODES / 2 - n / EDGE_NODES)
            };
            let top = (-HEIGHT_NODES..HEIGHT_NODES)
                .rev()
                .find(|&up| !matches!(terrain.def_at(at(up)).shape, NodeShape::Empty));
            top.map_or(INK, |up| {
                let colour =
                    *self.colours.entry(terrain.map.content(at(up))).or_insert_with(|| {
                        let icon = node_icon(terrain.def_at(at(up)), None, media, 8);
                        let upper =
                            icon.pixels().take(24).map(|it| Vec4::from(it.0.map(f32::from)));
                        let sum: Vec4 = upper.map(|it| (it.truncate() * it.w).extend(it.w)).sum();
                        if sum.w > 0.0 { sum / sum.w } else { Vec4::splat(110.0) }
                    });
                let lit = colour * (1.0 + up as f32 / HEIGHT_NODES as f32 * 0.5);
                Color32::from_rgb(lit.x as u8, lit.y as u8, lit.z as u8)
            })
        };
        ColorImage::new([EDGE_NODES as usize; 2], (0..EDGE_NODES * EDGE_NODES).map(pixel).collect())
    }
}
