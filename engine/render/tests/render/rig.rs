//! Builds a small world node by node, lights it, and draws it.

use std::sync::LazyLock;

use glam::{DVec3, IVec3};
use loam_mesh::{Mesher, Neighbourhood};
use loam_render::*;
use loam_voxel::{Block, BlockPos, Map, Node, NodePos, Region, Tint};

pub(crate) const SIZE: [u32; 2] = [240, 136];

static GPU: LazyLock<Gpu> =
    LazyLock::new(|| Gpu::headless().unwrap_or_else(|error| panic!("{error}")));

pub(crate) struct Rig {
    pub(crate) content: Content,
    pub(crate) renderer: Renderer,
    pub(crate) stats: FrameStats,
    gpu: Gpu,
    map: Map,
    /// Every position is relative to this.
    origin: IVec3,
}

impl Rig {
    pub(crate) fn new() -> Self {
        Self::with(&GPU, crate::content::content())
    }

    pub(crate) fn with(gpu: &Gpu, content: Content) -> Self {
        let renderer = Renderer::new(gpu, content.clone(), Preset::Low.into());
        let (map, origin, stats) = Default::default();
        Self { content, renderer, stats, gpu: gpu.clone(), map, origin }
    }

    /// Starts afresh somewhere else.
    pub(crate) fn move_to(&mut self, origin: IVec3) {
        (self.map, self.origin) = (Map::default(), origin);
        self.renderer.clear_blocks();
    }

    pub(crate) fn fill(&mut self, from: [i32; 3], to: [i32; 3], name: &str, param2: u8) {
        let content = self.content.nodes.id(name).expect("the node is defined");
        let [from, to] = [from, to].map(|at| self.origin + IVec3::from(at));
        for pos in Region::between(NodePos(from - 1), NodePos(to + 1)).blocks() {
            if !self.map.contains(pos) {
                let tint = Tint([[128; 3], [170, 128, 90], [128; 3], [170, 128, 90]]);
                self.map.insert(pos, Block { tint, ..Block::filled(Node::AIR) });
            }
        }
        for y in from.y..=to.y {
            for (x, z) in (from.x..=to.x).flat_map(|x| (from.z..=to.z).map(move |z| (x, z))) {
                self.map.set_node(NodePos::new(x, y, z), Node { content, param2 });
            }
        }
    }

    pub(crate) fn put(&mut self, at: [i32; 3], name: &str, param2: u8) {
        self.fill(at, at, name, param2);
    }

    /// Lights and meshes everything, and hands it to the renderer.
    pub(crate) fn upload(&mut self) {
        let Content { nodes, table, .. } = &self.content;
        let lights = loam_light::full_relight(&self.map, nodes, |_| true);
        let mut all: Vec<BlockPos> = lights.keys().copied().collect();
        all.sort_by_key(|pos| pos.sort_key());
        for (pos, light) in lights {
            self.map.edit(pos).expect("only loaded blocks are lit").light = light;
        }
        let mut mesher = Mesher::default();
        for pos in all {
            let around = Neighbourhood::of(&self.map, pos).expect("it is loaded");
            self.renderer.set_block(pos, &mesher.mesh(table, nodes, &around));
        }
    }

    /// A still scene at noon from `eye` towards `focus`.
    pub(crate) fn looking(&self, eye: [f64; 3], focus: [f64; 3]) -> Scene<'static> {
        let way = (DVec3::from(focus) - DVec3::from(eye)).normalize();
        let camera = Camera {
            eye: self.origin.as_dvec3() + DVec3::from(eye),
            yaw: f64::atan2(-way.x, way.z) as f32,
            pitch: way.y.asin() as f32,
            ..Camera::default()
        };
        Scene { camera, view_range: 96.0, seconds: 3.0, fade_in: false, ..Scene::default() }
    }

    pub(crate) fn draw(&mut self, scene: &Scene<'_>) -> RgbaImage {
        let target = Target::offscreen(&self.gpu, SIZE);
        self.stats = self.renderer.draw(&target, scene);
        target.read(&self.gpu).unwrap_or_else(|error| panic!("{error}"))
    }

    /// A meadow with a pond, a tree, a spring, and one of each shape.
    pub(crate) fn build_garden(&mut self) {
        self.fill([0, 1, 0], [15, 5, 15], "stone", 0);
        self.fill([0, 6, 0], [15, 6, 15], "grass", 0);
        self.fill([1, 6, 2], [7, 6, 9], "water", 0);
        self.fill([2, 2, 4], [5, 5, 8], "water", 0);
        self.fill([10, 9, 10], [12, 11, 12], "leaves", 0);
        self.fill([11, 7, 11], [11, 10, 11], "arrow", 0);
        self.fill([2, 7, 13], [5, 9, 14], "stone", 0);
        self.put([4, 8, 12], "torch", 4);
        self.put([2, 7, 12], "water", 0);
        self.put([2, 7, 11], "flow", 5);
        self.put([2, 7, 10], "flow", 2);
        self.put([9, 7, 7], "torch", 1);
        self.put([7, 7, 12], "arrow", 12);
        self.put([12, 7, 6], "stairs", 1);
        self.fill([13, 7, 8], [15, 7, 8], "fence", 0);
        self.fill([10, 7, 2], [10, 7, 5], "rail", 0);
        self.put([8, 7, 10], "red_glass", 0);
        self.fill([11, 7, 3], [12, 7, 4], "plant", 0);
        self.upload();
    }

    pub(crate) fn garden_view(&self) -> Scene<'static> {
        self.looking([8.25, 9.5, 2.125], [8.0, 7.5, 9.0])
    }
}

pub(crate) fn middle(picture: &RgbaImage) -> [u8; 3] {
    let [red, green, blue, _] = picture[(SIZE[0] / 2, SIZE[1] / 2)].0;
    [red, green, blue]
}

/// The share of pixels in which some channel differs by more than `tolerance`.
pub(crate) fn differing(a: &RgbaImage, b: &RgbaImage, tolerance: u8) -> f32 {
    assert_eq!(a.dimensions(), b.dimensions());
    let pairs = a.pixels().zip(b.pixels());
    let differ = pairs.filter(|(a, b)| (0..4).any(|n| a[n].abs_diff(b[n]) > tolerance));
    differ.count() as f32 / a.pixels().len() as f32
}
