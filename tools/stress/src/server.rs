//! The `loam-server` process that a run starts for itself.

use std::{
    io::{BufRead, BufReader, Lines, Write},
    path::{Path, PathBuf},
    process::{Child, ChildStdin, Command, Stdio},
    sync::mpsc::{self, Receiver},
    time::Duration,
};

use anyhow::{Context, Result, bail, ensure};
use loam_host::Stats;
use loam_net::Address;

use crate::usage::Process;

/// Dropping this kills the process.
pub(crate) struct ServerProcess {
    pub(crate) address: Address,
    child: Child,
    console: ChildStdin,
    replies: Receiver<String>,
    cpu_s_before: f64,
}

pub(crate) struct ServerMetrics {
    /// The statistics of the room whose ticks were slowest.
    pub(crate) stats: Stats,
    pub(crate) tick_ms: Vec<f64>,
    pub(crate) cpu_s: f64,
    pub(crate) peak_rss_bytes: f64,
}

impl ServerMetrics {
    /// Of two servers: the slower one's ticks, and the sum of what they have used.
    pub(crate) fn merge(self, other: Self) -> Self {
        let (cpu_s, peak_rss_bytes) =
            (self.cpu_s + other.cpu_s, self.peak_rss_bytes + other.peak_rss_bytes);
        let slower =
            if self.stats.ticks.tick_ms_p99 > other.stats.ticks.tick_ms_p99 { self } else { other };
        Self { cpu_s, peak_rss_bytes, ..slower }
    }
}

impl ServerProcess {
    /// Each of `settings` is as for `--set`.
    pub(crate) fn start(data: &Path, settings: &[String]) -> Result<Self> {
        let mut child = spawn(data, settings)?;
        let output = lines(child.stdout.take())?;
        let log = lines(child.stderr.take())?;
        let (sender, replies) = mpsc::channel();
        std::thread::spawn(move || {
            output.map_while(Result::ok).try_for_each(|line| sender.send(line))
        });
        // Hundreds of joins are no news, but a warning is.
        let warnings = log
            .map_while(Result::ok)
            .filter(|line| !line.contains(" INFO ") && !line.contains("backup.dir"));
        std::thread::spawn(move || warnings.for_each(|line| eprintln!("server: {line}")));

        let ready = replies.recv().context("the server did not start")?;
        let address = Address::parse(ready.trim_start_matches("listening on "), 0)?;
        Ok(Self {
            address,
            console: child.stdin.take().context("no console")?,
            child,
            replies,
            cpu_s_before: 0.0,
        })
    }

    /// Starts one, and kills it after `delay`, ready or not.
    pub(crate) fn start_and_kill(data: &Path, settings: &[String], delay: Duration) -> Result<()> {
        let mut child = spawn(data, settings)?;
        std::thread::sleep(delay);
        kill(&mut child)
    }

    /// Kills the server with SIGKILL. Returns the replies that nobody had read yet.
    pub(crate) fn kill(mut self) -> Result<Vec<String>> {
        kill(&mut self.child)?;
        Ok(self.replies.iter().collect())
    }

    pub(crate) fn stop(mut self) -> Result<()> {
        self.tell("stop")?;
        ensure!(self.child.wait()?.success(), "the server failed");
        Ok(())
    }

    /// Never waits.
    pub(crate) fn take_reply(&mut self) -> Option<String> {
        self.replies.try_recv().ok()
    }

    pub(crate) fn process(&self) -> Process {
        Process(self.child.id())
    }

    /// Sends commands without waiting. If one fails, the next `ask` reports it.
    pub(crate) fn tell(&mut self, lines: &str) -> Result<()> {
        Ok(writeln!(self.console, "{lines}")?)
    }

    /// Sends a command, and skips replies until one begins with `start`.
    pub(crate) fn ask(&mut self, line: &str, start: &str) -> Result<String> {
        self.tell(line)?;
        self.reply_starting(start)
    }

    pub(crate) fn begin_measuring(&mut self, rooms: &[String], profiles: bool) -> Result<()> {
        self.cpu_s_before = self.process().cpu_s()?;
        rooms
            .iter()
            .rev()
            .try_for_each(|room| self.tell(&format!("room join {room}\nstats reset")))?;
        if profiles {
            self.tell("profile start")?;
        }
        Ok(())
    }

    pub(crate) fn end_measuring(
        &mut self,
        rooms: &[String],
        profile: Option<&Path>,
    ) -> Result<ServerMetrics> {
        let cpu_s = self.process().cpu_s()? - self.cpu_s_before;
        let peak_rss_bytes = self.process().peak_rss_bytes()?;
        let mut measured = Vec::new();
        for room in rooms {
            let stats: Stats = serde_json::from_str(
                &self.ask(&format!("room join {room}\nstats\nstats ticks"), "{")?,
            )?;
            measured.push((stats, serde_json::from_str(&self.reply_starting("[")?)?));
        }
        if let Some(path) = profile {
            eprintln!(
                "{}",
                self.ask(&format!("room join main\nprofile stop {}", path.display()), "saved")?
            );
            self.replies.iter().take(4).for_each(|line| eprintln!("{line}"));
        }
        let slowest = measured
            .into_iter()
            .max_by(|a, b| a.0.ticks.tick_ms_p99.total_cmp(&b.0.ticks.tick_ms_p99));
        let (stats, tick_ms) = slowest.context("there was no room")?;
        Ok(ServerMetrics { stats, tick_ms, cpu_s, peak_rss_bytes })
    }

    fn reply_starting(&mut self, start: &str) -> Result<String> {
        let reply =
            self.replies.iter().find(|line| line.starts_with(start) || line.starts_with("error"));
        let reply = reply.context("the server has stopped")?;
        ensure!(reply.starts_with(start), "the server answered: {reply}");
        Ok(reply)
    }
}

impl Drop for ServerProcess {
    fn drop(&mut self) {
        _ = self.child.kill();
        _ = self.child.wait();
    }
}

pub(crate) fn program() -> Result<PathBuf> {
    Ok(std::env::current_exe()?.with_file_name("loam-server"))
}

fn spawn(data: &Path, settings: &[String]) -> Result<Child> {
    let program = program()?;
    let mut command = Command::new(&program);
    command.arg("--data").arg(data).args(["--listen", "127.0.0.1:0", "--seed", "42"]);
    // The server's bots have no accounts, and its folder is thrown away. A later setting wins.
    command.args(["--set", "accounts.guests=loopback", "--set", "backup.every_minutes=0"]);
    // They dig and build where they begin.
    command.args(["--set", "save.spawn_protection=0"]);
    command.args(settings.iter().flat_map(|setting| ["--set", setting]));
    let started =
        command.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::piped()).spawn();
    started
        .with_context(|| format!("cannot run {}; build it beside this program", program.display()))
}

fn kill(child: &mut Child) -> Result<()> {
    if let Some(status) = child.try_wait()? {
        bail!("the server ended by itself, with {status}");
    }
    child.kill()?;
    Ok(child.wait().map(drop)?)
}

fn lines<T: std::io::Read>(pipe: Option<T>) -> Result<Lines<BufReader<T>>> {
    Ok(BufReader::new(pipe.context("the server's output is not piped")?).lines())
}
