//! Far land: the relief, the biomes and the trees, sampled once for each cell of a tile.

use glam::{IVec2, IVec3, Vec3Swizzles};
use loam_voxel::{ContentId, FAR_EDGE, FarCell, FarPos, FarSpan, FarTile};

use crate::{
    Generator,
    features::decorations::PLOT_EDGE,
    noise::fractal::Area,
    terrain::{biomes::Climate, relief::Relief},
};

/// About how many plots a crown covers.
const PLOTS_PER_CROWN: f32 = 2.4;
/// Tints are rounded to this, so that more cells are alike.
const TINT_UNIT: u8 = 4;

/// A tree, as far land shows it.
#[derive(Clone, Copy, Debug)]
pub struct Crown {
    pub leaves: ContentId,
    pub wood: ContentId,
    /// In nodes.
    pub radius: f32,
    /// Over the foot: of its lowest leaves, and just above its highest.
    pub heights: [i32; 2],
    /// Whether it is a cone, and not a dome.
    pub is_pointed: bool,
}

impl Crown {
    /// Puts it on a tile. Only in the finest tiles does it have a trunk, and reach beyond the cell of its foot.
    pub fn plant(self, tile: &mut FarTile, pos: FarPos, foot: IVec3) {
        let [low, high] = self.heights.map(|it| foot.y + it);
        let own = (foot.xz() - pos.origin()) >> i32::from(pos.level);
        let reach =
            if pos.level == FarPos::FINEST { self.radius as i32 / pos.step() + 1 } else { 0 };
        for offset in (-reach..=reach).flat_map(|z| (-reach..=reach).map(move |x| IVec2::new(x, z)))
        {
            let (at, out) = (own + offset, (offset * pos.step()).as_vec2().length() / self.radius);
            if out > 1.0 || at.min_element() < 0 || at.max_element() >= FAR_EDGE as i32 {
                continue;
            }
            let cell = &mut tile.cells[at.y as usize * FAR_EDGE + at.x as usize];
            let fall = if self.is_pointed { out * 0.8 } else { out * out * 0.45 };
            let high = pos.rounded(high - ((high - low) as f32 * fall) as i32, i32::MIN);
            // A crown that has no trunk reaches the ground, or it would float on a skyline.
            let low = if reach > 0 { low } else { foot.y.min(high - 1) };
            if cell.canopy.is_empty() || high > cell.canopy.high.into() {
                cell.canopy = FarSpan::new(low, high, self.leaves, self.leaves);
            }
            if reach > 0 && offset == IVec2::ZERO && cell.overhang.is_empty() {
                cell.overhang = FarSpan::new(foot.y - 1, low, self.wood, self.wood);
            }
        }
    }
}

struct Sampler<'a> {
    generator: &'a Generator,
    pos: FarPos,
    relief: Relief,
    climate: Climate,
    /// The y just above the water.
    sea: i32,
}

pub(crate) fn sample(generator: &Generator, pos: FarPos) -> FarTile {
    let area = Area { x: pos.origin().x, z: pos.origin().y, edge: FAR_EDGE, step: pos.step() };
    let sampler = Sampler {
        generator,
        pos,
        relief: generator.shaper.relief(area),
        climate: generator.biomes.climate(area),
        sea: generator.sea_level() + 1,
    };
    let mut tile = FarTile::from_fn(|index| sampler.cell(index));
    for index in 0..area.len() {
        sampler.plant_tree(&mut tile, index);
    }
    tile
}

impl Sampler<'_> {
    fn cell(&self, index: usize) -> FarCell {
        let Self { generator: Generator { biomes, ground, .. }, pos, relief, climate, sea } = self;
        let (edges, top) = (relief.edges(index), relief.top(index));
        let span = |low: i32, high: i32, is_bare: bool| {
            let cover = biomes.cover(biomes.choose(climate, index, high - 1));
            let rock = cover.cliff.first().unwrap_or(&ground.stone);
            let soil = cover.soil.first().filter(|_| !is_bare).unwrap_or(rock);
            if low < high {
                FarSpan::new(low, pos.rounded(high, *sea).max(low + 1), *soil, *rock)
            } else {
                FarSpan::EMPTY
            }
        };
        // The tallest gap stays, if it is as tall as a cell is wide. The others are filled.
        let gap = edges.as_chunks::<2>().0.iter().max_by_key(|[low, high]| high - low);
        let gap = gap.filter(|[low, high]| high - low >= pos.step());
        let (floor, is_cliff) = (gap.map_or(top + 1, |it| it[0]), self.is_cliff(index));
        let land = span(relief.underside(index), floor, is_cliff && gap.is_none());
        let liquid = if floor < *sea && !land.is_empty() {
            let ice = biomes.cover(biomes.choose(climate, index, floor - 1)).ice;
            FarSpan::new(land.high.into(), *sea, ice.unwrap_or(ground.water), ground.water)
        } else {
            FarSpan::EMPTY
        };
        FarCell {
            ground: land,
            liquid,
            overhang: gap.map_or(FarSpan::EMPTY, |it| span(it[1], top + 1, is_cliff)),
            tint: biomes
                .tint(climate, index, top)
                .map(|it| it.saturating_add(TINT_UNIT / 2) / TINT_UNIT * TINT_UNIT),
            ..FarCell::EMPTY
        }
    }

    fn is_cliff(&self, index: usize) -> bool {
        let (x, z, last) = (index % FAR_EDGE, index / FAR_EDGE, FAR_EDGE - 1);
        let around = [
            (x.saturating_sub(1), z),
            ((x + 1).min(last), z),
            (x, z.saturating_sub(1)),
            (x, (z + 1).min(last)),
        ];
        let drop = |(x, z)| self.relief.top(index) - self.relief.top(z * FAR_EDGE + x);
        // About half of a slope is cliff where it is half a node short of the drop.
        let twice_slope = 2 * self.generator.biomes.cliff_drop(self.relief.top(index)) - 1;
        around.into_iter().any(|it| 2 * drop(it) >= twice_slope * self.pos.step())
    }

    fn plant_tree(&self, tile: &mut FarTile, index: usize) {
        let (column, top) = (self.pos.column(index), self.relief.top(index));
        let is_dry = tile.cells[index].surface().is_some_and(|it| it >= self.sea);
        if column % PLOT_EDGE != IVec2::ZERO || !is_dry || self.is_cliff(index) {
            return;
        }
        let (ground, biome) = (
            IVec3::new(column.x, top, column.y),
            self.generator.biomes.choose(&self.climate, index, top),
        );
        let share = if self.pos.level == FarPos::FINEST { 1.0 } else { PLOTS_PER_CROWN };
        if let Some((offset, crown)) = self.generator.decorator.tree_of_plot(ground, biome, share) {
            crown.plant(tile, self.pos, ground + offset);
        }
    }
}
