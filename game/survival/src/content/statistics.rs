//! The names of the statistics, which advancements may ask for.

/// The count of each kind of creature that was slain has this before the kind's full name.
pub(crate) const SLAIN_PREFIX: &str = "slain:";
/// In the order in which they are shown.
pub(crate) const COUNTED: [&str; 13] = [
    "seconds",
    "travelled",
    "dug",
    "placed",
    "slain",
    "deaths",
    "nights",
    "caught",
    "bred",
    "tamed",
    "traded",
    "enchanted",
    "drunk",
];

const MILESTONES: [&str; 4] = ["underworld", "end", "dragon", "hero"];

pub(super) fn is_known(name: &str) -> bool {
    COUNTED.contains(&name) || MILESTONES.contains(&name) || name.starts_with(SLAIN_PREFIX)
}
