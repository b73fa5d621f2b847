//! The boxes of the player model.

use crate::figure::Part;

pub(super) const MODEL: &str = include_str!("../../../../game/survival/content/models/player.toml");

pub(super) const TORSO: Part = Part("torso", 0);
pub(super) const SCARF: Part = Part("torso", 1);
pub(super) const PACK: Part = Part("torso", 2);
pub(super) const BEDROLL: Part = Part("torso", 3);
pub(super) const HEAD: Part = Part("head", 0);
pub(super) const HAIR: Part = Part("head", 1);
pub(super) const NOSE: Part = Part("head", 2);
pub(super) const BRIM: Part = Part("head", 3);
pub(super) const BUN: Part = Part("head", 4);
pub(super) const PONYTAIL: Part = Part("ponytail", 0);
pub(super) const ARM: Part = Part("right_arm", 0);
pub(super) const THIGH: Part = Part("right_thigh", 0);
pub(super) const SHIN: Part = Part("right_shin", 0);
pub(super) const TOE: Part = Part("right_shin", 1);
