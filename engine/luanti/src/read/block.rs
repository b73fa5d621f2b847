//! Luanti's map blocks, versions 25 to 29.

use std::{io::Read, sync::Arc};

use anyhow::{Result, ensure};
use bytes::Buf;
use loam_sim::{BlockExtras, Metadata, NodeTimer};
use loam_voxel::{BLOCK_NODES, LocalPos};

use crate::{
    read::{
        binary::{long_bytes, short_bytes, short_text, take},
        inventory,
        objects::{self, Object},
    },
    target::Target,
};

/// A block that decompresses to more than this counts as damaged.
const UNPACKED_BYTES_MAX: u64 = 64 << 20;
/// A block with more slots counts as damaged too. This is twice as many as a block full of chests
/// has.
const SLOTS_MAX: usize = 64 * BLOCK_NODES;
const NOT_GENERATED: u8 = 0x08;

pub(crate) struct LuantiBlock {
    pub(crate) is_generated: bool,
    /// The game time in seconds at which it was last active, or `u32::MAX` if it never was.
    pub(crate) timestamp: u32,
    pub(crate) names: Vec<(u16, String)>,
    pub(crate) ids: Vec<u16>,
    pub(crate) param1: Vec<u8>,
    pub(crate) param2: Vec<u8>,
    pub(crate) objects: Vec<Object>,
    pub(crate) extras: BlockExtras,
}

/// Converts a node's index between Luanti's order (x, y, then z) and Loam's (x, z, then y), in
/// either direction.
pub(crate) fn transposed(index: u16) -> u16 {
    index & 0x00f | (index & 0x0f0) << 4 | (index & 0xf00) >> 4
}

fn unpack(stream: impl Read) -> Result<Vec<u8>> {
    let mut bytes = Vec::with_capacity(5 * BLOCK_NODES);
    let count = stream.take(UNPACKED_BYTES_MAX).read_to_end(&mut bytes)?;
    ensure!((count as u64) < UNPACKED_BYTES_MAX, "it is too large");
    Ok(bytes)
}

/// Decodes a block. `zstd` is kept between blocks, since making a context costs more than decoding
/// one.
pub(crate) fn read(
    mut bytes: &[u8],
    zstd: &mut zstd::zstd_safe::DCtx<'static>,
    target: Target,
) -> Result<LuantiBlock> {
    let version = bytes.try_get_u8()?;
    ensure!((25..=29).contains(&version), "its version is {version}, and only 25 to 29 are known");
    _ = zstd.reset(zstd::zstd_safe::ResetDirective::SessionOnly);
    let stream = zstd::stream::read::Decoder::with_context(bytes, zstd).single_frame();
    let whole = (version == 29).then(|| unpack(stream)).transpose()?;
    let (bytes, mut extras) = (&mut whole.as_deref().unwrap_or(bytes), BlockExtras::default());
    let flags = bytes.try_get_u8()?;
    take(bytes, if version >= 27 { 2 } else { 0 })?;
    let early = (version == 29).then(|| stamp_and_names(bytes)).transpose()?;
    let (id_bytes, param_bytes) = (usize::from(bytes.try_get_u8()?), bytes.try_get_u8()?);
    ensure!(matches!((id_bytes, param_bytes), (1 | 2, 2)), "its nodes are of no known size");
    let (ids, param1, param2) = if version == 29 {
        let nodes = nodes(bytes, id_bytes)?;
        metadata(bytes, target, &mut extras)?;
        nodes
    } else {
        let nodes =
            nodes(&mut &unpack(flate2::bufread::ZlibDecoder::new(&mut *bytes))?[..], id_bytes)?;
        metadata(
            &mut &unpack(flate2::bufread::ZlibDecoder::new(&mut *bytes))?[..],
            target,
            &mut extras,
        )?;
        nodes
    };
    let objects = objects::read(bytes)?;
    let (timestamp, names) = early.map_or_else(|| stamp_and_names(bytes), Ok)?;
    timers(bytes, &mut extras)?;
    Ok(LuantiBlock {
        is_generated: flags & NOT_GENERATED == 0,
        timestamp,
        names,
        ids,
        param1,
        param2,
        objects,
        extras,
    })
}

fn stamp_and_names(bytes: &mut &[u8]) -> Result<(u32, Vec<(u16, String)>)> {
    let (timestamp, _version, count) =
        (bytes.try_get_u32()?, bytes.try_get_u8()?, bytes.try_get_u16()?);
    let names = (0..count).map(|_| Ok((bytes.try_get_u16()?, short_text(bytes)?)));
    Ok((timestamp, names.collect::<Result<_>>()?))
}

fn nodes(bytes: &mut &[u8], id_bytes: usize) -> Result<(Vec<u16>, Vec<u8>, Vec<u8>)> {
    let ids = take(bytes, id_bytes * BLOCK_NODES)?;
    let (param1, mut param2) =
        (take(bytes, BLOCK_NODES)?.to_vec(), take(bytes, BLOCK_NODES)?.to_vec());
    let widen = |(&id, param2): (&u8, &mut u8)| match id {
        ..128 => u16::from(id),
        _ => u16::from(id) << 4 | u16::from(std::mem::replace(param2, *param2 & 15) >> 4),
    };
    let ids = match id_bytes {
        1 => ids.iter().zip(&mut param2).map(widen).collect(),
        _ => ids.as_chunks().0.iter().map(|&pair| u16::from_be_bytes(pair)).collect(),
    };
    Ok((ids, param1, param2))
}

fn metadata(bytes: &mut &[u8], target: Target, extras: &mut BlockExtras) -> Result<()> {
    let version = bytes.try_get_u8()?;
    ensure!(version <= 2, "its metadata has version {version}");
    let mut slots = 0;
    for _ in 0..if version == 0 { 0 } else { bytes.try_get_u16()? } {
        let (at, mut metadata) =
            (LocalPos::from(transposed(bytes.try_get_u16()?)), Metadata::default());
        for _ in 0..bytes.try_get_u32()? {
            metadata
                .fields
                .insert(target.field_key(short_bytes(bytes)?), long_bytes(bytes)?.to_vec());
            take(bytes, usize::from(version == 2))?;
        }
        metadata.inventory = inventory::read(bytes, target, &mut metadata.fields)?;
        slots += inventory::slot_count(&metadata.inventory);
        ensure!(slots <= SLOTS_MAX, "it has over {SLOTS_MAX} slots");
        extras.metadata.insert(at, Arc::new(metadata));
    }
    Ok(())
}

fn timers(bytes: &mut &[u8], extras: &mut BlockExtras) -> Result<()> {
    ensure!(bytes.try_get_u8()? == 10, "its timers are of no known size");
    for _ in 0..bytes.try_get_u16()? {
        let at = LocalPos::from(transposed(bytes.try_get_u16()?));
        let [timeout_ms, elapsed_ms] =
            [bytes.try_get_i32()?, bytes.try_get_i32()?].map(|ms| ms.max(0) as u32);
        extras.timers.insert(at, NodeTimer { timeout_ms, elapsed_ms });
    }
    Ok(())
}
