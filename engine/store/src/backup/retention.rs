//! Deletes old backups, but never the last undamaged copy of anything.

use std::{
    collections::{BTreeMap, BTreeSet},
    fs,
    num::NonZeroU32,
};

use super::{
    Backups, DATABASES_DIR, FILES_DIR,
    manifest::{Manifest, Part, join},
    open_engine,
};
use crate::{
    Origin, StoreError, WorldConfig, check,
    database::error,
    files::{
        folder::{self, io_error},
        layout::MANIFESTS_DIR,
    },
    world::config,
};

const DAY_S: u32 = 86_400;

/// Which backups of each source to keep. Days and weeks count only if they have a backup, so
/// neither a long stop nor a wrong clock empties the folder.
#[derive(Clone, Copy, Debug)]
pub struct Retention {
    pub newest: NonZeroU32,
    /// Keep the last backup of each of this many days, and of this many weeks.
    pub days: u32,
    pub weeks: u32,
}

#[derive(Debug, Default, PartialEq, Eq)]
pub struct Thinned {
    pub deleted: usize,
    /// The backups that are kept only because they have the last undamaged copy of these paths.
    pub spared: Vec<(u32, Vec<String>)>,
}

/// What the backups of one source that have been seen so far, newest first, already cover.
#[derive(Default)]
struct Covered {
    count: u32,
    days: BTreeSet<u32>,
    weeks: BTreeSet<u32>,
    /// For each identity, the most undamaged copies that any one backup has. A copied world shares
    /// its original's identity.
    identities: BTreeMap<String, usize>,
}

impl Backups {
    /// Deletes the backups that `retention` does not keep. `is_deleted` tells, by path, which
    /// worlds were deleted on purpose. Nothing is deleted while a manifest cannot be read, since
    /// nobody can tell what that backup needs.
    pub fn thin(
        &self,
        retention: Retention,
        is_deleted: impl Fn(&str) -> bool,
    ) -> Result<Thinned, StoreError> {
        let (mut sources, mut thinned) = (BTreeMap::<String, Covered>::new(), Thinned::default());
        for (id, manifest) in self.manifests()?.into_iter().rev() {
            let covered = sources.entry(manifest.source.clone()).or_default();
            let is_due = covered.add_time(manifest.made_at_s, retention);
            let mut last_copies = covered.add_parts(self.sound_parts(&manifest));
            last_copies.retain(|path| !is_deleted(path));
            if is_due {
                continue;
            } else if last_copies.is_empty() {
                let path = self.manifest_path(id);
                fs::remove_file(&path).map_err(io_error(&path))?;
                thinned.deleted += 1;
            } else {
                thinned.spared.push((id, last_copies));
            }
        }
        folder::sync(&self.dir.join(MANIFESTS_DIR))?;
        self.delete_unreferenced().map(|()| thinned)
    }

    /// The worlds, the accounts and the server key of which a backup has an undamaged copy.
    fn sound_parts(&self, manifest: &Manifest) -> Vec<Part> {
        let file = |path: &str| manifest.files.iter().find(|it| it.path == path);
        let of_format_1 = manifest.databases.iter().map(|copy| {
            let text = file(&join(&copy.path, config::FILE_NAME))
                .and_then(|it| fs::read_to_string(self.dir.join(FILES_DIR).join(&it.hash)).ok());
            let config = text.and_then(|text| WorldConfig::parse(&text).ok());
            Part {
                path: copy.path.clone(),
                identity: check::identity(config.as_ref(), Origin::default()),
            }
        });
        let key =
            file("server.key").map(|it| Part { path: it.path.clone(), identity: it.hash.clone() });
        manifest.parts.iter().cloned().chain(of_format_1).chain(key).collect()
    }

    /// Deletes the copies that no manifest names, including those of interrupted backups.
    pub(super) fn delete_unreferenced(&self) -> Result<(), StoreError> {
        let kept = Vec::from_iter(self.manifests()?.into_iter().map(|(_, manifest)| manifest));
        let hashes: BTreeSet<_> =
            kept.iter().flat_map(|it| &it.files).map(|it| &*it.hash).collect();
        let files = self.dir.join(FILES_DIR);
        for name in folder::list(&files, |name| !hashes.contains(name))? {
            fs::remove_file(files.join(&name)).map_err(io_error(&files.join(&name)))?;
        }
        let mut oldest = BTreeMap::new();
        for copy in kept.iter().flat_map(|it| &it.databases) {
            let id = oldest.entry(self.engine_dir(&copy.path)).or_insert(copy.id);
            *id = copy.id.min(*id);
        }
        for name in folder::list(&self.dir.join(DATABASES_DIR), |_| true)? {
            let dir = self.dir.join(DATABASES_DIR).join(name);
            let Some(&oldest) = oldest.get(&dir) else {
                folder::remove(&dir)?;
                continue;
            };
            let mut engine = open_engine(&dir)?;
            let needed =
                engine.get_backup_info().iter().filter(|it| it.backup_id >= oldest).count();
            engine.purge_old_backups(needed).map_err(|cause| error(&dir, cause))?;
        }
        Ok(())
    }
}

impl Covered {
    /// Records a backup's time. Returns whether `retention` keeps that backup.
    fn add_time(&mut self, made_at_s: u32, retention: Retention) -> bool {
        self.count += 1;
        let is_last_of = |periods: &mut BTreeSet<u32>, period, max| {
            periods.len() < max as usize && periods.insert(period)
        };
        let day = made_at_s / DAY_S;
        // 1970 began on a Thursday, and weeks begin on Monday.
        is_last_of(&mut self.days, day, retention.days)
            | is_last_of(&mut self.weeks, (day + 3) / 7, retention.weeks)
            | (self.count <= retention.newest.get())
    }

    /// Records a backup's parts. Returns the paths of the parts that no newer backup has.
    fn add_parts(&mut self, parts: Vec<Part>) -> Vec<String> {
        let mut by_identity = BTreeMap::<_, Vec<_>>::new();
        for Part { path, identity } in parts {
            by_identity.entry(identity).or_default().push(path);
        }
        let (mut last_copies, mut former) = (Vec::new(), BTreeMap::<_, usize>::new());
        for (identity, paths) in by_identity {
            // Older backups know a world of Loam 0.1 only by what comes before the slash.
            let before_upgrade = identity.split_once('/').map_or(&*identity, |it| it.0);
            *former.entry(before_upgrade.to_owned()).or_default() += paths.len();
            let known = self.identities.entry(identity).or_default();
            if paths.len() > *known {
                *known = paths.len();
                last_copies.extend(paths);
            }
        }
        for (identity, count) in former {
            let known = self.identities.entry(identity).or_default();
            *known = count.max(*known);
        }
        last_copies
    }
}
