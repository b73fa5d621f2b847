//! Fetching the media that the definitions name.

use std::{collections::VecDeque, path::PathBuf, sync::Arc};

use bytes::Bytes;
use loam_protocol::{
    Checksum, Definitions, MEDIA_BYTES_MAX, MEDIA_FILE_BYTES_MAX, MediaHash, MediaInfo,
};
use rustc_hash::{FxHashMap, FxHashSet};

use super::{Content, cache::Cache};
use crate::{Options, net::Disconnect};

/// The content of the last world, which the next one may share in whole or in part.
pub(crate) struct Loaded {
    pub(crate) content: Arc<Content>,
    pub(crate) checksum: Checksum,
    files: FxHashMap<MediaHash, Bytes>,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum MediaPolicy {
    /// For a client that shows nothing.
    Skip,
    Fetch,
    /// Fetch only what this folder lacks, and keep it there under its hash.
    Cache(PathBuf),
    /// Fetch only what is not among these, which a server in this process has handed over.
    Shared(FxHashMap<MediaHash, Bytes>),
}

/// Media on its way from the cache and the server.
pub(crate) struct Download {
    definitions: Definitions,
    checksum: Checksum,
    cache: Option<Cache>,
    unchecked: VecDeque<MediaInfo>,
    /// Files in the order in which they were asked for, and will come.
    asked: VecDeque<MediaInfo>,
    partial: Vec<u8>,
    files: FxHashMap<MediaHash, Bytes>,
    done_bytes: u64,
    total_bytes: u64,
}

impl Download {
    pub(crate) fn new(
        mut definitions: Definitions,
        policy: &MediaPolicy,
        last: Option<Loaded>,
    ) -> Result<Self, Disconnect> {
        definitions.check_size().map_err(Disconnect::protocol_error)?;
        let checksum = Checksum::of(&definitions);
        if *policy == MediaPolicy::Skip {
            definitions.media.clear();
        }
        let mut seen = FxHashSet::default();
        let unchecked: VecDeque<_> =
            definitions.media.iter().filter(|info| seen.insert(info.hash)).cloned().collect();
        let total_bytes = unchecked.iter().map(|info| u64::from(info.bytes)).sum();
        if total_bytes > MEDIA_BYTES_MAX
            || unchecked.iter().any(|info| info.bytes > MEDIA_FILE_BYTES_MAX)
        {
            return Err(Disconnect::protocol_error("its media are too large"));
        }
        let cache =
            if let MediaPolicy::Cache(dir) = policy { Some(Cache::new(dir.clone())) } else { None };
        let mut files = last.map(|last| last.files).unwrap_or_default();
        if let MediaPolicy::Shared(shared) = policy {
            files.extend(shared.clone());
        }
        files.retain(|hash, _| seen.contains(hash));
        Ok(Self {
            definitions,
            checksum,
            cache,
            unchecked,
            asked: VecDeque::new(),
            partial: Vec::new(),
            files,
            done_bytes: 0,
            total_bytes,
        })
    }

    /// Looks in the cache for as long as `has_time`, and returns the files to ask the server for.
    pub(crate) fn check_cache(&mut self, has_time: impl Fn() -> bool) -> Vec<MediaHash> {
        let mut missing = Vec::new();
        while let Some(info) = self.unchecked.pop_front() {
            let cached = || self.cache.as_ref()?.read(&info).map(Bytes::from);
            // The limits were checked against the sizes that the server gave.
            let reused =
                self.files.remove(&info.hash).filter(|file| file.len() == info.bytes as usize);
            if let Some(file) = reused.or_else(cached) {
                self.done_bytes += u64::from(info.bytes);
                self.files.insert(info.hash, file);
            } else {
                missing.push(info.hash);
                self.asked.push_back(info);
            }
            if !has_time() {
                break;
            }
        }
        missing
    }

    pub(crate) fn receive_piece(
        &mut self,
        hash: MediaHash,
        piece: &[u8],
    ) -> Result<(), Disconnect> {
        let info = self.asked.front().filter(|info| info.hash == hash);
        let info = info
            .ok_or_else(|| Disconnect::protocol_error("it sent a file that was not asked for"))?;
        self.partial.extend_from_slice(piece);
        self.done_bytes += piece.len() as u64;
        if self.partial.len() < info.bytes as usize {
            return Ok(());
        }
        let file = std::mem::take(&mut self.partial);
        if file.len() != info.bytes as usize || MediaHash::of(&file) != hash {
            return Err(Disconnect::protocol_error(format!(
                "the file {:?} does not match its hash",
                info.name
            )));
        }
        if let Some(cache) = &mut self.cache
            && let Err(cause) = cache.store(hash, &file)
        {
            tracing::warn!("media will not be cached: {}: {cause}", cache.dir.display());
            self.cache = None;
        }
        self.files.insert(hash, file.into());
        self.asked.pop_front();
        Ok(())
    }

    /// The bytes that have arrived, and the bytes in all.
    pub(crate) fn progress(&self) -> (u64, u64) {
        (self.done_bytes, self.total_bytes)
    }

    pub(crate) fn is_complete(&self) -> bool {
        self.unchecked.is_empty() && self.asked.is_empty()
    }

    pub(crate) fn finish(self, options: &Options) -> Result<Loaded, Disconnect> {
        let Self { definitions, checksum, files, .. } = self;
        let named = |info: &MediaInfo| Some((info.name.clone(), files.get(&info.hash)?.clone()));
        let mut media = definitions.media.iter().filter_map(named).collect();
        if let Some(dir) = &options.texture_pack {
            super::texture_pack::apply(dir, &mut media);
        }
        Ok(Loaded {
            content: Content::new(definitions, media, options.mesh_pool.is_some())?,
            checksum,
            files,
        })
    }
}
