use egui::{Modifiers, PointerButton, Pos2, vec2};
use loam_items::{Grid, Ingredient, Inventory, MAIN_LIST, Pattern, Recipe, Stack};
use loam_protocol::{Event, FormId, Widget};

use crate::{
    forms::{form, stacks},
    rig::{Rig, SCREEN},
};

/// With 12 clay. Only the last recipe, of 7 moss from 2 clay, can be made by hand.
fn rig() -> Rig {
    let item = |name: &str| Ingredient::Item(name.to_owned());
    let recipe = |output, parts| Recipe { output, pattern: Pattern::Shapeless(parts) };
    let mut rig = Rig::with_recipes(vec![
        recipe(Stack::new("a:reed", 1), vec![item("a:moss"); 3]),
        recipe(Stack::new("a:reed", 2), vec![Ingredient::Group("soft".to_owned()); 9]),
        recipe(Stack::new("a:clay", 1), vec![item("a:clay"); 10]),
        recipe(Stack::new("a:moss", 7), vec![item("a:clay"); 2]),
    ]);
    give_clay(&mut rig, 12);
    show(&mut rig, 1, Widget::Crafting { edge: 2 });
    rig
}

fn give_clay(rig: &mut Rig, count: u16) {
    let mut player = Inventory::for_player();
    player.list_mut(MAIN_LIST)[0] = Some(Stack::new("a:clay", count));
    rig.tell(Event::Inventory { serial: 0, player, opened: None, selected: 0 });
}

fn show(rig: &mut Rig, id: u32, top: Widget) {
    let slots = |range| Widget::Slots { grid: Grid::main(range), columns: 9, ghost: None };
    rig.tell(Event::ShowForm(FormId(id), form(vec![top, slots(9..36), Widget::Gap, slots(0..9)])));
}

fn entry(rig: &Rig, column: u8) -> Pos2 {
    rig.place_of("Recipes") + vec2(f32::from(column) * 36.0 - 15.0, 70.0)
}

fn hover(rig: &mut Rig, column: u8) {
    rig.frame([egui::Event::PointerMoved(entry(rig, column))]);
}

#[test]
fn the_book_fills_the_grid_and_the_product_is_taken() {
    let mut rig = rig();
    rig.drag(&[entry(&rig, 0)], PointerButton::Primary, Modifiers::SHIFT);
    assert!(stacks(&mut rig).is_empty());
    let product = rig.texts.iter().find(|(text, _)| text == "7").expect("it shows").1.center();
    rig.click(product);
    assert_eq!(stacks(&mut rig), ["held a:moss 7"]);
    rig.drag(&[product], PointerButton::Primary, Modifiers::SHIFT);
    assert_eq!(stacks(&mut rig), ["0 a:moss 35", "held a:moss 7"]);
}

#[test]
fn the_book_says_what_stands_in_the_way_and_follows_the_inventory() {
    let mut rig = rig();
    hover(&mut rig, 1);
    assert!(rig.shows("2 × a:reed") && rig.shows("Needs a workbench"));
    hover(&mut rig, 2);
    assert!(rig.shows("Missing: 3 × a:moss") && !rig.shows("Needs a workbench"));
    // Nothing moves while the book is open.
    give_clay(&mut rig, 1);
    hover(&mut rig, 1);
    assert!(rig.shows("Missing: 8 × a:clay or the like"));
}

#[test]
fn the_book_is_searched() {
    let mut rig = rig();
    rig.click_on("Search");
    rig.write("reed");
    hover(&mut rig, 0);
    assert!(rig.shows("2 × a:reed"));
    rig.write("s");
    assert!(rig.shows("Nothing matches"));
}

#[test]
fn the_players_rows_stay_in_one_place_and_all_fits() {
    let mut rig = rig();
    let place = rig.slot_with(12);
    let tops = [3, 0, u8::MAX].map(|edge| Widget::Crafting { edge });
    for (top, id) in tops.into_iter().chain([Widget::Progress(0.5)]).zip(2..) {
        show(&mut rig, id, top);
        assert_eq!(rig.slot_with(12), place, "form {id}");
        assert!(rig.texts.iter().all(|(_, rect)| SCREEN.contains_rect(*rect)), "form {id}");
    }
}

#[test]
fn the_book_says_when_the_players_things_would_make_something_else() {
    let recipe = |output, part| Recipe {
        output: Stack::new(output, 1),
        pattern: Pattern::Shapeless(vec![part]),
    };
    let mut rig = Rig::with_recipes(vec![
        recipe("a:reed", Ingredient::Group("soft".to_owned())),
        recipe("a:moss", Ingredient::Item("a:clay".to_owned())),
    ]);
    give_clay(&mut rig, 12);
    show(&mut rig, 1, Widget::Crafting { edge: 2 });
    hover(&mut rig, 0);
    assert!(rig.shows("a:moss") && rig.shows("Click to lay it out"));
    hover(&mut rig, 1);
    assert!(rig.shows("Your materials make a:moss instead") && !rig.shows("Click to lay it out"));
}
