//! Describing packages in the interface's terms.

use std::path::Path;

use loam_content::{Game, Kind, Library, Listing, Needs, Package, Plan, Setting, SettingType};
use loam_sim::{GameFactory, GamePlaces};
use loam_ui::{
    GameEntry, ModNeeds, PackageEntry, PackageKind, Proposal, SettingEntry, SettingInput,
};

use crate::storage::worlds::NO_WORLD;

/// A world's mode decides this setting.
const MODE_SETTING: &str = "creative_mode";

/// What is installed.
pub(super) struct Scan {
    pub(super) library: Library,
    pub(super) installed: Vec<PackageEntry>,
    pub(super) games: Vec<GameEntry>,
}

impl Scan {
    pub(super) fn run(data: &Path, factory: &dyn GameFactory) -> Self {
        let library = Library::scan(data);
        let (mut installed, mut games) = (Vec::new(), Vec::new());
        let world = data.join("worlds").join(NO_WORLD);
        for package in &library.packages {
            let mut entry = of_package(package);
            if package.kind == Kind::Game {
                match factory.find_game(&package.name, GamePlaces::new(&world, Some(data))) {
                    Ok(_) => games.push(of_game(package, &library)),
                    Err(cause) => entry.problem = Some(cause),
                }
            }
            installed.push(entry);
        }
        // Mods come last, since there are so many.
        let rank = |kind| (kind == PackageKind::Mod, kind == PackageKind::TexturePack);
        installed.sort_by_cached_key(|it| (rank(it.kind), it.title.to_lowercase()));
        games.sort_by_cached_key(|it| it.title.to_lowercase());
        Self { library, installed, games }
    }
}

pub(super) fn of_listing(listing: &Listing, library: &Library) -> PackageEntry {
    let mut origins = library.packages.iter().filter_map(|it| it.origin.as_ref());
    PackageEntry {
        kind: of_kind(listing.kind),
        name: listing.key(),
        title: listing.title.clone(),
        author: listing.author.clone(),
        description: listing.description.clone(),
        licence: listing.licence.clone(),
        is_installed: origins.any(|origin| listing.is_from(origin)),
        ..PackageEntry::default()
    }
}

pub(super) fn proposal(plan: &Plan, library: &Library) -> Proposal {
    Proposal {
        packages: plan.packages.iter().map(|it| of_listing(it, library)).collect(),
        unmet: plan.unmet.iter().map(|it| (it.name.clone(), it.game.clone())).collect(),
    }
}

pub(super) fn kind_of(kind: PackageKind) -> Kind {
    match kind {
        PackageKind::Game => Kind::Game,
        PackageKind::Mod => Kind::Mod,
        PackageKind::TexturePack => Kind::TexturePack,
    }
}

fn of_kind(kind: Kind) -> PackageKind {
    match kind {
        Kind::Game => PackageKind::Game,
        Kind::Mod => PackageKind::Mod,
        Kind::TexturePack => PackageKind::TexturePack,
    }
}

fn of_package(package: &Package) -> PackageEntry {
    PackageEntry {
        kind: of_kind(package.kind),
        name: package.name.clone(),
        title: package.title.clone(),
        author: package.author.clone(),
        description: package.description.clone(),
        licence: package.licence.clone(),
        is_installed: true,
        dir: Some(package.dir.clone()),
        is_removable: package.is_own,
        mods: package.mod_names().into_iter().map(str::to_owned).collect(),
        depends: package.depends().into_iter().map(str::to_owned).collect(),
        settings: package.settings().into_iter().map(of_setting).collect(),
        problem: package.problem.clone(),
    }
}

fn of_game(package: &Package, library: &Library) -> GameEntry {
    let Game { generators, defaults, fixed } = Game::read(package);
    let needs = library.needs_under(package).into_iter().map(|(name, Needs { mods, missing })| {
        (name.to_owned(), ModNeeds { installed: mods, missing })
    });
    GameEntry {
        name: package.name.clone(),
        title: package.title.clone(),
        generators,
        defaults,
        fixed: fixed.into_keys().chain([MODE_SETTING.to_owned()]).collect(),
        needs: needs.collect(),
    }
}

fn of_setting(
    Setting { key, title, description, section, default, kind }: Setting,
) -> SettingEntry {
    let input = match kind {
        SettingType::Bool => SettingInput::Switch,
        SettingType::Int(range) => SettingInput::Number { is_whole: true, range },
        SettingType::Float(range) => SettingInput::Number { is_whole: false, range },
        SettingType::Enum(choices) => SettingInput::Choice(choices),
        SettingType::Text => SettingInput::Text,
    };
    SettingEntry { key, title, description, section, default, input }
}
