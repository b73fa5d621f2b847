//! The live map's page, and its tiles and marks, which are kept for a moment so that many viewers cost what one does.

use std::{
    collections::HashMap,
    sync::{Mutex, PoisonError},
    time::{Duration, Instant},
};

use bytes::Bytes;
use crossbeam::channel::bounded;
use hyper::{StatusCode, header};
use loam_host::{Console, MapRequest};
use loam_voxel::FarPos;
use tokio::sync::Semaphore;

use super::{Response, plain, respond, with_header};

const TILE_AGE_MAX: Duration = Duration::from_secs(10);
const MARKS_AGE_MAX: Duration = Duration::from_secs(1);
/// Past this, all are dropped. A tile is about 6 KiB.
const KEPT_MAX: usize = 4096;
/// The room is asked for so many at once, and has so long for each.
const ASKED_MAX: usize = 32;
const ANSWER_TIMEOUT: Duration = Duration::from_secs(10);
/// The page runs its own script and nothing else, whatever a name may hold.
const POLICY: &str = "default-src 'none'; script-src 'self'; style-src 'unsafe-inline'; img-src 'self'; connect-src 'self'";

pub(super) struct LiveMap {
    console: Console,
    /// Under `None`, the marks.
    kept: Mutex<HashMap<Option<FarPos>, (Instant, Bytes)>>,
    turns: Semaphore,
}

impl LiveMap {
    pub(super) fn new(console: Console) -> Self {
        Self { console, kept: Mutex::default(), turns: Semaphore::new(ASKED_MAX) }
    }

    pub(super) async fn answer(&self, path: &str) -> Response {
        let (wanted, kind) = match (path, tile_at(path)) {
            ("/", _) => {
                let page = respond(
                    StatusCode::OK,
                    "text/html; charset=utf-8",
                    include_str!("../../web/map.html"),
                );
                return with_header(page, header::CONTENT_SECURITY_POLICY, POLICY);
            }
            ("/map.js", _) => {
                return respond(
                    StatusCode::OK,
                    "text/javascript",
                    include_str!("../../web/map.js"),
                );
            }
            ("/marks.json", _) => (None, "application/json"),
            (_, Some(pos)) => (Some(pos), "image/png"),
            _ => return plain(StatusCode::NOT_FOUND, "the map is at /"),
        };
        match self.fetch(wanted).await {
            Some(bytes) => {
                with_header(respond(StatusCode::OK, kind, bytes), header::CACHE_CONTROL, "no-store")
            }
            None => {
                plain(StatusCode::NOT_FOUND, "that is not on the map, or the server is too busy")
            }
        }
    }

    async fn fetch(&self, wanted: Option<FarPos>) -> Option<Bytes> {
        let kept = || self.kept.lock().unwrap_or_else(PoisonError::into_inner);
        let _turn = self.turns.acquire().await.ok()?;
        let age_max = if wanted.is_some() { TILE_AGE_MAX } else { MARKS_AGE_MAX };
        if let Some((_, bytes)) = kept().get(&wanted).filter(|(at, _)| at.elapsed() < age_max) {
            return Some(bytes.clone());
        }
        let console = self.console.clone();
        let bytes =
            Bytes::from(tokio::task::spawn_blocking(move || ask(&console, wanted)).await.ok()??);
        let mut kept = kept();
        if kept.len() >= KEPT_MAX {
            kept.clear();
        }
        kept.insert(wanted, (Instant::now(), bytes.clone()));
        Some(bytes)
    }
}

fn ask(console: &Console, tile: Option<FarPos>) -> Option<Vec<u8>> {
    if let Some(pos) = tile {
        let (answer, answered) = bounded(1);
        console.ask_for_map(MapRequest::Tile(pos, answer));
        return answered.recv_timeout(ANSWER_TIMEOUT).ok();
    }
    let (answer, answered) = bounded(1);
    console.ask_for_map(MapRequest::Marks(answer));
    serde_json::to_vec(&answered.recv_timeout(ANSWER_TIMEOUT).ok()?).ok()
}

/// Reads `/tiles/LEVEL/X/Z.png`.
fn tile_at(path: &str) -> Option<FarPos> {
    let numbers = path.strip_prefix("/tiles/")?.strip_suffix(".png")?;
    let [level, x, z] = Vec::from_iter(numbers.split('/'))[..] else { return None };
    Some(FarPos { level: level.parse().ok()?, x: x.parse().ok()?, z: z.parse().ok()? })
}
