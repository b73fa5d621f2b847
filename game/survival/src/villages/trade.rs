//! What villagers buy and sell, for coins.

use loam_items::{MAIN_LIST, Stack};
use loam_protocol::{EntityId, Text};
use loam_sim::{Entity, Player, World};

use crate::{
    game::Rules,
    items::drops,
    util::{FieldsExt, WorldExt, forms, full_name},
};

const COIN: &str = "coin";
/// Of each offer, by one villager.
const DEALS_A_DAY: u32 = 6;
const TRADE_NODES: f64 = 6.0;
/// The deed of having beaten off a raid.
pub(super) const HERO: &str = "hero";
// A villager's fields. Each offer's number is one too.
pub(crate) const PROFESSION: &str = "calling";
const DAY: &str = "trade_day";

pub(crate) struct Profession {
    pub(crate) name: &'static str,
    pub(super) workplace: &'static str,
    /// For one coin.
    buys: [(&'static str, u16); 2],
    /// An item, how many, and for how many coins.
    sells: [(&'static str, u16, u16); 3],
}

pub(super) const PROFESSIONS: [Profession; 5] = [
    Profession {
        name: "farmer",
        workplace: "thatch",
        buys: [("wheat", 16), ("carrot", 16)],
        sells: [("bread", 4, 1), ("apple", 4, 1), ("golden_apple", 1, 12)],
    },
    Profession {
        name: "smith",
        workplace: "furnace",
        buys: [("coal", 12), ("copper_ingot", 6)],
        sells: [("iron_sword", 1, 4), ("iron_chestplate", 1, 10), ("diamond_pickaxe", 1, 30)],
    },
    Profession {
        name: "hunter",
        workplace: "workbench",
        buys: [("feather", 10), ("leather", 5)],
        sells: [("arrow", 16, 1), ("bow", 1, 3), ("saddle", 1, 9)],
    },
    Profession {
        name: "weaver",
        workplace: "blue_wool",
        buys: [("white_wool", 8), ("string", 10)],
        sells: [("bed", 1, 2), ("purple_wool", 4, 1), ("leather_chestplate", 1, 3)],
    },
    Profession {
        name: "sage",
        workplace: "lamp",
        buys: [("bone", 10), ("gold_ingot", 2)],
        sells: [("spark_dust", 6, 1), ("war_horn", 1, 5), ("seeker_eye", 1, 24)],
    },
];

pub(crate) struct Offer {
    pub(crate) price: Stack,
    pub(crate) goods: Stack,
    is_left: bool,
}

fn deals(world: &World, villager: &Entity, offer: usize) -> u32 {
    let is_today = villager.fields.number(DAY) == Some(world.today());
    villager.fields.number(&offer.to_string()).filter(|_| is_today).unwrap_or(0)
}

fn profession_of(villager: &Entity) -> Option<&'static Profession> {
    PROFESSIONS.iter().find(|it| villager.fields.text(PROFESSION) == Some(it.name))
}

/// A hero pays a third less.
fn offers(world: &World, villager: &Entity, player: &Player) -> Option<Vec<Offer>> {
    let (profession, stack) =
        (profession_of(villager)?, |name, count| Stack::new(full_name(name), count));
    let eased = |coins: u16| coins - if player.fields.contains_key(HERO) { coins / 3 } else { 0 };
    let bought = profession.buys.map(|(name, count)| (stack(name, count), stack(COIN, 1)));
    let sold = profession
        .sells
        .map(|(name, count, coins)| (stack(COIN, eased(coins)), stack(name, count)));
    let offer = |(nth, (price, goods))| Offer {
        price,
        goods,
        is_left: deals(world, villager, nth) < DEALS_A_DAY,
    };
    Some(bought.into_iter().chain(sold).enumerate().map(offer).collect())
}

/// Takes all of it, or nothing.
fn charge(player: &mut Player, price: &Stack) -> Option<()> {
    let slots = player.inventory().list(MAIN_LIST).iter().enumerate();
    let fitting = slots
        .filter_map(|(at, it)| Some((at, it.as_ref().filter(|it| it.kind() == price.name)?.count)));
    let fitting = Vec::from_iter(fitting);
    if fitting.iter().map(|&(_, count)| u32::from(count)).sum::<u32>() < u32::from(price.count) {
        return None;
    }
    let mut left = price.count;
    for (at, count) in fitting {
        if left > 0 {
            player.inventory_mut().take(MAIN_LIST, at, left.min(count));
            left -= left.min(count);
        }
    }
    Some(())
}

impl Rules {
    /// `None` if that is no villager.
    pub(crate) fn show_offers(
        &self,
        world: &mut World,
        id: EntityId,
        trader: EntityId,
        note: Option<Text>,
    ) -> Option<()> {
        let villager = world.entities().get(trader)?;
        let title = Text::key(format!("calling-{}", profession_of(villager)?.name));
        let form = forms::trade(title, offers(world, villager, world.player(id)?)?, note);
        self.visit(id, |visit| visit.trader = Some(trader));
        world.show_form(id, form, None);
        Some(())
    }

    /// `button` is the number of an offer.
    pub(crate) fn strike_deal(&self, world: &mut World, id: EntityId, button: &str) -> Option<()> {
        let trader = self.visit(id, |visit| visit.trader)?;
        let player = world.player(id)?;
        let is_near = |it: &&Entity| it.body.position.distance(player.body.position) <= TRADE_NODES;
        let Some(villager) = world.entities().get(trader).filter(is_near) else {
            world.close_form(id);
            return None;
        };
        let nth: usize = button.parse().ok()?;
        let offer = offers(world, villager, player)?.into_iter().nth(nth)?;
        let (place, day) = (villager.body.position, world.today());
        let counts = [0, 1, 2, 3, 4].map(|it| deals(world, villager, it) + u32::from(it == nth));
        if !offer.is_left {
            world.sound_at("villager_no", place);
            return self.show_offers(world, id, trader, Some(Text::key("trade-gone")));
        }
        if charge(world.player_mut(id)?, &offer.price).is_none() {
            world.sound_at("villager_no", place);
            let note = Text::key("trade-short").with_count("count", offer.price.count);
            return self.show_offers(
                world,
                id,
                trader,
                Some(note.with_item("item", &offer.price.name)),
            );
        }
        world.entities_mut().update(trader, |villager| {
            villager.fields.set(DAY, day);
            (0..)
                .zip(counts)
                .for_each(|(nth, count)| villager.fields.set(&format!("{nth}"), count));
        });
        drops::hand_to(world, id, offer.goods);
        world.sound_at("coins", place);
        self.show_offers(world, id, trader, Some(Text::key("trade-done")))
    }
}
