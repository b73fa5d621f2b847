//! The mods and settings that a world has chosen, kept in Luanti's own files.

use std::{collections::BTreeMap, fs, io, io::Write, path::Path};

use anyhow::{Context, Result};
use atomic_write_file::AtomicWriteFile;
use loam_luanti::Settings;
use loam_protocol::clean_line;

const CHOICES_FILE: &str = "luanti/world.mt";
const SETTINGS_FILE: &str = "luanti/minetest.conf";
const GAME_KEY: &str = "gameid";
const CREATIVE_KEY: &str = "creative_mode";
const MOD_PREFIX: &str = "load_mod_";
const FENCE: &str = Settings::FENCE;

#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct WorldSetup {
    /// Counts only until the world is first opened. Its `world.toml` names the game from then on.
    pub game: Option<String>,
    /// The same holds for this.
    pub is_creative: bool,
    /// The mods that are on, each with a path such as `mods/NAME`, or with `true`.
    pub mods: BTreeMap<String, String>,
    pub settings: BTreeMap<String, String>,
}

impl WorldSetup {
    pub fn read(world: &Path) -> Result<Self> {
        let mut choices = Settings::read(&world.join(CHOICES_FILE))?.into_values();
        let is_off = |value: &str| {
            ["", "false", "nil", "no", "0"].iter().any(|it| it.eq_ignore_ascii_case(value))
        };
        let game = choices.remove(GAME_KEY);
        let is_creative = choices.get(CREATIVE_KEY).is_some_and(|value| !is_off(value));
        let on = choices.into_iter().filter(|(_, value)| !is_off(value));
        let mods = on.filter_map(|(key, path)| Some((key.strip_prefix(MOD_PREFIX)?.into(), path)));
        let settings = Settings::read(&world.join(SETTINGS_FILE))?.into_values();
        Ok(Self { game, is_creative, mods: mods.collect(), settings })
    }

    /// Changes only the lines whose values differ, so that comments and other keys stay.
    pub fn write(&self, world: &Path) -> Result<()> {
        let old = Self::read(world)?;
        update(&world.join(CHOICES_FILE), &old.choices(), &self.choices())?;
        update(&world.join(SETTINGS_FILE), &old.settings, &self.settings)
    }

    fn choices(&self) -> BTreeMap<String, String> {
        let mods = self.mods.iter().map(|(name, at)| (format!("{MOD_PREFIX}{name}"), at.clone()));
        let game = self.game.clone().map(|game| (GAME_KEY.to_owned(), game));
        let mode = self.is_creative.then(|| (CREATIVE_KEY.to_owned(), true.to_string()));
        mods.chain(game).chain(mode).collect()
    }
}

fn update(
    path: &Path,
    old: &BTreeMap<String, String>,
    new: &BTreeMap<String, String>,
) -> Result<()> {
    if old == new {
        return Ok(());
    }
    let is_changed = |key: &str| old.get(key) != new.get(key);
    let write = || {
        let bytes = match fs::read(path) {
            Err(cause) if cause.kind() == io::ErrorKind::NotFound => Vec::new(),
            bytes => bytes?,
        };
        path.parent().map(fs::create_dir_all).transpose()?;
        let mut file = AtomicWriteFile::open(path)?;
        file.write_all(&lines_without(&bytes, is_changed))?;
        for (key, value) in new.iter().filter(|(key, _)| is_changed(key)) {
            match clean_line(value, usize::MAX) {
                // On the key's line, these would swallow the lines after them.
                value if value == "{" || value == FENCE => {
                    writeln!(file, "{key} = {FENCE}\n {value}\n{FENCE}")?;
                }
                value => writeln!(file, "{key} = {value}")?,
            }
        }
        file.commit()
    };
    write().with_context(|| path.display().to_string())
}

/// Works on bytes, so that a comment in another encoding survives.
fn lines_without(bytes: &[u8], is_dropped: impl Fn(&str) -> bool) -> Vec<u8> {
    let (mut kept, mut groups) = (Vec::new(), Vec::new());
    let (mut is_fenced, mut drops) = (false, false);
    for line in bytes.split_inclusive(|&byte| byte == b'\n') {
        let text = String::from_utf8_lossy(line);
        let text = text.trim_start_matches('\u{feff}').trim();
        match text.split_once('=').map(|(key, value)| (key.trim(), value.trim())) {
            _ if is_fenced => is_fenced = text != FENCE,
            Some((key, value)) if !text.starts_with('#') => {
                let name = [&groups[..], &[key.to_owned()]].concat().join(".");
                (is_fenced, drops) = (value == FENCE, value != "{" && is_dropped(&name));
                groups.extend((value == "{").then(|| key.to_owned()));
            }
            _ => {
                drops = false;
                groups.pop_if(|_| text == "}");
            }
        }
        if !drops {
            kept.extend(line);
        }
    }
    if kept.last().is_some_and(|&byte| byte != b'\n') {
        kept.push(b'\n');
    }
    kept
}
