//! How a node's definition says that it looks: its tiles, palette and boxes.

use std::{collections::BTreeMap, sync::Arc};

use glam::Vec3;
use loam_media::{Recipe, Step};
use loam_protocol::Colour;
use loam_voxel::{
    Animation, Blend, Colouring, Condition, Face, Faces, Geometry, NodeBox, NodeDef, Palette,
    Param2Kind, Part, Parts, Placement, Rotation, Shape, Tile,
};
use serde::Deserialize;

use super::{
    colour::opaque,
    drawtypes,
    texture::{picture_name, recipe},
};

/// Further boxes of a list are left out.
const BOXES_MAX: usize = 64;
const REACH_MAX: f32 = 8.0;
/// The sides of a connected box, in the order of [`Face::ALL`].
const SIDE_NAMES: [&str; 6] = ["top", "bottom", "right", "left", "back", "front"];

/// From `lua/server/definitions.lua`.
#[derive(Deserialize)]
pub(crate) struct NodeLook {
    pub(super) drawtype: String,
    pub(super) paramtype2: String,
    tiles: Vec<TileLook>,
    overlays: Vec<TileLook>,
    specials: Vec<TileLook>,
    colour: Option<Colour>,
    palette: Option<String>,
    node_box: Option<BoxLook>,
    selection_box: Option<BoxLook>,
    collision_box: Option<BoxLook>,
    pub(super) scale: f32,
    pub(super) mesh: Option<String>,
    level: u8,
    /// The group of the nodes that it connects to.
    pub(super) joins: Option<String>,
}

#[derive(Clone, Default, Deserialize)]
#[serde(default)]
pub(crate) struct TileLook {
    name: String,
    colour: Option<Colour>,
    /// For an item: a palette with an index, and a picture that takes no colour.
    palette: Option<(String, u8)>,
    overlay: Option<String>,
    /// One of the steps that cut frames.
    frames: Option<Step>,
    loop_ms: u32,
    span: u8,
    is_two_sided: bool,
}

#[derive(Deserialize)]
struct BoxLook {
    kind: String,
    boxes: BTreeMap<String, Vec<[f32; 6]>>,
}

impl TileLook {
    /// `colour` serves if it has none of its own.
    fn recipe(&self, colour: Option<Colour>) -> Recipe {
        let colour =
            self.colour.or(colour).map(opaque).filter(|&it| it != [255; 3]).map(Step::Multiply);
        let palette =
            self.palette.as_ref().map(|(name, index)| Step::Palette(recipe(name), *index));
        let overlay = self.overlay.as_deref().map(|it| Step::Over(recipe(it)));
        self.frames
            .clone()
            .into_iter()
            .chain(palette.or(colour))
            .chain(overlay)
            .fold(recipe(&self.name), Recipe::then)
    }

    pub(crate) fn picture_name(&self) -> String {
        self.recipe(None).to_name()
    }
}

impl NodeLook {
    /// Fills in all that concerns the look and the boxes.
    pub(crate) fn apply(&self, def: &mut NodeDef) {
        let shift = match self.paramtype2.as_str() {
            "color" => Some(0),
            "color4dir" => Some(2),
            "colorwallmounted" => Some(3),
            "colorfacedir" | "colordegrotate" => Some(5),
            _ => None,
        };
        let item_colour = self.colour.map_or([255; 3], opaque);
        def.palette = shift.zip(self.palette.as_deref()).map(|(shift, name)| Palette {
            texture: picture_name(name),
            shift,
            item_colour,
        });
        def.param2 = match self.paramtype2.as_str() {
            "facedir" | "colorfacedir" => Param2Kind::Facedir,
            "4dir" | "color4dir" => Param2Kind::FourDir,
            "wallmounted" | "colorwallmounted" => Param2Kind::Standing,
            "flowingliquid" => Param2Kind::FlowingLiquid,
            "degrotate" => Param2Kind::Angle,
            "colordegrotate" => Param2Kind::CoarseAngle,
            _ => Param2Kind::None,
        };
        def.placement = Placement::Facing;
        def.tiles = self.tiles(def);
        let boxes =
            |look: &Option<BoxLook>| look.as_ref().map_or(Shape::Cube, |it| self.boxes(it, def));
        let (drawn, selection) = (boxes(&self.node_box), boxes(&self.selection_box));
        let collision =
            if self.collision_box.is_some() { boxes(&self.collision_box) } else { drawn.clone() };
        def.shape = drawtypes::shape(self, def, drawn);
        let is_whole = matches!(def.shape, Shape::Cube | Shape::Leaves | Shape::Liquid);
        let differing = |shape: Shape| {
            Some(shape).filter(|it| *it != def.shape && !(is_whole && *it == Shape::Cube))
        };
        (def.selection, def.collision) = (
            differing(selection).filter(|_| def.pointable),
            differing(collision).filter(|_| def.solid),
        );
    }

    pub(super) fn is_two_sided(&self) -> bool {
        self.tiles.iter().any(|tile| tile.is_two_sided)
    }

    pub(super) fn has_special_tile(&self) -> bool {
        !self.specials.is_empty()
    }

    fn tiles(&self, def: &NodeDef) -> Vec<Tile> {
        let pick = |tiles: &[TileLook], index: usize| {
            tiles.get(index).or(tiles.last()).filter(|it| !it.name.is_empty()).cloned()
        };
        let tile = |base: Option<TileLook>, overlay| {
            self.tile(
                &base.unwrap_or_else(|| TileLook {
                    name: "no_texture.png".to_owned(),
                    ..TileLook::default()
                }),
                overlay,
                def,
            )
        };
        let face = |index| tile(pick(&self.tiles, index), pick(&self.overlays, index));
        match self.drawtype.as_str() {
            "airlike" => Vec::new(),
            "flowingliquid" if self.has_special_tile() => {
                [0, 0, 1].map(|index| tile(pick(&self.specials, index), None)).into()
            }
            "plantlike_rooted" | "glasslike_framed" if self.has_special_tile() => {
                (0..6).map(face).chain([tile(pick(&self.specials, 0), None)]).collect()
            }
            "glasslike" | "glasslike_framed_optional" | "allfaces_optional" => vec![face(0)],
            _ => (0..self.tiles.len().max(self.overlays.len()).clamp(1, 6)).map(face).collect(),
        }
    }

    /// The two layers become one picture, which marks the pixels that do not take the palette's colour.
    fn tile(&self, base: &TileLook, overlay: Option<TileLook>, def: &NodeDef) -> Tile {
        let fixed = self.colour.filter(|_| def.palette.is_none());
        let is_coloured = |tile: &TileLook| def.palette.is_some() && tile.colour.is_none();
        let (under, mut colouring) = (
            base.recipe(fixed),
            if is_coloured(base) { Colouring::Whole } else { Colouring::None },
        );
        let picture = match overlay.filter(|it| it.frames.is_some() || base.frames.is_none()) {
            None => under,
            Some(overlay) => {
                let mut top = overlay.recipe(fixed);
                if base.frames.is_none() && overlay.frames.is_some() {
                    top = top.then(Step::FirstFrame);
                }
                let under =
                    if def.blend == Blend::Opaque { under.then(Step::Opaque) } else { under };
                if is_coloured(base) == is_coloured(&overlay) || def.blend == Blend::Translucent {
                    under.then(Step::Over(top))
                } else {
                    colouring = Colouring::Marked;
                    if is_coloured(base) {
                        under.then(Step::OverUncoloured(top))
                    } else {
                        under.then(Step::Uncoloured).then(Step::Over(top))
                    }
                }
            }
        };
        let animation = base.frames.as_ref().map(|_| Animation { frame_ms: u16::MAX });
        Tile {
            texture: picture.to_name(),
            animation,
            loop_ms: base.loop_ms,
            colouring,
            span: base.span,
            ..Tile::default()
        }
    }

    fn boxes(&self, look: &BoxLook, def: &NodeDef) -> Shape {
        let list = |name: &str| {
            Vec::from_iter(look.boxes.get(name).into_iter().flatten().take(BOXES_MAX).map(node_box))
        };
        let part =
            |when, boxes, is_fixed| Part { when, geometry: Geometry::Boxes(boxes), is_fixed };
        let parts = match look.kind.as_str() {
            "fixed" => return Shape::Boxes(list("fixed")),
            "leveled" => {
                let at = |level: u8| {
                    Vec::from_iter(list("fixed").into_iter().take(4).map(|it| NodeBox {
                        max: it.max.with_y(f32::from(level) / 64.0 - 0.5),
                        ..it
                    }))
                };
                if self.paramtype2 != "leveled" {
                    return Shape::Boxes(at(self.level));
                }
                let by_level = |level| {
                    part(
                        Condition { mask: 127, param2: [level; 2], ..Condition::default() },
                        at(if level == 0 { self.level } else { level }),
                        true,
                    )
                };
                (0..128).map(by_level).collect()
            }
            "wallmounted" if def.param2 != Param2Kind::Standing => {
                return Shape::Boxes(list("wall_top"));
            }
            "wallmounted" => Vec::from_iter((0..8).map(|mount: u8| {
                let name = ["wall_top", "wall_bottom", "wall_side"][usize::from(mount % 6).min(2)];
                // `wall_side` is given on the western wall. The node's own rotation turns the tiles, so it is taken out first.
                let (turn, own) = (
                    Rotation::from_facedir([0, 0, 2, 0, 1, 3, 3, 1][usize::from(mount)]),
                    def.rotation(mount),
                );
                let back = Rotation::all().find(|it| {
                    [Face::Up, Face::North].iter().all(|&face| it.face(own.face(face)) == face)
                });
                let boxes = list(name)
                    .into_iter()
                    .map(|it| it.turned(turn).turned(back.unwrap_or(own)))
                    .collect();
                part(
                    Condition { mask: 7, param2: [mount; 2], ..Condition::default() },
                    boxes,
                    false,
                )
            })),
            "connected" => {
                let (always, sides) = (Condition::default(), Face::ALL.into_iter().zip(SIDE_NAMES));
                let by_side = sides.flat_map(|(side, name)| {
                    let side = Faces::NONE.with(side);
                    [
                        (format!("connect_{name}"), Condition { joined: side, ..always }),
                        (format!("disconnected_{name}"), Condition { free: side, ..always }),
                    ]
                });
                let others = [
                    ("fixed", Faces::NONE),
                    ("disconnected", Faces::ALL),
                    ("disconnected_sides", Face::SIDES.into_iter().collect()),
                ];
                let all = others
                    .map(|(name, free)| (name.to_owned(), Condition { free, ..always }))
                    .into_iter()
                    .chain(by_side);
                let parts = all
                    .filter(|(name, _)| name == "fixed" || !list(name).is_empty())
                    .map(|(name, when)| part(when, list(&name), true));
                return Shape::Parts(Arc::new(Parts {
                    parts: parts.collect(),
                    joins: self.joins.clone(),
                    ..Parts::default()
                }));
            }
            _ => return Shape::Cube,
        };
        Shape::Parts(Arc::new(Parts { parts, ..Parts::default() }))
    }
}

fn node_box(corners: &[f32; 6]) -> NodeBox {
    let [a, b] = [0, 3].map(|at| {
        Vec3::from_slice(&corners[at..]).clamp(Vec3::splat(-REACH_MAX), Vec3::splat(REACH_MAX))
    });
    // As a client will have it.
    <[f32; 6]>::from(NodeBox { min: a, max: b }).into()
}
