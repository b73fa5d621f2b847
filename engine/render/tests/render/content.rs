//! A tiny game for the tests, with textures drawn by formula.

use std::{io::Cursor, sync::Arc};

use glam::{Vec3, vec3};
use loam_mesh::MeshTable;
use loam_protocol::{Bone, Clip, Model, ModelBox, Track};
use loam_render::{Content, Media, RgbaImage};
use loam_voxel::*;

pub(crate) const WATER_FOG: [u8; 3] = [28, 96, 140];

pub(crate) fn content_of(defs: Vec<NodeDef>, media: Media) -> Content {
    let nodes = Arc::new(NodeRegistry::new(defs).expect("the names are distinct"));
    Content { table: Arc::new(MeshTable::new(&nodes)), nodes, media, models: vec![figure()] }
}

pub(crate) fn content() -> Content {
    content_of(defs(), Media::new(|name| texture(name).as_ref().map(png)))
}

pub(crate) fn cube(name: &str, tiles: &[&str]) -> NodeDef {
    let tiles = tiles.iter().copied().map(Tile::new).collect();
    NodeDef { name: name.into(), tiles, ..NodeDef::default() }
}

pub(crate) fn png(picture: &RgbaImage) -> Vec<u8> {
    let mut bytes = Cursor::new(Vec::new());
    picture.write_to(&mut bytes, image::ImageFormat::Png).expect("memory can be written");
    bytes.into_inner()
}

fn defs() -> Vec<NodeDef> {
    let shaped = |name, tile, shape, blend| NodeDef {
        shape,
        blend,
        light: LightPassage::Clear,
        ..cube(name, &[tile])
    };
    let boxes = |boxes: &[[f32; 6]]| boxes.iter().map(|&part| part.into()).collect::<Vec<_>>();
    let liquid = |name, param2| NodeDef {
        param2,
        light: LightPassage::Dimmed,
        liquid: Some(Liquid {
            source: "water".into(),
            flowing: "flow".into(),
            viscosity: 0,
            fog_colour: WATER_FOG,
            fog_range: 24.0,
        }),
        ..shaped(name, "water", Shape::Liquid, Blend::Translucent)
    };
    let stairs = Shape::Boxes(boxes(&[[0., 0., 0., 16., 8., 16.], [0., 8., 8., 16., 16., 16.]]));
    let fence = Shape::Connected {
        post: boxes(&[[6., 0., 6., 10., 16., 10.]]),
        arm: boxes(&[[7., 9., 10., 9., 13., 16.]]),
        joins: vec!["fence".into()],
    };
    let turf = Tile { tinted: true, scattered: true, ..Tile::new("grass") };
    let blinking = Tile { animation: Some(Animation { frame_ms: 500 }), ..Tile::new("blink") };
    vec![
        cube("stone", &["stone"]),
        NodeDef { tiles: vec![turf, Tile::new("wood")], ..cube("grass", &[]) },
        NodeDef { tiles: vec![blinking], ..cube("blink", &[]) },
        NodeDef { param2: Param2Kind::Facedir, ..cube("arrow", &["wood", "wood", "arrow"]) },
        NodeDef {
            waving: Waving::Leaves,
            ..shaped("leaves", "leaves", Shape::Leaves, Blend::Cutout)
        },
        NodeDef { waving: Waving::Plant, ..shaped("plant", "plant", Shape::Plant, Blend::Cutout) },
        NodeDef {
            glow: 13,
            param2: Param2Kind::WallMounted,
            ..shaped("torch", "torch", Shape::Torch, Blend::Cutout)
        },
        NodeDef { param2: Param2Kind::Facedir, ..shaped("stairs", "wood", stairs, Blend::Opaque) },
        NodeDef {
            groups: [("fence".into(), 1)].into(),
            ..shaped("fence", "wood", fence, Blend::Opaque)
        },
        shaped("rail", "rail", Shape::Rail, Blend::Cutout),
        shaped("red_glass", "red_glass", Shape::Cube, Blend::Translucent),
        shaped("blue_glass", "blue_glass", Shape::Cube, Blend::Translucent),
        liquid("water", Param2Kind::None),
        liquid("flow", Param2Kind::FlowingLiquid),
    ]
}

fn texture(name: &str) -> Option<RgbaImage> {
    const CLEAR: [u8; 4] = [0; 4];
    fn speckled([red, green, blue]: [u8; 3], x: u32, y: u32) -> [u8; 4] {
        let lift = ((x / 2 * 7 + y / 2 * 13 + x / 4 * (y / 4)) % 4 * 7) as u8;
        [red + lift, green + lift, blue + lift, 255]
    }
    fn only(holds: bool, colour: [u8; 4]) -> [u8; 4] {
        if holds { colour } else { CLEAR }
    }
    type Formula = fn(u32, u32) -> [u8; 4];
    let (size, pixel): ([u32; 2], Formula) = match name {
        "stone" => ([16, 16], |x, y| speckled([115, 115, 120], x, y)),
        "grass" => ([16, 16], |x, y| speckled([80, 140, 50], x, y)),
        "wood" => ([16, 16], |x, y| speckled([150, 110, 65], x / 4, y)),
        "water" => ([16, 16], |x, y| speckled([45, 110, 170], x, y)),
        "arrow" => ([16, 16], |x, y| [200, if x.abs_diff(8) < y / 2 { 40 } else { 200 }, 60, 255]),
        "leaves" => {
            ([16, 16], |x, y| only((x / 2 + y / 2 * 3) % 5 != 0, speckled([50, 110, 45], x, y)))
        }
        "plant" => ([16, 16], |x, y| only(x % 4 == 1 && y > x % 7, [110, 180, 60, 255])),
        "rail" => ([16, 16], |x, y| only(x % 9 == 3 || y % 4 == 1, [200, 200, 210, 255])),
        "torch" => ([16, 16], |x, y| {
            only(
                x.abs_diff(7) + x.abs_diff(8) == 1 && y > 2,
                [240, if y < 8 { 210 } else { 140 }, 70, 255],
            )
        }),
        "tool" => ([16, 16], |x, y| {
            only((x + y).abs_diff(15) < 2 + x / 10 * 2, [60 + x as u8 * 12, 150, 170, 255])
        }),
        "red_glass" => ([16, 16], |_, _| [255, 0, 0, 150]),
        "blue_glass" => ([16, 16], |_, _| [0, 0, 255, 150]),
        "blink" => ([16, 32], |_, y| if y < 16 { [255, 0, 0, 255] } else { [0, 255, 0, 255] }),
        "skin" => ([32, 32], |x, y| match (x, y) {
            (9 | 14, 11) => [20, 20, 30, 255],
            (_, ..16) => speckled([220, 170, 130], x, y),
            _ => speckled([60, 90, 190], x, y),
        }),
        _ => return None,
    };
    Some(RgbaImage::from_fn(size[0], size[1], |x, y| pixel(x, y).into()))
}

fn figure() -> Model {
    let bone = |name: &str, pivot, from, size, uv| Bone {
        name: name.into(),
        parent: Some("body".into()),
        pivot,
        boxes: vec![ModelBox { from, size, uv, inflate: 0.0 }],
        ..Bone::default()
    };
    let body = bone("body", Vec3::ZERO, vec3(-4., 0., -2.), vec3(8., 12., 4.), [0, 16]);
    let head = bone("head", vec3(0., 12., 0.), vec3(-4., 12., -4.), Vec3::splat(8.), [0, 0]);
    let arm = bone("arm", vec3(6., 11., 0.), vec3(4., 0., -2.), vec3(4., 12., 4.), [0, 16]);
    let raise =
        Track { bone: "arm".into(), turns: vec![Vec3::ZERO, Vec3::X * -60.0], shifts: vec![] };
    Model {
        name: "figure".into(),
        texture_size: [32, 32],
        bones: vec![
            body,
            Bone { looks: true, ..head },
            Bone { grip: Some(vec3(6., 1., 0.)), ..arm },
        ],
        clips: vec![Clip { name: "swing".into(), tracks: vec![raise] }],
    }
}
