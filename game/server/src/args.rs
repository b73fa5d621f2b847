//! The command line.

use std::{
    net::SocketAddr,
    path::{Path, PathBuf, absolute},
};

use anyhow::{Result, bail};
use clap::Parser;
use loam_host::{Override, SettingsFile, WorldSpec};
use loam_protocol::CHAT_CHARS_MAX;
use loam_store::{DataFolder, Seed};

/// How far each way from its spawn point a server's first world is protected, when it is made.
const SPAWN_PROTECTION_NODES: u16 = 16;

const DEFAULT_DATA: &str = "loam-data";

/// The dedicated Loam server. Type `help` into it for the console's commands.
#[derive(Parser)]
#[command(version)]
pub(crate) struct Args {
    /// Holds server.toml, the server's key, accounts and worlds/ [default: DIR.data beside --world DIR, or ./loam-data]
    #[arg(long, value_name = "DIR")]
    data: Option<PathBuf>,
    /// The world's folder, which is made if it is missing [default: DATA/worlds/main]
    #[arg(long, value_name = "DIR")]
    world: Option<PathBuf>,
    /// For a new world: a Luanti game, by its folder or by its name in DATA/games or Luanti's own folders [default: the bundled game]
    #[arg(long, value_name = "NAME|DIR")]
    game: Option<String>,
    /// For a new world: a number, or any text [default: random]
    #[arg(long, value_name = "N", allow_negative_numbers = true)]
    seed: Option<Seed>,
    /// How the game is played [default: the world's own]
    #[arg(long, value_name = "NAME")]
    mode: Option<String>,
    /// The settings [default: DATA/server.toml, which is written if it is missing]
    #[arg(long, value_name = "FILE")]
    config: Option<PathBuf>,
    /// Listen on this address alone [default: every IPv4 and IPv6 address]
    #[arg(long, value_name = "ADDR:PORT")]
    listen: Option<SocketAddr>,
    /// The UDP port; 0 picks a free one [default: 30100]
    #[arg(long, value_name = "N")]
    port: Option<u16>,
    /// Serves /metrics for Prometheus, and /health, over HTTP [default: off]
    #[arg(long, value_name = "ADDR:PORT")]
    metrics: Option<SocketAddr>,
    /// Serves the API over HTTP, to programs that send the text of DATA/api.token [default: off]
    #[arg(long, value_name = "ADDR:PORT")]
    api: Option<SocketAddr>,
    /// Overrides a setting, as in --set tick.frozen=true
    #[arg(long = "set", value_name = "KEY=VALUE")]
    overrides: Vec<Override>,
    /// Starts although the key or the accounts are missing, and makes them anew
    #[arg(long)]
    pub(crate) accept_loss: bool,
    /// Founds the network of cluster.etcd with this single server's key, accounts and worlds, and exits
    #[arg(long, conflicts_with_all = ["from_network", "commands"])]
    pub(crate) to_network: bool,
    /// Makes DATA a single server's, with the key, accounts and worlds of the network of cluster.etcd, and exits
    #[arg(long, conflicts_with = "commands")]
    pub(crate) from_network: bool,
    /// Starts no server, but has the one that runs on DATA run this; may be given several times
    #[arg(long = "command", value_name = "COMMAND", value_parser = one_command)]
    #[arg(conflicts_with_all = ["game", "seed", "mode", "config", "listen", "port", "metrics", "api", "overrides", "accept_loss"])]
    pub(crate) commands: Vec<String>,
}

impl Args {
    pub(crate) fn data(&self) -> DataFolder {
        let is_world = |data: &PathBuf| {
            self.world.as_ref().is_some_and(|world| absolute(world).ok() == absolute(data).ok())
        };
        match (&self.data, &self.world) {
            (Some(data), _) if !is_world(data) => DataFolder::named(data),
            (_, Some(world)) => DataFolder::beside(world),
            (_, None) => DataFolder::named(DEFAULT_DATA.as_ref()),
        }
    }

    /// Refuses a world in the place of the data folder, since the server would run a new world instead of it.
    pub(crate) fn check_data(&self) -> Result<()> {
        let (given, data) = (self.data.as_deref().unwrap_or(DEFAULT_DATA.as_ref()), self.data());
        // Loam 0.1 let one folder be both a world and the data folder of another.
        let has_world = [given, data.path()].into_iter().any(|it| default_world(it).exists());
        if self.world.is_none() && data.world() == Some(given) && !has_world {
            let given = given.display();
            bail!("{given} is a world, and not a data folder; start it with --world {given}");
        }
        Ok(())
    }

    pub(crate) fn world(&self) -> WorldSpec {
        let dir = self.world.clone().unwrap_or_else(|| default_world(self.data().path()));
        let (game, data) = (self.game.clone(), Some(self.data().path().to_owned()));
        WorldSpec {
            seed: self.seed,
            mode: self.mode.clone(),
            game,
            data,
            spawn_protection: SPAWN_PROTECTION_NODES,
            ..WorldSpec::new(dir)
        }
    }

    pub(crate) fn settings_file(&self) -> Result<SettingsFile> {
        let mut overrides = self.overrides.clone();
        for (key, address) in
            [("listen", self.listen), ("metrics", self.metrics), ("api", self.api)]
        {
            let parsed = address.map(|address| format!("{key}={address}").parse::<Override>());
            overrides.extend(parsed.transpose().map_err(anyhow::Error::msg)?);
        }
        Ok(SettingsFile {
            path: self.config.clone().unwrap_or_else(|| self.data().path().join("server.toml")),
            is_required: self.config.is_some(),
            overrides,
            port: self.port,
        })
    }
}

fn default_world(data: &Path) -> PathBuf {
    data.join("worlds").join("main")
}

/// The console would cut a longer one, and so run another command than the one that was meant.
pub(crate) fn one_command(text: &str) -> Result<String, String> {
    match text.trim() {
        "" => Err("it is empty; `help` lists the commands".to_owned()),
        line if line.contains('\n') => Err("it has several lines; give one at a time".to_owned()),
        line if line.chars().count() > CHAT_CHARS_MAX => {
            Err(format!("it is longer than {CHAT_CHARS_MAX} characters"))
        }
        line => Ok(line.to_owned()),
    }
}
