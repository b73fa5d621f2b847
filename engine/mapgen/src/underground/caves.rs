//! Tunnels, caverns and lava lakes.
//!
//! A tunnel runs where two noises are both near zero. All three noises are sampled every eight
//! nodes, and a cell's corners rule most cells out before any node is looked at.

use glam::{IVec3, Vec3};
use loam_voxel::{CHUNK_EDGE, ContentId, NodeRegistry, WORLD_HEIGHT_MAX};

use crate::{
    Caves, Dressing, Kernels, MapgenError, Noise, NoiseParams, Seeds,
    canvas::Canvas,
    error::node_id,
    noise::kernels::{CaveCell, Corners},
    terrain::surface::{SURFACE_EDGE, Surface},
    underground::cave_biomes::{CaveBiomes, Hollows, Kind},
};

const CELL_EDGE: i32 = 8;
const CELLS: usize = (CHUNK_EDGE / CELL_EDGE) as usize;
const POINTS: usize = CELLS + 1;

/// Four octaves from a spread of 64 end on the lattice of cells.
const FIELDS: [NoiseParams; 3] = [
    NoiseParams::new(0.0, 1.0, 64, 52_534, 4, 0.42),
    NoiseParams::new(0.0, 1.0, 64, 10_325, 4, 0.36),
    NoiseParams::new(0.0, 1.0, 64, 723, 4, 0.5),
];
/// The thickness of the rock above tunnels. They break the surface where it is below zero.
const ROOF: NoiseParams = NoiseParams::new(2.0, 24.0, 72, 3301, 1, 0.0);
const ROOF_MAX: f32 = 6.0;
/// The thickness of the rock that is left between water and a cave.
const SEAL: i32 = 2;
const LAVA_DEPTH: i32 = 6;
/// The thickness of the rock under a lava lake, which keeps it out of the caves below.
const LAVA_BED: i32 = 3;

pub(crate) struct Carver {
    fields: [Noise; 3],
    roof: Noise,
    tunnel_width: f32,
    cavern_y: i32,
    cavern_threshold: f32,
    lava: ContentId,
    lava_y: i32,
    lava_period: i32,
    sea_level: i32,
    biomes: Option<CaveBiomes>,
    kernels: Kernels,
}

/// The noises at a corner of a cell, and its biome.
type Sample<'a> = ([f32; 3], Option<&'a Kind>);

/// What was carved out of a chunk.
pub(crate) struct Carving<'a> {
    samples: Vec<Sample<'a>>,
    hollows: Hollows,
}

/// Where caves may go in each node column of a [`Surface`].
pub(crate) struct CaveBounds {
    ceilings: Vec<i32>,
    /// The y from which water is too near for a cave, up to just above sea level.
    seals: Vec<i32>,
    ceiling_max: i32,
}

impl Carver {
    pub(crate) fn new(
        seeds: Seeds,
        caves: &Caves,
        dressing: &Dressing,
        sea_level: i32,
        nodes: &NodeRegistry,
        kernels: Kernels,
    ) -> Result<Self, MapgenError> {
        MapgenError::check_range("caves.tunnel_width", caves.tunnel_width, 0.0..=1.0)?;
        MapgenError::check_range("caves.cavern_size", caves.cavern_size, 0.0..=1.0)?;
        MapgenError::check_range(
            "caves.cavern_y",
            caves.cavern_y,
            -WORLD_HEIGHT_MAX..=WORLD_HEIGHT_MAX,
        )?;
        MapgenError::check_range(
            "caves.lava_y",
            caves.lava_y,
            -WORLD_HEIGHT_MAX..=WORLD_HEIGHT_MAX,
        )?;
        MapgenError::check_range("caves.lava_period", caves.lava_period, 16..=u16::MAX)?;
        let noise = |params| Noise::new_unchecked(seeds.land(), params, kernels);
        Ok(Self {
            fields: FIELDS.map(noise),
            roof: noise(ROOF),
            tunnel_width: caves.tunnel_width,
            cavern_y: caves.cavern_y,
            cavern_threshold: (1.0 - caves.cavern_size) * noise(FIELDS[2]).upper_bound(),
            lava: node_id(nodes, "lava", &dressing.lava)?,
            // Above the sea, a lake could be open at its side.
            lava_y: caves.lava_y.min(sea_level),
            lava_period: caves.lava_period.into(),
            sea_level,
            biomes: CaveBiomes::new(seeds, &dressing.cave_biomes, nodes)?,
            kernels,
        })
    }

    pub(crate) fn bounds(&self, surface: &Surface) -> CaveBounds {
        let roofs = self.roof.field(surface.area).into_iter().zip(&surface.tops);
        let ceilings: Vec<_> =
            roofs.map(|(roof, top)| top - roof.clamp(0.0, ROOF_MAX) as i32).collect();
        let seal = |index| match surface.relief.edges(index)[0] {
            water if water <= self.sea_level => water - SEAL,
            _ => i32::MAX,
        };
        let mut seals: Vec<_> = (0..surface.area.len()).map(seal).collect();
        // Spreading along x wraps between rows, but only within the margin, which is never carved.
        for step in [1, SURFACE_EDGE].repeat(SEAL as usize) {
            let before = seals.clone();
            let sides = before.iter().zip(&before[2 * step..]);
            for (seal, (&west, &east)) in seals[step..].iter_mut().zip(sides) {
                *seal = west.min(east).min(*seal);
            }
        }
        let ceiling_max = ceilings.iter().copied().max().unwrap_or(i32::MIN);
        CaveBounds { ceilings, seals, ceiling_max }
    }

    pub(crate) fn carve(&self, bounds: &CaveBounds, canvas: &mut Canvas) -> Option<Carving<'_>> {
        let levels = (bounds.ceiling_max - canvas.origin.y).div_euclid(CELL_EDGE) + 1;
        let levels = levels.clamp(0, CELLS as i32) as usize;
        if levels == 0 {
            return None;
        }
        let first = canvas.origin / CELL_EDGE;
        let place = |index: usize, edge: usize| {
            IVec3::from(
                [index % edge, index / (edge * edge), index / edge % edge].map(|at| at as i32),
            )
        };
        let rows = (0..POINTS * (levels + 1)).map(|row| first + place(row * POINTS, POINTS));
        let points =
            Vec::from_iter(rows.map(|start| self.sample_row::<POINTS>(start))).into_flattened();
        let mut hollows = self.biomes.as_ref().map(|_| Hollows::new());
        for at in (0..CELLS * CELLS * levels).map(|index| place(index, CELLS)) {
            let cell = self.cell(|corner| points[point_index(at + corner)].0);
            let is_outer = at.min_element() == 0 || at.max_element() == CELLS as i32 - 1;
            if let Some(hollows) = hollows.as_mut().filter(|_| is_outer) {
                self.note_rim(&cell, at * CELL_EDGE, hollows);
            }
            if may_be_hollow(&cell) {
                self.carve_cell(&cell, at * CELL_EDGE, bounds, hollows.as_mut(), canvas);
            }
        }
        Some(Carving { samples: points, hollows: hollows? })
    }

    /// Gives the caves their biomes. Each node takes that of a corner of its cell, by chance, so that borders are ragged.
    pub(crate) fn dress(
        &self,
        carving: &Carving,
        rock: (&Surface, ContentId),
        canvas: &mut Canvas,
    ) {
        let kind_at = |at: IVec3, bits: u64| {
            let nudge =
                IVec3::from([0, 8, 16].map(|shift| (bits >> shift) as i32 & (CELL_EDGE - 1)));
            carving.samples.get(point_index((at + nudge) / CELL_EDGE))?.1
        };
        if let Some(biomes) = &self.biomes {
            biomes.dress(&carving.hollows, kind_at, rock, canvas);
        }
    }

    /// Finds what a somewhat wider cave would take, in place of looking into the next chunk.
    fn note_rim(&self, cell: &CaveCell, corner: IVec3, hollows: &mut Hollows) {
        let wider =
            CaveCell { cavern: cell.cavern.map(|it| it + 0.07), width: cell.width + 0.04, ..*cell };
        if may_be_hollow(&wider) {
            for (row, bits) in (0..).zip(self.kernels.hollow(&wider)) {
                hollows.add_near(corner + IVec3::new(0, row / CELL_EDGE, row % CELL_EDGE), bits);
            }
        }
    }

    fn carve_cell(
        &self,
        cell: &CaveCell,
        corner: IVec3,
        bounds: &CaveBounds,
        mut hollows: Option<&mut Hollows>,
        canvas: &mut Canvas,
    ) {
        for (level, rows) in (corner.y..).zip(self.kernels.hollow(cell).as_chunks::<8>().0) {
            let y = canvas.origin.y + level;
            let Some(filling) = self.filling(y) else { continue };
            let is_above_sea = y > self.sea_level + SEAL;
            for (z, mut bits) in (corner.z..).zip(*rows) {
                while bits != 0 {
                    let x = corner.x + bits.trailing_zeros() as i32;
                    bits &= bits - 1;
                    let index = Surface::index(x, z);
                    if y <= bounds.ceilings[index] && (is_above_sea || y < bounds.seals[index]) {
                        canvas.set(IVec3::new(x, level, z), filling);
                        if let Some(hollows) = &mut hollows {
                            hollows.add(IVec3::new(x, level, z));
                        }
                    }
                }
            }
        }
    }

    /// What a cave holds at this height, or `None` where the rock must stay.
    fn filling(&self, y: i32) -> Option<ContentId> {
        match (self.lava_y - y) % self.lava_period {
            depth if y > self.lava_y || depth >= LAVA_DEPTH + LAVA_BED => Some(ContentId::AIR),
            depth => (depth < LAVA_DEPTH).then_some(self.lava),
        }
    }

    /// The samples from `start` on along x.
    fn sample_row<const N: usize>(&self, start: IVec3) -> [Sample<'_>; N] {
        let [x, y, z] = start.to_array().map(i64::from);
        // Squashing two of the fields keeps tunnels level enough to walk, and caverns wide.
        let squashed = [x + 3, 2 * y + 1, z + 5];
        let closing = (start.y * CELL_EDGE - self.cavern_y + 24).max(0) as f32 / 32.0;
        let [mut a, mut b, mut cavern] = [[0.0; N]; 3];
        self.fields[0].along_lattice_row([x, y, z], &mut a);
        self.fields[1].along_lattice_row(squashed, &mut b);
        if closing < 2.0 {
            self.fields[2].along_lattice_row(squashed, &mut cavern);
        }
        std::array::from_fn(|index| {
            let (a, b, point) = (a[index], b[index], start + IVec3::X * index as i32);
            let bend = Vec3::new(a, a - b, b);
            let biome = self.biomes.as_ref().and_then(|it| it.at(point * CELL_EDGE, bend));
            let [across, up, roomier] = biome.map_or([1.0, 1.0, 0.0], |it| it.shape);
            ([a * across, b * up, cavern[index] - self.cavern_threshold - closing + roomier], biome)
        })
    }

    #[inline]
    fn cell(&self, sample: impl Fn(IVec3) -> [f32; 3]) -> CaveCell {
        let mut fields = [[0.0; 8]; 3];
        for corner in 0..8 {
            let values = sample(IVec3::new(corner & 1, corner >> 2, corner >> 1 & 1));
            for field in 0..3 {
                fields[field][corner as usize] = values[field];
            }
        }
        let [a, b, cavern] = fields;
        CaveCell { a, b, cavern, width: self.tunnel_width }
    }
}

fn point_index(point: IVec3) -> usize {
    (point.y as usize * POINTS + point.z as usize) * POINTS + point.x as usize
}

#[inline]
fn may_be_hollow(cell: &CaveCell) -> bool {
    let any = |corners: &Corners, test: &dyn Fn(f32) -> bool| {
        corners.iter().fold(false, |any, &value| any | test(value))
    };
    let nears_zero =
        |field| any(field, &|value| value < cell.width) & any(field, &|value| value > -cell.width);
    nears_zero(&cell.a) & nears_zero(&cell.b) | any(&cell.cavern, &|value| value > 0.0)
}

/// Tells whether a cave may have taken the topmost ground of a node column, without carving.
pub(crate) struct MouthFinder<'a> {
    caves: Option<(&'a Carver, &'a CaveBounds)>,
    surface: &'a Surface,
    /// The cell last looked at in each strip along z; callers go row by row.
    recent: [Option<(IVec3, CaveCell)>; 32],
}

impl<'a> MouthFinder<'a> {
    pub(crate) fn new(
        carver: Option<&'a Carver>,
        bounds: Option<&'a CaveBounds>,
        surface: &'a Surface,
    ) -> Self {
        Self { caves: carver.zip(bounds), surface, recent: Default::default() }
    }

    pub(crate) fn is_mouth(&mut self, index: usize) -> bool {
        let ground = self.surface.ground(index);
        let Some((carver, _)) = self.caves.filter(|(_, bounds)| ground.y <= bounds.ceilings[index])
        else {
            return false;
        };
        let edge = IVec3::splat(CELL_EDGE);
        let (place, within) = (ground.div_euclid(edge), ground.rem_euclid(edge).as_usizevec3());
        let recent = &mut self.recent[(place.x & 15 | (place.y & 1) << 4) as usize];
        recent.take_if(|(known, _)| *known != place);
        let (_, cell) = recent.get_or_insert_with(|| {
            (place, carver.cell(|at| carver.sample_row::<1>(place + at)[0].0))
        });
        cell.is_hollow(within.x, within.y, within.z)
    }
}
