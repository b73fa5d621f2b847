//! Serde for the seam's types, which a game may keep in its own fields or in an entity's state.
//!
//! Each goes through its frozen twin, so what a game has stored stays readable when the live type grows.

use loam_formats::Frozen;
use serde::{Deserialize, Deserializer, Serialize, Serializer};

use super::{v1, v2};

macro_rules! serde_through {
    ($($live:ident as $frozen:ty,)*) => {$(
        impl Serialize for crate::$live {
            fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
                <$frozen as Frozen<Self>>::freeze(self).serialize(serializer)
            }
        }

        impl<'de> Deserialize<'de> for crate::$live {
            fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
                <$frozen>::deserialize(deserializer).map(Frozen::thaw)
            }
        }
    )*};
}

serde_through! {
    BlockSite as v1::BlockSite,
    Cause as v1::Cause,
    Criterion as v1::Criterion,
    Difficulty as v1::Difficulty,
    DimensionId as u16,
    Entity as v1::Entity,
    Estate as v2::Estate,
    Metadata as v1::Metadata,
    NodeTimer as v1::NodeTimer,
    PlayerRecord as v1::Player,
    Plot as (u16, [i32; 2]),
    SpawnPoint as v1::SpawnPoint,
}

#[cfg(test)]
mod tests {
    use crate::{Cause, DimensionId, Metadata};

    #[test]
    fn a_game_reads_back_the_bytes_that_it_stored_with_loam_0_1() {
        let metadata =
            Metadata { fields: [("a".to_owned(), vec![7])].into(), ..Metadata::default() };
        let value = (DimensionId(2), Cause::Rollback(5), metadata);
        let bytes = [2, 4, 5, 1, 1, b'a', 1, 7, 0];
        assert_eq!(postcard::to_stdvec(&value).unwrap(), bytes);
        assert_eq!(postcard::from_bytes(&bytes), Ok(value));
    }
}
