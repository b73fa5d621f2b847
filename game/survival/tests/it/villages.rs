//! Villages on real land: their people's day, trade, and a raid that nobody fights.

use glam::DVec3;
use loam_mapgen::Terrain;
use loam_protocol::{HudKind, Widget};
use loam_sim::Entity;
use loam_voxel::NodePos;

use crate::rig::Rig;

/// With the player on its plaza. Returns where its bell hangs.
pub(crate) fn village() -> (Rig, NodePos) {
    let mut rig = Rig::new(Terrain::Hills);
    let reply = rig.replies_to("locate village").concat();
    let numbers = reply.split([' ', ',']).filter_map(|it| it.parse().ok());
    let [x, y, z, _] = Vec::from_iter(numbers)[..] else { panic!("{reply}") };
    rig.order(&format!(
        "gamerule spawn_creatures false; time set 9000; forceload add {} {} {} {} {} {}",
        x - 32,
        y - 12,
        z - 32,
        x + 32,
        y + 12,
        z + 32
    ));
    let mut rig = rig.join();
    rig.order(&format!("tp ann {} {} {z}", x + 3, y - 2));
    rig.until("the land has come", 400, |rig| rig.play().is_view_complete());
    assert_eq!(rig.name_at([x, y, z]), "bell");
    (rig, NodePos::new(x, y, z))
}

fn field<'a>(villager: &'a Entity, name: &str) -> &'a str {
    str::from_utf8(&villager.fields[name]).expect("it is text")
}

/// Those of the village whose land is force-loaded.
pub(crate) fn folk(rig: &mut Rig) -> Vec<Entity> {
    let mut all = rig.entities("villager");
    all.retain(|it| rig.world().is_active(field(it, "bell").parse().expect("it is a place")));
    all
}

fn from_home(villager: &Entity) -> f64 {
    field(villager, "house")
        .parse::<NodePos>()
        .expect("it is a place")
        .centre()
        .distance(villager.body.position)
}

pub(crate) fn raid_shown(rig: &mut Rig) -> Option<f32> {
    match rig.play().screen().hud.get("raid")?.0.kind {
        HudKind::Progress { share, .. } => Some(share),
        _ => None,
    }
}

pub(crate) fn blow_horn(rig: &mut Rig) {
    rig.take_up("war_horn");
    let eye = rig.play().body().eye();
    rig.look_at(eye + DVec3::new(1.0, 3.0, 0.0));
    rig.intent.place = loam_client::Button::HELD;
    rig.until("the raid is shown", 60, |rig| raid_shown(rig).is_some());
    rig.intent = Default::default();
}

#[test]
fn villagers_go_out_by_day_and_walk_home_to_bed() {
    let (mut rig, _) = village();
    let count = folk(&mut rig).len();
    assert!(count >= 3, "{count}");
    rig.until("all are out", 900, |rig| folk(rig).iter().all(|it| from_home(it) > 4.0));
    rig.run(200);
    rig.order("time set 21000");
    // Sooner than one who is lost would be put there.
    rig.until("all lie in bed", 850, |rig| folk(rig).iter().all(|it| it.look.pitch().abs() > 1.5));
    let mut rig = rig.restart();
    rig.run(40);
    assert!(folk(&mut rig).iter().all(|it| from_home(it) < 3.0 && it.look.pitch().abs() > 1.5));
    rig.order("time set 9000");
    rig.until("all are out again", 900, |rig| folk(rig).iter().all(|it| from_home(it) > 4.0));
    assert_eq!(folk(&mut rig).len(), count);
}

#[test]
fn a_villager_trades_for_what_one_has_until_the_days_stock_is_gone() {
    let (mut rig, _) = village();
    rig.until("all are out", 900, |rig| folk(rig).iter().all(|it| from_home(it) > 5.0));
    let place = folk(&mut rig)[0].body.position;
    rig.order(&format!("tp ann {} {} {}", place.x + 0.9, place.y + 1.1, place.z));
    rig.run(20);
    let place = folk(&mut rig)[0].body.position;
    rig.click_on(place + DVec3::Y * 1.4);
    let form = rig.play().screen().form.clone().expect("she is shown the offers");
    let Some(Widget::Goods(price)) = form.widgets().find(|it| matches!(it, Widget::Goods(_)))
    else {
        panic!()
    };
    let sell = |rig: &mut Rig| {
        rig.play().submit("0", Vec::new());
        rig.run(6);
        (rig.count(&price.name), rig.count("coin"))
    };
    rig.order(&format!("give ann {} {}", price.name, price.count - 1));
    assert_eq!(sell(&mut rig), (price.count - 1, 0));
    rig.order(&format!("give ann {} {}", price.name, 6 * price.count + 1));
    for sold in [1, 2, 3, 4, 5, 6, 6] {
        assert_eq!(sell(&mut rig), ((7 - sold) * price.count, sold));
    }
}

#[test]
fn a_village_that_nobody_defends_falls_and_its_bell_calls_one_newcomer_a_day() {
    let (mut rig, bell) = village();
    rig.order("give ann war_horn; difficulty hard");
    blow_horn(&mut rig);
    rig.order("gamemode creative ann");
    rig.until("it is lost", 12_000, |rig| raid_shown(rig).is_none());
    rig.run(10);
    assert_eq!([folk(&mut rig).len(), rig.entities("marauder").len()], [0, 0]);
    assert_eq!(rig.count("coin"), 0);
    for _ in 0..2 {
        rig.click_on(bell.centre());
        assert_eq!(folk(&mut rig).len(), 1);
    }

    // A night in bed makes it another day.
    let [x, y, z] = bell.offset(0, 8, 0).0.to_array();
    let (stood, floor) = (rig.play().body().position, y - 1);
    rig.order(&format!("fill {} {floor} {} {} {floor} {} stone", x - 2, z - 2, x + 2, z + 2));
    rig.order(&format!("setnode {x} {y} {z} bed; tp ann {} {y} {z}; weather thunder", x + 2));
    rig.run(20);
    rig.click_on(NodePos::new(x, y, z).centre());
    rig.until("it is morning", 200, |rig| rig.world().day_time() < 7000);
    rig.order(&format!("tp ann {} {} {}", stood.x, stood.y, stood.z));
    rig.run(20);
    rig.click_on(bell.centre());
    assert_eq!(folk(&mut rig).len(), 2);
}

#[test]
fn far_land_shows_a_village_and_its_lamps_before_anybody_has_been_there() {
    use loam_mapgen::ChunkGenerator;

    let mut rig = Rig::new(Terrain::Continents);
    let reply = rig.replies_to("locate village").concat();
    let numbers = reply.split([' ', ',']).filter_map(|it| it.parse().ok());
    let [x, _, z, _] = Vec::from_iter(numbers)[..] else { panic!("{reply}") };
    let registry = &rig.world().registry;
    for level in 1..=3 {
        let pos = loam_voxel::FarPos::containing(level, [x, z].into());
        let bare = ChunkGenerator::far_tile(&*registry.generators[0], pos);
        let shown = registry.chunk_generator(0).far_tile(pos);
        let changed =
            Vec::from_iter(shown.cells.iter().zip(&bare.cells[..]).filter(|(a, b)| a != b));
        assert!(changed.iter().any(|(it, _)| it.lamp > 8), "level {level}");
        assert!(
            changed.iter().any(|(it, _)| it.overhang.high > it.ground.high + 3),
            "level {level}"
        );
    }
}
