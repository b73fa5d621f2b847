//! Splitting a line into words, and parsing the simplest of them.

use std::ops::RangeInclusive;

use loam_protocol::Text;

/// A longer name of an objective, a tag or a holder of scores is refused.
const LABEL_CHARS_MAX: usize = 40;
/// A known name is suggested only if it is at least this similar to the word, from 0 to 1.
const SUGGESTED_LIKENESS_MIN: f64 = 0.6;

/// The index of the word that is wrong, and the reason.
pub(crate) type WordError = (usize, Text);

/// Whether a word has the shape of a selector, even of a malformed one.
pub(crate) fn is_selector(word: &str) -> bool {
    matches!(word.as_bytes(), [b'@', letter] | [b'@', letter, b'[', ..] if letter.is_ascii_alphabetic())
}

/// Splits at spaces, except those within a selector's brackets.
pub(crate) fn split_words(mut line: &str) -> Vec<&str> {
    let mut words = Vec::new();
    while let Some(word) = line.split_whitespace().next() {
        line = line.trim_start();
        let closing =
            line.find(']').filter(|_| is_selector(word) && word.contains('[')).unwrap_or(0);
        let end = line[closing..].find(char::is_whitespace).map_or(line.len(), |at| closing + at);
        words.push(&line[..end]);
        line = &line[end..];
    }
    words
}

/// `stone` for `game:stone`.
pub fn without_namespace(name: &str) -> &str {
    name.split_once(':').map_or(name, |(_, short)| short)
}

/// Letter case does not matter, and `game:` or `.png` may be left out.
pub(crate) fn find_name<'a>(word: &str, names: &[&'a str]) -> Option<&'a str> {
    let forms: [fn(&str) -> &str; 3] =
        [|name| name, without_namespace, |name| name.trim_end_matches(".png")];
    forms.iter().find_map(|form| {
        names.iter().copied().filter(|name| form(name).eq_ignore_ascii_case(word)).min()
    })
}

/// Gives a message the arguments `suggested`, which is 0 or 1, and `suggestion`: the known name that is
/// most like the word. One that goes on from it, as `water_source` does from `water`, comes first.
pub fn with_suggestion<'a>(
    text: Text,
    word: &str,
    known: impl IntoIterator<Item = &'a str>,
) -> Text {
    let word = word.to_lowercase();
    let rated = known.into_iter().map(|name| {
        let extends =
            name.strip_prefix(&word).is_some_and(|rest| rest.is_empty() || rest.starts_with('_'));
        (extends, strsim::normalized_damerau_levenshtein(&word, name), name)
    });
    let best = rated
        .filter(|&(extends, likeness, _)| extends || likeness >= SUGGESTED_LIKENESS_MIN)
        .max_by(|a, b| a.0.cmp(&b.0).then(a.1.total_cmp(&b.1)).then(b.2.cmp(a.2)))
        .map(|(.., name)| name);
    text.with_count("suggested", u8::from(best.is_some()))
        .with("suggestion", best.unwrap_or_default())
}

pub(crate) fn read_number(word: &str, is_whole: bool) -> Option<f64> {
    word.parse()
        .ok()
        .filter(|number: &f64| number.is_finite() && (!is_whole || number.fract() == 0.0))
}

/// Both ends are included, and one may be left out.
pub(crate) fn read_range(word: &str, is_whole: bool) -> Option<RangeInclusive<f64>> {
    let (low, high) = word.split_once("..").unwrap_or((word, word));
    let end =
        |word: &str, open| if word.is_empty() { Some(open) } else { read_number(word, is_whole) };
    let range = end(low, f64::NEG_INFINITY)?..=end(high, f64::INFINITY)?;
    (!(range.is_empty() || low.is_empty() && high.is_empty())).then_some(range)
}

/// The name of an objective or a tag, in lower case.
pub(crate) fn read_label(word: &str) -> Result<String, Text> {
    let is_valid = (1..=LABEL_CHARS_MAX).contains(&word.chars().count())
        && word.chars().all(|c| c.is_alphanumeric() || "_-.".contains(c));
    if !is_valid {
        return Err(Text::key("command-bad-label").with("word", word).with("max", LABEL_CHARS_MAX));
    }
    Ok(word.to_lowercase())
}

/// A label as it was spelled, perhaps after a `#`.
pub(crate) fn read_holder_name(word: &str) -> Result<String, Text> {
    read_label(word.strip_prefix('#').unwrap_or(word)).map(|_| word.to_owned())
}

/// Only one slash goes, since a mod's command may begin with another.
pub fn without_slash(line: &str) -> &str {
    line.trim().strip_prefix('/').unwrap_or(line.trim())
}

/// A command line's first word, without the slash.
pub fn command_name(line: &str) -> &str {
    without_slash(line).split_whitespace().next().unwrap_or_default()
}

/// The rest of a line that begins with `loam:`, which means Loam's own command although a game has one of that name.
pub fn without_own_prefix(line: &str) -> Option<&str> {
    const PREFIX: &str = "loam:";
    let (start, rest) = without_slash(line).split_at_checked(PREFIX.len())?;
    start.eq_ignore_ascii_case(PREFIX).then_some(rest)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_first_word_of_a_name_suggests_that_name_before_a_similar_one() {
        let known = ["gate", "lamp", "water_flowing", "water_source", "watermelon"];
        for (word, name) in [("Water", "water_source"), ("lanp", "lamp"), ("wa", "")] {
            let expected = Text::key("k")
                .with_count("suggested", u8::from(!name.is_empty()))
                .with("suggestion", name);
            assert_eq!(with_suggestion(Text::key("k"), word, known), expected);
        }
    }
}
