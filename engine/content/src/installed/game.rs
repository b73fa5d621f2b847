//! What a game lets a new world choose.

use std::collections::BTreeMap;

use loam_luanti::Settings;

use super::{Kind, Package, names_in, read_text};

/// Those of Luanti's generators that Loam has, with the default first.
const GENERATORS: [&str; 5] = ["v7", "valleys", "carpathian", "flat", "singlenode"];

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Game {
    /// Values of `mg_name`, with the game's default first. Empty if the game allows none that Loam has.
    pub generators: Vec<String>,
    /// The game's `minetest.conf`, which overrides the defaults in `settingtypes.txt`.
    pub defaults: BTreeMap<String, String>,
    /// Settings that the game does not let the player choose.
    pub fixed: BTreeMap<String, bool>,
}

impl Game {
    pub fn read(package: &Package) -> Self {
        let about = Kind::Game.read_conf(&package.dir);
        let defaults = Settings::parse(&read_text(&package.dir.join("minetest.conf")));
        let [allowed, disallowed] = ["allowed_mapgens", "disallowed_mapgens"]
            .map(|key| Vec::from_iter(names_in(about.text(key))));
        let is_offered =
            |it: &&str| (allowed.is_empty() || allowed.contains(it)) && !disallowed.contains(it);
        let mut generators = Vec::from_iter(GENERATORS.into_iter().filter(is_offered));
        let default = about.text("default_mapgen").or(defaults.text("mg_name"));
        generators.sort_by_key(|&it| Some(it) != default);
        let fixed = names_in(about.text("disabled_settings"))
            .map(|key| (key.trim_start_matches('!').to_owned(), key.starts_with('!')));
        Self {
            generators: generators.into_iter().map(str::to_owned).collect(),
            fixed: fixed.collect(),
            defaults: defaults.into_values(),
        }
    }
}
