//! The game's data, embedded in the program: node definitions, the dressing of the land, and media.

mod land;
mod nodes;
mod source;

use include_dir::{Dir, include_dir};
use loam_mapgen::Dressing;
use loam_voxel::NodeDef;

use self::source::Source;

static CONTENT: Dir = include_dir!("$CARGO_MANIFEST_DIR/content");
static MEDIA: [Dir; 2] =
    [include_dir!("$CARGO_MANIFEST_DIR/textures"), include_dir!("$CARGO_MANIFEST_DIR/locale")];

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

/// Every file that clients are sent, by bare name, such as `stone.png` or `en.ftl`.
pub fn media() -> Vec<(String, &'static [u8])> {
    let mut media: Vec<_> = MEDIA
        .iter()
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
