//! Work that is too much for one tick is spread over many, and all of it gets done.

use glam::DVec3;
use loam_items::Stack;
use loam_voxel::NodePos;

use crate::rig::Rig;

#[test]
fn more_sand_than_may_fall_at_once_all_lands() {
    let mut rig = Rig::meadow();
    rig.order("fill -16 20 -16 15 27 15 sand");
    let mut most = 0;
    rig.until("all has landed", 2000, |rig| {
        let falling = rig.world().entities().active_count_of("loam:falling");
        most = falling.max(most);
        falling == 0
            && (0..1024).all(|at| rig.name_at([at % 32 - 16, 16, at / 32 - 16]).ends_with("sand"))
    });
    assert_eq!((most, rig.count_nodes("sand")), (4096, 8192));
}

#[test]
fn a_keg_that_has_to_wait_is_lit_later_and_remembers_by_whom() {
    let mut rig = Rig::meadow().join();
    rig.order("fill -16 9 -16 15 10 15 powder_keg");
    rig.order("fill -16 11 -16 15 11 15 power_block; fill -16 8 -16 15 8 15 power_block");
    rig.run(30);
    assert_eq!(rig.world().entities().active_count_of("loam:lit_keg"), 1024);
    rig.order("fill -16 11 -16 15 11 15 air; fill -16 8 -16 15 8 15 stone");
    rig.order("setnode 0 28 0 powder_keg; setnode 0 27 0 stone; give ann fire_striker");
    rig.order(
        "ability invulnerable on ann; ability fly on ann; setnode 2 27 0 stone; tp ann 2 28 0",
    );
    rig.run(5);
    rig.take_up("fire_striker");
    rig.click_on([0.0, 28.0, 0.0]);
    rig.run(5);
    assert!(rig.name_at([0, 28, 0]).ends_with("powder_keg"));
    rig.order("fill -16 9 -16 15 10 15 air");
    let entities = rig.world().entities_mut();
    for id in Vec::from_iter(entities.iter().map(|(id, _)| id)) {
        entities.remove(id);
    }
    rig.until("the keg is lit", 45, |rig| !rig.entities("lit_keg").is_empty());
    assert_eq!(rig.entities("lit_keg")[0].fields.get("lit_by"), Some(&"ann".into()));
}

#[test]
fn items_in_a_heap_still_merge() {
    let mut rig = Rig::meadow();
    for _ in 0..5000 {
        rig.world().spill(DVec3::new(4.0, 10.0, 4.0), Stack::new("loam:dirt", 1));
    }
    rig.until("the heap has merged", 400, |rig| rig.world().entities().len() < 250);
    assert_eq!(rig.total("loam:dirt"), 5000);
}

#[test]
fn a_hopper_works_in_the_midst_of_a_great_many() {
    let mut rig = Rig::meadow();
    rig.order("fill -16 10 -16 15 31 15 hopper; setnode 3 9 3 chest; setnode 3 31 3 chest");
    rig.stock([3, 31, 3], "loam:dirt", 2);
    rig.until("the items have come down", 1000, |rig| {
        let chest = rig.world().metadata(NodePos::new(3, 9, 3));
        chest.is_some_and(|it| it.stacks().map(|it| it.count).sum::<u16>() == 2)
    });
}

#[test]
fn sand_that_has_fallen_out_of_the_active_land_holds_up_no_other() {
    let mut rig = Rig::meadow();
    rig.order("forceload add -16 96 -16 15 111 15; fill -16 100 -16 15 104 15 sand");
    rig.until("all has left", 300, |rig| rig.entities("falling").len() == 5 * 1024);
    rig.order("setnode 0 12 0 sand");
    rig.until("it has landed", 60, |rig| rig.name_at([0, 9, 0]) == "sand");
}
