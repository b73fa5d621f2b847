//! Backups of worlds and data folders, open and closed.

use std::{
    collections::BTreeSet,
    fs,
    num::NonZeroU32,
    path::{Path, PathBuf},
    sync::atomic::{AtomicBool, Ordering},
    thread,
    time::{Duration, UNIX_EPOCH},
};

use loam_sim::WorldState;
use loam_store::{
    AccountStore, Backup, BackupSource, Backups, DataFolder, Retention, RowChange, Sanction,
    SavePoint, Store, StoreError, StoredBlock, Table,
};
use loam_voxel::{Block, BlockPos, ContentId, LocalPos, Node};
use tempfile::TempDir;

use crate::{FAR, config, sample, save_sample};

/// A save point in which the state and two blocks all say `tick`.
fn save_tick(store: &Store, tick: u64) {
    let block = Block::filled(Node { content: ContentId(tick as u16), param2: 0 });
    let stored = StoredBlock { block, encoded: None, ..sample() };
    let blocks = vec![(FAR.into(), stored.clone()), (BlockPos::new(0, 0, 0).into(), stored)];
    let state = WorldState { game_time: tick, ..WorldState::default() };
    store.write(SavePoint { state, blocks, ..SavePoint::default() }).expect("the write succeeds");
}

fn whole_tick(dir: &Path) -> Result<u64, StoreError> {
    let store = Store::open(dir, config())?;
    let tick = store.read_state()?.game_time;
    for pos in [FAR, BlockPos::new(0, 0, 0)] {
        let content = store.read_block(pos)?.and_then(|it| it.block.content.as_uniform());
        assert_eq!(content, Some(ContentId(tick as u16)));
    }
    Ok(tick)
}

/// Blocks that do not compress: about 8 kB each.
fn save_noise(store: &Store, layer: i32, count: i32) {
    let mut random = fastrand::Rng::with_seed(layer as u64);
    let noise = |x| {
        let mut block = Block::filled(Node::AIR);
        for at in LocalPos::all() {
            block.set_node(at, Node { content: ContentId(random.u16(..)), param2: 0 });
        }
        (BlockPos::new(x, layer, 9), StoredBlock { block, encoded: None, ..sample() })
    };
    let blocks = (0..count).map(noise).map(|(pos, block)| (pos.into(), block)).collect();
    store.write(SavePoint { blocks, ..SavePoint::default() }).expect("the write succeeds");
}

pub(crate) fn files_under(dir: &Path) -> Vec<PathBuf> {
    let paths = fs::read_dir(dir).expect("the folder exists").flatten().map(|entry| entry.path());
    let mut files: Vec<_> = paths
        .flat_map(|path| if path.is_dir() { files_under(&path) } else { vec![path] })
        .collect();
    files.sort();
    files
}

fn newest(count: u32) -> Retention {
    Retention { newest: NonZeroU32::new(count).expect("it is not 0"), days: 0, weeks: 0 }
}

fn largest_file(dir: &Path) -> PathBuf {
    let size = |path: &PathBuf| fs::metadata(path).map_or(0, |it| it.len());
    files_under(dir).into_iter().max_by_key(size).expect("it has files")
}

#[test]
fn a_world_that_is_named_like_a_repairs_scratch_folder_is_backed_up() -> Result<(), StoreError> {
    let root = TempDir::new().unwrap();
    let [data, dest, back] = ["data", "dest", "back"].map(|it| root.path().join(it));
    save_tick(&Store::open(&data.join("worlds/repairing-yard"), config())?, 5);
    let backups = Backups::open(&dest)?;
    backups.create(&BackupSource::new(&DataFolder::at(&data)))?;
    backups.restore(None, None, &back)?;
    assert_eq!(whole_tick(&back.join("worlds/repairing-yard"))?, 5);
    Ok(())
}

#[test]
fn a_data_folder_comes_back_whole_after_it_is_gone() -> Result<(), StoreError> {
    let root = TempDir::new().unwrap();
    let [data, outside, dest, back] =
        ["数据", "far", "dest", "back"].map(|it| root.path().join(it));
    let open = Store::open(&data.join("worlds/main"), config())?;
    save_tick(&open, 5);
    save_tick(&Store::open(&data.join("worlds/closed"), config())?, 6);
    save_tick(&Store::open(&outside, config())?, 7);
    let mut account_store = AccountStore::open(&data.join("accounts"))?;
    account_store.write(&[RowChange::new(
        Table::Bans,
        "ada",
        Some(&Sanction { given: None, until_s: Some(1), reason: String::new() }),
    )])?;
    fs::create_dir_all(data.join("worlds/main/packs/extra")).unwrap();
    let plain = ["server.toml", "server.key", "worlds/main/packs/extra/pack.toml"];
    plain.iter().for_each(|name| fs::write(data.join(name), name).unwrap());

    let (folder, worlds) = (DataFolder::at(&data), [outside.clone(), data.join("worlds/main")]);
    let made = Backups::open(&dest)?
        .create(&BackupSource { worlds: &worlds, ..BackupSource::new(&folder) })?;
    assert_eq!(made.parts, ["accounts", "worlds/closed", "worlds/main", "elsewhere/far"]);
    #[cfg(unix)]
    for path in files_under(&dest) {
        use std::os::unix::fs::MetadataExt;
        assert_eq!(fs::symlink_metadata(&path).unwrap().nlink(), 1, "{path:?}");
        assert_eq!(fs::metadata(&dest).unwrap().mode() & 0o777, 0o700);
    }
    save_tick(&open, 8);
    drop((open, account_store));
    [&data, &outside].iter().for_each(|dir| fs::remove_dir_all(dir).unwrap());

    let backups = Backups::open_to_read(&dest)?;
    assert_eq!(backups.restore(None, None, &back)?.backup, made);
    let ticks =
        ["worlds/main", "worlds/closed", "elsewhere/far"].map(|it| whole_tick(&back.join(it)));
    assert_eq!(ticks.map(Result::unwrap), [5, 6, 7]);
    assert_eq!(
        AccountStore::open(&back.join("accounts"))?.read::<Sanction>(Table::Bans)?["ada"].until_s,
        Some(1)
    );
    plain.iter().for_each(|name| assert_eq!(&fs::read_to_string(back.join(name)).unwrap(), name));

    fs::create_dir(&outside).unwrap();
    backups.restore(Some(1), Some("worlds/closed/"), &outside)?;
    assert_eq!(whole_tick(&outside)?, 6);
    Ok(())
}

#[test]
fn a_world_that_is_being_written_and_reopened_is_backed_up_as_one_tick() -> Result<(), StoreError> {
    let root = TempDir::new().unwrap();
    let (world, is_done) = (root.path().join("world"), AtomicBool::new(false));
    save_tick(&Store::open(&world, config())?, 1);
    let backups = Backups::open(&world.join("backups"))?;
    let made = thread::scope(|scope| {
        scope.spawn(|| {
            let mut ticks = 2..60_000;
            while !is_done.load(Ordering::Relaxed) {
                let store = Store::open(&world, config()).expect("a backup only makes it wait");
                ticks.by_ref().take(20).for_each(|tick| save_tick(&store, tick));
            }
        });
        let made = (0..8).try_for_each(|_| {
            backups.create(&BackupSource::new(&DataFolder::at(&world))).map(drop)
        });
        is_done.store(true, Ordering::Relaxed);
        made
    });
    made?;
    let mut ticks = Vec::new();
    for id in 1..=8 {
        let back = root.path().join(id.to_string());
        backups.restore(Some(id), None, &back)?;
        assert!(!back.join("backups").exists());
        ticks.push(whole_tick(&back)?);
    }
    assert!(ticks.is_sorted(), "{ticks:?}");
    Ok(())
}

#[test]
fn a_killed_world_is_backed_up_with_its_log() -> Result<(), StoreError> {
    let root = TempDir::new().unwrap();
    let [live, killed, back] = ["live", "killed", "back"].map(|it| root.path().join(it));
    let store = Store::open(&live, config())?;
    save_tick(&store, 3);
    store.flush();
    save_tick(&store, 4);
    fs::create_dir_all(killed.join("db")).unwrap();
    for path in files_under(&live) {
        fs::copy(&path, killed.join(path.strip_prefix(&live).unwrap())).unwrap();
    }
    let backups = Backups::open(&root.path().join("dest"))?;
    backups.create(&BackupSource::new(&DataFolder::at(&killed)))?;
    backups.restore(None, None, &back)?;
    assert_eq!(whole_tick(&back)?, 4);
    Ok(())
}

#[test]
fn later_backups_copy_only_what_is_new_and_old_ones_free_their_room() -> Result<(), StoreError> {
    let root = TempDir::new().unwrap();
    let [data, dest, back] = ["data", "dest", "back"].map(|it| root.path().join(it));
    let store = Store::open(&data.join("kept"), config())?;
    save_noise(&store, 1, 200);
    save_noise(&Store::open(&data.join("deleted"), config())?, 2, 200);
    let backups = Backups::open(&dest)?;
    let first = backups.create(&BackupSource::new(&DataFolder::at(&data)))?;
    fs::remove_dir_all(data.join("deleted")).unwrap();
    save_tick(&store, 2);
    for _ in 0..2 {
        let next = backups.create(&BackupSource::new(&DataFolder::at(&data)))?;
        assert!(next.new_bytes < first.new_bytes / 20 && next.bytes > 1_600_000, "{next:?}");
    }
    let size = || files_under(&dest).iter().map(|it| fs::metadata(it).unwrap().len()).sum::<u64>();
    let before = size();
    assert_eq!(backups.thin(newest(2), |_| false)?.spared, [(1, vec!["deleted".to_owned()])]);
    assert_eq!(backups.thin(newest(2), |path| path == "deleted")?.deleted, 1);
    assert!(size() < before - 1_600_000);
    assert!(backups.list().iter().map(|it| it.id).eq([2, 3]));
    backups.restore(Some(2), Some("kept"), &back)?;
    assert_eq!(whole_tick(&back)?, 2);
    assert!(Store::open_to_read(&back)?.read_block(BlockPos::new(199, 1, 9))?.is_some());
    Ok(())
}

#[test]
fn errors_are_named_and_overwrite_nothing() -> Result<(), StoreError> {
    let root = TempDir::new().unwrap();
    let [world, dest, back] = ["world", "dest", "back"].map(|it| root.path().join(it));
    let store = Store::open(&world, config())?;
    save_sample(&store);
    save_noise(&store, 1, 20);
    drop(store);
    let says = |result: Result<(), StoreError>, cause: &str| {
        let message = result.expect_err(cause).to_string();
        assert!(message.contains(cause), "{message}");
    };
    says(Backups::open(&world).map(drop), "other things than backups");
    says(Backups::open_to_read(&dest).map(drop), "not a folder of backups");
    let backups = Backups::open(&dest)?;
    let restore = |id, only, to: &Path| backups.restore(id, only, to).map(drop);
    says(Backups::open(&dest).map(drop), "another backup or restore");
    says(restore(None, None, &back), "holds no backup");
    backups.create(&BackupSource::new(&DataFolder::at(&world)))?;
    says(restore(None, None, &world), "never overwrites");
    says(restore(Some(2), None, &back), "it has no backup 2, only 1");
    says(restore(None, Some("nether"), &back), "has no folder");

    let path = largest_file(&dest.join("files"));
    let mut bytes = fs::read(&path).unwrap();
    bytes[100] ^= 1;
    fs::write(&path, bytes).unwrap();
    says(restore(None, None, &back), "is damaged");

    let manifest = dest.join("manifests/000001.toml");
    let text = fs::read_to_string(&manifest).unwrap();
    // Without its checksum, as format 1 had it.
    let text = text.split_once('\n').unwrap().1.replace("format = 2", "format = 1");
    fs::write(&manifest, text.replace("\"world.toml\"", "\"../world.toml\"")).unwrap();
    says(restore(None, None, &back), "leads out");
    fs::write(&manifest, text.replace("format = 1", "format = 3")).unwrap();
    says(restore(None, None, &back), "needs a newer Loam");
    says(backups.thin(newest(1), |_| false).map(drop), "needs a newer Loam");
    says(
        backups.create(&BackupSource::new(&DataFolder::at(&world))).map(drop),
        "needs a newer Loam",
    );
    assert_eq!(fs::read_dir(root.path()).unwrap().count(), 2);
    Ok(())
}

#[test]
fn a_damaged_manifest_stops_no_later_backup() -> Result<(), StoreError> {
    let root = TempDir::new().unwrap();
    let [world, dest, back] = ["world", "dest", "back"].map(|it| root.path().join(it));
    let (store, backups) = (Store::open(&world, config())?, Backups::open(&dest)?);
    save_tick(&store, 1);
    backups.create(&BackupSource::new(&DataFolder::at(&world)))?;
    fs::write(dest.join("manifests/000001.toml"), b"\0\xff").unwrap();
    save_tick(&store, 2);
    let made = backups.create(&BackupSource::new(&DataFolder::at(&world)))?;
    assert_eq!((made.id, backups.list()), (2, vec![made]));
    assert!(
        backups.thin(newest(1), |_| false).is_err_and(|it| it.to_string().contains("000001.toml"))
    );
    backups.restore(None, None, &back)?;
    assert_eq!(whole_tick(&back)?, 2);
    Ok(())
}

#[test]
fn a_shared_file_that_has_rotted_is_copied_again() -> Result<(), StoreError> {
    let root = TempDir::new().unwrap();
    let [world, dest, back] = ["world", "dest", "back"].map(|it| root.path().join(it));
    let (store, backups) = (Store::open(&world, config())?, Backups::open(&dest)?);
    save_noise(&store, 1, 20);
    save_tick(&store, 1);
    backups.create(&BackupSource::new(&DataFolder::at(&world)))?;
    let path = largest_file(&dest.join("files"));
    let mut bytes = fs::read(&path).unwrap();
    bytes[100] ^= 1;
    fs::write(&path, bytes).unwrap();
    assert_eq!(backups.verify(None)?[&1].len(), 1);

    assert!(backups.create(&BackupSource::new(&DataFolder::at(&world)))?.errors.is_empty());
    assert!(backups.verify(None)?.values().all(Vec::is_empty));
    backups.restore(None, None, &back)?;
    assert_eq!(whole_tick(&back)?, 1);
    Ok(())
}

#[test]
fn whatever_befalls_the_source_each_success_restores_and_each_world_keeps_a_copy()
-> Result<(), StoreError> {
    for seed in 0..4 {
        let (root, mut rng) = (TempDir::new().unwrap(), fastrand::Rng::with_seed(seed));
        let (data, backups) = (root.path().join("data"), Backups::open(&root.path().join("dest"))?);
        // Each world is known by the tick that it was saved with.
        let mut ever_copied = BTreeSet::new();
        for tick in 1..=10 {
            let [world, other] = [(); 2].map(|()| data.join(format!("worlds/{}", rng.u8(..3))));
            let table = || {
                files_under(&world)
                    .into_iter()
                    .find(|it| it.extension().is_some_and(|it| it == "sst"))
            };
            match rng.u8(..6) {
                _ if !world.exists() => save_tick(&Store::open(&world, config())?, tick),
                0 => fs::remove_dir_all(&data).unwrap(),
                1 => table().into_iter().for_each(|it| fs::remove_file(it).unwrap()),
                2 => table().into_iter().for_each(|it| fs::write(it, b"rot").unwrap()),
                3 => _ = fs::rename(&world, other),
                _ => {
                    fs::remove_dir_all(&world).unwrap();
                    save_tick(&Store::open(&world, config())?, tick);
                }
            }
            fs::create_dir_all(&data).unwrap();
            let made = backups.create(&BackupSource::new(&DataFolder::at(&data)))?;
            let restored_ticks = |backup: &Backup| {
                let back = TempDir::new().unwrap();
                backups.restore(Some(backup.id), None, back.path()).unwrap();
                Vec::from_iter(
                    backup.parts.iter().map(|it| whole_tick(&back.path().join(it)).unwrap()),
                )
            };
            let worlds = fs::read_dir(data.join("worlds")).map_or(0, Iterator::count);
            assert_eq!(made.errors.is_empty(), made.parts.len() == worlds, "seed {seed}: {made:?}");
            ever_copied.extend(restored_ticks(&made));
            backups.thin(newest(1), |_| false)?;
            let kept = BTreeSet::from_iter(backups.list().iter().flat_map(restored_ticks));
            assert_eq!(kept, ever_copied, "seed {seed}, step {tick}");
        }
    }
    Ok(())
}

#[test]
fn old_backups_are_thinned_to_days_and_weeks() -> Result<(), StoreError> {
    let root = TempDir::new().unwrap();
    let (data, backups) = (root.path().join("data"), Backups::open(&root.path().join("dest"))?);
    fs::create_dir(&data).unwrap();
    // Two a day, from a Monday.
    for half in 8..8 + 56 {
        let now = UNIX_EPOCH + Duration::from_secs(half * 43_200);
        backups.create(&BackupSource { now, ..BackupSource::new(&DataFolder::at(&data)) })?;
        backups.thin(Retention { days: 3, weeks: 3, ..newest(2) }, |_| false)?;
    }
    assert_eq!(Vec::from_iter(backups.list().iter().map(|it| it.id)), [28, 42, 52, 54, 55, 56]);
    Ok(())
}

#[test]
fn what_a_killed_restore_left_is_cleared_and_never_backed_up() -> Result<(), StoreError> {
    let root = TempDir::new().unwrap();
    let [world, dest, back] = ["world", "dest", "back"].map(|it| root.path().join(it));
    save_tick(&Store::open(&world, config())?, 1);
    for dir in [&world, &back] {
        fs::create_dir_all(dir.join(".restoring-a1/draft")).unwrap();
    }
    let backups = Backups::open(&dest)?;
    backups.create(&BackupSource::new(&DataFolder::at(&world)))?;
    backups.restore(None, None, &back)?;
    assert_eq!(whole_tick(&back)?, 1);
    assert!(!back.join(".restoring-a1").exists());
    Ok(())
}

#[test]
fn what_a_network_has_set_aside_is_not_backed_up() -> Result<(), StoreError> {
    let root = TempDir::new().unwrap();
    let [data, dest] = ["data", "dest"].map(|it| root.path().join(it));
    for world in ["worlds/main", "cluster/set-aside/main/moved/1"] {
        save_tick(&Store::open(&data.join(world), config())?, 5);
    }
    drop(AccountStore::open(&data.join("cluster/accounts-1"))?);
    let made = Backups::open(&dest)?.create(&BackupSource::new(&DataFolder::at(&data)))?;
    assert_eq!(made.parts, ["worlds/main"]);
    Ok(())
}

#[test]
fn a_player_is_looked_for_in_the_same_world_wherever_that_was() -> Result<(), StoreError> {
    let root = TempDir::new().unwrap();
    let [town, data, dest] = ["town", "town.data", "dest"].map(|it| root.path().join(it));
    let (main, backups) = (data.join("worlds/main"), Backups::open(&dest)?);
    save_tick(&Store::open(&data.join("worlds/other"), config())?, 4);
    save_tick(&Store::open(&town, config())?, 5);
    let identity = Store::open(&town, config())?.identity();
    let read = |id, world: &Path| {
        backups.read_player(id, world, &identity, &"ann".parse().unwrap()).map(|it| it.0)
    };
    backups.create(&BackupSource::new(&DataFolder::beside(&town)))?;
    fs::rename(&town, &main).unwrap();
    assert_eq!(read(None, &main)?, 1);
    backups.create(&BackupSource::new(&DataFolder::at(&data)))?;
    assert_eq!(read(Some(1), &main)?, 1);
    fs::rename(&main, &town).unwrap();
    assert_eq!(read(None, &town)?, 2);
    Ok(())
}
