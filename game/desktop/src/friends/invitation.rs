//! One link that holds all that a friend needs in order to join.

use std::{fmt, net::SocketAddr, str::FromStr};

use base64ct::{Base64UrlUnpadded, Encoding};
use loam_protocol::InvitationCode;
use serde::{Deserialize, Serialize};

/// The rest is in an alphabet that no chat program or browser changes.
const PREFIX: &str = "loam://join/";
const ADDRESSES_MAX: usize = 4;

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub(crate) struct Invitation {
    pub(crate) addresses: Vec<SocketAddr>,
    /// The fingerprint of the host's key.
    pub(crate) key: [u8; 32],
    pub(crate) code: InvitationCode,
    /// Tells the host's worlds apart, since a friend has a token for each.
    pub(crate) world: u32,
}

impl Invitation {
    /// Whether the text is meant as an invitation, and not as an address.
    pub(crate) fn is_in(text: &str) -> bool {
        text.to_ascii_lowercase().contains("loam://")
    }
}

impl fmt::Display for Invitation {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let bytes = postcard::to_stdvec(self).map_err(|_| fmt::Error)?;
        write!(f, "{PREFIX}{}", Base64UrlUnpadded::encode_string(&bytes))
    }
}

/// Whatever stands around the link is ignored.
impl FromStr for Invitation {
    type Err = &'static str;

    fn from_str(text: &str) -> Result<Self, Self::Err> {
        let read = || {
            let rest = &text[text.to_ascii_lowercase().find(PREFIX)? + PREFIX.len()..];
            let word =
                rest.split(|c: char| !c.is_ascii_alphanumeric() && !"-_".contains(c)).next()?;
            postcard::from_bytes::<Self>(&Base64UrlUnpadded::decode_vec(word).ok()?).ok()
        };
        read()
            .filter(|it| (1..=ADDRESSES_MAX).contains(&it.addresses.len()))
            .ok_or("expected a whole invitation, which begins with loam://join/")
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn an_invitation_is_found_among_other_words_and_one_cut_short_is_refused() {
        let addresses = ["192.0.2.7:30100", "[2001:db8::7]:30100"].map(|it| it.parse().unwrap());
        let invitation = Invitation {
            addresses: addresses.into(),
            key: [0xfb; 32],
            code: InvitationCode([7; 12]),
            world: 9,
        };
        let link = invitation.to_string();
        for text in
            [format!("来玩 <{link}>.\r\n"), format!("{link}/"), link.replace("loam", "Loam")]
        {
            assert_eq!(text.parse(), Ok(invitation.clone()), "{text}");
        }
        assert!((0..link.len()).all(|end| link[..end].parse::<Invitation>().is_err()));
    }
}
