//! Installed mods that a world turns on in its `world.mt`.

use loam_net::PretendNetwork;

use crate::rig::{Rig, folder, open_host, write};

#[test]
fn a_world_loads_the_installed_mods_that_it_lists() {
    let dir = folder("", "", &[]);
    for (path, code) in [
        ("plain", "plain = true"),
        ("off", "error('this one is off')"),
        ("Not a name", "error('nobody chose this one')"),
        ("twin", "twin = 'alone'"),
        ("with_twin/twin", "twin = 'packed'"),
    ] {
        write(&dir.path().join("mods").join(path).join("init.lua"), code);
    }
    write(&dir.path().join("mods/with_twin/modpack.conf"), "");
    write(
        &dir.path().join("world/luanti/world.mt"),
        "\u{feff}load_mod_plain = true\r\nload_mod_off = false\r\nload_mod_gone = false\r\n\
         load_mod_twin = mods/with_twin/twin\r\nload_mod_moreores = share/moreores\r\n\
         load_mod_default = true\r\n",
    );
    let mut rig = Rig::open(dir);
    assert_eq!(rig.eval("plain and core.get_modpath('moreores') and twin"), "packed");
    let opens = |mode| format!("(pcall(io.open, core.get_worldpath() .. '/world.mt', '{mode}'))");
    assert_eq!([rig.eval(&opens("r")), rig.eval(&opens("a"))], ["true", "false"]);
}

#[test]
fn a_missing_mod_keeps_the_world_from_opening_and_is_named() {
    let dir = folder("", "", &[]);
    write(
        &dir.path().join("world/luanti/world.mt"),
        "load_mod_gone = true\nload_mod_lost = mods/x",
    );
    let cause = open_host(dir.path(), &PretendNetwork::new(1)).err().unwrap();
    assert!(cause.contains("not installed: gone, lost"), "{cause}");
}

#[test]
fn a_chosen_mod_that_lies_too_deep_is_pointed_out() {
    let dir = folder("", "", &[]);
    for path in ["mods/download/lamps/init.lua", "mods/other/chairs/init.lua"] {
        write(&dir.path().join(path), "");
    }
    write(&dir.path().join("world/luanti/world.mt"), "load_mod_lamps = true");
    let cause = open_host(dir.path(), &PretendNetwork::new(1)).err().unwrap();
    assert!(cause.contains("one folder too deep; move up lamps"), "{cause}");
    assert!(!cause.contains("chairs"), "{cause}");
}
