//! How long ago a world was played, or a backup or a replay was made.

use std::time::Duration;

use loam_protocol::Text;

/// `keys` are for less than a minute, and for minutes, hours and days.
pub(super) fn ago(keys: [&str; 4], time: Duration) -> Text {
    let (key, count) = match time.as_secs() / 60 {
        0 => (keys[0], 0),
        minutes @ 1..60 => (keys[1], minutes),
        minutes @ 60..1440 => (keys[2], minutes / 60),
        minutes => (keys[3], minutes / 1440),
    };
    Text::key(key).with_count("count", count)
}
