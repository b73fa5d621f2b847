//! Players and creatures.

use glam::{DVec3, Vec2};
use loam_client::Button;
use loam_items::{Holder, Move, SlotRef};
use loam_mapgen::Terrain;
use loam_protocol::{BarValue, HudKind, Text};
use loam_voxel::NodePos;

use crate::rig::Rig;

fn food(rig: &mut Rig) -> u16 {
    let HudKind::Bar { value: BarValue::Fixed(food), .. } = rig.play().screen().hud["food"].0.kind
    else {
        panic!("no food bar")
    };
    food
}

fn send(rig: &mut Rig, item: &str) {
    let slot = SlotRef::main(rig.slot_of(item).expect("the item is there"));
    rig.play().move_items(Move::Send(slot));
    rig.run(5);
}

#[test]
fn ore_needs_its_tier_and_tools_wear_out() {
    let rig = &mut Rig::meadow().join();
    rig.order("give ann wood_pickaxe; give ann stone_pickaxe");
    for (tool, hint, gained) in
        [("wood_pickaxe", Some("loam:stone_pickaxe"), 0), ("stone_pickaxe", None, 1)]
    {
        rig.order("setnode 0 9 1 iron_ore");
        rig.take_up(tool);
        rig.look_at([0.0, 9.0, 1.0]);
        assert_eq!(rig.play().tool_hint(), hint);
        rig.mine(NodePos::new(0, 9, 1));
        rig.run(20);
        assert_eq!(rig.count("raw_iron"), gained);
        assert!(rig.play().held().unwrap().wear > 0);
    }
    rig.take_up("wood_pickaxe");
    for _ in 1..60 {
        assert_eq!(rig.count("wood_pickaxe"), 1);
        rig.order("setnode 0 9 1 stone");
        rig.mine(NodePos::new(0, 9, 1));
    }
    assert_eq!(rig.count("wood_pickaxe"), 0);
}

#[test]
fn a_furnace_sorts_its_input_carries_on_after_a_restart_and_spills() {
    let mut rig = Rig::meadow().join();
    rig.order("setnode 0 9 2 furnace; give ann coal 2; give ann raw_iron 2");
    rig.click_on([0.0, 9.0, 2.0]);
    ["coal", "raw_iron"].into_iter().for_each(|item| send(&mut rig, item));
    rig.run(300);
    assert_eq!(rig.name_at([0, 9, 2]), "furnace_lit");

    let mut rig = rig.restart();
    let output = |rig: &mut Rig| {
        rig.world()
            .metadata(NodePos::new(0, 9, 2))
            .unwrap()
            .inventory
            .stack("output", 0)
            .unwrap()
            .count
    };
    let ticks = rig.until("both are smelted", 110, |rig| output(rig) == 2);
    assert!(ticks > 85, "{ticks}");
    rig.order("setnode 0 9 2 air");
    let mut spilled: Vec<_> =
        rig.entities("item").iter().map(|it| it.stack.as_ref().unwrap().to_string()).collect();
    spilled.sort();
    assert_eq!(spilled, ["loam:coal", "loam:iron_ingot 2"]);
}

#[test]
fn wounds_heal_on_food_and_eating_takes_its_time() {
    let rig = &mut Rig::meadow().join();
    rig.order("damage ann 8; give ann bread");
    rig.until("the wounds have healed", 600, |rig| rig.health() == 20);
    rig.run(20);
    assert_eq!(food(rig), 17);
    for (ticks, left) in [(10, 1), (30, 0)] {
        rig.intent.place = Button { pressed: true, held: true };
        rig.run(ticks);
        rig.intent.place = Button::default();
        rig.run(15);
        assert_eq!(rig.count("bread"), left);
    }
    assert_eq!(food(rig), 20);
}

#[test]
fn a_bed_skips_the_night_and_death_leaves_everything_at_a_marked_spot() {
    let rig = &mut Rig::meadow().join();
    rig.order("setnode 0 9 2 bed; time set night; weather rain; give ann diamond 3");
    rig.click_on([0.0, 9.0, 2.0]);
    let ticks = rig.until("it is morning", 120, |rig| rig.world().day_time() < 7000);
    assert!(ticks > 85 && rig.world().weather() == loam_sim::Weather::Clear);

    rig.order("tp ann 12 8.5 12; kill ann");
    rig.play().respawn();
    rig.run(20);
    assert_eq!((rig.count("diamond"), rig.play().body().position.z), (0, 2.0));
    assert!(
        matches!(rig.play().screen().hud["grave"].0.kind, HudKind::Waypoint { position, .. } if position.x == 12.0)
    );
    rig.order("tp ann 12 8.5 12");
    rig.run(30);
    assert!(rig.count("diamond") == 3 && !rig.play().screen().hud.contains_key("grave"));
}

#[test]
fn buckets_hoes_seeds_and_signs_work() {
    let rig = &mut Rig::meadow().join();
    rig.order("setnode 2 8 0 water_source; setnode 0 9 -2 sign 1; give ann bucket; give ann wood_hoe; give ann wheat_seeds 2");
    for (item, point) in [
        ("bucket", [2.0, 8.4, 0.0]),
        ("water_bucket", [2.3, 8.3, 0.0]),
        ("wheat_seeds", [1.0, 8.5, 1.0]),
        ("wood_hoe", [0.0, 8.5, 2.0]),
        ("wheat_seeds", [0.0, 8.5, 2.0]),
    ] {
        rig.take_up(item);
        rig.click_on(point);
    }
    assert_eq!(
        [[2, 8, 0], [1, 9, 1], [0, 8, 2], [0, 9, 2]].map(|pos| rig.name_at(pos)),
        ["water_source", "air", "farmland_wet", "wheat_0"]
    );

    rig.click_on([0.0, 8.6, -2.0]);
    rig.play().submit("write", vec![("text".to_owned(), "欢迎".to_owned())]);
    rig.run(16);
    assert!(
        matches!(&rig.play().screen().hud["info"].0.kind, HudKind::Text { text, .. } if *text == Text::plain("欢迎"))
    );
}

#[test]
fn a_sign_on_the_ground_turns_to_whoever_places_it() {
    let rig = &mut Rig::meadow().join();
    rig.order("tp ann 0 8.5 0; give ann sign 2");
    rig.take_up("sign");
    for ([x, z], param2) in [([0, 3], 1), ([3, 0], 7)] {
        rig.click_on([f64::from(x), 8.5, f64::from(z)]);
        rig.play().close_form();
        rig.run(4);
        let reply = rig.replies_to(&format!("getnode {x} 9 {z}")).remove(0);
        assert!(reply.starts_with(&format!("loam:sign param2={param2} ")), "{reply}");
    }
}

#[test]
fn each_monster_fights_in_its_own_way() {
    for (monster, cause) in [
        ("mossling", "death-creature"),
        ("skitter", "death-creature"),
        ("rattler", "death-shot"),
        ("puffcap", "death-blast"),
    ] {
        let rig = &mut Rig::meadow().join();
        rig.order(&format!("time set midnight; gamerule natural_healing false; damage ann 16; fill -2 9 5 2 10 5 stone; summon {monster} 0 8.5 9"));
        rig.until(&format!("the {monster} has won"), 600, |rig| {
            rig.play().screen().death.is_some()
        });
        assert!(
            matches!(&rig.play().screen().death, Some(Text::Key(key, _)) if key == cause),
            "{monster}"
        );
    }
}

#[test]
fn armour_softens_blows_and_wears() {
    let [bare, clad] = ["", "give ann diamond_chestplate; give ann diamond_leggings"].map(|kit| {
        let rig = &mut Rig::meadow().join();
        rig.order(&format!("time set midnight; gamerule natural_healing false; fill -1 9 -1 1 11 2 stone; fill 0 9 0 0 10 1 air; {kit}"));
        rig.play().open_inventory();
        while rig.count("") > 0 {
            send(rig, "");
        }
        rig.order("summon mossling 0 8.5 1");
        rig.run(100);
        let worn = rig.play().inventory(Holder::Player).unwrap().list("armour").iter().flatten();
        (worn.filter(|stack| stack.wear > 0).count(), 20 - rig.health())
    });
    assert!(bare.1 >= 12 && clad.0 == 2 && clad.1 * 3 < bare.1 * 2, "{bare:?} {clad:?}");
}

#[test]
fn a_fleeing_animal_is_hit_where_it_was_seen() {
    let rig = &mut Rig::meadow().join();
    rig.order("summon tusker 0 8.5 2; give ann wood_sword");
    rig.run(5);
    let mut farthest = 0.0_f64;
    rig.until("the hunt is over", 400, |rig| {
        let seen = rig
            .play()
            .entities()
            .find(|(_, it)| it.appearance.size.is_some())
            .map(|(_, it)| it.pose.position);
        seen.inspect(|&at| rig.look_at(at + DVec3::Y * 0.5));
        farthest = farthest.max(seen.map_or(0.0, |at| at.with_y(0.0).length()));
        (rig.intent.walk, rig.intent.sprint, rig.intent.dig.held) =
            (Vec2::Y, true, rig.play().aimed_entity().is_some());
        seen.is_none()
    });
    assert!(farthest > 5.0 && rig.entities("tusker").is_empty());
    assert!(rig.count("raw_pork") > 0 || !rig.entities("item").is_empty());
}

#[test]
fn a_drawn_bow_kills_from_afar_and_uses_an_arrow() {
    let rig = &mut Rig::meadow().join();
    rig.order("fill -1 9 7 1 9 9 stone; setnode 0 9 8 air; fill -1 11 7 1 11 9 stone; summon puffhen 0 8.5 8; fill 0 9 7 0 9 7 air");
    rig.order("give ann bow; give ann arrow 2");
    rig.intent.place = Button { pressed: true, held: true };
    rig.run(25);
    let hen = rig.entities("puffhen")[0].body.position;
    rig.look_at(hen + DVec3::Y * 0.75);
    rig.intent.place = Button::default();
    rig.run(15);
    assert_eq!((rig.entities("puffhen").len(), rig.count("arrow")), (0, 1));
}

#[test]
fn a_bow_keeps_its_arrow_where_there_is_no_room_for_another_entity() {
    let rig = &mut Rig::meadow().join();
    rig.order("give ann bow; give ann arrow 2");
    rig.intent.place = Button { pressed: true, held: true };
    rig.run(25);
    let eye = rig.world().players().next().unwrap().1.body.eye();
    let filler =
        || loam_sim::Entity::new("filler", loam_protocol::Figure::Item(String::new()), eye);
    while rig.world().entities_mut().spawn(filler()).is_ok() {}
    rig.intent.place = Button::default();
    rig.run(3);
    assert_eq!((rig.entities("missile").len(), rig.count("arrow")), (0, 2));
}

#[test]
fn a_pearl_that_outlasts_a_restart_moves_nobody_who_has_its_throwers_id() {
    let mut rig = Rig::meadow();
    // The pearl is loaded before anybody joins, and so takes the id that this has now.
    rig.order("summon puffhen 9 8.5 9; kill @e");
    let mut rig = rig.join();
    rig.order("give ann blink_pearl");
    rig.look_at(DVec3::new(0.0, 30.0, 5.0));
    rig.intent.place = Button::CLICK;
    rig.until("the pearl flies", 20, |rig| rig.entities("missile").len() == 1);
    rig.intent.place = Button::default();
    let thrower = |rig: &mut Rig| {
        rig.world().players().map(|(id, it)| (id, it.body.position.round())).next().unwrap()
    };
    let before = thrower(&mut rig);
    let mut rig = rig.restart().join();
    assert_eq!(rig.entities("missile").len(), 1);
    rig.until("the pearl has landed", 200, |rig| rig.entities("missile").is_empty());
    assert_eq!(thrower(&mut rig), before);
}

#[test]
fn animals_follow_their_food_and_breed() {
    let rig = &mut Rig::meadow().join();
    rig.order("give ann wheat 2; summon longhorn 7 8.5 0; summon longhorn -7 8.5 0");
    rig.run(120);
    for animal in rig.entities("longhorn") {
        assert!(animal.body.position.with_y(0.0).length() < 3.0);
        rig.click_on(animal.body.position + DVec3::Y);
    }
    rig.until("there is a calf", 200, |rig| {
        rig.entities("longhorn").iter().any(|it| it.appearance.scale < 1.0)
    });
    assert_eq!(rig.count("wheat"), 0);
}

#[test]
fn monsters_come_with_the_dark_under_a_cap_and_go_with_the_sun() {
    let rig = &mut Rig::new(Terrain::Flat).join();
    let count = |rig: &mut Rig, kinds: &[&str]| {
        kinds.iter().map(|kind| rig.entities(kind).len()).sum::<usize>()
    };
    let (animals, monsters) = (
        &["woolback", "tusker", "longhorn", "puffhen", "dunhoof", "hare"][..],
        &["mossling", "rattler", "skitter", "puffcap"][..],
    );
    rig.order("gamemode creative ann");
    rig.run(1200);
    assert_eq!([animals, monsters].map(|kinds| count(rig, kinds)), [7, 0]);
    rig.order("time set night");
    rig.run(1200);
    assert!((4..=7).contains(&count(rig, monsters)));
    rig.order("time set day");
    rig.run(300);
    assert_eq!(count(rig, monsters), 0);
}

#[test]
fn a_spectator_passes_through_and_touches_nothing() {
    let rig = &mut Rig::meadow().join();
    rig.order("gamemode spectator ann");
    (rig.intent.sneak, rig.intent.dig) = (true, Button::HELD);
    rig.look_at([0.0, 0.0, 1.0]);
    rig.run(30);
    assert!(rig.play().body().position.y < 0.0);
    assert_eq!(rig.count_nodes("grass_block"), 64 * 64);
}

#[test]
fn under_a_low_ceiling_a_sleeper_stays_beside_the_bed() {
    let rig = &mut Rig::meadow().join();
    rig.order("fill -3 11 -3 3 11 5 stone; setnode 0 9 2 bed; time set night");
    rig.click_on([0.0, 9.0, 2.0]);
    rig.until("it is morning", 120, |rig| rig.world().day_time() < 7000);
    rig.order("tp ann 12 8.5 12; kill ann");
    rig.play().respawn();
    rig.run(20);
    let feet = rig.play().body().position;
    assert!(feet.distance(DVec3::new(0.0, 8.5, 2.0)) < 1.1 && feet.y < 8.6, "{feet}");
}

#[test]
fn a_full_player_is_told_so_at_the_first_bite() {
    let mut rig = Rig::meadow().join();
    rig.order("give ann bread");
    rig.take_up("bread");
    rig.intent.place = Button::HELD;
    rig.until("the hint shows", 8, |rig| rig.play().screen().hud.contains_key("hint"));
}

#[test]
fn a_creature_is_summoned_onto_the_floor_of_the_node_that_is_named() {
    let mut rig = Rig::meadow();
    rig.order("tick freeze; summon tusker 0 9 0");
    assert_eq!(rig.entities("tusker")[0].body.position.y, 8.5);
}

#[test]
fn what_loam_0_1_kept_waiting_to_be_spilled_comes_out() {
    let mut rig = Rig::meadow();
    let text = "dimension = 0\npoint = [4.0, 10.0, 4.0]\n\n[stack]\nname = \"loam:coal\"\ncount = 3\nwear = 0\n\n[stack.fields]\n";
    rig.world().storage.insert("spill_000000000007_0".to_owned(), text.into());
    assert_eq!(rig.restart().restart().total("loam:coal"), 3);
}
