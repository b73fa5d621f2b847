//! Mods that lie over the bundled game.

use std::path::Path;

use loam_items::{Holder, MAIN_LIST, Move, SlotRef};
use loam_net::PretendNetwork;
use loam_voxel::{BlockPos, NodePos, Region};
use tempfile::TempDir;

use crate::rig::{PROBE, Rig, copy, open_host, write};

const MASON: &str = r#"core.register_privilege("mason", {give_to_singleplayer = false})"#;

/// A flat world of the bundled game, whose grass is at y = 8, with `code` as a mod.
fn folder(code: &str) -> TempDir {
    let dir = TempDir::new().expect("there is a folder for temporary files");
    write(&dir.path().join("bundled"), "");
    write(&dir.path().join("worldmods/probe/init.lua"), PROBE);
    write(&dir.path().join("world/luanti/worldmods/test/init.lua"), code);
    write(&dir.path().join("world/luanti/worldmods/test/mod.conf"), "depends = loam, probe");
    dir
}

/// Ann stands at 0, 8.5, 0.
fn with_ann(dir: TempDir) -> Rig {
    let mut rig = Rig::open(dir);
    rig.command("gamerule spawn_creatures false");
    rig.join("ann");
    rig.command("tp ann 0 8.5 0");
    rig.run(10);
    rig
}

fn give(rig: &mut Rig, item: &str) {
    rig.command(&format!("give ann {item}"));
    rig.run(4);
    rig.take_up(item.split(' ').next().unwrap_or_default());
}

fn say(rig: &mut Rig, line: &str) {
    rig.play().say(line);
    rig.run(25);
}

/// Presses the open form's button of that number.
fn press(rig: &mut Rig, index: usize) {
    let form = rig.play().screen().form.clone().expect("a form is open");
    let elements = &form.canvas().expect("it is a mod's").elements;
    let mut buttons = elements.iter().filter(|it| format!("{it:?}").contains("Button"));
    let name = buttons.nth(index).expect("it has that button").name.clone();
    rig.play().submit(&name, Vec::new());
    rig.run(6);
}

#[test]
fn the_tutorials_shop_buys_and_sells_in_a_protected_spawn() {
    let (dir, shop) =
        (folder(""), Path::new(env!("CARGO_MANIFEST_DIR")).join("../../docs/examples/shop"));
    assert!(std::fs::read_to_string(shop.join("init.lua")).unwrap().lines().count() < 100);
    copy(&shop, &dir.path().join("worldmods/shop")).unwrap();
    let mut rig = with_ann(dir);
    for line in ["setnode 2 9 0 shop:counter", "region add town 30", "region flag town use on"] {
        assert!(!rig.command(line).starts_with("error"), "{line}");
    }
    give(&mut rig, "loam:coin 9");
    rig.click_on([2.0, 9.0, 0.0]);
    let holdings = |rig: &mut Rig| ["loam:coin", "loam:iron_ingot"].map(|it| rig.count(it));
    let (buy_iron, sell_iron) = (4, 5);
    for (button, expected) in
        [(buy_iron, [1, 4]), (buy_iron, [1, 4]), (sell_iron, [6, 0]), (sell_iron, [6, 0])]
    {
        press(&mut rig, button);
        assert_eq!(holdings(&mut rig), expected);
    }
    // With no room for the bread, she keeps her coins.
    rig.command("give ann loam:dirt 2240");
    press(&mut rig, 0);
    assert_eq!([rig.count("loam:coin"), rig.count("loam:bread")], [6, 0]);

    // The game's own inventory works again afterwards.
    rig.close_form();
    rig.play().open_inventory();
    rig.gesture(Move::Click(SlotRef::main(0)));
    assert_eq!(rig.eval("ann:get_inventory():get_stack('cursor', 1):to_string()"), "loam:coin 6");
}

#[test]
fn each_node_is_dug_and_placed_by_its_owners_rules_and_mods_hear_of_both() {
    let mut rig = with_ann(folder(
        r#"heard = {}
        core.register_node("test:crate", {description = "Crate", tiles = {"planks.png"}, groups = {choppy = 3}, drop = "loam:stick 3"})
        core.register_tool("test:drill", {description = "Drill", inventory_image = "iron_pickaxe.png",
            tool_capabilities = {groupcaps = {cracky = {times = {1, 0.3, 0.2}, uses = 10, maxlevel = 1}}}})
        core.register_on_dignode(function(_, node) heard[#heard + 1] = "-" .. node.name end)
        core.register_on_placenode(function(_, node) heard[#heard + 1] = "+" .. node.name end)"#,
    ));
    give(&mut rig, "test:crate 2");
    rig.click_on([2.0, 8.5, 0.0]);
    assert_eq!((rig.name_at([2, 9, 0]), rig.count("test:crate")), ("test:crate".to_owned(), 1));
    rig.dig([2, 9, 0]);
    assert_eq!(rig.count("loam:stick"), 3);

    give(&mut rig, "loam:door");
    rig.click_on([2.0, 8.5, 0.0]);
    assert_eq!(rig.name_at([2, 10, 0]), "loam:door_top");
    rig.command("setnode 0 9 1 stone");
    give(&mut rig, "test:drill");
    rig.dig([0, 9, 1]);
    rig.until("she has the drop", 100, |rig| rig.count("loam:cobblestone") == 1);
    assert_ne!(rig.eval("ann:get_wielded_item():get_wear()"), "0");
    assert_eq!(
        rig.eval("table.concat(heard, ' ')"),
        "+test:crate -test:crate +loam:door -loam:stone"
    );
}

#[test]
fn a_mod_vetoes_digging_placing_buckets_blows_and_chat() {
    let mut rig = with_ann(folder(
        r#"violations = 0
        function core.is_protected(pos) return pos.x > 0 end
        core.register_on_protection_violation(function() violations = violations + 1 end)
        core.register_on_player_hpchange(function(_, change, reason) return reason.type == "fall" and 0 or change end, true)
        core.register_on_chat_message(function(_, line) said = line return true end)"#,
    ));
    rig.command("ability instant_dig on ann");
    rig.punch([2.0, 8.5, 0.0]);
    for item in ["loam:planks", "loam:lava_bucket"] {
        give(&mut rig, item);
        rig.click_on([2.0, 8.5, 0.0]);
        assert_eq!(rig.count(item), 1);
    }
    assert_eq!([rig.name_at([2, 8, 0]), rig.name_at([2, 9, 0])], ["loam:grass_block", "air"]);
    assert_eq!(rig.eval("violations"), "3");
    rig.punch([-2.0, 8.5, 0.0]);
    assert_eq!(rig.name_at([-2, 8, 0]), "air");

    rig.command("tp ann 0 24 0");
    rig.run(60);
    say(&mut rig, "hello");
    assert_eq!(rig.eval("ann:get_hp() .. said"), "20hello");
}

#[test]
fn the_game_carries_on_what_mods_set_drop_and_kill() {
    let mut rig = with_ann(folder(
        "core.register_on_dieplayer(function(it) had = it:get_inventory():get_stack('main', 1):get_name() end)",
    ));
    rig.lua("core.set_node(V(5, 14, 5), {name = 'loam:sand'}) core.set_node(V(-9, 9, -9), {name = 'loam:water_source'})");
    rig.wait_for("core.get_node(V(5, 9, 5)).name == 'loam:sand' and core.get_node(V(-8, 9, -9)).name == 'loam:water_flowing'");
    rig.lua("core.add_item(ann:get_pos(), 'loam:diamond 2')");
    rig.until("she has picked them up", 100, |rig| rig.count("loam:diamond") == 2);

    assert_eq!(rig.lua("ann:set_hp(0) return ann:get_hp()"), "0");
    rig.run(10);
    assert_eq!((rig.eval("had"), rig.count("loam:diamond")), ("loam:diamond".to_owned(), 0));
}

#[test]
fn what_a_mod_builds_or_spawns_by_itself_is_not_taken_for_unused_land() {
    let mut rig = Rig::open(folder(r#"core.register_entity("test:statue", {})"#));
    let is_worked = |rig: &mut Rig| {
        let extras = rig.host.sim().world.block_extras(BlockPos::new(0, 0, 0));
        extras.is_some_and(|it| it.is_worked)
    };
    assert!(!is_worked(&mut rig));
    rig.lua("core.after(0, core.set_node, V(3, 9, 3), {name = 'loam:bricks'}) core.add_entity(V(3, 10, 3), 'test:statue')");
    rig.run(5);
    assert!(is_worked(&mut rig));
    let world = &rig.host.sim().world;
    assert!(world.entities().iter().any(|(_, it)| &*it.kind == "test:statue" && it.is_kept()));
}

#[test]
fn an_enchanted_stack_comes_back_whole_from_a_mods_hands() {
    let mut rig = with_ann(folder(""));
    let mut sword = loam_items::Stack::new("loam:iron_sword", 1);
    sword.set_trait("loam:edge", 3);
    sword.fields.insert("#title".to_owned(), vec![0, 3, 1, 2, 3]);
    let world = &mut rig.host.sim().world;
    let id = world.player_ids()[0];
    world.give(id, sword.clone());
    rig.lua(
        "local held = ann:get_inventory() local text = held:get_stack('main', 1):to_string()
        held:set_stack('main', 1, '') held:set_stack('main', 2, text)",
    );
    let player = rig.host.sim().world.player(id).unwrap();
    assert_eq!(player.inventory().list(MAIN_LIST)[..2], [None, Some(sword)]);
}

#[test]
fn recipes_fuel_and_ores_of_mods_join_the_games() {
    let mut rig = with_ann(folder(
        r#"core.register_node("test:ore", {description = "Ore", tiles = {"gold_ore.png"}, groups = {cracky = 3}})
        core.register_craftitem("test:bar", {description = "Bar", inventory_image = "gold_ingot.png"})
        core.register_craftitem("test:peat", {description = "Peat", inventory_image = "coal.png"})
        core.register_ore({ore_type = "scatter", ore = "test:ore", wherein = "mapgen_stone", clust_scarcity = 200, clust_size = 2, y_max = 0})
        core.register_craft({type = "cooking", output = "test:bar", recipe = "test:ore"})
        core.register_craft({type = "fuel", recipe = "test:peat", burntime = 11})
        core.register_craft({type = "shapeless", output = "loam:coin 5", recipe = {"test:bar", "group:wood"}})
        core.clear_craft({output = "loam:bread"})"#,
    ));
    assert_eq!(
        rig.eval("#core.find_nodes_in_area(V(-16, -16, -16), V(15, 0, 15), 'test:ore') > 20"),
        "true"
    );
    rig.command("setnode 2 9 0 furnace");
    rig.click_on([2.0, 9.0, 0.0]);
    for (item, list) in [("test:ore", "input"), ("test:peat", "fuel")] {
        rig.command(&format!("give ann {item}"));
        rig.run(4);
        let (from, to) = (rig.slot_of(item), rig.shown(list, Holder::Opened, 0));
        [Move::Click(from), Move::Click(to)].into_iter().for_each(|it| rig.gesture(it));
    }
    rig.until("it is smelted", 300, |rig| rig.held_at([2, 9, 0], "output") == "test:bar");

    let items = &rig.host.sim().world.registry.items;
    let grid = ["test:bar", "loam:planks", "", ""]
        .map(|it| (!it.is_empty()).then(|| loam_items::Stack::new(it, 1)));
    assert_eq!(items.craft(&grid).map(ToString::to_string).as_deref(), Some("loam:coin 5"));
    let makes = |name| items.recipes().iter().any(|it| it.output.name == name);
    assert_eq!(["loam:bread", "loam:torch"].map(makes), [false, true]);
}

#[test]
fn a_mods_creature_fights_by_the_games_rules_and_is_kept() {
    let mut rig = with_ann(folder(
        r#"core.register_entity("test:imp", {
            initial_properties = {hp_max = 30, visual = "cube", selectionbox = {-0.5, -0.5, -0.5, 0.5, 0.5, 0.5}},
            on_activate = function(self) imp = self.object end,
        })"#,
    ));
    rig.lua("core.add_entity(V(2, 10, 0), 'test:imp')");
    give(&mut rig, "loam:iron_sword");
    rig.punch([2.0, 10.0, 0.0]);
    assert_eq!(rig.eval("imp:get_hp()"), "24");

    rig.lua("ann:get_inventory():set_stack('armour', 2, 'loam:diamond_chestplate')");
    rig.lua("ann:punch(imp, 1, {full_punch_interval = 1, damage_groups = {fleshy = 10}})");
    let health: u16 = rig.eval("ann:get_hp()").parse().unwrap();
    assert!((11..16).contains(&health), "{health}");

    let mut rig = rig.restart();
    rig.wait_for("imp and imp:get_hp() == 24");
}

#[test]
fn commands_of_mods_come_first_and_a_role_gives_the_privilege_of_its_name() {
    let mut rig = with_ann(folder(
        r#"ran = ""
        core.register_privilege("mason", {give_to_singleplayer = false})
        for _, name in ipairs({"home", "/save", "history"}) do
            core.register_chatcommand(name, {privs = {mason = name == "/save"}, func = function() ran = ran .. name .. ";" end})
        end"#,
    ));
    for line in ["/home", "//save", "/history", "/loam:sethome"] {
        say(&mut rig, line);
    }
    assert_eq!(rig.eval("ran"), "home;");
    for line in ["role create mason", "grant ann mason"] {
        assert!(!rig.command(line).starts_with("error"), "{line}");
    }
    rig.run(5);
    say(&mut rig, "//save");
    assert_eq!(rig.eval("ran"), "home;/save;");
    assert!(rig.command("time").starts_with("it is "), "the game keeps its own commands");
}

#[test]
fn a_mods_privilege_goes_with_its_account_and_can_be_revoked_beside_a_role_of_its_name() {
    let mut rig = Rig::open(folder(MASON));
    rig.log_in("ann");
    let holds = "core.check_player_privs('ann', 'mason')";
    for (lines, is_held) in [
        (&["grant ann mason"][..], "true"),
        (&["role create mason", "revoke ann mason"], "false"),
        (&["role delete mason", "grant ann mason"], "true"),
        (&["kick ann"], "true"),
        (&["account delete ann"], "false"),
    ] {
        lines.iter().for_each(|line| assert!(!rig.command(line).starts_with("error"), "{line}"));
        assert_eq!(rig.eval(&format!("({holds})")), is_held, "{lines:?}");
    }
}

#[test]
fn mods_that_were_off_when_an_account_was_deleted_forget_it_once() {
    let mut rig = Rig::open(folder(MASON));
    rig.log_in("ann");
    rig.command("grant ann mason");
    let dir = rig.close();
    let move_mods = |from: &str, to: &str| {
        for parent in ["", "world/luanti"].map(|it| dir.path().join(it)) {
            std::fs::rename(parent.join(from), parent.join(to)).unwrap();
        }
    };
    move_mods("worldmods", "aside");
    let mut host = open_host(dir.path(), &PretendNetwork::new(1)).unwrap();
    host.submit("account delete ann");
    for tick in 0..200 {
        host.wait_for_workers();
        host.tick(&|| std::time::Duration::from_millis(50 * tick));
    }
    assert!(!host.sim().has_own_privileges() && host.sim().world.deleted_accounts().len() == 1);
    host.close().unwrap();
    move_mods("aside", "worldmods");

    let (mut rig, holds) = (Rig::open(dir), "(core.check_player_privs('ann', 'mason'))");
    rig.log_in("ann");
    assert_eq!(rig.eval(holds), "false");
    rig.command("grant ann mason");
    assert_eq!(rig.restart().eval(holds), "true");
}

#[test]
fn mods_know_who_played_before_them_and_a_guest_gains_nothing_by_it() {
    let mut rig = Rig::open(folder(MASON));
    ["ann", "cat"].into_iter().for_each(|name| rig.log_in(name));
    rig.join("bob");
    for line in ["kick ann", "kick bob", "kick cat", "account delete cat"] {
        assert!(!rig.command(line).starts_with("error"), "{line}");
        rig.run(10);
    }
    // A world that has never had mods has no such rows.
    rig.lua("core.remove_player_auth('ann') core.remove_player_auth('bob')");

    let mut rig = rig.restart();
    let exists = ["Ann", "cat", "dan"].map(|it| rig.eval(&format!("core.player_exists('{it}')")));
    assert_eq!(exists, ["true", "false", "false"]);
    assert_eq!(rig.command("grant ann mason"), "ann has: interact, mason, shout");
    rig.command("grant bob mason");
    let mut rig = rig.restart();
    rig.log_in("ann");
    rig.join("bob");
    let holds =
        ["ann", "bob"].map(|it| rig.eval(&format!("(core.check_player_privs('{it}', 'mason'))")));
    assert_eq!(holds, ["true", "false"]);
}

#[test]
fn a_guest_keeps_a_mods_privilege_only_for_the_visit() {
    let mut rig = with_ann(folder(&format!(
        r#"{MASON} core.register_privilege("settler", {{give_to_singleplayer = false}})
        core.register_on_newplayer(function(it) core.change_player_privs(it:get_player_name(), {{settler = true}}) end)"#
    )));
    let held = |rig: &mut Rig| rig.eval("core.privs_to_string(core.get_player_privs('ann'))");
    let usual = held(&mut rig);
    assert!(usual.contains("settler") && !usual.contains("mason"), "{usual}");
    rig.command("grant ann mason");
    assert!(held(&mut rig).contains("mason"));
    rig.command("kick ann");
    rig.run(5);
    assert!(rig.command("grant ann mason").starts_with("error"));
    rig.lua("core.change_player_privs('ann', {mason = true})");
    rig.log_in("ann");
    assert_eq!(held(&mut rig), usual);
}

#[test]
fn work_that_a_mod_puts_off_is_still_the_players() {
    let mut rig = with_ann(folder(
        r#"done = 0
        local function build(x)
            for z = 3, 4 do core.set_node(V(x, 12, z), {name = "loam:bricks"}) end
            done = done + 1
        end
        local function loop(left) if left == 0 then build(5) else core.after(1, loop, left - 1) end end
        core.register_chatcommand("later", {func = function()
            core.after(0.5, build, 1)
            core.after(0, core.after, 0, build, 2)
            core.emerge_area(V(0, 0, 0), V(0, 0, 0), function() build(3) end)
            core.handle_async(function() return 4 end, build)
            loop(63)
        end})
        core.register_chatcommand("afar", {func = function()
            was_set = core.set_node(V(5000, 12, 4), {name = "loam:bricks"})
            core.delete_area(V(0, 12, 4), V(0, 12, 4))
        end})"#,
    ));
    for line in ["region add keep 0 0 4 6000 20 4", "setnode 8 12 4 chest"] {
        assert!(!rig.command(line).starts_with("error"), "{line}");
    }
    say(&mut rig, "/later");
    rig.wait_for("done == 4");
    rig.run(63 * 20);
    let mut built = |z| [1, 2, 3, 4, 5].map(|x| rig.name_at([x, 12, z]) != "air");
    // The last is the work of a loop that has become the mod's own.
    assert_eq!([built(3), built(4)], [[true; 5], [false, false, false, false, true]]);
    assert!(rig.command("history 1 12 3").contains("ann placed loam:bricks"));
    assert!(!rig.command("history 5 12 3").contains("ann"));

    rig.lua("core.get_meta(V(8, 12, 4)):set_string('note', 'kept')");
    say(&mut rig, "/afar");
    assert_eq!(
        rig.eval("tostring(was_set) .. core.get_meta(V(8, 12, 4)):get_string('note')"),
        "falsekept"
    );
}

#[test]
fn worldedit_runs_unchanged_but_not_in_somebody_elses_region() {
    let dir = folder("");
    copy(
        Path::new("/usr/share/games/minetest/mods/worldedit"),
        &dir.path().join("worldmods/worldedit"),
    )
    .unwrap();
    let mut rig = with_ann(dir);
    for line in ["grant ann worldedit", "region add keep 6 0 0 6 20 6"] {
        assert!(!rig.command(line).starts_with("error"), "{line}");
    }
    for (place, line) in
        [("3 9 3", "//pos1"), ("6 10 4", "//pos2"), ("0 8.5 0", "//set loam:bricks")]
    {
        rig.lua(&format!(
            "ann:set_physics_override({{gravity = 0}}) ann:set_pos(V({}))",
            place.replace(' ', ",")
        ));
        rig.run(5);
        say(&mut rig, line);
    }
    say(&mut rig, "//copy y 3");
    let count = "#core.find_nodes_in_area(V(0, 0, 0), V(15, 15, 15), 'loam:bricks')";
    let all = rig.eval(&format!("core.serialize({})", &count[1..]));
    assert_eq!(rig.eval(count), (3 * 2 * 2 * 2).to_string(), "{all}");
}

#[test]
fn in_another_dimension_a_player_is_far_above_and_loses_nothing() {
    let mut rig = with_ann(folder(
        r#"core.register_node("test:crate", {description = "Crate", tiles = {"planks.png"}})"#,
    ));
    rig.command("execute in underworld run fill -2 60 -2 2 60 2 stone");
    rig.command("execute in underworld run fill -2 61 -2 2 64 2 air");
    rig.lua("ann:set_pos(V(0, 100060.5, 0))");
    rig.until("she has landed", 500, |rig| {
        rig.play().has_ground() && rig.play().is_view_complete()
    });
    rig.run(20);
    assert_eq!(rig.eval("math.round(ann:get_pos().y - 0.5)"), "100060");
    give(&mut rig, "test:crate");
    rig.click_on([2.0, 60.5, 0.0]);
    rig.lua("core.add_item(ann:get_pos(), 'test:crate')");
    rig.until("she has both", 100, |rig| rig.count("test:crate") == 2);
}

#[test]
fn is_protected_answers_for_the_dimension_and_lets_the_console_in() {
    let mut rig = Rig::open(folder(""));
    let mut region = |name, dimension, x| {
        let area = Region::between(NodePos::new(x, -30_000, 0), NodePos::new(x, 30_000, 0));
        let world = &mut rig.host.sim().world;
        let dimension = world.dimension_ids().nth(dimension).unwrap();
        world.put_region(loam_sim::ProtectedRegion::new(name, dimension, area));
    };
    region("above", 0, 100);
    region("below", 1, 200);
    let asked =
        [(100, 60, "ann"), (100, 100_060, "ann"), (200, 100_060, "ann"), (100, 60, "[console]")];
    let answers =
        asked.map(|(x, y, name)| rig.eval(&format!("core.is_protected(V({x}, {y}, 0), '{name}')")));
    assert_eq!(answers, ["true", "false", "true", "false"]);
}

#[test]
fn an_imported_worlds_mods_stay_off_until_they_are_turned_on() {
    let opens = |dir: &TempDir| {
        open_host(dir.path(), &PretendNetwork::new(1)).map(|it| it.close().unwrap())
    };
    let dir = folder("error('it has run')");
    assert!(opens(&dir).unwrap_err().contains("it has run"));
    assert!(!dir.path().join("world/world.toml").exists());
    // As Loam 0.1 left it.
    write(
        &dir.path().join("world/luanti/world.mt"),
        "gameid = minetest\nbackend = sqlite3\nload_mod_gone = true",
    );
    opens(&dir).unwrap();
    write(&dir.path().join("world/luanti/mods_off.txt"), "\u{feff}# off\r\n\r\nTest\r\n");
    opens(&dir).unwrap();
    write(&dir.path().join("world/luanti/mods_off.txt"), "");
    assert!(opens(&dir).unwrap_err().contains("it has run"));
}

#[test]
fn a_servers_packs_are_in_its_worlds_and_mods_see_them() {
    let dir = folder("");
    write(
        &dir.path().join("packs/extra/content/items/all.toml"),
        "[\"extra:token\"]\npicture = \"coin.png\"\n",
    );
    write(&dir.path().join("packs/extra/functions/greet.loamfn"), "setnode 0 12 0 glass\n");
    let mut rig = Rig::open(dir);
    rig.command("function extra:greet");
    assert_eq!(
        rig.eval("core.registered_items['extra:token'].type .. core.get_node(V(0, 12, 0)).name"),
        "craftloam:glass"
    );
}
