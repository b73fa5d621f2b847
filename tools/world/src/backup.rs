//! Making, listing, verifying and restoring backups.

use std::{fmt::Write, num::NonZeroU32, path::Path};

use anyhow::{Context, Result, bail, ensure};
use indicatif::HumanBytes;
use loam_store::{Backup, BackupSource, Backups, DataFolder, Restored, Retention};

/// What a world's folder or a server's has at least one of.
const SIGNS: [&str; 5] = ["world.toml", "db", "worlds", "accounts", "server.toml"];

pub(crate) fn make(dir: &Path, dest: &Path, keep: Option<NonZeroU32>) -> Result<String> {
    ensure!(
        SIGNS.iter().any(|name| dir.join(name).exists()),
        "{} is neither a world nor a server's data folder",
        dir.display()
    );
    let (backups, Backup { id, bytes, new_bytes, errors, .. }) =
        create(&DataFolder::named(dir), dest)?;
    let (bytes, new_bytes) = (HumanBytes(bytes), HumanBytes(new_bytes.min(bytes)));
    let mut report =
        format!("backup {id} is in {}: {bytes}, {new_bytes} of it new", dest.display());
    let thinned = keep
        .map(|newest| backups.thin(Retention { newest, days: 0, weeks: 0 }, |_| false))
        .transpose();
    let thinned = thinned
        .with_context(|| format!("{report}; but older backups were not deleted"))?
        .unwrap_or_default();
    if thinned.deleted > 0 {
        write!(report, "; older backups deleted: {}", thinned.deleted)?;
    }
    for (id, paths) in thinned.spared {
        write!(
            report,
            "\nbackup {id} is kept, since it has the last sound copy of {}",
            paths.join(", ")
        )?;
    }
    ensure!(errors.is_empty(), "{report}\nbut backup {id} is not whole:\n{}", errors.join("\n"));
    Ok(report)
}

pub(crate) fn create(data: &DataFolder, dest: &Path) -> Result<(Backups, Backup)> {
    if let Some(world) = data.world_around(dest) {
        bail!(
            "that would put the key and the accounts into the world {}; name a folder outside it",
            world.display()
        );
    }
    let backups = Backups::open(dest)?;
    let made = backups.create(&BackupSource {
        errors: &loam_host::data_errors(data),
        worlds: &loam_host::worlds_of_rooms(data),
        ..BackupSource::new(data)
    })?;
    Ok((backups, made))
}

pub(crate) fn list(dest: &Path) -> Result<String> {
    let lines: Vec<_> = Backups::open_to_read(dest)?.list().iter().map(describe).collect();
    ensure!(!lines.is_empty(), "{} holds no backup", dest.display());
    Ok(lines.join("\n"))
}

pub(crate) fn verify(dest: &Path, id: Option<u32>) -> Result<String> {
    let (mut lines, mut damaged) = (Vec::new(), 0);
    let backups = Backups::open_to_read(dest)?;
    for (id, causes) in backups.verify(id)? {
        lines.extend(causes.iter().map(|cause| format!("backup {id} cannot be restored: {cause}")));
        lines.extend(causes.is_empty().then(|| format!("backup {id} can be restored")));
        damaged += usize::from(!causes.is_empty());
    }
    for backup in backups.list().iter().filter(|backup| id.is_none_or(|id| id == backup.id)) {
        lines.extend(
            backup
                .errors
                .iter()
                .map(|flaw| format!("backup {} was not whole when it was made: {flaw}", backup.id)),
        );
    }
    ensure!(
        damaged == 0,
        "backups that are damaged: {damaged}; make a new one now\n{}",
        lines.join("\n")
    );
    Ok(lines.join("\n"))
}

pub(crate) fn restore(
    dest: &Path,
    dir: &Path,
    id: Option<u32>,
    only: Option<&str>,
) -> Result<String> {
    let Restored { backup, skipped, left_alone, data } =
        Backups::open_to_read(dest)?.restore(id, only, dir)?;
    let made_at = humantime::format_rfc3339_seconds(backup.made_at);
    let mut report =
        format!("restored backup {}, made at {made_at}, to {}", backup.id, dir.display());
    if let Some(data) = data {
        let world = dir.display().to_string();
        let quote = if world.contains(char::is_whitespace) { "\"" } else { "" };
        write!(
            report,
            "\nthe world is in {world}, and the server's key, accounts and settings are in {}\
             \nstart the server with: loam-server --world {quote}{world}{quote}",
            data.path().display()
        )?;
    }
    for part in backup.parts.iter().filter(|it| only.is_none() && it.starts_with("elsewhere/")) {
        let path = dir.join(part);
        write!(
            report,
            "\n{} was outside the data folder; move it back to where the server expects it",
            path.display()
        )?;
    }
    if !skipped.is_empty() {
        let ids = Vec::from_iter(skipped.iter().map(u32::to_string)).join(", ");
        write!(
            report,
            "\nnewer backups that are not whole were not taken: {ids}; --id takes one all the same"
        )?;
    }
    for path in left_alone {
        write!(report, "\n{} is there already, and stays as it is", path.display())?;
    }
    ensure!(
        backup.errors.is_empty(),
        "{report}\nbut that backup was not whole:\n{}",
        backup.errors.join("\n")
    );
    Ok(report)
}

fn describe(backup: &Backup) -> String {
    format!(
        "{:>4}  {}  {:>11}  {}: {}{}",
        backup.id,
        humantime::format_rfc3339_seconds(backup.made_at),
        HumanBytes(backup.bytes).to_string(),
        backup.source.display(),
        backup.parts.join(", "),
        if backup.errors.is_empty() { "" } else { " (not whole)" },
    )
}
