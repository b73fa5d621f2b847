//! What each kind of node is to a circuit.

use std::rc::Rc;

use loam_voxel::{ContentId, Node, NodeFlags, NodeRegistry};

use crate::{
    content::{Behaviour, Variant},
    nodes::kinds::{self, NodeKinds},
};

/// A wire's node follows its strength, so that it can be seen: none, and then five steps each.
const WIRES: [Variant; 4] = [Variant::Base, Variant::Weak, Variant::Fair, Variant::Strong];
/// A repeater's nodes, by delay.
const REPEATERS: [Variant; 4] = [Variant::Base, Variant::Delay2, Variant::Delay3, Variant::Delay4];
/// Each part that can be switched on, and what it then is.
const SWITCHED: [(Variant, Variant); 6] = [
    (Variant::Base, Variant::On),
    (Variant::Delay2, Variant::Delay2On),
    (Variant::Delay3, Variant::Delay3On),
    (Variant::Delay4, Variant::Delay4On),
    (Variant::Subtract, Variant::SubtractOn),
    (Variant::Slope, Variant::SlopeOn),
];

#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub(super) enum Part {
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
pub(super) enum Stroke {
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
    nodes: Rc<NodeKinds>,
}

impl Part {
    /// `variant` is the part's when it is off.
    fn of(behaviour: Behaviour, variant: Variant) -> Self {
        let piston =
            |stroke| Self::Piston { is_sticky: behaviour == Behaviour::StickyPiston, stroke };
        match behaviour {
            Behaviour::Wire => Self::Wire,
            Behaviour::PowerBlock => Self::PowerBlock,
            Behaviour::Lever => Self::Lever,
            Behaviour::Button => Self::Button,
            Behaviour::PressurePlate => Self::Plate,
            Behaviour::Inverter => Self::Inverter,
            Behaviour::Repeater => {
                let setting = REPEATERS.iter().position(|&other| other == variant);
                Self::Repeater { delay: 1 + setting.unwrap_or(0) as u32 }
            }
            Behaviour::Comparator => Self::Comparator { subtracts: variant == Variant::Subtract },
            Behaviour::Observer => Self::Observer,
            Behaviour::SignalLamp => Self::Lamp,
            Behaviour::Door | Behaviour::Trapdoor | Behaviour::FenceGate => Self::Door,
            Behaviour::Keg => Self::Keg,
            Behaviour::PoweredRail => Self::Rail,
            Behaviour::Hopper => Self::Hopper,
            Behaviour::Dispenser => Self::Dispenser,
            Behaviour::Piston | Behaviour::StickyPiston => match variant {
                Variant::Head => Self::PistonHead,
                Variant::Out => piston(Stroke::Out),
                Variant::Closing => piston(Stroke::Closing),
                _ => piston(Stroke::In),
            },
            Behaviour::Moving => Self::Moving,
            _ => Self::None,
        }
    }

    /// The partner that a click turns the part into.
    pub(super) fn next_setting(self) -> Option<Variant> {
        match self {
            Self::Repeater { delay } => Some(REPEATERS[delay as usize % REPEATERS.len()]),
            Self::Comparator { subtracts } => {
                Some(if subtracts { Variant::Base } else { Variant::Subtract })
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
    pub(crate) fn new(nodes: Rc<NodeKinds>, registry: &NodeRegistry) -> Self {
        let role = |id: ContentId| {
            let kind = nodes.of(Node::new(id));
            let pair =
                SWITCHED.into_iter().find(|&(off, on)| kind.variant == off || kind.variant == on);
            let (off, on) = pair.unwrap_or((kind.variant, kind.variant));
            // An imported node is no part, since switching it would lose its name.
            let part = if kind.is_imported { Part::None } else { Part::of(kind.behaviour, off) };
            let is_on = part != Part::None && kind.variant != off;
            let twin = nodes.partner(Node::new(id), if is_on { off } else { on });
            let conducts = registry.flags(id).contains(NodeFlags::OPAQUE_CUBE)
                && matches!(part, Part::None | Part::Lamp | Part::Dispenser);
            let twin = twin.filter(|_| part != Part::None).map_or(id, |twin| twin.content);
            Role { part, is_on, conducts, twin }
        };
        Self { roles: kinds::content_ids(registry).map(role).collect(), nodes }
    }

    pub(crate) fn is_part(behaviour: Behaviour) -> bool {
        Part::of(behaviour, Variant::Base) != Part::None
    }

    pub(super) fn nodes(&self) -> &NodeKinds {
        &self.nodes
    }

    #[inline]
    pub(super) fn part(&self, node: Node) -> Part {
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

    /// The same kind of wire with that strength.
    pub(super) fn with_strength(&self, wire: Node, strength: u8) -> Node {
        let partner = self.nodes.partner(wire, WIRES[usize::from(strength.div_ceil(5))]);
        Node { param2: strength, ..partner.unwrap_or(wire) }
    }
}
