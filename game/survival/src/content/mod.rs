//! The game's data: what is embedded in the program, and over it the packs of a world.

mod advancements;
mod behaviours;
mod creatures;
mod drops;
mod entries;
mod gear;
mod items;
mod land;
mod layers;
mod media;
mod models;
mod nodes;
mod pack;
mod partners;
mod recipes;
mod sites;
mod source;
pub(crate) mod statistics;
pub(crate) mod trades;

use std::{
    borrow::Cow,
    collections::{BTreeMap, BTreeSet},
    path::{Path, PathBuf},
    sync::{Arc, LazyLock},
};

use loam_items::{ItemDef, Recipe};
use loam_mapgen::Dressing;
use loam_protocol::Model;
use loam_voxel::{NodeDef, NodeRegistry};

pub use self::{
    advancements::Advancement,
    behaviours::{Behaviour, NodeBehaviour, Variant},
    creatures::{CreatureBehaviour, Habitat, Species},
    drops::DropEntry,
    gear::{Brew, Effect},
    sites::{Ground, Piece, Role, Site, Symbol},
    source::ContentError,
};
use self::{
    creatures::Known,
    items::ItemIndex,
    nodes::{LayeredNode, NODES_MAX},
    pack::Pack,
};
pub(crate) use self::{
    gear::Enchantment,
    sites::{FOOTING_NODES, PIECE_EDGE_MAX},
    trades::Trades,
};

/// Everything that the game is made of, apart from its rules. Every name in it resolves.
#[derive(Clone, Debug)]
pub struct Catalog {
    pub nodes: Vec<NodeDef>,
    /// By the name of each node.
    pub behaviours: BTreeMap<String, NodeBehaviour>,
    pub creatures: Vec<Species>,
    /// In the order of the creative palette: the hand, one for each node, and then the rest.
    pub items: Vec<ItemDef>,
    pub recipes: Vec<Recipe>,
    /// What each item becomes in a furnace.
    pub smelting: BTreeMap<String, String>,
    /// By the name of a node or creature, or `loot:NAME`. A node with no entry drops itself.
    pub drops: BTreeMap<String, Vec<DropEntry>>,
    pub(crate) enchantments: Vec<Enchantment>,
    pub effects: Vec<Effect>,
    pub brews: Vec<Brew>,
    pub(crate) trades: Vec<Trades>,
    pub sites: Vec<Site>,
    pub advancements: Vec<Advancement>,
    pub models: Vec<Model>,
    /// The textures that a player may wear, such as `skin_rowan.png`.
    pub skins: Vec<String>,
    /// What covers the overworld, and the two other dimensions.
    pub dressing: Dressing,
    pub underworld: Dressing,
    pub end: Dressing,
    /// Every file that clients are sent, by bare name, such as `stone.png` or `en.ftl`.
    pub media: BTreeMap<String, Cow<'static, [u8]>>,
    /// What the packs have that does not work.
    pub warnings: Vec<String>,
}

impl Catalog {
    /// `packs` is a folder of packs, and need not exist.
    pub fn load(packs: Option<&Path>) -> Result<Self, ContentError> {
        Self::with(Pack::read_all(&Vec::from_iter(packs.map(Path::to_owned)))?)
    }

    /// The same for several folders, but all worlds that have no packs share one.
    pub(crate) fn load_shared(packs: &[PathBuf]) -> Result<Arc<Self>, ContentError> {
        static BUNDLED: LazyLock<Arc<Catalog>> = LazyLock::new(|| Catalog::bundled().into());
        let added = Pack::read_all(packs)?;
        Ok(if added.is_empty() { Arc::clone(&BUNDLED) } else { Self::with(added)?.into() })
    }

    fn with(added: Vec<Pack>) -> Result<Self, ContentError> {
        let mut packs = Vec::from_iter([Pack::bundled()?].into_iter().chain(added));
        let media = media::merge(&mut packs);
        let (mut nodes, loot_keys) = nodes::load(&packs, &media)?;
        let mut behaviours = partners::bind(&mut nodes);
        if nodes.len() > NODES_MAX {
            let message = format!("more than {NODES_MAX} nodes, with their partners");
            return Err(ContentError::in_file("nodes".as_ref(), message));
        }
        let nodes = Vec::from_iter(nodes.iter().map(LayeredNode::def));
        let registry = NodeRegistry::new(nodes.clone())
            .map_err(|error| ContentError::in_file("nodes".as_ref(), error))?;
        let items = items::load(&packs, &nodes, &media)?;
        let index = ItemIndex::new(&items);
        let models = models::load(&packs)?;
        let known = Known { nodes: &nodes, items: &index, models: &models, media: &media };
        let creatures = creatures::load(&packs, &known)?;
        let can_drop = |name: &str| {
            registry.id(name).is_some()
                || creatures.iter().any(|it| it.name == name)
                || models.iter().any(|it| it.name == name)
        };
        let mut drops = drops::load(&packs, &index, can_drop)?;
        for (source, loot) in loot_keys {
            let list = format!("loot:{loot}");
            source.require(drops.contains_key(&list), &loot, || {
                format!("no list of drops is called `{list}`")
            })?;
        }
        partners::complete_drops(&mut behaviours, &mut drops);
        let skins = BTreeSet::from_iter(packs.iter().flat_map(|pack| &pack.skins));
        let is_creature = |name: &str| creatures.iter().any(|it| it.name == name);
        let for_sites = sites::Known {
            items: &index,
            is_node: &|name| registry.id(name).is_some(),
            is_creature: &is_creature,
            is_loot: &|name| drops.contains_key(name),
        };
        Ok(Self {
            sites: sites::load(&packs, &for_sites)?,
            trades: trades::load(&packs, &index)?,
            advancements: advancements::load(&packs, &index)?,
            recipes: recipes::crafting(&packs, &index)?,
            smelting: recipes::smelting(&packs, &index)?,
            enchantments: gear::enchantments(&packs, &index)?,
            effects: gear::effects(&packs, &index, is_creature)?,
            brews: gear::brews(&packs, &index)?,
            drops,
            dressing: land::load(&packs, "land", &registry)?,
            underworld: land::load(&packs, "underworld", &registry)?,
            end: land::load(&packs, "end", &registry)?,
            skins: skins.into_iter().cloned().collect(),
            warnings: packs.iter().flat_map(|pack| pack.warnings.clone()).collect(),
            nodes,
            behaviours,
            creatures,
            items,
            models,
            media,
        })
    }

    /// The content with no packs.
    pub fn bundled() -> Self {
        Self::load(None)
            .unwrap_or_else(|error| panic!("the embedded content has an error: {error}"))
    }
}

/// The bundled nodes.
pub fn nodes() -> Vec<NodeDef> {
    Catalog::bundled().nodes
}

/// The bundled biomes, ores, decorations, structures and caves.
pub fn dressing() -> Dressing {
    Catalog::bundled().dressing
}
