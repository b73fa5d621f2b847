//! World folders on a real RocksDB.

mod backups;

use std::{collections::BTreeMap, fs, path::Path};

use loam_sim::{BlockExtras, WorldState};
use loam_store::{
    AccountStore, Backend, Check, Repair, RowChange, Sanction, SavePoint, Seed, Store, StoreError,
    StoredBlock, Table, WorldConfig,
};
use loam_voxel::{Block, BlockPos, ContentId, Face, Faces, LocalPos, Node};
use tempfile::TempDir;

const FAR: BlockPos = BlockPos::new(-1_875_000, -2000, 1_875_000);

fn config() -> WorldConfig {
    WorldConfig::new(Seed(u64::MAX), "creative")
}

fn sample() -> StoredBlock {
    let mut block = Block {
        unsettled: Faces::NONE.with(Face::West),
        underground: true,
        ..Block::filled(Node::AIR)
    };
    block.set_node(LocalPos::new(1, 2, 3), Node { content: ContentId(9), param2: 4 });
    let extras =
        BlockExtras { unsettled_liquids: vec![LocalPos::new(4, 5, 6)], ..BlockExtras::default() };
    StoredBlock { encoded: Some(block.encode().into()), block, extras, is_generated: true }
}

fn save_sample(store: &Store) {
    let state = WorldState { game_time: 77, ..WorldState::default() };
    let blocks = vec![(FAR.into(), StoredBlock { encoded: None, ..sample() })];
    store.write(SavePoint { state, blocks, ..SavePoint::default() }).expect("the write succeeds");
}

fn contents(dir: &Path) -> BTreeMap<String, Vec<u8>> {
    let entries = fs::read_dir(dir).expect("the folder exists").flatten();
    entries
        .map(|entry| {
            (entry.path().display().to_string(), fs::read(entry.path()).unwrap_or_default())
        })
        .collect()
}

#[test]
fn a_save_point_comes_back_whole_in_a_non_ascii_folder() -> Result<(), StoreError> {
    let root = TempDir::new().unwrap();
    let dir = root.path().join("世界 é");
    save_sample(&Store::open(&dir, config())?);
    assert_eq!(WorldConfig::read(&dir)?, Some(config()));
    let store = Store::open(&dir, config())?;
    assert_eq!(store.read_block(FAR)?, Some(sample()));
    assert_eq!(store.read_block(FAR.neighbour(Face::Up))?, None);
    assert_eq!(store.read_state()?.game_time, 77);
    Ok(())
}

#[test]
fn a_memory_world_keeps_blocks_only_while_it_is_open() -> Result<(), StoreError> {
    let (dir, mut config) = (TempDir::new().unwrap(), config());
    config.backend = Backend::Memory;
    let store = Store::open(dir.path(), config.clone())?;
    save_sample(&store);
    assert_eq!(store.read_block(FAR)?, Some(sample()));
    drop(store);
    assert_eq!(Store::open(dir.path(), config)?.read_block(FAR)?, None);
    assert!(!dir.path().join("db").exists());
    Ok(())
}

#[test]
fn a_second_writer_is_refused_but_a_reader_is_harmless() -> Result<(), StoreError> {
    let dir = TempDir::new().unwrap();
    let writer = Store::open(dir.path(), config())?;
    save_sample(&writer);
    assert!(matches!(Store::open(dir.path(), config()), Err(StoreError::InUse(_))));
    assert!(Store::is_in_use(dir.path()));

    let before = contents(&dir.path().join("db"));
    assert_eq!(Store::open_to_read(dir.path())?.read_block(FAR)?, Some(sample()));
    assert_eq!(contents(&dir.path().join("db")), before);
    drop(writer);
    assert!(!Store::is_in_use(dir.path()));
    Ok(())
}

#[test]
fn a_bad_world_file_is_named_and_nothing_changes() {
    let good = "seed = \"1\"\nmode = \"creative\"\nbackend = \"rocksdb\"\n";
    let errors = [
        (good.replace("rocksdb", "leveldb").into_bytes(), "unknown backend \"leveldb\""),
        (good.replace("\"1\"", "\"1x\"").into_bytes(), "the seed must be"),
        (format!("format = 3\nnovelty = 1\n{good}").into_bytes(), "needs a newer Loam"),
        (format!("{good}[generator]\nversion = 9").into_bytes(), "generator version 9"),
        (format!("{good}sead = 1").into_bytes(), "line 4"),
        (Vec::new(), "missing field `seed`"),
        (b"\xff\x00\xfe".to_vec(), "UTF-8"),
    ];
    for (text, cause) in errors {
        let dir = TempDir::new().unwrap();
        fs::write(dir.path().join("world.toml"), text).unwrap();
        let before = contents(dir.path());
        let message = Store::open(dir.path(), config()).err().expect(cause).to_string();
        assert!(message.contains("world.toml") && message.contains(cause), "{message}");
        assert_eq!(contents(dir.path()), before);
    }
}

#[test]
fn a_world_file_as_people_save_it_reads_like_a_clean_one() -> Result<(), StoreError> {
    let dir = TempDir::new().unwrap();
    let text = "\u{feff}\r\nseed = 42\r\n\r\nmode = \"Creative\"\r\nbackend = \"RocksDB\"";
    fs::write(dir.path().join("world.toml"), text).unwrap();
    let mut clean = WorldConfig::new(Seed(42), "creative");
    clean.generator = Default::default();
    assert_eq!((clean.seeds().version, WorldConfig::read(dir.path())?), (1, Some(clean)));
    Ok(())
}

#[test]
fn a_map_that_has_lost_a_file_is_not_started_afresh() -> Result<(), StoreError> {
    for lost in ["world.toml", "db/CURRENT", "db"] {
        let dir = TempDir::new().unwrap();
        save_sample(&Store::open(dir.path(), config())?);
        fs::rename(dir.path().join(lost), dir.path().join("elsewhere")).unwrap();
        assert!(Store::open(dir.path(), config()).is_err(), "{lost}");
        assert!(!dir.path().join(lost).exists());
    }
    Ok(())
}

#[test]
fn seeds_are_numbers_or_hashed_text() {
    let seeds = ["18446744073709551615", " -1 ", "7", "loam", "Loam"]
        .map(|text| text.parse::<Seed>().unwrap().0);
    assert_eq!(seeds[..3], [u64::MAX, u64::MAX, 7]);
    assert_ne!(seeds[3], seeds[4]);
}

#[test]
fn a_damaged_log_is_refused_until_a_repair_goes_back_to_a_whole_save_point()
-> Result<(), StoreError> {
    let (live, killed) = (TempDir::new().unwrap(), TempDir::new().unwrap());
    let store = Store::open(live.path(), config())?;
    for game_time in 1..=9 {
        store.write(SavePoint {
            state: WorldState { game_time, ..WorldState::default() },
            ..SavePoint::default()
        })?;
    }
    // What a kill would leave, with one damaged byte in the middle of the log.
    fs::create_dir(killed.path().join("db")).unwrap();
    for (path, mut bytes) in contents(&live.path().join("db")) {
        let (middle, path) = (bytes.len() / 2, Path::new(&path));
        if path.extension().is_some_and(|extension| extension == "log") {
            bytes[middle] ^= 1;
        }
        fs::write(killed.path().join("db").join(path.file_name().unwrap()), bytes).unwrap();
    }
    fs::copy(live.path().join("world.toml"), killed.path().join("world.toml")).unwrap();
    let before = contents(&killed.path().join("db"));
    let refusal = Store::open(killed.path(), config()).err().unwrap().to_string();
    assert!(refusal.contains(".log is damaged") && refusal.contains("--repair"), "{refusal}");
    assert!(contents(&killed.path().join("db")) == before);
    assert_eq!(Check::default().run(killed.path(), |_| {})?.error_count, 1);

    let (lost, _) = Repair::default().run(killed.path())?;
    assert!(lost.error_count > 0);
    assert!((2..=5).contains(&Store::open(killed.path(), config())?.read_state()?.game_time));
    Ok(())
}

#[test]
fn a_repair_keeps_rows_with_keys_of_any_length_and_no_deleted_one() -> Result<(), StoreError> {
    let (dir, mut state) = (TempDir::new().unwrap(), WorldState::default());
    let long = format!("mod/notes/{}", "x".repeat(5000));
    for key in ["#region/hall", "#warp/gone", "mod/notes/short", long.as_str()] {
        state.rows.set(key.as_bytes(), Some(key.as_bytes()));
    }
    // Each opening leaves a table of its own.
    for _ in 0..2 {
        let point = SavePoint { state: state.clone(), ..SavePoint::default() };
        Store::open(dir.path(), config())?.write(point)?;
        state.rows.set(b"#warp/gone", None);
    }
    fs::remove_file(dir.path().join("db/CURRENT")).unwrap();
    Repair::default().run(dir.path())?;
    assert_eq!(Store::open(dir.path(), config())?.read_state()?.rows, state.rows);
    Ok(())
}

/// RocksDB keeps a row's age, and the whole of a deletion, outside Loam's own checksums.
#[test]
fn a_repair_is_not_misled_by_damage_to_a_rows_age_or_to_a_deletion() -> Result<(), StoreError> {
    let (whole, mut state) = (TempDir::new().unwrap(), WorldState::default());
    let rounds: [&[(&str, Option<&str>)]; 2] = [
        &[("kit", Some("old")), ("warp-a", Some("a")), ("warp-c", Some("c"))],
        &[("kit", Some("new")), ("warp-a", None)],
    ];
    for changes in rounds {
        for (key, value) in changes {
            state.rows.set(key.as_bytes(), value.map(str::as_bytes));
        }
        let point = SavePoint { state: state.clone(), ..SavePoint::default() };
        Store::open(whole.path(), config())?.write(point)?;
    }
    // Each opening turns the log into a table.
    Store::open(whole.path(), config())?;
    let files = contents(&whole.path().join("db"));
    let find = |bytes: &[u8], it: &str| bytes.windows(it.len()).position(|at| at == it.as_bytes());
    let has_row = |path: &str, bytes| path.ends_with(".sst") && find(bytes, "kit\x01").is_some();
    let tables = Vec::from_iter(files.iter().filter(|it| has_row(it.0, it.1)).map(|it| it.0));
    let repair_after = |table: usize, text, offset: usize, damage: fn(u8) -> u8| {
        let dir = TempDir::new().unwrap();
        fs::create_dir(dir.path().join("db")).unwrap();
        fs::copy(whole.path().join("world.toml"), dir.path().join("world.toml")).unwrap();
        for (path, mut bytes) in files.clone() {
            if path == *tables[table] {
                let at = find(&bytes, text).unwrap() + offset;
                bytes[at] = damage(bytes[at]);
            }
            let name = Path::new(&path).file_name().unwrap();
            fs::write(dir.path().join("db").join(name), bytes).unwrap();
        }
        let (lost, _) = Repair::default().run(dir.path())?;
        Store::open(dir.path(), config())?.read_state().map(|it| (it.rows, lost.errors.join("\n")))
    };
    assert_eq!(repair_after(0, "kit\x01", 7, |_| 1)?.0, state.rows, "the old copy seems new");
    assert_eq!(repair_after(1, "kit\x01", 4, |_| 0)?.0, state.rows, "the new copy seems old");

    let (rows, lost) = repair_after(1, "warp-a", 5, |_| b'c')?;
    state.rows.set(b"warp-a", Some(b"a"));
    assert_eq!(rows, state.rows, "the deletion seems to be of another row");
    assert!(lost.contains("warp-a") && lost.contains("older copy"), "{lost}");
    Ok(())
}

#[test]
fn a_world_that_has_gone_to_a_network_is_not_repaired_back_into_use() -> Result<(), StoreError> {
    let dir = TempDir::new().unwrap();
    save_sample(&Store::open(dir.path(), config())?);
    WorldConfig::retire(dir.path())?;
    assert!(matches!(Check::default().run(dir.path(), |_| {}), Err(StoreError::Retired(_))));
    assert!(matches!(Repair::default().run(dir.path()), Err(StoreError::Retired(_))));
    Ok(())
}

#[test]
fn accounts_never_overwrite_those_that_appeared_after_they_were_opened() {
    let dir = TempDir::new().unwrap();
    let [mut first, mut second] = [(); 2].map(|()| AccountStore::open(dir.path()).unwrap());
    first
        .write(&[RowChange::new(
            Table::Bans,
            "bob",
            Some(&Sanction { given: None, until_s: Some(1), reason: String::new() }),
        )])
        .unwrap();
    drop(first);
    assert!(
        second
            .write(&[RowChange::new(
                Table::Bans,
                "bob",
                Some(&Sanction { given: None, until_s: Some(2), reason: String::new() })
            )])
            .is_err()
    );
    assert_eq!(
        AccountStore::open(dir.path()).unwrap().read::<Sanction>(Table::Bans).unwrap()["bob"]
            .until_s,
        Some(1)
    );
}

#[test]
fn accounts_that_are_lost_do_not_free_every_name() -> Result<(), StoreError> {
    let dir = TempDir::new().unwrap();
    AccountStore::open(dir.path())?.write(&[RowChange::new(
        Table::Bans,
        "bob",
        Some(&Sanction { given: None, until_s: Some(1), reason: String::new() }),
    )])?;
    fs::remove_dir_all(dir.path().join("db")).unwrap();
    assert!(matches!(AccountStore::open(dir.path()), Err(StoreError::AccountsLost(_))));
    assert_eq!(Check::default().run(dir.path(), |_| {})?.error_count, 1);
    Repair::default().run(dir.path())?;
    assert!(AccountStore::open(dir.path())?.read::<Sanction>(Table::Bans)?.contains_key("bob"));
    Ok(())
}

#[test]
fn saving_fails_once_the_folder_has_been_deleted() -> Result<(), StoreError> {
    let root = TempDir::new().unwrap();
    let store = Store::open(&root.path().join("world"), config())?;
    save_sample(&store);
    fs::remove_dir_all(root.path().join("world")).unwrap();
    assert!(store.write(SavePoint::default()).is_err_and(|it| it.to_string().contains("deleted")));
    Ok(())
}

#[test]
fn a_repair_that_was_killed_between_its_renames_is_finished() -> Result<(), StoreError> {
    let dir = TempDir::new().unwrap();
    save_sample(&Store::open(dir.path(), config())?);
    fs::rename(dir.path().join("db"), dir.path().join("db.repaired")).unwrap();
    fs::create_dir(dir.path().join("repairing-a1")).unwrap();
    assert_eq!(Store::open(dir.path(), config())?.read_block(FAR)?, Some(sample()));
    assert!(!dir.path().join("repairing-a1").exists());
    Ok(())
}

/// A link to itself cannot be listed, even by root.
#[cfg(unix)]
#[test]
fn a_database_that_cannot_be_listed_is_not_taken_for_a_lost_one() -> Result<(), StoreError> {
    let dir = TempDir::new().unwrap();
    let (db, moved) = (dir.path().join("db"), dir.path().join("moved"));
    save_sample(&Store::open(dir.path(), config())?);
    fs::rename(&db, &moved).unwrap();
    std::os::unix::fs::symlink("db", &db).unwrap();
    let results = [
        Store::open(dir.path(), config()).map(drop),
        Store::open_to_read(dir.path()).map(drop),
        Check::default().run(dir.path(), |_| {}).map(drop),
        Repair::default().run(dir.path()).map(drop),
    ];
    for result in results {
        assert!(matches!(&result, Err(StoreError::Io { path, .. }) if *path == db), "{result:?}");
    }
    fs::remove_file(&db).unwrap();
    fs::rename(&moved, &db).unwrap();
    assert_eq!(Store::open(dir.path(), config())?.read_block(FAR)?, Some(sample()));
    Ok(())
}
