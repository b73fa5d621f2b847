//! The game's windows. The player's rows are at the bottom of each.

use loam_items::{Accepts, Grid, HOTBAR_SLOTS, Holder, MAIN_SLOTS};
use loam_protocol::{Children, Form, Text, Widget, clean_line};

use super::names::full_name;
use crate::{
    nodes::{
        chests::{CHEST_LIST, SIGN_FIELD},
        furnace::{FUEL, INPUT, OUTPUT, SMELTS},
    },
    players::{
        life::{ARMOUR_LIST, ARMOUR_PARTS},
        mode::Mode,
    },
    villages::trade::Offer,
};

/// A client shows only so much of one label, and only so many labels.
const BOOK_PAGE_LINES: usize = 8;

pub(crate) fn inventory(mode: Mode) -> Form {
    if mode == Mode::Creative {
        return form("inventory", row([Widget::Palette, Widget::Gap, own_rows()]));
    }
    let worn = |index: usize, ghost| {
        let accepts = Accepts::Group(ARMOUR_PARTS[index].to_owned());
        let grid = Grid { list: ARMOUR_LIST.to_owned(), accepts, ..Grid::main(index..index + 1) };
        Widget::Slots { grid, columns: 1, ghost: Some(full_name(ghost)) }
    };
    let armour = column([
        row([worn(0, "iron_helmet"), worn(1, "iron_chestplate")]),
        row([worn(2, "iron_leggings"), worn(3, "iron_boots")]),
    ]);
    over_own_rows("inventory", row([armour, Widget::Gap, Widget::Crafting { edge: 2 }]))
}

/// In a match nothing is made, and armour stays on.
pub(crate) fn kit(title: Text) -> Form {
    Form { title, ..form("inventory", own_rows()) }
}

pub(crate) fn workbench() -> Form {
    over_own_rows("workbench", Widget::Crafting { edge: 3 })
}

/// A chest, or anything else that only holds items.
pub(crate) fn store(name: &str, slots: usize) -> Form {
    over_own_rows(name, opened(CHEST_LIST, slots, Accepts::Anything, None))
}

/// Both shares run from 0 to 1.
pub(crate) fn furnace(burning: f32, smelted: f32) -> Form {
    let input = opened(INPUT, 1, Accepts::Group(SMELTS.to_owned()), Some("raw_iron"));
    let fuel = opened(FUEL, 1, Accepts::Group("fuel".to_owned()), Some("coal"));
    let picture = |name: &str| Widget::Image { texture: format!("{name}.png"), slots: [1.0; 2] };
    let upper = row([
        input,
        picture("progress_arrow"),
        Widget::Progress(smelted),
        Widget::Gap,
        opened(OUTPUT, 1, Accepts::Nothing, None),
    ]);
    over_own_rows(
        "furnace",
        column([upper, row([fuel, picture("flame"), Widget::Progress(burning)])]),
    )
}

pub(crate) fn sign(text: &str) -> Form {
    let field = Widget::Field {
        name: SIGN_FIELD.to_owned(),
        label: Text::key("sign-text"),
        // An imported one may have several lines.
        value: clean_line(text, usize::MAX),
    };
    form(
        "sign",
        column([
            field,
            Widget::Button { name: "write".to_owned(), label: Text::key("sign-write") },
        ]),
    )
}

pub(crate) fn book(title: Option<Text>, text: &str, has_room: bool) -> Form {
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
    let book =
        form("book", column(Vec::from_iter(pages.chain(pen.into_iter().filter(|_| has_room)))));
    Form { title: title.unwrap_or(book.title), ..book }
}

/// Each offer's button is named by its number.
pub(crate) fn trade(title: Text, offers: Vec<Offer>, note: Option<Text>) -> Form {
    let (mut sales, mut purchases) = (Vec::new(), Vec::new());
    for (nth, Offer { price, goods, .. }) in offers.into_iter().enumerate() {
        let (side, key) = match goods.name == full_name("coin") {
            true => (&mut sales, "trade-sell"),
            false => (&mut purchases, "trade-buy"),
        };
        let action = Widget::Button { name: nth.to_string(), label: Text::key(key) };
        let arrow = Widget::Image { texture: "progress_arrow.png".to_owned(), slots: [1.0; 2] };
        side.push(row([Widget::Goods(price), arrow, Widget::Goods(goods), Widget::Gap, action]));
    }
    let note = Widget::Label(note.unwrap_or(Text::key("trade-welcome")));
    let sides = row([column(sales), Widget::Gap, column(purchases)]);
    Form { title, ..over_own_rows("trade", column([sides, note])) }
}

pub(crate) fn ending(days: u64) -> Form {
    let line =
        |number: u8| Widget::Label(Text::key(format!("ending-{number}")).with_count("days", days));
    let picture = Widget::Image { texture: "dragon_egg_item.png".to_owned(), slots: [2.0; 2] };
    let button = Widget::Button { name: "close".to_owned(), label: Text::key("ending-close") };
    form(
        "ending",
        column([picture, line(1), line(2), Widget::Gap, line(3), line(4), Widget::Gap, button]),
    )
}

fn form(name: &str, body: Widget) -> Form {
    Form { name: name.to_owned(), title: Text::key(format!("form-{name}")), body }
}

fn over_own_rows(name: &str, upper: Widget) -> Form {
    form(name, column([upper, Widget::Gap, own_rows()]))
}

fn own_rows() -> Widget {
    let slots =
        |range| Widget::Slots { grid: Grid::main(range), columns: HOTBAR_SLOTS as u8, ghost: None };
    column([slots(HOTBAR_SLOTS..MAIN_SLOTS), Widget::Gap, slots(0..HOTBAR_SLOTS)])
}

fn opened(list: &str, count: usize, accepts: Accepts, ghost: Option<&str>) -> Widget {
    let grid = Grid {
        holder: Holder::Opened,
        list: list.to_owned(),
        first: 0,
        count: count as u16,
        accepts,
    };
    Widget::Slots { grid, columns: count.min(HOTBAR_SLOTS) as u8, ghost: ghost.map(full_name) }
}

fn row(widgets: impl Into<Vec<Widget>>) -> Widget {
    Widget::Row(Children(widgets.into()))
}

fn column(widgets: impl Into<Vec<Widget>>) -> Widget {
    Widget::Column(Children(widgets.into()))
}
