//! The progress bar of long commands.

use anyhow::Result;
use indicatif::{ProgressBar, ProgressFinish, ProgressStyle};

/// The bar is shown on standard error, if that is a terminal.
pub(crate) fn progress_bar(total: u64, unit: &'static str) -> Result<ProgressBar> {
    let style =
        ProgressStyle::with_template("{wide_bar} {human_pos}/{human_len} {msg}, {eta} left")?;
    Ok(ProgressBar::new(total)
        .with_style(style)
        .with_message(unit)
        .with_finish(ProgressFinish::AndClear))
}
