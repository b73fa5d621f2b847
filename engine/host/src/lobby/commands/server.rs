//! Commands for the whole server: stopping it, backing it up, and reloading its settings and functions.

use std::sync::Arc;

use loam_commands::{SERVER, Tree};
use loam_protocol::Text;

use super::handler::{CommandResult, Handler, LobbyCall, Response, reply};
use crate::{
    LiveMapSettings, Settings,
    lobby::{
        parts::Parts,
        rooms::{MAIN_ROOM, RoomEntry, configured_rotation},
    },
    messages::ToRoom,
};

/// The settings that apply only after a restart: keys, or sections with their dot.
const AT_RESTART: [&str; 7] =
    ["port", "listen", "metrics", "api", "live_map.listen", "log.", "cluster."];
/// The settings that apply to worlds that open from now on.
const AT_NEXT_WORLD: [&str; 2] = ["history.", "map.hides_ores"];

pub(super) fn add_to(tree: &mut Tree<Handler>) {
    tree.add(SERVER, "stop", |lobby, _| {
        lobby.env.request_stop();
        reply(Text::key("stop-done"))
    });
    tree.add(SERVER, "backup [dest:text]", |lobby, call| {
        lobby.backups.request(call.actor.requester(), call.optional_text("dest"))?;
        Ok(Response::Later)
    });
    tree.add(SERVER, "reload", reload);
}

/// Applies the settings that can change while the server runs, and has each room read its functions.
/// After an error in the settings, nothing has changed.
fn reload(lobby: &mut Parts, call: &LobbyCall) -> CommandResult {
    let (old, requester) = (Arc::clone(lobby.env.settings()), call.actor.requester());
    let refusal = |cause: String| Text::key("reload-failed").with("cause", cause);
    let new = match &old.file {
        Some(file) => file.load().map_err(|cause| refusal(cause.to_string()))?,
        None => Settings::clone(&old),
    };
    if new.rooms.rotation != old.rooms.rotation {
        let rotation =
            configured_rotation(&lobby.env, lobby.network.view().worlds(), &mut lobby.worlds, &new)
                .map_err(|cause| refusal(cause.to_string()))?;
        if let Some(main) = lobby.rooms.get_mut(MAIN_ROOM) {
            main.rotation_mut().replace_configured(&old.rooms.rotation, rotation);
        }
    }
    if new.backup != old.backup {
        lobby.backups.reset_schedule();
    }
    let lines = describe_changes(old.differences(&new));
    // Settings that wait for a restart keep the values in force, and are named again next time.
    let Settings { port, listen, metrics, api, log, owner, data, cluster, membership, .. } =
        Settings::clone(&old);
    let live_map = LiveMapSettings { listen: old.live_map.listen, ..new.live_map.clone() };
    lobby.env.set_settings(Settings {
        port,
        listen,
        metrics,
        api,
        live_map,
        log,
        owner,
        data,
        cluster,
        membership,
        ..new
    });
    lobby.apply_settings();
    for line in &lines {
        tracing::info!("reload: {}", lobby.env.translate(line));
    }

    let own_room = lobby.rooms.of(&call.actor).ok().map(RoomEntry::id);
    for room in lobby.rooms.iter() {
        let answer = (Some(room.id()) == own_room).then(|| (requester, lines.clone()));
        room.send(ToRoom::Reload(Arc::clone(lobby.env.settings()), answer));
    }
    if own_room.is_none() {
        return Ok(Response::Lines(lines));
    }
    lobby.console.note_passed_to_room(requester);
    Ok(Response::Later)
}

fn describe_changes(changed: Vec<String>) -> Vec<Text> {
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
