//! A structure's schematic, and the weathered copies that are built from it.

use glam::IVec3;
use loam_voxel::{ContentId, NodeRegistry};

use crate::{MapgenError, Structure, error::node_id, noise::random::Random};

/// A structure that is wider, deeper or taller is refused.
pub(crate) const STRUCTURE_EDGE_MAX: usize = 24;

pub(crate) struct Schematic {
    size: IVec3,
    /// By layer, row and column: the nodes to choose from, or none to leave what is there.
    cells: Vec<Vec<ContentId>>,
}

impl Schematic {
    pub(crate) fn new(
        structure: &Structure,
        user: &str,
        nodes: &NodeRegistry,
    ) -> Result<Self, MapgenError> {
        let layers: Vec<Vec<_>> =
            structure.layers.iter().map(|layer| layer.split_whitespace().collect()).collect();
        let depth = layers.first().map_or(0, Vec::len);
        let width = layers.iter().flatten().next().map_or(0, |row| row.chars().count());
        for (what, edge) in [("width", width), ("height", layers.len()), ("depth", depth)] {
            MapgenError::check_range(format!("{what} of {user}"), edge, 1..=STRUCTURE_EDGE_MAX)?;
        }
        let error = |value: String, expected: String| MapgenError::Parameter {
            name: format!("a layer of {user}"),
            value,
            expected,
        };
        let mut cells = Vec::new();
        for layer in &layers {
            if layer.len() != depth || layer.iter().any(|row| row.chars().count() != width) {
                return Err(error(layer.join(" "), format!("{depth} rows of {width} characters")));
            }
            for code in layer.iter().flat_map(|row| row.chars()) {
                cells.push(match (code, structure.legend.get(&code)) {
                    (_, Some(names)) => names
                        .iter()
                        .map(|name| node_id(nodes, user, name))
                        .collect::<Result<_, _>>()?,
                    ('.', None) => vec![ContentId::AIR],
                    ('-', None) => Vec::new(),
                    _ => {
                        let expected = "drawn with `.`, `-` and the legend".to_owned();
                        return Err(error(format!("drawn with `{code}`"), expected));
                    }
                });
            }
        }
        Ok(Self { size: IVec3::new(width as i32, layers.len() as i32, depth as i32), cells })
    }

    /// Builds one copy, rotated at random. Returns its size, and its nodes relative to its lowest
    /// corner.
    pub(crate) fn build(&self, random: &mut Random) -> (IVec3, Vec<(IVec3, ContentId)>) {
        let layer_cells = (self.size.x * self.size.z) as usize;
        let mut chosen = Vec::<Option<ContentId>>::with_capacity(self.cells.len());
        for (index, choices) in self.cells.iter().enumerate() {
            // A node that may be air becomes air whenever the node below it did, so that nothing
            // floats.
            let is_undermined = choices.contains(&ContentId::AIR)
                && index.checked_sub(layer_cells).and_then(|it| chosen[it]) == Some(ContentId::AIR);
            let pick = choices.get(random.int(0, choices.len().max(1) as i32 - 1) as usize);
            chosen.push(if is_undermined { Some(ContentId::AIR) } else { pick.copied() });
        }
        let mut size = self.size;
        let place = |at: i32| IVec3::new(at % size.x, at / (size.x * size.z), at / size.x % size.z);
        let mut nodes: Vec<_> =
            (0..).zip(chosen).filter_map(|(at, node)| Some((place(at), node?))).collect();
        for _ in 0..random.int(0, 3) {
            for (at, _) in &mut nodes {
                *at = IVec3::new(size.z - 1 - at.z, at.y, at.x);
            }
            size = IVec3::new(size.z, size.y, size.x);
        }
        (size, nodes)
    }
}
