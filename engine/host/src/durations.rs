//! Spans of time as commands take and show them.

use std::time::Duration;

use loam_protocol::Text;

pub(crate) const DAY_S: u64 = 24 * 60 * 60;

/// Reads a time such as `90s`, `30m`, `12h` or `7d`, as seconds.
pub(crate) fn read_seconds(word: &str) -> Result<u64, Text> {
    // In lower case, since `5M` would be five months.
    let seconds = humantime::parse_duration(&word.to_lowercase()).ok().map(|it| it.as_secs());
    seconds.filter(|&it| it > 0).ok_or_else(|| Text::key("command-bad-time").with("word", word))
}

/// Such as `3d 4h 5s`.
pub(crate) fn exactly(seconds: u64) -> String {
    // From a day on, humantime would write `1day` and `2months`.
    let rest = humantime::format_duration(Duration::from_secs(seconds % DAY_S));
    match (seconds / DAY_S, seconds % DAY_S) {
        (0, _) => rest.to_string(),
        (days, 0) => format!("{days}d"),
        (days, _) => format!("{days}d {rest}"),
    }
}

/// In its two largest units, such as `3d 4h`.
pub(crate) fn roughly(seconds: u64) -> String {
    Vec::from_iter(exactly(seconds).split(' ').take(2)).join(" ")
}

#[cfg(test)]
mod tests {
    #[test]
    fn days_are_shown_as_they_are_typed() {
        let shown = [0, 90, 86_400, 180_005, 40 * 86_400].map(super::roughly);
        assert_eq!(shown, ["0s", "1m 30s", "1d", "2d 2h", "40d"]);
    }
}
