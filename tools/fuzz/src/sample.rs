//! What an honest client and server say to each other in a short, busy session.

use std::sync::{Arc, Mutex, PoisonError};

use anyhow::{Context, Result, ensure};
use bytes::Bytes;
use loam_client::{Button, Client, Intent, MediaPolicy, Options};
use loam_formats::Recording;
use loam_items::{Move, SlotRef};
use loam_net::{Channel, Conditions, Direction, Tap};
use loam_protocol::{
    Entrance, Event, Follow, LobbyRequest, RoomSettings, SeatChange, ToClient, Wire,
};

use crate::stage::Stage;

const SHOW: [&str; 27] = [
    "give ann stone 64",
    "give ann bread 5",
    "setnode ~1 ~ ~1 chest",
    "setnode ~-1 ~ ~1 water_source",
    "setnode ~2 ~ ~ torch",
    "summon mossling ~ ~1 ~2",
    "damage ann 3",
    "push 1 4 0 ann",
    "weather rain",
    "say hello",
    "title Hello",
    "hud image a 0.2 0.2 stone 64",
    "hud bar b 0.5 0.2 7 stone sand",
    "hud waypoint c ~ ~ ~9 There",
    "form show ann Hello",
    "particle stone ~ ~2 ~2",
    "spawner add sand ~ ~2 ~2",
    "sky fog 40",
    "sky daylight 0.5",
    "figure add stone ~2 ~ ~2 Statue",
    "time set noon",
    "tp ann ~ ~1 ~",
    "setnode ~ ~4 ~3 sand",
    "gamemode creative ann",
    "gamemode survival ann",
    "kill ann",
    "op ann",
];

type Messages = Vec<(Channel, Bytes)>;

pub(crate) struct Sample {
    pub(crate) to_server: Messages,
    pub(crate) to_client: Messages,
    pub(crate) recording: Recording,
}

impl Sample {
    pub(crate) fn record() -> Result<Self> {
        let (mut stage, heard) = (Stage::open()?, Arc::<Mutex<[Messages; 2]>>::default());
        let kept = Arc::clone(&heard);
        let tap =
            Tap::new(stage.network.connect(Conditions::default()), move |way, channel, bytes| {
                let [sent, received] = &mut *kept.lock().unwrap_or_else(PoisonError::into_inner);
                if way == Direction::Sent { sent } else { received }.push((channel, bytes.clone()));
            });
        let options =
            Options { media: MediaPolicy::Fetch, ..Options::headless("ann".parse()?, 32) };
        stage.clients.push(Client::new(Box::new(tap), options));
        stage.until("the player has land", |it| {
            it.clients[0].play().is_some_and(|it| it.is_view_complete())
        })?;
        for (at, line) in SHOW.into_iter().enumerate() {
            let answer = stage.command(line)?.concat();
            ensure!(!answer.starts_with("error"), "{line}: {answer}");
            Self::play(&mut stage, at)?;
        }
        let ask = |stage: &mut Stage, request: LobbyRequest, ticks| {
            stage.clients[0].lobby_mut().into_iter().for_each(|it| it.ask(request.clone()));
            stage.run(ticks);
        };
        ask(&mut stage, LobbyRequest::AskReplay, 60);
        let file = stage.clients[0]
            .lobby_mut()
            .and_then(|it| it.take_replay())
            .context("no replay came")?;
        let (name, mode) = ("arena".to_owned(), Some("ctf".to_owned()));
        let map = None;
        let seed = "1".to_owned();
        let players_max = None;
        let password = Default::default();
        let draft =
            RoomSettings { name, mode, map, seed, players_max, password, allows_observers: true };
        for (request, ticks) in [
            (LobbyRequest::Leave, 4),
            (LobbyRequest::Create(draft), 60),
            (LobbyRequest::Seat(0, SeatChange::Team(1)), 4),
            (LobbyRequest::FillSeats, 4),
            (LobbyRequest::Ready(true), 4),
            (LobbyRequest::Start, 140),
            (LobbyRequest::Leave, 4),
            (
                LobbyRequest::Join(Entrance {
                    room: Some("main".to_owned()),
                    observes: true,
                    ..Entrance::default()
                }),
                12,
            ),
        ] {
            ask(&mut stage, request, ticks);
        }
        stage.clients[0].play_mut().context("the player does not observe")?.follow(Follow::Next);
        stage.run(4);
        let [to_server, mut to_client] =
            std::mem::take(&mut *heard.lock().unwrap_or_else(PoisonError::into_inner));
        let recording = Recording::from_file(&file[..])?;
        let has_land = |(_, bytes): &(_, Bytes)| {
            matches!(ToClient::decode(bytes), Ok(ToClient::Event(Event::ViewComplete(_))))
        };
        let at = to_client.iter().position(has_land).context("no land came")?;
        let looks = crate::looks::events(recording.spawn)?
            .into_iter()
            .map(|event| (Channel::Control, ToClient::Event(event).encode()));
        to_client.splice(at..at, looks);
        Ok(Self { to_server, to_client, recording })
    }

    fn play(stage: &mut Stage, turn: usize) -> Result<()> {
        let play = stage.clients[0].play_mut().context("the player has left the world")?;
        play.set_angles(turn as f32, -0.7);
        match turn % 6 {
            0 => play.complete("/gi"),
            1 => play.open_inventory(),
            2 => play.move_items(Move::Spread { slots: vec![SlotRef::main(3)], one_each: true }),
            3 => play.move_items(Move::SplitClick(SlotRef::main(0))),
            4 => {
                play.submit("ok", vec![Default::default()]);
                play.close_form();
                play.respawn();
            }
            _ => {
                play.ask_roster();
                play.say("hello");
                play.drop_held(false);
            }
        }
        let (dig, place) = if turn.is_multiple_of(2) {
            (Button::HELD, Button::default())
        } else {
            (Button::default(), Button::CLICK)
        };
        stage.intent = Intent { dig, place, jump: turn.is_multiple_of(5), ..Intent::default() };
        stage.run(6);
        stage.intent = Intent::default();
        Ok(())
    }
}
