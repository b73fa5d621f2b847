//! The map, its waypoints, and what a server can turn off.

use egui::{Key, Modifiers, PointerButton, pos2};
use loam_protocol::{Event, HudElement, HudKind, MapRules, Text};
use loam_ui::Control;

use crate::rig::Rig;

const RULES: MapRules = MapRules {
    id: Some(1),
    is_roofed: false,
    allows_map: true,
    allows_minimap: true,
    allows_coordinates: true,
    shows_players: true,
};

fn open_map() -> Rig {
    let mut rig = Rig::in_world();
    rig.tell(Event::MapRules(RULES));
    rig.control(Control::Map);
    rig.frame([]);
    rig
}

#[test]
fn a_waypoint_is_set_where_it_was_clicked_and_can_be_deleted() {
    let (mut rig, at) = (open_map(), pos2(200.0, 150.0));
    rig.drag(&[at], PointerButton::Secondary, Modifiers::NONE);
    rig.frame([]);
    rig.frame([egui::Event::Text("Mine".to_owned())]);
    rig.strike(Key::Enter);
    rig.frame([]);
    assert!(!rig.shows("Save") && rig.place_of("Mine").distance(at) < 30.0);

    rig.click(at);
    rig.frame([]);
    rig.click_on("Delete");
    assert!(!rig.shows("Mine") && rig.interface.is_open());
    rig.strike(Key::Escape);
    assert!(!rig.interface.is_open());
}

#[test]
fn death_closes_the_map_and_is_marked_on_it() {
    let mut rig = open_map();
    assert!(!rig.shows("You died here"));
    rig.tell(Event::Died { cause: Text::plain("Ada fell") });
    assert!(rig.shows("Ada fell"));
    rig.tell(Event::Respawned);
    rig.control(Control::Map);
    rig.frame([]);
    assert!(rig.shows("You died here"));
}

#[test]
fn a_server_can_take_away_the_map_and_the_coordinates() {
    let mut rig = open_map();
    rig.settings.coordinates = true;
    rig.tell(Event::MapRules(MapRules { allows_map: false, ..RULES }));
    assert!(!rig.interface.is_open() && rig.shows("0, 0, 0"));
    rig.tell(Event::MapRules(MapRules { allows_coordinates: false, ..RULES }));
    assert!(!rig.shows("0, 0, 0"));
}

#[test]
fn the_labels_of_marks_in_one_place_do_not_overlap() {
    let mut rig = open_map();
    rig.tell(Event::Died { cause: Text::plain("Ada fell") });
    rig.tell(Event::Respawned);
    let (position, text) = (rig.play().pose().position, Text::plain("Home"));
    let element =
        HudElement::new([0.0; 2], [0.0; 2], HudKind::Waypoint { position, text, colour: [255; 3] });
    rig.tell(Event::SetHud { name: "home".to_owned(), element });
    rig.control(Control::Map);
    rig.frame([]);
    assert!(rig.place_of("Home").y - rig.place_of("You died here").y > 13.0);
}

#[test]
fn a_hint_names_the_map_where_there_is_one() {
    let mut rig = Rig::in_world();
    rig.settings.controls_used.extend([
        Control::Forward,
        Control::Jump,
        Control::Dig,
        Control::Place,
    ]);
    rig.tell(Event::MapRules(RULES));
    assert!(rig.shows("Map"));
    rig.tell(Event::MapRules(MapRules { allows_map: false, ..RULES }));
    assert!(!rig.shows("Map"));
}
