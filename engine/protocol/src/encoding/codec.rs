//! Encodes and decodes messages: a format byte, then postcard, plain or as one zstd frame.

use bytes::Bytes;
use serde::{Serialize, de::DeserializeOwned};

use crate::Budget;

/// The largest message to a server, both before and after decompression. A longer one ends the
/// connection.
pub const TO_SERVER_BYTES_MAX: usize = 64 << 10;
/// The largest message to a client, which has room for the definitions of 10,000 nodes. A longer
/// one ends the connection.
pub const TO_CLIENT_BYTES_MAX: usize = 16 << 20;
/// The largest datagram, chosen so that every QUIC path carries it.
pub(crate) const DATAGRAM_BYTES_MAX: usize = 1100;

pub(crate) const FORMAT_PLAIN: u8 = 0;
pub(crate) const FORMAT_ZSTD: u8 = 1;
/// Most messages fit this without growing their buffer.
const USUAL_BYTES: usize = 128;
const COMPRESS_ABOVE_BYTES: usize = 1024;

/// Why a message could not be decoded.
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

/// A type that is sent as a whole message on one channel.
pub trait Wire: Serialize + DeserializeOwned {
    const BYTES_MAX: usize;
    /// The most memory that a decoded message may take.
    const MEMORY_BYTES_MAX: usize = 1 << 20;
    /// Whether the decoder accepts a compressed message.
    const MAY_BE_COMPRESSED: bool = false;

    /// The memory limit for this message, which is lower for kinds of which the receiver keeps
    /// many.
    fn memory_bytes_max(&self) -> usize {
        Self::MEMORY_BYTES_MAX
    }

    /// Whether compressing this message is worth trying.
    fn is_compressible(&self) -> bool {
        false
    }

    fn encode(&self) -> Bytes {
        let mut plain = Vec::with_capacity(USUAL_BYTES);
        plain.push(FORMAT_PLAIN);
        let plain = to_bytes(self, plain);
        if plain.len() > COMPRESS_ABOVE_BYTES
            && self.is_compressible()
            && let Ok(frame) = zstd::bulk::compress(&plain[1..], 1)
            && frame.len() < plain.len()
        {
            return [&[FORMAT_ZSTD], &frame[..]].concat().into();
        }
        plain.into()
    }

    fn decode(bytes: &[u8]) -> Result<Self, CodecError> {
        if bytes.len() > Self::BYTES_MAX {
            return Err(CodecError::TooLong(Self::BYTES_MAX));
        }
        match bytes.split_first() {
            Some((&FORMAT_PLAIN, body)) => from_bytes(body),
            Some((&FORMAT_ZSTD, frame)) if Self::MAY_BE_COMPRESSED => {
                from_bytes(&decompress(frame, Self::BYTES_MAX)?)
            }
            _ => Err(CodecError::malformed("it is of no known form")),
        }
    }
}

pub(crate) fn to_bytes(value: &impl Serialize, start: Vec<u8>) -> Vec<u8> {
    postcard::to_extend(value, start).expect("messages hold only what postcard can write")
}

fn from_bytes<T: Wire>(body: &[u8]) -> Result<T, CodecError> {
    let budget = Budget::new(T::MEMORY_BYTES_MAX);
    match budget.take::<T>(body).map_err(CodecError::Malformed)? {
        (message, []) if T::MEMORY_BYTES_MAX - budget.left() <= message.memory_bytes_max() => {
            Ok(message)
        }
        (_, []) => Err(CodecError::malformed("it would take too much memory")),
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
