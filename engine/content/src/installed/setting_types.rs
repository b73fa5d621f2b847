//! `settingtypes.txt`, in which a game or a mod describes its settings.

use std::{ops::RangeInclusive, path::Path};

use loam_protocol::clean_line;

use super::{DESCRIPTION_CHARS_MAX, TITLE_CHARS_MAX, read_text};

#[derive(Clone, Debug, PartialEq)]
pub struct Setting {
    pub key: String,
    pub title: String,
    pub description: String,
    /// The last heading above it, if there is one.
    pub section: String,
    pub default: String,
    pub kind: SettingType,
}

#[derive(Clone, Debug, PartialEq)]
pub enum SettingType {
    Bool,
    Int(RangeInclusive<f64>),
    Float(RangeInclusive<f64>),
    Enum(Vec<String>),
    /// Also paths, flags, vectors and noises.
    Text,
}

impl Setting {
    /// Those of the game or mod in that folder. As in Luanti, a line that makes no sense is passed over.
    pub(super) fn read_all(dir: &Path) -> Vec<Self> {
        let (mut settings, mut section, mut comment) = (Vec::new(), String::new(), Vec::new());
        let text = read_text(&dir.join("settingtypes.txt"));
        for line in text.lines().map(str::trim) {
            if let Some(text) = line.strip_prefix('#') {
                comment.push(text.trim());
                continue;
            }
            let description = clean_line(&comment.join(" "), DESCRIPTION_CHARS_MAX);
            comment.clear();
            match line.strip_prefix('[').and_then(|rest| rest.split_once(']')) {
                Some((name, _)) => section = clean_line(name.trim_matches('*'), TITLE_CHARS_MAX),
                None => settings.extend(parse(line, &section, description)),
            }
        }
        settings
    }
}

/// Reads `key (Title) [context] type default limits`, where the context is optional.
fn parse(line: &str, section: &str, description: String) -> Option<Setting> {
    let (key, rest) = line.split_once('(')?;
    let key = key.trim();
    let is_key = key.chars().all(|it| it.is_ascii_alphanumeric() || "_-.:".contains(it));
    if key.is_empty() || !is_key || key.starts_with("secure.") {
        return None;
    }
    // The title may have brackets of its own, so it ends at the first that a type follows.
    let (title, (kind, default)) = rest
        .match_indices(')')
        .take(TITLE_CHARS_MAX)
        .find_map(|(at, _)| Some((&rest[..at], parse_type(rest[at + 1..].trim_start())?)))?;
    let title = Some(clean_line(title, TITLE_CHARS_MAX)).filter(|it| !it.is_empty());
    Some(Setting {
        key: key.to_owned(),
        title: title.unwrap_or_else(|| key.to_owned()),
        description,
        section: section.to_owned(),
        default: clean_line(default, usize::MAX),
        kind,
    })
}

fn parse_type(text: &str) -> Option<(SettingType, &str)> {
    let text = text.strip_prefix('[').and_then(|it| it.split_once(']')).map_or(text, |it| it.1);
    let (name, arguments) = first_word(text);
    let (default, limits) = first_word(arguments);
    let range = || {
        let mut limits = limits.split_whitespace().map(|it| it.parse::<f64>().ok());
        let mut next = |or| limits.next().flatten().filter(|it| it.is_finite()).unwrap_or(or);
        next(f64::NEG_INFINITY)..=next(f64::INFINITY)
    };
    Some(match name {
        "bool" => (SettingType::Bool, default),
        "int" => (SettingType::Int(range()), default),
        "float" => (SettingType::Float(range()), default),
        "enum" if !limits.is_empty() => {
            let values = limits.split(',').map(|it| clean_line(it, TITLE_CHARS_MAX));
            (SettingType::Enum(values.collect()), default)
        }
        // A single list is that of the possible flags.
        "flags" => (SettingType::Text, if limits.is_empty() { "" } else { default }),
        "string" | "path" | "filepath" | "v3f" | "noise_params_2d" | "noise_params_3d" => {
            (SettingType::Text, arguments)
        }
        _ => return None,
    })
}

fn first_word(text: &str) -> (&str, &str) {
    let text = text.trim();
    text.split_once(char::is_whitespace).map_or((text, ""), |(word, rest)| (word, rest.trim()))
}
