//! Commands for what a scripted game remembers, scores and tags, and for its dice.

use loam_commands::{Tree, WORLD};
use loam_protocol::Text;

use crate::{
    commands::holders::{Holder, name_of, set_tag, tags_of},
    commands::replies::{about, acknowledge, done},
    seam::{Call, Ctx, Handler, Outcome},
    state::Criterion,
};

pub(super) fn add_to(tree: &mut Tree<Handler>) {
    tree.add(
        WORLD,
        "scoreboard add <objective:objective> [criterion:criterion] [title:message]",
        add_objective,
    );
    tree.add(WORLD, "scoreboard remove <objective:objective>", |ctx, call| {
        ctx.world.scripts.remove_objective(&call.get::<String>("objective")?)?;
        acknowledge()
    });
    tree.add(WORLD, "scoreboard clear <objective:objective>", |ctx, call| {
        ctx.world.scripts.clear_objective(&call.get::<String>("objective")?)?;
        acknowledge()
    });
    tree.add(WORLD, "scoreboard list [objective:objective]", list);
    tree.add(WORLD, "scoreboard show <objective:objective>", show);
    tree.add(WORLD, "scoreboard hide", show);
    tree.add(WORLD, "score get <holder:holder> <objective:objective>", get);
    tree.add(WORLD,
        "score <operation:set|add|remove> <holders:holders> <objective:objective> <number:-2147483648..2147483647>",
        |ctx, call| change(ctx, call, call.get("number")?),
    );
    tree.add(WORLD,
        "score operation <holders:holders> <objective:objective> <operation:=|+=|-=|*=|/=|%=|min|max> <other:holder> <source:objective>",
        |ctx, call| {
            let operand =
                call.get::<Holder>("other")?.score_or_zero(ctx.world, &call.get::<String>("source")?)?;
            change(ctx, call, operand)
        },
    );
    tree.add(WORLD, "score reset <holders:holders> [objective:objective]", |ctx, call| {
        call.get::<Holder>("holders")?
            .reset_scores(ctx.world, call.optional::<String>("objective").as_deref())?;
        acknowledge()
    });
    tree.add(WORLD, "tag <targets:targets> <change:add|remove> <tag:label>", tag);
    tree.add(WORLD, "tag <targets:targets> list", |ctx, call| {
        let id = call.get("targets")?;
        done(listed(about(ctx.world, id, "tag-list"), tags_of(ctx.world, id).collect()))
    });
    tree.add(
        WORLD,
        "random <low:-2147483648..2147483647> <high:-2147483648..2147483647>",
        |ctx, call| {
            let (one, other): (i32, i32) = (call.get("low")?, call.get("high")?);
            done(
                Text::key("random-is")
                    .with_count("number", ctx.world.rng.i32(one.min(other)..=one.max(other))),
            )
        },
    );
}

fn listed(text: Text, names: Vec<&str>) -> Text {
    text.with_count("count", names.len()).with("names", names.join(", "))
}

fn add_objective(ctx: &mut Ctx, call: &Call) -> Outcome {
    let name = call.get::<String>("objective")?;
    let criterion = call.optional::<String>("criterion").and_then(|it| Criterion::named(&it));
    let title = call.optional("title").unwrap_or_else(|| Text::plain(&name));
    ctx.world.scripts.add_objective(&name, criterion.unwrap_or_default(), title)?;
    acknowledge()
}

fn list(ctx: &mut Ctx, call: &Call) -> Outcome {
    let Some(objective) = call.optional::<String>("objective") else {
        return done(listed(
            Text::key("scoreboard-list"),
            ctx.world.scripts.scoreboard().objective_names().collect(),
        ));
    };
    let (count, best) = ctx.world.scripts.standings(&objective)?;
    let rows = Vec::from_iter(best.iter().map(|(name, score)| format!("{name} {score}")));
    done(Text::key("scoreboard-scores").with_count("count", count).with("scores", rows.join(", ")))
}

fn show(ctx: &mut Ctx, call: &Call) -> Outcome {
    ctx.world.scripts.set_sidebar(call.optional("objective"))?;
    acknowledge()
}

fn tell_score(ctx: &Ctx, holder: &Holder, objective: &str, score: Option<i32>) -> Outcome {
    let name = match holder {
        Holder::Entity(id) => name_of(ctx.world, *id),
        Holder::Name(name) => name,
    };
    let text = |key| Text::key(key).with("player", name).with("objective", objective);
    done(text("score-is").with_count("score", score.ok_or_else(|| text("score-none"))?))
}

fn get(ctx: &mut Ctx, call: &Call) -> Outcome {
    let (holder, objective) = (call.get::<Holder>("holder")?, call.get::<String>("objective")?);
    tell_score(ctx, &holder, &objective, holder.score(ctx.world, &objective)?)
}

/// Results stop at the ends of the range. Division rounds down, so a remainder has the divisor's sign.
fn change(ctx: &mut Ctx, call: &Call, operand: i32) -> Outcome {
    let (holder, objective) = (call.get::<Holder>("holders")?, call.get::<String>("objective")?);
    let (old, operand) =
        (i64::from(holder.score_or_zero(ctx.world, &objective)?), i64::from(operand));
    let quotient = || {
        (old * operand.signum())
            .checked_div_euclid(operand.abs())
            .ok_or_else(|| Text::key("score-by-zero"))
    };
    let new = match call.get::<String>("operation")?.as_str() {
        "add" | "+=" => old + operand,
        "remove" | "-=" => old - operand,
        "*=" => old * operand,
        "/=" => quotient()?,
        "%=" => old - quotient()? * operand,
        "min" => old.min(operand),
        "max" => old.max(operand),
        _ => operand,
    };
    let new = new.clamp(i32::MIN.into(), i32::MAX.into()) as i32;
    holder.set_score(ctx.world, &objective, new)?;
    tell_score(ctx, &holder, &objective, Some(new))
}

fn tag(ctx: &mut Ctx, call: &Call) -> Outcome {
    let (id, tag) = (call.get("targets")?, call.get::<String>("tag")?);
    let is_added = call.get::<String>("change")? == "add";
    set_tag(ctx.world, id, &tag, is_added)?;
    done(about(ctx.world, id, if is_added { "tag-added" } else { "tag-removed" }).with("tag", tag))
}
