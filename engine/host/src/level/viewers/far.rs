//! Answering clients that ask for far land. It comes after their blocks, and stops under any overload.

use std::collections::VecDeque;

use glam::Vec3Swizzles;
use loam_protocol::{Event, FAR_ASKED_MAX, Text};
use loam_sim::Player;
use loam_voxel::{FarPos, FarView, NodePos};

use super::recipient::Recipient;
use crate::{connection::bad_message, land::Land};

/// Tiles are sent only while less than this waits to go out.
const BACKLOG_BYTES_MAX: usize = 96 << 10;
/// The tiles that one tick sends, to all clients together.
pub(super) const SENT_PER_TICK_MAX: usize = 128;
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

    pub(super) fn grant(&mut self, to: &Recipient, wished_range: u16, range_max: u16) {
        (self.wished_range, self.range) = (wished_range, wished_range.min(range_max));
        to.send(Event::FarRange(self.range));
    }

    pub(super) fn grant_afresh(&mut self, to: &Recipient, range_max: u16) {
        if self.wished_range > 0 {
            self.grant(to, self.wished_range, range_max);
        }
    }

    pub(super) fn has_news(&self, changed: &[FarPos]) -> bool {
        !self.asked.is_empty() || self.range > 0 && !changed.is_empty()
    }

    /// Says which of the `changed` tiles the client may hold, and sends those that it has asked for and that are ready.
    pub(super) fn answer(
        &mut self,
        to: &Recipient,
        player: &Player,
        land: &mut Land,
        changed: &[FarPos],
        sends_left: &mut usize,
    ) {
        let centre = NodePos::containing(player.body.position).0.xz();
        let view = FarView { centre, range: self.range, detail: FarView::DETAIL_MAX };
        let seen = changed.iter().copied().filter(|&it| view.may_hold(it));
        let seen = Vec::from_iter(seen.take(CHANGED_MAX));
        if !seen.is_empty() {
            to.send(Event::FarChanged(seen));
        }
        let mut room =
            if player.awaits_land { 0 } else { to.connection.download_room(BACKLOG_BYTES_MAX) };
        self.asked.retain(|&pos| {
            if room == 0 || *sends_left == 0 {
                return true;
            }
            let is_allowed = view.range > 0 && view.may_need(pos);
            let bytes = is_allowed.then(|| land.want_far(player.dimension(), pos)).flatten();
            if is_allowed && bytes.is_none() {
                return true;
            }
            room = room.saturating_sub(bytes.as_ref().map_or(0, |it| it.len()));
            *sends_left -= 1;
            to.send(Event::FarTile(pos, bytes));
            false
        });
    }
}
