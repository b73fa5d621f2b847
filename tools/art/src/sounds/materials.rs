//! Stepping on, digging and placing each material. A blow is a thud, the ringing of what was hit,
//! a scuff of noise and a scatter of grains, in the material's own proportions.

use std::ops::Range;

use fastrand::Rng;

use super::{
    recipe::Recipe,
    wave::{Wave, between, pitch_between},
};

struct Material {
    name: &'static str,
    thud: f32,
    /// Hertz, seconds of decay and level.
    modes: &'static [(f32, f32, f32)],
    /// The scuff: the middle of its band in hertz, seconds of attack and of decay, and level.
    scuff: (f32, f32, f32, f32),
    grains: Grains,
    /// Soft things are quieter, and so are those that the ear is keenest on.
    decibels: f32,
}

struct Grains {
    count: u32,
    hz: Range<f32>,
    /// Higher is more of a tick and less of a hiss.
    q: f32,
    over_s: f32,
    level: f32,
}

const fn grains(count: u32, hz: Range<f32>, q: f32, over_s: f32, level: f32) -> Grains {
    Grains { count, hz, q, over_s, level }
}

#[rustfmt::skip]
static MATERIALS: [Material; 10] = [
    Material { name: "stone", thud: 0.45, scuff: (1_500.0, 0.001, 0.012, 0.7), decibels: 0.0,
        modes: &[(410.0, 0.009, 0.4), (870.0, 0.007, 0.35), (1_490.0, 0.005, 0.3), (2_630.0, 0.003, 0.2)],
        grains: grains(12, 1_500.0..4_500.0, 3.0, 0.07, 0.2) },
    Material { name: "wood", thud: 0.4, scuff: (900.0, 0.001, 0.007, 0.45), decibels: 1.0,
        modes: &[(188.0, 0.026, 0.7), (342.0, 0.02, 0.6), (571.0, 0.014, 0.45), (934.0, 0.009, 0.3), (1_610.0, 0.005, 0.15)],
        grains: grains(4, 900.0..2_400.0, 5.0, 0.04, 0.1) },
    Material { name: "dirt", thud: 0.7, scuff: (430.0, 0.005, 0.028, 0.8), decibels: -1.0, modes: &[],
        grains: grains(26, 600.0..2_400.0, 1.5, 0.11, 0.2) },
    Material { name: "grass", thud: 0.3, scuff: (2_300.0, 0.02, 0.035, 0.3), decibels: -4.0, modes: &[],
        grains: grains(70, 1_600.0..6_000.0, 1.2, 0.15, 0.22) },
    Material { name: "gravel", thud: 0.35, scuff: (800.0, 0.006, 0.03, 0.3), decibels: -2.0, modes: &[],
        grains: grains(60, 700.0..4_000.0, 6.0, 0.16, 0.55) },
    Material { name: "sand", thud: 0.22, scuff: (1_300.0, 0.03, 0.04, 0.5), decibels: -5.0, modes: &[],
        grains: grains(120, 2_000.0..6_000.0, 0.8, 0.16, 0.08) },
    Material { name: "snow", thud: 0.25, scuff: (600.0, 0.025, 0.035, 0.25), decibels: -3.0, modes: &[],
        grains: grains(80, 650.0..1_900.0, 9.0, 0.17, 0.35) },
    Material { name: "cloth", thud: 0.45, scuff: (520.0, 0.016, 0.03, 0.6), decibels: -5.0, modes: &[],
        grains: grains(20, 1_200.0..2_600.0, 0.7, 0.09, 0.04) },
    Material { name: "glass", thud: 0.3, scuff: (2_600.0, 0.001, 0.004, 0.4), decibels: -3.0,
        modes: &[(1_180.0, 0.016, 0.3), (2_070.0, 0.028, 0.35), (3_390.0, 0.02, 0.25), (4_940.0, 0.012, 0.15)],
        grains: grains(4, 3_000.0..7_000.0, 14.0, 0.04, 0.1) },
    Material { name: "metal", thud: 0.4, scuff: (2_000.0, 0.001, 0.005, 0.5), decibels: -2.0,
        modes: &[(317.0, 0.04, 0.35), (742.0, 0.05, 0.35), (761.0, 0.045, 0.2), (1_427.0, 0.035, 0.25), (2_281.0, 0.025, 0.18), (3_510.0, 0.015, 0.1)],
        grains: grains(3, 2_000.0..5_000.0, 10.0, 0.03, 0.1) },
];

pub(super) fn all() -> Vec<Recipe> {
    let of_material = |material: &'static Material| {
        let (name, level) = (material.name, material.decibels);
        [
            Recipe::effect(format!("step_{name}"), 3, level - 21.0, |random| material.step(random)),
            Recipe::effect(format!("dig_{name}"), 2, level - 16.0, |random| material.dig(random)),
            Recipe::effect(format!("place_{name}"), 1, level - 16.0, |random| {
                material.blow(0.85, 1.5, random)
            }),
        ]
    };
    MATERIALS.iter().flat_map(of_material).collect()
}

/// A knock on wood, for things that are made of it.
pub(super) fn knock(pitch: f32, random: &mut Rng) -> Wave {
    let wood = MATERIALS.iter().find(|material| material.name == "wood");
    wood.expect("wood is a material").blow(pitch, 1.5, random)
}

/// The weight behind a blow. It starts high enough for small loudspeakers.
pub(super) fn thud(hz: f32, decay_s: f32) -> Wave {
    Wave::tone(6.0 * decay_s, |time| hz * (1.0 + 0.9 * (-time / 0.012).exp()))
        .struck(0.002, decay_s)
}

impl Material {
    /// The heel, then the toe.
    fn step(&self, random: &mut Rng) -> Wave {
        let pitch = between(random, 0.9..1.1);
        let heel = self.blow(pitch, 1.0, random);
        let toe = self.blow(pitch * 1.15, 0.3, random);
        Wave::default().with(0.0, 1.0, &heel).with(between(random, 0.035..0.055), 0.3, &toe)
    }

    /// A crack, then ever smaller pieces.
    fn dig(&self, random: &mut Rng) -> Wave {
        let mut wave = Wave::default().with(0.0, 1.0, &self.blow(0.8, 1.2, random));
        let pieces = if self.name == "glass" { 14 } else { 6 };
        for piece in 0..pieces {
            let late = (piece as f32 + random.f32()) / pieces as f32;
            let pitch = between(random, 0.85..1.3) + 0.4 * late;
            wave.add(0.015 + 0.2 * late, 0.65 * (1.0 - 0.8 * late), &self.blow(pitch, 0.1, random));
        }
        wave
    }

    fn blow(&self, pitch: f32, weight: f32, random: &mut Rng) -> Wave {
        let mut wave =
            Wave::default().with(0.0, self.thud * weight * 0.7, &thud(115.0 * pitch, 0.016));
        for &(hz, decay_s, level) in self.modes {
            let mode = Wave::ring(hz * pitch * between(random, 0.95..1.05), decay_s);
            wave.add(between(random, 0.0..0.001), level * between(random, 0.7..1.0), &mode);
        }
        let (hz, attack_s, decay_s, level) = self.scuff;
        let scuff =
            Wave::noise(attack_s + 5.0 * decay_s, random).around(hz * pitch, 0.8).below(hz * 3.0);
        wave.add(0.0, level, &scuff.struck(attack_s, decay_s));
        let Grains { count, ref hz, q, over_s, level } = self.grains;
        for _ in 0..count {
            let late = random.f32().powf(1.5);
            let hz = pitch_between(random, hz.clone()) * pitch;
            let grain =
                Wave::noise(0.02, random).struck(0.000_2, 0.001_5).around(hz, q).faded(1e-4, 0.008);
            wave.add(late * over_s, level * random.f32().powi(2) * (1.0 - 0.8 * late), &grain);
        }
        wave
    }
}
