//! `worldborder`.

use glam::{DVec2, Vec3Swizzles};
use loam_commands::{ANYONE, Tree, WORLD};
use loam_protocol::Text;
use loam_voxel::NodePos;

use crate::{
    TICKS_PER_SECOND,
    commands::replies::done,
    dimension::{BORDER_WIDTH_MAX, Border},
    seam::{Call, Ctx, Handler, Outcome},
};

pub(super) fn add_to(tree: &mut Tree<Handler>) {
    tree.add(ANYONE, "worldborder", tell);
    tree.add(ANYONE, "worldborder get", tell);
    tree.add(
        WORLD,
        "worldborder set <width:1..60000000.0> [seconds:0..10000000.0]",
        |ctx, call| resize(ctx, call, call.get("width")?),
    );
    tree.add(WORLD, "worldborder add <nodes:-60000000..60000000.0> [seconds:0..10000000.0]", add);
    tree.add(WORLD, "worldborder center", |ctx, call| {
        centre_on(ctx, call, NodePos::containing(call.origin).centre().xz())
    });
    tree.add(WORLD, "worldborder center <x:word> <z:word>", |ctx, call| {
        let centre = DVec2::new(coordinate(call, "x", 0)?, coordinate(call, "z", 2)?);
        centre_on(ctx, call, centre)
    });
    tree.add(ANYONE, "worldborder damage", damage);
    tree.add(WORLD, "worldborder damage amount <health:0..1000.0>", damage);
    tree.add(WORLD, "worldborder damage buffer <nodes:0..1000000.0>", damage);
    tree.add(ANYONE, "worldborder warning", warning);
    tree.add(WORLD, "worldborder warning distance <nodes:0..1000000.0>", warning);
    tree.add(WORLD, "worldborder warning time <seconds:0..1000000>", warning);
    tree.add(WORLD, "worldborder clear", |ctx, call| {
        ctx.world.dimension_mut().border.resize(BORDER_WIDTH_MAX, 0);
        tell(ctx, call)
    });
}

fn tell(ctx: &mut Ctx, _: &Call) -> Outcome {
    let border @ Border { centre, width, goal, ticks_left, .. } = ctx.world.dimension().border;
    let key = match border.walls() {
        None => "border-none",
        Some(_) if goal > width => "border-grows",
        Some(_) if goal < width => "border-shrinks",
        Some(_) => "border-stands",
    };
    let seconds = f64::from(ticks_left) / f64::from(TICKS_PER_SECOND);
    let numbers =
        [("width", width), ("goal", goal), ("seconds", seconds), ("x", centre.x), ("z", centre.y)];
    // For `execute store`.
    let reply = Text::key(key).with_count("result", width.round() as i64);
    done(numbers.into_iter().fold(reply, |text, (name, it)| text.with(name, rounded(it))))
}

fn resize(ctx: &mut Ctx, call: &Call, width: f64) -> Outcome {
    let border = &mut ctx.world.dimension_mut().border;
    let seconds: f64 = call.optional("seconds").unwrap_or(0.0);
    if seconds > 0.0 && border.walls().is_none() {
        return Err(Text::key("border-needs-width"));
    }
    border.resize(width, (seconds * f64::from(TICKS_PER_SECOND)).ceil() as u32);
    tell(ctx, call)
}

fn add(ctx: &mut Ctx, call: &Call) -> Outcome {
    let border = ctx.world.dimension().border;
    border.walls().ok_or_else(|| Text::key("border-needs-width"))?;
    match border.width + call.get::<f64>("nodes")? {
        width if (1.0..BORDER_WIDTH_MAX).contains(&width) => resize(ctx, call, width),
        width => Err(Text::key("border-bad-width")
            .with("width", rounded(width))
            .with("max", BORDER_WIDTH_MAX - 1.0)),
    }
}

/// A number, or `~` and an offset from the caller's node.
fn coordinate(call: &Call, name: &str, axis: usize) -> Result<f64, Text> {
    let word: String = call.get(name)?;
    let own = NodePos::containing(call.origin).centre()[axis];
    let value = match word.strip_prefix('~') {
        Some("") => Some(own),
        Some(offset) => offset.parse().ok().map(|offset: f64| own + offset),
        None => word.parse().ok(),
    };
    match value.filter(|it| it.is_finite()) {
        Some(value) if value.abs() < BORDER_WIDTH_MAX / 2.0 => Ok(value),
        Some(_) => Err(Text::key("command-outside-world").with("word", word)),
        None => Err(Text::key("command-bad-coordinate").with("word", word)),
    }
}

fn centre_on(ctx: &mut Ctx, call: &Call, centre: DVec2) -> Outcome {
    ctx.world.dimension_mut().border.centre = centre;
    tell(ctx, call)
}

fn damage(ctx: &mut Ctx, call: &Call) -> Outcome {
    let border = &mut ctx.world.dimension_mut().border;
    border.damage = call.optional("health").unwrap_or(border.damage);
    border.margin = call.optional("nodes").unwrap_or(border.margin);
    done(Text::key("border-damage").with("health", border.damage).with("nodes", border.margin))
}

fn warning(ctx: &mut Ctx, call: &Call) -> Outcome {
    let border = &mut ctx.world.dimension_mut().border;
    border.warning_nodes = call.optional("nodes").unwrap_or(border.warning_nodes);
    border.warning_seconds = call.optional("seconds").unwrap_or(border.warning_seconds);
    let reply = Text::key("border-warning").with("nodes", border.warning_nodes);
    done(reply.with("seconds", border.warning_seconds))
}

fn rounded(value: f64) -> f64 {
    (value * 100.0).round() / 100.0 + 0.0
}
