//! The minimap of a game's HUD: the land around the player, at about their own height.

use egui::{Color32, ColorImage, Painter, Rect, TextureHandle, TextureOptions};
use loam_client::Play;
use loam_render::Media;
use loam_voxel::{NodePos, Shape as NodeShape};

use super::{colours::NodeColours, paint::paint_arrow};
use crate::widgets::{INK, picture};

const EDGE_NODES: i32 = 64;
/// How far up and down from the player the land is looked for.
const HEIGHT_NODES: i32 = 24;
const REFRESH_SECONDS: f64 = 0.5;

#[derive(Default)]
pub(crate) struct Minimap {
    colours: NodeColours,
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
        paint_arrow(painter, rect.center(), play.angles().0);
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
                let colour = self.colours.get(terrain.map.content(at(up)), terrain.nodes, media);
                let lit = colour * (1.0 + up as f32 / HEIGHT_NODES as f32 * 0.5);
                Color32::from_rgb(lit.x as u8, lit.y as u8, lit.z as u8)
            })
        };
        ColorImage::new([EDGE_NODES as usize; 2], (0..EDGE_NODES * EDGE_NODES).map(pixel).collect())
    }
}
