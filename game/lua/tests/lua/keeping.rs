//! What a Lua game's world keeps.

use std::path::{Path, PathBuf};

use crate::rig::{Rig, copy, folder, write};

const CART: &str = r#"
    storage = core.get_mod_storage()
    core.register_entity("test:cart", {
        on_activate = function(self, data) self.load, cart = data, self end,
        get_staticdata = function(self) return self.load end,
        on_step = function(self)
            local taken = core.get_meta(V(1, 9, 1)):get_inventory():remove_item("main", "default:dirt 99")
            self.load = taken:is_empty() and self.load or taken:to_string()
        end,
    })"#;

#[test]
fn storage_metadata_timers_and_entities_last() {
    let mut rig = Rig::new(CART);
    rig.lua(
        r"storage:set_string('k', 'a\0\255') core.get_meta(V(2, 9, 2)):set_string('#k', 'v') core.get_node_timer(V(2, 9, 2)):start(500)
        core.add_entity(V(3, 10, 3), 'test:cart', 'x'):set_yaw(1) storage:set_string('guid', cart.object:get_guid())",
    );
    let mut rig = rig.restart();
    let kept = r"table.concat({tostring(storage:get('k') == 'a\0\255'), core.get_meta(V(2, 9, 2)):get('#k'), core.get_node_timer(V(2, 9, 2)):get_timeout(),
        cart.load, cart.object:get_yaw(), tostring(cart.object:get_pos()), tostring(cart.object:get_guid() == storage:get('guid'))}, ' ')";
    assert_eq!(rig.eval(kept), "true v 500 x 1 (3, 10, 3) true");
}

#[test]
fn a_save_has_the_items_that_an_entity_has_just_taken() {
    let mut rig = Rig::new(CART);
    rig.lua("core.set_node(V(1, 9, 1), {name = 'default:chest'}) core.add_entity(V(3, 10, 3), 'test:cart')");
    rig.run(3);
    rig.lua("core.get_meta(V(1, 9, 1)):get_inventory():add_item('main', 'default:dirt 9')");
    rig.run(1);
    assert_eq!(rig.command("save"), "saved");
    // What a kill would leave.
    let left = folder("", "", &[]);
    copy(&rig.dir.path().join("world"), &left.path().join("world")).unwrap();
    let mut rig = Rig::open(left);
    assert_eq!(
        (rig.eval("cart.load"), rig.held_at([1, 9, 1], "main")),
        ("default:dirt 9".to_owned(), String::new())
    );
}

#[test]
fn what_a_missing_mod_made_is_there_when_it_is_back() {
    let code = format!("{CART} core.register_node('test:rock', {{}})");
    let mut rig = Rig::new(&code);
    rig.lua("core.set_node(V(2, 9, 2), {name = 'test:rock', param2 = 7}) core.add_entity(V(3, 10, 3), 'test:cart', 'x')");
    let dir = rig.close();
    let file = dir.path().join("world/luanti/worldmods/test/init.lua");
    write(&file, "");
    let mut rig = Rig::open(dir);
    assert_eq!(rig.name_at([2, 9, 2]), "test:rock");
    rig.run(250);
    let dir = rig.close();
    write(&file, &code);
    assert_eq!(Rig::open(dir).eval("core.get_node(V(2, 9, 2)).param2 .. cart.load"), "7x");
}

#[test]
fn a_new_lbm_runs_once_and_an_alias_renames_stored_nodes() {
    let mut rig = Rig::new("core.register_node('test:old', {})");
    rig.lua("core.set_node(V(2, 9, 2), {name = 'test:old'}) core.set_node(V(3, 9, 2), {name = 'default:brick'})");
    rig.run(5);
    let dir = rig.close();
    write(
        &dir.path().join("world/luanti/worldmods/test/init.lua"),
        "core.register_alias('test:old', 'default:brick') runs = 0
        core.register_lbm({name = 'test:count', nodenames = {'default:brick'}, action = function() runs = runs + 1 end})",
    );
    let mut rig = Rig::open(dir);
    let found = "core.get_node(V(2, 9, 2)).name .. ' ' .. runs .. ' ' .. #core.find_nodes_in_area(V(0, 9, 0), V(5, 9, 5), 'default:brick')";
    assert_eq!(rig.eval(found), "default:brick 2 2");
    assert_eq!(rig.restart().eval("runs"), "0");
}

#[test]
fn land_goes_on_with_the_settings_that_it_began_with() {
    let dir = Rig::new("").close();
    write(&dir.path().join("world/luanti/minetest.conf"), "mg_name = v7\nmgflat_ground_level = 30");
    assert_eq!(
        Rig::open(dir).eval(
            "core.get_mapgen_setting('mg_name') .. core.get_mapgen_setting('mgflat_ground_level')"
        ),
        "flat8"
    );
}

#[test]
fn a_damaged_row_of_waiting_nodes_is_set_aside_and_the_block_takes_new_ones() {
    let mut rig = Rig::open(folder("", "mg_name = singlenode", &[]));
    let row = b"shell/1/56,0,0";
    rig.host.sim().world.rows.set(row, Some(&[9]));
    rig.lua(
        "local pos = V(900, 9, 0) core.load_area(pos) core.set_node(pos, {name = 'default:brick'})",
    );
    rig.lua("core.emerge_area(V(900, 9, 0), V(900, 9, 0), function() has_emerged = true end)");
    rig.wait_for("has_emerged");
    assert_eq!(rig.eval("core.get_node(V(900, 9, 0)).name"), "default:brick");
    let mut rig = rig.restart();
    let rows = &rig.host.sim().world.rows;
    assert_eq!((rows.get(row), rows.get(b"shell/damaged/56,0,0/1")), (None, Some(&[9_u8][..])));
}

fn fixture() -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/fixtures/format-2")
}

#[test]
fn a_stored_world_of_a_lua_game_opens_whole() {
    let dir = folder(CART, "", &[]);
    copy(&fixture(), &dir.path().join("world")).unwrap();
    let mut rig = Rig::open(dir);
    rig.lua("core.emerge_area(V(900, 9, 0), V(900, 9, 0), function() has_emerged = true end)");
    rig.wait_for("has_emerged and cart");
    for (question, expected) in [
        ("storage:get('k') .. core.get_mapgen_setting('mg_name')", "vsinglenode"),
        ("core.privs_to_string(core.get_player_privs('ann'))", "fly"),
        ("cart.load .. cart.object:get_yaw() .. cart.object:get_hp()", "x17"),
        (
            "core.get_node(V(900, 9, 0)).name .. core.get_meta(V(900, 9, 0)):get_string('k')",
            "default:brickfar",
        ),
        ("core.get_node_timer(V(900, 9, 0)):get_timeout()", "500"),
    ] {
        assert_eq!(rig.eval(question), expected);
    }
}

#[test]
#[ignore = "it writes into the source tree"]
fn write_fixture() {
    assert!(!fixture().exists(), "a fixture is never replaced; add a format");
    let mut rig = Rig::open(folder(CART, "mg_name = singlenode", &[]));
    rig.lua(
        "storage:set_string('k', 'v') core.set_player_privs('ann', {fly = true})
        local it = core.add_entity(V(3, 10, 3), 'test:cart', 'x') it:set_yaw(1) it:set_hp(7)",
    );
    // This land is not generated, so what is written there waits in the rows.
    rig.lua(
        "local pos = V(900, 9, 0) core.load_area(pos) core.set_node(pos, {name = 'default:brick'})
        core.get_meta(pos):set_string('k', 'far') core.get_node_timer(pos):start(500)",
    );
    assert_eq!(rig.host.sim().world.rows.with_prefix(b"shell/1/").count(), 1);
    let dir = rig.close();
    std::fs::remove_dir_all(dir.path().join("world/luanti")).unwrap();
    copy(&dir.path().join("world"), &fixture()).unwrap();
    // RocksDB's diary and its settings tell of the machine, and are not needed.
    for entry in fixture().join("db").read_dir().unwrap().flatten() {
        if ["LOG", "OPTIONS"].iter().any(|it| entry.file_name().to_string_lossy().starts_with(it)) {
            std::fs::remove_file(entry.path()).unwrap();
        }
    }
}
