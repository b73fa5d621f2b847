//! A connection from its first message to its end.

use std::{sync::Arc, time::Duration};

use loam_jobs::Pool;
use loam_net::Link;
use loam_protocol::{ACKS_PER_MESSAGE_MAX, PlayerName, ToClient, ToServer, Wire};

use crate::{
    Content, Ending, Intent, MediaPolicy, Play, Traffic,
    connection::{Connection, Incoming},
    content::Download,
    play::Arrival,
};

/// The time that a frame may spend on messages, and again on meshes: this much, or an eighth of
/// the frame if that is more.
const BUDGET_MIN: Duration = Duration::from_micros(1500);
const BUDGET_FRAME_DIVISOR: u32 = 8;
/// How often a client that is receiving media says so, to keep a slow login from timing out.
const PROGRESS_PERIOD: Duration = Duration::from_secs(5);

#[derive(Clone)]
pub struct Options {
    pub name: PlayerName,
    /// In nodes.
    pub view_range: u16,
    /// Past this, blocks out of view are dropped at once, and then the view range shrinks.
    pub block_memory_bytes: usize,
    pub media: MediaPolicy,
    /// Where meshes are made. Without it there are neither meshes nor particles, and a block is
    /// acknowledged once it is decoded.
    pub mesh_pool: Option<Arc<Pool>>,
}

impl Options {
    /// For a client that shows nothing.
    pub fn headless(name: PlayerName, view_range: u16) -> Self {
        Self {
            name,
            view_range,
            block_memory_bytes: 512 << 20,
            media: MediaPolicy::Skip,
            mesh_pool: None,
        }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Stage<'a> {
    Connecting,
    Loading {
        done_bytes: u64,
        total_bytes: u64,
    },
    /// In a world: see [`Client::play`].
    Ready,
    Ended(&'a Ending),
}

pub struct Client {
    connection: Connection,
    options: Options,
    download: Option<Download>,
    content: Option<Arc<Content>>,
    play: Option<Play>,
    ending: Option<Ending>,
    last_step: Option<Duration>,
    progress_told_at: Duration,
}

impl Client {
    pub fn new(link: Box<dyn Link>, options: Options) -> Self {
        let mut connection = Connection::new(link);
        connection.send(&ToServer::Hello { name: options.name.clone() });
        let (download, content, play, ending, last_step) = Default::default();
        Self {
            connection,
            options,
            download,
            content,
            play,
            ending,
            last_step,
            progress_told_at: Duration::ZERO,
        }
    }

    /// Call once a frame. `clock` gives the time since any fixed moment.
    pub fn step(&mut self, clock: &dyn Fn() -> Duration, intent: &Intent) {
        if self.ending.is_none()
            && let Err(ending) = self.try_step(clock, intent)
        {
            self.connection.link.close(ending.reason.encode());
            (self.play, self.download, self.ending) = (None, None, Some(ending));
        }
    }

    fn try_step(&mut self, clock: &dyn Fn() -> Duration, intent: &Intent) -> Result<(), Ending> {
        let now = clock();
        let elapsed = now.saturating_sub(self.last_step.replace(now).unwrap_or(now));
        let budget = || {
            let deadline = clock() + BUDGET_MIN.max(elapsed / BUDGET_FRAME_DIVISOR);
            move || clock() < deadline
        };
        self.receive(now, budget())?;
        self.load(budget())?;
        if let Some(play) = &mut self.play {
            play.advance(now, elapsed, intent);
            play.unload_blocks();
            play.update_meshes(budget());
            play.flush(&mut self.connection);
        }
        if let Some(summary) = self.connection.meter.summary(now) {
            tracing::info!("{summary}");
        }
        Ok(())
    }

    pub fn stage(&self) -> Stage<'_> {
        match (&self.ending, &self.play, &self.download) {
            (Some(ending), ..) => Stage::Ended(ending),
            (_, Some(_), _) => Stage::Ready,
            (.., Some(it)) => {
                Stage::Loading { done_bytes: it.done_bytes, total_bytes: it.total_bytes }
            }
            _ if self.content.is_some() => Stage::Loading { done_bytes: 1, total_bytes: 1 },
            _ => Stage::Connecting,
        }
    }

    /// The world that the player is in.
    pub fn play(&self) -> Option<&Play> {
        self.play.as_ref()
    }

    pub fn play_mut(&mut self) -> Option<&mut Play> {
        self.play.as_mut()
    }

    pub fn traffic(&self) -> &Traffic {
        &self.connection.meter.total
    }

    pub fn round_trip(&self) -> Duration {
        self.connection.link.round_trip()
    }

    fn receive(&mut self, now: Duration, has_time: impl Fn() -> bool) -> Result<(), Ending> {
        while let Some(incoming) = self.connection.receive()? {
            match (incoming, &mut self.play) {
                (Incoming::Control(ToClient::Event(event)), Some(play)) => play.handle(event)?,
                (Incoming::Control(message), _) => self.handle_login(now, message)?,
                (Incoming::Blocks(batch), Some(play)) => play.take_blocks(batch)?,
                (Incoming::Snapshot(snapshot), Some(play)) => play.take_snapshot(now, snapshot)?,
                // These may overtake the message that enters the world.
                (Incoming::Blocks(_) | Incoming::Snapshot(_), None) => {}
            }
            if !has_time() {
                break;
            }
        }
        Ok(())
    }

    fn handle_login(&mut self, now: Duration, message: ToClient) -> Result<(), Ending> {
        match (message, &mut self.download, &self.content) {
            (ToClient::Definitions(definitions), None, _) => {
                (self.play, self.content) = (None, None);
                self.download = Some(Download::new(*definitions, &self.options.media)?);
            }
            (ToClient::MediaPiece { hash, bytes }, Some(download), _) => {
                download.take_piece(hash, &bytes)?;
                if now.saturating_sub(self.progress_told_at) > PROGRESS_PERIOD {
                    self.progress_told_at = now;
                    self.connection.send(&ToServer::AskMedia(Vec::new()));
                }
            }
            (
                ToClient::Enter { epoch, world, entity, body, look, view_range_max },
                None,
                Some(content),
            ) => {
                let arrival = Arrival { epoch, world, entity, body, look, view_range_max, now };
                self.play = Some(Play::new(arrival, Arc::clone(content), &self.options)?);
            }
            (message, ..) => {
                return Err(Ending::fault(format!("it sent {} out of turn", message.kind())));
            }
        }
        Ok(())
    }

    fn load(&mut self, has_time: impl Fn() -> bool) -> Result<(), Ending> {
        let Some(download) = &mut self.download else { return Ok(()) };
        for missing in download.check_cache(has_time).chunks(ACKS_PER_MESSAGE_MAX) {
            self.connection.send(&ToServer::AskMedia(missing.to_vec()));
        }
        if let Some(download) = self.download.take_if(|download| download.is_complete()) {
            self.content = Some(download.finish(self.options.mesh_pool.is_some())?);
            self.connection.send(&ToServer::Ready);
        }
        Ok(())
    }
}
