//! Stored names that the game does not define: those of an import, and those of packs that are missing.

use std::collections::{BTreeMap, BTreeSet};

use loam_voxel::{NameTable, NodeDef};

use crate::{Game, World};

/// In the world's storage: the prefixes of all names that its game has ever defined, with spaces between.
const PREFIXES_KEY: &str = "#prefixes";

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

    pub(crate) fn stand_ins(&self, game: &dyn Game) -> BTreeMap<String, String> {
        let imported = self.imported.iter().map(|name| (name, game.stand_in(name)));
        let missing = self.missing.iter().map(|name| (name, game.stand_in_for_missing(name)));
        imported.chain(missing).filter_map(|(name, it)| Some((name.clone(), it?))).collect()
    }
}

impl World {
    /// Items are stored by name, with no table, so only this tells that a pack of items has gone.
    pub(crate) fn note_prefixes(&mut self) {
        let stored = self
            .storage
            .get(PREFIXES_KEY)
            .map(|it| String::from_utf8_lossy(it))
            .unwrap_or_default();
        let of_nodes =
            self.registry.undefined.missing.iter().filter_map(|it| Some(it.split_once(':')?.0));
        let known =
            BTreeSet::from_iter(stored.split_whitespace().chain(of_nodes).map(str::to_owned));
        self.registry.undefined.missing_prefixes = &known - &self.registry.prefixes;
        let Undefined { missing, missing_prefixes, .. } = &self.registry.undefined;
        let names = Vec::from_iter(
            missing_prefixes.iter().map(|it| format!("{it}:*")).chain(missing.clone()),
        );
        if !names.is_empty() {
            let warning = "a pack seems to be missing; these keep their names, and do nothing until it is back";
            self.registry.warnings.push(format!("{warning}: {}", names.join(", ")));
        }
        let all = Vec::from_iter(&known | &self.registry.prefixes);
        self.storage.insert(PREFIXES_KEY.to_owned(), all.join(" ").into_bytes());
    }
}
