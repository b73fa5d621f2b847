//! What clients are told about entities.

use std::sync::Arc;

use glam::{DVec3, IVec3};
use loam_physics::{Look, Ride, Stance};
use loam_voxel::{ContentId, NodePos};
use serde::{Deserialize, Serialize};

use crate::Visual;

/// Identifies an entity within a running room. Ids are not saved.
#[derive(
    Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize,
)]
pub struct EntityId(pub u32);

/// How far from the eye a player can hit or touch an entity, in nodes.
pub const ENTITY_REACH: f64 = 3.0;

/// The parts of an entity's look that seldom change. They are sent reliably.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Appearance {
    pub figure: Figure,
    pub name_tag: Option<String>,
    /// The name of the item in the entity's hand.
    pub held: Option<String>,
    /// A factor on the size of the entity's model.
    pub scale: f32,
    /// The entity's width and height, if players can aim at it.
    pub size: Option<[f32; 2]>,
    pub mount: Option<Box<Mount>>,
}

/// What a player rides. The mount is drawn at the player's position, and the player on its seat.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Mount {
    pub figure: Figure,
    pub ride: Ride,
}

/// How an entity is drawn.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub enum Figure {
    Hidden,
    /// A model's name may end in `#` and the name of a clip, which it then holds.
    Model {
        model: String,
        texture: String,
    },
    /// A small, turning item.
    Item(String),
    /// A whole node, as when it falls.
    Node(ContentId),
    /// A figure that the game poses itself. It is not saved with its entity, which comes back hidden.
    Visual(Arc<Visual>),
}

impl Figure {
    /// The model's own name, and the clip that it holds.
    pub fn split_model(name: &str) -> (&str, Option<&str>) {
        name.split_once('#').map_or((name, None), |(model, clip)| (model, Some(clip)))
    }

    pub fn visual(&self) -> Option<&Visual> {
        if let Self::Visual(visual) = self { Some(visual) } else { None }
    }
}

impl Appearance {
    /// Whether the two are equal, but perhaps for a visual's posture.
    pub fn is_posture_of(&self, other: &Self) -> bool {
        let Some((own, theirs)) = self.figure.visual().zip(other.figure.visual()) else {
            return false;
        };
        (Arc::ptr_eq(&own.model, &theirs.model) || own.model == theirs.model)
            && own.viewers == theirs.viewers
            && (&self.name_tag, &self.held, self.scale, self.size, &self.mount)
                == (&other.name_tag, &other.held, other.scale, other.size, &other.mount)
    }
}

/// The parts of an entity that change every tick. They are sent in datagrams.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Pose {
    pub position: DVec3,
    pub look: Look,
    pub stance: Stance,
    pub swinging: bool,
}

/// A cube of space. Entities' poses are encoded once for each cell, and viewers subscribe to cells.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct CellPos(pub IVec3);

impl CellPos {
    /// The length of a cell's edge, in nodes.
    pub const EDGE: i32 = 32;
    /// The resolution of a packed pose's position.
    const STEPS_PER_NODE: f64 = 256.0;

    pub fn containing(point: DVec3) -> Self {
        Self(NodePos::containing(point).0.div_euclid(IVec3::splat(Self::EDGE)))
    }

    fn corner(self) -> DVec3 {
        self.0.as_dvec3() * f64::from(Self::EDGE) - 0.5
    }
}

/// A pose relative to its cell.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct PackedPose {
    pub offset: [u16; 3],
    pub look: Look,
    pub stance: Stance,
    pub swinging: bool,
}

impl PackedPose {
    pub fn new(pose: &Pose, cell: CellPos) -> Self {
        let offset = ((pose.position - cell.corner()) * CellPos::STEPS_PER_NODE + 0.5).as_u16vec3();
        Self {
            offset: offset.into(),
            look: pose.look,
            stance: pose.stance,
            swinging: pose.swinging,
        }
    }

    pub fn unpack(self, cell: CellPos) -> Pose {
        let position =
            cell.corner() + DVec3::from(self.offset.map(f64::from)) / CellPos::STEPS_PER_NODE;
        Pose { position, look: self.look, stance: self.stance, swinging: self.swinging }
    }
}

/// A [`PackedPose`] in eight bytes. From the lowest bit: 13 bits for each of x, y and z, 10 of yaw, 7 of pitch,
/// 7 of stance, and whether the arm swings.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
struct WirePose([u8; 8]);

impl WirePose {
    fn new(pose: PackedPose) -> Self {
        let ([x, y, z], (yaw, pitch)) =
            (pose.offset.map(|it| u64::from(it.min(0x1fff))), pose.look.to_units());
        let yaw = u64::from(yaw.wrapping_add(1 << 5) >> 6);
        let pitch = u64::from((pitch.saturating_add(1 << 8) >> 9).cast_unsigned() & 0x7f);
        let flags = u64::from(pose.stance.bits()) | u64::from(pose.swinging) << 7;
        Self((x | y << 13 | z << 26 | yaw << 39 | pitch << 49 | flags << 56).to_le_bytes())
    }

    fn unpack(self) -> PackedPose {
        let bits = u64::from_le_bytes(self.0);
        let [x, y, z, yaw, pitch, flags] = [0, 13, 26, 39, 49, 56].map(|at| (bits >> at) as u16);
        PackedPose {
            offset: [x, y, z].map(|it| it & 0x1fff),
            look: Look::from_units((yaw << 6, (pitch << 9).cast_signed())),
            stance: Stance::from_bits_truncate(flags as u8),
            swinging: flags >> 7 == 1,
        }
    }
}

/// Serde for a pose as its cell and a [`WirePose`], which is a third of the size.
pub(crate) mod as_wire_pose {
    use serde::{Deserialize, Deserializer, Serialize, Serializer};

    use super::{CellPos, PackedPose, Pose, WirePose};

    pub(crate) fn serialize<S: Serializer>(pose: &Pose, serializer: S) -> Result<S::Ok, S::Error> {
        let cell = CellPos::containing(pose.position);
        (cell, WirePose::new(PackedPose::new(pose, cell))).serialize(serializer)
    }

    pub(crate) fn deserialize<'de, D: Deserializer<'de>>(
        deserializer: D,
    ) -> Result<Pose, D::Error> {
        <(CellPos, WirePose)>::deserialize(deserializer)
            .map(|(cell, pose)| pose.unpack().unpack(cell))
    }
}
