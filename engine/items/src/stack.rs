//! Item stacks.

use std::{collections::BTreeMap, fmt};

use serde::{Deserialize, Serialize};

/// Some items of one kind. A stack holds the item's name, not an id, so that it survives when the
/// game no longer defines the item.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Stack {
    pub name: String,
    pub count: u16,
    /// How worn the item is: 0 is new, and 65,535 is about to break.
    pub wear: u16,
    /// The stack's metadata. Values are bytes, as in Luanti, and need not be UTF-8.
    pub fields: BTreeMap<String, Vec<u8>>,
}

impl Stack {
    /// The field in which a game names a stand-in for an item that it does not define. The item
    /// keeps its own name.
    pub const STAND_IN_FIELD: &str = "#acts_as";
    /// Fields that give one stack its own picture in a slot, its own in the hand, and the `param2` of its node.
    pub const PICTURE_FIELD: &str = "#picture";
    pub const HELD_PICTURE_FIELD: &str = "#held_picture";
    pub const PARAM2_FIELD: &str = "#param2";

    /// A field that begins so adds its number to the item's rating in the group that it then names.
    const BONUS_PREFIX: &str = "#bonus:";
    /// One that begins so has the level of a trait, such as an enchantment. Clients list it by the key `trait-PACK-NAME`.
    const TRAIT_PREFIX: &str = "#trait:";
    /// A bonus in this group makes digging so many hundredths faster.
    pub const HASTE_GROUP: &str = "haste";

    pub fn new(name: impl Into<String>, count: u16) -> Self {
        Self { name: name.into(), count, wear: 0, fields: BTreeMap::new() }
    }

    /// The item that the stack looks and acts like: its stand-in if it has one, and otherwise
    /// itself.
    pub fn kind(&self) -> &str {
        self.text(Self::STAND_IN_FIELD).unwrap_or(&self.name)
    }

    /// A field, if it is text.
    pub fn text(&self, key: &str) -> Option<&str> {
        str::from_utf8(self.fields.get(key)?).ok()
    }

    /// The `param2` with which the stack's node is shown.
    pub fn param2(&self) -> Option<u8> {
        self.text(Self::PARAM2_FIELD)?.parse().ok()
    }

    pub fn bonus(&self, group: &str) -> i32 {
        self.numbers(Self::BONUS_PREFIX).find(|&(known, _)| known == group).map_or(0, |it| it.1)
    }

    pub fn add_bonus(&mut self, group: &str, amount: i32) {
        let sum = self.bonus(group).saturating_add(amount);
        self.fields.insert(format!("{}{group}", Self::BONUS_PREFIX), sum.to_string().into());
    }

    /// Each with its level.
    pub fn traits(&self) -> impl Iterator<Item = (&str, u8)> {
        self.numbers(Self::TRAIT_PREFIX)
    }

    pub fn set_trait(&mut self, name: &str, level: u8) {
        self.fields.insert(format!("{}{name}", Self::TRAIT_PREFIX), level.to_string().into());
    }

    /// The bonuses go too.
    pub fn clear_traits(&mut self) {
        let prefixes = [Self::BONUS_PREFIX, Self::TRAIT_PREFIX];
        self.fields.retain(|key, _| !prefixes.iter().any(|it| key.starts_with(it)));
    }

    /// How a trait's level is written.
    pub fn numeral(level: u8) -> String {
        const ROMAN: [&str; 10] = ["I", "II", "III", "IV", "V", "VI", "VII", "VIII", "IX", "X"];
        let roman = ROMAN.get(usize::from(level).wrapping_sub(1));
        roman.map_or_else(|| level.to_string(), |&it| it.to_owned())
    }

    /// What is left of a time to dig, with this in hand.
    pub fn hastened(&self, seconds: f32) -> f32 {
        seconds / (1.0 + self.bonus(Self::HASTE_GROUP).max(0) as f32 / 100.0)
    }

    fn numbers<T: std::str::FromStr>(
        &self,
        prefix: &'static str,
    ) -> impl Iterator<Item = (&str, T)> {
        let keys = self.fields.keys();
        keys.filter_map(move |key| Some((key.strip_prefix(prefix)?, self.text(key)?.parse().ok()?)))
    }

    /// Every field except the stand-in.
    pub fn own_fields(&self) -> impl Iterator<Item = (&String, &Vec<u8>)> {
        self.fields.iter().filter(|(key, _)| *key != Self::STAND_IN_FIELD)
    }

    pub fn stacks_with(&self, other: &Self) -> bool {
        (&self.name, self.wear, &self.fields) == (&other.name, other.wear, &other.fields)
    }
}

impl fmt::Display for Stack {
    /// `NAME [COUNT [WEAR]]`, leaving out a count of 1 and a wear of 0.
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match (self.count, self.wear) {
            (1, 0) => write!(f, "{}", self.name),
            (count, 0) => write!(f, "{} {count}", self.name),
            (count, wear) => write!(f, "{} {count} {wear}", self.name),
        }
    }
}
