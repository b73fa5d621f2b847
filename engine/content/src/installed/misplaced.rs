//! What lies among mods and is none, so that whoever put it there can be told why it does not load.

use std::{fs, path::Path};

use super::{
    folder_name,
    mods::{PACK_DEPTH_MAX, is_mod, is_pack},
    subfolders,
};

const ARCHIVE_ENDINGS: [&str; 6] = [".zip", ".tar", ".tar.gz", ".tgz", ".7z", ".rar"];

/// A warning for each archive and each script that lies directly in a folder of mods.
pub fn stray_file_warnings(folder: &Path) -> Vec<String> {
    let warning = |name: &String| {
        let cause = match name.to_lowercase() {
            name if ARCHIVE_ENDINGS.iter().any(|it| name.ends_with(it)) => {
                "it is an archive; unpack it there"
            }
            name if name.ends_with(".lua") => "a mod is a folder of its own, with an init.lua",
            _ => return None,
        };
        Some(not_loaded(&folder.join(name), cause))
    };
    file_names(folder).iter().filter_map(warning).collect()
}

/// A warning if [`find_mods`](super::find_mods) skips the folder, or one for each mod of its pack that is skipped.
pub fn skipped_folder_warnings(dir: &Path) -> Vec<String> {
    let mut warnings = Vec::new();
    collect(dir, 0, &mut warnings);
    warnings
}

/// Returns `None` at a loop of links, which `find_mods` reports.
fn collect(dir: &Path, depth: usize, warnings: &mut Vec<String>) -> Option<()> {
    if is_pack(dir) {
        (depth < PACK_DEPTH_MAX).then_some(())?;
        subfolders(dir).iter().try_for_each(|inner| collect(inner, depth + 1, warnings))?;
    } else if !is_mod(dir) {
        // A pack may have other folders, such as its documentation.
        let cause = mistake_in(dir).or_else(|| (depth == 0).then(|| "it has no init.lua".into()));
        warnings.extend(cause.map(|cause| not_loaded(dir, &cause)));
    }
    Some(())
}

/// `None` if nothing shows that the folder is meant as a mod.
fn mistake_in(dir: &Path) -> Option<String> {
    let is_script = |name: &String| name.to_lowercase().starts_with("init.lua");
    let inner = subfolders(dir).into_iter().filter(|it| is_mod(it) || is_pack(it));
    let inner = Vec::from_iter(inner.map(|it| folder_name(&it))).join(", ");
    if let Some(name) = file_names(dir).into_iter().find(is_script) {
        Some(format!("it has no init.lua; rename {name} to that"))
    } else if !inner.is_empty() {
        Some(format!(
            "it has no init.lua, and what it holds is one folder too deep; move up {inner}"
        ))
    } else {
        dir.join("mod.conf").is_file().then(|| "it has a mod.conf, but no init.lua".to_owned())
    }
}

fn not_loaded(path: &Path, cause: &str) -> String {
    format!("{} is not loaded as a mod: {cause}", path.display())
}

/// In order of name, without hidden ones.
fn file_names(dir: &Path) -> Vec<String> {
    let paths = fs::read_dir(dir).into_iter().flatten().flatten().map(|it| it.path());
    let mut names = Vec::from_iter(paths.filter(|it| it.is_file()).map(|it| folder_name(&it)));
    names.retain(|name| !name.starts_with('.'));
    names.sort();
    names
}
