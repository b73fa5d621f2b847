//! Opening the sound device, again and again while there is none.

use std::{
    thread::{self, JoinHandle},
    time::{Duration, Instant},
};

use kira::{
    AudioManager, AudioManagerSettings, DefaultBackend,
    backend::cpal::{
        CpalBackendSettings, Error,
        cpal::{self, traits::HostTrait},
    },
};

use super::output::Output;

const RETRY_PERIOD: Duration = Duration::from_secs(3);

/// Opening can take long, so it has a thread.
#[derive(Default)]
pub(super) struct DeviceOpener {
    attempt: Option<JoinHandle<Result<AudioManager, Error>>>,
    tried_at: Option<Instant>,
    has_failed: bool,
}

impl DeviceOpener {
    /// Call in each frame that has no output.
    pub(super) fn poll(&mut self) -> Option<Output> {
        if self.attempt.is_none() && self.tried_at.is_none_or(|it| it.elapsed() > RETRY_PERIOD) {
            (self.attempt, self.tried_at) = (Some(thread::spawn(open)), Some(Instant::now()));
        }
        let opened = self.attempt.take_if(|it| it.is_finished())?.join().ok()?;
        match (std::mem::replace(&mut self.has_failed, opened.is_err()), &opened) {
            (false, Err(cause)) => {
                tracing::info!("playing without sound until there is a device: {cause}")
            }
            (true, Ok(_)) => tracing::info!("sound is on"),
            _ => {}
        }
        // The backend notes its load each time that the device takes samples.
        Output::on(opened.ok()?, |backend| {
            std::iter::from_fn(|| backend.pop_cpu_usage()).count() > 0
        })
    }
}

fn open() -> Result<AudioManager, Error> {
    // Otherwise ALSA prints eight lines on a machine with no sound card.
    #[cfg(target_os = "linux")]
    let _error_handler = alsa::Output::local_error_handler();
    // Unless it is given a device, kira opens the default one twice a second to see if that has changed.
    // On Linux the sound server follows such changes itself.
    let device =
        cfg!(target_os = "linux").then(|| cpal::default_host().default_output_device()).flatten();
    let backend_settings = CpalBackendSettings { device, ..Default::default() };
    AudioManager::<DefaultBackend>::new(AudioManagerSettings {
        backend_settings,
        ..Default::default()
    })
}
