//! What a region or a claim allows.

use strum::{EnumString, IntoStaticStr, VariantArray};

/// A [usable](loam_voxel::NodeDef::usable) node in this group goes by [`Flag::Use`].
pub const USE_GROUP: &str = "#use";
/// One in this group goes by [`Flag::Chests`]. Using a node that is in neither counts as building.
pub const CHEST_GROUP: &str = "#chest";

/// The first four say whether strangers may do something, and the others whether it happens at all.
/// They are stored by their numbers.
#[derive(Clone, Copy, Debug, PartialEq, Eq, EnumString, IntoStaticStr, VariantArray)]
#[strum(serialize_all = "snake_case")]
#[non_exhaustive]
pub enum Flag {
    Build = 0,
    /// Doors, switches and workbenches.
    Use = 1,
    Chests = 2,
    Entry = 3,
    Pvp = 4,
    /// Creatures spawn by themselves.
    Creatures = 5,
    Fire = 6,
}

/// Each flag is on, off or not set.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Flags {
    pub(crate) on: u8,
    pub(crate) off: u8,
}

impl Flags {
    pub fn get(self, flag: Flag) -> Option<bool> {
        let bit = 1 << flag as u8;
        ((self.on | self.off) & bit != 0).then_some(self.on & bit != 0)
    }

    #[must_use]
    pub fn with(self, flag: Flag, value: Option<bool>) -> Self {
        let put =
            |bits: u8, is_set: bool| bits & !(1 << flag as u8) | u8::from(is_set) << flag as u8;
        Self { on: put(self.on, value == Some(true)), off: put(self.off, value == Some(false)) }
    }

    /// Whether strangers may do that. Where they may build, they may use things too, unless a flag says otherwise.
    pub(crate) fn is_open(self, flag: Flag) -> bool {
        match flag {
            Flag::Entry => self.get(flag) != Some(false),
            _ => self.get(flag).or(self.get(Flag::Build)) == Some(true),
        }
    }

    /// Such as `use on, pvp off`.
    pub(crate) fn describe(self) -> String {
        let word = |&flag: &Flag| {
            let state = if self.get(flag)? { "on" } else { "off" };
            Some(format!("{} {state}", <&str>::from(flag)))
        };
        Vec::from_iter(Flag::VARIANTS.iter().filter_map(word)).join(", ")
    }
}
