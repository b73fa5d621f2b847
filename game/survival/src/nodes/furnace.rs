//! Smelting, on a node timer that runs only while there is something to do.

use loam_items::{Accepts, Recipe, Stack};
use loam_protocol::{EntityId, Form, Widget};
use loam_sim::{Fields, Metadata, Player, Registry, SMELTS_GROUP, World};
use loam_voxel::NodePos;

use super::{chests, kinds::NodeKinds};
use crate::{
    content::{Catalog, Variant},
    util::{FieldsExt, forms, full_name, short_name},
};

pub(crate) const INPUT: &str = "input";
pub(crate) const FUEL: &str = "fuel";
pub(crate) const OUTPUT: &str = "output";
/// The ticks that one item takes, and that one step covers.
const SMELTING: u32 = 200;
const STEP: u32 = 10;
const STEP_MS: u32 = STEP * 1000 / loam_sim::TICKS_PER_SECOND;

/// How much of the fuel is left, and how far the item has got, each from 0 to 1.
pub(crate) fn shares(fields: &Fields) -> (f32, f32) {
    let number = |key| fields.number(key).unwrap_or(0) as f32;
    (number("burning") / number("fuel").max(1.0), number("smelted") / SMELTING as f32)
}

fn open(book: &[Recipe], world: &mut World, player: EntityId, pos: NodePos) {
    let Some(Metadata { fields, inventory }) = world.metadata_mut(pos) else { return };
    for list in [INPUT, FUEL, OUTPUT] {
        inventory.ensure_list(list, 1);
    }
    let (burning, smelted) = shares(fields);
    forms::show_at(world, player, pos, form(book, burning, smelted));
}

/// Starts the timer of the furnace at `pos`.
pub(crate) fn wake(world: &mut World, pos: NodePos) {
    world.start_timer(pos, STEP_MS);
}

/// Runs furnaces, and has their recipe book.
pub(crate) struct Smelting {
    book: Vec<Recipe>,
}

impl Smelting {
    pub(crate) fn new(catalog: &Catalog) -> Self {
        let mut listed = Vec::from_iter(&catalog.smelting);
        listed.sort_by_key(|&(_, output)| catalog.items.iter().position(|it| it.name == *output));
        let book = listed.into_iter().map(|(input, output)| forms::recipe([input], output));
        Self { book: book.collect() }
    }

    pub(crate) fn open(&self, world: &mut World, player: EntityId, pos: NodePos) {
        open(&self.book, world, player, pos);
    }

    /// Takes one step of the furnace at `pos`, whose timer has run out.
    pub(crate) fn step(&self, nodes: &NodeKinds, world: &mut World, pos: NodePos) {
        let Some(mut metadata) = world.metadata(pos).cloned() else { return };
        let is_lit = Self::smelt(&mut metadata, &world.registry);
        let variant = if is_lit { Variant::Lit } else { Variant::Base };
        // Hooks would spill the contents, so none runs. The change drops the metadata, which is put back.
        if let Some(node) = nodes.partner(world.node(pos), variant) {
            world.set_node(pos, node);
        }
        let Some(kept) = world.metadata_mut(pos) else { return };
        *kept = metadata;
        if is_lit {
            wake(world, pos);
        }
        for id in world.player_ids() {
            if world.player(id).and_then(Player::opened_node) == Some(pos) {
                self.open(world, id, pos);
            }
        }
    }

    /// Returns whether the furnace burned in this step.
    fn smelt(Metadata { fields, inventory }: &mut Metadata, registry: &Registry) -> bool {
        let Registry { items, smelting, .. } = registry;
        let result = inventory.stack(INPUT, 0).and_then(|input| smelting.get(input.kind()));
        let result = result
            .map(|name| Stack::new(name, 1))
            .filter(|it| inventory.clone().add(OUTPUT, it.clone(), items).is_none());
        let mut burning = fields.number("burning").unwrap_or(0);
        let fuel = inventory
            .stack(FUEL, 0)
            .filter(|stack| !chests::is_full_box(stack))
            .map_or(0, |stack| items.rating(stack.kind(), "fuel").max(0).unsigned_abs());
        if burning == 0 && fuel > 0 && result.is_some() {
            if inventory
                .take(FUEL, 0, 1)
                .is_some_and(|burnt| short_name(burnt.kind()) == "lava_bucket")
            {
                inventory.add(FUEL, Stack::new(full_name("bucket"), 1), items);
            }
            burning = fuel;
            fields.set("fuel", fuel);
        }
        let smelted = fields.number("smelted").unwrap_or(0) + STEP;
        fields.set("burning", burning.saturating_sub(STEP));
        fields.set("smelted", if burning > 0 && result.is_some() { smelted % SMELTING } else { 0 });
        if let Some(result) = result.filter(|_| burning > 0 && smelted >= SMELTING) {
            inventory.take(INPUT, 0, 1);
            inventory.add(OUTPUT, result, items);
        }
        burning > 0
    }
}

/// Both shares run from 0 to 1.
fn form(book: &[Recipe], burning: f32, smelted: f32) -> Form {
    let input = forms::opened(INPUT, 1, Accepts::Group(SMELTS_GROUP.to_owned()), Some("raw_iron"));
    let fuel = forms::opened(FUEL, 1, Accepts::Group("fuel".to_owned()), Some("coal"));
    let picture = |name: &str| Widget::Image { texture: format!("{name}.png"), slots: [1.0; 2] };
    let upper = forms::row([
        input,
        picture("progress_arrow"),
        Widget::Progress(smelted),
        Widget::Gap,
        forms::opened(OUTPUT, 1, Accepts::Nothing, None),
    ]);
    forms::over_own_rows(
        "furnace",
        forms::column([
            upper,
            forms::row([
                fuel,
                picture("flame"),
                Widget::Progress(burning),
                Widget::Recipes(book.to_vec()),
            ]),
        ]),
    )
}
