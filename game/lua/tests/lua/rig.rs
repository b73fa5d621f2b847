//! A Lua game on a real host, with a mod that lets the console run Lua.

use std::{fs, io, path::Path, sync::Arc, time::Duration};

use glam::DVec3;
use loam_client::{Button, Client, Intent, Options, Play};
use loam_host::{Host, Settings, WorldSpec};
use loam_items::{Grid, Holder, MAIN_LIST, Move, SlotRef};
use loam_lua::WithLuaGames;
use loam_net::{Conditions, PretendNetwork};
use loam_physics::Look;
use loam_protocol::{Credential, Form, Password};
use loam_survival::Survival;
use tempfile::TempDir;

const DEBIAN_MODS: &str = "/usr/share/games/minetest/mods";
/// Grass whose top is at y = 8, at noon.
const MEADOW: &str = "mg_name = flat\nmg_flags = nocaves, nodungeons, nodecorations, noores, nobiomes\n\
    fixed_map_seed = 1\ntime_speed = 0\nworld_start_time = 12000\nstatic_spawnpoint = 0, 9, 0\n";
pub(crate) const PROBE: &str = r#"
    V = vector.new
    core.register_chatcommand("lua", {func = function(_, code)
        local is_done, result = pcall(assert(loadstring(code)))
        return is_done, "= " .. tostring(result)
    end})"#;

pub(crate) struct Rig {
    pub(crate) host: Host,
    network: PretendNetwork,
    /// The last is the one that acts.
    clients: Vec<Client>,
    pub(crate) intent: Intent,
    now: Duration,
    pub(crate) dir: TempDir,
}

pub(crate) fn write(path: &Path, text: &str) {
    fs::create_dir_all(path.parent().expect("it is in a folder")).expect("the folder is made");
    fs::write(path, text).expect("the file is written");
}

pub(crate) fn copy(from: &Path, to: &Path) -> io::Result<()> {
    if from.is_file() {
        return fs::copy(from, to).map(drop);
    }
    fs::create_dir_all(to)?;
    fs::read_dir(from)?.flatten().try_for_each(|it| copy(&it.path(), &to.join(it.file_name())))
}

/// A data folder whose world has `code` as the mod `test`, and these of Debian's mods.
pub(crate) fn folder(code: &str, settings: &str, mods: &[&str]) -> TempDir {
    let dir = TempDir::new().expect("there is a folder for temporary files");
    let world = dir.path().join("world/luanti");
    write(&world.join("minetest.conf"), &format!("{MEADOW}{settings}"));
    write(&world.join("worldmods/probe/init.lua"), PROBE);
    write(&world.join("worldmods/test/init.lua"), code);
    write(&world.join("worldmods/test/mod.conf"), "depends = default, probe");
    for name in mods {
        copy(&Path::new(DEBIAN_MODS).join(name), &world.join("worldmods").join(name))
            .expect("Debian's mod is installed");
    }
    dir
}

/// With a file `bundled` in the folder, the world has that game.
pub(crate) fn open_host(dir: &Path, network: &PretendNetwork) -> Result<Host, String> {
    let mut settings =
        Settings { data: Some(loam_store::DataFolder::at(dir)), ..Settings::default() };
    (settings.accounts.guests, settings.backup.every_minutes) = (loam_host::Guests::Loopback, 0);
    let mut world = WorldSpec::new(dir.join("world"));
    match dir.join("bundled").exists() {
        true => world.terrain = Some(loam_mapgen::Terrain::Flat),
        false => world.game = Some("minetest_game".to_owned()),
    }
    Host::open(Arc::new(WithLuaGames(Survival)), &world, settings, Box::new(network.clone()))
        .map_err(|it| it.to_string())
}

impl Rig {
    pub(crate) fn new(code: &str) -> Self {
        Self::open(folder(code, "", &[]))
    }

    /// The blocks around the origin are active.
    pub(crate) fn open(dir: TempDir) -> Self {
        let network = PretendNetwork::new(1);
        let host = open_host(dir.path(), &network).unwrap_or_else(|cause| panic!("{cause}"));
        let mut rig = Self {
            host,
            network,
            clients: Vec::new(),
            intent: Intent::default(),
            now: Duration::ZERO,
            dir,
        };
        rig.until("the host is ready", 200, |rig| rig.host.is_ready());
        rig.lua("for x = -1, 0 do for z = -1, 0 do core.forceload_block(V(x, 9, z), true) end end");
        rig.wait_for("core.compare_block_status(V(-1, 9, -1), 'active') and core.compare_block_status(V(0, 9, 0), 'active')");
        rig
    }

    pub(crate) fn close(self) -> TempDir {
        self.host.close().expect("the world is saved");
        self.dir
    }

    pub(crate) fn restart(self) -> Self {
        Self::open(self.close())
    }

    pub(crate) fn join(&mut self, name: &str) {
        self.join_speaking(name, "");
    }

    pub(crate) fn join_speaking(&mut self, name: &str, language: &str) {
        self.join_with(name, |options| options.language = language.to_owned());
    }

    /// With an account, and not as a guest.
    pub(crate) fn log_in(&mut self, name: &str) {
        let password = Password("correct horse".to_owned());
        self.join_with(name, |options| options.credential = Credential::Password(password));
    }

    fn join_with(&mut self, name: &str, change: impl FnOnce(&mut Options)) {
        let link = self
            .network
            .connect(Conditions { delay: Duration::from_millis(25), ..Conditions::default() });
        let mut options = Options::headless(name.parse().expect("it is a name"), 32);
        change(&mut options);
        self.clients.push(Client::new(link, options));
        self.until("the land has come", 1000, |rig| {
            rig.clients.last().and_then(Client::play).is_some_and(Play::is_view_complete)
        });
        self.lua(&format!("{name} = core.get_player_by_name('{name}')"));
        self.run(10);
    }

    pub(crate) fn run(&mut self, ticks: u32) {
        for _ in 0..ticks {
            self.now += Duration::from_millis(50);
            let (now, idle) = (self.now, Intent::default());
            self.network.set_time(now);
            self.host.wait_for_workers();
            self.host.tick(&|| now);
            for (age, client) in self.clients.iter_mut().rev().enumerate() {
                client.step(&|| now, if age == 0 { &self.intent } else { &idle });
            }
            (self.intent.dig.pressed, self.intent.place.pressed) = (false, false);
        }
    }

    #[track_caller]
    pub(crate) fn until(
        &mut self,
        what: &str,
        ticks_max: u32,
        mut holds: impl FnMut(&mut Self) -> bool,
    ) {
        for _ in 0..=ticks_max {
            if holds(self) {
                return;
            }
            self.run(1);
        }
        panic!("it never came about that {what}");
    }

    #[track_caller]
    pub(crate) fn wait_for(&mut self, condition: &str) {
        self.until(condition, 3000, |rig| rig.eval(&format!("({condition}) and true")) == "true");
    }

    pub(crate) fn command(&mut self, line: &str) -> String {
        self.host.submit(line);
        self.until("the command ends", 5000, |rig| rig.host.pending_commands() == 0);
        self.host.take_replies().join("\n")
    }

    #[track_caller]
    pub(crate) fn lua(&mut self, code: &str) -> String {
        let reply =
            self.command(&format!("lua {}", Vec::from_iter(code.split_whitespace()).join(" ")));
        reply.strip_prefix("=").unwrap_or_else(|| panic!("{code}: {reply}")).trim().to_owned()
    }

    #[track_caller]
    pub(crate) fn eval(&mut self, expression: &str) -> String {
        self.lua(&format!("return {expression}"))
    }

    pub(crate) fn name_at(&mut self, [x, y, z]: [i32; 3]) -> String {
        self.eval(&format!("core.get_node(V({x}, {y}, {z})).name"))
    }

    /// A list of the node's, as item strings with commas between them, without empty slots.
    pub(crate) fn held_at(&mut self, [x, y, z]: [i32; 3], list: &str) -> String {
        self.lua(&format!(
            "local found = {{}} for _, it in ipairs(core.get_meta(V({x}, {y}, {z})):get_inventory():get_list('{list}')) do
                found[#found + 1] = not it:is_empty() and it:to_string() or nil end return table.concat(found, ',')"
        ))
    }

    pub(crate) fn play(&mut self) -> &mut Play {
        self.clients.last_mut().and_then(Client::play_mut).expect("the player is in the world")
    }

    /// As the client sees it.
    pub(crate) fn count(&mut self, item: &str) -> u16 {
        let slots = self.play().inventory(Holder::Player).map_or(&[][..], |it| it.list(MAIN_LIST));
        slots.iter().flatten().filter(|it| it.name == item).map(|it| it.count).sum()
    }

    #[track_caller]
    pub(crate) fn slot_of(&mut self, item: &str) -> SlotRef {
        let slots = self.play().inventory(Holder::Player).expect("it has come").list(MAIN_LIST);
        let found = slots.iter().position(|slot| slot.as_ref().is_some_and(|it| it.name == item));
        SlotRef::main(found.unwrap_or_else(|| panic!("there is no {item}")) as u16)
    }

    /// A slot of the open form's first grid whose list is called so.
    #[track_caller]
    pub(crate) fn shown(&mut self, list: &str, holder: Holder, index: u16) -> SlotRef {
        let form = self.play().screen().form.clone().expect("a form is open");
        let is_wanted =
            |grid: &Grid| grid.holder == holder && grid.list.split('#').next() == Some(list);
        let grid = Form::reachable_grids(Some(&form)).into_iter().find(is_wanted);
        grid.and_then(|grid| grid.slots().nth(index.into()))
            .unwrap_or_else(|| panic!("the form has no {list}"))
    }

    pub(crate) fn gesture(&mut self, gesture: Move) {
        self.play().move_items(gesture);
        self.run(4);
    }

    #[track_caller]
    pub(crate) fn take_up(&mut self, item: &str) {
        let slot = self.slot_of(item);
        assert!(slot.index < 8, "{item} is not in the hotbar");
        self.play().select(slot.index as u8);
        self.run(3);
    }

    pub(crate) fn look_at(&mut self, point: impl Into<DVec3>) {
        let look = Look::towards((point.into() - self.play().body().eye()).as_vec3());
        self.play().set_angles(look.yaw(), look.pitch());
        self.run(2);
    }

    pub(crate) fn click_on(&mut self, point: impl Into<DVec3>) {
        self.look_at(point);
        self.intent.place = Button::CLICK;
        self.run(12);
    }

    pub(crate) fn punch(&mut self, point: impl Into<DVec3>) {
        self.look_at(point);
        self.intent.dig = Button::CLICK;
        self.run(12);
    }

    #[track_caller]
    pub(crate) fn dig(&mut self, pos: [i32; 3]) {
        // Low enough for a plant, whose box does not reach its middle.
        self.look_at(glam::IVec3::from(pos).as_dvec3() - DVec3::Y * 0.35);
        self.intent.dig = Button::HELD;
        self.until("the node is dug", 400, |rig| {
            !rig.play().terrain().def_at(loam_voxel::NodePos(pos.into())).pointable
        });
        self.intent.dig = Button::default();
        self.run(8);
    }

    /// Lays one of each item into its cell of the grid, and takes all that it makes.
    pub(crate) fn craft(&mut self, cells: &[(u16, &str)]) {
        self.play().open_inventory();
        for &(cell, item) in cells {
            let (from, to) = (self.slot_of(item), self.shown("craft", Holder::Player, cell));
            [Move::Click(from.clone()), Move::SplitClick(to), Move::Click(from)]
                .into_iter()
                .for_each(|it| self.gesture(it));
        }
        let preview = self.shown("craftpreview", Holder::Player, 0);
        self.gesture(Move::Send(preview));
        self.close_form();
    }

    pub(crate) fn close_form(&mut self) {
        self.play().close_form();
        self.run(6);
    }
}
