//! Reads the log format of RocksDB and LevelDB, which their manifests also use, to find where a
//! file is damaged.

const BLOCK_BYTES: usize = 32 << 10;
/// A checksum, a length and a kind.
const HEADER_BYTES: usize = 7;
const CHECKSUM_MASK: u32 = 0xa282_ead8;
// A record that crosses a block's end is written in fragments.
const WHOLE: u8 = 1;
const FIRST: u8 = 2;
const MIDDLE: u8 = 3;
const LAST: u8 = 4;

pub struct LogFile {
    /// The records before any damage.
    pub records: Vec<Vec<u8>>,
    /// The offset of the first record that is damaged or cut short.
    pub damaged_at: Option<usize>,
}

impl LogFile {
    pub fn parse(bytes: &[u8]) -> Self {
        let (mut records, mut pending) = (Vec::new(), Vec::new());
        let (mut at, mut record_start) = (0, 0);
        while let Some((kind, payload)) = fragment(bytes, at) {
            at += HEADER_BYTES + payload.len();
            let left_in_block = BLOCK_BYTES - at % BLOCK_BYTES;
            if left_in_block < HEADER_BYTES {
                at += left_in_block;
            }
            if (WHOLE..=LAST).contains(&kind) {
                pending.extend_from_slice(payload);
            }
            if matches!(kind, WHOLE | LAST) {
                records.push(std::mem::take(&mut pending));
            }
            if !matches!(kind, FIRST | MIDDLE) {
                record_start = at;
            }
        }
        Self { records, damaged_at: (record_start < bytes.len()).then_some(record_start) }
    }
}

fn fragment(bytes: &[u8], at: usize) -> Option<(u8, &[u8])> {
    let (&[a, b, c, d, low, high, kind], rest) = bytes.get(at..)?.split_first_chunk()?;
    let payload = rest.get(..usize::from(u16::from_le_bytes([low, high])))?;
    let checksum = crc32c::crc32c_append(crc32c::crc32c(&[kind]), payload);
    let masked = checksum.rotate_right(15).wrapping_add(CHECKSUM_MASK);
    (masked == u32::from_le_bytes([a, b, c, d])).then_some((kind, payload))
}
