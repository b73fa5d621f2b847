use loam_client::Options;
use loam_protocol::{
    Entrance, Follow, LobbyRequest, MatchPhase, Occupant, Password, RoomSettings, SeatChange,
};
use loam_sim::Role;

use crate::{
    lobby::{draft, entrance, name},
    rig::{Rig, options, with_password},
};

impl Rig {
    /// `ann` owns a room in the mode `duel` and `bob` has joined it. So has the console.
    pub(crate) fn duel(draft: RoomSettings) -> (Self, usize, usize) {
        let mut rig = Self::new();
        let ann = rig.enter_lobby("ann");
        let entrance = Entrance { password: draft.password.clone(), ..entrance(&draft.name) };
        rig.ask(ann, LobbyRequest::Create(RoomSettings { mode: Some("duel".to_owned()), ..draft }));
        let bob = rig.log_in(Options { entrance, ..with_password("bob", "bob's password") });
        rig.order("room join #2");
        (rig, ann, bob)
    }

    pub(crate) fn phase(&mut self, seat: usize) -> Option<MatchPhase> {
        self.lobby(seat).room.as_ref()?.phase
    }

    pub(crate) fn start_match(&mut self, seat: usize) {
        self.order("match start");
        self.until("the match is on", |rig| rig.phase(seat) == Some(MatchPhase::Playing));
        self.settle(seat);
    }

    pub(crate) fn observe(&mut self, name: &str, room: &str) -> usize {
        self.log_in(Options {
            entrance: Entrance { observes: true, ..entrance(room) },
            ..options(name)
        })
    }

    fn cast(&mut self) -> Vec<(String, Option<u8>)> {
        let players = self
            .world()
            .players()
            .map(|(_, it)| (it.name.to_string(), it.role().seating().map(|it| it.seat)));
        let mut cast: Vec<_> = players.collect();
        cast.sort();
        cast
    }
}

#[test]
fn seats_are_chosen_and_the_match_starts_when_all_are_ready() {
    let (mut rig, ann, bob) = Rig::duel(draft("arena"));
    assert!(rig.play(ann).is_observer());
    for (seat, at, change) in [
        (bob, 3, SeatChange::Take),
        (bob, 3, SeatChange::Colour(0)),
        (bob, 3, SeatChange::Faction(Some(1))),
        (ann, 2, SeatChange::Computer),
    ] {
        assert_eq!(rig.ask(seat, LobbyRequest::Seat(at, change)), None);
    }
    assert_eq!(
        rig.command("seat list").lines().collect::<Vec<_>>(),
        [
            "1: ann, team north, colour grey, faction random",
            "2: -, team south, colour blue, faction random",
            "3: CPU-Wren, team north, colour green, faction random",
            "4: bob, team south, colour red, faction masons"
        ]
    );
    assert_eq!(rig.lobby(ann).table.clone(), rig.lobby(bob).table);
    assert_eq!(rig.seats[bob].client.traffic().received["Room"].messages, 1);
    for (seat, is_ready, phase) in [
        (ann, true, MatchPhase::Seating),
        (bob, true, MatchPhase::Starting(3)),
        (ann, false, MatchPhase::Seating),
        (ann, true, MatchPhase::Starting(3)),
    ] {
        rig.ask(seat, LobbyRequest::Ready(is_ready));
        assert_eq!(rig.phase(bob), Some(phase));
    }
    rig.until("the match is on", |rig| rig.phase(ann) == Some(MatchPhase::Playing));
    rig.settle(bob);
    assert_eq!(
        rig.cast(),
        [("CPU-Wren", 2), ("ann", 0), ("bob", 3)].map(|(name, seat)| (name.to_owned(), Some(seat)))
    );
    assert!(
        matches!(rig.player(bob).role(), Role::Seated(it) if (it.team, it.colour, it.faction) == (1, 0, 1))
    );

    rig.order("win");
    let seed = rig.command("seed");
    assert_eq!(rig.phase(ann), Some(MatchPhase::Over(10)));
    rig.until("the next match is being seated", |rig| rig.phase(ann) == Some(MatchPhase::Seating));
    assert!(rig.chat(bob).contains(&"North wins.".to_owned()));
    assert_eq!((rig.lobby(bob).seat(), rig.command("seed") == seed), (Some(3), false));
}

#[test]
fn a_lost_link_gets_its_seat_back_in_a_full_locked_room_that_forbids_observers() {
    let password = Password("sesame".to_owned());
    let (mut rig, ann, bob) = Rig::duel(RoomSettings {
        allows_observers: false,
        players_max: Some(2),
        password,
        ..draft("arena")
    });
    rig.start_match(bob);
    rig.order("tp bob 7 9 7");
    rig.lose_link(bob);
    assert_eq!(
        rig.lobby(ann).table.as_ref().unwrap().seats[1].occupant,
        Occupant::Away(name("bob"))
    );
    let bob = rig.log_in(with_password("BOB", "bob's password"));
    assert_eq!((rig.lobby(bob).seat(), rig.play(bob).is_observer()), (Some(1), false));
    assert_eq!(rig.play(bob).body().position.x, 7.0);
    // With no seat, he cannot stay.
    assert!(
        rig.ask(bob, LobbyRequest::Seat(1, SeatChange::Empty))
            .unwrap()
            .ends_with("does not allow observers.")
    );
}

#[test]
fn a_seat_is_handed_to_an_observer_or_a_computer_in_mid_match() {
    let (mut rig, ann, bob) = Rig::duel(draft("arena"));
    rig.start_match(ann);
    let eye = rig.observe("eye", "arena");
    assert!(rig.say(eye, "/tell bob he is behind you").starts_with("Observers cannot talk"));
    assert_eq!(rig.say(ann, "/team go left"), "[team] <ann> go left");
    assert!(
        [bob, eye].iter().all(|&seat| rig.chat(seat).iter().all(|line| !line.contains("go left")))
    );
    assert_eq!(rig.ask(bob, LobbyRequest::Seat(1, SeatChange::Give(name("eye")))), None);
    assert_eq!(rig.ask(ann, LobbyRequest::Seat(0, SeatChange::Computer)), None);
    assert_eq!(
        rig.cast(),
        [("CPU-Hazel", Some(0)), ("ann", None), ("bob", None), ("eye", Some(1))]
            .map(|(name, seat)| (name.to_owned(), seat))
    );
}

#[test]
fn an_observer_follows_a_player_wherever_they_go() {
    let mut rig = Rig::new();
    rig.order("room observers on");
    let (ann, eye) = (rig.join("ann"), rig.observe("eye", "main"));
    rig.play(eye).follow(Follow::Next);
    rig.run(3);
    rig.order("tp ann 3000 9 0");
    rig.settle(ann);
    rig.settle(eye);
    assert!((rig.play(eye).eye() - rig.play(ann).eye()).length() < 5.0);
    assert_eq!(rig.shown(eye, [3000, 8, 0]), "test:stone param2=0 sky=0 lamp=0");
    assert_eq!(rig.play(ann).entities().count(), 0);
    rig.seats[eye].intent.walk = glam::Vec2::Y;
    rig.run(40);
    assert!(
        rig.play(eye).following().is_none()
            && (rig.play(eye).eye() - rig.play(ann).eye()).length() > 8.0
    );
}

#[test]
fn with_no_owner_an_idle_player_holds_a_match_up_for_a_minute_and_computers_fill_in() {
    let mut rig = Rig::new();
    let (ann, idler) = (rig.join("ann"), rig.join("idler"));
    rig.order("travel arena?mode=duel");
    rig.ask(idler, LobbyRequest::Seat(1, SeatChange::Team(0)));
    rig.ask(ann, LobbyRequest::Ready(true));
    rig.run(58 * 20);
    assert_eq!(rig.phase(ann), Some(MatchPhase::Seating));
    rig.run(6 * 20);
    assert_eq!((rig.phase(ann), rig.cast().len()), (Some(MatchPhase::Playing), 4));
}
