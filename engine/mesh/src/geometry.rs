//! The quads of each shape, relative to the centre of its node.

use glam::{Quat, Vec2, Vec3};
use loam_voxel::{Face, Faces, NodeBox, Rotation};

use crate::quad::face_axes;

/// One quad of a shape. Corners run clockwise from the top left, seen from outside.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct ShapeQuad {
    pub corners: [Vec3; 4],
    /// (0, 0) is the top left of the tile and (1, 1) its bottom right. It repeats beyond them.
    pub uv: [Vec2; 4],
    /// The direction whose shade the quad takes, and the face that is nearest to that.
    pub normal: Vec3,
    pub facing: Face,
    /// Which of the node's tiles the quad shows.
    pub tile: u8,
    pub two_sided: bool,
    /// Whether the quad lies in the side of its node, where an opaque neighbour hides it.
    pub(crate) flush: bool,
}

const WHOLE_TILE: [Vec2; 4] = [Vec2::ZERO, Vec2::X, Vec2::ONE, Vec2::Y];
const PIXEL: f32 = 1.0 / 16.0;

impl ShapeQuad {
    pub(crate) fn sheet(corners: [Vec3; 4], tile: Face) -> Self {
        Self {
            corners,
            uv: WHOLE_TILE,
            normal: Vec3::Y,
            facing: Face::Up,
            tile: tile as u8,
            two_sided: true,
            flush: false,
        }
    }

    /// Rotates the quad, and its texture with it.
    pub(crate) fn turned(self, rotation: Rotation) -> Self {
        let corners = self.corners.map(|corner| rotation.point(corner));
        Self {
            corners,
            normal: rotation.point(self.normal),
            facing: rotation.face(self.facing),
            ..self
        }
    }
}

/// The faces of a box, each showing the part of its tile that it covers. Those without area are
/// left out.
pub fn box_quads(part: NodeBox) -> impl Iterator<Item = ShapeQuad> {
    let (centre, half) = ((part.min + part.max) / 2.0, (part.max - part.min) / 2.0);
    Face::ALL.into_iter().filter_map(move |face| {
        let (right, down) = face_axes(face);
        let (right, down, out) = (right.as_vec3(), down.as_vec3(), face.normal().as_vec3());
        let corners = WHOLE_TILE
            .map(|uv| uv * 2.0 - 1.0)
            .map(|sign| centre + (out + right * sign.x + down * sign.y) * half);
        let uv = corners.map(|corner| Vec2::new(corner.dot(right), corner.dot(down)) + 0.5);
        let flush = (corners[0].dot(out) - 0.5).abs() < 1e-4
            && uv.iter().all(|uv| (*uv - 0.5).abs().max_element() < 0.501);
        let quad = ShapeQuad {
            corners,
            uv,
            normal: out,
            facing: face,
            tile: face as u8,
            two_sided: false,
            flush,
        };
        (uv[2] - uv[0]).cmpgt(Vec2::ZERO).all().then_some(quad)
    })
}

pub(crate) fn plant() -> Vec<ShapeQuad> {
    let reach = 0.5 * std::f32::consts::FRAC_1_SQRT_2;
    let sheet = |z: f32| {
        let corner =
            |uv: Vec2| Vec3::new(reach, 0.0, z) * (uv.x * 2.0 - 1.0) + Vec3::Y * (0.5 - uv.y);
        ShapeQuad::sheet(WHOLE_TILE.map(corner), Face::Up)
    };
    vec![sheet(reach), sheet(-reach)]
}

/// A torch. Its first quad is the top of the stick, where the flame's halo goes. A wall is to the
/// north.
pub(crate) fn torch(mount: Face) -> Vec<ShapeQuad> {
    let stick = NodeBox::from([7.0, 0.0, 7.0, 9.0, 10.0, 9.0]);
    let end = |quad: ShapeQuad, row: f32| ShapeQuad {
        uv: WHOLE_TILE.map(|uv| (Vec2::new(7.0, row) + uv * 2.0) * PIXEL),
        ..quad
    };
    let mut quads: Vec<_> = box_quads(stick)
        .map(|quad| match quad.facing {
            Face::Up => end(quad, 6.0),
            Face::Down => end(quad, 14.0),
            _ => quad,
        })
        .collect();
    // The flame is two crossed sheets of the rows above the stick.
    let uv = WHOLE_TILE.map(|uv| (Vec2::new(4.0, 0.0) + uv * Vec2::new(8.0, 6.0)) * PIXEL);
    for across in [Vec3::X, Vec3::Z] {
        let corners = uv.map(|uv| across * (uv.x - 0.5) + Vec3::Y * (0.5 - uv.y));
        quads.push(ShapeQuad { uv, ..ShapeQuad::sheet(corners, Face::Up) });
    }
    let foot = Vec3::NEG_Y / 2.0;
    let place = |corner: Vec3| match mount {
        Face::Down => corner,
        Face::Up => Vec3::new(-corner.x, -corner.y, corner.z),
        _ => Quat::from_rotation_x(-0.4) * (corner - foot) + Vec3::new(0.0, -0.3, 0.5),
    };
    let placed = |quad: ShapeQuad| ShapeQuad {
        corners: quad.corners.map(place),
        tile: 0,
        // Hanging upside down swaps the sides that the shader would cull.
        two_sided: quad.two_sided || mount != Face::Down,
        flush: false,
        ..quad
    };
    quads.into_iter().map(placed).collect()
}

/// A flat rail. Before rotation, the straight tile runs north to south, the curve joins south and
/// east, and the junction joins north, south and east.
pub(crate) fn rail(joined: Faces) -> ShapeQuad {
    use Face::{East, North, South, West};
    let tiles: [&[Face]; 4] =
        [&[North, South], &[South, East], &[North, South, East], &[North, South, East, West]];
    let turned =
        (0..4).flat_map(|tile| (0..4).map(move |turns| (tile, Rotation::from_facedir(turns))));
    let fits = |&(tile, rotation): &(usize, Rotation)| {
        joined.iter().all(|side| tiles[tile].iter().any(|&end| rotation.face(end) == side))
    };
    let (tile, rotation) = turned.into_iter().find(fits).unwrap_or((3, Rotation::NONE));
    rail_sheet(Face::ALL[tile], 0.0).turned(rotation)
}

/// A rail whose north end lies `rise` higher.
pub(crate) fn rail_sheet(tile: Face, rise: f32) -> ShapeQuad {
    let corner =
        |uv: Vec2| Vec3::new(uv.x - 0.5, PIXEL / 2.0 - 0.5 + rise * (1.0 - uv.y), 0.5 - uv.y);
    ShapeQuad::sheet(WHOLE_TILE.map(corner), tile)
}

/// Part of a wire: either the part that climbs one of the four sides, or all that lies on the
/// ground.
pub(crate) fn wire(climbs: Option<u8>, arms: Faces) -> Vec<ShapeQuad> {
    let part = |sixteenths: [f32; 6], turns| {
        NodeBox::from(sixteenths).turned(Rotation::from_facedir(turns))
    };
    let arms = (0..).zip(Face::SIDES).filter(|&(_, side)| arms.contains(side));
    let flat = arms.map(|(turns, _)| part([7.0, 0.0, 10.0, 9.0, 1.0, 16.0], turns));
    let boxes = match climbs {
        Some(turns) => vec![part([7.0, 1.0, 15.0, 9.0, 17.0, 16.0], turns & 3)],
        None => flat.chain([part([6.0, 0.0, 6.0, 10.0, 1.25, 10.0], 0)]).collect(),
    };
    boxes.into_iter().flat_map(box_quads).collect()
}
