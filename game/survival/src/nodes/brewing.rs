//! The kettle, which brews up to three bottles with one ingredient, for as long as something hot is under it.

use loam_items::{Accepts, Inventory, Stack};
use loam_protocol::{Form, Widget};
use loam_sim::{Metadata, World};
use loam_voxel::{Face, NodePos};

use super::{
    furnace::{INPUT, OUTPUT},
    stations,
};
use crate::{
    content::{Brew, Catalog},
    util::{FieldsExt, WorldExt, forms},
};

pub(crate) const BOTTLES: &str = "bottles";
pub(crate) const LISTS: [(&str, usize); 3] = [(INPUT, 1), (BOTTLES, 1), (OUTPUT, 1)];
/// The groups that every base and every ingredient of a brew are given, so that the slots can ask for them.
pub(crate) const BASE: &str = "brew_base";
pub(crate) const INGREDIENT: &str = "brew_with";
const BOTTLES_PER_BREW: u16 = 3;
const STEP_MS: u32 = 500;
const STEPS: u32 = 20;
const PROGRESS: &str = "brewed";

pub(crate) struct Brewing(Vec<Brew>);

pub(crate) fn wake(world: &mut World, pos: NodePos) {
    if world.timer(pos).is_none() {
        world.start_timer(pos, STEP_MS);
    }
}

fn is_hot(world: &World, pos: NodePos) -> bool {
    world.is_in(pos.neighbour(Face::Down), "heat")
}

fn form(brews: &[Brew], world: &World, pos: NodePos) -> Form {
    let book = Widget::Recipes(
        brews.iter().map(|it| forms::recipe([&it.base, &it.with], &it.makes)).collect(),
    );
    let steps = world.metadata(pos).and_then(|it| it.fields.number(PROGRESS)).unwrap_or(0);
    let inputs = forms::column([
        forms::opened(INPUT, 1, Accepts::Group(INGREDIENT.to_owned()), Some("glowcap")),
        forms::opened(BOTTLES, 1, Accepts::Group(BASE.to_owned()), Some("water_bottle")),
    ]);
    let row = forms::row([
        inputs,
        Widget::Image { texture: "progress_arrow.png".to_owned(), slots: [1.0; 2] },
        Widget::Progress(steps as f32 / STEPS as f32),
        Widget::Gap,
        forms::opened(OUTPUT, 1, Accepts::Nothing, None),
    ]);
    let note = forms::label(if is_hot(world, pos) { "kettle-hot" } else { "kettle-cold" });
    forms::over_own_rows("kettle", forms::column([row, note, book]))
}

impl Brewing {
    pub(crate) fn new(catalog: &Catalog) -> Self {
        Self(catalog.brews.clone())
    }

    pub(crate) fn form(&self, world: &World, pos: NodePos) -> Form {
        form(&self.0, world, pos)
    }

    /// The kettle's lists after a brew, if it has what one needs and room for the result.
    fn brewed(&self, world: &World, lists: &Inventory) -> Option<Inventory> {
        let (with, base) = (lists.stack(INPUT, 0)?, lists.stack(BOTTLES, 0)?);
        let brew = self.0.iter().rfind(|it| it.with == with.kind() && it.base == base.kind())?;
        let (count, mut after) = (base.count.min(BOTTLES_PER_BREW), lists.clone());
        after.take(INPUT, 0, 1);
        after.take(BOTTLES, 0, count);
        let surplus = after.add(OUTPUT, Stack::new(&brew.makes, count), &world.registry.items);
        surplus.is_none().then_some(after)
    }

    /// An idle kettle starts no timer, which would have its block saved.
    pub(crate) fn wake_if_ready(&self, world: &mut World, pos: NodePos) {
        let is_filled = |it: &Metadata| self.brewed(world, &it.inventory).is_some();
        if is_hot(world, pos) && world.metadata(pos).is_some_and(is_filled) {
            wake(world, pos);
        }
    }

    pub(crate) fn step(&self, world: &mut World, pos: NodePos) {
        let Some(old) = world.metadata(pos) else { return };
        let after = self.brewed(world, &old.inventory).filter(|_| is_hot(world, pos));
        let before = old.fields.number(PROGRESS).unwrap_or(0);
        if after.is_none() && before == 0 {
            return;
        }
        let steps = if after.is_some() { before + 1 } else { 0 };
        let Some(Metadata { fields, inventory }) = world.metadata_mut(pos) else { return };
        fields.set(PROGRESS, steps % STEPS);
        if let Some(after) = after.filter(|_| steps >= STEPS) {
            *inventory = after;
            world.sound_at("brewed", pos.centre());
        }
        if steps > 0 {
            world.burst_particles("mote", pos.centre() + glam::DVec3::Y * 0.5, 0.2, 2);
            world.start_timer(pos, STEP_MS);
        }
        stations::refresh(world, pos, |world, pos, _| self.form(world, pos));
    }
}
