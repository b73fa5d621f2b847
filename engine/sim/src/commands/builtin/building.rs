//! Commands that edit a box of the map, and that take such edits back.

use loam_commands::{Tree, WORLD};

use crate::{
    building::{Fill, Placing, Structure, undo},
    seam::{Call, Ctx, Handler, Outcome},
    state::Direction,
};

pub(super) fn add_to(tree: &mut Tree<Handler>) {
    tree.add(WORLD, "fill <from:position> <to:position> <name:node> [param2:0..255]", fill);
    tree.add(WORLD, "fill <name:node> [param2:0..255]", fill);
    tree.add(
        WORLD,
        "replace <from:position> <to:position> <old:node> <name:node> [param2:0..255]",
        fill,
    );
    tree.add(WORLD, "replace <old:node> <name:node> [param2:0..255]", fill);
    tree.add(
        WORLD,
        "clone <from:position> <to:position> <at:position> [turn:0|90|180|270] [air:air|noair]",
        clone,
    );
    tree.add(WORLD, "clone <at:position> [turn:0|90|180|270] [air:air|noair]", clone);
    tree.add(WORLD, "undo [edits:1..32]", |ctx, call| {
        undo::take_back(ctx, Direction::Undo, edits(call))
    });
    tree.add(WORLD, "redo [edits:1..32]", |ctx, call| {
        undo::take_back(ctx, Direction::Redo, edits(call))
    });
}

fn edits(call: &Call) -> u32 {
    call.optional("edits").unwrap_or(1)
}

fn fill(ctx: &mut Ctx, call: &Call) -> Outcome {
    let (only, param2) = (call.optional("old"), call.optional("param2"));
    let region = ctx.world.box_of(call)?;
    Fill { only, content: call.get("name")?, param2 }.apply(ctx, region)
}

/// All is read before anything is written, so the two boxes may overlap.
fn clone(ctx: &mut Ctx, call: &Call) -> Outcome {
    let (region, placing) = (ctx.world.box_of(call)?, Placing::of(call)?);
    Structure::copy(ctx, region, "clone", move |ctx, copy| placing.place(ctx, copy))
}
