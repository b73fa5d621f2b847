//! Pictures and meshes from the server's media, which may be missing, damaged or meant to do harm.

use std::sync::{Arc, LazyLock, Mutex, MutexGuard, PoisonError};

use anyhow::{Context, Result};
use glam::{Vec2, Vec3};
use image::RgbaImage;
use loam_media::{Mesh, Painter, Quad, Recipe, Vertex, decode_picture};
use loam_mesh::{ShapeQuad, box_quads};
use loam_voxel::{Face, NodeBox};
use rustc_hash::{FxHashMap, FxHashSet};

/// Past this, the decoded files and the meshes are forgotten, and decoded again as they are needed.
const KEPT_BYTES_MAX: usize = 128 << 20;
/// Further bad files are not named in the log.
const WARNINGS_MAX: usize = 256;

type Lookup = dyn Fn(&str) -> Option<Box<dyn AsRef<[u8]>>> + Send + Sync;

/// Makes a picture of a text. Fonts belong to the interface, which therefore supplies it.
pub type Lettering = fn(&str) -> RgbaImage;

/// Finds files by name. Clones share the lookup, and what has been decoded.
#[derive(Clone)]
pub struct Media {
    lookup: Arc<Lookup>,
    kept: Arc<Mutex<Kept>>,
}

#[derive(Default)]
struct Kept {
    /// The files that recipes have used, since many use the same.
    pictures: FxHashMap<String, RgbaImage>,
    meshes: FxHashMap<String, Arc<LoadedMesh>>,
    bytes: usize,
    warnings: FxHashSet<String>,
    lettering: Option<Lettering>,
}

impl Kept {
    fn forget(&mut self) {
        (self.pictures, self.meshes, self.bytes) = Default::default();
    }
}

/// A mesh whose quads are in the order of their textures.
#[derive(Debug)]
pub struct LoadedMesh {
    pub mesh: Arc<Mesh>,
    /// How far from its origin it reaches at rest.
    pub(crate) reach: f32,
}

/// Shapes that need no file. Each is one node wide.
#[derive(Clone, Copy)]
pub(crate) enum BasicMesh {
    Cube,
    Upright,
    Sprite,
}

impl Media {
    pub fn new<File: AsRef<[u8]> + 'static>(
        lookup: impl Fn(&str) -> Option<File> + Send + Sync + 'static,
    ) -> Self {
        Self { lookup: Arc::new(move |name| Some(Box::new(lookup(name)?))), kept: Arc::default() }
    }

    /// Builds a file's or a recipe's picture. One that is missing, damaged or too large gives a chequered square.
    /// The empty name is that of an item with no picture, and gives a plain parcel.
    pub fn picture(&self, name: &str) -> RgbaImage {
        if name.is_empty() {
            return parcel();
        }
        if let Some(text) = name.strip_prefix(loam_protocol::TEXT_PICTURE) {
            let lettering = self.kept().lettering;
            return lettering.map_or_else(|| RgbaImage::new(1, 1), |draw| draw(text));
        }
        let picture = Recipe::from_name(name).and_then(|recipe| {
            let keeps = matches!(recipe, Recipe::Steps(_));
            Painter::new(|file: &str| self.decoded(file, keeps)).paint(&recipe)
        });
        picture.unwrap_or_else(|cause| {
            // The error of a plain file names it already.
            let start = &name[..name.floor_char_boundary(80)];
            self.warn(
                "a picture",
                &if name.starts_with('[') { cause.context(start.to_owned()) } else { cause },
            );
            placeholder()
        })
    }

    /// One that is missing or damaged gives a cube.
    pub fn mesh(&self, name: &str) -> Arc<LoadedMesh> {
        if let Some(mesh) = self.kept().meshes.get(name) {
            return Arc::clone(mesh);
        }
        let mesh = self
            .file(name)
            .and_then(|file| Ok((Mesh::decode((*file).as_ref())?, (*file).as_ref().len())));
        let (mesh, bytes) = match mesh.with_context(|| format!("{name:?}")) {
            Ok((mesh, bytes)) => (Arc::new(LoadedMesh::new(mesh)), bytes),
            Err(cause) => {
                self.warn("a mesh", &cause);
                (BasicMesh::Cube.get(), 0)
            }
        };
        self.make_room(name.len() + bytes).meshes.insert(name.to_owned(), Arc::clone(&mesh));
        mesh
    }

    pub(crate) fn set_lettering(&self, lettering: Option<Lettering>) {
        self.kept().lettering = lettering;
    }

    /// For when files have changed.
    pub(crate) fn forget(&self) {
        self.kept().forget();
    }

    fn file(&self, name: &str) -> Result<Box<dyn AsRef<[u8]>>> {
        (self.lookup)(name).context("the server has no such file")
    }

    fn decoded(&self, name: &str, keeps: bool) -> Result<RgbaImage> {
        if let Some(picture) = self.kept().pictures.get(name) {
            return Ok(picture.clone());
        }
        let picture = decode_picture((*self.file(name)?).as_ref())?;
        if keeps {
            self.make_room(picture.len()).pictures.insert(name.to_owned(), picture.clone());
        }
        Ok(picture)
    }

    fn kept(&self) -> MutexGuard<'_, Kept> {
        self.kept.lock().unwrap_or_else(PoisonError::into_inner)
    }

    fn make_room(&self, bytes: usize) -> MutexGuard<'_, Kept> {
        let mut kept = self.kept();
        if kept.bytes > KEPT_BYTES_MAX {
            kept.forget();
        }
        kept.bytes += bytes + 128;
        kept
    }

    fn warn(&self, what: &str, cause: &anyhow::Error) {
        let cause = loam_protocol::clean_line(&format!("{cause:#}"), 200);
        let warnings = &mut self.kept().warnings;
        if warnings.len() < WARNINGS_MAX && warnings.insert(cause.clone()) {
            tracing::warn!("{what} is replaced by a placeholder: {cause}");
        }
    }
}

impl LoadedMesh {
    fn new(mut mesh: Mesh) -> Self {
        mesh.quads.sort_by_key(|quad| quad.texture);
        Self {
            reach: mesh.posed(None).into_iter().map(Vec3::length).fold(0.0, f32::max),
            mesh: Arc::new(mesh),
        }
    }

    fn of_quads(quads: impl Iterator<Item = ShapeQuad>) -> Arc<Self> {
        let mut mesh = Mesh::default();
        for quad in quads {
            let first = mesh.vertices.len() as u32;
            mesh.quads.push(Quad { corners: [0, 1, 2, 3].map(|n| first + n), texture: quad.tile });
            let corners = quad.corners.into_iter().zip(quad.uv);
            mesh.vertices.extend(corners.map(|(position, uv): (_, Vec2)| Vertex {
                position,
                uv,
                ..Vertex::default()
            }));
        }
        Arc::new(Self::new(mesh))
    }
}

impl BasicMesh {
    pub(crate) fn get(self) -> Arc<LoadedMesh> {
        static ALL: LazyLock<[Arc<LoadedMesh>; 3]> = LazyLock::new(|| {
            let flat = || {
                box_quads(NodeBox {
                    min: Vec3::new(-0.5, -0.5, 0.0),
                    max: Vec3::new(0.5, 0.5, 0.0),
                })
            };
            [
                LoadedMesh::of_quads(box_quads(NodeBox::FULL)),
                LoadedMesh::of_quads(flat().map(|mut it| {
                    it.tile = (it.facing == Face::South).into();
                    it
                })),
                LoadedMesh::of_quads(flat().filter(|it| it.facing == Face::South).map(|mut it| {
                    it.tile = 0;
                    it
                })),
            ]
        });
        Arc::clone(&ALL[self as usize])
    }
}

fn parcel() -> RgbaImage {
    let colour = |x, y| match (x, y) {
        (..2 | 14.., _) | (_, ..3 | 14..) => [0; 4],
        (2 | 13, _) | (_, 3 | 13) => [94, 70, 44, 255],
        (7 | 8, _) | (_, 8) => [226, 214, 184, 255],
        (_, 4) | (3, _) => [198, 164, 116, 255],
        _ => [174, 138, 92, 255],
    };
    RgbaImage::from_fn(16, 16, |x, y| colour(x, y).into())
}

pub(crate) fn placeholder() -> RgbaImage {
    let colours = [[214, 64, 200, 255], [38, 30, 46, 255]];
    RgbaImage::from_fn(16, 16, |x, y| colours[((x / 4 + y / 4) % 2) as usize].into())
}

/// One of `frames` that lie in a column, brought to `size` without blending its pixels.
pub(crate) fn frame(picture: &RgbaImage, index: u32, frames: u32, size: [u32; 2]) -> RgbaImage {
    let (width, height) = (picture.width(), picture.height() / frames);
    RgbaImage::from_fn(size[0], size[1], |x, y| {
        picture[(x * width / size[0], index * height + y * height / size[1])]
    })
}

/// How many square frames a picture holds.
pub(crate) fn frame_count(picture: &RgbaImage) -> u32 {
    (picture.height() / picture.width()).max(1)
}

/// The top square of a picture, at most `edge_max` wide.
pub fn first_frame(picture: &RgbaImage, edge_max: u32) -> RgbaImage {
    frame(picture, 0, frame_count(picture), [picture.width().min(edge_max); 2])
}
