//! Media on disk, each file under its hash, so that a server cannot choose where one goes.

use std::{
    fs::{self, File},
    io,
    path::PathBuf,
    time::SystemTime,
};

use loam_protocol::{MEDIA_BYTES_MAX, MediaHash, MediaInfo};

/// Past this, the files that have been unused longest are deleted until half is left.
const CACHE_BYTES_MAX: u64 = 4 * MEDIA_BYTES_MAX;
/// What a file takes on disk, however small it is.
const FILE_BYTES_MIN: u64 = 4096;

pub(crate) struct Cache {
    pub(crate) dir: PathBuf,
    bytes_max: u64,
    /// The size of the cache, which is not measured until a file is to be stored.
    bytes: Option<u64>,
}

impl Cache {
    pub(crate) fn new(dir: PathBuf) -> Self {
        Self { dir, bytes_max: CACHE_BYTES_MAX, bytes: None }
    }

    /// A torn write needs no care: it fails its hash, and is fetched again.
    pub(crate) fn read(&self, info: &MediaInfo) -> Option<Vec<u8>> {
        let path = self.dir.join(info.hash.to_string());
        fs::metadata(&path).ok().filter(|found| found.len() == u64::from(info.bytes))?;
        let file = fs::read(&path).ok().filter(|file| MediaHash::of(file) == info.hash)?;
        _ = File::options()
            .write(true)
            .open(&path)
            .and_then(|file| file.set_modified(SystemTime::now()));
        Some(file)
    }

    pub(crate) fn store(&mut self, hash: MediaHash, file: &[u8]) -> io::Result<()> {
        let added = FILE_BYTES_MIN.max(file.len() as u64);
        let bytes = match self.bytes.filter(|bytes| bytes + added <= self.bytes_max) {
            Some(bytes) => bytes,
            None => self.make_room(added)?,
        };
        self.bytes = Some(bytes + added);
        fs::write(self.dir.join(hash.to_string()), file)
    }

    /// Returns the bytes still cached. Only files that are named as hashes are the cache's own.
    fn make_room(&self, added: u64) -> io::Result<u64> {
        fs::create_dir_all(&self.dir)?;
        let describe = |entry: fs::DirEntry| {
            let name = entry.file_name().into_string().ok()?;
            let found = entry.metadata().ok()?;
            let is_own = name.len() == 64 && name.bytes().all(|byte| byte.is_ascii_hexdigit());
            is_own.then_some((
                found.modified().ok()?,
                FILE_BYTES_MIN.max(found.len()),
                entry.path(),
            ))
        };
        let mut files: Vec<_> = fs::read_dir(&self.dir)?.flatten().filter_map(describe).collect();
        let mut bytes: u64 = files.iter().map(|(_, bytes, _)| bytes).sum();
        if bytes + added > self.bytes_max {
            files.sort();
            for (_, length, path) in files {
                if bytes > self.bytes_max / 2 {
                    fs::remove_file(path)?;
                    bytes -= length;
                }
            }
        }
        Ok(bytes)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_full_cache_drops_what_has_gone_unused_and_nothing_foreign() -> io::Result<()> {
        let dir = tempfile::tempdir()?;
        fs::write(dir.path().join("notes"), "mine")?;
        let mut cache = Cache { bytes_max: 4 * FILE_BYTES_MIN, ..Cache::new(dir.path().into()) };
        let info =
            |byte: u8| MediaInfo { name: String::new(), hash: MediaHash::of(&[byte]), bytes: 1 };
        for byte in 0..4 {
            cache.store(info(byte).hash, &[byte])?;
            let file =
                File::options().write(true).open(dir.path().join(info(byte).hash.to_string()))?;
            file.set_modified(
                SystemTime::UNIX_EPOCH + std::time::Duration::from_secs(byte.into()),
            )?;
        }
        assert_eq!(
            [cache.read(&info(0)), cache.read(&MediaInfo { bytes: 0, ..info(1) })],
            [Some(vec![0]), None]
        );
        cache.store(info(4).hash, &[4])?;
        assert_eq!(
            Vec::from_iter((0..5).filter(|&byte| cache.read(&info(byte)).is_some())),
            [0, 3, 4]
        );
        assert!(dir.path().join("notes").exists());
        Ok(())
    }
}
