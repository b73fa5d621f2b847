//! Limits handshakes, which cost the server far more than they cost a client.

use std::{
    collections::HashMap,
    net::IpAddr,
    sync::{Arc, Mutex, MutexGuard, PoisonError},
    time::Duration,
};

use crate::{Rate, RateLimits, address_group};

/// The most handshakes in progress, from all addresses together. More are refused.
const HANDSHAKES_MAX: usize = 256;
/// For each connection that an address may have, it may begin so many handshakes at once, and as
/// many again in each period.
const HANDSHAKES_PER_CONNECTION: u32 = 2;
const HANDSHAKES_PERIOD: Duration = Duration::from_secs(60);
/// The limit that applies until the listener's owner sets another.
const DEFAULT_CONNECTIONS_PER_ADDRESS: u32 = 32;

/// Decides who may begin a handshake. Clones share their counts.
#[derive(Clone)]
pub(super) struct HandshakeLimiter(Arc<Mutex<Counts>>);

struct Counts {
    is_exempt: fn(&IpAddr) -> bool,
    per_address_max: u32,
    begun: RateLimits<IpAddr>,
    in_progress: HashMap<IpAddr, u32>,
    total: usize,
}

pub(super) enum Verdict {
    Admit(Permit),
    /// The client must first prove that it receives at its address, with a QUIC retry.
    Retry,
    Refuse,
}

/// A handshake counts until this is dropped.
pub(super) struct Permit(HandshakeLimiter, IpAddr);

fn rate_limits(per_address_max: u32) -> RateLimits<IpAddr> {
    let burst = per_address_max.saturating_mul(HANDSHAKES_PER_CONNECTION).max(1);
    RateLimits::new(Rate { each: HANDSHAKES_PERIOD / burst, burst })
}

impl HandshakeLimiter {
    pub(super) fn new(is_exempt: fn(&IpAddr) -> bool) -> Self {
        let per_address_max = DEFAULT_CONNECTIONS_PER_ADDRESS;
        let (begun, in_progress) = (rate_limits(per_address_max), HashMap::new());
        Self(Arc::new(Mutex::new(Counts {
            is_exempt,
            per_address_max,
            begun,
            in_progress,
            total: 0,
        })))
    }

    pub(super) fn set_per_address_max(&self, max: u32) {
        let mut counts = self.counts();
        if std::mem::replace(&mut counts.per_address_max, max) != max {
            counts.begun = rate_limits(max);
        }
    }

    pub(super) fn check(&self, address: IpAddr, is_validated: bool, now: Duration) -> Verdict {
        let (mut counts, address) = (self.counts(), address_group(address));
        let is_exempt = (counts.is_exempt)(&address);
        // A forged address must cost no handshake, and count against nobody's rate limit.
        if !is_validated && !is_exempt {
            return Verdict::Retry;
        }
        let has_room =
            counts.in_progress.get(&address).is_none_or(|&it| it < counts.per_address_max);
        if counts.total >= HANDSHAKES_MAX
            || !(is_exempt || has_room && counts.begun.spend(address, now))
        {
            return Verdict::Refuse;
        }
        counts.total += 1;
        *counts.in_progress.entry(address).or_default() += 1;
        Verdict::Admit(Permit(self.clone(), address))
    }

    fn counts(&self) -> MutexGuard<'_, Counts> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

impl Drop for Permit {
    fn drop(&mut self) {
        let mut counts = self.0.counts();
        counts.total -= 1;
        if let Some(left @ 1..) = counts.in_progress.remove(&self.1).map(|it| it - 1) {
            counts.in_progress.insert(self.1, left);
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn permits(limiter: &HandshakeLimiter, address: &str, count: usize, now_s: u64) -> Vec<Permit> {
        let check =
            |_| match limiter.check(address.parse().unwrap(), true, Duration::from_secs(now_s)) {
                Verdict::Admit(permit) => Some(permit),
                Verdict::Retry | Verdict::Refuse => None,
            };
        (0..count).filter_map(check).collect()
    }

    #[test]
    fn an_address_has_32_handshakes_under_way_and_64_a_minute() {
        let limiter = HandshakeLimiter::new(IpAddr::is_loopback);
        let held = permits(&limiter, "2001:db8::1", 33, 0);
        assert_eq!(held.len(), 32);
        assert_eq!(permits(&limiter, "2001:db8::2", 1, 0).len(), 0, "it is the same subnet");
        assert_eq!(permits(&limiter, "2001:db8:1::1", 1, 0).len(), 1);
        drop(held);
        assert_eq!(
            [0, 0, 15].map(|now_s| permits(&limiter, "2001:db8::1", 32, now_s).len()),
            [32, 0, 16]
        );
        assert!(limiter.counts().in_progress.is_empty());
    }

    #[test]
    fn loopback_is_bound_only_by_the_total() {
        let limiter = HandshakeLimiter::new(IpAddr::is_loopback);
        let mut held = permits(&limiter, "::ffff:127.0.0.1", HANDSHAKES_MAX + 1, 0);
        assert_eq!((held.len(), permits(&limiter, "192.0.2.1", 1, 0).len()), (HANDSHAKES_MAX, 0));
        held.pop();
        assert_eq!(permits(&limiter, "192.0.2.1", 2, 0).len(), 1);
    }

    #[test]
    fn an_unproven_address_uses_nothing_up() {
        let (limiter, address) =
            (HandshakeLimiter::new(IpAddr::is_loopback), [192, 0, 2, 1].into());
        assert!(
            (0..1000)
                .all(|_| matches!(limiter.check(address, false, Duration::ZERO), Verdict::Retry))
        );
        assert_eq!(permits(&limiter, "192.0.2.1", 32, 0).len(), 32);
    }
}
