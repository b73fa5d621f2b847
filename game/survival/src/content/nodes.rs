//! Reads node definitions from their terse TOML form.

use std::{collections::BTreeMap, fmt, sync::Arc};

use loam_voxel::{
    Blend, Footing, Geometry, Light, LightPassage, Liquid, NODE_TYPES_MAX, NodeDef, NodeSounds,
    Palette, Param2Kind, Part, Parts, Placement, Rail, Rolling, Shape, Terminals, Tile, Waving,
};
use serde::{Deserialize, Deserializer, de};

use super::{
    behaviours::Behaviour,
    layers::Layers,
    media::{has_sound, resolve_mesh, resolve_texture},
    pack::{Media, Pack},
    source::{ContentError, Name, Source, default_texture, full_name},
};

/// More kinds of node are refused, which leaves a world room for the names that it once held.
pub(super) const NODES_MAX: usize = NODE_TYPES_MAX / 4;

/// A node as the entries that make it up, the weakest first.
pub(super) struct LayeredNode {
    pub(super) name: String,
    pub(super) layers: Vec<NodeEntry>,
}

impl LayeredNode {
    pub(super) fn def(&self) -> NodeDef {
        let mut def = NodeDef { name: self.name.clone(), ..NodeDef::default() };
        for layer in &self.layers {
            layer.clone().apply(&mut def);
        }
        def
    }

    /// The list that its own `loot` key names. That key is not inherited.
    pub(super) fn loot(&self) -> Option<String> {
        let mut own = self.layers.iter().rev().filter(|layer| layer.owner == self.name);
        own.find_map(|layer| layer.loot.as_ref()).map(|name| format!("loot:{name}"))
    }
}

/// Every `loot` key, to be checked once the drops have been read.
pub(super) type LootKeys<'a> = Vec<(&'a Source, Name)>;

/// Returns the nodes in the order in which they are first defined.
pub(super) fn load<'a>(
    packs: &'a [Pack],
    media: &Media,
) -> Result<(Vec<LayeredNode>, LootKeys<'a>), ContentError> {
    let mut known = Layers::<NodeEntry>::new();
    let mut nodes = Vec::<LayeredNode>::new();
    let (mut liquids, mut loot_keys) = (Vec::new(), Vec::new());
    for pack in packs {
        known.begin_pack();
        let presets = pack.sources("presets").iter().map(|source| (source, false));
        let files = pack.sources("nodes").iter().map(|source| (source, true));
        for (source, is_node) in presets.chain(files) {
            for (name, mut entry) in source.entries::<NodeEntry>()? {
                let full = full_name(name.get_ref());
                let layers = known.inherit(source, &name, &entry.like)?;
                if is_node && entry.tiles.is_none() && layers.iter().all(|it| it.tiles.is_none()) {
                    entry.tiles = Some(vec![TileEntry(Tile::new(default_texture(&full)))]);
                }
                entry.check(source, &name, media)?;
                entry.owner.clone_from(&full);
                liquids.extend(entry.liquid.clone().map(|it| (source, name.span().start, it)));
                loot_keys.extend(entry.loot.clone().map(|loot| (source, loot)));
                layers.push(entry);
                if is_node {
                    let node = LayeredNode { name: full, layers: layers.clone() };
                    match nodes.iter_mut().find(|old| old.name == node.name) {
                        Some(old) => *old = node,
                        None => nodes.push(node),
                    }
                    let has_room = nodes.len() <= NODES_MAX;
                    source.require(has_room, &name, || format!("more than {NODES_MAX} nodes"))?;
                }
            }
        }
    }
    for (source, start, liquid) in liquids {
        for name in [liquid.source, liquid.flowing] {
            if !nodes.iter().any(|node| node.name == name && node.def().liquid.is_some()) {
                return Err(source.error_near(
                    start,
                    &name,
                    format!("no liquid is called `{name}`"),
                ));
            }
        }
    }
    Ok((nodes, loot_keys))
}

/// The keys of [`NodeDef`] and of a node's behaviour, each optional.
#[derive(Clone, Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub(super) struct NodeEntry {
    /// The node or preset under whose name the entry is written.
    #[serde(skip)]
    pub(super) owner: String,
    like: Vec<Name>,
    pub(super) behaviour: Option<Behaviour>,
    loot: Option<Name>,
    shape: Option<Shape>,
    /// A file in `meshes/`, in place of a `shape`.
    mesh: Option<Name>,
    selection: Option<Shape>,
    palette: Option<Palette>,
    footing: Option<Footing>,
    tiles: Option<Vec<TileEntry>>,
    blend: Option<Blend>,
    waving: Option<Waving>,
    param2: Option<Param2Kind>,
    placement: Option<Placement>,
    light: Option<LightPassage>,
    glow: Option<u8>,
    glow_colour: Option<[u8; 3]>,
    solid: Option<bool>,
    collision: Option<Shape>,
    pointable: Option<bool>,
    climbable: Option<bool>,
    replaceable: Option<bool>,
    attached: Option<bool>,
    usable: Option<bool>,
    terminals: Option<Terminals>,
    rail: Option<Rail>,
    rolling: Option<Rolling>,
    liquid: Option<Liquid>,
    damage_per_s: Option<u16>,
    /// Added to the inherited groups; a rating of 0 leaves one.
    groups: BTreeMap<String, i32>,
    /// A material, such as `stone` for `step_stone`, `dig_stone` and `place_stone`.
    sounds: Option<Name>,
}

impl NodeEntry {
    /// Keeps a partner of the node `owner` out of the creative palette, and may give it `tiles`.
    pub(super) fn for_partner(owner: &str, tiles: Option<Vec<Tile>>) -> Self {
        Self {
            owner: owner.to_owned(),
            tiles: tiles.map(|tiles| tiles.into_iter().map(TileEntry).collect()),
            groups: BTreeMap::from([("hidden".to_owned(), 1)]),
            ..Self::default()
        }
    }

    fn check(&mut self, source: &Source, name: &Name, media: &Media) -> Result<(), ContentError> {
        for TileEntry(tile) in self.tiles.iter_mut().flatten() {
            resolve_texture(media, source, name.span().start, &mut tile.texture)?;
        }
        if let Some(palette) = &mut self.palette {
            resolve_texture(media, source, name.span().start, &mut palette.texture)?;
        }
        if let Some(mesh) = &self.mesh {
            let file = resolve_mesh(media, source, mesh)?;
            let geometry = Geometry::Mesh { file, scale: 1.0, is_two_sided: false };
            let parts = vec![Part { geometry, ..Part::default() }];
            self.shape = Some(Shape::Parts(Arc::new(Parts { parts, ..Parts::default() })));
        }
        if let Some(material) = &self.sounds {
            let exists = has_sound(media, &format!("step_{material}"));
            source
                .require(exists, material, || format!("no pack has the sound `step_{material}`"))?;
        }
        source.require(self.rolling.is_none_or(Rolling::is_valid), name, || {
            format!("`{name}` has a `rolling` number outside 0 to {}", Rolling::MAX)
        })?;
        source.require(self.glow.unwrap_or(0) <= Light::LAMP_LEVEL_MAX, name, || {
            format!("`{name}` glows brighter than {}", Light::LAMP_LEVEL_MAX)
        })
    }

    fn apply(self, def: &mut NodeDef) {
        macro_rules! replace {
            ($($key:ident),*) => { $(if let Some(value) = self.$key { def.$key = value.into(); })* };
        }
        replace!(
            shape,
            blend,
            waving,
            param2,
            placement,
            light,
            glow,
            glow_colour,
            solid,
            collision
        );
        replace!(
            pointable,
            climbable,
            replaceable,
            attached,
            usable,
            terminals,
            rail,
            rolling,
            liquid,
            damage_per_s
        );
        replace!(selection, palette, footing);
        if let Some(tiles) = self.tiles {
            def.tiles = tiles.into_iter().map(|tile| tile.0).collect();
        }
        if let Some(material) = self.sounds {
            let [step, dig, place] =
                ["step", "dig", "place"].map(|action| Some(format!("{action}_{material}")));
            def.sounds = NodeSounds { step, dig, place, ..NodeSounds::default() };
        }
        def.groups.extend(self.groups);
        def.groups.retain(|_, rating| *rating != 0);
    }
}

/// A [`Tile`], or just the name of its texture.
#[derive(Clone)]
struct TileEntry(Tile);

// Written out because an untagged enum would hide which key of a table is wrong.
impl<'de> Deserialize<'de> for TileEntry {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        deserializer.deserialize_any(TileVisitor).map(Self)
    }
}

struct TileVisitor;

impl<'de> de::Visitor<'de> for TileVisitor {
    type Value = Tile;

    fn expecting(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.write_str("the name of a texture, or a table with a `texture` key")
    }

    fn visit_str<E: de::Error>(self, texture: &str) -> Result<Tile, E> {
        Ok(Tile::new(texture))
    }

    fn visit_map<A: de::MapAccess<'de>>(self, map: A) -> Result<Tile, A::Error> {
        Tile::deserialize(de::value::MapAccessDeserializer::new(map))
    }
}
