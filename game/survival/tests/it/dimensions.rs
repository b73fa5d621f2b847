//! The other dimensions, and the portals to the underworld.

use glam::DVec3;
use loam_items::Stack;
use loam_sim::DimensionId;
use loam_voxel::NodePos;

use crate::rig::Rig;

/// Its gap is x to x + 1, y 9 to 11, at z = 4.
fn light_a_portal(rig: &mut Rig, x: i32) {
    let (west, east) = (x - 1, x + 2);
    rig.order(&format!(
        "fill {west} 8 4 {east} 12 4 obsidian; fill {x} 9 4 {} 11 4 air; tp ann {x} 9 1",
        x + 1
    ));
    rig.until("the land has come", 200, |rig| rig.play().is_view_complete());
    rig.run(10);
    rig.take_up("fire_striker");
    rig.click_on([f64::from(x), 8.5, 4.0]);
    assert_eq!(rig.name_at([x + 1, 11, 4]), "portal");
}

fn step_through(rig: &mut Rig, sheet: DVec3, to: &str) -> DVec3 {
    rig.head_for(sheet, 0.3);
    rig.until("she has crossed", 200, |rig| rig.dimension() == to);
    rig.run(6);
    rig.until("the land has come", 400, |rig| rig.play().is_view_complete());
    rig.play().body().position
}

fn kitted() -> Rig {
    let mut rig = Rig::meadow().join();
    rig.order("give ann fire_striker");
    rig
}

#[test]
fn a_portal_leads_to_an_exit_and_that_back_to_it_also_after_a_restart() {
    let mut rig = kitted();
    light_a_portal(&mut rig, 400);
    let exit = step_through(&mut rig, DVec3::new(400.5, 8.5, 4.0), "underworld");
    assert!((exit.x - 50.0).abs() <= 11.0 && exit.z.abs() <= 11.0, "{exit}");
    assert_eq!(
        rig.play().terrain().def_at(NodePos::containing(exit + DVec3::Y)).name,
        "loam:portal"
    );
    assert!(!rig.play().screen().sky.heavens && rig.play().screen().hud.contains_key("hotbar"));
    rig.run(100);
    assert_eq!(
        (rig.dimension().as_str(), rig.count("fire_striker")),
        ("underworld", 1),
        "she must step out first"
    );

    let mut rig = rig.restart().join();
    assert_eq!((rig.dimension().as_str(), rig.play().body().position), ("underworld", exit));
    rig.head_for(exit + DVec3::Z * 1.1, 0.2);
    rig.run(5);
    assert_eq!(step_through(&mut rig, exit, "overworld"), DVec3::new(400.5, 8.5, 4.0));
    assert!(rig.play().screen().sky.heavens && rig.play().screen().day_night_ratio.is_none());

    // One near by shares that exit, which then leads back to it.
    light_a_portal(&mut rig, 420);
    assert_eq!(step_through(&mut rig, DVec3::new(420.5, 8.5, 4.0), "underworld"), exit);
    rig.head_for(exit + DVec3::Z * 1.1, 0.2);
    rig.run(5);
    assert_eq!(step_through(&mut rig, exit, "overworld").x, 420.5);
}

#[test]
fn an_exit_with_no_ground_gets_a_landing_that_nobody_walks_off() {
    let mut rig = kitted();
    rig.order("execute in underworld run fill 36 -14 -14 64 44 14 air");
    light_a_portal(&mut rig, 400);
    let exit = step_through(&mut rig, DVec3::new(400.5, 8.5, 4.0), "underworld");
    let feet = NodePos::containing(exit + DVec3::Y * 0.5);
    for way in [-1, 1] {
        let mut is_solid = |y, z| rig.play().terrain().def_at(feet.offset(0, y, z * way)).solid;
        assert_eq!([1, 2, 3].map(|z| is_solid(-1, z)), [true; 3]);
        assert_eq!([1, 2, 3].map(|z| is_solid(0, z)), [false, false, true]);
    }
}

#[test]
fn the_way_home_spills_a_chest_that_stands_in_its_place() {
    let (mut rig, end) = (Rig::meadow().join(), DimensionId(2));
    rig.order("execute in end run forceload add -16 0 -16 15 31 15");
    rig.order("execute in end run setnode 0 17 0 chest");
    let (id, chest) = (rig.world().player_ids()[0], NodePos::new(0, 17, 0));
    rig.world().storage.insert("dragon_slain".to_owned(), Vec::new());
    rig.world().within(end, |world| {
        let lists = &mut world.metadata_mut(chest).unwrap().inventory;
        lists.ensure_list("main", 27);
        lists.list_mut("main")[0] = Some(Stack::new("loam:diamond", 7));
        world.teleport(id, DVec3::new(0.0, 16.5, 12.0), None);
    });
    rig.until("the chest has gone", 200, |rig| {
        rig.world().within(end, |world| world.metadata(chest).is_none()).unwrap()
    });
    let lying = rig.world().within(end, |world| {
        Vec::from_iter(world.entities().iter().filter_map(|(_, it)| it.stack.clone()))
    });
    assert_eq!(lying.unwrap(), [Stack::new("loam:diamond", 7)]);
}

#[test]
fn a_pet_comes_through_a_portal_unless_it_sits_or_is_anothers() {
    let mut rig = kitted();
    light_a_portal(&mut rig, 400);
    rig.order("summon hound 400 9 -3; summon hound 406 9 -3; summon hound 394 9 -3");
    let hounds = rig.world().entities().iter().filter(|(_, it)| &*it.kind == "loam:hound");
    let hounds = Vec::from_iter(hounds.map(|(id, _)| id));
    for (id, (owner, sits)) in
        hounds.into_iter().zip([("ann", false), ("ann", true), ("bob", false)])
    {
        rig.world().entities_mut().update(id, |hound| {
            hound.fields.insert("owner".to_owned(), owner.into());
            hound.fields.extend(sits.then(|| ("sitting".to_owned(), Vec::new())));
        });
    }
    rig.head_for(DVec3::new(400.5, 8.5, 4.0), 0.3);
    rig.until("she has crossed", 200, |rig| rig.dimension() == "underworld");
    let counts = [0, 1].map(|id| {
        rig.world().within(DimensionId(id), |world| {
            world.entities().iter().filter(|(_, it)| &*it.kind == "loam:hound").count()
        })
    });
    assert_eq!(counts, [Some(2), Some(1)]);
}

#[test]
fn a_portal_needs_a_whole_frame() {
    let mut rig = kitted();
    light_a_portal(&mut rig, 0);
    rig.order("setnode 2 10 4 air");
    rig.run(8);
    assert_eq!(rig.count_nodes("portal"), 0);
    assert!(rig.world().storage.keys().all(|key| !key.starts_with("portal")));
    rig.click_on([0.0, 8.5, 4.0]);
    assert_eq!((rig.count_nodes("portal"), rig.name_at([0, 9, 4]).as_str()), (0, "fire"));
}

#[test]
fn each_dimension_has_its_own_land_entities_liquids_and_history() {
    let mut rig = Rig::meadow();
    let below = |lines: &str| {
        Vec::from_iter(lines.split(';').map(|it| format!("execute in underworld run {it}")))
            .join(";")
    };
    rig.order(&below("forceload add -16 96 -16 15 111 15; fill -9 100 -9 9 102 9 air; setnode 0 100 0 lava_source; summon tusker 8 100 8"));
    rig.order("execute in END run setnode 0 100 0 glass; weather rain");
    rig.run(75);
    let replies =
        rig.replies_to(&format!("getnode 0 100 0; {}", below("getnode 7 100 0; getnode 8 100 0")));
    let names = Vec::from_iter(replies.iter().filter_map(|it| it.split(' ').next()));
    assert_eq!(names, ["air", "loam:lava_flowing", "air"]);
    let tuskers = |rig: &mut Rig, id| rig.world().within(DimensionId(id), |it| it.entities().len());
    assert_eq!([0, 1, 2, 3].map(|id| tuskers(&mut rig, id)), [Some(0), Some(1), Some(0), None]);
    assert_eq!(
        rig.world().within(DimensionId(1), |it| it.weather()),
        Some(loam_sim::Weather::Clear)
    );

    rig.order("scoreboard add n");
    rig.order(&below("execute store result @e[type=tusker] n run random 7 7"));
    assert!(rig.replies_to(&below("score get @e[type=tusker] n"))[0].contains('7'));

    let mut rig = rig.restart();
    assert_eq!(tuskers(&mut rig, 1), Some(1));
    assert!(rig.replies_to("execute in end run history 0 100 0")[0].contains("end 0,100,0"));
    assert!(!rig.replies_to("history 0 100 0")[0].contains("glass"));
    rig.order("execute in end run rollback area 0 100 0 0 100 0 1h; rollback confirm");
    assert!(rig.replies_to("execute in end run getnode 0 100 0")[0].starts_with("air"));
    assert!(rig.replies_to("execute in sky run say a")[0].contains("overworld, underworld, end"));
}

#[test]
fn players_see_only_their_own_dimension_and_respawn_in_the_overworld() {
    let mut rig = kitted();
    rig.admit("bob", false);
    rig.order(
        "execute in underworld run fill -2 100 -2 2 103 2 air; tp bob 0 100 0; ability fly on bob",
    );
    rig.order("execute in underworld run tp ann 0 100 0");
    rig.until("the land has come", 400, |rig| rig.play().is_view_complete());
    let others = |rig: &mut Rig| {
        rig.play()
            .entities()
            .filter(|(_, it)| it.appearance.name_tag.as_deref() == Some("bob"))
            .count()
    };
    assert_eq!(others(&mut rig), 0);
    assert!(rig.replies_to("players")[0].contains("ann, bob"));
    rig.order("tp bob ann");
    rig.until("she sees him", 20, |rig| others(rig) == 1);

    rig.order("tp bob 0 9 0; kill ann");
    let drops = |rig: &mut Rig, id| rig.world().within(DimensionId(id), |it| it.entities().len());
    assert_eq!([0, 1].map(|id| drops(&mut rig, id)), [Some(0), Some(1)]);
    rig.play().respawn();
    rig.until("she is home", 20, |rig| rig.dimension() == "overworld" && rig.health() == 20);
    rig.run(20);
    assert!(rig.play().screen().death.is_none() && !rig.play().screen().hud.contains_key("grave"));
}

#[test]
fn a_dimension_that_everybody_has_left_stands_still_while_another_goes_on() {
    let mut rig = kitted();
    rig.order("execute in underworld run fill -9 100 -9 9 103 9 air; execute in underworld run tp ann 0 100 0");
    rig.order("execute in underworld run summon tusker 3 100 3; summon tusker 3 9 3");
    rig.run(60);
    rig.order("tp ann 0 9 0");
    let ages = |rig: &mut Rig| {
        [0, 1].map(|id| {
            rig.world()
                .within(DimensionId(id), |it| it.entities().iter().next().unwrap().1.age)
                .unwrap()
        })
    };
    let before = ages(&mut rig);
    rig.run(50);
    assert!(before[1] > 30);
    assert_eq!(ages(&mut rig), [before[0] + 50, before[1]]);
}

#[test]
fn creatures_of_the_underworld_come_and_a_wisp_spits_fire() {
    let mut rig = kitted();
    rig.order("execute in underworld run fill -9 100 -9 9 106 9 air; execute in underworld run tp ann 0 100 0");
    rig.order("execute in underworld run summon wisp 0 102 7");
    rig.until("she is burnt", 200, |rig| rig.health() < 20);

    rig.order("gamemode creative ann; gamerule spawn_creatures true; execute in underworld run tp ann 0 14 0");
    let mut kinds = std::collections::BTreeSet::new();
    rig.until("both kinds have come", 3000, |rig| {
        rig.world().within(DimensionId(1), |world| {
            let low = world.entities().iter().filter(|(_, it)| it.body.position.y < 90.0);
            kinds.extend(low.map(|(_, it)| it.kind.to_string()));
        });
        kinds.len() == 2
    });
    assert_eq!(Vec::from_iter(kinds), ["loam:cinderling", "loam:wisp"]);
}
