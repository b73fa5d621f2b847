use egui::{Key, vec2};
use loam_ui::{
    Command, ContentCommand, ContentListing, GameEntry, GameSetup, ModNeeds, NewWorld,
    PackageEntry, PackageKind, Proposal, SettingEntry, SettingInput, WorldEntry,
};

use crate::rig::Rig;

const REFRESH: Command = Command::Content(ContentCommand::Refresh);

fn package(kind: PackageKind, name: &str) -> PackageEntry {
    let (name, title) = (name.to_owned(), name.to_uppercase());
    PackageEntry { kind, mods: vec![name.clone()], name, title, ..PackageEntry::default() }
}

/// The game `plain`, under which `mill` needs `wheel`, and `orphan` cannot run.
fn with_content() -> Rig {
    let needs = |installed: Option<&str>, missing: Option<&str>| ModNeeds {
        installed: installed.into_iter().map(Into::into).collect(),
        missing: missing.into_iter().map(Into::into).collect(),
    };
    let game = GameEntry {
        name: "plain".into(),
        title: "Plain".into(),
        generators: vec!["v7".into(), "valleys".into()],
        needs: [
            ("mill".into(), needs(Some("wheel"), None)),
            ("wheel".into(), needs(None, None)),
            ("orphan".into(), needs(None, Some("parent"))),
        ]
        .into(),
        ..GameEntry::default()
    };
    let mut installed = vec![package(PackageKind::TexturePack, "soft")];
    installed.extend(["mill", "wheel", "orphan"].map(|name| package(PackageKind::Mod, name)));
    installed[0].is_removable = true;
    installed[1].settings.push(SettingEntry {
        key: "speed".into(),
        title: "Speed".into(),
        description: String::new(),
        section: String::new(),
        default: "3".into(),
        input: SettingInput::Number { is_whole: true, range: 1.0..=40.0 },
    });
    let mut rig = Rig::in_menu();
    rig.content = Some(ContentListing { installed, games: vec![game], ..Default::default() });
    rig.frame([]);
    rig
}

fn tick(rig: &mut Rig, title: &str) {
    let (_, text) = rig.texts.iter().find(|(text, _)| text == title).expect("it is listed");
    rig.click(text.left_center() - vec2(30.0, 0.0));
}

fn setup(mods: &[&str]) -> GameSetup {
    let mods = mods.iter().map(|&name| name.to_owned()).collect();
    GameSetup { game: "plain".into(), mods, ..GameSetup::default() }
}

#[test]
fn a_new_world_takes_a_game_with_its_terrain_mods_and_valid_settings() {
    let mut rig = with_content();
    for label in ["Play", "New world", "Built in", "More", "Hills and seas (v7)", "Choose…"] {
        rig.click_on(label);
    }
    tick(&mut rig, "ORPHAN");
    assert!(rig.shows("Mods (0 on)") && rig.fits_the_window());
    tick(&mut rig, "MILL");
    rig.click_on("Settings");
    rig.click(rig.place_of("3") + vec2(40.0, 0.0));
    rig.write("00");
    rig.frame([]);
    assert!(rig.shows("A whole number from 1 to 40") && rig.shows("3"));
    rig.strike(Key::Backspace);
    rig.click_on("Done");
    rig.click_on("Create");
    let settings = [("speed".into(), "30".into())].into();
    let world = NewWorld {
        name: "My world".into(),
        setup: Some(GameSetup { settings, ..setup(&["mill", "wheel"]) }),
        generator: Some("valleys".into()),
        ..NewWorld::default()
    };
    assert_eq!(rig.commands, [REFRESH, Command::CreateWorld(world)]);
}

#[test]
fn a_world_shows_its_game_and_a_mod_goes_off_with_what_it_needs() {
    let mut rig = with_content();
    rig.worlds.push(WorldEntry {
        dir: "old-1".into(),
        name: "Old".into(),
        mode: Some("survival".into()),
        setup: Some(setup(&["gone", "mill", "wheel"])),
        ..WorldEntry::default()
    });
    rig.click_on("Play");
    assert!(rig.shows("Plain"));
    rig.click_on("Mods");
    rig.click_on("Turn them off");
    tick(&mut rig, "WHEEL");
    rig.click_on("Done");
    assert_eq!(rig.commands, [Command::SetUpWorld("old-1".into(), setup(&[]))]);
}

#[test]
fn the_server_is_asked_only_on_a_search_and_a_download_shows_its_licence_first() {
    let mut rig = with_content();
    rig.click_on("Content");
    rig.click_on("ContentDB");
    rig.write("salt");
    assert_eq!(rig.commands, [REFRESH]);
    rig.strike(Key::Enter);
    let salt = PackageEntry { licence: Some("MIT".into()), ..package(PackageKind::Mod, "bo/salt") };
    rig.content.as_mut().unwrap().found = Some(vec![salt.clone()]);
    rig.frame([]);
    assert!(rig.fits_the_window());
    rig.click_on("Install");
    rig.content.as_mut().unwrap().proposal = Some(Proposal { packages: vec![salt], unmet: vec![] });
    rig.frame([]);
    assert!(rig.shows("Licence: MIT"));
    rig.click_on("Download");
    let expected = [
        ContentCommand::Search("salt".into(), None),
        ContentCommand::Install("bo/salt".into()),
        ContentCommand::Accept,
    ];
    assert_eq!(rig.commands[1..], expected.map(Command::Content));
}

#[test]
fn a_texture_pack_is_used_until_it_is_removed() {
    let mut rig = with_content();
    rig.click_on("Content");
    rig.click_on("Use");
    assert_eq!(rig.settings.texture_pack.as_deref(), Some("soft"));
    rig.click_on("Remove");
    assert_eq!(rig.commands, [REFRESH]);
    rig.click_on("Remove");
    let removal = Command::Content(ContentCommand::Remove(PackageKind::TexturePack, "soft".into()));
    assert_eq!((rig.settings.texture_pack, rig.commands), (None, vec![REFRESH, removal]));
}
