//! Backing up, checking, repairing, pruning and drawing.

use std::{
    fs,
    path::{Path, PathBuf},
};

use loam_host::{OfflineWorld, WorldSpec};
use loam_items::Stack;
use loam_sim::{Cause, DimensionId, Estate, Plot, Role};
use loam_store::{AccountStore, RowChange, Sanction, SavePoint, Store, Table, WorldConfig};
use loam_survival::Survival;
use loam_voxel::{ChunkPos, Node, NodePos, Region};
use tempfile::TempDir;

use crate::{BOX, assert_fully_lit, command, fail, pregen, succeed, whole_box};

fn run(verb: &str, dir: &Path, args: &[&str]) -> String {
    succeed(&mut command(verb, dir, args), "")
}

fn text(path: &Path) -> &str {
    path.to_str().expect("it is Unicode")
}

fn open(dir: &Path) -> Store {
    let config = WorldConfig::read(dir).expect("it is whole").expect("it is there");
    Store::open(dir, config).expect("it opens")
}

fn put(dir: &Path, nodes: &[(NodePos, &str)]) {
    let mut world = OfflineWorld::open(&Survival, &WorldSpec::new(dir), 1).expect("it opens");
    for &(pos, name) in nodes {
        world.load(Region::at(pos).grown(15), |_| {});
        let node = Node::new(world.sim().world.content_id(name).expect("it is a node"));
        world.sim().ctx(Cause::Console).set_node(pos, node);
    }
    world.save().expect("it is saved");
}

fn spoil_largest_table(dir: &Path, spoil: impl FnOnce(&mut [u8])) {
    let files = fs::read_dir(dir.join("db")).expect("it is there").flatten();
    let size = |path: &PathBuf| fs::metadata(path).map_or(0, |it| it.len());
    let path = files.map(|it| it.path()).max_by_key(size).expect("it has files");
    let mut bytes = fs::read(&path).expect("it can be read");
    let middle = bytes.len() / 2;
    spoil(&mut bytes[middle..]);
    fs::write(path, bytes).expect("it can be written");
}

#[test]
fn a_backup_restores_the_same_land_and_never_overwrites() {
    let root = TempDir::new().unwrap();
    let [world, dest, back] = ["world", "dest", "back"].map(|it| root.path().join(it));
    fail(&mut command("backup", &world, &[text(&dest)]), "", 1, "neither a world");
    succeed(&mut pregen(&world, &BOX), "");
    let first = run("hash", &world, &BOX);
    for _ in 0..2 {
        run("backup", &world, &[text(&dest)]);
    }
    put(&world, &[(NodePos::new(200, 100, 200), "loam:glass")]);
    assert!(run("backup", &world, &[text(&dest), "--keep", "2"]).contains("deleted: 1"));
    assert_eq!(run("backups", &dest, &[]).lines().count(), 2);
    fail(&mut command("restore", &dest, &[text(&world)]), "", 1, "never overwrites");
    run("restore", &dest, &[text(&back), "--id", "2"]);
    assert!(run("hash", &back, &BOX) == first && run("hash", &world, &BOX) != first);
}

#[test]
fn a_restore_names_both_folders_of_a_server_and_refuses_the_data_folder_as_its_target() {
    let root = TempDir::new().unwrap();
    let [world, dest, back, data] =
        ["world", "dest", "back", "back.data"].map(|it| root.path().join(it));
    crate::create_hills(&world);
    drop(open(&world));
    fs::create_dir(root.path().join("world.data")).unwrap();
    fs::write(root.path().join("world.data/server.toml"), "# mine").unwrap();
    run("backup", &world, &[text(&dest)]);

    let advice = format!("name the world's folder, {}, and", text(&back));
    fail(&mut command("restore", &dest, &[text(&data)]), "", 1, &advice);
    assert_eq!(fs::read_dir(root.path()).unwrap().count(), 3);
    let reply = run("restore", &dest, &[text(&back)]);
    let (back_name, data_name) = (text(&back), text(&data));
    let ending = format!(
        ", to {back_name}\nthe world is in {back_name}, and the server's key, accounts and settings \
         are in {data_name}\nstart the server with: loam-server --world {back_name}\n"
    );
    assert!(reply.starts_with("restored backup 1, made at") && reply.ends_with(&ending), "{reply}");
    assert!(back.join("world.toml").exists() && data.join("server.toml").exists());
}

#[test]
fn beside_a_writer_each_tool_works_or_says_why_not() {
    let root = TempDir::new().unwrap();
    let [world, dest, picture] = ["world", "dest", "map.png"].map(|it| root.path().join(it));
    succeed(&mut pregen(&world, &BOX), "");
    let _writer = open(&world);
    assert!(run("check", &world, &[]).contains("1501 sound values, 0 damaged"));
    assert!(run("prune", &world, &[]).contains("would drop"));
    run("map", &world, &[text(&picture)]);
    fail(&mut command("prune", &world, &["--apply"]), "", 1, "in use");
    fail(&mut command("backup", &world, &[text(&dest)]), "", 1, "the server's own `backup`");
}

#[test]
fn check_finds_damage_and_repair_keeps_all_else_after_a_backup() {
    type Spoiler = fn(&mut [u8]);
    let spoilers: [(Spoiler, _); 2] =
        [(|bytes| bytes[0] ^= 16, 1..=1), (|bytes| bytes[..20_000].fill(0xff), 1..=300)];
    // These lie in a newer table, all along the stretch of keys that the damage may hide.
    let scattered: Vec<_> = whole_box().blocks().filter(|it| it.0.y == 6).collect();
    for (spoil, losses) in spoilers {
        let data = TempDir::new().unwrap();
        let (data, world) = (data.path(), data.path().join("worlds/main"));
        crate::create_hills(&world);
        succeed(&mut pregen(&world, &BOX), "");
        AccountStore::open(&data.join("accounts"))
            .unwrap()
            .write(&[RowChange::new(
                Table::Bans,
                "ann",
                Some(&Sanction { given: None, until_s: Some(1), reason: String::new() }),
            )])
            .unwrap();
        let store = open(&world);
        let newer: Vec<_> =
            scattered.iter().map(|&pos| (pos, store.read_block(pos).unwrap())).collect();
        store.rewrite_blocks(newer.clone()).unwrap();
        drop(store);
        assert!(run("check", data, &[]).contains("accounts: 1 sound values, 0 damaged"));

        spoil_largest_table(&world, spoil);
        let output = crate::output(&mut command("check", data, &[]), "");
        let report = String::from_utf8_lossy(&output.stdout);
        assert!(
            output.status.code() == Some(1)
                && report.contains("damaged: the values between the block of nodes"),
            "{report}"
        );
        fail(&mut command("prune", &world, &[]), "", 1, "loam-world check");
        let writer = open(&world);
        fail(&mut command("check", data, &["--repair"]), "", 1, "nothing has been changed");
        drop(writer);

        assert!(run("check", data, &["--repair"]).contains("set aside"));
        run("check", data, &[]);
        let store = Store::open_to_read(&world).unwrap();
        let lost =
            whole_box().blocks().filter(|&pos| store.read_block(pos).unwrap().is_none()).count();
        assert!(losses.contains(&lost), "{lost}");
        assert!(newer.iter().all(|(pos, block)| store.read_block(*pos).unwrap() == *block));
        fail(
            &mut command(
                "restore",
                &data.join("before-repair"),
                &[text(&data.join("as-it-was")), "--only", "worlds/main"],
            ),
            "",
            1,
            "was not whole",
        );
        fail(&mut command("check", &data.join("as-it-was"), &[]), "", 1, "there is damage");
    }
}

#[test]
fn prune_keeps_what_is_touched_and_the_rest_comes_back_the_same_and_rightly_lit() {
    let dir = TempDir::new().unwrap();
    let (dir, strip) = (dir.path(), ["--from", "368,-32,368", "--to", "1167,127,447"]);
    let middle = |column| ChunkPos::new(column, 1, 5).origin().offset(40, 40, 40);
    succeed(&mut pregen(dir, &strip), "");
    // Its light reaches into the next column, which is dropped.
    put(dir, &[(middle(5).offset(39, 20, 0), "loam:lamp")]);
    // This settles its shadow, which falls through blocks that were not loaded.
    succeed(&mut pregen(dir, &strip), "");
    let mut world = OfflineWorld::open(&Survival, &WorldSpec::new(dir), 1).unwrap();
    world.load(Region::at(middle(7)), |_| {});
    world.load(Region::at(middle(14)), |_| {});
    let sim = world.sim();
    sim.world.drop_item(middle(7).centre(), Stack::new("loam:coal", 1)).unwrap();
    let pet = sim.world.drop_item(middle(14).centre(), Stack::new("loam:coal", 1)).unwrap();
    sim.world.entities_mut().update(pet, |it| {
        it.stack = None;
        it.keep();
    });
    sim.dimension_mut(DimensionId::OVERWORLD).force_load(Region::at(middle(9)));
    let id = sim.join("ann".parse().unwrap(), None, Role::Player);
    sim.world.teleport(id, middle(11).centre(), None);
    world.save().unwrap();
    drop(world);
    let (store, plots) = (open(dir), [Plot::of(Default::default(), middle(13))].into());
    let estates = vec![Estate {
        flags: Default::default(),
        owner: "bob".parse().unwrap(),
        friends: Vec::new(),
        plots,
    }];
    store
        .write(SavePoint { state: store.read_state().unwrap(), estates, ..SavePoint::default() })
        .unwrap();
    drop(store);

    let (hash, report) = (run("hash", dir, &strip), run("inspect", dir, &strip));
    assert!(run("prune", dir, &[]).starts_with("would drop 0 of 10 columns"));
    assert!(run("prune", dir, &["--margin", "0"]).starts_with("would drop 4 of 10 columns"));
    assert_eq!(run("hash", dir, &strip), hash);
    run("prune", dir, &["--margin", "0", "--apply"]);
    let store = Store::open_to_read(dir).unwrap();
    assert!(
        (5..15)
            .filter(|&it| store.read_block(middle(it).block()).unwrap().is_some())
            .eq([5, 7, 9, 11, 13, 14])
    );

    succeed(&mut pregen(dir, &strip), "");
    assert_eq!((run("hash", dir, &strip), run("inspect", dir, &strip)), (hash, report));
    assert_fully_lit(dir, Region::between(strip[1].parse().unwrap(), strip[3].parse().unwrap()));
}

#[test]
fn the_map_has_north_up_and_the_games_colours() {
    let dir = TempDir::new().unwrap();
    let (dir, out) = (dir.path(), dir.path().join("map.png"));
    succeed(&mut pregen(dir, &BOX), "");
    let roof = (150..153).map(|x| (NodePos::new(x, 110, 270), "loam:snow"));
    put(dir, &Vec::from_iter(roof.chain([(NodePos::new(270, 110, 150), "loam:lava_source")])));
    assert!(run("map", dir, &[text(&out)]).contains("160 by 160"));
    let picture = image::open(&out).unwrap().into_rgba8();
    let at = |x: u32, z: u32| picture.get_pixel(x - 128, 287 - z).0.map(i32::from);
    assert!(at(151, 270).iter().all(|&it| it > 200), "{:?}", at(151, 270));
    assert!(at(270, 150)[0] > at(270, 150)[2] + 100, "{:?}", at(270, 150));
    let mostly = |channel: usize| {
        picture.pixels().filter(|it| (0..3).all(|other| it[other] <= it[channel])).count()
    };
    assert!(mostly(1) > 1000 && mostly(2) > 1000);

    run("map", dir, &[text(&out), "--from", "0,0,0", "--to", "287,0,287", "--scale", "4"]);
    let picture = image::open(&out).unwrap().into_rgba8();
    assert_eq!(
        (picture.dimensions(), picture.get_pixel(0, 71)[3], picture.get_pixel(71, 0)[3]),
        ((72, 72), 0, 255)
    );
    fail(
        &mut command(
            "map",
            dir,
            &[text(&out), "--from", "0,0,0", "--to", "99999,0,99999", "--scale", "1"],
        ),
        "",
        1,
        "raise --scale",
    );
    fail(&mut command("map", dir, &[text(&dir.join("world.toml"))]), "", 1, "must end in .png");
}
