//! Checking a password against Luanti's kinds of entry, which an imported account keeps until its first login.

use base64ct::{Base64Unpadded, Encoding};
use num_bigint::BigUint;
use sha1::Sha1;
use sha2::{Digest, Sha256};

/// Marks an imported entry where an Argon2 hash is otherwise stored.
pub(super) const PREFIX: &str = "luanti:";
/// The 2048-bit group of RFC 5054.
const PRIME: &[u8] = b"\
AC6BDB41324A9A9BF166DE5E1389582FAF72B6651987EE07FC3192943DB56050A37329CBB4A099ED8193E0757767A13D\
D52312AB4B03310DCD7F48A9DA04FD50E8083969EDB767B0CF6095179A163AB3661A05FBD5FAAAE82918A9962F0B93B8\
55F97993EC975EEAA80D740ADBF4FF747359D041D5C33EA71D281E446B14773BCA97B43A23FB801676BD207A436C6481\
F1D2B9078717461A5B9D32E688F87748544523B524B0D57D5EA77A2775D2ECFA032CFBDBF52FB3786160279004E57AE6\
AF874E7303CE53299CCC041C7BC308D82A5698F3A8D0C38271AE35F8E9DBFBB694B5C803D89F7AE435DE236D525F5475\
9B65E372FCD68EF20FA7111F9E4AFF73";

/// Whether `hash` is an imported entry, and is that of the password. An empty password never fits.
pub(super) fn fits(hash: &str, name: &str, password: &str) -> bool {
    let is_same = |stored: &str, made: &[u8]| {
        // Digests are compared, so that the time taken tells nothing.
        decode(stored).is_some_and(|stored| blake3::hash(&stored) == blake3::hash(made))
    };
    let Some(entry) = hash.strip_prefix(PREFIX).filter(|_| !password.is_empty()) else {
        return false;
    };
    match entry.strip_prefix("#1#").and_then(|rest| rest.split_once('#')) {
        Some((salt, stored)) => {
            verifier(salt, name, password).is_some_and(|it| is_same(stored, &it))
        }
        None => is_same(entry, &Sha1::digest(format!("{name}{password}"))),
    }
}

fn decode(text: &str) -> Option<Vec<u8>> {
    Base64Unpadded::decode_vec(text.trim_end_matches('=')).ok()
}

fn verifier(salt: &str, name: &str, password: &str) -> Option<Vec<u8>> {
    let inner = Sha256::digest(format!("{}:{password}", name.to_ascii_lowercase()));
    let secret = BigUint::from_bytes_be(
        &Sha256::new().chain_update(decode(salt)?).chain_update(inner).finalize(),
    );
    Some(BigUint::from(2_u8).modpow(&secret, &BigUint::parse_bytes(PRIME, 16)?).to_bytes_be())
}

#[cfg(test)]
mod tests {
    use super::*;

    const SRP_ENTRY: &str = "#1#bG9hbSB0ZXN0IHNhbHQhIQ#\
YUmDb5kh4fpDfTTAYpV3aVkWEpXOhoSctEtp7ufk6XDAF+cD4yWjVnOVRYHGHw3mIeD7aZ6tlgf3jQKoHr9eqbQBEM\
gj2yd6MooEtS6qizDmuqn2YEWaG1P4kQjdjBWv9xD3tZf00JaouOHrNQxczj0GLTMNHBR7lc6vISqNiV2fl6Y2LS86\
0NyN8B9c6DOivPxqt6ubbyx2uLzj4n2TfuDAKWISECOI2umbDKttlNv5n2bo0lggUgSIuT8bhsh0KB+mo8ZvqFUaMD\
NvmpbPESDMAKRzo0ylZaVQCu7CG8iFG2v/m/j+WC8Hq/XIgY63RsaGttrBoXrzZpwc1luDpQ";
    const SHA_ENTRY: &str = "SGmyyQs1ZdMDW7ilN6VQ+e/cmYU=";

    #[test]
    fn both_kinds_of_entry_fit_their_password_and_no_other() {
        for entry in [SRP_ENTRY, SHA_ENTRY] {
            let hash = format!("{PREFIX}{entry}");
            assert!(fits(&hash, "Ada", "über 7"), "{entry}");
            assert!(
                !fits(&hash, "Ada", "über 8")
                    && !fits(&hash, "Bob", "über 7")
                    && !fits(entry, "Ada", "über 7")
            );
        }
        assert!(["", "#1#", "#1##", "?"].iter().all(|it| !fits(
            &format!("{PREFIX}{it}"),
            "Ada",
            "x"
        )));
    }
}
