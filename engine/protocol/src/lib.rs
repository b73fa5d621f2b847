//! The messages between client and server, and their encoding. No I/O.
//!
//! A connection has three channels. *Control* is reliable and ordered, and carries [`ToServer`] and
//! [`ToClient`]. *Bulk* carries each [`BlockBatch`] on a stream of its own. *Datagrams* may be lost,
//! and carry [`InputBatch`] up and [`Snapshot`] down.
//!
//! The types that the `Game` seam in `loam-sim` names are offered to other programs. The rest is internal.

mod encoding;
mod lobby;
mod messages;
mod ui;
mod world;

pub use encoding::budget::Budget;
pub use encoding::codec::{CodecError, TO_CLIENT_BYTES_MAX, TO_SERVER_BYTES_MAX, Wire};
pub use lobby::account::{
    Credential, InvitationCode, LoginRefusal, PASSWORD_CHARS, Password, Privileges, Token, Welcome,
};
pub use lobby::name::{NameError, PlayerName};
pub use lobby::network::{WAY_ADDRESSES_MAX, Way};
pub use lobby::rights::{Limit, Rights, Title};
pub use lobby::rooms::{
    Choices, Entrance, JoinRequest, LobbyChange, LobbyEvent, LobbyRequest, PlayerInfo,
    ROOM_NAME_CHARS_MAX, RoomChange, RoomId, RoomInfo, RoomSettings, Table,
};
pub use lobby::seats::{Lineup, MatchPhase, Occupant, Seat, SeatChange, Swatch};
pub use messages::datagram::{
    INPUTS_PER_BATCH_MAX, InputBatch, SPARSE_PERIOD, Snapshot, SnapshotHeader, SnapshotPart,
    SnapshotWriter,
};
pub use messages::epoch::Epoch;
pub use messages::to_client::{
    Abilities, BlockBatch, Clock, Completions, EncodedBlock, Event, RosterEntry, Status, ToClient,
    Vitals,
};
pub use messages::to_server::{
    ACKS_PER_MESSAGE_MAX, Action, FAR_ASKED_MAX, Follow, Loading, OWN_SKIN_PREFIX, Request,
    SKIN_PIXELS, STRIKE_GROUP, ToServer,
};
pub use ui::canvas::{
    Area, ButtonLook, CANVAS_CHOICES_MAX, CANVAS_COLUMNS_MAX, CANVAS_ELEMENTS_MAX,
    CANVAS_FONT_POINTS, CANVAS_SLOT_POINTS, CANVAS_VIEWPORTS_MAX, Canvas, Cell, Colour, Column,
    Document, Element, ElementKind, Font, Inline, Paragraph, Picture, Row, RowTable, Run, Showcase,
    Tooltip, Viewport,
};
pub use ui::form::{Children, Form, FormId, Widget};
pub use ui::hud::{BarValue, BareContent, BareElement, HudElement, HudKind, Standing, Standings};
pub use ui::map::MapRules;
pub use ui::outlook::{FieldOfView, HOTBAR_SLOTS_MAX, Outlook};
pub use ui::text::{Arg, CHAT_CHARS_MAX, ChatKind, Span, Text, clean_line, holds_password};
pub use ui::translator::{LANGUAGES, Translator};
pub use world::bounds::{BorderSight, Corner, Outline, Selection, WAND_GROUP};
pub use world::content::{
    Checksum, Definitions, MEDIA_BYTES_MAX, MEDIA_FILE_BYTES_MAX, MEDIA_PIECE_BYTES, MediaHash,
    MediaInfo,
};
pub use world::effects::{
    Particle, ParticleSpawner, ParticleTexture, Slide, Sound, SoundId, SoundPlace, SpawnerId,
};
pub use world::entity::{
    Appearance, CellPos, ENTITY_REACH, EntityId, Figure, Mount, PackedPose, Pose,
};
pub use world::heavens::{Heavens, Orb};
pub use world::model::{Bone, Clip, Model, ModelBox, Track};
pub use world::particle_style::{Attraction, ParticlePicture, ParticleStyle, Spawning};
pub use world::sky::{Sky, SkyColours};
pub use world::view::{VIEW_RANGES, View};
pub use world::visual::{
    Attachment, BoneOverride, Playing, Posture, TEXT_PICTURE, Visual, VisualModel, VisualShape,
};

/// The version that client and server must share. The first message carries it, in an encoding that
/// never changes.
pub const PROTOCOL_VERSION: u32 = 10;
pub const DEFAULT_PORT: u16 = 30100;
