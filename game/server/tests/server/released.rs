//! What Loam 0.1 stored opens whole. That release made the fixture, and the answers in `expected/`.

use std::{
    fs,
    path::{Path, PathBuf},
    process::Command,
};

use loam_client::Options;
use loam_protocol::{Credential, Password};
use loam_store::{
    AccountStore, BackupSource, Backups, DataFolder, Retention, RowChange, Seed, Store, StoredRoom,
    Table, WorldConfig,
};

use crate::{
    Player, Running, Scratch,
    control::{answers, caller},
    data_of, refused, server, wait_until,
};

fn fixture() -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join("../survival/tests/fixtures/loam-0.1")
}

fn files(dir: &Path) -> impl Iterator<Item = PathBuf> {
    walkdir::WalkDir::new(dir)
        .into_iter()
        .flatten()
        .map(|it| it.into_path())
        .filter(|it| it.is_file())
}

pub(crate) fn copy(from: &Path, to: &Path) {
    for path in files(from) {
        let copy = to.join(path.strip_prefix(from).expect("it is inside"));
        fs::create_dir_all(copy.parent().expect("it has a folder")).expect("that can be made");
        fs::copy(path, copy).expect("it can be copied");
    }
}

fn start(world: &Path) -> Running {
    Running::start(server(world).args([
        "--set",
        "tick.frozen=true",
        "--set",
        "save.audit_days=36500",
    ]))
}

fn assert_answers_as_before(running: &mut Running) {
    let answers = fs::read_to_string(fixture().join("expected/answers.txt")).expect("it is there");
    for (question, expected) in answers.split("> ").filter_map(|it| it.split_once('\n')) {
        let found = [running.ask(question)]
            .into_iter()
            .chain(expected.lines().skip(1).map(|_| running.next_reply()));
        assert!(found.eq(expected.lines()), "{question}");
    }
}

pub(crate) fn with_password(name: &str, password: &str) -> Options {
    let credential = Credential::Password(Password(password.to_owned()));
    let entrance = loam_protocol::Entrance { room: Some("main".to_owned()), ..Default::default() };
    Options { credential, entrance, ..Options::headless(name.parse().expect("it is a name"), 32) }
}

#[test]
fn a_server_of_loam_0_1_goes_on_where_it_was_and_its_secrets_leave_the_world() {
    let dir = Scratch::new();
    copy(&fixture().join("home"), dir.path());
    let key = fs::read(dir.path().join("server.key")).unwrap();
    for _ in 0..2 {
        let mut running = start(dir.path());
        assert_answers_as_before(&mut running);
        assert!(running.ask("history 0 9 2").contains("ann put 40 loam:diamond"));
        assert!(running.next_reply().contains("placed loam:chest"));
        assert_eq!(running.ask("stop"), "stopping");
        assert!(running.child.wait().unwrap().success());
    }
    assert_eq!(fs::read(data_of(dir.path()).join("server.key")).unwrap(), key);
    for path in files(dir.path()) {
        let text = String::from_utf8_lossy(&fs::read(&path).unwrap()).into_owned();
        assert!(
            !["Tr0ub4dor", "argon2", "server.key"]
                .iter()
                .any(|it| text.contains(it) || path.ends_with(it)),
            "{path:?}"
        );
    }

    let mut running = start(dir.path());
    let ann = Player::join(&running, with_password("ann", "correct horse"));
    assert!(ann.client.play().unwrap().body().ride.is_some(), "she is in her boat");
    Player::join(&running, with_password("Ada", "old password"));
    running.ask("tick step 10");
    assert!(running.ask("getnode 0 14 8").starts_with("loam:bricks"), "the piston ends its stroke");
    assert!(running.ask("structure place porch 0 100 0").starts_with("placed at"));
    let rooms = [running.ask("room list"), running.next_reply(), running.next_reply()].join("\n");
    assert!(rooms.contains("annex") && rooms.contains("private"), "{rooms}");
}

#[test]
fn two_worlds_of_loam_0_1_with_one_seed_are_told_apart() {
    let dir = Scratch::new();
    let [one, two] = ["one", "two"].map(|it| dir.path().join("data/worlds").join(it));
    let open = |world| Store::open(world, WorldConfig::read(world).unwrap().unwrap()).unwrap();
    let backups = Backups::open(&dir.path().join("backups")).unwrap();
    let data = DataFolder::at(&dir.path().join("data"));
    copy(&fixture().join("home"), &one);
    copy(&fixture().join("home"), &data.path().join("templates/never_opened"));
    backups.create(&BackupSource::new(&data)).unwrap();
    let identity = open(&one).identity();
    backups.create(&BackupSource::new(&data)).unwrap();
    copy(&fixture().join("home"), &two);

    let ann = "ann".parse().unwrap();
    for id in [1, 2].map(Some) {
        assert!(backups.read_player(id, &one, &identity, &ann).unwrap().1.is_some());
        assert!(backups.read_player(id, &two, &open(&two).identity(), &ann).is_err());
    }
    // The copy from before the upgrade is not that of a world which has since gone.
    let retention = Retention { newest: 1.try_into().unwrap(), days: 0, weeks: 0 };
    assert_eq!(backups.thin(retention, |_| false).unwrap().deleted, 1);
}

#[test]
fn what_loam_0_1_kept_further_down_in_the_world_moves_too_and_is_found() {
    let dir = Scratch::new();
    let (world, data) = (dir.path().join("town"), dir.path().join("town.data"));
    copy(&fixture().join("home"), &world);
    for dir in ["safe/daily", "mixed/weekly"] {
        Backups::open(&world.join(dir)).unwrap();
    }
    fs::write(world.join("mixed/note.txt"), "").unwrap();
    let by_path = world.join("worlds/bypath");
    Store::create(&by_path, &WorldConfig::new(Seed(3), "creative")).unwrap();
    let room = StoredRoom {
        name: "bypath".to_owned(),
        destination: format!("{}?mode=creative", by_path.display()),
        password_hash: None,
        allows_observers: None,
        rotation: Vec::new(),
    };
    let change = RowChange::new(Table::Rooms, "bypath", Some(&room));
    AccountStore::open(&world.join("accounts")).unwrap().write(&[change]).unwrap();

    let _running = start(&world);
    assert!(Backups::is_at(&data.join("safe/daily")) && !world.join("safe").exists());
    assert!(answers(&data, &["backup"]).contains(" is in "));
    wait_until(|| {
        caller(&data, &["room join bypath", "seed"]).output().unwrap().stdout.ends_with(b"is 3\n")
    });
}

pub(crate) fn with_data(data: &Path) -> Command {
    let mut command = Command::new(env!("CARGO_BIN_EXE_loam-server"));
    command.arg("--data").arg(data).args(["--listen", "127.0.0.1:0"]);
    command
}

#[test]
fn a_world_given_as_the_data_folder_is_refused_and_nothing_is_written() {
    let dir = Scratch::new();
    copy(&fixture().join("home"), dir.path());
    let before = Vec::from_iter(files(dir.path()));
    let advice = format!(
        "is a world, and not a data folder; start it with --world {}",
        dir.path().display()
    );
    refused(&mut with_data(dir.path()), 1, &advice);
    assert!(!data_of(dir.path()).exists() && files(dir.path()).eq(before));

    let mut running = Running::start(with_data(dir.path()).arg("--world").arg(dir.path()));
    assert_eq!(running.ask("account list"), "3 accounts: Ada, ann, mod");
    drop(running);
    refused(&mut with_data(dir.path()), 1, &advice);
}

#[test]
fn a_world_of_loam_0_1_that_is_another_worlds_data_folder_keeps_its_key_and_accounts() {
    for is_named in [true, false] {
        let (dir, other) = (Scratch::new(), Scratch::new());
        copy(&fixture().join("home"), dir.path());
        let key = fs::read(dir.path().join("server.key")).unwrap();
        let mut command = with_data(dir.path());
        if is_named {
            command.arg("--world").arg(other.path());
        } else {
            copy(&dir.path().join("worlds/village"), &dir.path().join("worlds/main"));
        }
        for _ in 0..2 {
            assert_eq!(
                Running::start(&mut command).ask("account list"),
                "3 accounts: Ada, ann, mod"
            );
        }
        assert_eq!(fs::read(data_of(dir.path()).join("server.key")).unwrap(), key);
    }
}

#[test]
fn a_backup_of_loam_0_1_restores_and_takes_further_ones() {
    let (backups, world) = (Scratch::new(), Scratch::new());
    copy(&fixture().join("backups"), backups.path());
    let old = Backups::open_to_read(backups.path()).unwrap();
    assert!(old.verify(None).unwrap()[&1].is_empty());
    old.restore(None, None, world.path()).unwrap();
    drop(old);
    let mut running = start(world.path());
    assert_eq!(running.ask("account list"), "3 accounts: Ada, ann, mod");
    assert!(running.ask("history 0 9 2").contains("ann put 40 loam:diamond"));
    assert!(running.next_reply().contains("placed loam:chest"));
    assert!(
        running.ask(&format!("backup {}", backups.path().display())).starts_with("backup 2 is in")
    );
    assert!(
        Backups::open_to_read(backups.path())
            .unwrap()
            .verify(None)
            .unwrap()
            .values()
            .all(Vec::is_empty)
    );
}
