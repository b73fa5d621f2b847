//! Making roles, and giving them and the privileges to players.

use loam_commands::{ANYONE, MODERATE, SERVER, Tree, command_name};
use loam_protocol::{ChatKind, Limit, PlayerName, Privileges, Text, clean_line};
use loam_store::StoredRole;

use super::handler::{CommandResult, Handler, LobbyCall, Response, done, reply, reply_list};
use crate::{
    lobby::{accounts::Grants, actions, parts::Parts},
    settings::HOMES_MAX,
};

const PREFIX_CHARS_MAX: usize = 16;
/// Whoever has one of these can give themselves all the rest, so only the `server` privilege has them.
const ALL_POWERFUL: [&str; 7] = ["role", "op", "deop", "account", "schedule", "backup", "reload"];

pub(super) fn add_to(tree: &mut Tree<Handler>) {
    tree.add(ANYONE, "privileges [player:word]", show_rights);
    tree.add(SERVER, "op <player:word>", |lobby, call| {
        change(lobby, call, |_, grants| grants.privileges = Privileges::all())
    });
    tree.add(SERVER, "deop <player:word>", |lobby, call| {
        change(lobby, call, |lobby, grants| {
            let usual = lobby.env.settings().accounts.privileges();
            grants.privileges &= usual;
            grants.roles.retain(|it| usual.contains(lobby.roles.rights_of_role(it).privileges));
        })
    });
    for (word, is_held) in [("grant", true), ("revoke", false)] {
        // The first form only has the privileges completed.
        for role in ["<privilege:play|chat|rooms|moderate|world|server>", "<role:word>"] {
            let pattern = format!("{word} <player:word> {role}");
            tree.add(SERVER, &pattern, move |lobby, call| give(lobby, call, is_held));
        }
    }
    tree.add(MODERATE, "skin <verdict:refuse|allow> <player:word>", |lobby, call| {
        let (name, mut grants) = target(lobby, call)?;
        grants.is_skin_refused = call.text("verdict")? == "refuse";
        actions::set_grants(lobby, &name, grants);
        done()
    });

    tree.add(ANYONE, "role list", |lobby, _| reply_list("role-list", lobby.roles.names().iter()));
    tree.add(ANYONE, "role show <role:label>", |lobby, call| {
        let name = call.text("role")?;
        reply(describe(&name, &lobby.roles.get(&name)?))
    });
    tree.add(SERVER, "role create <role:label> [parent:label]", create);
    tree.add(SERVER, "role delete <role:label>", delete);
    for (word, is_added) in [("inherit", true), ("disinherit", false)] {
        tree.add(
            SERVER,
            &format!("role {word} <role:label> <parent:label>"),
            move |lobby, call| {
                let parent = call.text("parent")?;
                lobby.roles.get(&parent)?;
                edit(lobby, call, |role| set(&mut role.inherits, parent, is_added))
            },
        );
    }
    tree.add(SERVER, "role allow <role:label> <command:text>", allow);
    tree.add(SERVER, "role disallow <role:label> <command:text>", |lobby, call| {
        let (name, command) = (call.text("role")?, command_of(call)?);
        if !lobby.roles.get(&name)?.commands.contains(&command) {
            return Err(Text::key("role-lacks-command")
                .with("role", name)
                .with("command", command));
        }
        edit(lobby, call, |role| set(&mut role.commands, command, false))
    });
    for value in ["<value:0..1000000>", "default"] {
        let pattern =
            format!("role limit <role:label> <limit:homes|plots|regions|delay|cooldown> {value}");
        tree.add(SERVER, &pattern, set_limit);
    }
    tree.add(SERVER, "role prefix <role:label> [prefix:text]", |lobby, call| {
        let prefix =
            clean_line(&call.optional_text("prefix").unwrap_or_default(), PREFIX_CHARS_MAX);
        edit(lobby, call, |role| role.prefix = prefix.trim_matches(['[', ']']).to_owned())
    });
    tree.add(SERVER, "role colour <role:label> [colour:colour]", |lobby, call| {
        edit(lobby, call, |role| role.colour = call.arguments.optional("colour"))
    });
}

/// The role that a `grant` or a `revoke` names.
pub(super) fn role_named_in(line: &str) -> Option<String> {
    let is_about_roles =
        ["grant", "revoke"].iter().any(|it| it.eq_ignore_ascii_case(command_name(line)));
    is_about_roles.then(|| line.split_whitespace().nth(2).unwrap_or_default().to_lowercase())
}

fn target(lobby: &Parts, call: &LobbyCall) -> Result<(PlayerName, Grants), Text> {
    let name = call.arguments.player_name()?;
    actions::check_rank(lobby, &call.actor, &name)?;
    let grants = actions::grants_of(lobby, &name).ok_or_else(|| unknown(&name))?;
    Ok((name, grants))
}

pub(super) fn unknown(name: &PlayerName) -> Text {
    Text::key("account-unknown").with("player", name)
}

/// One who has only been allowed this command can pass on the roles that they have, and no other.
fn give(lobby: &mut Parts, call: &LobbyCall, is_held: bool) -> CommandResult {
    let role = call.text("privilege").or_else(|_| call.text("role"))?.to_lowercase();
    lobby.roles.get(&role)?;
    if !call.actor.is_operator() && !call.actor.rights().roles.contains(&role) {
        return Err(Text::key("role-not-held").with("role", role));
    }
    change(lobby, call, |_, grants| grants.set(&role, is_held))
}

fn change(
    lobby: &mut Parts,
    call: &LobbyCall,
    edit: impl FnOnce(&Parts, &mut Grants),
) -> CommandResult {
    let (name, mut grants) = target(lobby, call)?;
    edit(lobby, &mut grants);
    let lines = describe_rights(lobby, &name, &grants);
    actions::set_grants(lobby, &name, grants);
    let other = lobby.members.named(&name).filter(|_| !call.actor.is(Some(&name)));
    for line in &lines {
        tracing::info!("{}", lobby.env.translate(line));
        other.into_iter().for_each(|it| it.tell(ChatKind::Notice, line.clone()));
    }
    Ok(Response::Lines(lines))
}

fn show_rights(lobby: &mut Parts, call: &LobbyCall) -> CommandResult {
    let name = match call.optional_text("player") {
        Some(_) => call.arguments.player_name()?,
        None => call.actor.name().cloned().ok_or_else(|| Text::key("command-needs-player"))?,
    };
    let grants = actions::grants_of(lobby, &name).ok_or_else(|| unknown(&name))?;
    Ok(Response::Lines(describe_rights(lobby, &name, &grants)))
}

fn describe_rights(lobby: &Parts, name: &PlayerName, grants: &Grants) -> Vec<Text> {
    let line = |key: &str, names: &[String]| {
        Text::key(key)
            .with("player", name)
            .with_count("count", names.len())
            .with("names", names.join(", "))
    };
    let privileges = line("privileges-are", &lobby.roles.rights(grants).privileges.names());
    let roles = (!grants.roles.is_empty()).then(|| line("roles-are", &grants.roles));
    [privileges].into_iter().chain(roles).collect()
}

fn create(lobby: &mut Parts, call: &LobbyCall) -> CommandResult {
    let name = call.text("role")?;
    if lobby.roles.exists(&name) {
        return Err(Text::key("role-exists").with("role", name));
    }
    let parent = call.optional_text("parent");
    parent.as_deref().map(|it| lobby.roles.get(it)).transpose()?;
    let role = StoredRole { inherits: parent.into_iter().collect(), ..StoredRole::default() };
    // Accounts may still name a role whose row was lost to damage.
    lobby.accounts.revoke_from_all(&name);
    put(lobby, &name, role)
}

fn delete(lobby: &mut Parts, call: &LobbyCall) -> CommandResult {
    let name = call.text("role")?;
    lobby.roles.get(&name)?;
    if Privileges::named(&name).is_some() {
        return Err(Text::key("role-is-privilege").with("role", name));
    }
    actions::delete_role(lobby, &name);
    reply(Text::key("role-deleted").with("role", name))
}

fn edit(
    lobby: &mut Parts,
    call: &LobbyCall,
    change: impl FnOnce(&mut StoredRole),
) -> CommandResult {
    let name = call.text("role")?;
    let mut role = lobby.roles.get(&name)?;
    change(&mut role);
    put(lobby, &name, role)
}

fn put(lobby: &mut Parts, name: &str, role: StoredRole) -> CommandResult {
    let description = describe(name, &role);
    lobby.roles.put(name, role)?;
    actions::refresh_rights(lobby);
    reply(description)
}

fn set(list: &mut Vec<String>, entry: String, is_added: bool) {
    list.retain(|it| *it != entry);
    list.extend(is_added.then_some(entry));
}

fn command_of(call: &LobbyCall) -> Result<String, Text> {
    Ok(call.text("command")?.trim_start_matches('/').to_lowercase())
}

fn allow(lobby: &mut Parts, call: &LobbyCall) -> CommandResult {
    let command = command_of(call)?;
    if ALL_POWERFUL.contains(&command_name(&command)) {
        return Err(Text::key("role-all-powerful").with("command", command));
    }
    let worlds = lobby.rooms.iter().filter_map(|it| it.world()).map(|it| &it.commands);
    if !worlds.chain([&lobby.env.services().lobby_commands]).any(|it| it.has_command(&command)) {
        return Err(Text::key("role-no-command").with("command", command));
    }
    edit(lobby, call, |role| set(&mut role.commands, command, true))
}

fn set_limit(lobby: &mut Parts, call: &LobbyCall) -> CommandResult {
    let (name, value) = (call.text("limit")?, call.arguments.optional::<u32>("value"));
    let max = match name.parse() {
        Ok(Limit::Homes) => HOMES_MAX,
        Ok(Limit::Plots | Limit::Regions | Limit::Delay) => 4096,
        _ => u32::MAX,
    };
    if let Some(value) = value.filter(|&it| it > max) {
        return Err(Text::key("command-bad-integer")
            .with("word", value)
            .with("low", 0)
            .with("high", max));
    }
    edit(lobby, call, |role| {
        role.limits.remove(&name);
        role.limits.extend(value.map(|it| (name, it)));
    })
}

fn describe(name: &str, role: &StoredRole) -> Text {
    let or_none = |text: String| if text.is_empty() { "-".to_owned() } else { text };
    let limits =
        Vec::from_iter(role.limits.iter().map(|(limit, value)| format!("{limit} {value}")));
    let colour = role.colour.map(|[red, green, blue]| format!("#{red:02x}{green:02x}{blue:02x}"));
    Text::key("role-is")
        .with("role", name)
        .with("inherits", or_none(role.inherits.join(", ")))
        .with("commands", or_none(role.commands.join(", ")))
        .with("limits", or_none(limits.join(", ")))
        .with("prefix", or_none(role.prefix.clone()))
        .with("colour", or_none(colour.unwrap_or_default()))
}

/// Whether the line takes a named role from a player who lacks it, and so can only mean a mod's privilege of that name.
pub(super) fn revokes_unheld(lobby: &Parts, line: &str, role: &str) -> bool {
    let grants =
        line.split_whitespace().nth(1).and_then(|it| actions::grants_of(lobby, &it.parse().ok()?));
    command_name(line).eq_ignore_ascii_case("revoke")
        && Privileges::named(role).is_none()
        && grants.is_none_or(|it| it.roles.iter().all(|it| it != role))
}
