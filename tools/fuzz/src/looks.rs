//! The parsers of what a Luanti game shows: models, textures and formspecs. A client must take whatever they give.

use std::sync::Arc;

use anyhow::{Context, Result};
use fastrand::Rng;
use glam::{Quat, Vec2, Vec3};
use image::RgbaImage;
use loam_media::{Mesh, Painter, Recipe, read_model};
use loam_protocol::{
    Appearance, Attachment, BareContent, BareElement, BoneOverride, EntityId, Event, Figure, Font,
    FormId, Heavens, HudElement, HudKind, Orb, Outlook, Playing, Posture, Text, ToClient, Visual,
    VisualModel, VisualShape, Wire,
};

use crate::garble::{self, pick};

const MODELS: [(&str, &[u8]); 3] = [
    ("flag.b3d", include_bytes!("../../../engine/media/tests/media/samples/flag.b3d")),
    ("flag.gltf", include_bytes!("../../../engine/media/tests/media/samples/flag.gltf")),
    ("flag.obj", include_bytes!("../../../engine/media/tests/media/samples/flag.obj")),
];
const TEXTURES: [&str; 6] = [
    "a.png^(b.png^[opacity:127^[transformFXR90)^[colorize:#f008:alpha^[crack:2:1:3",
    "[combine:32x16:0,0=a.png:16,-2=b.png\\^[invert\\:rgb^[resize:24x24^[sheet:2x2:1,0",
    "[inventorycube{a.png{b.png&a.png{b.png^[brighten^[noalpha^[makealpha:0,0,0",
    "a.png^[lowpart:30:b.png^[verticalframe:2:1^[mask:b.png^[fill:4x4:1,1:red#8",
    "a.png^[hsl:30:-20:10^[colorizehsl:90^[contrast:40:-64^[overlay:b.png^[hardlight:a.png",
    "[fill:8x8:#123^[multiply:tan^[screen:#400^[png:AAAA",
];
const FORMSPEC: &str = "formspec_version[6]size[12,11]padding[0,0]bgcolor[#222;both;#0008]background9[0,0;1,1;stone.png;true;2,2,-2,-2]\
    style_type[button,label:hovered+pressed;bgimg=sand.png;bgimg_middle=3;font=mono,bold;font_size=*1.5;padding=2,3;sound=hurt]\
    style_type[box;colors=red,blue;borderwidths=2,-3]box[0,0;2,1;]listcolors[#111;#222;#333;#444;#555]\
    container[1,1]label[0,0;one\n\x1b(c@red)two]label[2,0;3,1;wrapped text]vertlabel[9,0;up]container_end[]\
    scroll_container[0,2;5,3;bar;vertical;0.1;0.5]list[current_player;main;0,0;4,8;1]list[nodemeta:1,2,3;src;5,0;1,1]listring[]\
    scroll_container_end[]scrollbaroptions[max=9;thumbsize=2]scrollbar[5,2;0.3,3;vertical;bar;2]\
    image[6,0;1,1;stone.png^[brighten]animated_image[7,0;1,1;film;sand.png;2;100;1]item_image[8,0;1,1;loam:stone]\
    button_exit[6,2;2,1;go;Go]tooltip[go;Leaves;red;white]tooltip[0,0;1,1;Area]image_button[8,2;1,1;sand.png;i;;true;false;stone.png]\
    item_image_button[9,2;1,1;loam:bread;b;]field[6,4;3,1;name;Name;ann]pwdfield[9,4;2,1;word;Word]textarea[0,6;3,2;notes;;a\\;b]\
    checkbox[3,6;on;On;true]dropdown[3,7;2,1;pick;a,b\\,c;2;true]tabheader[0,0;tabs;A,B;1]textlist[6,6;2,2;list;#ff0000a,##b;1]\
    tableoptions[opendepth=1]tablecolumns[tree;color,span=1;image,1=stone.png;text,align=right,width=3]table[8,6;3,2;t;0,red,1,a,1,,0,b;1]\
    hypertext[0,9;6,2;text;<global margin=4 valign=middle><tag name=x color=red><center><x>A</x> <b><action name='go on'>link</action></b></center>\
    <img name=stone.png width=20><item name=loam:stone>\\<]model[7,9;2,2;m;flag.b3d;stone.png;0,180;true;true;0,10;30]";

pub(crate) fn models(rng: &mut Rng) -> Result<bool> {
    let (name, file) = *pick(rng, &MODELS);
    let file = match serde_json::from_slice::<serde_json::Value>(file) {
        Ok(json) if rng.u8(..4) > 0 => garble::fields(rng, &json, 2).to_string().into_bytes(),
        _ => garble::bytes(rng, file),
    };
    let Ok(mesh) = read_model(name, &file) else { return Ok(false) };
    let (sent, texture) = (mesh.encode(), [RgbaImage::new(2, 2)]);
    let received = Mesh::decode(&sent).context("a client refuses what the server has read")?;
    for mesh in Mesh::decode(&garble::bytes(rng, &sent)).into_iter().chain([received]) {
        loam_render::mesh_picture(&mesh, &texture, rng.f32() * 12.0, Vec2::ONE, [8; 2]);
    }
    Ok(true)
}

pub(crate) fn textures(rng: &mut Rng) -> Result<bool> {
    let original = *pick(rng, &TEXTURES);
    let (name, _) = loam_lua::parse_all(&garbled_text(rng, original));
    let recipe = Recipe::from_name(&name);
    let file = |name: &str| {
        Ok(RgbaImage::from_pixel(1 + name.len() as u32 % 17, 32, [9, 99, 199, 128].into()))
    };
    Ok(recipe.is_ok_and(|recipe| Painter::new(file).paint(&recipe).is_ok()))
}

pub(crate) fn formspecs(rng: &mut Rng) -> Result<bool> {
    let text =
        if rng.bool() { FORMSPEC.to_owned() } else { FORMSPEC.replace("formspec_version[6]", "") };
    let (_, form) = loam_lua::parse_all(&garbled_text(rng, &text));
    Ok(ToClient::decode(&ToClient::Event(Event::InventoryForm(form)).encode()).is_ok())
}

/// Numbers, separators and whole stretches change, in some places.
pub(crate) fn garbled_text(rng: &mut Rng, original: &str) -> String {
    const PIECES: [&str; 18] = [
        "",
        "0",
        "-1",
        "99999999999",
        "1e38",
        "nan",
        "4096",
        ",",
        ";",
        ":",
        "\\",
        "(",
        "]",
        "<",
        "é",
        "\x1b",
        "\"",
        "^",
    ];
    let mut text = original.to_owned();
    for _ in 0..rng.usize(1..6) {
        let start = text.floor_char_boundary(rng.usize(..=text.len()));
        let end = text.floor_char_boundary(start + *pick(rng, &[0, 1, 1, 2, 40]));
        let new = match rng.u8(..8) {
            0 => text[start..end].repeat(*pick(rng, &[2, 30, 3000])),
            _ => pick(rng, &PIECES).repeat(*pick(rng, &[1, 1, 1, 1, 200])),
        };
        text.replace_range(start..end, &new);
    }
    text
}

/// What a Lua game sends and the bundled game does not, for a hostile server to garble.
pub(crate) fn events(at: loam_protocol::Pose) -> Result<Vec<Event>> {
    let (font, text, picture, size) =
        (Font::default(), || Text::plain("a\nb"), || "stone.png".to_owned(), Vec2::splat(24.0));
    let contents = [
        BareContent::Text { text: text(), font },
        BareContent::Distance { name: text(), unit: text(), precision: 10, font },
        BareContent::Picture {
            texture: loam_lua::parse_all("stone.png^[brighten").0,
            scale: Vec2::NEG_ONE,
        },
        BareContent::Icons { textures: [picture(), picture()], halves: [3, 8], way: Vec2::X, size },
        BareContent::Slots {
            list: "main".to_owned(),
            count: 8,
            chosen: None,
            way: Vec2::X,
            textures: [picture(), picture()],
        },
        BareContent::Compass {
            texture: picture(),
            size,
            strip_scale: Some(1.0),
            is_reversed: false,
        },
        BareContent::Map { size },
    ];
    let hud = contents.into_iter().enumerate().map(|(index, content)| {
        let element = BareElement {
            layer: 0,
            alignment: Vec2::ONE,
            target: (index == 1).then_some(at.position),
            content,
        };
        Event::SetHud {
            name: format!("bare {index}"),
            element: HudElement::new([0.5; 2], [0.0; 2], HudKind::Bare(Box::new(element))),
        }
    });
    let mesh = VisualShape::Mesh { file: "flag.b3d".to_owned(), unit: 1.0 };
    let item = VisualShape::Item { stack: loam_items::Stack::new("loam:bread", 1), is_held: true };
    let entities = (9000..)
        .zip([
            mesh,
            VisualShape::Cube,
            VisualShape::Sprite([2, 2]),
            VisualShape::Upright([2, 3]),
            item,
        ])
        .map(|(id, shape)| {
            let bone = BoneOverride {
                bone: "Arm".to_owned(),
                scale: Vec3::ONE,
                ease_s: 0.1,
                ..BoneOverride::default()
            };
            let attachment = Attachment {
                parent: EntityId(id - 1),
                bone: "Arm".to_owned(),
                ..Attachment::default()
            };
            let playing =
                Playing { frames: [0.0, 10.0], frames_per_s: 30.0, blend_s: 0.2, is_looped: true };
            let posture = Posture {
                tilt: Quat::IDENTITY,
                playing,
                bones: vec![bone],
                attachment: Some(attachment),
                ..Posture::default()
            };
            let model = VisualModel {
                shape,
                textures: vec![picture()],
                scale: Vec3::ONE,
                ..VisualModel::default()
            };
            let figure = Figure::Visual(Arc::new(Visual {
                model: Arc::new(model),
                posture: Arc::new(posture),
                viewers: None,
            }));
            let appearance = Appearance {
                figure,
                name_tag: Some("a".to_owned()),
                held: None,
                scale: 1.0,
                size: Some([1.0; 2]),
                mount: None,
            };
            Event::ShowEntity { id: EntityId(id), appearance, pose: at }
        });
    let heavens = Heavens {
        sun: Orb { texture: Some(picture()), scale: 1.0 },
        skybox: vec![picture(); 6],
        ..Heavens::USUAL
    };
    let figure = Figure::Item("loam:stone".to_owned());
    let (name_tag, held, size, mount) = Default::default();
    let others = [
        Event::KeepAppearance(1, Appearance { figure, name_tag, held, scale: 1.0, size, mount }),
        Event::ShowKept { id: EntityId(900), slot: 1, pose: at },
        Event::AddMedia {
            name: MODELS[0].0.to_owned(),
            bytes: read_model(MODELS[0].0, MODELS[0].1)?.encode().into(),
        },
        Event::Heavens(Box::new(heavens)),
        Event::Outlook(Outlook::default()),
        Event::Titles(vec![("loam:stone".to_owned(), text())]),
        Event::ShowForm(FormId(1), loam_lua::parse_all(FORMSPEC).1),
    ];
    Ok(others.into_iter().chain(hud).chain(entities).collect())
}
