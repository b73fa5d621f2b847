//! Painting a stack, and the box that names it.

use egui::{Align2, Color32, Painter, Pos2, Rect, Vec2, vec2};
use loam_items::Stack;

use crate::{
    pictures::Pictures,
    widgets::{
        BODY, BRICK, CREAM, GOLD, INK, Relief, SMALL, SOIL, STRAW, TextStyle, WELL, Words, bevel,
        fill, rgb, rgba,
    },
};

/// The edge of a form's slot, in points.
pub(crate) const SLOT: f32 = 38.0;
const ICON: f32 = 32.0;
const TOOLTIP_WIDTH: f32 = 300.0;
/// The aura of a stack that has traits. With no alpha, it is added to what is under it.
const GLINT: Color32 = Color32::from_rgba_premultiplied(150, 70, 255, 0);
const FRESH: Color32 = rgb(0x7fdc55);

/// An edge that two slots share belongs to only one.
pub(crate) fn is_over(rect: Rect, pointer: Option<Pos2>) -> bool {
    pointer.is_some_and(|at| rect.contains(at) && at.x < rect.right() && at.y < rect.bottom())
}

pub(crate) fn paint_slot(painter: &Painter, rect: Rect, is_lit: bool) {
    let face = if is_lit { SOIL.lerp_to_gamma(GOLD, 0.25) } else { WELL.lerp_to_gamma(SOIL, 0.5) };
    painter.add(bevel(painter, rect, face, Relief::Sunken));
}

pub(crate) fn paint_icon(
    painter: &Painter,
    pictures: &mut Pictures,
    item: &str,
    middle: Pos2,
    tint: Color32,
) {
    pictures.paint_item(painter, item, Rect::from_center_size(middle, Vec2::splat(ICON)), tint);
}

pub(crate) fn paint_stack(painter: &Painter, pictures: &mut Pictures, stack: &Stack, middle: Pos2) {
    paint_stack_in(painter, pictures, stack, Rect::from_center_size(middle, Vec2::splat(ICON)));
}

/// The item fills `rect`.
pub(crate) fn paint_stack_in(
    painter: &Painter,
    pictures: &mut Pictures,
    stack: &Stack,
    rect: Rect,
) {
    if stack.traits().next().is_some() {
        for way in [vec2(-2.0, 0.0), vec2(2.0, 0.0), vec2(0.0, -2.0), vec2(0.0, 2.0)] {
            pictures.paint_stack(painter, stack, rect.translate(way), GLINT);
        }
    }
    pictures.paint_stack(painter, stack, rect, Color32::WHITE);
    if stack.wear > 0 {
        let left = 1.0 - f32::from(stack.wear) / f32::from(u16::MAX);
        let track = Rect::from_center_size(
            rect.center_bottom() - vec2(0.0, 3.0),
            vec2(rect.width() - 4.0, 4.0),
        );
        let colour = if left > 0.5 { FRESH } else { BRICK.lerp_to_gamma(GOLD, left * 2.0) };
        fill(painter, track, INK);
        fill(painter, Rect::from_min_size(track.min, vec2(track.width() * left, 3.0)), colour);
    }
    if stack.count > 1 {
        let style = TextStyle::new(
            if rect.width() > SLOT { SMALL + 3.0 } else { SMALL + 1.0 },
            Color32::WHITE,
        )
        .bold();
        style.write(
            painter,
            rect.right_bottom() + vec2(0.0, 2.0),
            Align2::RIGHT_BOTTOM,
            &stack.count.to_string(),
        );
    }
}

pub(crate) fn paint_tooltip(
    painter: &Painter,
    pointer: Pos2,
    title: &(impl Words + ?Sized),
    detail: &str,
) {
    let styles = [
        TextStyle::BODY.wrapped(TOOLTIP_WIDTH),
        TextStyle::new(SMALL, STRAW).wrapped(TOOLTIP_WIDTH),
    ];
    let upper = styles[0].lay_out(painter, title).size();
    let lower = styles[1].lay_out(painter, detail).size();
    let corner =
        paint_tooltip_frame(painter, pointer, vec2(upper.x.max(lower.x), upper.y + lower.y));
    let title = styles[0].write(painter, corner, Align2::LEFT_TOP, title);
    styles[1].write(painter, title.left_bottom(), Align2::LEFT_TOP, detail);
}

/// A tooltip in a game's own colours: the ground's and the text's.
pub(crate) fn paint_game_tooltip(
    painter: &Painter,
    pointer: Pos2,
    text: &impl Words,
    [ground, colour]: [Option<[u8; 4]>; 2],
) {
    let style = TextStyle::new(BODY, colour.map_or(CREAM, rgba)).wrapped(1.5 * TOOLTIP_WIDTH);
    let size = style.lay_out(painter, text).size();
    let corner = paint_tooltip_frame(painter, pointer, size);
    if let Some(ground) = ground {
        fill(
            painter,
            Rect::from_min_size(corner, size)
                .expand2(vec2(5.0, 2.0))
                .translate(vec2(0.0, 1.0))
                .expand(2.0),
            rgba(ground),
        );
    }
    style.write(painter, corner, Align2::LEFT_TOP, text);
}

/// Paints a frame beside the pointer, and within the window. Returns the corner of the room inside it.
pub(crate) fn paint_tooltip_frame(painter: &Painter, pointer: Pos2, room: Vec2) -> Pos2 {
    let (screen, size) = (painter.ctx().content_rect(), room + vec2(18.0, 14.0));
    let corner =
        (pointer + vec2(14.0, -size.y - 2.0)).min(screen.max - size).max(screen.min).round();
    painter.add(bevel(painter, Rect::from_min_size(corner, size), WELL, Relief::Raised));
    corner + vec2(9.0, 6.0)
}
