//! `loam-fuzz`: records a real session, garbles it, and feeds it to whatever reads such things.
//!
//! Everything happens inside this process, on a pretend network and in temporary folders.

mod decoders;
mod garble;
mod hostile_client;
mod hostile_server;
mod looks;
mod packages;
mod sample;
mod stage;
mod viewer;

use std::{
    alloc::System,
    process::ExitCode,
    sync::atomic::{AtomicU64, Ordering::Relaxed},
    time::{Duration, Instant},
};

use anyhow::{Result, ensure};
use cap::Cap;
use clap::{Parser, ValueEnum};
use fastrand::Rng;

use crate::sample::Sample;

/// A case that takes more has failed. At twice as much, the allocation itself does.
const MEMORY_BYTES_MAX: usize = 512 << 20;
/// A case that lasts this long is taken to hang.
const CASE_TIMEOUT: Duration = Duration::from_secs(600);

#[global_allocator]
static ALLOCATOR: Cap<System> = Cap::new(System, 2 * MEMORY_BYTES_MAX);
/// The seed of the case under way.
static SEED: AtomicU64 = AtomicU64::new(0);

/// Feeds garbled input to Loam. Any panic, hang or use of over 512 MiB is a failure.
#[derive(Parser)]
#[command(version)]
struct Args {
    #[arg(required = true)]
    targets: Vec<Target>,
    /// That of the first case; the others count up from it
    #[arg(long, default_value_t = 0)]
    seed: u64,
    /// For each target
    #[arg(long, default_value_t = 1000)]
    cases: u64,
    /// Runs each target for this long instead
    #[arg(long, conflicts_with = "cases")]
    seconds: Option<u64>,
    /// Has the client draw the world too, which needs a GPU or lavapipe
    #[arg(long)]
    draw: bool,
    /// Prints each seed before its case, for a crash that cannot name it
    #[arg(long)]
    verbose: bool,
}

#[derive(Clone, Copy, Debug, ValueEnum)]
enum Target {
    /// The decoders of messages, in both directions
    Messages,
    /// Blocks and patches
    Blocks,
    /// Tiles of far land
    FarTiles,
    /// Replay files, opened and played
    Replays,
    /// B3D, OBJ and glTF files, and Loam's own meshes
    Models,
    /// Luanti's texture modifiers, and the recipes that they become
    Textures,
    /// Luanti's formspecs
    Formspecs,
    /// Zips of mods, and the files in them that describe a mod and its settings
    Packages,
    /// An operator's commands, on a running server
    Commands,
    /// A running server, with a hostile client
    Server,
    /// A client with its interface and cache, with a hostile server
    Client,
}

/// Runs one case. Returns whether its input got past the first checks, and so tested anything more.
type Case<'a> = Box<dyn FnMut(&mut Rng) -> Result<bool> + 'a>;

fn main() -> ExitCode {
    let args = Args::parse();
    // Rooms and workers catch their panics, but here each is a finding.
    let usual = std::panic::take_hook();
    std::panic::set_hook(Box::new(move |panic| {
        // That crate is known to panic on a damaged file, and `loam-media` makes an error of it.
        if panic.location().is_some_and(|it| it.file().contains("/gltf-")) {
            return;
        }
        usual(panic);
        fail("it panicked");
    }));
    std::thread::spawn(|| {
        loop {
            let seed = SEED.load(Relaxed);
            std::thread::sleep(CASE_TIMEOUT);
            if SEED.load(Relaxed) == seed {
                fail("it hangs");
            }
        }
    });
    match Sample::record()
        .and_then(|it| args.targets.iter().try_for_each(|&target| run(target, &it, &args)))
    {
        Ok(()) => ExitCode::SUCCESS,
        Err(cause) => fail(&format!("{cause:#}")),
    }
}

fn fail(cause: &str) -> ! {
    eprintln!("error: at seed {}: {cause}", SEED.load(Relaxed));
    std::process::exit(1)
}

fn run(target: Target, sample: &Sample, args: &Args) -> Result<()> {
    let gpu = args.draw.then(loam_render::Gpu::headless).transpose()?;
    let mut case: Case = match target {
        Target::Messages => Box::new(|rng| decoders::messages(sample, rng)),
        Target::Blocks => Box::new(|rng| decoders::blocks(sample, rng)),
        Target::FarTiles => Box::new(decoders::far_tiles),
        Target::Replays => Box::new(|rng| decoders::replays(sample, rng)),
        Target::Models => Box::new(looks::models),
        Target::Textures => Box::new(looks::textures),
        Target::Formspecs => Box::new(looks::formspecs),
        Target::Packages => Box::new(packages::packages),
        Target::Commands => hostile_client::commands()?,
        Target::Server => hostile_client::messages(sample)?,
        Target::Client => hostile_server::session(sample, gpu),
    };
    let (began, mut cases, mut taken) = (Instant::now(), 0, 0);
    while args.seconds.map_or(cases < args.cases, |seconds| began.elapsed().as_secs() < seconds) {
        let seed = args.seed.wrapping_add(cases);
        SEED.store(seed, Relaxed);
        if args.verbose {
            eprintln!("{seed}");
        }
        taken += u64::from(case(&mut Rng::with_seed(seed))?);
        ensure!(
            ALLOCATOR.max_allocated() <= MEMORY_BYTES_MAX,
            "it took {} MiB",
            ALLOCATOR.max_allocated() >> 20
        );
        cases += 1;
    }
    println!(
        "{target:?}: {cases} cases, {taken} taken, at most {} MiB",
        ALLOCATOR.max_allocated() >> 20
    );
    Ok(())
}
