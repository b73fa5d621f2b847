//! Folders whose entries have nothing to inherit: a later one simply replaces an earlier one of its name.

use serde::de::DeserializeOwned;

use super::{
    pack::Pack,
    source::{ContentError, Name, Source},
};

/// More entries of one kind are refused.
const ENTRIES_MAX: usize = 1024;

/// A replacement keeps the place of the old entry.
pub(super) fn load<E: DeserializeOwned, T>(
    packs: &[Pack],
    folder: &str,
    mut read: impl FnMut(&Source, &Name, E) -> Result<T, ContentError>,
) -> Result<Vec<T>, ContentError> {
    let mut all = Vec::<(String, T)>::new();
    for source in packs.iter().flat_map(|pack| pack.sources(folder)) {
        for (name, entry) in source.entries::<E>()? {
            let (full, value) = (source.new_name(&name)?, read(source, &name, entry)?);
            match all.iter_mut().find(|(known, _)| *known == full) {
                Some((_, old)) => *old = value,
                None => all.push((full, value)),
            }
            source.require(all.len() <= ENTRIES_MAX, &name, || {
                format!("more than {ENTRIES_MAX} entries in {folder}/")
            })?;
        }
    }
    Ok(all.into_iter().map(|(_, value)| value).collect())
}

/// The full name of an item that must exist.
pub(super) fn item(
    items: &super::items::ItemIndex,
    source: &Source,
    name: &Name,
) -> Result<String, ContentError> {
    Ok(items.find(source, name, name.get_ref())?.name.clone())
}
