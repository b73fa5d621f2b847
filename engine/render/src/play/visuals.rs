//! Entities that a game poses itself, placed on what they are attached to.

use std::{
    f32::consts::{PI, TAU},
    sync::Arc,
};

use glam::{Affine3A, DVec3, Mat3, Quat, Vec2, Vec3};
use loam_client::Play;
use loam_protocol::{EntityId, Figure, Pose, Posture, TEXT_PICTURE, Visual, VisualShape};
use loam_voxel::Light;
use rustc_hash::FxHashMap;

use super::{animations::Animations, lighting::light_at, scene_objects::stack_look};
use crate::{
    Camera, ItemLook, Media, MeshLook, Prop, PropLook,
    textures::media::{BasicMesh, LoadedMesh},
};

/// A longer chain of attachments is cut.
const ATTACHMENT_DEPTH_MAX: u32 = 8;
/// How much larger an item's picture is than a node.
const PICTURE_SCALE: f32 = 4.0 / 3.0;
/// Only so many of the nearest texts are drawn. At their largest they take over half of the atlas, and skins and
/// items need the rest.
const TEXTS_MAX: usize = 384;

pub(super) struct Visuals<'a, 'b> {
    pub(super) play: &'a Play,
    pub(super) media: &'b Media,
    pub(super) animations: &'b mut Animations,
    pub(super) camera: Camera,
    pub(super) seconds: f64,
    pub(super) shows_own_body: bool,
    pub(super) placed: FxHashMap<EntityId, Option<Placed>>,
}

/// Where an entity is in this frame.
#[derive(Clone)]
pub(super) struct Placed {
    /// That of the entity that is attached to nothing.
    origin: DVec3,
    light: Light,
    /// From there, with the entity's scale.
    place: Affine3A,
    /// The mesh, the length of its unit, and its bones.
    mesh: Option<(Arc<LoadedMesh>, f32, Vec<Affine3A>)>,
    /// Whether it hangs on the player's own body, which is not shown.
    is_hidden: bool,
}

impl<'a> Visuals<'a, '_> {
    pub(super) fn props(mut self) -> Vec<Prop<'a>> {
        let play = self.play;
        let others =
            play.entities().filter(|(_, it)| matches!(it.appearance.figure, Figure::Visual(_)));
        let all = others
            .map(|(id, it)| (id, it.gait.hurt))
            .chain([(play.own_entity(), play.gait().hurt)]);
        let mut props = Vec::from_iter(all.filter_map(|(id, hurt)| self.prop(id, hurt)));
        drop_far_texts(&mut props, self.camera.eye);
        props
    }

    fn entity(&self, id: EntityId) -> Option<(&'a Visual, Pose)> {
        let (appearance, pose) = self.play.entity(id)?;
        Some((appearance.figure.visual()?, pose))
    }

    fn place(&mut self, id: EntityId, depth: u32) -> Option<Placed> {
        if let Some(placed) = self.placed.get(&id) {
            return placed.clone();
        }
        let (Visual { model, posture, .. }, pose) = self.entity(id)?;
        let spin =
            Quat::from_rotation_y(-(self.seconds * f64::from(model.spin) % f64::from(TAU)) as f32);
        let attached = posture.attachment.as_ref().filter(|_| depth < ATTACHMENT_DEPTH_MAX);
        let mut placed =
            match attached.and_then(|it| Some((it, self.place(it.parent, depth + 1)?))) {
                Some((attachment, parent)) => {
                    let joint = parent.mesh.as_ref().and_then(|(loaded, unit, bones)| {
                        let bone =
                            bones[loaded.mesh.bones.iter().position(|it| {
                                it.name == attachment.bone && !it.name.is_empty()
                            })?];
                        Some(Affine3A { translation: bone.translation * unit, ..bone })
                    });
                    let offset = Affine3A::from_rotation_translation(
                        attachment.rotation * spin,
                        attachment.offset,
                    );
                    let is_hidden = parent.is_hidden && !attachment.shows_in_first_person;
                    Placed {
                        place: parent.place * joint.unwrap_or_default() * offset,
                        is_hidden,
                        mesh: None,
                        ..parent
                    }
                }
                None => {
                    let origin = pose.position + DVec3::Y * f64::from(model.lift);
                    let light = light_at(self.play, origin.max(pose.position + DVec3::Y * 0.2));
                    let place = Affine3A::from_quat(
                        Quat::from_rotation_y(-pose.look.yaw()) * posture.tilt * spin,
                    );
                    Placed { origin, light, place, mesh: None, is_hidden: false }
                }
            };
        placed.is_hidden |= id == self.play.own_entity() && !self.shows_own_body;
        placed.place *= Affine3A::from_scale(model.scale);
        if let VisualShape::Mesh { ref file, unit } = model.shape {
            let loaded = self.media.mesh(file);
            let bones = self.animations.of(id, posture.playing).pose(&loaded.mesh, posture);
            placed.mesh = Some((loaded, unit, bones));
        }
        self.placed.entry(id).or_insert(Some(placed)).clone()
    }

    fn prop(&mut self, id: EntityId, hurt: f32) -> Option<Prop<'a>> {
        let (Visual { model, posture, .. }, pose) = self.entity(id)?;
        let Placed { origin, light, mut place, mesh, .. } =
            self.place(id, 0).filter(|it| !it.is_hidden)?;
        let look = |mesh, bones, cell| {
            let (is_two_sided, is_translucent) = (model.is_two_sided, model.is_translucent);
            PropLook::Mesh(MeshLook {
                mesh,
                bones,
                textures: &model.textures,
                cell,
                is_two_sided,
                is_translucent,
            })
        };
        let whole = [Vec2::ZERO, Vec2::ONE];
        let look = match &model.shape {
            VisualShape::None => return None,
            VisualShape::Mesh { .. } => {
                let (loaded, unit, bones) = mesh?;
                place *= Affine3A::from_scale(Vec3::splat(unit));
                look(loaded, bones, whole)
            }
            VisualShape::Cube => look(BasicMesh::Cube.get(), Vec::new(), whole),
            VisualShape::Upright(grid) => {
                look(BasicMesh::Upright.get(), Vec::new(), self.cell(id, posture, *grid, 0.0))
            }
            VisualShape::Sprite(grid) => {
                let to_eye = (self.camera.eye - origin).as_vec3() - Vec3::from(place.translation);
                let facing = Quat::from_rotation_y(-self.camera.yaw)
                    * Quat::from_rotation_x(-self.camera.pitch);
                place.matrix3 =
                    (Mat3::from_quat(facing) * Mat3::from_diagonal(model.scale.with_z(1.0))).into();
                let side =
                    if posture.turns_with_eye { side_seen(to_eye, pose.look.yaw()) } else { 0.0 };
                look(BasicMesh::Sprite.get(), Vec::new(), self.cell(id, posture, *grid, side))
            }
            VisualShape::Item { stack, is_held } => {
                let (content, def) =
                    (self.play.content(), self.play.content().items.def(stack.kind()));
                let look = stack_look(content, stack, *is_held);
                let scale = def.and_then(|it| it.held_scale).map_or(Vec3::ONE, Vec3::from);
                place *= Affine3A::from_scale(
                    scale * if matches!(look, ItemLook::Picture(_)) { PICTURE_SCALE } else { 1.0 },
                );
                PropLook::Item(look)
            }
            VisualShape::Node(node) => PropLook::Item(ItemLook::Placed(*node)),
        };
        let light = Light::new(
            light.sky(),
            light.lamp().saturating_add(model.glow).min(Light::LAMP_LEVEL_MAX),
        );
        Some(Prop { look, origin, place, light, hurt })
    }

    /// The corner and the size of the part of a sprite's sheet that shows now.
    fn cell(&mut self, id: EntityId, posture: &Posture, grid: [u16; 2], side: f32) -> [Vec2; 2] {
        let row = self.animations.of(id, posture.playing).frame().floor();
        let grid = Vec2::from(grid.map(|it| f32::from(it.max(1))));
        let cell = Vec2::from(posture.cell.map(f32::from)) + Vec2::new(side, row);
        [cell.rem_euclid(grid) / grid, 1.0 / grid]
    }
}

/// Texts behind the eye count too, so that turning round does not change which are in the atlas.
fn drop_far_texts(props: &mut Vec<Prop<'_>>, eye: DVec3) {
    if props.len() <= TEXTS_MAX {
        return;
    }
    let mut texts = Vec::from_iter(props.extract_if(.., |prop| is_text(prop)));
    if texts.len() > TEXTS_MAX {
        texts.select_nth_unstable_by_key(TEXTS_MAX, |it| it.origin.distance_squared(eye).to_bits());
        texts.truncate(TEXTS_MAX);
    }
    props.append(&mut texts);
}

fn is_text(prop: &Prop<'_>) -> bool {
    let PropLook::Mesh(look) = &prop.look else { return false };
    look.textures.iter().any(|name| name.starts_with(TEXT_PICTURE))
}

/// 0 to 3 for the four sides, in the order of the columns of a sprite's sheet, 4 from above and 5 from below.
fn side_seen(to_eye: Vec3, yaw: f32) -> f32 {
    match to_eye.normalize_or_zero().y {
        0.75.. => 4.0,
        ..-0.75 => 5.0,
        _ => (((-to_eye.x).atan2(to_eye.z) - yaw) / PI * 2.0 + 1.0).round().rem_euclid(4.0),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn cube(textures: &[String], x: usize) -> Prop<'_> {
        let look = PropLook::Mesh(MeshLook {
            mesh: BasicMesh::Cube.get(),
            bones: Vec::new(),
            textures,
            cell: [Vec2::ZERO, Vec2::ONE],
            is_two_sided: false,
            is_translucent: false,
        });
        let origin = DVec3::X * x as f64;
        Prop { look, place: Affine3A::IDENTITY, origin, light: Light::SUN, hurt: 0.0 }
    }

    #[test]
    fn of_many_signs_only_the_nearest_are_drawn_and_other_props_all_stay() {
        let (sign, skin) = ([format!("{TEXT_PICTURE}Inn")], ["skin.png".to_owned()]);
        let mut props = Vec::from_iter((0..1000).rev().map(|x| cube(&sign, x)));
        props.push(cube(&skin, 5000));
        drop_far_texts(&mut props, DVec3::ZERO);
        let mut places = Vec::from_iter(props.iter().map(|it| it.origin.x as usize));
        places.sort_unstable();
        assert_eq!(places, Vec::from_iter((0..TEXTS_MAX).chain([5000])));
    }
}
