//! Finding mods, and the order in which they load.

use std::{
    collections::{BTreeMap, BTreeSet},
    fs,
    path::{Path, PathBuf},
};

use super::{Values, read_values};

/// Packs that are nested deeper are taken to be a loop of links.
const PACK_DEPTH_MAX: usize = 16;

#[derive(Clone, Debug, serde::Serialize)]
pub(crate) struct Mod {
    pub(crate) name: String,
    pub(crate) dir: PathBuf,
    #[serde(skip)]
    needs: BTreeSet<String>,
    #[serde(skip)]
    may_use: BTreeSet<String>,
    #[serde(skip)]
    is_in_pack: bool,
}

/// In order of name, without hidden ones. A folder that cannot be read has none.
pub(super) fn subfolders(dir: &Path) -> Vec<PathBuf> {
    let entries = fs::read_dir(dir).into_iter().flatten().flatten();
    let shown = entries.filter(|it| !it.file_name().as_encoded_bytes().starts_with(b"."));
    let mut dirs = Vec::from_iter(shown.map(|it| it.path()).filter(|it| it.is_dir()));
    dirs.sort();
    dirs
}

/// A mod in a later folder takes the place of one of its name in an earlier one.
pub(super) fn in_folders(folders: &[PathBuf]) -> Result<Vec<Mod>, String> {
    let mut mods = Vec::<Mod>::new();
    for folder in folders {
        let mut found = Vec::new();
        collect(folder, 0, &mut found)?;
        found.sort_by_key(|it| !it.is_in_pack);
        let mut seen = BTreeMap::<_, Mod>::new();
        for new in found {
            if let Some(other) = seen
                .insert(new.name.clone(), new.clone())
                .filter(|it| it.is_in_pack == new.is_in_pack)
            {
                return Err(format!(
                    "two mods are named {}: {} and {}",
                    new.name,
                    other.dir.display(),
                    new.dir.display()
                ));
            }
            add(&mut mods, new);
        }
    }
    Ok(mods)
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
    file: &Path,
    folders: &[PathBuf],
) -> Result<(), String> {
    let values = read_values(file)?;
    let is_off = |value: &str| {
        ["", "false", "nil", "no", "0"].iter().any(|it| it.eq_ignore_ascii_case(value))
    };
    let chosen = values.iter().filter(|(_, value)| !is_off(value));
    let mut chosen = BTreeMap::from_iter(
        chosen.filter_map(|(key, value)| Some((key.strip_prefix("load_mod_")?, value))),
    );
    if chosen.is_empty() {
        return Ok(());
    }
    let mut installed = Vec::new();
    for folder in folders {
        for dir in subfolders(folder) {
            // A broken mod that the world does not use must not keep it from opening.
            _ = collect_one(&dir, 0, &mut installed);
        }
    }
    let mut taken = BTreeSet::new();
    for (&name, path) in &chosen {
        // The path's first part names one of Luanti's own folders, such as `mods` or `share`.
        let inside = PathBuf::from_iter(path.split(['/', '\\']).skip(1));
        let is_at_path = |it: &Mod| {
            folders.iter().any(|dir| dir.join(&inside).canonicalize().is_ok_and(|at| at == it.dir))
        };
        let named = installed.iter().enumerate().filter(|(_, it)| it.name == name);
        taken.extend(named.min_by_key(|(_, it)| !is_at_path(it)).map(|(index, _)| index));
    }
    taken.into_iter().for_each(|index| add(mods, installed[index].clone()));
    chosen.retain(|name, _| mods.iter().all(|it| it.name != *name));
    match Vec::from_iter(chosen.into_keys())[..] {
        [] => Ok(()),
        ref missing => Err(format!(
            "this world uses mods that are not installed: {}; install them, or turn them off in {}",
            missing.join(", "),
            file.display()
        )),
    }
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
    if let Some(first) = first.as_ref().filter(|it| !it.needs.is_empty()) {
        return Err(format!("the game's first_mod, {}, cannot depend on other mods", first.name));
    }
    let mut ordered = sort(first, mods)?;
    if let Some(last) = last {
        check_needs(&last, &ordered.iter().map(|it| it.name.clone()).collect())?;
        ordered.push(last);
    }
    Ok(ordered)
}

fn collect(folder: &Path, depth: usize, found: &mut Vec<Mod>) -> Result<(), String> {
    subfolders(folder).iter().try_for_each(|dir| collect_one(dir, depth, found))
}

fn collect_one(dir: &Path, depth: usize, found: &mut Vec<Mod>) -> Result<(), String> {
    if ["modpack.conf", "modpack.txt"].iter().any(|file| dir.join(file).is_file()) {
        if depth == PACK_DEPTH_MAX {
            return Err(format!(
                "{}: packs of mods are nested more than {PACK_DEPTH_MAX} deep",
                dir.display()
            ));
        }
        collect(dir, depth + 1, found)?;
    } else if dir.join("init.lua").is_file() {
        found.push(read(dir, depth > 0)?);
    }
    Ok(())
}

fn read(dir: &Path, is_in_pack: bool) -> Result<Mod, String> {
    let about = read_values(&dir.join("mod.conf"))?;
    let folder = dir.file_name().unwrap_or_default().to_string_lossy();
    let name = about.get("name").map_or(&*folder, String::as_str).to_owned();
    if name.is_empty()
        || !name.bytes().all(|it| it.is_ascii_lowercase() || it.is_ascii_digit() || it == b'_')
    {
        return Err(format!(
            "{}: a mod's name has only a to z, digits and _, unlike {name:?}",
            dir.display()
        ));
    }
    let names = |key| {
        about
            .get(key)
            .into_iter()
            .flat_map(|it| it.split(','))
            .map(str::trim)
            .filter(|it| !it.is_empty())
    };
    let [mut needs, mut may_use] = ["depends", "optional_depends"]
        .map(|key| BTreeSet::from_iter(names(key).map(str::to_owned)));
    if !about.contains_key("depends") && !about.contains_key("optional_depends") {
        let list = fs::read(dir.join("depends.txt")).unwrap_or_default();
        for line in String::from_utf8_lossy(&list)
            .trim_start_matches('\u{feff}')
            .lines()
            .map(str::trim)
            .filter(|it| !it.is_empty())
        {
            match line.strip_suffix('?') {
                Some(optional) => may_use.insert(optional.trim().to_owned()),
                None => needs.insert(line.to_owned()),
            };
        }
    }
    let dir = dir.canonicalize().map_err(|cause| format!("{}: {cause}", dir.display()))?;
    Ok(Mod { name, dir, needs, may_use, is_in_pack })
}

fn check_needs(dependant: &Mod, present: &BTreeSet<String>) -> Result<(), String> {
    let missing = Vec::from_iter(dependant.needs.difference(present).map(String::as_str));
    match missing[..] {
        [] => Ok(()),
        _ => Err(format!(
            "the mod {} needs mods that are missing: {}",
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
        BTreeSet::from_iter(it.needs.union(&it.may_use).filter(is_awaited).cloned())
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
