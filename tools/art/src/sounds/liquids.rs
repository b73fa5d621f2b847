//! Water and lava: a wash of noise with bubbles in it.

use std::ops::Range;

use fastrand::Rng;

use super::{
    materials::thud,
    recipe::Recipe,
    wave::{Pass, Wave, between, pitch_between},
};

pub(super) fn all() -> Vec<Recipe> {
    vec![
        Recipe::effect("step_water", 3, -22.0, |random| slosh(0.45, 1.0, random)),
        Recipe::effect("dig_water", 1, -19.0, |random| slosh(0.4, 1.25, random)),
        Recipe::effect("place_water", 1, -18.0, |random| slosh(0.5, 0.85, random)),
        Recipe::effect("step_lava", 2, -22.0, |random| slosh(0.45, 0.35, random)),
        Recipe::effect("dig_lava", 1, -19.0, |random| slosh(0.4, 0.42, random)),
        Recipe::effect("place_lava", 1, -18.0, |random| slosh(0.5, 0.3, random)),
        Recipe::effect("splash", 2, -16.0, splash),
    ]
}

/// Bubbles that thin out and quieten over `seconds`.
pub(super) fn bubbles(count: u32, hz: Range<f32>, seconds: f32, random: &mut Rng) -> Wave {
    let mut wave = Wave::default();
    for _ in 0..count {
        let late = random.f32().powf(1.4);
        let bubble = Wave::bubble(pitch_between(random, hz.clone()));
        wave.add(late * seconds, between(random, 0.15..1.0) * (1.0 - 0.85 * late), &bubble);
    }
    wave
}

pub(super) fn slosh(seconds: f32, pitch: f32, random: &mut Rng) -> Wave {
    let wash = Wave::noise(seconds, random)
        .swept(Pass::Band, 1.2, |time| pitch * (600.0 + 2_200.0 * time))
        .below(3_500.0 * pitch)
        .struck(0.08, seconds / 4.0);
    let bubbles = bubbles(20, 420.0 * pitch..2_000.0 * pitch, seconds * 0.65, random);
    Wave::default().with(0.0, 0.5, &wash).with(0.04, 0.7, &bubbles)
}

fn splash(random: &mut Rng) -> Wave {
    let slap = Wave::noise(0.2, random).around(1_300.0, 0.6).struck(0.004, 0.035);
    let spray = Wave::noise(0.8, random).swept(Pass::Band, 0.7, |time| 3_200.0 - 2_000.0 * time);
    Wave::default()
        .with(0.0, 0.4, &thud(100.0, 0.04))
        .with(0.0, 0.9, &slap)
        .with(0.02, 0.6, &spray.below(5_000.0).struck(0.06, 0.17))
        .with(0.07, 0.5, &bubbles(5, 170.0..380.0, 0.15, random))
        .with(0.1, 0.4, &bubbles(60, 600.0..3_200.0, 0.65, random))
}
