//! Turning a room's recording into a file, on a worker.

use std::{
    fs,
    io::{self, Write},
    path::{Path, PathBuf},
    sync::Arc,
};

use loam_formats::Recording;
use loam_jobs::Priority;
use loam_protocol::Text;

use super::{Current, Room};
use crate::{
    destination::is_same_folder,
    messages::{Requester, ToLobby},
};

impl Current {
    /// The recording so far, with the world's folder, if it is a persistent one.
    pub(super) fn recording(&self) -> Option<(Arc<Recording>, Option<PathBuf>)> {
        let recording =
            self.level.recording(&self.mode, &self.offer.media_list, &self.offer.media)?;
        let is_persistent = !self.level.saver().store().is_throwaway();
        Some((Arc::new(recording), is_persistent.then(|| self.dir.clone())))
    }
}

impl Room {
    pub(super) fn make_replay(
        &mut self,
        requester: Requester,
        of_last_map: bool,
        own_worlds: Option<Vec<PathBuf>>,
        file: Option<PathBuf>,
    ) -> Result<(), Text> {
        let busy = || Text::key("replay-busy");
        if self.replays.room() == 0 {
            return Err(busy());
        }
        let current = || self.current.as_ref()?.recording();
        let recording = if of_last_map { self.last_recording.clone() } else { current() };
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
        self.replays.submit(&self.worker, Priority::Background, job).ok_or_else(busy)?.detach();
        Ok(())
    }
}

fn write_new(path: &Path, bytes: &[u8]) -> io::Result<()> {
    let mut file = crate::files::create_new(path)?;
    file.write_all(bytes).and_then(|()| file.sync_all()).inspect_err(|_| _ = fs::remove_file(path))
}
