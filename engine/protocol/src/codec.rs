//! Messages as bytes: a form byte, then postcard, plain or as one zstd frame.

use bytes::Bytes;
use serde::{Serialize, de::DeserializeOwned};

use crate::{BlockBatch, InputBatch, Text, ToClient, ToServer, datagram::DATAGRAM_BYTES_MAX};

/// A longer message, before or after decompression, ends the connection.
pub const TO_SERVER_BYTES_MAX: usize = 64 << 10;
/// Room for the definitions of 10,000 nodes. A longer message ends the connection.
pub const TO_CLIENT_BYTES_MAX: usize = 16 << 20;

const FORM_PLAIN: u8 = 0;
const FORM_ZSTD: u8 = 1;
const COMPRESS_ABOVE_BYTES: usize = 1024;

/// Why bytes are not a message.
#[derive(Debug, PartialEq, Eq, thiserror::Error)]
pub enum CodecError {
    #[error("a message is longer than {0} bytes")]
    TooLong(usize),
    #[error("a message is malformed: {0}")]
    Malformed(String),
}

impl CodecError {
    pub(crate) fn malformed(cause: impl ToString) -> Self {
        Self::Malformed(cause.to_string())
    }
}

/// A whole message of one channel.
pub trait Wire: Serialize + DeserializeOwned {
    const BYTES_MAX: usize;

    /// Whether compressing it is worth trying.
    fn is_compressible(&self) -> bool {
        false
    }

    fn encode(&self) -> Bytes {
        let plain = to_bytes(self, vec![FORM_PLAIN]);
        if plain.len() > COMPRESS_ABOVE_BYTES
            && self.is_compressible()
            && let Ok(frame) = zstd::bulk::compress(&plain[1..], 1)
            && frame.len() < plain.len()
        {
            return [&[FORM_ZSTD], &frame[..]].concat().into();
        }
        plain.into()
    }

    fn decode(bytes: &[u8]) -> Result<Self, CodecError> {
        if bytes.len() > Self::BYTES_MAX {
            return Err(CodecError::TooLong(Self::BYTES_MAX));
        }
        match bytes.split_first() {
            Some((&FORM_PLAIN, body)) => from_bytes(body),
            Some((&FORM_ZSTD, frame)) => from_bytes(&decompress(frame, Self::BYTES_MAX)?),
            _ => Err(CodecError::malformed("it is of no known form")),
        }
    }
}

impl Wire for ToServer {
    const BYTES_MAX: usize = TO_SERVER_BYTES_MAX;
}

impl Wire for ToClient {
    const BYTES_MAX: usize = TO_CLIENT_BYTES_MAX;

    fn is_compressible(&self) -> bool {
        !matches!(self, Self::MediaPiece { .. } | Self::ReplayPiece { .. })
    }
}

impl Wire for BlockBatch {
    const BYTES_MAX: usize = Self::BLOCKS_MAX * (loam_voxel::BLOCK_ENCODED_BYTES_MAX + 32) + 16;
}

impl Wire for InputBatch {
    const BYTES_MAX: usize = DATAGRAM_BYTES_MAX;
}

/// The reason with which a connection is closed.
impl Wire for Text {
    const BYTES_MAX: usize = DATAGRAM_BYTES_MAX;
}

pub(crate) fn to_bytes(value: &impl Serialize, start: Vec<u8>) -> Vec<u8> {
    postcard::to_extend(value, start).expect("messages hold only what postcard can write")
}

fn from_bytes<T: DeserializeOwned>(body: &[u8]) -> Result<T, CodecError> {
    match postcard::take_from_bytes(body).map_err(CodecError::malformed)? {
        (message, []) => Ok(message),
        _ => Err(CodecError::malformed("it has bytes left over")),
    }
}

fn decompress(frame: &[u8], bytes_max: usize) -> Result<Vec<u8>, CodecError> {
    let stated = zstd::zstd_safe::get_frame_content_size(frame).ok().flatten();
    let stated = stated.ok_or(CodecError::malformed("it does not state its size"))?;
    if stated > bytes_max as u64 {
        return Err(CodecError::TooLong(bytes_max));
    }
    zstd::bulk::decompress(frame, stated as usize).map_err(CodecError::malformed)
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::{ChatKind, Children, Event, Form, Snapshot, Widget};

    fn chat(length: usize) -> ToClient {
        ToClient::Event(Event::Chat(ChatKind::Notice, Text::plain("ab".repeat(length / 2))))
    }

    #[test]
    fn the_version_message_never_changes_its_bytes() {
        assert_eq!(&ToServer::Version(300).encode()[..], [0, 0, 0xac, 0x02]);
    }

    #[test]
    fn a_large_message_is_compressed_and_decompression_is_capped() {
        let bytes = chat(100_000).encode();
        assert!(bytes.len() < 200);
        assert_eq!(ToClient::decode(&bytes), Ok(chat(100_000)));
        let bomb = chat(TO_CLIENT_BYTES_MAX).encode();
        assert_eq!(ToClient::decode(&bomb), Err(CodecError::TooLong(TO_CLIENT_BYTES_MAX)));
    }

    #[test]
    fn a_form_nested_too_deeply_is_refused() {
        let nested = |depth| {
            let body = (0..depth).fold(Widget::Gap, |inner, _| Widget::Row(Children(vec![inner])));
            let form = Form { name: String::new(), title: Text::plain(""), body };
            ToClient::decode(&ToClient::Event(Event::ShowForm(Default::default(), form)).encode())
        };
        assert!(nested(17).is_err());
        assert!(nested(16).is_ok());
    }

    #[test]
    fn cut_messages_are_errors_and_noise_never_panics() {
        let whole = chat(40).encode();
        assert!((0..whole.len()).all(|length| ToClient::decode(&whole[..length]).is_err()));
        let (mut rng, mut decoded) = (fastrand::Rng::with_seed(1), 0);
        for _ in 0..50_000 {
            let mut bytes = vec![FORM_PLAIN];
            for _ in 0..rng.usize(0..40) {
                bytes.push([rng.u8(..), rng.u8(..30), rng.u8(..3)][rng.usize(..3)]);
            }
            decoded += usize::from(ToServer::decode(&bytes).is_ok())
                + usize::from(ToClient::decode(&bytes).is_ok())
                + usize::from(BlockBatch::decode(&bytes).is_ok())
                + usize::from(InputBatch::decode(&bytes).is_ok())
                + usize::from(Snapshot::decode(&bytes).is_ok());
        }
        assert!(decoded > 100, "the noise should reach past the first bytes");
    }
}
