//! Topping up what each client may send and be sent, with a bound on what one address gets in all.

use std::{net::IpAddr, time::Duration};

use rustc_hash::FxHashMap;

use super::Lobby;
use crate::quota::Grant;

const TOP_UP_PERIOD: Duration = Duration::from_millis(250);
/// An address gets the quotas of so many of the connections that it may have. More share those.
const FULL_SHARES_PER_CONNECTION: f64 = 0.25;
/// More than any link carries.
const LOOPBACK_BYTES_PER_SECOND: f64 = 1e12;

impl Lobby {
    pub(super) fn top_up_quotas(&mut self) {
        let elapsed = self.now.saturating_sub(self.topped_up_at);
        if elapsed < TOP_UP_PERIOD {
            return;
        }
        self.topped_up_at = self.now;
        let mut crowds = FxHashMap::<IpAddr, f64>::default();
        for address in self.members.values().filter_map(|member| member.address) {
            *crowds.entry(address).or_default() += 1.0;
        }
        let connections_max = f64::from(self.settings.accounts.per_address_max);
        let full_shares = (connections_max * FULL_SHARES_PER_CONNECTION).max(1.0);
        let download = f64::from(self.settings.download_kib_per_s) * 1024.0;
        let mut flooders = Vec::new();
        for (&id, member) in &self.members {
            let (share, download_bytes_per_second) = match member.address {
                Some(address) => ((full_shares / crowds[&address]).min(1.0), download),
                None => (1.0, LOOPBACK_BYTES_PER_SECOND),
            };
            let outcome =
                member.connection.top_up(Grant { elapsed, share, download_bytes_per_second });
            flooders.extend(outcome.err().map(|reason| (id, reason)));
        }
        flooders.into_iter().for_each(|(id, reason)| self.disconnect(id, &reason));
    }
}
