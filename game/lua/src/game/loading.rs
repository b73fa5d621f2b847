//! Loads mods, and turns what they have registered into the engine's content.

use std::{collections::BTreeMap, fs, sync::Arc};

use loam_items::ItemDef;
use loam_luanti_mapgen::{Mapgen, Plan};
use loam_mapgen::Dressing;
use loam_sim::{Content, Game, HealthRules, Mods, NamedGame, NodeHooks, Opening, Overlay};
use loam_voxel::{NodeDef, NodePos, NodeRegistry};
use mlua::{
    BString, LuaSerdeExt, Value,
    serde::{DeserializeOptions, SerializeOptions},
};
use serde::{Deserialize, Serialize};

use super::{
    FALL_UNITS_PER_NODE, LuaGame, REPORTED_FALL_NODES,
    overlay::{Base, Changes},
};
use crate::{
    api::{self, Shared, State},
    land::{AbmDef, Abms, Activation, Generator, LbmDef, LiquidDef, Liquids, NodeSet},
    look::NodeLook,
    package::{Package, read_media},
    script::{Limits, Role, describe},
};

/// The defaults of `loam_callback_seconds` and `loam_memory_mib`.
const CALLBACK_SECONDS: u32 = 5;
const MEMORY_MIB: u32 = 2048;

/// What `lua/` is told of the game and the world.
#[derive(Serialize)]
struct Given<'a> {
    package: &'a Package,
    /// As text, since a Lua number cannot hold it, and its low 32 bits.
    seed: String,
    short_seed: i32,
    is_creative: bool,
    is_single_player: bool,
    is_new: bool,
    game_time: u64,
    node_names: &'a [String],
    media_names: Vec<&'a String>,
    /// Who has played in the world, with or without mods.
    player_names: Vec<&'a str>,
    /// The game that the mods lie over, if any.
    base: Option<Base>,
}

/// What `lua/` answers.
#[derive(Deserialize)]
struct Registered {
    /// New nodes are in the order of the ids that mods have been given for them.
    nodes: Vec<(NodeDef, NodeLook)>,
    items: Vec<ItemDef>,
    aliases: BTreeMap<String, String>,
    /// The nodes with an `on_construct`.
    constructed: Vec<String>,
    liquids: Vec<LiquidDef>,
    floodable: NodeSet,
    guarded: NodeSet,
    abms: Vec<AbmDef>,
    lbms: Vec<LbmDef>,
    plan: Plan,
    spawn: Option<[i32; 3]>,
    has_mapgen_scripts: bool,
    /// What mods have added to the media while they loaded.
    media: BTreeMap<String, BString>,
    /// These two are there if the mods lie over another game.
    changes: Option<Changes>,
    own_nodes: Option<NodeSet>,
}

/// Mods that have loaded, with their nodes, items, hooks, media and warnings.
struct Loaded {
    game: LuaGame,
    content: Content,
    changes: Option<Changes>,
}

impl NamedGame for Package {
    fn name(&self) -> String {
        self.name.clone()
    }

    fn seed(&self) -> Option<String> {
        self.setting("fixed_map_seed").map(str::to_owned)
    }

    fn load(&self, opening: &Opening) -> Result<Box<dyn Game + Send>, String> {
        let Loaded { game, content, .. } = load_in_folder(self, opening, None)?;
        let air = || "air".to_owned();
        game.content.replace(Content {
            dressing: Dressing { stone: air(), water: air(), ..Dressing::default() },
            generator: game.generator.clone().map(|it| it as _),
            unloads_spawn: true,
            counts_own_breath: true,
            health: HealthRules {
                safe_fall_nodes: REPORTED_FALL_NODES,
                fall_damage_per_node: FALL_UNITS_PER_NODE,
                ..HealthRules::default()
            },
            ..content
        });
        Ok(Box::new(game))
    }
}

impl Mods for Package {
    fn load(&self, opening: &Opening, base: &mut Content) -> Result<Box<dyn Overlay>, String> {
        let Loaded { game, content, changes } = load_in_folder(self, opening, Some(base))?;
        changes.ok_or("the mods have not seen the game")?.apply(base, content);
        Ok(Box::new(game))
    }
}

fn load_in_folder(
    package: &Package,
    opening: &Opening,
    base: Option<&mut Content>,
) -> Result<Loaded, String> {
    if opening.is_read_only {
        // Mods write as they load, and a server may have the world open.
        let scratch = tempfile::tempdir().map_err(|cause| cause.to_string())?;
        let mut package = package.clone();
        package.world_dir = scratch.path().to_owned();
        return load(&package, opening, base);
    }
    let dir = &package.world_dir;
    let missing = Vec::from_iter(dir.ancestors().take_while(|dir| !dir.exists()));
    fs::create_dir_all(dir).map_err(|cause| format!("{}: {cause}", dir.display()))?;
    // Only folders that are still empty go.
    load(package, opening, base)
        .inspect_err(|_| missing.iter().for_each(|it| _ = fs::remove_dir(it)))
}

fn load(
    package: &Package,
    opening: &Opening,
    mut base: Option<&mut Content>,
) -> Result<Loaded, String> {
    let limits = Limits {
        seconds: package.limit("loam_callback_seconds", CALLBACK_SECONDS)?,
        memory_bytes: (package.limit("loam_memory_mib", MEMORY_MIB)? as usize)
            .saturating_mul(1 << 20),
    };
    let shared = Arc::new(Shared::new(package, limits)?);
    let (script, mut state) = (shared.start(Role::Game)?, State::default());
    state.rows = opening.state.rows.clone();
    let mut warnings = package.warnings.clone();
    let below = base.as_ref().map(|it| it.media.clone()).unwrap_or_default();
    let mut media = read_media(package, &shared.access, below, &mut warnings);
    // The game's nodes get their ids before those of mods.
    let names = match &base {
        Some(base) => NodeRegistry::for_world(&opening.state.names, base.nodes.clone(), |_| None)
            .map_err(|cause| cause.to_string())?
            .names(),
        None => opening.state.names.clone(),
    };
    let given = Given {
        package,
        seed: opening.seed.to_string(),
        short_seed: opening.seed as i32,
        is_creative: opening.mode == "creative",
        is_single_player: opening.is_single_player,
        is_new: opening.state.day_time.is_none(),
        game_time: opening.state.game_time,
        node_names: names.names(),
        media_names: media.keys().collect(),
        player_names: opening.players.iter().map(|it| it.as_str()).collect(),
        base: base.as_deref_mut().map(Base::describe),
    };
    let options = SerializeOptions::new().set_array_metatable(false).serialize_none_to_null(false);
    let given = script.lua().to_value_with(&given, options).map_err(describe)?;
    let (answer, failure): (Value, Option<BString>) =
        api::lend(None, &mut state, || script.load("load", given))?;
    if let Some(failure) = failure {
        return Err(failure.to_string());
    }
    // Mods' definitions are not in it, so no table can hold itself.
    let options = DeserializeOptions::new().deny_recursive_tables(false);
    let registered: Registered = script
        .lua()
        .from_value_with(answer, options)
        .map_err(|cause| format!("the game's definitions cannot be used: {}", describe(cause)))?;

    let mapgen =
        Arc::new(Mapgen::new(registered.plan, opening.seed).ok_or("the game has no biomes")?);
    shared.mapgen.get_or_init(|| Arc::clone(&mapgen));
    let hook = registered.has_mapgen_scripts.then(|| api::mapgen_hook(&shared)).transpose()?;
    let spawn = registered.spawn.map(|it| NodePos(it.into()));
    let generator = base.is_none().then(|| Arc::new(Generator::new(mapgen, hook, spawn)));
    state.holdings.aliases = registered.aliases.into_iter().collect();
    state.land.liquids = Liquids::new(registered.liquids, registered.floodable, registered.guarded);
    state.land.abms = Abms::new(registered.abms);
    state.land.activation = Activation::new(registered.lbms);
    state.land.unsettled = base.is_some().then(Default::default);
    state.land.own_nodes = registered.own_nodes;

    let mut hooks = BTreeMap::from_iter(
        registered.constructed.into_iter().map(|name| (name, NodeHooks::PLACED)),
    );
    let nodes = Vec::from_iter(registered.nodes.into_iter().map(|(mut def, look)| {
        look.apply(&mut def);
        def
    }));
    let liquids = nodes.iter().filter(|def| def.liquid.is_some());
    hooks.extend(liquids.map(|def| (def.name.clone(), NodeHooks::PLACED | NodeHooks::NEIGHBOUR)));
    media.extend(registered.media.into_iter().map(|(name, file)| (name, Vec::from(file).into())));
    let (content, generation_time) = Default::default();
    Ok(Loaded {
        game: LuaGame { script, state: state.into(), generator, content, generation_time },
        content: Content {
            nodes,
            items: registered.items,
            hooks,
            media,
            warnings,
            ..Content::default()
        },
        changes: registered.changes,
    })
}
