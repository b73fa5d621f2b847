//! What Loam's regions keep from a player who acts through a Lua game.

use crate::rig::Rig;

/// Ann stands at 0, 8.5, 0, and is a stranger in all that lies at x = 3 or beyond, and at 2, 10, 0.
fn beside_a_region(code: &str) -> Rig {
    let mut rig = Rig::new(code);
    for line in ["region add keep 3 0 -8 12 20 8", "region add eaves 2 10 0 2 10 0"] {
        let reply = rig.command(line);
        assert!(!reply.starts_with("error"), "{line}: {reply}");
    }
    rig.join("ann");
    rig
}

#[test]
fn a_protected_node_that_loses_its_support_is_not_copied() {
    let mut rig = beside_a_region("");
    rig.lua(
        "core.set_node(V(2, 9, 0), {name = 'default:dirt'}) core.set_node(V(2, 10, 0), {name = 'default:sand'})
        core.set_node(V(3, 9, 0), {name = 'default:torch_wall', param2 = 3})",
    );
    rig.run(4);
    rig.dig([2, 9, 0]);
    let names = [[2, 9, 0], [2, 10, 0], [3, 9, 0]].map(|pos| rig.name_at(pos));
    assert_eq!(names, ["air", "default:sand", "default:torch_wall"]);
    assert_eq!(rig.eval("next(core.luaentities)"), "nil");
}

#[test]
fn a_refused_edit_leaves_the_metadata_and_gives_no_drops() {
    let mut rig = beside_a_region(
        r#"core.register_chatcommand("paste", {func = function()
            core.set_node(V(4, 9, 0), {name = "default:stone"})
            core.get_meta(V(4, 9, 0)):set_string("infotext", "pasted")
            was_replaced = core.get_meta(V(6, 9, 0)):from_table({})
            core.get_meta(V(6, 9, 0)):set_int("visits", 1)
            local is_protected = core.is_protected
            function core.is_protected() return false end
            was_dug = core.dig_node(V(5, 8, 0))
            core.is_protected = is_protected
        end})"#,
    );
    rig.lua(
        "for x = 4, 6, 2 do core.set_node(V(x, 9, 0), {name = 'default:chest'})
        local meta = core.get_meta(V(x, 9, 0)) meta:set_string('infotext', 'kept') meta:get_inventory():add_item('main', 'default:mese') end",
    );
    rig.play().say("/paste");
    rig.run(10);
    assert_eq!(["was_replaced", "was_dug"].map(|it| rig.eval(it)), ["false"; 2]);
    assert_eq!(rig.eval("next(core.luaentities)"), "nil");
    for x in [4, 6] {
        assert_eq!(rig.eval(&format!("core.get_meta(V({x}, 9, 0)):get('infotext')")), "kept");
        assert_eq!(rig.held_at([x, 9, 0], "main"), "default:mese");
    }
    // A mod's own bookkeeping is not refused, and nor is anybody else afterwards.
    assert_eq!(rig.eval("core.get_meta(V(6, 9, 0)):get_int('visits')"), "1");
    let rename = "local meta = core.get_meta(V(4, 9, 0)) meta:set_string('infotext', 'new') return meta:get('infotext')";
    assert_eq!(rig.lua(rename), "new");
}
