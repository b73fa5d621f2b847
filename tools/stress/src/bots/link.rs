//! How each bot reaches the server: directly, or over a bad link of its own.

use std::{net::ToSocketAddrs, sync::Arc, time::Duration};

use anyhow::{Context, Result};
use loam_net::{Address, Conditions, Dialer, KnownServers, Link, Relay, Trust};
use loam_protocol::TO_CLIENT_BYTES_MAX;

#[derive(clap::Args)]
pub(super) struct LinkArgs {
    /// Add this round trip time to each bot's link
    #[arg(long, value_name = "MS", default_value_t = 0, value_parser = clap::value_parser!(u16).range(0..=5000))]
    latency: u16,
    /// Lose this share of packets, each way
    #[arg(long, value_name = "PERCENT", default_value_t = 0, value_parser = clap::value_parser!(u8).range(0..=50))]
    loss: u8,
    /// Limit each bot to so many kilobytes a second, each way
    #[arg(long, value_name = "KB", value_parser = clap::value_parser!(u32).range(1..=1_000_000))]
    bandwidth: Option<u32>,
}

pub(super) struct Connector {
    pub(super) dialer: Arc<Dialer>,
    trust: Trust,
    server: Address,
    bad: Option<(Relay, Conditions)>,
}

impl Connector {
    pub(super) fn new(args: &LinkArgs, server: Address, keys: KnownServers) -> Result<Self> {
        let conditions = Conditions {
            delay: Duration::from_millis(args.latency.into()) / 2,
            datagram_loss_percent: args.loss,
            bytes_per_second: args.bandwidth.map(|kilobytes| kilobytes * 1000),
        };
        let is_bad = args.latency > 0 || args.loss > 0 || args.bandwidth.is_some();
        let bad = is_bad.then(Relay::start).transpose()?.map(|relay| (relay, conditions));
        Ok(Self {
            dialer: Arc::new(Dialer::new(TO_CLIENT_BYTES_MAX)?),
            trust: Trust::FirstUse(keys),
            server,
            bad,
        })
    }

    pub(super) fn connect(&self, bot: usize) -> Result<Box<dyn Link>> {
        let Some((relay, conditions)) = &self.bad else {
            return Ok(self.dialer.connect(&self.server, &self.trust));
        };
        let server = self
            .server
            .to_string()
            .to_socket_addrs()?
            .next()
            .context("the server has no address")?;
        let near = relay
            .open(server, *conditions, bot as u64)
            .context("a bad link needs one socket for each bot; see ulimit -n")?;
        Ok(self.dialer.connect(&near.into(), &self.trust))
    }
}
