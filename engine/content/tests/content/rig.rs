use std::{
    fs,
    io::{Cursor, Write},
    ops::ControlFlow,
    path::{Path, PathBuf},
};

use anyhow::Result;
use loam_content::{Installer, Library, Package, Progress};
use tempfile::TempDir;
use zip::{ZipWriter, write::SimpleFileOptions};

pub(crate) const UNWATCHED: Progress<'static> = &|_| ControlFlow::Continue(());

/// A folder with Loam's data folder in `data`, and one of Luanti's in `luanti`.
pub(crate) struct Rig {
    dir: TempDir,
    pub(crate) data: PathBuf,
}

impl Rig {
    pub(crate) fn new() -> Self {
        let dir = TempDir::new().expect("there is a folder for temporary files");
        Self { data: dir.path().join("data"), dir }
    }

    pub(crate) fn path(&self, inner: &str) -> PathBuf {
        self.dir.path().join(inner)
    }

    pub(crate) fn write(&self, inner: &str, content: impl AsRef<[u8]>) -> PathBuf {
        let path = self.path(inner);
        fs::create_dir_all(path.parent().expect("it is in a folder")).expect("the folder is made");
        fs::write(&path, content).expect("the file is written");
        path
    }

    #[track_caller]
    pub(crate) fn read(&self, inner: &str) -> String {
        fs::read_to_string(self.path(inner)).expect("the file is there")
    }

    pub(crate) fn library(&self) -> Library {
        Library::scan_only(&self.data, &[self.path("luanti")])
    }

    pub(crate) fn installer(&self) -> Installer<'_> {
        Installer { data: &self.data, progress: UNWATCHED }
    }

    pub(crate) fn install_zip(&self, name: &str, bytes: &[u8]) -> Result<Package> {
        self.installer().install_path(&self.write(name, bytes))
    }

    /// Every file but the zips, the lock and the stamps.
    pub(crate) fn files(&self) -> Vec<String> {
        let walk = walkdir::WalkDir::new(&self.dir).sort_by_file_name().into_iter().flatten();
        let files = walk.filter(|it| !it.file_type().is_dir());
        let name =
            |path: &Path| Some(path.strip_prefix(&self.dir).ok()?.to_str()?.replace('\\', "/"));
        let names = files.filter_map(|it| name(it.path()));
        names
            .filter(|it| {
                !it.ends_with(".zip") && !it.ends_with("/lock") && !it.contains("/stamps/")
            })
            .collect()
    }
}

pub(crate) fn zip_of(files: &[(&str, &str)]) -> Vec<u8> {
    let mut writer = ZipWriter::new(Cursor::new(Vec::new()));
    for (name, text) in files {
        writer.start_file(*name, SimpleFileOptions::default()).expect("the name is new");
        writer.write_all(text.as_bytes()).expect("it is in memory");
    }
    writer.finish().expect("it is in memory").into_inner()
}

#[track_caller]
pub(crate) fn assert_fails<T>(outcome: Result<T>, cause: &str) {
    let message =
        format!("{:#}", outcome.err().unwrap_or_else(|| panic!("no failure for {cause}")));
    assert!(message.contains(cause) && !message.contains(char::is_control), "{message:?}");
}
