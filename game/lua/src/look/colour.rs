//! A `ColorString`: `#RGB`, `#RGBA`, `#RRGGBB`, `#RRGGBBAA`, or a name that `#A` or `#AA` may follow.

use loam_protocol::Colour;

pub(super) fn colour(text: &str) -> Option<Colour> {
    colour_or_alpha(text, 255)
}

/// `alpha` serves where the text has none.
pub(super) fn colour_or_alpha(text: &str, alpha: u8) -> Option<Colour> {
    let (name, digits) = text.trim().split_once('#').unwrap_or((text.trim(), ""));
    let digits = digits
        .chars()
        .take(9)
        .map(|it| Some(it.to_digit(16)? as u8))
        .collect::<Option<Vec<_>>>()?;
    let width = if matches!((name, digits.len()), ("", 3 | 4) | (_, 1)) { 1 } else { 2 };
    let channels = digits.chunks(width).map(|it| it[0] * 16 + it[it.len() - 1]);
    let named =
        if name.is_empty() { &[][..] } else { csscolorparser::NAMED_COLORS.get(name.into())? };
    match Vec::from_iter(named.iter().copied().chain(channels))[..] {
        _ if !digits.len().is_multiple_of(width) => None,
        [red, green, blue] => Some([red, green, blue, alpha]),
        [red, green, blue, alpha] => Some([red, green, blue, alpha]),
        _ => None,
    }
}

pub(super) fn opaque([red, green, blue, _]: Colour) -> [u8; 3] {
    [red, green, blue]
}
