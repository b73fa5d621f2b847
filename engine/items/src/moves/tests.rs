use std::collections::BTreeMap;

use super::*;
use crate::{ItemDef, MAIN_SLOTS};

/// A player at a furnace-like node, with a slot for anything, one for fuel and an output.
struct Bench {
    player: Inventory,
    opened: Inventory,
    grids: Vec<Grid>,
    items: ItemRegistry,
}

fn opened(index: u16) -> SlotRef {
    SlotRef { holder: Holder::Opened, list: "box".to_owned(), index }
}

impl Bench {
    fn new() -> Self {
        let fuel = BTreeMap::from([("fuel".to_owned(), 1)]);
        let coal = ItemDef { name: "coal".to_owned(), groups: fuel, ..ItemDef::default() };
        let mut bench = Self {
            player: Inventory::for_player(),
            opened: Inventory::default(),
            grids: vec![Grid::main(HOTBAR_SLOTS..MAIN_SLOTS), Grid::main(0..HOTBAR_SLOTS)],
            items: ItemRegistry::new(vec![coal]),
        };
        bench.opened.ensure_list("box", 3);
        let rules = [Accepts::Anything, Accepts::Group("fuel".to_owned()), Accepts::Nothing];
        for (first, accepts) in (0..).zip(rules) {
            let list = "box".to_owned();
            bench.grids.push(Grid { holder: Holder::Opened, list, first, count: 1, accepts });
        }
        for (name, count) in [("coal", 21), ("ore", 100)] {
            assert_eq!(bench.player.add(MAIN_LIST, Stack::new(name, count), &bench.items), None);
        }
        bench
    }

    fn apply(&mut self, gesture: Move) -> Result<Slot, MoveError> {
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
    let mut bench = Bench::new();
    bench.apply(Move::Send(SlotRef::main(0)))?;
    bench.apply(Move::Send(SlotRef::main(2)))?;
    assert_eq!(bench.contents(), "main1=ore 64, box0=ore 36, box1=coal 21");
    bench.apply(Move::Send(opened(1)))?;
    assert_eq!(bench.contents(), "main0=coal 21, main1=ore 64, box0=ore 36");
    Ok(())
}

#[test]
fn splitting_and_spreading_share_a_stack() -> Result<(), MoveError> {
    let mut bench = Bench::new();
    bench.apply(Move::SplitClick(SlotRef::main(0)))?;
    let slots = vec![SlotRef::main(1), SlotRef::main(3), opened(1), opened(2), opened(1)];
    bench.apply(Move::Spread { slots, one_each: false })?;
    assert_eq!(
        bench.contents(),
        "cursor0=coal, main0=coal 10, main1=ore 64, main2=ore 36, main3=coal 5, box1=coal 5"
    );
    bench.apply(Move::Gather)?;
    assert_eq!(bench.contents(), "cursor0=coal 21, main1=ore 64, main2=ore 36");
    Ok(())
}

#[test]
fn hidden_slots_and_conjuring_are_refused() {
    let mut bench = Bench::new();
    assert_eq!(bench.apply(Move::Click(opened(3))), Err(MoveError::NoSuchSlot));
    let conjure = Move::Conjure { item: "coal".to_owned(), count: 1, into: None };
    assert_eq!(bench.apply(conjure), Err(MoveError::NotEndless));
}

#[test]
fn no_run_of_moves_makes_or_loses_an_item() {
    for seed in 0..100 {
        let (mut rng, mut bench, mut thrown) = (fastrand::Rng::with_seed(seed), Bench::new(), 0);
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
            thrown += bench.apply(gesture).ok().flatten().map_or(0, |stack| stack.count);
            assert!(
                bench.stacks().all(|(_, stack)| (1..=64).contains(&stack.count)),
                "seed {seed}"
            );
            assert_eq!(bench.opened.stack("box", 2), None, "seed {seed}");
            let total: u16 = bench.stacks().map(|(_, stack)| stack.count).sum();
            assert_eq!(total + thrown, 121, "seed {seed}");
        }
    }
}
