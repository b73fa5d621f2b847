//! The colours of lamp light.

use loam_render::Gpu;
use loam_voxel::NodeDef;

use crate::{
    content::{content, content_of, cube},
    rig::{Rig, middle},
};

/// A dark hall that runs along x through three blocks.
fn hall() -> Rig {
    let lamp = |name, glow_colour| NodeDef { glow: 14, glow_colour, ..cube(name, &["stone"]) };
    let defs = vec![
        cube("stone", &["stone"]),
        lamp("plain", None),
        lamp("red", Some([255, 0, 0])),
        lamp("blue", Some([0, 0, 255])),
    ];
    let gpu = Gpu::headless().expect("there is an adapter");
    let mut rig = Rig::with(&gpu, content_of(defs, content().media));
    rig.fill([-8, 1, 1], [24, 8, 14], "stone", 0);
    rig.fill([-7, 2, 2], [23, 6, 6], "air", 0);
    rig
}

fn floor_at(rig: &mut Rig, x: f64) -> [i32; 3] {
    rig.upload();
    let scene = rig.looking([x, 4.0, 4.0], [x, 0.0, 4.01]);
    middle(&rig.draw(&scene)).map(i32::from)
}

#[test]
fn colours_mix_and_cross_the_borders_of_blocks() {
    let mut rig = hall();
    rig.put([10, 3, 6], "red", 0);
    rig.put([20, 3, 6], "blue", 0);
    let [near_red, between, near_blue] = [9.0, 15.0, 21.0].map(|x| floor_at(&mut rig, x));
    assert!(
        near_red[0] > 3 * near_red[2] && near_blue[2] > 3 * near_blue[0],
        "{near_red:?} {near_blue:?}"
    );
    assert!(between[0].min(between[2]) > 2 * between[1], "{between:?}");
}

#[test]
fn a_lamp_behind_a_wall_tints_nothing() {
    let mut rig = hall();
    rig.put([4, 3, 2], "plain", 0);
    let alone = floor_at(&mut rig, 8.0);
    rig.fill([2, 2, 8], [14, 6, 12], "air", 0);
    rig.put([8, 2, 8], "blue", 0);
    assert_eq!(floor_at(&mut rig, 8.0), alone);
    rig.fill([6, 2, 7], [10, 4, 7], "air", 0);
    let [red, _, blue] = floor_at(&mut rig, 8.0);
    assert!(alone[0] > alone[2] && blue > red, "{alone:?}, then {red} and {blue}");
}
