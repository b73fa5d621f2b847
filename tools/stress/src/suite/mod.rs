//! Every workload in turn, each in a process of its own, with the peer's beside it.

mod charts;
mod comparison;
mod page;
mod plan;

use std::{
    collections::BTreeMap,
    fs,
    io::{self, Write},
    path::{Path, PathBuf},
    process::{Command, Stdio},
};

use anyhow::{Context, Result, bail, ensure};
use serde::{Deserialize, Serialize};
use serde_json::Value;
use tempfile::TempDir;

use self::plan::{RUNS, Run};

const FORMAT: u32 = 1;
const PEER_FILES: [(&str, &str); 2] = [
    ("luanti_peer.py", include_str!("../../../../benches/peer/luanti_peer.py")),
    ("workloads.lua", include_str!("../../../../benches/peer/workloads.lua")),
];

#[derive(clap::Args)]
pub(crate) struct Args {
    /// Write one self-contained page with the results and their charts
    #[arg(long, value_name = "FILE.html")]
    report: Option<PathBuf>,
    /// Show what has got slower since this earlier report, or output of --json
    #[arg(long, value_name = "FILE")]
    baseline: Option<PathBuf>,
    /// The Luanti server to compare with [default: the one that is installed]
    #[arg(long, value_name = "PROGRAM")]
    peer: Option<PathBuf>,
    /// Only these runs, with commas between them
    #[arg(long, value_name = "NAMES", value_delimiter = ',', ignore_case = true, value_parser = Vec::from_iter(RUNS.iter().map(|run| run.name)))]
    only: Vec<String>,
    /// How long each run of bots lasts; their goals are set for 60
    #[arg(long, value_name = "S", default_value_t = 60, value_parser = clap::value_parser!(u32).range(1..=600))]
    seconds: u32,
}

/// What `--json` prints, and what a report carries inside it.
#[derive(Serialize, Deserialize)]
struct Results {
    format: u32,
    version: String,
    processor: String,
    processors: usize,
    /// By the run's name.
    runs: BTreeMap<String, Value>,
    peer: BTreeMap<String, Value>,
    /// Why a run has no results.
    failures: BTreeMap<String, String>,
}

pub(crate) fn run(args: &Args, is_json: bool) -> Result<()> {
    // Both before the long part, so that a mistake is not found after it.
    let baseline = args
        .baseline
        .as_deref()
        .map(|path| read(path).with_context(|| path.display().to_string()))
        .transpose()?;
    if let Some(path) = &args.report {
        fs::File::options()
            .create(true)
            .append(true)
            .open(path)
            .with_context(|| path.display().to_string())?;
    }
    let results = measure(args)?;
    let rows = comparison::rows(&results, baseline.as_ref());
    if let Some(path) = &args.report {
        fs::write(path, page::render(&results, &rows)?)
            .with_context(|| path.display().to_string())?;
    }
    let text = if is_json { serde_json::to_string(&results)? } else { comparison::table(&rows) };
    writeln!(io::stdout(), "{text}")?;
    ensure!(
        results.failures.is_empty(),
        "these runs failed: {}",
        Vec::from_iter(results.failures.into_keys()).join(", ")
    );
    Ok(())
}

fn measure(args: &Args) -> Result<Results> {
    let about = fs::read_to_string("/proc/cpuinfo").unwrap_or_default();
    let processor =
        about.lines().find_map(|line| line.strip_prefix("model name")?.split(':').nth(1));
    let mut results = Results {
        format: FORMAT,
        version: env!("CARGO_PKG_VERSION").to_owned(),
        processor: processor.unwrap_or(std::env::consts::ARCH).trim().to_owned(),
        processors: loam_jobs::Pool::default_threads().get(),
        runs: BTreeMap::new(),
        peer: BTreeMap::new(),
        failures: BTreeMap::new(),
    };
    let peer_dir = TempDir::new()?;
    PEER_FILES.iter().try_for_each(|(name, text)| fs::write(peer_dir.path().join(name), text))?;
    let is_chosen = |run: &&Run| {
        args.only.is_empty() || args.only.iter().any(|name| name.eq_ignore_ascii_case(run.name))
    };
    for run in RUNS.iter().filter(is_chosen) {
        eprintln!("running {}", run.name);
        let mut own = Command::new(std::env::current_exe()?);
        own.arg("--json").args(run.args.split(' '));
        if run.args.starts_with("bots") {
            own.args(["--timeline", "--seconds", &args.seconds.to_string()]);
        }
        match metrics_of(&mut own) {
            Ok(metrics) => _ = results.runs.insert(run.name.to_owned(), metrics),
            Err(cause) => {
                eprintln!("{} failed: {cause}", run.name);
                results.failures.insert(run.name.to_owned(), cause.to_string());
            }
        }
        if run.has_peer {
            let mut peer = Command::new("python3");
            peer.arg(peer_dir.path().join(PEER_FILES[0].0)).arg(run.args);
            if let Some(program) = &args.peer {
                peer.arg("--server").arg(program);
            }
            match metrics_of(&mut peer) {
                Ok(metrics) => _ = results.peer.insert(run.name.to_owned(), metrics),
                Err(cause) => eprintln!("there are no results from Luanti: {cause}"),
            }
        }
    }
    Ok(results)
}

fn metrics_of(command: &mut Command) -> Result<Value> {
    let output = command.stdin(Stdio::null()).output()?;
    if !output.status.success() {
        bail!(
            "{}",
            String::from_utf8_lossy(&output.stderr).lines().last().unwrap_or("it was killed")
        );
    }
    Ok(serde_json::from_slice(&output.stdout)?)
}

fn read(path: &Path) -> Result<Results> {
    let text = fs::read_to_string(path)?;
    let json = page::results_in(&text).unwrap_or(text.trim_start_matches('\u{feff}'));
    let value: Value = serde_json::from_str(json)
        .context("it is neither a report nor the output of `all --json`")?;
    ensure!(value["format"] == FORMAT, "it is not in format {FORMAT}, which `all` writes");
    Ok(serde_json::from_value(value)?)
}
