//! Spans of time as commands take and show them.

use std::time::Duration;

use loam_protocol::Text;

/// Reads a time such as `90s`, `30m`, `12h` or `7d`, as seconds.
pub(crate) fn read_seconds(word: &str) -> Result<u64, Text> {
    // In lower case, since `5M` would be five months.
    let seconds = humantime::parse_duration(&word.to_lowercase()).ok().map(|it| it.as_secs());
    seconds.filter(|&it| it > 0).ok_or_else(|| Text::key("command-bad-time").with("word", word))
}

/// In its two largest units, such as `3days 4h`.
pub(crate) fn roughly(seconds: u64) -> String {
    let whole = humantime::format_duration(Duration::from_secs(seconds)).to_string();
    Vec::from_iter(whole.split(' ').take(2)).join(" ")
}
