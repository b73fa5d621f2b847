//! Short-lived text: what is in hand, what was gained, and captions of sounds.

use egui::{Align2, Color32, Painter, Rect, Shape, Stroke, Vec2, vec2};
use loam_client::Play;
use loam_items::{Holder, MAIN_LIST, Stack};
use loam_protocol::Text;

use crate::{
    InGame,
    localizer::Localizer,
    pictures::Pictures,
    widgets::{BODY, CREAM, EMBER, GOLD, SMALL, TextStyle},
};

const NAME_SECONDS: f64 = 2.0;
const GAIN_SECONDS: f64 = 3.0;
const FADE_SECONDS: f64 = 0.4;
/// Past this the oldest gain is dropped.
const GAINS_MAX: usize = 5;
const CAPTIONS_MAX: usize = 6;
/// Clear of the hotbar and the bars over it.
const LIFT: f32 = 84.0;

#[derive(Default)]
pub(crate) struct Toasts {
    /// The slot and the item in hand. `None` before the first frame.
    held: Option<(u8, Option<String>)>,
    changed_hands_at: Option<f64>,
    /// The item, how many, and when the last came.
    gains: Vec<(String, u32, f64)>,
    filled_at: Option<f64>,
}

impl Toasts {
    pub(crate) fn gained(&mut self, stack: &Stack, play: &Play, now: f64) {
        let earlier: u32 = self
            .gains
            .extract_if(.., |(item, ..)| item == stack.kind())
            .map(|(_, count, _)| count)
            .sum();
        self.gains
            .insert(0, (stack.kind().to_owned(), earlier.saturating_add(stack.count.into()), now));
        self.gains.truncate(GAINS_MAX);
        let slots =
            play.inventory(Holder::Player).map_or(&[][..], |inventory| inventory.list(MAIN_LIST));
        self.filled_at = (!slots.is_empty() && slots.iter().all(Option::is_some)).then_some(now);
    }

    pub(crate) fn paint(
        &mut self,
        painter: &Painter,
        localizer: &Localizer,
        view: &InGame<'_>,
        pictures: &mut Pictures,
    ) {
        self.paint_held(painter, localizer, view.play);
        self.paint_gains(painter, localizer, pictures);
        paint_captions(painter, localizer, &view.captions);
    }

    fn paint_held(&mut self, painter: &Painter, localizer: &Localizer, play: &Play) {
        let now = painter.ctx().time();
        let item =
            play.held().map(|stack| &stack.name).filter(|_| play.screen().outlook.names_held);
        let held = (play.selected(), item.cloned());
        if self.held.replace(held.clone()).is_some_and(|before| before != held) {
            self.changed_hands_at = Some(now);
        }
        if let Some((item, since)) = item.zip(self.changed_hands_at) {
            let at = painter.ctx().content_rect().center_bottom() - vec2(0.0, LIFT);
            let colour = faded(CREAM, since + NAME_SECONDS - now);
            TextStyle::new(BODY, colour).truncated(400.0).write_on_strip(
                painter,
                at,
                Align2::CENTER_BOTTOM,
                &localizer.item(item),
            );
        }
    }

    fn paint_gains(&mut self, painter: &Painter, localizer: &Localizer, pictures: &mut Pictures) {
        let now = painter.ctx().time();
        self.gains.retain(|(.., at)| now - at < GAIN_SECONDS);
        let mut corner = painter.ctx().content_rect().right_bottom() - vec2(10.0, LIFT);
        if let Some(at) = self.filled_at.filter(|at| now - at < GAIN_SECONDS) {
            let style = TextStyle::new(BODY, faded(EMBER, at + GAIN_SECONDS - now));
            corner.y -= style
                .write_on_strip(
                    painter,
                    corner,
                    Align2::RIGHT_BOTTOM,
                    &localizer.tr("hud-inventory-full"),
                )
                .height()
                + 4.0;
        }
        for (item, count, at) in &self.gains {
            let left = at + GAIN_SECONDS - now;
            let icon = Align2::RIGHT_BOTTOM.anchor_size(corner, Vec2::splat(32.0));
            pictures.paint_item(painter, item, icon, faded(Color32::WHITE, left));
            let text = Text::key("hud-gained")
                .with_count("count", *count)
                .with("item", localizer.item(item));
            let style = TextStyle::new(BODY, faded(CREAM, left)).truncated(240.0);
            style.write_on_strip(
                painter,
                icon.left_center() - vec2(4.0, 0.0),
                Align2::RIGHT_CENTER,
                &localizer.text(&text),
            );
            corner.y -= 34.0;
        }
    }
}

fn faded(colour: Color32, seconds_left: f64) -> Color32 {
    colour.gamma_multiply((seconds_left / FADE_SECONDS).clamp(0.0, 1.0) as f32)
}

fn paint_captions(painter: &Painter, localizer: &Localizer, captions: &[(Text, f32)]) {
    let mut corner = painter.ctx().content_rect().right_top() + vec2(-22.0, 10.0);
    for (text, side) in captions.iter().take(CAPTIONS_MAX) {
        let strip: Rect = TextStyle::new(SMALL + 1.0, CREAM).truncated(240.0).write_on_strip(
            painter,
            corner,
            Align2::RIGHT_TOP,
            &localizer.text(text),
        );
        if side.abs() > 0.3 {
            let (edge, out) = if *side < 0.0 {
                (strip.left_center(), -Vec2::X)
            } else {
                (strip.right_center(), Vec2::X)
            };
            let corners =
                [out * 11.0, out * 3.0 - out.rot90() * 6.0, out * 3.0 + out.rot90() * 6.0];
            painter.add(Shape::convex_polygon(
                corners.map(|corner| edge + corner).to_vec(),
                GOLD,
                Stroke::NONE,
            ));
        }
        corner.y += strip.height() + 2.0;
    }
}
