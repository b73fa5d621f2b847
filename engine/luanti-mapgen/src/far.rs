//! Far land, from the top of each sampled column.

use std::collections::BTreeMap;

use glam::{IVec2, IVec3, Vec3Swizzles};
use loam_mapgen::{Crown, Random};
use loam_voxel::{FarCell, FarPos, FarSpan, FarTile};

use crate::{
    biomes::{BiomeId, Biomes},
    decorations::Decoration,
    ground::{ColumnTop, Ground, HEIGHT_MAX},
    terrain::Terrain,
};

pub(crate) struct FarSampler<'a> {
    pub(crate) terrain: &'a Terrain,
    pub(crate) ground: Ground,
    pub(crate) biomes: &'a Biomes,
    pub(crate) has_biomes: bool,
    pub(crate) decorations: &'a [Decoration],
    /// The lowest and the highest node that is generated.
    pub(crate) edges: [IVec3; 2],
    pub(crate) random: Random,
}

impl<'a> FarSampler<'a> {
    pub(crate) fn sample(&self, pos: FarPos) -> FarTile {
        let mut dry = Vec::new();
        let mut tile = FarTile::from_fn(|index| {
            let column = pos.column(index);
            let Some((cell, top, biome)) = self.cell(pos, column) else { return FarCell::EMPTY };
            dry.extend(
                cell.liquid.is_empty().then_some((IVec3::new(column.x, top, column.y), biome)),
            );
            cell
        });
        let mut trees = BTreeMap::new();
        for (ground, biome) in dry {
            let trees = trees.entry(biome).or_insert_with(|| self.trees_of(biome));
            if let Some(crown) = self.tree_at(pos, ground, trees) {
                crown.plant(&mut tile, pos, ground + IVec3::Y);
            }
        }
        tile
    }

    /// Also returns the y of the highest stone, and its biome.
    fn cell(&self, pos: FarPos, column: IVec2) -> Option<(FarCell, i32, BiomeId)> {
        if column.clamp(self.edges[0].xz(), self.edges[1].xz()) != column {
            return None;
        }
        let climate = self.biomes.climate_at(column.x, column.y);
        let ColumnTop { top, river_level, climate, gap } =
            self.terrain.column_top(self.ground, column.x as f32, column.y as f32, climate)?;
        let top = top.clamp(-HEIGHT_MAX, HEIGHT_MAX);
        let sea = self.ground.water_level.max(river_level).saturating_add(1);
        let stone_up_to = |low: i32, top: i32| {
            let at = IVec3::new(column.x, top, column.y);
            let id = if self.has_biomes { self.biomes.at(at, climate) } else { 0 };
            let (biome, high) = (self.biomes.get(id), pos.rounded(top + 1, sea));
            let soil = if biome.depth_top > 0 { biome.top } else { biome.stone };
            let cover = biome.dust.filter(|_| high >= sea).unwrap_or(soil);
            (FarSpan::new(low, high, cover, biome.stone), id)
        };
        let (ground, id) = stone_up_to(FarSpan::BOTTOMLESS.into(), gap.map_or(top, |it| it.floor));
        let biome = self.biomes.get(id);
        let water = match river_level > self.ground.water_level {
            true => biome.river_water,
            false if biome.depth_water_top > 0 => biome.water_top,
            false => biome.water,
        };
        let liquid = FarSpan::new(ground.high.into(), sea, water, water);
        let cell = FarCell { ground, liquid, ..FarCell::EMPTY };
        let Some(gap) = gap else { return Some((cell, top, id)) };
        let (overhang, id) = stone_up_to(gap.ceiling.max(ground.high.into()).max(sea), top);
        Some((FarCell { overhang, ..cell }, top, id))
    }

    fn trees_of(&self, biome: BiomeId) -> Vec<(&'a Decoration, Crown)> {
        let soil = self.biomes.get(biome).top;
        self.decorations.iter().filter_map(|it| Some((it, it.crown_in(biome, soil)?))).collect()
    }

    /// A tree covers several of the finest cells. In the others, it is as likely as that a crown is over the column.
    fn tree_at(&self, pos: FarPos, ground: IVec3, trees: &[(&Decoration, Crown)]) -> Option<Crown> {
        let mut roll = self.random.at(ground).fraction();
        let found = trees.iter().find(|(decoration, crown)| {
            let nodes = if pos.level == FarPos::FINEST {
                pos.step().pow(2) as f32
            } else {
                3.0 * crown.radius * crown.radius
            };
            roll -= decoration.density_at(ground) * nodes;
            roll < 0.0
        });
        found.map(|&(_, crown)| crown)
    }
}
