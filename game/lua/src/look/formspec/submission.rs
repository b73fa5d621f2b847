//! What a player has done in a form, as the fields that mods get.

use std::collections::BTreeMap;

use loam_protocol::Canvas;
use serde::Serialize;

use super::Formspec;

pub(super) struct Input {
    /// Its name in the formspec.
    pub(super) field: String,
    pub(super) kind: InputKind,
}

pub(super) enum InputKind {
    Button {
        value: String,
        closes: bool,
    },
    /// With what it holds until the player changes it.
    Field(String),
    Checkbox,
    /// With what each choice is sent as.
    Dropdown(Vec<String>),
    Tabs,
    Scrollbar,
    /// With the formspec's number of each column that shows. A text list has none.
    Table(Vec<usize>),
    Links(Vec<String>),
}

#[derive(Serialize)]
pub(crate) struct Submission {
    fields: BTreeMap<String, String>,
    closes: bool,
}

impl Formspec {
    /// `sent` is what [`Canvas::accept`] has let through. `None` if the form offers no such thing.
    pub(crate) fn submit(&self, used: &str, sent: &BTreeMap<String, String>) -> Option<Submission> {
        let number = |name: &str| sent.get(name)?.parse::<i32>().ok();
        let detail = sent.get(Canvas::DETAIL).map_or("", String::as_str);
        let used_input = if used.is_empty() { None } else { Some(self.inputs.get(used)?) };
        let is_choice = used_input.is_some_and(|it| matches!(it.kind, InputKind::Dropdown(_)));
        let value = |name: &str, kind: &InputKind| match (kind, name == used) {
            (InputKind::Field(given), _) => Some(sent.get(name).unwrap_or(given).clone()),
            (InputKind::Dropdown(values), is_used) if is_used || !is_choice => {
                values.get(usize::try_from(number(name)?).ok()?.checked_sub(1)?).cloned()
            }
            (InputKind::Scrollbar, is_used) => {
                Some(format!("{}:{}", if is_used { "CHG" } else { "VAL" }, number(name)?))
            }
            (InputKind::Button { value, .. }, true) => Some(value.clone()),
            (InputKind::Checkbox, true) => Some((number(name)? == 1).to_string()),
            (InputKind::Tabs, true) => Some(number(name)?.to_string()),
            (InputKind::Table(columns), true) => {
                let (event, column) =
                    detail.strip_suffix('!').map_or(("CHG", detail), |it| ("DCL", it));
                let column =
                    column.parse::<usize>().ok().and_then(|it| columns.get(it.checked_sub(1)?));
                Some(format!(
                    "{event}:{}{}",
                    number(name)?,
                    column.map(|it| format!(":{it}")).unwrap_or_default()
                ))
            }
            (InputKind::Links(actions), true) => {
                actions.iter().find(|it| *it == detail).map(|it| format!("action:{it}"))
            }
            _ => None,
        };
        let named = self.inputs.iter().filter(|(_, input)| !input.field.is_empty());
        let mut fields =
            BTreeMap::from_iter(named.filter_map(|(name, input)| {
                Some((input.field.clone(), value(name, &input.kind)?))
            }));
        let mut set = |name: &str, value: &str| fields.insert(name.to_owned(), value.to_owned());
        let closes = match used_input {
            Some(Input { kind: InputKind::Button { closes, .. }, .. }) => *closes,
            Some(Input { kind: InputKind::Field(_), field }) => {
                set("key_enter", "true");
                set("key_enter_field", field);
                !self.is_pinned && !self.stays_open.contains(field)
            }
            Some(_) => false,
            None => {
                set(if self.is_pinned { "try_quit" } else { "key_enter" }, "true");
                !self.is_pinned
            }
        };
        if closes {
            set("quit", "true");
        }
        Some(Submission { fields, closes })
    }
}
