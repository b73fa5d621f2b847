//! What is printed on the keys. No system tells that before a key is pressed, so the layout is guessed
//! from the locale, and then from the first letters that are typed.

use rustc_hash::FxHashMap;

use crate::Key;

type Layout = &'static [(&'static str, char)];

/// How each differs from QWERTY.
const AZERTY: Layout = &[("KeyQ", 'a'), ("KeyW", 'z'), ("KeyA", 'q'), ("KeyZ", 'w'), ("KeyM", ',')];
const QWERTZ: Layout = &[("KeyY", 'z'), ("KeyZ", 'y')];
/// Keyboards for other scripts have the Latin letters printed on them too.
const LAST_LATIN: char = '\u{24f}';

pub(crate) struct Keycaps {
    guess: Layout,
    pressed: FxHashMap<Key, char>,
}

impl Keycaps {
    pub(crate) fn new(locale: &str) -> Self {
        let mut parts = locale.split(['-', '_', '.']);
        let guess = match (parts.next(), parts.next()) {
            (Some("de" | "cs" | "sk" | "hu" | "sl" | "hr"), _) | (_, Some("CH")) => QWERTZ,
            (Some("fr"), Some("FR") | None) | (_, Some("BE")) => AZERTY,
            _ => &[],
        };
        Self { guess, pressed: FxHashMap::default() }
    }

    pub(crate) fn note(&mut self, key: Key, keycap: char) {
        if keycap > LAST_LATIN || keycap.is_control() || key.0.starts_with("Digit") {
            return;
        }
        let keycap = keycap.to_ascii_lowercase();
        if let Some(layout) = [AZERTY, QWERTZ].into_iter().find(|it| it.contains(&(&key.0, keycap)))
        {
            self.guess = layout;
        } else if self.guess.iter().any(|&(name, _)| name == key.0) {
            self.guess = &[];
        }
        self.pressed.insert(key, keycap);
    }

    pub(crate) fn of(&self, key: &Key) -> Option<char> {
        let guessed = || self.guess.iter().find(|&&(name, _)| name == key.0).map(|&(_, it)| it);
        self.pressed.get(key).copied().or_else(guessed)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_layout_is_guessed_from_the_locale_until_a_key_says_otherwise() {
        let (forward, left) = (Key::new("KeyW"), Key::new("KeyA"));
        let mut french = Keycaps::new("fr_FR.UTF-8");
        assert_eq!(french.of(&forward), Some('z'));
        french.note(left.clone(), 'a');
        assert_eq!(french.of(&forward), None);

        let mut abroad = Keycaps::new("en-US");
        abroad.note(left, 'Q');
        abroad.note(forward.clone(), 'ц');
        assert_eq!(abroad.of(&forward), Some('z'));
    }
}
