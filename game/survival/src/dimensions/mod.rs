//! The two other dimensions, and the ways between all three.

pub(crate) mod gates;
pub(crate) mod portals;
pub(crate) mod travel;

use loam_mapgen::{Params, Terrain};
use loam_protocol::{Sky, SkyColours};
use loam_sim::{DimensionDef, Flow};

use crate::{content::Catalog, util::full_name};

/// Returns the dimensions in the order of their ids.
pub(crate) fn definitions(catalog: &Catalog) -> Vec<DimensionDef> {
    // The smoke glows low down, over the lava, so that each rank of pillars stands out against the next.
    let embers = SkyColours { zenith: [34, 8, 12], horizon: [168, 62, 22] };
    let smoke = Sky {
        noon: embers,
        sunset: embers,
        night: embers,
        glow: [112, 78, 70],
        fog_range: Some(120.0),
        ..Sky::plain([0; 3])
    };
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
