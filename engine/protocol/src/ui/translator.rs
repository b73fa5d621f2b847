//! Translates a [`Text`] into one language.

use std::{
    fmt,
    panic::{AssertUnwindSafe, catch_unwind},
};

use fluent_bundle::{FluentArgs, FluentResource, FluentValue, concurrent::FluentBundle};

use crate::{Arg, Text};

/// The languages that the engine speaks, each with its own name for itself. English comes first.
pub const LANGUAGES: [(&str, &str); 2] = [("en", "English"), ("zh-CN", "简体中文")];
const ENGINE_MESSAGES: [&str; 2] = [
    concat!(
        include_str!("../../locale/en.ftl"),
        include_str!("../../locale/saving.en.ftl"),
        include_str!("../../locale/scripts.en.ftl"),
        include_str!("../../locale/building.en.ftl"),
        include_str!("../../locale/community.en.ftl"),
        include_str!("../../locale/network.en.ftl"),
    ),
    concat!(
        include_str!("../../locale/zh-CN.ftl"),
        include_str!("../../locale/saving.zh-CN.ftl"),
        include_str!("../../locale/scripts.zh-CN.ftl"),
        include_str!("../../locale/building.zh-CN.ftl"),
        include_str!("../../locale/community.zh-CN.ftl"),
        include_str!("../../locale/network.zh-CN.ftl"),
    ),
];

/// Fluent's parser recurses at each bracket, so a message with more, or a longer one, is skipped.
const MESSAGE_BRACKETS_MAX: usize = 32;
const MESSAGE_BYTES_MAX: usize = 8 << 10;
/// The limit for all translation files together. Further files are skipped.
const MEDIA_SOURCE_BYTES_MAX: usize = 8 << 20;
/// Messages can include each other many times over, so a translation is truncated at this length.
const TRANSLATION_BYTES_MAX: usize = 256 << 10;
const ARGUMENT_BYTES_MAX: usize = 1 << 10;

/// Translates into one language, falling back on English, and then on the key itself.
pub struct Translator {
    /// The chosen language, then English if that is another.
    bundles: Vec<(&'static str, FluentBundle<FluentResource>)>,
    media_bytes: usize,
}

/// A string that accepts text up to a number of bytes.
struct Bounded(String, usize);

impl fmt::Write for Bounded {
    fn write_str(&mut self, text: &str) -> fmt::Result {
        let fitting = text.floor_char_boundary(self.1 - self.0.len());
        self.0.push_str(&text[..fitting]);
        if fitting == text.len() { Ok(()) } else { Err(fmt::Error) }
    }
}

impl Translator {
    /// Picks the closest of [`LANGUAGES`] to a locale such as `zh_CN.UTF-8`.
    pub fn new(locale: &str) -> Self {
        let primary = |tag: &str| tag.split(['-', '_', '.']).next().map(str::to_ascii_lowercase);
        let chosen = LANGUAGES.iter().position(|(tag, _)| primary(tag) == primary(locale));
        let mut translator = Self { bundles: Vec::new(), media_bytes: 0 };
        for index in chosen.filter(|&index| index > 0).into_iter().chain([0]) {
            let tag = LANGUAGES[index].0;
            let mut bundle = FluentBundle::new_concurrent(tag.parse().into_iter().collect());
            // The marks that isolate arguments show as boxes in terminals and game fonts.
            bundle.set_use_isolating(false);
            translator.bundles.push((tag, bundle));
            translator.add(tag, ENGINE_MESSAGES[index]);
        }
        translator
    }

    /// Adds Fluent messages, replacing any of the same key. Messages that do not parse are skipped.
    pub fn add(&mut self, language: &str, source: &str) {
        if let Some((_, bundle)) = self.bundles.iter_mut().find(|(tag, _)| *tag == language) {
            for entry in
                entries(source.trim_start_matches('\u{feff}')).filter(|it| is_within_limits(it))
            {
                if let Ok(Ok(parsed) | Err((parsed, _))) =
                    catch_unwind(|| FluentResource::try_new(entry.to_owned()))
                {
                    bundle.add_resource_overriding(parsed);
                }
            }
        }
    }

    /// Adds a media file if it is named `LANGUAGE.ftl` or `ANYTHING.LANGUAGE.ftl`.
    pub fn add_media(&mut self, file_name: &str, bytes: &[u8]) {
        if let Some(language) =
            file_name.strip_suffix(".ftl").and_then(|stem| stem.rsplit('.').next())
            && bytes.len() <= MEDIA_SOURCE_BYTES_MAX - self.media_bytes
        {
            self.media_bytes += bytes.len();
            self.add(language, &String::from_utf8_lossy(bytes));
        }
    }

    pub fn translate(&self, text: &Text) -> String {
        match text {
            Text::Plain(text) => text.clone(),
            Text::Coloured(spans) => spans.iter().map(|span| span.text.as_str()).collect(),
            Text::Key(key, args) => self.message(key, args, TRANSLATION_BYTES_MAX),
        }
    }

    fn message(&self, key: &str, args: &[(String, Arg)], bytes_max: usize) -> String {
        let value = |arg: &Arg| match arg {
            Arg::Plain(text) => FluentValue::from(text.clone()),
            Arg::Number(number) => FluentValue::from(*number),
            Arg::Key(key) => FluentValue::from(self.message(key, &[], ARGUMENT_BYTES_MAX)),
        };
        let args: FluentArgs = args.iter().map(|(name, arg)| (name.as_str(), value(arg))).collect();
        let found = self.bundles.iter().find_map(|(_, bundle)| {
            let pattern = bundle.get_message(key)?.value()?;
            let mut words = Bounded(String::new(), bytes_max);
            // Fluent panics on some odd messages, such as nested ones that include too many others.
            let write = || bundle.write_pattern(&mut words, pattern, Some(&args), &mut Vec::new());
            catch_unwind(AssertUnwindSafe(write)).is_ok().then_some(words.0)
        });
        found.unwrap_or_else(|| key.to_owned())
    }
}

/// Splits a file before each line that begins a message, a term or a comment.
fn entries(mut source: &str) -> impl Iterator<Item = &str> {
    std::iter::from_fn(move || {
        let begins_entry = |at: &usize| {
            source[*at..].starts_with(|c: char| c.is_ascii_alphabetic() || "-#".contains(c))
        };
        let end = source.match_indices('\n').map(|(at, _)| at + 1).find(begins_entry);
        let entry;
        (entry, source) = source.split_at(end.unwrap_or(source.len()));
        Some(entry).filter(|entry| !entry.is_empty())
    })
}

fn is_within_limits(entry: &str) -> bool {
    entry.contains('=')
        && entry.len() <= MESSAGE_BYTES_MAX
        && entry.matches(['{', '(']).count() <= MESSAGE_BRACKETS_MAX
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_language_has_every_engine_message() {
        let keys = ENGINE_MESSAGES.map(|source| {
            assert!(FluentResource::try_new(source.to_owned()).is_ok());
            assert!(entries(source).all(|entry| entry.starts_with('#') || is_within_limits(entry)));
            let lines = source.lines().filter(|line| line.starts_with(char::is_alphabetic));
            lines.filter_map(|line| line.split(" =").next()).collect::<Vec<_>>()
        });
        assert_eq!(keys[0], keys[1]);
    }

    #[test]
    fn hostile_messages_neither_overflow_the_stack_nor_grow_without_bound() {
        let (mut translator, many) = (Translator::new("en"), 100_000);
        let (open, close) = ("{".repeat(31), "}".repeat(31));
        let chain =
            String::from_iter((0..200).map(|at| format!("c{at} = {open} c{} {close}\n", at + 1)));
        let wide = format!("wide = {}\nlong = {}\n", "{ $a }".repeat(32), "x".repeat(8000));
        let deep = format!("deep = {}\ncalls = {{ {}\n", "{".repeat(many), "F(\n".repeat(many));
        translator.add_media("en.ftl", format!("{deep}{chain}{wide}plain = Plain").as_bytes());
        let say = |text: Text| translator.translate(&text);
        assert_eq!([say(Text::key("deep")), say(Text::key("plain"))], ["deep", "Plain"]);
        assert_eq!(say(Text::key("c0")), "c0");
        assert_eq!(say(Text::key("wide").with("a", "y".repeat(many))).len(), TRANSLATION_BYTES_MAX);
        assert_eq!(say(Text::key("wide").with_arg("a", Arg::Key("long".into()))).len(), 32 << 10);
    }

    #[test]
    fn a_locale_picks_its_language_and_falls_back_on_english() {
        let mut translator = Translator::new("zh_CN.UTF-8");
        translator.add_media("game.en.ftl", b"item-a-rock = Rock\ngot = Got { $what } { $typed }");
        translator.add_media("zh-CN.ftl", "\u{feff}item-a-rock = 石头\r\n".as_bytes());
        let text = Text::key("got").with_item("what", "a:rock").with("typed", "{ $what }");
        assert_eq!(translator.translate(&text), "Got 石头 { $what }");
        assert_eq!(Translator::new("C").bundles[0].0, "en");
    }
}
