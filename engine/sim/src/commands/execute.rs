//! The clauses of `execute`. Each is read like a command, whose argument `then` holds the next.

use loam_commands::{Tree, WORLD};
use loam_protocol::Text;
use loam_voxel::{ContentId, NodePos, Region};

use super::{
    holders::Holder,
    replies::{UNTRUE_KEY, done},
};
use crate::{
    seam::{Call, Ctx, Outcome, Progress, Scope},
    world::World,
};

/// What a clause does to the rest of its line.
#[derive(Clone, Copy)]
pub enum Clause {
    /// What follows runs in the scope that this returns.
    Shift(fn(&World, &Call) -> Result<Scope, Text>),
    /// What follows runs if this succeeds.
    Test(fn(&mut Ctx, &Call) -> Outcome),
    /// This is handed the result of what follows, or `None` if that has failed.
    Store(fn(&mut World, &Call, Option<i32>) -> Result<(), Text>),
    /// What follows is a command.
    Run,
}

/// All clauses. The host runs them, since they can wait for land.
pub fn clauses() -> Tree<Clause> {
    let mut tree = Tree::default();
    let mut add = |pattern, clause| tree.add_handler(WORLD, pattern, clause);
    add("execute run <then:text>", Clause::Run);
    add(
        "execute as <targets:targets> <then:text>",
        Clause::Shift(|_, call| Ok(Scope { executor: Some(call.get("targets")?), ..call.scope() })),
    );
    add(
        "execute at <targets:targets> <then:text>",
        Clause::Shift(|world, call| Ok(call.scope().at(world, call.get("targets")?))),
    );
    add(
        "execute positioned <at:point> <then:text>",
        Clause::Shift(|_, call| Ok(Scope { origin: call.get("at")?, ..call.scope() })),
    );
    add("execute in <dimension:word> <then:text>", Clause::Shift(in_dimension));
    add(
        "execute <sense:if|unless> node <pos:position> <name:node> [then:text]",
        Clause::Test(is_node),
    );
    add(
        "execute <sense:if|unless> entity <targets:tally> [then:text]",
        Clause::Test(|_, call| {
            let count = call.get::<u32>("targets")?;
            verdict(call, count > 0, count.max(1))
        }),
    );
    add(
        "execute <sense:if|unless> score <holder:holder> <objective:objective> matches <range:range> [then:text]",
        Clause::Test(is_score_within),
    );
    add(
        "execute <sense:if|unless> score <holder:holder> <objective:objective> <comparison:<|>|<=|>=|=> <other:holder> <source:objective> [then:text]",
        Clause::Test(compare_scores),
    );
    add(
        "execute store <what:result|success> <holders:holders> <objective:objective> <then:text>",
        Clause::Store(store),
    );
    tree
}

/// The coordinates stay as they are.
fn in_dimension(world: &World, call: &Call) -> Result<Scope, Text> {
    let word: String = call.get("dimension")?;
    let names = || Vec::from_iter(world.dimensions().map(|it| it.name())).join(", ");
    let unknown = || Text::key("dimension-unknown").with("word", &word).with("names", names());
    Ok(Scope { dimension: world.dimension_named(&word).ok_or_else(unknown)?, ..call.scope() })
}

fn verdict(call: &Call, holds: bool, count: u32) -> Outcome {
    if holds != (call.get::<String>("sense")? == "if") {
        return Err(Text::key(UNTRUE_KEY));
    }
    done(Text::key("execute-true").with_count("count", count))
}

fn is_node(ctx: &mut Ctx, call: &Call) -> Outcome {
    let (pos, wanted): (NodePos, ContentId) = (call.get("pos")?, call.get("name")?);
    let call = call.clone();
    let look = move |ctx: &mut Ctx| {
        verdict(&call, ctx.world.registry.nodes.counts_as(ctx.world.node(pos).content, wanted), 1)
    };
    if ctx.world.node(pos).content != ContentId::IGNORE {
        return look(ctx);
    }
    Ok(Progress::Load(Region::at(pos), Box::new(look)))
}

fn score(world: &World, call: &Call, holder: &str, objective: &str) -> Result<Option<i32>, Text> {
    call.get::<Holder>(holder)?.score(world, &call.get::<String>(objective)?)
}

fn is_score_within(ctx: &mut Ctx, call: &Call) -> Outcome {
    let range: std::ops::RangeInclusive<f64> = call.get("range")?;
    let score = score(ctx.world, call, "holder", "objective")?;
    verdict(call, score.is_some_and(|score| range.contains(&score.into())), 1)
}

fn compare_scores(ctx: &mut Ctx, call: &Call) -> Outcome {
    let left = score(ctx.world, call, "holder", "objective")?;
    let right = score(ctx.world, call, "other", "source")?;
    let comparison = call.get::<String>("comparison")?;
    let holds = left.zip(right).is_some_and(|(left, right)| match comparison.as_str() {
        "<" => left < right,
        ">" => left > right,
        "<=" => left <= right,
        ">=" => left >= right,
        _ => left == right,
    });
    verdict(call, holds, 1)
}

fn store(world: &mut World, call: &Call, result: Option<i32>) -> Result<(), Text> {
    let value = match call.get::<String>("what")?.as_str() {
        "success" => result.is_some().into(),
        _ => result.unwrap_or(0),
    };
    call.get::<Holder>("holders")?.set_score(world, &call.get::<String>("objective")?, value)
}
