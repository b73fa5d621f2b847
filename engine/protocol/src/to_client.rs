//! What a server says on the control and bulk channels.

use bytes::Bytes;
use loam_items::{Inventory, Stack};
use loam_physics::{Body, Look};
use loam_voxel::{BlockPos, ContentId, NodePos, Patch, Revision};
use serde::{Deserialize, Serialize};
use strum::IntoStaticStr;

use crate::{
    Appearance, BorderSight, Checksum, Definitions, EntityId, Epoch, Form, FormId, HudElement,
    LobbyEvent, MediaHash, Particle, ParticleSpawner, PlayerName, Pose, Selection, Sky, Slide,
    Sound, SoundId, SpawnerId, Text, View, Welcome,
};

/// In the order of a login. A refusal or a kick is the reason with which the connection closes.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, IntoStaticStr)]
pub enum ToClient {
    Status(Status),
    /// The login waits until the host of the game says yes.
    AwaitingHost,
    Welcome(Welcome),
    Lobby(LobbyEvent),
    /// The world that the client was in is over for it, and another will be offered.
    Travelling {
        world: String,
    },
    /// Forget the last world, if any. This one can be entered once the client has its content.
    Offer {
        epoch: Epoch,
        world: String,
        checksum: Checksum,
    },
    Definitions(Box<Definitions>),
    /// Files come whole and in the order asked, one piece after another.
    MediaPiece {
        hash: MediaHash,
        bytes: Bytes,
    },
    /// With the epoch of the offer.
    Enter {
        epoch: Epoch,
        world: String,
        entity: EntityId,
        body: Body,
        look: Look,
        view_range_max: u16,
        is_observer: bool,
    },
    /// The player goes on in another dimension, whose land the client must ask for.
    Cross {
        epoch: Epoch,
        body: Body,
        look: Look,
    },
    Event(Event),
    /// Asks a client that has been silent whether it is still there.
    Ping,
    /// Of the file that [`LobbyRequest::AskReplay`](crate::LobbyRequest::AskReplay) asked for.
    ReplayPiece {
        offset: u32,
        total_bytes: u32,
        bytes: Bytes,
    },
}

impl ToClient {
    pub fn kind(&self) -> &'static str {
        match self {
            Self::Event(event) => event.into(),
            Self::Lobby(event) => event.into(),
            other => other.into(),
        }
    }
}

/// What a server tells anyone who asks.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Status {
    pub message: String,
    pub version: String,
    pub players: u32,
    pub players_max: u32,
}

/// What happens in the world that the client last entered.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, IntoStaticStr)]
pub enum Event {
    /// Brings a block that the client has acknowledged up to `revision`.
    Patch {
        pos: BlockPos,
        revision: Revision,
        patch: Patch,
    },
    /// Every block of this view has been sent and acknowledged.
    ViewComplete(View),
    /// All results of the actions up to this serial have been sent, or else promised.
    Acted {
        serial: u32,
    },
    /// Someone else dug or placed this node; the client makes the noise and the debris.
    Worked {
        pos: NodePos,
        content: ContentId,
        dug: bool,
    },
    Clock(Clock),

    /// An entity has come into view, or its appearance has changed.
    ShowEntity {
        id: EntityId,
        appearance: Appearance,
        pose: Pose,
    },
    HideEntity(EntityId),
    EntityHurt(EntityId),

    Abilities(Abilities),
    Vitals(Vitals),
    /// The player has lost this much health.
    Damage(u16),
    /// The player has been moved, and perhaps turned. The body itself comes in a snapshot.
    ForcedMove {
        look: Option<Look>,
    },
    Died {
        cause: Text,
    },
    Respawned,

    /// Includes the results of the actions up to `serial`.
    Inventory {
        serial: u32,
        player: Inventory,
        opened: Option<Inventory>,
        selected: u8,
    },
    /// These items were just picked up or given.
    Gained(Stack),
    /// The form that the inventory key opens.
    InventoryForm(Form),
    /// Opens a form, or changes the open one if the id is the same.
    ShowForm(FormId, Form),
    CloseForm,

    Chat(ChatKind, Text),
    Completions(Completions),
    Roster(Vec<RosterEntry>),

    /// Adds the element, or changes the one of that name.
    SetHud {
        name: String,
        element: HudElement,
    },
    RemoveHud {
        name: String,
    },
    Particle(Particle),
    AddSpawner(SpawnerId, ParticleSpawner),
    RemoveSpawner(SpawnerId),
    /// The client reports the end of a sound that has an id.
    PlaySound(Option<SoundId>, Sound),
    /// A sound that reaches gain 0 ends.
    FadeSound {
        id: SoundId,
        gain: f32,
        seconds: f32,
    },
    Sky(Sky),
    /// From 0 for night to 1 for day, whatever the time. `None` follows the clock again.
    DayNightRatio(Option<f32>),
    /// The player with whom an observer now goes along.
    Following(Option<EntityId>),
    /// In place of a patch that is held back, or is too large: the block will reach this revision.
    Promised {
        pos: BlockPos,
        revision: Revision,
    },
    Slide(Slide),
    /// `None` if the world has none. While it moves, it is sent again every second.
    Border(Option<BorderSight>),
    Selection(Selection),
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Clock {
    /// 0 is midnight, 0.25 sunrise, 0.5 noon.
    pub time_of_day: f32,
    /// 0 while time stands still.
    pub days_per_second: f32,
    /// How long the server's last tick took.
    pub tick_ms: f32,
}

/// What the rules let a player do, beyond what is in the body.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct Abilities {
    pub invulnerable: bool,
    /// Digs anything at once.
    pub instant_dig: bool,
    /// Placing uses nothing up, and any item can be had.
    pub endless_items: bool,
    /// Is not seen, and touches nothing.
    pub only_watches: bool,
    /// In nodes from the eye.
    pub reach: f32,
}

impl Default for Abilities {
    fn default() -> Self {
        Self {
            invulnerable: false,
            instant_dig: false,
            endless_items: false,
            only_watches: false,
            reach: 5.0,
        }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Vitals {
    pub health: u16,
    pub breath: u16,
}

impl Vitals {
    pub const FULL: Self = Self { health: 20, breath: 20 };
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum ChatKind {
    /// A player spoke.
    Speech,
    /// Someone came or went, or a command answered.
    Notice,
    Error,
    /// From one player to one other.
    Whisper,
    /// Speech that only one's own team, or only observers, hear.
    Aside,
}

/// What could come next in a command.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Completions {
    /// The line that was asked about.
    pub line: String,
    /// The byte of the line from which an option replaces it.
    pub start: u32,
    pub options: Vec<String>,
    /// The forms of the command that still fit.
    pub usages: Vec<String>,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct RosterEntry {
    pub name: PlayerName,
    /// `None` for a computer player.
    pub latency_ms: Option<u16>,
    pub is_observer: bool,
    /// In a match, by its place in the lineup.
    pub team: Option<u8>,
}

/// The one message of the bulk channel.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct BlockBatch {
    pub epoch: Epoch,
    pub blocks: Vec<EncodedBlock>,
}

impl BlockBatch {
    /// Several blocks share a stream, which costs far less than one each.
    pub const BLOCKS_MAX: usize = 32;
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct EncodedBlock {
    pub pos: BlockPos,
    pub revision: Revision,
    /// From [`Block::encode`](loam_voxel::Block::encode).
    pub bytes: Bytes,
}
