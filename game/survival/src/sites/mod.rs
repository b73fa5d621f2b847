//! Mines, temples, wrecks and other places that are laid out from pieces. The kinds are data, in `content/sites/`.

mod layout;
mod places;

use std::{collections::BTreeMap, sync::Arc};

use glam::DVec3;
use loam_protocol::{EntityId, Text};
use loam_sim::{Player, World};
use loam_voxel::{ChunkPos, Face, Node, NodeFlags, NodePos, Param2Kind, Region, Rotation};

use self::layout::Placed;
use crate::{
    content::{Catalog, FOOTING_NODES, PIECE_EDGE_MAX, Symbol},
    creatures::{
        POST,
        species::{self, Bestiary},
    },
    items::drops::DropTables,
    nodes::{chests::CHEST_LIST, containers::Container, kinds::NodeKinds},
    util::{FieldsExt, WorldExt, floor_of},
};

/// The field of a map that has been read: the dimension and the place that it leads to.
const MARK: [&str; 2] = ["mark_dimension", "mark"];

pub(crate) struct Sites(pub(crate) Arc<Catalog>);

/// What a site is furnished from.
pub(crate) struct Stores<'a> {
    pub(crate) nodes: &'a NodeKinds,
    pub(crate) tables: &'a DropTables,
    pub(crate) bestiary: &'a Bestiary,
}

impl Sites {
    /// Draws as much of a site as lies in the new chunk.
    pub(crate) fn build(&self, stores: &Stores, world: &mut World, chunk: ChunkPos) {
        if !world.storage.contains_key(places::FIRST_SPAWN) {
            world.storage.set(places::FIRST_SPAWN, places::first_spawn(world));
        }
        for (index, site) in self.0.sites.iter().enumerate() {
            let Some(ground) = places::ground_in(world, &self.0.sites, index, chunk) else {
                continue;
            };
            let Some(seed) = world.generator().map(|it| it.chance_at(&site.name, ground.0)) else {
                continue;
            };
            if chunk.region().contains(ground) {
                world.rows.set(&built_key(world, ground), Some(site.name.as_bytes()));
            }
            let (pieces, bounds) = (layout::lay_out(site, ground, seed), chunk.region());
            let heights = bounds.min().0.y - PIECE_EDGE_MAX..=bounds.max().0.y + FOOTING_NODES;
            // A later piece replaces what an earlier one has in a place, with its creature or its loot.
            let mut cells = BTreeMap::new();
            for placed in pieces.iter().filter(|it| heights.contains(&it.origin.0.y)) {
                for &(offset, letter) in &placed.piece.symbols {
                    let pos = placed.origin.0 + placed.turned(offset);
                    cells.insert([pos.z, pos.x, pos.y], (site.legend.get(&letter), placed));
                }
            }
            // A chunk that is pruned must come back the same.
            let own_rng = fastrand::Rng::with_seed(seed.wrapping_add_signed(chunk.0.y.into()));
            let (usual_rng, mut last) = (std::mem::replace(&mut world.rng, own_rng), None);
            for ([z, x, y], (symbol, placed)) in cells {
                // A footing ends at the next part of the site below it, in whichever chunk that lies.
                let floor = last.replace([z, x, y]).filter(|it| it[..2] == [z, x]).map(|it| it[2]);
                let depth = floor.map_or(FOOTING_NODES, |it| (y - it - 1).min(FOOTING_NODES));
                draw(stores, world, bounds, (NodePos::new(x, y, z), depth), symbol, placed);
            }
            world.rng = usual_rng;
        }
    }

    pub(crate) fn nearest(&self, world: &World, index: usize, point: DVec3) -> Option<NodePos> {
        places::around(world, &self.0.sites, index, point).find(|&it| !is_missing(world, it))
    }

    /// Marks on the item in hand the nearest site to which no other map leads. Returns whether the item is a map.
    pub(crate) fn read_map(&self, world: &mut World, id: EntityId) -> bool {
        let is_its = |site: &crate::content::Site| site.map.as_deref() == Some(world.held_name(id));
        let Some((index, player)) = self.0.sites.iter().position(is_its).zip(world.player(id))
        else {
            return false;
        };
        if player.held().is_some_and(|it| it.fields.contains_key(MARK[1])) {
            return true;
        }
        let key = |pos: NodePos| format!("mapped {pos}");
        let found = places::around(world, &self.0.sites, index, player.body.position)
            .filter(|&it| world.is_within_border(it) && !is_missing(world, it))
            .find(|&it| !world.storage.contains_key(&key(it)));
        let Some(place) = found else {
            world.hint(id, Text::key("map-shows-nothing"));
            return true;
        };
        world.storage.set(&key(place), world.game_time());
        let dimension = world.dimension_id();
        if let Some(map) = world.player_mut(id).and_then(|it| it.held_slot().as_mut()) {
            map.fields.set(MARK[0], dimension.0);
            map.fields.set(MARK[1], place);
        }
        world.hint(id, Text::key("map-read"));
        true
    }
}

fn built_key(world: &World, ground: NodePos) -> Vec<u8> {
    format!("site {} {ground}", world.dimension_id().0).into()
}

/// Land that was stored before its kind of site existed has none. That shows only once it is loaded.
fn is_missing(world: &World, ground: NodePos) -> bool {
    world.is_active(ground) && world.rows.get(&built_key(world, ground)).is_none()
}

/// A map that has led to nothing can be read again.
pub(crate) fn check_mark(world: &mut World, id: EntityId) {
    if world.player(id).and_then(|it| marked(world, it)).is_some_and(|it| is_missing(world, it))
        && let Some(map) = world.player_mut(id).and_then(|it| it.held_slot().as_mut())
    {
        map.fields.retain(|key, _| !MARK.contains(&key.as_str()));
        world.hint(id, Text::key("map-misread"));
    }
}

/// Where the map in the player's hand leads.
pub(crate) fn marked(world: &World, player: &Player) -> Option<NodePos> {
    let fields = &player.held()?.fields;
    fields.pos(MARK[1]).filter(|_| fields.number(MARK[0]) == Some(world.dimension_id().0.into()))
}

/// With no symbol, or one with no nodes, the place is cleared.
fn draw(
    stores: &Stores,
    world: &mut World,
    bounds: Region,
    (pos, footing_depth): (NodePos, i32),
    symbol: Option<&Symbol>,
    placed: &Placed,
) {
    if !bounds.contains(pos) && !symbol.is_some_and(|it| it.is_footing) {
        return;
    }
    let node = symbol.and_then(|it| node_of(world, it, placed)).unwrap_or(Node::AIR);
    if bounds.contains(pos) && world.node(pos) != node {
        world.set_node(pos, node);
    }
    let Some(symbol) = symbol else { return };
    let below =
        (1..=footing_depth).filter(|_| symbol.is_footing).map(|down| pos.offset(0, -down, 0));
    for pos in below.filter(|&it| bounds.contains(it)) {
        if world.registry.nodes.flags(world.node(pos).content).contains(NodeFlags::OPAQUE_CUBE) {
            break;
        }
        world.set_node(pos, node);
    }
    if !bounds.contains(pos) {
        return;
    }
    if let Some(species) = symbol.creature.as_ref().and_then(|it| stores.bestiary.get(it)) {
        let mut creature = species::make(species, floor_of(pos));
        creature.fields.set(POST, pos);
        _ = world.entities_mut().spawn(creature);
    }
    if let Some((list, container)) =
        symbol.holds.as_ref().zip(Container::at(stores.nodes, world, pos))
    {
        for stack in stores.tables.roll(world, list).unwrap_or_default() {
            container.put(world, CHEST_LIST, stack);
        }
    }
}

fn node_of(world: &mut World, symbol: &Symbol, placed: &Placed) -> Option<Node> {
    let content = world.rng.choice(&symbol.nodes).and_then(|name| world.content_id(name))?;
    let turned =
        |side: Face| Face::ALL.into_iter().find(|it| it.normal() == placed.turned(side.normal()));
    let param2 = match (world.registry.nodes.def(content).param2, symbol.back.and_then(turned)) {
        (Param2Kind::WallMounted, back) => back.unwrap_or(Face::Down) as u8,
        (Param2Kind::FourDir | Param2Kind::Facedir, Some(back)) => {
            Rotation::with_top_and_back(Face::Up, back).map_or(0, Rotation::facedir)
        }
        _ => 0,
    };
    Some(Node { content, param2 })
}
