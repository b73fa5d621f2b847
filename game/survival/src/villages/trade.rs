//! What villagers buy and sell, for coins.

use loam_items::Stack;
use loam_protocol::{Arg, EntityId, Form, Text, Widget};
use loam_sim::{Entity, Player, World};

use crate::{
    content::{Catalog, Trades, trades::LEVEL_MAX},
    creatures::villagers::{self, PROFESSION},
    items::drops,
    progress::{experience, stats},
    util::{
        FieldsExt, PerPlayer, WorldExt,
        forms::{self, over_own_rows},
    },
};

const COIN: &str = "loam:coin";
const TRADE_NODES: f64 = 6.0;
/// The milestone of having beaten off a raid.
pub(super) const HERO: &str = "hero";
/// A villager's field for the day of its last deal. The count of each offer's deals is under its number.
const DAY: &str = "trade_day";
/// Its field for all the deals that it has made, and how many of those each further level takes.
const DEALS: &str = "deals";
const LEVEL_DEALS: [u32; LEVEL_MAX as usize - 1] = [6, 20, 45];

struct Offer {
    /// Its place in the profession's list.
    number: usize,
    price: Stack,
    goods: Stack,
    /// How often it can still be made today.
    left: u32,
}

fn deals_today(world: &World, villager: &Entity, offer: usize) -> u32 {
    let is_today = villager.fields.number(DAY) == Some(world.today());
    villager.fields.number(&offer.to_string()).filter(|_| is_today).unwrap_or(0)
}

/// A villager's level, and the deals that it lacks for the next.
fn level(villager: &Entity) -> (u8, Option<u32>) {
    let deals = villager.fields.number(DEALS).unwrap_or(0);
    let passed = LEVEL_DEALS.iter().filter(|&&it| deals >= it).count();
    (1 + passed as u8, LEVEL_DEALS.get(passed).map(|it| it - deals))
}

pub(crate) struct Trade {
    by_profession: Vec<Trades>,
    /// The villager whose offers each player was last shown.
    traders: PerPlayer<Option<EntityId>>,
}

impl Trade {
    pub(crate) fn new(catalog: &Catalog) -> Self {
        Self { by_profession: catalog.trades.clone(), traders: PerPlayer::default() }
    }

    fn trades_of(&self, villager: &Entity) -> Option<&Trades> {
        self.by_profession
            .iter()
            .find(|it| villager.fields.text(PROFESSION) == Some(&it.profession))
    }

    /// A hero pays a third less.
    fn offers(&self, world: &World, villager: &Entity, player: &Player) -> Vec<Offer> {
        let all = self.trades_of(villager).into_iter().flat_map(|it| it.offers.iter().enumerate());
        let offers = all.filter(|(_, it)| it.level <= level(villager).0).map(|(number, it)| {
            let is_eased = it.takes.name == COIN && player.fields.contains_key(HERO);
            let count = it.takes.count - if is_eased { it.takes.count / 3 } else { 0 };
            let left = u32::from(it.stock).saturating_sub(deals_today(world, villager, number));
            Offer {
                number,
                price: Stack::new(&it.takes.name, count),
                goods: it.gives.clone(),
                left,
            }
        });
        offers.collect()
    }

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
        let Some(Trades { profession, .. }) = self.trades_of(villager) else { return };
        let (level, lacking) = level(villager);
        let title = Text::key(if lacking.is_some() { "trade-title" } else { "trade-title-master" })
            .with("name", villager.appearance.name_tag.as_deref().unwrap_or_default())
            .with_arg("calling", Arg::Key(format!("calling-{profession}")))
            .with_count("level", level);
        let welcome = lacking.map_or(Text::key("trade-welcome"), |it| {
            Text::key("trade-learning").with_count("count", it)
        });
        let form = form(title, self.offers(world, villager, player), note.unwrap_or(welcome));
        self.traders.with(id, |shown| *shown = Some(trader));
        villagers::attend(world, trader);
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
        let Some(offer) =
            self.offers(world, villager, player).into_iter().find(|it| it.number == nth)
        else {
            return;
        };
        let (place, day) = (villager.body.position, world.today());
        let numbers = 0..self.trades_of(villager).map_or(0, |it| it.offers.len());
        let counts = Vec::from_iter(
            numbers.map(|other| deals_today(world, villager, other) + u32::from(other == nth)),
        );
        let rises = level(villager).1 == Some(1);
        let note = if offer.left == 0 {
            world.sound_at("villager_no", place);
            Text::key("trade-gone")
        } else if !world.player_mut(id).is_some_and(|player| drops::charge(player, &offer.price)) {
            world.sound_at("villager_no", place);
            Text::key("trade-short")
                .with_count("count", offer.price.count)
                .with_item("item", &offer.price.name)
        } else {
            world.entities_mut().update(trader, |villager| {
                villager.keep();
                villager.fields.set(DAY, day);
                villager
                    .fields
                    .set(DEALS, villager.fields.number(DEALS).unwrap_or(0).saturating_add(1));
                for (nth, count) in counts.into_iter().enumerate() {
                    villager.fields.set(&nth.to_string(), count);
                }
            });
            drops::hand_to(world, id, offer.goods);
            world.sound_at("coins", place);
            stats::add(world, id, "traded", 1);
            experience::earn(world, id, if rises { 10 } else { 1 }, place);
            Text::key(if rises { "trade-risen" } else { "trade-done" })
        };
        self.show_offers(world, id, trader, Some(note));
    }

    pub(crate) fn forget(&self, id: EntityId) {
        self.traders.forget(id);
    }
}

/// Each offer's button is named by its number.
fn form(title: Text, offers: Vec<Offer>, note: Text) -> Form {
    let (mut sales, mut purchases) = (Vec::new(), Vec::new());
    for Offer { number, price, goods, left } in offers {
        let (side, key) = match goods.name == COIN {
            true => (&mut sales, "trade-sell"),
            false => (&mut purchases, "trade-buy"),
        };
        let action = Widget::Button {
            name: number.to_string(),
            label: Text::key(key).with_count("left", left),
        };
        let arrow = Widget::Image { texture: "progress_arrow.png".to_owned(), slots: [1.0; 2] };
        side.push(forms::row([
            Widget::Goods(price),
            arrow,
            Widget::Goods(goods),
            Widget::Gap,
            action,
        ]));
    }
    let note = Widget::Label(note);
    let sides = forms::row([forms::column(sales), Widget::Gap, forms::column(purchases)]);
    Form { title, ..over_own_rows("trade", forms::column([sides, note])) }
}
