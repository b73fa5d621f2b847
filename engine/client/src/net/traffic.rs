//! Counting messages and bytes by kind.

use std::{collections::BTreeMap, ops::AddAssign, time::Duration};

const SUMMARY_PERIOD: Duration = Duration::from_secs(20);

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Count {
    pub messages: u64,
    pub bytes: u64,
}

impl AddAssign for Count {
    fn add_assign(&mut self, other: Self) {
        self.messages += other.messages;
        self.bytes += other.bytes;
    }
}

/// Totals since the connection began, without QUIC's own overhead.
#[derive(Clone, Debug, Default)]
pub struct Traffic {
    pub received: BTreeMap<&'static str, Count>,
    pub sent: BTreeMap<&'static str, Count>,
    /// Whole blocks received.
    pub blocks: u64,
}

impl Traffic {
    /// The kind under which batches of blocks are counted.
    pub const BLOCKS: &str = "Blocks";

    pub fn received_bytes(&self) -> u64 {
        self.received.values().map(|count| count.bytes).sum()
    }

    pub fn sent_bytes(&self) -> u64 {
        self.sent.values().map(|count| count.bytes).sum()
    }
}

#[derive(Default)]
pub(crate) struct Meter {
    total: Traffic,
    /// The totals and the time at the last summary.
    summarised: Option<(Traffic, Duration)>,
}

impl Meter {
    pub(crate) fn total(&self) -> &Traffic {
        &self.total
    }

    pub(crate) fn count_blocks(&mut self, blocks: usize) {
        self.total.blocks += blocks as u64;
    }

    pub(crate) fn count_received(&mut self, kind: &'static str, bytes: usize) {
        *self.total.received.entry(kind).or_default() += Count { messages: 1, bytes: bytes as u64 };
    }

    pub(crate) fn count_sent(&mut self, kind: &'static str, bytes: usize) {
        *self.total.sent.entry(kind).or_default() += Count { messages: 1, bytes: bytes as u64 };
    }

    /// One line on the traffic since the last summary, every 20 seconds.
    pub(crate) fn summary(&mut self, now: Duration) -> Option<String> {
        let (before, since) = self.summarised.get_or_insert_with(|| (Traffic::default(), now));
        if now.saturating_sub(*since) < SUMMARY_PERIOD {
            return None;
        }
        let received = growth(&before.received, &self.total.received);
        let sent = growth(&before.sent, &self.total.sent);
        let line =
            format!("traffic in {} s: received {received}; sent {sent}", (now - *since).as_secs());
        self.summarised = Some((self.total.clone(), now));
        Some(line)
    }
}

fn growth(before: &BTreeMap<&str, Count>, after: &BTreeMap<&str, Count>) -> String {
    let describe = |(kind, count): (&&str, &Count)| {
        let old = before.get(kind).copied().unwrap_or_default();
        (*count != old).then(|| {
            format!("{kind} x{} ({} B)", count.messages - old.messages, count.bytes - old.bytes)
        })
    };
    after.iter().filter_map(describe).collect::<Vec<_>>().join(", ")
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_summary_covers_the_last_twenty_seconds() {
        let (mut meter, at) = (Meter::default(), Duration::from_secs);
        meter.count_received("Chat", 5);
        assert_eq!([meter.summary(at(1)), meter.summary(at(20))], [None, None]);
        assert!(meter.summary(at(21)).is_some());
        meter.count_received("Patch", 30);
        meter.count_received("Patch", 12);
        meter.count_sent("Act", 9);
        assert_eq!(
            meter.summary(at(41)).unwrap(),
            "traffic in 20 s: received Patch x2 (42 B); sent Act x1 (9 B)"
        );
    }
}
