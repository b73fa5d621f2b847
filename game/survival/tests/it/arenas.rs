//! The islands on which matches are played.

use std::collections::BTreeSet;

use loam_sim::GameFactory;
use loam_survival::Survival;
use loam_voxel::{NodePos, Region};

use crate::{content::CATALOG, rig::Rig};

#[test]
fn arenas_are_the_same_for_both_teams_and_differ_by_seed() {
    let half = Region::between(NodePos::new(-62, 2, -30), NodePos::new(0, 31, 30));
    let nodes_of = |seed| {
        let mut rig = Rig::arena(seed);
        let terrain = rig.world().terrain();
        let checked = |pos: NodePos| {
            let opposite = NodePos::new(-pos.0.x, pos.0.y, -pos.0.z);
            let [here, there] = [pos, opposite].map(|it| terrain.def_at(it).name.as_str());
            let is_fair = here == there || [here, there] == ["loam:red_wool", "loam:blue_wool"];
            assert!(is_fair && here != "ignore", "seed {seed}: {here} at {pos} faces {there}");
            terrain.map.node(pos).content.0
        };
        Vec::from_iter(half.nodes().map(checked))
    };
    // The first and the last two have the same land and the same middle.
    let arenas = [0, 1, 2, 3, 20, 20].map(nodes_of);
    assert_eq!(BTreeSet::from_iter(&arenas).len(), 5);
}

#[test]
fn all_that_a_seat_offers_has_words_and_pictures() {
    let (lineup, mut keys) = (Survival.lineup("ctf").unwrap(), vec!["mode-ctf".to_owned()]);
    for colour in lineup.colours.iter().map(|it| &it.name) {
        assert!(CATALOG.nodes.iter().any(|def| def.name == format!("loam:{colour}_rampart")));
        keys.push(format!("colour-{colour}"));
    }
    for (team, faction) in
        lineup.teams.iter().flat_map(|it| lineup.factions.iter().map(|of| (&it.name, of)))
    {
        assert!(CATALOG.media.contains_key(&format!("uniform_{team}_{faction}.png")));
        keys.extend([
            format!("team-{team}"),
            format!("faction-{faction}"),
            format!("faction-{faction}-about"),
        ]);
    }
    let english = str::from_utf8(&CATALOG.media["ctf.en.ftl"]).unwrap();
    for key in keys {
        assert!(english.lines().any(|line| line.starts_with(&format!("{key} = "))), "no {key}");
    }
}
