//! The journal: a page for each tree of advancements, one of statistics, and for an operator the world's rules.

use loam_items::Stack;
use loam_protocol::{Arg, EntityId, Form, Privileges, Text, Widget};
use loam_sim::{Difficulty, Player, World};

use super::{
    advancements::{Advancements, words},
    goals,
};
use crate::{
    content::{Advancement, statistics::COUNTED},
    progress::stats,
    util::forms,
};

/// The name of the form, and of the button that opens it.
pub(crate) const FORM: &str = "journal";
const STATS: &str = "stats";
const RULES: &str = "rules";
const DIFFICULTIES: [(&str, Difficulty); 4] = [
    ("peaceful", Difficulty::Peaceful),
    ("easy", Difficulty::Easy),
    ("normal", Difficulty::Normal),
    ("hard", Difficulty::Hard),
];
const FLAGS: [&str; 6] =
    ["keep_inventory", "spawn_creatures", "creatures_break_nodes", "fire_spreads", "raids", "pvp"];
const TABS_PER_ROW: usize = 6;

/// `button` is a page, a difficulty or a rule.
pub(crate) fn press(advancements: &Advancements, world: &mut World, id: EntityId, button: &str) {
    stats::note_milestone(world, id, FORM);
    goals::note_journal_opened(world, id);
    let may_rule =
        world.player(id).is_some_and(|it| it.client.privileges.contains(Privileges::WORLD));
    let difficulty = DIFFICULTIES.into_iter().find(|(name, _)| *name == button);
    let is_ruling =
        may_rule && (button == RULES || difficulty.is_some() || FLAGS.contains(&button));
    match difficulty {
        Some((_, difficulty)) if is_ruling => world.set_difficulty(difficulty),
        None if is_ruling && button != RULES => {
            world.set_rule(button, (!world.is_rule_on(button)).into())
        }
        _ => {}
    }
    let Some(player) = world.player(id) else { return };
    let all = Vec::from_iter(advancements.of(player));
    let roots = Vec::from_iter(all.iter().map(|&(it, _)| it).filter(|it| it.after.is_none()));
    let tree_title = |root| Text::key("journal-page").with_arg("name", words("page", root));
    let other_title = |name| Text::key(format!("journal-{name}"));
    let (title, page) = match roots.iter().find(|it| it.name == button).or(roots.first()) {
        _ if is_ruling => (other_title(RULES), rules(world)),
        Some(&root) if button != STATS => {
            (tree_title(root), forms::table(tree(player, &all, root, 0).into_iter()))
        }
        _ => (other_title(STATS), statistics(player)),
    };
    let tabs = roots.iter().map(|&it| forms::button(&it.name, tree_title(it)));
    let others = [STATS].into_iter().chain(may_rule.then_some(RULES));
    let tabs = Vec::from_iter(tabs.chain(others.map(|it| forms::button(it, other_title(it)))));
    let rows = tabs.chunks(TABS_PER_ROW).map(forms::row).chain([forms::row([page])]);
    // The client shows the button that reads like the title as the open tab.
    let form = Form { title, ..forms::new(FORM, forms::column(Vec::from_iter(rows))) };
    world.show_form(id, form, None);
}

/// A row for the advancement, and under it those that come after it.
fn tree(
    player: &Player,
    all: &[(&Advancement, bool)],
    own: &Advancement,
    depth: usize,
) -> Vec<Vec<Widget>> {
    let is_earned = all.iter().any(|&(it, is_earned)| is_earned && it.name == own.name);
    let (done, due) = own.counts.iter().fold((0, 0), |(done, due), (name, count)| {
        (done + u64::from(stats::get(player, name).min(*count)), due + u64::from(*count))
    });
    let key = if is_earned {
        "journal-earned"
    } else if due > 1 {
        "journal-counting"
    } else {
        "journal-open"
    };
    let text = Text::key(key)
        .with_arg("name", words("advancement", own))
        .with_arg("task", words("task", own));
    let mark = if is_earned { "mark_done.png" } else { "mark_open.png" };
    let mut row = vec![Widget::Gap; 2 * depth];
    row.extend([
        Widget::Image { texture: mark.to_owned(), slots: [0.4; 2] },
        Widget::Goods(Stack::new(&own.icon, 1)),
        Widget::Label(text.with_count("done", done).with_count("due", due)),
    ]);
    let next = all.iter().filter(|(it, _)| it.after.as_ref() == Some(&own.name));
    [row].into_iter().chain(next.flat_map(|(it, _)| tree(player, all, it, depth + 1))).collect()
}

fn statistics(player: &Player) -> Widget {
    let count = |name| {
        let count = stats::get(player, name);
        let text = Text::key(format!("stat-{name}")).with_count("count", count);
        Widget::Label(text.with_count("hours", count / 3600).with_count("minutes", count / 60 % 60))
    };
    let slain = stats::slain(player).map(|(kind, count)| {
        Widget::Label(
            Text::key("stat-slain-kind").with_item("kind", kind).with_count("count", count),
        )
    });
    let slain = forms::column(Vec::from_iter(slain));
    forms::table([vec![forms::column(COUNTED.map(count)), Widget::Gap, slain]].into_iter())
}

fn rules(world: &World) -> Widget {
    let word = |name: &str| Arg::Key(format!("rule-{name}"));
    let now = Text::key("journal-difficulty")
        .with_arg("name", word(DIFFICULTIES[world.difficulty() as usize].0));
    let choices =
        DIFFICULTIES.map(|(name, _)| forms::button(name, Text::key(format!("rule-{name}"))));
    let flag = |name| {
        let state = Text::key(if world.is_rule_on(name) { "rule-on" } else { "rule-off" });
        vec![forms::button(name, state), forms::label(&format!("rule-{name}"))]
    };
    forms::table([vec![Widget::Label(now)], choices.into()].into_iter().chain(FLAGS.map(flag)))
}
