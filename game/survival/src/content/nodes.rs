//! Reads node definitions from their terse TOML form.

use std::{collections::BTreeMap, fmt};

use loam_voxel::{
    Blend, LightPassage, Liquid, NodeDef, NodeSounds, Param2Kind, Placement, Shape, Tile, Waving,
};
use serde::{Deserialize, Deserializer, de};
use toml::Spanned;

use super::source::{ContentError, Source};

const NAMESPACE: &str = "loam";

/// An entry may be `like` any preset or node that comes before it.
pub(super) fn load(presets: &[Source], nodes: &[Source]) -> Result<Vec<NodeDef>, ContentError> {
    // For each name, the entries that make it up, the weakest first.
    let mut known = BTreeMap::<String, Vec<Entry>>::new();
    let mut defs = Vec::new();
    for (index, source) in presets.iter().chain(nodes).enumerate() {
        let mut entries = Vec::from_iter(source.parse::<BTreeMap<Spanned<String>, Entry>>()?);
        entries.sort_by_key(|(name, _)| name.span().start);
        for (name, mut entry) in entries {
            let mut layers = Vec::new();
            for like in &entry.like {
                layers.extend_from_slice(known.get(like.get_ref()).ok_or_else(|| {
                    let message = format!("no earlier preset or node is called `{like}`");
                    source.error_at(like.span().start, message)
                })?);
            }
            let is_node = index >= presets.len();
            if is_node && entry.tiles.is_none() && layers.iter().all(|it| it.tiles.is_none()) {
                entry.tiles = Some(vec![TileEntry(Tile::new(format!("{name}.png")))]);
            }
            layers.push(entry);
            if is_node {
                let mut def = NodeDef { name: format!("{NAMESPACE}:{name}"), ..NodeDef::default() };
                layers.iter().cloned().for_each(|layer| layer.apply(&mut def));
                defs.push(def);
            }
            if known.insert(name.get_ref().clone(), layers).is_some() {
                return Err(
                    source.error_at(name.span().start, format!("`{name}` is defined twice"))
                );
            }
        }
    }
    Ok(defs)
}

/// The keys of [`NodeDef`], each optional.
#[derive(Clone, Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
struct Entry {
    like: Vec<Spanned<String>>,
    shape: Option<Shape>,
    tiles: Option<Vec<TileEntry>>,
    blend: Option<Blend>,
    waving: Option<Waving>,
    param2: Option<Param2Kind>,
    placement: Option<Placement>,
    light: Option<LightPassage>,
    glow: Option<u8>,
    solid: Option<bool>,
    collision: Option<Shape>,
    pointable: Option<bool>,
    climbable: Option<bool>,
    replaceable: Option<bool>,
    attached: Option<bool>,
    usable: Option<bool>,
    liquid: Option<Liquid>,
    damage_per_s: Option<u16>,
    /// Added to the inherited groups; a rating of 0 leaves one.
    groups: BTreeMap<String, i32>,
    /// A material, such as `stone` for `step_stone`, `dig_stone` and `place_stone`.
    sounds: Option<String>,
}

impl Entry {
    fn apply(self, def: &mut NodeDef) {
        macro_rules! replace {
            ($($key:ident),*) => { $(if let Some(value) = self.$key { def.$key = value.into(); })* };
        }
        replace!(shape, blend, waving, param2, placement, light, glow, solid, collision);
        replace!(pointable, climbable, replaceable, attached, usable, liquid, damage_per_s);
        if let Some(tiles) = self.tiles {
            def.tiles = tiles.into_iter().map(|tile| tile.0).collect();
        }
        if let Some(material) = self.sounds {
            let [step, dig, place] =
                ["step", "dig", "place"].map(|action| Some(format!("{action}_{material}")));
            def.sounds = NodeSounds { step, dig, place };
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

#[cfg(test)]
mod tests {
    use super::*;

    fn load_text(text: &str) -> Result<Vec<NodeDef>, String> {
        let presets = "[rock]\nsounds = 'stone'\ngroups = { cracky = 3, stone = 1 }";
        let [presets, nodes] = [presets, text].map(|text| Source { path: "a.toml".as_ref(), text });
        load(&[presets], &[nodes]).map_err(|error| error.to_string())
    }

    #[test]
    fn a_node_inherits_and_overrides() {
        let text = "[slate]\nlike = ['rock']\n[a_slab]\nlike = ['slate']\ngroups = { stone = 0 }";
        let defs = load_text(text).unwrap();
        assert_eq!([&defs[0].name, &defs[1].name], ["loam:slate", "loam:a_slab"]);
        assert_eq!(defs[1].tiles, [Tile::new("slate.png")]);
        assert_eq!(defs[1].groups, BTreeMap::from([("cracky".to_owned(), 3)]));
        assert_eq!(defs[1].sounds.dig.as_deref(), Some("dig_stone"));
    }

    #[test]
    fn faults_name_their_file_and_line() {
        for (text, start) in [
            ("[a]\n\nglwo = 3", "a.toml:3: unknown field `glwo`"),
            ("[a]\r\ntiles = [{ tint = true }]", "a.toml:2: unknown field `tint`"),
            ("[a]\nlike = ['b']", "a.toml:2: no earlier preset or node is called `b`"),
            ("[a]\n[rock]", "a.toml:2: `rock` is defined twice"),
        ] {
            let error = load_text(text).unwrap_err();
            assert!(error.starts_with(start), "{error}");
        }
    }
}
