//! Draws the bundled game's art. The results are committed, so building the game does not run this.

mod palette;
mod sheet;
mod sprite;
mod textures;

use std::{fs, path::PathBuf};

use anyhow::Context;
use clap::Parser;

/// Draws the textures of Loam's bundled game.
#[derive(Parser)]
#[command(name = "loam-art", version)]
struct Args {
    /// The game's folder; pictures go to `textures/` inside it
    #[arg(long, value_name = "DIR", default_value = "game/survival")]
    out: PathBuf,
    /// Also write one picture of every texture, tiled and enlarged
    #[arg(long, value_name = "FILE")]
    sheet: Option<PathBuf>,
}

fn main() -> anyhow::Result<()> {
    let args = Args::parse();
    let folder = args.out.join("textures");
    fs::create_dir_all(&folder).with_context(|| format!("cannot create {}", folder.display()))?;
    let textures = textures::all();
    for (name, sprite) in &textures {
        let path = folder.join(format!("{name}.png"));
        sprite.image().save(&path).with_context(|| format!("cannot write {}", path.display()))?;
    }
    eprintln!("wrote {} textures to {}", textures.len(), folder.display());
    if let Some(path) = args.sheet {
        sheet::contact_sheet(&textures)
            .save(&path)
            .with_context(|| format!("cannot write {}", path.display()))?;
    }
    Ok(())
}
