//! The items: the bare hand, one for each node, and those of `items/`.

use std::collections::{BTreeMap, BTreeSet};

use loam_items::{DigRule, ItemDef, ItemLook};
use loam_voxel::{Light, NodeDef, Shape};
use serde::Deserialize;

use super::{
    layers::Layers,
    media::resolve_texture,
    pack::{Media, Pack},
    source::{ContentError, Name, Source, default_texture, full_name},
};

/// More items, those of nodes included, are refused.
const ITEMS_MAX: usize = 1 << 15;
/// A longer time to dig or use is refused.
const SECONDS_MAX: f32 = 3600.0;
/// What files call the item with the empty name.
const HAND: &str = "loam:hand";

/// An entry named as a node, or as an item of an earlier pack, changes only the keys that it gives.
pub(super) fn load(
    packs: &[Pack],
    nodes: &[NodeDef],
    media: &Media,
) -> Result<Vec<ItemDef>, ContentError> {
    let hand = ItemDef { hidden: true, ..ItemDef::default() };
    let mut defs: Vec<_> = [hand].into_iter().chain(nodes.iter().map(of_node)).collect();
    let mut known = Layers::<Entry>::new();
    for pack in packs {
        known.begin_pack();
        for source in pack.sources("items") {
            for (name, mut entry) in source.entries::<Entry>()? {
                let layers = known.inherit(source, &name, &entry.like)?;
                entry.check(source, &name, nodes, media)?;
                let is_preset = entry.preset;
                layers.push(entry);
                if is_preset {
                    continue;
                }
                let full =
                    Some(full_name(name.get_ref())).filter(|it| it != HAND).unwrap_or_default();
                let index = defs.iter().position(|def| def.name == full).unwrap_or(defs.len());
                if index == defs.len() {
                    source.require(index < ITEMS_MAX, &name, || {
                        format!("more than {ITEMS_MAX} items")
                    })?;
                    let mut picture = default_texture(&full);
                    if layers.iter().all(|layer| layer.picture.is_none()) {
                        resolve_texture(media, source, name.span().start, &mut picture)?;
                    }
                    let look = ItemLook::Picture(picture);
                    defs.push(ItemDef { name: full, look, ..ItemDef::default() });
                }
                for layer in layers.iter() {
                    layer.clone().apply(&mut defs[index]);
                }
            }
        }
    }
    Ok(defs)
}

fn of_node(node: &NodeDef) -> ItemDef {
    let is_flat =
        matches!(node.shape, Shape::Plant | Shape::Torch | Shape::Rail | Shape::Mounted { .. });
    let picture =
        node.tiles.first().filter(|_| is_flat).map(|tile| ItemLook::Picture(tile.texture.clone()));
    ItemDef {
        name: node.name.clone(),
        look: picture.unwrap_or(ItemLook::Node),
        places: Some(node.name.clone()),
        glow: node.glow,
        hidden: node.groups.contains_key("hidden"),
        groups: node.groups.clone(),
        ..ItemDef::default()
    }
}

/// The keys of [`ItemDef`], each optional.
#[derive(Clone, Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
struct Entry {
    /// Whether it is no item, and exists only for others to be like.
    preset: bool,
    like: Vec<Name>,
    picture: Option<String>,
    stack_max: Option<u16>,
    places: Option<Name>,
    /// Seconds by group, for ratings from 1.
    digs: BTreeMap<String, Vec<f32>>,
    uses: Option<u16>,
    use_seconds: Option<f32>,
    glow: Option<u8>,
    hidden: Option<bool>,
    /// Added to the inherited groups; a rating of 0 leaves one.
    groups: BTreeMap<String, i32>,
}

impl Entry {
    fn check(
        &mut self,
        source: &Source,
        name: &Name,
        nodes: &[NodeDef],
        media: &Media,
    ) -> Result<(), ContentError> {
        if let Some(picture) = &mut self.picture {
            resolve_texture(media, source, name.span().start, picture)?;
        }
        if let Some(node) = &self.places {
            let full = full_name(node.get_ref());
            let exists = nodes.iter().any(|def| def.name == full);
            source.require(exists, node, || format!("no node is called `{node}`"))?;
        }
        let mut times = self.digs.values().flatten().chain(&self.use_seconds);
        source.require(times.all(|it| (0.0..=SECONDS_MAX).contains(it)), name, || {
            format!("the times of `{name}` must be from 0 to {SECONDS_MAX} seconds")
        })?;
        source.require(self.stack_max != Some(0), name, || format!("`{name}` stacks to 0"))?;
        source.require(self.glow.unwrap_or(0) <= Light::LAMP_LEVEL_MAX, name, || {
            format!("`{name}` glows brighter than {}", Light::LAMP_LEVEL_MAX)
        })
    }

    fn apply(self, def: &mut ItemDef) {
        macro_rules! replace {
            ($($key:ident),*) => { $(if let Some(value) = self.$key { def.$key = value.into(); })* };
        }
        replace!(stack_max, uses, use_seconds, glow, hidden);
        if let Some(picture) = self.picture {
            def.look = ItemLook::Picture(picture);
        }
        if let Some(node) = self.places {
            def.places = Some(full_name(node.get_ref()));
        }
        def.digs.retain(|rule| !self.digs.contains_key(&rule.group));
        def.digs.extend(self.digs.into_iter().map(|(group, seconds)| DigRule { group, seconds }));
        def.groups.extend(self.groups);
        def.groups.retain(|_, rating| *rating != 0);
    }
}

/// The items and groups that recipes and drops may name.
pub(super) struct ItemIndex<'a> {
    defs: BTreeMap<&'a str, &'a ItemDef>,
    groups: BTreeSet<&'a str>,
}

impl<'a> ItemIndex<'a> {
    pub(super) fn new(items: &'a [ItemDef]) -> Self {
        Self {
            defs: items.iter().map(|def| (def.name.as_str(), def)).collect(),
            groups: items.iter().flat_map(|def| def.groups.keys()).map(String::as_str).collect(),
        }
    }

    /// The item called `word`, which is written in `at`.
    pub(super) fn find(
        &self,
        source: &Source,
        at: &Name,
        word: &str,
    ) -> Result<&'a ItemDef, ContentError> {
        let def = self.defs.get(full_name(word).as_str()).copied();
        def.ok_or_else(|| source.error(at, format!("no item is called `{word}`")))
    }

    pub(super) fn has_group(&self, group: &str) -> bool {
        self.groups.contains(group)
    }
}
