//! The bots of a run: bringing each in, stepping them all, and replacing those that leave.

use std::{
    collections::BTreeMap,
    time::{Duration, Instant},
};

use anyhow::{Result, bail, ensure};
use glam::DVec3;
use loam_client::{Client, Options};

use super::{Args, bot::Bot, layout::Layout, link::Connector, room_name};
use crate::server::ServerProcess;

/// Each frame holds three inputs, which is one datagram.
const FRAME: Duration = Duration::from_millis(50);
/// More handshakes at once overflow a socket's buffer.
const JOINING_MAX: usize = 16;
/// The run fails if nobody joins for this long.
const JOIN_TIMEOUT: Duration = Duration::from_secs(60);
/// Under churn, each place is taken in turn by so many names, so that both new and known ones join.
const NAMES_PER_PLACE: usize = 4;

pub(super) struct Swarm<'a> {
    pub(super) bots: Vec<Bot>,
    /// The run's own, which take the rooms in turn.
    pub(super) servers: Vec<ServerProcess>,
    pub(super) started: Instant,
    pub(super) replaced: usize,
    args: &'a Args,
    connector: Connector,
    /// Where one room's bots start.
    places: Vec<DVec3>,
    prefix: String,
    next_frame: Duration,
}

impl<'a> Swarm<'a> {
    /// Returns once all have joined.
    pub(super) fn join_all(
        args: &'a Args,
        connector: Connector,
        servers: Vec<ServerProcess>,
        places: Vec<DVec3>,
    ) -> Result<Self> {
        // On someone's own server, two runs must not clash.
        let prefix = if !servers.is_empty() {
            "bot".to_owned()
        } else {
            format!("bot{}_", std::process::id())
        };
        let bots = Vec::new();
        let started = Instant::now();
        let next_frame = Duration::ZERO;
        let mut swarm = Self {
            bots,
            servers,
            started,
            replaced: 0,
            args,
            connector,
            places,
            prefix,
            next_frame,
        };
        let count = usize::from(args.bots);
        let mut joined = 0;
        let mut joined_at = Instant::now();
        // Explorers all come at once, however many.
        let joining_max = if args.layout == Layout::Explore { count } else { JOINING_MAX };
        while joined < count {
            for index in swarm.bots.len()..count.min(joined + joining_max) {
                swarm.bots.push(swarm.new_bot(index, index)?);
            }
            swarm.frame()?;
            for bot in &mut swarm.bots {
                if let Some(reason) = bot.take_disconnect_reason() {
                    bail!("{} could not join: {reason}", bot.name);
                }
            }
            let arrived = swarm.bots.iter().filter(|bot| bot.has_arrived()).count();
            if std::mem::replace(&mut joined, arrived) != arrived {
                joined_at = Instant::now();
            }
            ensure!(joined_at.elapsed() < JOIN_TIMEOUT, "only {joined} bots have joined");
        }
        Ok(swarm)
    }

    pub(super) fn frame(&mut self) -> Result<()> {
        std::thread::sleep(self.next_frame.saturating_sub(self.started.elapsed()));
        self.next_frame = (self.next_frame + FRAME).max(self.started.elapsed());
        let rooms = usize::from(self.args.rooms);
        for index in 0..self.bots.len() {
            // Unlike a desktop's one client, each of these has left the cache since its last frame.
            self.bots.get(index + 1).inspect(|&next| loam_voxel::prefetch(next));
            let bot = &mut self.bots[index];
            bot.step(&|| self.started.elapsed());
            if let Some((server, place)) = self
                .servers
                .get_mut(index % rooms % usize::from(self.args.servers))
                .zip(bot.take_place_to_ask_for())
            {
                let (name, DVec3 { x, y, z }) = (&bot.name, place);
                if rooms > 1 {
                    server.tell(&format!("room join {}", room_name(index % rooms)))?;
                }
                server.tell(&format!(
                    "ability invulnerable on {name}\nability instant_dig on {name}"
                ))?;
                let planks = if self.args.game.is_some() { "mapgen_stone" } else { "loam:planks" };
                server.tell(&format!("give {name} {planks} 64\ntp {name} {x} {y} {z}"))?;
            }
        }
        Ok(())
    }

    /// The bot that has been here longest leaves, and another takes its place.
    pub(super) fn replace_oldest(&mut self) -> Result<()> {
        let index = self.replaced % self.bots.len();
        let round = self.replaced / self.bots.len() + 1;
        let new_bot =
            self.new_bot(index, index + round % NAMES_PER_PLACE * usize::from(self.args.bots))?;
        let mut old = std::mem::replace(&mut self.bots[index], new_bot);
        if let Some(reason) = old.take_disconnect_reason() {
            bail!("{} was disconnected: {reason}", old.name);
        }
        self.bots[index].inherit(old);
        self.replaced += 1;
        Ok(())
    }

    pub(super) fn sum(&self, metric: impl Fn(&Bot) -> f64) -> f64 {
        self.bots.iter().map(metric).sum()
    }

    /// What the bots that are here have received, by the kind of message.
    pub(super) fn bytes_by_kind(&self) -> BTreeMap<&'static str, f64> {
        let mut bytes = BTreeMap::new();
        for (kind, count) in self.bots.iter().flat_map(|bot| bot.traffic().received) {
            *bytes.entry(kind).or_default() += count.bytes as f64;
        }
        bytes
    }

    fn new_bot(&self, index: usize, number: usize) -> Result<Bot> {
        let name = format!("{}{number}", self.prefix);
        let rooms = usize::from(self.args.rooms);
        let mut options = Options::headless(name.parse()?, self.args.layout.view_range());
        options.far_range = self.args.far_range;
        options.entrance.room = (!self.servers.is_empty()).then(|| room_name(index % rooms));
        options.dialer = Some(self.connector.dialer.clone());
        let client = Client::new(self.connector.connect(index)?, options);
        let place = self.places.get(index / rooms).copied();
        let heading = self.args.layout.heading(index);
        Ok(Bot::new(client, name, (self.replaced + number) as u64, place, heading))
    }
}
