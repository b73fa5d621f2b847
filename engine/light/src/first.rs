//! Lights a newly generated chunk by itself, on any thread.

use std::cell::RefCell;

use loam_voxel::{
    Block, BlockPos, CHUNK_EDGE, CHUNK_EDGE_BLOCKS, Cells, ChunkPos, Face, Layer, Light, LocalPos,
    Map, NodeFlags, NodeRegistry,
};

use crate::workspace::{Cell, LAMP, SKY, Scene, Workspace};

const EDGE: usize = CHUNK_EDGE as usize;
const EDGE_BLOCKS: usize = CHUNK_EDGE_BLOCKS as usize;

thread_local! {
    static WORKSPACE: RefCell<Workspace> = RefCell::default();
}

/// Lights `blocks`, which come in the order of [`ChunkPos::blocks`], as if all around were dark
/// except that the sun shines in from above where `open_sky[z * 80 + x]` holds.
/// The faces on the chunk's outside are left unsettled.
pub fn light_chunk(blocks: &mut [Block], open_sky: &[bool], nodes: &NodeRegistry) {
    let floors = drop_sunlight(blocks, open_sky, nodes);
    // The chunk's own blocks count from 0 here, so the workspace finds no neighbour outside it.
    let places = || {
        ChunkPos::default()
            .blocks()
            .map(|pos| BlockPos(pos.0 - ChunkPos::default().first_block().0))
    };
    let mut map = Map::default();
    for (pos, block) in places().zip(&*blocks) {
        map.insert(pos, block.clone());
    }
    WORKSPACE.with_borrow_mut(|workspace| {
        let scene = Scene { map: &map, nodes };
        seed_shade(workspace, scene, &floors, open_sky);
        workspace.flood::<SKY>(scene);
        for pos in places() {
            seed_lamps(workspace, scene, pos);
        }
        workspace.flood::<LAMP>(scene);
        workspace.commit(&mut map, Layer::unpacked);
    });
    for (pos, block) in places().zip(blocks) {
        if let Some(lit) = map.block(pos) {
            block.light = lit.light.clone();
        }
        block.light.pack();
        block.unsettled =
            Face::ALL.into_iter().filter(|&face| !map.contains(pos.neighbour(face))).collect();
    }
}

/// Fills in the sunbeams, and returns for each column the lowest level that they reach (80: none).
fn drop_sunlight(blocks: &mut [Block], open_sky: &[bool], nodes: &NodeRegistry) -> Vec<u8> {
    let mut floors = vec![EDGE as u8; EDGE * EDGE];
    let mut scratch = Cells::default();
    let passes_sun = |&content: &_| nodes.flags(content).contains(NodeFlags::PASSES_SUN);
    for stack in 0..EDGE_BLOCKS * EDGE_BLOCKS {
        let (x, z) = (stack % EDGE_BLOCKS * 16, stack / EDGE_BLOCKS * 16);
        let column = |at: usize| (z + at / 16) * EDGE + x + at % 16;
        let mut beams: [u8; 256] = std::array::from_fn(|at| u8::from(open_sky[column(at)]));
        let mut lengths = [0_u8; 256];
        for block in blocks[stack..].iter_mut().step_by(EDGE_BLOCKS * EDGE_BLOCKS).rev() {
            if beams == [1; 256] && block.content.values().iter().all(passes_sun) {
                block.light = Layer::uniform(Light::SUN);
                lengths = lengths.map(|length| length + 16);
                continue;
            }
            block.light = Layer::uniform(Light::DARK);
            if beams == [0; 256] {
                continue;
            }
            let content = block.content.cells(&mut scratch).as_chunks::<256>().0;
            let light = block.light.cells_mut().as_chunks_mut::<256>().0;
            for (content, light) in content.iter().zip(light).rev() {
                for at in 0..256 {
                    beams[at] &= u8::from(passes_sun(&content[at]));
                    lengths[at] += beams[at];
                    light[at] = Light(beams[at] * Light::SUN_LEVEL);
                }
                if beams == [0; 256] {
                    break;
                }
            }
        }
        for at in 0..256 {
            floors[column(at)] -= lengths[at];
        }
    }
    floors
}

/// Seeds the sunlit nodes that border on shade: each beam's foot, and its side beside shorter beams.
fn seed_shade(workspace: &mut Workspace, scene: Scene, floors: &[u8], open_sky: &[bool]) {
    let mut firsts = [None; loam_voxel::CHUNK_BLOCKS];
    let mut seed = |x: usize, y: usize, z: usize, level| {
        let pos = BlockPos::new((x / 16) as i32, (y / 16) as i32, (z / 16) as i32);
        let first = &mut firsts[(y / 16 * EDGE_BLOCKS + z / 16) * EDGE_BLOCKS + x / 16];
        if let Some(first) = *first.get_or_insert_with(|| workspace.open(scene.map, pos)) {
            workspace.seed::<SKY>(first + LocalPos::new(x, y, z).index() as Cell, level);
        }
    };
    let floor = |x: usize, z: usize| usize::from(floors[z.min(EDGE - 1) * EDGE + x.min(EDGE - 1)]);
    for (x, z) in (0..EDGE * EDGE).map(|column| (column % EDGE, column / EDGE)) {
        let foot = floor(x, z);
        if foot == EDGE {
            let top = loam_voxel::NodePos::new(x as i32, CHUNK_EDGE - 1, z as i32);
            let flags = || scene.nodes.flags(scene.map.node(top).content);
            if open_sky[z * EDGE + x] && flags().contains(NodeFlags::PASSES_LIGHT) {
                seed(x, EDGE - 1, z, Light::SUN_LEVEL - 1);
            }
            continue;
        }
        let beside = [(x.saturating_sub(1), z), (x + 1, z), (x, z.saturating_sub(1)), (x, z + 1)];
        let above_foot = if foot == 0 { 0 } else { foot + 1 };
        for y in foot..beside.into_iter().fold(above_foot, |top, (x, z)| top.max(floor(x, z))) {
            seed(x, y, z, Light::SUN_LEVEL);
        }
    }
}

fn seed_lamps(workspace: &mut Workspace, scene: Scene, pos: BlockPos) {
    let Some(Block { content, .. }) = scene.map.block(pos) else { return };
    if !content.values().iter().any(|&id| scene.nodes.glow(id) > 0) {
        return;
    }
    let Some(first) = workspace.open(scene.map, pos) else { return };
    for (cell, &id) in (first..).zip(content.cells(&mut Cells::default()).iter()) {
        if scene.nodes.glow(id) > 0 {
            workspace.seed::<LAMP>(cell, scene.nodes.glow(id));
        }
    }
}
