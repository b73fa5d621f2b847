//! What the lobby and a room say to each other. They share nothing else but players' lines.

use std::{path::PathBuf, sync::Arc, time::Duration};

use bytes::Bytes;
use crossbeam::channel::Sender;
use loam_protocol::{ChatKind, Completions, LobbyRequest, PlayerName, Privileges, RoomId, Text};
use loam_sim::{EndReason, Role, Seating};
use loam_store::Deletion;

use super::Destination;
use crate::{
    HostError, RoomFigures, Settings,
    level::{Answer, one_line},
    line::Line,
};

/// One login. It is never used twice while a server runs.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) struct MemberId(pub(crate) u64);

/// Counts a room's worlds, so that an order which was meant for the last one can be told apart.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(crate) struct Stay(pub(crate) u32);

/// Who is to be answered.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Asker {
    Console,
    /// A scheduled command, or the room's own course. The answer goes to the log.
    Timer(RoomId),
    /// A command in chat.
    Typed(MemberId),
    /// A screen of the client, which is told only of a refusal.
    Screen(MemberId),
}

impl Asker {
    pub(crate) fn member(self) -> Option<MemberId> {
        if let Self::Typed(id) | Self::Screen(id) = self { Some(id) } else { None }
    }
}

pub(crate) enum Order {
    /// They wait outside the world until they are cast.
    Admit(MemberId, Line, PlayerName),
    Cast(Stay, MemberId, Role, Privileges),
    Release(MemberId),
    StartMatch(Stay),
    Computers(Stay, Vec<Seating>),
    /// A player's, or else the console's.
    Command(Option<MemberId>, String),
    /// Chat for the recording.
    Record(ChatKind, Text),
    Travel(Asker, Destination),
    Preload(Asker, Destination),
    /// With no `file`, it is for the asker's client.
    Replay {
        asker: Asker,
        of_last_map: bool,
        /// The only lasting worlds that the asker may see; `None` for any.
        own_worlds: Option<Vec<PathBuf>>,
        file: Option<PathBuf>,
    },
    /// What could come next in a line of the console.
    Complete(String, Sender<Completions>),
    /// Comes with every `reload`, whether or not a setting has changed. The room of whoever gave
    /// it answers them, beginning with these lines.
    Reload(Arc<Settings>, Option<(Asker, Vec<Text>)>),
    /// The sender is dropped once the world as it is now is durable, or else is told why it is not.
    Save(Sender<String>),
    /// Accounts that have been deleted, whose belongings nobody is to inherit.
    Forget(Vec<Deletion>),
    /// Ends the console's commands, under way or waiting.
    CallOff,
    Pause(bool),
    Close(Asker, EndReason),
}

impl Order {
    pub(super) fn wakes_the_room(&self) -> bool {
        !matches!(
            self,
            Self::Record(..)
                | Self::Complete(..)
                | Self::Reload(_, None)
                | Self::Save(_)
                | Self::Pause(_)
        )
    }
}

pub(crate) enum News {
    /// In a world, for the first time or again.
    Entered(MemberId),
    /// The connection is over, or must end, for this reason.
    Lost(MemberId, Text),
    Request(MemberId, LobbyRequest),
    /// One of the server's commands has come due in the world.
    Scheduled(String),
    Answer(Asker, Answer),
    /// For everyone in the room.
    Notice(Text),
    /// The game has told everyone in the world.
    Told(ChatKind, Text),
    /// Play has begun in another world, and everybody waits to be cast.
    Arrived {
        stay: Stay,
        destination: Destination,
        mode: String,
        is_arena: bool,
        is_throwaway: bool,
        /// The names under which only the rightful player may enter that world.
        reserved: Vec<PlayerName>,
    },
    /// With how long each step took.
    Travelled {
        asker: Asker,
        steps: Vec<(&'static str, Duration)>,
        result: Result<(), HostError>,
    },
    Preloaded(Asker, Result<(), HostError>),
    MatchOver(Stay, Text),
    Replay(Asker, Bytes),
    Figures(Box<RoomFigures>),
    Suspended(bool),
    /// It was to close, but its world could not be saved.
    StaysOpen(Asker, HostError),
    /// Its world is let go, and it sends nothing more. An error may also be that it could not open.
    Closed(Result<(), HostError>),
}

#[derive(Clone)]
pub(crate) struct Post {
    pub(crate) room: RoomId,
    pub(crate) sender: Sender<(RoomId, News)>,
}

impl Post {
    pub(crate) fn send(&self, news: News) {
        // With the lobby gone, the room is about to close too.
        _ = self.sender.send((self.room, news));
    }

    pub(crate) fn answer(&self, asker: Asker, answer: Result<Text, Text>) {
        self.send(News::Answer(asker, one_line(answer)));
    }
}
