//! The see-through planes of the world border and of a builder's selection.

use bytemuck::{Pod, Zeroable};
use glam::{DVec3, Vec3};
use loam_physics::Walls;
use loam_voxel::{Face, Region};

use crate::{Scene, camera::View};

/// The border fades out towards this distance, in nodes, if the fog is not nearer.
const BORDER_RANGE: f32 = 112.0;
const STILL: [u8; 4] = [70, 180, 255, 255];
const GROWING: [u8; 4] = [80, 255, 130, 255];
const SHRINKING: [u8; 4] = [255, 70, 45, 255];
const SELECTED: [u8; 4] = [255, 250, 225, 255];
/// The colours of the selection's first and second corner.
const CORNERS: [[u8; 4]; 2] = [[255, 180, 30, 255], [50, 220, 255, 255]];

/// `Pane` in `pane.wgsl`: one face of a box, relative to the eye.
#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
pub(crate) struct Pane {
    low: Vec3,
    high: Vec3,
    range: f32,
    /// For a wall, 1 as it grows and -1 as it shrinks. For a box, how strongly it is filled.
    style: f32,
    face: u32,
    colour: [u8; 4],
}

/// The border's walls, and then the faces of the selection.
pub(crate) fn panes(scene: &Scene<'_>, view: &View, range: f32) -> [Vec<Pane>; 2] {
    let walls =
        scene.border.iter().flat_map(|walls| wall_panes(walls, view, range.min(BORDER_RANGE)));
    let selected = scene.selected.region().map(|region| (region, SELECTED, 0.05));
    let corners = scene.selected.corners.into_iter().zip(CORNERS);
    let corners = corners.filter_map(|(pos, colour)| Some((Region::at(pos?), colour, 0.35)));
    let outlines = scene.outlines.iter().map(
        |&loam_protocol::Outline { corners: [from, to], colour: [red, green, blue] }| {
            (Region::between(from, to), [red, green, blue, SELECTED[3]], 0.05)
        },
    );
    let boxes =
        selected.into_iter().chain(corners).chain(outlines).flat_map(|(region, colour, fill)| {
            let corners = [region.min().centre() - 0.5, region.max().centre() + 0.5];
            faces(corners, view, range).map(move |pane| Pane { colour, style: fill, ..pane })
        });
    [walls.collect(), boxes.collect()]
}

fn wall_panes(walls: &Walls, view: &View, range: f32) -> impl Iterator<Item = Pane> + use<> {
    let (colour, style) = match walls.goal - walls.radius {
        way if way > 0.0 => (GROWING, 1.0),
        way if way < 0.0 => (SHRINKING, -1.0),
        _ => (STILL, 0.0),
    };
    let centre = DVec3::new(walls.centre.x, 0.0, walls.centre.y);
    let reach = DVec3::new(walls.radius, Region::WORLD.max().centre().y * 2.0, walls.radius);
    faces([centre - reach, centre + reach], view, range).map(move |pane| Pane {
        colour,
        style,
        ..pane
    })
}

/// The box's faces that are in range. A large box is cut off beyond that, where nothing of it shows.
fn faces(corners: [DVec3; 2], view: &View, range: f32) -> impl Iterator<Item = Pane> + use<> {
    let [low, high] =
        corners.map(|corner| view.relative(corner).clamp(Vec3::splat(-range), Vec3::splat(range)));
    let is_in_range = move |face: &Face| {
        let corner = if face.is_positive() { high } else { low };
        corner[face.axis()].abs() < range && low.cmplt(high).all()
    };
    let pane = move |face| Pane { low, high, range, style: 0.0, face: face as u32, colour: [0; 4] };
    Face::ALL.into_iter().filter(is_in_range).map(pane)
}
