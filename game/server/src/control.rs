//! `--command`: a socket in the data folder, through which its owner reaches the console.
//!
//! The caller sends commands, a line each, and then an empty line. The server answers with lines
//! that begin with `+`, and ends with `.` if all went well or with the cause, each line of it after `-`.
//! If the server is stopping by then, that ending tells how its last save went, and the connection stays open until it has exited.

use std::{
    fs::{self, DirBuilder, File, Permissions, TryLockError},
    io::{self, BufRead, BufReader, Read, Write},
    os::{
        fd::IntoRawFd,
        unix::{
            fs::{DirBuilderExt, PermissionsExt},
            net::{SocketAddr, UnixListener, UnixStream},
        },
    },
    path::{Path, PathBuf},
    sync::{Arc, OnceLock},
    time::{Duration, Instant},
};

use anyhow::{Context, Result, anyhow, bail, ensure};
use loam_host::{Console, HostError};

/// Further callers are told to try again.
const CALLERS_MAX: usize = 64;
const REQUEST_BYTES_MAX: u64 = 1 << 20;
/// The timeout for a caller that neither sends nor reads.
const TIMEOUT: Duration = Duration::from_secs(10);
/// How long the last answers may hold up the exit.
const EXIT_WAIT: Duration = Duration::from_secs(1);

/// How the server has stopped.
type Outcome = OnceLock<Result<(), String>>;

/// A server's claim to its data folder. Dropping it removes the socket.
pub(crate) struct Control {
    dir: PathBuf,
    listener: Option<UnixListener>,
    /// Each caller's thread holds this, so its count is theirs.
    outcome: Arc<Outcome>,
    _lock: File,
}

impl Control {
    pub(crate) fn claim(data: &Path) -> Result<Self> {
        let dir = data.join("control");
        let named = || dir.display().to_string();
        // The folder keeps others out, since a socket is open to all between being made and its chmod.
        DirBuilder::new().recursive(true).mode(0o700).create(&dir).with_context(named)?;
        let lock = File::create(dir.join("lock")).with_context(named)?;
        if let Err(TryLockError::WouldBlock) = lock.try_lock() {
            bail!("{} is in use by another server; give each its own --data", data.display());
        }
        let listener = listen(&dir).inspect_err(|cause| {
            tracing::warn!("--command will not reach this server: {}: {cause}", dir.display());
        });
        Ok(Self { listener: listener.ok(), dir, outcome: Arc::default(), _lock: lock })
    }

    pub(crate) fn serve(&mut self, console: Console) -> Result<()> {
        let Some(listener) = self.listener.take() else { return Ok(()) };
        let outcome = Arc::downgrade(&self.outcome);
        let accept = move || {
            for stream in listener.incoming() {
                match (stream, outcome.upgrade()) {
                    (_, None) => break,
                    (Ok(mut stream), Some(outcome))
                        if Arc::strong_count(&outcome) > CALLERS_MAX + 1 =>
                    {
                        _ = writeln!(
                            stream,
                            "-{CALLERS_MAX} callers are waiting already; try again"
                        );
                    }
                    (Ok(stream), Some(outcome)) => {
                        let console = console.clone();
                        _ = crate::threads::spawn("caller", move || {
                            _ = serve_caller(&stream, &console, &outcome);
                        });
                    }
                    // Most likely out of files, which trying again at once would not mend.
                    (Err(_), _) => std::thread::sleep(Duration::from_millis(100)),
                }
            }
        };
        crate::threads::spawn("control", accept).map(drop)
    }

    /// Tells the callers that are waiting how the server has stopped.
    pub(crate) fn report(&self, stopped: &Result<(), HostError>) {
        _ = self.outcome.set(stopped.as_ref().copied().map_err(HostError::to_string));
    }
}

impl Drop for Control {
    fn drop(&mut self) {
        _ = fs::remove_file(self.dir.join("socket"));
        let began = Instant::now();
        while Arc::strong_count(&self.outcome) > 1 && began.elapsed() < EXIT_WAIT {
            std::thread::sleep(Duration::from_millis(5));
        }
    }
}

/// Call with the lock held, which shows that any socket there was left by a server that died.
fn listen(dir: &Path) -> io::Result<UnixListener> {
    fs::set_permissions(dir, Permissions::from_mode(0o700))?;
    if fs::metadata(dir)?.permissions().mode() & 0o077 != 0 {
        return Err(io::Error::other("its file system cannot keep other users out"));
    }
    _ = fs::remove_file(dir.join("socket"));
    let listener = with_address(dir, UnixListener::bind_addr)?;
    fs::set_permissions(dir.join("socket"), Permissions::from_mode(0o600)).map(|()| listener)
}

/// A socket's address holds only about 100 bytes. On Linux an open folder has a short name.
fn with_address<T>(dir: &Path, open: fn(&SocketAddr) -> io::Result<T>) -> io::Result<T> {
    match SocketAddr::from_pathname(dir.join("socket")) {
        #[cfg(target_os = "linux")]
        Err(_) => {
            let dir = File::open(dir)?;
            let number = std::os::fd::AsRawFd::as_raw_fd(&dir);
            open(&SocketAddr::from_pathname(format!("/proc/self/fd/{number}/socket"))?)
        }
        address => open(&address?),
    }
}

fn serve_caller(mut stream: &UnixStream, console: &Console, outcome: &Outcome) -> io::Result<()> {
    stream.set_read_timeout(Some(TIMEOUT))?;
    stream.set_write_timeout(Some(TIMEOUT))?;
    let (mut request, mut lines) =
        (BufReader::new(stream.take(REQUEST_BYTES_MAX)).lines(), Vec::new());
    // Without its empty line it may have been cut short, and none of it is run.
    loop {
        match request.next().transpose()? {
            Some(line) if line.is_empty() => break,
            Some(line) => lines.push(line),
            None => return writeln!(stream, "-the commands were cut short, or are too many"),
        }
    }
    let copy = stream.try_clone()?;
    let mut write =
        |mark, text: &str| text.lines().try_for_each(|it| writeln!(stream, "{mark}{it}"));
    let (count, mut answers) = (lines.len(), console.run(lines));
    for _ in 0..count {
        match answers.next() {
            Some(Ok(answer)) => answer.iter().try_for_each(|it| write('+', it))?,
            Some(Err(causes)) => return causes.iter().try_for_each(|it| write('-', it)),
            None => return Ok(()),
        }
    }
    if console.is_stopping() {
        // The system closes this copy when the process ends, by when every lock is free.
        _ = copy.into_raw_fd();
        if let Err(cause) = outcome.wait() {
            return write('-', cause);
        }
    }
    writeln!(stream, ".")
}

/// Prints the answers. An error is the first command that failed, or why none could be run.
pub(crate) fn send(data: &Path, commands: &[String]) -> Result<()> {
    let connected = with_address(&data.join("control"), UnixStream::connect_addr);
    let mut stream = connected.map_err(|cause| match cause.kind() {
        io::ErrorKind::NotFound | io::ErrorKind::ConnectionRefused => {
            anyhow!("no server is running on {}; name its folder with --data", data.display())
        }
        io::ErrorKind::PermissionDenied => {
            anyhow!("only the user who runs the server on {} can give it commands", data.display())
        }
        _ => anyhow!("cannot reach the server on {}: {cause}", data.display()),
    })?;
    // If the server has turned this away, its answer says why.
    _ = stream.write_all((commands.join("\n") + "\n\n").as_bytes());
    let (mut causes, mut is_done) = (Vec::new(), false);
    for line in BufReader::new(stream).lines().map_while(Result::ok) {
        match line.split_at_checked(1) {
            Some(("+", answer)) => _ = writeln!(io::stdout(), "{answer}"),
            Some(("-", cause)) => causes.push(cause.to_owned()),
            _ => is_done = true,
        }
    }
    if is_done {
        return Ok(());
    }
    ensure!(!causes.is_empty(), "the server stopped before it had answered");
    bail!("{}", causes.join("\n"))
}
