//! glTF, as text or binary. Its axes are right-handed, and its frames are seconds. Only its first animation is read.

use std::panic::catch_unwind;

use anyhow::{Context, Result, anyhow, bail, ensure};
use base64ct::{Base64Unpadded, Encoding};
use glam::{Affine3A, Mat4, Quat, Vec2, Vec3};
use gltf::{
    Gltf, Node,
    animation::{Interpolation, util::ReadOutputs},
    buffer::Source,
    mesh::Mode,
};

use super::rotation;
use crate::mesh::{BONES_MAX, Bone, KEYS_MAX, Mesh, QUADS_MAX, Transform, VERTICES_MAX, Vertex};

const MIRROR: Vec3 = Vec3::new(1.0, 1.0, -1.0);

struct Reader<'a> {
    buffers: &'a [Vec<u8>],
    mesh: Mesh,
    /// By the index of a node.
    bones: Vec<Option<u16>>,
    surfaces: u8,
}

pub(super) fn read(file: &[u8]) -> Result<Mesh> {
    // The crate indexes by numbers in the file that it has not checked.
    catch_unwind(|| read_whole(file)).unwrap_or_else(|_| Err(anyhow!("it is damaged")))
}

fn read_whole(file: &[u8]) -> Result<Mesh> {
    let Gltf { document, mut blob } =
        Gltf::from_slice(file.strip_prefix(b"\xef\xbb\xbf").unwrap_or(file))?;
    let buffer = |buffer: gltf::Buffer| match buffer.source() {
        Source::Bin => blob.take().context("its binary part is missing"),
        Source::Uri(uri) => {
            let (_, text) = uri.split_once(";base64,").context("it refers to another file")?;
            Base64Unpadded::decode_vec(text.trim_end_matches('='))
                .ok()
                .context("its Base64 is damaged")
        }
    };
    let buffers = document.buffers().map(buffer).collect::<Result<Vec<_>>>()?;
    ensure!(
        document.accessors().all(|it| (1..=KEYS_MAX).contains(&it.count())),
        "a list in it is empty or too long"
    );
    ensure!(document.nodes().len() <= BONES_MAX, "it has more than {BONES_MAX} bones");
    let mut reader = Reader {
        buffers: &buffers,
        mesh: Mesh::default(),
        bones: vec![None; document.nodes().len()],
        surfaces: 0,
    };
    let mut is_root = vec![true; document.nodes().len()];
    document.nodes().flat_map(|it| it.children()).for_each(|child| is_root[child.index()] = false);
    document
        .nodes()
        .filter(|it| is_root[it.index()])
        .try_for_each(|root| reader.add_bones(&root, None))?;
    document.nodes().try_for_each(|node| reader.add_surfaces(&node))?;
    if let Some(animation) = document.animations().next() {
        reader.add_keys(&animation)?;
    }
    Ok(reader.mesh)
}

fn mirrored([x, y, z, w]: [f32; 4]) -> Quat {
    rotation([-x, -y, z, w])
}

impl Reader<'_> {
    fn bone_of(&self, node: &Node) -> Result<u16> {
        self.bones[node.index()].context("its nodes are not a tree")
    }

    fn add_bones(&mut self, node: &Node, parent: Option<u16>) -> Result<()> {
        let index = self.mesh.bones.len() as u16;
        ensure!(self.bones[node.index()].replace(index).is_none(), "its nodes are not a tree");
        let (translation, turn, scale) = node.transform().decomposed();
        let rest = Transform {
            translation: Vec3::from(translation) * MIRROR,
            rotation: mirrored(turn),
            scale: scale.into(),
        };
        self.mesh.bones.push(Bone {
            name: node.name().unwrap_or_default().to_owned(),
            parent,
            rest,
            ..Bone::default()
        });
        node.children().try_for_each(|child| self.add_bones(&child, Some(index)))
    }

    fn add_surfaces(&mut self, node: &Node) -> Result<()> {
        let (buffers, own) = (self.buffers, self.bone_of(node)?);
        let data = |buffer: gltf::Buffer| buffers.get(buffer.index()).map(Vec::as_slice);
        let joints = node.skin().into_iter().flat_map(|it| it.joints()).map(|it| self.bone_of(&it));
        let joints = joints.take(BONES_MAX).collect::<Result<Vec<_>>>()?;
        let binds = node.skin().and_then(|skin| skin.reader(data).read_inverse_bind_matrices());
        for (&joint, matrix) in joints.iter().zip(binds.into_iter().flatten()) {
            let mirror = Mat4::from_scale(MIRROR);
            self.mesh.bones[usize::from(joint)].inverse_bind =
                Affine3A::from_mat4(mirror * Mat4::from_cols_array_2d(&matrix) * mirror);
        }
        for primitive in node
            .mesh()
            .into_iter()
            .flat_map(|it| it.primitives())
            .filter(|it| it.mode() == Mode::Triangles)
        {
            let (reader, first) = (primitive.reader(data), self.mesh.vertices.len());
            let positions = reader.read_positions().context("a part has no positions")?;
            let vertices = positions
                .map(|it| Vertex { position: Vec3::from(it) * MIRROR, ..Vertex::default() });
            self.mesh.vertices.extend(vertices.take(VERTICES_MAX + 1));
            ensure!(
                self.mesh.vertices.len() <= VERTICES_MAX,
                "it has more than {VERTICES_MAX} vertices"
            );
            let vertices = &mut self.mesh.vertices[first..];
            let uvs = reader.read_tex_coords(0).into_iter().flat_map(|it| it.into_f32());
            vertices.iter_mut().zip(uvs).for_each(|(vertex, uv)| vertex.uv = Vec2::from(uv));
            let bones = reader.read_joints(0).into_iter().flat_map(|it| it.into_u16());
            let weights = reader.read_weights(0).into_iter().flat_map(|it| it.into_f32());
            for (vertex, (bones, weights)) in vertices.iter_mut().zip(bones.zip(weights)) {
                let known = bones
                    .into_iter()
                    .zip(weights)
                    .filter_map(|(it, weight)| Some((*joints.get(usize::from(it))?, weight)));
                known.for_each(|(bone, weight)| vertex.add_weight(bone, weight));
            }
            vertices.iter_mut().for_each(|it| it.settle_weights(own));
            let indices = match reader.read_indices() {
                Some(indices) => Vec::from_iter(indices.into_u32().take(6 * QUADS_MAX + 3)),
                None => Vec::from_iter(0..vertices.len() as u32),
            };
            // A material that names a texture picks that one.
            let named = primitive.material().pbr_metallic_roughness().base_color_texture();
            let texture =
                named.map_or(self.surfaces, |it| it.texture().index().min(u8::MAX.into()) as u8);
            for &[a, b, c] in indices.as_chunks().0 {
                self.mesh
                    .add_triangle([c, b, a].map(|it| it.saturating_add(first as u32)), texture)?;
            }
            self.surfaces = self.surfaces.saturating_add(1);
        }
        Ok(())
    }

    fn add_keys(&mut self, animation: &gltf::Animation) -> Result<()> {
        let (buffers, mut count) = (self.buffers, 0);
        for channel in animation.channels() {
            count += channel.sampler().input().count();
            ensure!(count <= KEYS_MAX, "it has more than {KEYS_MAX} keys");
            let reader = channel.reader(|buffer| buffers.get(buffer.index()).map(Vec::as_slice));
            let (Some(times), Some(values)) = (reader.read_inputs(), reader.read_outputs()) else {
                bail!("its animation is damaged")
            };
            let (index, kind) =
                (self.bone_of(&channel.target().node())?, channel.sampler().interpolation());
            let bone = &mut self.mesh.bones[usize::from(index)];
            match values {
                ReadOutputs::Translations(it) => {
                    bone.translations = keys(times, it.map(|it| Vec3::from(it) * MIRROR), kind)
                }
                ReadOutputs::Rotations(it) => {
                    bone.rotations = keys(times, it.into_f32().map(mirrored), kind)
                }
                ReadOutputs::Scales(it) => bone.scales = keys(times, it.map(Vec3::from), kind),
                ReadOutputs::MorphTargetWeights(_) => {}
            }
        }
        Ok(())
    }
}

/// Keys are joined by straight lines, so a step takes two, and a curve loses its tangents.
fn keys<T: Copy>(
    times: impl Iterator<Item = f32>,
    values: impl Iterator<Item = T>,
    kind: Interpolation,
) -> Vec<(f32, T)> {
    let is_curve = kind == Interpolation::CubicSpline;
    let mut keys: Vec<(f32, T)> = Vec::new();
    for (time, value) in
        times.zip(values.skip(is_curve.into()).step_by(if is_curve { 3 } else { 1 }))
    {
        let held = keys.last().filter(|_| kind == Interpolation::Step).map(|last| (time, last.1));
        keys.extend(held.into_iter().chain([(time, value)]));
    }
    keys
}
