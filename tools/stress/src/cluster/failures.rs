//! Single failures, each with what must follow from it.

use std::{
    fs,
    path::Path,
    time::{Duration, Instant},
};

use anyhow::{Context, Result, ensure};
use loam_client::ClientState;
use loam_protocol::{Credential, Password};
use loam_sim::DimensionId;
use loam_store::Store;
use loam_voxel::{NodePos, Region};
use serde_json::{Value, json};

use super::{
    LEASE,
    ledger::has_note,
    lobby,
    machines::{Fault, Machine},
    services::{agent, get},
    site::{Reply, SERVERS, Site},
};
use crate::{crash::WORLDS, land};

/// Each start of its world adds a mark to a file of its own.
const COUNTING_MOD: &str =
    r#"local file = io.open(core.get_worldpath() .. "/starts", "a") file:write("x") file:close()"#;

#[derive(Clone, Copy, clap::ValueEnum)]
pub(super) enum Failure {
    /// A world's server is killed, and its disk is gone
    OwnerKilled,
    /// It is paused between an upload and its commit, until another has taken over
    OwnerPaused,
    /// It is cut off from the other machines
    OwnerPartitioned,
    /// Two of etcd's three members are killed
    QuorumLost,
    /// The store does not answer
    StoreDown,
    /// A world with a pack and a mod is taken over
    WorldFiles,
    /// One of a world's objects is damaged, and then missing, and the world is put back from a copy
    ObjectDamaged,
    /// Rooms of one name, registrations of one name, and uses of one ticket, all at once
    Races,
    /// Players on three servers talk, are given rights, and are banned
    Ban,
    /// Each server in turn is drained and started again, and the network is backed up
    Upgrade,
}

impl Failure {
    pub(super) fn run(self, root: &Path, world_mb: u32, rng: &mut fastrand::Rng) -> Result<Value> {
        let settings: &[&str] = match self {
            Self::OwnerKilled
            | Self::OwnerPartitioned
            | Self::Ban
            | Self::Upgrade
            | Self::Races => &[],
            Self::StoreDown => &["cluster.unsaved_max_s=35"],
            _ => &[LEASE],
        };
        let mut site = Site::start(root, settings, |data| match self {
            Self::OwnerKilled => generate(&data.join("worlds/large"), world_mb),
            Self::WorldFiles => add_files(&data.join("worlds").join(WORLDS[1])),
            _ => Ok(()),
        })?;
        let mut figures = match self {
            Self::OwnerKilled => owner_killed(&mut site, rng),
            Self::OwnerPaused => owner_paused(&mut site),
            Self::OwnerPartitioned => owner_partitioned(&mut site, rng),
            Self::QuorumLost => quorum_lost(&mut site, rng),
            Self::StoreDown => store_down(&mut site, rng),
            Self::WorldFiles => world_files(&mut site),
            Self::ObjectDamaged => object_damaged(&mut site),
            Self::Races => lobby::races(&mut site),
            Self::Ban => lobby::ban(&mut site),
            Self::Upgrade => lobby::upgrade(&mut site, rng),
        }?;
        site.verify()?;
        figures["workload"] = "cluster".into();
        Ok(figures)
    }
}

pub(super) fn expect_refusal(reply: Reply, words: &str) -> Result<()> {
    ensure!(
        reply.as_ref().is_err_and(|it| it.contains(words)),
        "a refusal with {words:?} was due, and the answer is {reply:?}"
    );
    Ok(())
}

fn owner_killed(site: &mut Site, rng: &mut fastrand::Rng) -> Result<Value> {
    site.order(0, &["room create large"])?;
    // The first server has a copy of each world from before the network, so it must be the one that dies.
    site.order(0, &["cluster move main one", "cluster move large one"])?;
    let world_mb = land::folder_bytes(&site.servers[0].dir.join("worlds/large"))? as f64 / 1e6;
    site.add_bots(rng)?;
    site.save_note(0)?;
    let (began, mut notes) = (Instant::now(), Vec::new());
    while began.elapsed() < Duration::from_secs(6) {
        let ((note, line), at) = (site.ledgers[0].next()?, Instant::now());
        site.order(0, &[&line])?;
        notes.push((note, at));
    }
    let killed_at = Instant::now();
    site.servers[0].suffer(Fault::Destroyed)?;
    site.await_host("large")?;
    let world_back_s = killed_at.elapsed().as_secs_f64();
    site.await_moves()?;
    let players_back_s = killed_at.elapsed().as_secs_f64();
    let data = site.export()?;
    let store = Store::open_to_read(&data.path().join("worlds/main"))?;
    let kept: Vec<_> =
        notes.iter().map(|&(note, _)| has_note(&store, note)).collect::<Result<_>>()?;
    let count = kept.iter().take_while(|&&it| it).count();
    ensure!(
        count > 0 && !kept[count..].contains(&true),
        "of the notes in order, these were kept: {kept:?}"
    );
    let lost_s = (killed_at - notes[count - 1].1).as_secs_f64();
    Ok(
        json!({ "world_mb": world_mb, "world_back_s": world_back_s, "players_back_s": players_back_s, "lost_s": lost_s }),
    )
}

/// No bots play, so nothing would mend a head that the old owner had overwritten.
fn owner_paused(site: &mut Site) -> Result<Value> {
    let old = site.await_host(WORLDS[0])?;
    site.save_note(0)?;
    // The upload waits for the store, which answers it only once the owner stands still.
    site.services.store.suffer(Fault::Paused)?;
    let (late_note, late_save) = site.begin_note(old, 0)?;
    site.play(Duration::from_millis(1500))?;
    site.servers[old].suffer(Fault::Paused)?;
    site.services.store.recover()?;
    site.save_note(0)?;
    site.servers[old].recover()?;
    let reply = site.answer(late_save)?;
    ensure!(
        !site.ledgers[0].settle(late_note, &reply),
        "the old owner has reported a save after the takeover"
    );
    let aside = site.servers[old].dir.join("cluster/set-aside").join(WORLDS[0]);
    site.until("the old owner has set its copy aside", |_| Ok(aside.exists()))?;
    let data = site.export()?;
    ensure!(
        !has_note(&Store::open_to_read(&data.path().join("worlds/main"))?, late_note)?,
        "the old owner's commit was accepted"
    );
    Ok(json!({}))
}

fn owner_partitioned(site: &mut Site, rng: &mut fastrand::Rng) -> Result<Value> {
    site.add_bots(rng)?;
    site.save_note(0)?;
    let (old, began) = (site.await_host(WORLDS[0])?, Instant::now());
    site.servers[old].suffer(Fault::Partitioned)?;
    site.until("the owner freezes", |site| {
        Ok(site.servers[old].log().contains("The world is frozen"))
    })?;
    let frozen_s = began.elapsed().as_secs_f64();
    ensure!(
        site.host_of(WORLDS[0])? == Some(old),
        "the network had given the owner up before it froze"
    );
    ensure!(!is_running(site, old, WORLDS[0])?, "the frozen world goes on");
    site.await_host(WORLDS[0])?;
    let taken_over_s = began.elapsed().as_secs_f64();
    site.await_moves()?;
    site.save_note(0)?;
    site.servers[old].recover()?;
    site.await_servers()?;
    site.await_moves()?;
    Ok(json!({ "frozen_s": frozen_s, "taken_over_s": taken_over_s }))
}

fn quorum_lost(site: &mut Site, rng: &mut fastrand::Rng) -> Result<Value> {
    site.order(
        1,
        &[
            &format!("room create pinned {}?seed=1", site.root.join("outside").display()),
            "room create match ?mode=ctf",
        ],
    )?;
    site.add_bots(rng)?;
    let [main, pinned, arena] =
        [site.await_host(WORLDS[0])?, site.await_host("pinned")?, site.await_host("match")?];
    site.services.etcd[..2].iter_mut().try_for_each(|it| it.suffer(Fault::Killed))?;
    let (note, line) = site.ledgers[0].next()?;
    site.order(main, &[&line])?;
    site.ledgers[0].expect(note);
    site.until("the world freezes", |site| Ok(site.health(main)?.contains("main is frozen")))?;
    site.until("all know", |site| {
        Ok((0..SERVERS.len()).all(|it| site.health(it).is_ok_and(|it| it.contains("etcd"))))
    })?;
    ensure!(!is_running(site, main, WORLDS[0])?, "the frozen world goes on");
    ensure!(
        is_running(site, pinned, "pinned")? && is_running(site, arena, "match")?,
        "a match or a pinned world stands still"
    );
    expect_refusal(site.ask(main, &[format!("cluster move other {}", SERVERS[main])])?, "")?;
    let credential = Credential::Password(Password("a long password".to_owned()));
    site.visitors.push(site.client(0, "newcomer", |it| it.credential = credential)?);
    site.until("the registration is refused", |site| {
        ensure!(site.visitors[0].lobby().is_none(), "a name was registered with no quorum");
        Ok(matches!(site.visitors[0].state(), ClientState::Ended(_)))
    })?;
    site.services.etcd.iter_mut().try_for_each(Machine::recover)?;
    site.await_servers()?;
    site.await_moves()?;
    site.save_note(0).map(|()| json!({}))
}

fn store_down(site: &mut Site, rng: &mut fastrand::Rng) -> Result<Value> {
    site.add_bots(rng)?;
    let host = site.await_host(WORLDS[0])?;
    site.services.store.suffer(Fault::CutOff)?;
    let (note, save) = site.begin_note(host, 0)?;
    expect_refusal(site.answer(save)?, "the store at")?;
    site.ledgers[0].expect(note);
    site.until("there is an alarm", |site| {
        Ok(site.health(host)?.contains("main cannot save to the store"))
    })?;
    site.await_moves()?;
    expect_refusal(
        site.ask(host, &[format!("cluster move main {}", SERVERS[(host + 1) % SERVERS.len()])])?,
        "cannot move",
    )?;
    site.until("the world freezes", |site| Ok(site.health(host)?.contains("main is frozen")))?;
    ensure!(!is_running(site, host, WORLDS[0])?, "the frozen world goes on");
    // The note is on that server's disk alone, and must outlast the process.
    site.servers[host].suffer(Fault::Killed)?;
    let store = Store::open_to_read(&site.servers[host].dir.join("worlds/main"))?;
    ensure!(has_note(&store, note)?, "local saves have not gone on");
    drop(store);
    let others = (0..SERVERS.len()).filter(|&it| it != host);
    others.clone().try_for_each(|it| site.servers[it].suffer(Fault::Killed))?;
    site.bots.clear();
    site.services.store.recover()?;
    site.play(Duration::from_secs(11))?;
    site.servers[host].recover()?;
    site.save_note(0).map(|()| json!({}))
}

fn world_files(site: &mut Site) -> Result<Value> {
    let starts = |site: &Site, server: usize| {
        fs::read(site.servers[server].dir.join("worlds/other/luanti/starts"))
    };
    site.order(0, &["cluster move other one"])?;
    site.save_note(1)?;
    let before = starts(site, 0)?.len();
    site.servers[0].suffer(Fault::Destroyed)?;
    let host = site.await_host(WORLDS[1])?;
    ensure!(starts(site, host)?.len() == before + 1, "the mod's own file has not come along");
    let said = site.order(
        host,
        &["room join other", "function own", "function extra:packed", "getnode 0 30 0"],
    )?;
    ensure!(said.contains("loam:planks"), "the functions have not come along: {said}");
    Ok(json!({}))
}

fn object_damaged(site: &mut Site) -> Result<Value> {
    site.order(0, &["room close other"])?;
    fs::rename(site.export()?.path().join("worlds/other"), site.root.join("before"))?;
    site.servers.iter().for_each(|it| _ = fs::remove_dir_all(it.dir.join("worlds/other")));
    // The store's file server reaches the same objects, and asks for no signature.
    let list = |path: &str| -> Result<Vec<Value>> {
        let page: Value =
            serde_json::from_str(&get(&format!("http://{}:8888{path}/", site.services.store.ip))?)?;
        page["Entries"].as_array().cloned().context("the folder is empty")
    };
    let path_of = |entry: &Value| entry["FullPath"].as_str().unwrap_or_default().to_owned();
    let network = path_of(&list("/buckets/loam")?[0]);
    let newest = |it: &Value| {
        (
            it["FileSize"].as_u64() > Some(4096),
            path_of(it).rsplit('/').next().and_then(|it| it.split('-').next()?.parse::<u64>().ok()),
        )
    };
    let object = list(&format!("{network}/other"))?
        .into_iter()
        .max_by_key(newest)
        .context("there is no object")?;
    let url = format!("http://{}:8888{}", site.services.store.ip, path_of(&object));
    agent().put(&url).send("damage")?;
    expect_refusal(site.ask(0, &["room create other"])?, "is damaged")?;
    agent().delete(&url).call()?;
    expect_refusal(site.ask(0, &["room create other"])?, "is missing")?;
    ensure!(
        site.servers.iter().all(|it| !it.dir.join("worlds/other").exists()),
        "a world was made in its place"
    );
    let (backup, dir) = (site.root.join("before"), site.servers[1].dir.join("worlds/other"));
    site.order(1, &["world delete other"])?;
    site.until("it is deleted", |site| Ok(!site.order(1, &["world list"])?.contains("other")))?;
    fs::create_dir_all(site.servers[1].dir.join("worlds"))?;
    fs::rename(backup, dir)?;
    site.order(1, &["room create other", "cluster move other three"])?;
    Ok(json!({}))
}

/// Whether a command that is scheduled for the next ticks runs.
fn is_running(site: &mut Site, server: usize, room: &str) -> Result<bool> {
    let (join, score) = (format!("room join {room}"), format!("probe{}", fastrand::u32(..)));
    site.order(server, &[&join, &format!("schedule 2 scoreboard add {score}")])?;
    site.play(Duration::from_secs(1))?;
    Ok(site.order(server, &[&join, "scoreboard list"])?.contains(&score))
}

fn generate(dir: &Path, megabytes: u32) -> Result<()> {
    const EDGE: i32 = 400;
    let mut world = land::open_game(dir, None, 0)?;
    for square in 0.. {
        if land::folder_bytes(dir)? >= u64::from(megabytes) * 1_000_000 {
            break;
        }
        let corner = NodePos::new(square % 16 * EDGE, -112, square / 16 * EDGE);
        world.pregenerate(
            DimensionId::OVERWORLD,
            Region::between(corner, corner.offset(EDGE - 1, 239, EDGE - 1)),
            |_| {},
        )?;
        world.save()?;
    }
    Ok(())
}

fn add_files(world: &Path) -> Result<()> {
    for (path, text) in [
        ("functions/own.loamfn", "setnode 0 30 0 loam:stone"),
        ("packs/extra/functions/packed.loamfn", "setnode 0 30 0 loam:planks"),
        ("luanti/worldmods/counter/init.lua", COUNTING_MOD),
    ] {
        let path = world.join(path);
        fs::create_dir_all(path.parent().context("no folder")?)?;
        fs::write(path, text)?;
    }
    Ok(())
}
