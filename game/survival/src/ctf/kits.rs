//! The factions: what each carries, wears and how fast it runs.

use loam_items::{CRAFT_LIST, CURSOR_LIST, MAIN_LIST, Stack};
use loam_protocol::{EntityId, Form, Text};
use loam_sim::{Player, Seating, World};

use super::teams::{Team, rampart};
use crate::util::{ARMOUR_LIST, forms, full_name};

// Every kit has the same order in the hotbar.
pub(super) const WEAPON_SLOT: u8 = 0;
pub(super) const PICKAXE_SLOT: u8 = 1;
pub(super) const RAMPART_SLOT: u8 = 2;
pub(super) const SPECIAL_SLOT: u8 = 3;
/// Digging yields no more once a player holds so many.
const RAMPARTS_MAX: u16 = 64;

pub(super) struct Faction {
    pub(super) name: &'static str,
    weapon: &'static str,
    pickaxe: &'static str,
    ramparts: u16,
    specials: &'static [(&'static str, u16)],
    /// From head to feet; empty for a bare part.
    armour: [&'static str; 4],
    pub(super) speed_percent: u16,
}

pub(super) const FACTIONS: [Faction; 4] = [
    Faction {
        name: "knight",
        weapon: "iron_sword",
        pickaxe: "stone_pickaxe",
        ramparts: 32,
        specials: &[],
        armour: ["iron_helmet", "iron_chestplate", "", ""],
        speed_percent: 96,
    },
    Faction {
        name: "ranger",
        weapon: "wood_sword",
        pickaxe: "stone_pickaxe",
        ramparts: 32,
        specials: &[("bow", 1), ("arrow", 20)],
        armour: ["", "leather_chestplate", "", ""],
        speed_percent: 100,
    },
    Faction {
        name: "sapper",
        weapon: "stone_sword",
        pickaxe: "diamond_pickaxe",
        ramparts: RAMPARTS_MAX,
        specials: &[("bomb", 3), ("ladder", 12)],
        armour: ["leather_helmet", "leather_chestplate", "", ""],
        speed_percent: 100,
    },
    Faction {
        name: "scout",
        weapon: "stone_sword",
        pickaxe: "iron_pickaxe",
        ramparts: 24,
        specials: &[("snowball", 12)],
        armour: [""; 4],
        speed_percent: 116,
    },
];

impl Faction {
    pub(super) fn at(seating: Seating) -> &'static Self {
        &FACTIONS[usize::from(seating.faction) % FACTIONS.len()]
    }

    pub(super) fn has(&self, special: &str) -> bool {
        self.specials.iter().any(|&(name, _)| name == special)
    }

    fn stacks(&self, seating: Seating) -> impl Iterator<Item = Stack> {
        let tools = [self.weapon, self.pickaxe].map(|name| Stack::new(full_name(name), 1));
        let specials =
            self.specials.iter().map(|&(name, count)| Stack::new(full_name(name), count));
        tools.into_iter().chain([Stack::new(rampart(seating), self.ramparts)]).chain(specials)
    }
}

/// The uniform and the inventory's form, neither of which is saved.
pub(super) fn dress(world: &mut World, id: EntityId, seating: Seating) {
    let (team, faction) = (Team::at(seating).name(), Faction::at(seating).name);
    let Some(player) = world.player_mut(id) else { return };
    player.uniform = Some(format!("uniform_{team}_{faction}.png"));
    world.set_inventory_form(id, form(Text::key(format!("faction-{faction}"))));
}

/// Replaces all that the player has.
pub(super) fn equip(player: &mut Player, seating: Seating) {
    let (faction, inventory) = (Faction::at(seating), player.inventory_mut());
    let mut stacks = faction.stacks(seating);
    inventory.list_mut(MAIN_LIST).fill_with(|| stacks.next());
    for list in [CURSOR_LIST, CRAFT_LIST] {
        inventory.list_mut(list).fill(None);
    }
    inventory.ensure_list(ARMOUR_LIST, faction.armour.len());
    for (slot, name) in inventory.list_mut(ARMOUR_LIST).iter_mut().zip(faction.armour) {
        *slot = (!name.is_empty()).then(|| Stack::new(full_name(name), 1));
    }
}

/// Makes up whatever of the kit has been used or lost.
pub(super) fn restock(world: &mut World, id: EntityId, seating: Seating) {
    for stack in Faction::at(seating).stacks(seating) {
        let held = world.player(id).map_or(0, |player| count(player, &stack.name));
        if held < stack.count {
            world.give(id, Stack { count: stack.count - held, ..stack });
        }
    }
}

/// Whatever is dug becomes the digger's own building stone, so nothing litters the field.
pub(super) fn salvage(world: &mut World, id: EntityId) {
    let Some(player) = world.player(id) else { return };
    let Some(name) = player.role().seating().map(rampart) else { return };
    if count(player, &name) < RAMPARTS_MAX {
        world.give(id, Stack::new(name, 1));
    }
}

pub(super) fn count(player: &Player, item: &str) -> u16 {
    let stacks = player.inventory().lists().flat_map(|(_, slots)| slots).flatten();
    stacks.filter(|stack| stack.name == item).fold(0, |sum, stack| sum.saturating_add(stack.count))
}

/// In a match nothing is made, and armour stays on.
fn form(title: Text) -> Form {
    Form { title, ..forms::new("inventory", forms::own_rows()) }
}
