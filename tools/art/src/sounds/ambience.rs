//! Loops for places. Their lengths differ, so that two together do not repeat in step.

use fastrand::Rng;

use super::{
    liquids::bubbles,
    recipe::{Kind, OVERLAP_S, Recipe},
    wave::{Pass, Wave, between, drift, pitch_between},
};

pub(super) fn all() -> Vec<Recipe> {
    vec![
        Recipe::new(Kind::Loop, "wind", 1, -26.0, |random| wind(15.0 + OVERLAP_S, random)).dark(),
        Recipe::new(Kind::Loop, "cave", 1, -27.0, |random| cave(14.0 + OVERLAP_S, random)).dark(),
        Recipe::new(Kind::Loop, "underwater", 1, -22.0, |random| {
            underwater(6.0 + OVERLAP_S, random)
        })
        .dark(),
        Recipe::new(Kind::Loop, "shore", 1, -26.0, |random| shore(9.0 + OVERLAP_S, random)),
        Recipe::new(Kind::Loop, "border", 1, -24.0, |random| border(4.0 + OVERLAP_S, random))
            .dark(),
    ]
}

/// A hum of clashing notes that throbs twice a second.
fn border(seconds: f32, random: &mut Rng) -> Wave {
    let notes = [(110.0, 1.0), (156.0, 0.6), (220.0, 0.5), (311.0, 0.3), (880.0, 0.08)];
    let hum = notes.into_iter().fold(Wave::default(), |wave, (hz, level)| {
        wave.with(0.0, level, &Wave::tone(seconds, |_| hz))
    });
    hum.with(0.0, 0.3, &Wave::noise(seconds, random).around(620.0, 6.0))
        .shaped(|time| 0.8 + 0.2 * (time * 2.0 * std::f32::consts::TAU).cos())
}

/// Gusts are both louder and higher.
fn wind(seconds: f32, random: &mut Rng) -> Wave {
    let (slow, quick) = (drift(2.3, random), drift(0.55, random));
    let gust = |time| 0.8 * slow(time) + 0.2 * quick(time);
    let rush =
        Wave::noise(seconds, random).swept(Pass::Band, 0.9, |time| 240.0 + 420.0 * gust(time));
    let whistle =
        Wave::noise(seconds, random).swept(Pass::Band, 14.0, |time| 480.0 + 460.0 * gust(time));
    let body = Wave::noise(seconds, random).below(170.0);
    Wave::default()
        .with(0.0, 1.0, &rush.below(1_500.0).shaped(|time| 0.3 + gust(time)))
        .with(0.0, 0.22, &whistle.shaped(|time| gust(time).powi(2)))
        .with(0.0, 0.25, &body)
}

/// Air that hums in hollows, and far drips.
fn cave(seconds: f32, random: &mut Rng) -> Wave {
    let mut wave = Wave::default().with(0.0, 0.35, &Wave::noise(seconds, random).below(110.0));
    for (hz, level) in [(98.0, 0.4), (147.0, 0.35), (233.0, 0.25), (349.0, 0.12)] {
        let swell = drift(2.7, random);
        let hum = Wave::noise(seconds, random).around(hz, 28.0).shaped(|time| 0.25 + swell(time));
        wave.add(0.0, level, &hum);
    }
    let mut drips = Wave::default();
    for at_s in [2.1, 5.6, 6.3, 10.9] {
        drips.add(
            at_s,
            between(random, 0.4..1.0),
            &Wave::bubble(pitch_between(random, 800.0..1_500.0)),
        );
    }
    wave.with(0.0, 0.55, &drips.lasting(seconds).echoing(2.8, 1.3))
}

fn underwater(seconds: f32, random: &mut Rng) -> Wave {
    let sway = drift(0.9, random);
    let water =
        Wave::noise(seconds, random).swept(Pass::Low, 1.4, |time| 170.0 + 170.0 * sway(time));
    let mut wave = Wave::default().with(0.0, 1.0, &water.below(600.0));
    for at_s in [1.6, 3.1, 4.9] {
        wave.add(at_s, between(random, 0.5..0.9), &bubbles(7, 300.0..800.0, 0.7, random));
    }
    wave
}

/// Small waves, each running up, breaking into bubbles and draining.
fn shore(seconds: f32, random: &mut Rng) -> Wave {
    let mut wave = Wave::default().with(
        0.0,
        0.16,
        &Wave::noise(seconds, random).around(450.0, 0.6).below(1_400.0),
    );
    for (at_s, level) in [(0.6, 0.8), (2.9, 0.55), (4.7, 1.0), (7.3, 0.7)] {
        let brightness = |time: f32| 500.0 + 1_300.0 * (-(time - 1.0).powi(2) / 0.5).exp();
        let wash = Wave::noise(3.0, random).swept(Pass::Low, 0.7, brightness).above(220.0);
        wave.add(at_s, level, &wash.faded(0.9, 2.1));
        wave.add(at_s + 0.7, 0.55 * level, &bubbles(36, 380.0..2_200.0, 1.5, random));
    }
    wave.lasting(seconds)
}
