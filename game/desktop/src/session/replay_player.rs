//! A replay, from reading its file to playing it.

use std::{
    path::{Path, PathBuf},
    thread::{self, JoinHandle},
    time::Duration,
};

use loam_client::{Intent, Options, Replay};
use loam_formats::{Recording, ReplayError};
use loam_ui::{Playback, PlaybackCommand, Report};

use crate::storage::replays;

pub(super) struct ReplayPlayer {
    /// `None` while the file is being read.
    pub(super) replay: Option<Replay>,
    reading: Option<(JoinHandle<Result<Recording, Report>>, Options)>,
    file_name: String,
    /// The seek is made in the next step, which is where a failure ends the replay.
    pending_seek: Option<Duration>,
}

impl ReplayPlayer {
    /// `recording` spares reading the file again.
    pub(super) fn open(path: &Path, recording: Option<Recording>, options: Options) -> Self {
        let (file_name, path) = (replays::file_name(path), PathBuf::from(path));
        let reader = thread::spawn(move || recording.map_or_else(|| replays::read(&path), Ok));
        Self { replay: None, reading: Some((reader, options)), file_name, pending_seek: None }
    }

    pub(super) fn step(
        &mut self,
        clock: &dyn Fn() -> Duration,
        intent: &Intent,
    ) -> Result<(), Report> {
        let failed = |error| Report::of_replay(self.file_name.clone(), error);
        if let Some((reader, options)) = self.reading.take_if(|(reader, _)| reader.is_finished()) {
            let recording = reader
                .join()
                .map_err(|_| failed(ReplayError::damaged("it broke the reader")))??;
            self.replay = Some(Replay::new(recording, &options).map_err(failed)?);
        }
        let Some(replay) = &mut self.replay else { return Ok(()) };
        self.pending_seek
            .take()
            .map_or(Ok(()), |position| replay.seek(position))
            .map_err(failed)?;
        replay.step(clock, intent).map_err(failed)
    }

    pub(super) fn control_playback(&mut self, command: PlaybackCommand) {
        match (command, &mut self.replay) {
            (PlaybackCommand::Seek(position), _) => self.pending_seek = Some(position),
            (PlaybackCommand::Pause(is_paused), Some(replay)) => replay.is_paused = is_paused,
            (PlaybackCommand::Speed(speed), Some(replay)) => replay.set_speed(speed),
            (_, None) => {}
        }
    }
}

pub(super) fn playback(replay: &Replay) -> Playback {
    Playback {
        position: replay.position(),
        length: replay.length(),
        speed: replay.speed(),
        is_paused: replay.is_paused,
    }
}
