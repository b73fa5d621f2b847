//! What every program's `main` does: read the flags, run, and turn a failure into a message and an exit code.
//!
//! Internal to Loam: any release may change it.

use std::{env, ffi::OsString, fs, path::Path, process::ExitCode};

use anyhow::{Context, Result};
use clap::{Command, Parser};
use clap_complete::Shell;

/// A flag for packagers. It is used by itself, so it need not fit in with any program's own flags.
const WRITE_MANUAL: &str = "--write-manual";

/// Parses the flags and runs `program`. The exit code is 0 on success, 1 on failure and 2 on bad
/// usage.
pub fn run<Flags: Parser>(program: impl FnOnce(Flags) -> Result<()>) -> ExitCode {
    run_command(Flags::command(), program)
}

/// Like [`run`], with a `command` that was adjusted at run time, for example to list a game's
/// modes.
pub fn run_command<Flags: Parser>(
    mut command: Command,
    program: impl FnOnce(Flags) -> Result<()>,
) -> ExitCode {
    let outcome = match &Vec::from_iter(env::args_os())[..] {
        [_, flag, share] if flag == WRITE_MANUAL => write_manual(command, share.as_ref()),
        _ => {
            let flags = command
                .try_get_matches_from_mut(env::args_os().map(expand_home))
                .and_then(|matches| Flags::from_arg_matches(&matches));
            program(flags.unwrap_or_else(|error| error.exit()))
        }
    };
    let Err(error) = outcome else { return ExitCode::SUCCESS };
    eprintln!("error: {error:#}");
    ExitCode::FAILURE
}

/// Calls `handler` on Ctrl+C, SIGTERM and SIGHUP, but not on SIGHUP if the program was started to
/// ignore it, as by `nohup`.
pub fn on_termination(handler: impl FnMut() + Send + 'static) -> Result<()> {
    let was_ignored = ignore_hang_ups();
    ctrlc::set_handler(handler).context("cannot catch signals")?;
    if was_ignored {
        ignore_hang_ups();
    }
    Ok(())
}

/// Ignores SIGHUP. Returns whether it was ignored already.
#[cfg(unix)]
#[expect(unsafe_code, reason = "no safe interface tells how a signal is handled")]
fn ignore_hang_ups() -> bool {
    use nix::sys::signal::{SigHandler, Signal, signal};
    // SAFETY: no handler function is installed, and the one that is returned is never called.
    matches!(unsafe { signal(Signal::SIGHUP, SigHandler::SigIgn) }, Ok(SigHandler::SigIgn))
}

#[cfg(not(unix))]
fn ignore_hang_ups() -> bool {
    false
}

/// Expands a leading `~/`. A shell leaves it alone in quotes and after `--flag=`, and a folder
/// named `~` is never meant.
fn expand_home(argument: OsString) -> OsString {
    let Some((text, home)) = argument.to_str().zip(env::home_dir()) else { return argument };
    let value_at = text.find('=').filter(|_| text.starts_with("--")).map_or(0, |at| at + 1);
    let (flag, value) = text.split_at(value_at);
    match value.strip_prefix("~/") {
        Some(rest) => [flag.as_ref(), home.join(rest).as_os_str()].into_iter().collect(),
        None => argument,
    }
}

/// Writes manual pages and shell completions, laid out as under `/usr/share`.
fn write_manual(mut command: Command, share: &Path) -> Result<()> {
    let name = command.get_name().to_owned();
    let pages = share.join("man/man1");
    let written =
        fs::create_dir_all(&pages).and_then(|()| clap_mangen::generate_to(command.clone(), &pages));
    written.with_context(|| pages.display().to_string())?;
    for (shell, folder, file) in [
        (Shell::Bash, "bash-completion/completions", name.clone()),
        (Shell::Zsh, "zsh/vendor-completions", format!("_{name}")),
        (Shell::Fish, "fish/vendor_completions.d", format!("{name}.fish")),
    ] {
        let (folder, mut script) = (share.join(folder), Vec::new());
        clap_complete::generate(shell, &mut command, &name, &mut script);
        let written =
            fs::create_dir_all(&folder).and_then(|()| fs::write(folder.join(file), script));
        written.with_context(|| folder.display().to_string())?;
    }
    Ok(())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn each_subcommand_has_a_page_and_is_completed() {
        let share = tempfile::tempdir().unwrap();
        write_manual(Command::new("tool").subcommand(Command::new("mend")), share.path()).unwrap();
        for file in [
            "man/man1/tool-mend.1",
            "bash-completion/completions/tool",
            "zsh/vendor-completions/_tool",
        ] {
            assert!(
                fs::read_to_string(share.path().join(file)).unwrap().contains("mend"),
                "{file}"
            );
        }
    }
}
