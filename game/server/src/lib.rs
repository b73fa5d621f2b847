//! The dedicated server, with its flags, console, log, metrics and API. [`main`] runs it for any game.
//!
//! This crate is offered to other programs.

mod args;
mod console;
#[cfg(unix)]
mod control;
mod editor;
mod http;
mod log;
mod metrics;
mod network;
mod systemd;
mod threads;
mod watchdog;

use std::{process::ExitCode, sync::Arc};

use anyhow::{Context, Result};
use loam_host::{Report, Server, Settings, WorldSpec};
use loam_net::{QuicListener, ServerKey};
use loam_protocol::TO_SERVER_BYTES_MAX;
use loam_sim::GameFactory;
use loam_store::{DataFolder, WorldConfig};

use crate::{args::Args, console::Terminal, log::Log};

/// The whole of a server program. It reads the process's flags, and standard input is its console.
pub fn main(game: impl GameFactory + 'static) -> ExitCode {
    loam_cli::run(|args: Args| {
        if args.commands.is_empty() { serve(&args, Arc::new(game)) } else { command(&args) }
    })
}

#[cfg(unix)]
fn command(args: &Args) -> Result<()> {
    control::send(args.data().path(), &args.commands)
}

#[cfg(not(unix))]
fn command(_: &Args) -> Result<()> {
    anyhow::bail!("--command needs a Unix system; type into the server's console instead")
}

fn serve(args: &Args, game: Arc<dyn GameFactory>) -> Result<()> {
    // They cost an idle server half of its memory. A room that fills turns them on.
    loam_jobs::allow_huge_pages(false);
    loam_jobs::shrink_when_idle();
    args.check_data()?;
    let (world, file) = (args.world(), args.settings_file()?);
    let [data, beside] = [args.data(), DataFolder::beside(&world.dir)]
        .map(|it| it.leaving_settings(file.is_required));
    // A world may have been run alone before, whichever data folder it is run with now.
    let was_alone = world.dir.join("server.key").exists();
    let mut moved = Vec::new();
    for folder in [&data].into_iter().chain(was_alone.then_some(&beside)) {
        moved.extend(folder.move_out_of_world()?.then_some(folder));
    }
    let mut settings = Settings { data: Some(data.clone()), ..file.load()? };
    let mut terminal = Terminal::open(data.path());
    let events = http::Events::new();
    let _log = Log::start(&settings.log, terminal.screen(), settings.api.map(|_| events.clone()))?;
    for folder in moved {
        tracing::info!(
            "the server's own files have moved from the world's folder to {}",
            folder.path().display()
        );
    }
    let config = settings.cluster.config(data.path())?;
    let converts = args.to_network || args.from_network;
    if config.is_none() && !converts {
        check_alone(args, &data, &world, &*game)?;
    }
    data.create()?;
    #[cfg(unix)]
    let mut control = control::Control::claim(data.path())?;
    if converts {
        let config =
            config.context("set cluster.etcd and cluster.name, to say which network is meant")?;
        return if args.to_network {
            network::import(config, &world.dir)
        } else {
            network::export(config, &world.dir)
        };
    }
    let (listener, world) = match config {
        Some(config) => {
            let (cluster, world) = network::join(config, world, &*game)?;
            let listener = listen(&cluster.server_key()?, &settings)?;
            settings.membership =
                Some(network::membership(cluster, &settings, listener.address())?);
            settings.data = Some(DataFolder::at(data.path()));
            (listener, world)
        }
        None => (listen(&ServerKey::load_or_create(&data.key_file())?, &settings)?, world),
    };
    let ports = http::Ports::bind(&settings, data.path())?;
    match file.create_if_missing() {
        Ok(true) => tracing::info!("wrote the default settings to {}", file.path.display()),
        Ok(false) => {}
        Err(cause) => tracing::warn!("cannot write {}: {cause}", file.path.display()),
    }

    let address = listener.address();
    let server = Server::start(game, world, settings, Box::new(listener));
    let console = server.console();
    loam_cli::on_termination(move || console.interrupt())?;
    watchdog::start(server.monitor())?;
    ports.serve(&server.console(), &server.monitor(), &events)?;
    #[cfg(unix)]
    control.serve(server.console())?;
    terminal.forward_input(server.console())?;
    loop {
        match server.wait() {
            Report::Ready => {
                terminal.print(&format!("listening on {address}"));
                systemd::announce_ready(address);
                // This thread has read the game's content, and now only waits.
                loam_jobs::release_free_memory();
            }
            Report::Reply(reply) => terminal.print_reply(reply),
            Report::Stopped => break,
        }
    }
    systemd::announce_stopping();
    let stopped = server.stop();
    #[cfg(unix)]
    control.report(&stopped);
    stopped?;
    tracing::info!("the server has stopped cleanly");
    Ok(())
}

/// Finds what would keep a single server from starting, and writes nothing.
fn check_alone(
    args: &Args,
    data: &DataFolder,
    world: &WorldSpec,
    game: &dyn GameFactory,
) -> Result<()> {
    loam_cluster::check_single(data.path())?;
    // A network's copy of a world may be out of date, whichever data folder it is run with.
    let dir = std::path::absolute(&world.dir)?;
    let home = dir.parent().filter(|it| it.ends_with("worlds")).and_then(|it| it.parent());
    home.map(loam_cluster::check_single).transpose()?;
    if data.key_file().exists() && WorldConfig::read(&world.dir)?.is_none() {
        tracing::warn!("{} holds no world, so a new one is made", world.dir.display());
    }
    data.check(args.accept_loss)?;
    if let Some(error) = loam_host::data_errors(data).pop().filter(|_| data.key_file().exists()) {
        anyhow::bail!(error);
    }
    Ok(world.check(game)?)
}

fn listen(key: &ServerKey, settings: &Settings) -> Result<QuicListener> {
    tracing::info!("this server's key is {}", key.fingerprint());
    Ok(match settings.listen {
        Some(address) => QuicListener::bind(address, key, TO_SERVER_BYTES_MAX)?,
        None => QuicListener::bind_everywhere(settings.port, key, TO_SERVER_BYTES_MAX)?,
    })
}
