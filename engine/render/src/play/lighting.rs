//! The light in which an object is drawn.

use glam::DVec3;
use loam_client::Play;
use loam_voxel::{Face, Light, NodePos};

/// An object that has sunk into a node is lit from the one above, and one in unloaded land by the sun.
pub(super) fn light_at(play: &Play, point: DVec3) -> Light {
    let light = |point| play.terrain().map.light(NodePos::containing(point));
    light(point)
        .filter(|&light| light != Light::DARK)
        .or_else(|| light(point + DVec3::Y * 0.6))
        .unwrap_or(Light::SUN)
}

/// The brightest light around a sliding node, which may be inside a node that holds no light.
pub(super) fn light_beside(play: &Play, centre: DVec3) -> Light {
    let around = Face::ALL.map(|face| light_at(play, centre + face.normal().as_dvec3()));
    around.into_iter().max_by_key(|light| light.sky() + light.lamp()).unwrap_or(Light::SUN)
}
