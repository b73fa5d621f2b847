//! A far tile on the wire: one plane for each byte of a cell, as differences, under zstd.

use super::{FAR_EDGE, FarCell, FarSpan, FarTile};
use crate::ContentId;

const CELLS: usize = FAR_EDGE * FAR_EDGE;
/// Four numbers for each span, three for the tint, and the lamp.
const FIELDS: usize = 20;
const PLAIN_BYTES: usize = 2 * FIELDS * CELLS;
const ZSTD_LEVEL: i32 = 7;

impl FarTile {
    pub fn encode(&self) -> Vec<u8> {
        let (mut planes, mut last) = (vec![0; PLAIN_BYTES], [0; FIELDS]);
        for (index, cell) in self.cells.iter().enumerate() {
            for (field, value) in fields(cell).into_iter().enumerate() {
                let step =
                    value.wrapping_sub(std::mem::replace(&mut last[field], value)).cast_signed();
                // Small steps of either sign then leave the high byte 0.
                let [low, high] = (step << 1 ^ step >> 15).to_le_bytes();
                planes[2 * field * CELLS + index] = low;
                planes[(2 * field + 1) * CELLS + index] = high;
            }
        }
        zstd::bulk::compress(&planes, ZSTD_LEVEL).expect("memory takes any bytes")
    }

    /// `None` if the bytes are no tile.
    pub fn decode(bytes: &[u8]) -> Option<Self> {
        let planes =
            zstd::bulk::decompress(bytes, PLAIN_BYTES).ok().filter(|it| it.len() == PLAIN_BYTES)?;
        let mut values = [0_u16; FIELDS];
        Some(Self::from_fn(|index| {
            for (field, value) in values.iter_mut().enumerate() {
                let folded = u16::from_le_bytes(
                    [0, 1].map(|byte| planes[(2 * field + byte) * CELLS + index]),
                );
                *value = value.wrapping_add(folded >> 1 ^ (folded & 1).wrapping_neg());
            }
            cell_of(values)
        }))
    }
}

fn fields(cell: &FarCell) -> [u16; FIELDS] {
    let mut fields = [0; FIELDS];
    for (fields, span) in fields.as_chunks_mut().0.iter_mut().zip(cell.spans()) {
        *fields = [span.low.cast_unsigned(), span.high.cast_unsigned(), span.top.0, span.side.0];
    }
    let [red, green, blue] = cell.tint;
    fields[16..].copy_from_slice(&[red, green, blue, cell.lamp].map(u16::from));
    fields
}

fn cell_of(fields: [u16; FIELDS]) -> FarCell {
    let [ground, liquid, overhang, canopy] = [0, 4, 8, 12].map(|at| FarSpan {
        low: fields[at].cast_signed(),
        high: fields[at + 1].cast_signed(),
        top: ContentId(fields[at + 2]),
        side: ContentId(fields[at + 3]),
    });
    let tint = [16, 17, 18].map(|at| fields[at] as u8);
    FarCell { ground, liquid, overhang, canopy, tint, lamp: fields[19] as u8 }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn any_tile_comes_back_and_nothing_else_decodes() {
        let mut rng = fastrand::Rng::with_seed(1);
        let tile = FarTile::from_fn(|_| cell_of(std::array::from_fn(|_| rng.u16(..))));
        let bytes = tile.encode();
        assert!(FarTile::decode(&bytes) == Some(tile));
        let sized = |bytes| zstd::bulk::compress(&vec![0; bytes], 1).unwrap();
        for wrong in
            [bytes[..99].to_vec(), sized(PLAIN_BYTES - 1), sized(PLAIN_BYTES + 1), Vec::new()]
        {
            assert!(FarTile::decode(&wrong).is_none());
        }
    }
}
