//! The real game on a real host, with one real client.

use std::{fs, io, path::Path, sync::Arc, time::Duration};

use glam::DVec3;
use loam_client::{Button, Client, Intent, Options, Play};
use loam_host::{Host, Settings, WorldSpec};
use loam_items::{Holder, MAIN_LIST, Move, SlotRef};
use loam_mapgen::Terrain;
use loam_net::{Conditions, PretendNetwork};
use loam_physics::Look;
use loam_sim::{Cause, Ctx, Entity, World};
use loam_store::Seed;
use loam_survival::Survival;
use loam_voxel::{NodePos, Region};
use tempfile::TempDir;

pub(crate) struct Rig {
    pub(crate) host: Host,
    network: PretendNetwork,
    client: Option<Client>,
    /// They stand still.
    others: Vec<Client>,
    pub(crate) intent: Intent,
    now: Duration,
    pub(crate) dir: TempDir,
}

/// Names need no password, no backup is made, and the server's files stay in `dir`.
pub(crate) fn settings(dir: &Path) -> Settings {
    let mut settings =
        Settings { data: Some(loam_store::DataFolder::at(dir)), ..Settings::default() };
    (settings.accounts.guests, settings.backup.every_minutes) = (loam_host::Guests::Loopback, 0);
    settings
}

pub(crate) fn copy(from: &Path, to: &Path) -> io::Result<()> {
    if from.is_file() {
        return fs::copy(from, to).map(drop);
    }
    fs::create_dir_all(to)?;
    fs::read_dir(from)?.flatten().try_for_each(|it| copy(&it.path(), &to.join(it.file_name())))
}

impl Rig {
    pub(crate) fn new(terrain: Terrain) -> Self {
        Self::open(TempDir::new().expect("there is a folder for temporary files"), Some(terrain))
    }

    /// Grass whose top node is at y = 8, active around the origin, where nothing spawns.
    pub(crate) fn meadow() -> Self {
        let mut rig = Self::new(Terrain::Flat);
        rig.order("gamerule spawn_creatures false; forceload add -16 0 -16 15 31 15");
        rig
    }

    /// Flat land, with one of the packs in `game/packs`.
    pub(crate) fn with_pack(name: &str) -> Self {
        let dir = TempDir::new().expect("there is a folder for temporary files");
        let pack = Path::new(env!("CARGO_MANIFEST_DIR")).join("../packs").join(name);
        copy(&pack, &dir.path().join("packs").join(name)).expect("the pack is copied");
        Self::open(dir, Some(Terrain::Flat))
    }

    /// A meadow, with a pack of these files.
    pub(crate) fn with_files(files: &[(&str, &[u8])]) -> Self {
        let dir = TempDir::new().expect("there is a folder for temporary files");
        for (name, bytes) in files {
            let path = dir.path().join("packs").join(name);
            fs::create_dir_all(path.parent().expect("it is in a folder")).expect("it is made");
            fs::write(path, bytes).expect("the file is written");
        }
        let mut rig = Self::open(dir, Some(Terrain::Flat));
        rig.order("gamerule spawn_creatures false; forceload add -16 0 -16 15 31 15");
        rig
    }

    /// Capture the flag, before the seats are taken.
    pub(crate) fn arena(seed: u64) -> Self {
        let dir = TempDir::new().expect("there is a folder for temporary files");
        let mode = Some("ctf".to_owned());
        Self::open_as(WorldSpec { seed: Some(Seed(seed)), mode, ..WorldSpec::new(dir.path()) }, dir)
    }

    /// Capture the flag, on a copy of this world.
    pub(crate) fn into_template(self) -> Self {
        self.host.close().expect("the world is saved");
        let mode = Some("ctf".to_owned());
        Self::open_as(WorldSpec { mode, ..WorldSpec::new(self.dir.path()) }, self.dir)
    }

    pub(crate) fn open(dir: TempDir, terrain: Option<Terrain>) -> Self {
        let world =
            WorldSpec { terrain, seed: terrain.map(|_| Seed(42)), ..WorldSpec::new(dir.path()) };
        Self::open_as(world, dir)
    }

    /// As in single player, where the client has every ore.
    pub(crate) fn with_all_ores(terrain: Terrain) -> Self {
        let dir = TempDir::new().expect("there is a folder for temporary files");
        let world = WorldSpec {
            terrain: Some(terrain),
            seed: Some(Seed(42)),
            ..WorldSpec::new(dir.path())
        };
        Self::open_with(world, dir, |it| it.map.hides_ores = false)
    }

    fn open_as(world: WorldSpec, dir: TempDir) -> Self {
        Self::open_with(world, dir, |_| {})
    }

    /// Land that nothing needs is then unloaded at once.
    pub(crate) fn restart_unloading(self) -> Self {
        self.host.close().expect("the world is saved");
        Self::open_with(WorldSpec::new(self.dir.path()), self.dir, |it| it.map.unload_after_s = 0)
    }

    fn open_with(world: WorldSpec, dir: TempDir, change: fn(&mut Settings)) -> Self {
        let (network, mut settings) = (PretendNetwork::new(1), settings(dir.path()));
        settings.save.interval_ms = 60_000;
        change(&mut settings);
        let host = Host::open(Arc::new(Survival), &world, settings, Box::new(network.clone()))
            .expect("the world opens");
        let mut rig = Self {
            host,
            network,
            client: None,
            others: Vec::new(),
            intent: Intent::default(),
            now: Duration::ZERO,
            dir,
        };
        rig.until("the host is ready", 100, |rig| rig.host.is_ready());
        rig
    }

    pub(crate) fn restart(self) -> Self {
        self.host.close().expect("the world is saved");
        Self::open(self.dir, None)
    }

    /// Puts them into the first slot of the container there.
    pub(crate) fn stock(&mut self, pos: [i32; 3], item: &str, count: u16) {
        let slots = if self.name_at(pos) == "hopper" { 5 } else { 27 };
        let world = self.host.sim().ctx(Cause::Rule).world;
        let inventory =
            &mut world.metadata_mut(NodePos(pos.into())).expect("it is loaded").inventory;
        inventory.ensure_list("main", slots);
        inventory.list_mut("main")[0] = Some(loam_items::Stack::new(item, count));
    }

    /// In the containers around the origin, on the ground, and with the players who are here.
    pub(crate) fn total(&mut self, item: &str) -> i64 {
        let (world, near) =
            (&*self.world(), Region::between(NodePos::new(-16, 0, -16), NodePos::new(15, 31, 15)));
        let held = near.nodes().filter_map(|pos| world.metadata(pos)).flat_map(|it| it.stacks());
        let lying = world.entities().iter().filter_map(|(_, it)| it.stack.as_ref());
        let carried = world
            .players()
            .flat_map(|(_, it)| it.inventory().lists())
            .flat_map(|(_, it)| it)
            .flatten();
        held.chain(lying)
            .chain(carried)
            .filter(|it| it.name == item)
            .map(|it| i64::from(it.count))
            .sum()
    }

    /// For edits that the audit log puts down to that player.
    pub(crate) fn ctx_of(&mut self, name: &str) -> Ctx<'_> {
        self.host.sim().ctx(Cause::Player(name.parse().expect("it is a name")))
    }

    /// As `ann`, with a round trip of 100 ms.
    pub(crate) fn join(mut self) -> Self {
        let link = self
            .network
            .connect(Conditions { delay: Duration::from_millis(50), ..Conditions::default() });
        self.client =
            Some(Client::new(link, Options::headless("ann".parse().expect("it is a name"), 48)));
        self.until("the land has come", 500, |rig| {
            rig.client.as_ref().and_then(Client::play).is_some_and(Play::is_view_complete)
        });
        self
    }

    /// Someone else, who does nothing.
    pub(crate) fn admit(&mut self, name: &str, observes: bool) {
        let mut options = Options::headless(name.parse().expect("it is a name"), 32);
        options.entrance.observes = observes;
        self.others.push(Client::new(self.network.connect(Conditions::default()), options));
        self.until("they are in", 500, |rig| {
            rig.others.last().is_some_and(|it| it.play().is_some())
        });
    }

    /// Returns what Ann is answered, in English.
    pub(crate) fn say(&mut self, line: &str) -> String {
        self.chat(line, Self::play)
    }

    /// The same for the last to be admitted.
    pub(crate) fn other_says(&mut self, line: &str) -> String {
        self.chat(line, Self::others_play)
    }

    fn chat(&mut self, line: &str, play: fn(&mut Self) -> &mut Play) -> String {
        play(self).take_notices().for_each(drop);
        play(self).say(line);
        self.run(25);
        let english = loam_protocol::Translator::new("en");
        let lines = play(self).take_notices().filter_map(|notice| match notice {
            loam_client::Notice::Chat(_, text) => Some(english.translate(&text)),
            _ => None,
        });
        Vec::from_iter(lines).join("\n")
    }

    /// What the last to be admitted has.
    pub(crate) fn others_play(&mut self) -> &mut Play {
        self.others.last_mut().and_then(Client::play_mut).expect("they are in the world")
    }

    pub(crate) fn run(&mut self, ticks: u32) {
        for _ in 0..ticks {
            self.now += Duration::from_millis(50);
            let now = self.now;
            self.network.set_time(now);
            self.host.wait_for_workers();
            self.host.tick(&|| now);
            self.client.iter_mut().for_each(|client| client.step(&|| now, &self.intent));
            self.others.iter_mut().for_each(|client| client.step(&|| now, &Intent::default()));
            (self.intent.dig.pressed, self.intent.place.pressed) = (false, false);
        }
    }

    /// Returns how many ticks it took.
    #[track_caller]
    pub(crate) fn until(
        &mut self,
        what: &str,
        ticks_max: u32,
        mut holds: impl FnMut(&mut Self) -> bool,
    ) -> u32 {
        for ticks in 0..=ticks_max {
            if holds(self) {
                return ticks;
            }
            self.run(1);
        }
        panic!("it never came about that {what}");
    }

    /// Console commands, with `;` between them.
    #[track_caller]
    pub(crate) fn order(&mut self, lines: &str) {
        let replies = self.replies_to(lines);
        assert!(replies.iter().all(|reply| !reply.starts_with("error")), "{replies:?}");
        self.run(if self.client.is_some() { 3 } else { 0 });
    }

    pub(crate) fn replies_to(&mut self, lines: &str) -> Vec<String> {
        lines.split(';').for_each(|line| self.host.submit(line));
        self.until("the commands end", 5000, |rig| rig.host.pending_commands() == 0);
        self.host.take_replies()
    }

    pub(crate) fn has_play(&self) -> bool {
        self.client.as_ref().is_some_and(|client| client.play().is_some())
    }

    pub(crate) fn world(&mut self) -> &mut World {
        &mut self.host.sim().world
    }

    /// For edits between two ticks.
    pub(crate) fn ctx(&mut self) -> Ctx<'_> {
        self.host.sim().ctx(Cause::Console)
    }

    pub(crate) fn play(&mut self) -> &mut Play {
        self.client.as_mut().and_then(Client::play_mut).expect("the player is in the world")
    }

    /// On the server, without `loam:`.
    pub(crate) fn name_at(&mut self, pos: [i32; 3]) -> String {
        self.world().terrain().def_at(NodePos(pos.into())).name.replace("loam:", "")
    }

    pub(crate) fn count_nodes(&mut self, name: &str) -> usize {
        let (terrain, near) = (
            self.world().terrain(),
            Region::between(NodePos::new(-32, 0, -32), NodePos::new(31, 31, 31)),
        );
        let id = terrain.nodes.id(&format!("loam:{name}"));
        near.nodes().filter(|&pos| Some(terrain.map.node(pos).content) == id).count()
    }

    pub(crate) fn entities(&mut self, kind: &str) -> Vec<Entity> {
        self.world()
            .entities()
            .iter()
            .filter(|(_, it)| it.kind.ends_with(kind))
            .map(|(_, it)| it.clone())
            .collect()
    }

    pub(crate) fn health(&mut self) -> u16 {
        self.play().screen().vitals.health
    }

    /// The first slot of the main list that holds an item whose name ends so.
    pub(crate) fn slot_of(&mut self, item: &str) -> Option<u16> {
        let slots = self.play().inventory(Holder::Player)?.list(MAIN_LIST);
        slots
            .iter()
            .position(|slot| slot.as_ref().is_some_and(|it| it.name.ends_with(item)))
            .map(|at| at as u16)
    }

    pub(crate) fn count(&mut self, item: &str) -> u16 {
        let slots = self.play().inventory(Holder::Player).map_or(&[][..], |it| it.list(MAIN_LIST));
        slots.iter().flatten().filter(|it| it.name.ends_with(item)).map(|it| it.count).sum()
    }

    #[track_caller]
    pub(crate) fn take_up(&mut self, item: &str) {
        let slot = self.slot_of(item).unwrap_or_else(|| panic!("there is no {item}"));
        self.play().move_items(Move::SwapWithHotbar { slot: SlotRef::main(slot), hotbar: 0 });
        self.play().select(0);
    }

    pub(crate) fn look_at(&mut self, point: impl Into<DVec3>) {
        let look = Look::towards((point.into() - self.play().body().eye()).as_vec3());
        self.play().set_angles(look.yaw(), look.pitch());
    }

    /// Clicks the place button, and waits for what comes of it.
    pub(crate) fn click_on(&mut self, point: impl Into<DVec3>) {
        self.look_at(point);
        self.intent.place = Button::CLICK;
        self.run(8);
    }

    /// Straight there, and over whatever can be jumped.
    pub(crate) fn head_for(&mut self, point: DVec3, within: f64) {
        self.until(&format!("{point} is reached"), 4000, |rig| {
            let body = *rig.play().body();
            let left = (point - body.position).with_y(0.0).length();
            rig.look_at(point.with_y(body.eye().y));
            (rig.intent.walk, rig.intent.sprint) =
                (glam::Vec2::Y * left.min(1.0) as f32, left > 4.0);
            rig.intent.jump = body.stance.contains(loam_physics::Stance::AGAINST_WALL);
            left < within
        });
        self.intent = Intent::default();
    }

    /// The name of the one that the player is in.
    pub(crate) fn dimension(&mut self) -> String {
        let id = self.world().all_players().next().expect("she is there").1.dimension();
        self.world().within(id, |world| world.dimension_name().to_owned()).expect("it exists")
    }

    /// Where the client shows those of that model.
    pub(crate) fn seen(&mut self, name: &str) -> Vec<loam_protocol::Pose> {
        let is_meant = |figure: &_| matches!(figure, loam_protocol::Figure::Model { model, .. } if *model == format!("loam:{name}"));
        self.play()
            .entities()
            .filter(|(_, it)| is_meant(&it.appearance.figure))
            .map(|(_, it)| it.pose)
            .collect()
    }

    /// Digs through whatever is in the way, and then the node itself.
    pub(crate) fn mine(&mut self, pos: NodePos) {
        self.intent.dig = Button::HELD;
        self.until(&format!("{pos} is dug"), 1000, |rig| {
            rig.look_at(pos.centre());
            !rig.play().terrain().def_at(pos).pointable
        });
        self.intent.dig = Button::default();
        self.run(12);
    }

    /// Makes the item from the recipe book of the open form.
    #[track_caller]
    pub(crate) fn craft(&mut self, item: &str, times: usize) {
        let (content, before) = (self.play().content().clone(), self.count(item));
        let recipes = (0..)
            .zip(content.items.recipes())
            .filter(|(_, recipe)| recipe.output.name.ends_with(item));
        for (recipe, _) in recipes {
            (0..times).for_each(|_| self.play().move_items(Move::FillGrid { recipe, all: false }));
            self.play().move_items(Move::Craft { all: true });
            if self.count(item) > before {
                break;
            }
        }
        self.run(6);
        assert!(self.count(item) > before, "{item} could not be made");
    }
}
