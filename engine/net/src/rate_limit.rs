//! Rate limits: so many actions at once, and then more at a steady rate.

use std::{
    collections::HashMap,
    hash::Hash,
    net::{IpAddr, Ipv6Addr},
    time::Duration,
};

/// The most keys that are tracked. At this many, those whose limit has fully recovered are
/// forgotten; if none has, a new key is refused.
const TRACKED_MAX: usize = 65_536;

/// One action in each period of `each`, with bursts of up to `burst`.
#[derive(Clone, Copy)]
pub struct Rate {
    pub each: Duration,
    pub burst: u32,
}

/// One rate limiter: a token bucket, kept as the time at which it will be full again.
#[derive(Clone, Copy, Default)]
pub struct RateLimit(Duration);

impl RateLimit {
    /// Counts one action if the rate allows it. Returns whether it does.
    pub fn spend(&mut self, now: Duration, rate: Rate) -> bool {
        let full_at = self.0.max(now) + rate.each;
        if full_at > now + rate.each * rate.burst {
            return false;
        }
        self.0 = full_at;
        true
    }
}

/// A rate limiter for each key, such as an address or a name.
pub struct RateLimits<K> {
    rate: Rate,
    spent: HashMap<K, RateLimit>,
    pruned_at: Duration,
}

impl<K: Hash + Eq> RateLimits<K> {
    pub fn new(rate: Rate) -> Self {
        Self { rate, spent: HashMap::new(), pruned_at: Duration::ZERO }
    }

    pub fn spend(&mut self, key: K, now: Duration) -> bool {
        if self.spent.len() >= TRACKED_MAX && now > self.pruned_at + self.rate.each {
            self.spent.retain(|_, rate_limit| rate_limit.0 > now);
            self.pruned_at = now;
        }
        (self.spent.len() < TRACKED_MAX || self.spent.contains_key(&key))
            && self.spent.entry(key).or_default().spend(now, self.rate)
    }

    /// Takes back one action that [`spend`](Self::spend) counted.
    pub fn refund(&mut self, key: &K) {
        if let Some(rate_limit) = self.spent.get_mut(key) {
            rate_limit.0 = rate_limit.0.saturating_sub(self.rate.each);
        }
    }
}

/// The address under which bans and limits count a client. For IPv6 that is the /64 prefix, since
/// one subscriber can use any address in it.
pub fn address_group(address: IpAddr) -> IpAddr {
    match address.to_canonical() {
        IpAddr::V6(v6) if !v6.is_loopback() => Ipv6Addr::from_bits(v6.to_bits() >> 64 << 64).into(),
        other => other,
    }
}
