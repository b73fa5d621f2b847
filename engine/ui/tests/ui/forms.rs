use egui::{Key, Modifiers, PointerButton, Pos2, pos2, vec2};
use loam_items::{CURSOR_LIST, Grid, Holder, Inventory, MAIN_LIST, Stack};
use loam_protocol::{
    Abilities, Action, Children, Event, Form, FormId, HudElement, HudKind, Request, Text, Widget,
};
use loam_ui::Control;

use crate::rig::{Rig, SCREEN};

pub(crate) const SLOT: f32 = 38.0;

pub(crate) fn form(widgets: Vec<Widget>) -> Form {
    Form {
        name: "test".to_owned(),
        title: Text::plain("Test"),
        body: Widget::Column(Children(widgets)),
    }
}

/// With 12 clay in the hotbar's first slot. Also gives the place of each of the hotbar's slots.
fn open_inventory() -> (Rig, [Pos2; 9]) {
    let (mut rig, mut player) = (Rig::in_world(), Inventory::for_player());
    player.list_mut(MAIN_LIST)[0] = Some(Stack::new("a:clay", 12));
    let slots = |range| Widget::Slots { grid: Grid::main(range), columns: 9, ghost: None };
    rig.tell(Event::Abilities(Abilities { endless_items: true, ..Abilities::default() }));
    rig.tell(Event::Inventory { serial: 0, player, opened: None, selected: 0 });
    rig.tell(Event::InventoryForm(form(vec![
        Widget::Palette,
        slots(9..36),
        Widget::Gap,
        slots(0..9),
    ])));
    rig.control(Control::Inventory);
    rig.frame([]);
    rig.frame([]);
    let first = rig.slot_with(12);
    assert!(SCREEN.contains(first + vec2(0.0, SLOT / 2.0)));
    (rig, std::array::from_fn(|slot| first + vec2(slot as f32 * SLOT, 0.0)))
}

/// Each stack as `SLOT NAME COUNT`, and last the one on the pointer.
pub(crate) fn stacks(rig: &mut Rig) -> Vec<String> {
    let inventory = rig.play().inventory(Holder::Player).expect("every player has one");
    let slots = inventory
        .list(MAIN_LIST)
        .iter()
        .enumerate()
        .filter_map(|(at, slot)| Some(format!("{at} {}", slot.as_ref()?)));
    slots.chain(inventory.stack(CURSOR_LIST, 0).map(|stack| format!("held {stack}"))).collect()
}

#[test]
fn a_stack_is_dragged_split_and_shift_clicked() {
    let (mut rig, slots) = open_inventory();
    rig.drag(&slots[..3], PointerButton::Primary, Modifiers::NONE);
    assert_eq!(stacks(&mut rig), ["2 a:clay 12"]);
    rig.drag(&[slots[2], slots[5]], PointerButton::Secondary, Modifiers::NONE);
    assert_eq!(stacks(&mut rig), ["2 a:clay 6", "5 a:clay 6"]);
    rig.drag(&[slots[5]], PointerButton::Primary, Modifiers::SHIFT);
    assert_eq!(stacks(&mut rig), ["2 a:clay 6", "9 a:clay 6"]);
}

#[test]
fn a_held_stack_is_spread_and_a_double_click_gathers_it() {
    let (mut rig, slots) = open_inventory();
    rig.click(slots[0]);
    rig.drag(&slots[3..6], PointerButton::Primary, Modifiers::NONE);
    assert_eq!(stacks(&mut rig), ["3 a:clay 4", "4 a:clay 4", "5 a:clay 4"]);
    rig.click(slots[4]);
    rig.click(slots[4]);
    assert_eq!(stacks(&mut rig), ["held a:clay 12"]);
    rig.drag(&[pos2(5.0, 5.0)], PointerButton::Secondary, Modifiers::NONE);
    rig.control(Control::Inventory);
    assert_eq!(
        (stacks(&mut rig), rig.interface.is_open()),
        (vec!["0 a:clay 11".to_owned()], false)
    );
}

#[test]
fn keys_over_a_slot_swap_and_drop() {
    let (mut rig, slots) = open_inventory();
    rig.frame([egui::Event::PointerMoved(slots[0])]);
    assert!(rig.shows("a:clay"));
    rig.control(Control::Drop);
    rig.control(Control::Slot7);
    rig.frame([]);
    assert_eq!(stacks(&mut rig), ["6 a:clay 11"]);
}

#[test]
fn the_palette_is_searched_gives_items_and_takes_them_back() {
    let (mut rig, slots) = open_inventory();
    let first_item = pos2(slots[0].x, rig.place_of("Search").y + SLOT);
    rig.click_on("Search");
    rig.write("REE");
    assert!(rig.interface.is_typing());
    rig.frame([]);
    rig.drag(&[first_item, slots[1]], PointerButton::Primary, Modifiers::NONE);
    rig.drag(&[slots[0], first_item], PointerButton::Primary, Modifiers::NONE);
    assert_eq!(stacks(&mut rig), ["1 a:reed 64"]);
}

#[test]
fn a_button_submits_what_was_typed_and_ticked() {
    let mut rig = Rig::in_world();
    rig.tell(Event::ShowForm(
        FormId(1),
        form(vec![
            Widget::Field {
                name: "sign".to_owned(),
                label: Text::plain("Sign"),
                value: "Mill".to_owned(),
            },
            Widget::Checkbox { name: "lit".to_owned(), label: Text::plain("Lit"), checked: false },
            Widget::Button { name: "write".to_owned(), label: Text::plain("Write") },
        ]),
    ));
    rig.click(rig.place_of("Lit") - vec2(40.0, 0.0));
    rig.click(rig.place_of("Mill") + vec2(100.0, 0.0));
    rig.write(" Lane");
    rig.strike(Key::Enter);
    let fields = [("lit", "true"), ("sign", "Mill Lane")]
        .map(|(name, value)| (name.to_owned(), value.to_owned()));
    let submit =
        Action::Submit { form: FormId(1), button: "write".to_owned(), fields: fields.into() };
    assert!(matches!(rig.requests().pop(), Some(Request::Act { action, .. }) if action == submit));
}

#[test]
fn a_field_takes_the_keyboard_as_it_appears() {
    let mut rig = Rig::in_world();
    for name in ["first", "second"] {
        let field = Widget::Field {
            name: name.to_owned(),
            label: Text::plain("Line"),
            value: String::new(),
        };
        let button = Widget::Button { name: "write".to_owned(), label: Text::plain("Write") };
        rig.tell(Event::ShowForm(FormId(1), form(vec![field, button])));
        rig.frame([]);
        rig.write("Dear diary");
        rig.strike(Key::Enter);
        let typed = [(name.to_owned(), "Dear diary".to_owned())];
        assert!(
            matches!(rig.requests().pop(), Some(Request::Act { action: Action::Submit { fields, .. }, .. }) if fields == typed)
        );
    }
}

#[test]
fn a_field_that_a_form_no_longer_has_is_not_submitted() {
    let mut rig = Rig::in_world();
    let button = Widget::Button { name: "write".to_owned(), label: Text::plain("Write") };
    let tick =
        Widget::Checkbox { name: "lit".to_owned(), label: Text::plain("Lit"), checked: true };
    rig.tell(Event::ShowForm(FormId(1), form(vec![tick, button.clone()])));
    rig.tell(Event::ShowForm(FormId(1), form(vec![button])));
    rig.strike(Key::Enter);
    let submit = Action::Submit { form: FormId(1), button: "write".to_owned(), fields: Vec::new() };
    assert!(matches!(rig.requests().pop(), Some(Request::Act { action, .. }) if action == submit));
}

#[test]
fn a_senseless_form_still_shows_and_closes() {
    let mut rig = Rig::in_world();
    let grid = Grid { first: 60_000, count: u16::MAX, ..Grid::main(0..0) };
    rig.tell(Event::ShowForm(
        FormId(1),
        form(vec![
            Widget::Image { texture: "missing.png".to_owned(), slots: [-1e8, 1e8] },
            Widget::Progress(1e8),
            Widget::Label(Text::plain("x".repeat(100_000))),
            Widget::Slots { grid, columns: 0, ghost: Some("a:nothing".to_owned()) },
            Widget::Row(Children(vec![Widget::Progress(-1e8); 10_000])),
        ]),
    ));
    assert!(SCREEN.contains(rig.place_of("Test")));
    rig.strike(Key::Escape);
    assert!(!rig.interface.is_open());
}

fn button(name: &str) -> Widget {
    Widget::Button { name: name.to_owned(), label: Text::plain(name) }
}

#[test]
fn enter_passes_over_a_trade_to_the_button_of_a_field() {
    let mut rig = Rig::in_world();
    let field =
        Widget::Field { name: "name".to_owned(), label: Text::plain("Name"), value: String::new() };
    let price = Widget::Goods(Stack::new("a:clay", 1));
    rig.tell(Event::ShowForm(
        FormId(1),
        form(vec![price, button("repair"), field, button("rename")]),
    ));
    rig.strike(Key::Enter);
    assert!(
        matches!(rig.requests().pop(), Some(Request::Act { action: Action::Submit { button, .. }, .. }) if button == "rename")
    );
}

#[test]
fn a_notice_is_painted_over_a_form() {
    let (mut rig, _) = open_inventory();
    let kind = HudKind::Text { text: Text::plain("Too dear"), size: 16.0, colour: [255; 3] };
    let element = HudElement { seconds: Some(3.0), ..HudElement::new([0.5; 2], [0.0; 2], kind) };
    rig.tell(Event::SetHud { name: "hint".to_owned(), element });
    let order = |text| rig.texts.iter().position(|(it, _)| it == text).expect("it shows");
    assert!(order("Too dear") > order("12"));
}

#[test]
fn tabs_stay_where_they_are() {
    let mut rig = Rig::in_world();
    let places = [("One", 1), ("Two", 200)].map(|(title, words)| {
        let tabs = Widget::Row(Children(["One", "Two", "Three"].map(button).into()));
        let page = Widget::Row(Children(vec![Widget::Label(Text::plain("word ".repeat(words)))]));
        let form = Form { title: Text::plain(title), ..form(vec![tabs, page]) };
        rig.tell(Event::ShowForm(FormId(1), form));
        rig.frame([]);
        rig.place_of("Three")
    });
    assert!(places[0].distance(places[1]) <= 1.0, "{places:?}");
}

#[test]
fn a_form_opens_scrolled_to_its_top() {
    let mut rig = Rig::in_world();
    let long = form((0..14).map(|it| button(&format!("Line {it}"))).collect());
    rig.tell(Event::ShowForm(FormId(1), long.clone()));
    let top = rig.place_of("Line 4");
    rig.fits_the_window_by_scrolling();
    assert_ne!(rig.place_of("Line 4"), top);
    rig.strike(Key::Escape);
    rig.tell(Event::ShowForm(FormId(2), long));
    rig.frame([]);
    assert!(rig.place_of("Line 4").distance(top) <= 1.0);
}
