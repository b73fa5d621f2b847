//! The player's maps: a folder for each server or world and name, and in that one for each dimension.

use std::{
    fs,
    io::Cursor,
    path::{Path, PathBuf},
};

use anyhow::Result;
use glam::IVec2;
use image::{ImageFormat, RgbaImage};
use loam_ui::{MapShelf, MapStore, Marks, Report};

use super::toml_file::TomlFile;

#[derive(Clone)]
pub(crate) struct Maps(PathBuf);

struct MapFolder {
    dir: PathBuf,
    marks: TomlFile,
}

impl Maps {
    /// `whose` names the server and the player, or a world of their own. Servers choose their maps' ids, so each has a
    /// folder to itself.
    pub(crate) fn of(root: &Path, whose: &str) -> Self {
        Self(root.join(&blake3::hash(whose.as_bytes()).to_hex()[..16]))
    }
}

impl MapShelf for Maps {
    fn open(&self, id: u64) -> Box<dyn MapStore> {
        let dir = self.0.join(format!("{id:016x}"));
        Box::new(MapFolder { marks: TomlFile::new(dir.join("marks.toml")), dir })
    }
}

impl MapFolder {
    fn tile_path(&self, at: IVec2) -> PathBuf {
        self.dir.join(format!("{},{}.png", at.x, at.y))
    }
}

impl MapStore for MapFolder {
    fn list_tiles(&self) -> Vec<IVec2> {
        let place = |entry: fs::DirEntry| {
            let name = entry.file_name();
            let (x, z) = name.to_str()?.strip_suffix(".png")?.split_once(',')?;
            Some(IVec2::new(x.parse().ok()?, z.parse().ok()?))
        };
        fs::read_dir(&self.dir).into_iter().flatten().flatten().filter_map(place).collect()
    }

    fn read_tile(&self, at: IVec2) -> Result<Option<RgbaImage>, Report> {
        let path = self.tile_path(at);
        let bytes = fs::read(&path)
            .map_err(|cause| Report::FileUnreadable(format!("{}: {cause}", path.display())))?;
        Ok(image::load_from_memory(&bytes).ok().map(image::DynamicImage::into_rgba8))
    }

    /// It is not synced, since a frame must not wait for the disk.
    fn write_tile(&self, at: IVec2, picture: &RgbaImage) -> Result<(), Report> {
        let path = self.tile_path(at);
        let write = || -> Result<()> {
            let (mut bytes, new) = (Cursor::new(Vec::new()), path.with_extension("new"));
            picture.write_to(&mut bytes, ImageFormat::Png)?;
            fs::create_dir_all(&self.dir)?;
            fs::write(&new, bytes.into_inner())?;
            Ok(fs::rename(new, &path)?)
        };
        write().map_err(|cause| Report::FileNotSaved(format!("{}: {cause}", path.display())))
    }

    fn read_marks(&mut self) -> Result<Marks, Report> {
        Ok(self.marks.read()?.unwrap_or_default())
    }

    fn write_marks(&self, marks: &Marks) -> Result<(), Report> {
        self.marks.write(marks)
    }
}

#[cfg(test)]
mod tests {
    use loam_ui::Waypoint;

    use super::*;

    #[test]
    fn a_map_comes_back_only_for_its_own_server_and_dimension() {
        let root = tempfile::tempdir().unwrap();
        let open = |whose, id| Maps::of(root.path(), whose).open(id);
        let (at, picture) = (
            IVec2::new(-3, 7),
            RgbaImage::from_fn(256, 256, |x, y| [x as u8, y as u8, 9, 255].into()),
        );
        let marks = Marks {
            deaths: vec![[1, -2, 3]],
            waypoints: vec![Waypoint { name: "家 \"1\"".into(), x: -5, z: 6 }],
        };
        open("../a", 1).write_tile(at, &picture).unwrap();
        open("../a", 1).write_marks(&marks).unwrap();

        let mut map = open("../a", 1);
        assert_eq!(
            (map.list_tiles(), map.read_tile(at), map.read_marks()),
            (vec![at], Ok(Some(picture)), Ok(marks))
        );
        for mut other in [open("../a", 2), open("b", 1)] {
            assert_eq!((other.list_tiles(), other.read_marks()), (vec![], Ok(Marks::default())));
        }
    }
}
