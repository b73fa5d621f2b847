//! The markup of `hypertext[]`.

use std::collections::BTreeMap;

use glam::{Vec2, vec2};
use loam_protocol::{CANVAS_FONT_POINTS, Colour, Document, Font, Inline, Paragraph, Run};

use super::Lookup;
use crate::look::{colour::colour, number, picture_name, text::spans, unescape};

/// The rest of a longer text is left out. Deeper tags change nothing.
const RUNS_MAX: usize = 8192;
const DEPTH_MAX: usize = 64;
const ATTRIBUTES_MAX: usize = 16;
const NAME_BYTES_MAX: usize = 256;
const ITEM_POINTS: f32 = 80.0;

type Attributes = BTreeMap<String, String>;

#[derive(Clone)]
struct Pen {
    font: Font,
    alignment: f32,
    hover_colour: Colour,
    action: Option<String>,
}

struct Writer<'a> {
    lookup: &'a mut dyn Lookup,
    document: Document,
    actions: Vec<String>,
    base: Pen,
    /// The open tags, each with the pen inside it.
    open: Vec<(String, Pen)>,
    defined: BTreeMap<String, Attributes>,
    runs: usize,
    /// Whether a tag has begun the last paragraph, so that a line break right after it adds none.
    has_just_broken: bool,
}

/// Returns the document, and the names of its actions.
pub(super) fn parse(mut text: &str, lookup: &mut dyn Lookup) -> (Document, Vec<String>) {
    let base = Pen {
        font: Font::default(),
        alignment: 0.0,
        hover_colour: [255, 120, 110, 255],
        action: None,
    };
    let document =
        Document { paragraphs: vec![Paragraph::default()], margin: 3.0, ..Document::default() };
    let (actions, open, defined) = Default::default();
    let mut writer =
        Writer { lookup, document, actions, base, open, defined, runs: 0, has_just_broken: false };
    while !text.is_empty() && writer.runs < RUNS_MAX {
        let (words, rest) = until(text, |it| it == '<');
        writer.write(&unescape(words));
        let mut quote = None;
        let (tag, after) = until(rest.get(1..).unwrap_or_default(), |next| {
            quote = if quote == Some(next) {
                None
            } else {
                quote.or(Some(next).filter(|it| "\"'".contains(*it)))
            };
            quote.is_none() && next == '>'
        });
        if !rest.is_empty() && (after.is_empty() || !writer.tag(tag)) {
            writer.write(&unescape(&rest[..rest.len() - after.len().saturating_sub(1)]));
        }
        text = after.get(1..).unwrap_or_default();
    }
    (writer.document, writer.actions)
}

/// Splits before the first character that is not escaped, and ends the part.
fn until(text: &str, mut ends: impl FnMut(char) -> bool) -> (&str, &str) {
    let mut is_escaped = false;
    let found = text.find(|next| {
        let was_escaped = is_escaped;
        is_escaped = !was_escaped && next == '\\';
        !was_escaped && ends(next)
    });
    text.split_at(found.unwrap_or(text.len()))
}

fn attributes(mut text: &str) -> Attributes {
    let mut found = Attributes::new();
    while let Some((name, rest)) = text.split_once('=').filter(|_| found.len() < ATTRIBUTES_MAX) {
        let quote = rest.chars().next().filter(|it| "\"'".contains(*it));
        let (value, after) =
            until(&rest[quote.is_some().into()..], |it| it == quote.unwrap_or(' '));
        found.insert(name.trim().to_owned(), unescape(value));
        text = after.get(1..).unwrap_or_default();
    }
    found
}

impl Pen {
    fn apply(&mut self, attributes: &Attributes) {
        for (name, value) in attributes {
            match name.as_str() {
                "color" => self.font.colour = colour(value).unwrap_or(self.font.colour),
                "hovercolor" => self.hover_colour = colour(value).unwrap_or(self.hover_colour),
                "size" => self.font.scale = number(value) / CANVAS_FONT_POINTS,
                "font" => self.font.is_mono = value == "mono",
                "bold" => self.font.is_bold = value == "true",
                "italic" => self.font.is_italic = value == "true",
                "underline" => self.font.is_underlined = value == "true",
                "halign" => {
                    self.alignment =
                        f32::from(value == "center") / 2.0 + f32::from(value == "right")
                }
                _ => {}
            }
        }
    }
}

impl Writer<'_> {
    fn pen(&self) -> &Pen {
        self.open.last().map_or(&self.base, |(_, pen)| pen)
    }

    fn write(&mut self, text: &str) {
        for span in spans(text, usize::MAX) {
            for (index, line) in
                span.text.split('\n').enumerate().take(RUNS_MAX.saturating_sub(self.runs))
            {
                if index > 0 && !std::mem::take(&mut self.has_just_broken) {
                    self.document.paragraphs.push(Paragraph::default());
                    self.runs += 1;
                }
                if !line.is_empty() {
                    let font = self.pen().font;
                    self.add(Inline::Text(
                        line.to_owned(),
                        Font { colour: span.colour.unwrap_or(font.colour), ..font },
                    ));
                }
            }
        }
    }

    fn add(&mut self, content: Inline) {
        let Pen { alignment, hover_colour, action, .. } = self.pen().clone();
        if let Some(paragraph) = self.document.paragraphs.last_mut() {
            paragraph.alignment = alignment;
            paragraph.runs.push(Run { content, link: action.map(|it| (it, hover_colour)) });
        }
        (self.runs, self.has_just_broken) = (self.runs + 1, false);
    }

    fn end_paragraph(&mut self) {
        if self.document.paragraphs.last().is_some_and(|it| !it.runs.is_empty()) {
            self.document.paragraphs.push(Paragraph::default());
            self.has_just_broken = true;
        }
    }

    /// Returns whether it is a tag. Otherwise it is text.
    fn tag(&mut self, text: &str) -> bool {
        let (name, rest) = text.split_once(' ').unwrap_or((text, ""));
        let (mut given, mut pen) = (attributes(rest), self.pen().clone());
        let size = vec2(
            given.get("width").map_or(0.0, |it| number(it)),
            given.get("height").map_or(0.0, |it| number(it)),
        );
        let subject = given.remove("name").unwrap_or_default();
        if matches!(name.trim_start_matches('/'), "center" | "left" | "right" | "justify") {
            self.end_paragraph();
        }
        match name {
            _ if let Some(closed) = name.strip_prefix('/') => {
                return self
                    .open
                    .iter()
                    .rposition(|(open, _)| open == closed)
                    .map(|index| self.open.truncate(index))
                    .is_some();
            }
            "global" => {
                self.base.apply(&given);
                let document = &mut self.document;
                document.ground = given
                    .get("background")
                    .map_or(document.ground, |it| colour(it).unwrap_or_default());
                document.margin = given.get("margin").map_or(document.margin, |it| number(it));
                document.alignment = given.get("valign").map_or(document.alignment, |it| {
                    f32::from(it == "middle") / 2.0 + f32::from(it == "bottom")
                });
                return true;
            }
            "tag" => {
                self.defined.insert(subject, given);
                return true;
            }
            "img" | "item" => {
                let content = match name {
                    "img" => Some(Inline::Picture(picture_name(&subject), size)),
                    _ => self.lookup.stack(&subject).map(|it| {
                        Inline::Item(
                            it,
                            Vec2::select(
                                size.cmpgt(Vec2::ZERO),
                                size,
                                Vec2::splat(if size == Vec2::ZERO {
                                    ITEM_POINTS
                                } else {
                                    size.max_element()
                                }),
                            ),
                        )
                    }),
                };
                content.into_iter().for_each(|it| self.add(it));
                return true;
            }
            "action" => {
                (pen.font.colour, pen.font.is_underlined) = ([130, 170, 255, 255], true);
                pen.action = Some(subject).filter(|it| it.len() <= NAME_BYTES_MAX);
                self.actions.extend(pen.action.clone());
            }
            "b" => pen.font.is_bold = true,
            "i" => pen.font.is_italic = true,
            "u" => pen.font.is_underlined = true,
            "mono" => pen.font.is_mono = true,
            "normal" => pen.font.scale = 1.0,
            "big" => pen.font.scale = 1.5,
            "bigger" => pen.font.scale = 2.25,
            "left" | "justify" => pen.alignment = 0.0,
            "center" => pen.alignment = 0.5,
            "right" => pen.alignment = 1.0,
            _ if name == "style" || self.defined.contains_key(name) => {}
            _ => return false,
        }
        self.defined
            .get(name)
            .into_iter()
            .chain([&given])
            .for_each(|attributes| pen.apply(attributes));
        self.open.extend((self.open.len() < DEPTH_MAX).then(|| (name.to_owned(), pen)));
        true
    }
}
