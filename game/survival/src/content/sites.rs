//! Reads the places that are laid out from pieces. The manual's page on packs describes the keys.

use std::collections::BTreeMap;

use glam::IVec3;
use loam_voxel::Face;
use serde::Deserialize;
use toml::Spanned;

use super::{
    Habitat, entries,
    pack::Pack,
    source::{ContentError, Name, Source, full_name},
};

/// No piece is wider, deeper or taller.
pub(crate) const PIECE_EDGE_MAX: i32 = 31;
const ROOMS_MAX: u8 = 40;
/// A site that could have more nodes is refused, since a chunk's share is built in one tick.
const NODES_MAX: usize = 80_000;
/// The same for creatures and filled nodes.
const OCCUPANTS_MAX: usize = 400;
/// A footing goes no further down.
pub(crate) const FOOTING_NODES: i32 = 40;

#[derive(Clone, Debug, PartialEq)]
pub struct Site {
    pub name: String,
    pub dimension: Habitat,
    pub ground: Ground,
    /// The range of the first room's floor, from that ground.
    pub y: [i16; 2],
    /// There is at most one in each square of so many chunks.
    pub(crate) spacing: u8,
    /// From one room to the next: across, and down.
    pub pitch: [u8; 2],
    pub rooms: [u8; 2],
    pub(crate) storeys: u8,
    /// Whether the rooms lie in one row.
    pub(crate) is_straight: bool,
    /// The item that leads to one.
    pub map: Option<String>,
    pub legend: BTreeMap<char, Symbol>,
    pub pieces: Vec<Piece>,
}

/// What a site's height is measured from, and so where it can be.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Ground {
    Land,
    Seabed,
    /// The floor of each gate to the end.
    Gate,
    SeaLevel,
}

#[derive(Clone, Debug, PartialEq)]
pub struct Symbol {
    /// One is picked for each place.
    pub nodes: Vec<String>,
    /// The side that the node's back is to.
    pub(crate) back: Option<Face>,
    /// The list of drops that the node holds.
    pub holds: Option<String>,
    pub creature: Option<String>,
    /// Whether it goes on down to the ground.
    pub(crate) is_footing: bool,
}

#[derive(Clone, Debug, PartialEq)]
pub struct Piece {
    pub role: Role,
    /// From the middle of its lowest layer.
    pub(crate) symbols: Vec<(IVec3, char)>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Role {
    /// What every room is first given.
    Shell,
    Start,
    Room,
    /// The room that is furthest from the first.
    Goal,
    /// Half way between two rooms that are joined.
    Passage,
    /// In the lower of two rooms that are joined.
    Stairs,
    /// On the ground over the first room.
    Top,
    /// Repeated from the first room up to there.
    Shaft,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct Entry {
    dimension: Option<Habitat>,
    ground: Ground,
    #[serde(default)]
    y: [i16; 2],
    spacing: u8,
    pitch: [u8; 2],
    rooms: [u8; 2],
    storeys: Option<u8>,
    #[serde(default)]
    straight: bool,
    map: Option<Name>,
    legend: BTreeMap<char, SymbolEntry>,
    pieces: Vec<PieceEntry>,
}

#[derive(Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
struct SymbolEntry {
    nodes: Vec<Name>,
    back: Option<Name>,
    holds: Option<Name>,
    creature: Option<Name>,
    footing: bool,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct PieceEntry {
    role: Role,
    layers: Vec<Spanned<String>>,
}

/// What a site's keys may name. Each takes a full name.
pub(super) struct Known<'a> {
    pub(super) items: &'a super::items::ItemIndex<'a>,
    pub(super) is_node: &'a dyn Fn(&str) -> bool,
    pub(super) is_creature: &'a dyn Fn(&str) -> bool,
    pub(super) is_loot: &'a dyn Fn(&str) -> bool,
}

pub(super) fn load(packs: &[Pack], known: &Known) -> Result<Vec<Site>, ContentError> {
    entries::load(packs, "sites", |source, name, entry: Entry| {
        let (Entry { spacing, pitch, rooms, y, .. }, storeys) =
            (&entry, entry.storeys.unwrap_or(1));
        for (holds, rule) in [
            (*spacing >= 2, "`spacing` must be at least 2"),
            (pitch.iter().all(|it| (2..=32).contains(it)), "`pitch` must be from 2 to 32"),
            (
                1 <= rooms[0] && rooms[0] <= rooms[1] && rooms[1] <= ROOMS_MAX,
                "`rooms` must be [low, high], from 1 to 40",
            ),
            (
                y[0] <= y[1] && y.iter().all(|it| it.unsigned_abs() <= 200),
                "`y` must be [low, high], within 200",
            ),
            ((1..=4).contains(&storeys), "`storeys` must be from 1 to 4"),
        ] {
            source.require(holds, name, || rule.to_owned())?;
        }
        let pieces = entry.pieces.iter().map(|it| piece(source, it, &entry.legend));
        let pieces = pieces.collect::<Result<Vec<_>, _>>()?;
        let most = |weight: fn(&SymbolEntry) -> usize| {
            let weigh = |piece: &Piece| {
                let plain = SymbolEntry::default();
                piece
                    .symbols
                    .iter()
                    .map(|(_, it)| weight(entry.legend.get(it).unwrap_or(&plain)))
                    .sum::<usize>()
            };
            let largest = |role| pieces.iter().filter(|it| it.role == role).map(weigh).max();
            let total = |roles: &[Role]| roles.iter().copied().filter_map(largest).sum::<usize>();
            total(&[Role::Shell, Role::Room, Role::Passage, Role::Stairs]) * usize::from(rooms[1])
                + total(&[Role::Start, Role::Goal, Role::Top])
                + total(&[Role::Shaft]) * usize::from(y[0].unsigned_abs())
        };
        let nodes = most(|it| if it.footing { 1 + FOOTING_NODES as usize } else { 1 });
        source.require(nodes <= NODES_MAX, name, || {
            format!("`{name}` could have more than {NODES_MAX} nodes")
        })?;
        let occupants = most(|it| (it.creature.is_some() || it.holds.is_some()).into());
        source.require(occupants <= OCCUPANTS_MAX, name, || {
            format!("`{name}` could have more than {OCCUPANTS_MAX} creatures and filled nodes")
        })?;
        let legend =
            entry.legend.iter().map(|(&letter, it)| Ok((letter, symbol(source, it, known)?)));
        Ok(Site {
            name: full_name(name.get_ref()),
            dimension: entry.dimension.unwrap_or(Habitat::Overworld),
            ground: entry.ground,
            y: *y,
            spacing: *spacing,
            pitch: *pitch,
            rooms: *rooms,
            storeys,
            is_straight: entry.straight,
            map: entry.map.as_ref().map(|it| entries::item(known.items, source, it)).transpose()?,
            legend: legend.collect::<Result<_, ContentError>>()?,
            pieces,
        })
    })
}

fn symbol(source: &Source, entry: &SymbolEntry, known: &Known) -> Result<Symbol, ContentError> {
    let find = |name: &Name, full: String, exists: &dyn Fn(&str) -> bool, what: &str| {
        source
            .require(exists(&full), name, || format!("no {what} is called `{name}`"))
            .map(|()| full)
    };
    let node = |name: &Name| match name.get_ref().as_str() {
        "air" => Ok("air".to_owned()),
        short => find(name, full_name(short), known.is_node, "node"),
    };
    let side = |name: &Name| {
        let named =
            Face::ALL.into_iter().find(|it| format!("{it:?}").eq_ignore_ascii_case(name.get_ref()));
        named.ok_or_else(|| {
            source.error(name, "`back` must be north, east, south, west, up or down")
        })
    };
    let loot = |name: &Name| find(name, format!("loot:{name}"), known.is_loot, "list of loot");
    let creature =
        |name: &Name| find(name, full_name(name.get_ref()), known.is_creature, "creature");
    Ok(Symbol {
        nodes: entry.nodes.iter().map(node).collect::<Result<_, _>>()?,
        back: entry.back.as_ref().map(side).transpose()?,
        holds: entry.holds.as_ref().map(loot).transpose()?,
        creature: entry.creature.as_ref().map(creature).transpose()?,
        is_footing: entry.footing,
    })
}

fn piece(
    source: &Source,
    entry: &PieceEntry,
    legend: &BTreeMap<char, SymbolEntry>,
) -> Result<Piece, ContentError> {
    let mut symbols = Vec::new();
    for (y, layer) in (0..).zip(&entry.layers) {
        let rows = Vec::from_iter(layer.get_ref().split_whitespace());
        let [width, depth] =
            [rows.first().map_or(0, |it| it.chars().count()), rows.len()].map(|it| it as i32);
        let is_even = rows.iter().all(|it| it.chars().count() as i32 == width);
        source.require(is_even && width.max(depth).max(y + 1) <= PIECE_EDGE_MAX, layer, || {
            format!("a layer's rows must be of one length, and a piece at most {PIECE_EDGE_MAX} each way")
        })?;
        for (row, letters) in (0..).zip(rows) {
            for (column, letter) in (0..).zip(letters.chars()).filter(|&(_, it)| it != '-') {
                source.require(letter == '.' || legend.contains_key(&letter), layer, || {
                    format!("the legend has no `{letter}`")
                })?;
                symbols.push((IVec3::new(column - width / 2, y, depth / 2 - row), letter));
            }
        }
    }
    Ok(Piece { role: entry.role, symbols })
}
