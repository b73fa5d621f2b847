//! A far tile as quads: flat tops and walls, merged along rows.
//!
//! | Word | Bits, from the lowest |
//! |---|---|
//! | 0 | the first cell's x 7 and z 7, the cells along x 7, the face 3, lamp light 4, whether it is in shade 1, and water 1 |
//! | 1 | the material 16, the water's depth 8, the cells along z 7 |
//! | 2 | the lowest y 16, and the y above the highest 16 |
//! | 3 | the tint 24; the slope of the land along x 4 and z 4, in quarters from 8, or 0 for what is not land |

use std::{ops::Range, sync::Arc};

use glam::IVec2;
use loam_voxel::{Blend, FAR_EDGE, Face, FarCell, FarPos, FarSpan, FarTile, NodeRegistry};

use crate::{BLOCK_QUADS_MAX, MeshTable, Quad};

/// How far the walls around a tile reach below its lowest ground, in cells and in nodes. They hide the gap to a neighbour.
const SKIRT_CELLS: i32 = 4;
const SKIRT_NODES: i32 = 48;
/// A wall that is more cells high than this is a cliff.
const SOIL_CELLS: i32 = 2;
/// A cell's lamp light is that on its top, and says little about a taller wall.
const LIT_WALL_NODES: i32 = 32;
/// Deeper water looks no different.
const WATER_DEPTH_MAX: i32 = 8;
const IN_SHADE: u32 = 1 << 28;
const WATER: u32 = 1 << 29;
/// The slope of level land. Quads are merged with this, and get their own afterwards.
const LEVEL: u8 = 0x88;

pub struct FarMesh {
    quads: Vec<Quad>,
    /// Where the quads of each [`Face`] begin, and where the last end.
    starts: [u32; 7],
    /// The lowest ground, and the y above the highest.
    pub heights: [i32; 2],
    /// The y of the lowest quad.
    pub floor: i32,
    pub surface: FarSurface,
}

/// The top of each cell's land or water, without trees.
#[derive(Clone)]
pub struct FarSurface(Arc<[Option<i16>]>);

impl FarSurface {
    fn of(tile: &FarTile) -> Self {
        let top = |cell: &FarCell| {
            let spans = [cell.ground, cell.liquid, cell.overhang];
            spans.into_iter().filter(|it| !it.is_empty()).map(|it| it.high).max()
        };
        Self(tile.cells.iter().map(top).collect())
    }

    /// `None` where there is only void. A place outside the tile counts as the nearest cell.
    pub fn height(&self, cell: IVec2) -> Option<i16> {
        let cell = cell.clamp(IVec2::ZERO, IVec2::splat(FAR_EDGE as i32 - 1));
        self.0[cell.y as usize * FAR_EDGE + cell.x as usize]
    }
}

struct Mesher<'a> {
    tile: &'a FarTile,
    step: i32,
    floor: i32,
    table: &'a MeshTable,
    nodes: &'a NodeRegistry,
}

impl FarMesh {
    pub fn new(tile: &FarTile, pos: FarPos, table: &MeshTable, nodes: &NodeRegistry) -> Self {
        let spans = || tile.cells.iter().flat_map(FarCell::spans).filter(|it| !it.is_empty());
        let lowest =
            spans().map(|it| if it.low == FarSpan::BOTTOMLESS { it.high } else { it.low }).min();
        let heights = [lowest, spans().map(|it| it.high).max()].map(|it| it.map_or(0, i32::from));
        let floor = (heights[0] - SKIRT_CELLS * pos.step() - SKIRT_NODES).max(i16::MIN.into());
        let mesher = Mesher { tile, step: pos.step(), floor, table, nodes };
        let (mut quads, mut starts) = (Vec::new(), [0; 7]);
        for face in Face::ALL {
            if face == Face::Up {
                quads.extend(mesher.bottom_cap());
            }
            mesher.add_faces(face, &mut quads);
            quads.truncate(BLOCK_QUADS_MAX);
            starts[face as usize + 1] = quads.len() as u32;
        }
        quads.iter_mut().for_each(|quad| mesher.set_slope(quad));
        Self { quads, starts, heights, floor, surface: FarSurface::of(tile) }
    }

    pub fn quads(&self) -> &[Quad] {
        &self.quads
    }

    /// The quads of each [`Face`].
    pub fn groups(&self) -> [Range<u32>; 6] {
        std::array::from_fn(|face| self.starts[face]..self.starts[face + 1])
    }
}

impl Mesher<'_> {
    /// Closes the skirts from below, so that no sky shows where near land cuts the tile open.
    fn bottom_cap(&self) -> Option<Quad> {
        let cells = &self.tile.cells;
        let is_solid = cells.iter().all(|it| it.ground.low == FarSpan::BOTTOMLESS);
        let Quad([x, y, z, w]) =
            self.quad(&cells[0], cells[0].ground, Face::Up, self.floor..self.floor);
        let more = FAR_EDGE as u32 - 1;
        is_solid.then_some(Quad([x + (more << 14), y + (more << 24), z, w]))
    }

    /// Takes the slope at the quad's middle.
    fn set_slope(&self, Quad([first, second, _, last]): &mut Quad) {
        if *last >> 24 == 0 {
            return;
        }
        let [x, z, width, depth] =
            [*first, *first >> 7, *first >> 14, *second >> 24].map(|it| it as i32 & 127);
        let middle = IVec2::new(x + width / 2, z + depth / 2);
        let height = |at: IVec2| {
            let cell = &self.tile.cells[at.y as usize * FAR_EDGE + at.x as usize];
            (!cell.ground.is_empty()).then_some(i32::from(cell.ground.high))
        };
        let [along_x, along_z] = [IVec2::X, IVec2::Y].map(|way| {
            let [from, to] = [middle - way, middle + way]
                .map(|it| it.clamp(IVec2::ZERO, IVec2::splat(FAR_EDGE as i32 - 1)));
            let rise = height(to).zip(height(from)).map_or(0, |(to, from)| to - from);
            let quarters = (4 * rise) as f32 / ((to - from).element_sum() * self.step) as f32;
            (quarters.round().clamp(-7.0, 7.0) + 8.0) as u32
        });
        *last = *last & 0xff_ffff | along_x << 24 | along_z << 28;
    }

    fn add_faces(&self, face: Face, quads: &mut Vec<Quad>) {
        let is_along_z = face.axis() == 0;
        // The quads of the last cell and of this one, without their places, and where each is in `quads`.
        let (mut last, mut open) = (Vec::<(Quad, usize)>::new(), Vec::new());
        for row in 0..FAR_EDGE {
            last.clear();
            for along in 0..FAR_EDGE {
                let (x, z) = if is_along_z { (row, along) } else { (along, row) };
                self.for_each_face([x, z], face, |quad| {
                    match last.iter().find(|it| it.0 == quad) {
                        Some(&(_, index)) => {
                            if is_along_z {
                                quads[index].0[1] += 1 << 24
                            } else {
                                quads[index].0[0] += 1 << 14
                            }
                            open.push((quad, index));
                        }
                        None => {
                            open.push((quad, quads.len()));
                            let [first, a, b, c] = quad.0;
                            quads.push(Quad([first | x as u32 | (z as u32) << 7, a, b, c]));
                        }
                    }
                });
                std::mem::swap(&mut last, &mut open);
                open.clear();
            }
        }
    }

    fn for_each_face(&self, [x, z]: [usize; 2], face: Face, mut visit: impl FnMut(Quad)) {
        let cell = &self.tile.cells[z * FAR_EDGE + x];
        let (spans, way) = (cell.spans(), face.normal());
        let beside = x.checked_add_signed(way.x as isize).zip(z.checked_add_signed(way.z as isize));
        let beside = beside
            .filter(|&(x, z)| x.max(z) < FAR_EDGE)
            .map_or(&FarCell::EMPTY, |(x, z)| &self.tile.cells[z * FAR_EDGE + x]);
        let mut covers = beside.spans().map(|it| i32::from(it.low)..i32::from(it.high));
        covers.sort_unstable_by_key(|it| it.start);
        for span in spans.into_iter().filter(|it| !it.is_empty()) {
            let (low, high) = (i32::from(span.low).max(self.floor), i32::from(span.high));
            let is_open = |y: i32| !covers.iter().any(|it| it.contains(&y));
            match face {
                Face::Up if is_open(high) => visit(self.quad(cell, span, face, high..high)),
                Face::Down if low > self.floor && is_open(low - 1) => {
                    visit(self.quad(cell, span, face, low..low))
                }
                Face::Up | Face::Down => {}
                _ => {
                    let mut from = low;
                    for cover in covers.iter().filter(|it| !it.is_empty()).chain([&(high..high)]) {
                        if from < cover.start.min(high) {
                            visit(self.quad(cell, span, face, from..cover.start.min(high)));
                        }
                        from = from.max(cover.end);
                    }
                }
            }
        }
    }

    /// For one cell, at the tile's corner.
    fn quad(&self, cell: &FarCell, span: FarSpan, face: Face, heights: Range<i32>) -> Quad {
        let is_rock = face == Face::Down
            || heights.len() as i32 > SOIL_CELLS * self.step && heights.start > self.floor;
        let content = if is_rock { span.side } else { span.top };
        let def = self.nodes.def(content);
        let is_water =
            def.liquid.is_some() && def.blend == Blend::Translucent && !def.is_plain_liquid;
        let depth = if is_water {
            (i32::from(span.high) - i32::from(span.low)).clamp(1, WATER_DEPTH_MAX) as u32
        } else {
            0
        };
        let is_covered = cell
            .spans()
            .iter()
            .any(|it| !it.is_empty() && it.low >= span.high && *it != cell.liquid);
        let flags = if is_water { WATER } else { 0 }
            | if is_covered && face == Face::Up { IN_SHADE } else { 0 };
        // A skirt shows only where it stands in for a step of the ground, so it has the colour of that. So
        // has a step between wide cells, which stands in for a slope.
        let is_slope = self.step > 2 && !is_rock;
        let tile = if heights.start == self.floor || is_slope { Face::Up } else { face };
        let material = self.table.material(content, tile as u8, None);
        let [red, green, blue] = if is_water { [128; 3] } else { cell.tint };
        let lamp = if heights.len() as i32 > LIT_WALL_NODES { 0 } else { cell.lamp.min(15) };
        let is_land = span == cell.ground || span == cell.canopy;
        Quad([
            1 << 14 | (face as u32) << 21 | u32::from(lamp) << 24 | flags,
            u32::from(material.0) | depth << 16 | 1 << 24,
            u32::from(heights.start as u16) | u32::from(heights.end as u16) << 16,
            u32::from_le_bytes([red, green, blue, if is_land { LEVEL } else { 0 }]),
        ])
    }
}
