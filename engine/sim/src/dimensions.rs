//! A world's dimensions. One at a time is the *present* one, which all that has a position refers to.
//!
//! Rules need not know that there are others: they run within one, and see only its land and its
//! players. Time, rules, storage, scores and entity ids are the whole world's.

use glam::DVec3;
use loam_mapgen::{Dressing, Generator, Params};
use loam_physics::{Body, Look};
use loam_protocol::{EntityId, Event, Sky};
use loam_voxel::{BlockPos, Region};

use crate::{Audience, Ctx, Dimension, Flow, World};

/// Further requests to keep an area active are passed over.
const LEASES_MAX: usize = 256;

/// A place in [`Content::dimensions`](crate::Content::dimensions), counted from 1.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct DimensionId(pub u16);

impl DimensionId {
    /// Every world has it. Players begin and respawn there.
    pub const OVERWORLD: Self = Self(0);

    /// Its place in lists that have the overworld first.
    pub fn index(self) -> usize {
        self.0.into()
    }

    /// That block of this dimension.
    pub fn site(self, pos: BlockPos) -> BlockSite {
        BlockSite { dimension: self, pos }
    }
}

/// A block of a whole world. A bare position stands for one in the overworld.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct BlockSite {
    pub dimension: DimensionId,
    pub pos: BlockPos,
}

impl From<BlockPos> for BlockSite {
    fn from(pos: BlockPos) -> Self {
        DimensionId::OVERWORLD.site(pos)
    }
}

/// A dimension beside the overworld. It has neither daylight nor weather.
#[derive(Clone, Debug)]
pub struct DimensionDef {
    /// What commands call it.
    pub name: String,
    /// The shape of its terrain.
    pub params: Params,
    /// What is laid over that.
    pub dressing: Dressing,
    /// Its night is what shows.
    pub sky: Sky,
    /// For the liquids that behave otherwise there.
    pub flows: Vec<Flow>,
}

impl World {
    /// Of the present dimension.
    pub fn dimension_id(&self) -> DimensionId {
        self.dimension.id
    }

    /// Of the present dimension.
    pub fn dimension_name(&self) -> &str {
        &self.dimension.name
    }

    /// In any letter case.
    pub fn dimension_named(&self, name: &str) -> Option<DimensionId> {
        self.dimensions().find(|it| it.name.eq_ignore_ascii_case(name)).map(|it| it.id)
    }

    /// All of them, the overworld first.
    pub fn dimension_ids(&self) -> impl Iterator<Item = DimensionId> + use<> {
        (0..self.absent.len() as u16).map(DimensionId)
    }

    /// In the order of their ids.
    pub fn dimensions(&self) -> impl Iterator<Item = &Dimension> {
        self.absent.iter().map(|it| it.as_ref().unwrap_or(&self.dimension))
    }

    /// The words for a place, after the name of its dimension unless that is the overworld.
    pub fn in_dimension(&self, id: DimensionId, place: impl std::fmt::Display) -> String {
        let other = self.dimensions().nth(id.index()).filter(|_| id != DimensionId::OVERWORLD);
        other.map_or_else(|| place.to_string(), |it| format!("{} {place}", it.name))
    }

    /// The present dimension's, once the host has made it.
    pub fn generator(&self) -> Option<&Generator> {
        self.registry.generators.get(self.dimension.id.index()).map(|it| &**it)
    }

    /// Makes it the present one, if there is such a dimension. Rules use [`within`](Self::within).
    pub fn enter(&mut self, id: DimensionId) {
        let Some(mut next) = self.absent.get_mut(id.index()).and_then(Option::take) else { return };
        next.take_over_from(&mut self.dimension);
        let last = std::mem::replace(&mut self.dimension, next);
        let place = last.id.index();
        self.absent[place] = Some(last);
    }

    /// `None` if there is no such dimension.
    pub fn within<R>(&mut self, id: DimensionId, work: impl FnOnce(&mut Self) -> R) -> Option<R> {
        let outer = self.dimension.id;
        self.enter(id);
        let result = (self.dimension.id == id).then(|| work(self));
        self.enter(outer);
        result
    }

    /// Has an area loaded and active for so many ticks, with nobody near. It is not saved.
    pub fn keep_active(&mut self, area: Region, ticks: u32) {
        let leases = &mut self.dimension.leases;
        let has_room = leases.len() < LEASES_MAX;
        match leases.iter_mut().find(|(held, _)| *held == area) {
            Some((_, left)) => *left = ticks.max(*left),
            None => leases.extend(has_room.then_some((area, ticks))),
        }
    }

    /// As [`is_active`](Self::is_active), for every block of the area.
    pub fn is_all_active(&self, area: Region) -> bool {
        area.blocks().all(|pos| self.dimension.activity.active.contains(&pos) || !pos.is_in_world())
    }

    /// Brings a player who is elsewhere to that place in the present dimension.
    pub(crate) fn bring_over(&mut self, id: EntityId, position: DVec3) -> Option<()> {
        let from = Some(self.player(id)?.dimension).filter(|&it| it != self.dimension.id)?;
        self.within(from, |world| world.close_form(id));
        self.forget_selection(id);
        let player = self.players.get_mut(&id)?;
        (player.dimension, player.body.position, player.awaits_land) =
            (self.dimension.id, position, true);
        (player.hearing, player.digging, player.told.inventory) = Default::default();
        player.controls.start_afresh();
        self.crossings.push(id);
        let border = Event::Border(self.dimension.border_watch.told);
        for event in self.dimension.scenery.lasting().into_iter().chain([border]) {
            self.send(Audience::Player(id), event);
        }
        Some(())
    }

    /// The players who have changed dimension since the last call, each as they are now. Tell their
    /// clients before sending anything else of this tick.
    pub fn take_crossings(&mut self) -> Vec<(EntityId, DimensionId, Body, Look)> {
        let mut ids = std::mem::take(&mut self.crossings);
        ids.sort_unstable();
        ids.dedup();
        let as_now = |id| self.player(id).map(|it| (id, it.dimension, it.body, it.look));
        ids.into_iter().filter_map(as_now).collect()
    }
}

impl Ctx<'_> {
    /// `None` if there is no such dimension.
    pub fn within<R>(&mut self, id: DimensionId, work: impl FnOnce(&mut Self) -> R) -> Option<R> {
        let outer = self.world.dimension.id;
        self.world.enter(id);
        let result = (self.world.dimension.id == id).then(|| work(self));
        self.world.enter(outer);
        result
    }
}
