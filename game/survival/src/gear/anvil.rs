//! The anvil, which repairs gear with what it is made of, and names it.

use std::collections::BTreeMap;

use loam_items::{Accepts, Stack};
use loam_protocol::{EntityId, Form, Text, Widget, clean_line};
use loam_sim::World;
use loam_voxel::NodePos;

use super::enchanting;
use crate::{
    nodes::stations,
    progress::experience,
    util::{WorldExt, forms},
};

pub(crate) const FORM: &str = "anvil";
/// An item in the group `made_of_X` is repaired by the first that is in `mends_X`.
const MADE_OF: &str = "made_of_";
/// One piece of material takes so much wear away.
const MENDED: u16 = u16::MAX / 3 + 1;
const NAME_CHARS_MAX: usize = 32;

/// The material, and the levels of experience, that one repair takes.
fn price(world: &World, item: &Stack) -> Option<(Stack, u32)> {
    let items = &world.registry.items;
    let kind = items.def(item.kind())?.groups.keys().find_map(|it| it.strip_prefix(MADE_OF))?;
    let group = format!("mends_{kind}");
    let material = items.defs().iter().find(|it| it.groups.contains_key(&group))?;
    Some((Stack::new(&material.name, 1), enchanting::runes_used(item).div_ceil(3)))
}

pub(crate) fn form(world: &World, pos: NodePos, id: EntityId) -> Form {
    let slot = stations::slot(Accepts::Anything, "iron_pickaxe");
    let Some(item) = stations::item(world, pos) else {
        return forms::over_own_rows(FORM, forms::row([slot, forms::label("anvil-empty")]));
    };
    let repair = match price(world, item).filter(|_| item.wear > 0) {
        Some((material, levels)) => forms::row([
            Widget::Goods(material),
            forms::button("repair", Text::key("anvil-repair").with_count("cost", levels)),
        ]),
        None => forms::label(if item.wear == 0 { "anvil-sound" } else { "anvil-cannot" }),
    };
    let value = match Text::title_of(item) {
        Some(Text::Plain(name)) => name,
        _ => String::new(),
    };
    let name = Widget::Field { name: "name".to_owned(), label: Text::key("anvil-name"), value };
    let rows = [
        forms::row([slot, Widget::Gap, repair, Widget::Gap, experience::label(world, id)]),
        name,
        forms::button("name", Text::key("anvil-rename")),
    ];
    forms::over_own_rows(FORM, forms::column(rows))
}

pub(crate) fn strike(
    world: &mut World,
    id: EntityId,
    pos: NodePos,
    button: &str,
    fields: &BTreeMap<String, String>,
) {
    let Some(mut item) = stations::item(world, pos).cloned() else { return };
    if button == "name" {
        let name = clean_line(fields.get("name").map_or("", |it| it.trim()), NAME_CHARS_MAX);
        item.fields.remove(Text::TITLE_FIELD);
        item.fields.extend(
            (!name.is_empty())
                .then(|| (Text::TITLE_FIELD.to_owned(), Text::plain(name).to_field())),
        );
    } else {
        let Some((material, levels)) = price(world, &item).filter(|_| item.wear > 0) else {
            return;
        };
        if let Err(why) = enchanting::pay(world, id, levels, &material) {
            return world.hint(id, why);
        }
        item.wear = item.wear.saturating_sub(MENDED);
    }
    stations::set_item(world, pos, Some(item));
    world.sound_at("anvil", pos.centre());
    world.burst_particles("spark", pos.offset(0, 1, 0).centre(), 0.2, 8);
}
