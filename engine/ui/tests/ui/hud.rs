use egui::Key;
use glam::{DVec3, Vec2};
use loam_items::Stack;
use loam_protocol::{Action, BarValue, Event, HudElement, HudKind, Request, Text};
use loam_ui::Control;

use crate::rig::{Rig, SCREEN};

#[test]
fn gains_add_up_and_go_away() {
    let mut rig = Rig::in_world();
    rig.tell(Event::Gained(Stack::new("a:clay", 1)));
    rig.tell(Event::Gained(Stack::new("a:clay", 2)));
    assert!(rig.shows("+3 a:clay"));
    for _ in 0..40 {
        rig.frame([]);
    }
    assert!(!rig.shows("+3 a:clay"));
}

#[test]
fn a_hint_shows_until_its_key_is_used() {
    let mut rig = Rig::in_world();
    assert!(rig.shows("Space") && rig.shows("Jump"));
    rig.settings.controls_used.insert(Control::Jump);
    rig.frame([]);
    assert!(!rig.shows("Jump"));
}

#[test]
fn death_gives_its_cause_and_enter_respawns() {
    let mut rig = Rig::in_world();
    rig.tell(Event::Died { cause: Text::plain("Ada fell") });
    assert!(rig.shows("Ada fell") && rig.interface.is_open() && !rig.interface.is_paused());
    rig.strike(Key::Enter);
    assert!(matches!(rig.requests().pop(), Some(Request::Act { action: Action::Respawn, .. })));
    rig.tell(Event::Respawned);
    assert!(!rig.interface.is_open());
}

#[test]
fn senseless_numbers_are_clamped_and_a_waypoint_behind_stays_in_view() {
    let mut rig = Rig::in_world();
    for (index, number) in [-1e8, 1e8, 1e-30, 0.0].into_iter().enumerate() {
        let kinds = [
            HudKind::Text { text: Text::plain("Loud"), size: number, colour: [255; 3] },
            HudKind::Image { texture: "missing.png".to_owned(), size: Vec2::splat(number) },
            HudKind::Bar {
                value: BarValue::Fixed(u16::MAX),
                icons: u8::MAX,
                full: String::new(),
                empty: String::new(),
            },
            HudKind::Waypoint {
                position: DVec3::splat(number.into()),
                text: Text::plain("Far"),
                colour: [0; 3],
            },
            HudKind::Hotbar,
        ];
        for (kind, anchor) in
            kinds.iter().flat_map(|kind| [(kind.clone(), 0.5), (kind.clone(), number)])
        {
            let name = format!("{index} {anchor} {:?}", std::mem::discriminant(&kind));
            rig.tell(Event::SetHud { name, element: HudElement::new([anchor; 2], [0.0; 2], kind) });
        }
    }
    let home = HudKind::Waypoint {
        position: DVec3::new(0.0, 1.62, -30.5),
        text: Text::plain("Home"),
        colour: [0; 3],
    };
    rig.tell(Event::SetHud {
        name: "home".to_owned(),
        element: HudElement::new([0.0; 2], [0.0; 2], home),
    });
    assert!(rig.shows("Loud") && SCREEN.contains(rig.place_of("Home, 30\u{a0}m")));
    assert!(rig.texts.iter().all(|(_, rect)| rect.is_finite() && rect.height() < SCREEN.height()));
}

#[test]
fn a_long_text_in_a_corner_wraps_and_stays_in_view() {
    let (mut rig, goal) = (Rig::in_world(), "Find a tree and punch it. ".repeat(5));
    let kind = HudKind::Text { text: Text::plain(&goal), size: 14.0, colour: [255; 3] };
    let element = HudElement::new([1.0, 0.0], [0.0; 2], kind);
    rig.tell(Event::SetHud { name: "goal".to_owned(), element });
    let (_, rect) = rig.texts.iter().rfind(|(text, _)| *text == goal).expect("it shows");
    assert!(SCREEN.contains_rect(*rect) && rect.left() > SCREEN.center().x, "{rect}");
}
