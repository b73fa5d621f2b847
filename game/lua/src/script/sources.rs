//! The files of `lua/`, which are part of the program.

use include_dir::{Dir, include_dir};

static SOURCES: Dir = include_dir!("$CARGO_MANIFEST_DIR/lua");

pub(super) const BOOT: &str = include_str!("../../lua/boot.lua");

pub(super) fn find(name: &str) -> Option<&'static str> {
    SOURCES.get_file(format!("{name}.lua"))?.contents_utf8()
}
