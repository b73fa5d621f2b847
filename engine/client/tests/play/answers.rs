//! The server says what happened.

use std::{fs, time::Duration};

use crate::rig::{Rig, options, with_password};

#[test]
fn a_long_edit_is_called_off_at_once_and_can_be_undone() {
    let mut rig = Rig::new();
    rig.host.submit("fill 0 900 0 999999 900 0 lamp");
    rig.run(20);
    rig.host.submit("cancel");
    rig.run(3);
    assert_eq!(rig.host.pending_commands(), 0);
    assert!(rig.host.take_replies()[0].contains("called off"));
    assert!(rig.command("undo").starts_with("undid 1 edit"));
}

#[test]
fn slips_are_pointed_out_and_a_range_can_be_banned() {
    let mut rig = Rig::new();
    rig.log_in(with_password("griefer", "correct horse"));
    assert!(rig.command("ban grieffer").contains("Did you mean griefer?"));
    assert!(rig.command("setnode 0 9 0 lanp").contains("Did you mean lamp?"));
    rig.order("ban 203.0.113.0/24");
    let [inside, outside] = ["203.0.113.77", "203.0.114.77"]
        .map(|it| rig.log_in_from(it, with_password("ann", "correct horse")));
    assert!(rig.ending(inside).starts_with("You are banned"));
    rig.play(outside);
}

#[test]
fn a_function_whose_lines_end_in_cr_runs() {
    let rig = Rig::new();
    fs::create_dir(rig.dir.path().join("functions")).unwrap();
    fs::write(rig.dir.path().join("functions/old.loamfn"), "# old\rsetnode 0 9 0 lamp\r").unwrap();
    let mut rig = rig.restart();
    rig.order("function old");
    assert!(rig.command("getnode 0 9 0").starts_with("test:lamp"));
}

#[test]
fn bans_and_backups_go_by_the_calendar_when_it_jumps() {
    let mut settings = crate::rig::settings();
    settings.backup = Default::default();
    let mut rig = Rig::with(settings);
    let backups = |rig: &mut Rig| {
        rig.run(10);
        fs::read_dir(rig.dir.path().join("backups/manifests")).unwrap().count()
    };
    assert_eq!(backups(&mut rig), 1);
    rig.opened_at += Duration::from_secs(3 * 86_400);
    rig.host.set_calendar(rig.opened_at + rig.now);
    assert_eq!(backups(&mut rig), 2);
    rig.order("ban eve 2d");
    let mut rig = rig.restart();
    let eve = rig.log_in(options("eve"));
    assert!(rig.ending(eve).starts_with("You are banned"));
}
