//! The old world's folder and its databases, none of which is ever written to.

use std::{
    fs,
    path::{Path, PathBuf},
};

use anyhow::{Context, Result, ensure};
use rusqlite::{Connection, OpenFlags};

use crate::{
    files::copy_tree,
    read::{leveldb, map::MapDatabase, mod_storage, settings::Settings},
};

/// The files that are converted, and so are not copied.
const CONVERTED: [&str; 9] = [
    "map.sqlite",
    "map.db",
    "players",
    "players.sqlite",
    "players.db",
    "auth.sqlite",
    "auth.txt",
    "auth.db",
    "readonly",
];

pub(crate) struct LuantiWorld {
    pub(crate) dir: PathBuf,
    pub(crate) settings: Settings,
    scratch: PathBuf,
}

/// Whether a link in a world's folder leads to one of the files or folders that Luanti has there.
fn leads_to_world_file(link: &Path) -> bool {
    let target = link.canonicalize().unwrap_or_default();
    let names = ["world.mt", "map_meta.txt", "env_meta.txt", "minetest.conf", "worldmods"];
    names.iter().any(|it| target.ends_with(it)) || link.join("game.conf").is_file()
}

pub(crate) fn is_world(dir: &Path) -> bool {
    ["world.mt", "map.sqlite"].iter().any(|it| dir.join(it).is_file())
}

impl LuantiWorld {
    pub(crate) fn open(dir: &Path, scratch: &Path) -> Result<Self> {
        Ok(Self {
            dir: dir.to_owned(),
            settings: Settings::read(&dir.join("world.mt"))?,
            scratch: scratch.to_owned(),
        })
    }

    /// The backend that `key` names, which is the first of `known` if it names none. For an unknown
    /// backend, the error says which of Luanti's flags migrates it.
    pub(crate) fn backend(
        &self,
        key: &str,
        known: &[&'static str],
        flag: &str,
    ) -> Result<&'static str> {
        let name = self.settings.text(key).unwrap_or(known[0]);
        known.iter().copied().find(|it| it.eq_ignore_ascii_case(name)).with_context(|| {
            format!(
                "its {key} is {name}; first run: luantiserver --world {:?} {flag} sqlite3",
                self.dir
            )
        })
    }

    /// Opens the map's databases. A later one overrides an earlier one.
    pub(crate) fn maps(&self) -> Result<Vec<MapDatabase>> {
        let beneath =
            self.settings.text("readonly_backend").map(|_| ("readonly_backend", "readonly"));
        let open = |(key, folder): (&str, &str)| match self.backend(
            key,
            &["sqlite3", "leveldb"],
            "--migrate",
        )? {
            "sqlite3" => {
                let file = Path::new(folder).join("map.sqlite");
                Ok(MapDatabase::Sqlite(
                    self.sqlite(&file)?.with_context(|| format!("it has no {}", file.display()))?,
                ))
            }
            _ => Ok(MapDatabase::LevelDb(self.dir.join(folder).join("map.db"))),
        };
        beneath.into_iter().chain([("backend", "")]).map(open).collect()
    }

    /// Every value of a small LevelDB that is keyed by players' names.
    pub(crate) fn by_name(&self, folder: &str) -> Result<Vec<(String, Vec<u8>)>> {
        if !self.dir.join(folder).exists() {
            return Ok(Vec::new());
        }
        let mut rows = Vec::new();
        let damage = leveldb::scan(&self.dir.join(folder), |key, value| {
            rows.push((String::from_utf8_lossy(key).into(), value));
            Ok(())
        })?;
        // Damage is an error, since a player who was lost would leave their name free.
        ensure!(
            damage.is_empty(),
            "{folder} is damaged; put back a sound copy: {}",
            damage.join("; ")
        );
        rows.sort();
        Ok(rows)
    }

    /// Opens an SQLite file; `None` if there is no such file. One with a journal is read from a
    /// copy, where the journal can be replayed.
    pub(crate) fn sqlite(&self, file: &Path) -> Result<Option<Connection>> {
        let path = self.dir.join(file);
        if !path.is_file() {
            return Ok(None);
        }
        let beside = |path: &Path, ending: &str| path.with_extension(format!("sqlite{ending}"));
        let has_journal = ["-wal", "-journal"]
            .iter()
            .any(|it| beside(&path, it).metadata().is_ok_and(|it| it.len() > 0));
        let opened = if has_journal {
            let copy = self.scratch.join("copies").join(file);
            for ending in
                ["", "-wal", "-journal"].into_iter().filter(|it| beside(&path, it).exists())
            {
                copy_tree(&beside(&path, ending), &beside(&copy, ending))?;
            }
            Connection::open(copy)
        } else {
            let escaped: String = path
                .as_os_str()
                .as_encoded_bytes()
                .iter()
                .map(|byte| format!("%{byte:02x}"))
                .collect();
            let flags = OpenFlags::SQLITE_OPEN_READ_ONLY | OpenFlags::SQLITE_OPEN_URI;
            Connection::open_with_flags(format!("file:{escaped}?immutable=1"), flags)
        };
        opened.map(Some).with_context(|| path.display().to_string())
    }

    /// Copies all that is not converted, which with `has_game` includes mod storage. Returns a note for each
    /// link that was left out.
    pub(crate) fn copy_other_files(&self, to: &Path, has_game: bool) -> Result<Vec<String>> {
        let is_converted = |name: &str| {
            CONVERTED.contains(&name)
                || has_game && [mod_storage::DATABASE, mod_storage::FOLDER].contains(&name)
        };
        let mut links = Vec::new();
        for entry in fs::read_dir(&self.dir)? {
            let (from, name) = entry.map(|it| (it.path(), it.file_name()))?;
            let text = name.to_string_lossy();
            let whole = ["-wal", "-shm", "-journal"].iter().find_map(|it| text.strip_suffix(it));
            if is_converted(whole.unwrap_or(&text)) {
                continue;
            }
            // Mods can read the copy, so a world must not hand them the user's other files.
            match has_game && from.is_symlink() && !leads_to_world_file(&from) {
                true => links.push(from),
                false => links.extend(copy_tree(&from, &to.join(&name))?),
            }
        }
        for link in Vec::from_iter(links.extract_if(.., |it| self.is_linked_mod(it))) {
            links.extend(copy_tree(&link, &to.join(link.strip_prefix(&self.dir)?))?);
        }
        links.sort();
        Ok(links.iter().map(|it| format!("The link {it:?} was not copied.")).collect())
    }

    fn is_linked_mod(&self, link: &Path) -> bool {
        ["worldmods", "game/mods"].iter().any(|it| link.parent() == Some(&self.dir.join(it)))
            && ["init.lua", "modpack.conf", "modpack.txt"].iter().any(|it| link.join(it).is_file())
    }
}
