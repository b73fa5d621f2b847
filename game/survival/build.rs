//! Rebuilds the crate when an embedded file is changed, added or removed.

fn main() {
    for folder in ["content", "locale", "textures"] {
        println!("cargo::rerun-if-changed={folder}");
    }
}
