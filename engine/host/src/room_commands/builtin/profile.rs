//! `profile`: starting a trace of every tick, and writing it to a file.

use std::{path::Path, time::SystemTime};

use loam_commands::{SERVER, Tree};
use loam_protocol::Text;
use loam_sim::commands::Call;

use crate::{
    level::Level,
    room_commands::{
        continuation::{CommandResult, Continuation},
        handler::Handler,
    },
};

pub(super) fn add_to(tree: &mut Tree<Handler>) {
    tree.add(SERVER, "profile start", start);
    tree.add(SERVER, "profile stop [file:text]", stop);
}

fn start(level: &mut Level, _: &Call) -> CommandResult {
    if level.tracer.is_on() {
        return Err(Text::key("profile-running"));
    }
    level.tracer.start(&mut level.sim);
    Continuation::reply(Text::key("profile-started"))
}

fn stop(level: &mut Level, call: &Call) -> CommandResult {
    let path = match call.optional::<String>("file") {
        Some(_) if call.caller.player.is_some() => return Err(Text::key("profile-no-file")),
        Some(path) => crate::files::typed_path(&path)?,
        None => {
            let name = format!(
                "{}-room{}.json",
                humantime::format_rfc3339_millis(SystemTime::now()),
                level.lobby().room().0
            );
            level.data_dir().join("profiles").join(name.replace(':', ""))
        }
    };
    let failure = |path: &Path, cause| {
        Text::key("profile-failed").with("file", path.display()).with("cause", cause)
    };
    if !level.tracer.is_on() {
        return Err(Text::key("profile-not-running"));
    }
    // The file is made first, so that a mistyped path does not cost the profile.
    let file = crate::files::create_new(&path).map_err(|cause| failure(&path, cause))?;
    let report =
        level.tracer.stop(&mut level.sim).ok_or_else(|| Text::key("profile-not-running"))?;
    let done = Text::key("profile-saved")
        .with_count("count", report.tick_count())
        .with("file", path.display());
    let lines: Vec<_> = [done].into_iter().chain(report.summary()).collect();
    let name = level.name().to_owned();
    let mut written = level.land.saver.run_aside(move || report.write(&name, file));
    Ok(Continuation::after(
        move |_| written.take(),
        move |_, written| {
            written.map_err(|cause| failure(&path, cause))?;
            Continuation::reply_lines(lines)
        },
    ))
}
