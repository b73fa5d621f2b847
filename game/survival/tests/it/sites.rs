//! Places that are laid out from pieces, on real land.

use std::collections::BTreeSet;

use loam_mapgen::Terrain;
use loam_protocol::HudKind;
use loam_voxel::{Face, NodePos, Region};

use crate::rig::Rig;

/// Loads the nearest site of that kind. Returns the ground in its middle, and all that it may take up.
fn visit(rig: &mut Rig, prefix: &str, site: &str) -> (NodePos, Region) {
    let reply = rig.replies_to(&format!("{prefix}locate {site}")).concat();
    let numbers = reply.split([' ', ',']).filter_map(|it| it.parse().ok());
    let [x, y, z, ..] = Vec::from_iter(numbers)[..] else { panic!("{reply}") };
    let area =
        Region::between(NodePos::new(x - 40, y - 52, z - 40), NodePos::new(x + 39, y + 38, z + 39));
    let [low, high] = [area.min().0, area.max().0];
    rig.order(&format!(
        "{prefix}forceload add {} {} {} {} {} {}",
        low.x, low.y, low.z, high.x, high.y, high.z
    ));
    rig.run(40);
    (NodePos::new(x, y, z), area)
}

fn chests(world: &loam_sim::World, area: Region, loot: &str) -> Vec<NodePos> {
    let chest = world.content_id(&format!("loam:{loot}_chest"));
    area.nodes().filter(|&pos| Some(world.node(pos).content) == chest).collect()
}

/// Whether a player gets from one place to beside the other by walking, stepping, dropping and climbing.
fn is_connected(world: &loam_sim::World, area: Region, from: NodePos, to: NodePos) -> bool {
    let terrain = world.terrain();
    let bears = |feet: NodePos| {
        terrain.def_at(feet.neighbour(Face::Down)).solid || terrain.def_at(feet).climbable
    };
    let (mut seen, mut open) = (BTreeSet::new(), vec![from]);
    while let Some(feet) = open.pop() {
        if !area.contains(feet) || !terrain.has_room(feet, 2) || !seen.insert(feet.0.to_array()) {
            continue;
        } else if (feet.0 - to.0).abs().max_element() <= 1 {
            return true;
        }
        open.push(feet.neighbour(Face::Down));
        if bears(feet) {
            let up = feet.neighbour(Face::Up);
            open.extend(Face::SIDES.map(|side| feet.neighbour(side)));
            open.extend(
                Face::SIDES
                    .map(|side| up.neighbour(side))
                    .into_iter()
                    .filter(|_| terrain.has_room(up, 2)),
            );
            open.extend(terrain.def_at(feet).climbable.then_some(up));
        }
    }
    false
}

#[test]
fn each_temple_and_mine_is_its_own_and_leads_to_its_one_reward() {
    let mut rig = Rig::new(Terrain::Continents);
    for (site, reward) in [("temple", "temple_vault"), ("mine", "mine_end")] {
        let mut ways = BTreeSet::new();
        for start in [-3000, 0, 3000] {
            let (ground, area) =
                visit(&mut rig, &format!("execute positioned {start} 0 0 run "), site);
            let [chest] = chests(rig.world(), area, reward)[..] else {
                panic!("{site} at {ground}")
            };
            assert!(is_connected(rig.world(), area, ground, chest), "{site} at {ground}");
            ways.insert((chest.0 - ground.0).to_array());
            rig.order("forceload clear");
        }
        assert_eq!(ways.len(), 3);
    }
}

#[test]
fn a_temple_that_lies_in_two_chunks_keeps_its_rooms() {
    let mut rig = Rig::new(Terrain::Continents);
    let prefixes = (0..2500).map(|it| {
        format!("execute positioned {} 0 {} run ", it % 50 * 1100 - 27000, it / 50 * 1100 - 27000)
    });
    let is_split = |prefix: &String| {
        let reply = rig.replies_to(&format!("{prefix}locate temple")).concat();
        let y = reply.split([' ', ',']).filter_map(|it| it.parse::<i32>().ok()).nth(1);
        y.is_some_and(|it| (48..55).contains(&it))
    };
    let prefix = { prefixes }.find(is_split).expect("one is at that height");
    let (ground, area) = visit(&mut rig, &prefix, "temple");
    let chest = chests(rig.world(), area, "temple_vault")[0];
    assert!(is_connected(rig.world(), area, ground, chest), "{ground}");
}

#[test]
fn a_map_that_leads_to_older_land_can_be_read_again() {
    let mut rig = Rig::new(Terrain::Continents);
    let (hoard, _) = visit(&mut rig, "", "hoard");
    rig.order("forceload clear");
    let key = format!("site 0 {hoard}");
    assert!(rig.world().rows.get(key.as_bytes()).is_some());
    rig.world().rows.set(key.as_bytes(), None);
    let mut rig = rig.join();
    rig.order("gamemode creative ann; clear ann; give ann treasure_map");
    rig.run(100);
    rig.swallow("treasure_map");
    assert!(rig.play().screen().hud.contains_key("treasure"));
    rig.order(&format!("tp ann {} {} {}", hoard.0.x, hoard.0.y + 1, hoard.0.z));
    rig.until("the mark has gone", 200, |rig| !rig.play().screen().hud.contains_key("treasure"));
    rig.swallow("treasure_map");
    let HudKind::Waypoint { position, .. } = rig.play().screen().hud["treasure"].0.kind else {
        panic!()
    };
    assert_ne!(NodePos::containing(position), hoard);
}

#[test]
fn a_wreck_has_a_map_and_no_two_maps_lead_to_one_hoard() {
    let mut rig = Rig::new(Terrain::Continents);
    let (_, area) = visit(&mut rig, "", "wreck");
    assert_eq!(chests(rig.world(), area, "wreck_cabin").len(), 1);
    rig.order("forceload clear");
    let (hoard, area) = visit(&mut rig, "", "hoard");
    assert_eq!(chests(rig.world(), area, "hoard"), [hoard.offset(0, -3, 0)]);

    let mut rig = rig.join();
    rig.order(&format!("tp ann {} {} {}", hoard.0.x, hoard.0.y + 1, hoard.0.z));
    let marks = [(); 2].map(|()| {
        rig.order("clear ann; give ann treasure_map");
        rig.swallow("treasure_map");
        let HudKind::Waypoint { position, .. } = rig.play().screen().hud["treasure"].0.kind else {
            panic!()
        };
        NodePos::containing(position)
    });
    assert!(marks[0] == hoard && marks[1] != hoard);
}

#[test]
fn a_fortress_keeps_its_master_through_peace() {
    let mut rig = Rig::new(Terrain::Continents);
    visit(&mut rig, "execute in underworld run ", "fortress");
    rig.order("difficulty peaceful");
    rig.run(100);
    let id = rig.world().dimension_named("underworld").unwrap();
    assert_eq!(
        rig.world().within(id, |world| world.entities().active_count_of("loam:forgemaster")),
        Some(1)
    );
}

#[test]
fn a_jump_avoids_the_forgemasters_stamp_and_his_fall_leaves_the_hammer() {
    let mut rig = Rig::meadow().join();
    rig.order("tp ann 0 9 0; time set 0; gamerule natural_healing false; summon forgemaster 0 9 4");
    let rears = |rig: &mut Rig| {
        format!("{:?}", rig.entities("forgemaster")[0].appearance.figure).contains("#rear")
    };
    rig.until("he rears", 100, rears);
    rig.run(12);
    rig.intent.jump = true;
    rig.until("he has stamped", 20, |rig| !rears(rig));
    rig.intent.jump = false;
    rig.run(10);
    assert_eq!(rig.health(), 20);
    rig.until("he hits one who stands", 100, |rig| rig.health() == 9);

    rig.order("gamemode creative ann; give ann sunsteel_sword");
    rig.take_up("sunsteel_sword");
    rig.until("he has fallen", 2000, |rig| {
        let Some(boss) = rig.entities("forgemaster").pop() else { return true };
        rig.order(&format!("tp ann {} 9 {}", boss.body.position.x, boss.body.position.z - 2.5));
        rig.look_at(boss.body.position + glam::DVec3::Y * 2.0);
        rig.intent.dig = loam_client::Button::CLICK;
        false
    });
    assert_eq!(rig.total("loam:forge_hammer"), 1);
}

#[test]
fn a_temples_darts_are_loaded() {
    let mut rig = Rig::new(Terrain::Continents);
    let (_, area) = visit(&mut rig, "", "temple");
    let world = rig.world();
    let is_armed = |&pos: &NodePos| {
        world.terrain().def_at(pos).name == "loam:pressure_plate"
            && Face::SIDES
                .iter()
                .any(|&side| world.terrain().def_at(pos.neighbour(side)).name == "loam:dispenser")
    };
    let plate = area.nodes().find(is_armed).expect("it has a trap");
    let arrows = |world: &loam_sim::World| -> u16 {
        Region::at(plate)
            .grown(1)
            .nodes()
            .filter_map(|it| world.metadata(it))
            .flat_map(|it| it.stacks())
            .map(|it| it.count)
            .sum()
    };
    let before = arrows(world);
    let mut rig = rig.join();
    rig.order(&format!("kill creatures; tp ann {} {} {}", plate.0.x, plate.0.y, plate.0.z));
    rig.until("she is shot", 100, |rig| rig.health() < 20);
    assert_eq!(arrows(rig.world()), before - 2);
}
