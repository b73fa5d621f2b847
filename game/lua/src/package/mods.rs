//! Which mods a world has, and the order in which they load.

use std::{
    collections::{BTreeMap, BTreeSet},
    io::ErrorKind,
    path::{Path, PathBuf},
};

use loam_content::{
    Mod, WorldSetup, find_mods, skipped_folder_warnings, stray_file_warnings, subfolders,
};
use loam_luanti::{MODS_OFF_FILE, REPORT_FILE};

use super::{CHOICES_FILE, MODS_MENU, Values, WORLD_FOLDER, WORLD_MODS_FOLDER};

/// A mod in a later folder takes the place of one of its name in an earlier one. What is no mod is named in `warnings`.
pub(super) fn in_folders(
    folders: &[PathBuf],
    warnings: &mut Vec<String>,
) -> Result<Vec<Mod>, String> {
    let mut mods = Vec::<Mod>::new();
    for folder in folders {
        warnings.extend(stray_file_warnings(folder));
        add_all(&mut mods, subfolders(folder), warnings)?;
    }
    Ok(mods)
}

/// Adds a world's `worldmods`, but for those that an import has brought from another game.
pub(super) fn add_own_of_overlay(
    mods: &mut Vec<Mod>,
    world_dir: &Path,
    warnings: &mut Vec<String>,
) -> Result<(), String> {
    let folder = world_dir.join(WORLD_MODS_FOLDER);
    warnings.extend(stray_file_warnings(&folder));
    let (mut dirs, list) = (subfolders(&folder), world_dir.join(MODS_OFF_FILE));
    let name = |dir: &PathBuf| dir.file_name().unwrap_or_default().to_string_lossy().into_owned();
    match std::fs::read(&list) {
        Ok(bytes) => {
            let text = String::from_utf8_lossy(&bytes);
            let off = Vec::from_iter(text.trim_start_matches('\u{feff}').lines().map(str::trim));
            dirs.retain(|dir| !off.iter().any(|it| it.eq_ignore_ascii_case(&name(dir))));
        }
        Err(cause)
            if cause.kind() != ErrorKind::NotFound && cause.kind() != ErrorKind::NotADirectory =>
        {
            return Err(format!("{}: {cause}", list.display()));
        }
        // Loam 0.1 wrote no list.
        Err(_) if !dirs.is_empty() && is_imported(world_dir)? => {
            let names = Vec::from_iter(dirs.drain(..).map(|dir| name(&dir))).join(", ");
            tracing::warn!(
                "the mods of this imported world are off: {names}; to turn any on, make {} and list there those that stay off",
                list.display()
            );
        }
        Err(_) => {}
    }
    add_all(mods, dirs, warnings)
}

/// Luanti's own `world.mt` names a database.
fn is_imported(world_dir: &Path) -> Result<bool, String> {
    Ok(world_dir.with_file_name(REPORT_FILE).exists()
        || super::read_values(&world_dir.join(CHOICES_FILE))?.contains_key("backend"))
}

fn add_all(
    mods: &mut Vec<Mod>,
    dirs: Vec<PathBuf>,
    warnings: &mut Vec<String>,
) -> Result<(), String> {
    warnings.extend(dirs.iter().flat_map(|dir| skipped_folder_warnings(dir)));
    let found = dirs.into_iter().flat_map(|dir| find_mods(&dir));
    let mut found = found.collect::<Result<Vec<_>, _>>().map_err(|it| format!("{it:#}"))?;
    found.sort_by_key(|it| !it.is_in_pack);
    let mut seen = BTreeMap::<_, Mod>::new();
    for new in found {
        if let Some(other) =
            seen.insert(new.name.clone(), new.clone()).filter(|it| it.is_in_pack == new.is_in_pack)
        {
            return Err(format!(
                "two mods are named {}: {} and {}",
                new.name,
                other.dir.display(),
                new.dir.display()
            ));
        }
        add(mods, new);
    }
    Ok(())
}

fn add(mods: &mut Vec<Mod>, new: Mod) {
    match mods.iter_mut().find(|it| it.name == new.name) {
        Some(old) => *old = new,
        None => mods.push(new),
    }
}

/// Adds the mods that a `world.mt` turns on. Of several with one name, that at the path which the file gives
/// is taken, or else that in the earliest folder.
pub(super) fn add_chosen(
    mods: &mut Vec<Mod>,
    world: &Path,
    folders: &[PathBuf],
) -> Result<(), String> {
    let mut chosen = WorldSetup::read(world).map_err(|cause| format!("{cause:#}"))?.mods;
    if chosen.is_empty() {
        return Ok(());
    }
    let dirs = folders.iter().flat_map(|folder| subfolders(folder));
    // A broken mod that the world does not use must not keep it from opening.
    let installed = Vec::from_iter(dirs.flat_map(|dir| find_mods(&dir)).flatten());
    let mut taken = BTreeSet::new();
    for (name, path) in &chosen {
        // The path's first part names one of Luanti's own folders, such as `mods` or `share`.
        let inside = PathBuf::from_iter(path.split(['/', '\\']).skip(1));
        let is_at_path = |it: &Mod| folders.iter().any(|dir| dir.join(&inside) == it.path);
        let named = installed.iter().enumerate().filter(|(_, it)| it.name == *name);
        taken.extend(named.min_by_key(|(_, it)| !is_at_path(it)).map(|(index, _)| index));
    }
    taken.into_iter().for_each(|index| add(mods, installed[index].clone()));
    chosen.retain(|name, _| mods.iter().all(|it| it.name != *name));
    if chosen.is_empty() {
        return Ok(());
    }
    let missing = Vec::from_iter(chosen.into_keys());
    let refusal = format!(
        "this world uses mods that are not installed: {}; install them, or turn them off {MODS_MENU}, or in {}",
        missing.join(", "),
        world.join(WORLD_FOLDER).join(CHOICES_FILE).display()
    );
    Err([vec![refusal], mistakes_about(&missing, folders)].concat().join("\n"))
}

/// What is wrong with each thing in the folders that has one of the names, and is not found as a mod.
fn mistakes_about(names: &[String], folders: &[PathBuf]) -> Vec<String> {
    // By the text after the folder, since two of the folders may be the same one.
    let mut found = BTreeMap::new();
    for folder in folders {
        let (dirs, prefix) = (subfolders(folder), folder.display().to_string());
        let skipped = dirs.iter().flat_map(|dir| skipped_folder_warnings(dir));
        let broken = dirs.iter().flat_map(|dir| find_mods(dir)).filter_map(Result::err);
        let broken = broken.map(|cause| format!("{cause:#}"));
        for line in stray_file_warnings(folder).into_iter().chain(skipped).chain(broken) {
            let rest = line.strip_prefix(&prefix).unwrap_or(&line).to_owned();
            let mut words = rest.split(|it: char| !it.is_alphanumeric() && it != '_');
            if words.any(|word| names.iter().any(|name| name.eq_ignore_ascii_case(word))) {
                found.entry(rest).or_insert(line);
            }
        }
    }
    found.into_values().collect()
}

pub(super) fn in_load_order(mut mods: Vec<Mod>, game: &Values) -> Result<Vec<Mod>, String> {
    let mut take = |key: &str| {
        let Some(name) = game.get(key).filter(|it| !it.is_empty()) else { return Ok(None) };
        let index = mods.iter().position(|it| it.name == *name);
        index
            .map(|index| Some(mods.remove(index)))
            .ok_or_else(|| format!("the game's {key}, {name}, is missing"))
    };
    let (first, last) = (take("first_mod")?, take("last_mod")?);
    if let Some(first) = first.as_ref().filter(|it| !it.depends.is_empty()) {
        return Err(format!("the game's first_mod, {}, cannot depend on other mods", first.name));
    }
    let mut ordered = sort(first, mods)?;
    if let Some(last) = last {
        check_needs(&last, &ordered.iter().map(|it| it.name.clone()).collect())?;
        ordered.push(last);
    }
    Ok(ordered)
}

fn check_needs(dependant: &Mod, present: &BTreeSet<String>) -> Result<(), String> {
    let missing = Vec::from_iter(dependant.depends.difference(present).map(String::as_str));
    match missing[..] {
        [] => Ok(()),
        _ => Err(format!(
            "the mod {} needs mods that are missing or turned off: {}",
            dependant.name,
            missing.join(", ")
        )),
    }
}

/// Luanti's order, on which mods that fail to declare a dependency rely: the last that is free goes first.
fn sort(first: Option<Mod>, mods: Vec<Mod>) -> Result<Vec<Mod>, String> {
    let present = BTreeSet::from_iter(mods.iter().chain(&first).map(|it| it.name.clone()));
    mods.iter().try_for_each(|it| check_needs(it, &present))?;
    let awaited = |it: &Mod| {
        let is_awaited = |name: &&String| {
            present.contains(*name) && first.as_ref().is_none_or(|first| first.name != **name)
        };
        BTreeSet::from_iter(it.depends.union(&it.optional_depends).filter(is_awaited).cloned())
    };
    let mut waiting = Vec::from_iter(mods.into_iter().map(|it| (awaited(&it), it)));
    let (mut ordered, mut free) = (Vec::from_iter(first), Vec::new());
    loop {
        free.extend(waiting.extract_if(.., |(awaited, _)| awaited.is_empty()).map(|(_, it)| it));
        let Some(next) = free.pop() else { break };
        for (awaited, _) in &mut waiting {
            awaited.remove(&next.name);
        }
        ordered.push(next);
    }
    let stuck = Vec::from_iter(waiting.iter().map(|(_, it)| it.name.as_str()));
    match stuck[..] {
        [] => Ok(ordered),
        _ => Err(format!(
            "these mods depend on each other in a circle, or on mods that do: {}",
            stuck.join(", ")
        )),
    }
}
