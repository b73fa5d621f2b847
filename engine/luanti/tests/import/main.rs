//! Imports of small worlds that are written here, byte by byte.

mod damage;
mod old_world;
mod protection;

use std::{fs, ops::ControlFlow, path::Path};

use loam_luanti::{Import, Report, find_worlds, item_string, world_name};
use loam_store::Store;
use loam_voxel::{BlockPos, NodePos};
use tempfile::TempDir;

use crate::old_world::{BOOK, Layout, block, files_under, write_world};

fn plan<'a>(src: &'a Path, dest: &'a Path) -> Import<'a> {
    Import {
        src,
        dest,
        data: None,
        game: None,
        node_stand_in: |name, holds| {
            (!name.starts_with("mod:")).then(|| if holds { "box" } else { "cube" }.to_owned())
        },
        item_stand_in: |name, _| (name != "default:book").then(|| "thing".to_owned()),
        progress: &|_, _| ControlFlow::Continue(()),
    }
}

fn import(src: &Path, dest: &Path) -> anyhow::Result<Report> {
    plan(src, dest).run()
}

#[test]
fn every_version_and_layout_gives_the_same_world_and_leaves_the_source_alone() {
    for layout in [Layout::Packed, Layout::Axes, Layout::Wal, Layout::LevelDb] {
        let dir = TempDir::new().unwrap();
        let (src, dest) = (dir.path().join("wörld ?#%"), dir.path().join("new/世界"));
        let blocks = Vec::from_iter(
            (25..=29).map(|version| ([i32::from(version) - 27, -3, 2047], block(version))),
        );
        write_world(&src, layout, &blocks).unwrap();
        let before = files_under(&src).unwrap();
        let report = import(&src, &dest).unwrap();
        assert_eq!(files_under(&src).unwrap(), before);
        assert_eq!((report.blocks, report.players), (5, 1));
        let full = fs::read_to_string(dest.join("import-report.txt")).unwrap();
        for line in [
            "\"mod:gizmo\" (blocks: 5)",
            "\"default:book\" (stacks: 10)",
            "\"default:chest\" acts as box",
            "\"default:cobble\" acts as thing",
        ] {
            assert!(full.contains(line), "{full}");
        }
        assert!(
            fs::read_to_string(dest.join("stand_ins.toml"))
                .unwrap()
                .ends_with("\"default:chest\" = \"box\"\n")
        );

        let store = Store::open_to_read(&dest).unwrap();
        let (state, chest) = (store.read_state().unwrap(), NodePos::new(1, 1, 0).local());
        assert_eq!(
            (store.config().seed.0, state.day_time, state.game_time),
            (u64::MAX, Some(6500), 200)
        );
        for (pos, _) in blocks {
            let stored = store.read_block(BlockPos(pos.into())).unwrap().unwrap();
            let names = [0, 1, 2]
                .map(|x| state.names.name(stored.block.content.get(NodePos::new(x, 1, 0).local())));
            assert_eq!(
                (names, stored.block.param2.get(chest)),
                (["air", "default:chest", "mod:gizmo"], 3)
            );
            let metadata = &stored.extras.metadata[&chest];
            assert_eq!(metadata.fields["owner"], [0xff, b'a']);
            let book = metadata.inventory.stack("main", 1).unwrap();
            assert_eq!(
                (item_string(book), &book.fields["title"][..]),
                (BOOK.to_owned(), "\"é\"".as_bytes())
            );
            assert_eq!(stored.extras.timers[&chest].timeout_ms, 1500);
        }
        let dropped = Vec::from_iter(
            state.dimensions[0]
                .unplaced_entities
                .iter()
                .map(|it| item_string(it.stack.as_ref().unwrap())),
        );
        assert_eq!(dropped, [BOOK; 5]);
        let player = &store.read_players().unwrap()[0];
        assert_eq!((player.position.to_array(), player.vitals.health), ([-1.5, 3.5, 20.0], 17));
        assert_eq!(player.inventory.stack("main", 1).unwrap().count, 99);
        assert_eq!(fs::read(dest.join("luanti/mod/notes.txt")).unwrap(), b"kept");
    }
}

#[test]
fn a_block_that_is_cut_or_changed_anywhere_is_reported_or_read_and_spoils_no_other() {
    let (dir, mut blocks) = (TempDir::new().unwrap(), vec![([0; 3], block(29))]);
    for (y, whole) in [(1, block(25)), (2, block(29))] {
        for at in 0..whole.len() {
            let mut changed = whole.clone();
            changed[at] ^= 0x55;
            blocks
                .extend([([at as i32, y, 0], whole[..at].to_vec()), ([at as i32, y, 1], changed)]);
        }
    }
    write_world(&dir.path().join("old"), Layout::Axes, &blocks).unwrap();
    let report = import(&dir.path().join("old"), &dir.path().join("new")).unwrap();
    assert_eq!(report.blocks as usize + report.damaged.len(), blocks.len());
    assert!(
        report.damaged.len() > blocks.len() / 2 && report.damaged[0].starts_with("block 0,1,0: ")
    );
    let store = Store::open_to_read(&dir.path().join("new")).unwrap();
    assert!(store.read_block(BlockPos([0; 3].into())).unwrap().is_some());
}

#[test]
fn refusals_name_their_cause_and_leave_nothing_behind() {
    let dir = TempDir::new().unwrap();
    let (src, dest) = (dir.path().join("old"), dir.path().join("new"));
    write_world(&src, Layout::Packed, &[]).unwrap();
    let refusal = |src, dest| format!("{:#}", import(src, dest).unwrap_err());
    let inside = src.join("new");
    assert!(refusal(&src, dir.path()).contains("exists already"));
    assert!(refusal(&src, &inside).contains("inside the old one"));
    fs::write(src.join("world.mt"), "backend = postgresql").unwrap();
    assert!(refusal(&src, &dest).contains("--migrate sqlite3"));
    assert_eq!(fs::read_dir(dir.path()).unwrap().count(), 1);
}

#[test]
fn accounts_go_to_a_server_once_and_players_without_theirs_are_reserved() {
    for layout in [Layout::Packed, Layout::LevelDb] {
        let dir = TempDir::new().unwrap();
        let (src, data) = (dir.path().join("old"), dir.path().join("data"));
        write_world(&src, layout, &[]).unwrap();
        let outcomes =
            [("a", None), ("b", Some(&*data)), ("c", Some(&*data))].map(|(name, data)| {
                let dest = dir.path().join(name);
                let report = Import { data, ..plan(&src, &dest) }.run().unwrap();
                let clashes = report.notes.iter().filter(|it| it.contains("was taken")).count();
                let reserved = Store::open_to_read(&dest).unwrap().config().reserved_players.len();
                (report.accounts, clashes, reserved)
            });
        assert_eq!(outcomes, [(0, 0, 2), (2, 0, 0), (0, 2, 2)]);
    }
}

#[test]
fn an_import_that_is_called_off_leaves_nothing() {
    let dir = TempDir::new().unwrap();
    let (src, dest, one) = (dir.path().join("old"), dir.path().join("new"), block(29));
    let blocks = Vec::from_iter((-1100..1100).map(|x| ([x, 0, 0], one.clone())));
    write_world(&src, Layout::Axes, &blocks).unwrap();
    let outcome = Import { progress: &|_, _| ControlFlow::Break(()), ..plan(&src, &dest) }.run();
    assert_eq!(outcome.unwrap_err().to_string(), "the import was called off");
    assert_eq!(fs::read_dir(dir.path()).unwrap().count(), 1);
}

#[test]
fn worlds_are_found_in_the_usual_folders() {
    let home = TempDir::new().unwrap();
    for folder in [".minetest/worlds/a", "snap/luanti/common/worlds/b", "elsewhere/c"] {
        write_world(&home.path().join(folder), Layout::Packed, &[]).unwrap();
    }
    fs::create_dir(home.path().join(".minetest/worlds/empty")).unwrap();
    fs::write(home.path().join(".minetest/worlds/a/world.mt"), "world_name = 家").unwrap();
    let real = home.path().canonicalize().unwrap();
    let found = find_worlds(&real).into_iter().filter(|it| it.starts_with(&real));
    assert_eq!(Vec::from_iter(found.map(|it| world_name(&it))), ["家", "b"]);
}

#[test]
fn odd_files_are_kept_mended_or_reported() {
    let dir = TempDir::new().unwrap();
    let [src, dest, data] = ["old", "new", "data"].map(|it| dir.path().join(it));
    write_world(&src, Layout::Packed, &[]).unwrap();
    let hoard = format!("name = Cy\nposition = (0,0,0)\n{}end", "List a 40000\nend\n".repeat(2));
    for (file, text) in [
        ("players_homes.txt", "kept"),
        ("ipban.txt", "192.0.2.1|cy"),
        ("auth.txt", "ADA:x:server\nAda:y:shout"),
        ("map_meta.txt", "mg_name = v7\nwater_level = 2000000000"),
        ("players/Bo", "name = Bo\nposition = (0,0,0)\nList main 1\nItem a:b 70000\nend\nend"),
        ("players/Cy", &hoard),
    ] {
        fs::write(src.join(file), text).unwrap();
    }
    assert!(Import { data: Some(&dest), ..plan(&src, &dest) }.run().is_err() && !dest.exists());
    let report = Import { data: Some(&data), ..plan(&src, &dest) }.run().unwrap();
    for said in ["\"ADA\" differs", "settings cannot be used", "over 65536 slots"] {
        assert!(report.to_string().contains(said), "{report}");
    }
    assert_eq!((report.players, report.accounts), (2, 3));
    assert!(dest.join("luanti/players_homes.txt").exists());
}

#[test]
fn a_carried_box_is_read_and_its_fields_are_kept() {
    let dir = TempDir::new().unwrap();
    let (src, dest) = (dir.path().join("old"), dir.path().join("new"));
    write_world(&src, Layout::Packed, &[]).unwrap();
    let carried = r#"a:shulker_box 1 0 "\u0001inv\u0002return {\"\",\"a:gem 64\"}\u0003""#;
    fs::write(
        src.join("players/Ada"),
        format!("name = Ada\nposition = (0,0,0)\nList ender 1\nItem {carried}\nend\nend"),
    )
    .unwrap();
    assert!(import(&src, &dest).unwrap().to_string().contains("{\"ender\"}"));
    let players = Store::open_to_read(&dest).unwrap().read_players().unwrap();
    let stack = players[0].inventory.stack("ender", 0).unwrap();
    assert_eq!(item_string(stack), carried);
    assert_eq!(
        stack.fields[loam_sim::CONTENTS_FIELD],
        loam_sim::pack_contents(vec![loam_items::Stack::new("a:gem", 64)])
    );
}
