//! A world, accounts, a replay and a backup in each format that there has been. All must still open whole.
//!
//! A change that breaks one needs a new format version and a way to read the old. The new fixture is
//! then written by `cargo test --workspace --test play write_fixture -- --ignored`.

use std::{
    fs,
    path::{Path, PathBuf},
};

use glam::DVec3;
use loam_client::{Intent, Options, Replay};
use loam_formats::{Recording, ReplayError};
use loam_items::{Move, SlotRef, Stack};
use loam_sim::{Flag, Lock};
use loam_voxel::NodePos;
use tempfile::TempDir;

use super::{
    CHEST, count,
    damage::{files_under, refusal_to_open},
};
use crate::rig::{Rig, TICK, options, with_password};

const FORMATS: [u32; 2] = [1, 2];
const REPLAY: &str = "short.loamreplay";
/// From format 2 on. The first's is in `game/survival`.
const BACKUPS: &str = "backups";
/// The game time with which the chest's block is stamped.
const STAMP: u64 = 400;

fn fixture(format: u32) -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join(format!("tests/fixtures/format-{format}"))
}

fn copy(from: &Path, to: &Path) {
    for (path, bytes) in files_under(from) {
        let path = to.join(path.strip_prefix(from).expect("it is inside"));
        fs::create_dir_all(path.parent().expect("it has a folder")).expect("that can be made");
        fs::write(path, bytes).expect("it can be written");
    }
}

/// A server with two rooms would leave the player in its lobby.
fn in_main(mut options: Options) -> Options {
    options.entrance.room = Some("main".to_owned());
    options
}

fn copy_of(format: u32) -> TempDir {
    let dir = TempDir::new().expect("there is a folder for temporary files");
    copy(&fixture(format), dir.path());
    dir
}

#[test]
fn each_world_and_its_accounts_open_whole() {
    for dir in FORMATS.map(copy_of) {
        for part in [dir.path(), &dir.path().join("accounts")] {
            let findings = loam_store::Check::default().run(part, |_| {}).unwrap();
            assert!(findings.error_count == 0 && findings.intact_values > 1, "{findings:?}");
        }
        let mut settings = crate::rig::settings();
        settings.save.audit_days = 36_500;
        let mut rig = Rig::new().crash_into(dir).restart_with(settings);
        rig.expect("getnode 3 12 3", &["test:lamp param2=7 sky=0 lamp=14"]);
        rig.expect("forceload list", &["0,0,0"]);
        rig.expect("claim list ann", &["x 32..47, z 0..15", "with bob"]);
        rig.expect("history player ann", &["ann put 50 test:stone into 0,9,2"]);
        assert_eq!(rig.chest_count(), 50);
        let items: Vec<_> = rig.world().entities().iter().map(|(_, it)| it.stack.clone()).collect();
        assert_eq!(items, [Some(Stack::new("test:lamp", 3))]);

        let banned = rig.log_in(options("mallory"));
        assert!(rig.ending(banned).contains("griefing"));
        let wrong = rig.log_in(with_password("ann", "wrong horse"));
        assert!(rig.ending(wrong).contains("password"));
        let ann = rig.log_in(in_main(with_password("ann", "correct horse")));
        assert_eq!(
            (rig.player(ann).body.position.x, count(rig.player(ann).inventory())),
            (40.0, 5)
        );
    }
}

#[test]
fn what_format_2_added_opens_whole_from_the_folder_and_from_its_backup() {
    let (dir, restored) = (copy_of(2), TempDir::new().unwrap());
    let backups = loam_store::Backups::open_to_read(&dir.path().join(BACKUPS)).unwrap();
    assert!(backups.verify(None).unwrap()[&1].is_empty());
    // A restore puts the server's files beside the world, and the rig has them in it.
    let scratch = TempDir::new().unwrap();
    backups.restore(None, None, &scratch.path().join("world")).unwrap();
    for part in ["world", "world.data"] {
        copy(&scratch.path().join(part), restored.path());
    }
    drop(backups);
    for dir in [dir, restored] {
        let mut rig = Rig::new().crash_into(dir);
        rig.expect(
            "role show mayor",
            &["Inherits: chat", "Commands: tp", "homes 7", "Mayor", "#ffaa00"],
        );
        rig.expect("privileges ann", &["mayor"]);
        rig.expect("seen ann", &["was last here", "203.0.113.7"]);
        rig.expect("bans", &["mallory", "griefing", "[server]"]);
        assert_eq!(rig.world().flag_at(NodePos::new(40, 9, 8), Flag::Pvp), Some(false));
        rig.expect("region info hall", &["priority 3", "Owners: bob", "[mayor]", "use on"]);
        rig.expect("score get ann laps", &["12"]);
        rig.expect("room list", &["hall"]);
        assert!(rig.world().is_locked(CHEST));
        assert_eq!(rig.world().block_extras(CHEST.block()).unwrap().active_at, STAMP);

        let ann = rig.log_in(in_main(with_password("ann", "correct horse")));
        for (line, expected) in
            [("/homes", "hut"), ("/warp", "gate"), ("/kit", "lunch"), ("/mail", "welcome")]
        {
            let answer = rig.say(ann, line);
            assert!(answer.contains(expected), "{line}: {answer}");
        }
    }
}

#[test]
fn each_replay_plays_to_its_end() {
    for format in FORMATS {
        let file = fs::read(fixture(format).join(REPLAY)).unwrap();
        let mut replay =
            Replay::new(Recording::from_file(&file[..]).unwrap(), &options("viewer")).unwrap();
        let mut seen = Vec::new();
        for frame in 0..replay.length().as_millis() / TICK.as_millis() + 5 {
            replay.step(&|| TICK * frame as u32, &Intent::default()).unwrap();
            seen.push(replay.play().terrain().def_at(NodePos::new(3, 12, 3)).name.clone());
        }
        seen.dedup();
        assert!(seen.ends_with(&["air".to_owned(), "test:lamp".to_owned()]), "{seen:?}");
    }
}

#[test]
fn a_newer_format_is_refused_untouched() {
    let current = FORMATS[FORMATS.len() - 1];
    for name in ["world.toml", "accounts/accounts.toml"] {
        let dir = copy_of(current);
        let path = dir.path().join(name);
        let text = fs::read_to_string(&path).unwrap();
        let newer = "format = 99\nnovelty = true";
        fs::write(&path, text.replace(&format!("format = {current}"), newer)).unwrap();
        let (part, own) = (path.parent().unwrap(), || files_under(&path.with_file_name("db")));
        let before = own();
        let by_tools = [
            loam_store::Check::default().run(part, |_| {}).map(drop),
            loam_store::Repair::default().run(part).map(drop),
        ];
        for message in by_tools
            .map(|it| it.unwrap_err().to_string())
            .into_iter()
            .chain([refusal_to_open(dir.path())])
        {
            assert!(message.contains(name) && message.contains("needs a newer Loam"), "{message}");
        }
        assert!(own() == before, "{name}");
    }
    let mut file = fs::read(fixture(current).join(REPLAY)).unwrap();
    file[b"LOAMREPLAY".len()] = 200;
    assert_eq!(Recording::from_file(&file[..]), Err(ReplayError::Newer(200)));
}

#[test]
#[ignore = "it writes into the source tree"]
fn write_fixture() {
    let to = fixture(FORMATS[FORMATS.len() - 1]);
    assert!(!to.exists(), "a fixture is never replaced; add a format");
    let mut rig = Rig::new();
    ["setnode 0 9 2 chest", "forceload add 0 0 0 1 1 1", "ban mallory griefing"]
        .into_iter()
        .for_each(|it| rig.order(it));
    let ann = rig.log_in_from("203.0.113.7", with_password("ann", "correct horse"));
    rig.settle(ann);
    rig.open_chest(ann);
    rig.shift(ann, Move::Send(SlotRef::main(0)));
    rig.order("setnode 3 12 3 lamp 7");
    rig.world().drop_item(DVec3::new(-8.0, 9.0, -8.0), Stack::new("test:lamp", 3)).unwrap();
    rig.order("tp ann 40 8.5 8");
    rig.settle(ann);
    for line in [
        "role create mayor chat",
        "role allow mayor tp",
        "role allow mayor setkit",
        "role limit mayor homes 7",
        "role prefix mayor Mayor",
        "role colour mayor #ffaa00",
        "grant ann mayor",
        "role create steward",
        "role delete steward",
        "region add hall 100 0 100 110 20 110",
        "region priority hall 3",
        "region owner hall add bob",
        "region role hall add mayor",
        "region flag hall use on",
        "setwarp gate 1 9 1 mayor",
        "mail send ann welcome",
        "scoreboard add laps",
        "score set ann laps 12",
    ] {
        rig.order(line);
    }
    for line in [
        "/claim",
        "/claim share bob",
        "/claim flag pvp off",
        "/sethome hut",
        "/setkit lunch 12h mayor",
    ] {
        rig.say(ann, line);
    }
    rig.world().set_lock(CHEST, &Lock::For(vec!["ann".parse().unwrap()])).unwrap();
    rig.until("it is time", |rig| rig.world().game_time() == STAMP);
    rig.world().stamp_block(CHEST.block());
    let saved = rig.command("replay save");
    let file = fs::read(saved.strip_prefix("saved ").unwrap()).unwrap();
    let mut recording = Recording::from_file(&file[..]).unwrap();
    // The first file is most of a megabyte of noise.
    recording.media.remove(0);
    recording.definitions.media.remove(0);
    // A match's room is stored, and has no world that would be.
    rig.order("room create hall hall?mode=duel");
    rig.host.close().unwrap();

    fs::remove_dir_all(rig.dir.path().join("replays")).unwrap();
    let data = loam_store::DataFolder::at(rig.dir.path());
    let backups = loam_store::Backups::open(&to.join(BACKUPS)).unwrap();
    backups.create(&loam_store::BackupSource::new(&data)).unwrap();
    copy(rig.dir.path(), &to);
    fs::write(to.join(REPLAY), recording.to_file().unwrap()).unwrap();
    // RocksDB's diary and its settings tell of the machine, and are not needed.
    for (path, _) in files_under(&to) {
        if ["LOG", "OPTIONS"]
            .iter()
            .any(|it| path.file_name().unwrap().to_string_lossy().starts_with(it))
        {
            fs::remove_file(path).unwrap();
        }
    }
}
