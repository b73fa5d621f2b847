//! A game's content, bound to one world's ids.

use std::{
    borrow::Cow,
    collections::{BTreeMap, BTreeSet},
    sync::Arc,
};

use loam_items::{ItemDef, ItemRegistry};
use loam_mapgen::{ChunkGenerator, ClearingPreview, Dressing, Generator, Settled};
use loam_protocol::{
    Definitions, MEDIA_BYTES_MAX, MEDIA_FILE_BYTES_MAX, MediaHash, MediaInfo, Model,
};
use loam_voxel::{ContentId, NameTable, NodeDef, NodeRegistry, RegistryError};

use super::{Content, DimensionDef, Flow, Fluid, HealthRules, NodeHooks, Rule, Undefined};
use crate::metadata::Fields;

/// The rules that the engine itself reads.
const ENGINE_RULES: [(&str, Rule); 4] = [
    ("daylight_cycle", Rule::Flag(true)),
    ("weather_cycle", Rule::Flag(true)),
    ("fall_damage", Rule::Flag(true)),
    ("random_ticks", Rule::Number { default: 3, max: 4096 }),
];

/// In the world's storage: the prefixes of all names that its game has ever defined, with spaces between.
const PREFIXES_KEY: &str = "#prefixes";

/// Why a game's content cannot be used.
#[derive(Debug, thiserror::Error)]
pub enum ContentError {
    #[error(transparent)]
    Nodes(#[from] RegistryError),
    #[error("the media file {0:?} is larger than {MEDIA_FILE_BYTES_MAX} bytes")]
    FileTooLarge(String),
    #[error("the media are larger than {MEDIA_BYTES_MAX} bytes together")]
    MediaTooLarge,
    #[error("{0}")]
    Mods(String),
}

/// A game's content, bound to one world's ids. Most fields are those of [`Content`].
pub struct Registry {
    pub nodes: Arc<NodeRegistry>,
    pub items: Arc<ItemRegistry>,
    pub smelting: BTreeMap<String, String>,
    pub models: Vec<Model>,
    pub skins: Vec<String>,
    pub media: BTreeMap<String, Cow<'static, [u8]>>,
    pub dressing: Dressing,
    clearing_preview: Option<ClearingPreview>,
    pub generator: Option<Arc<dyn ChunkGenerator>>,
    pub hooks_generation: bool,
    pub unloads_spawn: bool,
    pub counts_own_breath: bool,
    pub dimensions: Vec<DimensionDef>,
    /// Each dimension's generator, once the host has made them.
    pub generators: Vec<Arc<Generator>>,
    /// The world's seed, which is set with the generators.
    pub seed: u64,
    pub health: HealthRules,
    pub warnings: Vec<String>,
    pub undefined: Undefined,
    /// What the game's names have before their colon.
    prefixes: BTreeSet<String>,
    pub(crate) rules: BTreeMap<String, Rule>,
    pub(crate) creatures: Vec<String>,
    pub(crate) interval_ticks: u64,
    hooks: Vec<NodeHooks>,
    flows: Vec<Flow>,
}

impl Registry {
    /// `stand_in` is asked about each stored name that the game does not define, and is told whether
    /// the game once did.
    pub(crate) fn bind(
        content: Content,
        stored: &NameTable,
        stand_in: impl Fn(&str, bool) -> Option<String>,
    ) -> Result<Self, ContentError> {
        let Content {
            mut nodes,
            plain_node,
            hooks,
            interval_ticks,
            flows,
            mut items,
            recipes,
            smelting,
            mut rules,
            creatures,
            models,
            skins,
            media,
            dressing,
            clearing_preview,
            generator,
            hooks_generation,
            unloads_spawn,
            counts_own_breath,
            dimensions,
            health,
            warnings,
        } = content;
        if let Some((name, _)) =
            media.iter().find(|(_, file)| file.len() > MEDIA_FILE_BYTES_MAX as usize)
        {
            return Err(ContentError::FileTooLarge(name.clone()));
        }
        if media.values().map(|file| file.len() as u64).sum::<u64>() > MEDIA_BYTES_MAX {
            return Err(ContentError::MediaTooLarge);
        }
        let prefixes = nodes.iter().map(|it| &it.name).chain(items.iter().map(|it| &it.name));
        let prefixes =
            prefixes.filter_map(|name| Some(name.split_once(':')?.0.to_owned())).collect();
        let undefined = Undefined::among(stored, &nodes);
        let stand_ins = undefined.stand_ins(stand_in);
        for name in undefined.names().filter(|&name| !stand_ins.contains_key(name)) {
            let Some(plain) = &plain_node else { break };
            nodes.push(NodeDef { name: name.clone(), ..plain.clone() });
            items.push(ItemDef {
                name: name.clone(),
                places: Some(name.clone()),
                hidden: true,
                ..ItemDef::default()
            });
        }
        let nodes =
            Arc::new(NodeRegistry::for_world(stored, nodes, |name| stand_ins.get(name).cloned())?);
        let hooks_of =
            |name: &str| hooks.get(name).or_else(|| hooks.get(stand_ins.get(name)?)).copied();
        let hooks =
            nodes.defs().iter().map(|def| hooks_of(&def.name).unwrap_or_default()).collect();
        for item in items.iter_mut().filter(|it| smelting.contains_key(&it.name)) {
            item.groups.insert(super::SMELTS_GROUP.to_owned(), 1);
        }
        let items = Arc::new(ItemRegistry::new(items).with_recipes(recipes));
        rules.extend(ENGINE_RULES.map(|(name, rule)| (name.to_owned(), rule)));
        Ok(Self {
            nodes,
            items,
            smelting,
            models,
            skins,
            media,
            dressing,
            generator,
            hooks_generation,
            unloads_spawn,
            counts_own_breath,
            dimensions,
            generators: Vec::new(),
            clearing_preview,
            seed: 0,
            health,
            undefined,
            prefixes,
            warnings,
            rules,
            creatures,
            interval_ticks: interval_ticks.max(1).into(),
            hooks,
            flows,
        })
    }

    /// What makes a dimension's chunks.
    pub fn chunk_generator(&self, dimension: usize) -> Arc<dyn ChunkGenerator> {
        let generator = || Arc::clone(&self.generators[dimension]);
        match (dimension, &self.generator, self.clearing_preview) {
            (0, Some(own), _) => Arc::clone(own),
            (0, None, Some(preview)) => Arc::new(Settled {
                generator: generator(),
                nodes: Arc::clone(&self.nodes),
                preview,
            }),
            _ => generator(),
        }
    }

    /// Items are stored by name, with no table, so only this tells that a pack of items has gone.
    pub(crate) fn check_for_missing_packs(&mut self, storage: &mut Fields) {
        let stored =
            storage.get(PREFIXES_KEY).map(|it| String::from_utf8_lossy(it)).unwrap_or_default();
        let of_nodes = self.undefined.missing.iter().filter_map(|it| Some(it.split_once(':')?.0));
        let known =
            BTreeSet::from_iter(stored.split_whitespace().chain(of_nodes).map(str::to_owned));
        self.undefined.missing_prefixes = &known - &self.prefixes;
        let Undefined { missing, missing_prefixes, .. } = &self.undefined;
        let names = Vec::from_iter(
            missing_prefixes.iter().map(|it| format!("{it}:*")).chain(missing.clone()),
        );
        if !names.is_empty() {
            let warning = "a pack seems to be missing; these keep their names, and do nothing until it is back";
            self.warnings.push(format!("{warning}: {}", names.join(", ")));
        }
        let all = Vec::from_iter(&known | &self.prefixes);
        storage.insert(PREFIXES_KEY.to_owned(), all.join(" ").into_bytes());
    }

    /// Whether the node is of a pack that is missing, and has no stand-in. Its timer and its scheduled
    /// tick wait until the pack is back.
    pub fn is_missing(&self, id: ContentId) -> bool {
        !self.undefined.missing.is_empty()
            && self.nodes.acting(id) == id
            && self.undefined.missing.contains(&self.nodes.def(id).name)
    }

    pub(crate) fn hooks(&self, id: ContentId) -> NodeHooks {
        self.hooks.get(usize::from(id.0)).copied().unwrap_or_default()
    }

    /// The first fluid that fits a node counts, so a dimension's `own` flows come before the usual ones.
    pub(crate) fn fluids(&self, own: &[Flow]) -> Vec<Fluid> {
        let bind = |&Flow { ref source, period, reach, renews }| {
            let source = self.nodes.id(source)?;
            let flowing = self.nodes.id(&self.nodes.def(source).liquid.as_ref()?.flowing)?;
            Some(Fluid { source, flowing, period: period.max(1), reach: reach.clamp(1, 7), renews })
        };
        own.iter().chain(&self.flows).filter_map(bind).collect()
    }

    /// What clients are sent.
    pub fn definitions(&self) -> Definitions {
        let info = |(name, file): (&String, &Cow<[u8]>)| MediaInfo {
            name: name.clone(),
            hash: MediaHash::of(file),
            bytes: file.len() as u32,
        };
        self.definitions_with(self.media.iter().map(info).collect())
    }

    /// For a caller that has the list of the media, which is slow to make.
    pub fn definitions_with(&self, media: Vec<MediaInfo>) -> Definitions {
        Definitions {
            nodes: self.nodes.defs().to_vec(),
            items: self.items.defs().to_vec(),
            recipes: self.items.recipes().to_vec(),
            models: self.models.clone(),
            media,
            skins: self.skins.clone(),
        }
    }
}
