use egui::Key;
use loam_protocol::{
    Appearance, EntityId, Epoch, Event, Figure, Follow, Lineup, LobbyEvent, LobbyRequest,
    MatchPhase, Occupant, Pose, Request, RoomChange, RoomInfo, RosterEntry, Seat, SeatChange,
    Swatch, Table, Text,
};
use loam_ui::{Command, Control, Hosting};

use crate::rig::{Rig, name, room};

fn info(owner: &str, phase: MatchPhase) -> RoomInfo {
    RoomInfo { owner: Some(name(owner)), phase: Some(phase), ..room(1, "Arena") }
}

/// Ada has the first of two seats, and Linus observes.
fn seating(owner: &str) -> Rig {
    let swatches = |names: &[&str]| {
        names.iter().map(|it| Swatch { name: (*it).to_owned(), colour: [9; 3] }).collect()
    };
    let (teams, colours) = (swatches(&["oak", "ash"]), swatches(&["moss", "clay", "reed"]));
    let lineup = Lineup { seats: 2, teams, colours, factions: vec!["miner".to_owned()] };
    let seat = |occupant, at| Seat {
        occupant,
        team: at,
        colour: at,
        faction: Some(0).filter(|_| at == 1),
        is_ready: false,
    };
    let seats = vec![seat(Occupant::Player(name("Ada")), 0), seat(Occupant::Nobody, 1)];
    let table = Some(Table { lineup, seats, observers: vec![name("Linus")] });
    let mut rig = Rig::welcomed();
    rig.tell_lobby(LobbyEvent::Room { info: info(owner, MatchPhase::Seating), table });
    rig.enter(Epoch(1), true);
    rig
}

fn set_phase(rig: &mut Rig, owner: &str, phase: MatchPhase) {
    rig.tell_lobby(LobbyEvent::RoomChanges(vec![RoomChange::Info(info(owner, phase))]));
}

fn open_from_the_menu(rig: &mut Rig, button: &str) {
    rig.control(Control::Pause);
    rig.frame([]);
    assert!(rig.fits_the_window());
    rig.click_on(button);
}

fn tell_roster(rig: &mut Rig) {
    let entry = |who, latency_ms, team: Option<u8>| RosterEntry {
        title: Default::default(),
        name: name(who),
        latency_ms,
        is_observer: team.is_none(),
        team,
    };
    let roster = vec![
        entry("Linus", Some(80), None),
        entry("CPU-2", None, Some(1)),
        entry("Grace", Some(12), Some(0)),
    ];
    rig.tell(Event::Roster(roster));
}

#[test]
fn one_click_starts_a_match_against_computers_and_the_seats_then_close() {
    let mut rig = seating("Ada");
    assert!(rig.fits_the_window());
    rig.click_on("Play against computers");
    assert_eq!(rig.lobby_requests(), [LobbyRequest::FillSeats, LobbyRequest::Start]);
    set_phase(&mut rig, "Ada", MatchPhase::Starting(3));
    assert!(rig.shows("The match starts in 3"));
    set_phase(&mut rig, "Ada", MatchPhase::Playing);
    assert!(!rig.interface.is_open());
    set_phase(&mut rig, "Ada", MatchPhase::Over(9));
    assert!(rig.shows("Next map in 9"));
}

#[test]
fn a_player_changes_only_their_own_seat() {
    let mut rig = seating("Grace");
    for text in ["Ash", "Miner", "Start now", "Fill with computers", "Oak", "Random", "Sit here"] {
        rig.click_on(text);
    }
    rig.strike(Key::Enter);
    let changes =
        [(0, SeatChange::Team(1)), (0, SeatChange::Faction(Some(0))), (1, SeatChange::Take)];
    let changes = changes.into_iter().map(|(at, change)| LobbyRequest::Seat(at, change));
    assert_eq!(
        rig.lobby_requests(),
        changes.chain([LobbyRequest::Ready(true)]).collect::<Vec<_>>()
    );
}

#[test]
fn the_seats_can_be_put_away_and_one_handed_over_in_mid_match() {
    let mut rig = seating("Grace");
    rig.click_on("Look around");
    assert!(!rig.interface.is_open());
    rig.control(Control::Inventory);
    rig.frame([]);
    assert!(rig.shows("Look around"));
    set_phase(&mut rig, "Grace", MatchPhase::Playing);
    rig.enter(Epoch(2), false);
    open_from_the_menu(&mut rig, "Seats");
    for label in ["Oak", "Ada", "Linus"] {
        rig.click_on(label);
    }
    assert_eq!(rig.lobby_requests(), [LobbyRequest::Seat(0, SeatChange::Give(name("Linus")))]);
}

#[test]
fn an_observer_sees_whom_they_follow_and_the_roster_by_team() {
    let mut rig = seating("Ada");
    set_phase(&mut rig, "Ada", MatchPhase::Playing);
    assert!(rig.shows("Observing: free camera") && !rig.shows("Dig"));
    let appearance = Appearance {
        mount: None,
        name_tag: Some("Grace".to_owned()),
        figure: Figure::Hidden,
        held: None,
        scale: 1.0,
        size: None,
    };
    rig.tell(Event::ShowEntity { id: EntityId(2), appearance, pose: Pose::default() });
    rig.tell(Event::Following(Some(EntityId(2))));
    assert!(rig.shows("Following Grace") && rig.shows("Next player"));
    rig.shows_players = true;
    rig.frame([]);
    assert!(!rig.shows("0 players"));
    tell_roster(&mut rig);
    let order = ["Oak", "12 ms", "Ash", "Computer", "Observers", "80 ms"];
    assert!(order.map(|text| rig.place_of(text).y).is_sorted());

    rig.shows_players = false;
    open_from_the_menu(&mut rig, "Room and people");
    for label in ["  CPU-2", "Kick", "Follow"] {
        rig.click_on(label);
    }
    assert!(rig.requests().contains(&Request::Follow(Follow::Player(name("CPU-2")))));
    assert_eq!(rig.lobby_requests(), []);
}

#[test]
fn only_the_owner_kicks_hands_over_travels_and_closes() {
    let mut rig = seating("Grace");
    set_phase(&mut rig, "Grace", MatchPhase::Playing);
    open_from_the_menu(&mut rig, "Room and people");
    tell_roster(&mut rig);
    for label in ["  Linus", "Kick", "Make owner", "Close the room", "Change the map"] {
        rig.click_on(label);
    }
    assert!(rig.lobby_requests().is_empty() && rig.fits_the_window());

    rig.tell_lobby(LobbyEvent::Refused(Text::plain("Not yours")));
    assert!(rig.shows("Not yours"));

    set_phase(&mut rig, "Ada", MatchPhase::Playing);
    for label in ["Kick", "Make owner", "Change the map"] {
        rig.click_on(label);
    }
    rig.write("dunes");
    rig.click_on("Random, or a number or text");
    rig.write("7&");
    rig.strike(Key::Enter);
    rig.strike(Key::Backspace);
    rig.strike(Key::Enter);
    open_from_the_menu(&mut rig, "Room and people");
    for _ in 0..2 {
        rig.click_on("Close the room");
    }
    let (linus, travel) =
        (name("Linus"), LobbyRequest::Travel("dunes?mode=creative&seed=7".to_owned()));
    assert_eq!(
        rig.lobby_requests(),
        [
            LobbyRequest::Kick(linus.clone()),
            LobbyRequest::HandOver(linus),
            travel,
            LobbyRequest::Close
        ]
    );
}

#[test]
fn a_world_of_ones_own_opens_to_friends_and_then_has_a_lobby() {
    let mut rig = Rig::in_world();
    rig.hosting = Hosting::Alone;
    open_from_the_menu(&mut rig, "Open to friends");
    assert!(!rig.shows("To the lobby"));
    let address = ([127, 0, 0, 1], 7).into();
    rig.hosting = Hosting::Open(loam_ui::Friends { address, router: loam_ui::Router::Refused });
    rig.frame([]);
    rig.click_on("Invite friends");
    assert!(rig.fits_the_window());
    for button in ["Ask again", "Copy the invitation", "Back"] {
        rig.click_on(button);
    }
    rig.click_on("To the lobby");
    rig.click_on("Save a replay");
    assert_eq!(rig.lobby_requests(), [LobbyRequest::Leave]);
    assert_eq!(
        rig.commands,
        [Command::OpenToFriends, Command::MapPort, Command::CopyInvitation, Command::SaveReplay]
    );
}
