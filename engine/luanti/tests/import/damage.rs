//! A damaged map comes over whole, or its loss is reported.

use std::fs;

use loam_store::Store;
use loam_voxel::BlockPos;
use tempfile::TempDir;

use crate::{
    import,
    old_world::{Layout, block, files_under, write_world},
};

const BLOCKS: i32 = 600;

#[test]
fn whatever_a_damaged_map_loses_is_reported_and_the_rest_comes_over() {
    let blocks = Vec::from_iter((0..BLOCKS).map(|x| ([x, 0, 0], block(25))));
    for (layout, seed) in [Layout::Axes, Layout::Packed, Layout::LevelDb]
        .into_iter()
        .flat_map(|it| (0..6).map(move |seed| (it, seed)))
    {
        let (dir, mut rng) = (TempDir::new().unwrap(), fastrand::Rng::with_seed(seed));
        let (src, dest) = (dir.path().join("old"), dir.path().join("new"));
        write_world(&src, layout, &blocks).unwrap();
        let mut files = Vec::from_iter(files_under(&src).unwrap());
        files.retain(|(path, _)| {
            path.ends_with("map.sqlite")
                || path.to_string_lossy().contains("map.db")
                    && path.extension().is_some_and(|it| it == "ldb")
        });
        let (path, mut bytes) = files.swap_remove(rng.usize(..files.len()));
        match (layout, seed % 3) {
            (Layout::LevelDb, 0) => bytes.truncate(bytes.len() - 30),
            (Layout::LevelDb, _) => bytes[rng.usize(..100)] ^= 1,
            _ => bytes.chunks_mut(4096).nth(2 + seed as usize * 3).unwrap().fill(0),
        }
        fs::write(&path, bytes).unwrap();

        let report = import(&src, &dest).unwrap();
        let store = Store::open_to_read(&dest).unwrap();
        let found = (0..BLOCKS)
            .filter(|&x| store.read_block(BlockPos::new(x, 0, 0)).unwrap().is_some())
            .count();
        assert!(
            (450..600).contains(&found) && found as u64 == report.blocks,
            "seed {seed}: {found}"
        );
        assert!(
            report.damaged.len() == 1
                && report.damaged[0].contains(&*path.file_name().unwrap().to_string_lossy()),
            "{report}"
        );
    }
}

#[test]
fn a_leveldb_gives_the_newest_value_of_each_key_and_none_that_was_deleted() {
    let dir = TempDir::new().unwrap();
    let (src, dest) = (dir.path().join("old"), dir.path().join("new"));
    write_world(
        &src,
        Layout::LevelDb,
        &Vec::from_iter((0..BLOCKS).map(|x| ([x, 0, 0], vec![0; 300]))),
    )
    .unwrap();
    let options =
        rusty_leveldb::Options { write_buffer_size: 8 << 10, compressor: 1, ..Default::default() };
    let mut db = rusty_leveldb::DB::open(src.join("map.db"), options).unwrap();
    for x in (0..BLOCKS).rev() {
        let key = x.to_string();
        if x % 3 == 0 { db.delete(key.as_bytes()) } else { db.put(key.as_bytes(), &block(29)) }
            .unwrap();
    }
    db.close().unwrap();
    let report = import(&src, &dest).unwrap();
    assert_eq!((report.blocks, report.damaged), (400, Vec::new()));
}

#[test]
fn what_a_killed_import_left_is_cleared_by_the_next() {
    let dir = TempDir::new().unwrap();
    write_world(&dir.path().join("old"), Layout::Packed, &[]).unwrap();
    fs::create_dir(dir.path().join(".importing-a1")).unwrap();
    fs::write(dir.path().join(".importing-a1/lock"), "").unwrap();
    import(&dir.path().join("old"), &dir.path().join("new")).unwrap();
    assert_eq!(fs::read_dir(dir.path()).unwrap().count(), 2);
}
