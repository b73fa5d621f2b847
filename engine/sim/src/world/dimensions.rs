//! A world's dimensions, their borders, and which of their land is active.

use loam_mapgen::Generator;
use loam_protocol::BorderSight;
use loam_voxel::{NodePos, Region};

use super::World;
use crate::{dimension::Dimension, map::DimensionId};

impl World {
    /// The id of the present dimension.
    #[inline]
    pub fn dimension_id(&self) -> DimensionId {
        self.view.dimension
    }

    /// The name of the present dimension.
    pub fn dimension_name(&self) -> &str {
        self.dimension().name()
    }

    /// Finds a dimension by its name, in any letter case.
    pub fn dimension_named(&self, name: &str) -> Option<DimensionId> {
        self.dimensions().find(|it| it.name().eq_ignore_ascii_case(name)).map(Dimension::id)
    }

    /// The ids of all dimensions, the overworld's first.
    pub fn dimension_ids(&self) -> impl Iterator<Item = DimensionId> + use<> {
        (0..self.dimensions.len() as u16).map(DimensionId)
    }

    /// All dimensions, in the order of their ids.
    pub fn dimensions(&self) -> impl Iterator<Item = &Dimension> {
        self.dimensions.iter()
    }

    /// The words for a place, after the name of its dimension unless that is the overworld.
    pub fn in_dimension(&self, id: DimensionId, place: impl std::fmt::Display) -> String {
        match self.dimensions.get(id.index()) {
            Some(other) if id != DimensionId::OVERWORLD => format!("{} {place}", other.name()),
            _ => place.to_string(),
        }
    }

    /// The present dimension's generator, once the host has made it.
    pub fn generator(&self) -> Option<&Generator> {
        self.registry.generators.get(self.view.dimension.index()).map(|it| &**it)
    }

    /// Whether things happen at that place by themselves.
    pub fn is_active(&self, pos: NodePos) -> bool {
        self.dimension().is_active(pos.block())
    }

    /// As [`is_active`](Self::is_active), for every block of the area.
    pub fn is_all_active(&self, area: Region) -> bool {
        area.blocks().all(|pos| self.dimension().is_active(pos) || !pos.is_in_world())
    }

    /// Has an area loaded and active for so many ticks, with nobody near. This is not saved.
    pub fn keep_active(&mut self, area: Region, ticks: u32) {
        self.dimension_mut().activity.keep_active(area, ticks);
    }

    /// Has an area loaded before play begins, and active whenever anybody plays. Unlike a
    /// force-loaded area it is not saved, and does not keep an empty room awake.
    pub fn keep_loaded(&mut self, area: Region) {
        self.dimension_mut().activity.keep_loaded(area);
    }

    /// What [`keep_loaded`](Self::keep_loaded) was given in the present dimension.
    pub fn kept_loaded(&self) -> &[Region] {
        self.dimension().kept_loaded()
    }

    /// The areas that stay loaded with nobody near.
    pub fn force_loaded(&self) -> &[Region] {
        self.dimension().force_loaded()
    }

    /// The present dimension's border, if it has one.
    pub fn border(&self) -> Option<BorderSight> {
        self.dimension().border.sight()
    }

    /// Where there is no border, every place is within it.
    #[inline]
    pub fn is_within_border(&self, pos: NodePos) -> bool {
        self.dimension().border.walls().is_none_or(|walls| walls.contains(pos))
    }

    /// The nearest place that is so many nodes inside the border, as far as there is room.
    pub fn nearest_within_border(&self, pos: NodePos, inset: i32) -> NodePos {
        self.dimension().border.nearest_inside(pos, inset)
    }
}
