//! The settings as a list of keys: for the first `server.toml`, for suggestions and for `reload`.

use std::collections::{BTreeMap, BTreeSet};

use documented::DocumentedFields;
use toml::{Table, Value};

use super::{
    AccountSettings, BackupSettings, ClusterSettings, CommunitySettings, FarSettings,
    HistorySettings, LiveMapSettings, LogSettings, MapSettings, PlayerMapSettings, RoomSettings,
    SaveSettings, Settings, TickSettings,
};

/// The keys that have no default.
const EXAMPLES: [(&str, &str); 14] = [
    ("listen", r#""127.0.0.1:30100""#),
    ("metrics", r#""127.0.0.1:30101""#),
    ("api", r#""127.0.0.1:30102""#),
    ("live_map.listen", r#""0.0.0.0:30103""#),
    ("save.spawn_protection", "16"),
    ("cluster.etcd", r#""https://10.0.0.1:2379,https://10.0.0.2:2379,https://10.0.0.3:2379""#),
    ("cluster.name", r#""one""#),
    ("cluster.address", r#""one.example.org:30100""#),
    ("cluster.store", r#""s3://loam""#),
    ("cluster.store_url", r#""https://10.0.0.4:8333""#),
    ("cluster.credentials", r#""credentials.toml""#),
    ("cluster.authority", r#""ca.pem""#),
    ("cluster.certificate", r#""one.pem""#),
    ("cluster.key", r#""one-key.pem""#),
];
/// From 0 to 1. A key that is less like any known one gets no suggestion.
const LIKENESS_MIN: f64 = 0.8;
const PREFACE: &str = "\
## The settings of a Loam server. Each is shown with its default: to change one, take the # from
## before it. The command `reload` applies changes to a running server.
";

type Fields = Vec<(&'static str, &'static str)>;

fn fields<T: DocumentedFields>() -> Fields {
    T::FIELD_NAMES.iter().copied().zip(T::FIELD_DOCS.iter().copied()).collect()
}

fn sections() -> Vec<(&'static str, Fields)> {
    vec![
        ("", fields::<Settings>()),
        ("accounts", fields::<AccountSettings>()),
        ("community", fields::<CommunitySettings>()),
        ("live_map", fields::<LiveMapSettings>()),
        ("rooms", fields::<RoomSettings>()),
        ("history", fields::<HistorySettings>()),
        ("tick", fields::<TickSettings>()),
        ("map", fields::<MapSettings>()),
        ("far", fields::<FarSettings>()),
        ("player_map", fields::<PlayerMapSettings>()),
        ("save", fields::<SaveSettings>()),
        ("backup", fields::<BackupSettings>()),
        ("cluster", fields::<ClusterSettings>()),
        ("log", fields::<LogSettings>()),
    ]
}

pub(super) fn dotted(section: &str, name: &str) -> String {
    if section.is_empty() { name.to_owned() } else { format!("{section}.{name}") }
}

impl Settings {
    /// A `server.toml` that explains every key, and sets none, so that defaults can still improve.
    pub(super) fn commented_file() -> String {
        let (defaults, mut text) = (Self::default().values(), PREFACE.to_owned());
        let comment = |about: &str| String::from_iter(about.lines().map(|it| format!("## {it}\n")));
        for (section, fields) in sections() {
            if let Ok(about) = Self::get_field_docs(section) {
                text += &format!("\n\n{}[{section}]\n", comment(about));
            }
            for (name, about) in fields {
                let example = EXAMPLES.iter().find(|(key, _)| *key == dotted(section, name));
                let (note, value) = match (defaults.get(&dotted(section, name)), example) {
                    (Some(value), _) => ("", value.to_string()),
                    (_, Some(&(_, it))) => ("## Not set by default. For example:\n", it.into()),
                    _ => continue,
                };
                text += &format!("\n{}{note}# {name} = {value}\n", comment(about));
            }
        }
        text
    }

    /// The keys whose values differ.
    pub(crate) fn differences(&self, other: &Self) -> Vec<String> {
        let (ours, theirs) = (self.values(), other.values());
        known().into_iter().filter(|key| ours.get(key) != theirs.get(key)).collect()
    }

    fn values(&self) -> BTreeMap<String, Value> {
        let flatten = |(name, value): (String, Value)| match value {
            Value::Table(inner) => inner.into_iter().map(|(k, v)| (dotted(&name, &k), v)).collect(),
            value => vec![(name, value)],
        };
        Table::try_from(self).unwrap_or_default().into_iter().flat_map(flatten).collect()
    }
}

fn known() -> BTreeSet<String> {
    Settings::default()
        .values()
        .into_keys()
        .chain(EXAMPLES.map(|(key, _)| key.to_owned()))
        .collect()
}

/// `key` is dotted, or the name of a section.
pub(super) fn check_known(key: &str) -> Result<(), String> {
    let mut known = known();
    known.extend(sections().into_iter().skip(1).map(|(section, _)| section.to_owned()));
    if known.contains(key) {
        return Ok(());
    }
    // The right name in the wrong section is as common as a slip of the finger.
    let likeness = |other: &str| {
        let [(our_section, ours), (section, theirs)] =
            [key, other].map(|it| it.rsplit_once('.').unwrap_or(("", it)));
        strsim::jaro_winkler(ours, theirs) + 0.1 * strsim::jaro_winkler(our_section, section) - 0.1
    };
    let best = known.iter().max_by(|a, b| likeness(a).total_cmp(&likeness(b)));
    let hint = best.filter(|it| likeness(it) >= LIKENESS_MIN).map(|it| match it.split_once('.') {
        Some((section, name)) => format!("; did you mean `{name}`, under [{section}]?"),
        None if key.contains('.') => format!("; did you mean `{it}`, above the first section?"),
        None => format!("; did you mean `{it}`?"),
    });
    Err(format!("unknown key `{key}`{}", hint.unwrap_or_default()))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_first_file_sets_nothing_and_shows_every_key_with_its_default() {
        let text = Settings::commented_file();
        assert_eq!(toml::from_str(&text), Ok(Settings::default()));

        let uncommented = text.replace("\n# ", "\n");
        let settings: Settings = toml::from_str(&uncommented).unwrap();
        let mut with_examples = EXAMPLES.map(|(key, _)| key);
        with_examples.sort_unstable();
        assert_eq!(settings.differences(&Settings::default()), with_examples);
        // Serde names the fields that it takes when it meets another, whatever the lists here say.
        let shown: Table = uncommented.parse().unwrap();
        let tables =
            shown.iter().filter_map(|(name, it)| Some((format!("[{name}]"), it.as_table()?)));
        for (header, table) in tables.chain([(String::new(), &shown)]) {
            let error = toml::from_str::<Settings>(&format!("{header}\nx = 0")).unwrap_err();
            let taken: BTreeSet<_> = error.message().split('`').skip(3).step_by(2).collect();
            assert_eq!(taken, table.keys().map(String::as_str).collect(), "{header}");
        }
    }
}
