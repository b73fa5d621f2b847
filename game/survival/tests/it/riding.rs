//! Boats, minecarts and steeds.

use glam::{DVec3, Vec2};
use loam_client::Button;
use loam_physics::{Gear, Ride};
use loam_protocol::Figure;
use loam_sim::Entity;

use crate::rig::Rig;

fn rider(kit: &str) -> Rig {
    let mut rig = Rig::meadow().join();
    rig.order(&format!("tp ann 0 9 0; {kit}"));
    rig.run(10);
    rig
}

fn get_on(rig: &mut Rig, model: &str) {
    rig.run(10);
    let place = rig.seen(model)[0].position;
    rig.click_on(place + DVec3::Y * 0.4);
    assert!(rig.play().body().ride.is_some() && rig.entities(model).is_empty());
}

fn get_off(rig: &mut Rig) {
    rig.intent = loam_client::Intent { sneak: true, ..Default::default() };
    rig.until("she is off", 10, |rig| rig.play().body().ride.is_none());
    rig.intent.sneak = false;
    rig.run(4);
}

/// Goes ahead for so many ticks. The client must have foreseen every step.
fn ride(rig: &mut Rig, towards: [f64; 3], ticks: u32) -> DVec3 {
    let corrections = rig.play().corrections();
    rig.look_at(towards);
    rig.intent.walk = Vec2::Y;
    rig.run(ticks);
    rig.intent.walk = Vec2::ZERO;
    assert_eq!(rig.play().corrections(), corrections);
    rig.play().body().position
}

#[test]
fn a_boat_is_fast_on_water_is_kept_under_its_rider_and_breaks_into_its_item() {
    let mut rig = rider("fill -3 7 2 3 8 70 water_source; give ann boat");
    rig.click_on([0.0, 8.3, 2.4]);
    assert_eq!(rig.count("boat"), 0);
    get_on(&mut rig, "boat");
    let there = ride(&mut rig, [0.0, 9.0, 1000.0], 100);
    assert!(there.z > 38.0 && (8.2..8.4).contains(&there.y), "{there}");
    rig.run(60);

    let mut rig = rig.restart().join();
    assert!(rig.play().body().ride.is_some() && rig.entities("boat").is_empty());
    ride(&mut rig, [1000.0, 9.0, 50.0], 40);
    get_off(&mut rig);
    assert_eq!(
        (rig.entities("boat").len(), rig.play().body().position.y),
        (1, 8.5),
        "she is ashore"
    );
    let boat = rig.seen("boat")[0].position;
    rig.look_at(boat + DVec3::Y * 0.3);
    rig.intent.dig = Button::CLICK;
    rig.until("she has it again", 60, |rig| rig.count("boat") == 1);
}

#[test]
fn rails_join_up_and_a_cart_takes_a_curve_a_hill_and_a_boost() {
    // North, round to the east, up one node, and on to a wall.
    let track = "fill 0 9 2 0 9 10 rail; fill 1 9 10 2 9 10 rail; fill 3 9 10 14 9 10 powered_rail; setnode 15 9 10 rail";
    let hill = "fill 16 9 10 30 9 10 stone; fill 16 10 10 29 10 10 rail; setnode 30 10 10 stone";
    let mut rig = rider(&format!("give ann minecart; {track}; {hill}; setnode 3 9 11 power_block"));
    let names = [[0, 9, 10], [11, 9, 10], [12, 9, 10], [15, 9, 10]].map(|at| rig.name_at(at));
    assert_eq!(names, ["rail_curve", "powered_rail_on", "powered_rail", "rail_slope"]);
    rig.click_on([0.0, 8.5, 2.0]);
    get_on(&mut rig, "minecart");
    assert!(ride(&mut rig, [1000.0, 9.0, 1000.0], 80).x > 3.0);
    rig.run(40);
    let braked = rig.play().body().position;
    assert!((11.5..14.5).contains(&braked.x) && braked.z == 10.0, "{braked}");

    rig.order("setnode 14 9 11 power_block");
    rig.run(4);
    ride(&mut rig, [1000.0, 9.0, 10.0], 5);
    rig.run(60);
    assert_eq!(rig.play().body().position, DVec3::new(29.0, 9.5, 10.0));
    get_off(&mut rig);
    assert_eq!(rig.entities("minecart")[0].body.position.z, 10.0);
}

#[test]
fn a_creature_rides_a_cart_is_saved_with_it_and_gets_out_when_that_is_gone() {
    let track = "forceload add 0 0 0 63 15 15; fill 0 9 2 60 9 2 rail; setnode 61 9 2 stone; setnode -1 9 2 stone";
    let mut rig = rider(&format!("give ann minecart; {track}; fill 0 9 2 2 9 2 powered_rail"));
    rig.click_on([0.0, 8.5, 2.0]);
    rig.order("summon tusker 0 9 2");
    rig.until("it is in", 10, |rig| rig.entities("tusker")[0].is_passenger);
    rig.order("setnode 1 9 3 power_block");
    let places = |rig: &mut Rig| ["minecart", "tusker"].map(|it| rig.entities(it)[0].body.position);
    rig.until("it is under way", 100, |rig| places(rig)[0].x > 15.0);

    let mut rig = rig.restart();
    rig.until("it has arrived", 200, |rig| {
        let [cart, tusker] = places(rig);
        assert_eq!(cart, tusker);
        cart.x == 60.0
    });
    rig.order("kill @e[type=minecart]");
    rig.run(2);
    assert!(!rig.entities("tusker")[0].is_passenger);
}

#[test]
fn a_steed_is_tamed_saddled_and_ridden_up_steps_and_comes_along_to_another_dimension() {
    let mut rig =
        rider("give ann saddle; give ann apple 4; fill -4 9 20 4 9 60 stone; summon dunhoof 0 9 2");
    let offer = |rig: &mut Rig, item: &str| {
        rig.take_up(item);
        let steed = rig.seen("dunhoof")[0].position;
        rig.click_on(steed + DVec3::Y);
    };
    rig.run(6);
    offer(&mut rig, "saddle");
    assert_eq!(rig.count("saddle"), 1, "it is still wild");
    (0..4).for_each(|_| offer(&mut rig, "apple"));
    offer(&mut rig, "saddle");
    assert_eq!(rig.count(""), 0);
    get_on(&mut rig, "dunhoof");
    let there = ride(&mut rig, [0.0, 10.0, 1000.0], 80);
    assert!(there.z > 32.0 && there.y == 9.5, "{there}");

    rig.order("execute in underworld run fill -3 100 -3 3 104 3 air; execute in underworld run tp ann 0 100 0");
    rig.until("the land has come", 400, |rig| rig.play().is_view_complete());
    get_off(&mut rig);
    rig.run(6);
    assert_eq!((rig.seen("dunhoof").len(), rig.entities("dunhoof").len()), (1, 0));
}

#[test]
fn a_packs_rail_says_how_a_cart_rolls_on_it() {
    let pack = b"[\"rough:track\"]\ntiles = [\"rail.png\"]\nsolid = false\nrail = {}\nrolling.friction = 4";
    let mut rig = Rig::with_files(&[("rough/content/nodes/track.toml", pack)]);
    rig.order("fill -8 9 0 -8 9 15 rough:track; fill 0 9 0 0 9 15 rail");
    let ride = Some(Ride { gear: Gear::Wheels, speed: 12.0, seat: 0.4 });
    let carts = [-8.0, 0.0].map(|x| {
        let mut cart = Entity::new("cart", Figure::Hidden, DVec3::new(x, 8.5, 0.0));
        (cart.ride, cart.body.velocity.z) = (ride, 4.0);
        rig.world().entities_mut().spawn(cart).unwrap()
    });
    rig.run(40);
    let [rough, usual] = carts.map(|id| rig.world().entities().get(id).unwrap().body.position.z);
    assert!((rough - 2.0).abs() < 0.2 && (usual - 7.3).abs() < 0.3, "{rough} and {usual}");
}
