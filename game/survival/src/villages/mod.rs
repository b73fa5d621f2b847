//! Villages, which stand in the land's clearings, and their bells.

mod buildings;
mod layout;
mod plots;
pub(crate) mod raids;
pub(crate) mod trade;

use glam::{DVec3, IVec3};
use loam_mapgen::{Clearing, Generator};
use loam_protocol::{EntityId, Text};
use loam_sim::{
    Ctx, World,
    commands::{Outcome, Progress},
};
use loam_voxel::{ChunkPos, ContentId, NodePos, NodeRegistry, Region};

use self::{
    layout::Village,
    plots::{InWorld, Sketch},
};
use crate::{
    creatures::{house::House, raiders, species::Bestiary, villagers},
    dimensions::gates,
    nodes::{beds, kinds::NodeKinds},
    util::{FieldsExt, OVERWORLD, WorldExt, located},
};

/// `locate` looks at so many rings of chunks.
const SEARCH_RINGS: i32 = 32;
/// Surveying a chunk column takes about as long as so many edits.
const SURVEY_EDITS: usize = 8192;
/// The field of a bell with the last day on which it brought a newcomer.
const CALLED: &str = "called";

fn village_in(world: &World, chunk: ChunkPos) -> Option<Village> {
    let generator = world.generator().filter(|_| world.dimension_id() == OVERWORLD)?;
    village_of(generator, generator.clearing(chunk)?)
}

fn village_of(generator: &Generator, clearing: Clearing) -> Option<Village> {
    let chunk = clearing.middle.chunk();
    let chance = generator.chance_at("villages", chunk.0.with_y(0));
    // Both would want the middle of the chunk.
    (!gates::has_gate(generator, chunk))
        .then(|| Village::new(clearing, generator.sea_level(), chance))
}

/// A village as it will be built, for far land.
pub(crate) fn preview(
    generator: &Generator,
    nodes: &NodeRegistry,
    clearing: Clearing,
) -> Vec<(NodePos, ContentId)> {
    let mut sketch = Sketch { nodes, set: Vec::new() };
    if let Some(village) = village_of(generator, clearing) {
        village.draw(&mut sketch);
    }
    sketch.set
}

/// Draws as much of a village as lies in the new chunk.
pub(crate) fn build(bestiary: &Bestiary, world: &mut World, chunk: ChunkPos) {
    let Some(village) = village_in(world, chunk) else { return };
    village.draw(&mut InWorld { world, bounds: chunk.region() });
    for (house, profession) in village.homes().filter(|(it, _)| it.middle.chunk() == chunk) {
        villagers::settle(bestiary, world, village.bell(), house, profession.name);
    }
    if let Some((house, _)) = village.homes().next().filter(|(it, _)| it.middle.chunk() == chunk) {
        villagers::station_guard(bestiary, world, village.bell(), house.porch());
    }
}

/// Sends everybody indoors. In peace, it brings one newcomer a day to a house that stands empty, or else a new guard.
pub(crate) fn ring_bell(
    nodes: &NodeKinds,
    bestiary: &Bestiary,
    world: &mut World,
    player: EntityId,
    bell: NodePos,
) {
    raids::sound_far(world, "bell", bell);
    world.burst_particles("spark", bell.centre(), 0.4, 6);
    let today = world.today();
    let has_called = world.metadata(bell).and_then(|it| it.fields.number(CALLED)) == Some(today);
    if has_called || raiders::is_raided(world, bell) || !call_newcomer(nodes, bestiary, world, bell)
    {
        return villagers::alarm(bestiary, world, bell);
    }
    if let Some(metadata) = world.metadata_mut(bell) {
        metadata.fields.set(CALLED, today);
    }
    world.hint(player, Text::key("village-newcomer"));
}

/// Returns whether anybody has come.
fn call_newcomer(nodes: &NodeKinds, bestiary: &Bestiary, world: &mut World, bell: NodePos) -> bool {
    let Some(village) = village_in(world, bell.chunk()).filter(|village| village.bell() == bell)
    else {
        return false;
    };
    // A villager who is not loaded is not gone.
    if !world.is_all_active(Region::at(bell).grown(8)) {
        return false;
    }
    let taken = Vec::from_iter(
        villagers::of_village(world, bell).filter_map(|(_, villager)| House::of(villager)),
    );
    let is_free =
        |house: &House| !taken.contains(house) && beds::is_foot(nodes, world, house.bed());
    let Some((house, profession)) = village.homes().find(|(house, _)| is_free(house)) else {
        let first = village.homes().next();
        return first.is_some_and(|(house, _)| {
            villagers::station_guard(bestiary, world, bell, house.porch())
        });
    };
    villagers::settle(bestiary, world, bell, house, profession.name)
}

pub(crate) fn locate(world: &World, origin: DVec3) -> Outcome {
    let here = NodePos::containing(origin).chunk();
    let span = -SEARCH_RINGS..=SEARCH_RINGS;
    let around = span
        .clone()
        .flat_map(|z| span.clone().map(move |x| ChunkPos(here.0 + IVec3::new(x, 0, z))));
    let may_have =
        |&it: &ChunkPos| world.generator().is_some_and(|land| land.may_have_clearing(it));
    let mut left = Vec::from_iter(around.filter(may_have));
    let distance = |it: &ChunkPos| {
        (it.origin().0 + loam_voxel::CHUNK_EDGE / 2).as_dvec3().with_y(origin.y).distance(origin)
    };
    left.sort_by(|a, b| distance(b).total_cmp(&distance(a)));
    search(left, origin)
}

/// Searches one chunk column at a time, the last first.
fn search(mut left: Vec<ChunkPos>, origin: DVec3) -> Outcome {
    let Some(chunk) = left.pop() else { return located(None, origin) };
    let look = move |ctx: &mut Ctx| {
        ctx.world.count_work(SURVEY_EDITS);
        match village_in(ctx.world, chunk) {
            Some(village) => located(Some(village.bell()), origin),
            None => search(left, origin),
        }
    };
    Ok(Progress::Load(Region::at(NodePos::containing(origin)), Box::new(look)))
}
