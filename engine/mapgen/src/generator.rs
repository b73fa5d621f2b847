use crate::*;
use loam_voxel::*;
pub struct Generator(ContentId);
pub struct Spawn {
    pub feet: NodePos,
    pub yaw: f32,
}
pub struct GeneratedChunk {
    pub blocks: Vec<Block>,
    pub open_sky: Vec<bool>,
    pub heights: Vec<i32>,
    pub biomes: Vec<u8>,
    pub unsettled_liquids: Vec<NodePos>,
}
impl Generator {
    pub fn new(
        _: u64,
        params: &Params,
        dressing: &Dressing,
        nodes: &NodeRegistry,
    ) -> Result<Self, MapgenError> {
        params.check()?;
        Ok(Self(nodes.id(&dressing.stone).unwrap_or_default()))
    }
    pub fn generate(&self, chunk: ChunkPos) -> GeneratedChunk {
        let blocks = chunk
            .blocks()
            .map(|b| Block::filled(if b.0.y < 0 { Node::new(self.0) } else { Node::AIR }))
            .collect();
        GeneratedChunk {
            blocks,
            open_sky: vec![chunk.0.y >= 0; 6400],
            heights: vec![-1; 6400],
            biomes: vec![0; 6400],
            unsettled_liquids: vec![],
        }
    }
    pub fn spawn(&self) -> Spawn {
        Spawn { feet: NodePos::new(0, 0, 0), yaw: 0.0 }
    }
    pub fn ground_range(&self, _: i32, _: i32) -> (i32, i32) {
        (-1, -1)
    }
}
