//! The world tool: it pre-generates, imports, reads, checks, backs up, prunes and draws worlds.
//! [`main`] runs it for any game.
//!
//! This crate is offered to other programs.

mod backup;
mod check;
mod content;
mod hash;
mod import;
mod inspect;
mod map;
mod nodes;
mod owner;
mod pregen;
mod progress;
mod prune;
mod reader;

use std::{
    io::{self, IsTerminal, Write},
    num::NonZeroU32,
    path::PathBuf,
    process::ExitCode,
};

use anyhow::Result;
use clap::{Args, Parser, Subcommand};
use loam_host::WorldSpec;
use loam_sim::GameFactory;
use loam_store::{Backups, DataFolder, Seed, Store};
use loam_voxel::{NodePos, Region};

use crate::reader::Reader;

/// Works on a Loam world's folder. Only pregen, accept, prune --apply and check --repair change it. They and
/// backup refuse a world that is in use; the rest are safe beside a running server.
#[derive(Parser)]
#[command(version)]
struct Cli {
    #[command(subcommand)]
    command: Command,
    /// For pregen, hash, nodes, inspect, prune and map; the bundled game has underworld and end [default: overworld]
    #[arg(long, value_name = "NAME", global = true)]
    dimension: Option<String>,
}

#[derive(Subcommand)]
enum Command {
    /// Generates, lights and saves every chunk that touches a box; makes the world if it is missing
    Pregen {
        #[command(flatten)]
        area: Area,
        /// For a new world: a number, or any text [default: random]
        #[arg(long, value_name = "N", allow_negative_numbers = true)]
        seed: Option<Seed>,
        /// Threads that generate [default: one for each processor]
        #[arg(long, value_name = "N", value_parser = clap::value_parser!(u16).range(1..=1024))]
        threads: Option<u16>,
        /// Leave stone, water and air, with no caves or dressing
        #[arg(long)]
        terrain_only: bool,
    },
    /// Turns a Luanti (Minetest) world into a new Loam world, and changes nothing in the old one
    Import {
        /// The old world's folder, which has world.mt
        src: PathBuf,
        /// The new world's folder, which must not exist
        dest: PathBuf,
        /// Give the accounts to the server that has this data folder; it must not be running
        #[arg(long, value_name = "DIR")]
        data: Option<PathBuf>,
        /// Go on under this Luanti game, with the world's mods; with no value, under the world's
        /// own [default: under Loam's game, with stand-ins]
        #[arg(long, value_name = "NAME|DIR", num_args = 0..=1, default_missing_value = "")]
        game: Option<String>,
    },
    /// Searches for, installs, lists, updates and removes Luanti's games, mods and texture packs
    Content(content::Args),
    /// Prints one digest of the names, param2 and light in a box
    Hash(Area),
    /// Reads "X Y Z" lines, and prints each node as a line of JSON
    Nodes {
        /// The world's folder
        dir: PathBuf,
    },
    /// Prints a box's node counts, metadata, timers and entities, and the players, as JSON
    Inspect(Area),
    /// Adds a backup of a world, or of a server's whole data folder, to a folder of backups
    Backup {
        /// The world's folder, or the server's
        dir: PathBuf,
        /// The folder of backups; it is made if it is missing
        dest: PathBuf,
        /// Then delete all but the newest N, and any that has the last sound copy of a world [default: keep all]
        #[arg(long, value_name = "N")]
        keep: Option<NonZeroU32>,
    },
    /// Reads every value of a world, or of a server's whole data folder, and says where damage is
    Check {
        /// The world's folder, or the server's
        dir: PathBuf,
        #[command(flatten)]
        args: check::Args,
    },
    /// Takes a changed seed or generator in world.toml as meant, and not as damage
    Accept {
        /// The world's folder
        dir: PathBuf,
    },
    /// Drops land that nobody has changed, claimed or left anything in; it is generated again when needed
    Prune {
        /// The world's folder
        dir: PathBuf,
        #[command(flatten)]
        args: prune::Args,
    },
    /// Draws the stored land from above
    Map {
        /// The world's folder
        dir: PathBuf,
        /// The picture to write
        #[arg(value_name = "OUT.png")]
        out: PathBuf,
        #[command(flatten)]
        args: map::Args,
    },
    /// Lists the backups in a folder
    Backups {
        /// The folder of backups
        dest: PathBuf,
    },
    /// Reads every byte of the backups in a folder, and says which can be restored
    Verify {
        /// The folder of backups
        dest: PathBuf,
        /// Just this backup [default: all]
        #[arg(long, value_name = "N")]
        id: Option<u32>,
    },
    /// Restores a backup to a new folder; never overwrites
    Restore {
        /// The folder of backups
        dest: PathBuf,
        /// Where to restore it: a folder that is missing or empty
        dir: PathBuf,
        /// Which backup [default: the newest that is whole]
        #[arg(long, value_name = "N")]
        id: Option<u32>,
        /// Restore just this folder of it, such as worlds/main
        #[arg(long, value_name = "FOLDER")]
        only: Option<String>,
    },
}

#[derive(Args)]
struct Area {
    /// The world's folder
    dir: PathBuf,
    /// One corner of the box, in nodes
    #[arg(long, value_name = "X,Y,Z", allow_hyphen_values = true)]
    from: NodePos,
    /// The opposite corner, which belongs to it too
    #[arg(long, value_name = "X,Y,Z", allow_hyphen_values = true)]
    to: NodePos,
}

impl Area {
    fn region(&self) -> Region {
        Region::between(self.from, self.to)
    }
}

/// The whole of a world tool. It reads the process's flags. `games` is asked for content and modes by
/// `pregen`, `import`, `map` and `check`; the other commands work on any game's world.
pub fn main(games: impl GameFactory + 'static) -> ExitCode {
    tracing_subscriber::fmt()
        .with_writer(io::stderr)
        .with_ansi(io::stderr().is_terminal())
        .with_target(false)
        .init();
    loam_cli::run(|cli: Cli| match run_as_owner(cli, &games) {
        // Whoever was reading has seen enough.
        Err(error)
            if error.downcast_ref().map(io::Error::kind) == Some(io::ErrorKind::BrokenPipe) =>
        {
            Ok(())
        }
        outcome => outcome,
    })
}

fn run_as_owner(Cli { command, dimension }: Cli, games: &dyn GameFactory) -> Result<()> {
    let dirs = match &command {
        Command::Pregen { area: Area { dir, .. }, .. }
        | Command::Accept { dir }
        | Command::Prune { dir, .. }
        | Command::Check { dir, args: check::Args { repair: true, .. } }
        | Command::Restore { dir, .. } => {
            vec![dir.clone(), DataFolder::beside(dir).path().to_owned()]
        }
        Command::Import { dest, data, .. } => [dest].into_iter().chain(data).cloned().collect(),
        Command::Backup { dest, .. } if Backups::is_at(dest) => vec![dest.clone()],
        Command::Content(args) => args.written(),
        _ => Vec::new(),
    };
    owner::keep_owner(&Vec::from_iter(dirs.iter().map(PathBuf::as_path)), || {
        run(command, dimension.as_deref(), games)
    })
}

fn run(command: Command, dimension: Option<&str>, games: &dyn GameFactory) -> Result<()> {
    let output = match command {
        Command::Pregen { area, seed, threads, terrain_only } => {
            let data = Some(DataFolder::of_world(&area.dir).path().to_owned());
            let world = WorldSpec { seed, terrain_only, data, ..WorldSpec::new(&area.dir) };
            return pregen::run(
                games,
                &world,
                dimension,
                area.region(),
                threads.map_or(0, usize::from),
            );
        }
        Command::Content(args) => return content::run(&args),
        Command::Nodes { dir } => return nodes::run(&Reader::open(&dir, dimension)?),
        Command::Backup { dir, dest, keep } => backup::make(&dir, &dest, keep)?,
        Command::Check { dir, .. } if Backups::is_at(&dir) => backup::verify(&dir, None)?,
        Command::Check { dir, args } => return check::run(games, &dir, &args),
        Command::Accept { dir } => {
            Store::accept_config(&dir)?;
            "accepted; new land will follow world.toml as it is now".to_owned()
        }
        Command::Verify { dest, id } => backup::verify(&dest, id)?,
        Command::Prune { dir, args } => prune::run(&dir, dimension, &args)?,
        Command::Map { dir, out, args } => map::run(games, &dir, dimension, &out, &args)?,
        Command::Import { src, dest, data, game } => {
            import::run(games, &src, &dest, data.as_deref(), game.as_deref())?
        }
        Command::Backups { dest } => backup::list(&dest)?,
        Command::Restore { dest, dir, id, only } => {
            backup::restore(&dest, &dir, id, only.as_deref())?
        }
        Command::Hash(area) => hash::digest(&Reader::open(&area.dir, dimension)?, area.region())?,
        Command::Inspect(area) => {
            format!("{:#}", inspect::report(&Reader::open(&area.dir, dimension)?, area.region())?)
        }
    };
    Ok(writeln!(io::stdout(), "{output}")?)
}
