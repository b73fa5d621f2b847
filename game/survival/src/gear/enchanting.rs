//! The rune table. Nothing is left to chance: an item holds only so many runes, and the player chooses which.

use loam_items::{Accepts, Stack};
use loam_protocol::{Arg, EntityId, Form, Text, Widget};
use loam_sim::World;
use loam_voxel::{NodePos, Region};

use crate::{
    content::{Catalog, Enchantment},
    items::drops,
    nodes::stations,
    progress::{experience, stats},
    util::{WorldExt, forms},
};

pub(crate) const FORM: &str = "rune_table";
/// An item's rating in this group is how many levels of enchantment it holds.
const RUNES: &str = "runes";
/// Each further level of one enchantment needs so many shelves, within so many nodes.
const SHELVES_PER_LEVEL: usize = 3;
const SHELF_NODES: i32 = 2;
pub(crate) const ASK_TO_STRIP: &str = "ask_to_strip";
const STRIP: &str = "strip";

pub(crate) struct Enchanting(Vec<Enchantment>);

/// The next level of one enchantment on one item.
struct Offer<'a> {
    enchantment: &'a Enchantment,
    level: u8,
    /// In levels of experience.
    cost: u32,
    /// Why the item or the table does not allow it.
    obstacle: Option<Text>,
}

impl Offer<'_> {
    fn reagent(&self) -> Stack {
        Stack::new(&self.enchantment.reagent, self.level.into())
    }

    fn row(&self, world: &World, id: EntityId) -> Vec<Widget> {
        let (Enchantment { name, adds, .. }, reagent) = (self.enchantment, self.reagent());
        let label = Text::key("enchant-choice")
            .with_arg("name", name_of(name))
            .with("level", Stack::numeral(self.level));
        let amount = adds.values().next().map_or(0, |&it| i32::from(it) * i32::from(self.level));
        let about =
            Text::key(format!("about-{}", name.replace(':', "-"))).with_count("amount", amount);
        let key = match shortage(world, id, self.cost, &reagent) {
            None => "enchant-price",
            Some(Shortage::Items) => "enchant-lacks-items",
            Some(Shortage::Levels) => "enchant-lacks-levels",
        };
        let price = Text::key(key)
            .with_count("cost", self.cost)
            .with_count("count", reagent.count)
            .with_item("item", &reagent.name);
        let notes = [about, self.obstacle.clone().unwrap_or(price)].map(Widget::Label);
        vec![Widget::Goods(reagent), forms::button(name, label), forms::column(notes)]
    }
}

/// The item's slot keeps to the player's rows, so that neither moves when `above` comes or goes.
fn lay_out(above: Option<Widget>, beside_slot: impl IntoIterator<Item = Widget>) -> Form {
    let slot = stations::slot(Accepts::Group(RUNES.to_owned()), "iron_sword");
    let rows = [[slot].into_iter().chain(beside_slot).collect(), vec![forms::own_rows()]];
    let parts = above.into_iter().chain([forms::table(rows.into_iter())]);
    forms::new(FORM, forms::column(Vec::from_iter(parts)))
}

fn status(world: &World, id: EntityId, item: &Stack) -> Widget {
    Widget::Label(
        Text::key("enchant-status")
            .with_count("used", runes_used(item))
            .with_count("most", world.registry.items.rating(item.kind(), RUNES))
            .with_count("level", world.player(id).map_or(0, experience::level)),
    )
}

/// The answers are not where the button was, and Enter keeps the runes.
pub(crate) fn ask_to_strip(world: &mut World, id: EntityId, pos: NodePos) {
    let Some(item) = stations::item(world, pos) else { return };
    let answers = [("keep", "enchant-keep"), (STRIP, "enchant-strip")]
        .map(|(name, key)| forms::button(name, Text::key(key)));
    let question = forms::column([forms::label("enchant-strip-question"), forms::row(answers)]);
    let form = lay_out(Some(question), [status(world, id, item)]);
    world.show_form(id, form, Some(pos));
}

fn level_of(stack: &Stack, name: &str) -> u8 {
    stack.traits().find(|&(known, _)| known == name).map_or(0, |(_, level)| level)
}

pub(crate) fn runes_used(stack: &Stack) -> u32 {
    stack.traits().map(|(_, level)| u32::from(level)).sum()
}

fn name_of(enchantment: &str) -> Arg {
    Arg::Key(format!("trait-{}", enchantment.replace(':', "-")))
}

impl Enchanting {
    pub(crate) fn new(catalog: &Catalog) -> Self {
        Self(catalog.enchantments.clone())
    }

    fn offers(&self, world: &World, pos: NodePos, item: &Stack) -> Vec<Offer<'_>> {
        let rating = |group: &str| world.registry.items.rating(item.kind(), group);
        let shelves = Region::at(pos)
            .grown(SHELF_NODES)
            .nodes()
            .filter(|&it| world.is_in(it, "shelf"))
            .count();
        let offer = |enchantment| {
            let Enchantment { name, levels, excludes, .. }: &Enchantment = enchantment;
            let level = level_of(item, name).saturating_add(1);
            let clashes = |other: &&Enchantment| {
                level_of(item, &other.name) > 0
                    && (excludes.contains(&other.name) || other.excludes.contains(name))
            };
            let needed = SHELVES_PER_LEVEL * usize::from(level - 1);
            let obstacle = if level > *levels {
                Some(Text::key("enchant-highest"))
            } else if let Some(other) = self.0.iter().find(clashes) {
                Some(Text::key("enchant-clashes").with_arg("other", name_of(&other.name)))
            } else if i64::from(runes_used(item)) >= rating(RUNES).into() {
                Some(Text::key("enchant-full"))
            } else {
                (shelves < needed).then(|| Text::key("enchant-shelves").with_count("count", needed))
            };
            let cost = u32::from(level) + 1 + runes_used(item) / 2;
            Offer { enchantment, level: level.min(*levels), cost, obstacle }
        };
        self.0
            .iter()
            .filter(|it| it.fits.iter().any(|group| rating(group) > 0))
            .map(offer)
            .collect()
    }

    pub(crate) fn form(&self, world: &World, pos: NodePos, id: EntityId) -> Form {
        let Some(item) = stations::item(world, pos) else {
            return lay_out(None, [forms::label("enchant-empty")]);
        };
        let offers = self.offers(world, pos, item);
        // In one column, they would not fit the smallest window.
        let columns = offers
            .chunks(offers.len().div_ceil(2).max(1))
            .map(|column| forms::table(column.iter().map(|it| it.row(world, id))));
        let strip =
            (runes_used(item) > 0).then(|| forms::button(ASK_TO_STRIP, Text::key("enchant-strip")));
        lay_out(
            Some(forms::row(Vec::from_iter(columns))),
            [status(world, id, item), Widget::Gap].into_iter().chain(strip),
        )
    }

    /// `button` is an enchantment's name.
    pub(crate) fn choose(&self, world: &mut World, id: EntityId, pos: NodePos, button: &str) {
        let Some(mut item) = stations::item(world, pos).cloned() else { return };
        if button == STRIP {
            item.clear_traits();
            world.sound_at("fizz", pos.centre());
            return stations::set_item(world, pos, Some(item));
        }
        let mut offers = self.offers(world, pos, &item).into_iter();
        let Some(offer) = offers.find(|it| it.enchantment.name == button) else { return };
        let reagent = offer.reagent();
        let Offer { enchantment, level, cost, obstacle } = offer;
        if let Err(why) = obstacle.map_or_else(|| pay(world, id, cost, &reagent), Err) {
            return world.hint(id, why);
        }
        stats::add(world, id, "enchanted", 1);
        item.set_trait(&enchantment.name, level);
        for (group, &amount) in &enchantment.adds {
            item.add_bonus(group, amount.into());
        }
        stations::set_item(world, pos, Some(item));
        world.sound_at("enchant", pos.centre());
        world.burst_particles("mote", pos.offset(0, 1, 0).centre(), 0.5, 24);
    }
}

enum Shortage {
    Levels,
    Items,
}

fn shortage(world: &World, id: EntityId, levels: u32, items: &Stack) -> Option<Shortage> {
    match world.player(id).filter(|it| experience::can_afford(it, levels)) {
        None => Some(Shortage::Levels),
        Some(player) if player.abilities.endless_items || drops::can_pay(player, items) => None,
        Some(_) => Some(Shortage::Items),
    }
}

/// Takes both the levels and the items, or neither.
pub(super) fn pay(world: &mut World, id: EntityId, levels: u32, items: &Stack) -> Result<(), Text> {
    if let Some(shortage) = shortage(world, id, levels, items) {
        return Err(match shortage {
            Shortage::Levels => Text::key("needs-levels").with_count("count", levels),
            Shortage::Items => Text::key("needs-items")
                .with_count("count", items.count)
                .with_item("item", &items.name),
        });
    }
    if let Some(player) = world.player_mut(id) {
        if !player.abilities.endless_items {
            drops::charge(player, items);
        }
        experience::spend(player, levels);
    }
    Ok(())
}
