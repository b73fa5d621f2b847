//! `select`. A selection changes nothing, so anyone may make one, if only to measure.

use glam::IVec3;
use loam_commands::{ANYONE, Tree};
use loam_protocol::{Corner, Selection, Text};
use loam_voxel::{Face, NodePos};

use crate::{
    building::selection,
    commands::replies::done,
    seam::{Call, Ctx, Handler, Outcome},
};

/// In the order of [`Face::ALL`].
const WAYS: [&str; 6] = ["up", "down", "east", "west", "north", "south"];

pub(super) fn add_to(tree: &mut Tree<Handler>) {
    tree.add(ANYONE, "select", |ctx, _| {
        let unchanged = selection::get(ctx.world);
        done(selection::set(ctx.world, unchanged))
    });
    tree.add(ANYONE, "select <from:position> <to:position>", |ctx, call| {
        done(selection::set(
            ctx.world,
            Selection { corners: [call.optional("from"), call.optional("to")] },
        ))
    });
    tree.add(ANYONE, "select first [pos:position]", |ctx, call| mark(ctx, call, Corner::First));
    tree.add(ANYONE, "select second [pos:position]", |ctx, call| mark(ctx, call, Corner::Second));
    tree.add(
        ANYONE,
        "select grow <nodes:-100000..100000> [way:up|down|north|south|east|west]",
        grow,
    );
    tree.add(
        ANYONE,
        "select shift <nodes:-100000..100000> <way:up|down|north|south|east|west>",
        shift,
    );
    tree.add(ANYONE, "select clear", |ctx, _| {
        done(selection::set(ctx.world, Selection::default()))
    });
}

fn mark(ctx: &mut Ctx, call: &Call, corner: Corner) -> Outcome {
    // Feet lie on the very edge between two nodes.
    let feet = || NodePos::containing(call.origin + glam::DVec3::Y * 0.01);
    done(selection::mark(ctx.world, corner, call.optional("pos").unwrap_or_else(feet)))
}

fn grow(ctx: &mut Ctx, call: &Call) -> Outcome {
    let (region, (nodes, way)) = (ctx.world.box_of(call)?, measure(call)?);
    let [outwards, inwards] =
        way.map_or([IVec3::ONE; 2], |way| [way, -way].map(|it| it.max(IVec3::ZERO)));
    let (min, max) = (region.min().0 - inwards * nodes, region.max().0 + outwards * nodes);
    if min.cmpgt(max).any() {
        return Err(Text::key("select-too-small"));
    }
    select_within_world(ctx, [min, max])
}

fn shift(ctx: &mut Ctx, call: &Call) -> Outcome {
    let (region, (nodes, way)) = (ctx.world.box_of(call)?, measure(call)?);
    let by = way.unwrap_or_default() * nodes;
    select_within_world(ctx, [region.min().0 + by, region.max().0 + by])
}

fn measure(call: &Call) -> Result<(i32, Option<IVec3>), Text> {
    let word = call.optional::<String>("way");
    let way = WAYS.into_iter().zip(Face::ALL).find(|&(name, _)| Some(name) == word.as_deref());
    Ok((call.get::<f64>("nodes")? as i32, way.map(|(_, face)| face.normal())))
}

fn select_within_world(ctx: &mut Ctx, corners: [IVec3; 2]) -> Outcome {
    let corners = corners.map(NodePos);
    match corners.into_iter().find(|pos| !pos.is_in_world()) {
        Some(pos) => Err(Text::key("edit-outside-world").with("pos", pos)),
        None => done(selection::set(ctx.world, Selection { corners: corners.map(Some) })),
    }
}
