//! What the live map asks of the main room: tiles of its overworld, and what is marked on them.

mod tiles;

use std::sync::Arc;

use crossbeam::channel::Sender;
use glam::{IVec2, Vec3Swizzles};
use loam_sim::DimensionId;
use loam_voxel::{FAR_EDGE, FarPos, NodePos, Region};
use serde::Serialize;

use self::tiles::{Colours, paint};
use super::offer::Offer;
use crate::level::{
    IoWorker, Level,
    community::{SHOWN_ON_MAP_FIELD, warps},
};

/// Further tiles are refused while so many wait, beside those that the painter has.
const WAITING_MAX: usize = 256;
const PAINTING_MAX: usize = 16;
const REGIONS_MAX: usize = 2048;

/// A request that cannot be met is dropped, and its sender with it.
pub enum MapRequest {
    /// A PNG file of 64 by 64 pixels, each `2^level` nodes wide. Level 0 is allowed too. North is up.
    Tile(FarPos, Sender<Vec<u8>>),
    Marks(Sender<MapMarks>),
}

#[derive(Serialize)]
pub struct MapMarks {
    world: String,
    /// As x and z, like every place here.
    spawn: [i32; 2],
    radius: u32,
    regions: Vec<(String, [[i32; 2]; 2])>,
    warps: Vec<(String, [i32; 2])>,
    players: Vec<(String, [i32; 2])>,
}

pub(super) struct LiveMap {
    waiting: Vec<(FarPos, Sender<Vec<u8>>)>,
    colours: Option<Arc<Colours>>,
    painter: IoWorker,
}

impl LiveMap {
    pub(super) fn new() -> Self {
        Self { waiting: Vec::new(), colours: None, painter: IoWorker::new("map", PAINTING_MAX) }
    }

    pub(super) fn take(&mut self, level: &Level, request: MapRequest) {
        match request {
            MapRequest::Marks(answer) => _ = answer.send(marks(level)),
            MapRequest::Tile(pos, answer) => {
                let is_shown = pos.x.unsigned_abs().max(pos.z.unsigned_abs()) < 1 << 20
                    && covering(pos).is_valid()
                    && {
                        let (low, shown) = (pos.origin(), shown_area(level));
                        (low + pos.edge()).cmpgt(shown.min().0.xz()).all()
                            && low.cmple(shown.max().0.xz()).all()
                    };
                if is_shown && self.waiting.len() < WAITING_MAX {
                    self.waiting.push((pos, answer));
                }
            }
        }
    }

    pub(super) fn advance(&mut self, level: &mut Level, offer: &Arc<Offer>) {
        self.waiting.retain(|(pos, answer)| {
            let Some(far) = level.land.want_far(DimensionId::OVERWORLD, covering(*pos)) else {
                return true;
            };
            let colours = Arc::clone(
                self.colours.get_or_insert_with(|| Arc::new(Colours::new(Arc::clone(offer)))),
            );
            let store =
                level.settings().far.shows_buildings.then(|| Arc::clone(level.saver().store()));
            let (pos, answer, shown) = (*pos, answer.clone(), shown_area(level));
            let job = move || {
                paint(pos, shown, &far, store.as_deref(), &colours).map(|file| answer.send(file))
            };
            self.painter.submit(job).map(|(ticket, _)| ticket.detach()).is_none()
        });
    }
}

/// The far tile that a tile is painted from.
fn covering(pos: FarPos) -> FarPos {
    match pos.level {
        0 => FarPos::containing(FarPos::FINEST, IVec2::new(pos.x, pos.z) * FAR_EDGE as i32),
        _ => pos,
    }
}

fn shown_area(level: &Level) -> Region {
    let spawn = Region::at(NodePos::containing(level.sim.world.spawn.position));
    spawn.grown(level.settings().live_map.radius as i32)
}

fn marks(level: &Level) -> MapMarks {
    let (world, settings) = (&level.sim.world, &level.settings().live_map);
    let ground = |point| NodePos::containing(point).0.xz().to_array();
    let regions = world.claims.regions_in(DimensionId::OVERWORLD, Region::WORLD);
    let regions = regions.filter(|it| it.owners.is_empty() || settings.players_regions);
    let regions = world
        .spawn_region()
        .map(|it| ("spawn", it))
        .into_iter()
        .chain(regions.map(|it| (&*it.name, it.area)));
    let corners = |area: Region| [area.min(), area.max()].map(|it| it.0.xz().to_array());
    let warps = warps(world)
        .into_iter()
        .filter(|(_, (place, role))| role.is_none() && place.dimension() == DimensionId::OVERWORLD);
    let players = world
        .players()
        .filter(|(_, it)| it.is_present() && it.fields.contains_key(SHOWN_ON_MAP_FIELD));
    MapMarks {
        world: level.name().to_owned(),
        spawn: ground(world.spawn.position),
        radius: settings.radius,
        regions: regions
            .take(REGIONS_MAX)
            .map(|(name, area)| (name.to_owned(), corners(area)))
            .collect(),
        warps: warps.map(|(name, (place, _))| (name, ground(place.feet()))).collect(),
        players: players.map(|(_, it)| (it.name.to_string(), ground(it.body.position))).collect(),
    }
}
