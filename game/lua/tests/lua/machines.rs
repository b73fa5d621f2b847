//! Debian's mesecons and pipeworks, across a restart.

use crate::rig::{Rig, folder};

const PLACE: &str = "function put(x, z, name, param2)
    local pos = V(x, 9, z)
    core.set_node(pos, {name = name, param2 = param2})
    local after = core.registered_nodes[name].after_place_node
    if after then after(pos, ann, ItemStack(name), {type = 'node', under = pos:offset(0, -1, 0), above = pos}) end
    for _, run in ipairs(core.registered_on_placenodes) do run(pos, core.get_node(pos), ann, {name = 'air'}, ItemStack(name)) end
end";

#[test]
fn a_mesecons_clock_goes_on_after_a_restart() {
    let mut rig = Rig::open(folder(PLACE, "", &["mesecons"]));
    rig.join("ann");
    rig.lua("put(3, 0, 'mesecons:wire_00000000_off') put(4, 0, 'mesecons_lightstone:lightstone_red_off') put(2, 0, 'mesecons_blinkyplant:blinky_plant_off')");
    for _ in 0..2 {
        for state in ["on", "off", "on"] {
            rig.wait_for(&format!(
                "core.get_node(V(4, 9, 0)).name == 'mesecons_lightstone:lightstone_red_{state}'"
            ));
        }
        rig = rig.restart();
    }
}

#[test]
fn a_pipeworks_sorter_delivers_what_was_under_way_at_a_restart() {
    let mut rig = Rig::open(folder(PLACE, "", &["mesecons", "pipeworks", "basic_materials"]));
    rig.join("ann");
    // Red leads to +x, and blue to -x.
    rig.lua(
        "put(6, 10, 'default:chest') put(4, 10, 'default:chest') for z = 3, 9 do put(5, z, 'pipeworks:tube_1') end
        put(5, 10, 'pipeworks:mese_tube_000000')
        local sorter = core.get_meta(V(5, 9, 10)):get_inventory()
        sorter:set_stack('line5', 1, 'default:dirt') sorter:set_stack('line6', 1, 'default:sand')
        for _, item in ipairs({'default:dirt 5', 'default:sand 3'}) do
            pipeworks.tube_inject_item(V(5, 9, 3), V(5, 9, 3), V(0, 0, 1), item, 'ann') end",
    );
    rig.run(40);
    assert_eq!([4, 6].map(|x| rig.held_at([x, 9, 10], "main")), ["", ""]);
    let mut rig = rig.restart();
    rig.run(300);
    let mut held = [4, 6].map(|x| rig.held_at([x, 9, 10], "main"));
    held.sort();
    assert_eq!(held, ["default:dirt 5", "default:sand 3"]);
}
