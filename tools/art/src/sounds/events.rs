//! Being hurt, picking things up, and doors.

use fastrand::Rng;

use super::{
    materials::{knock, thud},
    recipe::Recipe,
    wave::{Wave, between},
};

pub(super) fn all() -> Vec<Recipe> {
    vec![
        Recipe::effect("hurt", 2, -13.0, hurt),
        Recipe::effect("pickup", 1, -21.0, |_| pickup()),
        Recipe::effect("door_open", 1, -19.0, door_open),
        Recipe::effect("door_close", 1, -15.0, door_close),
    ]
}

/// A blow and a falling note. It has no voice, so that it suits every player.
fn hurt(random: &mut Rng) -> Wave {
    let smack = Wave::noise(0.1, random).around(950.0, 0.9).struck(0.001, 0.016);
    let mut wave = Wave::default().with(0.0, 0.9, &thud(95.0, 0.04)).with(0.0, 0.8, &smack);
    let hz = between(random, 240.0..290.0);
    for harmonic in [1.0, 2.0, 3.0, 4.0] {
        let note = Wave::tone(0.25, |time| harmonic * hz * (1.0 - 1.7 * time));
        wave.add(0.01, 0.55 / harmonic, &note.struck(0.008, 0.06));
    }
    wave
}

/// Two soft blips, a fifth apart.
fn pickup() -> Wave {
    let blip = |hz: f32| {
        Wave::tone(0.16, |time| hz * (1.0 - 0.3 * (-time / 0.008).exp())).struck(0.003, 0.028)
    };
    Wave::default().with(0.0, 0.7, &blip(587.0)).with(0.045, 1.0, &blip(880.0))
}

pub(super) fn door_open(random: &mut Rng) -> Wave {
    // A hinge sticks and slips, faster as the door gathers way; each slip rings the boards.
    let (mut creak, mut time) = (Wave::default(), 0.0);
    let slip = Wave::ring(520.0, 0.005).with(0.0, 0.6, &Wave::ring(1_130.0, 0.003));
    while time < 0.3 {
        creak.add(time, between(random, 0.6..1.0), &slip);
        time += between(random, 0.94..1.06) / (55.0 + 330.0 * time);
    }
    latch(random).with(0.02, 0.6, &knock(1.2, random)).with(0.07, 0.3, &creak.faded(0.08, 0.16))
}

fn door_close(random: &mut Rng) -> Wave {
    let air = Wave::noise(0.1, random).around(400.0, 0.8).below(900.0).faded(0.07, 0.03);
    let wave = Wave::default().with(0.0, 0.12, &air).with(0.06, 1.0, &knock(0.72, random));
    wave.with(0.105, 0.35, &latch(random))
}

pub(super) fn latch(random: &mut Rng) -> Wave {
    let tick = Wave::noise(0.03, random).around(2_800.0, 2.0).struck(0.000_4, 0.004);
    Wave::default()
        .with(0.0, 0.4, &tick)
        .with(0.0, 0.2, &Wave::ring(1_850.0, 0.011))
        .with(0.022, 0.25, &tick)
}
