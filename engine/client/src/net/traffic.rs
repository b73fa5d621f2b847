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
    /// Every message is counted, so these are short lists that are searched by the name's address.
    received: Vec<(&'static str, Count)>,
    sent: Vec<(&'static str, Count)>,
    blocks: u64,
    /// The totals and the time at the last summary.
    summarised: Option<(Traffic, Duration)>,
}

impl Meter {
    pub(crate) fn total(&self) -> Traffic {
        let by_name = |list: &[(&'static str, Count)]| {
            let mut counts = BTreeMap::<_, Count>::new();
            list.iter().for_each(|&(kind, count)| *counts.entry(kind).or_default() += count);
            counts
        };
        Traffic {
            received: by_name(&self.received),
            sent: by_name(&self.sent),
            blocks: self.blocks,
        }
    }

    pub(crate) fn count_blocks(&mut self, blocks: usize) {
        self.blocks += blocks as u64;
    }

    pub(crate) fn count_received(&mut self, kind: &'static str, bytes: usize) {
        count(&mut self.received, kind, bytes);
    }

    pub(crate) fn count_sent(&mut self, kind: &'static str, bytes: usize) {
        count(&mut self.sent, kind, bytes);
    }

    /// One line on the traffic since the last summary, every 20 seconds.
    pub(crate) fn summary(&mut self, now: Duration) -> Option<String> {
        let since = self.summarised.get_or_insert_with(|| (Traffic::default(), now)).1;
        if now.saturating_sub(since) < SUMMARY_PERIOD {
            return None;
        }
        let total = self.total();
        let (before, _) = self.summarised.replace((total.clone(), now))?;
        let (received, sent) =
            (growth(&before.received, &total.received), growth(&before.sent, &total.sent));
        Some(format!("traffic in {} s: received {received}; sent {sent}", (now - since).as_secs()))
    }
}

fn count(list: &mut Vec<(&'static str, Count)>, kind: &'static str, bytes: usize) {
    let message = Count { messages: 1, bytes: bytes as u64 };
    match list.iter_mut().find(|(known, _)| std::ptr::eq(*known, kind)) {
        Some((_, count)) => *count += message,
        None => list.push((kind, message)),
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
