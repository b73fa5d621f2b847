//! Columns and spawn levels that were read from Luanti 5.15, for the seed 1234.

use crate::rig::{Rig, folder};

/// Gives a column's runs of nodes, each with its lowest y.
const COLUMN: &str = r#"
    function column(x, z)
        local runs, last = {}, nil
        for y = -31, 46 do
            local name = core.get_node(V(x, y, z)).name:gsub("default:", "")
            runs[#runs + 1], last = name ~= last and name .. ":" .. y or nil, name
        end
        return table.concat(runs, " ")
    end"#;

#[track_caller]
fn check(generator: &str, columns: &[(i32, i32, &str)], spawn_levels: &[(i32, i32, &str)]) {
    let flags = "mg_flags = nocaves, nodungeons, nodecorations, noores";
    let settings = format!("{generator}\nfixed_map_seed = 1234\n{flags}\n");
    let mut rig = Rig::open(folder(COLUMN, &settings, &[]));
    for (x, z, runs) in columns {
        rig.lua(&format!(
            "found = nil core.emerge_area(V({x}, -31, {z}), V({x}, 46, {z}), function(_, _, left)
                found = left == 0 and column({x}, {z}) end)"
        ));
        rig.wait_for("found");
        assert_eq!(rig.eval("found"), *runs, "at {x}, {z}");
    }
    for (x, z, level) in spawn_levels {
        assert_eq!(rig.eval(&format!("core.get_spawn_level({x}, {z})")), *level, "at {x}, {z}");
    }
}

#[test]
fn valleys_have_luantis_rivers_above_the_sea() {
    check(
        "mg_name = valleys",
        &[
            (-2148, 2877, "stone:-31 sand:27 river_water_source:29 air:33"),
            (-2148, 2892, "stone:-31 sand:31 river_water_source:33 air:34"),
            (-2125, 2899, "stone:-31 dirt:30 dirt_with_grass:33 air:34"),
            (-2144, 2927, "stone:-31 dirt:38 dirt_with_grass:41 air:42"),
            (-465, 720, "stone:-31 sand:3 dirt_with_grass:6 air:7"),
        ],
        &[(-1815, -2675, "16"), (-1741, -2363, "12"), (-1778, -2532, "nil")],
    );
}

#[test]
fn carpathian_has_luantis_plains_and_channels() {
    check(
        "mg_name = carpathian\nmgcarpathian_spflags = rivers",
        &[
            (-2709, 3594, "stone:-31 sand:-11 water_source:-8 air:2"),
            (-2748, 3621, "stone:-31 sand:-5 water_source:-2 air:2"),
            (-2740, 3643, "stone:-31 sand:-4 dirt:-1 water_source:0 air:2"),
            (-3257, -4345, "stone:-31 sand:5 dirt_with_grass:6 air:7"),
            (1746, -2154, "desert_stone:-31 sand:2 desert_sand:4 air:7"),
        ],
        &[(-1963, -2987, "26"), (-1667, -1947, "13"), (-1852, -2792, "nil")],
    );
}

#[test]
fn a_realm_under_the_ground_can_have_sunlight() {
    let mut rig = Rig::new(
        r#"core.register_on_generated(function(low)
        if low.y < -900 then
            local manip = core.get_mapgen_object("voxelmanip")
            local data = manip:get_data()
            for index in ipairs(data) do data[index] = core.CONTENT_AIR end
            manip:set_data(data)
            manip:set_lighting({day = low.x < 500 and 15 or 0, night = 0})
            manip:write_to_map()
        end end)"#,
    );
    for (x, y, light) in [(0, -1100, "15"), (0, -1020, "15"), (1000, -1100, "0")] {
        rig.lua(&format!(
            "found = nil core.emerge_area(V({x}, -1100, 0), V({x}, {y}, 0), function(_, _, left)
            found = left == 0 and core.get_node_light(V({x}, -1100, 0), 0.5) end)"
        ));
        rig.wait_for("found");
        assert_eq!(rig.eval("found"), light, "at {x}, {y}");
    }
}

#[test]
fn a_mod_that_spins_until_land_comes_gives_up_and_goes_on() {
    let mut rig = Rig::new("");
    let answer = rig.lua("local far, began = V(9000, 0, 0), core.get_us_time() core.emerge_area(far, far)
        while core.get_node(far).name == 'ignore' and core.get_us_time() - began < 1e7 do end return 'went on'");
    assert_eq!(answer, "went on");
}
