//! Random numbers that depend only on a seed and a place. They are implemented here, so that no
//! upgrade of a dependency can change a world.

use glam::IVec3;

/// SplitMix64.
#[derive(Clone, Copy, Debug)]
pub struct Random(u64);

impl Random {
    /// One stream for each `purpose` in a world.
    pub fn new(seed: u64, purpose: &str) -> Self {
        purpose.bytes().fold(Self(seed), |stream, byte| stream.branch(byte.into()))
    }

    pub fn branch(self, key: u64) -> Self {
        Self(Self(self.0 ^ key).next())
    }

    /// A stream of its own for each place.
    #[inline]
    pub fn at(self, place: IVec3) -> Self {
        let [x, y, z] = place.to_array().map(|along| u64::from(along as u32));
        self.branch((x << 32 | z) ^ y.wrapping_mul(0xd6e8_feb8_6659_fd93))
    }

    #[expect(clippy::should_implement_trait, reason = "the stream never ends")]
    #[inline]
    pub fn next(&mut self) -> u64 {
        self.0 = self.0.wrapping_add(0x9e37_79b9_7f4a_7c15);
        let mixed = (self.0 ^ self.0 >> 30).wrapping_mul(0xbf58_476d_1ce4_e5b9);
        let mixed = (mixed ^ mixed >> 27).wrapping_mul(0x94d0_49bb_1331_11eb);
        mixed ^ mixed >> 31
    }

    /// From 0 to just under 1.
    #[inline]
    pub fn fraction(&mut self) -> f32 {
        (self.next() >> 40) as i32 as f32 / (1 << 24) as f32
    }

    #[inline]
    pub fn between(&mut self, low: f32, high: f32) -> f32 {
        low + (high - low) * self.fraction()
    }

    /// A whole number from `low` to `high`, both included.
    #[inline]
    pub fn int(&mut self, low: i32, high: i32) -> i32 {
        low + (((self.next() >> 32) * (high - low + 1) as u64) >> 32) as i32
    }

    /// A node of the cube of `edge` whose lowest corner is 0.
    pub fn in_cube(&mut self, edge: i32) -> IVec3 {
        IVec3::from([(); 3].map(|()| self.int(0, edge - 1)))
    }
}
