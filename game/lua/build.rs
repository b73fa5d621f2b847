//! Has the crate built again when a file of `lua/` changes.

fn main() {
    println!("cargo::rerun-if-changed=lua");
}
