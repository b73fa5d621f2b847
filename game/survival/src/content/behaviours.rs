//! What a node can do. `game/node_hooks.rs` binds each behaviour to the engine's hooks.

use serde::Deserialize;

/// The values of a node's `behaviour` key.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Behaviour {
    #[default]
    None,
    Door,
    Trapdoor,
    FenceGate,
    Bed,
    Chest,
    Furnace,
    Workbench,
    RuneTable,
    Anvil,
    Kettle,
    Cutter,
    Slab,
    Stairs,
    Sign,
    Frame,
    Pot,
    Keg,
    Bell,
    Fire,
    Grass,
    Farmland,
    Portal,
    EndPortal,
    GateSocket,
    Rail,
    PoweredRail,
    Wire,
    PowerBlock,
    Lever,
    Button,
    PressurePlate,
    Inverter,
    Repeater,
    Comparator,
    Observer,
    SignalLamp,
    Hopper,
    Dispenser,
    Piston,
    StickyPiston,
    /// The placeholder of a node that a piston is moving.
    Moving,
}

/// Which of a behaviour's nodes this is: the one that players hold, or one of its partners.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Variant {
    #[default]
    Base,
    Top,
    Head,
    Open,
    Lit,
    Wet,
    On,
    Weak,
    Fair,
    Strong,
    Delay2,
    Delay2On,
    Delay3,
    Delay3On,
    Delay4,
    Delay4On,
    Subtract,
    SubtractOn,
    Curve,
    Slope,
    SlopeOn,
    Out,
    Closing,
    Double,
    Inner,
    Outer,
}

/// What one node does.
#[derive(Clone, Debug, PartialEq)]
pub struct NodeBehaviour {
    pub behaviour: Behaviour,
    pub variant: Variant,
    /// The node whose partner this is, or else its own name.
    pub base: String,
    /// The list of drops that fills a chest when it is first opened.
    pub loot: Option<String>,
}

impl Behaviour {
    /// The further nodes that a node with this behaviour needs.
    pub(crate) fn partners(self) -> &'static [Variant] {
        use Variant as V;
        match self {
            Self::Door => &[V::Top],
            Self::Trapdoor | Self::FenceGate => &[V::Open],
            Self::Bed => &[V::Head],
            Self::Slab => &[V::Double],
            Self::Stairs => &[V::Inner, V::Outer],
            Self::Furnace | Self::GateSocket => &[V::Lit],
            Self::Farmland => &[V::Wet],
            Self::Rail => &[V::Curve, V::Slope],
            Self::PoweredRail => &[V::On, V::Slope, V::SlopeOn],
            Self::Wire => &[V::Weak, V::Fair, V::Strong],
            Self::Lever
            | Self::Button
            | Self::PressurePlate
            | Self::Inverter
            | Self::Observer
            | Self::SignalLamp => &[V::On],
            Self::Repeater => {
                &[V::On, V::Delay2, V::Delay2On, V::Delay3, V::Delay3On, V::Delay4, V::Delay4On]
            }
            Self::Comparator => &[V::On, V::Subtract, V::SubtractOn],
            Self::Piston | Self::StickyPiston => &[V::Out, V::Closing, V::Head],
            Self::None
            | Self::Chest
            | Self::Workbench
            | Self::RuneTable
            | Self::Anvil
            | Self::Kettle
            | Self::Cutter
            | Self::Sign
            | Self::Frame
            | Self::Pot
            | Self::Keg
            | Self::Bell
            | Self::Fire
            | Self::Grass
            | Self::Portal
            | Self::EndPortal
            | Self::PowerBlock
            | Self::Hopper
            | Self::Dispenser
            | Self::Moving => &[],
        }
    }

    /// Whether `like` hands it on. Packs borrow the look of grass or fire for scenery, which must not
    /// spread or burn down.
    pub(super) fn is_inherited(self) -> bool {
        !matches!(
            self,
            Self::Fire
                | Self::Grass
                | Self::Farmland
                | Self::Portal
                | Self::EndPortal
                | Self::GateSocket
                | Self::Moving
        )
    }
}

impl Variant {
    /// The name of this partner of the node `base`.
    pub(crate) fn name_for(self, base: &str) -> String {
        let suffix = match self {
            // Worlds have stored these two under names of their own.
            Self::Subtract if base == "loam:comparator" => return "loam:subtractor".to_owned(),
            Self::SubtractOn if base == "loam:comparator" => {
                return "loam:subtractor_on".to_owned();
            }
            Self::Base => "",
            Self::Top => "_top",
            Self::Head => "_head",
            Self::Open => "_open",
            Self::Lit => "_lit",
            Self::Wet => "_wet",
            Self::On => "_on",
            Self::Weak => "_weak",
            Self::Fair => "_fair",
            Self::Strong => "_strong",
            Self::Delay2 => "_2",
            Self::Delay2On => "_2_on",
            Self::Delay3 => "_3",
            Self::Delay3On => "_3_on",
            Self::Delay4 => "_4",
            Self::Delay4On => "_4_on",
            Self::Subtract => "_subtract",
            Self::SubtractOn => "_subtract_on",
            Self::Curve => "_curve",
            Self::Slope => "_slope",
            Self::SlopeOn => "_slope_on",
            Self::Out => "_out",
            Self::Closing => "_closing",
            Self::Double => "_double",
            Self::Inner => "_inner",
            Self::Outer => "_outer",
        };
        format!("{base}{suffix}")
    }
}

impl NodeBehaviour {
    pub(super) fn new(behaviour: Behaviour, variant: Variant, base: &str) -> Self {
        Self { behaviour, variant, base: base.to_owned(), loot: None }
    }
}
