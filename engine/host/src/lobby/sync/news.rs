//! Acting on what other servers have done or said.

use loam_protocol::{ChatKind, PlayerName, Privileges, Text};
use loam_store::{Account, Letter, Table};

use super::records::Adopted;
use crate::lobby::{
    accounts::{describe_sanction, is_of_role},
    actions,
    members::Member,
    network::Note,
    parts::Parts,
};

/// Does for this server's players what the other has done for its own.
pub(super) fn apply_records(lobby: &mut Parts, adopted: &[Adopted]) {
    adopted.iter().for_each(|it| apply_record(lobby, it));
    let has_changed = |table| adopted.iter().any(|it| it.new.table() == Some(table));
    if has_changed(Table::Roles) {
        actions::refresh_rights(lobby);
    }
    if has_changed(Table::Bans) {
        let wall_s = lobby.env.wall_s();
        let banned = |it: &Member| {
            let ban = lobby.moderation.ban_of(it.name(), it.address(), wall_s)?;
            Some((it.id(), describe_sanction("end-banned", ban, wall_s)))
        };
        for (id, reason) in Vec::from_iter(lobby.members.iter().filter_map(banned)) {
            actions::expel(lobby, id, &reason);
        }
    }
}

pub(super) fn apply_note(lobby: &mut Parts, note: Note) {
    match note {
        Note::Whisper { to, from, text } => {
            if let Some(listener) = lobby.members.named(&to) {
                listener.whisper(from.as_ref(), text);
            }
        }
        Note::Lobby { from, text } => lobby.chat().publish(None, Some(&from), text),
        Note::Everyone(text) => lobby.chat().publish_everywhere(text),
        Note::Expel { player, reason } => {
            if let Some(id) = lobby.members.id_of(&player) {
                actions::expel(lobby, id, &reason);
            }
        }
        Note::WorldDeleted(world) => {
            if let Some(cluster) = lobby.env.settings().cluster().cloned() {
                lobby.records.run_in_background(move || {
                    _ = cluster.discard(&world).inspect_err(|cause| tracing::warn!("{cause}"))
                });
            }
        }
        // It concerns the server's own entry, and so has been dealt with.
        Note::Drain { .. } => {}
    }
}

fn apply_record(lobby: &mut Parts, Adopted { old, new }: &Adopted) {
    if new.table() == Some(Table::Deletions) && is_of_role(&new.name()) {
        return actions::refresh_rights(lobby);
    }
    if new.table() == Some(Table::Deletions) {
        return new.row().into_iter().for_each(|it| actions::forget_in_rooms(lobby, &it));
    }
    let Some(member) =
        new.name().parse::<PlayerName>().ok().and_then(|it| lobby.members.named(&it))
    else {
        return;
    };
    let (id, name, wall_s) = (member.id(), member.name().clone(), lobby.env.wall_s());
    match new.table() {
        Some(Table::Accounts) => {
            let [old, new] = [old, new].map(|it| it.row::<Account>());
            let is_same_holder = old.zip(new).filter(|(old, new)| {
                let is_logged_out = new.token_hashes.is_empty() && !old.token_hashes.is_empty();
                old.password_hash == new.password_hash && !is_logged_out
            });
            let Some(((_, account), grants)) = is_same_holder.zip(lobby.accounts.grants(&name))
            else {
                return actions::disconnect(lobby, id, &Text::key("end-logged-out"));
            };
            if grants != *member.grants() {
                actions::apply_grants(lobby, id, grants);
            }
            if let Some(member) =
                lobby.members.get_mut(id).filter(|it| it.ignored() != account.ignored)
            {
                member.set_ignored(account.ignored);
            }
        }
        Some(Table::Mutes) => {
            if let Some(mute) = lobby.moderation.mute_of(&name, wall_s) {
                member.tell(ChatKind::Error, describe_sanction("chat-muted", mute, wall_s));
            }
        }
        Some(Table::Mail) => {
            let [before, count] = [old, new].map(|it| {
                it.row::<Vec<Letter>>().iter().flatten().filter(|it| !it.is_read).count()
            });
            if count > before {
                member.tell(ChatKind::Notice, Text::key("mail-waiting").with_count("count", count));
            }
        }
        Some(Table::Allowed)
            if new.value().is_none()
                && lobby.env.settings().accounts.allow_list
                && !member.privileges().contains(Privileges::SERVER) =>
        {
            actions::disconnect(lobby, id, &Text::key("end-not-allowed").with("player", name))
        }
        _ => {}
    }
}
