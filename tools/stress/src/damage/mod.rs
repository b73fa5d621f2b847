//! Damaging one file at a time, and checking that nothing is lost in silence.
//!
//! A real server makes a world, accounts and backups, and is stopped in one copy and killed in another.
//! Each trial damages one file of a fresh copy, and opens that with the server's own code.

mod sample;
mod survivors;
mod verify;

use std::{
    collections::BTreeMap,
    fs,
    path::{Path, PathBuf},
    time::Instant,
};

use anyhow::{Context, Result};
use serde_json::{Value, json};
use tempfile::TempDir;

use self::verify::{Outcome, Part};

#[derive(clap::Args)]
pub(crate) struct Args {
    /// How many. They go through every file and every kind of damage in turn
    #[arg(long, value_name = "N", default_value_t = 400, value_parser = clap::value_parser!(u32).range(1..=100_000_000))]
    trials: u32,
    /// The seed of the places in the files
    #[arg(long, value_name = "N", default_value_t = 1)]
    seed: u64,
}

#[derive(Clone, Copy, Debug)]
enum Damage {
    FlipBit,
    CutShort,
    Zero,
    Delete,
}

/// A folder's files, by their paths inside it.
type Files = BTreeMap<PathBuf, Vec<u8>>;

/// A database's values as they are stored, by their keys.
type Contents = BTreeMap<Vec<u8>, Vec<u8>>;

/// One part of a data folder, undamaged.
struct Original {
    part: Part,
    is_killed: bool,
    files: Files,
    contents: Contents,
    /// What the world held before each run of the server but the first, oldest first.
    earlier: Vec<Contents>,
}

pub(crate) fn run(args: &Args) -> Result<Value> {
    let (originals, started) = (sample::make_originals()?, Instant::now());
    let files = originals
        .iter()
        .flat_map(|original| original.files.keys().map(move |file| (original, file)));
    let kinds = [Damage::FlipBit, Damage::CutShort, Damage::Zero, Damage::Delete];
    let mut cases = Vec::from_iter(files.flat_map(|file| kinds.map(|damage| (file, damage))));
    let (mut rng, mut counts) = (fastrand::Rng::with_seed(args.seed), [0; 3]);
    rng.shuffle(&mut cases);
    for (trial, &((original, file), damage)) in (1..=args.trials).zip(cases.iter().cycle()) {
        let mut files = original.files.clone();
        damage.apply(&mut files, file, &mut rng);
        let dir = TempDir::new()?;
        write(&files, &dir.path().join("as-damaged"))?;
        let outcome = original
            .part
            .verify(original, (&files, file.as_path()), &dir.path().join("as-left"))
            .with_context(|| {
                let stop = if original.is_killed { "a kill" } else { "a clean stop" };
                format!(
                    "trial {trial}, {damage:?} in {} of {:?} after {stop}; it is kept in {}",
                    file.display(),
                    original.part,
                    dir.keep().display()
                )
            })?;
        counts[outcome as usize] += 1;
    }
    Ok(json!({
        "workload": "damage",
        "trials": args.trials,
        "cases": cases.len(),
        "whole": counts[Outcome::Whole as usize],
        "refused": counts[Outcome::Refused as usize] + counts[Outcome::Repaired as usize],
        "repaired": counts[Outcome::Repaired as usize],
        "wall_s": started.elapsed().as_secs_f64(),
    }))
}

impl Damage {
    fn apply(self, files: &mut Files, file: &Path, rng: &mut fastrand::Rng) {
        let Some(mut bytes) = files.remove(file) else { return };
        // Both ends of a file hold what the rest depends on.
        let near = rng.usize(..bytes.len().clamp(1, 64));
        let at = [near, bytes.len().saturating_sub(near + 1), rng.usize(..bytes.len().max(1))]
            [rng.usize(..3)];
        match self {
            Self::FlipBit => {
                if let Some(byte) = bytes.get_mut(at) {
                    *byte ^= 1 << rng.u8(..8);
                }
            }
            Self::CutShort => bytes.truncate(at),
            Self::Zero if rng.bool() => bytes.fill(0),
            Self::Zero => {
                let end = bytes.len().min(at + 4096);
                bytes[at..end].fill(0);
            }
            Self::Delete => return,
        }
        files.insert(file.to_owned(), bytes);
    }
}

fn read(dir: &Path) -> Result<Files> {
    let mut files = Files::new();
    for entry in walkdir::WalkDir::new(dir) {
        let path = entry?.into_path();
        if path.is_file() {
            files.insert(path.strip_prefix(dir)?.to_owned(), fs::read(&path)?);
        }
    }
    Ok(files)
}

fn write(files: &Files, dir: &Path) -> Result<()> {
    for (path, bytes) in files {
        let path = dir.join(path);
        path.parent().map(fs::create_dir_all).transpose()?;
        fs::write(path, bytes)?;
    }
    Ok(())
}
