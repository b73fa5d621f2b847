//! The steps of an import, in order.

use std::{
    collections::{BTreeMap, BTreeSet},
    fs::{self, File},
    ops::ControlFlow,
    path::{Path, PathBuf},
};

use anyhow::{Context, Result, ensure};
use loam_items::MAIN_LIST;
use loam_mapgen::Terrain;
use loam_sim::{DimensionState, PlayerRecord, Rows, TICKS_PER_DAY, WorldState};
use loam_store::{SavePoint, Store};
use tempfile::TempDir;

use crate::{
    Folders, Login, LuaGame, Setup,
    convert::{
        accounts,
        land::{self, Conversion, MapSummary},
        players,
        protection::{self, Owners},
        records, spawn, terrain,
    },
    files::write_durably,
    read::{
        inventory,
        settings::{Settings, read_file},
        world::{self, LuantiWorld},
    },
    report::{self, Report},
    target::Target,
};

/// The folder in the new world for the files that mods kept in the old one.
const KEPT_DIR: &str = "luanti";
/// In that folder: the folders in `worldmods/` that do not load under the program's own game, one on each line.
pub const MODS_OFF_FILE: &str = "mods_off.txt";
const STAND_INS_FILE: &str = "stand_ins.toml";
const SCRATCH_PREFIX: &str = ".importing-";

pub struct Import<'a> {
    pub src: &'a Path,
    /// The new world's folder, which appears only once it is complete.
    pub dest: &'a Path,
    /// The data folder of the server that is to have the accounts.
    pub data: Option<&'a Path>,
    /// With this, the world goes on under a Lua game, and gets no stand-ins.
    pub game: Option<&'a dyn LuaGame>,
    /// Gives the game's stand-in for a node. The flag says whether the node is known to hold items.
    pub node_stand_in: fn(&str, bool) -> Option<String>,
    /// Gives the game's stand-in for an item. The flag says whether the item is known to be a node.
    pub item_stand_in: fn(&str, bool) -> Option<String>,
    /// Is called with the number of blocks read, and their total if that is known. Returning
    /// `Break` cancels the import.
    pub progress: &'a dyn Fn(u64, Option<u64>) -> ControlFlow<()>,
}

impl Import<'_> {
    pub fn run(&self) -> Result<Report> {
        let (src, parent) = self.prepare_folders()?;
        let (scratch, _lock) = create_scratch(&parent)?;
        let (source, draft) =
            (LuantiWorld::open(&src, scratch.path())?, scratch.path().join("world"));
        let (target, mut report) =
            (self.game.map_or(Target::StandIns, Target::Lua), Report::default());
        let players = players::read(&source, target, &mut report)?;
        let (mut accounts, logins) = accounts::read(&source, target, &players, &mut report)?;
        let (bans, maps) = (protection::read_bans(&source)?, source.maps()?);
        report.players = players.len();
        report.player_names = players.iter().map(|it| it.name.clone()).collect();
        // If the server is running, or a mod is missing, fail now rather than after converting the map.
        accounts::unprotected(&[], self.data)?;
        report.notes.extend(source.copy_other_files(&draft.join(KEPT_DIR), target.is_lua())?);
        let environment = Settings::read(&src.join("env_meta.txt"))?;
        let mut config = terrain::config(&source)?;
        let (mut rows, mut finds_spawn) = (Rows::default(), false);
        if let Some(game) = self.game {
            let setup = game.set_up(Folders {
                src: &src,
                draft: &draft,
                dest: self.dest,
                data: self.data,
            })?;
            note_admin(&setup, &logins, &mut report);
            report.notes.extend(setup.notes);
            (config.game, report.game, finds_spawn) =
                (Some(setup.game), Some(setup.description), setup.finds_spawn);
            let bans = if self.data.is_some() { &bans[..] } else { &[] };
            rows = game.rows(&records::read(&source, &environment, logins, bans)?);
        } else {
            note_what_needs_mods(&source, &players, &mut report)?;
            turn_mods_off(&draft.join(KEPT_DIR))?;
            terrain::follow(&source, &mut config.generator.params, &mut report)?;
        }

        let store = Store::open(&draft, config.clone())?;
        let [now, cleared_at] =
            ["game_time", "last_clear_objects_time"].map(|it| environment.number(it).unwrap_or(0));
        let mut owners = Owners::default();
        owners.read_areas(&source)?;
        let conversion = Conversion { target, now, cleared_at };
        let mut summary = land::convert(maps, &store, owners, conversion, self.progress)?;
        for player in &players {
            summary.count_items(inventory::stacks(&player.inventory));
        }
        let banned = bans.iter().filter_map(|it| it.name.as_ref());
        accounts::add_missing(
            &mut accounts,
            players.iter().map(|it| &it.name).chain(summary.owners.names()).chain(banned),
        );
        report.reserved = accounts::unprotected(&accounts, self.data)?;

        let is_void = config.generator.params.terrain == Terrain::Void;
        let spawn = if finds_spawn { None } else { spawn::choose(&store, &summary, is_void)? };
        // Under their game, the mods themselves go on guarding what is owned.
        if !target.is_lua() {
            self.choose_stand_ins(&summary, &draft, &mut report)?;
            std::mem::take(&mut summary.owners).store_in(&mut rows, &mut report);
        }
        let state = WorldState { spawn, rows, ..finish(summary, &environment, &mut report) };
        store.write(SavePoint { state, players, ..SavePoint::default() })?;
        drop(store);
        config.reserved_players.clone_from(&report.reserved);
        config.write(&draft)?;
        // The database keeps a copy of that file, from which a repair would put it back.
        Store::open(&draft, config)?;

        match self.data {
            Some(data) => accounts::add_to_server(accounts, &bans, data, &mut report)?,
            None if bans.is_empty() => {}
            None => report.server_notes.push(
                "Banned names are reserved. Addresses are banned only by an import with --data."
                    .to_owned(),
            ),
        }
        write_durably(&draft.join(report::REPORT_FILE), &report.in_full())?;
        loam_store::rename(&draft, &std::path::absolute(self.dest)?)?;
        Ok(report)
    }

    /// Reports all stand-ins, and writes those of nodes that hold items, since the game sees only names and
    /// cannot tell which those are.
    fn choose_stand_ins(
        &self,
        summary: &MapSummary,
        world: &Path,
        report: &mut Report,
    ) -> Result<()> {
        report.nodes = report::kinds(summary.node_counts(), |name| {
            (self.node_stand_in)(name, summary.containers.contains(name))
        });
        report.items = report::kinds(summary.items.clone(), |name| {
            (self.item_stand_in)(name, summary.has_node(name))
        });
        let stand_in = self.node_stand_in;
        let differing =
            summary.containers.iter().filter(|name| stand_in(name, true) != stand_in(name, false));
        let table =
            BTreeMap::from_iter(differing.filter_map(|name| Some((name, stand_in(name, true)?))));
        if table.is_empty() {
            return Ok(());
        }
        let text = format!("# These hold items, and so must open.\n{}", toml::to_string(&table)?);
        write_durably(&world.join(STAND_INS_FILE), &text)
    }

    /// Returns the old world's real path, and the folder that the new one will be in.
    fn prepare_folders(&self) -> Result<(PathBuf, PathBuf)> {
        let is_free = self.dest.symlink_metadata().is_err();
        ensure!(is_free, "{} exists already; name a new folder", self.dest.display());
        let dest = std::path::absolute(self.dest)?;
        let parent = dest.parent().context("the new world needs a folder to be in")?;
        let existing = parent.ancestors().find_map(|it| it.canonicalize().ok()).unwrap_or_default();
        let src = self.src.canonicalize().with_context(|| self.src.display().to_string())?;
        ensure!(
            world::is_world(&src),
            "{} is not a Luanti world: it has no world.mt",
            src.display()
        );
        let data = self.data.map(std::path::absolute).transpose()?;
        ensure!(
            data.is_none_or(|it| !it.starts_with(&dest) && !it.starts_with(&src)),
            "the server's data folder cannot be in either world; import into DATA/worlds/main"
        );
        ensure!(!existing.starts_with(&src), "the new world cannot be inside the old one");
        fs::create_dir_all(parent).with_context(|| parent.display().to_string())?;
        Ok((src, parent.to_owned()))
    }
}

fn finish(summary: MapSummary, environment: &Settings, report: &mut Report) -> WorldState {
    let MapSummary { read, names, unplaced_entities, mut damaged, unread, .. } = summary;
    damaged.sort();
    (report.blocks, report.damaged) = (read - damaged.len() as u64, [unread, damaged].concat());
    let seconds = environment.number("game_time").unwrap_or(0);
    let overworld =
        DimensionState { name: "overworld".to_owned(), unplaced_entities, ..Default::default() };
    WorldState {
        names,
        game_time: records::ticks(seconds),
        day_time: environment.number::<u32>("time_of_day").map(|it| it % TICKS_PER_DAY),
        dimensions: vec![overworld],
        ..WorldState::default()
    }
}

fn turn_mods_off(kept: &Path) -> Result<()> {
    let mods = fs::read_dir(kept.join("worldmods")).into_iter().flatten().flatten();
    let mut lines =
        Vec::from_iter(mods.map(|it| it.file_name().to_string_lossy().into_owned() + "\n"));
    lines.sort();
    fs::create_dir_all(kept)?;
    let heading =
        "# These mods in worldmods/ were made for another game. Remove a line to turn one on.\n";
    write_durably(&kept.join(MODS_OFF_FILE), &format!("{heading}{}", lines.concat()))
}

/// Notes what Luanti acted on and Loam's own game does not, which an operator would miss.
fn note_what_needs_mods(
    source: &LuantiWorld,
    players: &[PlayerRecord],
    report: &mut Report,
) -> Result<()> {
    if read_file(&source.dir.join(records::FORCE_LOADED_FILE))?.iter().any(u8::is_ascii_digit) {
        report
            .notes
            .push("The blocks in force_loaded.txt are not kept loaded; see /forceload.".to_owned());
    }
    let lists = players
        .iter()
        .flat_map(|it| it.inventory.lists())
        .filter(|(_, slots)| slots.iter().any(Option::is_some));
    let lists = BTreeSet::from_iter(lists.map(|(name, _)| name).filter(|&it| it != MAIN_LIST));
    if !lists.is_empty() {
        report.notes.push(format!(
            "Players also have items in the lists {lists:?}. They get them with /unpack."
        ));
    }
    Ok(())
}

/// Luanti's admin has privileges that are not stored. The setting may be of any world, so it grants nothing.
fn note_admin(setup: &Setup, logins: &[Login], report: &mut Report) {
    let admin = logins.iter().find(|it| setup.admin.as_deref() == Some(it.name.as_str()));
    if let Some(Login { name, .. }) =
        admin.filter(|it| !it.privileges.iter().any(|it| it == "server"))
    {
        report.server_notes.push(format!(
            "Luanti's setting `name` made {name} the admin. On a server, `grant {name} server` does that."
        ));
    }
}

/// Makes a scratch folder, and locks it. The scratch folders of imports that were killed are
/// deleted.
fn create_scratch(parent: &Path) -> Result<(TempDir, File)> {
    for entry in fs::read_dir(parent)?.flatten() {
        let is_scratch = entry.file_name().to_string_lossy().starts_with(SCRATCH_PREFIX);
        if is_scratch && File::open(entry.path().join("lock")).is_ok_and(|it| it.try_lock().is_ok())
        {
            fs::remove_dir_all(entry.path())?;
        }
    }
    let scratch = tempfile::Builder::new().prefix(SCRATCH_PREFIX).tempdir_in(parent)?;
    let lock = File::create(scratch.path().join("lock"))?;
    lock.lock()?;
    Ok((scratch, lock))
}
