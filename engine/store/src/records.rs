//! Which frozen type each of a world's records is stored as.

use bytes::Bytes;
use loam_formats::{Frozen, frozen};
use loam_sim::{
    BlockExtras, Deed, Estate, PlayerRecord, WorldState,
    stored::{v1, v2},
};
use loam_voxel::{Block, Faces};
use serde::Serialize;

use crate::{
    Damage,
    audit::{Page, Whereabouts},
    value::{Record, decode, first_version},
};

// Above the six bits of the unsettled faces.
const UNDERGROUND: u8 = 1 << 6;
const GENERATED: u8 = 1 << 7;

/// A block with all that is kept of it.
#[derive(Clone, Debug, PartialEq)]
pub struct StoredBlock {
    pub block: Block,
    /// What [`Block::encode`] gives, if that is at hand. It always is after a read.
    pub encoded: Option<Bytes>,
    pub extras: BlockExtras,
    /// If not, it is mostly `ignore`, and is laid over its chunk when that is generated.
    pub is_generated: bool,
}

/// What tells one world, or one server's accounts, from any other that takes its place.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Origin {
    /// Random. Both are 0 for a database that Loam 0.1 made.
    pub id: u64,
    /// Since 1970.
    pub made_at_ms: u64,
}

impl Origin {
    pub(crate) fn new() -> Self {
        let made_at_ms = std::time::UNIX_EPOCH.elapsed().unwrap_or_default().as_millis() as u64;
        Self { id: crate::Seed::random().0, made_at_ms }
    }
}

frozen! {
    struct OriginV1 = Origin { id: u64, made_at_ms: u64 }
    struct PageV1 = Page { time_s: u64, start: u64, end: u64, blocks: Vec<v1::BlockSite>, doers: Vec<String> }
    struct WhereaboutsV1 = Whereabouts { time_s: u64, blocks: Vec<v1::BlockSite> }
}

first_version! {
    Origin as OriginV1,
    WorldState as v1::WorldState,
    PlayerRecord as v1::Player,
    Vec<Deed> as Vec<v1::Deed>,
    Page as PageV1,
    Whereabouts as WhereaboutsV1,
}

impl Record for Estate {
    const VERSION: u8 = 2;

    fn to_stored(&self) -> impl Serialize {
        v2::Estate::freeze(self)
    }

    fn from_stored(version: u8, body: &[u8]) -> Result<Self, Damage> {
        match version {
            1 => decode::<v1::Estate>(body).map(Frozen::thaw),
            _ => decode::<v2::Estate>(body).map(Frozen::thaw),
        }
    }
}

/// The flags, the encoded nodes, and the rest.
type BlockV1 = (u8, Bytes, v1::BlockExtras);

impl Record for StoredBlock {
    const VERSION: u8 = 1;

    fn to_stored(&self) -> impl Serialize {
        let flags = self.block.unsettled.bits()
            | (u8::from(self.block.underground) * UNDERGROUND)
            | (u8::from(self.is_generated) * GENERATED);
        let encoded = self.encoded.clone().unwrap_or_else(|| self.block.encode().into());
        let stored: BlockV1 = (flags, encoded, Frozen::freeze(&self.extras));
        stored
    }

    fn from_stored(_: u8, body: &[u8]) -> Result<Self, Damage> {
        let (flags, encoded, extras): BlockV1 = decode(body)?;
        let mut block = Block::decode(&encoded).map_err(Damage::unreadable)?;
        (block.unsettled, block.underground) = (Faces::from_bits(flags), flags & UNDERGROUND != 0);
        let is_generated = flags & GENERATED != 0;
        Ok(Self { block, encoded: Some(encoded), extras: extras.thaw(), is_generated })
    }
}
