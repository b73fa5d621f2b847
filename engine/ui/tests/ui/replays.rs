use std::time::Duration;

use egui::{Key, Modifiers, PointerButton, vec2};
use loam_protocol::Epoch;
use loam_ui::{Command, Control, Playback, PlaybackCommand, ReplayEntry};

use crate::rig::Rig;

fn watching(seconds: u64) -> Rig {
    let mut rig = Rig::welcomed();
    let [position, length] = [seconds, 100].map(Duration::from_secs);
    rig.playback = Some(Playback { position, length, speed: 1.0, is_paused: false });
    rig.enter(Epoch(1), true);
    rig
}

#[test]
fn a_listed_replay_is_played_or_deleted() {
    let mut rig = Rig::in_menu();
    let entry = |name: &str| ReplayEntry {
        path: name.into(),
        name: name.to_owned(),
        bytes: 3 << 19,
        since_saved: Duration::ZERO,
    };
    rig.replays = vec![entry("new"), entry("old")];
    rig.click_on("Replays");
    assert!(rig.shows("1.5 MiB") && rig.shows("Saved just now"));
    rig.strike(Key::ArrowDown);
    rig.strike(Key::Enter);
    rig.click_on("Delete");
    rig.click_on("Delete for good");
    rig.commands.retain(|it| *it != Command::RefreshReplays);
    assert_eq!(
        rig.commands,
        [Command::PlayReplay("old".into()), Command::DeleteReplay("old".into())]
    );
}

#[test]
fn keys_of_one_frame_add_up_and_stop_at_the_ends() {
    let mut rig = watching(85);
    assert!(rig.shows("1:25 / 1:40") && rig.fits_the_window());
    let keys = [
        Control::ReplayPause,
        Control::ReplayFaster,
        Control::ReplayFaster,
        Control::ReplayForward,
        Control::ReplayForward,
        Control::ReplayPause,
    ];
    for key in keys {
        rig.control(key);
    }
    rig.frame([]);
    let seek = |seconds| PlaybackCommand::Seek(Duration::from_secs(seconds));
    let steps = [
        PlaybackCommand::Pause(true),
        PlaybackCommand::Speed(2.0),
        PlaybackCommand::Speed(4.0),
        seek(95),
        seek(100),
        seek(0),
        PlaybackCommand::Pause(false),
    ];
    assert_eq!(rig.commands, steps.map(Command::Playback));
}

#[test]
fn the_bar_seeks_where_it_is_clicked() {
    let mut rig = watching(0);
    rig.control(Control::Inventory);
    rig.frame([]);
    assert!(rig.interface.is_open() && !rig.interface.is_paused());
    let near_the_end = rig.place_of("0:00 / 1:40") - vec2(90.0, 0.0);
    rig.drag(&[near_the_end], PointerButton::Primary, Modifiers::NONE);
    assert!(
        matches!(rig.commands[..], [Command::Playback(PlaybackCommand::Seek(to))] if (85..100).contains(&to.as_secs())),
        "{:?}",
        rig.commands
    );
}
