//! `style[]` and `style_type[]`.

use std::collections::BTreeMap;

use loam_protocol::{ButtonLook, CANVAS_FONT_POINTS, Colour, Font, Picture};

use super::{is_yes, options};
use crate::look::{colour::colour, number, picture_name, split};

const HOVERED: u8 = 1;
const PRESSED: u8 = 2;
const FOCUSED: u8 = 4;
/// Further selectors of one style are ignored, and so are further properties of one selector.
const SELECTORS_MAX: usize = 256;
const PROPERTIES_MAX: usize = 32;
const VALUE_BYTES_MAX: usize = 2048;

type Properties = BTreeMap<String, String>;

/// By whether the selector is a type, its name, and the states that it needs.
#[derive(Default)]
pub(super) struct Styles(BTreeMap<(bool, String), BTreeMap<u8, Properties>>);

/// What holds for one element in one state.
#[derive(Clone, Default)]
pub(super) struct Style {
    /// The element's name in the formspec.
    pub(super) name: String,
    properties: Properties,
}

impl Styles {
    pub(super) fn add(&mut self, is_type: bool, selectors: &str, properties: &[&str]) {
        let properties = Vec::from_iter(
            options(properties)
                .filter(|(name, value)| name.len() + value.len() <= VALUE_BYTES_MAX)
                .take(PROPERTIES_MAX),
        );
        for selector in split(selectors, ',').take(SELECTORS_MAX) {
            let (name, states) = selector.trim().split_once(':').unwrap_or((selector.trim(), ""));
            let flags = [("hovered", HOVERED), ("pressed", PRESSED), ("focused", FOCUSED)];
            let needed = flags
                .iter()
                .filter(|(state, _)| states.contains(state))
                .map(|(_, flag)| flag)
                .sum::<u8>();
            let by_state = self.0.entry((is_type, name.to_owned())).or_default();
            for (property, value) in &properties {
                let suffixed = [("_hovered", HOVERED), ("_pressed", PRESSED)]
                    .into_iter()
                    .find_map(|(end, flag)| Some((property.strip_suffix(end)?, flag)));
                let (property, state) = suffixed.unwrap_or((property, 0));
                let known = by_state.entry(needed | state).or_default();
                if known.len() < PROPERTIES_MAX || known.contains_key(property) {
                    known.insert(property.to_owned(), value.clone());
                }
            }
        }
    }

    /// `types` are the element's, the most general first.
    pub(super) fn of(&self, types: &[&str], name: &str) -> Style {
        self.in_state(types, name, 0)
    }

    fn in_state(&self, types: &[&str], name: &str, state: u8) -> Style {
        let selectors = [(true, "*"), (false, "*")]
            .into_iter()
            .chain(types.iter().map(|&it| (true, it)))
            .chain([(false, name)]);
        let found = Vec::from_iter(
            selectors.filter_map(|(is_type, name)| self.0.get(&(is_type, name.to_owned()))),
        );
        let active = (0..=state).filter(|needed| needed & state == *needed);
        let layers = active
            .flat_map(|needed| found.iter().filter_map(move |by_state| by_state.get(&needed)));
        Style {
            name: name.to_owned(),
            properties: layers
                .flatten()
                .map(|(name, value)| (name.clone(), value.clone()))
                .collect(),
        }
    }

    pub(super) fn button(&self, types: &[&str], name: &str) -> [ButtonLook; 3] {
        let rest = self.of(types, name).colour("bgcolor");
        [(0, 1.0), (HOVERED, 1.25), (HOVERED | PRESSED, 0.85)].map(|(state, light)| {
            let style = self.in_state(types, name, state);
            // A tint that the state does not change is made lighter or darker.
            let lit = |tint: Colour| {
                std::array::from_fn(|n| {
                    (f32::from(tint[n]) * if n < 3 && Some(tint) == rest { light } else { 1.0 })
                        as u8
                })
            };
            let (ground, [x, y, ..]) = (
                style.picture("bgimg"),
                style.rect("content_offset").unwrap_or_default().map(f32::from),
            );
            let insets = |rect: Option<[i16; 4]>| {
                let [left, top, right, bottom] = rect.unwrap_or_default().map(f32::from);
                [left, top, -right, -bottom]
            };
            let (middle, padding) = (
                insets(
                    style.rect("bgimg_middle").map(|it| [it[0], it[1], it[2].min(0), it[3].min(0)]),
                ),
                insets(style.rect("padding")),
            );
            let sink = f32::from(state & PRESSED != 0 && style.get("content_offset").is_none());
            let shift = [x + sink, y + sink, -x - sink, -y - sink];
            ButtonLook {
                has_frame: style.flag("border", true),
                tint: style.colour("bgcolor").map(lit),
                ground,
                icon: style.picture("fgimg"),
                font: style.font(),
                padding: std::array::from_fn(|side| middle[side] + padding[side] + shift[side]),
            }
        })
    }
}

impl Style {
    /// An empty value is the default.
    pub(super) fn get(&self, property: &str) -> Option<&str> {
        self.properties.get(property).map(String::as_str).filter(|it| !it.is_empty())
    }

    pub(super) fn flag(&self, property: &str, default: bool) -> bool {
        self.get(property).map_or(default, is_yes)
    }

    pub(super) fn colour(&self, property: &str) -> Option<Colour> {
        colour(self.get(property)?)
    }

    /// One, two or four values, as in CSS.
    pub(super) fn sides<T: Copy>(
        &self,
        property: &str,
        read: impl Fn(&str) -> T,
    ) -> Option<[T; 4]> {
        let values = Vec::from_iter(self.get(property)?.split(',').map(read));
        Some(std::array::from_fn(|side| values[side % values.len()]))
    }

    pub(super) fn font(&self) -> Font {
        let has = |word| self.get("font").is_some_and(|it| it.contains(word));
        let scale = self.get("font_size").map_or(1.0, |size| match size.strip_prefix('*') {
            Some(factor) => number(factor),
            None => number(size) / CANVAS_FONT_POINTS + f32::from(size.starts_with(['+', '-'])),
        });
        let colour = self.colour("textcolor").unwrap_or([255; 4]);
        Font {
            scale,
            colour,
            is_bold: has("bold"),
            is_italic: has("italic"),
            is_underlined: false,
            is_mono: has("mono"),
        }
    }

    fn rect(&self, property: &str) -> Option<[i16; 4]> {
        middle(self.get(property)?)
    }

    fn picture(&self, property: &str) -> Option<Picture> {
        Some(Picture {
            texture: picture_name(self.get(property)?),
            middle: self.rect(&format!("{property}_middle")),
        })
    }
}

/// The stretched part of a picture: one, two or four numbers.
pub(super) fn middle(text: &str) -> Option<[i16; 4]> {
    match Vec::from_iter(text.split(',').take(5).map(|it| number(it).clamp(-4096.0, 4096.0) as i16))
        [..]
    {
        _ if text.trim().is_empty() => None,
        [all] => Some([all, all, -all, -all]),
        [x, y] => Some([x, y, -x, -y]),
        [left, top, right, bottom] => Some([left, top, right, bottom]),
        _ => None,
    }
}
