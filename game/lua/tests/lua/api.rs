//! Runs `api.lua`, whose values are those that Luanti 5.15 gives.

use crate::rig::{Rig, folder};

#[test]
fn the_api_answers_as_luanti_does() {
    let mut rig = Rig::new(include_str!("api.lua"));
    rig.lua("start()");
    rig.until("all cases have ended", 20_000, |rig| rig.eval("unfinished") == "0");
    assert_eq!(rig.eval("table.concat(failures, ' | ')"), "");
}

#[test]
fn terrain_and_biomes_are_those_of_luanti_for_a_seed() {
    let settings = "mg_name = v7\nfixed_map_seed = 42\nmg_flags = nocaves, nodungeons, nodecorations, noores\n";
    let mut rig = Rig::open(folder("", settings, &[]));
    rig.lua("low, high = V(48, -32, -112), V(127, 47, -33) core.emerge_area(low, high, function(_, _, left) is_made = left == 0 end)");
    rig.wait_for("is_made");
    let counts = ["air", "default:dirt_with_rainforest_litter"]
        .map(|name| rig.eval(&format!("#core.find_nodes_in_area(low, high, '{name}')")));
    assert_eq!(counts, ["283488", "4748"]);
    let biomes = [-2, -1, 0, 1, 2].map(|it: i32| {
        rig.eval(&format!(
            "core.get_biome_name(core.get_biome_data(V({}, 9, {})).biome)",
            it * 900,
            it * it * 700
        ))
    });
    assert_eq!(
        biomes,
        ["cold_desert", "snowy_grassland", "rainforest", "coniferous_forest", "desert"]
    );
}
