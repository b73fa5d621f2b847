//! Wrapped text with styles, pictures and links.

use std::ops::Range;

use egui::{
    Align, Color32, Rect, ScrollArea, Sense, Ui, UiBuilder, Vec2,
    text::{CCursor, LayoutJob},
    vec2,
};
use loam_protocol::{Document, Element, Font, Inline, Paragraph, Picture};

use super::{Walk, to_egui};
use crate::{
    slots::paint_stack_in,
    widgets::{INK, fill, rgba},
};

/// Further text of a document is left out.
const BYTES_MAX: usize = 256 << 10;
const RUNS_MAX: usize = 16_384;

/// A paragraph that is ready to be laid out.
#[derive(Default)]
struct Prepared {
    job: LayoutJob,
    /// The characters of each run, and for a picture its size.
    runs: Vec<(Range<usize>, Vec2)>,
}

impl Walk<'_> {
    pub(super) fn document(
        &mut self,
        ui: &mut Ui,
        element: &Element,
        document: &Document,
        rect: Rect,
    ) {
        fill(ui.painter(), rect, rgba(document.ground));
        let inside =
            rect.shrink(self.points(document.margin).clamp(0.0, rect.size().min_elem() / 2.0));
        let mut ui = ui.new_child(UiBuilder::new().max_rect(inside));
        ui.shrink_clip_rect(rect);
        ui.spacing_mut().item_spacing = Vec2::ZERO;
        let (height_id, mut left) = (ui.scope_id().with("height"), (BYTES_MAX, RUNS_MAX));
        let slack =
            inside.height() - ui.data(|data| data.get_temp(height_id)).unwrap_or(inside.height());
        // Text that overruns its area by less than a line's spacing needs no scrollbar.
        let area = ScrollArea::new([false, slack < -self.points(8.0)])
            .auto_shrink(false)
            .min_scrolled_height(0.0);
        let shown = area.show(&mut ui, |ui| {
            ui.add_space((slack * document.alignment).clamp(0.0, inside.height()));
            let top = ui.cursor().top();
            for paragraph in &document.paragraphs {
                let Some(prepared) = self.prepare(ui, paragraph, &mut left) else { break };
                self.paragraph(ui, element, paragraph, prepared);
            }
            ui.cursor().top() - top
        });
        ui.data_mut(|data| data.insert_temp(height_id, shown.inner));
    }

    /// `None` once the document has had too many bytes or runs.
    fn prepare(
        &mut self,
        ui: &Ui,
        paragraph: &Paragraph,
        (bytes_left, runs_left): &mut (usize, usize),
    ) -> Option<Prepared> {
        *runs_left = runs_left.checked_sub(paragraph.runs.len() + 1)?;
        let (mut prepared, mut chars) = (Prepared::default(), 0);
        for run in &paragraph.runs {
            let (text, font, size) = match &run.content {
                Inline::Text(text, font) => (text.as_str(), *font, Vec2::ZERO),
                Inline::Item(_, size) => (" ", Font::default(), to_egui(*size)),
                Inline::Picture(name, size) => {
                    let own = self.pictures.sized_file(ui.painter(), name).1;
                    let size = match size.to_array() {
                        [0.0, 0.0] => own,
                        [0.0, height] => own * height / own.y,
                        [width, 0.0] => own * width / own.x,
                        both => Vec2::from(both),
                    };
                    (" ", Font::default(), size)
                }
            };
            *bytes_left = bytes_left.checked_sub(text.len())?;
            let (size, mut format) = (
                vec2(self.points(size.x), self.points(size.y)).max(Vec2::ZERO),
                self.style(font).format(rgba(font.colour)),
            );
            format.line_height = (size.y > 0.0).then_some(size.y);
            prepared.job.append(text, size.x, format);
            prepared.runs.push((chars..chars + text.chars().count(), size));
            chars += text.chars().count();
        }
        if chars == 0 {
            prepared.job.append(" ", 0.0, self.style(Font::default()).format(Color32::WHITE));
        }
        Some(prepared)
    }

    fn paragraph(
        &mut self,
        ui: &mut Ui,
        element: &Element,
        paragraph: &Paragraph,
        Prepared { mut job, runs }: Prepared,
    ) {
        let (width, side) =
            (ui.available_width(), (paragraph.alignment * 2.0).round().clamp(0.0, 2.0));
        (job.wrap.max_width, job.halign) =
            (width, [Align::Min, Align::Center, Align::Max][side as usize]);
        let galley = ui.painter().layout_job(job.clone());
        let (id, rect) = ui.allocate_space(vec2(width, galley.size().y));
        if !ui.is_rect_visible(rect) {
            return;
        }
        let (origin, painter) = ((rect.min + vec2(width * side / 2.0, 0.0)).round(), ui.painter());
        let response = paragraph
            .runs
            .iter()
            .any(|run| run.link.is_some())
            .then(|| ui.interact(rect, id, Sense::click()));
        let pointer = response
            .as_ref()
            .and_then(|it| it.hover_pos())
            .map(|at| at - origin)
            .filter(|at| galley.rect.contains(at.to_pos2()));
        let character =
            pointer.map(|at| usize::from(galley.cursor_from_pos(at - vec2(3.0, 0.0)).index));
        let pointed =
            character.and_then(|it| runs.iter().position(|(chars, _)| chars.contains(&it)));
        if let Some((link, _)) = pointed.and_then(|it| paragraph.runs[it].link.as_ref()) {
            ui.ctx().set_cursor_icon(egui::CursorIcon::PointingHand);
            if response.is_some_and(|it| it.clicked()) {
                self.note_use(element, link);
            }
        }
        // Bold text is written twice, side by side.
        let layer = |is_second: bool| {
            let mut job = job.clone();
            for section in &mut job.sections {
                let start = job.text[..usize::from(section.byte_range.start)].chars().count();
                let Some(index) = runs.iter().position(|(chars, _)| chars.contains(&start)) else {
                    continue;
                };
                let run = &paragraph.runs[index];
                section.format.color = match (&run.content, &run.link) {
                    (Inline::Text(_, font), _) if is_second && !font.is_bold => {
                        Color32::TRANSPARENT
                    }
                    (_, Some((_, colour))) if pointed == Some(index) => rgba(*colour),
                    _ => section.format.color,
                };
            }
            painter.layout_job(job)
        };
        let is_light = paragraph.runs.iter().all(|run| !matches!(run.content, Inline::Text(_, font) if rgba(font.colour).intensity() < 0.4));
        if is_light {
            painter.galley_with_override_text_color(
                origin + Vec2::splat(1.0),
                galley.clone(),
                INK.gamma_multiply(0.7),
            );
        }
        painter.galley(
            origin,
            if pointed.is_some() { layer(false) } else { galley.clone() },
            Color32::WHITE,
        );
        if paragraph
            .runs
            .iter()
            .any(|run| matches!(run.content, Inline::Text(_, font) if font.is_bold))
        {
            painter.galley(origin + vec2(0.7, 0.0), layer(true), Color32::WHITE);
        }
        for (run, (chars, size)) in
            paragraph.runs.iter().zip(&runs).filter(|(_, (_, size))| *size != Vec2::ZERO)
        {
            let after = galley
                .pos_from_cursor(CCursor { prefer_next_row: true, ..CCursor::new(chars.start) });
            let rect = Rect::from_min_size(origin + after.left_bottom().to_vec2() - *size, *size);
            match &run.content {
                Inline::Picture(name, _) => self.picture(
                    painter,
                    &Picture { texture: name.clone(), middle: None },
                    rect,
                    [0, 1],
                    Color32::WHITE,
                ),
                Inline::Item(stack, _) => paint_stack_in(painter, self.pictures, stack, rect),
                Inline::Text(..) => {}
            }
        }
    }
}
