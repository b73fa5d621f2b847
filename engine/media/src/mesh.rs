//! Loam's one format for meshes, with or without bones. A server converts others to it.

use anyhow::{Context, Result, ensure};
use glam::{Affine3A, Quat, Vec2, Vec3};
use serde::{Deserialize, Serialize};

const MAGIC: &[u8] = b"LOAMMESH";
pub(crate) const VERTICES_MAX: usize = 1 << 18;
pub(crate) const QUADS_MAX: usize = 1 << 16;
pub(crate) const BONES_MAX: usize = 512;
pub(crate) const KEYS_MAX: usize = 1 << 20;
const MAGNITUDE_MAX: f32 = 1e6;

/// Axes are the world's. One that has been decoded or read holds no index that is out of range.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Mesh {
    pub vertices: Vec<Vertex>,
    pub quads: Vec<Quad>,
    /// A bone's parent comes before it.
    pub bones: Vec<Bone>,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Vertex {
    pub position: Vec3,
    /// (0, 0) is the top left of the texture.
    pub uv: Vec2,
    /// Bones and their weights, the heaviest first. With no weight, the vertex never moves.
    pub weights: [(u16, f32); 4],
}

/// Corners run clockwise, seen from outside. A triangle has its last corner twice.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct Quad {
    pub corners: [u32; 4],
    /// Which of the textures that go with the mesh it shows.
    pub texture: u8,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Bone {
    pub name: String,
    pub parent: Option<u16>,
    /// Relative to the parent, where there are no keys.
    pub rest: Transform,
    /// From the vertices' space to the bone's.
    pub inverse_bind: Affine3A,
    /// Each key is a frame and a value, in the order of their frames.
    pub translations: Vec<(f32, Vec3)>,
    pub rotations: Vec<(f32, Quat)>,
    pub scales: Vec<(f32, Vec3)>,
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct Transform {
    pub translation: Vec3,
    pub rotation: Quat,
    pub scale: Vec3,
}

impl Mesh {
    pub fn encode(&self) -> Vec<u8> {
        postcard::to_extend(self, MAGIC.to_vec()).expect("a mesh is plain data")
    }

    pub fn decode(file: &[u8]) -> Result<Self> {
        postcard::from_bytes::<Self>(file.strip_prefix(MAGIC).context("it is no mesh")?)?.checked()
    }

    pub(crate) fn checked(self) -> Result<Self> {
        let Self { vertices, quads, bones } = &self;
        ensure!(vertices.len() <= VERTICES_MAX, "it has more than {VERTICES_MAX} vertices");
        ensure!(quads.len() <= QUADS_MAX, "it has more than {QUADS_MAX} faces");
        ensure!(bones.len() <= BONES_MAX, "it has more than {BONES_MAX} bones");
        let is_vertex = |&corner: &u32| (corner as usize) < vertices.len();
        ensure!(
            quads.iter().all(|it| it.corners.iter().all(is_vertex)),
            "a face has a corner that is not there"
        );
        let is_sane = |it: &Vertex| {
            let is_weight = |&(bone, weight): &(u16, f32)| {
                weight == 0.0 || usize::from(bone) < bones.len() && (0.0..=1.0).contains(&weight)
            };
            let numbers = it.position.to_array().into_iter().chain(it.uv.to_array());
            { numbers }.all(|it| it.abs() < MAGNITUDE_MAX) && it.weights.iter().all(is_weight)
        };
        ensure!(vertices.iter().all(is_sane), "a vertex has an absurd number or bone");
        let is_ordered =
            |(index, bone): (usize, &Bone)| bone.parent.is_none_or(|it| usize::from(it) < index);
        ensure!(bones.iter().enumerate().all(is_ordered), "its bones are not a tree");
        Ok(self)
    }

    /// Two triangles in a row that make a flat quad are joined.
    pub(crate) fn add_triangle(
        &mut self,
        corners @ [a, b, c]: [u32; 3],
        texture: u8,
    ) -> Result<()> {
        ensure!(self.quads.len() < QUADS_MAX, "it has more than {QUADS_MAX} faces");
        let vertex = |index: u32| self.vertices.get(index as usize).copied().unwrap_or_default();
        let normal = |corners: [u32; 3]| {
            let [a, b, c] = corners.map(|it| vertex(it).position);
            (b - a).cross(c - a).normalize_or_zero()
        };
        let open =
            self.quads.last().filter(|it| it.texture == texture && it.corners[2] == it.corners[3]);
        let joined = open.and_then(|&Quad { corners: [x, y, z, _], .. }| {
            let turns = |[a, b, c]: [u32; 3]| [[a, b, c], [b, c, a], [c, a, b]].into_iter();
            let pairs = turns([x, y, z]).flat_map(|old| turns(corners).map(move |new| (old, new)));
            let mut quads = pairs.filter(|(old, new)| {
                vertex(old[0]) == vertex(new[0]) && vertex(old[2]) == vertex(new[1])
            });
            let ([x, y, z], [.., last]) = quads.next()?;
            (normal([x, y, z]).dot(normal(corners)) > 0.9999).then_some([x, y, z, last])
        });
        self.quads.pop_if(|_| joined.is_some());
        self.quads.push(Quad { corners: joined.unwrap_or([a, b, c, c]), texture });
        Ok(())
    }

    /// The last frame that has a key.
    pub fn last_frame(&self) -> f32 {
        let ends = |it: &Bone| {
            [
                it.translations.last().map(|it| it.0),
                it.rotations.last().map(|it| it.0),
                it.scales.last().map(|it| it.0),
            ]
        };
        self.bones.iter().flat_map(ends).flatten().fold(0.0, f32::max)
    }

    /// Where each bone is in the mesh's space, given where each is relative to its parent.
    pub fn place_bones(&self, locals: impl Iterator<Item = Transform>) -> Vec<Affine3A> {
        let mut places: Vec<Affine3A> = Vec::with_capacity(self.bones.len());
        for (bone, local) in self.bones.iter().zip(locals) {
            let local = Affine3A::from(local);
            places.push(bone.parent.map_or(local, |parent| places[usize::from(parent)] * local));
        }
        places
    }

    /// The vertices' positions, with the bones where [`place_bones`](Self::place_bones) has put them.
    pub fn skin(&self, places: &[Affine3A]) -> Vec<Vec3> {
        let moves = Vec::from_iter(
            places.iter().zip(&self.bones).map(|(&place, bone)| place * bone.inverse_bind),
        );
        let moved = |vertex: &Vertex| {
            let weights = vertex.weights.iter().take_while(|&&(_, weight)| weight > 0.0);
            let shares = weights.filter_map(|&(bone, weight)| {
                Some(moves.get(usize::from(bone))?.transform_point3(vertex.position) * weight)
            });
            shares.reduce(|a, b| a + b).unwrap_or(vertex.position)
        };
        self.vertices.iter().map(moved).collect()
    }

    /// The vertices' positions at a frame, or at rest.
    pub fn posed(&self, frame: Option<f32>) -> Vec<Vec3> {
        self.skin(
            &self.place_bones(
                self.bones.iter().map(|it| frame.map_or(it.rest, |frame| it.at(frame))),
            ),
        )
    }

    /// A quad's texture coordinates, moved by whole textures to lie as near as they can to the first.
    pub fn uv(&self, quad: &Quad) -> [Vec2; 4] {
        let uv = quad.corners.map(|it| self.vertices[it as usize].uv);
        let whole = (uv.iter().sum::<Vec2>() / 4.0 - 1e-4).floor();
        uv.map(|it| {
            it - if it == Vec2::ZERO && whole == Vec2::NEG_ONE { Vec2::ZERO } else { whole }
        })
    }
}

impl Vertex {
    /// Keeps the four heaviest.
    pub(crate) fn add_weight(&mut self, bone: u16, weight: f32) {
        if weight.is_finite() && weight > self.weights[3].1 {
            self.weights[3] = (bone, weight);
            self.weights.sort_by(|a, b| b.1.total_cmp(&a.1));
        }
    }

    /// Makes the weights add up to 1. With none, the vertex follows `bone`.
    pub(crate) fn settle_weights(&mut self, bone: u16) {
        match self.weights.iter().map(|it| it.1).sum::<f32>() {
            0.0 => self.weights[0] = (bone, 1.0),
            sum => self.weights.iter_mut().for_each(|it| it.1 /= sum),
        }
    }
}

impl Bone {
    pub fn at(&self, frame: f32) -> Transform {
        Transform {
            translation: sample(&self.translations, frame, Vec3::lerp)
                .unwrap_or(self.rest.translation),
            rotation: sample(&self.rotations, frame, Quat::lerp).unwrap_or(self.rest.rotation),
            scale: sample(&self.scales, frame, Vec3::lerp).unwrap_or(self.rest.scale),
        }
    }

    /// Sorts the keys, and drops those that change nothing. Exporters write one for every frame.
    pub(crate) fn tidy_keys(&mut self) {
        fn tidy<T: PartialEq + Copy>(keys: &mut Vec<(f32, T)>) {
            keys.sort_by(|a, b| a.0.total_cmp(&b.0));
            let ends = |run: &[(f32, T)]| [run[0], run[run.len() - 1]].into_iter().take(run.len());
            *keys = keys.chunk_by(|a, b| a.1 == b.1).flat_map(ends).collect();
        }
        tidy(&mut self.translations);
        tidy(&mut self.rotations);
        tidy(&mut self.scales);
    }
}

fn sample<T: Copy>(keys: &[(f32, T)], frame: f32, lerp: fn(T, T, f32) -> T) -> Option<T> {
    let next = keys.partition_point(|key| key.0 <= frame);
    let (from, to) = (keys.get(next.saturating_sub(1))?, keys.get(next).or(keys.last())?);
    Some(if to.0 > from.0 {
        lerp(from.1, to.1, (frame - from.0) / (to.0 - from.0))
    } else {
        from.1
    })
}

impl Transform {
    #[must_use]
    pub fn lerp(self, to: Self, share: f32) -> Self {
        Self {
            translation: self.translation.lerp(to.translation, share),
            rotation: self.rotation.lerp(to.rotation, share),
            scale: self.scale.lerp(to.scale, share),
        }
    }
}

impl Default for Transform {
    fn default() -> Self {
        Self { translation: Vec3::ZERO, rotation: Quat::IDENTITY, scale: Vec3::ONE }
    }
}

impl From<Transform> for Affine3A {
    fn from(it: Transform) -> Self {
        Self::from_scale_rotation_translation(it.scale, it.rotation, it.translation)
    }
}
