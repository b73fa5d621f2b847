//! Creative mode: fly, take any node, and build.

use loam_items::{Grid, HOTBAR_SLOTS, MAIN_LIST, MAIN_SLOTS, Stack};
use loam_protocol::{
    Abilities, BarValue, Children, EntityId, Form, HudElement, HudKind, Text, Widget,
};
use loam_sim::{Audience, Content, Ctx, Game, Metadata, Phase, World};
use loam_voxel::{Node, NodePos};

use crate::{ambience::Ambience, content::Catalog, doors};

const ABILITIES: Abilities =
    Abilities { invulnerable: true, instant_dig: true, endless_items: true, only_watches: false, reach: 8.0 };
/// Enough for a first hut.
const FIRST_HOTBAR: [&str; HOTBAR_SLOTS] = [
    "loam:planks",
    "loam:log",
    "loam:cobblestone",
    "loam:bricks",
    "loam:glass",
    "loam:plank_stairs",
    "loam:door",
    "loam:torch",
    "loam:lamp",
];

#[derive(Default)]
pub(crate) struct Creative {
    ambience: Ambience,
}

impl Game for Creative {
    fn content(&self) -> Content {
        let Catalog { nodes, items, models, skins, dressing, media, .. } = Catalog::bundled();
        Content {
            nodes,
            items,
            hooks: doors::hooks().collect(),
            media,
            models,
            skins,
            dressing,
            ..Content::default()
        }
    }

    fn on_phase(&self, ctx: &mut Ctx, phase: Phase) {
        if phase == Phase::Players {
            self.ambience.tick(ctx.world);
        }
    }

    fn on_joined(&self, ctx: &mut Ctx, id: EntityId, is_new: bool) {
        let world = &mut *ctx.world;
        if let Some(player) = world.player_mut(id).filter(|_| is_new) {
            (player.abilities, player.body.mobility.may_fly) = (ABILITIES, true);
            for (slot, name) in
                player.inventory_mut().list_mut(MAIN_LIST).iter_mut().zip(FIRST_HOTBAR)
            {
                *slot = Some(Stack::new(name, 1));
            }
        }
        world.set_inventory_form(id, inventory_form());
        show_hud(world, id);
    }

    fn on_leaving(&self, _: &mut Ctx, id: EntityId) {
        self.ambience.forget(id);
    }

    fn allows_edit(&self, ctx: &mut Ctx, _: EntityId, pos: NodePos, new: Node) -> bool {
        doors::has_room(ctx.world, pos, new)
    }

    fn on_placed(&self, ctx: &mut Ctx, pos: NodePos, node: Node) {
        doors::add_top(ctx, pos, node);
    }

    fn on_removed(&self, ctx: &mut Ctx, pos: NodePos, node: Node, _: Option<Metadata>) {
        doors::remove_other_half(ctx, pos, node);
    }

    fn on_used(&self, ctx: &mut Ctx, _: EntityId, pos: NodePos) {
        doors::swing(ctx, pos);
    }
}

fn inventory_form() -> Form {
    let slots =
        |range| Widget::Slots { grid: Grid::main(range), columns: HOTBAR_SLOTS as u8, ghost: None };
    let own = Widget::Column(Children(vec![
        slots(HOTBAR_SLOTS..MAIN_SLOTS),
        Widget::Gap,
        slots(0..HOTBAR_SLOTS),
    ]));
    let body = Widget::Row(Children(vec![Widget::Palette, Widget::Gap, own]));
    Form { name: "inventory".to_owned(), title: Text::key("form-inventory"), body }
}

fn show_hud(world: &mut World, id: EntityId) {
    let bar = |value, icon: &str| HudKind::Bar {
        value,
        icons: 10,
        full: format!("{icon}.png"),
        empty: format!("{icon}_empty.png"),
    };
    let elements = [
        ("hotbar", [0.0, -30.0], HudKind::Hotbar),
        ("health", [-106.0, -68.0], bar(BarValue::Health, "heart")),
        ("breath", [106.0, -68.0], bar(BarValue::Breath, "bubble")),
    ];
    for (name, offset, kind) in elements {
        world.set_hud(Audience::Player(id), name, HudElement::new([0.5, 1.0], offset, kind));
    }
}
