//! A mock server that plays the sample back to a real client, with parts of it garbled.

use std::{collections::BTreeMap, fs, path::Path, sync::Arc};

use anyhow::{Context, Result, ensure};
use bytes::Bytes;
use fastrand::Rng;
use loam_client::{Client, ClientState, MediaPolicy, Options};
use loam_jobs::Pool;
use loam_net::{Channel, Conditions, Link, Listener, PretendNetwork, Received};
use loam_protocol::{
    BlockBatch, Definitions, Loading, MediaHash, Snapshot, SnapshotWriter, ToClient, ToServer, Wire,
};
use loam_render::Gpu;

use crate::{Case, garble, sample::Sample, viewer::Viewer};

const MESSAGES_PER_FRAME: usize = 40;

type Files = BTreeMap<String, Bytes>;

/// Each case is one connection.
pub(crate) fn session(sample: &Sample, gpu: Option<Gpu>) -> Case<'_> {
    let names = sample.recording.definitions.media.iter().map(|info| info.name.clone());
    let files: Files = names.zip(sample.recording.media.iter().cloned()).collect();
    let pool = Arc::new(Pool::for_io("mesh"));
    Box::new(move |rng| {
        let (dir, mut network) = (tempfile::tempdir()?, PretendNetwork::new(0));
        let cache = dir.path().join("deep").join("down").join("cache");
        let media = MediaPolicy::Cache(cache.clone());
        let mesh_pool = Some(Arc::clone(&pool));
        let options = Options { media, mesh_pool, ..Options::headless("ann".parse()?, 32) };
        let client = Client::new(network.connect(Conditions::default()), options);
        let mut viewer = Viewer::new(client, gpu.clone());
        let mut link = network.accept().context("it dials")?;
        let mut has_played = false;
        // A garbled message often ends the connection, so some cases have only a few.
        let rarity = *garble::pick(rng, &[4, 16, 64]);
        for (at, (channel, bytes)) in sample.to_client.iter().enumerate() {
            match ToClient::decode(bytes).ok().filter(|_| *channel == Channel::Control) {
                Some(ToClient::MediaPiece { .. } | ToClient::ReplayPiece { .. }) => {}
                Some(ToClient::Definitions(definitions)) => {
                    offer(rng, *definitions, &files, &mut *link, &mut viewer)?
                }
                // The client must keep the content that it has, and so the offer has to be its own.
                Some(ToClient::Offer { epoch, world, checksum }) => {
                    let checksum = viewer.checksum.unwrap_or(checksum);
                    link.send(*channel, ToClient::Offer { epoch, world, checksum }.encode());
                }
                _ if rng.u8(..rarity) == 0 => link.send(*channel, garbled(rng, *channel, bytes)),
                _ => link.send(*channel, bytes.clone()),
            }
            if at % MESSAGES_PER_FRAME == 0 {
                viewer.frame(rng)?;
                has_played |= viewer.client.play().is_some_and(|play| play.has_ground());
            }
            if matches!(viewer.client.state(), ClientState::Ended(_)) {
                break;
            }
        }
        check_files(dir.path(), &cache)?;
        Ok(has_played)
    })
}

/// Mostly one that the client's decoder takes.
fn garbled(rng: &mut Rng, channel: Channel, bytes: &Bytes) -> Bytes {
    fn of<T: Wire + Clone>(rng: &mut Rng, bytes: &Bytes) -> Option<Bytes> {
        let spoiled = match rng.u8(..4) {
            0 => garble::bytes(rng, bytes).into(),
            _ => garble::fields(rng, &T::decode(bytes).ok()?, 2).encode(),
        };
        (T::decode(&spoiled).is_ok() || rng.u8(..100) == 0).then_some(spoiled)
    }
    let spoiled = match channel {
        Channel::Control => of::<ToClient>(rng, bytes),
        Channel::Bulk => of::<BlockBatch>(rng, bytes).filter(|_| rng.u8(..4) == 0),
        Channel::Datagram => {
            Snapshot::decode(bytes).ok().and_then(|Snapshot { mut header, mut parts }| {
                (header.time_ms, header.is_sparse, parts) =
                    garble::fields(rng, &(header.time_ms, header.is_sparse, parts), 2);
                let mut writer = SnapshotWriter::new(header);
                parts.iter().for_each(|part| writer.push_part(part));
                writer.finish().next()
            })
        }
    };
    spoiled.unwrap_or_else(|| bytes.clone())
}

/// Garbled content, whose files do match their hashes, so that the client goes on to use it.
fn offer(
    rng: &mut Rng,
    mut definitions: Definitions,
    files: &Files,
    link: &mut dyn Link,
    viewer: &mut Viewer,
) -> Result<()> {
    let Definitions { nodes, items, recipes, models, media, .. } = &mut definitions;
    garble_some(rng, nodes, 30);
    garble_some(rng, items, 30);
    garble_some(rng, recipes, 30);
    garble_some(rng, models, 30);
    let mut served = BTreeMap::new();
    media.retain(|info| !info.name.ends_with(".wav") && !info.name.ends_with(".ogg"));
    for info in media {
        let mut file = files.get(&info.name).cloned().unwrap_or_default();
        if info.name.ends_with(".ftl") || rng.u8(..8) == 0 {
            file = garble::bytes(rng, &file).into();
        } else if rng.u8(..8) == 0 {
            info.name = garble::word(rng);
        }
        (info.hash, info.bytes) = (MediaHash::of(&file), file.len() as u32);
        served.insert(info.hash.to_string(), file);
    }
    viewer.checksum = Some(loam_protocol::Checksum::of(&definitions));
    link.send(Channel::Control, ToClient::Definitions(Box::new(definitions)).encode());
    for _ in 0..2 {
        viewer.frame(rng)?;
        while let Some(Received::Message(_, bytes)) = link.receive() {
            let Ok(ToServer::Load(_, Loading::AskMedia(hashes))) = ToServer::decode(&bytes) else {
                continue;
            };
            for hash in hashes {
                let bytes = served.get(&hash.to_string()).cloned().unwrap_or_default();
                link.send(Channel::Control, ToClient::MediaPiece { hash, bytes }.encode());
            }
        }
    }
    Ok(())
}

fn garble_some<T: Clone + serde::Serialize + serde::de::DeserializeOwned>(
    rng: &mut Rng,
    list: &mut [T],
    count: usize,
) {
    for _ in 0..rng.usize(..count).min(list.len()) {
        let at = rng.usize(..list.len());
        let garbled = garble::fields(rng, &list[at], 2);
        // One absurd number would have the whole content refused, and the rest go untried.
        if !serde_json::to_string(&garbled)
            .is_ok_and(|it| it.contains("e+38") || it.contains("e38"))
        {
            list[at] = garbled;
        }
    }
}

/// Every file under `dir` must be in the cache, under its own hash.
fn check_files(dir: &Path, cache: &Path) -> Result<()> {
    for entry in fs::read_dir(dir)? {
        let path = entry?.path();
        if cache.starts_with(&path) {
            check_files(&path, cache)?;
        } else {
            let is_cached =
                fs::read(&path).is_ok_and(|it| path == cache.join(MediaHash::of(&it).to_string()));
            ensure!(is_cached, "the client wrote {}", path.display());
        }
    }
    Ok(())
}
