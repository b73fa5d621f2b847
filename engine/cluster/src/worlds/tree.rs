//! A folder's files in the store. Small files share an object, large ones take several, and a file that
//! has not changed is not sent again.

use std::{
    collections::BTreeMap,
    fs::{self, File},
    io::{Read, Seek, SeekFrom, Write},
    path::{Component, Path},
    sync::Mutex,
    thread,
    time::SystemTime,
};

use serde::{Deserialize, Serialize};
use walkdir::WalkDir;

use super::objects::{Object, Objects};
use crate::{
    error::{Result, at, setup},
    mutex::lock,
};

const OBJECT_BYTES: usize = 8 << 20;
const DOWNLOADS_AT_ONCE: usize = 4;

/// By path, with `/` between the names. A folder has `None`.
#[derive(Clone, Default, PartialEq, Serialize, Deserialize)]
pub(super) struct Tree(BTreeMap<String, Option<Entry>>);

#[derive(Clone, PartialEq, Serialize, Deserialize)]
struct Entry {
    bytes: u64,
    modified_at: SystemTime,
    /// The contents, in order: each piece's object, its offset there, and its length.
    pieces: Vec<(Object, usize, usize)>,
}

/// Fills one object after another.
struct Packer<'a> {
    objects: &'a Objects,
    fence: i64,
    tree: Tree,
    buffer: Vec<u8>,
    /// The pieces in the buffer: each one's file, offset and length.
    pieces: Vec<(String, usize, usize)>,
}

impl Tree {
    /// The tree of `dir` as it is now, without the entries at its top that are `left_out`.
    pub(super) fn updated(
        &self,
        dir: &Path,
        left_out: fn(&str) -> bool,
        objects: &Objects,
        fence: i64,
    ) -> Result<Self> {
        let mut packer = Packer {
            objects,
            fence,
            tree: Self::default(),
            buffer: Vec::new(),
            pieces: Vec::new(),
        };
        let walk = WalkDir::new(dir).min_depth(1).follow_links(true).into_iter();
        for found in
            walk.filter_entry(|it| it.depth() > 1 || !it.file_name().to_str().is_some_and(left_out))
        {
            let (metadata, found) = match found.and_then(|it| Ok((it.metadata()?, it))) {
                // A mod may delete a file at any time.
                Err(cause) if cause.depth() > 0 && cause.path().is_some_and(|it| !it.exists()) => {
                    continue;
                }
                found => found.map_err(at(dir))?,
            };
            let names = found.path().strip_prefix(dir).into_iter().flatten().map(|it| it.to_str());
            let not_unicode = || {
                setup(format!("the name of {} is not Unicode; rename it", found.path().display()))
            };
            let path = names.collect::<Option<Vec<_>>>().ok_or_else(not_unicode)?.join("/");
            let modified_at = metadata.modified().map_err(at(found.path()))?;
            match self.0.get(&path) {
                _ if metadata.is_dir() => _ = packer.tree.0.insert(path, None),
                _ if !metadata.is_file() => {}
                Some(Some(known))
                    if (known.bytes, known.modified_at) == (metadata.len(), modified_at) =>
                {
                    packer.tree.0.insert(path, Some(known.clone()));
                }
                _ => packer.add(found.path(), path, modified_at)?,
            }
        }
        packer.flush()?;
        Ok(packer.tree)
    }

    pub(super) fn objects(&self) -> impl Iterator<Item = &Object> {
        self.0.values().flatten().flat_map(|it| &it.pieces).map(|(object, ..)| object)
    }

    /// Writes the files into `dir`, durably. They keep their times, by which they are known to be unchanged.
    pub(super) fn download(&self, dir: &Path, objects: &Objects) -> Result<()> {
        let mut wanted = BTreeMap::<_, Vec<_>>::new();
        for (name, entry) in &self.0 {
            if !Path::new(name).components().all(|it| matches!(it, Component::Normal(_))) {
                return Err(setup(format!("the store names a file outside the world: {name:?}")));
            }
            let (path, mut position) = (dir.join(name), 0);
            let Some(entry) = entry else {
                fs::create_dir_all(&path).map_err(at(&path))?;
                continue;
            };
            File::create(&path).map_err(at(&path))?;
            for &(ref object, offset, length) in &entry.pieces {
                wanted.entry(object).or_default().push((
                    path.clone(),
                    position,
                    offset..offset + length,
                ));
                position += length as u64;
            }
        }
        let left = Mutex::new(wanted.into_iter());
        let download = || -> Result<()> {
            while let Some((object, pieces)) = { lock(&left).next() } {
                let bytes = objects.get(object)?;
                for (path, position, range) in pieces {
                    let piece = bytes.get(range).ok_or_else(|| objects.damaged(object))?;
                    let mut file = File::options().write(true).open(&path).map_err(at(&path))?;
                    file.seek(SeekFrom::Start(position))
                        .and_then(|_| file.write_all(piece))
                        .map_err(at(&path))?;
                }
            }
            Ok(())
        };
        thread::scope(|scope| {
            let threads = [(); DOWNLOADS_AT_ONCE].map(|()| scope.spawn(download));
            threads.into_iter().try_for_each(|it| {
                it.join().unwrap_or_else(|_| Err(setup("a download has crashed")))
            })
        })?;
        for (name, entry) in self.0.iter().filter_map(|(name, it)| Some((name, it.as_ref()?))) {
            let path = dir.join(name);
            let file = File::options().write(true).open(&path).map_err(at(&path))?;
            file.set_modified(entry.modified_at)
                .and_then(|()| file.sync_all())
                .map_err(at(&path))?;
        }
        Ok(())
    }
}

impl Packer<'_> {
    fn add(&mut self, from: &Path, path: String, modified_at: SystemTime) -> Result<()> {
        let mut file = match File::open(from) {
            Err(_) if !from.exists() => return Ok(()),
            file => file.map_err(at(from))?,
        };
        self.tree.0.insert(path.clone(), Some(Entry { bytes: 0, modified_at, pieces: Vec::new() }));
        loop {
            let offset = self.buffer.len();
            let room = (OBJECT_BYTES - offset) as u64;
            let length = (&mut file).take(room).read_to_end(&mut self.buffer).map_err(at(from))?;
            self.pieces.extend((length > 0).then(|| (path.clone(), offset, length)));
            if self.buffer.len() < OBJECT_BYTES {
                return Ok(());
            }
            self.flush()?;
        }
    }

    fn flush(&mut self) -> Result<()> {
        if self.buffer.is_empty() {
            return Ok(());
        }
        let object = self.objects.put(self.fence, &self.buffer)?;
        self.buffer.clear();
        for (path, offset, length) in self.pieces.drain(..) {
            if let Some(Some(entry)) = self.tree.0.get_mut(&path) {
                entry.bytes += length as u64;
                entry.pieces.push((object.clone(), offset, length));
            }
        }
        Ok(())
    }
}
