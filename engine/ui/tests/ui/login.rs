use egui::Key;
use loam_protocol::{LoginRefusal, Password, Text};
use loam_ui::Command;

use crate::rig::Rig;

fn refused(need: LoginRefusal) -> Rig {
    let mut rig = Rig::in_menu();
    rig.interface.show_disconnect(Text::key(need.key()).into());
    rig.frame([]);
    rig
}

#[test]
fn a_password_is_asked_for_and_never_shown() {
    let mut rig = refused(LoginRefusal::AnotherTry);
    assert!(rig.shows("That was not the password."));
    rig.strike(Key::Enter);
    rig.write(" moss 村");
    assert!(rig.texts.iter().all(|(text, _)| !text.contains("moss")));
    rig.strike(Key::Enter);
    assert_eq!(rig.commands, [Command::LogIn(Password(" moss 村".to_owned()))]);
}

#[test]
fn registering_takes_a_long_enough_password_twice() {
    let mut rig = refused(LoginRefusal::Registration);
    for typed in ["moss", " and clay", "moss and clan"] {
        rig.write(typed);
        rig.strike(Key::Enter);
    }
    assert!(rig.commands.is_empty() && rig.shows("The two are not the same."));
    rig.strike(Key::Backspace);
    rig.write("y");
    rig.strike(Key::Enter);
    assert_eq!(rig.commands, [Command::LogIn(Password("moss and clay".to_owned()))]);
}
