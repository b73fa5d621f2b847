//! Turns a formspec into a canvas, and what a player does in that into Luanti's fields.

mod elements;
mod hypertext;
mod inputs;
mod placing;
mod styles;
mod submission;
mod tables;

use std::{collections::BTreeMap, sync::Arc};

use glam::Vec2;
use loam_items::Stack;
use loam_protocol::{
    Area, CANVAS_ELEMENTS_MAX, Canvas, Colour, Element, ElementKind, Form, Text, Tooltip, Widget,
};
use serde::Serialize;

use self::{
    placing::Placing,
    styles::{Style, Styles},
    submission::Input,
    tables::TableOptions,
};
use super::{colour::colour, coloured_text, number, numbers, split, unescape};

/// The rest of a longer formspec is left out, and so are further elements and the rest of a longer text.
const FORMSPEC_BYTES_MAX: usize = 1 << 20;
const TEXT_CHARS_MAX: usize = 4096;
/// Styles and pictures are repeated for each element, so a short formspec can make a huge canvas.
const CANVAS_BYTES_MAX: usize = 4 << 20;
const RING_MAX: usize = 256;
const LIST_NAME_BYTES_MAX: usize = 1024;
const SCROLLBAR_OPTIONS: [(&str, f32); 4] =
    [("min", 0.0), ("max", 1000.0), ("smallstep", 10.0), ("thumbsize", 1.0)];

/// What only the game knows.
pub(crate) trait Lookup {
    /// Into the player's language. Colours stay.
    fn translate(&mut self, text: String) -> String;
    /// An item string, as the player is to be shown it.
    fn stack(&mut self, item: &str) -> Option<Stack>;
}

/// What the game must know of a form, to tell what a player has done in it.
#[derive(Default, Serialize)]
pub(crate) struct Formspec {
    lists: Vec<List>,
    /// Each list's location and name, in the order in which a stack is sent on.
    ring: Vec<[String; 2]>,
    is_pinned: bool,
    /// By the name of the canvas's element.
    #[serde(skip)]
    inputs: BTreeMap<String, Input>,
    /// The fields in which Enter does not close the form.
    #[serde(skip)]
    stays_open: Vec<String>,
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

struct Parser<'a> {
    lookup: &'a mut dyn Lookup,
    spec: Formspec,
    canvas: Canvas,
    version: u32,
    placing: Placing,
    styles: Styles,
    /// They are drawn before all else.
    backgrounds: Vec<Element>,
    /// Each tooltip, by the name of its element; and that name for each of the canvas's elements.
    tooltips: BTreeMap<String, Tooltip>,
    given_names: Vec<String>,
    slot_colours: [Option<Colour>; 3],
    scrollbar_options: [f32; 4],
    table_options: TableOptions,
    /// Viewports whose scrollbar follows from what is in them, each with the room to leave at the end.
    fitted: Vec<(u16, f32)>,
    /// Whether it has no size, and only fields in a column.
    is_simple: bool,
    canvas_bytes: usize,
}

impl Formspec {
    /// `prefix` is the formspec that the player has before every other.
    pub(crate) fn parse(
        name: &str,
        text: &str,
        prefix: &str,
        lookup: &mut dyn Lookup,
    ) -> (Form, Self) {
        let canvas = Canvas {
            position: Vec2::splat(0.5),
            anchor: Vec2::splat(0.5),
            margin: Vec2::splat(0.05),
            ..Canvas::default()
        };
        let mut parser = Parser {
            lookup,
            spec: Self::default(),
            canvas,
            version: 1,
            placing: Placing::default(),
            styles: Styles::default(),
            backgrounds: Vec::new(),
            tooltips: BTreeMap::new(),
            given_names: Vec::new(),
            slot_colours: [None; 3],
            scrollbar_options: SCROLLBAR_OPTIONS.map(|(_, value)| value),
            table_options: TableOptions::default(),
            fitted: Vec::new(),
            is_simple: true,
            canvas_bytes: 0,
        };
        let mut body = elements(text).peekable();
        let (mut size, mut has_prefix) = (None, true);
        while let Some((kind, arguments)) = body.next_if(|(kind, _)| is_heading(kind)) {
            match kind {
                "size" | "invsize" => size = Some(pair(arguments)),
                "no_prepend" => has_prefix = false,
                _ => parser.add(kind, arguments),
            }
        }
        parser.canvas.size = parser.placing.whole(size.unwrap_or_default());
        parser.is_simple = size.is_none();
        // The prefix has coordinates and a version of its own.
        let version = parser.version;
        let placing = std::mem::take(&mut parser.placing);
        elements(prefix)
            .filter(|_| has_prefix)
            .for_each(|(kind, arguments)| parser.add(kind, arguments));
        parser.version = version;
        parser.placing = placing;
        body.for_each(|(kind, arguments)| parser.add(kind, arguments));
        let (canvas, spec) = parser.finish();
        (
            Form {
                name: name.to_owned(),
                title: Text::plain(""),
                body: Widget::Canvas(Arc::new(canvas)),
            },
            spec,
        )
    }
}

fn elements(text: &str) -> impl Iterator<Item = (&str, &str)> {
    let all = split(&text[..text.floor_char_boundary(FORMSPEC_BYTES_MAX)], ']')
        .filter_map(|element| element.split_once('['));
    all.map(|(kind, arguments)| (kind.trim(), arguments))
}

fn is_heading(kind: &str) -> bool {
    matches!(
        kind,
        "formspec_version"
            | "size"
            | "invsize"
            | "position"
            | "anchor"
            | "padding"
            | "no_prepend"
            | "real_coordinates"
    )
}

fn pair(text: &str) -> Vec2 {
    Vec2::from(numbers(text, ',')).clamp(Vec2::splat(-1e5), Vec2::splat(1e5))
}

fn is_yes(text: &str) -> bool {
    matches!(&*text.trim().to_ascii_lowercase(), "true" | "yes" | "y") || number(text) != 0.0
}

/// The `name=value` of each argument.
fn options<'a>(arguments: &'a [&str]) -> impl Iterator<Item = (&'a str, String)> {
    arguments
        .iter()
        .filter_map(|it| it.split_once('='))
        .map(|(name, value)| (name.trim(), unescape(value.trim())))
}

impl Parser<'_> {
    /// An element that is not known, or lacks arguments, is ignored.
    fn add(&mut self, kind: &str, arguments: &str) {
        let arguments = &Vec::from_iter(split(arguments, ';'))[..];
        match (kind, arguments) {
            ("formspec_version", [version, ..]) => {
                self.version = number(version) as u32;
                self.placing.is_real = self.version >= 2;
            }
            ("real_coordinates", [is_real, ..]) => self.placing.is_real = is_yes(is_real),
            ("position", [at, ..]) => self.canvas.position = pair(at),
            ("anchor", [at, ..]) => self.canvas.anchor = pair(at),
            ("padding", [margin, ..]) => self.canvas.margin = pair(margin),
            ("allow_close", [is_allowed, ..]) => self.spec.is_pinned = !is_yes(is_allowed),
            ("set_focus", [name, ..]) => self.canvas.focus = Some(unescape(name)),
            ("container", [at, ..]) => self.placing.enter(pair(at), None),
            ("container_end" | "scroll_container_end", _) => self.placing.leave(),
            ("scroll_container", _) => self.add_viewport(arguments),
            ("style" | "style_type", [selectors, properties @ ..]) => {
                self.styles.add(kind == "style_type", selectors, properties)
            }
            ("bgcolor", [ground, rest @ ..]) => {
                let mode = rest.first().map_or("", |it| it.trim());
                let (is_full, backdrop) =
                    (mode == "both" || is_yes(mode), rest.get(1).and_then(|it| colour(it)));
                self.canvas.ground = if mode == "neither" || is_yes(mode) {
                    Some([0; 4])
                } else {
                    colour(ground).or(self.canvas.ground)
                };
                self.canvas.backdrop =
                    if is_full { backdrop.unwrap_or([0, 0, 0, 192]) } else { [0; 4] };
            }
            ("listcolors", [_, _, ..]) => {
                let given = |index: usize| arguments.get(index).and_then(|it| colour(it));
                self.slot_colours =
                    [0, 1, 2].map(|index| given(index).or(self.slot_colours[index]));
                self.canvas.tooltip_colours =
                    [0, 1].map(|index| given(index + 3).or(self.canvas.tooltip_colours[index]));
            }
            ("listring", _) if self.spec.ring.len() >= RING_MAX => {}
            ("listring", [location, name]) => self.spec.ring.push([*location, *name].map(unescape)),
            ("listring", _) => {
                let last_two = self.spec.lists.iter().skip(self.spec.lists.len().saturating_sub(2));
                let named =
                    last_two.filter(|it| it.location.len() + it.name.len() <= LIST_NAME_BYTES_MAX);
                self.spec.ring.extend(named.map(|it| [it.location.clone(), it.name.clone()]));
            }
            ("field_close_on_enter", [name, closes, ..]) if !is_yes(closes) => {
                self.spec.stays_open.push(unescape(name))
            }
            ("scrollbaroptions", _) => {
                for (name, value) in options(arguments) {
                    if let Some(index) =
                        SCROLLBAR_OPTIONS.iter().position(|&(known, _)| known == name)
                    {
                        self.scrollbar_options[index] = number(&value);
                    }
                }
            }
            ("tableoptions", _) => self.table_options.set_options(arguments),
            ("tablecolumns", _) => self.table_options.set_columns(arguments),
            _ if self.canvas.elements.len() + self.backgrounds.len() >= CANVAS_ELEMENTS_MAX => {}
            _ if self.canvas_bytes > CANVAS_BYTES_MAX => {}
            _ => {
                let (elements, backgrounds) = (self.canvas.elements.len(), self.backgrounds.len());
                self.add_shown(kind, arguments).or_else(|| self.add_input(kind, arguments));
                let added =
                    self.canvas.elements[elements..].iter().chain(&self.backgrounds[backgrounds..]);
                self.canvas_bytes += added.map(Element::size_bytes).sum::<usize>();
            }
        }
    }

    fn text(&mut self, escaped: &str) -> Text {
        coloured_text(&self.translated(escaped), TEXT_CHARS_MAX)
    }

    fn translated(&mut self, escaped: &str) -> String {
        let text = unescape(escaped);
        if text.contains("\x1b(T") || text.contains("\x1bT") {
            self.lookup.translate(text)
        } else {
            text
        }
    }

    fn element(&self, area: Area, style: &Style, kind: ElementKind) -> Element {
        let spills = matches!(kind, ElementKind::Tabs { .. })
            || self.version < 3
                && matches!(
                    kind,
                    ElementKind::Fill { .. } | ElementKind::Picture(_) | ElementKind::Model(_)
                );
        let (viewport, sound) = (self.placing.viewport(), style.get("sound").map(str::to_owned));
        Element {
            name: String::new(),
            area,
            viewport,
            is_clipped: !style.flag("noclip", spills),
            tooltip: None,
            sound,
            kind,
        }
    }

    fn push(&mut self, area: Area, style: &Style, kind: ElementKind) -> &mut Element {
        self.given_names.push(style.name.clone());
        let element = self.element(area, style, kind);
        self.canvas.elements.push_mut(element)
    }

    fn finish(mut self) -> (Canvas, Formspec) {
        if self.is_simple && !self.spec.inputs.is_empty() {
            self.finish_simple();
        }
        self.fit_scrollbars();
        for (element, name) in self.canvas.elements.iter_mut().zip(&self.given_names) {
            element.tooltip = element
                .tooltip
                .take()
                .or_else(|| self.tooltips.get(name).filter(|_| !name.is_empty()).cloned());
            if let ElementKind::Slots { colours, .. } = &mut element.kind {
                *colours = self.slot_colours;
            }
        }
        // Old forms are drawn by the kind of element, and not in their order.
        if self.version < 3 {
            self.canvas.elements.sort_by_key(|it| match it.kind {
                ElementKind::Fill { .. } => 0,
                ElementKind::Picture(_) | ElementKind::Film { .. } => 2,
                ElementKind::Item(_) | ElementKind::Button { item: Some(_), .. } => 3,
                ElementKind::Slots { .. } => 4,
                ElementKind::Label { .. } => 5,
                _ => 1,
            });
        }
        // With slots, the keys are needed for them.
        let is_empty = |it: &&Element| matches!(&it.kind, ElementKind::Field { value, .. } if value.is_empty() || self.is_simple);
        let first =
            self.canvas.elements.iter().find(is_empty).filter(|_| self.spec.lists.is_empty());
        self.canvas.focus = self.canvas.focus.take().or_else(|| Some(first?.name.clone()));
        self.canvas.elements.splice(..0, self.backgrounds);
        self.canvas.is_pinned = self.spec.is_pinned;
        (self.canvas, self.spec)
    }
}
