//! The parts of the HUD that are the client's own.

use egui::{Align2, Color32, Mesh, Painter, Rect, pos2, vec2};
use glam::DVec3;
use loam_client::Play;
use loam_physics::Stance;
use loam_protocol::{Figure, Text, clean_line};

use crate::{
    Control, InGame,
    context::ScreenContext,
    localizer::Localizer,
    widgets::{BODY, CREAM, GOLD, INK, Relief, SMALL, SMOKE, TextStyle, WOOD, bevel, fill, rgba},
};

/// In nodes.
const NAME_TAG_RANGE: f64 = 48.0;
const CREATURE_TAG_RANGE: f64 = 7.0;
/// How far a name is over a head, and the height of a head that cannot be aimed at.
const NAME_TAG_GAP: f32 = 0.3;
const USUAL_HEIGHT: f32 = 1.8;
/// Only the nearest name tags show.
const NAME_TAGS_MAX: usize = 64;
const HINTS_SHOWN: usize = 4;
/// Hints, in the order in which a new player needs them.
const HINTS: [(Control, &str); 9] = [
    (Control::Forward, "hint-walk"),
    (Control::Jump, "control-jump"),
    (Control::Dig, "control-dig"),
    (Control::Inventory, "control-inventory"),
    (Control::Place, "control-place"),
    (Control::Fly, "control-fly"),
    (Control::Sprint, "control-sprint"),
    (Control::Map, "control-map"),
    (Control::Chat, "control-chat"),
];

pub(crate) fn paint_crosshair(painter: &Painter, localizer: &Localizer, play: &Play) {
    let middle = painter.ctx().content_rect().center().round();
    let face = if play.aimed_entity().is_some() { GOLD } else { CREAM };
    for (grown, colour) in [(1.0, INK.gamma_multiply(0.55)), (0.0, face)] {
        for size in [vec2(14.0, 2.0), vec2(2.0, 14.0)] {
            fill(painter, Rect::from_center_size(middle, size).expand(grown), colour);
        }
    }
    if let Some(share) = play.using() {
        let track = Rect::from_center_size(middle + vec2(0.0, 18.0), vec2(28.0, 3.0));
        fill(painter, track.expand(1.0), INK.gamma_multiply(0.55));
        fill(painter, track.with_max_x(track.left() + track.width() * share.max(0.0)), GOLD);
    } else if let Some(hint) = tool_hint(localizer, play) {
        TextStyle::new(SMALL, CREAM).write_on_strip(
            painter,
            middle + vec2(18.0, 0.0),
            Align2::LEFT_CENTER,
            &localizer.text(&hint),
        );
    }
}

fn tool_hint(localizer: &Localizer, play: &Play) -> Option<Text> {
    // A game that names its items itself also tells what they dig.
    let pos = play
        .aim()
        .filter(|_| play.aimed_entity().is_none() && play.screen().titles.is_empty())?
        .pos;
    let is_swinging = play.pose().swinging;
    // A glance is no attempt to dig.
    match play.tool_hint().filter(|_| is_swinging) {
        Some(tool) => Some(Text::key("hud-needs-tool").with("tool", localizer.item(tool))),
        None => {
            (is_swinging && play.dig_seconds(pos).is_none()).then(|| Text::key("hud-cannot-dig"))
        }
    }
}

/// Tints the edges of the view: orange near the world border, and red after a blow.
pub(crate) fn paint_danger(painter: &Painter, play: &Play) {
    let border = play.border().filter(|_| !play.screen().abilities.only_watches);
    let alarm = border.map_or(0.0, |border| border.alarm(play.pose().position));
    tint_edges(painter, Color32::from_rgb(214, 62, 20), alarm * 0.6);
    tint_edges(painter, Color32::from_rgb(170, 16, 10), play.gait().hurt);
}

fn tint_edges(painter: &Painter, colour: Color32, amount: f32) {
    if amount <= 0.0 {
        return;
    }
    let (screen, mut mesh) = (painter.ctx().content_rect(), Mesh::default());
    for (rect, strength) in [(screen, 0.65), (screen.scale_from_center(0.55), 0.0)] {
        for corner in [rect.left_top(), rect.right_top(), rect.right_bottom(), rect.left_bottom()] {
            mesh.colored_vertex(corner, colour.gamma_multiply(strength * amount));
        }
    }
    for (corner, next) in [(0, 1), (1, 2), (2, 3), (3, 0)] {
        mesh.add_triangle(corner, next, corner + 4);
        mesh.add_triangle(next, next + 4, corner + 4);
    }
    painter.add(mesh);
}

/// Sneaking hides a name, and so do walls from those who play a match. A creature's shows only from near by.
pub(crate) fn paint_name_tags(painter: &Painter, view: &InGame<'_>) {
    let size = painter.ctx().content_rect().size();
    let is_contender =
        !view.play.is_observer() && view.source.lobby().is_some_and(|lobby| lobby.table.is_some());
    let is_behind_wall = |place: DVec3, distance: f64| {
        let direction = (place - view.camera.eye).normalize_or(DVec3::Y).as_vec3();
        view.play.terrain().first_solid(view.camera.eye, direction, distance).is_some()
    };
    let tags = view.play.entities().filter_map(|(_, entity)| {
        let name = entity
            .appearance
            .name_tag
            .as_ref()
            .filter(|_| !entity.pose.stance.contains(Stance::SNEAKING))?;
        let model = entity.appearance.figure.visual().map(|it| &*it.model);
        let head = entity.appearance.size.map_or(USUAL_HEIGHT, |[_, height]| height);
        let height = model.map_or(head + NAME_TAG_GAP, |it| it.tag_height);
        let place = entity.pose.position + DVec3::Y * f64::from(height);
        let is_creature =
            matches!(&entity.appearance.figure, Figure::Model { model, .. } if model.contains(':'));
        let range = if is_creature { CREATURE_TAG_RANGE } else { NAME_TAG_RANGE };
        let distance =
            Some(place.distance(view.camera.eye)).filter(|&distance| distance < range)?;
        if (is_contender || is_creature) && is_behind_wall(place - DVec3::Y * 0.5, distance) {
            return None;
        }
        Some((distance, view.camera.project(place, glam::Vec2::new(size.x, size.y))?, name, model))
    });
    let team_colour = |name: &str| {
        let row = super::standings::of(view.play)?.rows.iter().find(|it| it.name == name)?;
        Some(Color32::from_rgb(row.colour[0], row.colour[1], row.colour[2]))
    };
    let mut tags: Vec<_> = tags.collect();
    tags.sort_by(|a, b| a.0.total_cmp(&b.0));
    for (distance, at, name, model) in tags.into_iter().take(NAME_TAGS_MAX).rev() {
        let style = TextStyle::new(
            if distance < 12.0 { BODY } else { SMALL },
            team_colour(name).unwrap_or(model.map_or(CREAM, |it| rgba(it.tag_colour))),
        )
        .centred();
        let text = Vec::from_iter(name.lines().take(8).map(|line| clean_line(line, 60))).join("\n");
        let strip = Align2::CENTER_BOTTOM
            .anchor_size(pos2(at.x, at.y), style.lay_out(painter, &text).size() + vec2(12.0, 4.0));
        fill(painter, strip, model.and_then(|it| it.tag_ground).map_or(SMOKE, rgba));
        style.write(painter, strip.center(), Align2::CENTER_CENTER, &text);
    }
}

/// Each key shows as it is bound, until it has been used.
pub(crate) fn paint_hints(painter: &Painter, cx: &ScreenContext<'_>, play: &Play) {
    let key = |control| cx.localizer.first_key(&cx.settings.keys, control);
    let keys = |control| match control {
        Control::Forward => [Control::Forward, Control::Left, Control::Back, Control::Right]
            .into_iter()
            .map(key)
            .collect(),
        Control::Map if !play.map_rules().is_some_and(|it| it.allows_map) => None,
        Control::Fly if !play.body().mobility.may_fly => None,
        Control::Fly => {
            key(Control::Fly).map(|own| vec![own]).or_else(|| Some(vec![key(Control::Jump)?; 2]))
        }
        _ => Some(vec![key(control)?]),
    };
    let unused =
        HINTS.into_iter().filter(|(control, _)| !cx.settings.controls_used.contains(control));
    let hints = unused.filter_map(|(control, label)| Some((keys(control)?, cx.tr(label))));
    paint_keys(painter, hints.take(HINTS_SHOWN));
}

/// Paints in the top left corner: lines of keycaps, each with what they do.
pub(super) fn paint_keys(painter: &Painter, lines: impl Iterator<Item = (Vec<String>, String)>) {
    for (row, (keys, label)) in lines.enumerate() {
        let mut at = pos2(10.0, 22.0 + row as f32 * 28.0);
        let style = TextStyle::new(SMALL + 1.0, CREAM);
        for key in keys {
            let width = (style.lay_out(painter, &key).size().x + 16.0).max(26.0).round();
            let cap = Align2::LEFT_CENTER.anchor_size(at, vec2(width, 26.0));
            painter.add(bevel(painter, cap, WOOD, Relief::Raised));
            style.write(painter, cap.center() - vec2(0.0, 1.0), Align2::CENTER_CENTER, &key);
            at.x += width;
        }
        style.write_on_strip(painter, at + vec2(4.0, 0.0), Align2::LEFT_CENTER, &label);
    }
}
