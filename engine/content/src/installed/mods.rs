//! Single mods, and packs of them.

use std::{
    collections::BTreeSet,
    path::{Path, PathBuf},
};

use anyhow::{Context, Result, anyhow, ensure};
use loam_luanti::Settings;

use super::{folder_name, names_in, read_text, subfolders};

/// Packs that are nested deeper are taken to be a loop of links.
pub(super) const PACK_DEPTH_MAX: usize = 16;

/// Only the name and the folder are serialized.
#[derive(Clone, Debug, serde::Serialize)]
pub struct Mod {
    pub name: String,
    /// Without links.
    pub dir: PathBuf,
    #[serde(skip)]
    pub depends: BTreeSet<String>,
    #[serde(skip)]
    pub optional_depends: BTreeSet<String>,
    #[serde(skip)]
    pub is_in_pack: bool,
    /// The folder as it was reached.
    #[serde(skip)]
    pub path: PathBuf,
}

/// The mod in that folder, or those of the pack in it.
pub fn find_mods(dir: &Path) -> Vec<Result<Mod>> {
    let mut found = Vec::new();
    if let Err(cause) = collect(dir, 0, &mut found) {
        found.push(Err(cause));
    }
    found
}

pub(super) fn is_pack(dir: &Path) -> bool {
    ["modpack.conf", "modpack.txt"].iter().any(|file| dir.join(file).is_file())
}

fn collect(dir: &Path, depth: usize, found: &mut Vec<Result<Mod>>) -> Result<()> {
    if is_pack(dir) {
        ensure!(
            depth < PACK_DEPTH_MAX,
            "{}: packs of mods are nested more than {PACK_DEPTH_MAX} deep",
            dir.display()
        );
        subfolders(dir).iter().try_for_each(|inner| collect(inner, depth + 1, found))?;
    } else if is_mod(dir) {
        found.push(read(dir, depth > 0));
    }
    Ok(())
}

pub(super) fn is_mod(dir: &Path) -> bool {
    dir.join("init.lua").is_file()
}

fn read(dir: &Path, is_in_pack: bool) -> Result<Mod> {
    let about = Settings::read(&dir.join("mod.conf"))?;
    let name = about.text("name").map_or_else(|| folder_name(dir), str::to_owned);
    if name.is_empty()
        || !name.bytes().all(|it| it.is_ascii_lowercase() || it.is_ascii_digit() || it == b'_')
    {
        let unquoted = name.trim_matches(['"', '\'']);
        let wrong = match about.text("name") {
            Some(_) if unquoted != name => format!("{name} in its mod.conf; leave out the quotes"),
            Some(_) => format!("{name:?} in its mod.conf"),
            None => format!("{name:?}; rename the folder, or set `name` in its mod.conf"),
        };
        let cause = anyhow!("a mod's name has only a to z, digits and _, unlike {wrong}");
        return Err(cause.context(dir.display().to_string()));
    }
    let lists = ["depends", "optional_depends"].map(|key| about.text(key));
    let [mut depends, mut optional_depends] =
        lists.map(|list| BTreeSet::from_iter(names_in(list).map(str::to_owned)));
    if lists == [None, None] {
        let list = read_text(&dir.join("depends.txt"));
        for line in list.lines().map(str::trim).filter(|it| !it.is_empty()) {
            match line.strip_suffix('?') {
                Some(optional) => optional_depends.insert(optional.trim().to_owned()),
                None => depends.insert(line.to_owned()),
            };
        }
    }
    let real = dir.canonicalize().with_context(|| dir.display().to_string())?;
    Ok(Mod { name, dir: real, depends, optional_depends, is_in_pack, path: dir.to_owned() })
}
