//! What a node shows of its metadata: a sign's text, and the item in a frame or a pot.
//!
//! An entity does the showing. It holds nothing: it follows its node, and is made again if it is lost.

use std::sync::Arc;

use glam::{DVec3, Quat, Vec3};
use loam_items::Stack;
use loam_physics::{Flight, Look};
use loam_protocol::{
    EntityId, Figure, Posture, TEXT_PICTURE, Text, Visual, VisualModel, VisualShape,
};
use loam_sim::{Entity, World};
use loam_voxel::{Face, NodeBox, NodePos};

use super::{kinds::NodeKinds, signs, stations};
use crate::{
    content::Behaviour,
    items::drops,
    util::{WorldExt, full_name, short_name},
};

pub(crate) const KIND: &str = "node_display";
const THINK_PERIOD: u8 = 40;

struct Display {
    /// From the middle of the node.
    offset: Vec3,
    look: Look,
    figure: Figure,
}

/// Makes a lost display again. That searches the block, so where there are many each is looked at more seldom.
pub(crate) fn check(nodes: &NodeKinds, world: &mut World, pos: NodePos) {
    let crowd = world.entities().crowd_near(pos.centre(), 0.0);
    if world.metadata(pos).is_some() && world.rng.usize(..=crowd / 16) == 0 {
        refresh(nodes, world, pos);
    }
}

fn is_of(entity: &Entity, pos: NodePos) -> bool {
    NodePos::containing(entity.body.position) == pos && short_name(&entity.kind) == KIND
}

/// Brings what the node shows up to date.
pub(crate) fn refresh(nodes: &NodeKinds, world: &mut World, pos: NodePos) {
    let old =
        world.entities().in_block(pos.block()).find(|(_, it)| is_of(it, pos)).map(|(id, _)| id);
    if let Some(id) = old {
        think(nodes, world, id);
    } else if let Some(Display { offset, look, figure }) = display(nodes, world, pos) {
        let mut entity = Entity::new(full_name(KIND), figure, pos.centre() + offset.as_dvec3());
        (entity.look, entity.body.flight, entity.think_period) =
            (look, Flight::ThroughNodes, THINK_PERIOD);
        _ = world.entities_mut().spawn(entity);
    }
}

pub(crate) fn think(nodes: &NodeKinds, world: &mut World, id: EntityId) {
    let Some(entity) = world.entities().get(id) else { return };
    let pos = NodePos::containing(entity.body.position);
    match display(nodes, world, pos) {
        None => _ = world.entities_mut().remove(id),
        Some(Display { offset, look, figure }) => {
            let position = pos.centre() + offset.as_dvec3();
            if figure != entity.appearance.figure
                || !position.abs_diff_eq(entity.body.position, 0.01)
            {
                world.entities_mut().update(id, |it| {
                    (it.body.position, it.look, it.restyle().figure) = (position, look, figure)
                });
            }
        }
    }
}

/// Puts one of what the player holds into a frame or a pot, or takes out what is there.
pub(crate) fn exchange(nodes: &NodeKinds, world: &mut World, player: EntityId, pos: NodePos) {
    let (old, held) = (
        stations::item(world, pos).cloned(),
        world.player(player).and_then(|it| it.held().cloned()),
    );
    let is_plant = |it: &Stack| {
        ["plant", "sapling", "pottable"]
            .iter()
            .any(|group| world.registry.items.rating(it.kind(), group) > 0)
    };
    let new =
        held.filter(|it| old.is_none() && (is_plant(it) || !nodes.is(world, pos, Behaviour::Pot)));
    if old.is_none() && new.is_none() {
        return world.hint(
            player,
            Text::key(if nodes.is(world, pos, Behaviour::Pot) {
                "pot-empty"
            } else {
                "frame-empty"
            }),
        );
    }
    let Some(metadata) = world.metadata_mut(pos) else { return };
    stations::LISTS.iter().for_each(|&(list, slots)| metadata.inventory.ensure_list(list, slots));
    stations::set_item(world, pos, new.map(|it| Stack { count: 1, ..it }));
    match old {
        Some(stack) => drops::hand_to(world, player, stack),
        None => drops::use_up_held(world, player),
    }
    world.sound_at("place_wood", pos.centre() + DVec3::Y * 0.2);
    refresh(nodes, world, pos);
}

fn display(nodes: &NodeKinds, world: &World, pos: NodePos) -> Option<Display> {
    // Only its name is sent: what a book says or a box holds is not for passers-by.
    let item = |scale| {
        let shape = VisualShape::Item {
            stack: Stack::new(&stations::item(world, pos)?.name, 1),
            is_held: false,
        };
        Some(VisualModel { shape, scale: Vec3::splat(scale), ..VisualModel::default() })
    };
    let (offset, look, tilt, model) = match nodes.at(world, pos).behaviour {
        Behaviour::Sign => {
            let (middle, model) = lettering(world, pos)?;
            (middle, Look::default(), Quat::IDENTITY, model)
        }
        Behaviour::Pot => (Vec3::Y * 0.2, Look::new(0.6, 0.0), Quat::IDENTITY, item(0.5)?),
        Behaviour::Frame => {
            let wall = world.terrain().def_at(pos).mount(world.node(pos).param2);
            let tilt = Quat::from_rotation_x(-std::f32::consts::FRAC_PI_2 * wall.normal().y as f32);
            let ahead = if wall.axis() == 1 { Face::North } else { wall };
            (
                wall.normal().as_vec3() * 0.42,
                Look::towards(ahead.normal().as_vec3()),
                tilt,
                item(0.42)?,
            )
        }
        _ => return None,
    };
    let posture = Arc::new(Posture { tilt, ..Posture::default() });
    let figure =
        Figure::Visual(Arc::new(Visual { model: Arc::new(model), posture, viewers: None }));
    Some(Display { offset, look, figure })
}

/// A box of text that lies in the sign's board, and comes just out of its two sides.
fn lettering(world: &World, pos: NodePos) -> Option<(Vec3, VisualModel)> {
    let text = Some(signs::text(world, pos)).filter(|it| !it.is_empty())?;
    let mut boxes = Vec::<NodeBox>::new();
    world.terrain().selection_boxes(pos, |part| boxes.push(part));
    let volume = |it: &NodeBox| (it.max - it.min).element_product();
    let board = boxes.into_iter().max_by(|a, b| volume(a).total_cmp(&volume(b)))?;
    let size = board.max - board.min;
    let scale = Vec3::select(size.cmpeq(Vec3::splat(size.min_element())), size + 0.02, size * 0.92);
    let textures = vec![format!("{TEXT_PICTURE}{}", String::from_iter(text.chars().take(256)))];
    Some((
        board.min.midpoint(board.max),
        VisualModel { shape: VisualShape::Cube, textures, scale, ..VisualModel::default() },
    ))
}
