//! Scheduled commands are saved with the world, and a world's folder gets shared. So one that holds a
//! password waits in a file of the data folder, and the world has only that file's name.

use std::{
    fs,
    io::{self, Write},
    path::Path,
};

use loam_protocol::{Text, holds_password};

use crate::{level::Level, secrets::random_token};

const FOLDER: &str = "secrets";
/// No typed line that begins so is a command.
const MARK: &str = "#secret ";
const NAME_CHARS: usize = 32;

/// For a world that is opening, and may have been saved by Loam 0.1.
pub(crate) fn scrub_secrets(level: &mut Level) {
    let store = level.saver().store().clone();
    if hide_secrets(level)
        && let Err(cause) = store.scrub_state(&level.sim.state())
    {
        tracing::error!("the world's folder may still hold a scheduled password: {cause}");
    }
}

/// Moves scheduled commands with a password into files, and returns whether there were any. A command that cannot be written is dropped.
pub(super) fn hide_secrets(level: &mut Level) -> bool {
    let (folder, mut has_any) = (level.data_dir().join(FOLDER), false);
    level.sim.timed_commands_mut().retain_mut(|(_, line)| {
        if !holds_password(line) {
            return true;
        }
        has_any = true;
        let name = &random_token().to_string()[..NAME_CHARS];
        let kept = keep(&folder.join(name), &std::mem::replace(line, format!("{MARK}{name}")));
        kept.inspect_err(|cause| {
            tracing::error!("a scheduled command is dropped: {}: {cause}", folder.display())
        })
        .is_ok()
    });
    has_any
}

/// The command that a scheduled line stands for, or `None` if the line is the command itself.
pub(super) fn reveal_secret(level: &Level, line: &str) -> Result<Option<String>, Vec<Text>> {
    let is_name =
        |name: &&str| name.len() == NAME_CHARS && name.bytes().all(|byte| byte.is_ascii_hexdigit());
    let Some(name) = line.strip_prefix(MARK).filter(is_name) else { return Ok(None) };
    let path = level.data_dir().join(FOLDER).join(name);
    let command =
        fs::read_to_string(&path).and_then(|command| fs::remove_file(&path).map(|()| command));
    command.map(Some).map_err(|cause| {
        vec![
            Text::key("schedule-secret-lost").with("cause", format!("{}: {cause}", path.display())),
        ]
    })
}

fn keep(path: &Path, command: &str) -> io::Result<()> {
    let mut file = crate::files::create_new(path)?;
    #[cfg(unix)]
    file.set_permissions(std::os::unix::fs::PermissionsExt::from_mode(0o600))?;
    file.write_all(command.as_bytes())?;
    file.sync_all()
}
