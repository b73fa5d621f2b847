//! Painting a part of the map, with what is marked on it.

use egui::{
    Align2, Color32, Painter, Pos2, Rect, Shape, Stroke, Vec2, emath::GuiRounding, pos2, vec2,
};
use glam::{DVec2, IVec2, IVec3, Vec3Swizzles};
use loam_physics::Stance;
use loam_protocol::{HudKind, clean_line};

use super::{
    atlas::{Atlas, MAP_TILE_NODES},
    marks::NAME_CHARS_MAX,
};
use crate::{
    InGame,
    localizer::Localizer,
    widgets::{CREAM, EMBER, GOLD, INK, SKY, SMALL, TextStyle, WELL, fill},
};

/// A mark that is beyond the rim stays so far inside it.
const RIM: f32 = 7.0;
/// A label that finds no room within so many lines of its mark is left out.
const LABEL_LINES_MAX: u8 = 5;
/// A game's waypoint that is further from the origin, or nowhere, is left out.
const DISTANCE_MAX: f64 = 1e9;

/// A rectangle of the screen that looks onto the map. North is up.
#[derive(Clone, Copy)]
pub(super) struct Window {
    pub(super) rect: Rect,
    /// The x and z in its middle.
    pub(super) centre: DVec2,
    /// Points for each node.
    pub(super) scale: f32,
}

impl Window {
    pub(super) fn to_screen(self, place: DVec2) -> Pos2 {
        let offset = (place - self.centre).as_vec2() * self.scale;
        self.rect.center() + vec2(offset.x, -offset.y)
    }

    pub(super) fn to_world(self, at: Pos2) -> DVec2 {
        let offset = (at - self.rect.center()) / self.scale;
        self.centre + DVec2::new(offset.x.into(), (-offset.y).into())
    }

    /// Without a `localizer`, marks have no labels.
    pub(super) fn paint(
        self,
        painter: &Painter,
        view: &InGame<'_>,
        atlas: &mut Atlas,
        localizer: Option<&Localizer>,
    ) {
        let painter = &painter.with_clip_rect(self.rect);
        fill(painter, self.rect, WELL);
        self.paint_land(painter, atlas);
        let mut labels = Vec::new();
        let mut mark = |place: DVec2, colour: Color32, label: &str| {
            let label = if localizer.is_some() { label } else { "" };
            self.paint_mark(painter, place, colour, label, &mut labels)
        };
        let tr = |key| localizer.map(|it| it.tr(key)).unwrap_or_default();
        for &place in &atlas.marks().deaths {
            mark(IVec3::from(place).xz().as_dvec2(), EMBER, &tr("map-death"));
        }
        for (element, _) in view.play.screen().hud.values() {
            if let HudKind::Waypoint { position, text, colour: [red, green, blue] } = &element.kind
                && position.length() < DISTANCE_MAX
            {
                let label = localizer.map(|it| it.text(text)).unwrap_or_default();
                mark(position.xz(), Color32::from_rgb(*red, *green, *blue), &label);
            }
        }
        for waypoint in &atlas.marks().waypoints {
            mark(IVec2::new(waypoint.x, waypoint.z).as_dvec2(), GOLD, &waypoint.name);
        }
        // As with name tags, sneaking hides a player. In a match, so do walls, and so the map shows nobody.
        let is_match = view.source.lobby().is_some_and(|it| it.table.is_some());
        if !is_match && view.play.map_rules().is_some_and(|it| it.shows_players) {
            for (_, entity) in
                view.play.entities().filter(|(_, it)| !it.pose.stance.contains(Stance::SNEAKING))
            {
                if let Some(name) = &entity.appearance.name_tag {
                    mark(entity.pose.position.xz(), SKY, name);
                }
            }
        }
        paint_arrow(painter, self.within_rim(view.play.pose().position.xz()), view.play.angles().0);
    }

    fn paint_land(self, painter: &Painter, atlas: &mut Atlas) {
        let edge = f64::from(MAP_TILE_NODES);
        let [low, high] = [self.rect.left_bottom(), self.rect.right_top()]
            .map(|it| ((self.to_world(it) + 0.5) / edge).floor().as_ivec2());
        for at in (low.y..=high.y).flat_map(|z| (low.x..=high.x).map(move |x| IVec2::new(x, z))) {
            if let Some(texture) = atlas.texture(painter.ctx(), at) {
                let [a, b] = [at, at + 1].map(|it| {
                    self.to_screen(it.as_dvec2() * edge - 0.5)
                        .round_to_pixels(painter.pixels_per_point())
                });
                let whole = Rect::from_min_max(Pos2::ZERO, pos2(1.0, 1.0));
                painter.image(texture, Rect::from_two_pos(a, b), whole, Color32::WHITE);
            }
        }
    }

    /// One that is out of view is a small dot on the rim, which shows the way to it.
    /// A label moves down past the `labels` that are there already.
    fn paint_mark(
        self,
        painter: &Painter,
        place: DVec2,
        colour: Color32,
        label: &str,
        labels: &mut Vec<Rect>,
    ) {
        let at = self.within_rim(place);
        let is_in_view = at == self.to_screen(place);
        let corners = [Vec2::UP, Vec2::RIGHT, Vec2::DOWN, Vec2::LEFT]
            .map(|it| at + it * if is_in_view { 6.0 } else { 4.0 });
        painter.add(Shape::convex_polygon(corners.to_vec(), colour, Stroke::new(1.5, INK)));
        if is_in_view && !label.is_empty() {
            let label = clean_line(label, NAME_CHARS_MAX);
            let style = TextStyle::new(SMALL, colour);
            let size = style.lay_out(painter, &label).size() + vec2(12.0, 4.0);
            let top = |line: u8| at + vec2(0.0, 9.0 + f32::from(line) * (size.y + 1.0));
            let is_free = |&top: &Pos2| {
                let strip = Align2::CENTER_TOP.anchor_size(top, size);
                !labels.iter().any(|other| other.intersects(strip))
            };
            if let Some(top) = (0..LABEL_LINES_MAX).map(top).find(is_free) {
                labels.push(style.write_on_strip(painter, top, Align2::CENTER_TOP, &label));
            }
        }
    }

    fn within_rim(self, place: DVec2) -> Pos2 {
        let at = self.to_screen(place);
        let offset = at - self.rect.center();
        let out = (offset.abs() / (self.rect.size() / 2.0 - Vec2::splat(RIM))).max_elem();
        if out > 1.0 { self.rect.center() + offset / out } else { at }
    }
}

pub(super) fn paint_arrow(painter: &Painter, at: Pos2, yaw: f32) {
    let ahead = -Vec2::new(yaw.sin(), yaw.cos());
    let corners =
        [ahead * 8.0, ahead.rot90() * -5.0 - ahead * 5.0, ahead.rot90() * 5.0 - ahead * 5.0];
    painter.add(Shape::convex_polygon(
        corners.map(|it| at + it).to_vec(),
        CREAM,
        Stroke::new(1.5, INK),
    ));
}
