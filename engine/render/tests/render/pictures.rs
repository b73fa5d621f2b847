//! Scenes against stored pictures. The tolerance leaves room for another driver's rounding.

use std::path::Path;

use glam::{DVec3, Vec2};
use loam_render::*;
use loam_voxel::{Light, NodeBox, NodePos};

use crate::{
    content::{WATER_FOG, content},
    rig::{Rig, differing},
};

fn assert_looks_like(name: &str, picture: &RgbaImage) {
    let file = format!("{name}.png");
    let stored = Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/render/pictures").join(&file);
    if std::env::var_os("LOAM_UPDATE_PICTURES").is_some() {
        picture.save(&stored).expect("the folder can be written");
    }
    let stored = image::open(stored).expect("the picture is stored").into_rgba8();
    let share = differing(picture, &stored, 12);
    if share > 0.01 {
        let actual = Path::new(env!("CARGO_TARGET_TMPDIR")).join(file);
        picture.save(&actual).expect("the folder can be written");
        panic!("{:.1}% of {name} differs: see {}", share * 100.0, actual.display());
    }
}

#[test]
fn a_garden_through_the_day() {
    let mut rig = Rig::new();
    rig.build_garden();
    let noon = rig.garden_view();
    assert_looks_like("noon", &rig.draw(&noon));
    assert_looks_like("night", &rig.draw(&Scene { time_of_day: 0.0, ..noon }));
    let west = rig.looking([9.0, 8.0, 5.0], [0.0, 8.5, 6.0]);
    assert_looks_like("dusk", &rig.draw(&Scene { time_of_day: 0.735, ..west }));

    let submerged = Some(LiquidFog { colour: WATER_FOG, range: 24.0, glows: false });
    let pond = rig.looking([3.5, 4.0, 4.0], [4.0, 6.0, 9.0]);
    assert_looks_like("under_water", &rig.draw(&Scene { submerged, ..pond }));
}

#[test]
fn the_high_preset_casts_shadows() {
    let mut rig = Rig::new();
    rig.build_garden();
    rig.renderer.set_quality(Preset::High.into());
    assert_looks_like("high", &rig.draw(&Scene { time_of_day: 0.35, ..rig.garden_view() }));
}

#[test]
fn digging_in_a_torch_lit_cave() {
    let mut rig = Rig::new();
    rig.fill([0, 0, 0], [15, 15, 15], "stone", 0);
    rig.fill([4, 4, 2], [9, 7, 13], "air", 0);
    rig.put([7, 4, 5], "stone", 0);
    rig.put([4, 6, 8], "torch", 3);
    rig.upload();
    let (pos, boxes) = (NodePos::new(7, 4, 5), &[NodeBox::FULL][..]);
    let scene = Scene {
        eye_sky_light: 0.0,
        selection: Some(Selection { pos, boxes }),
        cracks: &[Crack { pos, boxes, progress: 0.7 }],
        hand: Some(hand(Some(ItemLook::Picture("tool")), Light::new(0, 9))),
        ..rig.looking([6.0, 5.4, 3.0], [6.6, 4.8, 5.0])
    };
    assert_looks_like("cave", &rig.draw(&scene));
}

#[test]
fn models_items_and_particles() {
    let mut rig = Rig::new();
    rig.fill([0, 1, 0], [15, 1, 15], "grass", 0);
    rig.upload();
    let node = |name| rig.content.nodes.id(name).unwrap();
    let (stairs, torch, arrow) = (node("stairs"), node("torch"), node("arrow"));
    let figure = |x, yaw, held| ModelInstance {
        model: "figure",
        texture: "skin",
        position: DVec3::new(x, 1.5, 8.0),
        yaw,
        pitch: 0.3,
        scale: 1.0,
        clips: &[ClipState { clip: "swing", phase: 0.5, weight: 0.5 }],
        light: Light::SUN,
        hurt: 0.0,
        held: Some(held),
    };
    let loose = |x, look| LooseItem {
        look,
        centre: DVec3::new(x, 1.8, 6.9),
        turn: glam::Quat::from_rotation_y(-0.5),
        size: 0.28,
        light: Light::SUN,
    };
    let particle = |x, look| Particle {
        axis: glam::Vec3::ZERO,
        look,
        position: DVec3::new(x, 3.2, 7.5),
        size: 0.3,
        colour: [255; 4],
        light: Light::SUN,
        glows: false,
    };
    let scene = Scene {
        models: &[
            figure(6.2, 4.2, ItemLook::Picture("tool")),
            figure(8.0, 3.1, ItemLook::Node(arrow)),
            ModelInstance { hurt: 1.0, ..figure(9.4, 4.0, ItemLook::Node(torch)) },
        ],
        items: &[loose(6.8, ItemLook::Node(stairs)), loose(7.8, ItemLook::Picture("tool"))],
        particles: &[
            particle(7.0, ParticleLook::Texture("red_glass")),
            particle(8.7, ParticleLook::Debris { node: arrow, piece: Vec2::splat(0.3) }),
        ],
        hand: Some(hand(None, Light::SUN)),
        ..rig.looking([8.0, 2.8, 5.2], [8.0, 2.3, 8.0])
    };
    assert_looks_like("objects", &rig.draw(&scene));
}

#[test]
fn icons_of_every_shape() {
    let Content { nodes, media, .. } = content();
    let mut sheet = RgbaImage::new(32 * 8, 32 * 2);
    for (n, def) in (0..).zip(nodes.defs()) {
        image::imageops::replace(
            &mut sheet,
            &node_icon(def, None, &media, 32),
            n % 8 * 32,
            n / 8 * 32,
        );
    }
    assert_looks_like("icons", &sheet);
}

fn hand(held: Option<ItemLook<'static>>, light: Light) -> Hand<'static> {
    let (swing, bob_phase, bob_strength, lowered) = Default::default();
    Hand {
        held_scale: None,
        model: "figure",
        texture: "skin",
        held,
        swing,
        bob_phase,
        bob_strength,
        lowered,
        eating: 0.0,
        aiming: 0.0,
        drawn: 0.0,
        light,
    }
}
