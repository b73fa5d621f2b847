//! The poses of one cell as a string of bits. They are most of a crowd's traffic, and take about 6 bytes each.
//!
//! | Field | Bits |
//! |---|---|
//! | 1 more than the step from the last id | n zeros, its highest one, and its n lower bits |
//! | x and z, in 64ths of a node | 11 each |
//! | y, in whole nodes | 5 |
//! | y's 64ths; yaw; pitch; the stance, and whether the arm swings | 6, 8, 7 and 8, each as a [`Repeating`] field |

use loam_physics::{Look, Stance};
use serde::{Deserialize, Serialize};

use crate::{EntityId, PackedPose};

/// The widths of the fields that often repeat.
const REPEATING_BITS: [u32; 4] = [6, 8, 7, 8];
const PLACE_BITS: u32 = 11 + 11 + 5;

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct PoseBits(Vec<u8>);

impl PoseBits {
    /// `poses` are in the order of their ids.
    pub(crate) fn new(poses: &[(EntityId, PackedPose)]) -> Self {
        let mut writer =
            Writer { bytes: Vec::with_capacity(poses.len() * 8), pending: 0, count: 0 };
        let (mut last_id, mut fields) = (0, REPEATING_BITS.map(Repeating::new));
        for &(id, pose) in poses {
            let step = u64::from(id.0 - std::mem::replace(&mut last_id, id.0)) + 1;
            writer.put(0, step.ilog2());
            writer.put(1, 1);
            writer.put(step ^ 1 << step.ilog2(), step.ilog2());
            let [x, y, z] = pose.offset.map(|it| ((u64::from(it) + 2) >> 2).min(0x7ff));
            writer.put(x | z << 11 | y >> 6 << 22, PLACE_BITS);
            let (yaw, pitch) = pose.look.to_units();
            let values = [
                y as u8 & 0x3f,
                (yaw.wrapping_add(1 << 7) >> 8) as u8,
                (pitch.saturating_add(1 << 8) >> 9) as u8 & 0x7f,
                pose.stance.bits() | u8::from(pose.swinging) << 7,
            ];
            for (field, value) in fields.iter_mut().zip(values) {
                field.write(value, &mut writer);
            }
        }
        Self(writer.finish())
    }

    /// It ends early where the bits make no sense.
    pub(crate) fn iter(&self) -> impl Iterator<Item = (EntityId, PackedPose)> {
        let (mut reader, mut id) = (Reader { bytes: &self.0, at: 0 }, 0_u32);
        let mut fields = REPEATING_BITS.map(Repeating::new);
        std::iter::from_fn(move || {
            let width = Some(reader.peek().trailing_zeros()).filter(|&it| it <= u32::BITS)?;
            reader.take(width + 1)?;
            id = id.wrapping_add(((1 << width | reader.take(width)?) - 1) as u32);
            let place = reader.take(PLACE_BITS)?;
            let (mut bits, mut used) = (reader.peek(), 0);
            let [fraction, yaw, pitch, flags] = fields.each_mut().map(|field| {
                let (value, length) = field.read(bits);
                (bits, used) = (bits >> length, used + length);
                u16::from(value)
            });
            reader.take(used)?;
            let [x, z, y] = [0, 11, 22].map(|at| (place >> at) as u16 & 0x7ff);
            let pose = PackedPose {
                offset: [x, y << 6 | fraction, z].map(|it| it << 2),
                look: Look::from_units((yaw << 8, (pitch << 9).cast_signed())),
                stance: Stance::from_bits_truncate(flags as u8),
                swinging: flags >> 7 == 1,
            };
            Some((EntityId(id), pose))
        })
    }
}

/// A field that is often zero or as in the pose before. It is written as a one and its value, or as a zero
/// and a bit that says which of the two it is.
struct Repeating {
    bits: u32,
    /// The last value that was not zero.
    last: u8,
}

impl Repeating {
    fn new(bits: u32) -> Self {
        Self { bits, last: 0 }
    }

    #[inline]
    fn write(&mut self, value: u8, writer: &mut Writer) {
        if value == 0 || value == self.last {
            return writer.put(u64::from(value != 0) << 1, 2);
        }
        self.last = value;
        writer.put(u64::from(value) << 1 | 1, self.bits + 1);
    }

    /// Returns the value, and how many bits it took.
    #[inline]
    fn read(&mut self, bits: u64) -> (u8, u32) {
        if bits & 1 == 0 {
            return (if bits & 2 == 0 { 0 } else { self.last }, 2);
        }
        self.last = (bits >> 1 & ((1 << self.bits) - 1)) as u8;
        (self.last, self.bits + 1)
    }
}

struct Writer {
    bytes: Vec<u8>,
    /// The lowest `count` bits, which are fewer than 32.
    pending: u64,
    count: u32,
}

impl Writer {
    /// At most 32 bits.
    #[inline]
    fn put(&mut self, value: u64, bits: u32) {
        (self.pending, self.count) = (self.pending | value << self.count, self.count + bits);
        if self.count >= u32::BITS {
            self.bytes.extend_from_slice(&(self.pending as u32).to_le_bytes());
            (self.pending, self.count) = (self.pending >> u32::BITS, self.count - u32::BITS);
        }
    }

    fn finish(mut self) -> Vec<u8> {
        self.bytes
            .extend_from_slice(&self.pending.to_le_bytes()[..self.count.div_ceil(8) as usize]);
        self.bytes
    }
}

struct Reader<'a> {
    bytes: &'a [u8],
    at: usize,
}

impl Reader<'_> {
    /// At least 57 bits, with zeros past the end.
    #[inline]
    fn peek(&self) -> u64 {
        let rest = &self.bytes[self.at / 8..];
        let short = || std::array::from_fn(|index| rest.get(index).copied().unwrap_or(0));
        u64::from_le_bytes(rest.first_chunk().copied().unwrap_or_else(short)) >> (self.at % 8)
    }

    #[inline]
    fn take(&mut self, bits: u32) -> Option<u64> {
        let (value, end) = (self.peek() & ((1 << bits) - 1), self.at + bits as usize);
        self.at = Some(end).filter(|&it| it <= self.bytes.len() * 8)?;
        Some(value)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn poses_come_back_and_noise_is_harmless() {
        for seed in 0..200 {
            let mut rng = fastrand::Rng::with_seed(seed);
            let mut ids =
                Vec::from_iter((0..rng.usize(0..33)).map(|_| rng.u32(..) >> rng.u32(0..32)));
            ids.extend((seed == 0).then_some(u32::MAX));
            ids.sort_unstable();
            let pose = |id| {
                let pose = PackedPose {
                    offset: [(); 3].map(|()| rng.u16(..2048) << 2),
                    look: Look::from_units((rng.u16(..256) << 8, rng.i16(-1..2) << 12)),
                    stance: Stance::from_bits_truncate(rng.u8(..3) * 60),
                    swinging: rng.bool(),
                };
                (EntityId(id), pose)
            };
            let poses = Vec::from_iter(ids.into_iter().map(pose));
            assert_eq!(Vec::from_iter(PoseBits::new(&poses).iter()), poses, "seed {seed}");
            let noise = PoseBits(Vec::from_iter((0..seed).map(|_| rng.u8(..) & rng.u8(..))));
            assert!(noise.iter().count() <= noise.0.len() / 4, "seed {seed}");
        }
    }
}
