//! Decoders by themselves. Whatever one takes must also survive being used, and encoded again.

use std::time::Duration;

use anyhow::{Context, Result, ensure};
use fastrand::Rng;
use loam_client::{Intent, Options, Replay};
use loam_formats::{Frame, Frozen, Recording, v1};
use loam_protocol::{BlockBatch, InputBatch, Snapshot, Text, ToClient, ToServer, Wire};
use loam_voxel::{Block, ContentId, FarCell, FarSpan, FarTile, LocalPos, Patch};

use crate::{
    garble::{self, pick},
    sample::Sample,
};

/// What comes before the zstd frame of a replay.
const REPLAY_HEADER_BYTES: usize = 11;

pub(crate) fn messages(sample: &Sample, rng: &mut Rng) -> Result<bool> {
    let messages = if rng.bool() { &sample.to_server } else { &sample.to_client };
    let (_, message) = pick(rng, messages);
    let bytes = garble_frame(rng, message, 1);
    let outcomes = [
        comes_back::<ToServer>(&bytes)?,
        comes_back::<ToClient>(&bytes)?,
        comes_back::<BlockBatch>(&bytes)?,
        comes_back::<InputBatch>(&bytes)?,
        comes_back::<Text>(&bytes)?,
        Snapshot::decode(&bytes).is_ok(),
    ];
    Ok(outcomes.contains(&true))
}

fn comes_back<T: Wire + PartialEq>(bytes: &[u8]) -> Result<bool> {
    let Ok(message) = T::decode(bytes) else { return Ok(false) };
    // Boxes of nodes are rounded on their first way through.
    let once = T::decode(&message.encode()).context("what was decoded cannot be sent on")?;
    ensure!(
        once == message || T::decode(&once.encode()).is_ok_and(|twice| twice == once),
        "it changes"
    );
    Ok(true)
}

/// A spoiled zstd frame hardly ever unpacks, so mostly it is what the frame holds that is spoiled.
fn garble_frame(rng: &mut Rng, whole: &[u8], header_bytes: usize) -> Vec<u8> {
    let (header, frame) = whole.split_at(header_bytes.min(whole.len()));
    let body = zstd::decode_all(frame).ok().filter(|_| rng.u8(..8) > 0);
    let repacked = body.and_then(|body| zstd::bulk::compress(&garble::bytes(rng, &body), 1).ok());
    repacked.map_or_else(|| garble::bytes(rng, whole), |frame| [header, &frame].concat())
}

pub(crate) fn blocks(sample: &Sample, rng: &mut Rng) -> Result<bool> {
    let encoded: Vec<_> =
        sample.recording.keyframe.blocks.values().map(|(bytes, _)| bytes).collect();
    let [original, other] = [(); 2].map(|()| *pick(rng, &encoded));
    let Ok(mut block) = Block::decode(&garble_frame(rng, original, 1)) else { return Ok(false) };
    let copy = Block::decode(&block.encode())?;
    ensure!(
        LocalPos::all().all(|at| copy.node(at) == block.node(at)) && copy == block,
        "it changes"
    );

    let other = Block::decode(other)?;
    let patch = Patch::between(&block, &other);
    if let Ok(garbled) =
        postcard::from_bytes::<Patch>(&garble::bytes(rng, &postcard::to_stdvec(&patch)?))
    {
        let mut patched = block.clone();
        _ = garbled.apply(&mut patched);
        ensure!(Block::decode(&patched.encode())? == patched, "it changes once patched");
    }
    patch.apply(&mut block)?;
    ensure!(LocalPos::all().all(|at| block.node(at) == other.node(at)), "its patch is wrong");
    Ok(true)
}

pub(crate) fn far_tiles(rng: &mut Rng) -> Result<bool> {
    let original = FarTile::from_fn(|_| {
        let content = ContentId(rng.u16(..40));
        FarCell { ground: FarSpan::new(-9, rng.i32(..99), content, content), ..FarCell::EMPTY }
    });
    let bytes = garble_frame(rng, &original.encode(), 0);
    let Some(tile) = FarTile::decode(&bytes) else { return Ok(false) };
    ensure!(FarTile::decode(&tile.encode()) == Some(tile), "it changes");
    Ok(true)
}

pub(crate) fn replays(sample: &Sample, rng: &mut Rng) -> Result<bool> {
    // Media would be most of the file, and are only passed on.
    let mut recording = Recording { media: Vec::new(), ..sample.recording.clone() };
    let keyframe = &mut recording.keyframe;
    (keyframe.entities, keyframe.lasting) =
        garble::fields(rng, &(keyframe.entities.clone(), keyframe.lasting.clone()), 2);
    recording.spawn = garble::fields(rng, &recording.spawn, 1);
    for frame in &mut recording.frames {
        if rng.u8(..16) == 0 {
            let stored: Vec<v1::Delta> = Frozen::freeze(&frame.deltas()?);
            let deltas: Vec<_> = garble::fields(rng, &stored, 2).thaw();
            *frame = Frame::new(frame.time_ms, &deltas);
        }
    }
    if let Some(last) = recording.frames.last_mut().filter(|_| rng.u8(..8) == 0) {
        last.time_ms = u64::MAX;
    }
    let mut file = recording.to_file()?;
    if rng.bool() {
        file = garble_frame(rng, &file, REPLAY_HEADER_BYTES);
    }
    let options = Options::headless("viewer".parse()?, 32);
    let Ok(mut replay) = Recording::from_file(&file[..]).and_then(|it| Replay::new(it, &options))
    else {
        return Ok(false);
    };
    replay.set_speed(16.0);
    for step in 0..12 {
        let position = replay.length().mul_f32(rng.f32());
        let outcome = if step % 4 == 3 {
            replay.seek(position)
        } else {
            replay.step(&|| Duration::from_millis(200 * step), &Intent::default())
        };
        if outcome.is_err() {
            break;
        }
    }
    Ok(true)
}
