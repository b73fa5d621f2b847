//! Checking a world, or every world and the accounts of a server, and repairing them.

use std::{
    fs,
    io::{self, Write},
    path::{Path, PathBuf},
};

use anyhow::{Context, Result, bail, ensure};
use loam_sim::GameFactory;
use loam_store::{Check, CheckReport, DataFolder, Repair};

use crate::progress::progress_bar;

#[derive(clap::Args)]
pub(crate) struct Args {
    /// Take a backup, and then set the damage aside
    #[arg(long)]
    pub(crate) repair: bool,
    /// Where that backup goes [default: before-repair in the data folder]
    #[arg(long, value_name = "DEST", requires = "repair")]
    backup: Option<PathBuf>,
    /// Repair the accounts even if names may become free and bans be lifted
    #[arg(long, requires = "repair")]
    accept_loss: bool,
}

pub(crate) fn run(games: &dyn GameFactory, dir: &Path, args: &Args) -> Result<()> {
    let (data, check) =
        (DataFolder::named(dir), Check { modes: games.modes(), ..Check::default() });
    let mut parts = [parts_of(dir), parts_of(data.path())].concat();
    parts.sort();
    parts.dedup();
    ensure!(!parts.is_empty(), "{} is neither a world nor a server's data folder", dir.display());
    let (mut output, mut damaged, mut failed) = (io::stdout(), Vec::new(), 0);
    for part in &parts {
        let bar = progress_bar(database_bytes(part), "bytes")?;
        let checked = check.run(part, |bytes| bar.set_position(bytes));
        drop(bar);
        match checked {
            Ok(findings) => {
                report(part, &findings, "damaged")?;
                damaged.extend((findings.error_count > 0).then_some(part));
            }
            Err(cause) => {
                writeln!(output, "{}: cannot be checked: {cause}", part.display())?;
                failed += 1;
            }
        }
    }
    for cause in loam_host::data_errors(&data) {
        writeln!(output, "{cause}")?;
        failed += 1;
    }
    let home = if data.world().is_some_and(|world| world == dir) {
        DataFolder::of_world(dir)
    } else {
        data.clone()
    };
    let usual = home.path().join("before-repair");
    match args.repair.then(|| args.backup.as_ref().unwrap_or(&usual)) {
        _ if damaged.is_empty() => {}
        None => bail!("there is damage; restore a backup, or set it aside with --repair"),
        Some(dest) => {
            let (_, made) = crate::backup::create(&data, dest)
                .context("a repair needs a backup first, and nothing has been changed")?;
            writeln!(output, "backup {} in {} has everything as it was", made.id, dest.display())?;
            for part in damaged {
                let (findings, aside) =
                    Repair { check, accepts_loss: args.accept_loss }.run(part)?;
                report(part, &findings, "set aside")?;
                writeln!(
                    output,
                    "{}: repaired; the damaged bytes are in {}",
                    part.display(),
                    aside.display()
                )?;
            }
        }
    }
    ensure!(failed == 0, "{failed} of {} could not be checked", parts.len());
    Ok(())
}

fn report(part: &Path, findings: &CheckReport, state: &str) -> Result<()> {
    let (mut output, part) = (io::stdout().lock(), part.display());
    for error in &findings.errors {
        writeln!(output, "{part}: {state}: {error}")?;
    }
    let CheckReport { intact_values, error_count, .. } = findings;
    Ok(writeln!(output, "{part}: {intact_values} sound values, {error_count} {state}")?)
}

fn parts_of(dir: &Path) -> Vec<PathBuf> {
    let inside = |name| {
        fs::read_dir(dir.join(name)).into_iter().flatten().flatten().map(|entry| entry.path())
    };
    let mut parts = vec![dir.to_owned(), dir.join("accounts")];
    parts.extend(inside("worlds").chain(inside("templates")));
    parts.retain(|part| {
        let is_lost_link = part.is_symlink() && !part.exists();
        is_lost_link
            || ["world.toml", "world.lock", "accounts.toml", "accounts.lock", "db"]
                .iter()
                .any(|name| part.join(name).exists())
    });
    parts
}

pub(crate) fn database_bytes(dir: &Path) -> u64 {
    let files = fs::read_dir(dir.join("db")).into_iter().flatten().flatten();
    files.filter_map(|file| Some(file.metadata().ok()?.len())).sum()
}
