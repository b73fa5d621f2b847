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
        let info = gpu.adapter.get_info();
        Self::for_adapter(info.device_type, &info.name)
    }

    /// No interface tells how fast an adapter is, so the well-known exceptions go by name.
    fn for_adapter(kind: wgpu::DeviceType, name: &str) -> Self {
        let is_any = |parts: &[&str]| parts.iter().any(|part| name.contains(part));
        let weak_cards = [" GT ", " MX", "NVS", "Quadro K", "Radeon HD", " R5 ", " R7 2", "RX 5"];
        match kind {
            wgpu::DeviceType::Cpu => Self::Low,
            wgpu::DeviceType::DiscreteGpu
                if is_any(&weak_cards) && !is_any(&["RX 56", "RX 57", "RX 58", "RX 59"]) =>
            {
                Self::Medium
            }
            wgpu::DeviceType::DiscreteGpu => Self::High,
            _ if name.starts_with("Apple") && is_any(&[" Pro", " Max", " Ultra"]) => Self::High,
            _ if is_any(&[" HD Graphics"]) => Self::Low,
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

#[cfg(test)]
mod tests {
    use wgpu::DeviceType::{DiscreteGpu, IntegratedGpu};

    use super::*;

    #[test]
    fn a_first_preset_suits_the_adapter_and_not_only_its_kind() {
        for (kind, name, preset) in [
            (DiscreteGpu, "NVIDIA GeForce GT 1030", Preset::Medium),
            (DiscreteGpu, "NVIDIA GeForce GTX 1060", Preset::High),
            (DiscreteGpu, "AMD Radeon RX 550", Preset::Medium),
            (DiscreteGpu, "AMD Radeon RX 5700 XT", Preset::High),
            (IntegratedGpu, "Apple M1", Preset::Medium),
            (IntegratedGpu, "Apple M3 Max", Preset::High),
            (IntegratedGpu, "Intel(R) HD Graphics 520", Preset::Low),
        ] {
            assert_eq!(Preset::for_adapter(kind, name), preset, "{name}");
        }
    }
}
