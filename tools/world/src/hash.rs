//! One digest of a box, which depends on neither ids nor how blocks happen to be packed.

use anyhow::Result;
use loam_voxel::{Block, ContentId, Light, NodePos, Region};
use rustc_hash::FxHashMap;

use crate::reader::Reader;

/// Each block adds its runs of equal nodes: the length, the name's hash, `param2` and light.
pub(crate) fn digest(reader: &Reader, region: Region) -> Result<String> {
    let (mut hasher, mut names, mut bytes) =
        (blake3::Hasher::new(), FxHashMap::default(), Vec::new());
    reader.scan(region, |inside, block, _| {
        bytes.clear();
        for (length, (content, param2, light)) in runs(inside, block) {
            let name = names
                .entry(content)
                .or_insert_with(|| blake3::hash(reader.state.names.name(content).as_bytes()));
            bytes.extend_from_slice(&length.to_le_bytes());
            bytes.extend_from_slice(&name.as_bytes()[..16]);
            bytes.extend_from_slice(&[param2, light.0]);
        }
        hasher.update(&bytes);
    })?;
    Ok(hasher.finalize().to_string())
}

type Voxel = (ContentId, u8, Light);

fn runs(inside: Region, block: &Block) -> Vec<(u16, Voxel)> {
    if let (Some(content), Some(param2), Some(light)) =
        (block.content.as_uniform(), block.param2.as_uniform(), block.light.as_uniform())
    {
        return vec![(inside.node_count() as u16, (content, param2, light))];
    }
    let mut runs = Vec::new();
    // `for_each` compiles the nested ranges to plain loops, which `for` does not.
    inside.nodes().map(NodePos::local).for_each(|at| {
        let voxel = (block.content.get(at), block.param2.get(at), block.light.get(at));
        match runs.last_mut() {
            Some((length, last)) if *last == voxel => *length += 1,
            _ => runs.push((1, voxel)),
        }
    });
    runs
}
