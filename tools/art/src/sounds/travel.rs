//! Portals, the other dimensions, the dragon's fire, and riding.

use fastrand::Rng;

use super::{
    events::latch,
    materials::{knock, thud},
    recipe::{Kind, OVERLAP_S, Recipe},
    wave::{Pass, Wave, between, drift},
};

pub(super) fn all() -> Vec<Recipe> {
    let drone = |name, notes: [f32; 4], rumble| {
        Recipe::new(Kind::Loop, name, 1, -26.0, move |random| drone(notes, rumble, random)).dark()
    };
    let rush = |name, decibels, seconds, hz: [f32; 2]| {
        Recipe::effect(name, 1, decibels, move |random| rush(seconds, hz, random))
    };
    vec![
        drone("underworld", [62.0, 87.0, 131.0, 185.0], 1.0),
        drone("void", [220.0, 311.0, 466.0, 698.0], 0.15),
        Recipe::effect("portal_open", 1, -16.0, |random| {
            shimmer(1.4, [110.0, 440.0], random).with(0.0, 0.9, &thud(70.0, 0.12))
        })
        .dark(),
        Recipe::effect("portal_pull", 1, -19.0, |random| shimmer(2.2, [160.0, 640.0], random))
            .dark(),
        Recipe::effect("portal_arrive", 1, -19.0, |random| shimmer(1.0, [640.0, 160.0], random))
            .dark(),
        Recipe::effect("blink", 1, -18.0, |random| shimmer(0.25, [1_100.0, 260.0], random)).dark(),
        Recipe::effect("gate_eye", 1, -18.0, |random| {
            latch(random).with(0.02, 0.6, &Wave::ring(784.0, 0.22)).with(
                0.1,
                0.4,
                &Wave::ring(1_175.0, 0.22),
            )
        }),
        rush("fireball", -18.0, 0.5, [1_500.0, 350.0]),
        rush("dragon_wings", -16.0, 0.55, [130.0, 330.0]).dark(),
        rush("dragon_breath", -15.0, 1.6, [260.0, 1_300.0]).dark(),
        rush("oars", -25.0, 0.6, [1_300.0, 600.0]),
        Recipe::effect("fire_burst", 1, -15.0, |random| {
            Wave::noise(0.6, random).below(1_100.0).struck(0.005, 0.12).with(
                0.0,
                0.9,
                &thud(75.0, 0.07),
            )
        })
        .dark(),
        Recipe::effect("mount", 1, -20.0, |random| {
            knock(0.8, random).with(0.05, 0.5, &latch(random))
        }),
        Recipe::effect("cart_roll", 1, -24.0, cart_roll).dark(),
    ]
}

/// Air that sings at four pitches, over a rumble.
fn drone(notes: [f32; 4], rumble: f32, random: &mut Rng) -> Wave {
    let seconds = 10.0 + OVERLAP_S;
    let mut wave = Wave::default().with(0.0, rumble, &Wave::noise(seconds, random).below(120.0));
    for hz in notes {
        let swell = drift(3.1, random);
        wave.add(
            0.0,
            0.4,
            &Wave::noise(seconds, random).around(hz, 30.0).shaped(|time| 0.6 + swell(time)),
        );
    }
    wave
}

fn rush(seconds: f32, [from, to]: [f32; 2], random: &mut Rng) -> Wave {
    let air = Wave::noise(seconds, random)
        .swept(Pass::Band, 1.3, |time| from + (to - from) * time / seconds);
    air.faded(seconds * 0.35, seconds * 0.55)
}

/// Voices a little out of tune with each other, which glide together.
fn shimmer(seconds: f32, [from, to]: [f32; 2], random: &mut Rng) -> Wave {
    let mut wave = Wave::default();
    for interval in [1.0, 1.01, 1.5, 2.02] {
        let hz = from * interval * between(random, 0.995..1.005);
        wave.add(
            0.0,
            1.0 / interval,
            &Wave::tone(seconds, |time| hz * (to / from).powf(time / seconds)),
        );
    }
    wave.faded(seconds * 0.3, seconds * 0.4).echoing(0.7, 0.35)
}

/// A little over a second, so that one runs into the next.
fn cart_roll(random: &mut Rng) -> Wave {
    let mut wave = Wave::default().with(
        0.0,
        0.6,
        &Wave::noise(1.15, random).around(240.0, 1.5).faded(0.15, 0.15),
    );
    for joint in [0.1, 0.19, 0.6, 0.69] {
        wave.add(joint, between(random, 0.5..0.8), &knock(1.4, random));
    }
    wave
}
