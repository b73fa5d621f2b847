//! The buildings of a village, node by node. A place is to the right, up and back from the middle; the floor is at -1.

use glam::IVec3;

use crate::{
    content::trades::Profession,
    creatures::house::{BED, WALL},
};

pub(super) const BELL: IVec3 = IVec3::new(0, 2, 0);

#[derive(Clone, Copy)]
pub(super) enum Building {
    Home(&'static Profession),
    /// A field of that crop.
    Field(&'static str),
    Stall,
    Tower,
}

/// Turns are quarters, counted from the building's back.
#[derive(Clone, Copy)]
pub(super) enum Piece {
    Plain(&'static str),
    Turned(&'static str, u8),
    /// On the wall at that side of it.
    Mounted(&'static str, u8),
    Crop(&'static str, i32),
}

use Piece::{Crop, Mounted, Plain, Turned};

pub(super) struct Style {
    pub(super) footing: &'static str,
    pub(super) boards: &'static str,
    /// Most of it, and its worn places.
    pub(super) road: [&'static str; 2],
    posts: &'static str,
    walls: &'static str,
    /// Without these, roofs are flat.
    stairs: Option<&'static str>,
    slab: &'static str,
}

const TIMBERED: Style = Style {
    footing: "cobblestone",
    boards: "planks",
    road: ["gravel", "cobblestone"],
    posts: "log",
    walls: "plaster",
    stairs: Some("brick_stairs"),
    slab: "brick_slab",
};

impl Style {
    pub(super) fn of(biome: &str) -> &'static Self {
        match biome {
            "desert" => &Self {
                footing: "sandstone",
                road: ["red_sandstone", "gravel"],
                posts: "red_sandstone",
                walls: "sandstone",
                stairs: None,
                slab: "sandstone_slab",
                ..TIMBERED
            },
            "savanna" => &Self {
                posts: "acacia_log",
                walls: "acacia_planks",
                stairs: Some("thatch_stairs"),
                slab: "thatch_slab",
                ..TIMBERED
            },
            "pine_forest" | "snowy_forest" | "tundra" => &Self {
                posts: "pine_log",
                walls: "pine_planks",
                stairs: Some("stone_brick_stairs"),
                slab: "stone_brick_slab",
                ..TIMBERED
            },
            "meadow" | "birch_wood" => {
                &Self { stairs: Some("thatch_stairs"), slab: "thatch_slab", ..TIMBERED }
            }
            _ => &TIMBERED,
        }
    }
}

impl Building {
    pub(super) fn piece(self, style: &Style, at: IVec3) -> Option<Piece> {
        match self {
            Self::Home(profession) => roof(style, at).or_else(|| home(style, profession, at)),
            Self::Field(crop) => field(style, crop, at),
            Self::Stall => stall(style, at),
            Self::Tower => tower(style, at),
        }
    }
}

/// How many nodes out from the middle, on the longer axis.
fn ring(at: IVec3) -> i32 {
    at.x.abs().max(at.z.abs())
}

fn is_corner(at: IVec3, ring: i32) -> bool {
    at.x.abs() == ring && at.z.abs() == ring
}

fn roof(style: &Style, at: IVec3) -> Option<Piece> {
    let Some(stairs) = style.stairs else {
        return match (at.y, ring(at)) {
            (3, ..=WALL) => Some(Plain(style.posts)),
            (4, WALL) => Some(Plain(if (at.x + at.z) % 2 == 0 { style.walls } else { style.slab })),
            (2, 4) if at.z < -WALL && at.x.abs() <= 1 => Some(Plain("plank_slab")),
            _ => None,
        };
    };
    let height = 7 - at.z.abs();
    Some(match at.y - height {
        ..=1 if (at.x, at.z) == (2, 1) && at.y >= 3 => Plain(style.footing),
        0 if at.z == 0 => Plain(style.slab),
        0 => Turned(stairs, if at.z < 0 { 0 } else { 2 }),
        ..0 if at.y < 3 || ring(at) > WALL => return None,
        ..0 if at.y == 3 && ring(at) == WALL => Plain(style.posts),
        ..0 if at.x.abs() == WALL && (at.y, at.z) == (4, 0) => Plain("glass_pane"),
        ..0 if at.x.abs() == WALL => Plain(style.walls),
        _ => return None,
    })
}

fn home(style: &Style, profession: &Profession, at: IVec3) -> Option<Piece> {
    let is_window = at.y == 1
        && (at.x.abs().min(at.z.abs()) <= 1 && at.z != -WALL || at.x.abs() == 2 && at.z == -WALL);
    Some(match (at.to_array(), ring(at)) {
        ([-1..=1, -1, -4], _) | ([_, -1, _], WALL) => Plain(style.footing),
        ([_, -1, _], ..WALL) => Plain(style.boards),
        ([1, 1, -4], _) => Mounted("torch", 0),
        ([0, 0, -3], _) => Turned("door", 0),
        ([0, 1, -3], _) => Turned("door_top", 0),
        ([_, 0..=2, _], WALL) if is_corner(at, WALL) => Plain(style.posts),
        (_, WALL) if is_window => Plain("glass_pane"),
        ([_, 0..=2, _], WALL) => Plain(style.walls),
        _ if at == BED => Turned("bed", 0),
        _ if at == BED + IVec3::Z => Turned("bed_head", 0),
        ([0, 2, 2], _) => Mounted("torch", 0),
        ([2, 0, 2], _) => Turned("village_chest", 0),
        ([2, 0, 1], _) => Turned(profession.workplace, 1),
        ([-2, 0, -2], _) => Turned("plank_stairs", 3),
        _ => return None,
    })
}

fn field(style: &Style, crop: &'static str, at: IVec3) -> Option<Piece> {
    Some(match (at.y, ring(at)) {
        (-1, WALL) => Plain(style.posts),
        (-1, ..WALL) => Plain(if at.x == 0 { "water_source" } else { "farmland_wet" }),
        (0, ..WALL) if at.x != 0 => Crop(crop, 3 - (at.x * 3 + at.z * at.z).rem_euclid(5) / 2),
        (0, _) if is_corner(at, WALL) => Plain("fence"),
        _ => return None,
    })
}

fn stall(style: &Style, at: IVec3) -> Option<Piece> {
    Some(match (at.to_array(), ring(at)) {
        ([_, -1, _], ..=WALL) => Plain(style.boards),
        ([_, 0..=2, _], _) if is_corner(at, 2) => Plain("fence"),
        ([_, 3, _], ..=2) => Plain(if at.x % 2 == 0 { "red_wool" } else { "white_wool" }),
        ([0, 2, 0], _) => Plain("lamp"),
        ([-1..=1, 0, -2], _) => Plain("plank_slab"),
        ([-1, 0, 2], _) | ([0, 0..=1, 2], _) => Plain("thatch"),
        ([1, 0, 2], _) => Turned("village_chest", 0),
        _ => return None,
    })
}

fn tower(style: &Style, at: IVec3) -> Option<Piece> {
    Some(match (at.to_array(), ring(at)) {
        ([0, 0..=6, 1], _) => Mounted("ladder", 0),
        ([_, -1, _], ..=2) => Plain(style.footing),
        ([0, 0..=1, -2], _) => return None,
        ([0, 3, -2], _) | ([-2 | 2, 3, 0], _) => Plain("glass_pane"),
        ([_, 0..=9, _], _) if is_corner(at, 2) => Plain(style.posts),
        ([_, 0..=5, _], 2) => Plain(style.footing),
        ([0, 6, 2], _) => Plain(style.footing),
        ([_, 6, _], ..=WALL) => Plain(style.boards),
        ([_, 7, _], WALL) => Plain("fence"),
        ([-1, 7, -1], _) => Turned("village_chest", 2),
        ([0, 10, 0], _) => Plain("lamp"),
        ([_, 10, _], ..=WALL) | ([_, 11, _], 0) => Plain(style.slab),
        ([1, 2, 0], _) => Mounted("torch", 1),
        _ => return None,
    })
}

/// A well, under whose roof the bell hangs.
pub(super) fn plaza(style: &Style, at: IVec3) -> Option<Piece> {
    Some(match (at.y, ring(at)) {
        _ if at == BELL => Plain("bell"),
        (-1, _) | (0, 1) => Plain(style.footing),
        (0, 0) => Plain("water_source"),
        (1 | 2, _) if is_corner(at, 1) => Plain("fence"),
        (3, 0) => Plain("lamp"),
        (3, 1) | (4, 0) => Plain(style.slab),
        _ => return None,
    })
}
