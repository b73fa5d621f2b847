//! The seed and the noise of the old generator, so that new land goes on where the old ends.

use anyhow::Result;
use loam_mapgen::{NoiseParams, Params, Terrain};
use loam_store::{Seed, WorldConfig};

use crate::{
    Report,
    read::{settings::Settings, world::LuantiWorld},
};

pub(crate) fn config(source: &LuantiWorld) -> Result<WorldConfig> {
    let meta = Settings::read(&source.dir.join("map_meta.txt"))?;
    let is_creative = source.settings.text("creative_mode") == Some("true");
    let mut config = WorldConfig::new(
        Seed(meta.number("seed").unwrap_or(0)),
        if is_creative { "creative" } else { "survival" },
    );
    // Only the first version makes the same land of a seed as Luanti does.
    config.generator = loam_store::GeneratorConfig::default();
    Ok(config)
}

/// Makes Loam's own generator as like the old one as it can be.
pub(crate) fn follow(source: &LuantiWorld, params: &mut Params, report: &mut Report) -> Result<()> {
    let meta = Settings::read(&source.dir.join("map_meta.txt"))?;
    params.sea_level = meta.number("water_level").unwrap_or(params.sea_level);
    // The biomes are Loam's, but a jungle should not end at a snowfield.
    params.heat = read_noise(&meta, "mg_biome_np_heat", report).unwrap_or(params.heat);
    params.humidity = read_noise(&meta, "mg_biome_np_humidity", report).unwrap_or(params.humidity);
    match meta.text("mg_name").unwrap_or("unknown") {
        "v7" => {
            for (key, noise) in [
                ("terrain_persist", &mut params.persist),
                ("terrain_base", &mut params.base),
                ("terrain_alt", &mut params.alt),
                ("height_select", &mut params.select),
                ("mount_height", &mut params.peak),
                ("ridge_uwater", &mut params.river),
                ("mountain", &mut params.mountain),
                ("ridge", &mut params.ridge),
            ] {
                *noise = read_noise(&meta, &format!("mgv7_np_{key}"), report).unwrap_or(*noise);
            }
            let flags = Vec::from_iter(meta.text("mgv7_spflags").unwrap_or_default().split(',').map(str::trim));
            for flag in ["nomountains", "noridges", "floatlands"].into_iter().filter(|it| flags.contains(it)) {
                report.notes.push(format!("Loam's generator has no {flag:?}, so new land may differ from the old in height."));
            }
        }
        "singlenode" => params.terrain = Terrain::Void,
        "flat" => {
            params.terrain = Terrain::Flat;
            params.flat_height = meta.number("mgflat_ground_level").unwrap_or(8);
        }
        name @ ("valleys" | "carpathian") => report.notes.push(format!(
            "Its generator was {name:?}, which Loam has only under the world's own game. The old land stays as it is; where new land meets it there will be cliffs."
        )),
        other => report.notes.push(format!(
            "Its generator was {other:?}, which Loam lacks. The old land stays as it is; where new land meets it there will be cliffs."
        )),
    }
    if let Err(cause) = params.check() {
        *params = Params::default();
        report.notes.push(format!("Its generator's settings cannot be used ({cause}), so there will be cliffs where new land meets the old."));
    }
    Ok(())
}

fn read_noise(meta: &Settings, group: &str, report: &mut Report) -> Option<NoiseParams> {
    let key = |name: &str| format!("{group}.{name}");
    // Loam's noise is eased in two dimensions and not in three, and each octave halves its spread.
    let flags =
        Vec::from_iter(meta.text(&key("flags")).unwrap_or("defaults").split(',').map(str::trim));
    let is_3d = ["_mountain", "_ridge"].iter().any(|it| group.ends_with(it));
    let is_eased = flags.contains(&"eased") || !is_3d && flags.contains(&"defaults");
    let oddities = [
        (is_eased == is_3d || flags.contains(&"absvalue"), "flags"),
        (meta.number::<f32>(&key("lacunarity")).is_some_and(|it| it != 2.0), "lacunarity"),
    ];
    for (_, name) in oddities.into_iter().filter(|&(is_odd, _)| is_odd) {
        report.notes.push(format!("Loam's generator cannot follow the {name} of {group}, so new land may not meet the old."));
    }
    Some(NoiseParams {
        offset: meta.number(&key("offset"))?,
        scale: meta.number(&key("scale"))?,
        spread: meta.vector(&key("spread"))?.map(|it| it as u32),
        seed: meta.number(&key("seed"))?,
        octaves: meta.number(&key("octaves"))?,
        persistence: meta.number(&key("persistence"))?,
    })
}
