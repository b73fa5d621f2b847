//! The log, on standard error and in a file, and telling the player of a fatal error.

use std::{
    backtrace::Backtrace,
    fs::{self, File},
    io::{self, IsTerminal, Write},
    path::PathBuf,
    sync::{Arc, Mutex, PoisonError},
};

use native_dialog::{DialogBuilder, MessageLevel};
use tracing::Level;
use tracing_subscriber::{filter::Targets, fmt, prelude::*};

use crate::storage::folders::Folders;

pub(crate) const CRASHED: &str = "Loam has crashed. Its log tells where";
/// Past this the file is begun afresh.
const FILE_BYTES_MAX: u64 = 8 << 20;

#[derive(Clone)]
pub(crate) struct Log(Arc<Mutex<Option<LogFile>>>);

struct LogFile {
    path: PathBuf,
    file: File,
    bytes: u64,
}

impl Log {
    /// Where no file can be made, the game goes on without.
    pub(crate) fn start() -> Self {
        let file =
            Folders::find().ok().and_then(|it| LogFile::begin(it.data.join("loam.log")).ok());
        let log = Self(Arc::new(Mutex::new(file)));
        let (for_layer, for_panics) = (log.clone(), log.clone());
        let terminal = fmt::layer().with_writer(io::stderr).with_ansi(io::stderr().is_terminal());
        let file = fmt::layer().with_writer(move || for_layer.clone()).with_ansi(false);
        tracing_subscriber::registry()
            .with(file.with_target(false))
            .with(terminal.with_target(false))
            .with(Targets::new().with_target("loam", Level::INFO).with_default(Level::ERROR))
            .init();
        let usual = std::panic::take_hook();
        std::panic::set_hook(Box::new(move |panic| {
            _ = writeln!(for_panics.clone(), "{panic}\n{}", Backtrace::force_capture());
            usual(panic);
        }));
        log
    }

    /// Standard error is left to the caller.
    pub(crate) fn fail(mut self, error: &anyhow::Error, shows_dialog: bool) {
        _ = writeln!(self, "error: {error:#}");
        if shows_dialog {
            let file = self.0.lock().unwrap_or_else(PoisonError::into_inner);
            let place = file.as_ref().map(|it| it.path.display().to_string()).unwrap_or_default();
            drop(file);
            let dialog = DialogBuilder::message().set_level(MessageLevel::Error).set_title("Loam");
            _ = dialog.set_text(format!("{error:#}\n\n{place}")).alert().show();
        }
    }
}

impl Write for Log {
    fn write(&mut self, line: &[u8]) -> io::Result<usize> {
        if let Some(log) = &mut *self.0.lock().unwrap_or_else(PoisonError::into_inner) {
            if log.bytes > FILE_BYTES_MAX {
                *log = LogFile::begin(log.path.clone())?;
            }
            log.bytes += line.len() as u64;
            log.file.write_all(line)?;
        }
        Ok(line.len())
    }

    fn flush(&mut self) -> io::Result<()> {
        Ok(())
    }
}

impl LogFile {
    /// The last file is kept, since a player starts the game again before they look for it.
    fn begin(path: PathBuf) -> io::Result<Self> {
        path.parent().map(fs::create_dir_all).transpose()?;
        _ = fs::rename(&path, path.with_extension("old.log"));
        Ok(Self { file: File::create(&path)?, path, bytes: 0 })
    }
}

/// On Windows the game has no console of its own, and writes to that of a shell which has started it.
pub(crate) fn attach_to_console() {
    #[cfg(windows)]
    {
        // SAFETY: this is the function's signature, and it takes no pointer.
        #[expect(unsafe_code, reason = "the standard library has no such call")]
        #[link(name = "kernel32")]
        unsafe extern "system" {
            safe fn AttachConsole(process: u32) -> i32;
        }
        const PARENT_PROCESS: u32 = u32::MAX;
        AttachConsole(PARENT_PROCESS);
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_fatal_error_is_in_the_file_and_outlasts_the_next_start() {
        let dir = tempfile::tempdir().unwrap();
        let begin = || LogFile::begin(dir.path().join("new/loam.log")).unwrap();
        Log(Arc::new(Mutex::new(Some(begin())))).fail(&anyhow::anyhow!("no adapter"), false);
        begin();
        let kept = fs::read_to_string(dir.path().join("new/loam.old.log")).unwrap();
        assert_eq!(kept, "error: no adapter\n");
    }
}
