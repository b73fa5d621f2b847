use egui::Key;
use loam_protocol::{
    ChatKind, Choices, Entrance, LobbyEvent, LobbyRequest, Password, PlayerInfo, RoomId, RoomInfo,
    RoomSettings, Text,
};
use loam_ui::Command;

use crate::rig::{Rig, name, room};

fn in_lobby(strangers: usize) -> Rig {
    let names = ["Ada".to_owned(), "Grace".to_owned()]
        .into_iter()
        .chain((0..strangers).map(|it| format!("P{it}")));
    let players = names.map(|it| PlayerInfo {
        room: (it == "Grace").then_some(RoomId(1)),
        name: name(&it),
        is_guest: false,
        is_moderator: false,
        latency_ms: 31,
    });
    let rooms = vec![
        room(1, "{ $x } Vale"),
        RoomInfo { players: 4, ..room(2, "Crowded") },
        RoomInfo { has_password: true, mode: "tug_of_war".to_owned(), ..room(3, "Den") },
    ];
    let modes = vec![("creative".to_owned(), None), ("tug_of_war".to_owned(), Some(4))];
    let choices = Choices { motd: "Be kind".to_owned(), modes, maps: vec!["dunes".to_owned()] };
    let mut rig = Rig::welcomed();
    rig.tell_lobby(LobbyEvent::Lobby { choices, players: players.collect(), rooms });
    rig
}

#[test]
fn filters_narrow_the_rooms_and_enter_joins_the_first() {
    let mut rig = in_lobby(0);
    assert!(rig.shows("Be kind") && rig.shows("{ $x } Vale · 31 ms") && rig.fits_the_window());
    let listed = |rig: &Rig| ["{ $x } Vale", "Crowded", "Den"].map(|room| rig.shows(room));
    rig.click_on("Has space");
    assert_eq!(listed(&rig), [true, false, true]);
    rig.click_on("No password");
    assert_eq!(listed(&rig), [true, false, false]);
    for label in ["Has space", "No password", "Any mode"] {
        rig.click_on(label);
    }
    assert_eq!(listed(&rig), [true, true, false]);
    rig.click_on("Room, map or owner");
    rig.write("CROW");
    rig.strike(Key::Enter);
    let entrance = Entrance { room: Some("Crowded".to_owned()), ..Entrance::default() };
    assert_eq!(rig.lobby_requests(), [LobbyRequest::Join(entrance)]);
}

#[test]
fn a_locked_room_asks_for_its_password_until_it_is_right() {
    let mut rig = in_lobby(0);
    rig.click_on("Den");
    rig.click_on("Observe");
    rig.write("wrong");
    rig.strike(Key::Enter);
    rig.tell_lobby(LobbyEvent::Refused(Text::plain("Not that one")));
    assert!(rig.shows("Not that one"));
    rig.write("right");
    rig.strike(Key::Enter);
    let join = |it: &str| {
        LobbyRequest::Join(Entrance {
            room: Some("Den".to_owned()),
            password: Password(it.to_owned()),
            observes: true,
            code: None,
        })
    };
    assert_eq!(rig.lobby_requests(), [join("wrong"), join("right")]);
}

#[test]
fn a_new_room_takes_its_choices_from_the_server() {
    let mut rig = in_lobby(0);
    rig.click_on("New room");
    for choice in ["Creative", "A new map", "4 players", "1 player", "None: anyone may join"] {
        rig.click_on(choice);
    }
    assert!(rig.shows("Tug of war") && rig.fits_the_window());
    rig.write("key");
    rig.strike(Key::Enter);
    let draft = RoomSettings {
        name: "Ada's room".to_owned(),
        mode: Some("tug_of_war".to_owned()),
        map: Some("dunes".to_owned()),
        seed: String::new(),
        players_max: Some(2),
        password: Password("key".to_owned()),
        allows_observers: true,
    };
    assert_eq!(rig.lobby_requests(), [LobbyRequest::Create(draft)]);
}

#[test]
fn a_player_can_be_whispered_to_and_ignored_and_notices_hidden() {
    let mut rig = in_lobby(0);
    rig.click_on("Grace");
    rig.click_on("Whisper");
    rig.write("hello");
    for _ in 0..2 {
        rig.strike(Key::Enter);
    }
    rig.strike(Key::Escape);
    rig.click_on("Ignore");
    rig.send(loam_protocol::ToClient::Lobby(LobbyEvent::Ignored(vec![name("grace")])));
    assert!(rig.shows("Grace (ignored)"));
    rig.click_on("Unignore");
    let lines = ["/tell Grace hello", "/ignore Grace", "/unignore Grace"];
    assert_eq!(rig.lobby_requests(), lines.map(|line| LobbyRequest::Say(line.to_owned())));
    assert_eq!(rig.commands, []);

    rig.tell_lobby(LobbyEvent::Chat(ChatKind::Notice, Text::plain("Linus joined")));
    rig.tell_lobby(LobbyEvent::Chat(ChatKind::Speech, Text::plain("hi")));
    assert!(rig.shows("Linus joined"));
    rig.click_on("Notices");
    assert!(rig.shows("hi") && !rig.shows("Linus joined"));
}

#[test]
fn of_a_thousand_players_only_those_in_view_are_laid_out() {
    let (few, mut many) = (in_lobby(20), in_lobby(998));
    assert!(many.shows("1000 players"));
    assert_eq!(many.texts.len(), few.texts.len());
    many.click_on("Search");
    many.write("p997");
    assert!(many.shows("P997"));
}

#[test]
fn logging_out_takes_a_second_click() {
    let mut rig = in_lobby(0);
    rig.click_on("Log out");
    assert_eq!(rig.commands, []);
    rig.click_on("Log out");
    assert_eq!(rig.commands, [Command::LogOut]);
}
