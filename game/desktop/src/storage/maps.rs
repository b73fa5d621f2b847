//! The player's maps: a folder for each server or world and name, and in that one for each dimension.

use std::{
    fs,
    io::{Cursor, ErrorKind},
    path::PathBuf,
    sync::Arc,
};

use anyhow::Result;
use glam::IVec2;
use image::{ImageFormat, RgbaImage};
use loam_net::Fingerprint;
use loam_protocol::PlayerName;
use loam_ui::{MapShelf, MapStore, Marks, Report};

use super::{
    map_quota::{LIMITS, Limits, MARKS_FILE, MapQuota},
    toml_file::TomlFile,
};

/// The folder of all the player's maps.
pub(crate) struct AllMaps {
    root: PathBuf,
    quota: Arc<MapQuota>,
}

/// Those of one player on one server, or of their own worlds.
#[derive(Clone)]
pub(crate) struct Maps {
    dir: PathBuf,
    quota: Arc<MapQuota>,
}

struct MapFolder {
    dir: PathBuf,
    marks: TomlFile,
    quota: Arc<MapQuota>,
}

impl AllMaps {
    pub(crate) fn new(root: PathBuf) -> Self {
        Self::within(root, LIMITS)
    }

    fn within(root: PathBuf, limits: Limits) -> Self {
        Self { quota: Arc::new(MapQuota::new(root.clone(), limits)), root }
    }

    pub(crate) fn of_own_worlds(&self) -> Maps {
        self.of("own worlds")
    }

    /// Servers choose their maps' ids, so each has a folder to itself. Only its key tells one from another.
    pub(crate) fn of_server(&self, key: &Fingerprint, player: &PlayerName) -> Maps {
        self.of(&format!("{key} {}", player.identity()))
    }

    fn of(&self, whose: &str) -> Maps {
        let dir = self.root.join(&blake3::hash(whose.as_bytes()).to_hex()[..16]);
        Maps { dir, quota: Arc::clone(&self.quota) }
    }
}

impl MapShelf for Maps {
    fn open(&self, id: u64) -> Box<dyn MapStore> {
        let (dir, quota) = (self.dir.join(format!("{id:016x}")), Arc::clone(&self.quota));
        Box::new(MapFolder { marks: TomlFile::new(dir.join(MARKS_FILE)), dir, quota })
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
        match fs::read(&path) {
            Ok(bytes) => {
                Ok(image::load_from_memory(&bytes).ok().map(image::DynamicImage::into_rgba8))
            }
            // It has made room for others.
            Err(cause) if cause.kind() == ErrorKind::NotFound => Ok(None),
            Err(cause) => Err(Report::FileUnreadable(format!("{}: {cause}", path.display()))),
        }
    }

    /// It is not synced, since a frame must not wait for the disk.
    fn write_tile(&self, at: IVec2, picture: &RgbaImage) -> Result<(), Report> {
        let path = self.tile_path(at);
        let write = || -> Result<()> {
            let (mut bytes, new) = (Cursor::new(Vec::new()), path.with_extension("new"));
            picture.write_to(&mut bytes, ImageFormat::Png)?;
            fs::create_dir_all(&self.dir)?;
            fs::write(&new, bytes.get_ref())?;
            fs::rename(new, &path)?;
            self.quota.note_written(bytes.get_ref().len() as u64);
            Ok(())
        };
        write().map_err(|cause| Report::FileNotSaved(format!("{}: {cause}", path.display())))
    }

    fn read_marks(&mut self) -> Result<Marks, Report> {
        Ok(self.marks.read()?.unwrap_or_default())
    }

    fn write_marks(&self, marks: &Marks) -> Result<(), Report> {
        self.marks.write(marks).inspect(|()| self.quota.note_written(0))
    }
}

#[cfg(test)]
mod tests {
    use loam_ui::Waypoint;

    use super::*;

    #[test]
    fn a_map_comes_back_only_for_its_own_server_and_dimension() {
        let root = tempfile::tempdir().unwrap();
        let open = |whose, id| AllMaps::new(root.path().to_owned()).of(whose).open(id);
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

    #[test]
    fn past_a_limit_the_oldest_pictures_go_and_waypoints_stay() {
        let root = tempfile::tempdir().unwrap();
        let limits =
            Limits { bytes_max: 8 * 4096, server_bytes_max: 5 * 4096, unchecked_bytes_max: 0 };
        let maps = AllMaps::within(root.path().to_owned(), limits);
        let tiles = |whose| {
            let mut found =
                Vec::from_iter(maps.of(whose).open(1).list_tiles().iter().map(|it| it.x));
            found.sort();
            found
        };
        let mut clock = std::time::UNIX_EPOCH;
        let mut explore = |whose, count| {
            for x in 0..count {
                let map = maps.of(whose);
                map.open(1).write_tile(IVec2::new(x, 0), &RgbaImage::new(1, 1)).unwrap();
                maps.quota.wait();
                clock += std::time::Duration::from_secs(1);
                let path = map.dir.join(format!("{:016x}/{x},0.png", 1));
                fs::File::options().write(true).open(path).unwrap().set_modified(clock).unwrap();
            }
        };
        let marks = Marks {
            waypoints: vec![Waypoint { name: "home".into(), x: 1, z: 2 }],
            ..Marks::default()
        };
        maps.of("home").open(1).write_marks(&marks).unwrap();
        maps.quota.wait();
        let path = maps.of("home").dir.join(format!("{:016x}/{MARKS_FILE}", 1));
        let file = fs::File::options().write(true).open(path).unwrap();
        file.set_modified(std::time::UNIX_EPOCH).unwrap();

        explore("home", 2);
        explore("greedy", 9);
        assert_eq!((tiles("home"), tiles("greedy")), (vec![0, 1], vec![4, 5, 6, 7, 8]));
        explore("new", 3);
        assert_eq!(["home", "greedy", "new"].map(|it| tiles(it).len()), [0, 4, 3]);
        let mut home = maps.of("home").open(1);
        assert_eq!((home.read_marks(), home.read_tile(IVec2::ZERO)), (Ok(marks), Ok(None)));
    }
}
