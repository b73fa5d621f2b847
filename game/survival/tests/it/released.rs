//! The game's own part of what Loam 0.1 stored.

use std::{
    fs,
    path::{Path, PathBuf},
    time::Duration,
};

use loam_client::{Intent, Options, Replay};
use loam_formats::Recording;
use loam_host::{OfflineWorld, WorldSpec};
use loam_items::Holder;
use loam_protocol::HudKind;
use loam_sim::TypedState;
use loam_survival::Survival;
use loam_voxel::{NodePos, Region};
use serde::{Deserialize, Serialize};

use crate::rig::{Rig, copy};

fn fixture(name: &str) -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/fixtures/loam-0.1").join(name)
}

fn open(world: &str) -> Rig {
    let dir = tempfile::tempdir().expect("there is a folder for temporary files");
    copy(&fixture(world), dir.path()).expect("it is copied");
    Rig::open(dir, None)
}

#[test]
fn a_raid_goes_on() {
    let mut rig = open("home/worlds/village").join();
    rig.order("gamemode creative ann; tp ann 248 16 168");
    rig.until("it is shown", 200, |rig| {
        rig.play().screen().hud.keys().any(|it| it.contains("raid"))
    });
    assert_eq!((rig.entities("marauder").len(), rig.entities("sharpshooter").len()), (2, 1));
}

/// What a game that is not the bundled one would write to get at its old numbers.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
struct Numbers([i32; 8]);

impl TypedState for Numbers {
    fn from_memory(memory: [i32; 8]) -> Self {
        Self(memory)
    }
}

#[test]
fn any_game_can_read_the_numbers_that_an_entity_remembered() {
    let dir = tempfile::tempdir().unwrap();
    copy(&fixture("home/worlds/village"), dir.path()).unwrap();
    // No tick runs, in which the bundled game would give the entities its own state.
    let mut world = OfflineWorld::open(&Survival, &WorldSpec::new(dir.path()), 1).unwrap();
    world.load(Region::between(NodePos::new(230, 0, 140), NodePos::new(260, 20, 180)), |_| {});
    let entities = world.sim().world.entities();
    let healths = ["loam:marauder", "loam:sharpshooter"].map(|kind| {
        let (_, entity) = entities.iter().find(|(_, it)| &*it.kind == kind).unwrap();
        entity.state.get::<Numbers>().0[0]
    });
    assert_eq!(healths, [20, 16]);
}

#[test]
fn raiders_keep_their_health_as_their_state_is_migrated_and_saved_again() {
    let mut rig = open("home/worlds/village");
    for _ in 0..2 {
        rig = rig.join();
        rig.order("gamemode creative ann; tp ann 248 16 168");
        rig.run(200);
        let bar = &rig.play().screen().hud["raid"].0.kind;
        assert!(matches!(bar, HudKind::Progress { share: 0.75.., .. }), "{bar:?}");
        let migrated = rig.entities("marauder").into_iter().chain(rig.entities("villager"));
        assert!(migrated.map(|it| format!("{:?}", it.state)).any(|it| it.contains("health: 20")));
        rig = rig.restart();
    }
}

#[test]
fn an_imported_map_keeps_its_stand_ins_in_a_match() {
    let mut rig = open("home/worlds/imported").into_template();
    let nodes = &rig.world().registry.nodes;
    let acting = nodes.acting(nodes.id("default:chest_locked").expect("the map has one"));
    assert_eq!(nodes.def(acting).name, "loam:chest");
}

#[test]
fn an_imported_chest_is_locked_again_for_all_but_its_owner() {
    let mut rig = open("home/worlds/imported").join();
    rig.order("tp ann 2 3.5 0; setnode 2 3 2 hopper 1");
    rig.click_on([2.0, 4.0, 2.0]);
    rig.run(30);
    assert!(rig.play().inventory(Holder::Opened).is_none());
    let chest = NodePos::new(2, 4, 2);
    assert_eq!(
        rig.world()
            .metadata(chest)
            .unwrap()
            .stacks()
            .filter(|it| it.name == "default:diamond")
            .map(|it| it.count)
            .sum::<u16>(),
        9
    );
    let air = loam_voxel::Node::AIR;
    assert_eq!(
        ["ann", "Ada"].map(|name| rig.ctx_of(name).set_node(chest, air).is_some()),
        [false, true]
    );
    assert_eq!(rig.total("default:diamond"), 9);
}

#[test]
fn a_replay_plays_to_its_end() {
    let recording =
        Recording::from_file(&fs::read(fixture("home.loamreplay")).unwrap()[..]).unwrap();
    let mut replay =
        Replay::new(recording, &Options::headless("viewer".parse().unwrap(), 48)).unwrap();
    for tick in 0..replay.length().as_millis() as u64 / 50 + 5 {
        replay.step(&|| Duration::from_millis(50 * tick), &Intent::default()).unwrap();
    }
    assert_eq!(replay.play().terrain().def_at(NodePos::new(2, 10, 2)).name, "loam:door_top");
}
