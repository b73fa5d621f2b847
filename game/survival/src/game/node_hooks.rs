//! Binds each kind of node to its handlers, once. The hooks that the engine calls follow from these.
//!
//! To add a behaviour: name it in `content/behaviours.rs`, write its rules in `nodes/`, give it an arm
//! in [`of_behaviour`], and list it in the manual's page on packs.

use std::collections::BTreeMap;

use loam_protocol::{EntityId, Form};
use loam_sim::{Cause, Ctx, NodeHooks, World};
use loam_voxel::{Face, Node, NodeDef, NodePos, NodeRegistry};

use super::systems::Systems;
use crate::{
    circuits::Circuits,
    content::{Behaviour, Catalog, NodeBehaviour, Variant},
    dimensions::{gates, portals},
    gear::{anvil, enchanting},
    items::drops,
    nodes::{
        beds, brewing, chests, containers::Container, cutter, displays, doors, double_chests,
        falling, fire, furnace, growth, halves, kegs, kinds, rails, signs, stairs, stations,
        workbench,
    },
    util::WorldExt,
    villages,
};

/// A handler's last argument is the node, unless the hook has something else to tell.
pub(super) type NodeHandler<T = Node> = fn(&Systems, &mut Ctx, NodePos, T);

/// What a node does in each of the engine's hooks, which have the same names.
#[derive(Clone, Copy, Default)]
pub(super) struct Handlers {
    /// Whether a player may place the node there.
    pub(super) has_room: Option<fn(&World, NodePos, Node) -> bool>,
    pub(super) placed: Option<NodeHandler>,
    /// What the node held has been spilled by then.
    pub(super) removed: Option<NodeHandler>,
    pub(super) neighbour_changed: Option<NodeHandler<Face>>,
    pub(super) scheduled: Option<NodeHandler>,
    pub(super) random_tick: Option<NodeHandler>,
    pub(super) interval: Option<NodeHandler>,
    pub(super) timer: Option<NodeHandler>,
    pub(super) touched: Option<NodeHandler>,
    pub(super) used: Option<NodeHandler<EntityId>>,
    pub(super) inventory_changed: Option<NodeHandler>,
    /// A copy, an undo or a rollback has written another node over this one.
    pub(super) overwritten: Option<NodeHandler>,
    /// Such an edit has written this node. What is whole must stay as it was written.
    pub(super) rewritten: Option<NodeHandler>,
}

/// Each node's handlers, by content id. An imported node has its stand-in's, and a node of another game none.
pub(super) struct NodeHandlers(Vec<Vec<Handlers>>);

impl NodeHandlers {
    pub(super) fn new(catalog: &Catalog, registry: &NodeRegistry) -> Self {
        let bind = |id| {
            let def = registry.def(registry.acting(id));
            let is_imported = registry.acting(id) != id;
            catalog.behaviours.get(&def.name).map(|node| of_node(def, node, is_imported))
        };
        Self(kinds::content_ids(registry).map(|id| bind(id).unwrap_or_default()).collect())
    }

    /// The node's handlers for one hook, in the order in which they run.
    #[inline]
    pub(super) fn get<H>(
        &self,
        node: Node,
        hook: impl Fn(&Handlers) -> Option<H>,
    ) -> impl Iterator<Item = H> {
        self.0.get(usize::from(node.content.0)).into_iter().flatten().filter_map(hook)
    }
}

/// The hooks for which the engine must watch a node.
pub(super) fn hooks(def: &NodeDef, node: &NodeBehaviour, is_imported: bool) -> NodeHooks {
    let mut hooks = NodeHooks::empty();
    for handlers in of_node(def, node, is_imported) {
        let flags = [
            (NodeHooks::PLACED, handlers.placed.is_some()),
            (NodeHooks::REMOVED, handlers.removed.is_some()),
            (NodeHooks::NEIGHBOUR, handlers.neighbour_changed.is_some()),
            (NodeHooks::RANDOM, handlers.random_tick.is_some()),
            (NodeHooks::INTERVAL, handlers.interval.is_some()),
            (NodeHooks::TOUCHED, handlers.touched.is_some()),
        ];
        hooks.extend(flags.into_iter().filter_map(|(flag, is_handled)| is_handled.then_some(flag)));
    }
    hooks
}

fn of_node(def: &NodeDef, node: &NodeBehaviour, is_imported: bool) -> Vec<Handlers> {
    // An imported node is no part of a circuit, since switching it would lose its name.
    let circuit = (!is_imported && Circuits::is_part(node.behaviour))
        .then(|| of_circuit_part(node.behaviour));
    let groups = def
        .groups
        .iter()
        .filter(|&(_, &rating)| rating > 0)
        .filter_map(|(group, _)| of_group(group));
    circuit
        .into_iter()
        .chain(of_behaviour(node.behaviour, node.variant, is_imported))
        .chain(groups)
        .collect()
}

fn of_behaviour(behaviour: Behaviour, variant: Variant, is_imported: bool) -> Option<Handlers> {
    let none = Handlers::default();
    let is_base = variant == Variant::Base;
    let container = Handlers {
        removed: Some(|systems, ctx, pos, _| systems.circuits.on_contents_changed(ctx.world, pos)),
        ..none
    };
    let refresh: Option<NodeHandler> =
        Some(|systems, ctx, pos, _| displays::refresh(&systems.nodes, ctx.world, pos));
    let display = Handlers {
        interval: Some(|systems, ctx, pos, _| displays::check(&systems.nodes, ctx.world, pos)),
        removed: refresh,
        ..none
    };
    let swinging = Handlers {
        used: Some(|systems, ctx, pos, _| doors::swing(&systems.nodes, ctx, pos)),
        ..none
    };
    let half = Handlers {
        removed: Some(|systems, ctx, pos, node| {
            halves::remove_other_half(&systems.nodes, ctx, pos, node)
        }),
        overwritten: Some(|systems, ctx, pos, node| {
            halves::remove_other_half_if_single(&systems.nodes, ctx, pos, node)
        }),
        rewritten: Some(|systems, ctx, pos, node| {
            halves::complete_or_remove(&systems.nodes, ctx, pos, node)
        }),
        ..none
    };
    Some(match behaviour {
        Behaviour::Door if is_base => Handlers {
            has_room: Some(|world, pos, _| doors::has_room(world, pos)),
            placed: Some(|systems, ctx, pos, node| {
                halves::add_other_half(&systems.nodes, ctx, pos, node);
                if matches!(ctx.world.cause(), Cause::Player(_)) {
                    doors::pair_up(&systems.nodes, ctx.world, pos);
                }
            }),
            used: swinging.used,
            ..half
        },
        Behaviour::Door if is_imported => Handlers {
            interval: Some(|systems, ctx, pos, top| {
                doors::align_top(&systems.nodes, ctx.world, pos, top)
            }),
            used: swinging.used,
            ..half
        },
        Behaviour::Door => Handlers { used: swinging.used, ..half },
        Behaviour::Trapdoor | Behaviour::FenceGate => swinging,
        Behaviour::Bed if is_base => Handlers {
            has_room: Some(beds::has_room),
            placed: Some(|systems, ctx, pos, node| {
                halves::add_other_half(&systems.nodes, ctx, pos, node)
            }),
            used: Some(lie_down),
            ..half
        },
        Behaviour::Bed => Handlers { used: Some(lie_down), ..half },
        Behaviour::Chest => Handlers {
            // The audit log must not show the player putting the loot in.
            used: Some(|systems, ctx, pos, player| {
                ctx.because_of(Cause::Rule, |ctx| {
                    chests::open(&systems.nodes, &systems.tables, ctx.world, player, pos)
                });
            }),
            removed: Some(|systems, ctx, pos, node| {
                double_chests::split(ctx.world, pos, node);
                systems.circuits.on_contents_changed(ctx.world, pos);
            }),
            ..none
        },
        Behaviour::Frame | Behaviour::Pot => Handlers {
            used: Some(|systems, ctx, pos, player| {
                displays::exchange(&systems.nodes, ctx.world, player, pos)
            }),
            ..display
        },
        Behaviour::Furnace => Handlers {
            used: Some(|systems, ctx, pos, player| systems.smelting.open(ctx.world, player, pos)),
            inventory_changed: Some(|_, ctx, pos, _| furnace::wake(ctx.world, pos)),
            timer: Some(|systems, ctx, pos, _| {
                systems.stand_ins.adopt_contents(&systems.nodes, ctx.world, pos);
                systems.smelting.step(&systems.nodes, ctx.world, pos);
                systems.circuits.on_contents_changed(ctx.world, pos);
            }),
            interval: (!is_base).then_some(|_, ctx, pos, _| fire::smoulder(ctx.world, pos)),
            ..container
        },
        Behaviour::Hopper => Handlers {
            used: Some(|systems, ctx, pos, player| {
                open_machine(systems, ctx, pos, player, "hopper")
            }),
            ..container
        },
        Behaviour::Dispenser => Handlers {
            used: Some(|systems, ctx, pos, player| {
                open_machine(systems, ctx, pos, player, "dispenser")
            }),
            ..container
        },
        Behaviour::Workbench => Handlers {
            used: Some(|_, ctx, pos, player| workbench::open(ctx.world, player, pos)),
            ..none
        },
        Behaviour::RuneTable | Behaviour::Anvil | Behaviour::Cutter => Handlers {
            used: Some(|systems, ctx, pos, player| {
                stations::open(ctx.world, player, pos, &stations::LISTS, station_form(systems));
                systems.visitors.add(ctx.world, player, pos);
            }),
            inventory_changed: Some(|systems, ctx, pos, _| {
                stations::refresh(ctx.world, pos, station_form(systems))
            }),
            ..none
        },
        Behaviour::Kettle => Handlers {
            used: Some(|systems, ctx, pos, player| {
                let form = |world: &World, pos, _| systems.brewing.form(world, pos);
                stations::open(ctx.world, player, pos, &brewing::LISTS, form)
            }),
            inventory_changed: Some(|_, ctx, pos, _| brewing::wake(ctx.world, pos)),
            neighbour_changed: Some(|_, ctx, pos, _| brewing::wake(ctx.world, pos)),
            // A furnace below lights with no hook.
            interval: Some(|systems, ctx, pos, _| systems.brewing.wake_if_ready(ctx.world, pos)),
            timer: Some(|systems, ctx, pos, _| {
                systems.brewing.step(ctx.world, pos);
                systems.circuits.on_contents_changed(ctx.world, pos);
            }),
            ..container
        },
        Behaviour::Stairs if is_base && !is_imported => Handlers {
            placed: Some(|systems, ctx, pos, _| {
                if matches!(ctx.world.cause(), Cause::Player(_)) {
                    stairs::join(&systems.nodes, ctx.world, pos);
                }
            }),
            ..none
        },
        Behaviour::Sign => Handlers {
            used: Some(|_, ctx, pos, player| signs::edit(ctx.world, player, pos)),
            ..display
        },
        Behaviour::Keg => Handlers {
            used: Some(|systems, ctx, pos, player| {
                kegs::light_by_hand(&systems.nodes, ctx, player, pos)
            }),
            scheduled: Some(|systems, ctx, pos, _| kegs::light_late(&systems.nodes, ctx, pos)),
            ..none
        },
        Behaviour::Bell => Handlers {
            used: Some(|systems, ctx, pos, player| {
                villages::ring_bell(&systems.nodes, &systems.bestiary, ctx.world, player, pos)
            }),
            ..none
        },
        Behaviour::Fire => Handlers {
            placed: Some(|_, ctx, pos, _| fire::on_lit(ctx.world, pos)),
            scheduled: Some(|systems, ctx, pos, node| fire::burn(&systems.nodes, ctx, pos, node)),
            interval: Some(|_, ctx, pos, _| {
                // An imported fire has no scheduled tick, and would never burn down.
                ctx.world.schedule(pos, 40, 0);
                fire::smoulder(ctx.world, pos);
            }),
            rewritten: Some(|_, ctx, pos, _| fire::schedule_burn(ctx.world, pos)),
            ..none
        },
        Behaviour::Grass => Handlers {
            random_tick: Some(|systems, ctx, pos, node| {
                growth::spread_grass(&systems.nodes, ctx, pos, node)
            }),
            ..none
        },
        Behaviour::Farmland => Handlers {
            random_tick: Some(|systems, ctx, pos, node| {
                growth::water_or_dry(&systems.nodes, ctx, pos, node)
            }),
            ..none
        },
        Behaviour::Portal => Handlers {
            removed: Some(|_, ctx, pos, _| portals::forget_portal(ctx.world, pos)),
            neighbour_changed: Some(|_, ctx, pos, _| ctx.world.schedule(pos, 1, 0)),
            scheduled: Some(|systems, ctx, pos, _| portals::check_frame(&systems.nodes, ctx, pos)),
            overwritten: Some(|_, ctx, pos, old| {
                if ctx.world.node(pos).content != old.content {
                    portals::forget_portal(ctx.world, pos);
                }
            }),
            ..none
        },
        Behaviour::GateSocket if is_base => Handlers {
            used: Some(|systems, ctx, pos, player| {
                gates::set_eye(&systems.nodes, ctx, player, pos)
            }),
            ..none
        },
        Behaviour::Rail | Behaviour::PoweredRail if is_base => Handlers {
            placed: Some(|systems, ctx, pos, _| {
                for rail in rails::lay(&systems.nodes, ctx.world, pos) {
                    systems.circuits.on_neighbour_changed(ctx.world, rail, Face::Down);
                }
            }),
            ..none
        },
        Behaviour::Lever | Behaviour::Button | Behaviour::Repeater | Behaviour::Comparator => {
            Handlers {
                used: Some(|systems, ctx, pos, _| systems.circuits.operate(ctx.world, pos)),
                ..none
            }
        }
        Behaviour::Piston | Behaviour::StickyPiston | Behaviour::Moving => Handlers {
            timer: Some(|systems, ctx, pos, node| systems.circuits.land(ctx, pos, node)),
            ..none
        },
        // These behaviours have no hooks of their own. Circuits and portal travel read them.
        Behaviour::None
        | Behaviour::Slab
        | Behaviour::Stairs
        | Behaviour::EndPortal
        | Behaviour::GateSocket
        | Behaviour::Rail
        | Behaviour::PoweredRail
        | Behaviour::Wire
        | Behaviour::PowerBlock
        | Behaviour::PressurePlate
        | Behaviour::Inverter
        | Behaviour::Observer
        | Behaviour::SignalLamp => return None,
    })
}

fn of_circuit_part(behaviour: Behaviour) -> Handlers {
    let removed: Option<NodeHandler> =
        Some(|systems, ctx, pos, node| systems.circuits.on_removed(ctx, pos, node));
    if behaviour == Behaviour::Moving {
        return Handlers { removed, ..Handlers::default() };
    }
    let feels_bodies = matches!(behaviour, Behaviour::PressurePlate | Behaviour::Hopper);
    Handlers {
        removed,
        placed: Some(|systems, ctx, pos, node| systems.circuits.on_placed(ctx.world, pos, node)),
        neighbour_changed: Some(|systems, ctx, pos, side| {
            systems.circuits.on_neighbour_changed(ctx.world, pos, side)
        }),
        scheduled: Some(|systems, ctx, pos, node| {
            systems.circuits.on_scheduled(ctx.world, pos, node)
        }),
        touched: feels_bodies
            .then_some(|systems, ctx, pos, _| systems.circuits.on_touched(ctx.world, pos)),
        ..Handlers::default()
    }
}

/// A node has one behaviour, and may be in any number of these groups.
fn of_group(group: &str) -> Option<Handlers> {
    let none = Handlers::default();
    Some(match group {
        "falling" => Handlers {
            placed: Some(|_, ctx, pos, _| falling::check_soon(ctx.world, pos)),
            neighbour_changed: Some(|_, ctx, pos, side| {
                if side == Face::Down {
                    falling::check_soon(ctx.world, pos);
                }
            }),
            scheduled: Some(|_, ctx, pos, node| falling::let_fall(ctx, pos, node)),
            rewritten: Some(|_, ctx, pos, _| falling::check_soon(ctx.world, pos)),
            ..none
        },
        "lava" => Handlers {
            placed: Some(|_, ctx, pos, _| {
                fire::trace_lava(ctx.world, pos);
                fire::harden(ctx, pos);
            }),
            neighbour_changed: Some(|_, ctx, pos, _| fire::harden(ctx, pos)),
            random_tick: Some(|systems, ctx, pos, _| fire::spark(&systems.nodes, ctx, pos)),
            rewritten: Some(|_, ctx, pos, _| fire::harden(ctx, pos)),
            ..none
        },
        "log" => Handlers {
            removed: Some(|_, ctx, pos, _| growth::loosen_leaves(ctx.world, pos)),
            overwritten: Some(|_, ctx, pos, _| {
                if !ctx.world.is_in(pos, "log") {
                    growth::loosen_leaves(ctx.world, pos);
                }
            }),
            ..none
        },
        "leaves" => Handlers {
            placed: Some(|_, ctx, pos, node| growth::keep_if_placed_by_hand(ctx.world, pos, node)),
            scheduled: Some(|_, ctx, pos, _| growth::decay(ctx, pos)),
            ..none
        },
        "ore" => Handlers {
            placed: Some(|_, ctx, pos, node| drops::mark_placed_ore(ctx.world, pos, node)),
            ..none
        },
        "hanging" => {
            Handlers { has_room: Some(|_, _, node| node.param2 == Face::Up as u8), ..none }
        }
        "sapling" | "crop" => Handlers {
            random_tick: Some(|systems, ctx, pos, _| {
                growth::grow_by_chance(&systems.nodes, ctx, pos)
            }),
            ..none
        },
        _ => return None,
    })
}

pub(super) fn station_form(systems: &Systems) -> impl Fn(&World, NodePos, EntityId) -> Form {
    |world, pos, id| match systems.nodes.at(world, pos).behaviour {
        Behaviour::RuneTable => systems.enchanting.form(world, pos, id),
        Behaviour::Anvil => anvil::form(world, pos, id),
        _ => cutter::form(world, pos),
    }
}

/// A player has pressed a button in the form of the node at `pos`.
pub(super) fn submit(
    systems: &Systems,
    ctx: &mut Ctx,
    (player, pos): (EntityId, NodePos),
    button: &str,
    fields: &BTreeMap<String, String>,
) {
    let world = &mut *ctx.world;
    if !world.admits_use(player, pos) {
        return;
    }
    match systems.nodes.at(world, pos).behaviour {
        Behaviour::RuneTable if button == enchanting::ASK_TO_STRIP => {
            return enchanting::ask_to_strip(world, player, pos);
        }
        Behaviour::RuneTable => systems.enchanting.choose(world, player, pos, button),
        Behaviour::Anvil => anvil::strike(world, player, pos, button, fields),
        Behaviour::Cutter => cutter::cut(world, player, pos, button),
        Behaviour::Chest => {
            chests::press(world, player, pos, button);
            return systems.circuits.on_contents_changed(world, pos);
        }
        _ => return,
    }
    stations::refresh(world, pos, station_form(systems));
}

fn lie_down(systems: &Systems, ctx: &mut Ctx, bed: NodePos, player: EntityId) {
    let other = beds::other_half(&systems.nodes, ctx.world, bed, ctx.world.node(bed));
    let foot = other.filter(|&it| beds::is_foot(&systems.nodes, ctx.world, it)).unwrap_or(bed);
    systems
        .sleep
        .lie_down(ctx.world, player, (bed, foot), |entity| systems.bestiary.is_monster(entity));
}

fn open_machine(systems: &Systems, ctx: &mut Ctx, pos: NodePos, player: EntityId, form: &str) {
    if let Some(container) = Container::at(&systems.nodes, ctx.world, pos) {
        container.open(ctx.world, player, form);
    }
}
