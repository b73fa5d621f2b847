//! The mods in a data folder's `worldmods/`. They do not go with a world, so the world notes which it has had.

use std::{
    collections::{BTreeMap, BTreeSet},
    fs,
    path::Path,
};

use loam_cluster::Cluster;
use loam_sim::Fields;

/// In the world's storage, as JSON: each mod's folder, with the server that last ran the world with it.
/// A single server has the empty name.
const MODS_KEY: &str = "#server-mods";
/// A mod or a modpack has one of these.
const MOD_FILES: [&str; 3] = ["init.lua", "modpack.conf", "modpack.txt"];

/// The names of the folders of mods in `dir`'s `worldmods/`.
pub(crate) fn installed(dir: &Path) -> BTreeSet<String> {
    let entries = fs::read_dir(dir.join("worldmods")).into_iter().flatten().flatten();
    let mods = entries.filter(|it| MOD_FILES.iter().any(|file| it.path().join(file).exists()));
    let names = mods.filter_map(|it| it.file_name().into_string().ok());
    names.filter(|it| !it.starts_with('.')).collect()
}

/// Each mod that the world is played with, and the server that last ran the world with it.
pub(crate) fn noted(storage: &Fields) -> BTreeMap<String, String> {
    storage.get(MODS_KEY).and_then(|it| serde_json::from_slice(it).ok()).unwrap_or_default()
}

/// Notes the mods with which the world opens, and returns a warning if it lacks any that it has had.
pub(crate) fn note(
    storage: &mut Fields,
    world: &Path,
    data: &Path,
    cluster: Option<&Cluster>,
) -> Option<String> {
    let (here, own) = (installed(data), installed(&world.join("luanti")));
    let mut mods = noted(storage);
    mods.retain(|name, _| !here.contains(name) && !own.contains(name));
    let missing = Vec::from_iter(mods.keys().map(String::as_str)).join(", ");
    // One that has gone from the very server that had it was removed on purpose, and is named only once.
    let server = cluster.map_or("", Cluster::server);
    let was_here = |last: &str| {
        cluster.is_none_or(|it| last == server || (last.is_empty() && it.is_founder()))
    };
    mods.retain(|_, last| !was_here(last));
    mods.extend((&here - &own).into_iter().map(|it| (it, server.to_owned())));
    if mods.is_empty() {
        storage.remove(MODS_KEY);
    } else {
        storage.insert(MODS_KEY.to_owned(), serde_json::to_vec(&mods).unwrap_or_default());
    }
    (!missing.is_empty()).then(|| {
        format!(
            "this world was played with mods that this server's worldmods/ lacks; they are off, \
             and what they have stored is kept: {missing}"
        )
    })
}
