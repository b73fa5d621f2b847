//! The elements that only show something, and lists of slots.

use glam::{Vec2, vec2};
use loam_items::{Accepts, Grid, Holder};
use loam_protocol::{
    Area, CANVAS_ELEMENTS_MAX, CANVAS_SLOT_POINTS, CANVAS_VIEWPORTS_MAX, Document, Element,
    ElementKind, Font, Inline, Paragraph, Picture, Run, Showcase, Tooltip, Viewport,
};

use super::{
    List, Parser, TEXT_CHARS_MAX, is_yes, pair,
    placing::{Rule, SPACING},
    styles::{Style, middle},
};
use crate::look::{
    colour::{colour, colour_or_alpha},
    coloured_text, number, numbers, picture_name, split,
    text::spans,
    unescape,
};

/// Further slots of a list, lists, lines of a label and viewports are left out.
const SLOTS_MAX: usize = 4096;
const LISTS_MAX: usize = 512;
const LINES_MAX: usize = 128;
const DOCUMENT_CHARS_MAX: usize = 64 << 10;
const DOCUMENT_LINES_MAX: usize = 2048;

fn picture(texture: &str, stretched: Option<&&str>) -> Picture {
    Picture {
        texture: picture_name(&unescape(texture)),
        middle: stretched.and_then(|it| middle(it)),
    }
}

impl Parser<'_> {
    /// `None` if it is no such element.
    pub(super) fn add_shown(&mut self, kind: &str, arguments: &[&str]) -> Option<()> {
        let (placing, style) = (&self.placing, self.styles.of(&[kind], ""));
        match (kind, arguments) {
            ("list", &[location, name, at, size, ref rest @ ..]) => {
                self.add_list(
                    [location, name].map(unescape),
                    at,
                    pair(size),
                    rest.first().map_or(0, |it| number(it) as u32),
                    &style,
                );
            }
            ("image", &[at, size, texture, ref rest @ ..]) => {
                self.push(
                    placing.area(Rule::Picture, at, size),
                    &style,
                    ElementKind::Picture(picture(texture, rest.first())),
                );
            }
            ("animated_image", &[at, size, name, texture, frames, frame_ms, ref rest @ ..]) => {
                let (picture, first) = (
                    picture(texture, rest.get(1)),
                    rest.first().map_or(0, |it| (number(it) - 1.0) as u16),
                );
                let film = ElementKind::Film {
                    picture,
                    frames: number(frames) as u16,
                    first,
                    frame_ms: number(frame_ms) as u32,
                };
                self.push(
                    placing.area(Rule::Picture, at, size),
                    &self.styles.of(&["image", kind], &unescape(name)),
                    film,
                );
            }
            ("item_image", &[at, size, item, ..]) => {
                let (area, stack) =
                    (placing.area(Rule::Picture, at, size), self.lookup.stack(&unescape(item))?);
                self.push(area, &style, ElementKind::Item(stack));
            }
            ("background" | "background9", &[at, size, texture, ref rest @ ..]) => {
                let inset = if placing.is_real {
                    placing.point(at)
                } else {
                    -pair(at).trunc() / CANVAS_SLOT_POINTS
                };
                let fills = rest.first().is_some_and(|it| is_yes(it));
                let area = if fills {
                    Area(inset, self.canvas.size - 2.0 * inset)
                } else {
                    placing.area(Rule::Background, at, size)
                };
                let element =
                    self.element(area, &style, ElementKind::Picture(picture(texture, rest.get(1))));
                self.backgrounds.push(Element { is_clipped: false, viewport: None, ..element });
            }
            ("box", &[at, size, fill, ..]) => {
                let read = |text: &str| colour(text).unwrap_or([0, 0, 0, 255]);
                let sides = |property| style.sides(property, read).unwrap_or([read(""); 4]);
                let widths = style.sides("borderwidths", number).unwrap_or_default();
                let fill = match colour_or_alpha(fill, 0x8c) {
                    Some(colour) => {
                        ElementKind::Fill { corners: [colour; 4], borders: Default::default() }
                    }
                    None => ElementKind::Fill {
                        corners: sides("colors"),
                        borders: std::array::from_fn(|n| (widths[n], sides("bordercolors")[n])),
                    },
                };
                self.push(placing.area(Rule::Box, at, size), &style, fill);
            }
            ("label", &[at, size, text, ..]) if placing.is_real => {
                let (area, text) = (placing.area(Rule::Box, at, size), self.translated(text));
                self.push(area, &style, wrapped(&text, style.font()));
            }
            ("label", &[at, text, ..]) => {
                let (first, step) = if placing.is_real {
                    (0.0, 0.5)
                } else {
                    (SPACING.y * 7.0 / 30.0, SPACING.y * 0.4)
                };
                let (at, text) = (placing.point(at) + Vec2::Y * first, self.translated(text));
                self.add_lines(&text, Area(at, Vec2::ZERO), step, &style);
            }
            ("vertlabel", &[at, text, ..]) => {
                let at = placing.point(at)
                    + if placing.is_real { vec2(0.0, 0.18) } else { vec2(0.14, 0.6) };
                let letters = spans(&self.translated(text), LINES_MAX)
                    .into_iter()
                    .flat_map(|it| Vec::from_iter(it.text.chars()));
                let column = String::from_iter(letters.flat_map(|it| [it, '\n']));
                self.add_lines(
                    &column,
                    Area(at, vec2(0.01, 0.0)),
                    0.36,
                    &self.styles.of(&["label", kind], ""),
                );
            }
            ("tooltip", &[at, size, text, ref colours @ ..]) if at.contains(',') => {
                let (area, tooltip) =
                    (placing.area(Rule::Box, at, size), self.tooltip(text, colours));
                self.push(area, &style, ElementKind::Hint).tooltip = Some(tooltip);
            }
            ("tooltip", &[name, text, ref colours @ ..])
                if self.tooltips.len() < CANVAS_ELEMENTS_MAX =>
            {
                let tooltip = self.tooltip(text, colours);
                self.tooltips.insert(unescape(name), tooltip);
            }
            ("model", &[at, size, name, mesh, textures, ref rest @ ..]) => {
                let (style, given) = (self.styles.of(&[kind], &unescape(name)), |index: usize| {
                    rest.get(index).filter(|it| !it.trim().is_empty())
                });
                let showcase = Showcase {
                    mesh: unescape(mesh),
                    textures: split(textures, ',')
                        .take(16)
                        .map(|it| picture(it, None).texture)
                        .collect(),
                    angles: given(0).map_or(Vec2::ZERO, |it| pair(it).map(f32::to_radians)),
                    spins: given(1).is_some_and(|it| is_yes(it)),
                    can_be_turned: given(2).is_none_or(|it| is_yes(it)),
                    frames: given(3).map(|it| numbers(it, ',')),
                    frames_per_s: given(4).map_or(0.0, |it| number(it)),
                    ground: style.colour("bgcolor").unwrap_or_default(),
                };
                self.push(
                    placing.area(Rule::Picture, at, size),
                    &style,
                    ElementKind::Model(Box::new(showcase)),
                );
            }
            _ => return None,
        }
        Some(())
    }

    fn tooltip(&mut self, text: &str, colours: &[&str]) -> Tooltip {
        Tooltip { text: self.text(text), colours: [0, 1].map(|index| colour(colours.get(index)?)) }
    }

    /// A colour carries on from one line to the next.
    pub(super) fn add_lines(&mut self, text: &str, Area(at, size): Area, step: f32, style: &Style) {
        let mut carried = "";
        for (index, line) in text
            .split('\n')
            .enumerate()
            .take(LINES_MAX.min(CANVAS_ELEMENTS_MAX.saturating_sub(self.canvas.elements.len())))
        {
            let label = ElementKind::Label {
                text: coloured_text(&format!("{carried}{line}"), TEXT_CHARS_MAX),
                font: style.font(),
            };
            self.push(Area(at + Vec2::Y * step * index as f32, size), style, label);
            carried = line
                .rfind("\x1b(c@")
                .and_then(|start| line[start..].split_inclusive(')').next())
                .filter(|it| it.len() < 40)
                .unwrap_or(carried);
        }
    }

    fn add_list(
        &mut self,
        [location, name]: [String; 2],
        at: &str,
        size: Vec2,
        first: u32,
        style: &Style,
    ) {
        let (columns, count) =
            (size.x as u16, (size.x as usize * size.y as usize).min(SLOTS_MAX) as u16);
        if count == 0 || self.spec.lists.len() == LISTS_MAX {
            return;
        }
        let own_first = u16::try_from(first)
            .ok()
            .filter(|it| location == "current_player" && it.checked_add(count).is_some());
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
                list: format!("{name}#{}", self.spec.lists.len() + 1),
                first: 0,
                count,
                accepts,
            },
        };
        self.spec.lists.push(List {
            location,
            name,
            first,
            count,
            grid: own_first.is_none().then(|| grid.list.clone()),
        });
        let vector = |property| style.sides(property, number).map(|[x, y, ..]| vec2(x, y));
        let slot = vector("size").filter(|it| it.min_element() > 0.0).unwrap_or(Vec2::ONE);
        let gap = vector("spacing").unwrap_or(if self.placing.is_real {
            Vec2::splat(0.25)
        } else {
            SPACING - 1.0
        });
        self.push(
            Area(self.placing.point(at), slot),
            style,
            ElementKind::Slots { grid, columns, pitch: slot + gap, colours: [None; 3] },
        );
    }

    pub(super) fn add_viewport(&mut self, arguments: &[&str]) {
        let (&[at, size, scrollbar, way, ref rest @ ..], ..CANVAS_VIEWPORTS_MAX) =
            (arguments, self.canvas.viewports.len())
        else {
            return self.placing.enter(Vec2::ZERO, None);
        };
        let given =
            |index: usize| rest.get(index).filter(|it| !it.trim().is_empty()).map(|it| number(it));
        let step =
            if way.trim() == "vertical" { Vec2::Y } else { Vec2::X } * given(0).unwrap_or(0.1);
        let (index, area) =
            (self.canvas.viewports.len() as u16, self.placing.area(Rule::Box, at, size));
        self.canvas.viewports.push(Viewport {
            area,
            parent: self.placing.viewport(),
            scrollbar: unescape(scrollbar),
            step,
        });
        self.fitted.extend(given(1).map(|padding| (index, padding)));
        self.placing.enter(pair(at), Some(index));
    }

    pub(super) fn fit_scrollbars(&mut self) {
        for &(index, padding) in &self.fitted {
            let Viewport { area: Area(corner, size), scrollbar, step, .. } =
                &self.canvas.viewports[usize::from(index)];
            let (axis, inside) = (
                usize::from(step.y != 0.0),
                self.canvas.elements.iter().filter(|it| it.viewport == Some(index)),
            );
            let far_corner = |element: &Element| match &element.kind {
                ElementKind::Slots { grid, columns, pitch, .. } => {
                    element.area.0
                        + element.area.1
                        + *pitch
                            * (vec2((*columns).into(), grid.count.div_ceil(*columns).into()) - 1.0)
                }
                _ => element.area.0 + element.area.1,
            };
            let length = inside
                .map(|it| far_corner(it)[axis] - corner[axis] + padding)
                .fold(size[axis], f32::max);
            let most = ((length - size[axis]) / step[axis].abs().max(1e-4)).ceil().min(1e7);
            for element in self.canvas.elements.iter_mut().filter(|it| it.name == *scrollbar) {
                if let ElementKind::Scrollbar { range, thumb, .. } = &mut element.kind {
                    (*range, *thumb) =
                        ([0, most as i32], ((most + 1.0) * size[axis] / length) as u32);
                }
            }
        }
    }
}

/// Text that wraps within its area.
pub(super) fn wrapped(text: &str, font: Font) -> ElementKind {
    let mut paragraphs = vec![Paragraph::default()];
    for span in spans(text, DOCUMENT_CHARS_MAX) {
        for (index, line) in span.text.split('\n').enumerate() {
            paragraphs.extend(
                (index > 0 && paragraphs.len() < DOCUMENT_LINES_MAX).then(Paragraph::default),
            );
            let content = Inline::Text(
                line.to_owned(),
                Font { colour: span.colour.unwrap_or(font.colour), ..font },
            );
            paragraphs
                .last_mut()
                .into_iter()
                .filter(|_| !line.is_empty())
                .for_each(|it| it.runs.push(Run { content: content.clone(), link: None }));
        }
    }
    ElementKind::Document(Box::new(Document { paragraphs, ..Document::default() }))
}
