//! Raids. Each is a line in the world's storage, and its raiders are entities that name its bell.

use glam::{DVec3, IVec3, Vec2};
use loam_protocol::{EntityId, Sound, SoundPlace, Text};
use loam_sim::{Audience, Difficulty, Entity, Player, TICKS_PER_DAY, World};
use loam_voxel::{NodePos, Region};

use super::trade::HERO;
use crate::{
    creatures::{
        raiders::{self, RAID_KEY},
        spawning,
        species::Bestiary,
        villagers,
    },
    items::drops::{self, DropTables},
    players::mode::Mode,
    progress::stats,
    util::{FieldsExt, OVERWORLD, SECOND, WorldExt, floor_of, full_name},
};

/// The raiders and defenders of a village are sought so far from its bell.
const REACH_NODES: f64 = 64.0;
const RAIDS_MAX: usize = 8;
/// The waves of a raid, by difficulty.
const WAVES: [u64; 4] = [0, 3, 5, 7];
const PAUSE_TICKS: u64 = 300;
/// The raiders give up after so long.
const RAID_TICKS_MAX: u64 = 48_000;
/// Raiders who have not got in after so long come again by another way.
const REGROUP_TICKS: u64 = 40 * SECOND;
const GATHERING_NODES: f32 = 29.0;
/// A player so near a villager is in the village.
const VISIT_NODES: f64 = 32.0;
const DUSK: u32 = TICKS_PER_DAY * 3 / 4;
/// Nobody comes uncalled in a world's first days. After that they do at one dusk in so many.
const GRACE_DAYS: u32 = 4;
const DUSKS: u32 = 5;
/// The last few of a wave are pointed out.
const STRAGGLERS: usize = 2;

#[derive(Clone, Copy)]
struct Raid {
    bell: NodePos,
    began: u64,
    waves: u64,
    /// How many have set out.
    wave: u64,
    /// The game time at which the wave set out, or the pause began.
    since: u64,
    /// The health with which the wave set out; 0 in a pause.
    strength: u64,
}

impl Raid {
    fn all(world: &World) -> impl Iterator<Item = Self> {
        let keys = world
            .storage
            .range(RAID_KEY.to_owned()..)
            .map_while(|(key, _)| Some((key, key.strip_prefix(RAID_KEY)?)));
        keys.filter_map(|(key, bell)| {
            let numbers = world.storage.text(key)?.split(' ').map(|it| it.parse().ok());
            let [began, waves, wave, since, strength] =
                numbers.collect::<Option<Vec<u64>>>()?.try_into().ok()?;
            Some(Self { bell: bell.parse().ok()?, began, waves, wave, since, strength })
        })
    }

    fn save(self, world: &mut World) {
        let Self { bell, began, waves, wave, since, strength } = self;
        world.storage.set(
            &format!("{RAID_KEY}{bell}"),
            format!("{began} {waves} {wave} {since} {strength}"),
        );
    }

    fn raiders(self, world: &World) -> impl Iterator<Item = (EntityId, &Entity)> {
        let near = world.entities().near(self.bell.centre(), REACH_NODES);
        near.filter(move |(_, it)| raiders::target_of(it) == Some(self.bell))
    }

    fn defenders(self, world: &World) -> Vec<EntityId> {
        let near = world.players_near(self.bell.centre(), REACH_NODES);
        near.filter(|(_, it)| it.is_present()).map(|(id, _)| id).collect()
    }

    fn end(self, world: &mut World, news: &str, sound: &str) {
        world.storage.remove(&format!("{RAID_KEY}{}", self.bell));
        for id in self.defenders(world) {
            world.tell(Audience::Player(id), Text::key(news));
            world.play_sound(Some(id), Sound::new(sound, SoundPlace::Local));
        }
    }

    /// Open ground at the edge of the village.
    fn way_in(self, world: &mut World) -> DVec3 {
        for attempt in 0..24 {
            let way = Vec2::from_angle(world.rng.f32() * std::f32::consts::TAU)
                * (GATHERING_NODES - attempt as f32 * 0.5);
            let column = (-12..12).rev().map(|up| self.bell.offset(way.x as i32, up, way.y as i32));
            let top = column.into_iter().find(|&it| {
                world.node(it) != loam_voxel::Node::AIR && !world.terrain().def_at(it).replaceable
            });
            let feet =
                top.map(|it| it.offset(0, 1, 0)).filter(|&it| spawning::can_stand(world, it));
            if let Some(feet) = feet.filter(|it| {
                !world.is_in(it.offset(0, -1, 0), "leaves")
                    && world.players_near(it.centre(), 10.0).next().is_none()
            }) {
                return floor_of(feet);
            }
        }
        floor_of(self.bell.offset(3, -1, 0))
    }

    fn send_wave(mut self, bestiary: &Bestiary, world: &mut World) {
        self.wave += 1;
        let place = self.way_in(world);
        let more = (self.defenders(world).len() as u64).clamp(1, 5) - 1;
        let brutes = self.wave / 3 + u64::from(self.wave == self.waves && self.wave > 3);
        let band = [
            ("marauder", 2 + self.wave / 2 + more),
            ("sharpshooter", self.wave.div_ceil(2)),
            ("brute", brutes),
        ];
        for (kind, count) in band {
            let Some(species) = bestiary.get(&full_name(kind)) else { continue };
            for _ in 0..count {
                raiders::spawn(world, species, place, self.bell);
            }
        }
        let strength = self.raiders(world).map(|(_, it)| raiders::health(it)).sum();
        Self { since: world.game_time(), strength, ..self }.save(world);
        sound_far(world, "war_horn", NodePos::containing(place));
    }

    fn regroup(self, world: &mut World) {
        let is_lost = |it: &Entity| {
            it.body.position.distance(self.bell.centre()) > 8.0
                && raiders::is_stuck(it)
                && world.players_near(it.body.position, 6.0).next().is_none()
        };
        for id in
            Vec::from_iter(self.raiders(world).filter(|(_, it)| is_lost(it)).map(|(id, _)| id))
        {
            let place = self.way_in(world);
            world.entities_mut().update(id, |it| (it.body.position, it.path) = (place, Vec::new()));
        }
    }
}

/// The words and the share of the bar, and where the last raiders are.
pub(crate) fn shown(world: &World, player: &Player) -> Option<(Text, f32, Vec<DVec3>)> {
    let is_near = |it: &Raid| it.bell.centre().distance(player.body.position) <= REACH_NODES;
    let raid = Raid::all(world).find(is_near).filter(|_| world.dimension_id() == OVERWORLD)?;
    let words = |key, wave| Text::key(key).with_count("wave", wave).with_count("waves", raid.waves);
    if raid.strength == 0 {
        let waited = world.game_time().saturating_sub(raid.since) as f32 / PAUSE_TICKS as f32;
        return Some((words("raid-coming", raid.wave + 1), waited.min(1.0), Vec::new()));
    }
    let mut places =
        Vec::from_iter(raid.raiders(world).map(|(_, it)| it.body.position + DVec3::Y * 2.0));
    let words = words("raid-wave", raid.wave).with_count("count", places.len());
    let left: u64 = raid.raiders(world).map(|(_, it)| raiders::health(it)).sum();
    places.truncate(if places.len() <= STRAGGLERS { STRAGGLERS } else { 0 });
    Some((words, left as f32 / raid.strength as f32, places))
}

fn bell_near(world: &World, place: DVec3) -> Option<NodePos> {
    let bell = world.entities().near(place, VISIT_NODES).find_map(|(_, it)| villagers::bell_of(it));
    bell.filter(|_| world.dimension_id() == OVERWORLD)
}

fn begin(world: &mut World, place: DVec3) -> Result<(), &'static str> {
    let bell = bell_near(world, place).ok_or("raid-no-village")?;
    let (waves, now) = (WAVES[world.difficulty() as usize], world.game_time());
    if raiders::is_raided(world, bell) {
        return Err("raid-under-way");
    } else if waves == 0 || Raid::all(world).count() >= RAIDS_MAX {
        return Err("raid-no-answer");
    }
    let raid = Raid { bell, began: now, waves, wave: 0, since: now, strength: 0 };
    raid.save(world);
    sound_far(world, "bell", bell);
    for id in raid.defenders(world) {
        world.tell(Audience::Player(id), Text::key("raid-begun"));
    }
    Ok(())
}

/// The horn breaks if it is answered.
pub(crate) fn blow_horn(world: &mut World, id: EntityId) {
    let Some(place) = world.position_of(id) else { return };
    world.sound_at("war_horn", place);
    // Nobody brings raiders down on land that another has claimed.
    if bell_near(world, place).is_some_and(|bell| !world.admits(id, bell)) {
        return;
    }
    match begin(world, place) {
        Ok(()) => drops::use_up_held(world, id),
        Err(why) => world.hint(id, Text::key(why)),
    }
}

pub(crate) fn tick(bestiary: &Bestiary, tables: &DropTables, world: &mut World) {
    let may_come = |world: &World| {
        ["raids", "spawn_creatures", "daylight_cycle"].iter().all(|it| world.is_rule_on(it))
            && world.today() >= GRACE_DAYS
    };
    if world.day_time() == DUSK && may_come(world) && world.one_in(DUSKS) {
        let survivors =
            world.players().filter(|(_, it)| it.is_present() && Mode::of(it) == Mode::Survival);
        for place in Vec::from_iter(survivors.map(|(_, it)| it.body.position)) {
            _ = begin(world, place);
        }
    }
    if world.game_time().is_multiple_of(SECOND / 2) {
        for raid in Vec::from_iter(Raid::all(world)) {
            tick_raid(bestiary, tables, world, raid);
        }
    }
}

/// A raid waits while nobody is there.
fn tick_raid(bestiary: &Bestiary, tables: &DropTables, world: &mut World, raid: Raid) {
    let now = world.game_time();
    if now.saturating_sub(raid.began) > RAID_TICKS_MAX || world.difficulty() == Difficulty::Peaceful
    {
        return raid.end(world, "raid-over", "bell");
    }
    if raid.defenders(world).is_empty() {
        return;
    }
    let reach = IVec3::new(40, 16, 40);
    let area = Region::between(NodePos(raid.bell.0 - reach), NodePos(raid.bell.0 + reach));
    world.keep_active(area, 5 * SECOND as u32);
    if !world.is_all_active(area) {
        return;
    }
    let passed = now.saturating_sub(raid.since);
    if villagers::of_village(world, raid.bell).next().is_none() {
        raid.end(world, "raid-lost", "war_horn");
    } else if raid.strength == 0 {
        if passed >= PAUSE_TICKS {
            raid.send_wave(bestiary, world);
        }
    } else if raid.raiders(world).next().is_some() {
        if passed > 0 && passed.is_multiple_of(REGROUP_TICKS) {
            raid.regroup(world);
        }
    } else if raid.wave < raid.waves {
        Raid { since: now, strength: 0, ..raid }.save(world);
    } else {
        raid.end(world, "raid-won", "victory");
        for id in raid.defenders(world) {
            reward(tables, world, id);
        }
    }
}

fn reward(tables: &DropTables, world: &mut World, id: EntityId) {
    stats::note_milestone(world, id, HERO);
    for stack in tables.roll(world, "loot:raid").unwrap_or_default() {
        drops::hand_to(world, id, stack);
    }
}

/// Plays a sound that is heard all over a village.
pub(super) fn sound_far(world: &mut World, name: &str, from: NodePos) {
    let listeners = world.players_near(from.centre(), REACH_NODES * 1.5);
    let listeners = listeners.map(|(id, it)| (id, it.body.position.distance(from.centre()) as f32));
    for (id, distance) in Vec::from_iter(listeners) {
        let gain = (1.0 - distance / 90.0).clamp(0.2, 1.0);
        world.play_sound(Some(id), Sound { gain, ..Sound::new(name, SoundPlace::Local) });
    }
}
