//! The game's data, embedded in the program: node definitions, the dressing of the land, models
//! and media.

mod land;
mod nodes;
mod source;

use include_dir::{Dir, include_dir};
use loam_mapgen::Dressing;
use loam_protocol::Model;
use loam_voxel::NodeDef;

use self::source::Source;

static CONTENT: Dir = include_dir!("$CARGO_MANIFEST_DIR/content");
static LOCALE: Dir = include_dir!("$CARGO_MANIFEST_DIR/locale");
static SKINS: Dir = include_dir!("$CARGO_MANIFEST_DIR/skins");
static SOUNDS: Dir = include_dir!("$CARGO_MANIFEST_DIR/sounds");
static TEXTURES: Dir = include_dir!("$CARGO_MANIFEST_DIR/textures");

/// Every node, in the order of the creative palette.
pub fn nodes() -> Vec<NodeDef> {
    nodes::load(&sources("presets"), &sources("nodes"))
        .unwrap_or_else(|error| panic!("the embedded content is faulty: {error}"))
}

/// The biomes, ores, decorations and caves of the overworld.
pub fn dressing() -> Dressing {
    land::load(&sources("land"))
        .unwrap_or_else(|error| panic!("the embedded content is faulty: {error}"))
}

/// One for each file of `content/models/`.
pub fn models() -> Vec<Model> {
    let models: Result<_, _> = sources("models").iter().map(Source::parse).collect();
    models.unwrap_or_else(|error| panic!("the embedded content is faulty: {error}"))
}

/// The textures that a player may wear, such as `skin_rowan.png`.
pub fn skins() -> Vec<String> {
    let mut skins: Vec<_> =
        SKINS.files().map(|file| file.path().to_string_lossy().into_owned()).collect();
    skins.sort_unstable();
    skins
}

/// Every file that clients are sent, by bare name, such as `stone.png` or `en.ftl`.
pub fn media() -> Vec<(String, &'static [u8])> {
    let mut media: Vec<_> = [&LOCALE, &SKINS, &SOUNDS, &TEXTURES]
        .into_iter()
        .flat_map(Dir::files)
        .map(|file| (file.path().to_string_lossy().into_owned(), file.contents()))
        .collect();
    media.sort_unstable();
    media
}

/// The files of one folder of `content/`, by name.
fn sources(folder: &str) -> Vec<Source<'static>> {
    let files = CONTENT.get_dir(folder).into_iter().flat_map(Dir::files);
    let mut sources: Vec<_> = files
        .map(|file| Source {
            path: file.path(),
            text: file.contents_utf8().expect("the embedded content is UTF-8"),
        })
        .collect();
    sources.sort_unstable_by_key(|source| source.path);
    sources
}
