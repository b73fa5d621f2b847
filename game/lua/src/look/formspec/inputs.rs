//! The elements that a player can use.

use glam::{Vec2, vec2};
use loam_protocol::{Area, CANVAS_CHOICES_MAX, ElementKind, Picture, Text};

use super::{
    Parser,
    elements::wrapped,
    hypertext, is_yes, pair,
    placing::{ROW_HEIGHT, Rule, SPACING},
    styles::Style,
    submission::{Input, InputKind},
};
use crate::look::{number, picture_name, split, text::plain, unescape};

const VALUE_CHARS_MAX: usize = 256 << 10;
/// A form with no size: its width, and the height of each field with its label.
const SIMPLE_WIDTH: f32 = 9.0;
const SIMPLE_ROW: f32 = 1.4;

impl Parser<'_> {
    /// `None` if it is no such element.
    pub(super) fn add_input(&mut self, whole_kind: &str, arguments: &[&str]) -> Option<()> {
        let (placing, kind) = (&self.placing, whole_kind.trim_end_matches("_exit"));
        match (kind, arguments) {
            ("button" | "button_url", &[at, size, name, label, ..]) => {
                self.add_button(
                    placing.area(Rule::Button, at, size),
                    &["button", whole_kind],
                    name,
                    label,
                );
            }
            ("image_button", &[at, size, texture, name, label, ref rest @ ..]) => {
                let element = self.add_button(
                    placing.area(Rule::Slots, at, size),
                    &[kind, whole_kind],
                    name,
                    label,
                );
                element.is_clipped &= !rest.first().is_some_and(|it| is_yes(it));
                let ElementKind::Button { looks, .. } = &mut element.kind else { return None };
                let pressed = rest.get(2).filter(|it| !it.is_empty()).unwrap_or(&texture);
                for (look, texture) in looks.iter_mut().zip([texture, texture, pressed]) {
                    look.has_frame &= rest.get(1).is_none_or(|it| is_yes(it));
                    if !texture.is_empty() {
                        look.icon = Some(Picture {
                            texture: picture_name(&unescape(texture)),
                            middle: look.icon.take().and_then(|it| it.middle),
                        });
                    }
                }
            }
            ("item_image_button", &[at, size, shown, name, label, ..]) => {
                let (area, stack) =
                    (placing.area(Rule::Slots, at, size), self.lookup.stack(&unescape(shown)));
                let ElementKind::Button { item, .. } =
                    &mut self.add_button(area, &["image_button", kind], name, label).kind
                else {
                    return None;
                };
                *item = stack;
            }
            ("field", &[at, size, name, label, value, ..]) => {
                self.add_field(placing.area(Rule::Field, at, size), kind, [name, label, value])
            }
            ("pwdfield", &[at, size, name, label, ..]) => {
                self.add_field(placing.area(Rule::Field, at, size), kind, [name, label, ""])
            }
            ("textarea", &[at, size, name, label, value, ..]) => {
                self.add_field(placing.area(Rule::TextArea, at, size), kind, [name, label, value])
            }
            ("field" | "textarea", &[name, label, value, ..]) => {
                let top = 0.9 + SIMPLE_ROW * self.spec.inputs.len() as f32;
                self.add_field(
                    Area(vec2(0.75, top), vec2(SIMPLE_WIDTH - 1.5, ROW_HEIGHT)),
                    "field",
                    [name, label, value],
                );
            }
            ("checkbox", &[at, name, label, ref rest @ ..]) => {
                let area = Area(
                    placing.point(at) - Vec2::Y * if placing.is_real { 0.2 } else { -0.3 },
                    Vec2::splat(0.4),
                );
                let checkbox = ElementKind::Checkbox {
                    label: self.text(label),
                    is_ticked: rest.first().is_some_and(|it| is_yes(it)),
                };
                self.push_input(
                    area,
                    &self.styles.of(&[kind], &unescape(name)),
                    checkbox,
                    InputKind::Checkbox,
                );
            }
            ("dropdown", &[at, size, name, choices, chosen, ref rest @ ..]) => {
                let Vec2 { x: width, y: height } = pair(size);
                let size = if placing.is_real {
                    vec2(width, if size.contains(',') { height } else { 1.0 })
                } else {
                    vec2(width * SPACING.y, ROW_HEIGHT)
                };
                let (area, sends_number) =
                    (Area(placing.point(at), size), rest.first().is_some_and(|it| is_yes(it)));
                let value = |(index, text): (usize, _)| {
                    if sends_number { (index + 1).to_string() } else { unescape(text) }
                };
                let values = Vec::from_iter(
                    split(choices, ',').take(CANVAS_CHOICES_MAX).enumerate().map(value),
                );
                let dropdown = ElementKind::Dropdown {
                    choices: self.texts(choices),
                    chosen: (number(chosen) as u32).max(1),
                };
                self.push_input(
                    area,
                    &self.styles.of(&[kind], &unescape(name)),
                    dropdown,
                    InputKind::Dropdown(values),
                );
            }
            ("tabheader", &[at, ref rest @ ..]) => {
                let (size, rest) = if placing.is_real && matches!(rest.len(), 4 | 6) {
                    (rest[0], &rest[1..])
                } else {
                    ("", rest)
                };
                let &[name, captions, chosen, ..] = rest else { return None };
                let size = match size {
                    "" => vec2(0.0, ROW_HEIGHT),
                    both if both.contains(',') => pair(both),
                    height => vec2(0.0, number(height)),
                };
                let (area, style) = (
                    Area(placing.unpadded(at) - Vec2::Y * size.y, size),
                    self.styles.of(&[kind], &unescape(name)),
                );
                let tabs = ElementKind::Tabs {
                    captions: self.texts(captions),
                    chosen: number(chosen) as u32,
                    font: style.font(),
                };
                self.push_input(area, &style, tabs, InputKind::Tabs);
            }
            ("scrollbar", &[at, size, way, name, value, ..]) => {
                let [least, most, step, thumb] = self.scrollbar_options;
                let (range, step) =
                    ([least as i32, most as i32], if step < 0.0 { 10 } else { step as u32 });
                let scrollbar = ElementKind::Scrollbar {
                    value: number(value) as i32,
                    range,
                    thumb: thumb as u32,
                    step,
                    is_upright: way.trim() == "vertical",
                };
                self.push_input(
                    placing.area(Rule::Box, at, size),
                    &self.styles.of(&[kind], &unescape(name)),
                    scrollbar,
                    InputKind::Scrollbar,
                );
            }
            ("textlist" | "table", &[at, size, name, cells, ref rest @ ..]) => {
                let (area, style) =
                    (placing.area(Rule::Box, at, size), self.styles.of(&[kind], &unescape(name)));
                let (mut table, columns) = if kind == "table" {
                    self.table(cells, &style)
                } else {
                    self.text_list(cells, &style, rest.get(1).is_some_and(|it| is_yes(it)))
                };
                table.chosen = rest.first().map_or(0, |it| number(it) as u32);
                self.push_input(
                    area,
                    &style,
                    ElementKind::Table(Box::new(table)),
                    InputKind::Table(columns),
                );
            }
            ("hypertext", &[at, size, name, text, ..]) => {
                let (area, text) = (placing.area(Rule::TextArea, at, size), self.translated(text));
                let (document, actions) = hypertext::parse(&text, self.lookup);
                self.push_input(
                    area,
                    &self.styles.of(&[kind], &unescape(name)),
                    ElementKind::Document(Box::new(document)),
                    InputKind::Links(actions),
                );
            }
            _ => return None,
        }
        Some(())
    }

    fn texts(&mut self, list: &str) -> Vec<Text> {
        split(list, ',').take(CANVAS_CHOICES_MAX).map(|it| self.text(it)).collect()
    }

    /// Several elements may have one name, so the canvas numbers the later ones.
    fn push_input(
        &mut self,
        area: Area,
        style: &Style,
        element: ElementKind,
        kind: InputKind,
    ) -> &mut loam_protocol::Element {
        let is_free = !style.name.is_empty() && !self.spec.inputs.contains_key(&style.name);
        let name = if is_free {
            style.name.clone()
        } else {
            format!("{}\x1f{}", style.name, self.spec.inputs.len())
        };
        self.spec.inputs.insert(name.clone(), Input { field: style.name.clone(), kind });
        let element = self.push(area, style, element);
        element.name = name;
        element
    }

    fn add_button(
        &mut self,
        area: Area,
        types: &[&str],
        name: &str,
        label: &str,
    ) -> &mut loam_protocol::Element {
        let (name, closes) = (unescape(name), types.iter().any(|it| it.ends_with("_exit")));
        let button = ElementKind::Button {
            label: self.text(label),
            item: None,
            looks: Box::new(self.styles.button(types, &name)),
        };
        self.push_input(
            area,
            &self.styles.of(types, &name),
            button,
            InputKind::Button { value: unescape(label), closes },
        )
    }

    /// One with no name only shows its text.
    fn add_field(&mut self, area: Area, kind: &str, [name, label, value]: [&str; 3]) {
        let style = self
            .styles
            .of(&[if kind == "pwdfield" { "field" } else { kind }, kind], &unescape(name));
        let (label, value) = (self.translated(label), self.translated(value));
        if name.is_empty() && (value.is_empty() || kind != "textarea") {
            self.push(
                area,
                &style,
                wrapped(if value.is_empty() { &label } else { &value }, style.font()),
            );
            return;
        }
        self.add_lines(&label, Area(area.0 - Vec2::Y * 0.2, Vec2::ZERO), 0.35, &style);
        if name.is_empty() {
            self.push(area, &style, wrapped(&value, style.font()));
            return;
        }
        // What a player leaves as it is comes back as it was, tabs and all.
        let value = if value.contains('\x1b') { plain(&value, VALUE_CHARS_MAX) } else { value };
        let (font, has_frame) = (style.font(), style.flag("border", true));
        let field = ElementKind::Field {
            value: value.clone(),
            font,
            is_multiline: kind == "textarea",
            is_secret: kind == "pwdfield",
            has_frame,
        };
        self.push_input(area, &style, field, InputKind::Field(value));
    }

    /// Gives a form of fields alone its size and its button.
    pub(super) fn finish_simple(&mut self) {
        let top = 0.7 + SIMPLE_ROW * self.spec.inputs.len() as f32;
        self.add_button(
            Area(vec2(SIMPLE_WIDTH / 2.0 - 1.5, top), vec2(3.0, ROW_HEIGHT)),
            &["button", "button_exit"],
            "",
            "OK",
        );
        let growth = vec2(SIMPLE_WIDTH, top + SIMPLE_ROW) - self.canvas.size;
        self.canvas.size += growth;
        self.backgrounds.iter_mut().for_each(|it| it.area.1 += growth);
    }
}
