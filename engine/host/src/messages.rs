//! The messages between the lobby and a room. They share nothing else but players' connections.
//!
//! `Room::handle_message` acts on a [`ToRoom`], and `lobby::room_messages::handle` on a [`ToLobby`].

use std::{collections::BTreeMap, path::PathBuf, sync::Arc, time::Duration};

use bytes::Bytes;
use crossbeam::channel::Sender;
use loam_commands::{Arguments, CommandId, Grammar, command_name, without_own_prefix};
use loam_protocol::{ChatKind, Completions, LobbyRequest, PlayerName, Rights, RoomId, Text};
use loam_sim::{EndReason, HostRequest, Role, Seating};
use loam_store::{Deletion, ReplicaState};

use crate::{
    HostError, MapRequest, RoomMetrics, Settings, connection::Connection, destination::Destination,
};

/// A command's answer, or the lines that say why it failed.
pub(crate) type Answer = Result<Vec<Text>, Vec<Text>>;

/// One line of an answer to the console.
#[derive(Clone, Debug, PartialEq)]
pub struct Line {
    pub english: String,
    /// What it was translated from, whose key and arguments a program can read.
    pub source: Text,
}

pub(crate) fn one_line(answer: Result<Text, Text>) -> Answer {
    answer.map(|text| vec![text]).map_err(|text| vec![text])
}

/// Identifies one login. No id is used twice while a server runs.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) struct MemberId(pub(crate) u64);

/// Counts a room's worlds, so that a message which was meant for the last one can be told apart.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(crate) struct WorldSerial(pub(crate) u32);

/// The world that a room plays in.
pub(crate) struct RunningWorld {
    pub(crate) serial: WorldSerial,
    pub(crate) mode: String,
    /// Whether the game has made it from a seed, for a match.
    pub(crate) is_arena: bool,
    /// Whether it is a match's world or a template's copy, of which nothing is kept.
    pub(crate) is_throwaway: bool,
    pub(crate) filters_chat: bool,
    /// Whether its game may have privileges of its own.
    pub(crate) has_own_privileges: bool,
    /// The servers' mods that it is played with, each with the server that last ran it with that mod.
    pub(crate) server_mods: BTreeMap<String, String>,
    /// All that can be typed there.
    pub(crate) commands: Grammar,
}

/// What worlds must know of the server's roles.
#[derive(Default)]
pub(crate) struct RoleList {
    pub(crate) names: Vec<String>,
    /// Each role that was ever deleted, though its name may be in use again.
    pub(crate) deletions: Vec<(String, Deletion)>,
}

/// Who is to be answered.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Requester {
    Console,
    /// A scheduled command, or something that the room does by itself. The answer goes to the log.
    Timer(RoomId),
    /// A command in chat.
    Chat(MemberId),
    /// A menu of the client, which is told only of a refusal.
    Menu(MemberId),
}

impl Requester {
    pub(crate) fn member(self) -> Option<MemberId> {
        if let Self::Chat(id) | Self::Menu(id) = self { Some(id) } else { None }
    }
}

pub(crate) enum ToRoom {
    /// The member waits outside the world until they are assigned a role.
    Admit(MemberId, Connection, PlayerName),
    AssignRole(WorldSerial, MemberId, Role, Arc<Rights>),
    Release(MemberId),
    StartMatch(WorldSerial),
    SetComputers(WorldSerial, Vec<Seating>),
    /// A command of the console, or one of a member that had to wait its turn in the lobby.
    Command(Option<MemberId>, String),
    /// The lobby has dealt with one [`ToLobby::Request`] of this member.
    RequestHandled(MemberId),
    /// A line that the member may say, for a game that filters chat.
    OfferChat(MemberId, String),
    /// Chat for the recording.
    RecordChat(ChatKind, Text),
    Travel(Requester, Destination),
    Preload(Requester, Destination),
    /// With no `file`, the replay is for the requester's client.
    Replay {
        requester: Requester,
        of_last_map: bool,
        /// The only persistent worlds that the requester may see; `None` for any.
        own_worlds: Option<Vec<PathBuf>>,
        file: Option<PathBuf>,
    },
    /// What could come next in a line of the console.
    Complete(String, Sender<Completions>),
    /// Comes with every `reload`, whether or not a setting has changed. The room of whoever gave
    /// it answers them, beginning with these lines.
    Reload(Arc<Settings>, Option<(Requester, Vec<Text>)>),
    /// The sender is dropped once the world as it is now is durable, or else is told why it is not.
    Save(Sender<String>),
    /// Accounts that have been deleted, whose belongings nobody is to inherit.
    ForgetAccounts(Vec<Deletion>),
    /// Comes when the room opens, and whenever a role has changed.
    Roles(Arc<RoleList>),
    /// Ends the console's commands, under way or waiting.
    CancelConsoleCommands,
    LiveMap(MapRequest),
    Pause(bool),
    Close(Requester, EndReason),
}

impl ToRoom {
    pub(crate) fn wakes_the_room(&self) -> bool {
        !matches!(
            self,
            Self::RecordChat(..)
                | Self::RequestHandled(_)
                | Self::Complete(..)
                | Self::Reload(_, None)
                | Self::Roles(_)
                | Self::Save(_)
                | Self::Pause(_)
        )
    }
}

pub(crate) enum ToLobby {
    /// The member has entered a world, for the first time or again.
    Entered(MemberId),
    /// The connection is over, or must end, for this reason.
    Disconnected(MemberId, Text),
    Request(MemberId, LobbyRequest),
    /// One of the lobby's commands has come due in the world, and the room has parsed it.
    ScheduledCommand(CommandId, Arguments),
    /// One of the lobby's commands that a member has typed, and that the game has had no use for.
    Command(MemberId, String),
    Answer(Requester, Answer),
    /// As [`Answer`](Self::Answer), for the console. Only the room has the game's translations.
    ConsoleAnswer(Result<Vec<Line>, Vec<Line>>),
    /// For everyone in the room.
    Notice(Text),
    /// The game has told everyone in the world.
    GameChat(ChatKind, Text),
    /// A line of [`ToRoom::OfferChat`] that the game has let through.
    Chat(MemberId, String),
    GameRequest(HostRequest),
    /// Play has begun in another world, and everybody waits for a role.
    Arrived {
        destination: Destination,
        world: RunningWorld,
        /// The names under which only the rightful player may enter that world.
        reserved: Vec<PlayerName>,
    },
    /// Travel is over. `steps` says how long each step took.
    Travelled {
        requester: Requester,
        steps: Vec<(&'static str, Duration)>,
        result: Result<(), HostError>,
    },
    Preloaded(Requester, Result<(), HostError>),
    MatchOver(WorldSerial, Text),
    Replay(Requester, Bytes),
    Metrics(Box<RoomMetrics>),
    Suspended(bool),
    /// How the network's store follows the world. `None` for a world that is not kept there.
    Replica(Option<ReplicaState>),
    /// The room was to close, but its world could not be saved.
    CloseFailed(Requester, HostError),
    /// The room has released its world, and sends nothing more. An error may also be that it could not open.
    Closed(Result<(), HostError>),
}

#[derive(Clone)]
pub(crate) struct LobbySender {
    room: RoomId,
    sender: Sender<(RoomId, ToLobby)>,
}

impl LobbySender {
    pub(crate) fn new(room: RoomId, sender: Sender<(RoomId, ToLobby)>) -> Self {
        Self { room, sender }
    }

    /// The room whose messages this sends.
    pub(crate) fn room(&self) -> RoomId {
        self.room
    }

    pub(crate) fn send(&self, message: ToLobby) {
        // With the lobby gone, the room is about to close too.
        _ = self.sender.send((self.room, message));
    }

    pub(crate) fn answer(&self, requester: Requester, answer: Result<Text, Text>) {
        self.send(ToLobby::Answer(requester, one_line(answer)));
    }
}

/// Whether a player's line goes to their room first. The game's command of that name wins, unless the
/// lobby's is one that runs the server or keeps order.
pub(crate) fn is_for_room_first(lobby_commands: &Grammar, line: &str) -> bool {
    !is_for_lobby(lobby_commands, line)
        || ["mail", "seen"].iter().any(|it| it.eq_ignore_ascii_case(command_name(line)))
}

pub(crate) fn is_for_lobby(lobby_commands: &Grammar, line: &str) -> bool {
    lobby_commands.knows(without_own_prefix(line).unwrap_or(line))
}

/// Whether the line is one of a named game's commands for talking, which only the lobby can refuse to a muted player.
pub(crate) fn is_speech(line: &str) -> bool {
    ["me", "msg"].iter().any(|it| it.eq_ignore_ascii_case(command_name(line)))
}
