use std::time::Duration;

use egui::Key;
use glam::Vec2;
use loam_protocol::Text;
use loam_ui::{
    BackupId, Command, Control, NewWorld, PadInput, PadPress, ServerEntry, ServerState, WorldEntry,
};

use crate::rig::Rig;

fn with_a_world() -> Rig {
    let mut rig = Rig::in_menu();
    let mode = Some("creative".to_owned());
    rig.worlds.push(WorldEntry {
        dir: "old-1".into(),
        name: "My world".to_owned(),
        mode,
        setup: None,
        since_played: Duration::from_secs(7300),
        ..WorldEntry::default()
    });
    rig.strike(Key::Enter);
    rig
}

#[test]
fn whoever_is_offered_an_invitation_types_their_name_and_joins() {
    let mut rig = Rig::in_menu();
    rig.settings.name = "Ada".to_owned();
    rig.interface.offer_to_join("loam://somewhere".to_owned());
    rig.frame([]);
    rig.frame([]);
    rig.write("Grace");
    rig.strike(Key::Enter);
    assert_eq!(rig.settings.name, "Grace");
    assert_eq!(rig.commands.last(), Some(&Command::Join("loam://somewhere".to_owned())));
}

#[test]
fn three_enters_lead_from_a_first_start_into_a_new_world() {
    let mut rig = Rig::in_menu();
    for _ in 0..3 {
        rig.strike(Key::Enter);
    }
    assert_eq!(
        rig.commands,
        [Command::CreateWorld(NewWorld { name: "My world".to_owned(), ..NewWorld::default() })]
    );
}

#[test]
fn an_import_keeps_the_game_and_offers_stand_ins_if_that_is_missing() {
    let mut rig = with_a_world();
    rig.click_on("Import a world");
    rig.write("farm");
    assert!(rig.fits_the_window());
    rig.strike(Key::Enter);
    let missing = loam_ui::Report::ImportLacksGame("farm".into(), "no game".to_owned());
    rig.interface.report(missing);
    rig.strike(Key::F12);
    rig.click_on("Use stand-ins");
    let import = |keeps_game| Command::ImportWorld { dir: "farm".into(), keeps_game, game: None };
    assert!(rig.commands.ends_with(&[import(true), import(false)]), "{:?}", rig.commands);
}

#[test]
fn an_import_can_take_another_game_and_asks_who_the_player_is() {
    let mut rig = with_a_world();
    let game = loam_ui::GameEntry { name: "renamed".into(), ..Default::default() };
    rig.content = Some(loam_ui::ContentListing { games: vec![game], ..Default::default() });
    rig.interface.report(loam_ui::Report::ImportLacksGame("farm".into(), "no game".to_owned()));
    rig.strike(Key::F12);
    rig.click_on("Use this game");
    rig.interface.report(loam_ui::Report::Imported(loam_ui::ImportedWorld {
        dir: "farm-1".into(),
        name: "Farm".to_owned(),
        keeps_game: true,
        players: ["anna", "bob", "Ada"].map(str::to_owned).into(),
        chosen: 2,
        warnings: "A link was not copied.".to_owned(),
    }));
    rig.strike(Key::F12);
    assert!(rig.fits_the_window() && rig.shows("a new player"));
    rig.click_on("bob");
    rig.strike(Key::Enter);
    let game = Some("renamed".to_owned());
    let expected = [
        Command::ImportWorld { dir: "farm".into(), keeps_game: true, game },
        Command::ChoosePlayer("farm-1".into(), "bob".to_owned()),
    ];
    assert!(rig.commands.ends_with(&expected), "{:?}", rig.commands);
}

#[test]
fn the_next_world_gets_a_free_name_that_typing_replaces() {
    let mut rig = with_a_world();
    assert!(rig.shows("Played 2 hours ago") && rig.shows("Creative"));
    rig.click_on("New world");
    assert!(rig.shows("My world 2"));
    rig.write("{ $x } Vale");
    rig.click_on("More");
    rig.click_on("Hills and seas");
    rig.click_on("Create");
    let world = NewWorld { name: "{ $x } Vale".to_owned(), is_flat: true, ..NewWorld::default() };
    assert_eq!(rig.commands, [Command::CreateWorld(world)]);
}

#[test]
fn deleting_takes_a_click_and_enter_keeps_the_world() {
    let mut rig = with_a_world();
    rig.click_on("Delete");
    rig.strike(Key::Enter);
    assert_eq!(rig.commands, []);
    rig.click_on("Delete");
    rig.click_on("Delete for good");
    assert_eq!(rig.commands, [Command::DeleteWorld("old-1".into())]);
}

#[test]
fn daily_and_manual_backups_are_told_apart_and_the_chosen_one_is_restored() {
    let mut rig = with_a_world();
    let [manual, daily] = [true, false].map(|is_manual| BackupId { number: 1, is_manual });
    rig.worlds[0].backups = vec![(manual, Duration::ZERO), (daily, Duration::from_secs(7300))];
    rig.click_on("Details");
    assert!(rig.shows("Backup 1"));
    rig.click_on("Daily backup 1");
    rig.click_on("Restore as a new world");
    assert!(
        matches!(rig.commands[..], [Command::CopyWorld { backup, .. }] if backup == Some(daily))
    );
}

#[test]
fn an_ending_gives_its_reason_and_enter_reconnects() {
    let mut rig = Rig::in_menu();
    rig.interface.show_disconnect(Text::key("end-timed-out").into());
    rig.frame([]);
    assert!(rig.shows("The connection timed out."));
    rig.strike(Key::Enter);
    assert_eq!(rig.commands, [Command::Reconnect]);
}

#[test]
fn settings_fit_a_small_window_and_apply_at_once() {
    let mut rig = Rig::in_menu();
    rig.click_on("Settings");
    assert!(rig.fits_the_window_by_scrolling());
    rig.click_on("Keys");
    rig.click_on("Space");
    assert!(rig.interface.handle_key_to_bind(&loam_ui::Key::new("KeyJ"), &mut rig.settings));
    assert_eq!(rig.settings.keys.control_of(&loam_ui::Key::new("KeyJ")), Some(Control::Jump));
    rig.click_on("Gamepad");
    rig.click_on("A");
    let button = loam_ui::Key::new("PadWest");
    assert!(rig.interface.handle_key_to_bind(&button, &mut rig.settings));
    assert_eq!(rig.settings.gamepad.control_of(&button), Some(Control::Jump));
    rig.click_on("General");
    rig.click_on("As the system");
    rig.click_on("English");
    assert!(rig.shows("设置"));
}

#[test]
fn a_gamepad_steps_between_buttons_and_presses_them() {
    let mut rig = Rig::in_menu();
    let down = PadPress::Step(Vec2::NEG_Y);
    for press in [down, down, down, PadPress::Step(Vec2::X), PadPress::Click] {
        rig.interface.handle_pad(&PadInput { presses: vec![press], ..PadInput::default() });
        rig.frame([]);
    }
    assert_eq!(rig.commands, [Command::Quit]);
}

#[test]
fn a_game_on_the_local_network_is_listed_only_while_choosing_and_can_be_joined() {
    let mut rig = Rig::in_menu();
    rig.settings.name = "Ada".to_owned();
    assert!(!rig.interface.is_choosing_server());
    rig.click_on("Join a server");
    assert!(rig.interface.is_choosing_server());
    let (address, state) =
        ("127.0.0.1:7".to_owned(), ServerState::Nearby("Grace\n{ $x }".to_owned()));
    rig.nearby.push(ServerEntry { address: address.clone(), state });
    rig.frame([]);
    rig.click_on("Grace { $x }");
    rig.click_on("Join");
    assert_eq!(rig.commands.last(), Some(&Command::Join(address)));
}
