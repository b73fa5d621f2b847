//! Which frozen type each of a world's records is stored as.

use bytes::Bytes;
use loam_formats::Frozen;
use loam_sim::{
    AuditEntry, BlockExtras, Estate, PlayerRecord, WorldState,
    stored::{v1, v2},
};
use loam_voxel::{Block, Faces};
use serde::Serialize;

use crate::{
    Damage,
    encoding::value::{Record, decode_body, first_version},
};

// Above the six bits of the unsettled faces.
const UNDERGROUND: u8 = 1 << 6;
const GENERATED: u8 = 1 << 7;

/// A block with everything that is stored with it.
#[derive(Clone, Debug, PartialEq)]
pub struct StoredBlock {
    pub block: Block,
    /// The output of [`Block::encode`], if the caller already has it. A block that was read always
    /// does.
    pub encoded: Option<Bytes>,
    pub extras: BlockExtras,
    /// Whether the block's chunk has been generated. If not, the block is mostly `ignore`, and is
    /// laid over its chunk when that is generated.
    pub is_generated: bool,
}

first_version! {
    WorldState as v1::WorldState,
    PlayerRecord as v1::Player,
    Vec<AuditEntry> as Vec<v1::AuditEntry>,
}

impl Record for Estate {
    const VERSION: u8 = 2;

    fn to_stored(&self) -> impl Serialize {
        v2::Estate::freeze(self)
    }

    fn from_stored(version: u8, body: &[u8]) -> Result<Self, Damage> {
        match version {
            1 => decode_body::<v1::Estate>(body).map(Frozen::thaw),
            _ => decode_body::<v2::Estate>(body).map(Frozen::thaw),
        }
    }
}

/// The flags, the encoded nodes, and the rest.
type BlockV1 = (u8, Bytes, v1::BlockExtras);
/// The same, and the game's stamp.
type BlockV2 = (BlockV1, u64);

impl Record for StoredBlock {
    const VERSION: u8 = 2;

    fn to_stored(&self) -> impl Serialize {
        let flags = self.block.unsettled.bits()
            | (u8::from(self.block.underground) * UNDERGROUND)
            | (u8::from(self.is_generated) * GENERATED);
        let encoded = self.encoded.clone().unwrap_or_else(|| self.block.encode().into());
        let stored: BlockV2 =
            ((flags, encoded, Frozen::freeze(&self.extras)), self.extras.active_at);
        stored
    }

    fn from_stored(version: u8, body: &[u8]) -> Result<Self, Damage> {
        let ((flags, encoded, extras), active_at): BlockV2 = match version {
            1 => (decode_body(body)?, 0),
            _ => decode_body(body)?,
        };
        let extras = BlockExtras { active_at, ..extras.thaw() };
        let mut block = Block::decode(&encoded).map_err(Damage::unreadable)?;
        (block.unsettled, block.underground) = (Faces::from_bits(flags), flags & UNDERGROUND != 0);
        let is_generated = flags & GENERATED != 0;
        Ok(Self { block, encoded: Some(encoded), extras, is_generated })
    }
}
