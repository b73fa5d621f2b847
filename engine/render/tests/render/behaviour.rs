//! What must hold whatever the pictures look like.

use glam::{DVec3, IVec3, Vec2};
use loam_protocol::Sky;
use loam_render::*;
use loam_voxel::BlockPos;

use crate::rig::{Rig, differing, middle};

#[test]
fn the_picture_is_the_same_29_million_nodes_out() {
    let mut rig = Rig::new();
    rig.renderer.set_quality(Quality { shadows: true, ..Preset::Low.into() });
    // Clouds and scattered tiles repeat every 4,096 nodes.
    let [near, far] = [0, 7081 * 4096].map(|out| {
        rig.move_to(IVec3::new(out, 0, -out));
        rig.build_garden();
        [0.0, 1.0 / 64.0].map(|step| {
            let mut scene = rig.garden_view();
            scene.camera.eye.x += step;
            rig.draw(&scene)
        })
    });
    assert!(near[0] != near[1], "a small step shows");
    assert!(near == far);
}

#[test]
fn plain_draws_equal_indirect_ones() {
    let mut rig = Rig::new();
    rig.build_garden();
    let indirect = rig.draw(&rig.garden_view());
    rig.renderer.set_quality(Quality { multi_draw: false, ..Preset::Low.into() });
    assert!(indirect == rig.draw(&rig.garden_view()));
}

#[test]
fn no_sky_shows_between_merged_quads() {
    let mut rig = Rig::new();
    rig.fill([-40, 1, -40], [40, 1, 40], "stone", 0);
    for n in 0..300 {
        rig.put([n * 37 % 80 - 40, 1, n * n % 79 - 40], "grass", 0);
    }
    rig.upload();
    for turn in 0..12 {
        let (sin, cos) = f64::from(turn).sin_cos();
        let down = rig.looking([sin * 3.0, 13.3, cos * 3.0], [0.0, 1.0, 0.0]);
        let picture =
            rig.draw(&Scene { sky: Sky::plain([255, 0, 255]), view_range: 999.0, ..down });
        assert!(picture.pixels().all(|pixel| pixel[1] > 40), "turn {turn}");
    }
}

#[test]
fn a_cave_is_drawn_only_once_it_is_opened() {
    let mut rig = Rig::new();
    rig.fill([-16, -48, -16], [31, 7, 31], "stone", 0);
    rig.fill([4, -28, 4], [9, -24, 9], "air", 0);
    let mut drawn = |shaft: &str| {
        rig.fill([6, -23, 6], [6, 7, 6], shaft, 0);
        rig.upload();
        let mut scene = rig.looking([6.0, 12.0, 6.0], [6.0, 0.0, 6.01]);
        scene.camera.fov = 0.1;
        rig.draw(&scene);
        rig.stats.blocks_drawn
    };
    assert_eq!([drawn("stone"), drawn("air")], [1, 3]);
}

#[test]
fn the_nearer_glass_is_on_top_from_either_side() {
    let mut rig = Rig::new();
    rig.put([8, 8, 7], "red_glass", 0);
    rig.put([8, 8, 9], "blue_glass", 0);
    rig.upload();
    let [from_south, from_north] = [4.0, 12.0].map(|z| {
        let scene = rig.looking([8.0, 8.0, z], [8.0; 3]);
        middle(&rig.draw(&Scene { sky: Sky::plain([0; 3]), ..scene }))
    });
    assert!(from_south[0] > from_south[2] && from_south[2] > 20, "{from_south:?}");
    assert!(from_north[2] > from_north[0] && from_north[0] > 20, "{from_north:?}");
}

#[test]
fn new_blocks_fade_in_but_remeshed_ones_do_not() {
    let mut rig = Rig::new();
    let view = Scene { fade_in: true, ..rig.looking([8.0, 8.0, -30.0], [8.0; 3]) };
    let at = |seconds| Scene { seconds, sky: Sky::plain([0; 3]), ..view.clone() };
    rig.draw(&at(10.0));
    rig.fill([4, 4, 4], [12, 12, 12], "stone", 0);
    rig.upload();
    let [first, soon, later] = [10.0, 10.2, 12.0].map(|seconds| middle(&rig.draw(&at(seconds)))[0]);
    assert!(first < 5 && soon > 20 && later > soon + 20, "{first} {soon} {later}");
    rig.upload();
    assert_eq!(middle(&rig.draw(&at(12.0)))[0], later);
    rig.renderer.remove_block(BlockPos::new(0, 0, 0));
    assert!(middle(&rig.draw(&at(12.0)))[0] < 2);
}

#[test]
fn tiles_animate_and_a_held_light_shows_them_in_the_dark() {
    let mut rig = Rig::new();
    rig.fill([1, 1, 1], [14, 14, 14], "blink", 0);
    rig.fill([6, 6, 6], [9, 9, 9], "air", 0);
    rig.upload();
    let view = Scene { eye_sky_light: 0.0, ..rig.looking([8.0; 3], [8.0, 8.0, 9.0]) };
    let [dark, red, green] = [(0.1, 0), (0.1, 13), (0.6, 13)].map(|(seconds, held_light)| {
        middle(&rig.draw(&Scene { seconds, held_light, ..view.clone() }))
    });
    assert!(dark[0] < 40 && red[0] > 150 && red[1] < 9, "{dark:?} {red:?}");
    assert!(green[1] > 120 && green[0] < 9, "{green:?}");
}

#[test]
fn reduced_motion_holds_the_land_still() {
    let mut rig = Rig::new();
    rig.build_garden();
    rig.fill([2, 7, 10], [2, 7, 12], "air", 0);
    rig.upload();
    let mut moved = |reduced_motion| {
        let view = Scene { reduced_motion, sky: Sky::plain([99; 3]), ..rig.garden_view() };
        let [before, after] =
            [1.0, 2.0].map(|seconds| rig.draw(&Scene { seconds, ..view.clone() }));
        differing(&before, &after, 0)
    };
    assert!(moved(false) > 0.01);
    assert_eq!(moved(true), 0.0);
}

#[test]
fn glass_tints_the_clouds_behind_it_from_above() {
    let mut rig = Rig::new();
    rig.move_to(IVec3::Y * 320);
    rig.fill([0, 0, 0], [3, 0, 3], "red_glass", 0);
    rig.upload();
    let sky = Sky { cloud_cover: 1.0, ..Sky::default() };
    let [red, green, _] =
        middle(&rig.draw(&Scene { sky, ..rig.looking([1.0, 3.0, 0.0], [1.0, 0.5, 1.0]) }));
    assert!(red > green.saturating_add(30), "{red} {green}");
}

#[test]
fn a_blob_darkens_only_its_part_of_the_ground() {
    let mut rig = Rig::new();
    rig.fill([0, 1, 0], [8, 1, 8], "stone", 0);
    rig.upload();
    let centre = DVec3::new(4.0, 1.5, 4.0);
    let view = rig.looking([4.0, 4.0, 2.0], [4.0, 1.5, 4.1]);
    let [bare, south, north] = [(0.0, 0.0), (0.0, 0.5), (0.5, 1.0)].map(|(from, to)| {
        let part = [Vec2::new(0.0, from), Vec2::new(1.0, to)];
        let blobs = &[Blob { centre, width: 1.0, part, strength: 0.5 }];
        middle(&rig.draw(&Scene { blobs, ..view.clone() }))[1]
    });
    assert!(south == bare && north < bare - bare / 3, "{bare} {south} {north}");
}

#[test]
fn the_border_shows_which_way_it_goes_and_only_within_its_range() {
    let mut rig = Rig::new();
    let view = Scene { sky: Sky::plain([0; 3]), ..rig.looking([0.0; 3], [0.0, 0.0, 1.0]) };
    let mut strongest_channel = |radius: f64, goal| {
        let walls = loam_physics::Walls { centre: Default::default(), radius, goal, stride: 0.0 };
        let picture = rig.draw(&Scene { border: Some(walls), ..view.clone() });
        let sum =
            |channel: usize| picture.pixels().map(|it| u64::from(it[channel] / 8)).sum::<u64>();
        (0..3).filter(|&channel| sum(channel) > 0).max_by_key(|&channel| sum(channel))
    };
    let borders = [(6.0, 1.0), (6.0, 9.0), (6.0, 6.0), (200.0, 200.0)];
    assert_eq!(
        borders.map(|(radius, goal)| strongest_channel(radius, goal)),
        [Some(0), Some(1), Some(2), None]
    );
}

#[test]
fn a_buried_selection_shows_through_the_land() {
    let mut rig = Rig::new();
    rig.build_garden();
    let (view, corners) = (rig.garden_view(), [[9, 3, 8], [11, 4, 12]]);
    let selected = loam_protocol::Selection {
        corners: corners.map(|it| Some(loam_voxel::NodePos(it.into()))),
    };
    let share = differing(&rig.draw(&view), &rig.draw(&Scene { selected, ..view.clone() }), 24);
    assert!((0.002..0.1).contains(&share), "{share}");
}
