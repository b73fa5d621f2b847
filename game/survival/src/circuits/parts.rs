//! What each kind of node is to a circuit.

use loam_sim::NodeHooks;
use loam_voxel::{ContentId, Node, NodeFlags, NodeRegistry};

use crate::util::{full_name, short_name};

/// A wire's node follows its strength, so that it can be seen: none, and then five steps each.
const WIRES: [&str; 4] = ["wire", "wire_weak", "wire_fair", "wire_strong"];
const REPEATERS: [&str; 4] = ["repeater", "repeater_2", "repeater_3", "repeater_4"];

#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub(crate) enum Part {
    #[default]
    None,
    Wire,
    PowerBlock,
    Lever,
    Button,
    Plate,
    Inverter,
    Repeater {
        delay: u32,
    },
    Comparator {
        subtracts: bool,
    },
    Observer,
    Lamp,
    Door,
    Keg,
    Rail,
    Hopper,
    Dispenser,
    Piston {
        is_sticky: bool,
        stroke: Stroke,
    },
    PistonHead,
    /// Keeps the place of a node that is on its way.
    Moving,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Stroke {
    In,
    Out,
    Closing,
}

#[derive(Clone, Copy, Default)]
pub(super) struct Role {
    pub(super) part: Part,
    pub(super) is_on: bool,
    /// Whether power passes through it to its neighbours.
    pub(super) conducts: bool,
    /// The same part switched the other way.
    twin: ContentId,
}

pub(crate) struct Circuits {
    /// By content id.
    roles: Vec<Role>,
    wires: [ContentId; 4],
}

impl Part {
    pub(crate) fn of(name: &str) -> Self {
        let name = short_name(name).trim_end_matches("_on");
        let piston = |stroke| Self::Piston { is_sticky: name.starts_with("sticky_"), stroke };
        match name.trim_start_matches("sticky_") {
            "power_block" => Self::PowerBlock,
            "lever" => Self::Lever,
            "button" => Self::Button,
            "pressure_plate" => Self::Plate,
            "inverter" => Self::Inverter,
            "comparator" => Self::Comparator { subtracts: false },
            "subtractor" => Self::Comparator { subtracts: true },
            "observer" => Self::Observer,
            "signal_lamp" => Self::Lamp,
            "door" | "door_top" | "trapdoor" | "trapdoor_open" | "fence_gate"
            | "fence_gate_open" => Self::Door,
            "powder_keg" => Self::Keg,
            "powered_rail" | "powered_rail_slope" => Self::Rail,
            "hopper" => Self::Hopper,
            "dispenser" => Self::Dispenser,
            "piston" => piston(Stroke::In),
            "piston_out" => piston(Stroke::Out),
            "piston_closing" => piston(Stroke::Closing),
            "piston_head" => Self::PistonHead,
            "moving" => Self::Moving,
            _ if WIRES.contains(&name) => Self::Wire,
            _ => (1..)
                .zip(REPEATERS)
                .find(|&(_, it)| it == name)
                .map_or(Self::None, |(delay, _)| Self::Repeater { delay }),
        }
    }

    pub(crate) fn hooks(self) -> NodeHooks {
        let usual = NodeHooks::PLACED | NodeHooks::REMOVED | NodeHooks::NEIGHBOUR;
        match self {
            Self::None => NodeHooks::empty(),
            Self::Moving => NodeHooks::REMOVED,
            Self::Plate | Self::Hopper => usual | NodeHooks::TOUCHED,
            _ => usual,
        }
    }

    /// The part that a click turns it into.
    pub(super) fn next_setting(self) -> Option<&'static str> {
        match self {
            Self::Repeater { delay } => Some(REPEATERS[delay as usize % REPEATERS.len()]),
            Self::Comparator { subtracts } => {
                Some(if subtracts { "comparator" } else { "subtractor" })
            }
            _ => None,
        }
    }

    pub(super) fn gives_power(self) -> bool {
        use Part::*;
        matches!(self, Wire | PowerBlock | Lever | Button | Plate | Inverter | Observer)
            || self.is_diode()
    }

    pub(super) fn takes_power(self) -> bool {
        use Part::*;
        matches!(self, Inverter | Lamp | Door | Keg | Rail | Hopper | Dispenser) || self.is_diode()
    }

    pub(super) fn is_diode(self) -> bool {
        matches!(self, Self::Repeater { .. } | Self::Comparator { .. })
    }
}

impl Circuits {
    pub(crate) fn new(nodes: &NodeRegistry) -> Self {
        let role = |id: ContentId| {
            let name = &nodes.def(id).name;
            let (part, off) = (Part::of(name), name.strip_suffix("_on"));
            let twin = nodes.id(&off.map_or_else(|| format!("{name}_on"), str::to_owned));
            let conducts = nodes.flags(id).contains(NodeFlags::OPAQUE_CUBE)
                && matches!(part, Part::None | Part::Lamp | Part::Dispenser);
            Role { part, is_on: off.is_some(), conducts, twin: twin.unwrap_or(id) }
        };
        Self {
            roles: (0..nodes.defs().len()).map(|id| role(ContentId(id as u16))).collect(),
            wires: WIRES.map(|name| nodes.id(&full_name(name)).unwrap_or(ContentId::AIR)),
        }
    }

    #[inline]
    pub(crate) fn part(&self, node: Node) -> Part {
        self.role(node).part
    }

    #[inline]
    pub(super) fn role(&self, node: Node) -> Role {
        self.roles.get(usize::from(node.content.0)).copied().unwrap_or_default()
    }

    pub(super) fn switched(&self, node: Node, is_on: bool) -> Node {
        let role = self.role(node);
        if role.is_on == is_on { node } else { Node { content: role.twin, ..node } }
    }

    pub(super) fn wire(&self, strength: u8) -> Node {
        Node { content: self.wires[usize::from(strength.div_ceil(5))], param2: strength }
    }
}
