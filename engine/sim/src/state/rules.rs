//! A world's difficulty, and the game rules that have been set in it.

use std::collections::BTreeMap;

use crate::content::Rule;

/// The engine only stores the difficulty. What it means is up to the game.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub enum Difficulty {
    Peaceful,
    Easy,
    #[default]
    Normal,
    Hard,
}

/// Game rules are saved with the world.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct GameRules {
    pub(crate) difficulty: Difficulty,
    /// The rules that have been set. A flag is 0 or 1.
    pub(crate) values: BTreeMap<String, u32>,
}

impl GameRules {
    /// Any rule that is not among `values` has its default.
    pub fn new(difficulty: Difficulty, values: BTreeMap<String, u32>) -> Self {
        Self { difficulty, values }
    }

    /// The rule's value, or else its default among those `declared`, or else 0.
    pub(crate) fn get(&self, name: &str, declared: &BTreeMap<String, Rule>) -> u32 {
        self.values.get(name).copied().unwrap_or_else(|| match declared.get(name) {
            Some(&Rule::Flag(default)) => default.into(),
            Some(&Rule::Number { default, .. }) => default,
            None => 0,
        })
    }
}
