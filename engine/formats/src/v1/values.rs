//! Values that worlds, structures and replays share.

use glam::{DVec2, DVec3, IVec3, Vec2, Vec3};
use loam_items as items;
use loam_physics as physics;
use loam_protocol as protocol;
use loam_voxel::{self as voxel, BlockPos, ContentId, LocalPos, NodePos, Region};

use crate::{Frozen, frozen, stored_as, v2};

pub type Look = (u16, i16);
pub type Fields = Vec<(String, Vec<u8>)>;
pub type Inventory = Vec<(String, Vec<Option<Stack>>)>;

stored_as! {
    Vec2 as [f32; 2]: Vec2::to_array, Vec2::from;
    Vec3 as [f32; 3]: Vec3::to_array, Vec3::from;
    DVec2 as [f64; 2]: DVec2::to_array, DVec2::from;
    DVec3 as [f64; 3]: DVec3::to_array, DVec3::from;
    IVec3 as [i32; 3]: IVec3::to_array, IVec3::from;
    NodePos as [i32; 3]: |pos| pos.0.into(), |pos| NodePos(pos.into());
    BlockPos as [i32; 3]: |pos| pos.0.into(), |pos| BlockPos(pos.into());
    LocalPos as u16: |pos| pos.index() as u16, LocalPos::from;
    Region as [[i32; 3]; 2]:
        |region| Frozen::freeze(&[region.min(), region.max()]),
        |[min, max]| Region::between(min.thaw(), max.thaw());
    physics::Look as Look: |look| look.to_units(), physics::Look::from_units;
    ContentId as u16: |id| id.0, ContentId;
    voxel::NameTable as Vec<String>: |table| table.names().to_vec(), voxel::NameTable::from_names;
    protocol::Privileges as u16: |it| it.bits(), protocol::Privileges::from_bits_retain;
    items::Inventory as Inventory:
        |inventory| {
            let slots = |list: &[items::Slot]| list.iter().map(Frozen::freeze).collect();
            inventory.lists().map(|(name, list)| (name.to_owned(), slots(list))).collect()
        },
        |lists| items::Inventory::from_lists(lists.thaw());
}

frozen! {
    struct Node = voxel::Node { content: u16, param2: u8 }
    struct Stack = items::Stack { name: String, count: u16, wear: u16, fields: Fields }

    struct Ride = physics::Ride { gear: Gear, speed: f32, seat: f32 }
    enum Gear = physics::Gear { Hull, Wheels, Legs }

    struct Appearance = protocol::Appearance {
        figure: Figure,
        name_tag: Option<String>,
        held: Option<String>,
        scale: f32,
        size: Option<[f32; 2]>,
        mount: Option<Box<Mount>>,
    }
    struct Mount = protocol::Mount { figure: Figure, ride: Ride }
    enum Figure = protocol::Figure {
        Hidden,
        Model { model: String, texture: String },
        Item(name: String),
        Node(content: u16),
        Visual(visual: Box<v2::Visual>),
    }

    enum Text = protocol::Text { Plain(text: String), Key(key: String, args: Vec<(String, Arg)>), Coloured(spans: Vec<v2::Span>) }
    enum Arg = protocol::Arg { Plain(text: String), Number(number: i64), Key(key: String) }
}
