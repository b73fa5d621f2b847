//! Books, which are written a line at a time. Their fields are named as Luanti's are.

use std::collections::BTreeMap;

use loam_items::Stack;
use loam_protocol::{EntityId, Form, Text, Widget, clean_line};
use loam_sim::{Player, World};

use crate::util::{FieldsExt, forms};

/// A book with so much in it takes no more. Its text travels with every inventory that it is in.
const WRITTEN_BYTES_MAX: usize = 2000;
/// The rest of a longer book, which only an import brings, is kept but not shown.
const SHOWN_CHARS_MAX: usize = 10_000;
const TITLE_CHARS_MAX: usize = 80;
/// A client shows only so much of one label, and only so many labels.
const BOOK_PAGE_LINES: usize = 8;

pub(crate) fn open(world: &mut World, player: EntityId) {
    let Some(Stack { fields, .. }) = world.player(player).and_then(Player::held) else { return };
    let title = fields.text("title").map(|title| Text::plain(clean_line(title, TITLE_CHARS_MAX)));
    let text =
        String::from_iter(fields.text("text").unwrap_or_default().chars().take(SHOWN_CHARS_MAX));
    world.show_form(player, form(title, &text, text.len() < WRITTEN_BYTES_MAX), None);
}

pub(crate) fn add_line(world: &mut World, player: EntityId, sent: &BTreeMap<String, String>) {
    let Some(line) = sent.values().next() else { return };
    let held = world.player_mut(player).and_then(|player| player.held_slot().as_mut());
    let Some(book) = held.filter(|stack| stack.kind() == "loam:book") else { return };
    let text = book.fields.entry("text".to_owned()).or_default();
    if text.len() < WRITTEN_BYTES_MAX {
        text.extend((!text.is_empty()).then_some(b'\n').into_iter().chain(line.bytes()));
    }
    open(world, player);
}

fn form(title: Option<Text>, text: &str, has_room: bool) -> Form {
    let lines = Vec::from_iter(text.lines().map(|line| clean_line(line, usize::MAX)));
    let pages =
        lines.chunks(BOOK_PAGE_LINES).map(|page| Widget::Label(Text::plain(page.join("\n"))));
    // Named by its number, so that the next line starts empty.
    let name = format!("line-{}", lines.len());
    let pen = [
        Widget::Gap,
        Widget::Field { name, label: Text::key("book-next-line"), value: String::new() },
        Widget::Button { name: "write".to_owned(), label: Text::key("sign-write") },
    ];
    let book = forms::new(
        "book",
        forms::column(Vec::from_iter(pages.chain(pen.into_iter().filter(|_| has_room)))),
    );
    Form { title: title.unwrap_or(book.title), ..book }
}
