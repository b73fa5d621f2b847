//! Encodes and decodes blocks. The same bytes go to disk and to every viewer.
//!
//! An encoded block is a format byte and then the body, either plain or as one zstd frame. The body
//! is the tint and the content, `param2` and light layers. A layer is a little-endian `u16` palette
//! length, the palette and the packed indices; length 1 has no indices, and length 0 is followed by
//! all 4,096 cells.

use std::{cell::RefCell, sync::Arc};

use zstd::bulk::{Compressor, Decompressor};

use crate::{
    BLOCK_NODES, Block, Cell, Cells, Faces, Layer, Tint, blocks::layer::Repr,
    blocks::packed::Packed,
};

const BODY_BYTES_MAX: usize = size_of::<Tint>() + 3 * 2 + 4 * BLOCK_NODES;
/// The largest size of an encoded block.
pub const BLOCK_ENCODED_BYTES_MAX: usize = 1 + BODY_BYTES_MAX;

const FORMAT_PLAIN: u8 = 1;
const FORMAT_ZSTD: u8 = 2;
/// A body this short is all uniform layers, which zstd cannot shrink.
const PLAIN_BYTES_MAX: usize = 64;
const ZSTD_LEVEL: i32 = 1;

thread_local! {
    // Making a zstd context costs more than encoding or decoding a block.
    static COMPRESSOR: RefCell<Compressor<'static>> =
        RefCell::new(Compressor::new(ZSTD_LEVEL).expect("the level is valid"));
    static DECOMPRESSOR: RefCell<Decompressor<'static>> = RefCell::default();
}

/// Why a block could not be decoded.
#[derive(Debug, PartialEq, Eq, thiserror::Error)]
pub enum DecodeError {
    #[error("the block is cut short")]
    Truncated,
    #[error("the block has bytes left over")]
    TrailingBytes,
    #[error("unknown block form {0}")]
    UnknownForm(u8),
    #[error("a palette of {0} entries is too long")]
    PaletteTooLong(usize),
    #[error("the block does not decompress: {0}")]
    Compression(String),
}

impl Block {
    /// Encodes nodes, light and tint: what a viewer needs.
    pub fn encode(&self) -> Vec<u8> {
        let mut plain = vec![FORMAT_PLAIN];
        plain.extend_from_slice(self.tint.0.as_flattened());
        write_layer(&self.content, &mut plain);
        write_layer(&self.param2, &mut plain);
        write_layer(&self.light, &mut plain);
        if plain.len() <= PLAIN_BYTES_MAX {
            return plain;
        }
        let mut frame = [0; BODY_BYTES_MAX];
        let output = &mut frame[..plain.len() - 1];
        match COMPRESSOR.with_borrow_mut(|zstd| zstd.compress_to_buffer(&plain[1..], output)) {
            Ok(length) => [&[FORMAT_ZSTD], &frame[..length]].concat(),
            // The frame would have been longer than the body.
            Err(_) => plain,
        }
    }

    /// Decodes a block, which comes back packed and with no unsettled face.
    pub fn decode(bytes: &[u8]) -> Result<Self, DecodeError> {
        match bytes.split_first().ok_or(DecodeError::Truncated)? {
            (&FORMAT_PLAIN, body) => read_body(body),
            (&FORMAT_ZSTD, frame) => {
                let mut body = Vec::with_capacity(BODY_BYTES_MAX);
                DECOMPRESSOR
                    .with_borrow_mut(|zstd| zstd.decompress_to_buffer(frame, &mut body))
                    .map_err(|error| DecodeError::Compression(error.to_string()))?;
                read_body(&body)
            }
            (&form, _) => Err(DecodeError::UnknownForm(form)),
        }
    }
}

fn write_layer<T: Cell>(layer: &Layer<T>, out: &mut Vec<u8>) {
    let mut layer = layer.clone();
    layer.pack();
    let palette_len = if layer.is_unpacked() { 0 } else { layer.values().len() };
    out.extend_from_slice(&(palette_len as u16).to_le_bytes());
    for value in layer.values() {
        out.extend_from_slice(&value.to_u16().to_le_bytes()[..size_of::<T>()]);
    }
    if let Repr::Packed(packed) = &layer.0 {
        out.extend_from_slice(packed.indices());
    }
}

fn read_body(mut body: &[u8]) -> Result<Block, DecodeError> {
    let input = &mut body;
    let block = Block {
        tint: Tint(bytemuck::pod_read_unaligned(take(input, size_of::<Tint>())?)),
        content: read_layer(input)?,
        param2: read_layer(input)?,
        light: read_layer(input)?,
        unsettled: Faces::NONE,
        underground: false,
    };
    body.is_empty().then_some(block).ok_or(DecodeError::TrailingBytes)
}

fn read_layer<T: Cell>(input: &mut &[u8]) -> Result<Layer<T>, DecodeError> {
    let form = match usize::from(little_endian(take(input, 2)?)) {
        0 => {
            let mut cells = Cells::default();
            for (cell, value) in cells.iter_mut().zip(read_values(input, BLOCK_NODES)?) {
                *cell = value;
            }
            Repr::Dense(Arc::new(cells))
        }
        1 => Repr::Uniform(T::from_u16(little_endian(take(input, size_of::<T>())?))),
        length if length <= Packed::<T>::PALETTE_LEN_MAX => {
            let bits = Packed::<T>::bits_for(length);
            let palette: Vec<_> = read_values(input, length)?.collect();
            Repr::Packed(Packed::new(&palette, take(input, BLOCK_NODES * bits / 8)?))
        }
        length => return Err(DecodeError::PaletteTooLong(length)),
    };
    Ok(Layer(form))
}

fn read_values<'a, T: Cell>(
    input: &mut &'a [u8],
    count: usize,
) -> Result<impl Iterator<Item = T> + use<'a, T>, DecodeError> {
    let bytes = take(input, count * size_of::<T>())?;
    Ok(bytes.chunks_exact(size_of::<T>()).map(|cell| T::from_u16(little_endian(cell))))
}

fn little_endian(bytes: &[u8]) -> u16 {
    bytes.iter().rev().fold(0, |value, &byte| value << 8 | u16::from(byte))
}

fn take<'a>(input: &mut &'a [u8], length: usize) -> Result<&'a [u8], DecodeError> {
    input.split_off(..length).ok_or(DecodeError::Truncated)
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::{ContentId, Light, LocalPos, Node};

    fn random_block(rng: &mut fastrand::Rng) -> Block {
        let mut block = Block::filled(Node::AIR);
        let kinds = 1 << rng.u32(0..17);
        for at in LocalPos::all().take(rng.usize(0..6000)) {
            let mut pick = || rng.u32(0..kinds);
            block.set_node(at, Node { content: ContentId(pick() as u16), param2: pick() as u8 });
            block.light.set(at, Light(pick() as u8));
        }
        block.tint.0[2][1] = rng.u8(..);
        block
    }

    #[test]
    fn any_block_comes_back_whole_within_the_limit() {
        for seed in 0..100 {
            let block = random_block(&mut fastrand::Rng::with_seed(seed));
            let bytes = block.encode();
            assert!(bytes.len() <= BLOCK_ENCODED_BYTES_MAX, "seed {seed}");
            assert!(Block::decode(&bytes) == Ok(block), "seed {seed}");
        }
    }

    #[test]
    fn a_cut_block_is_an_error_and_a_garbled_one_never_panics() {
        for seed in 0..300 {
            let rng = &mut fastrand::Rng::with_seed(seed);
            let mut bytes = random_block(rng).encode();
            assert!(Block::decode(&bytes[..rng.usize(..bytes.len())]).is_err(), "seed {seed}");
            let at = rng.usize(..bytes.len());
            bytes[at] = rng.u8(..);
            if let Ok(block) = Block::decode(&bytes) {
                assert!(Block::decode(&block.encode()) == Ok(block), "seed {seed}");
            }
        }
    }

    #[test]
    fn decompression_is_capped() {
        let bomb = zstd::bulk::compress(&vec![0; 1 << 24], 1).expect("zeros compress");
        let result = Block::decode(&[&[FORMAT_ZSTD], &bomb[..]].concat());
        assert!(matches!(result, Err(DecodeError::Compression(_))));
    }
}
