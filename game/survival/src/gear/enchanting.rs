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
        let slot = stations::slot(Accepts::Group(RUNES.to_owned()), "iron_sword");
        let Some(item) = stations::item(world, pos) else {
            return forms::over_own_rows(FORM, forms::row([slot, forms::label("enchant-empty")]));
        };
        let runes = Text::key("enchant-runes")
            .with_count("used", runes_used(item))
            .with_count("most", world.registry.items.rating(item.kind(), RUNES));
        let top = vec![
            slot,
            Widget::Gap,
            Widget::Label(runes),
            Widget::Gap,
            experience::label(world, id),
        ];
        // It comes last, or Enter would press it.
        let strip =
            (runes_used(item) > 0).then(|| forms::button(STRIP, Text::key("enchant-strip")));
        let (mut choices, mut notes) = (Vec::new(), Vec::new());
        for Offer { enchantment, level, cost, obstacle } in self.offers(world, pos, item) {
            let label = Text::key("enchant-choice")
                .with_arg("name", name_of(&enchantment.name))
                .with("level", Stack::numeral(level));
            let about = Arg::Key(format!("about-{}", enchantment.name.replace(':', "-")));
            let note = Text::key("enchant-note").with_arg("about", about).with_count("cost", cost);
            choices.push(forms::row([
                Widget::Goods(Stack::new(&enchantment.reagent, level.into())),
                forms::button(&enchantment.name, label),
            ]));
            notes.push(Widget::Label(obstacle.unwrap_or(note)));
        }
        let rows = choices.into_iter().zip(notes).map(|(choice, note)| vec![choice, note]);
        forms::over_own_rows(
            FORM,
            forms::column(Vec::from_iter(
                [forms::row(top), forms::table(rows)].into_iter().chain(strip),
            )),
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
        let Some(Offer { enchantment, level, cost, obstacle }) =
            offers.find(|it| it.enchantment.name == button)
        else {
            return;
        };
        let reagent = Stack::new(&enchantment.reagent, level.into());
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

/// Takes both the levels and the items, or neither.
pub(super) fn pay(world: &mut World, id: EntityId, levels: u32, items: &Stack) -> Result<(), Text> {
    let lacks_levels = || Text::key("needs-levels").with_count("count", levels);
    let player = world.player_mut(id).filter(|it| experience::can_afford(it, levels));
    let player = player.ok_or_else(lacks_levels)?;
    if !player.abilities.endless_items && !drops::charge(player, items) {
        return Err(Text::key("trade-short")
            .with_count("count", items.count)
            .with_item("item", &items.name));
    }
    experience::spend(player, levels);
    Ok(())
}
