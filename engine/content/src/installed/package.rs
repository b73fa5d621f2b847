//! One game, mod, pack of mods or texture pack.

use std::{
    collections::BTreeSet,
    fmt,
    path::{Path, PathBuf},
};

use loam_luanti::Settings;
use loam_protocol::clean_line;
use serde::{Deserialize, Serialize};

use super::{Mod, Setting, find_mods, folder_name, licence, mods::is_pack, read_text, subfolders};

/// Kept in the package's folder, so that it is replaced and removed in the same step.
pub(crate) const ORIGIN_FILE: &str = ".contentdb.json";
pub(crate) const TITLE_CHARS_MAX: usize = 100;
pub(crate) const DESCRIPTION_CHARS_MAX: usize = 600;

#[derive(Clone, Debug)]
pub struct Package {
    pub kind: Kind,
    /// The name of its folder.
    pub name: String,
    pub dir: PathBuf,
    pub title: String,
    pub author: String,
    pub description: String,
    /// `None` if the package states none.
    pub licence: Option<String>,
    /// The mod itself, or those of the pack or the game.
    pub mods: Vec<Mod>,
    /// Why one of its mods is left out.
    pub problem: Option<String>,
    pub origin: Option<Origin>,
    /// Whether it is in Loam's data folder, the only one that Loam changes.
    pub is_own: bool,
    /// Just after an install: where the package that it replaced is kept, since the user had changed that.
    pub predecessor: Option<PathBuf>,
}

/// A pack of mods counts as a mod. The serialized names are ContentDB's.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Kind {
    Game,
    Mod,
    #[serde(rename = "txp")]
    TexturePack,
}

/// What ContentDB said of a package when it was installed.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Origin {
    pub author: String,
    pub name: String,
    pub release: u64,
    pub title: String,
    pub description: String,
    pub licence: Option<String>,
}

impl Package {
    pub(crate) fn read(kind: Kind, dir: &Path, is_own: bool) -> Self {
        let (name, about) = (folder_name(dir), kind.read_conf(dir));
        let origin: Option<Origin> = serde_json::from_str(&read_text(&dir.join(ORIGIN_FILE))).ok();
        let first = |texts: &[Option<&str>], chars_max| {
            texts.iter().flatten().map(|it| clean_line(it, chars_max)).find(|it| !it.is_empty())
        };
        let listed = origin.as_ref();
        // Old games have their title under `name`.
        let old_title = about.text("name").filter(|_| kind == Kind::Game);
        let titles = [about.text("title"), listed.map(|it| &*it.title), old_title, Some(&name)];
        let old_description = read_text(&dir.join("description.txt")).replace('\r', "");
        let descriptions =
            [about.text("description"), listed.map(|it| &*it.description), Some(&old_description)];
        let authors = [listed.map(|it| &*it.author), about.text("author")];
        let licences = [listed.and_then(|it| it.licence.as_deref()), about.text("license")];

        let mod_dirs = match kind {
            Kind::Game => subfolders(&dir.join("mods")),
            Kind::Mod => vec![dir.to_owned()],
            Kind::TexturePack => Vec::new(),
        };
        let (mut mods, mut problem) = (Vec::new(), None);
        for found in mod_dirs.iter().flat_map(|dir| find_mods(dir)) {
            match found {
                Ok(found) => mods.push(found),
                Err(cause) => problem = Some(clean_line(&format!("{cause:#}"), usize::MAX)),
            }
        }
        Self {
            kind,
            dir: dir.to_owned(),
            title: first(&titles, TITLE_CHARS_MAX).unwrap_or_default(),
            author: first(&authors, TITLE_CHARS_MAX).unwrap_or_default(),
            description: first(&descriptions, DESCRIPTION_CHARS_MAX).unwrap_or_default(),
            licence: first(&licences, TITLE_CHARS_MAX).or_else(|| licence::find(dir)),
            name,
            mods,
            problem,
            origin,
            predecessor: None,
            is_own,
        }
    }

    pub fn mod_names(&self) -> BTreeSet<&str> {
        self.mods.iter().map(|it| it.name.as_str()).collect()
    }

    /// The mods that its own need, and that it does not have.
    pub fn depends(&self) -> BTreeSet<&str> {
        let all = self.mods.iter().flat_map(|it| &it.depends).map(String::as_str);
        &BTreeSet::from_iter(all) - &self.mod_names()
    }

    /// The package's own settings, and then those of its mods.
    pub fn settings(&self) -> Vec<Setting> {
        let mods = self.mods.iter().map(|it| &it.path).filter(|&dir| *dir != self.dir);
        let mut keys = BTreeSet::new();
        let all = [&self.dir].into_iter().chain(mods).flat_map(|dir| Setting::read_all(dir));
        all.filter(|it| keys.insert(it.key.clone())).collect()
    }

    /// How a world's `world.mt` names one of this package's mods.
    pub fn path_of(&self, inner: &Mod) -> String {
        let below = inner.path.strip_prefix(&self.dir).unwrap_or(Path::new(""));
        let parts = below.iter().map(|it| it.to_string_lossy());
        Vec::from_iter(["mods".into(), (&self.name).into()].into_iter().chain(parts)).join("/")
    }
}

impl Kind {
    pub(crate) const ALL: [Self; 3] = [Self::Game, Self::Mod, Self::TexturePack];

    /// Where packages of this kind lie in a data folder.
    pub fn folder(self) -> &'static str {
        match self {
            Self::Game => "games",
            Self::Mod => "mods",
            Self::TexturePack => "textures",
        }
    }

    /// Whether the folder has a file that only a package of this kind has.
    pub(crate) fn is_marked(self, dir: &Path) -> bool {
        match self {
            Self::Mod => is_pack(dir) || dir.join("init.lua").is_file(),
            _ => self.conf_file(dir).is_file(),
        }
    }

    /// A file that cannot be read says nothing.
    pub(crate) fn read_conf(self, dir: &Path) -> Settings {
        Settings::parse(&read_text(&self.conf_file(dir)))
    }

    fn conf_file(self, dir: &Path) -> PathBuf {
        dir.join(match self {
            Self::Game => "game.conf",
            Self::Mod if is_pack(dir) => "modpack.conf",
            Self::Mod => "mod.conf",
            Self::TexturePack => "texture_pack.conf",
        })
    }
}

impl fmt::Display for Kind {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.pad(match self {
            Self::Game => "game",
            Self::Mod => "mod",
            Self::TexturePack => "texture pack",
        })
    }
}
