//! Telling how far a long job is, and giving it up.

use std::{
    io::{Read, Write},
    ops::ControlFlow,
};

use anyhow::{Result, bail};

/// Called often, and from several threads. `Break` cancels the job, which then fails and has changed nothing.
pub type Progress<'a> = &'a (dyn Fn(Step<'_>) -> ControlFlow<()> + Sync);

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Step<'a> {
    Asking,
    /// Counts bytes. A server need not tell the total.
    Downloading {
        title: &'a str,
        done: u64,
        total: Option<u64>,
    },
    Unpacking {
        title: &'a str,
        done: u64,
        total: u64,
    },
}

pub(crate) fn report(progress: Progress<'_>, step: Step<'_>) -> Result<()> {
    match progress(step) {
        ControlFlow::Continue(()) => Ok(()),
        ControlFlow::Break(()) => bail!("cancelled"),
    }
}

/// As `io::copy`. `admit` is told each piece's length before it is written, and can stop the copy.
pub(crate) fn copy(
    mut from: impl Read,
    mut to: impl Write,
    mut admit: impl FnMut(u64) -> Result<()>,
) -> Result<()> {
    let mut buffer = [0; 1 << 15];
    loop {
        let length = match from.read(&mut buffer) {
            Ok(0) => return Ok(()),
            Err(cause) if cause.kind() == std::io::ErrorKind::Interrupted => continue,
            length => length?,
        };
        admit(length as u64)?;
        to.write_all(&buffer[..length])?;
    }
}
