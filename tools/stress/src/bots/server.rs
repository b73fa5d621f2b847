//! The `loam-server` process that a run starts for itself.

use std::{
    io::{BufRead, BufReader, Lines, Write},
    path::Path,
    process::{Child, ChildStdin, Command, Stdio},
    sync::mpsc::{self, Receiver},
};

use anyhow::{Context, Result, ensure};
use glam::DVec3;
use loam_host::Stats;
use loam_net::Address;

use crate::usage::Process;

/// Dropping it kills the process.
pub(super) struct OwnServer {
    child: Child,
    console: ChildStdin,
    replies: Receiver<String>,
    cpu_s_before: f64,
}

pub(super) struct ServerFigures {
    pub(super) stats: Stats,
    pub(super) cpu_s: f64,
    pub(super) peak_rss_bytes: f64,
}

impl OwnServer {
    pub(super) fn start(world: &Path, players: u16) -> Result<(Self, Address)> {
        let program = std::env::current_exe()?.with_file_name("loam-server");
        let mut command = Command::new(&program);
        command.arg("--world").arg(world).args([
            "--listen",
            "127.0.0.1:0",
            "--set",
            &format!("players_max={players}"),
        ]);
        let started =
            command.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::piped()).spawn();
        let mut child = started.with_context(|| {
            format!("cannot run {}; build it beside this program", program.display())
        })?;
        let (output, log) = (lines(child.stdout.take())?, lines(child.stderr.take())?);
        let (sender, replies) = mpsc::channel();
        std::thread::spawn(move || {
            output.map_while(Result::ok).try_for_each(|line| sender.send(line))
        });
        // Hundreds of joins are no news, but a warning is.
        let warnings = log.map_while(Result::ok).filter(|line| !line.contains(" INFO "));
        std::thread::spawn(move || warnings.for_each(|line| eprintln!("server: {line}")));

        let mut server = Self {
            console: child.stdin.take().context("no console")?,
            child,
            replies,
            cpu_s_before: 0.0,
        };
        let ready = server.reply_starting("listening on ")?;
        Ok((server, Address::parse(ready.trim_start_matches("listening on "), 0)?))
    }

    pub(super) fn set_up(&mut self, name: &str, place: DVec3) -> Result<()> {
        let DVec3 { x, y, z } = place;
        Ok(write!(
            self.console,
            "ability invulnerable on {name}\nability instant_dig on {name}\ngive {name} loam:planks 64\ntp {name} {x} {y} {z}\n"
        )?)
    }

    pub(super) fn begin_measuring(&mut self) -> Result<()> {
        self.cpu_s_before = Process(self.child.id()).cpu_s()?;
        Ok(writeln!(self.console, "stats reset")?)
    }

    pub(super) fn finish(mut self) -> Result<ServerFigures> {
        let process = Process(self.child.id());
        let (cpu_s, peak_rss_bytes) =
            (process.cpu_s()? - self.cpu_s_before, process.peak_rss_bytes()?);
        writeln!(self.console, "stats\nstop")?;
        let stats = serde_json::from_str(&self.reply_starting("{")?)?;
        ensure!(self.child.wait()?.success(), "the server failed");
        Ok(ServerFigures { stats, cpu_s, peak_rss_bytes })
    }

    fn reply_starting(&mut self, start: &str) -> Result<String> {
        let reply =
            self.replies.iter().find(|line| line.starts_with(start) || line.starts_with("error"));
        let reply = reply.context("the server has stopped")?;
        ensure!(reply.starts_with(start), "the server answered: {reply}");
        Ok(reply)
    }
}

impl Drop for OwnServer {
    fn drop(&mut self) {
        _ = self.child.kill();
        _ = self.child.wait();
    }
}

fn lines<T: std::io::Read>(pipe: Option<T>) -> Result<Lines<BufReader<T>>> {
    Ok(BufReader::new(pipe.context("the server's output is not piped")?).lines())
}
