//! `reload`: reading the settings again, applying what can change while the server runs, and having
//! each room read its functions.

use std::sync::Arc;

use loam_protocol::Text;

use super::{Lobby, MAIN_ROOM, commands::Reply};
use crate::{
    Settings,
    messages::{Requester, ToRoom},
};

/// Keys, or sections with their dot.
const AT_RESTART: [&str; 4] = ["port", "listen", "metrics", "log."];
const AT_NEXT_WORLD: [&str; 2] = ["history.", "map.threads"];

impl Lobby {
    /// After a fault, nothing has changed.
    pub(super) fn reload(&mut self, requester: Requester) -> Result<Reply, Text> {
        let old = Arc::clone(&self.settings);
        let refusal = |cause: String| Text::key("reload-failed").with("cause", cause);
        let loaded = old.file.as_ref().map(|file| file.load()).transpose();
        let new = loaded.map_err(|it| refusal(it.to_string()))?.unwrap_or_else(|| (*old).clone());
        if new.rooms.rotation != old.rooms.rotation {
            let rotation = self.plan_rotation(&new).map_err(|it| refusal(it.to_string()))?;
            self.halls.entry(MAIN_ROOM).and_modify(|main| {
                main.rotation.retain(|(typed, _)| !old.rooms.rotation.contains(typed));
                rotation.into_iter().rev().for_each(|map| main.rotation.push_front(map));
            });
        }
        if new.backup != old.backup {
            self.keeper.start_afresh();
        }
        let answer = describe(old.differences(&new));
        // Those that wait for a restart keep the values in force, and are named again next time.
        let Settings { port, listen, metrics, log, owner, data, .. } = (*old).clone();
        self.settings = Arc::new(Settings { port, listen, metrics, log, owner, data, ..new });
        self.apply_settings();
        answer.iter().for_each(|line| tracing::info!("reload: {}", self.english.translate(line)));
        let own_room = self.room_of(requester).ok().filter(|room| self.halls.contains_key(room));
        for (&room, hall) in &self.halls {
            let requester = (Some(room) == own_room).then(|| (requester, answer.clone()));
            hall.handle.send(ToRoom::Reload(Arc::clone(&self.settings), requester));
        }
        self.console.is_on_errand |= requester == Requester::Console && own_room.is_some();
        Ok(own_room.map_or(Reply::Now(answer), |_| Reply::Later))
    }

    /// For those that are not read afresh at each use.
    pub(super) fn apply_settings(&mut self) {
        self.services.monitor.set_stuck_after(self.settings.tick.stuck_after_s);
        let max = self.settings.accounts.per_address_max;
        self.logins.listeners.iter_mut().for_each(|listener| listener.expect_per_address(max));
        self.listing.is_stale = true;
    }
}

fn describe(changed: Vec<String>) -> Vec<Text> {
    let is_among = |key: &str, list: &[&str]| {
        list.iter().any(|&it| key == it || it.ends_with('.') && key.starts_with(it))
    };
    let (restart, rest): (Vec<_>, Vec<_>) =
        changed.into_iter().partition(|it| is_among(it, &AT_RESTART));
    let (later, now): (Vec<_>, Vec<_>) =
        rest.into_iter().partition(|it| is_among(it, &AT_NEXT_WORLD));
    let groups = [("reload-applied", now), ("reload-later", later), ("reload-restart", restart)];
    let lines = groups.into_iter().filter(|(_, keys)| !keys.is_empty());
    let lines: Vec<_> =
        lines.map(|(key, keys)| Text::key(key).with("keys", keys.join(", "))).collect();
    if lines.is_empty() { vec![Text::key("reload-unchanged")] } else { lines }
}
