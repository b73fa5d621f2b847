//! What client and server say to each other, and how it is put into bytes. No I/O.
//!
//! A connection has three channels. *Control* is reliable and ordered, and carries [`ToServer`] and
//! [`ToClient`]. *Bulk* carries each [`BlockBatch`] on a stream of its own. *Datagrams* may be lost,
//! and carry [`InputBatch`] up and [`Snapshot`] down.
//!
//! The types that the `Game` seam in `loam-sim` names are offered to other programs. The rest is internal.

mod account;
mod bounds;
mod codec;
mod content;
mod datagram;
mod effects;
mod entity;
mod form;
mod hud;
mod lobby;
mod model;
mod name;
mod seats;
mod sky;
mod text;
mod to_client;
mod to_server;
mod translator;
mod vetting;
mod view;

pub use account::{Credential, LoginNeed, PASSWORD_CHARS, Password, Privileges, Token, Welcome};
pub use bounds::{BorderSight, Corner, Selection, WAND_GROUP};
pub use codec::{CodecError, TO_CLIENT_BYTES_MAX, TO_SERVER_BYTES_MAX, Wire};
pub use content::{
    Checksum, Definitions, MEDIA_BYTES_MAX, MEDIA_FILE_BYTES_MAX, MEDIA_PIECE_BYTES, MediaHash,
    MediaInfo,
};
pub use datagram::{INPUTS_PER_BATCH_MAX, InputBatch, Snapshot, SnapshotPart, SnapshotWriter};
pub use effects::{
    Particle, ParticleSpawner, ParticleTexture, Slide, Sound, SoundId, SoundPlace, SpawnerId,
};
pub use entity::{Appearance, CellPos, ENTITY_REACH, EntityId, Figure, Mount, PackedPose, Pose};
pub use form::{Children, Form, FormId, Widget};
pub use hud::{BarValue, HudElement, HudKind};
pub use lobby::{
    Choices, Entrance, Knock, LobbyChange, LobbyEvent, LobbyRequest, PlayerInfo,
    ROOM_NAME_CHARS_MAX, RoomChange, RoomDraft, RoomId, RoomInfo, Table,
};
pub use model::*;
pub use name::{NAME_CHARS_MAX, NameError, PlayerName};
pub use seats::{Lineup, MatchPhase, Occupant, Seat, SeatChange, Swatch};
pub use sky::{Sky, SkyColours};
pub use text::{Arg, CHAT_CHARS_MAX, Text, clean_line};
pub use to_client::{
    Abilities, BlockBatch, ChatKind, Clock, Completions, EncodedBlock, Event, RosterEntry, Status,
    ToClient, Vitals,
};
pub use to_server::{ACKS_PER_MESSAGE_MAX, Action, Follow, Loading, Request, ToServer};
pub use translator::{LANGUAGES, Translator};
pub use vetting::Budget;
pub use view::{VIEW_RANGES, View};

/// Client and server must have the same. The first message says it, in bytes that never change.
pub const PROTOCOL_VERSION: u32 = 2;
pub const DEFAULT_PORT: u16 = 30100;

/// Changes whenever a player enters a world or a dimension. Channels are not ordered against each
/// other, so world traffic carries it, and whatever bears an old one is dropped.
#[derive(
    Clone,
    Copy,
    Debug,
    Default,
    PartialEq,
    Eq,
    PartialOrd,
    Ord,
    serde::Serialize,
    serde::Deserialize,
)]
pub struct Epoch(pub u32);
