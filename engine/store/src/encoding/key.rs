//! Keys: a tag byte, then fixed-width big-endian fields.

use loam_protocol::PlayerName;
use loam_sim::{BlockSite, DimensionId};
use loam_voxel::BlockPos;

pub(crate) const STATE: &[u8] = b"w";
// Keys with `!` sort first, so that a table which is cut short does not lose both copies of the
// state.
pub(crate) const SPARE_STATE: &[u8] = b"!w";
pub(crate) const ORIGIN: &[u8] = b"!o";
/// The `world.toml` that the world was last opened with.
pub(crate) const CONFIG: &[u8] = b"!c";
pub(crate) const PLAYER_TAG: u8 = b'p';
pub(crate) const CLAIMS_TAG: u8 = b'c';
pub(crate) const SCORE_TAG: u8 = b's';
pub(crate) const ROW_TAG: u8 = b'r';
pub(crate) const BLOCK_TAG: u8 = b'b';
/// The audit log: a block's entries of one save point, and two indexes to them, by actor and by
/// time.
pub(crate) const AUDIT_TAG: u8 = b'h';
pub(crate) const ACTOR_TAG: u8 = b'u';
pub(crate) const PAGE_TAG: u8 = b't';
/// Block coordinates along x and z fit this many bits once biased.
const ACROSS_BITS: u32 = 24;
const NAME_BYTES: usize = 20;

/// A block's key: the dimension, x and z interleaved, then y. So a column is contiguous, and
/// neighbours are near.
pub(crate) fn block(site: impl Into<BlockSite>) -> [u8; 11] {
    let BlockSite { dimension, pos } = site.into();
    let morton = spread(pos.0.x) | spread(pos.0.z) << 1;
    let mut key = [BLOCK_TAG; 11];
    key[1..3].copy_from_slice(&dimension.0.to_be_bytes());
    key[3..9].copy_from_slice(&morton.to_be_bytes()[2..]);
    key[9..].copy_from_slice(&((pos.0.y + 0x8000) as u16).to_be_bytes());
    key
}

/// The block in a key from [`block`] or [`audit`].
pub(crate) fn block_in(key: &[u8]) -> Option<BlockSite> {
    let &[_, first, second, a, b, c, d, e, f, high, low] = key.first_chunk::<11>()?;
    let morton = u64::from_be_bytes([0, 0, a, b, c, d, e, f]);
    let y = i32::from(u16::from_be_bytes([high, low])) - 0x8000;
    let dimension = DimensionId(u16::from_be_bytes([first, second]));
    Some(dimension.site(BlockPos::new(gather(morton), y, gather(morton >> 1))))
}

pub(crate) fn player(name: &PlayerName) -> [u8; 1 + NAME_BYTES] {
    named(PLAYER_TAG, &name.identity())
}

/// A key of a tag and a name, padded with zeros.
pub(crate) fn named(tag: u8, name: &str) -> [u8; 1 + NAME_BYTES] {
    let mut key = [0; 1 + NAME_BYTES];
    key[0] = tag;
    for (slot, byte) in key[1..].iter_mut().zip(name.bytes()) {
        *slot = byte;
    }
    key
}

/// The name in a key from [`named`], safe to print.
pub(crate) fn name_in(key: &[u8]) -> String {
    let name = key.iter().skip(1).take(NAME_BYTES).take_while(|&&byte| byte != 0);
    name.flat_map(|byte| byte.escape_ascii()).map(char::from).collect()
}

/// The objective's serial, then the holder's name in lower case, which is of any length.
pub(crate) fn score(serial: u64, holder: &str) -> Vec<u8> {
    [&[SCORE_TAG][..], &serial.to_be_bytes(), holder.as_bytes()].concat()
}

pub(crate) fn score_in(key: &[u8]) -> Option<(u64, &str)> {
    let (&serial, holder) = key.strip_prefix(&[SCORE_TAG])?.split_first_chunk()?;
    Some((u64::from_be_bytes(serial), str::from_utf8(holder).ok()?))
}

/// The prefix of the keys of one block's audit entries.
pub(crate) fn audit(site: BlockSite) -> [u8; 11] {
    let mut key = block(site);
    key[0] = AUDIT_TAG;
    key
}

/// The key of a row in one page of the audit log. A page is one save point's entries, and its
/// number is the serial of the first.
pub(crate) fn paged(prefix: &[u8], page: u64) -> Vec<u8> {
    [prefix, &page.to_be_bytes()].concat()
}

pub(crate) fn page_in(key: &[u8]) -> u64 {
    key.last_chunk().map_or(0, |&page| u64::from_be_bytes(page))
}

/// Whether the key's value only serves to check or repair the others.
pub(crate) fn is_bookkeeping(key: &[u8]) -> bool {
    [ORIGIN, CONFIG, SPARE_STATE].contains(&key)
}

/// Whether `key` has the tag and the length of one of a world's keys.
pub(crate) fn is_of_world(key: &[u8]) -> bool {
    const PAGE_BYTES: usize = size_of::<u64>();
    match key {
        STATE | SPARE_STATE | ORIGIN | CONFIG => true,
        [BLOCK_TAG, rest @ ..] => rest.len() == 10,
        [AUDIT_TAG, rest @ ..] => rest.len() == 10 + PAGE_BYTES,
        [PLAYER_TAG | CLAIMS_TAG, rest @ ..] => rest.len() == NAME_BYTES,
        [ACTOR_TAG, rest @ ..] => rest.len() == NAME_BYTES + PAGE_BYTES,
        [PAGE_TAG, rest @ ..] => rest.len() == PAGE_BYTES,
        [ROW_TAG, ..] => true,
        _ => score_in(key).is_some(),
    }
}

/// Describes the value under a world's key, for error messages.
pub(crate) fn describe(key: &[u8]) -> String {
    let nodes = |BlockSite { dimension, pos }| match dimension {
        DimensionId::OVERWORLD => pos.region().to_string(),
        DimensionId(number) => format!("{} in dimension {number}", pos.region()),
    };
    match (key.first().copied().unwrap_or_default(), block_in(key)) {
        _ if key == STATE => "the world's state".to_owned(),
        _ if key == SPARE_STATE => "the spare copy of the world's state".to_owned(),
        _ if key == ORIGIN => "the database's identity".to_owned(),
        _ if key == CONFIG => "the copy of world.toml".to_owned(),
        (BLOCK_TAG, Some(site)) => format!("the block of nodes {}", nodes(site)),
        (AUDIT_TAG, Some(site)) => format!("a page of the audit log for nodes {}", nodes(site)),
        (ACTOR_TAG | PAGE_TAG, _) => "an index of the audit log".to_owned(),
        (PLAYER_TAG, _) => format!("the player {}", name_in(key)),
        (CLAIMS_TAG, _) => format!("the claims of {}", name_in(key)),
        (ROW_TAG, _) => format!("the row \"{}\"", key[1..].escape_ascii()),
        (SCORE_TAG, _) if let Some((_, holder)) = score_in(key) => {
            format!("a score of {}", holder.escape_debug())
        }
        _ => format!("the unknown key \"{}\"", key.escape_ascii()),
    }
}

/// The inverse of [`spread`].
fn gather(morton: u64) -> i32 {
    let biased = (0..ACROSS_BITS).fold(0, |biased, bit| biased | (morton >> (2 * bit) & 1) << bit);
    biased as i32 - (1 << (ACROSS_BITS - 1))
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
        assert_eq!(block_in(&column[0]), Some(BlockPos::new(-1_875_000, -2000, 1_875_000).into()));
        let elsewhere = DimensionId(2).site(BlockPos::new(1, -1, 2));
        assert_eq!((block(elsewhere)[2], block_in(&block(elsewhere))), (2, Some(elsewhere)));
    }
}
