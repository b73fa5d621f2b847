//! Values: a version byte, a CRC-32 of the key and the body, then the body in postcard.

use bytes::Bytes;
use loam_sim::BlockExtras;
use loam_voxel::{Block, Faces};
use serde::{Deserialize, Serialize};

use crate::Damage;

const VERSION: u8 = 1;
const HEADER_BYTES: usize = 5;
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

#[derive(Serialize, Deserialize)]
struct BlockBody {
    flags: u8,
    encoded: Bytes,
    extras: BlockExtras,
}

impl StoredBlock {
    pub(crate) fn into_value(self, key: &[u8]) -> Vec<u8> {
        let Self { block, encoded, extras, is_generated } = self;
        let flags = block.unsettled.bits()
            | (u8::from(block.underground) * UNDERGROUND)
            | (u8::from(is_generated) * GENERATED);
        seal(
            key,
            &BlockBody { flags, encoded: encoded.unwrap_or_else(|| block.encode().into()), extras },
        )
    }

    pub(crate) fn from_value(key: &[u8], value: &[u8]) -> Result<Self, Damage> {
        let BlockBody { flags, encoded, extras } = unseal(key, value)?;
        let mut block = Block::decode(&encoded).map_err(Damage::unreadable)?;
        (block.unsettled, block.underground) = (Faces::from_bits(flags), flags & UNDERGROUND != 0);
        Ok(Self { block, encoded: Some(encoded), extras, is_generated: flags & GENERATED != 0 })
    }
}

pub(crate) fn seal(key: &[u8], body: &impl Serialize) -> Vec<u8> {
    let mut value = postcard::to_extend(body, vec![VERSION; HEADER_BYTES])
        .expect("records hold only what postcard can write");
    let checksum = checksum(key, &value[HEADER_BYTES..]);
    value[1..HEADER_BYTES].copy_from_slice(&checksum);
    value
}

pub(crate) fn unseal<'a, T: Deserialize<'a>>(key: &[u8], value: &'a [u8]) -> Result<T, Damage> {
    match value.split_first_chunk::<HEADER_BYTES>().ok_or(Damage::Checksum)? {
        ([version, ..], _) if *version > VERSION => Err(Damage::Newer(*version)),
        ([VERSION, stored @ ..], body) if *stored == checksum(key, body) => {
            postcard::from_bytes(body).map_err(Damage::unreadable)
        }
        _ => Err(Damage::Checksum),
    }
}

/// Covers the key too, so that a value under the wrong key is caught.
fn checksum(key: &[u8], body: &[u8]) -> [u8; 4] {
    let mut hasher = crc32fast::Hasher::new();
    hasher.update(key);
    hasher.update(body);
    hasher.finalize().to_be_bytes()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn any_flipped_bit_and_a_wrong_key_are_caught() {
        let value = seal(b"key", &"some text");
        assert_eq!(unseal(b"key", &value), Ok("some text"));
        assert_eq!(unseal::<&str>(b"other", &value), Err(Damage::Checksum));
        for bit in 0..value.len() * 8 {
            let mut flipped = value.clone();
            flipped[bit / 8] ^= 1 << (bit % 8);
            assert!(unseal::<&str>(b"key", &flipped).is_err(), "bit {bit}");
        }
    }
}
