//! Finding the package in an unpacked archive or a folder.

use std::{
    fs,
    path::{Path, PathBuf},
};

use anyhow::{Result, bail, ensure};
use walkdir::WalkDir;

use crate::{Kind, installed::folder_name, subfolders};

/// How many folders may be wrapped around a package.
const WRAPPERS_MAX: usize = 4;
const NAME_CHARS_MAX: usize = 60;

pub(super) struct Found {
    pub(super) kind: Kind,
    /// Fit for a folder.
    pub(super) name: String,
    pub(super) dir: PathBuf,
}

/// `name` stands for that of `top`.
pub(super) fn identify(top: &Path, name: &str, expected: Option<Kind>) -> Result<Found> {
    let (mut dir, mut name) = (top.to_owned(), name.to_owned());
    let marked = |dir: &Path| Kind::ALL.into_iter().find(|kind| kind.is_marked(dir));
    for _ in 0..WRAPPERS_MAX {
        match &subfolders(&dir)[..] {
            [only] if marked(&dir).is_none() && (marked(only).is_some() || !has_pictures(&dir)) => {
                (dir, name) = (only.clone(), folder_name(only));
            }
            _ => break,
        }
    }
    let kind = match marked(&dir) {
        Some(kind) => kind,
        None if is_texture_pack(&dir) => Kind::TexturePack,
        None => bail!(
            "it is no game, mod or texture pack: it has no game.conf, init.lua, modpack.conf or \
             texture_pack.conf at its top"
        ),
    };
    if let Some(expected) = expected {
        ensure!(kind == expected, "the download is a {kind}, and not a {expected}");
    }
    let about = kind.read_conf(&dir);
    // A game's `name` is its title.
    let stated = about.text("name").filter(|_| kind != Kind::Game);
    let name = folder_safe(stated.unwrap_or_else(|| without_version(&name)));
    ensure!(!name.is_empty(), "its name has no letter or digit");
    Ok(Found { kind, name, dir })
}

/// A pack need not have a file that says so. It has pictures, and no code.
fn is_texture_pack(dir: &Path) -> bool {
    let files = || WalkDir::new(dir).max_depth(3).into_iter().flatten().map(|it| it.into_path());
    files().any(|it| has_extension(&it, "png")) && !files().any(|it| has_extension(&it, "lua"))
}

fn has_pictures(dir: &Path) -> bool {
    fs::read_dir(dir).into_iter().flatten().flatten().any(|it| has_extension(&it.path(), "png"))
}

fn has_extension(path: &Path, extension: &str) -> bool {
    path.extension().is_some_and(|it| it.eq_ignore_ascii_case(extension))
}

/// Code hosts name an archive's folder like `mesecons-master` or `mesecons-v1.2`.
fn without_version(name: &str) -> &str {
    let is_version = |rest: &str| {
        ["master", "main"].contains(&rest)
            || rest.trim_start_matches('v').starts_with(|it: char| it.is_ascii_digit())
                && rest.contains('.')
    };
    let dash = name.match_indices('-').find(|&(at, _)| at > 0 && is_version(&name[at + 1..]));
    dash.map_or(name, |(at, _)| &name[..at])
}

fn folder_safe(name: &str) -> String {
    let letters = name.chars().flat_map(char::to_lowercase).take(NAME_CHARS_MAX);
    let name = String::from_iter(letters.map(|it| if it.is_alphanumeric() { it } else { '_' }));
    if name.contains(char::is_alphanumeric) { name } else { String::new() }
}
