//! Entities that the game poses itself: meshes, sprites and cubes, with their animations and attachments.

use std::sync::Arc;

use glam::{Quat, Vec3};
use loam_items::Stack;
use loam_voxel::Node;
use serde::{Deserialize, Serialize};

use crate::EntityId;

/// A texture whose name begins so is a picture of the rest of the name, in dark letters. It is 8 wide to 5 high.
pub const TEXT_PICTURE: &str = "text:";

/// See [`Figure::Visual`](crate::Figure::Visual).
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Visual {
    pub model: Arc<VisualModel>,
    /// A change to this alone costs only its own bytes.
    pub posture: Arc<Posture>,
    /// The only players who are shown the entity, if not all are.
    #[serde(skip)]
    pub viewers: Option<Vec<EntityId>>,
}

impl Visual {
    pub fn is_shown_to(&self, player: EntityId) -> bool {
        self.viewers.as_ref().is_none_or(|it| it.contains(&player))
    }
}

/// What a [`Visual`] is made of. Lengths are nodes.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct VisualModel {
    pub shape: VisualShape,
    pub textures: Vec<String>,
    pub scale: Vec3,
    /// How far the model's origin is above the entity's feet.
    pub lift: f32,
    /// Radians a second about the upright axis.
    pub spin: f32,
    /// A lamp level that is added to the light around.
    pub glow: u8,
    pub is_two_sided: bool,
    pub is_translucent: bool,
    /// The colours of the name tag's text and ground, and its height over the feet.
    pub tag_colour: [u8; 4],
    pub tag_ground: Option<[u8; 4]>,
    pub tag_height: f32,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub enum VisualShape {
    /// Nothing is drawn, but others can be attached.
    #[default]
    None,
    /// A media file, and the length of its unit.
    Mesh {
        file: String,
        unit: f32,
    },
    /// Its textures are in the order of a node's tiles.
    Cube,
    /// A square that faces the eye, and shows one cell of a grid with so many columns and rows.
    Sprite([u16; 2]),
    /// An upright square, with a texture for its front and one for its back. They are cut as a sprite's is.
    Upright([u16; 2]),
    /// An item as it is held, or as it shows in a slot.
    Item {
        stack: Stack,
        is_held: bool,
    },
    Node(Node),
}

/// The parts of a [`Visual`] that change often.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Posture {
    /// Applied before the entity's yaw.
    pub tilt: Quat,
    pub playing: Playing,
    /// A sprite's column, and the row at which its frames begin.
    pub cell: [u16; 2],
    /// Whether a sprite takes one of six columns, by the side from which it is seen.
    pub turns_with_eye: bool,
    pub bones: Vec<BoneOverride>,
    pub attachment: Option<Attachment>,
}

/// A range of frames. It starts over when the range changes.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Playing {
    pub frames: [f32; 2],
    pub frames_per_s: f32,
    /// How long the change from the last range takes.
    pub blend_s: f32,
    pub is_looped: bool,
}

/// Moves one bone of a mesh, in the mesh's units. Each value either replaces the animation's, or adds to it.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct BoneOverride {
    pub bone: String,
    pub translation: Vec3,
    pub rotation: Quat,
    pub scale: Vec3,
    /// For the translation, the rotation and the scale.
    pub replaces: [bool; 3],
    /// How long a change takes.
    pub ease_s: f32,
}

/// The entity is drawn where its parent is, and takes its scale.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Attachment {
    pub parent: EntityId,
    /// With a name that the parent lacks, it is attached to the parent's origin.
    pub bone: String,
    pub offset: Vec3,
    pub rotation: Quat,
    /// Whether a parent who is a player sees it from their own eyes.
    pub shows_in_first_person: bool,
}

impl Visual {
    /// Roughly what it takes, for a client's limit.
    pub fn memory_bytes(&self) -> usize {
        let shape = match &self.model.shape {
            VisualShape::Mesh { file, .. } => file.len(),
            VisualShape::Item { stack, .. } => {
                stack.name.len()
                    + stack
                        .fields
                        .iter()
                        .map(|(key, value)| key.len() + value.len() + 96)
                        .sum::<usize>()
            }
            _ => 0,
        };
        let textures = self.model.textures.iter().map(|it| it.len() + size_of::<String>());
        let bones = self.posture.bones.iter().map(|it| it.bone.len() + size_of::<BoneOverride>());
        shape
            + textures.chain(bones).sum::<usize>()
            + self.posture.attachment.as_ref().map_or(0, |it| it.bone.len())
    }
}
