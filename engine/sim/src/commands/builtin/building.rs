//! Commands that edit a box of the map, and that take such edits back.

use crate::{
    Ctx,
    building::{Paint, Placing, Structure, Way},
    commands::{Call, Handler, Outcome, Tree, WORLD},
};

pub(super) fn add_to(tree: &mut Tree<Handler>) {
    tree.add(WORLD, "fill <from:position> <to:position> <name:node> [param2:0..255]", paint);
    tree.add(WORLD, "fill <name:node> [param2:0..255]", paint);
    tree.add(
        WORLD,
        "replace <from:position> <to:position> <old:node> <name:node> [param2:0..255]",
        paint,
    );
    tree.add(WORLD, "replace <old:node> <name:node> [param2:0..255]", paint);
    tree.add(
        WORLD,
        "clone <from:position> <to:position> <at:position> [turn:0|90|180|270] [air:air|noair]",
        clone,
    );
    tree.add(WORLD, "clone <at:position> [turn:0|90|180|270] [air:air|noair]", clone);
    tree.add(WORLD, "undo [edits:1..32]", |ctx, call| Way::Undo.go(ctx, edits(call)));
    tree.add(WORLD, "redo [edits:1..32]", |ctx, call| Way::Redo.go(ctx, edits(call)));
}

fn edits(call: &Call) -> u32 {
    call.optional("edits").unwrap_or(1)
}

fn paint(ctx: &mut Ctx, call: &Call) -> Outcome {
    let (only, param2) = (call.optional("old"), call.optional("param2"));
    let region = ctx.world.box_of(call)?;
    Paint { only, content: call.get("name")?, param2 }.apply(ctx, region)
}

/// All is read before anything is written, so the two boxes may overlap.
fn clone(ctx: &mut Ctx, call: &Call) -> Outcome {
    let (region, placing) = (ctx.world.box_of(call)?, Placing::of(call)?);
    Structure::copy(ctx, region, "clone", move |ctx, copy| placing.place(ctx, copy))
}
