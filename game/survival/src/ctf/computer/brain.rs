//! One computer player: from its order and what it sees, to what it means to do in this tick.

use fastrand::Rng;
use glam::DVec3;
use loam_physics::Look;
use loam_sim::{Ctx, World};
use loam_voxel::NodePos;

use super::{
    Me, Surroundings,
    controls::{Controls, Intent, Task},
    fight::Fight,
    orders::{self, Order},
    route::Route,
    search::Goal,
};
use crate::util::{SECOND, feet_of};

/// In nodes: how far from its flag a guard walks, and how far it goes to meet an enemy.
const PATROL_NODES: i32 = 8;
const GUARDED_NODES: f64 = 13.0;
const PATROL_TICKS: u64 = 5 * SECOND;
/// Raiders wait for the end of the truce this far before their crossing.
const MUSTER_NODES: i32 = 13;
const BUILDING_REACH: f64 = 4.5;

pub(super) struct Brain {
    pub(super) route: Route,
    fight: Fight,
    controls: Controls,
    rng: Rng,
    /// The crossing that it takes in this life, so that a team does not come in single file.
    lane: Option<NodePos>,
    /// Where it stands guard, and until when.
    post: Option<(NodePos, u64)>,
    stone: Option<NodePos>,
}

impl Brain {
    pub(super) fn new(seed: u64) -> Self {
        Self {
            route: Route::default(),
            fight: Fight::default(),
            controls: Controls::default(),
            rng: Rng::with_seed(seed),
            lane: None,
            post: None,
            stone: None,
        }
    }

    pub(super) fn live(&mut self, ctx: &mut Ctx, me: &Me, around: &Surroundings) {
        let mut intent = Intent::default();
        if me.is_present {
            intent = self.decide(ctx.world, me, around);
            intent.jumps |= me.is_swimming();
        } else {
            (self.route, self.fight, self.lane) = Default::default();
        }
        if self.controls.obey(ctx, me.id, intent)
            && let Some(task) = intent.task
        {
            self.fight.recover_from(ctx.world, task, &mut self.rng);
            if let Task::Dig(_) | Task::Place(_) = task {
                self.route.progress_at = me.now;
            }
        }
    }

    fn decide(&mut self, world: &World, me: &Me, around: &Surroundings) -> Intent {
        let order = orders::choose(world, around.situation, me);
        if self.lane.is_none() {
            self.lane = self.rng.choice(&around.field.crossings).copied();
        }
        match order {
            Order::Rest => {
                self.route.rest();
                return Intent::default();
            }
            Order::Fortify => return self.fortify(world, me, around),
            _ => {}
        }
        let quarry = if let Order::Chase(thief) = order { Some(thief) } else { None };
        let foe = self.fight.watch(world, me, quarry, &mut self.rng);
        let opponent = foe.filter(|(id, foe)| {
            quarry == Some(*id) || is_worth_a_fight(me, around, order, foe.body.position)
        });
        // A thief is run down, and not duelled with.
        let duel = opponent.filter(|(_, foe)| quarry.is_none() || foe.body.velocity.length() < 3.0);
        let mut intent = match duel.and_then(|(_, foe)| self.fight.footwork(me, around.grid, foe)) {
            Some(footwork) => {
                self.route.rest();
                footwork
            }
            None => {
                let at_foe = opponent.map(|(_, foe)| near(around, foe.body.position, 1));
                let goal = at_foe.unwrap_or_else(|| self.goal(world, me, around, order));
                self.route.follow(me, around.grid, goal, &mut self.rng)
            }
        };
        let is_hurried =
            matches!(order, Order::Score | Order::Fetch(_)) && intent.heading.length() > 0.6;
        // Whoever is in a hurry does not turn round, which would end the sprint.
        let target = foe.filter(|(_, foe)| {
            let is_ahead =
                me.way_to(foe.body.position).normalize_or_zero().dot(intent.heading) > 0.4;
            is_ahead || !is_hurried
        });
        if let Some(foe) = target {
            self.fight.attack(world, me, foe, !is_hurried, &mut intent);
        }
        look_out(me, around, &mut intent);
        intent
    }

    fn goal(&mut self, world: &World, me: &Me, around: &Surroundings, order: Order) -> Goal {
        let field = around.field;
        let at = |id| world.position_of(id).unwrap_or(me.body.position);
        let advance = field.advance(me.team, feet_of(me.body.position));
        match (order, self.lane) {
            (Order::Raid, Some(lane)) if advance < field.advance(me.team, lane) - 4 => {
                Goal { pos: lane, radius: 2 }
            }
            (Order::Raid, _) => Goal { pos: field.bases[me.team.other()].flag, radius: 0 },
            (Order::Score, _) => Goal { pos: field.bases[me.team].flag, radius: 0 },
            (Order::Fetch(flag), _) => near(around, flag, 0),
            (Order::Chase(thief), _) => near(around, at(thief), 1),
            (Order::Escort(carrier), _) => near(around, at(carrier), 3),
            _ => self.patrol(me, around),
        }
    }

    fn patrol(&mut self, me: &Me, around: &Surroundings) -> Goal {
        let flag = around.field.bases[me.team].flag;
        if self.post.is_none_or(|(_, until)| until <= me.now) {
            let mut stray = || self.rng.i32(-PATROL_NODES..=PATROL_NODES);
            let post = around.grid.ground(flag.offset(stray(), 0, stray()), 1);
            self.post = post.map(|post| (post, me.now + PATROL_TICKS));
        }
        Goal { pos: self.post.map_or(flag, |(post, _)| post), radius: 2 }
    }

    /// Builds while there are stones and wall left, and then gets ready for the horn.
    fn fortify(&mut self, world: &World, me: &Me, around: &Surroundings) -> Intent {
        let is_laid = self.stone.is_none_or(|stone| !around.grid.at(stone).is_clear());
        if is_laid || (me.now + u64::from(me.id.0)).is_multiple_of(SECOND) {
            self.stone = around.forts[me.team].next_stone(world, around.grid, me);
        }
        let goal = match (self.stone.filter(|_| me.has_ramparts), self.lane) {
            (Some(stone), _) if stone.centre().distance(me.body.eye()) < BUILDING_REACH => {
                let mut intent = Intent::default();
                intent.work_on(me.body.eye(), stone, Task::Place(stone));
                self.route.rest();
                return intent;
            }
            (Some(stone), _) => Goal { pos: stone, radius: 2 },
            (None, Some(lane)) if orders::guard_of(world, me.team) != Some(me.id) => {
                let back =
                    around.field.forward(me.team) * (MUSTER_NODES + me.id.0.cast_signed() % 4);
                let spot = NodePos(lane.0 - back);
                Goal { pos: around.grid.ground(spot, 8).unwrap_or(spot), radius: 3 }
            }
            (None, _) => self.patrol(me, around),
        };
        let mut intent = self.route.follow(me, around.grid, goal, &mut self.rng);
        look_out(me, around, &mut intent);
        intent
    }
}

fn near(around: &Surroundings, point: DVec3, radius: i32) -> Goal {
    Goal { pos: around.grid.footing(point), radius }
}

/// Whether to leave the order aside for an enemy who is there.
fn is_worth_a_fight(me: &Me, around: &Surroundings, order: Order, foe: DVec3) -> bool {
    let (distance, bases) = (foe.distance(me.body.position), &around.field.bases);
    let range = match order {
        _ if bases[me.team.other()].room().grown(1).contains(feet_of(foe)) => 0.0,
        // An archer lets them come.
        Order::Guard if me.faction.has("bow") && distance > 6.0 => 0.0,
        Order::Guard => {
            return foe.distance(bases[me.team].stand()) < GUARDED_NODES || distance < 4.0;
        }
        Order::Escort(_) => 8.0,
        // The quick slip past, and nobody stops within reach of the flag.
        Order::Raid if me.faction.speed_percent > 100 => 0.0,
        Order::Raid if me.body.position.distance(bases[me.team.other()].stand()) < 6.0 => 0.0,
        Order::Raid => 4.5,
        Order::Score if me.body.position.distance(bases[me.team].stand()) < 4.0 => 4.0,
        _ => 0.0,
    };
    distance < range
}

/// Whoever has nothing to do faces the way from which the enemy will come.
fn look_out(me: &Me, around: &Surroundings, intent: &mut Intent) {
    if intent.gaze.is_none() && intent.heading.length() < 0.1 {
        let ahead = Look::towards(around.field.forward(me.team).as_vec3());
        let sweep = (me.now as f32 / 25.0 + me.id.0 as f32).sin() * 0.8;
        intent.gaze = Some(Look::new(ahead.yaw() + sweep, 0.0));
    }
}
