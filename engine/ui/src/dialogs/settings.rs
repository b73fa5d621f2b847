//! The settings screen, the same in the menu and in play. Every change applies at once.

use std::ops::RangeInclusive;

use egui::{ScrollArea, Ui, vec2};
use loam_protocol::{LANGUAGES, Text, VIEW_RANGES};
use loam_render::{Preset, Quality};
use strum::IntoEnumIterator;

use crate::{
    Bindings, Control, Key, Settings,
    context::ScreenContext,
    localizer::Localizer,
    pictures::Pictures,
    settings::{
        FIELDS_OF_VIEW, FRAME_CAPS, INTERFACE_SCALES, PERCENTS, RENDER_SCALES, SENSITIVITIES,
    },
    widgets::{Button, Panel, STRAW, button_row, labelled, note, slider, stepper, switch},
};

const BODY_HEIGHT: f32 = 268.0;
const TABS: [(Tab, &str); 6] = [
    (Tab::Video, "settings-video"),
    (Tab::Sound, "settings-sound"),
    (Tab::Controls, "settings-controls"),
    (Tab::Keys, "settings-keys"),
    (Tab::Gamepad, "settings-gamepad"),
    (Tab::General, "settings-general"),
];
const PRESETS: [(Preset, &str); 3] = [
    (Preset::Low, "settings-low"),
    (Preset::Medium, "settings-medium"),
    (Preset::High, "settings-high"),
];

#[derive(Default)]
pub(crate) struct SettingsScreen {
    tab: Tab,
    /// The control that is waiting for a key.
    rebinding: Option<Control>,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
enum Tab {
    #[default]
    Video,
    Sound,
    Controls,
    Keys,
    Gamepad,
    General,
}

impl SettingsScreen {
    /// Returns whether it was closed. Skins come from a game, so they need its `pictures`.
    pub(crate) fn show(
        &mut self,
        ui: &mut Ui,
        cx: &mut ScreenContext<'_>,
        pictures: Option<&mut Pictures>,
    ) -> bool {
        let mut is_done = false;
        Panel::new("settings", 580.0).titled(cx.tr("settings-title")).show(ui, |ui| {
            let pressed =
                button_row(ui, TABS.map(|(tab, key)| cx.button(key).main_if(tab == self.tab)));
            self.rebinding.take_if(|_| pressed.contains(&true));
            self.tab = pressed
                .iter()
                .position(|&is_pressed| is_pressed)
                .map_or(self.tab, |index| TABS[index].0);
            let body =
                ScrollArea::vertical().id_salt(self.tab).auto_shrink(false).max_height(BODY_HEIGHT);
            body.show(ui, |ui| {
                let rows = &mut Rows { ui, localizer: cx.localizer };
                match self.tab {
                    Tab::Video => video(rows, cx.settings),
                    Tab::Sound => sound(rows, cx.settings),
                    Tab::Controls => controls(rows, cx.settings),
                    Tab::Keys => self.keys(rows, &mut cx.settings.keys),
                    Tab::Gamepad => self.keys(rows, &mut cx.settings.gamepad),
                    Tab::General => general(rows, cx.settings, pictures),
                }
            });
            is_done =
                cx.button("button-done").main().show(ui) || cx.take_enter() || cx.take_escape();
        });
        self.rebinding = self.rebinding.filter(|_| !is_done);
        is_done
    }

    /// Escape, or a key of the wrong device, leaves the binding as it was.
    pub(crate) fn handle_key(&mut self, key: &Key, settings: &mut Settings) -> bool {
        let Some(control) = self.rebinding.take() else { return false };
        match (self.tab, key.is_of_pad()) {
            _ if key.opens_menu() => {}
            (Tab::Keys, false) => settings.keys.bind(control, key.clone()),
            (Tab::Gamepad, true) => settings.gamepad.bind(control, key.clone()),
            _ => {}
        }
        true
    }

    fn keys<const IS_PAD: bool>(
        &mut self,
        Rows { ui, localizer }: &mut Rows<'_>,
        bindings: &mut Bindings<IS_PAD>,
    ) {
        // A gamepad walks with its stick.
        let first = if IS_PAD { Control::Jump } else { Control::Forward };
        for control in
            Control::iter().filter(|&control| control >= first && control != Control::Pause)
        {
            let keys: Vec<_> =
                bindings.keys(control).iter().map(|key| localizer.key(key)).collect();
            let button = match keys.is_empty() {
                _ if self.rebinding == Some(control) => Button::new(localizer.tr(if IS_PAD {
                    "settings-press-button"
                } else {
                    "settings-press-key"
                }))
                .main(),
                true => Button::new(localizer.tr("settings-unbound")),
                false => Button::new(keys.join(", ")),
            };
            if labelled(ui, &localizer.control(control), |ui| {
                button.show_sized(ui, ui.available_size())
            }) {
                self.rebinding = Some(control);
            }
        }
        if Button::new(localizer.tr("settings-reset-keys")).show(ui) {
            *bindings = Bindings::default();
        }
    }
}

const FAR_RANGES: [u16; 7] = [0, 512, 1024, 2048, 4096, 8192, 16_384];

fn video(rows: &mut Rows<'_>, settings: &mut Settings) {
    rows.slider("settings-view-range", &mut settings.view_range, VIEW_RANGES, 16, "settings-nodes");
    let far_ranges = FAR_RANGES.map(|range| match range {
        0 => (range, Text::key("settings-far-off")),
        _ => (range, Text::key("settings-nodes").with_count("count", range)),
    });
    let mut far_range = settings.far_range();
    if rows.choice("settings-far-range", &mut far_range, &far_ranges) {
        settings.far_range = Some(far_range);
    }
    rows.slider(
        "settings-field-of-view",
        &mut settings.field_of_view,
        FIELDS_OF_VIEW,
        1,
        "settings-degrees",
    );
    rows.percent("settings-brightness", &mut settings.brightness_percent);
    let presets = PRESETS.map(|(preset, key)| (preset, Text::key(key)));
    if rows.choice("settings-preset", &mut settings.preset, &presets) {
        let quality = Quality::from(settings.preset);
        (settings.shadows, settings.anti_aliasing) = (quality.shadows, quality.anti_aliasing);
    }
    rows.slider(
        "settings-render-scale",
        &mut settings.render_scale_percent,
        RENDER_SCALES,
        5,
        "settings-percent",
    );
    rows.switch("settings-shadows", &mut settings.shadows);
    rows.switch("settings-anti-aliasing", &mut settings.anti_aliasing);
    rows.switch("settings-vsync", &mut settings.vsync);
    let caps = FRAME_CAPS.map(|cap| (cap, Text::key("settings-frames").with_count("count", cap)));
    rows.choice("settings-frame-cap", &mut settings.frame_cap, &caps);
    rows.switch("settings-fullscreen", &mut settings.fullscreen);
}

fn sound(rows: &mut Rows<'_>, settings: &mut Settings) {
    rows.percent("settings-volume", &mut settings.volume_percent);
    rows.percent("settings-effects", &mut settings.effects_percent);
    rows.percent("settings-music", &mut settings.music_percent);
    rows.switch("settings-captions", &mut settings.captions);
}

fn controls(rows: &mut Rows<'_>, settings: &mut Settings) {
    rows.slider(
        "settings-sensitivity",
        &mut settings.sensitivity_percent,
        SENSITIVITIES,
        5,
        "settings-percent",
    );
    rows.switch("settings-invert-look", &mut settings.invert_look);
    rows.switch("settings-toggle-sneak", &mut settings.toggle_sneak);
    rows.switch("settings-toggle-sprint", &mut settings.toggle_sprint);
}

fn general(rows: &mut Rows<'_>, settings: &mut Settings, pictures: Option<&mut Pictures>) {
    let languages = LANGUAGES.map(|(tag, name)| (Some(tag.to_owned()), Text::plain(name)));
    let languages: Vec<_> =
        [(None, Text::key("settings-system-language"))].into_iter().chain(languages).collect();
    rows.choice("settings-language", &mut settings.language, &languages);
    let scales = INTERFACE_SCALES
        .map(|scale| (scale, Text::key("settings-percent").with_count("count", scale)));
    rows.choice("settings-interface-scale", &mut settings.interface_scale_percent, &scales);
    rows.switch("settings-reduced-motion", &mut settings.reduced_motion);
    rows.switch("settings-minimap", &mut settings.minimap);
    rows.switch("settings-coordinates", &mut settings.coordinates);

    rows.switch("settings-own-skin", &mut settings.own_skin);

    let Some(pictures) = pictures else {
        return note(rows.ui, &rows.localizer.tr("settings-skin-in-play"), STRAW);
    };
    let count = pictures.skins().len();
    let number = |index: usize| {
        Text::key("settings-skin-number").with_count("number", index + 1).with_count("count", count)
    };
    let skins: Vec<_> = pictures
        .skins()
        .iter()
        .enumerate()
        .map(|(index, skin)| (Some(skin.clone()), number(index)))
        .collect();
    let mut worn = pictures.worn_skin().map(str::to_owned);
    if !settings.own_skin && rows.choice("settings-skin", &mut worn, &skins) {
        settings.skin = worn;
    }
    let (_, row) = rows.ui.allocate_space(vec2(rows.ui.available_width(), 128.0));
    pictures.paint_player(rows.ui.painter(), row.lerp_inside([0.71, 1.0]));
}

/// Lines of the screen, each named by a message's key.
struct Rows<'a> {
    ui: &'a mut Ui,
    localizer: &'a Localizer,
}

impl Rows<'_> {
    fn slider(
        &mut self,
        key: &str,
        value: &mut u16,
        range: RangeInclusive<u16>,
        step: u16,
        unit_key: &str,
    ) {
        let shown = self.localizer.text(&Text::key(unit_key).with_count("count", *value));
        labelled(self.ui, &self.localizer.tr(key), |ui| slider(ui, value, range, step, &shown));
    }

    fn percent(&mut self, key: &str, value: &mut u16) {
        self.slider(key, value, PERCENTS, 5, "settings-percent");
    }

    fn switch(&mut self, key: &str, value: &mut bool) {
        labelled(self.ui, &self.localizer.tr(key), |ui| switch(ui, value));
    }

    /// Returns whether the choice has changed.
    fn choice<T: Clone + PartialEq>(
        &mut self,
        key: &str,
        value: &mut T,
        options: &[(T, Text)],
    ) -> bool {
        let index = options.iter().position(|(option, _)| option == value);
        let shown = index.map_or_else(
            || self.localizer.tr("settings-other"),
            |index| self.localizer.text(&options[index].1),
        );
        let chosen = labelled(self.ui, &self.localizer.tr(key), |ui| {
            stepper(ui, index.unwrap_or(0), options.len(), &shown)
        });
        chosen.map(|index| value.clone_from(&options[index].0)).is_some()
    }
}
