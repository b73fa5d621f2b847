//! The old world's folder and its databases, none of which is ever written to.

use std::{
    fs,
    path::{Path, PathBuf},
};

use anyhow::{Context, Result, ensure};
use rusqlite::{Connection, OpenFlags};

use crate::read::{
    leveldb,
    map::MapDatabase,
    settings::{Settings, read_file},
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

    /// Notes about what Luanti acted on and Loam does not, which an operator would miss.
    pub(crate) fn notes(&self) -> Result<Vec<String>> {
        let note = "The blocks in force_loaded.txt are not kept loaded; see `forceload`.";
        let has_entries =
            read_file(&self.dir.join("force_loaded.txt"))?.iter().any(u8::is_ascii_digit);
        Ok(Vec::from_iter(has_entries.then(|| note.to_owned())))
    }

    pub(crate) fn copy_other_files(&self, to: &Path) -> Result<()> {
        for entry in fs::read_dir(&self.dir)? {
            let (from, name) = entry.map(|it| (it.path(), it.file_name()))?;
            let text = name.to_string_lossy();
            let whole = ["-wal", "-shm", "-journal"].iter().find_map(|it| text.strip_suffix(it));
            // A link may lead nowhere.
            if !CONVERTED.contains(&whole.unwrap_or(&text)) && from.exists() {
                copy_tree(&from, &to.join(&name))?;
            }
        }
        Ok(())
    }
}

/// Copies a file or a folder, making the copies writable. A symbolic link is ignored, since it may
/// lead anywhere, unless it is `from` itself.
fn copy_tree(from: &Path, to: &Path) -> Result<()> {
    if !from.is_dir() {
        to.parent().map(fs::create_dir_all).transpose()?;
        let mut file = fs::File::open(from).with_context(|| from.display().to_string())?;
        let mut copy = fs::File::create(to)?;
        std::io::copy(&mut file, &mut copy)?;
        return Ok(copy.sync_all()?);
    }
    for entry in fs::read_dir(from)? {
        let entry = entry?;
        if !entry.file_type()?.is_symlink() {
            copy_tree(&entry.path(), &to.join(entry.file_name()))?;
        }
    }
    Ok(())
}
