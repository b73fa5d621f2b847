//! Turns a formspec into a form: its lists, fields, buttons and labels, in rows by where they stand.

use std::collections::BTreeMap;

use loam_items::{Accepts, Grid, Holder};
use loam_protocol::{Children, Form, Text, Widget, clean_line};
use serde::Serialize;

/// Further widgets, slots of a list and choices of an element are left out.
const WIDGETS_MAX: usize = 1024;
const SLOTS_MAX: usize = 1024;
const CHOICES_MAX: usize = 128;
const LABEL_CHARS_MAX: usize = 2000;
/// Widgets whose tops are nearer than this share a row.
const ROW_HEIGHT: f32 = 0.6;
/// Names the button of a form that has fields and no button of its own. No element can have this name.
const ENTER_BUTTON: &str = "key_enter";

/// What the game must know of a form, to tell what a player has done in it.
#[derive(Default, Serialize)]
pub(crate) struct Formspec {
    lists: Vec<List>,
    /// Each list's location and name, in the order in which a stack is sent on.
    ring: Vec<[String; 2]>,
    /// By the name of the form's button.
    buttons: BTreeMap<String, Button>,
    /// Whether the player can change each field, and what it is sent as otherwise.
    fields: BTreeMap<String, (bool, String)>,
    #[serde(skip)]
    widgets: Vec<([f32; 2], Widget)>,
    /// The origins of the containers that are open.
    #[serde(skip)]
    origins: Vec<[f32; 2]>,
}

#[derive(Serialize)]
struct List {
    location: String,
    name: String,
    first: u32,
    count: u16,
    /// What the form's grid calls it, unless it is the player's own.
    grid: Option<String>,
}

#[derive(Serialize)]
struct Button {
    field: String,
    value: String,
    closes: bool,
}

impl Formspec {
    pub(crate) fn parse(name: &str, text: &str) -> (Form, Self) {
        let mut spec = Self::default();
        for (kind, arguments) in split(text, ']').filter_map(|element| element.split_once('[')) {
            if spec.widgets.len() < WIDGETS_MAX {
                spec.add(kind.trim(), &Vec::from_iter(split(arguments, ';')));
            }
        }
        if spec.buttons.is_empty() && spec.fields.values().any(|&(is_editable, _)| is_editable) {
            spec.add_button(
                [0.0, f32::MAX],
                ENTER_BUTTON,
                "OK",
                Button { field: ENTER_BUTTON.to_owned(), value: "true".to_owned(), closes: true },
            );
        }
        let mut widgets = std::mem::take(&mut spec.widgets);
        widgets.sort_by(|a, b| a.0[1].total_cmp(&b.0[1]));
        let mut rows = Vec::<Vec<([f32; 2], Widget)>>::new();
        for (place, widget) in widgets {
            match rows.last_mut().filter(|row| place[1] - row[0].0[1] < ROW_HEIGHT) {
                Some(row) => row.push((place, widget)),
                None => rows.push(vec![(place, widget)]),
            }
        }
        let row = |mut row: Vec<([f32; 2], Widget)>| {
            row.sort_by(|a, b| a.0[0].total_cmp(&b.0[0]));
            Widget::Row(Children(row.into_iter().map(|(_, widget)| widget).collect()))
        };
        let body = Widget::Column(Children(rows.into_iter().map(row).collect()));
        (Form { name: name.to_owned(), title: Text::plain(""), body }, spec)
    }

    fn add(&mut self, kind: &str, arguments: &[&str]) {
        let origin = self.origins.last().copied().unwrap_or_default();
        let place = |text: &str| [0, 1].map(|axis| origin[axis] + pair(text)[axis]);
        let closes = kind.ends_with("_exit");
        match (kind.trim_end_matches("_exit"), arguments) {
            ("container" | "scroll_container", &[at, ..]) => self.origins.push(place(at)),
            ("container_end" | "scroll_container_end", _) => _ = self.origins.pop(),
            ("list", &[location, name, at, size, ref rest @ ..]) => {
                let first = rest.first().and_then(|it| it.trim().parse().ok()).unwrap_or(0);
                self.add_list(place(at), [location, name].map(unescape), pair(size), first);
            }
            ("listring", &[location, name]) => self.ring.push([location, name].map(unescape)),
            ("listring", _) => {
                let last_two = self.lists.iter().skip(self.lists.len().saturating_sub(2));
                self.ring.extend(last_two.map(|it| [it.location.clone(), it.name.clone()]));
            }
            ("label" | "vertlabel", &[at, .., text]) => self.add_label(place(at), &unescape(text)),
            ("button" | "button_url", &[at, _, name, text, ..])
            | ("image_button" | "item_image_button", &[at, _, _, name, text, ..]) => {
                let (field, value) = (unescape(name), unescape(text));
                let shown = if value.is_empty() { field.clone() } else { value.clone() };
                self.add_button(place(at), &field.clone(), &shown, Button { field, value, closes });
            }
            ("field" | "textarea", &[at, _, name, title, value, ..]) => {
                self.add_field(place(at), [name, title, value].map(unescape))
            }
            ("field", &[name, title, value]) => {
                self.add_field([0.0, self.widgets.len() as f32], [name, title, value].map(unescape))
            }
            ("pwdfield", &[at, _, name, title, ..]) => {
                self.add_field(place(at), [name, title, ""].map(unescape))
            }
            // A box that is ticked is sent at once, as a button is.
            ("checkbox", &[at, name, text, ref rest @ ..]) => {
                let (field, is_ticked) =
                    (unescape(name), rest.first().is_some_and(|it| it.trim() == "true"));
                let shown = format!("[{}] {}", if is_ticked { 'x' } else { ' ' }, unescape(text));
                self.add_button(
                    place(at),
                    &field.clone(),
                    &shown,
                    Button { field, value: (!is_ticked).to_string(), closes },
                );
            }
            (
                "tabheader",
                &[at, name, captions, _]
                | &[at, name, captions, _, _, _]
                | &[at, _, name, captions, _, _, _],
            ) => {
                self.add_choices([place(at)[0], f32::MIN], name, captions, |number, _| {
                    number.to_string()
                });
            }
            ("textlist", &[at, _, name, entries, ..]) => {
                self.add_choices(place(at), name, entries, |number, _| format!("CHG:{number}"))
            }
            ("dropdown", &[at, _, name, entries, selected, ref rest @ ..]) => {
                let sends_number = rest.first().is_some_and(|it| it.trim() == "true");
                let value = |number: usize, text: String| {
                    if sends_number { number.to_string() } else { text }
                };
                let chosen = (1..)
                    .zip(split(entries, ','))
                    .find(|&(number, _)| selected.trim().parse() == Ok(number));
                self.fields.extend(chosen.map(|(number, text)| {
                    (unescape(name), (false, value(number, unescape(text))))
                }));
                self.add_choices(place(at), name, entries, value);
            }
            _ => {}
        }
    }

    fn add_list(
        &mut self,
        place: [f32; 2],
        [location, name]: [String; 2],
        [width, height]: [f32; 2],
        first: u32,
    ) {
        let (columns, count) =
            (width as u8, (width as usize).saturating_mul(height as usize).min(SLOTS_MAX) as u16);
        if count == 0 {
            return;
        }
        let own_first = u16::try_from(first).ok().filter(|_| location == "current_player");
        let accepts = if own_first.is_some() && name == "craftpreview" {
            Accepts::Nothing
        } else {
            Accepts::Anything
        };
        let grid = match own_first {
            Some(first) => {
                Grid { holder: Holder::Player, list: name.clone(), first, count, accepts }
            }
            None => Grid {
                holder: Holder::Opened,
                list: format!("{name}#{}", self.lists.len() + 1),
                first: 0,
                count,
                accepts,
            },
        };
        self.lists.push(List {
            location,
            name,
            first,
            count,
            grid: own_first.is_none().then(|| grid.list.clone()),
        });
        self.widgets.push((place, Widget::Slots { grid, columns, ghost: None }));
    }

    fn add_label(&mut self, place: [f32; 2], text: &str) {
        let lines = text.lines().take(CHOICES_MAX).map(|line| Widget::Label(label(line)));
        self.widgets.push((place, Widget::Column(Children(lines.collect()))));
    }

    /// A field with no name only shows its text.
    fn add_field(&mut self, place: [f32; 2], [name, title, value]: [String; 3]) {
        if name.is_empty() {
            return self.add_label(place, &format!("{title}\n{value}"));
        }
        self.fields.insert(name.clone(), (true, value.clone()));
        self.widgets.push((place, Widget::Field { name, label: label(&title), value }));
    }

    fn add_button(&mut self, place: [f32; 2], name: &str, text: &str, button: Button) {
        self.buttons.insert(name.to_owned(), button);
        self.widgets.push((place, Widget::Button { name: name.to_owned(), label: label(text) }));
    }

    /// Each choice is a button, named after the element and its number.
    fn add_choices(
        &mut self,
        place: [f32; 2],
        name: &str,
        choices: &str,
        value: impl Fn(usize, String) -> String,
    ) {
        let field = unescape(name);
        for (number, text) in (1..=CHOICES_MAX).zip(split(choices, ',').map(unescape)) {
            let button =
                Button { field: field.clone(), value: value(number, text.clone()), closes: false };
            self.add_button(place, &format!("{field}#{number}"), &text, button);
        }
    }
}

fn label(text: &str) -> Text {
    Text::Plain(clean_line(text, LABEL_CHARS_MAX))
}

/// Splits where the separator has no backslash before it.
fn split(text: &str, separator: char) -> impl Iterator<Item = &str> {
    let mut is_escaped = false;
    text.split(move |next| {
        let was_escaped = is_escaped;
        is_escaped = !was_escaped && next == '\\';
        !was_escaped && next == separator
    })
}

fn unescape(text: &str) -> String {
    let mut is_escaped = false;
    let is_kept = |&next: &char| {
        is_escaped = !is_escaped && next == '\\';
        !is_escaped
    };
    text.chars().filter(is_kept).collect()
}

fn pair(text: &str) -> [f32; 2] {
    let mut numbers = text
        .split(',')
        .map(|it| it.trim().parse().ok().filter(|it: &f32| it.is_finite()).unwrap_or(0.0));
    [(); 2].map(|()| numbers.next().unwrap_or(0.0))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn escaped_text_stays_text_and_widgets_follow_their_places() {
        let text = "size[8,9] button[0,3;1,1;go;Go\\; now] label[0,0;a\\]button[0\\,0\\;1\\,1\\;x\\;y\\\\]\n\
            container[0,5]list[current_player;main;0,0;8,3;8]container_end[]list[context;src;2,1;1,1;]listring[]";
        let (form, spec) = Formspec::parse("f", text);
        let shown = Vec::from_iter(form.widgets().filter_map(|widget| match widget {
            Widget::Label(Text::Plain(text)) | Widget::Button { label: Text::Plain(text), .. } => {
                Some(text.clone())
            }
            Widget::Slots { grid, columns, .. } => {
                Some(format!("{} {}+{} by {columns}", grid.list, grid.first, grid.count))
            }
            _ => None,
        }));
        assert_eq!(
            shown,
            ["a]button[0,0;1,1;x;y\\", "src#2 0+1 by 1", "Go; now", "main 8+24 by 8"]
        );
        assert_eq!(Vec::from_iter(spec.buttons.keys()), ["go"]);
        assert_eq!(spec.ring, [["current_player", "main"], ["context", "src"]]);
    }
}
