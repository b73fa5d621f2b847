//! A small game, and a view of generated chunks as one map.

use std::collections::HashMap;

use loam_mapgen::{Dressing, GeneratedChunk, Generator, Params};
use loam_voxel::{ChunkPos, ContentId, Liquid, NodeDef, NodePos, NodeRegistry, Shape};

pub(crate) fn nodes() -> NodeRegistry {
    let def = |name: &str, shape| NodeDef { name: name.to_owned(), shape, ..NodeDef::default() };
    let cubes = ["stone", "turf", "soil", "ice", "ore", "log"].map(|name| def(name, Shape::Cube));
    let liquids = ["water", "lava"].map(|name| {
        let (source, flowing) = (name.to_owned(), name.to_owned());
        let liquid = Liquid { source, flowing, viscosity: 0, fog_colour: [0; 3], fog_range: 1.0 };
        NodeDef { liquid: Some(liquid), ..def(name, Shape::Liquid) }
    });
    let growth = [def("leaves", Shape::Leaves), def("herb", Shape::Plant)];
    NodeRegistry::new([&cubes[..], &liquids, &growth].concat()).expect("the names differ")
}

pub(crate) fn dressing() -> Dressing {
    toml::from_str(include_str!("fixture.toml")).expect("the fixture is valid")
}

/// Generates chunks as they are looked at.
pub(crate) struct Land {
    pub(crate) generator: Generator,
    nodes: NodeRegistry,
    chunks: HashMap<ChunkPos, GeneratedChunk>,
}

impl Land {
    pub(crate) fn new(seed: u64, params: &Params, dressing: &Dressing) -> Self {
        let nodes = nodes();
        let generator = Generator::new(seed, params, dressing, &nodes).expect("all is valid");
        Self { generator, nodes, chunks: HashMap::new() }
    }

    pub(crate) fn chunk(&mut self, pos: ChunkPos) -> &GeneratedChunk {
        self.chunks.entry(pos).or_insert_with(|| self.generator.generate(pos))
    }

    pub(crate) fn id(&mut self, pos: NodePos) -> ContentId {
        self.chunk(pos.chunk()).blocks[pos.block().index_in_chunk()].content.get(pos.local())
    }

    pub(crate) fn name(&mut self, pos: NodePos) -> &str {
        let id = self.id(pos);
        &self.nodes.def(id).name
    }
}
