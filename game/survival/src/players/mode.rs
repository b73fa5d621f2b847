//! The ways to play. Each player has their own, and starts in the room's.

use loam_items::{Accepts, Grid, MAIN_LIST, Stack};
use loam_protocol::{Abilities, EntityId, Form, Widget};
use loam_sim::{Player, Role, World};

use crate::{
    items::armour::ARMOUR_PARTS,
    util::{ARMOUR_LIST, FieldsExt, SECOND_HAND_LIST, forms, full_name},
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
        world.set_inventory_form(id, inventory_form(self));
    }
}

/// A player takes the room's mode on a first visit, and whenever the room's has changed since.
pub(crate) fn welcome(world: &mut World, id: EntityId, is_new: bool, room: Mode) {
    const ROOM_FIELD: &str = "room_mode";
    let Some(player) = world.player_mut(id) else { return };
    let mode = if player.role() == Role::Observer { Mode::Spectator } else { room };
    let room_mode = Mode::NAMES[mode as usize];
    player.inventory_mut().ensure_list(ARMOUR_LIST, ARMOUR_PARTS.len());
    player.inventory_mut().ensure_list(SECOND_HAND_LIST, 1);
    if is_new && mode == Mode::Creative {
        for (slot, name) in
            player.inventory_mut().list_mut(MAIN_LIST).iter_mut().zip(CREATIVE_HOTBAR)
        {
            *slot = Some(Stack::new(full_name(name), 1));
        }
    }
    if player.fields.text(ROOM_FIELD) == Some(room_mode) {
        let form = inventory_form(Mode::of(player));
        world.set_inventory_form(id, form);
    } else {
        player.fields.set(ROOM_FIELD, room_mode);
        mode.grant(world, id);
    }
}

fn inventory_form(mode: Mode) -> Form {
    let journal = forms::button(super::journal::FORM, loam_protocol::Text::key("form-journal"));
    if mode == Mode::Creative {
        return forms::new(
            "inventory",
            forms::row([
                Widget::Palette,
                Widget::Gap,
                forms::column([journal, Widget::Gap, forms::own_rows()]),
            ]),
        );
    }
    let worn = |index: usize, ghost| {
        let accepts = Accepts::Group(ARMOUR_PARTS[index].to_owned());
        let grid = Grid { list: ARMOUR_LIST.to_owned(), accepts, ..Grid::main(index..index + 1) };
        Widget::Slots { grid, columns: 1, ghost: Some(full_name(ghost)) }
    };
    let armour = forms::column([
        worn(0, "iron_helmet"),
        worn(1, "iron_chestplate"),
        worn(2, "iron_leggings"),
        worn(3, "iron_boots"),
    ]);
    let grid = Grid { list: SECOND_HAND_LIST.to_owned(), ..Grid::main(0..1) };
    let second_hand = Widget::Slots { grid, columns: 1, ghost: Some(full_name("shield")) };
    let hands = forms::column([
        Widget::Crafting { edge: 2 },
        Widget::Gap,
        forms::row([second_hand, Widget::Gap, journal]),
    ]);
    forms::over_own_rows("inventory", forms::row([armour, Widget::OwnFigure, Widget::Gap, hands]))
}
