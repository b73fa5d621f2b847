//! The command line.

use std::path::PathBuf;

use clap::{Command, CommandFactory, Parser, builder::PossibleValuesParser, value_parser};
use loam_net::{Address, AddressError};
use loam_protocol::{DEFAULT_PORT, PlayerName, ROOM_NAME_CHARS_MAX, VIEW_RANGES};
use loam_sim::GameFactory;
use loam_store::Seed;
use loam_voxel::FAR_RANGE_MAX;

use crate::friends::invitation::Invitation;

const WINDOW_EDGES: std::ops::RangeInclusive<u32> = 64..=8192;
/// clap waives a required flag when one that conflicts with it is given, so these are named too.
const LOCAL_FLAGS: [&str; 5] = ["world", "seed", "mode", "game", "replay"];

/// Loam, a voxel sandbox. With no flags it opens on the main menu.
#[derive(Debug, Parser)]
#[command(name = "loam", version)]
pub(crate) struct Flags {
    /// Join the friend who has sent this loam:// link
    #[arg(conflicts_with_all = LOCAL_FLAGS, conflicts_with = "connect", value_parser = link)]
    pub(crate) invitation: Option<String>,
    /// Play the world in this folder at once; it is made if it is missing
    #[arg(long, value_name = "DIR")]
    pub(crate) world: Option<PathBuf>,
    /// For a new world: a number, or any text [default: random]
    #[arg(long, value_name = "N", allow_negative_numbers = true)]
    pub(crate) seed: Option<Seed>,
    /// How the game is played [default: the world's own]
    #[arg(long, value_name = "NAME")]
    pub(crate) mode: Option<String>,
    /// For a new world: one of Luanti's games, by name or folder [default: the bundled game]
    #[arg(long, value_name = "NAME|DIR")]
    pub(crate) game: Option<String>,
    /// Join this server at once
    #[arg(long, value_name = "HOST[:PORT]", value_parser = address, conflicts_with_all = ["world", "seed", "mode", "game"])]
    pub(crate) connect: Option<Address>,
    /// Your name on servers, for this run
    #[arg(long)]
    pub(crate) name: Option<PlayerName>,
    /// Log in with the password in this file, or register the name with it
    #[arg(long, value_name = "FILE", requires = "connect", conflicts_with_all = LOCAL_FLAGS)]
    pub(crate) password_file: Option<PathBuf>,
    /// Go straight into this room of the server
    #[arg(long, value_name = "NAME", value_parser = room, requires = "connect", conflicts_with_all = LOCAL_FLAGS)]
    pub(crate) room: Option<String>,
    /// Watch, and do not play
    #[arg(long, requires = "connect", conflicts_with_all = LOCAL_FLAGS)]
    pub(crate) observe: bool,
    /// Play this replay at once
    #[arg(long, value_name = "FILE", conflicts_with_all = ["world", "seed", "mode", "game", "connect"])]
    pub(crate) replay: Option<PathBuf>,
    /// The window's size in pixels
    #[arg(long, value_name = "WxH", value_parser = size)]
    pub(crate) size: Option<[u32; 2]>,
    /// How far you see, for this run
    #[arg(long, value_name = "NODES", value_parser = value_parser!(u16).range(i64::from(*VIEW_RANGES.start())..=i64::from(*VIEW_RANGES.end())))]
    pub(crate) view_range: Option<u16>,
    /// How far you see far land, for this run; 0 turns it off
    #[arg(long, value_name = "NODES", value_parser = value_parser!(u16).range(0..=i64::from(FAR_RANGE_MAX)))]
    pub(crate) far_range: Option<u16>,
    /// Save the first fully loaded view as a PNG file, then exit
    #[arg(long, value_name = "FILE")]
    pub(crate) screenshot: Option<PathBuf>,
}

impl Flags {
    /// The command line, with the game's modes as the values of `--mode`.
    pub(crate) fn for_game(games: &dyn GameFactory) -> Command {
        // clap keeps only static strings, and this runs once.
        let modes =
            PossibleValuesParser::new(games.modes().iter().map(|&mode| &*mode.to_owned().leak()));
        // `mut_arg` would move the flag to the end of the manual's synopsis.
        Self::command().mut_args(|arg| {
            if arg.get_id() == "mode" { arg.value_parser(modes.clone()) } else { arg }
        })
    }
}

fn address(text: &str) -> Result<Address, AddressError> {
    Address::parse(text, DEFAULT_PORT)
}

/// One that is damaged is refused later, where a player who has clicked on it gets a dialog.
fn link(text: &str) -> Result<String, &'static str> {
    Invitation::is_in(text)
        .then(|| text.to_owned())
        .ok_or("expected a loam:// link; for an address, use --connect")
}

fn room(text: &str) -> Result<String, String> {
    let fits = (1..=ROOM_NAME_CHARS_MAX).contains(&text.trim().chars().count());
    let name = fits.then(|| text.trim().to_owned());
    name.ok_or_else(|| format!("a room's name has 1 to {ROOM_NAME_CHARS_MAX} characters"))
}

fn size(text: &str) -> Result<[u32; 2], String> {
    let edge = |text: &str| text.parse().ok().filter(|edge| WINDOW_EDGES.contains(edge));
    let size =
        text.split_once(['x', 'X']).and_then(|(width, height)| Some([edge(width)?, edge(height)?]));
    size.ok_or_else(|| {
        format!(
            "expected a size such as 1280x720, each from {} to {}",
            WINDOW_EDGES.start(),
            WINDOW_EDGES.end()
        )
    })
}

#[cfg(test)]
mod tests {
    use clap::FromArgMatches;
    use loam_survival::Survival;

    use super::*;

    fn parse(line: &str) -> Result<Flags, i32> {
        Flags::for_game(&Survival)
            .try_get_matches_from(line.split(' '))
            .and_then(|matches| Flags::from_arg_matches(&matches))
            .map_err(|error| error.exit_code())
    }

    #[test]
    fn bad_usage_exits_with_two() {
        let flags = parse("loam --world w --seed -1 --size 800x450 --view-range 48").unwrap();
        assert_eq!((flags.seed, flags.size), (Some(Seed(u64::MAX)), Some([800, 450])));
        for bad in [
            "--size 0x9",
            "--view-range 9999",
            "--mode none",
            "--name a/b",
            "--connect a:b",
            "--connect a --seed 1",
            "--connect a --game g",
            "--connect a --room=",
            "--connect a --replay r",
            "--room r",
            "stray",
            "--observe --world w",
            "--password-file f --replay r",
        ] {
            assert_eq!(parse(&format!("loam {bad}")).err(), Some(2), "{bad}");
        }
    }
}
