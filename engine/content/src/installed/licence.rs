//! The licence of a package that did not come from ContentDB.

use std::{fs, path::Path};

use loam_protocol::clean_line;

use super::{TITLE_CHARS_MAX, folder_name, read_text};

const FILE_STEMS: [&str; 3] = ["license", "licence", "copying"];
/// In lower case, each with the licence that it belongs to.
const PHRASES: [(&str, &str); 13] = [
    ("affero general public", "AGPL"),
    ("lesser general public", "LGPL"),
    ("lgpl", "LGPL"),
    ("gnu general public", "GPL"),
    ("mit license", "MIT"),
    ("permission is hereby granted, free of charge", "MIT"),
    ("apache license", "Apache"),
    ("mozilla public license", "MPL"),
    ("european union public licen", "EUPL"),
    ("redistribution and use in source and binary forms", "BSD"),
    ("attribution-sharealike", "CC BY-SA"),
    ("cc by-sa", "CC BY-SA"),
    ("cc0", "CC0"),
];

/// The first licence that the package's licence file names, and that file, since it may name more.
pub(super) fn find(dir: &Path) -> Option<String> {
    let is_licence = |path: &Path| {
        let name = folder_name(path).to_lowercase();
        FILE_STEMS.iter().any(|stem| name.starts_with(stem)) && path.is_file()
    };
    let paths = fs::read_dir(dir).ok()?.flatten().map(|entry| entry.path());
    let path = paths.filter(|path| is_licence(path)).min()?;
    let text = Vec::from_iter(read_text(&path).to_lowercase().split_whitespace()).join(" ");
    let first = PHRASES.iter().filter_map(|(phrase, name)| Some((text.find(phrase)?, name))).min();
    let file = clean_line(&folder_name(&path), TITLE_CHARS_MAX);
    Some(first.map_or(file.clone(), |(_, name)| format!("{name} ({file})")))
}
