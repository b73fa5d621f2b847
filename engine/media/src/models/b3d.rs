//! Blitz3D. A file is a tree of chunks, each a tag, a length and its contents.

use anyhow::{Context, Result, ensure};
use glam::{Affine3A, Quat, Vec2, Vec3};

use super::rotation;
use crate::mesh::{BONES_MAX, Bone, KEYS_MAX, Mesh, Transform, VERTICES_MAX, Vertex};

const DEPTH_MAX: usize = 128;
const CUT_SHORT: &str = "it is cut short";

struct Chunk<'a>(&'a [u8]);

#[derive(Default)]
struct Reader {
    mesh: Mesh,
    /// The node whose mesh each vertex belongs to.
    owners: Vec<u16>,
    /// Where the vertices of the last mesh begin. Triangles and weights count from there.
    first_vertex: usize,
    surfaces: u8,
    keys: usize,
}

pub(super) fn read(file: &[u8]) -> Result<Mesh> {
    let (_, mut body) =
        Chunk(file).next()?.filter(|(tag, _)| tag == b"BB3D").context("it is no B3D file")?;
    let (_version, mut reader) = (body.int()?, Reader::default());
    while let Some((tag, chunk)) = body.next()? {
        if &tag == b"NODE" {
            reader.node(chunk, None, Affine3A::IDENTITY, 0)?;
        }
    }
    let Reader { mut mesh, owners, .. } = reader;
    mesh.vertices.iter_mut().zip(owners).for_each(|(vertex, owner)| vertex.settle_weights(owner));
    Ok(mesh)
}

impl Reader {
    fn node(
        &mut self,
        mut node: Chunk,
        parent: Option<u16>,
        above: Affine3A,
        depth: usize,
    ) -> Result<()> {
        ensure!(depth < DEPTH_MAX, "its bones are nested more than {DEPTH_MAX} deep");
        ensure!(self.mesh.bones.len() < BONES_MAX, "it has more than {BONES_MAX} bones");
        let (name, index) = (node.string()?, self.mesh.bones.len() as u16);
        let rest = Transform {
            translation: node.vector()?,
            scale: node.vector()?,
            rotation: node.rotation()?,
        };
        let place = above * Affine3A::from(rest);
        self.mesh.bones.push(Bone {
            name,
            parent,
            rest,
            inverse_bind: place.inverse(),
            ..Bone::default()
        });
        while let Some((tag, chunk)) = node.next()? {
            match &tag {
                b"NODE" => self.node(chunk, Some(index), place, depth + 1)?,
                b"MESH" => self.surfaces(chunk, index, place)?,
                b"BONE" => self.weights(chunk, index)?,
                b"KEYS" => self.keys(chunk, index)?,
                _ => {}
            }
        }
        Ok(())
    }

    fn surfaces(&mut self, mut mesh: Chunk, owner: u16, place: Affine3A) -> Result<()> {
        let _brush = mesh.int()?;
        self.first_vertex = self.mesh.vertices.len();
        while let Some((tag, mut chunk)) = mesh.next()? {
            if &tag == b"VRTS" {
                self.vertices(chunk, place)?;
                self.owners.resize(self.mesh.vertices.len(), owner);
            } else if &tag == b"TRIS" {
                let _brush = chunk.int()?;
                while !chunk.0.is_empty() {
                    let corners = [chunk.int()?, chunk.int()?, chunk.int()?];
                    self.mesh.add_triangle(
                        corners.map(|it| it.saturating_add(self.first_vertex as u32)),
                        self.surfaces,
                    )?;
                }
                self.surfaces = self.surfaces.saturating_add(1);
            }
        }
        Ok(())
    }

    fn vertices(&mut self, mut chunk: Chunk, place: Affine3A) -> Result<()> {
        let (flags, uv_sets, uv_size) = (chunk.int()?, chunk.int()?, chunk.int()?);
        ensure!(uv_sets <= 8 && uv_size <= 4, "it has too many texture coordinates");
        let normal_and_colour = 3 * (flags & 1) + 2 * (flags & 2);
        while !chunk.0.is_empty() {
            ensure!(
                self.mesh.vertices.len() < VERTICES_MAX,
                "it has more than {VERTICES_MAX} vertices"
            );
            let position = place.transform_point3(chunk.vector()?);
            chunk.take(4 * normal_and_colour as usize)?;
            let mut uvs = Chunk(chunk.take(4 * (uv_sets * uv_size) as usize)?);
            let uv = Vec2::new(uvs.float().unwrap_or(0.0), uvs.float().unwrap_or(0.0));
            self.mesh.vertices.push(Vertex { position, uv, ..Vertex::default() });
        }
        Ok(())
    }

    fn weights(&mut self, mut chunk: Chunk, bone: u16) -> Result<()> {
        while !chunk.0.is_empty() {
            let vertex =
                self.mesh.vertices.get_mut(self.first_vertex.saturating_add(chunk.int()? as usize));
            vertex
                .context("a bone moves a vertex that is not there")?
                .add_weight(bone, chunk.float()?);
        }
        Ok(())
    }

    fn keys(&mut self, mut chunk: Chunk, bone: u16) -> Result<()> {
        let (flags, bone) = (chunk.int()?, &mut self.mesh.bones[usize::from(bone)]);
        while !chunk.0.is_empty() {
            self.keys += 1;
            ensure!(self.keys <= KEYS_MAX, "it has more than {KEYS_MAX} keys");
            // The file counts frames from 1.
            let frame = chunk.int()?.cast_signed().max(1) as f32 - 1.0;
            if flags & 1 != 0 {
                bone.translations.push((frame, chunk.vector()?));
            }
            if flags & 2 != 0 {
                bone.scales.push((frame, chunk.vector()?));
            }
            if flags & 4 != 0 {
                bone.rotations.push((frame, chunk.rotation()?));
            }
        }
        Ok(())
    }
}

impl<'a> Chunk<'a> {
    fn take(&mut self, bytes: usize) -> Result<&'a [u8]> {
        self.0.split_off(..bytes).context(CUT_SHORT)
    }

    fn word(&mut self) -> Result<[u8; 4]> {
        Ok(self.take(4)?.try_into()?)
    }

    /// Some exporters overstate the last chunk's length.
    fn next(&mut self) -> Result<Option<([u8; 4], Self)>> {
        if self.0.is_empty() {
            return Ok(None);
        }
        let (tag, length) = (self.word()?, self.int()? as usize);
        Ok(Some((tag, Self(self.take(length.min(self.0.len()))?))))
    }

    fn int(&mut self) -> Result<u32> {
        self.word().map(u32::from_le_bytes)
    }

    fn float(&mut self) -> Result<f32> {
        self.word().map(f32::from_le_bytes)
    }

    fn vector(&mut self) -> Result<Vec3> {
        Ok(Vec3::new(self.float()?, self.float()?, self.float()?))
    }

    /// The file's rotations turn the other way.
    fn rotation(&mut self) -> Result<Quat> {
        let (w, axis) = (self.float()?, self.vector()?);
        Ok(rotation((-axis).extend(w).into()))
    }

    fn string(&mut self) -> Result<String> {
        let length = self.0.iter().position(|&byte| byte == 0).context(CUT_SHORT)?;
        Ok(String::from_utf8_lossy(&self.take(length + 1)?[..length]).into_owned())
    }
}
