//! Commands about seats and matches. Seats are counted from 1.

use loam_commands::{ANYONE, Arguments, Tree};
use loam_protocol::{Lineup, Occupant, PlayerName, Seat, SeatChange, Swatch, Text};

use super::{Handler, Reply, Run, done, word};
use crate::{lobby::Lobby, messages::Requester};

const RANDOM: &str = "random";

pub(super) fn add_to(tree: &mut Tree<Handler>) {
    tree.add_handler(ANYONE, "seat list", list);
    tree.add_handler(ANYONE, "seat fill", |lobby, requester, _| {
        lobby.fill_seats(requester).map(done)
    });
    tree.add_handler(ANYONE, "seat take <seat:1..255>", |lobby, requester, call| {
        change(lobby, requester, call, SeatChange::Take)
    });
    tree.add_handler(ANYONE, "seat empty <seat:1..255>", |lobby, requester, call| {
        change(lobby, requester, call, SeatChange::Empty)
    });
    tree.add_handler(ANYONE, "seat computer <seat:1..255>", |lobby, requester, call| {
        change(lobby, requester, call, SeatChange::Computer)
    });
    tree.add_handler(ANYONE, "seat give <seat:1..255> <player:word>", |lobby, requester, call| {
        change(lobby, requester, call, SeatChange::Give(call.player_name()?))
    });
    tree.add_handler(ANYONE, "seat team <seat:1..255> <name:word>", |lobby, requester, call| {
        let team = pick(call, lineup(lobby, requester)?.teams.into_iter().map(|it| it.name))?;
        change(lobby, requester, call, SeatChange::Team(team))
    });
    tree.add_handler(ANYONE, "seat colour <seat:1..255> <name:word>", |lobby, requester, call| {
        let colour = pick(call, lineup(lobby, requester)?.colours.into_iter().map(|it| it.name))?;
        change(lobby, requester, call, SeatChange::Colour(colour))
    });
    tree.add_handler(ANYONE, "seat faction <seat:1..255> <name:word>", |lobby, requester, call| {
        let names = [RANDOM.to_owned()].into_iter().chain(lineup(lobby, requester)?.factions);
        change(lobby, requester, call, SeatChange::Faction(pick(call, names)?.checked_sub(1)))
    });
    tree.add_handler(ANYONE, "ready [state:on|off]", |lobby, requester, call| {
        lobby
            .set_ready(requester, call.optional::<String>("state").is_none_or(|it| it == "on"))
            .map(done)
    });
    tree.add_handler(ANYONE, "match start", |lobby, requester, _| {
        lobby.force_start(requester).map(done)
    });
}

fn lineup(lobby: &mut Lobby, requester: Requester) -> Result<Lineup, Text> {
    Ok(lobby.game_mut(lobby.room_of(requester)?)?.lineup.clone())
}

fn pick(call: &Arguments, names: impl Iterator<Item = String>) -> Result<u8, Text> {
    let (typed, names) = (word(call, "name")?, Vec::from_iter(names));
    let found = names.iter().position(|name| name.eq_ignore_ascii_case(&typed));
    found.map(|at| at as u8).ok_or_else(|| {
        Text::key("command-bad-choice").with("word", typed).with("choices", names.join(", "))
    })
}

fn change(lobby: &mut Lobby, requester: Requester, call: &Arguments, change: SeatChange) -> Run {
    lobby.change_seat(requester, call.get::<u8>("seat")? - 1, &change).map(done)
}

fn list(lobby: &mut Lobby, requester: Requester, _: &Arguments) -> Run {
    let game = lobby.game_mut(lobby.room_of(requester)?)?;
    let Lineup { teams, colours, factions, .. } = &game.lineup;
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
    Ok(Reply::Now((0..).zip(&game.seats).map(line).collect()))
}

/// A mode need not have teams.
fn name_in(swatches: &[Swatch], index: u8) -> &str {
    swatches.get(usize::from(index)).map_or("-", |it| &it.name)
}
