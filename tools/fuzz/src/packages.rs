//! Installing a mod from a zip, and reading what it says of itself.

use std::{
    fs,
    io::{Cursor, Write},
    ops::ControlFlow,
};

use anyhow::{Result, ensure};
use fastrand::Rng;
use loam_content::{Installer, Kind, Library};
use zip::{ZipWriter, write::SimpleFileOptions};

use crate::{garble, looks::garbled_text};

const FILES: [(&str, &str); 5] = [
    ("pack/gems/init.lua", "-- Gems"),
    (
        "pack/gems/mod.conf",
        "name = gems\ndepends = default, stairs\ndescription = \"\"\"\nShiny\n\"\"\"\n",
    ),
    ("pack/gems/LICENSE", "MIT License"),
    ("pack/modpack.conf", "name = pack\nrelease = 12\n"),
    (
        "pack/gems/settingtypes.txt",
        "[*Gems]\n# How many\ngems.count (Count (all)) int 4 0 9\nshine (Shine) float 0.5\n\
        cut (Cut) enum round round,square\non (On) bool true\nat (At) v3f (1, 2, 3)\nkinds (Kinds) flags a a,b",
    ),
];

pub(crate) fn packages(rng: &mut Rng) -> Result<bool> {
    let mut zip = ZipWriter::new(Cursor::new(Vec::new()));
    for (name, text) in FILES {
        let name = match rng.u8(..16) {
            0 => garbled_text(rng, name),
            1 => name.replacen(
                '/',
                garble::pick::<&str>(rng, &["/../../../../", "\\..\\..\\", "//"]),
                1,
            ),
            _ => name.to_owned(),
        };
        let text = if rng.bool() { garbled_text(rng, text) } else { text.to_owned() };
        if name.len() < 4096 && zip.start_file(name, SimpleFileOptions::default()).is_ok() {
            zip.write_all(text.as_bytes())?;
        }
    }
    let zip = zip.finish()?.into_inner();
    let dir = tempfile::tempdir()?;
    let (file, data) = (dir.path().join("pack.zip"), dir.path().join("data"));
    fs::write(&file, if rng.u8(..4) == 0 { garble::bytes(rng, &zip) } else { zip })?;
    let is_installed = Installer { data: &data, progress: &|_| ControlFlow::Continue(()) }
        .install_path(&file)
        .is_ok();
    let is_own = |it: &fs::DirEntry| [&file, &data].contains(&&it.path());
    ensure!(
        fs::read_dir(dir.path())?.flatten().all(|it| is_own(&it)),
        "a file was written outside the data folder"
    );
    for package in Library::scan_only(&data, &[]).of_kind(Kind::Mod) {
        std::hint::black_box((package.settings(), package.depends()));
    }
    Ok(is_installed)
}
