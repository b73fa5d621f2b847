//! Parts from which the game's HUDs are built.

use std::collections::BTreeMap;

use loam_protocol::{BarValue, HudElement, HudKind, Text};
use loam_sim::{Audience, World};

pub(crate) const PLAIN_COLOUR: [u8; 3] = [255, 246, 222];

/// The elements on one screen, by name.
pub(crate) type Shown = BTreeMap<String, HudElement>;

/// Brings a screen that shows `shown` to `due`.
pub(crate) fn send_changes(world: &mut World, to: Audience, shown: &mut Shown, due: Shown) {
    for name in shown.keys().filter(|name| !due.contains_key(*name)) {
        world.remove_hud(to, name);
    }
    for (name, element) in due.iter().filter(|&(name, element)| shown.get(name) != Some(element)) {
        world.set_hud(to, name, element.clone());
    }
    *shown = due;
}

pub(crate) fn bar(offset: [f32; 2], value: BarValue, icon: &str) -> HudElement {
    let (full, empty) = (format!("{icon}.png"), format!("{icon}_empty.png"));
    HudElement::new([0.5, 1.0], offset, HudKind::Bar { value, icons: 10, full, empty })
}

pub(crate) fn health_bar() -> HudElement {
    bar([-106.0, -68.0], BarValue::Health, "heart")
}

pub(crate) fn breath_bar() -> HudElement {
    bar([106.0, -88.0], BarValue::Breath, "bubble")
}

/// A bar at the top of the screen.
pub(crate) fn progress(text: Text, share: f32, colour: [u8; 3]) -> HudElement {
    HudElement::new([0.5, 0.0], [0.0, 44.0], HudKind::Progress { text, share, colour })
}

pub(crate) fn hotbar() -> HudElement {
    HudElement::new([0.5, 1.0], [0.0, -30.0], HudKind::Hotbar)
}
