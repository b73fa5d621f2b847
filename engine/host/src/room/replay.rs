//! Turning a room's recording into a file, on a worker.

use std::{
    fs,
    io::{self, Write},
    path::{Path, PathBuf},
    sync::Arc,
};

use loam_formats::Recording;
use loam_jobs::{Mailbox, Pool, Priority};
use loam_protocol::Text;

use super::current::Current;
use crate::{
    destination::is_same_folder,
    messages::{LobbySender, Requester, ToLobby},
};

/// Replays that one room makes at a time. Further ones are refused.
const REPLAYS_MAX: usize = 4;

pub(super) struct Replays {
    /// The recording of the previous world, with its folder if that was a persistent one.
    last: Option<(Arc<Recording>, Option<PathBuf>)>,
    jobs: Mailbox<ToLobby>,
}

impl Replays {
    pub(super) fn new() -> Self {
        Self { last: None, jobs: Mailbox::new(REPLAYS_MAX) }
    }

    /// Call with the world that the room leaves.
    pub(super) fn keep(&mut self, left: &Current) {
        self.last = left.recording().or(self.last.take());
    }

    pub(super) fn is_busy(&self) -> bool {
        !self.jobs.is_idle()
    }

    pub(super) fn wait(&mut self) {
        self.jobs.wait_for_all();
    }

    pub(super) fn send_finished(&mut self, lobby: &LobbySender) {
        while let Some(message) = self.jobs.take() {
            lobby.send(message);
        }
    }

    pub(super) fn make(
        &mut self,
        current: Option<&Current>,
        worker: &Pool,
        requester: Requester,
        of_last_map: bool,
        own_worlds: Option<Vec<PathBuf>>,
        file: Option<PathBuf>,
    ) -> Result<(), Text> {
        let busy = || Text::key("replay-busy");
        if self.jobs.room() == 0 {
            return Err(busy());
        }
        let recording =
            if of_last_map { self.last.clone() } else { current.and_then(Current::recording) };
        let none = || Text::key(if of_last_map { "replay-none-yet" } else { "replay-none" });
        let (recording, persistent) = recording.ok_or_else(none)?;
        if persistent
            .zip(own_worlds)
            .is_some_and(|(dir, own)| !own.iter().any(|it| is_same_folder(it, &dir)))
        {
            return Err(Text::key("replay-private"));
        }
        let job = move || {
            let message = recording.to_file().and_then(|bytes| match &file {
                None => Ok(ToLobby::Replay(requester, bytes.into())),
                Some(path) => {
                    write_new(path, &bytes).map_err(|cause| {
                        io::Error::other(format!("{}: {cause}", path.display()))
                    })?;
                    Ok(ToLobby::Answer(
                        requester,
                        Ok(vec![Text::key("replay-saved").with("file", path.display())]),
                    ))
                }
            });
            message.unwrap_or_else(|cause| {
                ToLobby::Answer(
                    requester,
                    Err(vec![Text::key("replay-failed").with("cause", cause)]),
                )
            })
        };
        self.jobs.submit(worker, Priority::Background, job).ok_or_else(busy)?.detach();
        Ok(())
    }
}

fn write_new(path: &Path, bytes: &[u8]) -> io::Result<()> {
    let mut file = crate::files::create_new(path)?;
    file.write_all(bytes).and_then(|()| file.sync_all()).inspect_err(|_| _ = fs::remove_file(path))
}
