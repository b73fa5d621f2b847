//! Reads the kinds of creature.

use loam_protocol::Model;
use loam_sim::DimensionId;
use loam_voxel::NodeDef;
use serde::Deserialize;

use super::{
    items::ItemIndex,
    layers::Layers,
    media::resolve_texture,
    pack::{Media, Pack},
    source::{ContentError, Name, Source, default_texture, full_name},
};
use crate::util::{END, OVERWORLD, UNDERWORLD, bare_name};

/// More kinds of creature are refused.
const SPECIES_MAX: usize = 1024;
/// The game's other entities, whose names no creature can have.
const RESERVED: [&str; 16] = [
    "boat",
    "bomb",
    "dragon",
    "falling",
    "fireball",
    "flag",
    "float",
    "healing_crystal",
    "item",
    "lead_rope",
    "lightning",
    "lit_keg",
    "minecart",
    "missile",
    "node_display",
    "player",
];

/// One kind of creature. The manual's page on packs describes the keys. All names are full ones.
#[derive(Clone, Debug, PartialEq)]
pub struct Species {
    pub name: String,
    pub behaviour: CreatureBehaviour,
    /// The width and height that can be hit.
    pub size: [f32; 2],
    /// The width and height that collide.
    pub(crate) body_size: Option<[f32; 2]>,
    pub scale: f32,
    pub health: u16,
    /// In nodes a second, when it hunts or flees.
    pub speed: f32,
    /// The damage of one attack, on normal difficulty.
    pub damage: f32,
    pub(crate) food: Option<String>,
    pub(crate) treats: Vec<String>,
    pub held: Option<String>,
    pub model: String,
    pub texture: String,
    pub(crate) saddled_texture: Option<String>,
    /// The creature's sounds are this with `_idle` and `_hurt`.
    pub voice: String,
    pub(crate) person: bool,
    pub(crate) fireproof: bool,
    pub spawns: bool,
    pub dimension: Habitat,
    /// Names of nodes, or their beginnings with a `*`. With none, it spawns on any.
    pub(crate) spawns_on: Vec<String>,
    /// It spawns only under this height.
    pub(crate) spawns_below: Option<i32>,
    /// What a colossus calls up.
    pub(crate) minion: Option<String>,
}

/// The values of a creature's `behaviour` key.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum CreatureBehaviour {
    Animal,
    /// An animal that can be tamed and ridden.
    Mount,
    /// Flies, and harms nobody.
    Drifter,
    Villager,
    Melee,
    Archer,
    Leaper,
    Exploder,
    /// Flies, and spits fire.
    Spitter,
    Teleporter,
    Fish,
    Bird,
    /// An animal that can be tamed, and then follows and fights.
    Pet,
    /// Fights the monsters around its post.
    Guard,
    /// Swims, and bites.
    Lurker,
    /// Flies, and bites.
    Swooper,
    Colossus,
}

/// The dimension in which a creature spawns.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Habitat {
    Overworld,
    Underworld,
    End,
}

impl Habitat {
    pub(crate) fn id(self) -> DimensionId {
        match self {
            Self::Overworld => OVERWORLD,
            Self::Underworld => UNDERWORLD,
            Self::End => END,
        }
    }
}

impl Species {
    pub fn is_monster(&self) -> bool {
        use CreatureBehaviour as B;
        !matches!(
            self.behaviour,
            B::Animal | B::Mount | B::Drifter | B::Villager | B::Fish | B::Bird | B::Pet | B::Guard
        )
    }

    pub(crate) fn flies(&self) -> bool {
        matches!(
            self.behaviour,
            CreatureBehaviour::Spitter | CreatureBehaviour::Drifter | CreatureBehaviour::Swooper
        )
    }

    pub(crate) fn swims(&self) -> bool {
        matches!(self.behaviour, CreatureBehaviour::Fish | CreatureBehaviour::Lurker)
    }

    pub(crate) fn spawns_on(&self, node: &str) -> bool {
        self.spawns_on.is_empty() || self.spawns_on.iter().any(|pattern| matches(pattern, node))
    }

    fn new(name: String, behaviour: CreatureBehaviour) -> Self {
        Self {
            behaviour,
            size: [0.6, 1.8],
            body_size: None,
            scale: 1.0,
            health: 10,
            speed: 3.0,
            damage: 3.0,
            food: None,
            treats: Vec::new(),
            held: None,
            model: String::new(),
            texture: String::new(),
            saddled_texture: None,
            voice: String::new(),
            person: false,
            fireproof: false,
            spawns: true,
            dimension: Habitat::Overworld,
            spawns_on: Vec::new(),
            spawns_below: None,
            minion: None,
            name,
        }
    }
}

fn matches(pattern: &str, node: &str) -> bool {
    pattern.strip_suffix('*').map_or(node == pattern, |start| node.starts_with(start))
}

/// What a creature's keys may name.
pub(super) struct Known<'a> {
    pub(super) nodes: &'a [NodeDef],
    pub(super) items: &'a ItemIndex<'a>,
    pub(super) models: &'a [Model],
    pub(super) media: &'a Media,
}

/// Returns them in the order in which they are first defined. A later pack's entry changes only the keys that it gives.
pub(super) fn load(packs: &[Pack], known: &Known) -> Result<Vec<Species>, ContentError> {
    let mut entries = Layers::<Entry>::new();
    let mut all = Vec::<Species>::new();
    for pack in packs {
        entries.begin_pack();
        for source in pack.sources("creatures") {
            for (name, mut entry) in source.entries::<Entry>()? {
                let full = full_name(name.get_ref());
                let is_free = RESERVED.iter().all(|it| full_name(it) != full);
                source.require(is_free, &name, || {
                    format!("`{name}` is the name of another entity")
                })?;
                let layers = entries.inherit(source, &name, &entry.like)?;
                if layers.is_empty() {
                    entry.default_to_name(&full);
                }
                entry.check(source, &name, known)?;
                if let Some(minion) = &entry.minion {
                    let exists = all.iter().any(|it| it.name == full_name(minion.get_ref()));
                    source.require(exists, minion, || {
                        format!("no earlier creature is called `{minion}`")
                    })?;
                }
                layers.push(entry);
                let behaviour = layers.iter().rev().find_map(|layer| layer.behaviour);
                let behaviour = behaviour.ok_or_else(|| {
                    source.error(&name, format!("`{name}` needs a `behaviour`, or a `like`"))
                })?;
                let mut species = Species::new(full, behaviour);
                for layer in layers.iter() {
                    layer.clone().apply(&mut species);
                }
                match all.iter_mut().find(|old| old.name == species.name) {
                    Some(old) => *old = species,
                    None => all.push(species),
                }
                source.require(all.len() <= SPECIES_MAX, &name, || {
                    format!("more than {SPECIES_MAX} creatures")
                })?;
            }
        }
    }
    Ok(all)
}

/// The keys of [`Species`], each optional.
#[derive(Clone, Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
struct Entry {
    like: Vec<Name>,
    behaviour: Option<CreatureBehaviour>,
    size: Option<[f32; 2]>,
    body_size: Option<[f32; 2]>,
    scale: Option<f32>,
    health: Option<u16>,
    speed: Option<f32>,
    damage: Option<f32>,
    food: Option<Name>,
    treats: Option<Vec<Name>>,
    held: Option<Name>,
    model: Option<String>,
    texture: Option<String>,
    saddled_texture: Option<String>,
    voice: Option<String>,
    person: Option<bool>,
    fireproof: Option<bool>,
    spawns: Option<bool>,
    dimension: Option<Habitat>,
    spawns_on: Option<Vec<Name>>,
    spawns_below: Option<i32>,
    minion: Option<Name>,
}

impl Entry {
    /// Names the model, texture and voice of a creature that is like no other.
    fn default_to_name(&mut self, name: &str) {
        self.model.get_or_insert_with(|| name.to_owned());
        self.texture.get_or_insert_with(|| default_texture(name));
        self.voice.get_or_insert_with(|| bare_name(name).to_owned());
    }

    fn check(&mut self, source: &Source, name: &Name, known: &Known) -> Result<(), ContentError> {
        let start = name.span().start;
        if let Some(model) = &self.model
            && known.models.iter().all(|it| it.name != full_name(model))
        {
            return Err(source.error_near(start, model, format!("no model is called `{model}`")));
        }
        for texture in self.texture.iter_mut().chain(&mut self.saddled_texture) {
            resolve_texture(known.media, source, start, texture)?;
        }
        let items = self.food.iter().chain(&self.held).filter(|item| !item.get_ref().is_empty());
        for item in items.chain(self.treats.iter().flatten()) {
            known.items.find(source, item, item.get_ref())?;
        }
        for ground in self.spawns_on.iter().flatten() {
            let pattern = full_name(ground.get_ref());
            let exists = known.nodes.iter().any(|def| matches(&pattern, &def.name));
            source.require(exists, ground, || format!("no node is called `{ground}`"))?;
        }
        let mut sizes = self.size.iter().chain(&self.body_size).flatten().chain(&self.scale);
        source.require(sizes.all(|it| (0.1..=4.0).contains(it)), name, || {
            format!("the sizes and the scale of `{name}` must be from 0.1 to 4")
        })?;
        for (key, value, max) in [("speed", self.speed, 20.0), ("damage", self.damage, 100.0)] {
            source.require(value.is_none_or(|it| (0.0..=max).contains(&it)), name, || {
                format!("the `{key}` of `{name}` must be from 0 to {max}")
            })?;
        }
        source.require(self.health != Some(0), name, || format!("`{name}` has no health"))
    }

    fn apply(self, species: &mut Species) {
        macro_rules! replace {
            ($($key:ident),*) => { $(if let Some(value) = self.$key { species.$key = value.into(); })* };
        }
        replace!(size, body_size, scale, health, speed, damage, texture, saddled_texture, voice);
        replace!(person, fireproof, spawns, dimension, spawns_below);
        if let Some(minion) = self.minion {
            species.minion = Some(full_name(minion.get_ref()));
        }
        if let Some(model) = self.model {
            species.model = full_name(&model);
        }
        for (new, old) in [(self.food, &mut species.food), (self.held, &mut species.held)] {
            if let Some(item) = new.map(Name::into_inner) {
                *old = (!item.is_empty()).then(|| full_name(&item));
            }
        }
        for (new, old) in
            [(self.treats, &mut species.treats), (self.spawns_on, &mut species.spawns_on)]
        {
            if let Some(names) = new {
                *old = names.iter().map(|name| full_name(name.get_ref())).collect();
            }
        }
    }
}
