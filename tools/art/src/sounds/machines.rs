//! Switches, pistons and dispensers.

use fastrand::Rng;

use super::{
    events::latch,
    materials::{knock, thud},
    recipe::Recipe,
    wave::{Pass, Wave},
};

pub(super) fn all() -> Vec<Recipe> {
    vec![
        Recipe::effect("switch_on", 1, -22.0, |random| click(1_500.0, random)),
        Recipe::effect("switch_off", 1, -23.0, |random| click(1_050.0, random)),
        Recipe::effect("piston_out", 2, -18.0, |random| stroke([900.0, 2_600.0], random)),
        Recipe::effect("piston_in", 2, -20.0, |random| stroke([2_200.0, 700.0], random)),
        Recipe::effect("dispense", 1, -19.0, dispense),
    ]
}

fn click(hz: f32, random: &mut Rng) -> Wave {
    latch(random).with(0.0, 0.5, &Wave::ring(hz, 0.014)).with(0.0, 0.2, &thud(hz / 5.0, 0.012))
}

/// Air rushes for as long as the move takes, and then the head strikes home.
fn stroke([from_hz, to_hz]: [f32; 2], random: &mut Rng) -> Wave {
    const SECONDS: f32 = 0.11;
    let pitch = |time: f32| from_hz + (to_hz - from_hz) * time / SECONDS;
    let air = Wave::noise(SECONDS, random).swept(Pass::Band, 2.0, pitch).faded(0.02, 0.03);
    Wave::default().with(0.0, 0.5, &air).with(0.1, 0.7, &thud(120.0 + to_hz / 40.0, 0.03)).with(
        0.1,
        0.5,
        &knock(0.9, random),
    )
}

fn dispense(random: &mut Rng) -> Wave {
    let puff = Wave::noise(0.18, random).around(1_300.0, 1.2).struck(0.004, 0.035);
    latch(random).with(0.02, 0.6, &puff).with(0.02, 0.6, &thud(210.0, 0.022))
}
