//! The HUD elements that the server has set. The server's numbers are not trusted.

use egui::{Align2, Color32, Painter, Pos2, Rect, Shape, Stroke, Vec2, pos2, vec2};
use glam::DVec3;
use loam_client::Play;
use loam_items::{HOTBAR_SLOTS, Holder, MAIN_LIST};
use loam_protocol::{BarValue, HudElement, HudKind, Text, Vitals};

use super::bare::BarePainter;
use crate::{
    InGame,
    localizer::Localizer,
    pictures::Pictures,
    slots::paint_stack,
    widgets::{
        BODY, CREAM, GOLD, INK, Relief, SMALL, SMOKE, TextStyle, WELL, WOOD, bevel, fill, picture,
    },
};

const HOTBAR_SLOT: f32 = 44.0;
const BAR_ICON: f32 = 18.0;
const BAR_ICONS_MAX: u8 = 40;
const TEXT_SIZES: [f32; 2] = [8.0, 72.0];
const TITLE_SIZE: f32 = 24.0;
const STRIP_WIDTHS: [f32; 2] = [240.0, 380.0];
const TABLE_WIDTHS: [f32; 2] = [130.0, 260.0];
const TABLE_ROW: f32 = 22.0;
const TABLE_MARGIN: f32 = 8.0;
const TABLE_ROWS_MAX: usize = 20;
const PROGRESS_SIZE: Vec2 = vec2(380.0, 10.0);
const IMAGE_EDGE_MAX: f32 = 4096.0;
const FADE_SECONDS: f32 = 0.5;
/// A waypoint that is out of view waits this far inside the window's edge.
const WAYPOINT_MARGIN: Vec2 = vec2(60.0, 70.0);
const WAYPOINT_SIZE: Vec2 = vec2(122.0, 56.0);
/// What the hotbar and the bars over it take of the window's height.
const FOOTER_HEIGHT: f32 = 112.0;

/// Where waypoints may go.
struct Markers {
    top: f32,
    taken: Vec<Pos2>,
}

/// Text that goes by itself, and so cannot wait until a form is closed.
pub(crate) fn is_notice(element: &HudElement) -> bool {
    element.seconds.is_some() && matches!(element.kind, HudKind::Text { .. })
}

/// `ground` lies under the strips of text, which let what is behind them show through.
pub(crate) fn paint(
    painter: &Painter,
    localizer: &Localizer,
    view: &InGame<'_>,
    pictures: &mut Pictures,
    ground: Color32,
    is_shown: impl Fn(&HudElement) -> bool,
) {
    let play = &*view.play;
    let mut markers = Markers { top: below_heading(painter, play), taken: Vec::new() };
    let mut shown =
        Vec::from_iter(play.screen().hud.values().filter(|(element, _)| is_shown(element)));
    shown.sort_by_key(
        |(element, _)| if let HudKind::Bare(bare) = &element.kind { bare.layer } else { 0 },
    );
    for (element, since) in shown {
        let Some(middle) = middle_of(painter, element, view) else { continue };
        let age = play.now().saturating_sub(*since).as_secs_f32();
        let mut painter = painter.clone();
        painter.set_opacity(
            element
                .seconds
                .map_or(1.0, |seconds| clamp_or_min((seconds - age) / FADE_SECONDS, [0.0, 1.0])),
        );
        match &element.kind {
            HudKind::Text { text, size, colour: [red, green, blue] } => {
                let size = clamp_or_min(*size, TEXT_SIZES).round();
                let colour = Color32::from_rgb(*red, *green, *blue);
                paint_text(&painter, middle, &localizer.text(text), size, [colour, ground]);
            }
            HudKind::Image { texture, size } => {
                let size = size.to_array().map(|edge| clamp_or_min(edge, [0.0, IMAGE_EDGE_MAX]));
                picture(
                    &painter,
                    pictures.file(&painter, texture),
                    Rect::from_center_size(middle, size.into()),
                    Color32::WHITE,
                );
            }
            HudKind::Bar { value, icons, full, empty } => {
                if let Some(value) = bar_value(*value, play) {
                    let textures = [full, empty].map(|name| pictures.file(&painter, name));
                    paint_bar(&painter, middle, value, (*icons).min(BAR_ICONS_MAX), textures);
                }
            }
            HudKind::Waypoint { position, text, colour: [red, green, blue] }
                if position.is_finite() =>
            {
                let distance = position.distance(play.eye()) as u64;
                let label = Text::key("hud-waypoint")
                    .with("name", localizer.text(text))
                    .with_count("distance", distance);
                paint_waypoint(
                    &painter,
                    view,
                    *position,
                    &localizer.text(&label),
                    Color32::from_rgb(*red, *green, *blue),
                    &mut markers,
                );
            }
            HudKind::Waypoint { .. } => {}
            HudKind::Bare(bare) => {
                let alignment = bare
                    .alignment
                    .clamp(glam::Vec2::splat(-64.0), glam::Vec2::splat(64.0))
                    .to_array()
                    .into();
                BarePainter { painter: &painter, localizer, pictures, at: middle, alignment }
                    .paint(bare, view);
            }
            HudKind::Standings(standings) if standings.is_shown => {
                super::standings::paint(&painter, localizer, middle, standings)
            }
            HudKind::Standings(_) => {}
            HudKind::Hotbar => paint_hotbar(&painter, middle, play, pictures),
            HudKind::Table { title, rows } => {
                paint_table(&painter, middle, &localizer.text(title), rows)
            }
            HudKind::Progress { text, share, colour: [red, green, blue] } => {
                let colour = Color32::from_rgb(*red, *green, *blue);
                paint_progress(&painter, middle, &localizer.text(text), *share, colour);
            }
        }
    }
}

/// The height from which a waypoint's label clears what hangs from the middle of the top edge.
fn below_heading(painter: &Painter, play: &Play) -> f32 {
    let elements = play.screen().hud.values().map(|(element, _)| element);
    let heading = elements.filter(|element| element.anchor == glam::Vec2::new(0.5, 0.0));
    let lowest = heading.map(|element| element.offset.y).fold(0.0, f32::max);
    (lowest + WAYPOINT_MARGIN.y).min(painter.ctx().content_rect().height() * 0.4)
}

fn paint_progress(painter: &Painter, middle: Pos2, heading: &str, share: f32, colour: Color32) {
    let width = PROGRESS_SIZE.x.min(painter.ctx().content_rect().width() * 0.7);
    let groove = Rect::from_center_size(middle, vec2(width, PROGRESS_SIZE.y));
    let filled = groove.with_max_x(groove.left() + width * clamp_or_min(share, [0.0, 1.0]));
    painter.rect_filled(groove.expand(2.0), 3.0, Color32::from_black_alpha(190));
    painter.rect_filled(groove, 2.0, colour.gamma_multiply(0.25));
    painter.rect_filled(filled, 2.0, colour);
    painter.rect_filled(filled.with_max_y(filled.top() + 3.0), 2.0, Color32::from_white_alpha(70));
    let style = TextStyle::new(16.0, Color32::WHITE).bold();
    style.write(painter, groove.center_top() - vec2(0.0, 4.0), Align2::CENTER_BOTTOM, heading);
}

/// The text lies on a dark strip, and is kept within the window.
fn paint_text(
    painter: &Painter,
    middle: Pos2,
    text: &str,
    size: f32,
    [colour, ground]: [Color32; 2],
) {
    let screen = painter.ctx().content_rect().shrink(10.0);
    let is_title = size >= TITLE_SIZE;
    // A strip near a side wraps sooner, rather than reaching over the middle of the view.
    let room = 2.0 * (middle.x - screen.left()).min(screen.right() - middle.x);
    let width = if is_title { screen.width() } else { clamp_or_min(room, STRIP_WIDTHS) };
    let style = TextStyle::new(size, colour).wrapped(width.min(screen.width())).centred();
    let half = style.lay_out(painter, text).size() / 2.0;
    let middle = middle.min(screen.max - half).max(screen.min + half);
    if !text.is_empty() {
        fill(painter, Rect::from_center_size(middle, 2.0 * half + vec2(12.0, 4.0)), ground);
        let style = if is_title { style.bold() } else { style };
        style.write_on_strip(painter, middle, Align2::CENTER_CENTER, text);
    }
}

fn paint_table(painter: &Painter, middle: Pos2, title: &str, rows: &[(String, i32)]) {
    let rows = rows.iter().take(TABLE_ROWS_MAX).map(|(name, number)| (name, number.to_string()));
    let width_of = |text: &str| TextStyle::BODY.lay_out(painter, text).size().x + TABLE_MARGIN;
    let widths = rows.clone().map(|(name, number)| width_of(name) + width_of(&number));
    let width = clamp_or_min(widths.fold(width_of(title), f32::max), TABLE_WIDTHS);
    let size = vec2(width, (rows.len() + 1) as f32 * TABLE_ROW) + vec2(2.0, 0.5) * TABLE_MARGIN;
    let screen = painter.ctx().content_rect().shrink(10.0);
    let middle = middle.min(screen.max - size / 2.0).max(screen.min + size / 2.0);
    let panel = Rect::from_center_size(middle, size);
    let heading = panel.with_max_y(panel.top() + TABLE_ROW);
    fill(painter, panel, SMOKE);
    fill(painter, heading, SMOKE);
    let style = |colour, width| TextStyle::new(BODY, colour).truncated(width);
    style(GOLD, width).write(painter, heading.center(), Align2::CENTER_CENTER, title);
    for (index, (name, number)) in rows.enumerate() {
        let y = heading.center().y + 2.0 + (index + 1) as f32 * TABLE_ROW;
        let left = pos2(panel.left() + TABLE_MARGIN, y);
        let right = pos2(panel.right() - TABLE_MARGIN, y);
        style(CREAM, width - width_of(&number)).write(painter, left, Align2::LEFT_CENTER, name);
        style(GOLD, width).write(painter, right, Align2::RIGHT_CENTER, &number);
    }
}

fn middle_of(painter: &Painter, element: &HudElement, view: &InGame<'_>) -> Option<Pos2> {
    let screen = painter.ctx().content_rect();
    let anchor = match &element.kind {
        HudKind::Bare(bare) if let Some(target) = bare.target => view
            .camera
            .project(target, glam::Vec2::new(screen.width(), screen.height()))?
            .to_array()
            .into(),
        _ => screen.lerp_inside(element.anchor.to_array()),
    };
    let middle = anchor + Vec2::from(element.offset.to_array());
    screen.expand(IMAGE_EDGE_MAX).contains(middle).then(|| middle.round())
}

/// A clamp that turns NaN into the lower bound.
fn clamp_or_min(value: f32, [low, high]: [f32; 2]) -> f32 {
    value.max(low).min(high)
}

fn bar_value(value: BarValue, play: &Play) -> Option<u16> {
    let vitals = play.screen().vitals;
    let is_safe = play.screen().abilities.invulnerable;
    match value {
        BarValue::Fixed(value) => Some(value),
        BarValue::Health => {
            Some(vitals.health).filter(|&health| !is_safe || health < Vitals::FULL.health)
        }
        BarValue::Breath => Some(vitals.breath).filter(|&breath| breath < Vitals::FULL.breath),
    }
}

fn paint_bar(
    painter: &Painter,
    middle: Pos2,
    value: u16,
    icons: u8,
    [full, empty]: [egui::TextureId; 2],
) {
    let row = Rect::from_center_size(middle, vec2(f32::from(icons) * BAR_ICON, BAR_ICON));
    let filled =
        painter.with_clip_rect(row.with_max_x(row.left() + f32::from(value) * BAR_ICON / 2.0));
    for icon in 0..icons {
        // One point is left all round, so that 16-pixel art is not stretched.
        let rect = Rect::from_min_size(
            row.min + vec2(f32::from(icon) * BAR_ICON, 0.0),
            Vec2::splat(BAR_ICON),
        )
        .shrink(1.0);
        picture(painter, empty, rect, Color32::WHITE);
        picture(&filled, full, rect, Color32::WHITE);
    }
}

fn paint_hotbar(painter: &Painter, middle: Pos2, play: &Play, pictures: &mut Pictures) {
    let row = Rect::from_center_size(middle, vec2(HOTBAR_SLOTS as f32 * HOTBAR_SLOT, HOTBAR_SLOT));
    let slot = |index: usize| {
        Rect::from_min_size(
            row.min + vec2(index as f32 * HOTBAR_SLOT, 0.0),
            Vec2::splat(HOTBAR_SLOT),
        )
    };
    painter.add(bevel(painter, row.expand(3.0), WOOD.lerp_to_gamma(WELL, 0.3), Relief::Raised));
    for index in 0..HOTBAR_SLOTS {
        painter.add(bevel(
            painter,
            slot(index).shrink(2.0),
            WELL.lerp_to_gamma(WOOD, 0.15),
            Relief::Sunken,
        ));
    }
    let chosen = slot(usize::from(play.selected()).min(HOTBAR_SLOTS - 1));
    painter.add(bevel(painter, chosen.expand(3.0), GOLD, Relief::Raised));
    fill(painter, chosen.shrink(2.0), WELL.lerp_to_gamma(WOOD, 0.5));
    let stacks =
        play.inventory(Holder::Player).map_or(&[][..], |inventory| inventory.list(MAIN_LIST));
    for (index, stack) in stacks.iter().take(HOTBAR_SLOTS).enumerate() {
        if let Some(stack) = stack {
            paint_stack(painter, pictures, stack, slot(index).center());
        }
    }
}

fn paint_waypoint(
    painter: &Painter,
    view: &InGame<'_>,
    position: DVec3,
    label: &str,
    colour: Color32,
    markers: &mut Markers,
) {
    let screen = painter.ctx().content_rect();
    let (way, yaw) = (position - view.camera.eye, f64::from(view.camera.yaw));
    let is_to_the_right = way.x * yaw.cos() + way.z * yaw.sin() > 0.0;
    let behind = if is_to_the_right { screen.right_center() } else { screen.left_center() };
    let at = view.camera.project(position, glam::Vec2::new(screen.width(), screen.height()));
    let at = at.filter(|at| at.is_finite()).map_or(behind, |at| pos2(at.x, at.y));
    let mut at = at.min(screen.max - WAYPOINT_MARGIN).max(screen.min + WAYPOINT_MARGIN);
    let heights = markers.top..=(screen.bottom() - FOOTER_HEIGHT).max(markers.top);
    at.y = at.y.clamp(*heights.start(), *heights.end());
    // A waypoint that would cover another takes the nearest free place under or over it.
    let is_free = |place: &Pos2| {
        let room = Rect::from_center_size(*place, 2.0 * WAYPOINT_SIZE - Vec2::splat(1.0));
        heights.contains(&place.y) && !markers.taken.iter().any(|&other| room.contains(other))
    };
    let steps = (0..=32_u8).flat_map(|it| [1.0, -1.0].map(|way| way * f32::from(it) / 4.0));
    at = steps.map(|step| at + vec2(0.0, step * WAYPOINT_SIZE.y)).find(is_free).unwrap_or(at);
    markers.taken.push(at);
    let corners = [(0.0, -8.0), (6.0, 0.0), (0.0, 8.0), (-6.0, 0.0)].map(|(x, y)| at + vec2(x, y));
    painter.add(Shape::convex_polygon(corners.to_vec(), colour, Stroke::new(1.5, INK)));
    let style = TextStyle::new(SMALL, CREAM).wrapped(2.0 * WAYPOINT_MARGIN.x - 12.0).centred();
    style.write_on_strip(painter, at - vec2(0.0, 12.0), Align2::CENTER_BOTTOM, label);
}
