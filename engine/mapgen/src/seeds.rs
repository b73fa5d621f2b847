//! What a world's seed becomes, for each version of the generator.

use crate::Random;

/// A world's seed, with the version of the generator that the world was made for.
///
/// A bare number is a seed of version 1, which uses it as it is. From version 2, whatever can be seen and each kind
/// of thing that is hidden use separate cryptographic hashes of it, so that none of them gives another away.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Seeds {
    pub seed: u64,
    pub version: u32,
}

impl From<u64> for Seeds {
    fn from(seed: u64) -> Self {
        Self { seed, version: 1 }
    }
}

impl Seeds {
    /// The seed of terrain, caves, biomes and all that stands on the ground.
    pub(crate) fn land(self) -> u64 {
        if self.version == 1 { self.seed } else { self.hash("land", 0) }
    }

    /// The random numbers of one kind of thing that lies hidden in the rock.
    pub(crate) fn hidden(self, purpose: &str, kind: u64) -> Random {
        let seed = if self.version == 1 { self.seed } else { self.hash(purpose, kind) };
        Random::new(seed, purpose).branch(kind)
    }

    /// Whether the version is in an inclusive range.
    pub(crate) fn is_of(self, [first, last]: [u32; 2]) -> bool {
        (first..=last).contains(&self.version)
    }

    fn hash(self, purpose: &str, kind: u64) -> u64 {
        let mut bytes = [0; 8];
        blake3::Hasher::new_derive_key("Loam generator 2")
            .update(&self.seed.to_le_bytes())
            .update(&kind.to_le_bytes())
            .update(purpose.as_bytes())
            .finalize_xof()
            .fill(&mut bytes);
        u64::from_le_bytes(bytes)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn hidden_things_do_not_follow_from_the_seed_of_the_land() {
        let seeds = Seeds { seed: 42, version: 2 };
        let guesses = [Seeds::from(seeds.land()), Seeds { seed: seeds.land(), ..seeds }];
        for guess in guesses {
            assert_ne!(guess.hidden("ores", 0).next(), seeds.hidden("ores", 0).next());
        }
        assert_ne!(seeds.hash("ores", 0), seeds.hash("ores", 1));
    }
}
