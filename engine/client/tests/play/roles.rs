//! Roles, mail and the rest of what the lobby does for a community.

use crate::rig::{Rig, options, settings};

/// One command for each right, none of which does harm.
const COMMANDS: [&str; 8] = [
    "/homes",
    "/tell bob hi",
    "/bans",
    "/tp 1 9 1",
    "/fill 5 20 5 5 20 5 air",
    "/time",
    "/time set 100",
    "/account list",
];

/// The indices of the commands that the seat is not refused.
fn allowed(rig: &mut Rig, seat: usize) -> Vec<usize> {
    let mut is_allowed = |line| {
        rig.run(30);
        !rig.say(seat, line).contains("privilege")
    };
    (0..COMMANDS.len()).filter(|&index| is_allowed(COMMANDS[index])).collect()
}

#[test]
fn each_role_can_do_just_what_it_was_given() {
    let mut rig = Rig::new();
    let (ann, _) = (rig.join("ann"), rig.join("bob"));
    for line in [
        "role create scout",
        "role allow scout tp",
        "role create keeper scout",
        "role allow keeper time set",
        "role create warden keeper",
        "role inherit warden moderate",
    ] {
        rig.order(line);
    }
    let usual = allowed(&mut rig, ann);
    assert_eq!(usual, [0, 1, 5]);
    for (role, gained) in [
        ("moderate", &[2][..]),
        ("world", &[3, 4, 6]),
        ("server", &[7]),
        ("scout", &[3]),
        ("keeper", &[3, 6]),
        ("warden", &[2, 3, 6]),
    ] {
        rig.order(&format!("grant ann {role}"));
        let found =
            Vec::from_iter(allowed(&mut rig, ann).into_iter().filter(|it| !usual.contains(it)));
        assert_eq!(found, gained, "{role}");
        rig.order(&format!("revoke ann {role}"));
    }
    assert_eq!(allowed(&mut rig, ann), usual);
    assert!(rig.command("role inherit scout warden").contains("cannot inherit"));
    assert!(rig.command("role allow scout op").contains("can take every right"));
}

#[test]
fn a_command_gains_no_rights_from_a_prefix_a_slash_or_a_wrapper() {
    let mut rig = Rig::new();
    let ann = rig.join("ann");
    for line in
        ["role create scout", "role allow scout tp", "role allow scout execute", "grant ann scout"]
    {
        rig.command(line);
    }
    for line in [
        "/loam:op ann",
        "//op ann",
        "/LOAM:grant ann server",
        "/execute run op ann",
        "/execute run time set 5000",
    ] {
        rig.run(30);
        rig.say(ann, line);
    }
    assert_eq!(
        rig.command("privileges ann").lines().next(),
        Some("ann has the privileges play, chat, rooms")
    );
    assert!(!(5000..5200).contains(&rig.world().day_time()));
}

#[test]
fn a_prefix_shows_in_chat_and_roles_outlive_a_restart() {
    let mut rig = Rig::new();
    rig.order("account password ann 12345678x");
    for line in [
        "role create mayor",
        "role prefix mayor [Mayor]",
        "role colour mayor #ffaa00",
        "grant ann mayor",
    ] {
        rig.order(line);
    }
    let mut rig = rig.restart();
    let ann = rig.log_in(crate::rig::with_password("ann", "12345678x"));
    assert_eq!(rig.say(ann, "hello"), "[Mayor] <ann> hello");
    rig.order("role delete mayor");
    rig.run(30);
    assert_eq!(rig.say(ann, "hello"), "<ann> hello");
}

#[test]
fn a_later_role_of_a_name_gets_nothing_of_the_deleted_one_even_in_a_closed_world() {
    let mut rig = Rig::new();
    let ann = rig.join("ann");
    let bob = rig.join("bob");
    for line in ["role create vip", "grant bob world"] {
        rig.order(line);
    }
    assert!(rig.say(bob, "/setkit lunch once vip").contains("lunch"));
    let set_aside = |rig: &mut Rig| {
        for line in
            ["region add club 0 0 0 9 9 9", "region role club add vip", "setwarp bar 1 9 1 vip"]
        {
            rig.order(line);
        }
    };
    set_aside(&mut rig);
    rig.order("room create annex");
    rig.order("room join annex");
    set_aside(&mut rig);
    rig.run(200);
    for line in [
        "room join main",
        "room close annex",
        "role delete vip",
        "role create vip",
        "grant ann vip",
    ] {
        rig.order(line);
    }
    assert!(!rig.command("region info club").contains("vip"));
    for (line, name) in [("/warp", "bar"), ("/kit", "lunch")] {
        assert!(!rig.say(ann, line).contains(name) && rig.say(bob, line).contains(name), "{line}");
    }

    // The deletion is applied once, so what the new role is given stays.
    rig.order("region role club add vip");
    let mut rig = rig.restart();
    assert!(rig.command("region info club").contains("[vip]"));
    rig.order("room create annex");
    rig.order("room join annex");
    let club = rig.command("region info club");
    assert!(club.starts_with("Region club") && !club.contains("vip"), "{club}");
}

#[test]
fn nothing_is_set_aside_for_a_role_that_does_not_exist() {
    let mut rig = Rig::new();
    let bob = rig.join("bob");
    for line in ["role create vip", "grant bob world", "region add club 0 0 0 9 9 9"] {
        rig.order(line);
    }
    let mut is_refused = |line: String| {
        rig.run(30);
        rig.say(bob, &line)
            .contains("is not one of: play, chat, rooms, moderate, world, server, vip")
    };
    for command in
        ["region role club add", "region role club remove", "setwarp bar", "setkit lunch once"]
    {
        let refused = ["vpi", "VIP", "chat"].map(|role| is_refused(format!("/{command} {role}")));
        assert_eq!(refused, [true, false, false], "{command}");
    }
}

#[test]
fn mail_waits_for_a_player_who_is_away_and_a_switch_turns_it_off() {
    let mut rig = Rig::new();
    rig.join("bob");
    rig.order("account password bob 12345678x");
    let mut rig = rig.restart();
    let ann = rig.join("ann");
    assert_eq!(
        rig.say(ann, "/mail send bob the key is under the mat"),
        "bob will get your message."
    );
    assert!(rig.say(ann, "/seen bob").starts_with("bob was last here"));
    let mut rig = rig.restart();
    let bob = rig.log_in(crate::rig::with_password("bob", "12345678x"));
    assert!(rig.chat(bob).iter().any(|it| it.starts_with("You have a new message.")));
    assert!(rig.say(bob, "/mail").ends_with("ago: the key is under the mat"));

    let mut off = settings();
    (off.community.mail, off.community.spawn) = (false, false);
    let mut rig = rig.restart_with(off);
    let ann = rig.log_in(options("ann"));
    for line in ["/mail send bob hi", "/spawn"] {
        assert!(rig.say(ann, line).ends_with("is turned off here."), "{line}");
    }
}

#[test]
fn a_skin_of_ones_own_is_shown_until_a_moderator_refuses_it() {
    let mut rig = Rig::new();
    let (ann, _) = (rig.join("ann"), rig.join("bob"));
    let pixels = vec![255; loam_protocol::SKIN_PIXELS.pow(2) as usize * 4];
    rig.play(ann).offer_skin(pixels.clone());
    rig.run(10);
    assert!(rig.player(ann).own_skin.is_some());
    rig.order("skin refuse ann");
    rig.run(400);
    rig.play(ann).offer_skin(pixels);
    rig.run(10);
    assert!(rig.player(ann).own_skin.is_none());
}
