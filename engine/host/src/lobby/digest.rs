//! Comparing tickets and passwords between servers, without giving them away.

/// A hash of a secret, which is not that secret.
pub(crate) type Digest = String;

pub(crate) fn digest(secret: &[u8]) -> Digest {
    blake3::hash(secret).to_hex()[..32].to_owned()
}
