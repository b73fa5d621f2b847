//! The player's files as each release has stored them. All must still be read whole.
//!
//! A new release's are written by `cargo test --workspace --lib write_fixture -- --ignored`.

use std::collections::BTreeMap;

use glam::IVec2;
use image::{DynamicImage, RgbImage, RgbaImage};
use loam_content::Library;
use loam_net::Fingerprint;
use loam_protocol::InvitationCode;
use loam_ui::{Control, Key, MapStore, Waypoint};

use super::*;
use crate::storage::toml_file::TomlFile;

const SERVER_KEY: [u8; 32] = [0xfb; 32];
const TILE: IVec2 = IVec2::new(-3, 7);

fn fixture(release: &str) -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join(format!("tests/fixtures/loam-{release}"))
}

fn settings_in(dir: &Path) -> Settings {
    TomlFile::new(dir.join("settings.toml")).read().unwrap().unwrap()
}

/// One of the player's own worlds, and one on a server. The names of their folders are part of the format.
fn maps_in(dir: &Path) -> [Box<dyn MapStore>; 2] {
    let (all, key) = (AllMaps::new(dir.join("maps")), Fingerprint::from_bytes(SERVER_KEY));
    [all.of_own_worlds().open(1), all.of_server(&key, &"Ada".parse().unwrap()).open(u64::MAX)]
}

fn tile() -> RgbaImage {
    RgbaImage::from_fn(256, 256, |x, y| match (x < 100, y < 50) {
        (true, true) => [40, 160, 30, 255].into(),
        (false, true) => [20, 60, 200, 255].into(),
        (_, false) => [0; 4].into(),
    })
}

fn marks() -> Marks {
    let waypoints = vec![Waypoint { name: "家 \"1\"".to_owned(), x: -5, z: 6 }];
    Marks { deaths: vec![[1, -2, 3]], waypoints }
}

/// What the token for a friend's world is filed under.
fn friend() -> Address {
    let code = InvitationCode([7; 12]);
    let invitation = Invitation { addresses: Vec::new(), key: SERVER_KEY, code, world: 0xbeef };
    RemoteServer::invited_by(invitation).address
}

#[test]
fn the_files_of_loam_0_1_are_read_whole() {
    let (dir, address) = (fixture("0.1"), Address::parse("127.0.0.1:31560", 0).unwrap());
    let (servers, report) = Servers::load(dir.join("servers.toml"));
    assert!(report.is_none() && servers.entries[0].address == address.to_string());
    let token = Logins(dir.join("logins.toml")).token(&address, &"ann".parse().unwrap());
    assert_eq!(
        token.unwrap().unwrap().to_string(),
        "5a01fe4485c9ce90ff71ae054f5b1e1beb2dfd93d45895fbd64b4b0485a2bb12"
    );
    assert_eq!(
        KnownServers(dir.join("server-keys.toml")).pinned(&address).unwrap().unwrap().to_string(),
        "f68d5617ed83a70d13c2ddf436d886a7d25e0a5a27362fad222ddc523834c7bd"
    );

    let settings = settings_in(&dir);
    assert_eq!((&*settings.name, settings.view_range), ("Player7970", 64));
    assert_eq!(
        ["KeyI", "KeyM"].map(|key| settings.keys.control_of(&Key::new(key))),
        [Some(Control::Inventory), Some(Control::Map)]
    );

    let listed = Worlds(dir.join("worlds")).list();
    let [world] = &listed[..] else { panic!("{listed:?}") };
    assert_eq!(
        (&*world.name, world.seed.as_deref(), world.mode.as_deref()),
        ("3", Some("3"), Some("survival"))
    );
    assert_eq!(worlds::owner_of(&world.dir, "Ada").unwrap(), "Player");
}

#[test]
fn the_files_of_loam_0_2_are_read_whole() {
    let dir = fixture("0.2");
    let settings = settings_in(&dir);
    assert_eq!(
        (settings.far_range, settings.render_scale_percent, settings.texture_pack.as_deref()),
        (Some(1024), 75, Some("soft"))
    );
    assert!(settings.own_skin && settings.minimap && settings.coordinates && !settings.vsync);
    assert_eq!(settings.gamepad.control_of(&Key::new("PadWest")), Some(Control::Map));

    let token = Logins(dir.join("logins.toml")).token(&friend(), &"Ada".parse().unwrap());
    assert_eq!(token, Ok(Some(Token([9; 32]))));

    for mut map in maps_in(&dir) {
        assert_eq!((map.list_tiles(), map.read_marks()), (vec![TILE], Ok(marks())));
        assert!(map.read_tile(TILE) == Ok(Some(tile())));
    }

    let listed = Worlds(dir.join("worlds")).list();
    let [world] = &listed[..] else { panic!("{} worlds", listed.len()) };
    assert_eq!((&*world.name, world.mode.as_deref()), ("Home 村", Some("creative")));
    assert_eq!(world.picture.as_ref().unwrap().get_pixel(9, 9).0, [90, 140, 220]);
    assert_eq!(worlds::owner_of(&world.dir, "Grace").unwrap(), "Ada");
    let GameSetup { game, mods, settings } = world.setup.as_ref().unwrap();
    assert_eq!((&**game, &*settings["mg_name"]), ("minetest_game", "flat"));
    assert_eq!(Vec::from_iter(mods), ["ropes"]);
}

#[test]
#[ignore = "it writes into the source tree"]
fn write_fixture() {
    let dir = fixture(env!("CARGO_PKG_VERSION").rsplit_once('.').unwrap().0);
    assert!(!dir.exists(), "a fixture is never replaced");
    let settings = Settings {
        name: "Ada".to_owned(),
        far_range: Some(1024),
        render_scale_percent: 75,
        texture_pack: Some("soft".to_owned()),
        own_skin: true,
        minimap: true,
        coordinates: true,
        vsync: false,
        gamepad: BTreeMap::from([(Control::Map, vec![Key::new("PadWest")])]).into(),
        ..Settings::default()
    };
    TomlFile::new(dir.join("settings.toml")).write(&settings).unwrap();

    let logins = Logins(dir.join("logins.toml"));
    logins.set(&friend(), &"Ada".parse().unwrap(), Some(Token([9; 32]))).unwrap();

    for map in maps_in(&dir) {
        map.write_tile(TILE, &tile()).unwrap();
        map.write_marks(&marks()).unwrap();
    }

    let all = Worlds(dir.join("worlds"));
    let mode = Some("creative".to_owned());
    let world = WorldSpec { mode, ..WorldSpec::new(all.create("Home 村").unwrap()) };
    worlds::owner_of(&world.dir, "Ada").unwrap();
    let view = RgbImage::from_pixel(256, 144, [90, 140, 220].into());
    all.set_picture(&world.dir, &DynamicImage::from(view)).unwrap();
    let (game, mods) = ("minetest_game".to_owned(), ["ropes".to_owned()].into());
    let chosen = GameSetup { game, mods, ..GameSetup::default() };
    setup::create(&world, chosen, Some("flat".to_owned()), &Library::default()).unwrap();
}
