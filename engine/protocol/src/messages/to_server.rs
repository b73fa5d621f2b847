//! Messages from the client, on the control channel.

use loam_items::Move;
use loam_physics::Aim;
use loam_voxel::{BlockPos, FarPos, NodePos, Revision};
use serde::{Deserialize, Serialize};
use strum::IntoStaticStr;

use crate::{
    Checksum, Corner, Credential, EntityId, Entrance, Epoch, FormId, LobbyRequest, MediaHash,
    PlayerName, SoundId, TO_SERVER_BYTES_MAX, Token, Wire,
};

/// A client splits longer lists of blocks or media, to stay within the size of a message.
pub const ACKS_PER_MESSAGE_MAX: usize = 1024;

/// The width and the height of a skin.
pub const SKIN_PIXELS: u32 = 64;
/// How the name of a player's own skin begins.
pub const OWN_SKIN_PREFIX: &str = "own_skin_";
/// With an item of this group in hand, the dig key digs nothing, and sends [`Action::Strike`].
pub const STRIKE_GROUP: &str = "#strikes";

/// A message on the control channel. The variants are in the order of a login.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, IntoStaticStr)]
pub enum ToServer {
    /// The protocol version. It is always the first message and the first variant, so that any two
    /// versions can detect a mismatch.
    Version(u32),
    /// Asks for the server's status, instead of logging in.
    AskStatus,
    Hello {
        name: PlayerName,
        credential: Credential,
        entrance: Entrance,
    },
    Lobby(LobbyRequest),
    /// A step of loading, with the epoch of the offer that it answers.
    Load(Epoch, Loading),
    Play(Epoch, Request),
    /// Answers a ping. A client that is busy receiving also sends one unasked, now and then.
    Pong,
    /// Comes before the hello of a client that follows a [`Way`](crate::Way), with its last epoch.
    Resume {
        ticket: Token,
        epoch: Epoch,
    },
}

/// A client's messages between a world's offer and entering that world.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, IntoStaticStr)]
pub enum Loading {
    /// The content that the client has is not the one that was offered.
    AskDefinitions,
    AskMedia(Vec<MediaHash>),
    /// The client has loaded the content that has this checksum.
    Ready(Checksum),
    /// The locale that the player reads, such as `pt_BR`.
    Language(String),
}

/// The player whom an observer wants to follow.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Follow {
    Nobody,
    Next,
    Previous,
    Player(PlayerName),
}

impl Follow {
    /// Picks the player to follow. `players` are all who can be followed, in a stable order.
    pub fn pick(
        &self,
        players: &[(EntityId, &str)],
        current: Option<EntityId>,
    ) -> Option<EntityId> {
        let at = players.iter().position(|&(id, _)| Some(id) == current);
        let index = match self {
            Self::Nobody => None,
            Self::Next => at.map_or(0, |at| at + 1).checked_rem(players.len()),
            Self::Previous => at.filter(|&at| at > 0).unwrap_or(players.len()).checked_sub(1),
            Self::Player(name) => {
                players.iter().position(|(_, other)| other.eq_ignore_ascii_case(name.as_str()))
            }
        };
        Some(players[index?].0)
    }
}

impl Wire for ToServer {
    const BYTES_MAX: usize = TO_SERVER_BYTES_MAX;
}

impl ToServer {
    pub fn kind(&self) -> &'static str {
        match self {
            Self::Play(_, request) => request.into(),
            Self::Load(_, step) => step.into(),
            Self::Lobby(request) => request.into(),
            other => other.into(),
        }
    }
}

/// A client's messages while it is in a world.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, IntoStaticStr)]
pub enum Request {
    /// Sets the view range, in nodes. The first such request starts the stream of blocks.
    ViewRange(u16),
    /// Acknowledges blocks that the client now shows, so that more may be sent.
    Got(Vec<(BlockPos, Revision)>),
    Dropped(Vec<(BlockPos, Revision)>),
    /// An action, done after the input of that number. Serials count up from 1.
    Act {
        serial: u32,
        input: u32,
        action: Action,
    },
    /// A line of chat, or a command if it starts with `/`.
    Say(String),
    /// Asks what could come next in a command.
    Complete(String),
    AskRoster,
    /// Picks one of the definitions' skins.
    Skin(String),
    /// Offers a skin of the player's own: [`SKIN_PIXELS`] squared of red, green, blue and alpha.
    OwnSkin(bytes::Bytes),
    SoundsEnded(Vec<SoundId>),
    /// Answers each [`AddMedia`](crate::Event::AddMedia), so that the game can pace them.
    GotMedia,
    /// How far the client would see far land, in nodes. The answer is [`FarRange`](crate::Event::FarRange).
    FarRange(u16),
    /// Each is answered with a [`FarTile`](crate::Event::FarTile). At most [`FAR_ASKED_MAX`] may await their answer.
    AskFar(Vec<FarPos>),
    /// Follows a player. For observers only.
    Follow(Follow),
}

impl Request {
    /// Whether it still holds once its player has changed dimension, as typed lines and receipts for files do.
    pub fn outlasts_crossing(&self) -> bool {
        matches!(self, Self::Say(_) | Self::GotMedia)
    }
}

/// Something that a player does. The client predicts its result, and the server checks it.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub enum Action {
    /// Selects a hotbar slot.
    Select(u8),
    StartDigging(NodePos),
    Dig(NodePos),
    Place(Aim),
    /// The place key on a usable node.
    Use(NodePos),
    Attack(EntityId),
    /// The place key on an entity.
    UseOn(EntityId),
    /// The place key has gone down, with an item that takes time to use.
    StartUsing,
    UseItem(Option<Aim>),
    Move {
        form: FormId,
        gesture: Move,
    },
    /// A button of the open form was pressed; the fields are its text boxes and checkboxes.
    Submit {
        form: FormId,
        button: String,
        fields: Vec<(String, String)>,
    },
    CloseForm(FormId),
    Respawn,
    /// Marks a corner of the selection, with a wand in hand.
    Mark(Corner, NodePos),
    /// The dig key, with an item of [`STRIKE_GROUP`](crate::STRIKE_GROUP) in hand and no entity in the crosshair.
    Strike(Option<Aim>),
}

/// See [`Request::AskFar`].
pub const FAR_ASKED_MAX: usize = 32;
