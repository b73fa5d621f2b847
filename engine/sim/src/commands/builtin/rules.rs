//! Commands for the weather, the rules, the difficulty, and running a command later.

use loam_commands::{ANYONE, Tree, WORLD};
use loam_protocol::Text;

use crate::{
    commands::replies::done,
    content::Rule,
    seam::{Call, Ctx, Handler, Outcome},
    state::{Difficulty, Weather},
};

const WEATHERS: [(&str, Weather); 3] =
    [("clear", Weather::Clear), ("rain", Weather::Rain), ("thunder", Weather::Thunder)];
const DIFFICULTIES: [(&str, Difficulty); 4] = [
    ("peaceful", Difficulty::Peaceful),
    ("easy", Difficulty::Easy),
    ("normal", Difficulty::Normal),
    ("hard", Difficulty::Hard),
];

pub(super) fn add_to(tree: &mut Tree<Handler>) {
    tree.add(ANYONE, "weather", weather);
    tree.add(WORLD, "weather <kind:clear|rain|thunder> [ticks:1..1000000]", weather);
    tree.add(ANYONE, "difficulty", difficulty);
    tree.add(WORLD, "difficulty <kind:peaceful|easy|normal|hard>", difficulty);
    tree.add(ANYONE, "gamerule [rule:rule]", rule);
    tree.add(WORLD, "gamerule <rule:rule> <value:word>", rule);
    // What is scheduled runs with the console's rights.
    tree.add(
        loam_protocol::Privileges::all(),
        "schedule <ticks:1..4294967295> <command:text>",
        schedule,
    );
}

/// The choice that the argument `kind` names.
fn chosen<T: Copy>(call: &Call, choices: &[(&str, T)]) -> Option<T> {
    let word = call.optional::<String>("kind")?;
    choices.iter().find(|(name, _)| *name == word).map(|&(_, choice)| choice)
}

fn tell<T: PartialEq>(key: &str, choices: &[(&str, T)], current: T) -> Outcome {
    let name = choices.iter().find(|(_, choice)| *choice == current).map_or("", |&(name, _)| name);
    done(Text::key(key).with("kind", name))
}

fn weather(ctx: &mut Ctx, call: &Call) -> Outcome {
    if let Some(weather) = chosen(call, &WEATHERS) {
        ctx.world.set_weather(weather, call.optional("ticks"));
    }
    tell("weather-is", &WEATHERS, ctx.world.weather())
}

fn difficulty(ctx: &mut Ctx, call: &Call) -> Outcome {
    if let Some(difficulty) = chosen(call, &DIFFICULTIES) {
        ctx.world.set_difficulty(difficulty);
    }
    tell("difficulty-is", &DIFFICULTIES, ctx.world.difficulty())
}

fn rule(ctx: &mut Ctx, call: &Call) -> Outcome {
    let (world, only) = (&mut *ctx.world, call.optional::<String>("rule"));
    if let Some((name, word)) = only.clone().zip(call.optional::<String>("value")) {
        let error = |key: &str| Text::key(key).with("word", &word);
        let value = match world.registry.rules.get(&name) {
            Some(&Rule::Number { max, .. }) => {
                let error = || error("command-bad-integer").with("low", 0).with("high", max);
                word.parse().ok().filter(|&value| value <= max).ok_or_else(error)?
            }
            _ => word
                .to_lowercase()
                .parse::<bool>()
                .map_err(|_| error("command-bad-choice").with("choices", "true, false"))?
                .into(),
        };
        world.set_rule(&name, value);
    }
    let shown = world
        .registry
        .rules
        .iter()
        .filter(|(name, _)| only.as_ref().is_none_or(|only| only == *name));
    let describe = |(name, rule): (&String, &Rule)| match rule {
        Rule::Flag(_) => format!("{name} = {}", world.is_rule_on(name)),
        Rule::Number { .. } => format!("{name} = {}", world.rule(name)),
    };
    done(Text::plain(shown.map(describe).collect::<Vec<_>>().join(", ")))
}

fn schedule(ctx: &mut Ctx, call: &Call) -> Outcome {
    let due = ctx.world.game_time() + u64::from(call.get::<u32>("ticks")?);
    ctx.world.parts().timed_commands.add(due, call.get("command")?)?;
    done(Text::key("schedule-done").with("time", due))
}
