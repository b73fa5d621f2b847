use std::collections::BTreeMap;

use super::*;
use crate::{Ingredient, ItemDef, MAIN_SLOTS, Pattern, Recipe};

/// A player at a furnace-like node, with a slot for anything, one for fuel and an output.
struct Fixture {
    player: Inventory,
    opened: Inventory,
    grids: Vec<Grid>,
    items: ItemRegistry,
}

fn opened(index: u16) -> SlotRef {
    SlotRef { holder: Holder::Opened, list: "box".to_owned(), index }
}

impl Fixture {
    fn new() -> Self {
        let fuel = BTreeMap::from([("fuel".to_owned(), 1)]);
        let coal = ItemDef { name: "coal".to_owned(), groups: fuel, ..ItemDef::default() };
        let mut fixture = Self {
            player: Inventory::for_player(),
            opened: Inventory::default(),
            grids: vec![Grid::main(HOTBAR_SLOTS..MAIN_SLOTS), Grid::main(0..HOTBAR_SLOTS)],
            items: ItemRegistry::new(vec![coal]),
        };
        fixture.opened.ensure_list("box", 3);
        let rules = [Accepts::Anything, Accepts::Group("fuel".to_owned()), Accepts::Nothing];
        for (first, accepts) in (0..).zip(rules) {
            let list = "box".to_owned();
            fixture.grids.push(Grid { holder: Holder::Opened, list, first, count: 1, accepts });
        }
        for (name, count) in [("coal", 21), ("ore", 100)] {
            assert_eq!(
                fixture.player.add(MAIN_LIST, Stack::new(name, count), &fixture.items),
                None
            );
        }
        fixture
    }

    fn apply(&mut self, gesture: Move) -> Result<Vec<Stack>, MoveError> {
        let Self { player, opened, grids, items } = self;
        Table { player, opened: Some(opened), grids, items, endless_items: false }.apply(&gesture)
    }

    fn stacks(&self) -> impl Iterator<Item = (String, &Stack)> {
        self.player.lists().chain(self.opened.lists()).flat_map(|(list, slots)| {
            let slots = slots.iter().enumerate();
            slots.filter_map(move |(at, slot)| Some((format!("{list}{at}"), slot.as_ref()?)))
        })
    }

    fn contents(&self) -> String {
        self.stacks().map(|(at, stack)| format!("{at}={stack}")).collect::<Vec<_>>().join(", ")
    }
}

#[test]
fn sending_routes_fuel_and_ore_by_kind() -> Result<(), MoveError> {
    let mut fixture = Fixture::new();
    fixture.apply(Move::Send(SlotRef::main(0)))?;
    fixture.apply(Move::Send(SlotRef::main(2)))?;
    assert_eq!(fixture.contents(), "main1=ore 64, box0=ore 36, box1=coal 21");
    fixture.apply(Move::Send(opened(1)))?;
    assert_eq!(fixture.contents(), "main0=coal 21, main1=ore 64, box0=ore 36");
    Ok(())
}

#[test]
fn splitting_and_spreading_share_a_stack() -> Result<(), MoveError> {
    let mut fixture = Fixture::new();
    fixture.apply(Move::SplitClick(SlotRef::main(0)))?;
    let slots = vec![SlotRef::main(1), SlotRef::main(3), opened(1), opened(2), opened(1)];
    fixture.apply(Move::Spread { slots, one_each: false })?;
    assert_eq!(
        fixture.contents(),
        "cursor0=coal, main0=coal 10, main1=ore 64, main2=ore 36, main3=coal 5, box1=coal 5"
    );
    fixture.apply(Move::Gather)?;
    assert_eq!(fixture.contents(), "cursor0=coal 21, main1=ore 64, main2=ore 36");
    Ok(())
}

#[test]
fn hidden_slots_and_conjuring_are_refused() {
    let mut fixture = Fixture::new();
    assert_eq!(fixture.apply(Move::Click(opened(3))), Err(MoveError::NoSuchSlot));
    let conjure = Move::Conjure { item: "coal".to_owned(), count: 1, into: None };
    assert_eq!(fixture.apply(conjure), Err(MoveError::NotEndless));
}

#[test]
fn no_run_of_moves_makes_or_loses_an_item() {
    for seed in 0..100 {
        let (mut rng, mut fixture, mut thrown) =
            (fastrand::Rng::with_seed(seed), Fixture::new(), 0);
        for _ in 0..200 {
            let (kind, flag, hotbar) = (rng.u8(0..40), rng.bool(), rng.u8(0..10));
            let mut slot =
                || if rng.bool() { opened(rng.u16(0..4)) } else { SlotRef::main(rng.u16(0..11)) };
            let gesture = match kind {
                0..10 => Move::Click(slot()),
                10..20 => Move::SplitClick(slot()),
                20..25 => Move::Send(slot()),
                25..30 => Move::Spread { slots: vec![slot(), slot(), slot()], one_each: flag },
                30..35 => Move::SwapWithHotbar { slot: slot(), hotbar },
                35..37 => Move::Gather,
                37 => Move::Drop { slot: flag.then(slot), all: false },
                _ => Move::ReturnCursor,
            };
            thrown +=
                fixture.apply(gesture).into_iter().flatten().map(|stack| stack.count).sum::<u16>();
            assert!(
                fixture.stacks().all(|(_, stack)| (1..=64).contains(&stack.count)),
                "seed {seed}"
            );
            assert_eq!(fixture.opened.stack("box", 2), None, "seed {seed}");
            let total: u16 = fixture.stacks().map(|(_, stack)| stack.count).sum();
            assert_eq!(total + thrown, 121, "seed {seed}");
        }
    }
}

/// A hook of two ores and any fuel, and a brick of one of each in any order.
fn crafting_fixture(edge: u8) -> Fixture {
    let (ore, fuel) = (Ingredient::Item("ore".to_owned()), Ingredient::Group("fuel".to_owned()));
    let cells = vec![Some(ore.clone()), Some(ore.clone()), None, Some(fuel.clone())];
    let recipes = vec![
        Recipe { output: Stack::new("hook", 1), pattern: Pattern::Shaped { width: 2, cells } },
        Recipe { output: Stack::new("brick", 4), pattern: Pattern::Shapeless(vec![fuel, ore]) },
    ];
    let mut fixture = Fixture::new();
    fixture.items = fixture.items.with_recipes(recipes);
    fixture.grids.push(Grid::crafting(edge));
    fixture
}

#[test]
fn a_shape_matches_anywhere_and_mirrored_but_not_upside_down() {
    let fixture = crafting_fixture(3);
    let made = |cells: &str| {
        let stack = |cell| {
            [('o', "ore"), ('c', "coal")]
                .iter()
                .find(|it| it.0 == cell)
                .map(|it| Stack::new(it.1, 1))
        };
        fixture
            .items
            .craft(&cells.chars().map(stack).collect::<Vec<_>>())
            .map(|stack| stack.name.as_str())
    };
    assert_eq!(
        ["oo.c", "....oo..c", "...oo.c..", "c.......o"].map(made),
        ["hook", "hook", "hook", "brick"].map(Some)
    );
    assert_eq!([".coo", "..oo...c.", "oo.cc....", "...."].map(made), [None; 4]);
}

#[test]
fn the_book_fills_the_grid_and_closing_returns_it() -> Result<(), MoveError> {
    let mut fixture = crafting_fixture(2);
    for _ in 0..2 {
        fixture.apply(Move::FillGrid { recipe: 0, all: false })?;
    }
    fixture.apply(Move::Craft { all: false })?;
    assert_eq!(
        fixture.contents(),
        "craft0=ore, craft1=ore, craft3=coal, cursor0=hook, main0=coal 19, main1=ore 60, main2=ore 36"
    );
    fixture.apply(Move::FillGrid { recipe: 1, all: true })?;
    fixture.apply(Move::Craft { all: true })?;
    fixture.apply(Move::ReturnCursor)?;
    assert_eq!(
        fixture.contents(),
        "main0=brick 64, main1=ore 42, main2=ore 36, main3=brick 16, main4=hook"
    );
    assert_eq!(
        fixture.apply(Move::FillGrid { recipe: 0, all: false }),
        Err(MoveError::NoSuchRecipe)
    );
    Ok(())
}
