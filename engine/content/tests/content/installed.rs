use loam_content::{Game, SettingType, WorldSetup};

use crate::rig::Rig;

#[test]
fn packages_are_described_and_the_data_folder_comes_first() {
    let rig = Rig::new();
    rig.write("data/mods/salt/init.lua", "");
    rig.write("data/mods/salt/mod.conf", "\u{feff}title = Sea\u{1b} salt\r\n");
    rig.write("data/mods/salt/description.txt", "Two\r\nlines\r\n");
    rig.write(
        "data/mods/salt/LICENSE",
        "GNU GENERAL\nPUBLIC LICENSE, or the Lesser General Public",
    );
    rig.write("luanti/mods/salt/init.lua", "");
    rig.write("luanti/mods/Bad name/init.lua", "");
    rig.write("luanti/textures/base/pack/a.png", "");
    let [salt, bad] = &rig.library().packages[..] else { panic!("there are two") };
    assert_eq!(
        (&*salt.title, &*salt.description, salt.licence.as_deref(), salt.is_own),
        ("Sea salt", "Two lines", Some("GPL (LICENSE)"), true)
    );
    assert!(bad.problem.as_ref().unwrap().contains("a mod's name") && !bad.is_own);
}

#[test]
fn needs_are_followed_through_mods_and_stop_at_the_game() {
    let rig = Rig::new();
    rig.write("data/games/plain/game.conf", "");
    rig.write("data/mods/pack/modpack.conf", "");
    for (dir, depends) in [
        ("games/plain/mods/default", ""),
        ("mods/default", "never"),
        ("mods/mill", "wheel\ndefault\nextra?"),
        ("mods/pack/wheel", "axle\r\nlost\r\n"),
        ("mods/pack/axle", "mill"),
    ] {
        rig.write(&format!("data/{dir}/init.lua"), "");
        rig.write(&format!("data/{dir}/depends.txt"), depends);
    }
    let library = rig.library();
    let (needs, pack) = (&library.needs_under(&library.packages[0])["mill"], &library.packages[3]);
    assert_eq!(Vec::from_iter(&needs.mods), ["axle", "wheel"]);
    assert_eq!(Vec::from_iter(&needs.missing), ["lost"]);
    assert_eq!(Vec::from_iter(pack.depends()), ["lost", "mill"]);
    assert_eq!(pack.path_of(&pack.mods[0]), "mods/pack/axle");
}

#[test]
fn a_game_offers_its_settings_and_the_generators_that_it_allows() {
    let rig = Rig::new();
    rig.write(
        "data/games/plain/game.conf",
        "allowed_mapgens = v6, v7, flat, valleys\ndisallowed_mapgens = valleys\n\
         default_mapgen = flat\ndisabled_settings = !enable_damage, creative_mode",
    );
    rig.write(
        "data/games/plain/settingtypes.txt",
        "\u{feff}# Not about it\r\n\r\n[*World] [server]\r\n# Burns.\r\n#  Fast.\r\nfire(Fire (hot)) bool true\r\n\
         rain\t(Rain) [server] int 5 0\r\nwind () float 0.5 -1 1\r\nsky (Sky) enum b a,b\r\n\
         at (At) v3f (1, 2, 3)\r\nmotto (Motto) string\r\nsecure.trusted_mods (Trust) string\r\n\
         nonsense\r\nodd (Odd) colour red\r\nfire (Again) bool false\r\n",
    );
    let package = &rig.library().packages[0];
    let game = Game::read(package);
    assert_eq!(game.generators, ["flat", "v7"]);
    assert_eq!((game.fixed["enable_damage"], game.fixed["creative_mode"]), (true, false));
    let settings = package.settings();
    assert_eq!((&*settings[0].description, &*settings[0].section), ("Burns. Fast.", "World"));
    assert_eq!(
        Vec::from_iter(settings.iter().map(|it| (&*it.title, &*it.default, it.kind.clone()))),
        [
            ("Fire (hot)", "true", SettingType::Bool),
            ("Rain", "5", SettingType::Int(0.0..=f64::INFINITY)),
            ("wind", "0.5", SettingType::Float(-1.0..=1.0)),
            ("Sky", "b", SettingType::Enum(vec!["a".into(), "b".into()])),
            ("At", "(1, 2, 3)", SettingType::Text),
            ("Motto", "", SettingType::Text),
        ]
    );
}

#[test]
fn changing_a_worlds_setup_keeps_the_rest_of_its_files() {
    let rig = Rig::new();
    rig.write("world/luanti/world.mt", "backend = x\nload_mod_a = true\nload_mod_b = false");
    let kept = "# fire = old\r\nnoise = {\r\n fire = 1\r\n}\r\n";
    rig.write(
        "world/luanti/minetest.conf",
        format!("\u{feff}fire = true\r\n{kept}motto = \"\"\"\r\nfire = 2\r\n\"\"\"\r\n"),
    );
    let mut setup = WorldSetup::read(&rig.path("world")).unwrap();
    assert_eq!(Vec::from_iter(setup.mods.keys()), ["a"]);
    setup.mods = [("b".into(), "mods/b".into())].into();
    setup.settings.extend([("fire".into(), "no\nx = 1".into()), ("brace".into(), "{".into())]);
    setup.settings.remove("motto");
    setup.write(&rig.path("world")).unwrap();
    assert_eq!(rig.read("world/luanti/world.mt"), "backend = x\nload_mod_b = mods/b\n");
    assert!(rig.read("world/luanti/minetest.conf").starts_with(kept));
    let settings = WorldSetup::read(&rig.path("world")).unwrap().settings;
    assert_eq!(Vec::from_iter(settings.values().map(|it| it.trim())), ["{", "no x = 1", "1"]);
}
