//! The files of one pack: the bundled game, or a folder in a world's `packs/`.

use std::{
    borrow::Cow,
    collections::BTreeMap,
    fmt::Display,
    fs,
    io::{self, Read},
    panic::catch_unwind,
    path::{Path, PathBuf},
};

use fluent_bundle::FluentResource;
use include_dir::{Dir, include_dir};
use loam_media::{CLIP_FRAMES_MAX, MODEL_EXTENSIONS, Sound, decode_picture, read_model};
use loam_protocol::{MEDIA_BYTES_MAX, MEDIA_FILE_BYTES_MAX};

use super::source::{ContentError, Source};

/// More packs in one world are refused.
const PACKS_MAX: usize = 256;
/// A folder with more entries is refused.
const FOLDER_ENTRIES_MAX: usize = 4096;
/// A larger TOML file is refused.
const SOURCE_BYTES_MAX: u64 = 1 << 20;
/// The size of all packs together. The rest of what a client accepts is left to the bundled game.
const PACKS_BYTES_MAX: u64 = MEDIA_BYTES_MAX / 2;

/// The folders of `content/`.
const KINDS: [&str; 17] = [
    "presets",
    "nodes",
    "items",
    "recipes",
    "smelting",
    "drops",
    "land",
    "underworld",
    "end",
    "models",
    "creatures",
    "enchantments",
    "effects",
    "brewing",
    "trades",
    "sites",
    "advancements",
];
/// The folders beside `content/`, each with the extensions that count in it.
const MEDIA_FOLDERS: [(&str, &[&str]); 5] = [
    ("locale", &["ftl"]),
    ("meshes", &MODEL_EXTENSIONS),
    ("skins", &["png"]),
    ("sounds", &["wav", "ogg"]),
    ("textures", &["png"]),
];

static CONTENT: Dir = include_dir!("$CARGO_MANIFEST_DIR/content");
static LOCALE: Dir = include_dir!("$CARGO_MANIFEST_DIR/locale");
static SKINS: Dir = include_dir!("$CARGO_MANIFEST_DIR/skins");
static SOUNDS: Dir = include_dir!("$CARGO_MANIFEST_DIR/sounds");
static TEXTURES: Dir = include_dir!("$CARGO_MANIFEST_DIR/textures");

pub(super) type Media = BTreeMap<String, Cow<'static, [u8]>>;

#[derive(Default)]
pub(super) struct Pack {
    /// By folder of `content/`, in order of name.
    sources: BTreeMap<&'static str, Vec<Source>>,
    /// By the name that clients are sent.
    pub(super) media: Media,
    pub(super) skins: Vec<String>,
    /// What is in the folder and does not work.
    pub(super) warnings: Vec<String>,
}

impl Pack {
    pub(super) fn bundled() -> Result<Self, ContentError> {
        let name = |file: &include_dir::File| file.path().to_string_lossy().into_owned();
        let media = [&LOCALE, &SKINS, &SOUNDS, &TEXTURES].into_iter().flat_map(Dir::files);
        let mut pack = Self {
            media: media.map(|file| (name(file), file.contents().into())).collect(),
            skins: SKINS.files().map(name).collect(),
            ..Self::default()
        };
        for kind in KINDS {
            let mut files = Vec::from_iter(CONTENT.get_dir(kind).into_iter().flat_map(Dir::files));
            files.sort_unstable_by_key(|file| file.path());
            let sources = files.iter().map(|file| Source::new(file.path().into(), file.contents()));
            pack.sources.insert(kind, sources.collect::<Result<_, _>>()?);
        }
        Ok(pack)
    }

    /// Every folder in `packs`, in order of name, and an empty one that warns of the other entries.
    pub(super) fn read_all(homes: &[PathBuf]) -> Result<Vec<Self>, ContentError> {
        let mut paths = Vec::<PathBuf>::new();
        for home in homes {
            // A pack takes the place of one of its name in an earlier folder.
            let found = list(home)?;
            paths.retain(|old| found.iter().all(|new| new.file_name() != old.file_name()));
            paths.extend(found);
            if paths.iter().filter(|path| path.is_dir()).count() > PACKS_MAX {
                return Err(ContentError::in_file(home, format!("more than {PACKS_MAX} packs")));
            }
        }
        let (folders, files): (Vec<_>, Vec<_>) = paths.into_iter().partition(|path| path.is_dir());
        let mut budget = Budget(PACKS_BYTES_MAX);
        let read = folders.iter().enumerate().map(|(rank, at)| Self::read(at, rank, &mut budget));
        let (mut all, mut loose_files) = (read.collect::<Result<Vec<_>, _>>()?, Self::default());
        for path in files.iter().filter(|it| !is_for_people(it)) {
            loose_files.warn(path, "it is ignored: a pack is a folder, so unpack it");
        }
        // With no pack at all, worlds share the bundled content.
        all.extend(Some(loose_files).filter(|it| !it.warnings.is_empty()));
        Ok(all)
    }

    fn warn(&mut self, path: &Path, cause: impl Display) {
        let parts = Vec::from_iter(path.iter().map(|it| it.to_string_lossy()));
        let start = parts.iter().rposition(|it| it == "packs").unwrap_or(0);
        self.warnings.push(format!("{}: {cause}", parts[start..].join("/")));
    }

    pub(super) fn sources(&self, kind: &str) -> &[Source] {
        self.sources.get(kind).map_or(&[], Vec::as_slice)
    }

    fn read(root: &Path, rank: usize, budget: &mut Budget) -> Result<Self, ContentError> {
        let mut pack = Self::default();
        let folders = Vec::from_iter(
            ["content", "functions"].into_iter().chain(MEDIA_FOLDERS.map(|it| it.0)),
        );
        for path in list(root)? {
            if !folders.iter().any(|it| path.ends_with(it)) && !is_for_people(&path) {
                pack.warn(
                    &path,
                    format!("it is ignored: a pack has only the folders {}", folders.join(", ")),
                );
            }
        }
        for folder in list(&root.join("content"))? {
            let Some(kind) = KINDS.into_iter().find(|kind| folder.ends_with(kind)) else {
                if folder.is_dir() || extension(&folder) == "toml" {
                    let message = format!("`content` holds only the folders {}", KINDS.join(", "));
                    return Err(ContentError::in_file(&folder, message));
                }
                continue;
            };
            for path in pack.files_in(&folder, &["toml"])? {
                let bytes = budget.read(&path, SOURCE_BYTES_MAX)?;
                pack.sources.entry(kind).or_default().push(Source::new(path, &bytes)?);
            }
        }
        for (folder, extensions) in MEDIA_FOLDERS {
            for path in pack.files_in(&root.join(folder), extensions)? {
                let mut bytes = budget.read(&path, MEDIA_FILE_BYTES_MAX.into())?;
                if folder == "meshes" {
                    bytes = convert_model(&path, &bytes)?;
                } else {
                    check_format(&path, &bytes)?;
                }
                if let Err(cause) = check_decoding(&path, &bytes) {
                    pack.warn(&path, format!("players cannot see or hear it: {cause}"));
                }
                let name = media_name(&path, rank);
                pack.skins.extend((folder == "skins").then(|| name.clone()));
                pack.media.insert(name, bytes.into());
            }
        }
        Ok(pack)
    }

    /// Returns the files with one of the extensions, and warns of the rest.
    fn files_in(
        &mut self,
        folder: &Path,
        extensions: &[&str],
    ) -> Result<Vec<PathBuf>, ContentError> {
        let (files, rest): (Vec<_>, Vec<_>) =
            list(folder)?.into_iter().partition(|it| extensions.contains(&&*extension(it)));
        for path in rest.iter().filter(|it| !is_for_people(it)) {
            self.warn(
                path,
                format!("it is ignored: only .{} files count there", extensions.join(" and .")),
            );
        }
        Ok(files)
    }
}

/// Whether the file is something like a README, a licence or an editor's backup.
fn is_for_people(path: &Path) -> bool {
    let name = path.file_name().unwrap_or_default().to_string_lossy().to_lowercase();
    let is_note =
        ["", "md", "txt", "bak"].contains(&&*extension(path)) && !name.contains(".toml.txt");
    path.is_file() && (is_note || name.ends_with('~'))
}

/// Decodes only the beginning of a sound, since decoding music takes seconds.
fn check_decoding(path: &Path, bytes: &[u8]) -> Result<(), String> {
    let decode = || match extension(path).as_str() {
        "png" => decode_picture(bytes).map(drop),
        "wav" | "ogg" => Sound::open(bytes.to_vec(), CLIP_FRAMES_MAX)?.next_frames().map(drop),
        _ => Ok(()),
    };
    catch_unwind(decode).map_err(|_| "it breaks the decoder")?.map_err(|cause| cause.to_string())
}

/// The bytes that packs may still take.
struct Budget(u64);

impl Budget {
    fn read(&mut self, path: &Path, bytes_max: u64) -> Result<Vec<u8>, ContentError> {
        let error = |message: String| ContentError::in_file(path, message);
        if !path.is_file() {
            return Err(error("this is not a file".to_owned()));
        }
        let mut bytes = Vec::new();
        let read = |file: fs::File| file.take(bytes_max + 1).read_to_end(&mut bytes);
        let size = fs::File::open(path).and_then(read).map_err(|it| error(it.to_string()))? as u64;
        if size > bytes_max {
            return Err(error(format!("the file is larger than {bytes_max} bytes")));
        }
        self.0 = self.0.checked_sub(size).ok_or_else(|| {
            error(format!("the packs are larger than {PACKS_BYTES_MAX} bytes together"))
        })?;
        Ok(bytes)
    }
}

/// In order of name, without the dot files that editors and archivers leave.
fn list(folder: &Path) -> Result<Vec<PathBuf>, ContentError> {
    let error = |error: io::Error| ContentError::in_file(folder, error);
    let entries = match fs::read_dir(folder) {
        Err(error) if error.kind() == io::ErrorKind::NotFound => return Ok(Vec::new()),
        entries => entries.map_err(error)?.take(FOLDER_ENTRIES_MAX + 1),
    };
    let mut entries = entries.collect::<Result<Vec<_>, _>>().map_err(error)?;
    if entries.len() > FOLDER_ENTRIES_MAX {
        return Err(ContentError::in_file(folder, format!("more than {FOLDER_ENTRIES_MAX} files")));
    }
    entries.retain(|entry| !entry.file_name().as_encoded_bytes().starts_with(b"."));
    entries.sort_by_key(fs::DirEntry::file_name);
    Ok(entries.iter().map(fs::DirEntry::path).collect())
}

fn extension(path: &Path) -> String {
    path.extension().unwrap_or_default().to_string_lossy().to_ascii_lowercase()
}

fn media_name(path: &Path, rank: usize) -> String {
    let stem = path.file_stem().unwrap_or_default().to_string_lossy();
    match extension(path).as_str() {
        // Translations add up, and the last by name wins a key. `~` sorts after every letter.
        "ftl" => format!("~{rank:03}.{stem}.ftl"),
        extension => format!("{stem}.{extension}"),
    }
}

/// Clients read only the engine's own kind of mesh.
fn convert_model(path: &Path, bytes: &[u8]) -> Result<Vec<u8>, ContentError> {
    let error = |message| ContentError::in_file(path, message);
    let mesh = read_model(&path.to_string_lossy(), bytes)
        .map_err(|cause| error(format!("{cause:#}")))?
        .encode();
    if mesh.len() > MEDIA_FILE_BYTES_MAX as usize {
        return Err(error(format!("its mesh is larger than {MEDIA_FILE_BYTES_MAX} bytes")));
    }
    Ok(mesh)
}

/// Catches a renamed or empty file here, where its author sees it, and not on some client.
fn check_format(path: &Path, bytes: &[u8]) -> Result<(), ContentError> {
    let (format, start): (_, &[u8]) = match extension(path).as_str() {
        "png" => ("PNG", b"\x89PNG"),
        "wav" => ("WAV", b"RIFF"),
        "ogg" => ("Ogg", b"OggS"),
        _ => return check_translations(&Source::new(path.to_owned(), bytes)?),
    };
    if bytes.starts_with(start) {
        return Ok(());
    }
    Err(ContentError::in_file(path, format!("the file is not in the {format} format")))
}

/// Clients would skip a broken message silently.
fn check_translations(source: &Source) -> Result<(), ContentError> {
    let errors = FluentResource::try_new(source.text.clone()).err().map(|(_, errors)| errors);
    let first = errors.iter().flatten().next();
    first.map_or(Ok(()), |error| Err(source.error_at(error.pos.start, error)))
}
