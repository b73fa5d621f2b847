//! What a single server has left in its data folder.

use std::{
    fs,
    path::{Path, PathBuf},
};

use loam_store::{AccountStore, DataFolder};

pub(crate) fn has_own_data(data: &Path) -> bool {
    let folder = DataFolder::named(data);
    AccountStore::exists(&folder.accounts())
        || folder.world().is_some()
        || !worlds_in(data).is_empty()
}

/// The name and the folder of each.
pub(crate) fn worlds_in(data: &Path) -> Vec<(String, PathBuf)> {
    let entries = fs::read_dir(data.join("worlds")).into_iter().flatten().flatten();
    let named = entries.filter_map(|it| Some((it.file_name().into_string().ok()?, it.path())));
    named.filter(|(_, dir)| dir.join("world.toml").exists()).collect()
}
