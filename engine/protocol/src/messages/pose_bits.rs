//! The poses of one cell as a string of bits. They are most of a crowd's traffic, and take under 7 bytes each.
//!
//! | Field | Bits |
//! |---|---|
//! | 1 more than the step from the last id | n zeros, its highest one, and its n lower bits |
//! | x, y and z, in 64ths of a node | 11 each |
//! | yaw | 8 |
//! | pitch | a zero if it is as the last, or a one and 7 |
//! | stance, and whether the arm swings | a zero if they are as the last, or a one and 8 |

use loam_physics::{Look, Stance};
use serde::{Deserialize, Serialize};

use crate::{EntityId, PackedPose};

/// The widths of the fields that are left out where they repeat.
const REPEATING_BITS: [u32; 2] = [7, 8];
const PLACE_BITS: u32 = 3 * 11 + 8;

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct PoseBits(Vec<u8>);

impl PoseBits {
    /// `poses` are in the order of their ids.
    pub(crate) fn new(poses: &[(EntityId, PackedPose)]) -> Self {
        let (mut bytes, mut pending, mut count) = (Vec::with_capacity(poses.len() * 8), 0_u64, 0);
        let mut put = |value: u64, bits: u32| {
            (pending, count) = (pending | value << count, count + bits);
            bytes.extend_from_slice(&pending.to_le_bytes()[..count as usize / 8]);
            (pending, count) = (pending >> (count / 8 * 8), count % 8);
        };
        let (mut last_id, mut last) = (0, [0; 2]);
        for &(id, pose) in poses {
            let step = u64::from(id.0 - std::mem::replace(&mut last_id, id.0)) + 1;
            put(1 << step.ilog2(), step.ilog2() + 1);
            put(step ^ 1 << step.ilog2(), step.ilog2());
            let [x, y, z] = pose.offset.map(|it| ((u64::from(it) + 2) >> 2).min(0x7ff));
            let (yaw, pitch) = pose.look.to_units();
            put(x | y << 11 | z << 22 | u64::from(yaw.wrapping_add(1 << 7) >> 8) << 33, PLACE_BITS);
            let pitch = u64::from((pitch.saturating_add(1 << 8) >> 9).cast_unsigned() & 0x7f);
            let flags = u64::from(pose.stance.bits()) | u64::from(pose.swinging) << 7;
            for ((value, last), bits) in
                [pitch, flags].into_iter().zip(&mut last).zip(REPEATING_BITS)
            {
                if std::mem::replace(last, value) == value {
                    put(0, 1)
                } else {
                    put(value << 1 | 1, bits + 1)
                }
            }
        }
        put(0, 7);
        Self(bytes)
    }

    /// It ends early where the bits make no sense.
    pub(crate) fn iter(&self) -> impl Iterator<Item = (EntityId, PackedPose)> {
        let (mut reader, mut id, mut last) = (Reader { bytes: &self.0, at: 0 }, 0_u32, [0; 2]);
        std::iter::from_fn(move || {
            let width = Some(reader.peek().trailing_zeros()).filter(|&it| it <= u32::BITS)?;
            reader.take(width + 1)?;
            id = id.wrapping_add(((1 << width | reader.take(width)?) - 1) as u32);
            let place = reader.take(PLACE_BITS)?;
            for (last, bits) in last.iter_mut().zip(REPEATING_BITS) {
                if reader.take(1)? == 1 {
                    *last = reader.take(bits)? as u16;
                }
            }
            let pose = PackedPose {
                offset: [0, 11, 22].map(|at| ((place >> at) as u16 & 0x7ff) << 2),
                look: Look::from_units((((place >> 33) as u16) << 8, (last[0] << 9).cast_signed())),
                stance: Stance::from_bits_truncate(last[1] as u8),
                swinging: last[1] >> 7 == 1,
            };
            Some((EntityId(id), pose))
        })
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
            assert!(noise.iter().count() <= noise.0.len() / 5, "seed {seed}");
        }
    }
}
