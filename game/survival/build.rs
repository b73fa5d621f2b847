//! Rebuilds the crate when an embedded file is changed, added or removed.

fn main() {
    for folder in ["content", "locale", "skins", "sounds", "textures"] {
        println!("cargo::rerun-if-changed={folder}");
    }
}
