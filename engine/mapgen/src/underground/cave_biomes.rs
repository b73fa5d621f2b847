//! The characters of caves: their shape in each region, what lines them and what grows in them.

use glam::{IVec3, Vec3};
use loam_voxel::{CHUNK_EDGE, ContentId, NodeRegistry};

use crate::{
    CaveBiome, MapgenError, Random, Seeds, canvas::Canvas, error::node_id,
    terrain::surface::Surface,
};

/// More cave biomes than this are refused.
const CAVE_BIOMES_MAX: usize = 255;
const GROWTH_LENGTH_MAX: u8 = 16;
/// The size of a region, in nodes.
const REGION: Vec3 = Vec3::new(144.0, 72.0, 144.0);
/// Nothing is lined or grows nearer than this under the lowest floor that sees the sky.
const DEPTH_MIN: i32 = 6;
const EDGE: usize = CHUNK_EDGE as usize;

pub(crate) struct CaveBiomes {
    kinds: Vec<Kind>,
    random: Random,
}

pub(crate) struct Kind {
    y: [i32; 2],
    weight: f32,
    /// Factors on the noises of tunnels, and what is added to that of caverns.
    pub(crate) shape: [f32; 3],
    floor: Option<ContentId>,
    wall: Option<ContentId>,
    /// What stands on floors, and what hangs from roofs.
    growths: [Vec<Growth>; 2],
}

struct Growth {
    /// The running total of the chances in its list.
    chance: f32,
    length: [i32; 2],
    node: ContentId,
    tip: ContentId,
}

/// A bit for each node of a chunk that a cave has emptied: rows along x, indexed by `y * 80 + z`.
pub(crate) struct Hollows {
    rows: Vec<u128>,
    /// The same for the outermost nodes that a cave in the next chunk may touch.
    rim: Vec<u128>,
}

impl Hollows {
    pub(crate) fn new() -> Self {
        Self { rows: vec![0; EDGE * EDGE], rim: vec![0; EDGE * EDGE] }
    }

    #[inline]
    pub(crate) fn add(&mut self, at: IVec3) {
        self.rows[at.y as usize * EDGE + at.z as usize] |= 1 << at.x;
    }

    /// Notes nodes that are nearly hollow: a bit for each of eight along x, from `first`.
    pub(crate) fn add_near(&mut self, first: IVec3, bits: u8) {
        let is_outer = [first.y, first.z].iter().any(|&it| it == 0 || it == CHUNK_EDGE - 1);
        let outer = if is_outer { u128::MAX } else { 1 | 1 << (CHUNK_EDGE - 1) };
        self.rim[first.y as usize * EDGE + first.z as usize] |= u128::from(bits) << first.x & outer;
    }

    fn row(&self, y: i32, z: i32) -> u128 {
        if Canvas::contains(IVec3::new(0, y, z)) {
            self.rows[y as usize * EDGE + z as usize]
        } else {
            0
        }
    }
}

impl CaveBiomes {
    /// Returns `None` if this version of the generator has none of them.
    pub(crate) fn new(
        seeds: Seeds,
        biomes: &[CaveBiome],
        nodes: &NodeRegistry,
    ) -> Result<Option<Self>, MapgenError> {
        MapgenError::check_range("cave biomes (their number)", biomes.len(), 0..=CAVE_BIOMES_MAX)?;
        let mut kinds = Vec::new();
        for biome in biomes {
            let kind = Kind::new(biome, nodes)?;
            kinds.extend(seeds.is_of(biome.versions).then_some(kind));
        }
        let random = Random::new(seeds.land(), "cave biomes");
        Ok((!kinds.is_empty()).then_some(Self { kinds, random }))
    }

    /// `noise`, of about -1 to 1 on each axis, bends the borders of the regions.
    pub(crate) fn at(&self, pos: IVec3, noise: Vec3) -> Option<&Kind> {
        let bent = pos + (noise * REGION * 0.25).as_ivec3();
        let (size, layer) = (REGION.as_ivec3(), bent.y.div_euclid(REGION.y as i32));
        // Layers are staggered, so that no border runs straight down.
        let region = (bent + IVec3::new(53, 0, 89) * layer).div_euclid(size);
        let fits = |kind: &&Kind| (kind.y[0]..=kind.y[1]).contains(&(layer * size.y + size.y / 2));
        let total: f32 = self.kinds.iter().filter(fits).map(|kind| kind.weight).sum();
        let mut roll = self.random.at(region).fraction() * total;
        self.kinds.iter().filter(fits).find(|kind| {
            roll -= kind.weight;
            roll < 0.0
        })
    }

    /// Lines the caves of a chunk. `kind_at` takes a position in the chunk, and random bits.
    pub(crate) fn dress<'a>(
        &self,
        hollows: &Hollows,
        kind_at: impl Fn(IVec3, u64) -> Option<&'a Kind>,
        (surface, stone): (&Surface, ContentId),
        canvas: &mut Canvas,
    ) {
        let mut random = self.random.branch(1).at(canvas.origin);
        for (y, z) in (0..CHUNK_EDGE).flat_map(|y| (0..CHUNK_EDGE).map(move |z| (y, z))) {
            let (here, above, below) =
                (hollows.row(y, z), hollows.row(y + 1, z), hollows.row(y - 1, z));
            let beside = here << 1 | here >> 1 | hollows.row(y, z - 1) | hollows.row(y, z + 1);
            let rim = hollows.rim[y as usize * EDGE + z as usize];
            let mut faces = (above | below | beside | rim) & !here & ((1 << CHUNK_EDGE) - 1);
            while faces != 0 {
                let at = IVec3::new(faces.trailing_zeros() as i32, y, z);
                faces &= faces - 1;
                let depth = surface.relief.edges(Surface::index(at.x, z))[0] - canvas.origin.y - y;
                if depth < DEPTH_MIN || canvas.get(at) != stone {
                    continue;
                }
                let Some(kind) = kind_at(at, random.next()) else { continue };
                let is_floor = above >> at.x & 1 == 1;
                if let Some(node) = kind
                    .floor
                    .filter(|_| is_floor || y == CHUNK_EDGE - 1 && rim >> at.x & 1 == 1)
                    .or(kind.wall)
                {
                    canvas.set(at, node);
                }
                if is_floor {
                    grow(&kind.growths[0], at, IVec3::Y, &mut random, canvas);
                }
                if below >> at.x & 1 == 1 {
                    grow(&kind.growths[1], at, IVec3::NEG_Y, &mut random, canvas);
                }
            }
        }
    }
}

/// A growth leaves room to pass at its tip.
fn grow(growths: &[Growth], root: IVec3, way: IVec3, random: &mut Random, canvas: &mut Canvas) {
    let roll = random.fraction();
    let Some(growth) = growths.iter().find(|it| roll < it.chance) else { return };
    let wanted = random.int(growth.length[0], growth.length[1]);
    let is_free = |at: IVec3| Canvas::contains(at) && canvas.get(at) == ContentId::AIR;
    let length = (1..=wanted + 2).take_while(|&step| is_free(root + way * step)).count() as i32 - 2;
    for step in 1..=length {
        canvas.set(root + way * step, if step == length { growth.tip } else { growth.node });
    }
}

impl Kind {
    fn new(biome: &CaveBiome, nodes: &NodeRegistry) -> Result<Self, MapgenError> {
        let user = format!("cave biome {}", biome.name);
        let key = |key: &str| format!("{key} of {user}");
        MapgenError::check_range(key("weight"), biome.weight, 0.0..=1e3)?;
        MapgenError::check_range(key("width"), biome.width, 0.25..=8.0)?;
        MapgenError::check_range(key("height"), biome.height, 0.25..=8.0)?;
        MapgenError::check_range(key("caverns"), biome.caverns, -1.0..=1.0)?;
        let optional = |name: &Option<String>| name.as_ref().map(|it| node_id(nodes, &user, it));
        let mut growths = [Vec::<Growth>::new(), Vec::new()];
        for growth in &biome.growths {
            let [low, high] = growth.length;
            MapgenError::check_range(key("chance"), growth.chance, 0.0..=1.0)?;
            MapgenError::check_range(key("length"), low, 1..=GROWTH_LENGTH_MAX)?;
            MapgenError::check_range(key("length"), high, low..=GROWTH_LENGTH_MAX)?;
            let (list, node) =
                (&mut growths[usize::from(growth.hangs)], node_id(nodes, &user, &growth.node)?);
            list.push(Growth {
                chance: list.last().map_or(0.0, |it| it.chance) + growth.chance,
                length: growth.length.map(i32::from),
                node,
                tip: optional(&growth.tip).transpose()?.unwrap_or(node),
            });
        }
        Ok(Self {
            y: biome.y,
            weight: biome.weight,
            shape: [1.0 / biome.width, 1.0 / biome.height, biome.caverns],
            floor: optional(&biome.floor).transpose()?,
            wall: optional(&biome.wall).transpose()?,
            growths,
        })
    }
}
