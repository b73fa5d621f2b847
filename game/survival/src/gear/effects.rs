//! Status effects: what potions, meals and bites do for a while.

use std::collections::BTreeMap;

use loam_items::Stack;
use loam_protocol::{EntityId, Text};
use loam_sim::{Ctx, Player, World};

use super::bonuses;
use crate::{
    content::{Catalog, Effect},
    items::drops,
    progress::stats,
    util::{FieldsExt, WorldExt, full_name},
};

/// A player's field that begins so has the seconds that are left of an effect.
const FIELD_PREFIX: &str = "effect:";

pub(crate) struct Effects(Vec<Effect>);

/// The player's effects by full name, each with the seconds that are left.
pub(crate) fn active(player: &Player) -> impl Iterator<Item = (&str, u32)> {
    let keys = player.fields.keys();
    keys.filter_map(|key| Some((key.strip_prefix(FIELD_PREFIX)?, player.fields.number(key)?)))
}

pub(crate) fn clear(player: &mut Player) {
    let is_kept =
        |key: &str| ![FIELD_PREFIX, bonuses::FIELD_PREFIX].iter().any(|it| key.starts_with(it));
    player.fields.retain(|key, _| is_kept(key));
}

impl Effects {
    pub(crate) fn new(catalog: &Catalog) -> Self {
        Self(catalog.effects.clone())
    }

    /// Gives the player whatever effects that item or creature has. A longer one that they have already stays.
    pub(crate) fn give(&self, world: &mut World, id: EntityId, giver: &str) {
        let Some(player) = world.player_mut(id).filter(|it| it.is_alive()) else { return };
        for effect in &self.0 {
            if let Some(&seconds) = effect.given_by.get(giver) {
                let key = format!("{FIELD_PREFIX}{}", effect.name);
                player
                    .fields
                    .set(&key, player.fields.number(&key).unwrap_or(0).max(seconds.into()));
                self.add_up(player);
            }
        }
    }

    /// Call once a second.
    pub(crate) fn tick(&self, world: &mut World, id: EntityId) {
        let Some(player) = world.player(id) else { return };
        let left = active(player).map(|(name, seconds)| (format!("{FIELD_PREFIX}{name}"), seconds));
        for (key, seconds) in Vec::from_iter(left) {
            let Some(player) = world.player_mut(id) else { return };
            if seconds > 1 {
                player.fields.set(&key, seconds - 1);
            } else {
                player.fields.remove(&key);
                self.add_up(player);
            }
        }
    }

    fn add_up(&self, player: &mut Player) {
        let mut sums = BTreeMap::<&str, i32>::new();
        let is_active = |effect: &&Effect| active(player).any(|(name, _)| name == effect.name);
        for (group, &amount) in self.0.iter().filter(is_active).flat_map(|it| &it.adds) {
            *sums.entry(group).or_default() += i32::from(amount);
        }
        player.fields.retain(|key, _| !key.starts_with(bonuses::FIELD_PREFIX));
        for (group, sum) in sums {
            player.fields.set(&format!("{}{group}", bonuses::FIELD_PREFIX), sum);
        }
    }

    /// Does what the item does to somebody who has swallowed it, or been splashed with it.
    pub(crate) fn take(&self, ctx: &mut Ctx, id: EntityId, item: &str) {
        let [heals, cleanses] =
            ["heals", "cleanses"].map(|it| ctx.world.registry.items.rating(item, it));
        if let Some(player) = ctx.world.player_mut(id).filter(|_| cleanses > 0) {
            clear(player);
        }
        if heals > 0 {
            ctx.heal(id, heals.min(u16::MAX.into()) as u16);
        }
        self.give(ctx.world, id, item);
    }

    pub(crate) fn drink(&self, ctx: &mut Ctx, id: EntityId) {
        let Some(mouth) = ctx.world.player(id).map(|it| it.body.eye()) else { return };
        let item = ctx.world.held_name(id).to_owned();
        let is_potion = ctx.world.held_rating(id, "potion") > 0;
        let vessel = if ctx.world.held_rating(id, "in_bucket") > 0 { "bucket" } else { "bottle" };
        drops::exchange_held(ctx.world, id, Stack::new(full_name(vessel), 1));
        ctx.world.sound_at("drink", mouth);
        stats::add(ctx.world, id, "drunk", is_potion.into());
        self.take(ctx, id, &item);
    }
}

/// An effect's name and its time, for the HUD.
pub(crate) fn caption(name: &str, seconds: u32) -> Text {
    let name = loam_protocol::Arg::Key(format!("effect-{}", name.replace(':', "-")));
    Text::key("effect-left")
        .with_arg("effect", name)
        .with("time", format!("{}:{:02}", seconds / 60, seconds % 60))
}
