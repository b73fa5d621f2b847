//! The shape of each of Luanti's drawtypes.

use std::sync::Arc;

use glam::{Quat, Vec3, vec3};
use loam_voxel::{
    Condition, Face, Faces, Geometry, NodeBox, NodeDef, Param2Kind, Part, Parts, Rotation, Shape,
    Sheet,
};

use super::nodes::NodeLook;

/// The tile that follows those of the faces.
const SPECIAL_TILE: u8 = 6;
const PIXEL: f32 = 1.0 / 16.0;
const ALWAYS: Condition =
    Condition { mask: 0, param2: [0; 2], joined: Faces::NONE, free: Faces::NONE };

/// `node_box` is the shape of the definition's field of that name.
pub(super) fn shape(look: &NodeLook, def: &NodeDef, node_box: Shape) -> Shape {
    let (scale, is_mounted) = (look.scale.clamp(0.0, 16.0), def.param2 == Param2Kind::Standing);
    let parts = match look.drawtype.as_str() {
        "airlike" => return Shape::Empty,
        "liquid" | "flowingliquid" => return Shape::Liquid,
        "allfaces" | "allfaces_optional" if scale == 1.0 => return Shape::Leaves,
        "allfaces" | "allfaces_optional" => stretched_cube(scale),
        "raillike" => return Shape::Rail,
        "nodebox" => {
            return match node_box {
                Shape::Cube => Shape::Boxes(vec![scaled(NodeBox::FULL, scale)]),
                Shape::Boxes(boxes) => {
                    Shape::Boxes(boxes.into_iter().map(|it| scaled(it, scale)).collect())
                }
                other => other,
            };
        }
        "mesh" => {
            let geometry = Geometry::Mesh {
                file: look.mesh.clone().unwrap_or_default(),
                scale,
                is_two_sided: look.is_two_sided(),
            };
            vec![Part { geometry, ..Part::default() }]
        }
        "plantlike" => plant(look, scale, 0),
        "plantlike_rooted" => plant(look, scale, SPECIAL_TILE),
        "torchlike" => torch(scale, is_mounted),
        "signlike" => sign(scale, is_mounted),
        "firelike" => fire(scale),
        "fencelike" => fence(),
        "glasslike_framed" => framed_glass(look),
        _ => return Shape::Cube,
    };
    Shape::Parts(Arc::new(Parts {
        parts,
        joins: look.joins.clone(),
        joins_cubes: false,
        has_cube: look.drawtype == "plantlike_rooted",
    }))
}

fn scaled(part: NodeBox, scale: f32) -> NodeBox {
    NodeBox { min: part.min * scale, max: part.max * scale }
}

trait Moved {
    fn map(self, place: impl Fn(Vec3) -> Vec3) -> Self;

    /// Anticlockwise, seen from above.
    fn turned(self, degrees: f32) -> Self
    where
        Self: Sized,
    {
        self.map(|it| Quat::from_rotation_y(-degrees.to_radians()) * it)
    }
}

impl Moved for Sheet {
    fn map(self, place: impl Fn(Vec3) -> Vec3) -> Self {
        Self { corners: self.corners.map(|it| place(it.into()).into()), ..self }
    }
}

/// A sheet that stands on the node's floor, and faces south.
fn upright(width: f32, height: f32, tile: u8) -> Sheet {
    let corners = [[-1.0, 1.0], [1.0, 1.0], [1.0, 0.0], [-1.0, 0.0]]
        .map(|[x, y]| [x * width / 2.0, y * height - 0.5, 0.0]);
    Sheet { corners, tile, share: 1.0 }
}

fn by_param2(mask: u8, param2: [u8; 2]) -> Condition {
    Condition { mask, param2, ..ALWAYS }
}

/// A rooted plant grows from the top of its node.
fn plant(look: &NodeLook, scale: f32, tile: u8) -> Vec<Part> {
    let foliage = |when, sheets: Vec<Sheet>, rise: f32, is_scattered| {
        let sheets = sheets
            .into_iter()
            .map(|sheet| sheet.map(|it| it + Vec3::Y * (rise + f32::from(tile == SPECIAL_TILE))))
            .collect();
        Part { when, geometry: Geometry::Foliage { sheets, is_scattered }, is_fixed: false }
    };
    let around =
        |sheet: Sheet, angles: &[f32]| Vec::from_iter(angles.iter().map(|&it| sheet.turned(it)));
    let (whole, cross) = (upright(scale, scale, tile), [45.0, -45.0]);
    match look.paramtype2.as_str() {
        "meshoptions" => {
            Vec::from_iter((0..32).filter(|options| options & 7 < 5).map(|options: u8| {
                let scale = scale * if options & 16 == 0 { 1.0 } else { 1.41 };
                let (sheet, sides) = (upright(scale, scale, tile), [0.0, 90.0, 180.0, 270.0]);
                let sheets = match options & 7 {
                    0 => around(sheet, &cross),
                    1 => around(sheet, &sides[..2]),
                    2 => around(sheet, &[0.0, 120.0, 240.0]),
                    3 => around(sheet.map(|it| it + Vec3::Z / 4.0), &sides),
                    _ => around(
                        sheet.map(|it| it.with_z(-0.5 * (it.y + 0.5) / scale.max(0.01))),
                        &sides,
                    ),
                };
                foliage(by_param2(31, [options; 2]), sheets, 0.0, options & 8 != 0)
            }))
        }
        // Each whole node of it is a part, and so is each quarter that may be left at the top.
        "leveled" => Vec::from_iter(
            (0..16).flat_map(|node: u8| (1..=4).map(move |quarters: u8| (node, quarters))).map(
                |(node, quarters)| {
                    let (least, share) =
                        ((node * 16).saturating_add(quarters * 4) - 3, f32::from(quarters) / 4.0);
                    let when = by_param2(255, [least, if quarters == 4 { 255 } else { least + 3 }]);
                    foliage(
                        when,
                        around(Sheet { share, ..upright(scale, scale * share, tile) }, &cross),
                        f32::from(node) * scale,
                        false,
                    )
                },
            ),
        ),
        _ => vec![foliage(ALWAYS, around(whole, &cross), 0.0, false)],
    }
}

fn torch(scale: f32, is_mounted: bool) -> Vec<Part> {
    let sheet = |mount: u8| match mount {
        0 | 6 => upright(scale, scale, 1)
            .map(|it| it + Vec3::Y * (1.0 - scale))
            .turned(if mount == 0 { -45.0 } else { 45.0 }),
        1 | 7 => upright(scale, scale, 0).turned(if mount == 1 { 45.0 } else { -45.0 }),
        _ => upright(scale, scale, 2)
            .map(|it| it + vec3(0.5, 0.5, 0.0) * (1.0 - scale))
            .turned([0.0, 180.0, 90.0, -90.0][usize::from(mount - 2)]),
    };
    let part =
        |when, mount| Part { when, geometry: Geometry::Sheets(vec![sheet(mount)]), is_fixed: true };
    if is_mounted {
        (0..8).map(|mount| part(by_param2(7, [mount; 2]), mount)).collect()
    } else {
        vec![part(ALWAYS, 1)]
    }
}

/// On a floor or a ceiling its top points east.
fn sign(scale: f32, is_mounted: bool) -> Vec<Part> {
    let lying =
        upright(scale, scale, 0).map(|it| vec3(it.x, PIXEL - 0.5, it.y + 0.5 - scale / 2.0));
    let part =
        |when, sheet| Part { when, geometry: Geometry::Sheets(vec![sheet]), is_fixed: !is_mounted };
    if !is_mounted {
        return vec![part(ALWAYS, lying.turned(-90.0))];
    }
    [([0, 0], 90.0), ([1, 1], -90.0), ([2, 5], 0.0), ([6, 6], 90.0), ([7, 7], -90.0)]
        .map(|(mounts, degrees)| part(by_param2(7, mounts), lying.turned(degrees)))
        .into()
}

/// Each side shows its whole tile, where a box would repeat it.
fn stretched_cube(scale: f32) -> Vec<Part> {
    let south = |face: Face| {
        upright(scale, scale, face as u8)
            .map(|it| vec3(it.x, it.y + 0.5 - scale / 2.0, -scale / 2.0))
    };
    let sides = [(Face::South, 0.0), (Face::East, 90.0), (Face::North, 180.0), (Face::West, -90.0)]
        .map(|(face, degrees)| south(face).turned(degrees));
    let ends = [(Face::Up, 1.0), (Face::Down, -1.0)]
        .map(|(face, up)| south(face).map(|it| vec3(it.x, -it.z * up, it.y * up)));
    let geometry = Geometry::Sheets(sides.into_iter().chain(ends).collect());
    vec![Part { geometry, ..Part::default() }]
}

/// Flames stand on the floor, or else climb the walls and lick the ceiling.
fn fire(scale: f32) -> Vec<Part> {
    let (sheet, only) = (upright(scale, scale, 0), |face| Faces::NONE.with(face));
    let leaning = |degrees: f32, shift: Vec3, turns: usize| {
        sheet
            .map(|it| Quat::from_rotation_x(degrees.to_radians()) * it + shift)
            .turned(-90.0 * turns as f32)
    };
    let wall = |turns| leaning(-10.0, Vec3::Z * 0.4, turns);
    let part = |joined, free, sheets| Part {
        when: Condition { joined, free, ..ALWAYS },
        geometry: Geometry::Sheets(sheets),
        is_fixed: true,
    };
    let whole = Vec::from_iter((0..4).map(wall).chain([sheet.turned(45.0), sheet.turned(-45.0)]));
    let by_side = Face::SIDES.into_iter().enumerate().flat_map(|(turns, side)| {
        let ceiling = leaning(70.0, vec3(0.0, 0.3, 0.47), turns);
        [
            part(only(side), only(Face::Down), vec![wall(turns)]),
            part(only(Face::Up), only(Face::Down).with(side), vec![ceiling]),
        ]
    });
    [part(only(Face::Down), Faces::NONE, whole.clone()), part(Faces::NONE, Faces::ALL, whole)]
        .into_iter()
        .chain(by_side)
        .collect()
}

fn fence() -> Vec<Part> {
    let part = |joined, boxes| Part {
        when: Condition { joined, ..ALWAYS },
        geometry: Geometry::TiledBoxes { boxes, tile: 0 },
        is_fixed: true,
    };
    let bars = (0..).zip(Face::SIDES).map(|(turns, side)| {
        let bar = |y: f32| {
            NodeBox::from([7.2, y - 0.8, 10.0, 8.8, y + 0.8, 16.0])
                .turned(Rotation::from_facedir(turns))
        };
        part(Faces::NONE.with(side), vec![bar(4.0), bar(12.0)])
    });
    bars.chain([part(Faces::NONE, vec![[6.0, 0.0, 6.0, 10.0, 16.0, 10.0].into()])]).collect()
}

/// A pane on each side that is not joined, and a bar on each edge between two such.
fn framed_glass(look: &NodeLook) -> Vec<Part> {
    let part = |when, boxes, tile| Part {
        when,
        geometry: Geometry::TiledBoxes { boxes, tile },
        is_fixed: true,
    };
    // The part of the node that lies within `depth` of each of `sides`.
    let near = |sides: &[Face], [outer, inner]: [f32; 2]| {
        sides.iter().fold(NodeBox::FULL, |mut part, side| {
            let [a, b] = [outer, inner]
                .map(|depth| (0.5 - depth) * if side.is_positive() { 1.0 } else { -1.0 });
            (part.min[side.axis()], part.max[side.axis()]) = (a.min(b), a.max(b));
            part
        })
    };
    let free = |sides: &[Face]| Condition { free: sides.iter().copied().collect(), ..ALWAYS };
    let panes = Face::ALL.map(|side| part(free(&[side]), vec![near(&[side], [0.003; 2])], 1));
    let pairs = Face::ALL
        .into_iter()
        .flat_map(|a| Face::ALL.map(|b| [a, b]))
        .filter(|[a, b]| a.axis() < b.axis());
    let edges = pairs.map(|sides| part(free(&sides), vec![near(&sides, [0.0, PIXEL])], 0));
    let levels = if look.paramtype2 == "glasslikeliquidlevel" && look.has_special_tile() {
        1..64
    } else {
        0..0
    };
    let liquid = levels.map(|level: u8| {
        let inside = scaled(NodeBox::FULL, 0.98);
        part(
            by_param2(63, [level; 2]),
            vec![NodeBox {
                max: inside.max.with_y(f32::from(level) / 63.0 * 0.98 - 0.49),
                ..inside
            }],
            SPECIAL_TILE,
        )
    });
    panes.into_iter().chain(edges).chain(liquid).collect()
}
