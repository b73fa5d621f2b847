//! Gives each node its behaviour, and makes the partner nodes that a pack has left out.
//!
//! A door needs a top, a furnace a lit form, and so on. A partner is found by its name, such as
//! `NAME_top`. This happens once, here, so that no rule needs to look at a name.

use std::collections::{BTreeMap, BTreeSet};

use super::{
    behaviours::{Behaviour, NodeBehaviour, Variant},
    drops::DropEntry,
    nodes::{LayeredNode, NodeEntry},
    source::full_name,
};

/// Each node's behaviour, by its name.
pub(super) type Behaviours = BTreeMap<String, NodeBehaviour>;

/// Adds the missing partners to the end of `nodes`.
pub(super) fn bind(nodes: &mut Vec<LayeredNode>) -> Behaviours {
    let mut bound = Behaviours::new();
    for node in nodes.iter() {
        if bound.contains_key(&node.name) {
            continue;
        }
        let behaviour = behaviour_of(node, &bound);
        for &variant in [Variant::Base].iter().chain(behaviour.partners()) {
            bound.insert(
                variant.name_for(&node.name),
                NodeBehaviour::new(behaviour, variant, &node.name),
            );
        }
    }
    // A node may have turned out to be the partner of a later one, and then has none of its own.
    let bases = bound.iter().filter(|(_, it)| it.variant == Variant::Base);
    let bases = BTreeSet::from_iter(bases.map(|(name, _)| name.clone()));
    bound.retain(|_, it| bases.contains(&it.base));
    for node in nodes.iter() {
        let plain = || NodeBehaviour::new(Behaviour::None, Variant::Base, &node.name);
        bound.entry(node.name.clone()).or_insert_with(plain).loot = node.loot();
    }
    add_partners(nodes, &bound);
    bound
}

/// A behaviour that the node gives itself comes first, then one that its name implies, then an inherited one.
fn behaviour_of(node: &LayeredNode, bound: &Behaviours) -> Behaviour {
    let mut own_layers = node.layers.iter().rev().filter(|layer| layer.owner == node.name);
    if let Some(own) = own_layers.find_map(|layer| layer.behaviour) {
        return own;
    }
    // Packs for Loam 0.1 had only the name to say this with, whatever the node was like.
    if node.name.ends_with("chest") {
        return Behaviour::Chest;
    }
    let inherited =
        node.layers.iter().enumerate().rev().find_map(|(at, layer)| Some((at, layer.behaviour?)));
    let Some((at, behaviour)) = inherited else { return Behaviour::None };
    let is_partner =
        |layer: &NodeEntry| bound.get(&layer.owner).is_some_and(|it| it.variant != Variant::Base);
    // A node that is like a partner, such as the lit furnace, has only its look.
    let inherits = behaviour.is_inherited() && !node.layers[at..].iter().any(is_partner);
    if inherits { behaviour } else { Behaviour::None }
}

fn add_partners(nodes: &mut Vec<LayeredNode>, bound: &Behaviours) {
    let mut indices = BTreeMap::from_iter(nodes.iter().map(|node| node.name.clone()).zip(0..));
    for index in 0..nodes.len() {
        let name = nodes[index].name.clone();
        let NodeBehaviour { behaviour, variant: Variant::Base, .. } = bound[&name] else {
            continue;
        };
        let is_model = |&other: &usize| {
            let it = &bound[&nodes[other].name];
            other < index && it.behaviour == behaviour && it.variant == Variant::Base
        };
        // The nearest node that it is like, or else the bundled one with this behaviour.
        let ancestors =
            nodes[index].layers.iter().rev().filter_map(|layer| indices.get(&layer.owner).copied());
        let needs_model = !behaviour.partners().is_empty();
        let model = needs_model.then(|| ancestors.chain(0..index).find(is_model));
        let Some(model) = model.flatten() else { continue };
        for variant in behaviour.partners() {
            let partner = variant.name_for(&name);
            let written = indices.get(&partner).copied();
            let own_layers = written.map_or(&[][..], |at: usize| &nodes[at].layers);
            if own_layers.iter().any(|layer| layer.owner != partner) {
                continue;
            }
            let Some(&at) = indices.get(&variant.name_for(&nodes[model].name)) else { continue };
            let models_partner = &nodes[at];
            let mut layers = partner_layers(&nodes[index], &nodes[model], models_partner);
            layers.extend_from_slice(own_layers);
            match written {
                Some(at) => nodes[at].layers = layers,
                None => {
                    indices.insert(partner.clone(), nodes.len());
                    nodes.push(LayeredNode { name: partner, layers });
                }
            }
        }
    }
}

/// The partner differs from `node` as the model's partner does from the model, but keeps the node's own tiles.
fn partner_layers(
    node: &LayeredNode,
    model: &LayeredNode,
    models_partner: &LayeredNode,
) -> Vec<NodeEntry> {
    let is_added = |layer: &&NodeEntry| model.layers.iter().all(|it| it.owner != layer.owner);
    let tiles = Some(node.def().tiles).filter(|tiles| *tiles != model.def().tiles);
    let added = models_partner.layers.iter().filter(is_added);
    node.layers
        .iter()
        .chain(added)
        .cloned()
        .chain([NodeEntry::for_partner(&node.name, tiles)])
        .collect()
}

/// Fills in what follows from both the behaviours and the lists of drops.
pub(super) fn complete_drops(
    behaviours: &mut Behaviours,
    drops: &mut BTreeMap<String, Vec<DropEntry>>,
) {
    let one = |item: String| vec![DropEntry { item, count: [1, 1], chance: 1.0 }];
    for (name, node) in behaviours {
        // In packs for Loam 0.1, `NAME_chest` takes its loot from `loot:NAME`.
        let by_name = name.strip_prefix("loam:").and_then(|it| it.strip_suffix("_chest"));
        let by_name = by_name.map(|it| format!("loot:{it}")).filter(|it| drops.contains_key(it));
        node.loot = node.loot.take().or(by_name).filter(|_| node.behaviour == Behaviour::Chest);
        let list = match (node.behaviour, node.variant) {
            _ if drops.contains_key(name) => continue,
            // Placed again, it would hold new loot.
            _ if node.loot.is_some() => one(full_name("chest")),
            (_, Variant::Base) => continue,
            (_, Variant::Double) => drops
                .get(&node.base)
                .cloned()
                .unwrap_or_else(|| one(node.base.clone()))
                .into_iter()
                .flat_map(|it| [it.clone(), it])
                .collect(),
            // A head's piston is dug with it, and drops.
            (Behaviour::Piston | Behaviour::StickyPiston, Variant::Head) => Vec::new(),
            _ => drops.get(&node.base).cloned().unwrap_or_else(|| one(node.base.clone())),
        };
        drops.insert(name.clone(), list);
    }
}
