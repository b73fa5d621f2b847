//! The two other dimensions, and the ways between all three.

mod gates;
mod portals;
mod travel;

use loam_mapgen::{Params, Terrain};
use loam_protocol::{Sky, SkyColours};
use loam_sim::{DimensionDef, DimensionId, Flow};

pub(crate) use self::{
    gates::{build_gate, has_gate, nearest_gate, set_eye},
    portals::{forget_portal, light_portal, shake_portal},
    travel::PortalState,
};
use crate::{content::Catalog, util::full_name};

pub(crate) const OVERWORLD: DimensionId = DimensionId::OVERWORLD;
pub(crate) const UNDERWORLD: DimensionId = DimensionId(1);
pub(crate) const END: DimensionId = DimensionId(2);

/// In the order of their ids.
pub(crate) fn definitions(catalog: &Catalog) -> Vec<DimensionDef> {
    let smoke = Sky { glow: [112, 78, 70], fog_range: Some(120.0), ..Sky::plain([84, 26, 18]) };
    let dusk = SkyColours { zenith: [8, 5, 20], horizon: [52, 30, 78] };
    let void = Sky { night: dusk, is_starry: true, glow: [112, 98, 112], ..Sky::plain([0; 3]) };
    vec![
        DimensionDef {
            name: "underworld".to_owned(),
            params: Params::of(Terrain::Cavern),
            dressing: catalog.underworld.clone(),
            sky: smoke,
            flows: vec![Flow {
                source: full_name("lava_source"),
                period: 10,
                reach: 7,
                renews: false,
            }],
        },
        DimensionDef {
            name: "end".to_owned(),
            params: Params::of(Terrain::Islands),
            dressing: catalog.end.clone(),
            sky: void,
            flows: Vec::new(),
        },
    ]
}
