//! Books, which are written a line at a time. Their fields are named as Luanti's are.

use std::collections::BTreeMap;

use loam_protocol::{EntityId, Text, clean_line};
use loam_sim::World;

use crate::util::{FieldsExt, WorldExt, forms};

/// A book with so much in it takes no more. Its text travels with every inventory that it is in.
const WRITTEN_BYTES_MAX: usize = 2000;
/// Of a longer book, which only an import brings, the rest is kept but not shown.
const SHOWN_CHARS_MAX: usize = 10_000;
const TITLE_CHARS_MAX: usize = 80;

pub(crate) fn open(world: &mut World, player: EntityId) -> Option<()> {
    let fields = &world.player(player)?.held()?.fields;
    let title = fields.text("title").map(|it| Text::plain(clean_line(it, TITLE_CHARS_MAX)));
    let text =
        String::from_iter(fields.text("text").unwrap_or_default().chars().take(SHOWN_CHARS_MAX));
    let form = forms::book(title, &text, text.len() < WRITTEN_BYTES_MAX);
    world.show_form(player, form, None);
    Some(())
}

pub(crate) fn add_line(
    world: &mut World,
    player: EntityId,
    sent: &BTreeMap<String, String>,
) -> Option<()> {
    let line = sent.values().next().filter(|_| world.held_name(player) == "loam:book")?;
    let fields = &mut world.player_mut(player)?.held_slot().as_mut()?.fields;
    let text = fields.entry("text".to_owned()).or_default();
    if text.len() < WRITTEN_BYTES_MAX {
        text.extend((!text.is_empty()).then_some(b'\n').into_iter().chain(line.bytes()));
    }
    open(world, player)
}
