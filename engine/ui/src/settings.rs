//! What a player has chosen. Numbers are whole, so that none can be NaN.

use std::{collections::BTreeSet, ops::RangeInclusive};

use loam_protocol::VIEW_RANGES;
use loam_render::{Preset, Quality};
use loam_voxel::FAR_RANGE_MAX;
use serde::{Deserialize, Serialize};

use crate::{Bindings, Control, PadBindings};

pub(crate) const FIELDS_OF_VIEW: RangeInclusive<u16> = 40..=110;
pub(crate) const RENDER_SCALES: RangeInclusive<u16> = 25..=100;
pub(crate) const PERCENTS: RangeInclusive<u16> = 0..=100;
pub(crate) const SENSITIVITIES: RangeInclusive<u16> = 10..=300;
pub(crate) const INTERFACE_SCALES: [u16; 5] = [50, 75, 100, 125, 150];
pub(crate) const FRAME_CAPS: [u16; 7] = [0, 30, 60, 90, 120, 144, 240];
/// In pixels.
const MODEST_HEIGHT: u32 = 1440;

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Settings {
    /// The player's name on other people's servers.
    pub name: String,
    /// `None` follows the system.
    pub language: Option<String>,
    pub skin: Option<String>,
    /// Whether `skin.png`, beside this file, is worn where the server allows it.
    pub own_skin: bool,
    /// The name of an installed one.
    pub texture_pack: Option<String>,
    /// An address to ask in place of ContentDB's.
    pub content_server: Option<String>,

    /// In nodes.
    pub view_range: u16,
    /// How far to see far land, in nodes. 0 turns it off, and `None` follows the preset.
    pub far_range: Option<u16>,
    /// In degrees, from the bottom of the window to its top.
    pub field_of_view: u16,
    pub brightness_percent: u16,
    /// Of the window's width and height, for the world. The interface always has all pixels.
    pub render_scale_percent: u16,
    pub interface_scale_percent: u16,
    pub fullscreen: bool,
    pub vsync: bool,
    /// Frames a second. 0 is no cap.
    pub frame_cap: u16,
    pub preset: Preset,
    pub shadows: bool,
    pub anti_aliasing: bool,
    pub reduced_motion: bool,
    pub minimap: bool,
    pub coordinates: bool,

    pub volume_percent: u16,
    pub effects_percent: u16,
    pub music_percent: u16,
    pub captions: bool,

    pub sensitivity_percent: u16,
    pub invert_look: bool,
    pub toggle_sneak: bool,
    pub toggle_sprint: bool,
    /// Controls that have been used, and need no hint any more.
    pub controls_used: BTreeSet<Control>,
    pub keys: Bindings,
    pub gamepad: PadBindings,
}

impl Default for Settings {
    fn default() -> Self {
        Self::for_preset(Preset::Medium)
    }
}

impl Settings {
    /// The defaults for a first start on an adapter that suits `preset`.
    pub fn for_preset(preset: Preset) -> Self {
        let quality = Quality::from(preset);
        Self {
            name: String::new(),
            language: None,
            skin: None,
            own_skin: false,
            texture_pack: None,
            content_server: None,
            view_range: match preset {
                Preset::Low => 64,
                Preset::Medium => 160,
                Preset::High => 256,
            },
            far_range: None,
            field_of_view: 72,
            brightness_percent: 25,
            render_scale_percent: 100,
            interface_scale_percent: 100,
            fullscreen: false,
            vsync: true,
            frame_cap: 0,
            preset,
            shadows: quality.shadows,
            anti_aliasing: quality.anti_aliasing,
            reduced_motion: false,
            volume_percent: 80,
            effects_percent: 100,
            music_percent: 60,
            captions: false,
            minimap: false,
            coordinates: false,
            sensitivity_percent: 100,
            invert_look: false,
            toggle_sneak: false,
            toggle_sprint: false,
            controls_used: BTreeSet::new(),
            keys: Bindings::default(),
            gamepad: Bindings::default(),
        }
    }

    /// As [`for_preset`](Self::for_preset). A modest adapter draws the world with fewer pixels than a dense screen has.
    pub fn for_screen(preset: Preset, screen_height: u32) -> Self {
        let percent =
            if preset == Preset::High { 100 } else { MODEST_HEIGHT * 100 / screen_height.max(1) };
        Self {
            render_scale_percent: percent.clamp(50, 100) as u16 / 5 * 5,
            ..Self::for_preset(preset)
        }
    }

    /// Brings the numbers of an edited file within what the settings screen offers.
    pub fn clamp(&mut self) {
        let [smallest, .., largest] = INTERFACE_SCALES;
        let [_, slowest, .., fastest] = FRAME_CAPS;
        let frame_caps = if self.frame_cap == 0 { 0..=0 } else { slowest..=fastest };
        let numbers = [
            (&mut self.view_range, VIEW_RANGES),
            (&mut self.field_of_view, FIELDS_OF_VIEW),
            (&mut self.brightness_percent, PERCENTS),
            (&mut self.render_scale_percent, RENDER_SCALES),
            (&mut self.interface_scale_percent, smallest..=largest),
            (&mut self.frame_cap, frame_caps),
            (&mut self.volume_percent, PERCENTS),
            (&mut self.effects_percent, PERCENTS),
            (&mut self.music_percent, PERCENTS),
            (&mut self.sensitivity_percent, SENSITIVITIES),
        ];
        self.far_range = self.far_range.map(|it| it.min(FAR_RANGE_MAX));
        for (number, range) in numbers {
            *number = (*number).clamp(*range.start(), *range.end());
        }
    }

    pub fn far_range(&self) -> u16 {
        self.far_range.unwrap_or(self.preset.far_range())
    }

    pub fn quality(&self) -> Quality {
        Quality {
            shadows: self.shadows,
            anti_aliasing: self.anti_aliasing,
            render_scale: f32::from(self.render_scale_percent) / 100.0,
            ..self.preset.into()
        }
    }
}
