//! A network of three servers with the worlds of `crash`, and the bots that play in them.

use std::{
    io::Read,
    net::SocketAddr,
    path::{Path, PathBuf},
    process::{Child, Command, Stdio},
    sync::Arc,
    time::{Duration, Instant},
};

use anyhow::{Context, Result, ensure};
use loam_client::{Client, Options};
use loam_net::{Dialer, KnownServers, Link, Trust};
use loam_protocol::{DEFAULT_PORT, LobbyRequest, TO_CLIENT_BYTES_MAX};
use tempfile::TempDir;

use super::{
    ledger::Ledger,
    machines::Machine,
    services::{Services, get},
};
use crate::{
    crash::{self, BOTS, BUNDLED, ChestBot, WORLDS, WorldModel},
    server::program,
};

pub(super) const SERVERS: [&str; 3] = ["one", "two", "three"];
const METRICS_PORT: u16 = 9100;
const FRAME: Duration = Duration::from_millis(20);
/// The run fails if anything takes longer.
const TIMEOUT: Duration = Duration::from_secs(120);

/// A command's lines, or why it has failed.
pub(super) type Reply = Result<String, String>;

pub(super) struct Site {
    pub(super) servers: Vec<Machine>,
    pub(super) services: Services,
    pub(super) bots: Vec<ChestBot>,
    /// Other clients, which only stay connected.
    pub(super) visitors: Vec<Client>,
    pub(super) ledgers: [Ledger; 2],
    pub(super) root: PathBuf,
    models: [WorldModel; 2],
    dialer: Arc<Dialer>,
    started: Instant,
}

/// Commands that a server has been sent. Dropping this gives them up.
pub(super) struct Call(Child);

impl Site {
    /// The first server's data is a single server's, which `prepare` may add to before it founds the network.
    pub(super) fn start(
        root: &Path,
        settings: &[&str],
        prepare: impl FnOnce(&Path) -> Result<()>,
    ) -> Result<Self> {
        let (services, first) = (Services::start(root)?, root.join(SERVERS[0]));
        crash::prepare(&first)?;
        prepare(&first)?;
        services.convert(&first, SERVERS[0], "--to-network")?;
        let mut servers = Vec::new();
        for (host, name) in (31..).zip(SERVERS) {
            let mut server = Machine::new(name, host, root)?;
            let own = [
                "accounts.guests=all",
                "backup.every_minutes=0",
                "map.threads=1",
                &format!("metrics={}:{METRICS_PORT}", server.ip),
            ]
            .map(str::to_owned);
            let all = own
                .into_iter()
                .chain(services.settings(name))
                .chain(settings.iter().map(|&it| it.to_owned()));
            let program = [program()?, "--data".into(), server.dir.clone()]
                .map(|it| it.display().to_string());
            server.command =
                program.into_iter().chain(all.flat_map(|it| ["--set".to_owned(), it])).collect();
            server.start()?;
            servers.push(server);
        }
        let mut site = Self {
            servers,
            services,
            bots: Vec::new(),
            visitors: Vec::new(),
            ledgers: Default::default(),
            root: root.to_owned(),
            models: Default::default(),
            dialer: Arc::new(Dialer::new(TO_CLIENT_BYTES_MAX)?),
            started: Instant::now(),
        };
        site.await_servers()?;
        site.order(0, &["room create other"])?;
        Ok(site)
    }

    pub(super) fn connect(&self, server: usize) -> Result<Box<dyn Link>> {
        let address = SocketAddr::new(self.servers[server].ip.parse()?, DEFAULT_PORT);
        Ok(self
            .dialer
            .connect(&address.into(), &Trust::FirstUse(KnownServers(self.root.join("known.toml")))))
    }

    pub(super) fn client(
        &self,
        server: usize,
        name: &str,
        set: impl FnOnce(&mut Options),
    ) -> Result<Client> {
        let mut options = Options::headless(name.parse()?, 32);
        options.dialer = Some(Arc::clone(&self.dialer));
        set(&mut options);
        Ok(Client::new(self.connect(server)?, options))
    }

    /// Each joins another server, and asks for the main room.
    pub(super) fn add_bots(&mut self, rng: &mut fastrand::Rng) -> Result<()> {
        for bot in 0..BOTS {
            let client = self.client(bot % SERVERS.len(), &crash::bot_name(bot), |it| {
                it.entrance.room = Some(WORLDS[0].to_owned())
            })?;
            self.bots.push(ChestBot::new(client, bot, &BUNDLED, rng.fork()));
        }
        self.await_moves()
    }

    pub(super) fn send_bot_to(&mut self, bot: usize, world: usize) {
        if let Some(lobby) = self.bots[bot].client_mut().lobby_mut() {
            lobby.ask(LobbyRequest::Say(format!("/room join {}", WORLDS[world])));
        }
    }

    /// For each bot, the moves that a server has acknowledged.
    pub(super) fn moves(&self) -> [u64; BOTS] {
        std::array::from_fn(|bot| self.models.iter().map(|it| it.acknowledged.moves[bot]).sum())
    }

    /// Returns once every bot has moved items again.
    pub(super) fn await_moves(&mut self) -> Result<()> {
        // An answer may have been on its way.
        let wanted = self.moves().map(|it| it + 2);
        self.until("every bot moves items", |site| {
            Ok(site.moves().into_iter().zip(wanted).all(|(now, wanted)| now >= wanted))
        })
    }

    pub(super) fn await_servers(&mut self) -> Result<()> {
        self.until("every server is healthy", |site| {
            Ok((0..SERVERS.len()).all(|it| site.health(it).is_ok_and(|it| it.trim() == "ok")))
        })
    }

    pub(super) fn health(&self, server: usize) -> Result<String> {
        get(&format!("http://{}:{METRICS_PORT}/health", self.servers[server].ip))
    }

    /// Lets the bots play for one frame.
    pub(super) fn frame(&mut self) -> Result<()> {
        let clock = || self.started.elapsed();
        self.bots.iter_mut().try_for_each(|bot| bot.step(&clock, &mut self.models))?;
        self.visitors.iter_mut().for_each(|it| it.step(&clock, &Default::default()));
        self.servers.iter_mut().try_for_each(Machine::check_running)?;
        std::thread::sleep(FRAME);
        Ok(())
    }

    pub(super) fn play(&mut self, time: Duration) -> Result<()> {
        let began = Instant::now();
        self.until("the time is over", |_| Ok(began.elapsed() >= time))
    }

    pub(super) fn until(
        &mut self,
        what: &str,
        mut holds: impl FnMut(&mut Self) -> Result<bool>,
    ) -> Result<()> {
        let began = Instant::now();
        while !holds(self).with_context(|| format!("while waiting until {what}"))? {
            ensure!(began.elapsed() < TIMEOUT, "waited in vain until {what}");
            self.frame()?;
        }
        Ok(())
    }

    pub(super) fn call(&self, server: usize, lines: &[impl AsRef<str>]) -> Result<Call> {
        let mut command = Command::new(program()?);
        command
            .arg("--data")
            .arg(&self.servers[server].dir)
            .args(lines.iter().flat_map(|it| ["--command", it.as_ref()]));
        Ok(Call(
            command.stdin(Stdio::null()).stdout(Stdio::piped()).stderr(Stdio::piped()).spawn()?,
        ))
    }

    pub(super) fn answer(&mut self, mut call: Call) -> Result<Reply> {
        let mut reply = None;
        self.until("the console answers", |_| {
            reply = call.poll()?;
            Ok(reply.is_some())
        })?;
        reply.context("there is no answer")
    }

    pub(super) fn ask(&mut self, server: usize, lines: &[impl AsRef<str>]) -> Result<Reply> {
        self.answer(self.call(server, lines)?)
    }

    /// As [`ask`](Self::ask), for commands that must succeed.
    pub(super) fn order(&mut self, server: usize, lines: &[&str]) -> Result<String> {
        self.ask(server, lines)?
            .map_err(|cause| anyhow::anyhow!("{lines:?} on {}: {cause}", SERVERS[server]))
    }

    /// The server on which the room is open, as a healthy one sees it.
    pub(super) fn host_of(&mut self, room: &str) -> Result<Option<usize>> {
        let witness =
            self.servers.iter().position(Machine::is_healthy).context("no server is left")?;
        let status = self.ask(witness, &["cluster status"])?.unwrap_or_default();
        let line = status.lines().find(|it| it.starts_with(&format!("{room}: ")));
        Ok(line
            .and_then(|line| SERVERS.iter().position(|it| line.ends_with(&format!(", on {it}")))))
    }

    /// Waits until the room is open on a healthy server, and returns that.
    pub(super) fn await_host(&mut self, room: &str) -> Result<usize> {
        let mut host = None;
        self.until(&format!("{room} is open"), |site| {
            host = site.host_of(room)?.filter(|&it| site.servers[it].is_healthy());
            Ok(host.is_some())
        })?;
        host.context("there is no host")
    }

    /// Writes a new note into a world, and asks for a save. Returns the call, whose answer goes to [`Ledger::settle`].
    pub(super) fn begin_note(&mut self, server: usize, world: usize) -> Result<(usize, Call)> {
        let (note, line) = self.ledgers[world].next()?;
        Ok((note, self.call(server, &[&format!("room join {}", WORLDS[world]), &line, "save"])?))
    }

    /// Returns once a new note has been reported saved in that world.
    pub(super) fn save_note(&mut self, world: usize) -> Result<()> {
        self.until(&format!("{} saves", WORLDS[world]), |site| {
            let host = site.await_host(WORLDS[world])?;
            let (note, call) = site.begin_note(host, world)?;
            let reply = site.answer(call)?;
            let is_saved = site.ledgers[world].settle(note, &reply);
            site.play(Duration::from_millis(if is_saved { 0 } else { 300 })).map(|()| is_saved)
        })
    }

    /// A single server's data folder, made from what etcd and the store have now.
    pub(super) fn export(&mut self) -> Result<TempDir> {
        let dir = TempDir::new_in(&self.root)?;
        self.services.convert(dir.path(), "reader", "--from-network")?;
        Ok(dir)
    }

    /// Checks that each world is of one tick, with all items and all that was reported saved.
    pub(super) fn verify(&mut self) -> Result<()> {
        let data = self.export()?;
        self.verify_in(data.path())
    }

    /// As [`verify`](Self::verify), for the worlds of a single server's data folder.
    pub(super) fn verify_in(&self, data: &Path) -> Result<()> {
        for (name, ledger) in WORLDS.iter().zip(&self.ledgers) {
            let dir = data.join("worlds").join(name);
            let checked = WorldModel::default()
                .verify_whole(&dir, &BUNDLED)
                .and_then(|()| ledger.verify(&dir));
            checked.with_context(|| format!("in the world {name}"))?;
        }
        Ok(())
    }
}

impl Call {
    /// Never waits. Answers are far shorter than a pipe.
    pub(super) fn poll(&mut self) -> Result<Option<Reply>> {
        let Some(status) = self.0.try_wait()? else { return Ok(None) };
        let mut text = String::new();
        self.0.stdout.take().context("no output")?.read_to_string(&mut text)?;
        self.0.stderr.take().context("no output")?.read_to_string(&mut text)?;
        Ok(Some(if status.success() { Ok(text) } else { Err(text) }))
    }
}

impl Drop for Call {
    fn drop(&mut self) {
        _ = self.0.kill();
        _ = self.0.wait();
    }
}
