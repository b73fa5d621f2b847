//! Villages, which stand in the land's clearings, and their bells.

mod buildings;
mod layout;
pub(crate) mod raids;
pub(crate) mod trade;

use glam::{DVec3, IVec3};
use loam_protocol::{EntityId, Sound, SoundPlace, Text};
use loam_sim::{
    Ctx, World,
    commands::{Outcome, Progress},
};
use loam_voxel::{ChunkPos, NodePos, Region};

use self::layout::Village;
use crate::{
    creatures::{house::House, villagers},
    dimensions::{self, OVERWORLD},
    game::commands::located,
    util::{FieldsExt, WorldExt},
};

/// The people of a village, and those who raid it, are sought so far from its bell.
const REACH_NODES: f64 = 64.0;
/// `locate` looks at so many rings of chunks.
const SEARCH_RINGS: i32 = 32;
/// Surveying a chunk column takes about as long as so many edits.
const SURVEY_EDITS: usize = 8192;
/// The field of a bell with the last day on which it brought a newcomer.
const CALLED: &str = "called";

fn village_in(world: &World, chunk: ChunkPos) -> Option<Village> {
    let generator = world.generator().filter(|_| world.dimension_id() == OVERWORLD)?;
    // Both would want the middle of the chunk.
    if dimensions::has_gate(world, chunk) {
        return None;
    }
    let chance = generator.chance_at("villages", chunk.0.with_y(0));
    Some(Village::new(generator.clearing(chunk)?, generator.sea_level(), chance))
}

/// Draws as much of a village as lies in the new chunk.
pub(crate) fn build(world: &mut World, chunk: ChunkPos) -> Option<()> {
    let village = village_in(world, chunk)?;
    village.draw(world, chunk.region());
    for (house, profession) in village.homes().filter(|(it, _)| it.middle.chunk() == chunk) {
        villagers::settle(world, village.bell(), house, profession);
    }
    Some(())
}

/// Sends everybody indoors. In peace, it brings one newcomer a day to a house that stands empty.
pub(crate) fn ring_bell(world: &mut World, player: EntityId, bell: NodePos) -> Option<()> {
    sound_far(world, "bell", bell);
    world.burst_particles("spark", bell.centre(), 0.4, 6);
    let today = world.today();
    let has_called = world.metadata(bell).and_then(|it| it.fields.number(CALLED)) == Some(today);
    if !has_called && !raids::is_on(world, bell) && call_newcomer(world, bell).is_some() {
        world.metadata_mut(bell)?.fields.set(CALLED, today);
        world.hint(player, Text::key("village-newcomer"));
    } else {
        villagers::alarm(world, bell);
    }
    Some(())
}

fn call_newcomer(world: &mut World, bell: NodePos) -> Option<()> {
    let village = village_in(world, bell.chunk()).filter(|it| it.bell() == bell)?;
    // Somebody who is not loaded is not gone.
    if !world.is_all_active(Region::at(bell).grown(8)) {
        return None;
    }
    let taken =
        Vec::from_iter(villagers::of_village(world, bell).filter_map(|(_, it)| House::of(it)));
    let is_free = |house: &House| !taken.contains(house) && world.name_at(house.bed()) == "bed";
    let (house, profession) = village.homes().find(|(house, _)| is_free(house))?;
    villagers::settle(world, bell, house, profession)
}

/// Heard all over a village.
fn sound_far(world: &mut World, name: &str, from: NodePos) {
    let listeners = world.players_near(from.centre(), REACH_NODES * 1.5);
    let listeners = listeners.map(|(id, it)| (id, it.body.position.distance(from.centre()) as f32));
    for (id, distance) in Vec::from_iter(listeners) {
        let gain = (1.0 - distance / 90.0).clamp(0.2, 1.0);
        world.play_sound(Some(id), Sound { gain, ..Sound::new(name, SoundPlace::Local) });
    }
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

/// One chunk column at a time, the last first.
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
