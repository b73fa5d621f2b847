//! Reads the dressing of the land, which may be spread over several files.

use loam_mapgen::Dressing;

use super::source::{ContentError, Source};

/// Lists are joined; of any other key, the last file that gives it wins.
pub(super) fn load(sources: &[Source]) -> Result<Dressing, ContentError> {
    sources.iter().try_fold(Dressing::default(), |known, source| {
        let new: Dressing = source.parse()?;
        let latest = |known: String, new: String| if new.is_empty() { known } else { new };
        Ok(Dressing {
            stone: latest(known.stone, new.stone),
            water: latest(known.water, new.water),
            lava: latest(known.lava, new.lava),
            flat_biome: new.flat_biome.or(known.flat_biome),
            caves: new.caves.or(known.caves),
            biomes: [known.biomes, new.biomes].concat(),
            ores: [known.ores, new.ores].concat(),
            decorations: [known.decorations, new.decorations].concat(),
        })
    })
}
