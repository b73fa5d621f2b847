//! Commands about seats and matches. Seats are counted from 1.

use loam_commands::{ANYONE, Tree};
use loam_protocol::{Lineup, Occupant, PlayerName, Seat, SeatChange, Swatch, Text};

use super::handler::{CommandResult, Handler, LobbyCall, Response, done};
use crate::lobby::{parts::Parts, rooms::change_seat};

const RANDOM: &str = "random";

pub(super) fn add_to(tree: &mut Tree<Handler>) {
    tree.add(ANYONE, "seat list", list);
    tree.add(ANYONE, "seat fill", |lobby, call| {
        lobby.rooms.managed_by(&call.actor)?.game_mut()?.fill_with_computers();
        done()
    });
    tree.add(ANYONE, "seat take <seat:1..255>", |lobby, call| {
        change(lobby, call, SeatChange::Take)
    });
    tree.add(ANYONE, "seat empty <seat:1..255>", |lobby, call| {
        change(lobby, call, SeatChange::Empty)
    });
    tree.add(ANYONE, "seat computer <seat:1..255>", |lobby, call| {
        change(lobby, call, SeatChange::Computer)
    });
    tree.add(ANYONE, "seat give <seat:1..255> <player:word>", |lobby, call| {
        change(lobby, call, SeatChange::Give(call.arguments.player_name()?))
    });
    tree.add(ANYONE, "seat team <seat:1..255> <name:word>", |lobby, call| {
        let team = pick(call, lineup(lobby, call)?.teams.into_iter().map(|swatch| swatch.name))?;
        change(lobby, call, SeatChange::Team(team))
    });
    tree.add(ANYONE, "seat colour <seat:1..255> <name:word>", |lobby, call| {
        let colour =
            pick(call, lineup(lobby, call)?.colours.into_iter().map(|swatch| swatch.name))?;
        change(lobby, call, SeatChange::Colour(colour))
    });
    tree.add(ANYONE, "seat faction <seat:1..255> <name:word>", |lobby, call| {
        let names = [RANDOM.to_owned()].into_iter().chain(lineup(lobby, call)?.factions);
        change(lobby, call, SeatChange::Faction(pick(call, names)?.checked_sub(1)))
    });
    tree.add(ANYONE, "ready [state:on|off]", |lobby, call| {
        let ((_, name), is_ready) =
            (call.actor.player()?, call.optional_text("state").is_none_or(|state| state == "on"));
        lobby.rooms.of_mut(&call.actor)?.game_mut()?.set_ready(name, is_ready)?;
        done()
    });
    tree.add(ANYONE, "match start", |lobby, call| {
        lobby.rooms.managed_by(&call.actor)?.game_mut()?.force_start()?;
        done()
    });
}

fn lineup(lobby: &mut Parts, call: &LobbyCall) -> Result<Lineup, Text> {
    Ok(lobby.rooms.of_mut(&call.actor)?.game_mut()?.lineup().clone())
}

fn pick(call: &LobbyCall, names: impl Iterator<Item = String>) -> Result<u8, Text> {
    let (typed, names) = (call.text("name")?, Vec::from_iter(names));
    let found = names.iter().position(|name| name.eq_ignore_ascii_case(&typed));
    found.map(|at| at as u8).ok_or_else(|| {
        Text::key("command-bad-choice").with("word", typed).with("choices", names.join(", "))
    })
}

fn change(lobby: &mut Parts, call: &LobbyCall, change: SeatChange) -> CommandResult {
    let (seat, room) = (call.arguments.get::<u8>("seat")? - 1, lobby.rooms.of_mut(&call.actor)?);
    change_seat(&lobby.env, &mut lobby.members, room, &call.actor, seat, &change)?;
    done()
}

fn list(lobby: &mut Parts, call: &LobbyCall) -> CommandResult {
    let game = lobby.rooms.of_mut(&call.actor)?.game_mut()?;
    let Lineup { teams, colours, factions, .. } = game.lineup();
    let line = |(at, seat): (u8, &Seat)| {
        let (who, state) = match &seat.occupant {
            Occupant::Nobody => ("-".to_owned(), "other"),
            Occupant::Computer => (PlayerName::of_computer(at).to_string(), "other"),
            Occupant::Player(name) => {
                (name.to_string(), if seat.is_ready { "ready" } else { "other" })
            }
            Occupant::Away(name) => (name.to_string(), "away"),
        };
        Text::key("seat-is")
            .with("seat", at + 1)
            .with("player", who)
            .with("team", name_in(teams, seat.team))
            .with("colour", name_in(colours, seat.colour))
            .with("faction", seat.faction.map_or(RANDOM, |it| &factions[usize::from(it)]))
            .with("state", state)
    };
    Ok(Response::Lines((0..).zip(game.seats()).map(line).collect()))
}

/// A mode need not have teams.
fn name_in(swatches: &[Swatch], index: u8) -> &str {
    swatches.get(usize::from(index)).map_or("-", |it| &it.name)
}
