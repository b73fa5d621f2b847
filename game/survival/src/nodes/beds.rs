//! A bed is a foot and a head. It sets a player's home, and sleeping in it skips the night.

use loam_protocol::{EntityId, Text};
use loam_sim::{Audience, Ctx, TICKS_PER_DAY, Weather, World};
use loam_voxel::{Face, Node, NodePos};

use crate::{
    creatures,
    dimensions::OVERWORLD,
    game::Rules,
    players::life,
    util::{FieldsExt, TICKS_SLEPT, WorldExt, floor_of, is_vacant, set_named},
};

const SLEEP_TICKS: u64 = 100;
const MORNING: u32 = TICKS_PER_DAY / 4 + 300;
/// Nobody sleeps while there is more daylight than this, unless it thunders.
const DAYLIGHT_MAX: f32 = 0.6;
const MONSTER_NODES: f64 = 8.0;
/// A sleeper who goes further from the bed wakes.
const BEDSIDE_NODES: f64 = 1.8;

/// The side of the foot on which the head lies.
fn headwards(half: Node) -> Face {
    Face::SIDES[usize::from(half.param2 & 3)]
}

fn is(world: &World, node: Node, name: &str) -> bool {
    world.name_of(node) == name
}

/// Anything but a bed with no room for its head.
pub(crate) fn has_room(world: &World, pos: NodePos, node: Node) -> bool {
    !is(world, node, "bed") || is_vacant(world, pos.neighbour(headwards(node)))
}

pub(crate) fn add_head(ctx: &mut Ctx, pos: NodePos, foot: Node) {
    if ctx.world.terrain().def_at(pos.neighbour(headwards(foot))).replaceable {
        set_named(ctx, pos.neighbour(headwards(foot)), "bed_head", foot.param2);
    }
}

pub(crate) fn remove_other_half(ctx: &mut Ctx, pos: NodePos, half: Node) {
    if let Some(other) = other_half(ctx.world, pos, half) {
        ctx.set_node(other, Node::AIR);
    }
}

/// Where the half that belongs to `half` lies, if it does.
pub(crate) fn other_half(world: &World, pos: NodePos, half: Node) -> Option<NodePos> {
    let is_foot = is(world, half, "bed");
    let other = pos.neighbour(if is_foot { headwards(half) } else { headwards(half).opposite() });
    let is_its = world.name_at(other) == if is_foot { "bed_head" } else { "bed" };
    (is_its && headwards(world.node(other)) == headwards(half)).then_some(other)
}

/// Where a body fits: on the bed, or else beside it.
pub(crate) fn bedside(world: &World, bed: NodePos) -> Option<NodePos> {
    let terrain = world.terrain();
    let sides = Face::SIDES.map(|side| bed.neighbour(side));
    [bed.neighbour(Face::Up)].into_iter().chain(sides).find(|&feet| {
        terrain.has_room(feet, 2)
            && terrain.def_at(feet.neighbour(Face::Down)).solid
            && terrain.def_at(feet).damage_per_s == 0
    })
}

pub(crate) fn is_bedtime(world: &World) -> bool {
    world.daylight() <= DAYLIGHT_MAX || world.weather() == Weather::Thunder
}

impl Rules {
    pub(crate) fn lie_down(&self, world: &mut World, id: EntityId, bed: NodePos) {
        if world.dimension_id() != OVERWORLD {
            return world.hint(id, Text::key("bed-no-night"));
        }
        let Some(feet) = bedside(world, bed) else {
            return world.hint(id, Text::key("bed-blocked"));
        };
        if let Some(player) = world.player_mut(id) {
            player.fields.set(life::HOME, bed);
            player.fields.set(life::BEDSIDE, feet);
        }
        let is_haunted = world
            .entities()
            .near(bed.centre(), MONSTER_NODES)
            .any(|(_, it)| creatures::is_monster(it));
        let news = match (is_bedtime(world), is_haunted) {
            (false, _) => "bed-too-early",
            (true, true) => "bed-monsters",
            (true, false) => {
                world.teleport(id, floor_of(feet), None);
                return self.visit(id, |visit| visit.sleep = Some((bed, world.game_time())));
            }
        };
        world.hint(id, Text::key(news));
    }

    /// Whoever leaves their bed wakes.
    pub(crate) fn pass_the_night(&self, world: &mut World) {
        let (mut present, mut asleep) = (0, 0);
        for (id, player) in world.players().filter(|(_, player)| player.is_present()) {
            let is_up = |(bed, _): &mut (NodePos, u64)| {
                !is_bedtime(world) || bed.centre().distance(player.body.position) > BEDSIDE_NODES
            };
            let since = self.visit(id, |visit| {
                visit.sleep.take_if(is_up);
                visit.sleep
            });
            asleep +=
                u32::from(since.is_some_and(|(_, since)| world.game_time() - since >= SLEEP_TICKS));
            present += 1;
        }
        if asleep > 0 && asleep * 100 >= present * world.rule("sleep_percent") {
            let skipped = (MORNING + TICKS_PER_DAY - world.day_time()) % TICKS_PER_DAY;
            let slept = world.storage.number(TICKS_SLEPT).unwrap_or(0);
            world.storage.set(TICKS_SLEPT, slept.saturating_add(skipped));
            world.set_day_time(MORNING);
            world.set_weather(Weather::Clear, None);
            world.tell(Audience::Everyone, Text::key("bed-morning"));
        }
    }
}
