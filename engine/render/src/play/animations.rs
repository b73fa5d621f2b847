//! How far each entity that a game poses has got in its animation.

use glam::Affine3A;
use loam_media::{Mesh, Transform};
use loam_protocol::{BoneOverride, EntityId, Playing, Posture};
use rustc_hash::FxHashMap;

#[derive(Default)]
pub(super) struct Animations {
    all: FxHashMap<EntityId, Animation>,
    /// When the last frame was drawn.
    seconds: f64,
}

#[derive(Default)]
pub(super) struct Animation {
    playing: Playing,
    /// Frames since the range began.
    progress: f32,
    blend_left_s: f32,
    /// The bones as they were last drawn.
    bones: Vec<Transform>,
    step_s: f32,
    is_used: bool,
}

impl Animations {
    /// Forgets the entities that the last frame did not ask for.
    pub(super) fn begin_frame(&mut self, seconds: f64) {
        let step_s = (seconds - std::mem::replace(&mut self.seconds, seconds)).max(0.0) as f32;
        self.all.retain(|_, it| {
            (it.step_s, it.progress) = (step_s, it.progress + it.playing.frames_per_s * step_s);
            std::mem::take(&mut it.is_used)
        });
    }

    pub(super) fn of(&mut self, id: EntityId, playing: Playing) -> &mut Animation {
        let animation = self.all.entry(id).or_default();
        if (animation.playing.frames, animation.playing.is_looped)
            != (playing.frames, playing.is_looped)
        {
            (animation.progress, animation.blend_left_s) = (0.0, playing.blend_s);
        }
        (animation.playing, animation.is_used) = (playing, true);
        animation
    }
}

impl Animation {
    pub(super) fn frame(&mut self) -> f32 {
        let Playing { frames: [first, last], frames_per_s, is_looped, .. } = self.playing;
        let length = (last - first).max(0.0);
        if is_looped {
            self.progress = if length > 0.0 { self.progress.rem_euclid(length) } else { 0.0 };
            return first + self.progress;
        }
        first + (self.progress + if frames_per_s < 0.0 { length } else { 0.0 }).clamp(0.0, length)
    }

    /// Where each bone is, in the mesh's space.
    pub(super) fn pose(&mut self, mesh: &Mesh, posture: &Posture) -> Vec<Affine3A> {
        let (frame, is_new) = (self.frame(), self.bones.len() != mesh.bones.len());
        self.bones.resize(mesh.bones.len(), Transform::default());
        for (shown, bone) in self.bones.iter_mut().zip(&mesh.bones) {
            let change = posture.bones.iter().find(|it| it.bone == bone.name);
            let wanted = change.map_or(bone.at(frame), |it| overridden(bone.at(frame), it));
            // An override is eased towards without end, and so by half of its time.
            let left_s = self.blend_left_s.max(change.map_or(0.0, |it| it.ease_s / 2.0));
            *shown = if is_new || left_s <= self.step_s {
                wanted
            } else {
                shown.lerp(wanted, self.step_s / left_s)
            };
        }
        self.blend_left_s -= self.step_s;
        mesh.place_bones(self.bones.iter().copied())
    }
}

fn overridden(animated: Transform, change: &BoneOverride) -> Transform {
    let [translation, rotation, scale] =
        change.replaces.map(|it| if it { Transform::default() } else { animated });
    Transform {
        translation: translation.translation + change.translation,
        rotation: rotation.rotation * change.rotation,
        scale: scale.scale * change.scale,
    }
}
