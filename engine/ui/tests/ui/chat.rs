use egui::{Event, ImeEvent, Key};
use loam_protocol::{ChatKind, Completions, Epoch, Request, Text, ToClient};
use loam_ui::Control;

use crate::rig::Rig;

fn said(rig: &mut Rig) -> Vec<String> {
    let line = |request| if let Request::Say(line) = request { Some(line) } else { None };
    rig.requests().into_iter().filter_map(line).collect()
}

#[test]
fn typed_pasted_and_composed_text_is_sent_and_can_be_recalled() {
    let mut rig = Rig::in_world();
    rig.control(Control::Chat);
    rig.write("hi ");
    rig.frame([Event::Ime(ImeEvent::Preedit {
        text: "nihao".to_owned(),
        active_range_chars: None,
    })]);
    rig.frame([Event::Ime(ImeEvent::Commit("你好".to_owned()))]);
    rig.frame([Event::Paste(" there".to_owned())]);
    rig.strike(Key::Enter);
    assert_eq!(said(&mut rig), ["hi 你好 there"]);
    assert!(!rig.interface.is_open());

    rig.control(Control::Chat);
    rig.frame([]);
    rig.strike(Key::ArrowUp);
    rig.write("!");
    rig.strike(Key::Enter);
    assert_eq!(said(&mut rig), ["hi 你好 there!"]);
}

#[test]
fn tab_waits_for_the_servers_options_and_then_goes_through_them() {
    let mut rig = Rig::in_world();
    rig.control(Control::Command);
    rig.write("give a:");
    rig.strike(Key::Tab);
    assert!(rig.requests().contains(&Request::Complete("/give a:".to_owned())));
    let (options, usages) =
        (vec!["a:clay".to_owned(), "a:moss".to_owned()], vec!["give ITEM".to_owned()]);
    rig.tell(loam_protocol::Event::Completions(Completions {
        line: "/give a:".to_owned(),
        start: 6,
        options,
        usages,
    }));
    assert!(rig.shows("/give a:clay") && rig.shows("give ITEM"));
    rig.strike(Key::Tab);
    rig.strike(Key::Enter);
    assert_eq!(said(&mut rig), ["/give a:moss"]);
}

#[test]
fn a_new_password_is_sent_once_and_cannot_be_recalled() {
    let mut rig = Rig::in_world();
    for line in ["hello", "/PASSWORD moss and clay", "/acount password ann moss"] {
        rig.control(Control::Chat);
        rig.write(line);
        rig.strike(Key::Enter);
    }
    let is_secret = |request: &&Request| format!("{request:?}").contains("moss");
    assert_eq!(rig.requests().iter().filter(is_secret).count(), 2);
    rig.control(Control::Chat);
    rig.frame([]);
    rig.strike(Key::ArrowUp);
    rig.strike(Key::Enter);
    assert_eq!(said(&mut rig), ["hello"]);
}

#[test]
fn the_log_and_a_half_typed_line_survive_travel() {
    let mut rig = Rig::in_world();
    rig.tell(loam_protocol::Event::Chat(ChatKind::Whisper, Text::plain("psst")));
    rig.control(Control::Chat);
    rig.write("good ga");
    rig.send(ToClient::Travelling { world: "dunes".to_owned() });
    assert!(rig.shows("On the way to dunes"));
    rig.strike(Key::Escape);
    assert_eq!(rig.commands, []);
    rig.enter(Epoch(2), false);
    assert!(rig.shows("psst"));
    rig.write("me");
    rig.strike(Key::Enter);
    assert_eq!(said(&mut rig), ["good game"]);
}
