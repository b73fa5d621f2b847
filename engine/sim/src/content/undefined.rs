//! Stored names that the game does not define: those of an import, and those of packs that are missing.

use std::collections::{BTreeMap, BTreeSet};

use loam_voxel::{NameTable, NodeDef};

/// A world's names that its game does not define.
#[derive(Default)]
pub struct Undefined {
    /// Nodes that the world had before the game first opened it.
    pub imported: BTreeSet<String>,
    /// Nodes that the game has defined here, and no longer does.
    pub missing: BTreeSet<String>,
    /// The prefixes of which the game has defined nodes or items here, and now defines none.
    pub missing_prefixes: BTreeSet<String>,
}

impl Undefined {
    /// A game's names are added after those that are there, so what comes before all of them came with the world.
    pub(crate) fn among(stored: &NameTable, defs: &[NodeDef]) -> Self {
        let defined = BTreeSet::from_iter(defs.iter().map(|def| &def.name));
        let names = stored.names().get(NameTable::default().names().len()..).unwrap_or_default();
        let (imported, rest) =
            names.split_at(names.iter().take_while(|it| !defined.contains(it)).count());
        Self {
            imported: imported.iter().cloned().collect(),
            missing: rest.iter().filter(|it| !defined.contains(it)).cloned().collect(),
            missing_prefixes: BTreeSet::new(),
        }
    }

    pub(crate) fn names(&self) -> impl Iterator<Item = &String> {
        self.imported.iter().chain(&self.missing)
    }

    pub fn has_node(&self, name: &str) -> bool {
        self.imported.contains(name) || self.missing.contains(name)
    }

    pub(crate) fn stand_ins(
        &self,
        find: impl Fn(&str, bool) -> Option<String>,
    ) -> BTreeMap<String, String> {
        let imported = self.imported.iter().map(|name| (name, find(name, false)));
        let missing = self.missing.iter().map(|name| (name, find(name, true)));
        imported.chain(missing).filter_map(|(name, it)| Some((name.clone(), it?))).collect()
    }
}
