//! Working out what an install or an update must download.

use anyhow::{Result, bail, ensure};
use loam_protocol::clean_line;

use crate::{
    ContentDb, Kind, Library, Listing, Package, Progress, contentdb::Dependency,
    installed::TITLE_CHARS_MAX,
};

/// A server cannot lead the search for dependencies on for ever.
const PACKAGES_MAX: usize = 1000;

#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Plan {
    /// What was asked for, and then what that needs. Empty if all is up to date.
    pub packages: Vec<Listing>,
    pub unmet: Vec<Unmet>,
}

/// A mod that is needed, but is neither installed nor to be had apart from a game.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Unmet {
    pub name: String,
    /// The title of the most popular game that has it.
    pub game: Option<String>,
}

impl Plan {
    /// `name` is `AUTHOR/NAME`, or a name that only one package has.
    pub fn to_install(
        name: &str,
        library: &Library,
        server: &ContentDb,
        progress: Progress<'_>,
    ) -> Result<Self> {
        let catalogue = server.catalogue(progress)?;
        let is_meant = |it: &&Listing| it.name.eq_ignore_ascii_case(name) || it.has_key(name);
        let wanted = match &Vec::from_iter(catalogue.iter().filter(is_meant))[..] {
            [] => bail!("there is no package named {name:?}; a search shows the names"),
            [only] => (*only).clone(),
            several => {
                let keys = Vec::from_iter(several.iter().map(|it| it.key()));
                bail!("several packages are named {name}; choose one of {}", keys.join(", "))
            }
        };
        Self::with_dependencies(vec![wanted], &catalogue, library, server, progress)
    }

    /// The newer releases of what came from ContentDB. With nothing of the kind, nothing is asked.
    pub fn to_update(
        library: &Library,
        server: &ContentDb,
        progress: Progress<'_>,
    ) -> Result<Self> {
        let own = library.packages.iter().filter(|it| it.is_own);
        let origins = Vec::from_iter(own.filter_map(|it| it.origin.as_ref()));
        if origins.is_empty() {
            return Ok(Self::default());
        }
        let catalogue = server.catalogue(progress)?;
        let is_newer = |listing: &&Listing| {
            origins.iter().any(|it| listing.release > it.release && listing.is_from(it))
        };
        let newer = catalogue.iter().filter(is_newer).cloned().collect();
        Self::with_dependencies(newer, &catalogue, library, server, progress)
    }

    fn with_dependencies(
        mut packages: Vec<Listing>,
        catalogue: &[Listing],
        library: &Library,
        server: &ContentDb,
        progress: Progress<'_>,
    ) -> Result<Self> {
        packages.iter_mut().try_for_each(|it| server.describe(it, progress))?;
        let (installed, mut unmet, mut next) = (library.mods(), Vec::<Unmet>::new(), 0);
        while let Some(package) = packages.get(next) {
            next += 1;
            if package.kind != Kind::Mod {
                continue;
            }
            let dependencies = server.hard_dependencies(package, progress)?;
            let in_game = likeliest_game(library, &dependencies).map(Package::mod_names);
            for dependency @ Dependency { name, .. } in &dependencies {
                let has_it = |it: &Listing| dependency.packages.contains(&it.key());
                let brings_it = |it: &Listing| {
                    it.kind == Kind::Mod && (has_it(it) || it.provides.contains(name))
                };
                if name == crate::OWN_GAME_NAME
                    || installed.contains_key(name.as_str())
                    || in_game.as_ref().is_some_and(|mods| mods.contains(name.as_str()))
                    || packages.iter().any(brings_it)
                {
                    continue;
                }
                let of_kind =
                    |kind| catalogue.iter().filter(move |it| it.kind == kind && has_it(it));
                if let Some(best) = of_kind(Kind::Mod).min_by_key(|it| it.name != *name) {
                    ensure!(packages.len() < PACKAGES_MAX, "it needs over {PACKAGES_MAX} packages");
                    let mut best = best.clone();
                    server.describe(&mut best, progress)?;
                    packages.push(best);
                } else if unmet.iter().all(|it| it.name != *name) {
                    let game = of_kind(Kind::Game).next().map(|it| it.title.clone());
                    unmet.push(Unmet { name: clean_line(name, TITLE_CHARS_MAX), game });
                }
            }
        }
        Ok(Self { packages, unmet })
    }
}

/// A mod runs under one game, so what the other games have does not help it.
fn likeliest_game<'a>(library: &'a Library, dependencies: &[Dependency]) -> Option<&'a Package> {
    library.of_kind(Kind::Game).max_by_key(|game| {
        let mods = game.mod_names();
        dependencies.iter().filter(|it| mods.contains(it.name.as_str())).count()
    })
}
