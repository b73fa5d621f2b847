//! What the player has made of a canvas's inputs.

use std::{
    collections::{BTreeMap, BTreeSet},
    sync::Arc,
};

use egui::{Rect, TextureHandle, Ui};
use loam_protocol::{Canvas, Element, ElementKind};

/// All by the name of their element.
#[derive(Default)]
pub(in crate::forms) struct Values {
    shown: Option<(String, Arc<Canvas>)>,
    opened_at_s: Option<f64>,
    /// What the server gave, and what the player has made of it.
    texts: BTreeMap<String, (String, String)>,
    numbers: BTreeMap<String, (i64, i64)>,
    /// Whether the next canvas is an answer to the player, and so replaces what they have typed.
    awaits_answer: bool,
    /// The text box that is to take the keyboard in this frame.
    pub(super) focus: Option<String>,
    /// The scrollbar that the pointer holds, and where in its thumb; and the one that the wheel moves.
    pub(super) dragged: Option<(String, f32)>,
    pub(super) wheeled: Option<String>,
    pub(super) open_dropdown: Option<(String, Rect)>,
    /// Rows of tables that the player has folded or unfolded.
    pub(super) toggled_rows: BTreeSet<(String, usize)>,
    pub(super) models: BTreeMap<u64, ShownModel>,
}

#[derive(Default)]
pub(super) struct ShownModel {
    /// How far the player has turned it.
    pub(super) turn: glam::Vec2,
    pub(super) textures: Option<Vec<image::RgbaImage>>,
    /// The frame, the angles and the size that it was last drawn at.
    pub(super) drawn: Option<([f32; 5], TextureHandle)>,
}

impl Values {
    /// What the player has entered survives a new copy of the form, unless that has a new value.
    pub(super) fn sync(&mut self, name: &str, canvas: &Arc<Canvas>) {
        match &self.shown {
            Some((_, shown)) if Arc::ptr_eq(shown, canvas) => return,
            Some((shown, old)) if shown == name => {
                // A field that appears in answer to a click is the one that the player has asked for.
                let is_new = |it: &&Element| {
                    matches!(&it.kind, ElementKind::Field { value, .. } if value.is_empty())
                        && !self.texts.contains_key(&it.name)
                };
                let asked = canvas.elements.iter().find(is_new).filter(|_| self.awaits_answer);
                let given = canvas.focus.clone().filter(|_| old.focus != canvas.focus);
                self.focus = given.or_else(|| Some(asked?.name.clone()))
            }
            _ => *self = Self { focus: canvas.focus.clone(), ..Self::default() },
        }
        let (mut texts, mut numbers) =
            (std::mem::take(&mut self.texts), std::mem::take(&mut self.numbers));
        let is_answer = std::mem::take(&mut self.awaits_answer);
        for element in &canvas.elements {
            let name = &element.name;
            let number = match &element.kind {
                ElementKind::Field { value, .. } => {
                    let kept = texts.remove(name).filter(|(given, _)| given == value && !is_answer);
                    self.texts.insert(
                        name.clone(),
                        kept.unwrap_or_else(|| (value.clone(), value.clone())),
                    );
                    continue;
                }
                ElementKind::Checkbox { is_ticked, .. } => (*is_ticked).into(),
                ElementKind::Dropdown { chosen, .. } | ElementKind::Tabs { chosen, .. } => {
                    (*chosen).into()
                }
                ElementKind::Table(table) => table.chosen.into(),
                ElementKind::Scrollbar { value, .. } => (*value).into(),
                _ => continue,
            };
            // An answer to a scrollbar is already out of date.
            let scrolls = matches!(element.kind, ElementKind::Scrollbar { .. });
            let is_held = self.dragged.as_ref().is_some_and(|(held, _)| held == name);
            let kept = numbers
                .remove(name)
                .filter(|&(given, _)| is_held || given == number && (scrolls || !is_answer));
            self.numbers.insert(name.clone(), (number, kept.map_or(number, |(_, now)| now)));
        }
        self.models.values_mut().for_each(|model| (model.textures, model.drawn) = (None, None));
        self.shown = Some((name.to_owned(), Arc::clone(canvas)));
    }

    pub(super) fn end_frame(&mut self) {
        self.focus = None;
    }

    /// How long the form has been open.
    pub(super) fn age_s(&mut self, ui: &Ui) -> f64 {
        ui.ctx().time() - *self.opened_at_s.get_or_insert(ui.ctx().time())
    }

    pub(super) fn text_mut(&mut self, name: &str) -> Option<&mut String> {
        self.texts.get_mut(name).map(|(_, now)| now)
    }

    /// How many more bytes the player may type into a field. `None` if it is too long to be sent back at all.
    pub(super) fn room(&self, field: &str) -> Option<usize> {
        let typed = self.fields().map(|(name, value)| name.len() + value.len() + 4).sum::<usize>();
        let unchanged = self.texts.get(field).filter(|(given, now)| given == now);
        let room = Canvas::TYPED_BYTES_MAX.saturating_sub(typed + 1024);
        room.checked_sub(unchanged.map_or(0, |(given, _)| field.len() + given.len()))
    }

    pub(super) fn number(&self, name: &str) -> Option<i64> {
        self.numbers.get(name).map(|&(_, now)| now)
    }

    pub(super) fn set_number(&mut self, name: &str, number: i64) {
        if let Some((_, now)) = self.numbers.get_mut(name) {
            *now = number;
        }
    }

    pub(in crate::forms) fn submit(&mut self, detail: String) -> Vec<(String, String)> {
        self.awaits_answer = true;
        [(Canvas::DETAIL.to_owned(), detail)].into_iter().chain(self.fields()).collect()
    }

    fn fields(&self) -> impl Iterator<Item = (String, String)> {
        let numbers = self.numbers.iter().map(|(name, (_, now))| (name.clone(), now.to_string()));
        let texts = self.texts.iter().filter(|(_, (given, now))| given != now);
        numbers
            .chain(texts.map(|(name, (_, now))| (name.clone(), now.clone())))
            .filter(|(name, _)| name != Canvas::DETAIL)
    }
}
