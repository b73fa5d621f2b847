//! Far land around near land.

use glam::IVec2;
use loam_mesh::FarMesh;
use loam_protocol::{Sky, SkyColours};
use loam_render::{Preset, Quality, Scene};
use loam_voxel::{FarCell, FarPos, FarSpan, FarTile, FarView};

use crate::rig::{Rig, SIZE, differing, middle};

fn leaves(view: FarView, pos: FarPos) -> Vec<FarPos> {
    let finer = Vec::from_iter(view.finer(pos).flat_map(|it| leaves(view, it)));
    if finer.is_empty() { vec![pos] } else { finer }
}

/// Gives the renderer every tile of `view`, made of one node, and returns them.
fn add_land(
    rig: &mut Rig,
    view: FarView,
    node: &str,
    height: fn(FarPos, IVec2) -> i32,
) -> Vec<FarPos> {
    let tiles = Vec::from_iter(view.roots().flat_map(|it| leaves(view, it)));
    let content = rig.content.nodes.id(node).expect("it is defined");
    for &pos in &tiles {
        let tile = FarTile::from_fn(|index| {
            let high = height(pos, pos.column(index));
            FarCell { ground: FarSpan::new(i32::MIN, high, content, content), ..FarCell::EMPTY }
        });
        rig.renderer
            .set_far_tile(pos, &FarMesh::new(&tile, pos, &rig.content.table, &rig.content.nodes));
    }
    tiles
}

/// Rough hills, on which no two levels agree, and which near land cuts into.
fn add_hills(rig: &mut Rig) -> Vec<FarPos> {
    let view = FarView { centre: IVec2::splat(8), range: 4096, detail: 32 };
    add_land(rig, view, "grass", |pos, column| {
        let at = column.as_vec2();
        (8.0 * ((at.x / 23.0).sin() + (at.y / 17.0).cos()) + 3.0 * f32::from(pos.level % 2)) as i32
    })
}

#[test]
fn no_sky_shows_between_tiles_or_where_near_land_ends() {
    let mut rig = Rig::new();
    rig.fill([-15, -6, -15], [30, -4, 30], "stone", 0);
    rig.fill([-15, -3, -15], [30, 46, 30], "air", 0);
    rig.upload();
    let tiles = add_hills(&mut rig);
    let magenta = SkyColours { zenith: [255, 0, 255], horizon: [255, 0, 255] };
    let sky = Sky { noon: magenta, heavens: false, cloud_cover: 0.0, ..Sky::default() };
    for (height, [x, z]) in [
        (40.0, [40.0, 9.0]),
        (40.0, [-30.0, -30.0]),
        (300.0, [250.0, 300.0]),
        (300.0, [9.0, -350.0]),
    ] {
        let scene = rig.looking([8.3, height, 8.4], [x, -height * 0.4, z]);
        let picture = rig.draw(&Scene { sky, far_tiles: &tiles, far_reach: 4096.0, ..scene });
        let holes = picture.pixels().filter(|it| it[0] > 200 && it[1] < 30).count();
        assert_eq!(holes, 0, "from {height} towards {x}, {z}, of {SIZE:?}");
        let without = rig.draw(&Scene { sky, ..scene });
        assert!(without.pixels().any(|it| it[0] > 200 && it[1] < 30), "holes would be seen");
    }
}

#[test]
fn far_land_gives_way_where_there_are_blocks() {
    let mut rig = Rig::new();
    let tiles = add_hills(&mut rig);
    let is_grass = |rig: &mut Rig| {
        let scene = rig.looking([8.0, 30.0, 8.0], [8.0, 0.0, 8.01]);
        let [red, green, _] =
            middle(&rig.draw(&Scene { far_tiles: &tiles, far_reach: 4096.0, ..scene }));
        green > red + 20
    };
    assert!(is_grass(&mut rig));
    rig.fill([1, -14, 1], [14, -14, 14], "stone", 0);
    rig.fill([1, -13, 1], [14, 30, 14], "air", 0);
    rig.upload();
    assert!(!is_grass(&mut rig));
}

#[test]
fn a_ridge_shades_the_plain_behind_it_only_under_a_low_sun() {
    let mut rig = Rig::new();
    let view = FarView { centre: IVec2::ZERO, range: 2048, detail: 32 };
    let tiles =
        add_land(
            &mut rig,
            view,
            "stone",
            |_, at| if (400..600).contains(&at.x.abs()) { 300 } else { 0 },
        );
    let scene = Scene {
        far_tiles: &tiles,
        far_reach: 2048.0,
        ..rig.looking([0.0, 30.0, 0.0], [0.0, 0.0, 0.01])
    };
    let [without, with] = [false, true].map(|land_shadows| {
        rig.renderer.set_quality(Quality { land_shadows, ..Preset::Low.into() });
        [0.5, 0.7].map(|time_of_day| middle(&rig.draw(&Scene { time_of_day, ..scene }))[0])
    });
    assert!(with[0] == without[0] && with[1] + 10 < without[1], "{with:?} {without:?}");
}

#[test]
fn a_render_scale_blurs_the_same_picture() {
    let mut rig = Rig::new();
    rig.build_garden();
    let full = rig.draw(&rig.garden_view());
    rig.renderer.set_quality(Quality { render_scale: 0.5, ..Preset::Low.into() });
    let half = rig.draw(&rig.garden_view());
    assert!(differing(&full, &half, 2) > 0.1 && differing(&full, &half, 60) < 0.05);
}
