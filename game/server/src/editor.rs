//! The console on a terminal: editing, history and completion.

use std::{
    fs::OpenOptions,
    io::{self, IsTerminal, Write},
    path::{Path, PathBuf},
    sync::{Arc, Mutex, PoisonError},
    time::Duration,
};

use loam_host::{Console, without_secrets};
use rustyline::{
    CompletionType, Config, Context, ExternalPrinter,
    completion::{Completer, Pair},
    error::ReadlineError,
    highlight::Highlighter,
    hint::Hinter,
    history::MemHistory,
    validate::Validator,
};

const PROMPT: &str = "> ";
/// Older lines are dropped when the server starts.
const HISTORY_LINES_MAX: usize = 1000;
/// The editor prints on its own thread, and gives no sign of having done so.
const LAST_LINES_WAIT: Duration = Duration::from_millis(50);

pub(crate) struct Editor {
    inner: rustyline::Editor<CommandCompleter, MemHistory>,
    history: PathBuf,
}

/// Prints above the line that is being typed.
#[derive(Clone)]
pub(crate) struct Screen {
    printer: Arc<Mutex<dyn ExternalPrinter + Send>>,
    #[cfg(unix)]
    mode: nix::sys::termios::Termios,
}

struct CommandCompleter(Console);

impl Editor {
    /// `None` unless a person is at both ends.
    pub(crate) fn open(data: &Path) -> Option<(Self, Screen)> {
        let config =
            Config::builder().completion_type(CompletionType::List).history_ignore_space(true);
        let config = config.max_history_size(HISTORY_LINES_MAX).ok()?.build();
        let history = MemHistory::with_config(&config);
        let is_interactive =
            io::stdin().is_terminal() && io::stdout().is_terminal() && is_in_foreground();
        let mut inner =
            is_interactive.then(|| rustyline::Editor::with_history(config, history))?.ok()?;
        let screen = Screen {
            printer: Arc::new(Mutex::new(inner.create_external_printer().ok()?)),
            #[cfg(unix)]
            mode: nix::sys::termios::tcgetattr(io::stdin()).ok()?,
        };
        Some((Self { inner, history: data.join("control").join("history") }, screen))
    }

    pub(crate) fn run(mut self, console: Console) {
        self.inner.set_helper(Some(CommandCompleter(console.clone())));
        let mut file = self.open_history().inspect_err(|cause| {
            tracing::warn!(
                "the console's history is not kept: {}: {cause}",
                self.history.display()
            );
        });
        loop {
            let text = match self.inner.readline(PROMPT) {
                Ok(text) => text,
                Err(ReadlineError::Interrupted) => return console.interrupt(),
                Err(ReadlineError::Eof) if io::stdin().is_terminal() => {
                    println!("to stop the server, type `stop` or press Ctrl+C");
                    continue;
                }
                Err(ReadlineError::Io(cause)) if cause.kind() == io::ErrorKind::InvalidData => {
                    continue;
                }
                Err(_) => return,
            };
            for line in text.lines() {
                let is_new = self.inner.add_history_entry(line).unwrap_or(false);
                if let Ok(file) = &mut file
                    && is_new
                    && without_secrets(line) == line
                {
                    _ = writeln!(file, "{line}");
                }
                // Whoever types this does not want to wait for a long edit first.
                if text.trim().eq_ignore_ascii_case("stop") {
                    console.interrupt();
                }
                console.submit(line.to_owned());
            }
        }
    }

    /// The editor's own saving changes the umask of the whole process for a moment, which a world
    /// that is being made would not survive.
    fn open_history(&mut self) -> io::Result<std::fs::File> {
        let old = std::fs::read(&self.history).unwrap_or_default();
        let old = String::from_utf8_lossy(&old);
        let mut options = OpenOptions::new();
        #[cfg(unix)]
        std::os::unix::fs::OpenOptionsExt::mode(&mut options, 0o600);
        self.history.parent().map(std::fs::create_dir_all).transpose()?;
        let mut file = options.create(true).write(true).truncate(true).open(&self.history)?;
        for line in old.lines().skip(old.lines().count().saturating_sub(HISTORY_LINES_MAX)) {
            _ = self.inner.add_history_entry(line);
            writeln!(file, "{line}")?;
        }
        Ok(file)
    }
}

/// A job in the background is stopped if it changes the terminal's mode.
fn is_in_foreground() -> bool {
    #[cfg(unix)]
    return nix::unistd::tcgetpgrp(io::stdin()).is_ok_and(|it| it == nix::unistd::getpgrp());
    #[cfg(not(unix))]
    true
}

impl Screen {
    pub(crate) fn print(&self, text: String) {
        _ = self.printer.lock().unwrap_or_else(PoisonError::into_inner).print(text);
    }

    /// The editor may still be waiting for a key, and would leave the terminal without its echo.
    pub(crate) fn restore(&self) {
        std::thread::sleep(LAST_LINES_WAIT);
        #[cfg(unix)]
        {
            use nix::sys::termios::{SetArg, tcsetattr};
            _ = tcsetattr(io::stdin(), SetArg::TCSANOW, &self.mode);
        }
        // Ends bracketed paste, and wipes the prompt.
        _ = write!(io::stdout(), "\x1b[?2004l\r\x1b[K").and_then(|()| io::stdout().flush());
    }
}

impl Completer for CommandCompleter {
    type Candidate = Pair;

    fn complete(
        &self,
        line: &str,
        cursor: usize,
        _: &Context,
    ) -> rustyline::Result<(usize, Vec<Pair>)> {
        let found = self.0.complete(&line[..cursor]);
        let gap = if found.options.len() == 1 { " " } else { "" };
        let pair = |it: String| Pair { replacement: format!("{it}{gap}"), display: it };
        Ok((found.start as usize, found.options.into_iter().map(pair).collect()))
    }
}

impl Hinter for CommandCompleter {
    type Hint = String;
}

impl Highlighter for CommandCompleter {}
impl Validator for CommandCompleter {}
impl rustyline::Helper for CommandCompleter {}
