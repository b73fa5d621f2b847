//! Values: a version byte, a CRC-32, then the body in postcard. Each kind of record has versions of
//! its own.

use serde::{Serialize, de::DeserializeOwned};

use crate::Damage;

const HEADER_BYTES: usize = 5;

/// A kind of stored value. It is written in its newest version, and read in any.
pub trait Record: Sized {
    const VERSION: u8;

    /// Converts the record to the frozen type of its newest version.
    fn to_stored(&self) -> impl Serialize;

    /// Decodes a stored body. `version` is from 1 to [`VERSION`](Self::VERSION).
    fn from_stored(version: u8, body: &[u8]) -> Result<Self, Damage>;
}

/// Declares records that have only ever had one version, each with its frozen type.
macro_rules! first_version {
    ($($live:ty as $frozen:ty),* $(,)?) => {$(
        impl $crate::Record for $live {
            const VERSION: u8 = 1;

            fn to_stored(&self) -> impl serde::Serialize {
                <$frozen as loam_formats::Frozen<Self>>::freeze(self)
            }

            fn from_stored(_: u8, body: &[u8]) -> Result<Self, $crate::Damage> {
                $crate::encoding::value::decode_body::<$frozen>(body).map(loam_formats::Frozen::thaw)
            }
        }
    )*};
}
pub(crate) use first_version;

first_version!(String as String);

pub(crate) fn encode_value<T: Record>(key: &[u8], record: &T) -> Vec<u8> {
    let mut value = postcard::to_extend(&record.to_stored(), vec![T::VERSION; HEADER_BYTES])
        .expect("records hold only what postcard can write");
    let checksum = checksum(T::VERSION, key, &value[HEADER_BYTES..]);
    value[1..HEADER_BYTES].copy_from_slice(&checksum);
    value
}

pub(crate) fn decode_value<T: Record>(key: &[u8], value: &[u8]) -> Result<T, Damage> {
    match verify(key, value)? {
        (version, _) if version > T::VERSION => Err(Damage::Newer(version)),
        (version, body) => T::from_stored(version, body),
    }
}

/// The version and the body of a value, if its checksum matches.
pub(crate) fn verify<'a>(key: &[u8], value: &'a [u8]) -> Result<(u8, &'a [u8]), Damage> {
    match value.split_first_chunk::<HEADER_BYTES>() {
        Some((&[version @ 1..=u8::MAX, ref stored @ ..], body))
            if *stored == checksum(version, key, body) =>
        {
            Ok((version, body))
        }
        _ => Err(Damage::Checksum),
    }
}

pub(crate) fn decode_body<T: DeserializeOwned>(body: &[u8]) -> Result<T, Damage> {
    match postcard::take_from_bytes(body).map_err(Damage::unreadable)? {
        (value, []) => Ok(value),
        _ => Err(Damage::unreadable("it has bytes left over")),
    }
}

/// The checksum covers the key, so that a value under the wrong key is caught. From version 2 it
/// covers the version too, so that damage to that byte is not taken for a newer format.
fn checksum(version: u8, key: &[u8], body: &[u8]) -> [u8; 4] {
    let mut hasher = crc32fast::Hasher::new();
    if version > 1 {
        hasher.update(&[version]);
    }
    hasher.update(key);
    hasher.update(body);
    hasher.finalize().to_be_bytes()
}

#[cfg(test)]
mod tests {
    use super::*;

    /// A record whose first version was a string alone.
    #[derive(Debug, PartialEq)]
    struct Grown(String, u32);

    impl Record for Grown {
        const VERSION: u8 = 2;

        fn to_stored(&self) -> impl Serialize {
            (&self.0, self.1)
        }

        fn from_stored(version: u8, body: &[u8]) -> Result<Self, Damage> {
            match version {
                1 => decode_body(body).map(|text| Self(text, 0)),
                _ => decode_body(body).map(|(text, number)| Self(text, number)),
            }
        }
    }

    #[test]
    fn any_flipped_bit_and_a_wrong_key_read_as_damage() {
        for value in [
            encode_value(b"key", &"text".to_owned()),
            encode_value(b"key", &Grown("text".into(), 7)),
        ] {
            assert_eq!(decode_value::<Grown>(b"other", &value), Err(Damage::Checksum));
            for bit in 0..value.len() * 8 {
                let mut flipped = value.clone();
                flipped[bit / 8] ^= 1 << (bit % 8);
                assert_eq!(
                    decode_value::<Grown>(b"key", &flipped),
                    Err(Damage::Checksum),
                    "bit {bit}"
                );
            }
        }
    }

    #[test]
    fn an_older_version_is_migrated_and_a_newer_one_is_named() {
        let (old, new) = (
            encode_value(b"key", &"text".to_owned()),
            encode_value(b"key", &Grown("text".into(), 7)),
        );
        assert_eq!(decode_value(b"key", &old), Ok(Grown("text".into(), 0)));
        assert_eq!(decode_value(b"key", &new), Ok(Grown("text".into(), 7)));
        assert_eq!(decode_value::<String>(b"key", &new), Err(Damage::Newer(2)));
    }
}
