//! The player's own skin: `skin.png`, beside the settings.

use std::{
    fs,
    path::{Path, PathBuf},
    sync::Arc,
};

use anyhow::{Result, ensure};
use loam_protocol::SKIN_PIXELS;
use loam_ui::{Report, Settings};

/// A larger file is not read.
const FILE_BYTES_MAX: u64 = 1 << 20;

pub(crate) struct OwnSkin {
    path: PathBuf,
    /// `Some` while it is worn.
    pixels: Option<Arc<[u8]>>,
}

impl OwnSkin {
    pub(crate) fn new(path: PathBuf) -> Self {
        Self { path, pixels: None }
    }

    pub(crate) fn pixels(&self) -> Option<&Arc<[u8]>> {
        self.pixels.as_ref()
    }

    /// Reads the file when the setting has been turned on. If it cannot be used, the setting goes off again.
    pub(crate) fn follow(&mut self, settings: &mut Settings) -> Result<(), Report> {
        self.pixels.take_if(|_| !settings.own_skin);
        if settings.own_skin && self.pixels.is_none() {
            settings.own_skin = false;
            self.pixels = Some(read(&self.path).map_err(|cause| refusal(&self.path, &cause))?.1);
            settings.own_skin = true;
        }
        Ok(())
    }

    /// Wears a file that has been dropped on the window, and keeps a copy.
    pub(crate) fn adopt(&mut self, dropped: &Path, settings: &mut Settings) -> Result<(), Report> {
        let (file, pixels) = read(dropped).map_err(|cause| refusal(dropped, &cause))?;
        let keep = || {
            self.path.parent().map(fs::create_dir_all).transpose()?;
            // The old one may be the only copy of somebody's work.
            if fs::read(&self.path).is_ok_and(|old| old != file) {
                let mut names =
                    (1..).map(|number| self.path.with_file_name(format!("skin-{number}.png")));
                fs::rename(&self.path, names.find(|it| !it.exists()).unwrap_or_default())?;
            }
            Ok(fs::write(&self.path, &file)?)
        };
        keep().map_err(|cause| refusal(&self.path, &cause))?;
        (self.pixels, settings.own_skin) = (Some(pixels), true);
        Ok(())
    }
}

/// The file, and its pixels.
fn read(path: &Path) -> Result<(Vec<u8>, Arc<[u8]>)> {
    ensure!(fs::metadata(path)?.len() <= FILE_BYTES_MAX, "it is larger than 1 MiB");
    let file = fs::read(path)?;
    let picture = loam_media::decode_picture(&file)?;
    let (width, height) = picture.dimensions();
    ensure!([width, height] == [SKIN_PIXELS; 2], "it is {width} by {height} pixels");
    Ok((file, picture.into_raw().into()))
}

fn refusal(path: &Path, cause: &anyhow::Error) -> Report {
    Report::SkinUnusable(format!("{}: {cause:#}", path.display()))
}
