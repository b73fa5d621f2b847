//! Who hears what.

use loam_net::Channel;
use loam_protocol::{
    CHAT_CHARS_MAX, ChatKind, LobbyEvent, MatchPhase, PlayerName, Privileges, RoomId, Text,
    ToClient, Wire, clean_line,
};

use super::{Lobby, commands::describe_sanction, member::Member};
use crate::messages::{MemberId, Requester, ToRoom};
use crate::secrets::log_command;

/// No player can have this name, since it holds brackets.
const SERVER_NAME: &str = "[server]";

impl Lobby {
    pub(super) fn hear(&mut self, id: MemberId, typed: &str) -> Result<(), Text> {
        let (line, requester) = (clean_line(typed, CHAT_CHARS_MAX), Requester::Chat(id));
        let Some(member) = self.members.get_mut(&id).filter(|_| !line.is_empty()) else {
            return Ok(());
        };
        member.connection.limit_talk(member.privileges, self.now)?;
        if line.starts_with('/') {
            let room =
                member.place.room.and_then(|room| self.halls.get(&room)).map(|hall| &*hall.name);
            log_command(member.name.as_str(), room, &line);
            self.run_command(requester, line);
            return Ok(());
        }
        let speaker = self.speaker(requester)?;
        let say = |key: &str| Text::key(key).with("player", &speaker.name).with("text", &line);
        let room = speaker.place.room;
        if self.is_kept_apart(speaker) {
            self.log_speech(Some(speaker), "observers", &line);
            let hears = |it: &Member| it.place.room == room && self.is_kept_apart(it);
            self.spread(Some(&speaker.name), hears, ChatKind::Aside, say("chat-observer"));
        } else {
            self.log_speech(Some(speaker), "room", &line);
            self.publish_line(room, Some(speaker.name.clone()), ChatKind::Speech, say("chat-said"));
        }
        Ok(())
    }

    pub(super) fn whisper(&self, requester: Requester, to: &str, line: &str) -> Result<Text, Text> {
        let from = requester.member().map(|_| self.speaker(requester)).transpose()?;
        let (_, listener) = self.member_named(to)?;
        // Or an observer could tell one side where the other is.
        let is_same_match = |it: &Member| {
            it.place.room == listener.place.room && self.phase_of(it) == Some(MatchPhase::Playing)
        };
        if from.is_some_and(|it| {
            is_same_match(it) && self.is_kept_apart(it) && !self.is_kept_apart(listener)
        }) {
            return Err(Text::key("chat-observers-apart"));
        }
        // The speaker is not told of being ignored.
        if from.is_none_or(|from| !listener.ignored.contains(&from.name)) {
            let name = from.map_or(SERVER_NAME, |from| from.name.as_str());
            listener.tell(
                ChatKind::Whisper,
                Text::key("chat-whisper-from").with("player", name).with("text", line),
            );
        }
        Ok(Text::key("chat-whisper-to").with("player", &listener.name).with("text", line))
    }

    pub(super) fn tell_team(&self, requester: Requester, line: &str) -> Result<(), Text> {
        let speaker = self.speaker(requester)?;
        let team_of = |member: &Member| {
            let game = self.halls.get(&member.place.room?)?.game.as_ref()?;
            Some((member.place.room, game.seats[game.seat_of(&member.name)?].team))
        };
        let team = team_of(speaker).ok_or_else(|| Text::key("seat-none"))?;
        self.log_speech(Some(speaker), "team", line);
        let text = Text::key("chat-team").with("player", &speaker.name).with("text", line);
        self.spread(Some(&speaker.name), |it| team_of(it) == Some(team), ChatKind::Aside, text);
        Ok(())
    }

    /// To the lobby and every room.
    pub(super) fn tell_everyone(&mut self, requester: Requester, line: &str) {
        let name =
            self.player(requester).map_or(SERVER_NAME.to_owned(), |(_, it)| it.name.to_string());
        self.log_speech(self.player(requester).ok().map(|(_, it)| it), "all", line);
        let text = Text::key("chat-said").with("player", name).with("text", line);
        for room in Vec::from_iter(self.halls.keys().copied().map(Some).chain([None])) {
            self.publish_line(room, None, ChatKind::Speech, text.clone());
        }
    }

    pub(super) fn announce(&mut self, room: RoomId, kind: ChatKind, text: Text) {
        self.publish_line(Some(room), None, kind, text);
    }

    /// Once in its world, a newcomer has the game's words, and can read the room's log.
    pub(super) fn greet_in_room(&mut self, room: RoomId, id: MemberId) -> Option<()> {
        let member =
            self.members.get(&id).filter(|it| it.place.room == Some(room) && !it.place.has_log)?;
        self.halls
            .get(&room)?
            .log
            .read(&member.name, &member.ignored)
            .for_each(|(kind, text)| member.tell(kind, text));
        self.announce(
            room,
            ChatKind::Notice,
            Text::key("player-joined").with("player", &member.name),
        );
        self.members.get_mut(&id)?.place.has_log = true;
        Some(())
    }

    /// To all in a room, for its log and its recording; or with no `room`, to all in the lobby.
    fn publish_line(
        &mut self,
        room: Option<RoomId>,
        speaker: Option<PlayerName>,
        kind: ChatKind,
        text: Text,
    ) {
        if let Some(hall) = room.and_then(|room| self.halls.get_mut(&room)) {
            hall.log.add(kind, text.clone());
            hall.handle.send(ToRoom::RecordChat(kind, text.clone()));
        }
        self.spread(
            speaker.as_ref(),
            |it| it.place.room == room && (room.is_none() || it.place.has_log),
            kind,
            text,
        );
    }

    fn spread(
        &self,
        speaker: Option<&PlayerName>,
        hears: impl Fn(&Member) -> bool,
        kind: ChatKind,
        text: Text,
    ) {
        let message = ToClient::Lobby(LobbyEvent::Chat(kind, text)).encode();
        let listens = |member: &&Member| {
            hears(member) && speaker.is_none_or(|it| !member.ignored.contains(it))
        };
        self.members
            .values()
            .filter(listens)
            .for_each(|it| it.connection.send(Channel::Control, message.clone()));
    }

    fn log_speech(&self, speaker: Option<&Member>, channel: &str, text: &str) {
        let player = speaker.map_or(SERVER_NAME, |it| it.name.as_str());
        let room = speaker.and_then(|it| self.halls.get(&it.place.room?)).map(|hall| &*hall.name);
        let prefix =
            if matches!(channel, "room" | "all") { String::new() } else { format!("[{channel}] ") };
        tracing::info!(event = "chat", player, room, channel, text, "{prefix}<{player}> {text}");
    }

    fn speaker(&self, requester: Requester) -> Result<&Member, Text> {
        self.demand(requester, Privileges::CHAT)?;
        let (_, member) = self.player(requester)?;
        let mute = self.records.mutes.in_force(&member.name.identity(), self.wall_s());
        mute.map_or(Ok(member), |mute| Err(describe_sanction("chat-muted", mute, self.wall_s())))
    }

    fn phase_of(&self, member: &Member) -> Option<MatchPhase> {
        Some(self.halls.get(&member.place.room?)?.game.as_ref()?.phase)
    }

    /// Observers talk among themselves, except before and after a match.
    fn is_kept_apart(&self, member: &Member) -> bool {
        match member.place.room.and_then(|room| self.halls.get(&room)?.game.as_ref()) {
            Some(game) => game.phase == MatchPhase::Playing && game.seat_of(&member.name).is_none(),
            None => member.place.observes,
        }
    }
}
