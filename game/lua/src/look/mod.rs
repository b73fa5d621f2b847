//! Turns Luanti's ways of describing what players see into the engine's: texts, textures, nodes and forms.
//!
//! Nothing here knows a world or a Lua state. The parsers take any text, and never fail.

mod colour;
mod drawtypes;
mod formspec;
mod nodes;
mod own_pictures;
mod text;
mod texture;

pub(crate) use self::{
    formspec::{Formspec, Lookup},
    nodes::{NodeLook, TileLook},
    own_pictures::own_pictures,
    text::coloured_text,
    texture::picture_name,
};

/// Runs every parser on `text`, for the fuzzer. Returns the name of the picture that it stands for, and the form.
#[doc(hidden)]
pub fn parse_all(text: &str) -> (String, loam_protocol::Form) {
    struct Plain;
    impl Lookup for Plain {
        fn translate(&mut self, text: String) -> String {
            text
        }

        fn stack(&mut self, item: &str) -> Option<loam_items::Stack> {
            Some(loam_items::Stack::new(item, 1))
        }
    }
    (picture_name(text), Formspec::parse("", text, "", &mut Plain).0)
}

/// Splits where the separator has no backslash before it.
fn split(text: &str, separator: char) -> impl Iterator<Item = &str> {
    let mut is_escaped = false;
    text.split(move |next| {
        let was_escaped = is_escaped;
        is_escaped = !was_escaped && next == '\\';
        !was_escaped && next == separator
    })
}

fn unescape(text: &str) -> String {
    let mut is_escaped = false;
    let is_kept = |&next: &char| {
        is_escaped = !is_escaped && next == '\\';
        !is_escaped
    };
    text.chars().filter(is_kept).collect()
}

/// As much of the text as is a number, or 0. It is never absurd.
fn number(text: &str) -> f32 {
    let text = text.trim();
    let end = text
        .find(|it: char| !it.is_ascii_digit() && !"+-.eE".contains(it))
        .unwrap_or(text.len())
        .min(32);
    let value = (1..=end).rev().find_map(|end| text[..end].parse::<f32>().ok());
    value.unwrap_or(0.0).clamp(-1e7, 1e7)
}

/// So many numbers, with 0 for those that are missing.
fn numbers<const N: usize>(text: &str, separator: char) -> [f32; N] {
    let mut parts = text.split(separator);
    [(); N].map(|()| parts.next().map_or(0.0, number))
}
