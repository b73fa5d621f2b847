//! What a game decides about a player's camera and screen.

use glam::Vec3;
use loam_items::HOTBAR_SLOTS;
use serde::{Deserialize, Serialize};

/// The longest hotbar.
pub const HOTBAR_SLOTS_MAX: u8 = 32;

/// The default leaves everything to the player.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct Outlook {
    pub field_of_view: FieldOfView,
    /// How long a change of the field of view takes.
    pub zoom_s: f32,
    /// Where the camera is from the eye, with z ahead: in first person, from behind, and from in front.
    pub camera_offsets: [Vec3; 3],
    /// Which of those three the player may choose.
    pub perspectives: [bool; 3],
    /// How many slots of the main list can be taken in hand.
    pub hotbar_slots: u8,
    pub shows_crosshair: bool,
    pub shows_hand: bool,
    pub shows_chat: bool,
    /// Whether an item is named as it is taken in hand.
    pub names_held: bool,
    /// Whether the debug screen says where the player is.
    pub shows_position: bool,
    /// Whether entities are aimed at from as far as nodes are, and not only within [`ENTITY_REACH`](crate::ENTITY_REACH).
    pub has_one_reach: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub enum FieldOfView {
    /// A factor on the player's own.
    Times(f32),
    Degrees(f32),
}

impl Default for Outlook {
    fn default() -> Self {
        Self {
            field_of_view: FieldOfView::Times(1.0),
            zoom_s: 0.0,
            camera_offsets: [Vec3::ZERO; 3],
            perspectives: [true; 3],
            hotbar_slots: HOTBAR_SLOTS as u8,
            shows_crosshair: true,
            shows_hand: true,
            shows_chat: true,
            names_held: true,
            shows_position: true,
            has_one_reach: false,
        }
    }
}
