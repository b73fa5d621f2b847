//! What mods say of looks reaches a client, and what is done in a form reaches the mod.

use std::sync::Arc;

use glam::{Vec2, Vec3};
use loam_items::{Holder, Move};
use loam_protocol::{
    BareContent, Canvas, ElementKind, FieldOfView, HudKind, Text, Visual, VisualShape,
};
use loam_voxel::{NodePos, Shape};

use crate::rig::{Rig, folder, write};

const DUMMY: &str = r#"core.register_entity("test:dummy", {initial_properties = {
    visual = "mesh", mesh = "character.b3d", textures = {"character.png"}, static_save = false}})"#;

fn with_ann(code: &str) -> Rig {
    let mut rig = Rig::new(code);
    rig.join("ann");
    rig
}

fn tell(rig: &mut Rig, code: &str) {
    rig.lua(code);
    rig.run(6);
}

fn canvas(rig: &mut Rig) -> Arc<Canvas> {
    rig.play().screen().form.as_ref().and_then(|it| it.canvas()).expect("a form is open").clone()
}

fn texts(rig: &mut Rig) -> Vec<Text> {
    Vec::from_iter(rig.play().screen().hud.values().filter_map(|(it, _)| match &it.kind {
        HudKind::Bare(bare) => match &bare.content {
            BareContent::Text { text, .. } => Some(text.clone()),
            _ => None,
        },
        _ => None,
    }))
}

fn visuals(rig: &mut Rig) -> Vec<Visual> {
    rig.play().entities().filter_map(|(_, it)| it.appearance.figure.visual().cloned()).collect()
}

#[test]
fn a_form_is_laid_out_and_its_fields_come_back() {
    let mut rig = with_ann(
        "core.register_on_player_receive_fields(function(_, name, fields) got = fields got.form = name end)",
    );
    tell(
        &mut rig,
        r#"core.show_formspec("ann", "test:form", "formspec_version[6]size[8,6]container[1,2]field[0.5,0;3,1;who;;a\\;b]" ..
        "container_end[]dropdown[1,4;2,1;pick;x,y,z;1]button[4,4;2,1;go;Go]no_such_element[1]button_exit[6,4;2,1;bye;Bye]")"#,
    );
    let shown = canvas(&mut rig);
    let named = |is_wanted: fn(&ElementKind) -> bool| {
        shown.elements.iter().find(|it| is_wanted(&it.kind)).unwrap()
    };
    let field = named(|it| matches!(it, ElementKind::Field { value, .. } if value == "a;b"));
    assert_eq!(
        (shown.size, field.area.0, field.area.1),
        (Vec2::new(8.0, 6.0), Vec2::new(1.5, 2.0), Vec2::new(3.0, 1.0))
    );
    let (choice, button) = (
        named(|it| matches!(it, ElementKind::Dropdown { .. })),
        named(|it| matches!(it, ElementKind::Button { .. })),
    );
    rig.play().submit(
        &button.name,
        vec![(choice.name.clone(), "3".to_owned()), ("forged".to_owned(), "1".to_owned())],
    );
    rig.run(6);
    assert_eq!(rig.eval("table.concat({got.form, got.who, got.pick, got.go, tostring(got.forged), tostring(got.quit)}, ' ')"), "test:form a;b z Go nil nil");
    rig.play().submit(&shown.elements.last().unwrap().name, Vec::new());
    rig.run(6);
    assert_eq!(rig.eval("got.bye .. got.quit"), "Byetrue");
    assert!(rig.play().screen().form.is_none());
}

#[test]
fn a_hud_element_is_shown_changed_and_removed() {
    let mut rig = with_ann("");
    tell(&mut rig, "id = ann:hud_add({type = 'text', text = 'one'})");
    assert_eq!(texts(&mut rig), [Text::plain("one")]);
    tell(
        &mut rig,
        "ann:hud_change(id, 'text', 'two') ann:hud_set_flags({crosshair = false}) ann:hud_set_hotbar_itemcount(12)",
    );
    assert_eq!(texts(&mut rig), [Text::plain("two")]);
    let outlook = &rig.play().screen().outlook;
    assert_eq!((outlook.shows_crosshair, outlook.hotbar_slots), (false, 12));
    tell(&mut rig, "ann:hud_remove(id)");
    assert_eq!(texts(&mut rig), []);
}

#[test]
fn the_sky_and_the_view_follow_the_mod() {
    let mut rig = with_ann("");
    let usual = rig.play().screen().outlook.field_of_view;
    tell(&mut rig, "ann:set_stars({count = 7}) ann:set_clouds({height = 200}) ann:set_fov(30)");
    let screen = rig.play().screen();
    assert_eq!((screen.heavens.star_count, screen.heavens.cloud_height), (7, 200.0));
    let zoomed: FieldOfView = screen.outlook.field_of_view;
    assert_ne!(zoomed, usual);
}

#[test]
fn an_entity_is_posed_attached_and_hidden_from_those_who_do_not_observe_it() {
    let mut rig = with_ann(DUMMY);
    tell(
        &mut rig,
        "one = core.add_entity(V(2, 9, 2), 'test:dummy') one:set_animation({x = 168, y = 187}, 30)
        one:set_bone_override('Head', {scale = {vec = V(2, 2, 2)}})",
    );
    let [visual] = &visuals(&mut rig)[..] else { panic!("there is one entity") };
    assert!(
        matches!(&visual.model.shape, VisualShape::Mesh { file, .. } if file == "character.b3d")
    );
    assert_eq!(
        (visual.posture.playing.frames, visual.posture.bones[0].scale),
        ([168.0, 187.0], Vec3::splat(2.0))
    );
    tell(
        &mut rig,
        "core.add_entity(V(2, 9, 2), 'test:dummy'):set_attach(one, 'Head', V(0, 10, 0))",
    );
    let attachment =
        visuals(&mut rig).into_iter().find_map(|it| it.posture.attachment.clone()).unwrap();
    assert_eq!((&*attachment.bone, attachment.offset), ("Head", Vec3::Y));
    tell(&mut rig, "one:set_observers({bob = true})");
    assert_eq!(visuals(&mut rig), []);
    tell(&mut rig, "one:set_observers({ann = true})");
    assert_eq!(visuals(&mut rig).len(), 2);
}

#[test]
fn boxes_of_any_size_reach_the_client_as_the_server_has_them() {
    let mut rig = with_ann(
        r#"core.register_node("test:odd", {drawtype = "nodebox", visual_scale = 0.7, tiles = {"default_stone.png^[brighten"},
        node_box = {type = "fixed", fixed = {0.013, -0.5, 0.4, -0.377, 1e-9, 3.1}},
        selection_box = {type = "fixed", fixed = {-0.1, -0.5, -0.1, 0.1, 0, 0.1}}})"#,
    );
    tell(&mut rig, "core.set_node(V(2, 9, 2), {name = 'test:odd'})");
    let def = rig.play().terrain().def_at(NodePos::new(2, 9, 2));
    let Some(Shape::Boxes(boxes)) = &def.selection else { panic!("it has a selection box") };
    assert!(boxes[0].max.abs_diff_eq(Vec3::new(0.1, 0.0, 0.1), 1e-4));
    assert_eq!(def.tiles[0].texture, r#"[{"over":"default_stone.png"},"brighten"]"#);
}

#[test]
fn each_player_reads_their_own_language() {
    let dir = folder("S = core.get_translator('test')", "", &[]);
    let locale = dir.path().join("world/luanti/worldmods/test/locale");
    write(&locale.join("test.de.tr"), "# textdomain: test\r\nHello, @1=Hallo, @1\r\n");
    write(&locale.join("test.fr.po"), "msgid \"Hello, @1\"\nmsgstr \"Salut, @1\"\n");
    let mut rig = Rig::open(dir);
    for (name, language, greeting) in
        [("ann", "de-AT", "Hallo"), ("bob", "fr", "Salut"), ("cy", "ja", "Hello")]
    {
        rig.join_speaking(name, language);
        tell(&mut rig, &format!("{name}:hud_add({{type = 'text', text = S('Hello, @1', 'you')}})"));
        assert_eq!(texts(&mut rig), [Text::plain(format!("{greeting}, you"))]);
    }
}

#[test]
fn added_media_of_more_than_a_connection_holds_arrives_before_its_callbacks() {
    let mut rig = with_ann("");
    rig.lua("arrived = 0 for n = 1, 10 do
        core.dynamic_add_media({filename = n .. '.ogg', filedata = string.rep('x', 2 ^ 21)}, function() arrived = arrived + 1 end) end");
    rig.run(1);
    assert_eq!(rig.eval("arrived"), "0");
    rig.wait_for("arrived == 10");
    assert!(rig.play().content().file("10.ogg").is_some());
    rig.join("bob");
    rig.until("a latecomer has them too", 1000, |rig| {
        rig.play().content().file("10.ogg").is_some()
    });
}

#[test]
fn a_form_gives_only_what_it_shows() {
    let mut rig =
        with_ann("core.register_on_player_receive_fields(function(_, _, fields) got = fields end)");
    tell(
        &mut rig,
        r#"core.create_detached_inventory("box"):set_list("main", {"default:dirt 5", "default:dirt 7", "default:dirt 9"})
        core.show_formspec("ann", "test:form", "size[8,6]tabheader[0,0;tab;A,B;1]list[detached:box;main;0,0;2,1]")"#,
    );
    let shown = canvas(&mut rig);
    let tabs =
        shown.elements.iter().find(|it| matches!(it.kind, ElementKind::Tabs { .. })).unwrap();
    for (sent, got) in [("2", "2"), ("3", "nil")] {
        rig.play().submit(&tabs.name, vec![(tabs.name.clone(), sent.to_owned())]);
        rig.run(6);
        assert_eq!(rig.eval("tostring(got.tab)"), got);
    }
    let slot = rig.shown("main", Holder::Opened, 0);
    rig.gesture(Move::Click(slot));
    rig.gesture(Move::Gather);
    let count = |index| {
        format!(
            "core.get_inventory({{type = 'detached', name = 'box'}}):get_stack('main', {index}):get_count()"
        )
    };
    assert_eq!([1, 2, 3].map(|index| rig.eval(&count(index))), ["12", "0", "9"]);
}

#[test]
fn transforms_in_a_row_are_one_turn() {
    let name = |text: &str| loam_lua::parse_all(&format!("a.png^[transform{text}")).0;
    for (many, one) in
        [("R90R90", "2"), ("FXR90", "5"), ("R90FX", "7"), ("FXFY", "2"), ("FYR90", "7")]
    {
        assert_eq!(name(many), name(one), "{many}");
    }
}

#[test]
fn a_negative_padding_takes_back_the_border_of_a_buttons_picture() {
    let (_, form) =
        loam_lua::parse_all("size[2,2]style[go;bgimg_middle=9;padding=-7]button[0,0;1,1;go;]");
    let ElementKind::Button { looks, .. } = &form.canvas().unwrap().elements[0].kind else {
        panic!("it is a button")
    };
    assert_eq!(looks[0].padding, [2.0; 4]);
}
