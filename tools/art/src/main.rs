//! Makes the bundled game's art. The results are committed, so building the game does not run this.

mod creatures;
mod figure;
mod font;
mod icon;
mod palette;
mod sheet;
mod skins;
mod sounds;
mod sprite;
mod textures;

use std::{
    fs,
    path::{Path, PathBuf},
};

use anyhow::Context;
use clap::Parser;

/// Makes the textures, skins and sounds of Loam's bundled game.
#[derive(Parser)]
#[command(name = "loam-art", version)]
struct Args {
    /// The game's folder; files go to `textures/`, `skins/` and `sounds/` inside it
    #[arg(long, value_name = "DIR", default_value = "game/survival")]
    out: PathBuf,
    /// Also write the program's icon, which is kept as game/desktop/loam.png
    #[arg(long, value_name = "FILE")]
    icon: Option<PathBuf>,
    /// Also write the interface's typeface, which is kept as engine/ui/fonts/loam.ttf
    #[arg(long, value_name = "FILE")]
    font: Option<PathBuf>,
    /// Also write one picture of every texture, tiled and enlarged
    #[arg(long, value_name = "FILE")]
    sheet: Option<PathBuf>,
}

/// As small as can be, since every client downloads it.
fn save(image: &image::RgbaImage, path: &Path) -> anyhow::Result<()> {
    use image::codecs::png::{CompressionType, FilterType, PngEncoder};
    let file = fs::File::create(path)?;
    // Pixel art repeats whole colours, which a filter would only scatter.
    let encoder = PngEncoder::new_with_quality(file, CompressionType::Best, FilterType::NoFilter);
    Ok(image.write_with_encoder(encoder)?)
}

fn main() -> anyhow::Result<()> {
    let args = Args::parse();
    let textures = textures::all();
    let skins = skins::all();
    let sounds = sounds::all();
    for (name, sprite) in &textures {
        write(&args.out.join(format!("textures/{name}.png")), |path| save(sprite.image(), path))?;
    }
    let creatures = [creatures::all(), skins::uniforms()].concat();
    for (name, image) in &creatures {
        write(&args.out.join(format!("textures/{name}.png")), |path| save(image, path))?;
    }
    for (name, image) in &skins {
        write(&args.out.join(format!("skins/{name}.png")), |path| save(image, path))?;
    }
    for sound in &sounds {
        write(&args.out.join("sounds").join(&sound.file_name), |path| sound.save(path))?;
    }
    if let Some(path) = args.icon {
        write(&path, |path| Ok(icon::draw().save(path)?))?;
    }
    if let Some(path) = args.font {
        write(&path, |path| Ok(fs::write(path, font::file()?)?))?;
    }
    if let Some(path) = args.sheet {
        write(&path, |path| Ok(sheet::contact_sheet(&textures).save(path)?))?;
    }
    let [textures, skins, sounds] = [textures.len() + creatures.len(), skins.len(), sounds.len()];
    eprintln!(
        "wrote {textures} textures, {skins} skins and {sounds} sounds to {}",
        args.out.display()
    );
    Ok(())
}

fn write(path: &Path, save: impl FnOnce(&Path) -> anyhow::Result<()>) -> anyhow::Result<()> {
    let context = || format!("cannot write {}", path.display());
    path.parent().map_or(Ok(()), fs::create_dir_all).with_context(context)?;
    save(path).with_context(context)
}
