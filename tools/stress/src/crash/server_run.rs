//! One server, from its start to its kill.

use std::{
    collections::VecDeque,
    path::Path,
    time::{Duration, Instant},
};

use anyhow::{Context, Result, ensure};
use loam_client::{Client, Options};
use loam_host::Stats;
use loam_net::{Dialer, KnownServers, Trust};
use loam_voxel::CHUNK_BLOCKS;

use super::{
    BOTS, KIT_COUNT, Kit, PORTALS, SITES, Totals, WORLDS, bot_name, chest,
    chest_bot::ChestBot,
    mark, underworld_chest,
    verify::{Counts, WorldModel},
};
use crate::server::ServerProcess;

const FRAME: Duration = Duration::from_millis(10);
/// The run fails if the bots or the console take longer.
const TIMEOUT: Duration = Duration::from_secs(120);
/// The longest pause between the console's commands.
const PAUSE_MS_MAX: u64 = 60;

pub(super) struct ServerRun<'a> {
    server: ServerProcess,
    kit: &'static Kit,
    bots: Vec<ChestBot>,
    expected: Expectations<'a>,
    started: Instant,
    rng: fastrand::Rng,
}

/// What has been asked of the server, and what it has promised.
struct Expectations<'a> {
    models: &'a mut [WorldModel; 2],
    totals: &'a mut Totals,
    /// Where the room is.
    world: usize,
    /// Each command has one line of reply.
    awaited: VecDeque<Awaited>,
    /// The last count in the present world.
    blocks_unloaded: u64,
}

enum Awaited {
    Anything,
    Success,
    Mark,
    /// With what had been acknowledged when it was asked for.
    Save(Counts),
    Travel(Counts),
    Stats,
}

impl<'a> ServerRun<'a> {
    /// Returns once all bots are in.
    pub(super) fn begin(
        server: ServerProcess,
        dialer: &Dialer,
        (data, kit): (&Path, &'static Kit),
        models: &'a mut [WorldModel; 2],
        totals: &'a mut Totals,
        mut rng: fastrand::Rng,
    ) -> Result<Self> {
        let trust = Trust::FirstUse(KnownServers(data.join("known.toml")));
        let chest_bot = |bot| {
            let options = Options::headless(bot_name(bot).parse()?, 32);
            Ok(ChestBot::new(
                Client::new(dialer.connect(&server.address, &trust), options),
                bot,
                kit,
                rng.fork(),
            ))
        };
        let bots = (0..BOTS).map(chest_bot).collect::<Result<_>>()?;
        let expected =
            Expectations { models, totals, world: 0, awaited: VecDeque::new(), blocks_unloaded: 0 };
        let mut run = Self { server, kit, bots, expected, started: Instant::now(), rng };
        run.wait_for_bots()?;
        Ok(run)
    }

    /// Gives both worlds their chests and the bots their items, and stops in good order.
    pub(super) fn set_up(mut self) -> Result<()> {
        for _ in WORLDS {
            let below = |command: String| {
                format!("execute in underworld run {}", command.replace(',', " "))
            };
            let mut lines = vec![
                "gamerule spawn_creatures false".to_owned(),
                below(format!(
                    "fill {} {} air",
                    PORTALS[0].offset(-2, 0, -1),
                    PORTALS[0].offset(3, 2, 3)
                )),
                below(format!("setnode {} loam:portal", PORTALS[0])),
            ];
            lines.extend(
                (0..BOTS).map(|bot| below(format!("setnode {} loam:chest", underworld_chest(bot)))),
            );
            if self.kit.is_luanti {
                lines.clear();
            }
            for (bot, name) in (0..BOTS).map(|bot| (bot, bot_name(bot))) {
                let spaced = |site| chest(site, bot).to_string().replace(',', " ");
                lines.extend(
                    SITES.map(|site| format!("setnode {} {}", spaced(site), self.kit.chest)),
                );
                lines.extend(self.kit.items.map(|item| format!("give {name} {item} {KIT_COUNT}")));
                lines.push(format!("ability invulnerable on {name}"));
            }
            lines.iter().try_for_each(|line| self.send(line, Awaited::Success))?;
            self.write_mark()?;
            self.teleport_bots()?;
            self.wait_for_bots()?;
            self.travel()?;
            self.wait_for_bots()?;
        }
        self.server.stop()
    }

    pub(super) fn play_and_kill(mut self, span: Duration) -> Result<()> {
        let (kill_at, mut due_at) = (Instant::now() + span, Instant::now());
        while Instant::now() < kill_at {
            if self.expected.awaited.is_empty() && Instant::now() >= due_at {
                due_at = Instant::now() + Duration::from_millis(self.rng.u64(..=PAUSE_MS_MAX));
                match self.rng.u32(..24) {
                    0 => self.travel(),
                    1..=2 => self.teleport_bots(),
                    3 if !self.kit.is_luanti => self.step_into_portals(),
                    4..=7 => self.send("stats", Awaited::Stats),
                    8..=14 => self.send("save", Awaited::Save(self.expected.acknowledged())),
                    _ => self.write_mark(),
                }?;
            }
            self.frame(FRAME.min(kill_at.saturating_duration_since(Instant::now())))?;
        }
        let Self { server, mut expected, .. } = self;
        server.kill()?.iter().try_for_each(|reply| expected.handle_reply(reply))
    }

    fn frame(&mut self, pause: Duration) -> Result<()> {
        for chest_bot in &mut self.bots {
            chest_bot.step(&|| self.started.elapsed(), self.expected.models)?;
            self.expected.totals.portal_passages += u64::from(chest_bot.has_come_through());
        }
        while let Some(reply) = self.server.take_reply() {
            self.expected.handle_reply(&reply)?;
        }
        std::thread::sleep(pause);
        Ok(())
    }

    fn wait_for_bots(&mut self) -> Result<()> {
        let since = Instant::now();
        while !self.expected.awaited.is_empty()
            || !self.bots.iter().all(|bot| bot.is_in(self.expected.world))
        {
            ensure!(
                since.elapsed() < TIMEOUT,
                "the bots did not get in, or the console did not answer"
            );
            self.frame(FRAME)?;
        }
        Ok(())
    }

    fn send(&mut self, line: &str, awaited: Awaited) -> Result<()> {
        self.expected.awaited.push_back(awaited);
        self.server.tell(line)
    }

    /// A `fill` this small is done in one tick.
    fn write_mark(&mut self) -> Result<()> {
        let marks = &mut self.expected.models[self.expected.world].sent.marks;
        *marks += 1;
        let line = format!(
            "fill {} {} {} {}",
            mark().min(),
            mark().max(),
            self.kit.mark_node,
            *marks % 256
        );
        self.send(&line.replace(',', " "), Awaited::Mark)
    }

    /// A bot that is still on its way into the world stays behind.
    fn teleport_bots(&mut self) -> Result<()> {
        let site = SITES[self.rng.usize(..SITES.len())];
        (0..BOTS).try_for_each(|bot| {
            let line = format!("tp {} {} 8.5 0", bot_name(bot), chest(site, bot).0.x);
            self.send(&line, Awaited::Anything)
        })
    }

    /// Sends half of the bots in from each side.
    fn step_into_portals(&mut self) -> Result<()> {
        let first = self.rng.usize(..2);
        (0..BOTS).try_for_each(|bot| {
            let side = (first + bot) % 2;
            let dimension = ["underworld", "overworld"][side];
            let at = PORTALS[side].0;
            let line = format!(
                "execute in {dimension} run tp {} {} {}.5 {}",
                bot_name(bot),
                at.x,
                at.y - 1,
                at.z
            );
            self.send(&line, Awaited::Anything)
        })
    }

    fn travel(&mut self) -> Result<()> {
        let line = format!("travel {}", WORLDS[1 - self.expected.world]);
        self.send(&line, Awaited::Travel(self.expected.acknowledged()))
    }
}

impl Expectations<'_> {
    fn acknowledged(&self) -> Counts {
        self.models[self.world].acknowledged
    }

    fn handle_reply(&mut self, reply: &str) -> Result<()> {
        let awaited = self
            .awaited
            .pop_front()
            .with_context(|| format!("unasked, the server said: {reply}"))?;
        let model = &mut self.models[self.world];
        let is_as_awaited = match awaited {
            Awaited::Anything => true,
            Awaited::Success => !reply.starts_with("error"),
            Awaited::Mark => {
                model.acknowledged.marks += 1;
                !reply.starts_with("error")
            }
            Awaited::Save(counts) => {
                model.saved = counts;
                self.totals.saves_reported += 1;
                reply == "saved"
            }
            // A room saves the world that it leaves.
            Awaited::Travel(counts) => {
                model.saved = counts;
                self.world = 1 - self.world;
                self.blocks_unloaded = 0;
                self.totals.travels += 1;
                reply.starts_with("arrived")
            }
            Awaited::Stats => {
                let stats: Stats = serde_json::from_str(reply).with_context(|| reply.to_owned())?;
                let came = stats.blocks_read + stats.chunks_generated * CHUNK_BLOCKS as u64;
                let gone = came.saturating_sub(stats.blocks_loaded as u64);
                self.totals.blocks_unloaded += gone.saturating_sub(self.blocks_unloaded);
                self.blocks_unloaded = gone.max(self.blocks_unloaded);
                true
            }
        };
        ensure!(is_as_awaited, "the server answered: {reply}");
        Ok(())
    }
}
