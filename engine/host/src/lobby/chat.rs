//! Who hears what.

use loam_protocol::{ChatKind, MatchPhase, PlayerName, Privileges, RoomId, Span, Text};

use super::{
    accounts::{Moderation, describe_sanction},
    actor::Actor,
    env::Env,
    members::{Member, Members},
    network::{Network, Note},
    rooms::{RoomEntry, Rooms},
};
use crate::messages::ToRoom;

/// No player can have this name, since it holds brackets.
pub(super) const SERVER_NAME: &str = "[server]";

/// Chat has no state of its own: mutes, ignore lists and chat logs belong to the parts that it borrows.
pub(crate) struct Chat<'a> {
    env: &'a Env,
    members: &'a Members,
    moderation: &'a Moderation,
    rooms: &'a mut Rooms,
    network: &'a mut Network,
}

impl<'a> Chat<'a> {
    pub(crate) fn new(
        env: &'a Env,
        members: &'a Members,
        moderation: &'a Moderation,
        rooms: &'a mut Rooms,
        network: &'a mut Network,
    ) -> Self {
        Self { env, members, moderation, rooms, network }
    }

    /// As [`say`](Self::say), but a game that filters chat is asked first.
    pub(crate) fn offer(&mut self, actor: &Actor, line: &str) -> Result<(), Text> {
        let speaker = self.speaker(actor)?;
        let Some(room) =
            self.room_of(speaker).filter(|room| room.world().is_some_and(|it| it.filters_chat))
        else {
            return self.say(actor, line);
        };
        room.send(ToRoom::OfferChat(speaker.id(), line.to_owned()));
        Ok(())
    }

    /// To those who are where the speaker is. Observers talk among themselves while others play.
    pub(crate) fn say(&mut self, actor: &Actor, line: &str) -> Result<(), Text> {
        let speaker = self.speaker(actor)?;
        let text =
            |key: &str| Text::key(key).with("player", speaker.shown_name()).with("text", line);
        if self.is_watching_play(speaker) {
            self.log(Some(speaker), "observers", line);
            let hears =
                |member: &Member| member.room() == speaker.room() && self.is_watching_play(member);
            self.members.broadcast(
                Some(speaker.name()),
                hears,
                ChatKind::Aside,
                text("chat-observer"),
            );
        } else {
            self.log(Some(speaker), "room", line);
            if speaker.room().is_none() {
                self.network
                    .tell(Note::Lobby { from: speaker.name().clone(), text: said(speaker, line) });
            }
            self.publish(speaker.room(), Some(speaker.name()), said(speaker, line));
        }
        Ok(())
    }

    /// Returns the echo for the speaker.
    pub(crate) fn whisper(&mut self, actor: &Actor, to: &str, line: &str) -> Result<Text, Text> {
        let speaker = actor.requester().member().map(|_| self.speaker(actor)).transpose()?;
        let text =
            Text::key("chat-whisper-from").with("player", name_of(speaker)).with("text", line);
        let echo =
            |to: &PlayerName| Text::key("chat-whisper-to").with("player", to).with("text", line);
        let listener = match (self.members.find(to), self.network.view().remote_player(to)) {
            (Err(_), Some(remote)) => {
                let (to, from) = (remote.name.clone(), speaker.map(|it| it.name().clone()));
                self.network.check_in_touch()?;
                self.network.tell(Note::Whisper { to: to.clone(), from, text });
                return Ok(echo(&to));
            }
            (listener, _) => listener?,
        };
        // Otherwise an observer could tell one side where the other is.
        if let Some(speaker) = speaker
            && speaker.room() == listener.room()
            && self
                .room_of(speaker)
                .and_then(RoomEntry::game)
                .is_some_and(|game| game.phase() == MatchPhase::Playing)
            && self.is_watching_play(speaker)
            && !self.is_watching_play(listener)
        {
            return Err(Text::key("chat-observers-apart"));
        }
        listener.whisper(speaker.map(Member::name), text);
        Ok(echo(listener.shown_name()))
    }

    /// The name under which the actor's mail goes. An observer could tell one side where the other is.
    pub(crate) fn correspondent(&self, actor: &Actor) -> Result<&'a str, Text> {
        let speaker = actor.requester().member().map(|_| self.speaker(actor)).transpose()?;
        let is_in_match = |it: &Member| self.room_of(it).is_some_and(|room| room.game().is_some());
        if speaker.is_some_and(|it| is_in_match(it) && self.is_watching_play(it)) {
            return Err(Text::key("chat-observers-apart"));
        }
        Ok(name_of(speaker))
    }

    pub(crate) fn tell_team(&self, actor: &Actor, line: &str) -> Result<(), Text> {
        let speaker = self.speaker(actor)?;
        let team_of = |member: &Member| {
            let game = self.room_of(member)?.game()?;
            Some((member.room(), game.seats()[game.seat_of(member.name())?].team))
        };
        let team = team_of(speaker).ok_or_else(|| Text::key("seat-none"))?;
        self.log(Some(speaker), "team", line);
        let text = Text::key("chat-team").with("player", speaker.shown_name()).with("text", line);
        self.members.broadcast(
            Some(speaker.name()),
            |member| team_of(member) == Some(team),
            ChatKind::Aside,
            text,
        );
        Ok(())
    }

    /// To the lobby and every room.
    pub(crate) fn tell_everyone(&mut self, actor: &Actor, line: &str) {
        let speaker = self.members.of(actor).ok();
        self.log(speaker, "all", line);
        let text = Text::key("chat-said").with("player", name_of(speaker)).with("text", line);
        self.network.tell(Note::Everyone(text.clone()));
        self.publish_everywhere(text);
    }

    /// To the lobby and every room of this server.
    pub(crate) fn publish_everywhere(&mut self, text: Text) {
        for room in self.rooms.iter_mut() {
            room.publish(self.members, None, ChatKind::Speech, text.clone());
        }
        self.publish(None, None, text);
    }

    /// To all in a room, or with no `room` to all in the lobby.
    pub(crate) fn publish(
        &mut self,
        room: Option<RoomId>,
        speaker: Option<&PlayerName>,
        text: Text,
    ) {
        match room.and_then(|id| self.rooms.get_mut(id)) {
            Some(room) => room.publish(self.members, speaker, ChatKind::Speech, text),
            None => self.members.broadcast(
                speaker,
                |member| member.room() == room,
                ChatKind::Speech,
                text,
            ),
        }
    }

    fn log(&self, speaker: Option<&Member>, channel: &str, text: &str) {
        let player = name_of(speaker);
        let room = speaker.and_then(|speaker| self.room_of(speaker)).map(RoomEntry::name);
        let prefix =
            if matches!(channel, "room" | "all") { String::new() } else { format!("[{channel}] ") };
        tracing::info!(event = "chat", player, room, channel, text, "{prefix}<{player}> {text}");
    }

    /// Fails unless the actor is a player who may chat and is not muted.
    pub(crate) fn speaker(&self, actor: &Actor) -> Result<&'a Member, Text> {
        actor.require(Privileges::CHAT)?;
        let (member, wall_s) = (self.members.of(actor)?, self.env.wall_s());
        match self.moderation.mute_of(member.name(), wall_s) {
            Some(mute) => Err(describe_sanction("chat-muted", mute, wall_s)),
            None => Ok(member),
        }
    }

    fn room_of(&self, member: &Member) -> Option<&RoomEntry> {
        self.rooms.get(member.room()?)
    }

    fn is_watching_play(&self, member: &Member) -> bool {
        self.room_of(member).is_some_and(|room| room.is_watching_play(member))
    }
}

/// The prefix stands outside the brackets, where no player's text can begin a line.
fn said(speaker: &Member, line: &str) -> Text {
    let (name, title) = (speaker.shown_name(), &speaker.rights().title);
    if title.prefix.is_empty() && title.colour.is_none() {
        return Text::key("chat-said").with("player", name).with("text", line);
    }
    let colour = title.colour.map(|[red, green, blue]| [red, green, blue, u8::MAX]);
    let (who, what) = (title.before(&format!("<{name}>")), format!(" {line}"));
    Text::Coloured(vec![Span { text: who, colour }, Span { text: what, colour: None }])
}

fn name_of(speaker: Option<&Member>) -> &str {
    speaker.map_or(SERVER_NAME, |speaker| speaker.shown_name().as_str())
}
