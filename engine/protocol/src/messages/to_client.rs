//! Messages from the server, on the control and bulk channels.

use std::sync::Arc;

use bytes::Bytes;
use loam_items::{Inventory, Stack};
use loam_physics::{Body, Look};
use loam_voxel::{BlockPos, ContentId, FarPos, NodePos, Patch, Revision};
use serde::{Deserialize, Serialize};
use strum::IntoStaticStr;

use crate::{
    Appearance, BorderSight, ChatKind, Checksum, Definitions, EntityId, Epoch, Figure, Form,
    FormId, Heavens, HudElement, LobbyEvent, MapRules, MediaHash, Outline, Outlook, Particle,
    ParticleSpawner, PlayerName, Pose, Posture, Selection, Sky, Slide, Sound, SoundId, SpawnerId,
    TO_CLIENT_BYTES_MAX, Text, Title, View, Way, Welcome, Wire,
};

/// A message on the control channel. The variants are in the order of a login. A refusal or a kick
/// is not a message, but the reason with which the connection closes.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, IntoStaticStr)]
pub enum ToClient {
    Status(Status),
    /// The login waits until the player who hosts the game approves it.
    AwaitingHost,
    Welcome(Welcome),
    Lobby(LobbyEvent),
    /// The client has left its world, and another will be offered.
    Travelling {
        world: String,
    },
    /// Tells the client to forget its last world, if any. The offered one can be entered once the
    /// client has its content.
    Offer {
        epoch: Epoch,
        world: String,
        checksum: Checksum,
    },
    Definitions(Box<Definitions>),
    /// A piece of a media file. Files come in the order asked, each complete before the next
    /// begins.
    MediaPiece {
        hash: MediaHash,
        bytes: Bytes,
    },
    /// The player enters the world that was offered with this epoch.
    Enter {
        epoch: Epoch,
        world: String,
        entity: EntityId,
        body: Body,
        look: Look,
        view_range_max: u16,
        is_observer: bool,
    },
    /// The player has moved to another dimension, whose blocks the client must ask for.
    Cross {
        epoch: Epoch,
        body: Body,
        look: Look,
    },
    Event(Event),
    /// Asks a client that has been silent whether it is still there.
    Ping,
    /// A piece of the file that [`LobbyRequest::AskReplay`](crate::LobbyRequest::AskReplay) asked
    /// for.
    ReplayPiece {
        offset: u32,
        total_bytes: u32,
        bytes: Bytes,
    },
    /// Where to go on if this server falls silent. It is sent again when it changes.
    Fallback(Way),
    /// Tells the client to go on elsewhere. It keeps this connection until the other has welcomed it.
    Transfer(Way),
    /// This server has lost touch with its network, so another may serve the client better.
    Stranded,
}

impl Wire for ToClient {
    const BYTES_MAX: usize = TO_CLIENT_BYTES_MAX;
    const MEMORY_BYTES_MAX: usize = 128 << 20;
    const MAY_BE_COMPRESSED: bool = true;

    fn memory_bytes_max(&self) -> usize {
        use Event::{AddSpawner, Chat, Gained, Inventory, Particle, PlaySound, SetHud, ShowEntity};
        match self {
            Self::Event(ShowEntity {
                appearance: Appearance { figure: Figure::Visual(_), .. },
                ..
            }) => 256 << 10,
            Self::Event(ShowEntity { .. } | Event::KeepAppearance(..) | PlaySound(..)) => 4 << 10,
            Self::Event(Particle(_) | AddSpawner(..) | Event::Posture(..)) => 16 << 10,
            Self::Event(SetHud { .. }) => 64 << 10,
            Self::Event(Event::AddMedia { .. }) => TO_CLIENT_BYTES_MAX,
            Self::Event(Chat(..) | Gained(_)) | Self::Lobby(LobbyEvent::Chat(..)) => 256 << 10,
            Self::Definitions(_) | Self::Event(Inventory { .. }) => Self::MEMORY_BYTES_MAX,
            _ => 4 << 20,
        }
    }

    fn is_compressible(&self) -> bool {
        !matches!(
            self,
            Self::MediaPiece { .. } | Self::ReplayPiece { .. } | Self::Event(Event::FarTile(..))
        )
    }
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

/// The server's status, which anyone can ask for without logging in.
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
    /// All results of the actions up to this serial have been sent, or announced with
    /// [`Promised`](Self::Promised).
    Acted {
        serial: u32,
    },
    /// Another player dug or placed this node; the client plays the sound and shows the debris.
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
        #[serde(with = "crate::world::entity::as_wire_pose")]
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

    /// The player's inventories, including the results of the actions up to `serial`.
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
    /// Plays a sound. If it has an id, the client reports when it ends.
    PlaySound(Option<SoundId>, Sound),
    /// Fades a sound to a new gain. A sound that reaches gain 0 ends.
    FadeSound {
        id: SoundId,
        gain: f32,
        seconds: f32,
    },
    Sky(Sky),
    /// Overrides daylight, from 0 for night to 1 for day. `None` follows the clock again.
    DayNightRatio(Option<f32>),
    /// The player whom an observer now follows.
    Following(Option<EntityId>),
    /// Sent instead of a patch that is held back, or is too large: the block will reach this
    /// revision.
    Promised {
        pos: BlockPos,
        revision: Revision,
    },
    Slide(Slide),
    /// The world border, or `None` if there is none. A moving border is sent again every second.
    Border(Option<BorderSight>),
    Selection(Selection),
    /// An entity that is a [`Figure::Visual`] has changed in its posture alone.
    Posture(EntityId, Arc<Posture>),
    Outlook(Outlook),
    Heavens(Box<Heavens>),
    /// Names and descriptions of items, in place of those from the translation files.
    Titles(Vec<(String, Text)>),
    /// A further media file, for as long as the player is in this world.
    AddMedia {
        name: String,
        bytes: Bytes,
    },
    /// How far the client is given far land in this dimension. It is 0 if there is none.
    FarRange(u16),
    /// An encoded tile, or `None` if the client cannot have it from where it is.
    FarTile(FarPos, Option<Bytes>),
    /// These tiles have changed, and can be asked for again.
    FarChanged(Vec<FarPos>),
    /// Sent on entering a dimension, and when the server's settings change.
    MapRules(MapRules),
    /// The claims and regions that are to be drawn, in place of the last.
    Outlines(Vec<Outline>),
    /// A player's own skin, as a PNG file. It comes before the first appearance that names it.
    Skin {
        name: String,
        bytes: Bytes,
    },
    /// Keeps an appearance that many entities share, in place of the last in that slot, until the epoch ends.
    KeepAppearance(u8, Appearance),
    /// As [`ShowEntity`](Self::ShowEntity), with the appearance that is kept in that slot.
    ShowKept {
        id: EntityId,
        slot: u8,
        #[serde(with = "crate::world::entity::as_wire_pose")]
        pose: Pose,
    },
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Clock {
    /// 0 is midnight, 0.25 sunrise, 0.5 noon.
    pub time_of_day: f32,
    /// How fast the time of day advances; 0 while it stands still.
    pub days_per_second: f32,
    /// How long the server's last tick took.
    pub tick_ms: f32,
}

/// What the game lets a player do, apart from the ways of moving that [`Body`] holds.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct Abilities {
    pub invulnerable: bool,
    /// Whether the player digs any node at once.
    pub instant_dig: bool,
    /// Whether placing uses no items up, and the player can take any item.
    pub endless_items: bool,
    /// Whether the player is a spectator, who is invisible and interacts with nothing.
    pub only_watches: bool,
    /// How far the player can reach, in nodes from the eye.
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

/// What could come next in a command.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Completions {
    /// The line that was asked about.
    pub line: String,
    /// The byte of the line from which an option replaces it.
    pub start: u32,
    pub options: Vec<String>,
    /// The usages of the command that still match the line.
    pub usages: Vec<String>,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct RosterEntry {
    pub name: PlayerName,
    /// The player's latency, or `None` for a computer player.
    pub latency_ms: Option<u16>,
    pub is_observer: bool,
    /// The player's team in a match, as an index into the lineup.
    pub team: Option<u8>,
    pub title: Title,
}

/// The one message of the bulk channel.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct BlockBatch {
    pub epoch: Epoch,
    pub blocks: Vec<EncodedBlock>,
}

impl Wire for BlockBatch {
    const BYTES_MAX: usize = Self::BLOCKS_MAX * (loam_voxel::BLOCK_ENCODED_BYTES_MAX + 32) + 16;
}

impl BlockBatch {
    /// The most blocks in one batch. Sharing a stream costs far less than a stream for each block.
    pub const BLOCKS_MAX: usize = 32;
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct EncodedBlock {
    pub pos: BlockPos,
    pub revision: Revision,
    /// The output of [`Block::encode`](loam_voxel::Block::encode).
    pub bytes: Bytes,
}
