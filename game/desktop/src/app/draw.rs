//! Drawing the frame, into the window or into a file.

use std::{
    fs,
    path::{Path, PathBuf},
    time::{Duration, SystemTime},
};

use anyhow::{Context, Result};
use image::{DynamicImage, ImageFormat};
use loam_render::Target;
use loam_ui::Report;

use super::App;

/// Long enough for the land around the player to have come.
const FIRST_PICTURE_DELAY: Duration = Duration::from_secs(10);

/// A processor that also does the drawing is better spent on loading than on a progress bar.
const SOFTWARE_WAIT_PERIOD: Duration = Duration::from_millis(200);

impl App {
    /// Returns whether anything was drawn.
    pub(super) fn draw(&mut self) -> bool {
        let is_throttled = self.display.gpu.is_software() && self.launcher.wait().is_some();
        if is_throttled && self.now - self.drawn_at < SOFTWARE_WAIT_PERIOD {
            return false;
        }
        let Some(frame) = self.display.frame.take() else {
            // Uploads pile up until something is submitted.
            self.display.gpu.queue.submit([]);
            return false;
        };
        self.draw_into(&frame.target);
        self.display.present(frame);
        self.drawn_at = self.now;
        true
    }

    pub(super) fn take_screenshots(&mut self) -> Result<()> {
        let is_in_lobby = self.launcher.session.is_some() && self.launcher.wait().is_none();
        let is_there =
            self.launcher.play_mut().is_some() || is_in_lobby && !self.startup.needs_room;
        if let Some(path) = self.startup.screenshot.clone().filter(|_| is_there) {
            self.save_screenshot(&path)?;
            self.is_done = true;
        }
        if std::mem::take(&mut self.wants_screenshot) {
            let path = timed_path(&self.screenshots);
            let folder = fs::create_dir_all(&self.screenshots)
                .with_context(|| self.screenshots.display().to_string());
            match folder.and_then(|()| self.save_screenshot(&path)) {
                Ok(()) if self.launcher.play_mut().is_none() => {}
                Ok(()) => self.interface.report(Report::PictureSaved(path.display().to_string())),
                Err(cause) => self.report_failure(Err(Report::FileNotSaved(format!("{cause:#}")))),
            }
        }
        Ok(())
    }

    /// So that a world has a picture even if the program does not live to leave it.
    pub(super) fn keep_first_picture(&mut self) {
        if self.launcher.play_mut().is_none() {
            self.first_picture_at = Some(self.now + FIRST_PICTURE_DELAY);
        } else if self.first_picture_at.take_if(|at| self.now >= *at).is_some()
            && self.launcher.lacks_picture()
        {
            self.keep_picture();
        }
    }

    /// The view with which a world is left stands for it in the list.
    pub(super) fn keep_picture(&mut self) {
        let (Some(world), Some(play)) = (&mut self.world, self.launcher.play_mut()) else { return };
        let gpu = &self.display.gpu;
        let draw = || {
            let target = Target::offscreen(gpu, self.display.size());
            world.hide_hand();
            world.draw(&target, play);
            target.read(gpu)
        };
        if let Ok(Ok(view)) = gpu.guard(draw) {
            let outcome = self.launcher.keep_picture(&view.into());
            self.report_failure(outcome);
        }
    }

    fn draw_into(&mut self, target: &Target) {
        if let (Some(world), Some(play)) = (&mut self.world, self.launcher.play_mut()) {
            self.stats = world.draw(target, play);
        }
        self.overlay.draw(target);
    }

    fn save_screenshot(&mut self, path: &Path) -> Result<()> {
        let target = Target::offscreen(&self.display.gpu, self.display.size());
        let gpu = self.display.gpu.clone();
        let picture = gpu.guard(|| {
            self.draw_into(&target);
            target.read(&gpu)
        });
        let picture = DynamicImage::from(picture??).into_rgb8();
        picture
            .save_with_format(path, ImageFormat::Png)
            .with_context(|| path.display().to_string())?;
        tracing::info!("saved {}", path.display());
        Ok(())
    }
}

/// Named by the time in milliseconds, so that pictures sort in the order in which they were taken.
fn timed_path(folder: &Path) -> PathBuf {
    folder.join(format!(
        "loam-{}.png",
        SystemTime::UNIX_EPOCH.elapsed().unwrap_or_default().as_millis()
    ))
}
