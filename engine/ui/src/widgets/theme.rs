//! One warm, earthy theme.

use std::num::NonZeroUsize;

use egui::{
    Color32, Context, CornerRadius, FontId, Stroke, TextStyle, Theme,
    epaint::FontColorTransferFunction,
    style::{ScrollAnimation, ScrollStyle},
    vec2,
};

pub(crate) const INK: Color32 = rgb(0x1a110c);
pub(crate) const WELL: Color32 = rgb(0x2b1e17);
pub(crate) const SOIL: Color32 = rgb(0x4a3528);
pub(crate) const WOOD: Color32 = rgb(0x83603c);
pub(crate) const LEAF: Color32 = rgb(0x4c8239);
pub(crate) const BRICK: Color32 = rgb(0x9c4030);
pub(crate) const CREAM: Color32 = rgb(0xfaf0da);
pub(crate) const STRAW: Color32 = rgb(0xcdb691);
pub(crate) const GOLD: Color32 = rgb(0xf6cd5e);
pub(crate) const EMBER: Color32 = rgb(0xff9a82);
pub(crate) const HEATHER: Color32 = rgb(0xe3b4f5);
pub(crate) const SKY: Color32 = rgb(0x9fdcf0);
/// Behind text that lies over the world.
pub(crate) const SMOKE: Color32 = Color32::from_rgba_premultiplied(17, 11, 8, 165);

pub(crate) const SMALL: f32 = 13.0;
pub(crate) const BODY: f32 = 16.0;
pub(crate) const HEADING: f32 = 24.0;
pub(crate) const GAP: f32 = 6.0;
/// The height of a button or a text box.
pub(crate) const ROW: f32 = 32.0;
pub(crate) const INPUT_HEIGHT: f32 = 28.0;

pub(crate) const fn rgb(hex: u32) -> Color32 {
    let [_, red, green, blue] = hex.to_be_bytes();
    Color32::from_rgb(red, green, blue)
}

pub(crate) fn rgba([red, green, blue, alpha]: [u8; 4]) -> Color32 {
    Color32::from_rgba_unmultiplied(red, green, blue, alpha)
}

/// A game's colour, made light enough to write with on a panel.
pub(crate) fn legible([red, green, blue]: [u8; 3]) -> Color32 {
    Color32::from_rgb(red, green, blue).lerp_to_gamma(CREAM, 0.4)
}

pub(super) fn apply_theme(ctx: &Context) {
    ctx.set_theme(Theme::Dark);
    ctx.options_mut(|options| {
        // One pass to change the page, one to measure its panel and one to centre it.
        options.max_passes = NonZeroUsize::MIN.saturating_add(2);
        options.zoom_with_keyboard = false;
        options.quit_shortcuts.clear();
        options.input_options.line_scroll_speed = 36.0;
    });
    ctx.all_styles_mut(|style| {
        style.text_styles.insert(TextStyle::Body, FontId::proportional(BODY));
        style.interaction.selectable_labels = false;
        style.scroll_animation = ScrollAnimation::none();
        style.spacing.item_spacing = vec2(GAP, GAP);
        style.spacing.scroll =
            ScrollStyle { bar_width: 8.0, handle_min_length: 24.0, ..ScrollStyle::solid() };
        style.spacing.scroll.fade.strength = 0.0;

        let visuals = &mut style.visuals;
        // The faces for other scripts are lighter than Loam's own, and this gives them weight.
        visuals.text_options.color_transfer_function = FontColorTransferFunction::Gamma(0.8);
        // Between two pixels, a pixel of the typeface would blur.
        visuals.text_options.subpixel_binning = false;
        visuals.override_text_color = Some(CREAM);
        visuals.weak_text_color = Some(STRAW.gamma_multiply(0.7));
        visuals.extreme_bg_color = INK;
        visuals.selection.bg_fill = LEAF;
        visuals.selection.stroke = Stroke::new(1.0, CREAM);
        visuals.text_cursor.stroke = Stroke::new(2.0, GOLD);
        let widgets = &mut visuals.widgets;
        for (widget, fill) in [
            (&mut widgets.inactive, WOOD),
            (&mut widgets.hovered, STRAW),
            (&mut widgets.active, GOLD),
        ] {
            (widget.bg_fill, widget.corner_radius) = (fill, CornerRadius::ZERO);
        }
        #[cfg(debug_assertions)]
        {
            // egui paints these warnings over the game, and slots and pages change by design.
            style.debug.warn_if_rect_changes_id = false;
            style.debug.show_unaligned = false;
            style.debug.consecutive_multipass_warning_cutoff = None;
        }
    });
}
