//! The settings, and keeping their file up to date.

use std::{path::PathBuf, time::Duration};

use loam_protocol::VIEW_RANGES;
use loam_ui::{Report, Settings};

use super::toml_file::TomlFile;
use crate::flags::Flags;

/// So that dragging a slider does not write the file in every frame.
const SAVE_PERIOD: Duration = Duration::from_secs(2);

pub(crate) struct Preferences {
    pub(crate) settings: Settings,
    file: TomlFile,
    saved: Settings,
    /// What flags or a lack of video memory have set is for this run only, unless the player then changes it.
    flag_name: Option<String>,
    flag_view_range: Option<u16>,
    flag_far_range: Option<u16>,
    checked_at: Duration,
}

impl Preferences {
    /// A file that cannot be read is reported, and `defaults` stand in for it.
    pub(crate) fn load(path: PathBuf, defaults: Settings, flags: &Flags) -> (Self, Option<Report>) {
        let mut file = TomlFile::new(path);
        let (found, report) =
            file.read().map_or_else(|report| (None, Some(report)), |found| (found, None));
        let mut saved = found.unwrap_or(defaults);
        saved.clamp();
        let mut settings = saved.clone();
        let flag_name = flags.name.as_ref().map(ToString::to_string);
        let flag_view_range = flags.view_range;
        settings.view_range = flag_view_range.unwrap_or(settings.view_range);
        settings.far_range = flags.far_range.or(settings.far_range);
        if let Some(name) = &flag_name {
            settings.name.clone_from(name);
        } else if settings.name.is_empty() {
            settings.name = format!("Player{}", fastrand::u16(1000..10_000));
        }
        (
            Self {
                settings,
                file,
                saved,
                flag_name,
                flag_view_range,
                flag_far_range: flags.far_range,
                checked_at: Duration::ZERO,
            },
            report,
        )
    }

    /// Whether the name has been made up for this run, so that the player has never seen it.
    pub(crate) fn lacks_name(&self) -> bool {
        self.saved.name.is_empty() && self.flag_name.is_none()
    }

    /// Halves about what the view needs of video memory. Returns whether there was anything left to give up.
    pub(crate) fn shrink_view(&mut self) -> bool {
        let settings = &mut self.settings;
        let before = (settings.view_range, settings.far_range());
        let view_range = (before.0 * 2 / 3 / 16 * 16).max(*VIEW_RANGES.start());
        let far_range = Some(before.1 / 2).filter(|&it| it >= 512).unwrap_or(0);
        (settings.view_range, settings.far_range) = (view_range, Some(far_range));
        (self.flag_view_range, self.flag_far_range) = (Some(view_range), Some(far_range));
        (view_range, far_range) != before
    }

    pub(crate) fn save_periodically(&mut self, now: Duration) -> Result<(), Report> {
        if now - self.checked_at < SAVE_PERIOD {
            return Ok(());
        }
        self.checked_at = now;
        self.save()
    }

    /// Writes only if something has changed.
    pub(crate) fn save(&mut self) -> Result<(), Report> {
        let mut to_save = self.settings.clone();
        self.flag_name.take_if(|name| *name != to_save.name);
        self.flag_view_range.take_if(|range| *range != to_save.view_range);
        if self.flag_name.is_some() {
            to_save.name.clone_from(&self.saved.name);
        }
        if self.flag_view_range.is_some() {
            to_save.view_range = self.saved.view_range;
        }
        self.flag_far_range.take_if(|range| Some(*range) != to_save.far_range);
        if self.flag_far_range.is_some() {
            to_save.far_range = self.saved.far_range;
        }
        if to_save == self.saved {
            return Ok(());
        }
        self.saved = to_save;
        self.file.write(&self.saved)
    }
}

#[cfg(test)]
mod tests {
    use std::fs;

    use clap::Parser;

    use super::*;

    fn load(path: &std::path::Path, line: &str) -> (Preferences, Option<Report>) {
        Preferences::load(
            path.to_owned(),
            Settings::for_preset(loam_render::Preset::Low),
            &Flags::parse_from(line.split(' ')),
        )
    }

    #[test]
    fn changes_persist_and_flags_do_not() {
        let dir = tempfile::tempdir().unwrap();
        let path = dir.path().join("设置/settings.toml");
        let (mut first, _) = load(&path, "loam --view-range 320 --name Guest");
        first.settings.field_of_view = 90;
        assert!(first.shrink_view() && first.settings.view_range == 208);
        first.save().unwrap();
        let (Preferences { settings, .. }, report) = load(&path, "loam");
        assert_eq!((settings.field_of_view, settings.view_range, report), (90, 64, None));
        assert_eq!(
            (settings.name.starts_with("Player"), settings.keys),
            (true, first.settings.keys)
        );
    }

    #[test]
    fn a_file_edited_on_windows_is_read_and_its_numbers_are_clamped() {
        let file = tempfile::NamedTempFile::new().unwrap();
        fs::write(
            &file,
            "\u{feff}format = 1\r\nfield_of_view = 999\r\n[keys]\r\njump = [\"KeyJ\"]\r\n",
        )
        .unwrap();
        let (Preferences { settings, .. }, report) = load(file.path(), "loam");
        assert_eq!((settings.field_of_view, report), (110, None));
        assert_eq!(
            settings.keys.control_of(&loam_ui::Key::new("KeyJ")),
            Some(loam_ui::Control::Jump)
        );
    }

    #[test]
    fn a_garbled_or_newer_file_is_reported_and_left_alone() {
        for text in ["view_range = [", "view_range = \"far\"", "format = 2", "veiw_range = 64"] {
            let file = tempfile::NamedTempFile::new().unwrap();
            fs::write(&file, text).unwrap();
            let (mut preferences, report) = load(file.path(), "loam");
            let name = file.path().display().to_string();
            assert!(
                matches!(report, Some(Report::FileUnreadable(cause)) if cause.contains(&name)),
                "{text}"
            );
            preferences.settings.captions = true;
            preferences.save().unwrap();
            assert_eq!(fs::read_to_string(&file).unwrap(), text);
        }
    }
}
