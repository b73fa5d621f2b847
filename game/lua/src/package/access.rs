//! Which files mods may read and write.

use std::path::{Component, Path, PathBuf};

use super::{CHOICES_FILE, Package, SETTINGS_FILE, WORLD_MODS_FOLDER};

/// All paths are canonical.
pub(crate) struct Access {
    /// The folders of the game and of each mod.
    code: Vec<PathBuf>,
    world: PathBuf,
}

impl Access {
    pub(crate) fn new(package: &Package) -> Result<Self, String> {
        let code =
            package.mods.iter().map(|it| it.dir.clone()).chain(package.dir.clone()).collect();
        let world = resolve(&package.world_dir)
            .ok_or_else(|| format!("{} cannot be reached", package.world_dir.display()))?;
        Ok(Self { code, world })
    }

    /// Returns the path with no link or `..` left in it, which is the one to open.
    pub(crate) fn check(&self, path: &Path, is_written: bool) -> Result<PathBuf, String> {
        let is_allowed = |real: &PathBuf| {
            let is_code = self.code.iter().any(|dir| real.starts_with(dir));
            let Ok(inside) = real.strip_prefix(&self.world) else { return is_code && !is_written };
            let first = inside.iter().next().and_then(|it| it.to_str()).unwrap_or_default();
            // Windows ignores letter case, and dots and spaces at the end.
            let is_kept =
                ["", WORLD_MODS_FOLDER, SETTINGS_FILE, CHOICES_FILE, loam_luanti::MODS_OFF_FILE]
                    .iter()
                    .any(|it| it.eq_ignore_ascii_case(first.trim_end_matches(['.', ' '])));
            // Moving a folder would move the code in it.
            !is_written
                || !is_kept && !is_code && !self.code.iter().any(|dir| dir.starts_with(real))
        };
        let verb = if is_written { "write" } else { "read" };
        resolve(path)
            .filter(is_allowed)
            .ok_or_else(|| format!("mods may not {verb} {}", path.display()))
    }

    pub(crate) fn is_world(&self, path: &Path) -> bool {
        resolve(path).is_some_and(|real| real == self.world)
    }
}

/// As `canonicalize`, for a path whose end need not exist. `None` if it leads through a broken link, or has a
/// `..` in the part that is missing.
fn resolve(path: &Path) -> Option<PathBuf> {
    let path = std::path::absolute(path).ok()?;
    let existing = path.ancestors().find(|it| it.symlink_metadata().is_ok())?;
    let rest = path.strip_prefix(existing).ok()?;
    let is_plain = rest
        .components()
        .all(|it| matches!(it, Component::Normal(name) if !name.as_encoded_bytes().contains(&0)));
    let mut real = existing.canonicalize().ok().filter(|_| is_plain)?;
    real.extend(rest);
    Some(real)
}
