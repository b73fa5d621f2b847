//! What villagers buy and sell, for coins.

use loam_items::{MAIN_LIST, Stack};
use loam_protocol::{EntityId, Form, Text, Widget};
use loam_sim::{Entity, Player, World};

use crate::{
    creatures::villagers::PROFESSION,
    items::drops,
    util::{
        FieldsExt, PerPlayer, WorldExt,
        forms::{self, over_own_rows},
        full_name,
    },
};

const COIN: &str = "coin";
/// How often one villager makes each of its offers.
const DEALS_A_DAY: u32 = 6;
const TRADE_NODES: f64 = 6.0;
/// The milestone of having beaten off a raid.
pub(super) const HERO: &str = "hero";
/// A villager's field for the day of its last deal. The count of each offer's deals is under its number.
const DAY: &str = "trade_day";

pub(crate) struct Profession {
    pub(crate) name: &'static str,
    pub(super) workplace: &'static str,
    /// Items that it buys, and how many for one coin.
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

struct Offer {
    price: Stack,
    goods: Stack,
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
fn offers(world: &World, villager: &Entity, player: &Player) -> Vec<Offer> {
    let Some(profession) = profession_of(villager) else { return Vec::new() };
    let stack = |name, count| Stack::new(full_name(name), count);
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
    bought.into_iter().chain(sold).enumerate().map(offer).collect()
}

/// Takes the whole price, or nothing. Returns whether the player could pay.
fn charge(player: &mut Player, price: &Stack) -> bool {
    let slots = player.inventory().list(MAIN_LIST).iter().enumerate();
    let fitting = slots
        .filter_map(|(at, it)| Some((at, it.as_ref().filter(|it| it.kind() == price.name)?.count)));
    let fitting = Vec::from_iter(fitting);
    if fitting.iter().map(|&(_, count)| u32::from(count)).sum::<u32>() < u32::from(price.count) {
        return false;
    }
    let mut left = price.count;
    for (at, count) in fitting {
        if left > 0 {
            player.inventory_mut().take(MAIN_LIST, at, left.min(count));
            left -= left.min(count);
        }
    }
    true
}

#[derive(Default)]
pub(crate) struct Trade {
    /// The villager whose offers each player was last shown.
    traders: PerPlayer<Option<EntityId>>,
}

impl Trade {
    /// Does nothing if `trader` has no profession.
    pub(crate) fn show_offers(
        &self,
        world: &mut World,
        id: EntityId,
        trader: EntityId,
        note: Option<Text>,
    ) {
        let (Some(villager), Some(player)) = (world.entities().get(trader), world.player(id))
        else {
            return;
        };
        let Some(profession) = profession_of(villager) else { return };
        let title = Text::key(format!("calling-{}", profession.name));
        let form = form(title, offers(world, villager, player), note);
        self.traders.with(id, |shown| *shown = Some(trader));
        world.show_form(id, form, None);
    }

    /// `button` is the number of an offer.
    pub(crate) fn deal(&self, world: &mut World, id: EntityId, button: &str) {
        let (Some(trader), Some(player)) =
            (self.traders.with(id, |shown| *shown), world.player(id))
        else {
            return;
        };
        let is_near = |villager: &&Entity| {
            villager.body.position.distance(player.body.position) <= TRADE_NODES
        };
        let Some(villager) = world.entities().get(trader).filter(is_near) else {
            world.close_form(id);
            return;
        };
        let Ok(nth) = button.parse::<usize>() else { return };
        let Some(offer) = offers(world, villager, player).into_iter().nth(nth) else { return };
        let (place, day) = (villager.body.position, world.today());
        let counts =
            [0, 1, 2, 3, 4].map(|other| deals(world, villager, other) + u32::from(other == nth));
        let note = if !offer.is_left {
            world.sound_at("villager_no", place);
            Text::key("trade-gone")
        } else if !world.player_mut(id).is_some_and(|player| charge(player, &offer.price)) {
            world.sound_at("villager_no", place);
            Text::key("trade-short")
                .with_count("count", offer.price.count)
                .with_item("item", &offer.price.name)
        } else {
            world.entities_mut().update(trader, |villager| {
                villager.fields.set(DAY, day);
                for (nth, count) in counts.into_iter().enumerate() {
                    villager.fields.set(&nth.to_string(), count);
                }
            });
            drops::hand_to(world, id, offer.goods);
            world.sound_at("coins", place);
            Text::key("trade-done")
        };
        self.show_offers(world, id, trader, Some(note));
    }

    pub(crate) fn forget(&self, id: EntityId) {
        self.traders.forget(id);
    }
}

/// Each offer's button is named by its number.
fn form(title: Text, offers: Vec<Offer>, note: Option<Text>) -> Form {
    let (mut sales, mut purchases) = (Vec::new(), Vec::new());
    for (nth, Offer { price, goods, .. }) in offers.into_iter().enumerate() {
        let (side, key) = match goods.name == full_name("coin") {
            true => (&mut sales, "trade-sell"),
            false => (&mut purchases, "trade-buy"),
        };
        let action = Widget::Button { name: nth.to_string(), label: Text::key(key) };
        let arrow = Widget::Image { texture: "progress_arrow.png".to_owned(), slots: [1.0; 2] };
        side.push(forms::row([
            Widget::Goods(price),
            arrow,
            Widget::Goods(goods),
            Widget::Gap,
            action,
        ]));
    }
    let note = Widget::Label(note.unwrap_or(Text::key("trade-welcome")));
    let sides = forms::row([forms::column(sales), Widget::Gap, forms::column(purchases)]);
    Form { title, ..over_own_rows("trade", forms::column([sides, note])) }
}
