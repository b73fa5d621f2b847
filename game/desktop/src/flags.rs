//! The command line.

use std::path::PathBuf;

use clap::{Parser, builder::PossibleValuesParser, value_parser};
use loam_net::{Address, AddressError};
use loam_protocol::{DEFAULT_PORT, PlayerName, VIEW_RANGES};
use loam_sim::GameFactory;
use loam_store::Seed;
use loam_survival::Survival;

const WINDOW_EDGES: std::ops::RangeInclusive<u32> = 64..=8192;

/// Loam, a voxel sandbox. With no flags it opens on the main menu.
#[derive(Debug, Parser)]
#[command(name = "loam", version)]
pub(crate) struct Flags {
    /// Play the world in this folder at once; it is made if it is missing
    #[arg(long, value_name = "DIR")]
    pub(crate) world: Option<PathBuf>,
    /// For a new world: a number, or any text [default: random]
    #[arg(long, value_name = "N", allow_negative_numbers = true)]
    pub(crate) seed: Option<Seed>,
    /// How the game is played [default: the world's own]
    #[arg(long, value_name = "NAME", value_parser = PossibleValuesParser::new(Survival.modes()))]
    pub(crate) mode: Option<String>,
    /// Join this server at once
    #[arg(long, value_name = "HOST[:PORT]", value_parser = address, conflicts_with_all = ["world", "seed", "mode"])]
    pub(crate) connect: Option<Address>,
    /// Your name on servers, for this run
    #[arg(long)]
    pub(crate) name: Option<PlayerName>,
    /// The window's size in pixels
    #[arg(long, value_name = "WxH", value_parser = size)]
    pub(crate) size: Option<[u32; 2]>,
    /// How far you see, for this run
    #[arg(long, value_name = "NODES", value_parser = value_parser!(u16).range(i64::from(*VIEW_RANGES.start())..=i64::from(*VIEW_RANGES.end())))]
    pub(crate) view_range: Option<u16>,
    /// Save the first fully loaded view as a PNG file, then exit
    #[arg(long, value_name = "FILE")]
    pub(crate) screenshot: Option<PathBuf>,
}

fn address(text: &str) -> Result<Address, AddressError> {
    Address::parse(text, DEFAULT_PORT)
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
    use super::*;

    fn parse(line: &str) -> Result<Flags, i32> {
        Flags::try_parse_from(line.split(' ')).map_err(|error| error.exit_code())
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
        ] {
            assert_eq!(parse(&format!("loam {bad}")).err(), Some(2), "{bad}");
        }
    }
}
