use std::{collections::BTreeSet, fs, path::Path};

use loam_protocol::{LANGUAGES, Text, Translator};
use loam_ui::Control;
use strum::IntoEnumIterator;

const ROOT: &str = env!("CARGO_MANIFEST_DIR");

fn messages(language: &str) -> String {
    fs::read_to_string(format!("{ROOT}/locale/{language}.ftl")).expect("every language has a file")
}

/// Each key, with the arguments that its message uses.
fn keys(messages: &str) -> Vec<(&str, BTreeSet<&str>)> {
    let mut keys = Vec::new();
    for line in messages.lines() {
        if line.starts_with(char::is_alphabetic) {
            keys.extend(line.split(" =").next().map(|key| (key, BTreeSet::new())));
        }
        if let Some((_, arguments)) = keys.last_mut() {
            arguments.extend(line.split('$').skip(1).filter_map(|rest| rest.split(' ').next()));
        }
    }
    keys
}

fn source(dir: &Path) -> String {
    let paths = fs::read_dir(dir).into_iter().flatten().flatten().map(|entry| entry.path());
    paths.map(|path| fs::read_to_string(&path).unwrap_or_else(|_| source(&path))).collect()
}

#[test]
fn every_language_has_every_message() {
    let english = messages("en");
    for (language, _) in LANGUAGES {
        let (messages, mut translator) = (messages(language), Translator::new(language));
        assert_eq!(keys(&messages), keys(&english), "{language}");
        translator.add(language, &messages);
        for (key, _) in keys(&messages) {
            assert_ne!(
                translator.translate(&Text::key(key)),
                key,
                "it does not parse in {language}"
            );
        }
    }
}

#[test]
fn every_key_that_is_used_exists_and_every_key_is_used() {
    let (english, source) = (messages("en"), source(&Path::new(ROOT).join("src")));
    let is_key = |word: &&str| {
        word.contains('-') && word.chars().all(|c| c.is_ascii_lowercase() || c == '-')
    };
    let literals =
        source.split('"').filter(is_key).filter(|word| word.len() > 2 && *word != "kebab-case");
    let controls = Control::iter()
        .filter(|it| it.slot().is_none())
        .map(|it| format!("control-{}", <&str>::from(it)));
    let used: BTreeSet<_> = literals.map(str::to_owned).chain(controls).collect();
    // Modes and keys are looked up by names that come from elsewhere.
    let is_named_here = |key: &String| !key.starts_with("mode-") && !key.starts_with("key-");
    let defined: BTreeSet<_> =
        keys(&english).into_iter().map(|(key, _)| key.to_owned()).filter(is_named_here).collect();
    assert_eq!(used.symmetric_difference(&defined).collect::<Vec<_>>(), Vec::<&String>::new());
}

/// The interface's messages are added last, and would hide what a server means to say.
#[test]
fn no_key_is_also_one_of_the_engines() {
    let (english, engine) = (messages("en"), Translator::new("en"));
    let is_shared =
        |key: &&str| engine.translate(&Text::key(*key)) != *key && !key.starts_with("mode-");
    let shared: Vec<_> = keys(&english).into_iter().map(|(key, _)| key).filter(is_shared).collect();
    assert_eq!(shared, [""; 0]);
}
