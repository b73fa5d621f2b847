//! Lying down in a bed sets a player's home, and sleeping skips the night.

use glam::{DVec3, Vec3Swizzles};
use loam_physics::Look;
use loam_protocol::{EntityId, Text};
use loam_sim::{Audience, Entity, TICKS_PER_DAY, Weather, World};
use loam_voxel::NodePos;
use rustc_hash::FxHashSet;

use super::life;
use crate::{
    nodes::beds,
    progress::stats,
    util::{FieldsExt, OVERWORLD, PerPlayer, TICKS_SLEPT, floor_of},
};

const SLEEP_TICKS: u64 = 100;
const MORNING: u32 = TICKS_PER_DAY / 4 + 300;
/// Nobody sleeps while there is more daylight than this, unless it thunders.
const DAYLIGHT_MAX: f32 = 0.6;
const MONSTER_NODES: f64 = 8.0;
/// A sleeper who moves further wakes.
const STIR_NODES: f64 = 0.6;

#[derive(Default)]
pub(crate) struct Sleep {
    sleepers: PerPlayer<Option<Sleeper>>,
}

#[derive(Clone, Copy)]
struct Sleeper {
    /// Where the sleeper was put, and how they lie, unless there is no room on the bed.
    place: DVec3,
    look: Option<Look>,
    /// The game time of lying down.
    since: u64,
}

pub(crate) fn is_bedtime(world: &World) -> bool {
    world.daylight() <= DAYLIGHT_MAX || world.weather() == Weather::Thunder
}

impl Sleep {
    pub(crate) fn lie_down(
        &self,
        world: &mut World,
        id: EntityId,
        (bed, foot): (NodePos, NodePos),
        is_monster: impl Fn(&Entity) -> bool,
    ) {
        if world.dimension_id() != OVERWORLD {
            return world.hint(id, Text::key("bed-no-night"));
        }
        let Some(feet) = beds::bedside(world, bed) else {
            return world.hint(id, Text::key("bed-blocked"));
        };
        if let Some(player) = world.player_mut(id) {
            player.fields.set(life::HOME, bed);
            player.fields.set(life::BEDSIDE, feet);
        }
        if !is_bedtime(world) {
            return world.hint(id, Text::key("bed-too-early"));
        }
        if world.entities().near(bed.centre(), MONSTER_NODES).any(|(_, entity)| is_monster(entity))
        {
            return world.hint(id, Text::key("bed-monsters"));
        }
        let over_foot = beds::bedside(world, foot).filter(|it| it.0.xz() == foot.0.xz());
        let look =
            over_foot.map(|_| Look::towards(-beds::headwards(world.node(foot)).normal().as_vec3()));
        let place = floor_of(over_foot.unwrap_or(feet));
        world.teleport(id, place, look);
        self.sleepers
            .with(id, |sleeper| *sleeper = Some(Sleeper { place, look, since: world.game_time() }));
    }

    /// The way that the feet point, of a player who lies in bed.
    pub(crate) fn lying(&self, id: EntityId) -> Option<Look> {
        self.sleepers.get(id)??.look
    }

    pub(crate) fn is_asleep(&self, id: EntityId) -> bool {
        self.sleepers.get(id).flatten().is_some()
    }

    pub(crate) fn sleepers(&self) -> FxHashSet<EntityId> {
        self.sleepers.all().iter().filter_map(|(&id, sleeper)| sleeper.and(Some(id))).collect()
    }

    pub(crate) fn forget(&self, id: EntityId) {
        self.sleepers.forget(id);
    }

    /// Wakes whoever has left their bed, and skips the night once enough players sleep.
    pub(crate) fn tick(&self, world: &mut World) {
        let (mut present, mut asleep) = (0, 0);
        for (id, player) in world.players().filter(|(_, player)| player.is_present()) {
            let is_up = |sleeper: &mut Sleeper| {
                !is_bedtime(world)
                    || sleeper.place.xz().distance(player.body.position.xz()) > STIR_NODES
                    || (sleeper.place.y - player.body.position.y).abs() > 1.0
            };
            let sleeper = self.sleepers.with(id, |sleeper| {
                sleeper.take_if(is_up);
                *sleeper
            });
            asleep +=
                u32::from(sleeper.is_some_and(|it| world.game_time() - it.since >= SLEEP_TICKS));
            present += 1;
        }
        if asleep > 0 && asleep * 100 >= present * world.rule("sleep_percent") {
            let skipped = (MORNING + TICKS_PER_DAY - world.day_time()) % TICKS_PER_DAY;
            let slept = world.storage.number(TICKS_SLEPT).unwrap_or(0);
            world.storage.set(TICKS_SLEPT, slept.saturating_add(skipped));
            for id in world.player_ids() {
                stats::add(world, id, "nights", self.is_asleep(id).into());
            }
            world.set_day_time(MORNING);
            world.set_weather(Weather::Clear, None);
            world.tell(Audience::Everyone, Text::key("bed-morning"));
        }
    }
}
