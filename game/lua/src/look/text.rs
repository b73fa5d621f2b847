//! Text with Luanti's escape sequences.

use loam_protocol::{Span, Text};

use super::colour::colour;

const ESCAPE: char = '\x1b';
/// After so many changes of colour, the last one stays.
const SPANS_MAX: usize = 256;

/// Keeps the colours and the line breaks, and at most `chars_max` characters. White is the colour that mods go back to,
/// and so stands for the usual one.
pub(crate) fn coloured_text(text: &str, chars_max: usize) -> Text {
    match spans(text, chars_max) {
        spans if spans.iter().any(|it| it.colour.is_some()) => Text::Coloured(spans),
        spans => Text::Plain(spans.into_iter().map(|it| it.text).collect()),
    }
}

pub(super) fn plain(text: &str, chars_max: usize) -> String {
    spans(text, chars_max).into_iter().map(|it| it.text).collect()
}

pub(super) fn spans(text: &str, mut chars_left: usize) -> Vec<Span> {
    let (mut spans, mut current) = (Vec::<Span>::new(), None);
    for (index, piece) in text.split(ESCAPE).enumerate() {
        let shown = match piece.strip_prefix('(').and_then(|it| it.split_once(')')) {
            _ if index == 0 => piece,
            Some((code, rest)) => {
                current = code
                    .strip_prefix("c@")
                    .and_then(colour)
                    .map_or(current, |it| (it != [255; 4]).then_some(it));
                rest
            }
            None => &piece[piece.ceil_char_boundary(1)..],
        };
        let is_shown = |&it: &char| {
            it == '\n'
                || !it.is_control()
                    && !matches!(it, '\u{202a}'..='\u{202e}' | '\u{2066}'..='\u{2069}')
        };
        let shown: String = shown
            .chars()
            .map(|it| if it == '\t' { ' ' } else { it })
            .filter(is_shown)
            .take(chars_left)
            .collect();
        chars_left -= shown.chars().count();
        let is_full = spans.len() == SPANS_MAX;
        match spans.last_mut() {
            Some(last) if last.colour == current || is_full => last.text += &shown,
            _ if shown.is_empty() => {}
            _ => spans.push(Span { text: shown, colour: current }),
        }
    }
    spans
}
