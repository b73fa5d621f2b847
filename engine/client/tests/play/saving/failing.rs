//! Power cuts, a full disk and failed writes.

use std::time::Duration;

use loam_host::Settings;
use loam_items::{Move, SlotRef};
use loam_store::{AccountStore, RowChange, Sanction, Seed, Store, Table, WorldConfig};
use loam_voxel::NodePos;
use tempfile::TempDir;

use super::{CHEST, count, disk::Disk, in_chest, log};
use crate::rig::Rig;

const MARK: NodePos = NodePos::new(20, 12, 20);

/// A new world, on a disk that has watched it from the start.
fn on_watched_disk(settings: Settings) -> (Rig, Disk) {
    let dir = TempDir::new().expect("there is a folder for temporary files");
    let disk = Disk::watch(dir.path());
    (Rig::new().crash_into(dir).restart_with(settings), disk)
}

/// What a restart would find: the mark's `param2`, and the items that the chest and the players hold.
fn found_in(image: &TempDir) -> (u8, u16) {
    let config = WorldConfig::read(image.path()).expect("it is whole").expect("it is there");
    let store = Store::open(image.path(), config).expect("the world opens");
    let block =
        |pos: NodePos| store.read_block(pos.block()).expect("it is sound").expect("it is there");
    let chest =
        block(CHEST).extras.metadata.get(&CHEST.local()).map_or(0, |it| count(&it.inventory));
    let carried: u16 =
        store.read_players().expect("they are sound").iter().map(|it| count(&it.inventory)).sum();
    (block(MARK).block.node(MARK.local()).param2, chest + carried)
}

/// How many of 30 power cuts lose something that was reported saved.
fn losses_in_power_cuts(skips_syncs: bool) -> usize {
    let ((mut rig, disk), mut rng) =
        (on_watched_disk(crate::rig::settings()), fastrand::Rng::with_seed(3));
    rig.order("setnode 0 9 2 chest");
    let seat = rig.join("ann");
    rig.open_chest(seat);
    rig.expect("save", &["saved"]);
    disk.state().skips_syncs = skips_syncs;
    let (mut saved, mut losses) = (0, 0);
    for mark in 1..=30 {
        rig.order(&format!("setnode 20 12 20 lamp {mark}"));
        for slot in [SlotRef::main(rng.u16(..2)), in_chest(rng.u16(..2))] {
            rig.shift(seat, Move::SplitClick(slot));
        }
        if rng.bool() {
            rig.expect("save", &["saved"]);
            saved = mark;
        }
        // This sets off the autosave, which turns the log into a table.
        if mark == 15 {
            for _ in 0..300 {
                rig.now += Duration::from_secs(1);
                rig.tick();
            }
        }
        let (found, items) = found_in(&disk.after_power_cut());
        assert!(items == 55 && found <= mark, "cut {mark}: mark {found}, {items} items");
        losses += usize::from(found < saved);
    }
    losses
}

#[test]
fn a_power_cut_loses_nothing_that_was_reported_saved() {
    assert_eq!(losses_in_power_cuts(false), 0);
}

#[test]
fn without_syncing_the_same_power_cuts_do_lose_it() {
    assert!(losses_in_power_cuts(true) > 20);
}

#[test]
fn a_new_world_and_new_accounts_survive_a_power_cut_in_folders_that_are_new_too() {
    let dir = TempDir::new().unwrap();
    let (disk, config) = (Disk::watch(dir.path()), WorldConfig::new(Seed(7), "sandbox"));
    let store = Store::open(&dir.path().join("data/worlds/main"), config.clone()).unwrap();
    let state = loam_sim::WorldState { game_time: 9, ..Default::default() };
    store.write(loam_store::SavePoint { state, ..Default::default() }).unwrap();
    let mut account_store = AccountStore::open(&dir.path().join("data/accounts")).unwrap();
    account_store
        .write(&[RowChange::new(
            Table::Bans,
            "ann",
            Some(&Sanction { given: None, until_s: Some(1), reason: String::new() }),
        )])
        .unwrap();

    let image = disk.after_power_cut();
    let (world, accounts) =
        (image.path().join("data/worlds/main"), image.path().join("data/accounts"));
    assert_eq!(Store::open(&world, config).unwrap().read_state().unwrap().game_time, 9);
    assert_eq!(
        AccountStore::open(&accounts).unwrap().read::<Sanction>(Table::Bans).unwrap()["ann"]
            .until_s,
        Some(1)
    );
}

#[test]
fn a_small_file_is_whole_or_absent_when_the_disk_fills_up_under_it() {
    let dir = TempDir::new().unwrap();
    let (disk, config) = (Disk::watch(dir.path()), WorldConfig::new(Seed(7), "sandbox"));
    disk.state().room = Some(40);
    let message = Store::create(dir.path(), &config).unwrap_err().to_string();
    assert!(message.contains("world.toml: No space left"), "{message}");
    assert_eq!(std::fs::read_dir(dir.path()).unwrap().count(), 0);
}

#[test]
fn on_a_full_disk_the_last_save_stands_everyone_is_told_memory_is_bounded_and_saving_resumes() {
    log::listen();
    let mut settings = crate::rig::settings();
    settings.save.unsaved_mib = 1;
    let (mut rig, disk) = on_watched_disk(settings);
    let seat = rig.join("ann");
    rig.order("setnode 20 12 20 lamp 1");
    rig.expect("save", &["saved"]);

    // The next write is torn.
    disk.state().room = Some(100);
    rig.order("setnode 20 12 20 lamp 2");
    rig.expect("save", &["error", "No space left"]);
    assert!(rig.chat(seat).iter().any(|line| line.contains("cannot save")));
    rig.host.submit("fill -30 14 -30 29 40 29 lamp");
    rig.run(200);
    let (unsaved, time) = (rig.stats().unsaved_bytes, rig.world().game_time());
    assert!(rig.chat(seat).iter().any(|line| line.contains("frozen")));
    rig.dig(seat, [0.0, 8.5, 2.0]);
    rig.run(200);
    assert!(rig.stats().unsaved_bytes <= unsaved && rig.world().game_time() == time);
    assert!(unsaved < 6 << 20 && rig.host.pending_commands() == 1, "{unsaved}");
    assert!(rig.shown(seat, [0, 8, 2]).starts_with("test:stone"));
    assert_eq!(log::count("saving failed"), 1);
    assert_eq!(found_in(&disk.after_power_cut()), (1, 55));

    disk.state().room = None;
    rig.expect("save", &["97200", "saved"]);
    assert!(rig.chat(seat).iter().any(|line| line.contains("caught up")));
    let mut rig = rig.crash_into(disk.after_power_cut());
    rig.expect("getnode 20 12 20", &["param2=2"]);
    assert_eq!(rig.name_at([29, 40, 29]), "lamp");
}

#[test]
fn a_write_that_fails_after_it_reached_the_disk_is_not_counted_twice() {
    let (mut rig, disk) = on_watched_disk(crate::rig::settings());
    rig.order("setnode 0 9 2 chest");
    let seat = rig.join("ann");
    rig.open_chest(seat);
    rig.expect("save", &["saved"]);
    disk.state().fails_syncs = true;
    rig.shift(seat, Move::Send(SlotRef::main(0)));
    rig.expect("save", &["error", "Input/output error"]);
    rig.shift(seat, Move::Send(SlotRef::main(1)));
    disk.state().fails_syncs = false;
    rig.expect("save", &["saved"]);

    let mut rig = rig.crash_into(disk.after_power_cut());
    assert_eq!(rig.chest_count(), 55);
    assert_eq!(rig.command("history player ann").lines().count(), 2);
}

#[test]
fn a_ban_on_a_full_disk_says_that_it_is_not_stored_and_nothing_piles_up() {
    let (mut rig, disk) = on_watched_disk(crate::rig::settings());
    rig.order("ban eve");
    disk.state().room = Some(0);
    rig.expect("ban mallory", &["not stored yet"]);
    let count = |rig: &Rig| super::damage::files_under(&rig.dir.path().join("accounts")).len();
    let before = count(&rig);
    rig.run(400);
    assert!(count(&rig) <= before);
    disk.state().room = None;
    rig.run(400);
    let mut rig = rig.crash_into(disk.after_power_cut());
    let banned = rig.log_in(crate::rig::options("mallory"));
    assert!(rig.ending(banned).starts_with("You are banned"));
}
