//! A world's content as every client is sent it. Most rooms of a server have the same, and share one copy.

use std::sync::{Arc, Mutex, MutexGuard, PoisonError, Weak};

use bytes::Bytes;
use loam_items::ItemRegistry;
use loam_protocol::{Checksum, MediaHash, MediaInfo, ToClient, Wire};
use loam_sim::Registry;
use loam_voxel::{ContentId, NodeRegistry};
use rustc_hash::FxHashMap;

pub(super) struct Offer {
    pub(super) nodes: Arc<NodeRegistry>,
    items: Arc<ItemRegistry>,
    pub(super) checksum: Checksum,
    /// The definitions, encoded once.
    pub(super) message: Bytes,
    pub(super) media_list: Vec<MediaInfo>,
    /// In the order of that list.
    pub(super) media: Vec<Bytes>,
    pub(super) files: FxHashMap<MediaHash, Bytes>,
}

/// The offer of the world that was opened last, while a room has it.
#[derive(Default)]
pub(crate) struct LatestOffer(Mutex<Weak<Offer>>);

impl LatestOffer {
    /// If the registry's content is that of the latest offer, it takes that one's nodes and items in place of its own.
    pub(super) fn share(&self, registry: &mut Registry) -> Arc<Offer> {
        let (own, latest) = (Offer::new(registry), self.lock().upgrade());
        let offer = latest.filter(|it| it.is_like(&own)).unwrap_or_else(|| own.into());
        (registry.nodes, registry.items) = (Arc::clone(&offer.nodes), Arc::clone(&offer.items));
        *self.lock() = Arc::downgrade(&offer);
        offer
    }

    pub(crate) fn files(&self) -> FxHashMap<MediaHash, Bytes> {
        self.lock().upgrade().map(|offer| offer.files.clone()).unwrap_or_default()
    }

    fn lock(&self) -> MutexGuard<'_, Weak<Offer>> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

impl Offer {
    fn new(registry: &Registry) -> Self {
        let definitions = registry.definitions();
        let media: Vec<_> = registry.media.values().cloned().map(Bytes::from_owner).collect();
        Self {
            nodes: Arc::clone(&registry.nodes),
            items: Arc::clone(&registry.items),
            checksum: Checksum::of(&definitions),
            files: definitions.media.iter().map(|info| info.hash).zip(media.clone()).collect(),
            media_list: definitions.media.clone(),
            media,
            message: ToClient::Definitions(Box::new(definitions)).encode(),
        }
    }

    /// Clients are not told which node stands in for which, so the message alone does not show that.
    fn is_like(&self, other: &Self) -> bool {
        let mut ids = (0..=u16::MAX).take(self.nodes.defs().len()).map(ContentId);
        self.message == other.message
            && ids.all(|id| self.nodes.acting(id) == other.nodes.acting(id))
    }
}
