//! Large and hostile content.

use glam::{DVec3, Vec3};
use loam_protocol::Sky;
use loam_render::*;
use loam_voxel::Light;

use crate::{
    content::{content, content_of, cube, png},
    rig::{Rig, middle},
};

/// One node, filling the view in full daylight.
fn colour_of(rig: &mut Rig, name: &str) -> [u8; 3] {
    rig.put([8, 8, 8], name, 0);
    rig.upload();
    let mut scene = rig.looking([7.6, 9.0, 8.4], [7.6, 8.0, 8.401]);
    scene.camera.fov = 0.1;
    middle(&rig.draw(&scene))
}

fn is_placeholder([red, green, blue]: [u8; 3]) -> bool {
    red > 180 && green < 90 && blue > 180
}

#[test]
fn ten_thousand_nodes_and_four_thousand_textures() {
    let colour = |n: u32| [n % 16, n / 16 % 16, n / 256].map(|digit| digit as u8 * 12 + 20);
    let media = Media::new(move |name| {
        let [red, green, blue] = colour(name.parse().ok()?);
        Some(png(&RgbaImage::from_pixel(16, 16, [red, green, blue, 255].into())))
    });
    let defs = (0..10_000).map(|n| cube(&format!("n{n}"), &[&(n % 4000).to_string()])).collect();
    let content = content_of(defs, media);
    let shows = |rig: &mut Rig, n: u32| {
        let (seen, own) = (colour_of(rig, &format!("n{n}")), colour(n % 4000));
        (0..3).all(|channel| seen[channel].abs_diff(own[channel]) < 4 + own[channel] / 24)
    };

    let mut rig = Rig::with(&Gpu::headless().unwrap(), content.clone());
    assert!([0, 2046, 2047, 3999, 9999].into_iter().all(|n| shows(&mut rig, n)));

    let weak =
        Gpu::headless_within(|limits| wgpu::Limits { max_texture_array_layers: 256, ..limits });
    let mut rig = Rig::with(&weak.unwrap(), content);
    assert!([0, 300, 600, 2046].into_iter().all(|n| shows(&mut rig, n)));
    assert!(is_placeholder(colour_of(&mut rig, "n2047")));
}

#[test]
fn bad_textures_show_the_placeholder() {
    let media = Media::new(|name| {
        let black =
            |width, height| png(&RgbaImage::from_pixel(width, height, [0, 0, 0, 255].into()));
        match name {
            "garbled" => Some(b"no picture".to_vec()),
            "cut" => Some(black(16, 16)[..40].to_vec()),
            "huge" => Some(black(5000, 1)),
            "odd" => Some(black(7, 3)),
            _ => None,
        }
    });
    let names = ["missing", "garbled", "cut", "huge", "odd"];
    let defs = names.map(|name| cube(name, &[name])).to_vec();
    let mut rig = Rig::with(&Gpu::headless().unwrap(), content_of(defs, media));
    let shown = names.map(|name| is_placeholder(colour_of(&mut rig, name)));
    assert_eq!(shown, [true, true, true, true, false]);
}

#[test]
fn the_arena_grows_and_then_drops_what_does_not_fit() {
    let small = |limits| wgpu::Limits { max_storage_buffer_binding_size: 4 << 20, ..limits };
    let mut rig = Rig::with(&Gpu::headless_within(small).unwrap(), content());
    let mut sponge = |blocks: i32| {
        for n in (0..blocks * 4096).filter(|n| (n + n / 16 + n / 256) % 2 == 0) {
            rig.put([n % 16, n / 16 % 16, n / 256], "stone", 0);
        }
        rig.upload();
        let picture =
            rig.draw(&Scene { view_range: 24.0, ..rig.looking([8.0, 8.0, -4.0], [8.0; 3]) });
        (picture, rig.stats.blocks_dropped)
    };
    let (few, many, too_many) = (sponge(3), sponge(12), sponge(24));
    assert!(few == many, "what was there survives the growth");
    assert!(too_many.1 > 0);
}

#[test]
fn nonsense_in_a_scene_is_survived() {
    let mut content = content();
    content.models[0].texture_size = [0, 0];
    content.models[0].bones[0].boxes[0].size = Vec3::NAN;
    content.models[0].bones[1].parent = Some("arm".into());
    let mut rig = Rig::with(&Gpu::headless().unwrap(), content);
    rig.build_garden();
    let sound = rig.garden_view();
    let before = rig.draw(&sound);
    for bad in [f32::NAN, f32::INFINITY, -1e30, 0.0] {
        let clips = &[ClipState { clip: "swing", phase: bad, weight: bad }];
        let models = &["figure", "nobody"].map(|model| ModelInstance {
            model,
            texture: "nothing",
            position: DVec3::new(8.0, 7.0, 8.0),
            yaw: bad,
            pitch: bad,
            scale: 1.0,
            clips,
            light: Light::SUN,
            hurt: bad,
            held: Some(ItemLook::Node(loam_voxel::ContentId(60_000))),
        });
        let sky = Sky { cloud_cover: bad, fog_range: Some(bad), ..Sky::default() };
        let mut scene =
            Scene { time_of_day: bad, seconds: bad.into(), sky, models, ..sound.clone() };
        rig.draw(&scene);
        scene.camera = Camera { eye: DVec3::splat(bad.into()), yaw: bad, fov: bad, ..sound.camera };
        rig.draw(&scene);
    }
    assert!(before == rig.draw(&sound));
}

#[test]
fn a_lost_device_is_an_error_and_another_draws_the_same_picture() {
    let garden = |gpu: &Gpu| {
        let mut rig = Rig::with(gpu, content());
        rig.build_garden();
        rig.draw(&rig.garden_view())
    };
    let gpu = Gpu::headless().unwrap();
    let before = garden(&gpu);
    gpu.device.destroy();
    let failure = gpu.guard(|| garden(&gpu)).err();
    assert!(
        matches!(&failure, Some(GpuError::Failed(cause)) if cause.contains("lost")),
        "{failure:?}"
    );
    assert!(garden(&Gpu::headless().unwrap()) == before);
}
