//! Signs, which hold one line of text.

use std::collections::BTreeMap;

use loam_protocol::{EntityId, Form, Text, Widget, clean_line};
use loam_sim::{Player, World};
use loam_voxel::NodePos;

use super::kinds::NodeKinds;
use crate::{
    content::Behaviour,
    util::{FieldsExt, forms},
};

const SIGN_FIELD: &str = "text";
/// A longer text is cut off.
const SIGN_CHARS_MAX: usize = 120;

pub(crate) fn text(world: &World, pos: NodePos) -> &str {
    world.metadata(pos).and_then(|metadata| metadata.fields.text(SIGN_FIELD)).unwrap_or_default()
}

pub(crate) fn edit(world: &mut World, player: EntityId, pos: NodePos) {
    let form = form(text(world, pos));
    forms::show_at(world, player, pos, form);
}

pub(crate) fn write(
    nodes: &NodeKinds,
    world: &mut World,
    player: EntityId,
    sent: &BTreeMap<String, String>,
) {
    let Some(pos) = world.player(player).and_then(Player::opened_node) else { return };
    if nodes.is(world, pos, Behaviour::Sign)
        && let Some(text) = sent.get(SIGN_FIELD)
        && let Some(metadata) = world.metadata_mut(pos)
    {
        metadata.fields.set(SIGN_FIELD, clean_line(text, SIGN_CHARS_MAX));
        world.close_form(player);
        super::displays::refresh(nodes, world, pos);
    }
}

fn form(text: &str) -> Form {
    let field = Widget::Field {
        name: SIGN_FIELD.to_owned(),
        label: Text::key("sign-text"),
        // An imported sign may have several lines.
        value: clean_line(text, usize::MAX),
    };
    forms::new(
        "sign",
        forms::column([
            field,
            Widget::Button { name: "write".to_owned(), label: Text::key("sign-write") },
        ]),
    )
}
