//! What can be traded for speed.

use serde::{Deserialize, Serialize};

use crate::Gpu;

/// How far shadows reach to each side of the eye.
pub(crate) const SHADOW_RANGE: f32 = 96.0;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Preset {
    Low,
    Medium,
    High,
}

impl Preset {
    /// How far it shows far land unless the player chooses, in nodes.
    pub fn far_range(self) -> u16 {
        match self {
            Self::Low => 2048,
            Self::Medium => 4096,
            Self::High => 16_384,
        }
    }

    /// See [`FarView::detail`](loam_voxel::FarView::detail).
    pub fn far_detail(self) -> u16 {
        if self == Self::Low { 48 } else { 128 }
    }

    /// What a first start should use on this adapter.
    pub fn for_gpu(gpu: &Gpu) -> Self {
        match gpu.adapter.get_info().device_type {
            wgpu::DeviceType::Cpu => Self::Low,
            wgpu::DeviceType::DiscreteGpu => Self::High,
            _ => Self::Medium,
        }
    }
}

/// Start from a [`Preset`], and change any field. All of them apply live.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Quality {
    pub shadows: bool,
    /// The shadows of mountains, which need far land.
    pub land_shadows: bool,
    /// The share of the target's width and height at which the world is drawn, up to 1.
    pub render_scale: f32,
    /// Four samples a pixel.
    pub anti_aliasing: bool,
    /// Anisotropic filtering, with the borders of texels smoothed.
    pub smooth_filtering: bool,
    /// Further away than this many nodes, leaves have no holes.
    pub leaf_range: f32,
    /// Further away than this, plants are not drawn.
    pub plant_range: f32,
    /// When this is off, each range of quads is a draw call of its own, as it is on an adapter that
    /// offers no indirect draws.
    pub multi_draw: bool,
}

impl From<Preset> for Quality {
    fn from(preset: Preset) -> Self {
        let (leaf_range, plant_range) = match preset {
            Preset::Low => (24.0, 64.0),
            Preset::Medium => (64.0, 128.0),
            Preset::High => (128.0, 224.0),
        };
        Self {
            shadows: preset == Preset::High,
            land_shadows: preset != Preset::Low,
            render_scale: 1.0,
            anti_aliasing: preset == Preset::High,
            smooth_filtering: preset != Preset::Low,
            leaf_range,
            plant_range,
            multi_draw: true,
        }
    }
}
