//! The one table of things that a player can do, and the keys that do them.

use std::collections::BTreeMap;

use loam_items::HOTBAR_SLOTS;
use serde::{Deserialize, Serialize};
use strum::{EnumIter, IntoEnumIterator, IntoStaticStr};

/// A thing that a key can do. The order is that of the settings screen.
#[derive(
    Clone,
    Copy,
    Debug,
    PartialEq,
    Eq,
    PartialOrd,
    Ord,
    Hash,
    Serialize,
    Deserialize,
    EnumIter,
    IntoStaticStr,
)]
#[serde(rename_all = "kebab-case")]
#[strum(serialize_all = "kebab-case")]
pub enum Control {
    Forward,
    Back,
    Left,
    Right,
    Jump,
    Sneak,
    Sprint,
    Fly,
    Dig,
    Place,
    Pick,
    Drop,
    Inventory,
    Chat,
    Command,
    Players,
    Map,
    Zoom,
    Camera,
    HideHud,
    Screenshot,
    Debug,
    Fullscreen,
    Pause,
    NextSlot,
    PreviousSlot,
    Slot1,
    Slot2,
    Slot3,
    Slot4,
    Slot5,
    Slot6,
    Slot7,
    Slot8,
    Slot9,
    ReplayPause,
    ReplayBack,
    ReplayForward,
    ReplaySlower,
    ReplayFaster,
}

impl Control {
    /// The hotbar slot that the control selects, from 0.
    pub fn slot(self) -> Option<u8> {
        (self as u8).checked_sub(Self::Slot1 as u8).filter(|&slot| usize::from(slot) < HOTBAR_SLOTS)
    }

    pub(crate) fn is_for_replay(self) -> bool {
        self >= Self::ReplayPause
    }

    fn default_buttons(self) -> Vec<Key> {
        let names: &[&str] = match self {
            Self::Jump => &["PadSouth"],
            Self::Sneak => &["PadEast", "PadRightStick"],
            Self::Sprint => &["PadLeftStick"],
            Self::Dig => &["PadRightTrigger"],
            Self::Place => &["PadLeftTrigger"],
            Self::Pick => &["PadWest"],
            Self::Drop => &["PadDPadDown"],
            Self::Inventory => &["PadNorth"],
            Self::Chat => &["PadDPadRight"],
            Self::Players => &["PadSelect"],
            Self::Zoom => &["PadDPadLeft"],
            Self::Camera => &["PadDPadUp"],
            Self::Pause => &[Key::PAD_MENU],
            Self::NextSlot => &["PadRightBumper"],
            Self::PreviousSlot => &["PadLeftBumper"],
            _ => &[],
        };
        names.iter().copied().map(Key::new).collect()
    }

    fn default_keys(self) -> Vec<Key> {
        let names: &[&str] = match self {
            Self::Forward => &["KeyW"],
            Self::Back => &["KeyS"],
            Self::Left => &["KeyA"],
            Self::Right => &["KeyD"],
            Self::Jump => &["Space"],
            Self::Sneak => &["ShiftLeft"],
            Self::Sprint => &["ControlLeft"],
            Self::Dig => &["MouseLeft"],
            Self::Place => &["MouseRight"],
            Self::Pick => &["MouseMiddle"],
            Self::Drop => &["KeyQ"],
            Self::Inventory => &["KeyE", "KeyI"],
            Self::Chat => &["KeyT"],
            Self::Command => &["Slash"],
            Self::Players => &["Tab"],
            Self::Map => &["KeyM"],
            Self::Zoom => &["KeyZ"],
            Self::Camera => &["F5"],
            Self::HideHud => &["F1"],
            Self::Screenshot => &["F2"],
            Self::Debug => &["F3"],
            Self::Fullscreen => &["F11"],
            Self::Pause => &[Key::ESCAPE],
            Self::NextSlot => &["WheelDown"],
            Self::PreviousSlot => &["WheelUp"],
            Self::ReplayPause => &["KeyP"],
            Self::ReplayBack => &["ArrowLeft"],
            Self::ReplayForward => &["ArrowRight"],
            Self::ReplaySlower => &["ArrowDown"],
            Self::ReplayFaster => &["ArrowUp"],
            _ => {
                return self
                    .slot()
                    .map(|slot| Key(format!("Digit{}", slot + 1)))
                    .into_iter()
                    .collect();
            }
        };
        names.iter().copied().map(Key::new).collect()
    }
}

/// A place on the keyboard by its W3C code, such as `KeyW`; or `MouseLeft`, `WheelUp`, `PadSouth` and the like.
#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct Key(pub(crate) String);

impl Key {
    pub(crate) const ESCAPE: &str = "Escape";
    const PAD_MENU: &str = "PadStart";

    pub fn new(name: impl Into<String>) -> Self {
        Self(name.into())
    }

    pub(crate) fn is_of_pad(&self) -> bool {
        self.0.starts_with("Pad")
    }

    pub(crate) fn opens_menu(&self) -> bool {
        self.0 == Self::ESCAPE || self.0 == Self::PAD_MENU
    }
}

/// A control that a file leaves out has those of its default keys that the file does not use.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(from = "BTreeMap<Control, Vec<Key>>")]
pub struct Bindings<const IS_PAD: bool = false>(BTreeMap<Control, Vec<Key>>);

pub type PadBindings = Bindings<true>;

impl<const IS_PAD: bool> Default for Bindings<IS_PAD> {
    fn default() -> Self {
        BTreeMap::new().into()
    }
}

impl<const IS_PAD: bool> From<BTreeMap<Control, Vec<Key>>> for Bindings<IS_PAD> {
    fn from(mut keys: BTreeMap<Control, Vec<Key>>) -> Self {
        // Escape always leads to the menu, so that no binding can lock a player in.
        keys.remove(&Control::Pause);
        let taken = Vec::from_iter(keys.values().flatten().cloned());
        for control in Control::iter() {
            let is_free = |key: &Key| control == Control::Pause || !taken.contains(key);
            let usual = if IS_PAD { control.default_buttons() } else { control.default_keys() };
            keys.entry(control).or_insert_with(|| usual.into_iter().filter(is_free).collect());
        }
        Self(keys)
    }
}

impl<const IS_PAD: bool> Bindings<IS_PAD> {
    pub fn control_of(&self, key: &Key) -> Option<Control> {
        let bound =
            || self.0.iter().find(|(_, keys)| keys.contains(key)).map(|(&control, _)| control);
        key.opens_menu().then_some(Control::Pause).or_else(bound)
    }

    pub(crate) fn keys(&self, control: Control) -> &[Key] {
        self.0.get(&control).map_or(&[], Vec::as_slice)
    }

    /// A control that so loses its only key gets the keys that `control` had.
    pub(crate) fn bind(&mut self, control: Control, key: Key) {
        let mut freed = self.0.remove(&control).unwrap_or_default();
        freed.retain(|old| *old != key);
        for keys in self.0.values_mut().filter(|keys| keys.contains(&key)) {
            keys.retain(|old| *old != key);
            if keys.is_empty() {
                *keys = std::mem::take(&mut freed);
            }
        }
        self.0.insert(control, vec![key]);
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_new_control_does_not_take_a_key_that_the_player_uses() {
        let bindings = <Bindings>::from(BTreeMap::from([(Control::Zoom, vec![Key::new("KeyM")])]));
        assert_eq!(bindings.control_of(&Key::new("KeyM")), Some(Control::Zoom));
    }

    #[test]
    fn binding_a_key_that_is_taken_swaps_the_two() {
        let mut bindings = <Bindings>::default();
        bindings.bind(Control::Jump, Key::new("KeyW"));
        assert_eq!(bindings.control_of(&Key::new("KeyW")), Some(Control::Jump));
        assert_eq!(bindings.control_of(&Key::new("Space")), Some(Control::Forward));
        assert_eq!(bindings.control_of(&Key::new("Digit9")).and_then(Control::slot), Some(8));
    }
}
