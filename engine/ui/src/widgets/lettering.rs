//! Text as a picture, for what is written in the world.

use std::sync::{Arc, LazyLock, Mutex, PoisonError};

use egui::{
    Align, Color32, FontId,
    epaint::{Fonts, TextOptions},
    text::LayoutJob,
    vec2,
};
use image::{Rgba, RgbaImage};

use super::{BODY, INK, fonts};

/// A text gets the first of these sizes that it fits, and so a short one gets large letters.
const PICTURE_PIXELS: [[u32; 2]; 4] = [[64, 40], [96, 60], [128, 80], [192, 120]];
const CHARS_MAX: usize = 256;

/// Dark letters on a clear ground, centred. See [`TEXT_PICTURE`](loam_protocol::TEXT_PICTURE).
pub fn text_picture(text: &str) -> RgbaImage {
    static FONTS: LazyLock<Mutex<Fonts>> = LazyLock::new(|| {
        let all = Fonts::new(TextOptions::default(), fonts::definitions());
        Mutex::new(all.with_font_providers(vec![fonts::system()]))
    });
    let mut fonts = FONTS.lock().unwrap_or_else(PoisonError::into_inner);
    fonts.begin_pass(TextOptions::default(), Default::default());
    let text = String::from_iter(text.chars().take(CHARS_MAX));
    let mut lay_out = |[width, height]: [u32; 2]| {
        let (font, room) = (FontId::proportional(BODY), vec2(width as f32, height as f32));
        let mut job = LayoutJob::simple(text.clone(), font, Color32::WHITE, room.x);
        job.halign = Align::Center;
        (fonts.layout_uncached(1.0, Arc::new(job)), room)
    };
    let longest_word = |galley: &egui::Galley| {
        let glyphs = Vec::from_iter(galley.rows.iter().flat_map(|row| &row.glyphs));
        // Only a script with spaces has words that must not be broken.
        let words = glyphs.split(|it| it.chr.is_whitespace() || it.chr >= '\u{2e80}');
        words.map(|word| word.iter().map(|it| it.advance_width).sum()).fold(0.0, f32::max)
    };
    let fitting = PICTURE_PIXELS.into_iter().map(&mut lay_out);
    let fitting = { fitting }
        .find(|(galley, room)| galley.size().y <= room.y && longest_word(galley) <= room.x);
    let (galley, room) = fitting.unwrap_or_else(|| lay_out(PICTURE_PIXELS[3]));

    let mut picture = RgbaImage::new(room.x as u32, room.y as u32);
    let atlas = fonts.texture_atlas().image();
    let origin = vec2(room.x, (room.y - galley.size().y).max(0.0)) / 2.0;
    let glyphs = galley.rows.iter().flat_map(|row| row.glyphs.iter().map(|it| (row.pos, it)));
    for (row, glyph) in glyphs {
        let corner = (row + origin + glyph.pos.to_vec2() + glyph.uv_rect.offset).round();
        let [[left, top], [right, bottom]] = [glyph.uv_rect.min, glyph.uv_rect.max];
        for (x, y) in (top..bottom).flat_map(|y| (left..right).map(move |x| (x, y))) {
            let to = corner + vec2((x - left).into(), (y - top).into());
            if atlas[(x.into(), y.into())].a() > 120
                && let Some(pixel) = picture.get_pixel_mut_checked(to.x as u32, to.y as u32)
            {
                *pixel = Rgba(INK.to_array());
            }
        }
    }
    picture
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_longer_text_gets_smaller_letters_and_stays_in_the_middle() {
        let texts = ["Inn", "Mind the gap, and do not feed the woolbacks", &"W".repeat(10_000)];
        assert_eq!(texts.map(|it| text_picture(it).width()), [64, 128, 192]);
        let picture = text_picture("HH");
        let inked =
            Vec::from_iter(picture.enumerate_pixels().filter(|it| it.2[3] > 0).map(|it| it.0));
        assert!((inked.iter().sum::<u32>() / inked.len() as u32).abs_diff(32) <= 2);
    }
}
