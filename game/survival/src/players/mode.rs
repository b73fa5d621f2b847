//! The ways to play. Each player has their own, and starts in the room's.

use loam_items::{MAIN_LIST, Stack};
use loam_protocol::{Abilities, EntityId};
use loam_sim::{Player, Role, World};

use super::life::{ARMOUR_LIST, ARMOUR_PARTS};
use crate::{
    game::Rules,
    util::{FieldsExt, forms, full_name},
};

const FIELD: &str = "mode";
/// Enough for a first hut.
const CREATIVE_HOTBAR: [&str; 9] =
    ["planks", "log", "cobblestone", "bricks", "glass", "plank_stairs", "door", "torch", "lamp"];

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Mode {
    Survival,
    Creative,
    Spectator,
}

impl Mode {
    pub(crate) const NAMES: [&str; 3] = ["survival", "creative", "spectator"];

    pub(crate) fn named(name: &str) -> Option<Self> {
        [Self::Survival, Self::Creative, Self::Spectator]
            .into_iter()
            .find(|&mode| Self::NAMES[mode as usize] == name)
    }

    pub(crate) fn of(player: &Player) -> Self {
        if player.role() == Role::Observer {
            return Self::Spectator;
        }
        player.fields.text(FIELD).and_then(Self::named).unwrap_or(Self::Survival)
    }

    pub(crate) fn grant(self, world: &mut World, id: EntityId) {
        let Some(player) = world.player_mut(id) else { return };
        let is_creative = self == Self::Creative;
        let only_watches = self == Self::Spectator;
        player.fields.set(FIELD, Self::NAMES[self as usize]);
        player.abilities = Abilities {
            invulnerable: is_creative || only_watches,
            instant_dig: is_creative,
            endless_items: is_creative,
            only_watches,
            reach: if is_creative { 8.0 } else { 5.0 },
        };
        player.body.mobility.may_fly = is_creative;
        player.body.mobility.is_ghost = only_watches;
        world.set_inventory_form(id, forms::inventory(self));
    }
}

impl Rules {
    /// A player takes the room's mode on a first visit, and whenever the room's has changed since.
    pub(crate) fn welcome(&self, world: &mut World, id: EntityId, is_new: bool) {
        const ROOM_FIELD: &str = "room_mode";
        let Some(player) = world.player_mut(id) else { return };
        let mode = if player.role() == Role::Observer { Mode::Spectator } else { self.mode };
        let room_mode = Mode::NAMES[mode as usize];
        player.inventory_mut().ensure_list(ARMOUR_LIST, ARMOUR_PARTS.len());
        if is_new && mode == Mode::Creative {
            for (slot, name) in
                player.inventory_mut().list_mut(MAIN_LIST).iter_mut().zip(CREATIVE_HOTBAR)
            {
                *slot = Some(Stack::new(full_name(name), 1));
            }
        }
        if player.fields.text(ROOM_FIELD) == Some(room_mode) {
            let form = forms::inventory(Mode::of(player));
            world.set_inventory_form(id, form);
        } else {
            player.fields.set(ROOM_FIELD, room_mode);
            mode.grant(world, id);
        }
        self.redraw_hud(world, id);
    }
}
