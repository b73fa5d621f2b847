//! Reads the dressing of the land, which may be spread over several files and packs.

use loam_mapgen::{
    Biome, CaveBiome, Caves, Clearings, Decoration, Dressing, Generator, MapgenError, Ore, Params,
    Structure,
};
use loam_voxel::NodeRegistry;
use serde::Deserialize;
use toml::Spanned;

use super::{
    pack::Pack,
    source::{ContentError, Name, Source},
};

/// An entry of a list replaces an earlier one of its `name`, or else is added to the end. Of any
/// other key, the last file that gives it wins.
pub(super) fn load(
    packs: &[Pack],
    folder: &str,
    nodes: &NodeRegistry,
) -> Result<Dressing, ContentError> {
    let sources = packs.iter().flat_map(|pack| pack.sources(folder));
    let files = sources.map(|source| Ok((source, source.parse::<File>()?)));
    let files = files.collect::<Result<Vec<_>, ContentError>>()?;
    let mut dressing = Dressing::default();
    for (_, file) in &files {
        file.apply(&mut dressing);
    }
    let Some(error) = error_of(&dressing, nodes) else { return Ok(dressing) };
    let mut latest_first = files.iter().rev();
    let located =
        latest_first.find_map(|(source, file)| file.blame(source, &error, &dressing, nodes));
    Err(located.unwrap_or_else(|| match files.last() {
        Some((source, _)) => ContentError::in_file(&source.path, &error),
        None => ContentError::in_file(folder.as_ref(), &error),
    }))
}

fn error_of(dressing: &Dressing, nodes: &NodeRegistry) -> Option<MapgenError> {
    Generator::new(0, &Params::default(), dressing, nodes).err()
}

/// A [`Dressing`] whose parts remember where they were written.
#[derive(Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
struct File {
    stone: Option<Name>,
    water: Option<Name>,
    lava: Option<Name>,
    hanging: Option<Name>,
    flat_biome: Option<Name>,
    caves: Option<Spanned<Caves>>,
    clearings: Option<Spanned<Clearings>>,
    biomes: Vec<Spanned<Biome>>,
    cave_biomes: Vec<Spanned<CaveBiome>>,
    ores: Vec<Spanned<Ore>>,
    decorations: Vec<Spanned<Decoration>>,
    structures: Vec<Spanned<Structure>>,
}

impl File {
    fn apply(&self, to: &mut Dressing) {
        let names = [
            (&self.stone, &mut to.stone),
            (&self.water, &mut to.water),
            (&self.lava, &mut to.lava),
        ];
        for (new, old) in names {
            if let Some(new) = new {
                old.clone_from(new.get_ref());
            }
        }
        to.flat_biome = self.flat_biome.clone().map(Spanned::into_inner).or(to.flat_biome.take());
        to.hanging = self.hanging.clone().map(Spanned::into_inner).or(to.hanging.take());
        to.caves = self.caves.clone().map(Spanned::into_inner).or(to.caves.take());
        to.clearings = self.clearings.clone().map(Spanned::into_inner).or(to.clearings.take());
        join(&mut to.biomes, &self.biomes, |it| Some(&it.name));
        join(&mut to.cave_biomes, &self.cave_biomes, |it| Some(&it.name));
        join(&mut to.ores, &self.ores, |it| it.name.as_ref());
        join(&mut to.decorations, &self.decorations, |it| it.name.as_ref());
        join(&mut to.structures, &self.structures, |it| Some(&it.name));
    }

    /// The generator does not say where an error was written, so each part is tried by itself.
    fn blame(
        &self,
        source: &Source,
        error: &MapgenError,
        all: &Dressing,
        nodes: &NodeRegistry,
    ) -> Option<ContentError> {
        let word = match error {
            MapgenError::UnknownNode { name, .. } | MapgenError::UnknownBiome { name, .. } => name,
            MapgenError::Parameter { value, .. } => value,
        };
        let mut names = [&self.stone, &self.water, &self.lava, &self.hanging, &self.flat_biome]
            .into_iter()
            .flatten();
        if let Some(name) = names.find(|name| name.get_ref() == word) {
            return Some(source.error(name, error));
        }
        let bare = Dressing { lava: all.lava.clone(), ..all.clone().terrain_only() };
        let base = Dressing { biomes: all.biomes.clone(), ..bare.clone() };
        // With a broken biome in `base`, every other part would seem to be the cause.
        let parts = if error_of(&base, nodes).is_some() {
            alone(&self.biomes, |it| Dressing { biomes: vec![it], ..bare.clone() })
        } else {
            [
                alone(self.caves.as_slice(), |it| Dressing { caves: Some(it), ..base.clone() }),
                alone(self.clearings.as_slice(), |it| Dressing {
                    clearings: Some(it),
                    ..base.clone()
                }),
                alone(&self.cave_biomes, |it| Dressing {
                    caves: all.caves.clone(),
                    cave_biomes: vec![it],
                    ..base.clone()
                }),
                alone(&self.ores, |it| Dressing { ores: vec![it], ..base.clone() }),
                alone(&self.decorations, |it| Dressing { decorations: vec![it], ..base.clone() }),
                alone(&self.structures, |it| Dressing { structures: vec![it], ..base.clone() }),
            ]
            .concat()
        };
        let (start, _) =
            parts.iter().find(|(_, part)| error_of(part, nodes).as_ref() == Some(error))?;
        Some(source.error_near(*start, word, error))
    }
}

/// A replacement keeps the place of the old entry, since random numbers are drawn by place.
fn join<T: Clone>(list: &mut Vec<T>, new: &[Spanned<T>], name: impl Fn(&T) -> Option<&String>) {
    for new in new.iter().map(Spanned::get_ref) {
        match list.iter_mut().find(|old| name(new).is_some() && name(old) == name(new)) {
            Some(old) => old.clone_from(new),
            None => list.push(new.clone()),
        }
    }
}

/// Where each part starts, and a dressing of just that part.
fn alone<T: Clone>(parts: &[Spanned<T>], dress: impl Fn(T) -> Dressing) -> Vec<(usize, Dressing)> {
    parts.iter().map(|part| (part.span().start, dress(part.get_ref().clone()))).collect()
}
