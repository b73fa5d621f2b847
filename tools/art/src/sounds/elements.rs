//! Fire, blasts and weather.

use std::ops::Range;

use fastrand::Rng;

use super::{
    liquids::bubbles,
    materials::thud,
    recipe::{Kind, OVERLAP_S, Recipe},
    wave::{Pass, Wave, between, drift, pitch_between},
};

pub(super) fn all() -> Vec<Recipe> {
    vec![
        Recipe::effect("explosion", 2, -11.0, explosion).dark(),
        Recipe::effect("fuse", 1, -19.0, fuse),
        Recipe::effect("fire", 2, -23.0, fire),
        Recipe::effect("fizz", 1, -20.0, fizz),
        Recipe::effect("thunder", 2, -12.0, thunder).dark(),
        Recipe::new(Kind::Loop, "rain", 1, -26.0, |random| rain(7.0 + OVERLAP_S, random)),
    ]
}

/// Brief ticks at random times, most of them faint.
fn crackle(count: u32, hz: Range<f32>, seconds: f32, random: &mut Rng) -> Wave {
    let mut wave = Wave::default();
    for _ in 0..count {
        let hz = pitch_between(random, hz.clone());
        let tick = Wave::noise(0.02, random).around(hz, 2.0).struck(0.000_4, 0.003);
        wave.add(between(random, 0.0..seconds), 0.1 + random.f32().powi(3), &tick);
    }
    wave
}

fn explosion(random: &mut Rng) -> Wave {
    let roar = Wave::noise(2.0, random)
        .swept(Pass::Low, 0.9, |time| 130.0 + 2_800.0 * (-time / 0.13).exp());
    let rubble = crackle(70, 400.0..1_800.0, 1.3, random).struck(0.1, 0.6);
    Wave::default()
        .with(0.0, 1.0, &roar.struck(0.003, 0.6))
        .with(0.0, 0.6, &thud(58.0, 0.16))
        .with(0.2, 0.14, &rubble)
}

fn fuse(random: &mut Rng) -> Wave {
    let sputter = drift(0.04, random);
    let hiss = Wave::noise(1.5, random).swept(Pass::Band, 1.8, |time| 2_800.0 + 1_500.0 * time);
    let hiss = hiss.shaped(|time| 0.5 + 0.4 * time + 0.5 * sputter(time));
    hiss.with(0.0, 0.7, &crackle(40, 1_800.0..5_000.0, 1.4, random)).faded(0.04, 0.15)
}

fn fire(random: &mut Rng) -> Wave {
    let flutter = drift(0.11, random);
    let flames = Wave::noise(2.0, random).below(420.0).shaped(|time| 0.4 + flutter(time));
    let sparks = crackle(34, 900.0..4_200.0, 1.9, random);
    Wave::default().with(0.0, 0.5, &flames).with(0.0, 1.0, &sparks).faded(0.25, 0.5)
}

fn fizz(random: &mut Rng) -> Wave {
    let steam = Wave::noise(0.8, random).swept(Pass::Band, 1.2, |time| 4_800.0 - 2_400.0 * time);
    steam.struck(0.015, 0.22).with(0.02, 0.15, &bubbles(24, 1_400.0..3_600.0, 0.4, random))
}

/// A crack, then its echoes from ever further along the bolt.
fn thunder(random: &mut Rng) -> Wave {
    let roll = drift(0.22, random);
    let rumble =
        Wave::noise(5.0, random).swept(Pass::Low, 1.0, |time| 110.0 + 700.0 * (-time / 0.7).exp());
    let rumble = rumble.shaped(|time| 0.3 + roll(time).powi(2)).struck(0.05, 2.4);
    let crack = crackle(160, 500.0..2_800.0, 0.6, random).struck(0.002, 0.2);
    Wave::default().with(0.0, 0.8, &crack).with(0.03, 1.0, &rumble)
}

fn rain(seconds: f32, random: &mut Rng) -> Wave {
    let wash = Wave::noise(seconds, random).around(1_700.0, 0.4).below(4_500.0);
    let drops = crackle(1_400, 900.0..5_000.0, seconds, random).lasting(seconds);
    Wave::default().with(0.0, 0.7, &wash).with(0.0, 1.0, &drops)
}
