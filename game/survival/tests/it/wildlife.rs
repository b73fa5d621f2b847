//! Fish, birds, pets, leads and guards.

use glam::DVec3;
use loam_client::Button;

use crate::rig::Rig;

fn place_of(rig: &mut Rig, kind: &str) -> DVec3 {
    rig.entities(kind)[0].body.position
}

/// Goes up to the creature, and uses what is in hand on it.
fn use_on(rig: &mut Rig, kind: &str) {
    let place = place_of(rig, kind);
    rig.order(&format!("tp ann {} 9 {}", place.x, place.z - 1.5));
    rig.run(4);
    let seen = place_of(rig, kind);
    rig.look_at(seen + DVec3::Y * 0.5);
    rig.intent.place = Button::CLICK;
    rig.run(8);
}

#[test]
fn fish_keep_to_the_water_and_a_snapjaw_bites_only_swimmers() {
    let mut rig = Rig::meadow().join();
    rig.order(
        "fill -5 3 -5 5 8 5 water_source; tp ann 0 9 -6; summon perch 0 6 0; summon snapjaw 2 6 0",
    );
    let start = place_of(&mut rig, "perch");
    for _ in 0..600 {
        rig.run(1);
        assert!(["perch", "snapjaw"].iter().all(|it| place_of(&mut rig, it).y < 8.5));
    }
    assert!(place_of(&mut rig, "perch").distance(start) > 0.5 && rig.health() == 20);
    rig.order("tp ann 0 6 0");
    rig.until("she is bitten", 120, |rig| rig.health() < 20);
}

#[test]
fn a_bird_takes_wing_from_a_player_and_lands_again() {
    let mut rig = Rig::meadow().join();
    rig.order("tp ann 0 9 -2; summon finch 0 9 0");
    rig.until("it flies", 100, |rig| place_of(rig, "finch").y > 12.0);
    rig.until("it has landed", 3000, |rig| rig.entities("finch")[0].body.on_ground);
}

#[test]
fn creatures_do_not_stand_in_each_other() {
    let mut rig = Rig::meadow().join();
    rig.order("tp ann 0 9 -4; summon woolback 0 9 0; summon woolback 0 9 0");
    rig.run(50);
    let [one, other] = &rig.entities("woolback")[..] else { panic!() };
    assert!(one.body.position.distance(other.body.position) > 0.8);
}

fn with_a_tamed_hound() -> Rig {
    let mut rig = Rig::meadow().join();
    rig.order("summon hound 0 9 0; give ann bone 3");
    rig.take_up("bone");
    // It runs about, so a click may miss.
    rig.until("it has had the bones", 10, |rig| {
        use_on(rig, "hound");
        rig.count("bone") == 0
    });
    rig
}

#[test]
fn a_tamed_hound_follows_fights_and_waits_when_told() {
    let mut rig = with_a_tamed_hound();
    rig.order("tp ann 25 9 0; time set 0");
    rig.until("it has come", 100, |rig| place_of(rig, "hound").x > 20.0);
    rig.order("summon mossling 25 9 7");
    rig.until("the monster is dead", 300, |rig| rig.entities("mossling").is_empty());
    rig.run(60);
    use_on(&mut rig, "hound");
    let mut rig = rig.restart().join();
    rig.order("tp ann 0 9 0");
    rig.run(100);
    assert!(place_of(&mut rig, "hound").x > 15.0);
}

#[test]
fn a_hound_does_not_pass_to_the_next_holder_of_its_owners_name() {
    let mut rig = with_a_tamed_hound();
    assert!(rig.entities("hound")[0].is_kept(), "pruning must spare it");
    rig.order("account reset ann; account delete ann");
    let mut rig = rig.restart().join();
    rig.order("tp ann 40 9 0");
    rig.run(100);
    assert!(place_of(&mut rig, "hound").x < 20.0);
}

#[test]
fn a_led_animal_follows_and_stays_by_its_post() {
    let mut rig = Rig::meadow().join();
    rig.order("summon longhorn 0 9 0; give ann lead; setnode 12 9 2 fence");
    rig.take_up("lead");
    use_on(&mut rig, "longhorn");
    rig.order("tp ann 12 9 0");
    rig.until("it has followed", 200, |rig| place_of(rig, "longhorn").x > 8.0);
    rig.click_on([12.0, 9.0, 2.0]);
    let mut rig = rig.restart().join();
    rig.order("tp ann -8 9 0");
    for _ in 0..30 {
        rig.run(60);
        assert!(place_of(&mut rig, "longhorn").distance([12.0, 9.0, 2.0].into()) < 5.5);
    }
    assert_eq!((rig.entities("rope").len(), rig.count("lead")), (1, 1));
    rig.order("setnode 12 9 2 air");
    rig.until("the rope has gone", 20, |rig| rig.entities("rope").is_empty());
}

#[test]
fn the_night_has_monsters_on_any_ground() {
    for (ground, own) in [("snow", "rimeclaw"), ("sand", "dunestinger")] {
        let mut rig = Rig::meadow().join();
        rig.order(&format!(
            "tp ann 0 9 0; fill -44 8 -44 44 8 44 {ground}; gamemode creative ann; time set 0"
        ));
        rig.order("gamerule daylight_cycle false; gamerule spawn_creatures true");
        rig.until(&format!("a {own} has come"), 6000, |rig| {
            let has_come = !rig.entities(own).is_empty();
            rig.order("kill creatures");
            has_come
        });
    }
}
