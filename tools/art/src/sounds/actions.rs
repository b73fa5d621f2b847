//! Eating, fighting, and handling things.

use fastrand::Rng;

use super::{
    events::{door_open, latch},
    liquids::slosh,
    materials::{knock, thud},
    recipe::Recipe,
    wave::{Pass, Wave, between, pitch_between},
};

pub(super) fn all() -> Vec<Recipe> {
    vec![
        Recipe::effect("eat", 2, -19.0, eat),
        Recipe::effect("bow", 1, -17.0, bow),
        Recipe::effect("arrow_hit", 2, -16.0, arrow_hit),
        Recipe::effect("hit", 2, -15.0, hit),
        Recipe::effect("chest_open", 1, -19.0, chest_open),
        Recipe::effect("bucket", 1, -18.0, bucket),
        Recipe::effect("tool_break", 1, -15.0, tool_break),
        Recipe::effect("goal", 1, -19.0, |_| goal()),
    ]
}

/// Three bites, each softer than the last.
fn eat(random: &mut Rng) -> Wave {
    let mut wave = Wave::default();
    for (at_s, level) in [(0.0, 1.0), (0.19, 0.7), (0.37, 0.5)] {
        wave.add(at_s, 0.5 * level, &thud(150.0, 0.02));
        for _ in 0..9 {
            let hz = level * pitch_between(random, 1_100.0..3_400.0);
            let crumb = Wave::noise(0.04, random).around(hz, 1.6).struck(0.001, 0.008);
            wave.add(at_s + between(random, 0.0..0.08), level * between(random, 0.3..0.8), &crumb);
        }
    }
    wave
}

fn bow(random: &mut Rng) -> Wave {
    let air = Wave::noise(0.28, random).swept(Pass::Band, 2.5, |time| 2_600.0 - 6_000.0 * time);
    let mut wave = Wave::default().with(0.015, 0.5, &air.struck(0.03, 0.08));
    for harmonic in [1.0, 2.0, 3.0, 5.0] {
        let string = Wave::tone(0.3, |time| harmonic * 165.0 * (1.0 + 0.4 * (-time / 0.015).exp()));
        wave.add(0.0, 0.8 / harmonic, &string.struck(0.001, 0.06));
    }
    wave
}

/// The point goes in, and the shaft quivers.
fn arrow_hit(random: &mut Rng) -> Wave {
    let quiver =
        Wave::ring(between(random, 260.0..330.0), 0.06).shaped(|time| (110.0 * time).sin().powi(2));
    Wave::default().with(0.0, 1.0, &knock(1.5, random)).with(0.015, 0.4, &quiver)
}

fn hit(random: &mut Rng) -> Wave {
    let hz = between(random, 700.0..1_100.0);
    let smack = Wave::noise(0.12, random).around(hz, 0.8).struck(0.001, 0.02);
    Wave::default().with(0.0, 1.0, &thud(hz / 7.0, 0.035)).with(0.0, 0.9, &smack)
}

fn chest_open(random: &mut Rng) -> Wave {
    let hinge = door_open(random).below(1_300.0);
    latch(random).with(0.05, 0.5, &hinge).with(0.36, 0.45, &knock(0.8, random))
}

fn bucket(random: &mut Rng) -> Wave {
    let pail = Wave::ring(410.0, 0.05).with(0.0, 0.6, &Wave::ring(1_090.0, 0.03));
    slosh(0.45, 0.9, random).with(0.0, 0.3, &pail)
}

/// A snap, and pieces falling.
fn tool_break(random: &mut Rng) -> Wave {
    let snap = Wave::noise(0.08, random).around(2_200.0, 0.8).struck(0.000_5, 0.014);
    let mut wave = Wave::default().with(0.0, 1.0, &snap).with(0.0, 0.8, &knock(1.4, random));
    for (at_s, level) in [(0.01, 0.5), (0.11, 0.35), (0.19, 0.22), (0.24, 0.12)] {
        wave.add(at_s, level, &Wave::ring(pitch_between(random, 1_500.0..3_200.0), 0.03));
    }
    wave
}

/// Four bells that climb a major chord.
fn goal() -> Wave {
    let mut wave = Wave::default();
    for (at_s, hz, decay_s) in
        [(0.0, 392.0, 0.1), (0.1, 493.9, 0.1), (0.2, 587.3, 0.12), (0.32, 784.0, 0.2)]
    {
        wave.add(at_s, 1.0, &Wave::ring(hz, decay_s).with(0.0, 0.25, &Wave::ring(3.0 * hz, 0.04)));
    }
    wave
}
