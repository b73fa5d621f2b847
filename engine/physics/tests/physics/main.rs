//! Bodies, rays and placing, on small hand-built maps.

mod building;
mod movement;

use glam::{DVec3, IVec3};
use loam_physics::Terrain;
use loam_voxel::{
    Block, ContentId, Liquid, Map, Node, NodeDef, NodePos, NodeRegistry, Param2Kind, Placement,
    Region, Shape,
};

const STONE: ContentId = ContentId(2);
const SLAB: ContentId = ContentId(3);
const WATER: ContentId = ContentId(4);
const LADDER: ContentId = ContentId(5);
const GRASS: ContentId = ContentId(6);
const LOG: ContentId = ContentId(7);

/// Air around `origin`, with a stone floor whose top is at y = 0.5.
struct Yard {
    map: Map,
    nodes: NodeRegistry,
    origin: IVec3,
}

impl Yard {
    fn new(origin_x: i32) -> Self {
        let def = |name: &str| NodeDef { name: name.to_owned(), ..NodeDef::default() };
        let soft = |name: &str| NodeDef { solid: false, ..def(name) };
        let turned =
            |name: &str, placement| NodeDef { param2: Param2Kind::Facedir, placement, ..def(name) };
        let (source, flowing) = ("water".to_owned(), "water".to_owned());
        let liquid = Liquid { source, flowing, viscosity: 0, fog_colour: [0; 3], fog_range: 24.0 };
        let half = Shape::Boxes(vec![[0.0, 0.0, 0.0, 16.0, 8.0, 16.0].into()]);
        let defs = vec![
            def("stone"),
            NodeDef { shape: half, ..turned("slab", Placement::Half) },
            NodeDef { liquid: Some(liquid), pointable: false, ..soft("water") },
            NodeDef {
                climbable: true,
                attached: true,
                param2: Param2Kind::WallMounted,
                ..soft("ladder")
            },
            NodeDef { shape: Shape::Plant, replaceable: true, attached: true, ..soft("grass") },
            turned("log", Placement::Pillar),
        ];
        let nodes = NodeRegistry::new(defs).expect("the definitions are valid");
        let mut yard = Self { map: Map::default(), nodes, origin: IVec3::X * origin_x };
        for pos in Region::at(NodePos(yard.origin)).grown(40).blocks() {
            yard.map.insert(pos, Block::filled(Node::AIR));
        }
        yard.fill([-30, 0, -30], [30, 0, 30], STONE);
        yard
    }

    fn fill(&mut self, from: [i32; 3], to: [i32; 3], content: ContentId) {
        let corner = |at: [i32; 3]| NodePos(self.origin + IVec3::from(at));
        for pos in Region::between(corner(from), corner(to)).nodes() {
            self.map.set_node(pos, Node::new(content));
        }
    }

    fn point(&self, x: f64, y: f64, z: f64) -> DVec3 {
        self.origin.as_dvec3() + DVec3::new(x, y, z)
    }

    fn terrain(&self) -> Terrain<'_> {
        Terrain { map: &self.map, nodes: &self.nodes }
    }
}
