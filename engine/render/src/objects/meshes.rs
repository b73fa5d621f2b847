//! The meshes of objects, each built when it is first drawn and kept in one vertex buffer.

use bytemuck::{Pod, Zeroable};
use glam::{IVec2, Vec2, Vec3};
use image::RgbaImage;
use loam_mesh::{MaterialId, MeshTable, ShapeQuad, box_quads};
use loam_voxel::{ContentId, Face, NodeBox, NodeDef, Shape};
use rustc_hash::{FxHashMap, FxHashSet};

use crate::{Content, Gpu, gpu::buffer::GrowingBuffer, textures::media::first_frame};

/// Objects whose mesh no longer fits are not drawn.
const OBJECT_QUADS_MAX: usize = 1 << 18;
/// A finer picture gets the outline that it would have at this size.
const EXTRUDED_PIXELS_MAX: u32 = 64;
pub(crate) const IN_ATLAS: u32 = u32::MAX;

#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
pub(crate) struct Vertex {
    pub(super) position: Vec3,
    pub(super) normal: Vec3,
    pub(super) uv: Vec2,
    pub(super) material: u32,
}

/// A run of quads.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) struct Mesh {
    /// Whether it is in the buffer that is filled anew in each frame.
    pub(crate) is_posed: bool,
    pub(crate) first: u32,
    pub(crate) quads: u32,
}

/// An item's shape, which decides how it is held.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum ItemShape {
    Block,
    /// A torch.
    Stick,
    /// A picture, which faces south.
    Flat,
}

pub(crate) struct Meshes {
    pub(crate) buffer: GrowingBuffer,
    vertices: Vec<Vertex>,
    uploaded: usize,
    nodes: FxHashMap<(ContentId, Option<u8>), Mesh>,
    pictures: FxHashMap<String, Mesh>,
    squares: FxHashMap<u32, Mesh>,
}

impl Meshes {
    pub(crate) fn new(gpu: &Gpu) -> Self {
        Self {
            buffer: GrowingBuffer::new(gpu, "object meshes", wgpu::BufferUsages::VERTEX),
            vertices: Vec::new(),
            uploaded: 0,
            nodes: FxHashMap::default(),
            pictures: FxHashMap::default(),
            squares: FxHashMap::default(),
        }
    }

    /// A node's mesh, one node wide, about the origin.
    pub(crate) fn node(
        &mut self,
        content: &Content,
        id: ContentId,
        param2: Option<u8>,
    ) -> (Mesh, ItemShape) {
        let def = content.nodes.def(id);
        let shape = item_shape(def);
        if let Some(&mesh) = self.nodes.get(&(id, param2)) {
            return (mesh, shape);
        }
        let material = |tile| u32::from(content.table.material(id, tile, param2).0);
        let mesh = match def.tile(Face::Up) {
            Some(tile) if shape == ItemShape::Flat => {
                self.add(extruded(&content.media.picture(&tile.texture)), |_| material(0))
            }
            _ => self.add(loose_quads(def, param2, &content.media), material),
        };
        self.nodes.insert((id, param2), mesh);
        (mesh, shape)
    }

    pub(crate) fn picture(&mut self, content: &Content, name: &str) -> Mesh {
        if let Some(&mesh) = self.pictures.get(name) {
            return mesh;
        }
        if self.vertices.len() / 4 >= OBJECT_QUADS_MAX {
            return Mesh::default();
        }
        let mesh = self.add(extruded(&content.media.picture(name)), |_| IN_ATLAS);
        self.pictures.insert(name.to_owned(), mesh);
        mesh
    }

    /// A particle's quad, of a material or of a picture in the atlas.
    pub(crate) fn square(&mut self, material: Option<MaterialId>) -> Mesh {
        let material = material.map_or(IN_ATLAS, |id| u32::from(id.0));
        *self.squares.entry(material).or_insert_with(|| {
            let first = self.vertices.len() as u32 / 4;
            self.vertices.extend([Vec2::ZERO, Vec2::X, Vec2::ONE, Vec2::Y].map(|uv| {
                let position = Vec3::new(uv.x - 0.5, 0.5 - uv.y, 0.0);
                Vertex { position, normal: Vec3::ZERO, uv, material }
            }));
            Mesh { is_posed: false, first, quads: 1 }
        })
    }

    /// `material` gives the material of each quad's tile.
    pub(crate) fn add(&mut self, quads: Vec<ShapeQuad>, material: impl Fn(u8) -> u32) -> Mesh {
        let first = self.vertices.len() / 4;
        if first >= OBJECT_QUADS_MAX {
            return Mesh::default();
        }
        for quad in quads {
            let normal = quad.normal;
            let material = material(quad.tile);
            let middle = (quad.uv[0] + quad.uv[2]) / 2.0;
            // The UVs are inset slightly, so that no edge shows the pixel beyond it.
            let uv = |n: usize| quad.uv[n].lerp(middle, 0.002);
            let vertex =
                |n: usize| Vertex { position: quad.corners[n], normal, uv: uv(n), material };
            self.vertices.extend([0, 1, 2, 3].map(vertex));
            if quad.two_sided {
                self.vertices.extend([3, 2, 1, 0].map(vertex));
            }
        }
        Mesh {
            is_posed: false,
            first: first as u32,
            quads: (self.vertices.len() / 4 - first) as u32,
        }
    }

    pub(crate) fn upload(&mut self, gpu: &Gpu) {
        let (all, new) = (&self.vertices[..], &self.vertices[self.uploaded..]);
        if size_of_val(all) as u64 > self.buffer.buffer.size() {
            self.buffer.write(gpu, all);
        } else if !new.is_empty() {
            let offset = (size_of_val(all) - size_of_val(new)) as u64;
            gpu.queue.write_buffer(&self.buffer.buffer, offset, bytemuck::cast_slice(new));
        }
        self.uploaded = all.len();
    }
}

pub(crate) fn loose_quads(
    def: &NodeDef,
    param2: Option<u8>,
    media: &crate::Media,
) -> Vec<ShapeQuad> {
    MeshTable::loose_quads(def, param2, &|name| Some(std::sync::Arc::clone(&media.mesh(name).mesh)))
}

pub(crate) fn item_shape(def: &NodeDef) -> ItemShape {
    match def.shape {
        Shape::Plant | Shape::Rail => ItemShape::Flat,
        Shape::Torch => ItemShape::Stick,
        _ => ItemShape::Block,
    }
}

/// The picture on the front and the back, and a wall wherever one of its pixels borders a hole.
fn extruded(picture: &RgbaImage) -> Vec<ShapeQuad> {
    let picture = first_frame(picture, EXTRUDED_PIXELS_MAX);
    let pixel = 1.0 / picture.width() as f32;
    let slab = |low: Vec2, high: Vec2| {
        let corner = |uv: Vec2, z| Vec3::new(uv.x - 0.5, 0.5 - uv.y, z);
        let (a, b) = (corner(low, -1.0 / 32.0), corner(high, 1.0 / 32.0));
        box_quads(NodeBox { min: a.min(b), max: a.max(b) })
    };
    let outline = outline(&picture);
    let is_solid = |at: IVec2| colour_at(&picture, at).is_some() && !outline.contains(&at);
    let solid = Vec::from_iter(places(&picture).filter(|&at| is_solid(at)));
    // The picture's own holes cut the faces, but it still has its outline.
    let faces = match outline.is_empty() {
        true => vec![(Vec2::ZERO, Vec2::ONE)],
        false => Vec::from_iter(
            solid
                .chunk_by(|&a, &b| a + IVec2::X == b)
                .map(|run| (run[0].as_vec2() * pixel, (run[run.len() - 1] + 1).as_vec2() * pixel)),
        ),
    };
    let faces = faces.into_iter().flat_map(|(low, high)| slab(low, high));
    let mut quads: Vec<_> = faces.filter(|quad| quad.facing.axis() == 2).collect();
    for quad in &mut quads {
        quad.uv = quad.corners.map(|corner| Vec2::new(corner.x + 0.5, 0.5 - corner.y));
    }
    for at in solid {
        for mut wall in slab(at.as_vec2() * pixel, (at + 1).as_vec2() * pixel) {
            let out = wall.facing.normal();
            if out.z == 0 && !is_solid(at + IVec2::new(out.x, -out.y)) {
                wall.uv = [(at.as_vec2() + 0.5) * pixel; 4];
                quads.push(wall);
            }
        }
    }
    quads
}

fn places(picture: &RgbaImage) -> impl Iterator<Item = IVec2> {
    picture.enumerate_pixels().map(|(x, y, _)| IVec2::new(x as i32, y as i32))
}

/// `None` for a hole.
fn colour_at(picture: &RgbaImage, at: IVec2) -> Option<[u8; 4]> {
    picture.get_pixel_checked(at.x as u32, at.y as u32).map(|it| it.0).filter(|it| it[3] >= 64)
}

/// The pixels of a line of one dark colour that runs all round an icon. It helps in a slot, and is no part of the thing.
fn outline(picture: &RgbaImage) -> FxHashSet<IVec2> {
    let around = |at| {
        [IVec2::X, IVec2::Y, IVec2::NEG_X, IVec2::NEG_Y].map(|way| colour_at(picture, at + way))
    };
    let solid = || places(picture).filter_map(|at| Some((at, colour_at(picture, at)?)));
    let Some((_, line)) = solid().next().filter(|(_, it)| it[..3].iter().all(|&part| part < 48))
    else {
        return FxHashSet::default();
    };
    let mut rim = solid().filter(|&(at, _)| around(at).contains(&None));
    if rim.any(|(_, it)| it != line) || solid().all(|(_, it)| it == line) {
        return FxHashSet::default();
    }
    solid().filter(|&(at, it)| it == line && around(at).contains(&None)).map(|(at, _)| at).collect()
}

#[cfg(test)]
mod tests {
    use image::Rgba;

    use super::*;

    #[test]
    fn an_icons_outline_is_not_extruded() {
        let width = |rim: [u8; 4]| {
            let picture =
                RgbaImage::from_fn(16, 16, |x, y| match x.abs_diff(8).max(y.abs_diff(8)) {
                    ..=2 => Rgba([200, 100, 0, 255]),
                    3 => Rgba(rim),
                    _ => Rgba([0; 4]),
                });
            let walls = extruded(&picture).into_iter().filter(|it| it.facing.axis() == 0);
            2.0 * 16.0 * walls.map(|it| it.corners[0].x).fold(0.0, f32::max) - 1.0
        };
        assert_eq!([[20, 20, 30, 255], [90, 20, 30, 255]].map(width), [5.0, 7.0]);
    }
}
