//! Answering clients that ask for far land. It comes after their blocks, and stops under any overload.

use std::collections::VecDeque;

use glam::Vec3Swizzles;
use loam_protocol::{EntityId, Event, FAR_ASKED_MAX, Text};
use loam_sim::{DimensionId, Player};
use loam_voxel::{FarPos, FarView, NodePos};

use super::Level;
use crate::{Overload, connection::bad_message};

/// Tiles are sent only while less than this waits to go out.
const BACKLOG_BYTES_MAX: usize = 96 << 10;
/// The tiles that one tick sends, to all clients together.
const SENT_PER_TICK_MAX: usize = 128;
/// A client is told of no more changed tiles at once than it can hold.
const CHANGED_MAX: usize = 2048;

/// What one client has asked for.
#[derive(Default)]
pub(super) struct FarRequests {
    /// The range that it has asked for, and the one that it has got.
    wished_range: u16,
    range: u16,
    asked: VecDeque<FarPos>,
}

impl FarRequests {
    pub(super) fn ask(&mut self, tiles: Vec<FarPos>) -> Result<(), Text> {
        if self.asked.len() + tiles.len() > FAR_ASKED_MAX {
            return Err(bad_message("it asked for too much far land at once"));
        }
        self.asked.extend(tiles);
        Ok(())
    }

    fn view(&self, player: &Player) -> FarView {
        let centre = NodePos::containing(player.body.position).0.xz();
        FarView { centre, range: self.range, detail: FarView::DETAIL_MAX }
    }
}

impl Level {
    pub(super) fn grant_far_range(&mut self, id: EntityId, range: u16) {
        let Some(session) = self.sessions.get_mut(&id) else { return };
        let range_max =
            if self.land.far(session.dimension).exists() { self.settings.far.range_max } else { 0 };
        (session.far.wished_range, session.far.range) = (range, range.min(range_max));
        session.send(Event::FarRange(session.far.range));
    }

    pub(super) fn grant_far_ranges_afresh(&mut self) {
        let wishes = self.sessions.iter().map(|(&id, it)| (id, it.far.wished_range));
        for (id, range) in Vec::from_iter(wishes.filter(|&(_, range)| range > 0)) {
            self.grant_far_range(id, range);
        }
    }

    pub(super) fn send_far_land(&mut self, here: DimensionId) {
        if self.overload() > Overload::None {
            return;
        }
        if self.settings.far.shows_buildings {
            self.land.survey_buildings(here);
        }
        let changed = self.land.far(here).take_changed(self.now);
        let (count, mut sends_left) = (self.sessions.len(), SENT_PER_TICK_MAX);
        // Another client is the first in each tick, since the workers take only a few jobs.
        for index in (0..count).map(|it| (it + self.pacer.ticks() as usize) % count) {
            let Some((&id, session)) = self.sessions.get_index_mut(index) else { continue };
            let has_news =
                !session.far.asked.is_empty() || session.far.range > 0 && !changed.is_empty();
            let Some(player) = (session.dimension == here && has_news)
                .then(|| self.sim.world.player(id))
                .flatten()
            else {
                continue;
            };
            let view = session.far.view(player);
            let seen = Vec::from_iter(
                changed.iter().copied().filter(|&it| view.may_hold(it)).take(CHANGED_MAX),
            );
            if !seen.is_empty() {
                session.send(Event::FarChanged(seen));
            }
            let mut room = if player.awaits_land {
                0
            } else {
                session.connection.download_room(BACKLOG_BYTES_MAX)
            };
            let mut asked = std::mem::take(&mut session.far.asked);
            asked.retain(|&pos| {
                if room == 0 || sends_left == 0 {
                    return true;
                }
                let is_allowed = view.range > 0 && view.may_need(pos);
                let bytes = is_allowed.then(|| self.land.want_far(here, pos)).flatten();
                if is_allowed && bytes.is_none() {
                    return true;
                }
                room = room.saturating_sub(bytes.as_ref().map_or(0, |it| it.len()));
                sends_left -= 1;
                session.send(Event::FarTile(pos, bytes));
                false
            });
            session.far.asked = asked;
        }
    }
}
