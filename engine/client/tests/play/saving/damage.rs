//! Damaged files and values, crowded blocks, and tools that read beside the server.

use std::{
    fs,
    path::{Path, PathBuf},
    sync::{
        Arc,
        atomic::{AtomicBool, Ordering},
    },
    thread,
};

use glam::DVec3;
use loam_host::{Host, WorldSpec};
use loam_items::{Move, SlotRef};
use loam_net::PretendNetwork;
use loam_protocol::Figure;
use loam_sim::{Entity, SpawnError};
use loam_store::{Store, StoreError, StoredBlock, WorldConfig};
use loam_voxel::NodePos;
use tempfile::TempDir;

use super::{CHEST, count, in_chest, log};
use crate::{
    game::Sandbox,
    rig::{Rig, with_password},
};

/// Under the ground, in a block that is loaded with the spawn.
const SPOILT: NodePos = NodePos::new(20, -8, 20);

pub(super) fn files_under(dir: &Path) -> Vec<(PathBuf, Vec<u8>)> {
    let read = |path: PathBuf| match fs::read(&path) {
        Ok(bytes) => vec![(path, bytes)],
        Err(_) => files_under(&path),
    };
    let mut files: Vec<_> =
        fs::read_dir(dir).into_iter().flatten().flatten().flat_map(|it| read(it.path())).collect();
    files.sort();
    files
}

pub(super) fn refusal_to_open(dir: &Path) -> String {
    let (world, network) = (WorldSpec::new(dir), Box::new(PretendNetwork::new(1)));
    let settings = loam_host::Settings {
        data: Some(loam_store::DataFolder::at(dir)),
        ..crate::rig::settings()
    };
    Host::open(Arc::new(Sandbox), &world, settings, network)
        .err()
        .expect("it is refused")
        .to_string()
}

fn closed(rig: Rig) -> TempDir {
    rig.host.close().expect("the world is saved");
    rig.dir
}

/// The block is then the first in the newest table.
fn rewrite_spoilt_block(dir: &Path, change: impl FnOnce(&mut StoredBlock)) {
    let config = WorldConfig::read(dir).expect("it is whole").expect("it is there");
    let store = Store::open(dir, config).expect("it opens");
    let mut stored = store.read_block(SPOILT.block()).expect("it is sound").expect("it is there");
    change(&mut stored);
    // A search for later keys ends at the block above.
    let above = SPOILT.offset(0, 16, 0).block();
    store
        .rewrite_blocks([
            (SPOILT.block(), Some(stored)),
            (above, store.read_block(above).expect("it is sound")),
        ])
        .expect("it is written");
}

#[test]
fn an_empty_or_garbled_file_is_named_and_nothing_changes() {
    let mut rig = Rig::new();
    rig.log_in(with_password("ann", "correct horse"));
    let dir = closed(rig);
    let world = fs::read_to_string(dir.path().join("world.toml")).unwrap();
    let cases: [(_, &[u8]); 5] = [
        ("world.toml", b""),
        ("world.toml", b"\0\0\xff seed"),
        ("world.toml", &world.replace("backend = \"rocksdb\"", "backend = \"dummy\"").into_bytes()),
        ("accounts/accounts.toml", b""),
        ("accounts/accounts.toml", b"format = \0"),
    ];
    for (name, bytes) in cases {
        let (path, own) = (dir.path().join(name), dir.path().join(name).with_file_name("db"));
        let good = fs::read(&path).unwrap();
        fs::write(&path, bytes).unwrap();
        let before = files_under(&own);
        let message = refusal_to_open(dir.path());
        assert!(message.contains(name), "{message}");
        assert!(files_under(&own) == before && fs::read(&path).unwrap() == bytes, "{message}");
        fs::write(&path, good).unwrap();
    }
}

/// Plays on through enough restarts for RocksDB to compact, and then repairs.
fn live_with_damage(dir: TempDir) {
    log::listen();
    let mut rig = Rig::new().crash_into(dir);
    for round in 1..=6 {
        assert_eq!(rig.name_at([20, -8, 20]), "ignore");
        rig.expect("setnode 20 -8 20 lamp", &["error"]);
        rig.order(&format!("setnode 0 20 0 lamp {round}"));
        rig.run(60);
        rig.expect("save", &["saved"]);
        assert_eq!(log::count("invisible wall"), round);
        rig = if round < 6 { rig.restart() } else { rig };
    }
    let dir = closed(rig);
    let stored = Store::open_to_read(dir.path()).expect("it opens").read_block(SPOILT.block());
    assert!(matches!(stored, Err(StoreError::Damaged { .. })), "it has been written over");

    let (findings, aside) =
        loam_store::Repair::default().run(dir.path()).expect("it can be repaired");
    assert!(findings.error_count == 1 && findings.errors[0].contains("16,-16,16"), "{findings:?}");
    assert!(!files_under(&aside).is_empty());
    let mut rig = Rig::new().crash_into(dir);
    assert_eq!(rig.name_at([20, -8, 20]), "stone");
    rig.expect("getnode 0 20 0", &["param2=6"]);
}

#[test]
fn a_block_that_cannot_be_decoded_is_kept_logged_once_and_not_made_again() {
    let dir = closed(Rig::new());
    rewrite_spoilt_block(dir.path(), |stored| stored.encoded = Some(b"\x02nonsense"[..].into()));
    live_with_damage(dir);
}

#[test]
fn a_flipped_bit_on_the_disk_costs_one_block_and_saving_goes_on() {
    let dir = closed(Rig::new());
    // So large that it shares no piece of the table with what opening needs.
    let bulk = Entity {
        path: vec![SPOILT; 8000],
        ..Entity::new("pebble", Figure::Hidden, SPOILT.centre())
    };
    rewrite_spoilt_block(dir.path(), |stored| stored.extras.entities.push(bulk));
    let mut tables = files_under(&dir.path().join("db"));
    tables.retain(|(path, _)| path.extension().is_some_and(|it| it == "sst"));
    let (path, mut bytes) = tables.pop().unwrap();
    bytes[32] ^= 1;
    fs::write(path, bytes).unwrap();
    live_with_damage(dir);
}

#[test]
fn seventy_thousand_entities_in_a_block_are_refused_or_read_back() {
    let entity = |point: DVec3| Entity::new("pebble", Figure::Hidden, point);
    let mut rig = Rig::new();
    let spawned: Vec<_> =
        (0..70_000).map(|_| rig.world().entities_mut().spawn(entity(DVec3::Y * 20.0))).collect();
    let accepted = spawned.iter().flatten().count();
    assert!(accepted > 1000 && spawned.last() == Some(&Err(SpawnError::Crowded)));

    // As an import might leave them.
    let dir = closed(rig);
    rewrite_spoilt_block(dir.path(), |it| {
        it.extras.entities = vec![entity(SPOILT.centre()); 70_000]
    });
    let mut rig = Rig::new().crash_into(dir);
    rig.order("setnode 21 -8 21 lamp");
    let mut rig = rig.restart();
    assert_eq!(rig.name_at([21, -8, 21]), "lamp");
    assert_eq!(rig.world().entities().len(), 70_000 + accepted);
}

#[test]
fn a_tool_that_reads_while_the_server_writes_sees_whole_ticks_and_harms_nothing() {
    let mut rig = Rig::new();
    rig.order("setnode 0 9 2 chest");
    let seat = rig.join("ann");
    rig.open_chest(seat);
    rig.order("save");
    let (dir, is_done) = (rig.dir.path().to_owned(), AtomicBool::new(false));
    let read = || {
        let store = Store::open_to_read(&dir).unwrap();
        let chest = store.read_block(CHEST.block()).unwrap().unwrap().extras.metadata
            [&CHEST.local()]
            .clone();
        assert_eq!(
            count(&chest.inventory) + count(&store.read_players().unwrap()[0].inventory),
            55
        );
        assert_eq!(loam_store::Check::default().run(&dir, |_| {}).unwrap().error_count, 0);
    };
    thread::scope(|scope| {
        scope.spawn(|| {
            (0..10).for_each(|_| read());
            is_done.store(true, Ordering::Relaxed);
        });
        let mut rng = fastrand::Rng::with_seed(1);
        for _ in (0..2000).take_while(|_| !is_done.load(Ordering::Relaxed)) {
            rig.shift(
                seat,
                Move::SplitClick(if rng.bool() { in_chest(0) } else { SlotRef::main(0) }),
            );
            assert_eq!(rig.command("save"), "saved");
        }
    });
}
