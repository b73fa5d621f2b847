//! What a player of Minetest Game does.

use loam_client::Button;
use loam_items::{Holder, Move};

use crate::rig::Rig;

fn with_ann(code: &str) -> Rig {
    let mut rig = Rig::new(code);
    rig.join("ann");
    rig
}

#[test]
fn wood_becomes_a_pickaxe_that_digs_stone() {
    let mut rig = with_ann("");
    rig.lua("for y = 9, 11 do core.set_node(V(2, y, 0), {name = 'default:tree'}) end core.set_node(V(0, 10, 2), {name = 'default:stone'})");
    rig.run(4);
    (9..=11).for_each(|y| rig.dig([2, y, 0]));
    assert_eq!(rig.count("default:tree"), 3);
    (0..2).for_each(|_| rig.craft(&[(0, "default:tree")]));
    rig.craft(&[(4, "default:wood")]);
    let (wood, stick) = ("default:wood", "default:stick");
    rig.craft(&[(0, wood), (1, wood), (2, wood), (4, stick), (7, stick)]);
    assert_eq!([wood, stick, "default:pick_wood"].map(|it| rig.count(it)), [4, 2, 1]);

    rig.look_at([0.0, 10.0, 2.0]);
    rig.intent.dig = Button::HELD;
    rig.run(100);
    rig.intent.dig = Button::default();
    assert_eq!(rig.name_at([0, 10, 2]), "default:stone", "a hand does not dig stone");
    rig.take_up("default:pick_wood");
    rig.dig([0, 10, 2]);
    assert_eq!(
        (rig.count("default:cobble"), rig.eval("ann:get_wielded_item():get_wear()")),
        (1, "2184".to_owned())
    );
}

#[test]
fn a_furnace_smelts_what_is_put_into_its_form() {
    let mut rig = with_ann("");
    ["furnace", "iron_lump 2", "coal_lump"]
        .into_iter()
        .for_each(|it| _ = rig.command(&format!("give ann default:{it}")));
    rig.run(4);
    rig.click_on([2.0, 8.5, 0.0]);
    assert_eq!(
        (rig.name_at([2, 9, 0]), rig.count("default:furnace")),
        ("default:furnace".to_owned(), 0)
    );
    rig.click_on([2.0, 9.0, 0.0]);
    let (iron, coal) = (rig.slot_of("default:iron_lump"), rig.slot_of("default:coal_lump"));
    let [source, fuel] = ["src", "fuel"].map(|list| rig.shown(list, Holder::Opened, 0));
    [Move::Click(iron), Move::Click(fuel.clone())].into_iter().for_each(|it| rig.gesture(it));
    assert_eq!(rig.held_at([2, 9, 0], "fuel"), "", "iron does not burn");
    [Move::Click(source), Move::Click(coal), Move::Click(fuel)]
        .into_iter()
        .for_each(|it| rig.gesture(it));
    rig.until("it is smelted", 400, |rig| rig.held_at([2, 9, 0], "dst") == "default:steel_ingot 2");
    let output = rig.shown("dst", Holder::Opened, 0);
    rig.gesture(Move::Send(output));
    assert_eq!(
        ["steel_ingot", "iron_lump", "coal_lump"].map(|it| rig.count(&format!("default:{it}"))),
        [2, 0, 0]
    );
}

#[test]
fn a_locked_chest_opens_for_its_owner_alone() {
    let mut rig = with_ann("");
    ["chest_locked", "diamond 5"]
        .into_iter()
        .for_each(|it| _ = rig.command(&format!("give ann default:{it}")));
    rig.run(4);
    rig.click_on([2.0, 8.5, 0.0]);
    rig.click_on([2.0, 9.0, 0.0]);
    let diamonds = rig.slot_of("default:diamond");
    rig.gesture(Move::Send(diamonds));
    rig.close_form();
    assert_eq!(rig.held_at([2, 9, 0], "main"), "default:diamond 5");

    let mut rig = rig.restart();
    rig.join("bob");
    rig.click_on([2.0, 9.0, 0.0]);
    assert!(rig.play().screen().form.is_none());
    // Not even a form that shows the chest lets him take from it.
    rig.lua("core.show_formspec('bob', 'x', 'list[nodemeta:2,9,0;main;0,0;8,4;]')");
    rig.run(4);
    let slot = rig.shown("main", Holder::Opened, 0);
    [Move::Send(slot.clone()), Move::Drop { slot: Some(slot), all: true }]
        .into_iter()
        .for_each(|it| rig.gesture(it));
    assert_eq!(
        (rig.count("default:diamond"), rig.held_at([2, 9, 0], "main")),
        (0, "default:diamond 5".to_owned())
    );
}

#[test]
fn wheat_is_sown_grows_and_is_reaped() {
    // The game's own timers take minutes.
    let mut rig = with_ann(
        "core.register_on_mods_loaded(function() math.random = function(low) return low and 1 or 0 end end)",
    );
    rig.lua("core.set_node(V(2, 8, 0), {name = 'default:dirt'}) core.set_node(V(3, 8, 0), {name = 'default:water_source'})");
    ["hoe_steel", "seed_wheat"]
        .into_iter()
        .for_each(|it| _ = rig.command(&format!("give ann farming:{it}")));
    rig.run(4);
    rig.punch([2.0, 8.5, 0.0]);
    assert!(rig.name_at([2, 8, 0]).starts_with("farming:soil"));
    rig.take_up("farming:seed_wheat");
    rig.click_on([2.0, 8.5, 0.0]);
    rig.wait_for("core.get_node(V(2, 9, 0)).name == 'farming:wheat_8'");
    rig.dig([2, 9, 0]);
    assert!(rig.count("farming:wheat") > 0);
}

#[test]
fn a_dropped_stack_is_picked_up_with_a_punch() {
    let mut rig = with_ann("");
    rig.command("give ann default:dirt 7");
    rig.run(4);
    rig.play().drop_held(true);
    rig.run(40);
    assert_eq!(rig.count("default:dirt"), 0);
    let place = rig.play().entities().next().expect("she sees the item").1.pose.position;
    rig.punch(place + glam::DVec3::Y * 0.1);
    assert_eq!(
        (rig.count("default:dirt"), rig.eval("next(core.luaentities)")),
        (7, "nil".to_owned())
    );
}

#[test]
fn a_fall_hurts_and_death_leaves_bones() {
    let mut rig =
        with_ann("core.register_on_dieplayer(function(_, reason) cause = reason.type end)");
    rig.command("give ann default:mese");
    rig.lua("ann:set_pos(V(0, 18.5, 0))");
    rig.run(60);
    assert_eq!(rig.play().screen().vitals.health, 14);
    rig.lua("ann:set_pos(V(3, 40, 3))");
    rig.until("she is dead", 200, |rig| rig.play().screen().death.is_some());
    assert_eq!(
        (rig.eval("cause"), rig.held_at([3, 9, 3], "main")),
        ("fall".to_owned(), "default:mese".to_owned())
    );
    rig.play().respawn();
    rig.run(10);
    assert_eq!(
        (rig.play().screen().vitals.health, rig.eval("ann:get_pos()")),
        (20, "(0, 8.5, 0)".to_owned())
    );
}

#[test]
fn physics_overrides_are_predicted() {
    let mut rig = with_ann("");
    let mut walked = |speed: f32| {
        rig.lua(&format!(
            "ann:set_pos(V(0, 8.5, -10)) ann:set_physics_override({{speed = {speed}}})"
        ));
        rig.run(10);
        let corrections = rig.play().corrections();
        rig.intent.walk = glam::Vec2::Y;
        rig.run(30);
        rig.intent.walk = glam::Vec2::ZERO;
        rig.run(20);
        assert_eq!(rig.play().corrections(), corrections);
        rig.play().body().position.z + 10.0
    };
    let ratio = walked(2.0) / walked(1.0);
    assert!((1.9..2.1).contains(&ratio), "{ratio}");
}

#[test]
fn privileges_are_granted_and_revoked_in_lists() {
    let mut rig = with_ann("");
    for list in ["fly,fast", "fly, fast", "fly fast"] {
        assert_eq!(
            rig.command(&format!("grant ann {list}")),
            "ann has: fast, fly, interact, shout"
        );
        assert_eq!(rig.command(&format!("revoke ann {list}")), "ann has: interact, shout");
    }
}

#[test]
fn privileges_guard_commands_and_the_world() {
    let mut rig = with_ann("");
    // Only a registered player's privileges are kept.
    rig.play().say("/password Tr0ub4dor-and-3");
    rig.run(20);
    rig.play().say("/giveme default:mese");
    rig.run(6);
    assert_eq!(rig.count("default:mese"), 0);
    assert!(rig.command("grant ann give").contains("give"));
    rig.play().say("/giveme default:mese 2");
    rig.run(6);
    rig.command("revoke ann interact");
    rig.click_on([2.0, 8.5, 0.0]);
    assert_eq!((rig.count("default:mese"), rig.name_at([2, 9, 0])), (2, "air".to_owned()));
    assert_eq!(
        rig.restart().eval("core.privs_to_string(core.get_player_privs('ann'))"),
        "give,shout"
    );
}

#[test]
fn a_muted_player_cannot_talk_through_the_game() {
    let mut rig = with_ann("heard = 0 core.chat_send_all = function() heard = heard + 1 end");
    for command in ["status", "mute ann 1h"] {
        let reply = rig.command(command);
        rig.play().say("/me waves");
        rig.run(6);
        assert_eq!(rig.eval("heard"), "1", "{reply}");
    }
}

#[test]
fn a_form_sends_its_fields_and_its_button() {
    let mut rig = with_ann(
        "core.register_on_player_receive_fields(function(_, name, fields) got = name .. dump(fields, '') end)",
    );
    rig.lua(
        "core.show_formspec('ann', 'test:f', 'field[0,0;1,1;who;Who;]button_exit[0,1;1,1;go;Go]')",
    );
    rig.run(4);
    rig.play().submit("go", vec![("who".to_owned(), "me]".to_owned())]);
    rig.run(4);
    assert_eq!(rig.eval("got"), r#"test:f{go = "Go",quit = "true",who = "me]",}"#);
    assert!(rig.play().screen().form.is_none());
}

#[test]
fn what_a_player_did_is_in_the_history_and_is_rolled_back() {
    let mut rig = with_ann("");
    rig.lua("core.set_node(V(2, 10, 0), {name = 'default:tree'})");
    rig.run(4);
    rig.dig([2, 10, 0]);
    let history = rig.command("history 2 10 0");
    assert!(history.contains("ann") && history.contains("default:tree"), "{history}");
    rig.command("rollback player ann 1h");
    let reply = rig.command("rollback confirm");
    assert_eq!(rig.name_at([2, 10, 0]), "default:tree", "{reply}");
}
