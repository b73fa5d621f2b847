//! Computer players. They have a person's body and kit, and act only as a client could.

mod brain;
mod controls;
mod fight;
mod fort;
mod nav_grid;
mod orders;
mod route;
mod search;

use std::collections::BTreeMap;

use glam::{DVec3, Vec2, Vec3Swizzles};
use loam_items::MAIN_LIST;
use loam_physics::{Body, Look, Stance};
use loam_protocol::EntityId;
use loam_sim::{Ctx, World};

use self::{
    brain::Brain,
    fort::Fort,
    nav_grid::NavGrid,
    search::{Search, WalkerLimits},
};
use super::{
    field::Field,
    flags::Flag,
    kits::{Faction, PICKAXE_SLOT, RAMPART_SLOT},
    rounds::{Match, Stage},
    teams::{Team, rampart},
};

/// Places that all searches of one tick may look at. The rest wait their turn.
const PLACES_PER_TICK: u32 = 500;

pub(super) struct Computers {
    grid: NavGrid,
    brains: BTreeMap<EntityId, Brain>,
    search: Option<(EntityId, Search)>,
    forts: [Fort; 2],
    /// The round for which the forts were planned.
    round: u32,
}

/// A copy, since what computer players do runs hooks that change the original.
pub(super) struct Situation {
    stage: Stage,
    round: u32,
    flags: [Flag; 2],
}

struct Surroundings<'a> {
    field: &'a Field,
    situation: &'a Situation,
    grid: &'a NavGrid,
    forts: &'a [Fort; 2],
}

/// A computer player as its turn begins.
struct Me {
    id: EntityId,
    team: Team,
    faction: &'static Faction,
    body: Body,
    look: Look,
    is_present: bool,
    has_ramparts: bool,
    now: u64,
}

impl Situation {
    pub(super) fn of(state: &Match) -> Self {
        Self { stage: state.stage, round: state.round, flags: state.flags }
    }
}

impl Computers {
    pub(super) fn new(world: &World, field: &Field) -> Self {
        let grid = NavGrid::new(world, field);
        Self { grid, brains: BTreeMap::new(), search: None, forts: Default::default(), round: 0 }
    }

    pub(super) fn tick(&mut self, ctx: &mut Ctx, field: &Field, situation: &Situation) {
        let ids = ctx.world.players().filter(|(_, player)| player.role().is_computer());
        let ids = Vec::from_iter(ids.map(|(id, _)| id));
        self.brains.retain(|id, _| ids.contains(id));
        if ids.is_empty() {
            return;
        }
        self.grid.refresh(ctx.world, field);
        if std::mem::replace(&mut self.round, situation.round) != situation.round {
            self.forts =
                Team::BOTH.map(|team| Fort::plan(&self.grid, field, team, &mut ctx.world.rng));
        }
        self.find_routes(ctx.world, field);
        let around = Surroundings { field, situation, grid: &self.grid, forts: &self.forts };
        for id in ids {
            let seed = ctx.world.registry.generators[0].land_seed();
            let brain =
                self.brains.entry(id).or_insert_with(|| Brain::new(seed ^ ctx.world.rng.u64(..)));
            if let Some(me) = Me::of(ctx.world, id) {
                brain.live(ctx, &me, &around);
            }
        }
    }

    /// Searches for whoever has waited longest.
    fn find_routes(&mut self, world: &World, field: &Field) {
        let mut budget = PLACES_PER_TICK;
        loop {
            let is_wanted =
                |id: &EntityId| self.brains.get(id).is_some_and(|it| it.route.wish.is_some());
            self.search.take_if(|(id, _)| !is_wanted(id));
            if self.search.is_none() {
                let wishes =
                    self.brains.iter().filter_map(|(&id, brain)| Some((id, brain.route.wish?)));
                let Some((id, (goal, _))) = wishes.min_by_key(|&(_, (_, since))| since) else {
                    return;
                };
                let Some(me) = Me::of(world, id) else { return };
                let start = self.grid.footing(me.body.position);
                self.search = Some((id, Search::new(start, goal, me.limits(world, field))));
            }
            let Some((id, search)) = &mut self.search else { return };
            let Some(places) = search.run(&self.grid, &mut budget) else { return };
            let Some(brain) = self.brains.get_mut(id) else { return };
            brain.route.adopt(places, world.game_time());
        }
    }
}

impl Me {
    fn of(world: &World, id: EntityId) -> Option<Self> {
        let player = world.player(id)?;
        let seating = player.role().seating()?;
        let stones = player.inventory().stack(MAIN_LIST, RAMPART_SLOT.into());
        Some(Self {
            id,
            team: Team::at(seating),
            faction: Faction::at(seating),
            body: player.body,
            look: player.look,
            is_present: player.is_present(),
            has_ramparts: stones.is_some_and(|stack| stack.name == rampart(seating)),
            now: world.game_time(),
        })
    }

    fn limits(&self, world: &World, field: &Field) -> WalkerLimits {
        let pickaxe = world
            .player(self.id)
            .and_then(|it| it.inventory().stack(MAIN_LIST, PICKAXE_SLOT.into()));
        let tier = pickaxe.map_or(0, |stack| world.registry.items.rating(&stack.name, "tier"));
        WalkerLimits {
            can_build: self.has_ramparts,
            dig_percent: 200 / tier.max(1).unsigned_abs(),
            ward: field.bases[self.team.other()].room(),
        }
    }

    /// The offset to `point`, as x and z.
    fn way_to(&self, point: DVec3) -> Vec2 {
        (point - self.body.position).xz().as_vec2()
    }

    fn is_swimming(&self) -> bool {
        self.body.stance.contains(Stance::SWIMMING)
    }
}
