//! Translating everything that a player reads.

use std::sync::Arc;

use loam_client::Content;
use loam_items::Stack;
use loam_protocol::{LANGUAGES, Span, Text, Translator, clean_line};
use rustc_hash::FxHashMap;

use crate::{Bindings, Control, Key, keycaps::Keycaps};

/// In the order of [`LANGUAGES`].
const MESSAGES: [&str; LANGUAGES.len()] =
    [include_str!("../locale/en.ftl"), include_str!("../locale/zh-CN.ftl")];
/// A longer text is cut, so that a server cannot stall the frame with one.
const TEXT_CHARS_MAX: usize = 4096;
const NAME_CHARS_MAX: usize = 64;

pub(crate) struct Localizer {
    translator: Translator,
    locale: String,
    content: Option<Arc<Content>>,
    /// What the server calls items, ahead of its translation files.
    titles: Arc<FxHashMap<String, Text>>,
    keycaps: Keycaps,
}

impl Localizer {
    pub(crate) fn new(locale: &str) -> Self {
        let translator = translator(locale, None);
        Self {
            translator,
            locale: locale.to_owned(),
            content: None,
            titles: Arc::default(),
            keycaps: Keycaps::new(locale),
        }
    }

    pub(crate) fn set_locale(&mut self, locale: &str) {
        if self.locale != locale {
            locale.clone_into(&mut self.locale);
            self.translator = translator(locale, self.content.as_deref());
        }
    }

    /// Takes up a server's translations, in place of the last one's.
    pub(crate) fn set_content(&mut self, content: Option<&Arc<Content>>) {
        if self.content.as_ref().map(Arc::as_ptr) != content.map(Arc::as_ptr) {
            self.content = content.cloned();
            self.translator = translator(&self.locale, self.content.as_deref());
        }
    }

    pub(crate) fn set_titles(&mut self, titles: &Arc<FxHashMap<String, Text>>) {
        self.titles = Arc::clone(titles);
    }

    pub(crate) fn note_keycap(&mut self, key: Key, keycap: char) {
        self.keycaps.note(key, keycap);
    }

    pub(crate) fn text(&self, text: &Text) -> String {
        let mut translated = self.translator.translate(text);
        translated.truncate(
            translated.char_indices().nth(TEXT_CHARS_MAX).map_or(translated.len(), |(at, _)| at),
        );
        translated
    }

    /// As [`text`](Self::text), with the text's own colours.
    pub(crate) fn spans(&self, text: &Text) -> Vec<Span> {
        let Text::Coloured(spans) = text else {
            return vec![Span { text: self.text(text), colour: None }];
        };
        let mut room = TEXT_CHARS_MAX;
        let fitting = spans.iter().map_while(|span| {
            let text: String = span.text.chars().take(room).collect();
            room = room.checked_sub(text.chars().count().max(1))?;
            Some(Span { text, colour: span.colour })
        });
        fitting.collect()
    }

    /// A stack's name, and whatever lines the game has put under it.
    pub(crate) fn title(&self, stack: &Stack) -> Vec<Span> {
        let own = Text::title_of(stack).or_else(|| self.titles.get(stack.kind()).cloned());
        self.spans(&own.unwrap_or_else(|| Text::Plain(self.item(stack.kind()))))
    }

    pub(crate) fn tr(&self, key: &str) -> String {
        self.text(&Text::key(key))
    }

    /// An item without a translation goes by its technical name.
    pub(crate) fn item(&self, name: &str) -> String {
        let title =
            self.titles.get(name).and_then(|it| self.text(it).lines().next().map(str::to_owned));
        title
            .or_else(|| self.known(Text::item(name)))
            .unwrap_or_else(|| self.text(&Text::plain(name)))
    }

    /// Such as "any wood", if the game has a translation for the group.
    pub(crate) fn group(&self, name: &str) -> Option<String> {
        self.known(Text::key(format!("group-{name}")))
    }

    /// Such as "6 damage", if the game has a translation for the group.
    pub(crate) fn rating(&self, group: &str, rating: i32) -> Option<String> {
        self.known(Text::key(format!("rating-{group}")).with_count("rating", rating))
    }

    pub(crate) fn about_item(&self, name: &str) -> Option<String> {
        self.known(Text::key(format!("about-{}", name.replace(':', "-"))))
    }

    pub(crate) fn mode(&self, name: &str) -> String {
        self.named("mode", name)
    }

    /// A team, colour, faction or mode. Without a translation it goes by its technical name.
    pub(crate) fn named(&self, kind: &str, name: &str) -> String {
        self.known(Text::key(format!("{kind}-{name}"))).unwrap_or_else(|| {
            let name = clean_line(&name.replace(['_', '-'], " "), NAME_CHARS_MAX);
            let mut letters = name.chars();
            letters.next().into_iter().flat_map(char::to_uppercase).chain(letters).collect()
        })
    }

    pub(crate) fn about_faction(&self, name: &str) -> Option<String> {
        self.known(Text::key(format!("faction-{name}-about")))
    }

    pub(crate) fn latency(&self, ms: u16) -> String {
        self.text(&Text::key("hud-latency").with_count("ms", ms))
    }

    pub(crate) fn control(&self, control: Control) -> String {
        match control.slot() {
            Some(slot) => self.text(&Text::key("control-slot").with_count("number", slot + 1)),
            None => self.tr(&format!("control-{}", <&str>::from(control))),
        }
    }

    pub(crate) fn key(&self, key: &Key) -> String {
        let keycap = || self.keycaps.of(key).map(|keycap| keycap.to_uppercase().collect());
        let bare = || key.0.trim_start_matches("Key").trim_start_matches("Digit").to_owned();
        self.known(Text::key(format!("key-{}", key.0))).or_else(keycap).unwrap_or_else(bare)
    }

    pub(crate) fn first_key(&self, bindings: &Bindings, control: Control) -> Option<String> {
        bindings.keys(control).first().map(|key| self.key(key))
    }

    fn known(&self, text: Text) -> Option<String> {
        Some(self.text(&text))
            .filter(|translated| !matches!(&text, Text::Key(key, _) if key == translated))
    }
}

fn translator(locale: &str, content: Option<&Content>) -> Translator {
    let mut translator = Translator::new(locale);
    for (name, bytes) in content.iter().flat_map(|content| &content.media) {
        translator.add_media(name, bytes);
    }
    // Last, so that a server cannot reword the menus.
    for ((language, _), messages) in LANGUAGES.into_iter().zip(MESSAGES) {
        translator.add(language, messages);
    }
    translator
}
