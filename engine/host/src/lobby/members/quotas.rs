//! Topping up what each client may send and be sent, with a bound on what one address gets in all.

use std::{net::IpAddr, time::Duration};

use loam_protocol::Text;
use rustc_hash::FxHashMap;

use super::Members;
use crate::{Settings, messages::MemberId, quota::Grant};

const TOP_UP_PERIOD: Duration = Duration::from_millis(250);
/// An address gets the quotas of so many of the connections that it may have. More share those.
const FULL_SHARES_PER_CONNECTION: f64 = 0.25;
/// More than any link carries.
const LOOPBACK_BYTES_PER_SECOND: f64 = 1e12;

#[derive(Default)]
pub(crate) struct Quotas {
    topped_up_at: Duration,
}

impl Quotas {
    /// Returns the members who have been flooding the server, each with the reason to disconnect them.
    pub(crate) fn top_up(
        &mut self,
        members: &Members,
        settings: &Settings,
        now: Duration,
    ) -> Vec<(MemberId, Text)> {
        let elapsed = now.saturating_sub(self.topped_up_at);
        if elapsed < TOP_UP_PERIOD {
            return Vec::new();
        }
        self.topped_up_at = now;
        let mut connections = FxHashMap::<IpAddr, f64>::default();
        for address in members.iter().filter_map(|member| member.address()) {
            *connections.entry(address).or_default() += 1.0;
        }
        let connections_max = f64::from(settings.accounts.per_address_max);
        let full_shares = (connections_max * FULL_SHARES_PER_CONNECTION).max(1.0);
        let download = f64::from(settings.download_kib_per_s) * 1024.0;
        let mut flooders = Vec::new();
        for member in members.iter() {
            let (share, download_bytes_per_second) = match member.address() {
                Some(address) => ((full_shares / connections[&address]).min(1.0), download),
                None => (1.0, LOOPBACK_BYTES_PER_SECOND),
            };
            let outcome =
                member.connection().top_up(Grant { elapsed, share, download_bytes_per_second });
            flooders.extend(outcome.err().map(|reason| (member.id(), reason)));
        }
        flooders
    }
}
