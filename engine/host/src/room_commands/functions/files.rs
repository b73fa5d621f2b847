//! Reading a world's command functions, and those of its packs, from disk.

use std::{
    fs::{self, File},
    io::{self, Read},
    path::Path,
};

use loam_protocol::Text;

const FOLDER: &str = "functions";
const EXTENSION: &str = "loamfn";
/// Files and folders, in the world and all its packs together. The rest are not read.
const ENTRIES_MAX: usize = 8192;
/// This limit also ends a symbolic link that leads in a circle.
const FOLDER_DEPTH_MAX: usize = 8;
const FILE_BYTES_MAX: u64 = 128 << 10;
const TOTAL_BYTES_MAX: usize = 4 << 20;

#[derive(Default)]
pub(crate) struct FunctionFiles {
    /// The packs' files in order of folder name, and then the world's own.
    pub(super) files: Vec<FunctionFile>,
    pub(super) errors: Vec<FunctionError>,
    entries: usize,
    bytes: usize,
}

pub(super) struct FunctionFile {
    /// `PACK:FOLDER/NAME`, in lower case. The world's own have no `PACK:`.
    pub(super) name: String,
    /// From the world's folder, so that it tells players nothing about the machine.
    pub(super) path: String,
    pub(super) text: String,
}

/// `FILE:LINE:`, and then what is wrong there.
pub(crate) type FunctionError = [Text; 2];

pub(super) fn error_at(path: &str, line: Option<usize>, cause: Text) -> FunctionError {
    let line = line.map(|line| format!("{line}:")).unwrap_or_default();
    [Text::plain(format!("{path}:{line}")), cause]
}

impl FunctionFiles {
    /// `data` is the server's folder, whose packs every world has.
    pub(crate) fn read(world: &Path, data: Option<&Path>) -> Self {
        let mut all = Self::default();
        for home in data.into_iter().filter(|&it| it != world).chain([world]) {
            for pack in all.list(home, "packs") {
                let folder = format!("packs/{pack}");
                let is_replaced = home != world && world.join(&folder).exists();
                if home.join(&folder).is_dir() && !is_replaced {
                    all.read_folder(home, &format!("{folder}/{FOLDER}"), &format!("{pack}:"), 0);
                }
            }
        }
        all.read_folder(world, FOLDER, "", 0);
        all
    }

    fn read_folder(&mut self, world: &Path, folder: &str, prefix: &str, depth: usize) {
        if depth > FOLDER_DEPTH_MAX {
            let cause = Text::key("function-folder-deep").with("max", FOLDER_DEPTH_MAX);
            return self.errors.push(error_at(folder, None, cause));
        }
        for entry in self.list(world, folder) {
            let (path, (stem, extension)) =
                (format!("{folder}/{entry}"), entry.rsplit_once('.').unwrap_or_default());
            if world.join(&path).is_dir() {
                self.read_folder(world, &path, &format!("{prefix}{entry}/"), depth + 1);
            } else if extension.eq_ignore_ascii_case(EXTENSION) && self.bytes <= TOTAL_BYTES_MAX {
                let name = format!("{prefix}{stem}").to_lowercase();
                match self.read_file(world, &path, &name) {
                    Ok(text) => self.files.push(FunctionFile { name, path, text }),
                    Err((line, cause)) => self.errors.push(error_at(&path, line, cause)),
                }
            }
        }
    }

    fn read_file(
        &mut self,
        world: &Path,
        path: &str,
        name: &str,
    ) -> Result<String, (Option<usize>, Text)> {
        let (file, mut bytes) = (world.join(path), Vec::new());
        if name.contains(char::is_whitespace) {
            return Err((None, Text::key("function-bad-name").with("name", name)));
        }
        if let Some(twin) = self.files.iter().find(|it| it.name == name) {
            return Err((
                None,
                Text::key("function-twice").with("name", name).with("file", &twin.path),
            ));
        }
        // Opening a pipe would wait for ever.
        if !file.is_file() {
            return Err((None, Text::key("function-not-file")));
        }
        let read =
            File::open(file).and_then(|it| it.take(FILE_BYTES_MAX + 1).read_to_end(&mut bytes));
        self.bytes += read.map_err(|cause| (None, Text::plain(cause.to_string())))?;
        if bytes.len() as u64 > FILE_BYTES_MAX || self.bytes > TOTAL_BYTES_MAX {
            let cause = Text::key("function-file-large").with("each", FILE_BYTES_MAX >> 10);
            return Err((None, cause.with("all", TOTAL_BYTES_MAX >> 10)));
        }
        let unix = |text: String| text.replace("\r\n", "\n").replace('\r', "\n");
        String::from_utf8(bytes).map(unix).map_err(|it| {
            let lines = it.as_bytes()[..it.utf8_error().valid_up_to()].split(|&byte| byte == b'\n');
            (Some(lines.count()), Text::key("function-not-utf8"))
        })
    }

    /// In order of name, without the dot files that editors and archivers leave.
    fn list(&mut self, world: &Path, folder: &str) -> Vec<String> {
        let Some(room) = ENTRIES_MAX.checked_sub(self.entries) else { return Vec::new() };
        let name =
            |entry: io::Result<fs::DirEntry>| Ok(entry?.file_name().to_string_lossy().into_owned());
        let names: io::Result<Vec<_>> =
            fs::read_dir(world.join(folder)).and_then(|it| it.take(room + 1).map(name).collect());
        self.entries += names.as_ref().map_or(0, Vec::len);
        let cause = match names {
            Ok(names) if names.len() > room => {
                Text::key("function-files-many").with("max", ENTRIES_MAX)
            }
            Ok(mut names) => {
                names.retain(|name| !name.starts_with('.'));
                names.sort_by_cached_key(|name| (name.to_lowercase(), name.clone()));
                return names;
            }
            Err(cause) if cause.kind() == io::ErrorKind::NotFound => return Vec::new(),
            Err(cause) => Text::plain(cause.to_string()),
        };
        self.errors.push(error_at(folder, None, cause));
        Vec::new()
    }
}
