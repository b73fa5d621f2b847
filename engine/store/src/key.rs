//! Keys: a tag byte, then fixed-width big-endian fields.

use loam_protocol::PlayerName;
use loam_voxel::BlockPos;

pub(crate) const STATE: [u8; 1] = *b"w";
pub(crate) const PLAYER_TAG: u8 = b'p';
const BLOCK_TAG: u8 = b'b';
/// The only dimension so far.
const OVERWORLD: u16 = 0;
/// Block coordinates along x and z fit this many bits once biased.
const ACROSS_BITS: u32 = 24;
const NAME_BYTES: usize = 20;

/// The dimension, x and z interleaved, then y: a column is contiguous, and neighbours are near.
pub(crate) fn block(pos: BlockPos) -> [u8; 11] {
    let morton = spread(pos.0.x) | spread(pos.0.z) << 1;
    let mut key = [BLOCK_TAG; 11];
    key[1..3].copy_from_slice(&OVERWORLD.to_be_bytes());
    key[3..9].copy_from_slice(&morton.to_be_bytes()[2..]);
    key[9..].copy_from_slice(&((pos.0.y + 0x8000) as u16).to_be_bytes());
    key
}

/// The name in lower case, padded with zeros.
pub(crate) fn player(name: &PlayerName) -> [u8; 1 + NAME_BYTES] {
    let mut key = [0; 1 + NAME_BYTES];
    key[0] = PLAYER_TAG;
    key[1..].iter_mut().zip(name.identity().bytes()).for_each(|(slot, byte)| *slot = byte);
    key
}

/// Moves bit `n` of the biased coordinate to bit `2n`.
fn spread(coordinate: i32) -> u64 {
    let biased = u64::from((coordinate + (1 << (ACROSS_BITS - 1))) as u32);
    (0..ACROSS_BITS).fold(0, |spread, bit| spread | (biased >> bit & 1) << (2 * bit))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn block_keys_keep_their_bytes_and_sort_a_column_upwards() {
        assert_eq!(
            block(BlockPos::new(1, -1, 2)),
            [b'b', 0, 0, 0xc0, 0, 0, 0, 0, 0b1001, 0x7f, 0xff]
        );
        let column = [-2000, -1, 0, 2000].map(|y| block(BlockPos::new(-1_875_000, y, 1_875_000)));
        assert!(column.is_sorted_by(|a, b| a < b));
    }
}
