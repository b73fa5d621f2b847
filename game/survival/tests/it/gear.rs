//! Experience, enchanting, repair, potions, shields and fishing.

use loam_items::{Holder, Move, SlotRef, Stack};
use loam_protocol::{HudKind, Text, Widget};
use loam_voxel::NodePos;

use crate::rig::Rig;

/// The player stands two nodes south of the node, with its form open.
pub(crate) fn at_station(node: &str) -> Rig {
    let mut rig = Rig::meadow().join();
    rig.order(&format!("tp ann 0 9 -2; setnode 0 9 0 {node}"));
    rig.click_on([0.0, 9.0, 0.0]);
    rig
}

impl Rig {
    /// Shift-clicks the item into the open form.
    pub(crate) fn send_over(&mut self, item: &str) {
        let slot = self.slot_of(item).unwrap_or_else(|| panic!("there is no {item}"));
        self.play().move_items(Move::Send(SlotRef::main(slot)));
        self.run(6);
    }

    pub(crate) fn take_from(&mut self, list: &str) -> Stack {
        let stack = self.opened(list)[0].clone().expect("the slot is full");
        self.play().move_items(Move::Send(SlotRef {
            holder: Holder::Opened,
            list: list.to_owned(),
            index: 0,
        }));
        self.run(6);
        stack
    }

    pub(crate) fn opened(&mut self, list: &str) -> Vec<Option<Stack>> {
        self.play().inventory(Holder::Opened).expect("a node is open").list(list).to_vec()
    }

    pub(crate) fn press(&mut self, button: &str) {
        self.play().submit(button, Default::default());
        self.run(6);
    }

    pub(crate) fn field(&mut self, name: &str) -> String {
        let (_, player) = self.world().all_players().next().expect("she is there");
        String::from_utf8_lossy(player.fields.get(name).map_or(&[][..], |it| it)).into_owned()
    }

    pub(crate) fn set_field(&mut self, name: &str, value: &str) {
        let id = self.world().player_ids()[0];
        self.world()
            .player_mut(id)
            .expect("she is there")
            .fields
            .insert(name.to_owned(), value.into());
    }

    /// Holds the place button for as long as eating or drinking takes.
    pub(crate) fn swallow(&mut self, item: &str) {
        self.take_up(item);
        self.play().set_angles(0.0, 1.2);
        self.intent.place = loam_client::Button { pressed: true, ..loam_client::Button::HELD };
        self.run(40);
        self.intent.place = Default::default();
        self.run(25);
    }
}

#[test]
fn an_enchantment_takes_its_whole_price_or_nothing() {
    let mut rig = at_station("rune_table");
    rig.order("give ann iron_sword; give ann flint 5");
    rig.send_over("iron_sword");
    rig.press("loam:keenness");
    assert_eq!(
        (rig.count("flint"), rig.opened("item")[0].as_ref().unwrap().traits().count()),
        (5, 0)
    );
    rig.set_field("experience", "170");
    rig.press("loam:keenness");
    // The second level needs shelves.
    rig.press("loam:keenness");
    assert_eq!((rig.count("flint"), rig.field("experience")), (4, "120".to_owned()));
    rig.order("fill -1 9 2 1 9 2 bookshelf");
    rig.press("loam:keenness");
    let sword = rig.take_from("item");
    assert_eq!(
        (Vec::from_iter(sword.traits()), sword.bonus("damage")),
        (vec![("loam:keenness", 2)], 2)
    );
}

#[test]
fn an_ore_that_a_player_has_placed_gives_no_experience_and_nothing_by_luck() {
    let mut rig = Rig::meadow().join();
    let (id, mut pickaxe) = (rig.world().player_ids()[0], Stack::new("loam:stone_pickaxe", 1));
    pickaxe.add_bonus("luck", 100);
    rig.world().give(id, pickaxe);
    rig.order("tp ann 0 9 -3; give ann coal_ore; setnode 3 9 0 coal_ore");
    rig.play().select(1);
    rig.click_on([0.0, 8.5, 0.0]);
    rig.play().select(0);
    rig.run(6);
    for (x, coal, experience) in [(0, 1, ""), (3, 3, "1")] {
        rig.ctx().dig(Some(id), NodePos::new(x, 9, 0)).expect("it is loaded");
        assert_eq!((rig.total("loam:coal"), &*rig.field("experience")), (coal, experience));
    }
}

#[test]
fn an_anvil_mends_a_third_with_each_ingot() {
    let mut rig = at_station("anvil");
    let id = rig.world().player_ids()[0];
    rig.world().give(id, Stack { wear: 60_000, ..Stack::new("loam:iron_pickaxe", 1) });
    rig.order("give ann iron_ingot 2");
    rig.send_over("iron_pickaxe");
    (0..3).for_each(|_| rig.press("repair"));
    assert_eq!((rig.take_from("item").wear, rig.count("iron_ingot")), (60_000 - 2 * 21_846, 0));
}

#[test]
fn every_material_of_gear_is_mended_by_an_item_of_its_own() {
    let mut rig = Rig::meadow();
    let items = &rig.world().registry.items;
    let mut menders = std::collections::BTreeMap::new();
    for group in items.defs().iter().flat_map(|it| it.groups.keys()) {
        let Some(material) = group.strip_prefix("made_of_") else { continue };
        let mends = format!("mends_{material}");
        let mender = items.defs().iter().find(|it| it.groups.contains_key(&mends)).expect(group);
        assert_eq!(*menders.entry(&mender.name).or_insert(material), material);
    }
    assert_eq!(menders.len(), 11);
}

#[test]
fn a_kettle_brews_only_over_heat_and_a_potion_wears_off() {
    let mut rig = at_station("kettle");
    rig.order("give ann water_bottle 3; give ann reeds 2");
    ["water_bottle", "reeds"].into_iter().for_each(|item| rig.send_over(item));
    rig.run(260);
    assert_eq!(rig.opened("output"), [None]);
    rig.order("setnode 0 8 0 campfire");
    rig.run(260);
    assert_eq!(rig.take_from("output"), Stack::new("loam:swiftness_potion", 3));
    rig.play().close_form();
    rig.swallow("swiftness_potion");
    assert_eq!((rig.play().body().mobility.speed_percent, rig.count(":bottle")), (130, 1));
    rig.run(181 * 20);
    assert_eq!(rig.play().body().mobility.speed_percent, 100);
}

#[test]
fn a_raised_shield_stops_what_comes_from_ahead() {
    let lost = |yaw: f32| {
        let mut rig = Rig::meadow().join();
        rig.order(
            "tp ann 0 9 0; time set 0; gamerule natural_healing false; give ann warden_shield",
        );
        rig.swallow("warden_shield");
        rig.play().set_angles(yaw, 0.0);
        rig.intent.sneak = true;
        rig.order("summon mossling 0 9 3");
        rig.run(45);
        20 - rig.health()
    };
    assert!(lost(0.0) == 0 && lost(3.1) >= 3);
}

#[test]
fn a_fish_is_landed_only_while_it_bites() {
    let mut rig = Rig::meadow().join();
    rig.order("tp ann 0 9 -4; fill -2 7 -2 2 8 2 water_source; give ann fishing_rod");
    rig.take_up("fishing_rod");
    (0..2).for_each(|_| rig.click_on([0.0, 8.3, 0.0]));
    assert_eq!((rig.count(""), rig.entities("float").len()), (1, 0));
    rig.click_on([0.0, 8.3, 0.0]);
    rig.until("the float dips", 400, |rig| rig.entities("float")[0].body.position.y < 8.3);
    rig.click_on([0.0, 8.3, 0.0]);
    assert_eq!((rig.count(""), rig.field("stat:caught")), (2, "1".to_owned()));
}

#[test]
fn an_advancement_is_earned_once_and_the_journal_gives_a_player_no_say_in_the_rules() {
    let mut rig = Rig::meadow().join();
    rig.order("give ann diamond");
    rig.run(250);
    assert_eq!(rig.field("experience"), "10");
    rig.play().open_inventory();
    rig.press("journal");
    ["loam:home", "stats", "keep_inventory", "peaceful"]
        .into_iter()
        .for_each(|button| rig.press(button));
    assert_eq!(rig.play().screen().form.as_ref().unwrap().name, "journal");
    assert!(
        !rig.world().is_rule_on("keep_inventory") && rig.world().difficulty() == Default::default()
    );
}

#[test]
fn the_rune_table_asks_before_it_wipes_an_item() {
    let mut rig = at_station("rune_table");
    let (id, mut sword) = (rig.world().player_ids()[0], Stack::new("loam:iron_sword", 1));
    sword.set_trait("loam:keenness", 1);
    rig.world().give(id, sword);
    rig.run(6);
    rig.send_over("iron_sword");
    for (answer, left) in [("keep", 1), ("strip", 0)] {
        rig.press("ask_to_strip");
        rig.press(answer);
        assert_eq!(rig.opened("item")[0].as_ref().unwrap().traits().count(), left);
    }
}

#[test]
fn an_offer_gives_its_levels_effect_its_price_and_whether_that_can_be_paid() {
    let mut rig = at_station("rune_table");
    rig.order("give ann iron_pickaxe; give ann spark_dust");
    rig.set_field("experience", "170");
    rig.send_over("iron_pickaxe");
    let shows = |rig: &mut Rig, text: Text| {
        let label = Widget::Label(text);
        rig.play().screen().form.as_ref().unwrap().widgets().any(|it| *it == label)
    };
    for (key, item) in [("enchant-price", "loam:spark_dust"), ("enchant-lacks-items", "loam:pearl")]
    {
        let price = Text::key(key).with_count("cost", 2).with_count("count", 1);
        assert!(shows(&mut rig, price.with_item("item", item)), "{key}");
    }
    rig.press("loam:haste");
    assert!(shows(&mut rig, Text::key("about-loam-haste").with_count("amount", 60)));
}

#[test]
fn a_station_follows_the_players_level_and_names_what_is_left_on_it() {
    let mut rig = at_station("rune_table");
    rig.order("give ann iron_sword");
    rig.send_over("iron_sword");
    let lacks_levels =
        |rig: &mut Rig| format!("{:?}", rig.play().screen().form).contains("enchant-lacks-levels");
    assert!(lacks_levels(&mut rig));
    rig.set_field("experience", "170");
    rig.until("the levels are enough", 10, |rig| !lacks_levels(rig));
    rig.play().close_form();
    rig.until("she is told", 10, |rig| {
        format!("{:?}", rig.play().screen().hud.get("hint")).contains("station-keeps")
    });
}

#[test]
fn the_last_goal_points_to_the_journal_even_if_that_has_been_opened_before() {
    let mut rig = Rig::meadow().join();
    rig.play().open_inventory();
    rig.press("journal");
    rig.set_field("goal", "10");
    rig.order("give ann iron_pickaxe");
    rig.run(60);
    let goal = &rig.play().screen().hud["goal"].0.kind;
    assert!(matches!(goal, HudKind::Text { text, .. } if *text == Text::key("goal-journal")));
    rig.press("stats");
    rig.run(20);
    let screen = rig.play().screen();
    assert!(!screen.hud.contains_key("goal"));
    assert_eq!(screen.form.as_ref().unwrap().title, Text::key("journal-stats"));
}

#[test]
fn a_furnace_that_burns_empty_says_so() {
    let mut rig = at_station("furnace");
    rig.order("give ann raw_iron; give ann coal");
    ["raw_iron", "coal"].into_iter().for_each(|item| rig.send_over(item));
    rig.run(260);
    let info = &rig.play().screen().hud["info"].0.kind;
    assert!(matches!(info, HudKind::Text { text, .. } if *text == Text::key("furnace-idle")));
}
